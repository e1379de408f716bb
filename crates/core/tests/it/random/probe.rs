//! Cached queries that are read in every way there is, and checked against the model.

use super::compare::sorted;
use super::model::{ANY, Item};
use super::question::{Answer, Operator, Question, answer};
use super::run::{Run, Script};
use super::schema::*;
use crate::support::Random;
use motes_core::{Cascade, Entity, Field, Fields, Has, Id, Query, Target, Up, World};

/// What a typed field gave: a value, or the bits of a target.
type Number = Option<i64>;
type TypedRow = (Entity, [Number; 2]);
type UntypedRow = (Entity, Vec<Option<(Id, Entity, Option<i32>)>>);
type Reader = Box<dyn FnMut(&mut World) -> (Vec<TypedRow>, Vec<UntypedRow>)>;

pub(crate) struct Probe {
    /// Those of the two typed fields, and then random ones.
    pub(crate) questions: Vec<Question>,
    pub(crate) read: Reader,
}

/// Makes a probe from two fields, each with its term and how to get a number from an item and a batch.
macro_rules! probe {
    ($run:ident, $more:ident, $(($field:ty, $question:expr, $item:expr, $batch:expr)),*) => {{
        let terms = $more.iter().map(|question| question.term(&$run.script.handles));
        let builder = $run.world.query::<(Entity, $($field),*)>();
        let mut query = terms.fold(builder, |builder, term| builder.term(term)).build().unwrap();
        let read = move |world: &mut World| {
            read(&mut query, world, |(entity, a, b)| (entity, probe!(@each [a b] $($item),*)), |(entities, a, b)| {
                let rows = entities.iter().enumerate();
                rows.map(|(at, &entity)| (entity, probe!(@each [(&a, at) (&b, at)] $($batch),*))).collect()
            })
        };
        Probe { questions: [$($question),*].into_iter().chain($more).collect(), read: Box::new(read) }
    }};
    (@each [$a:tt $b:tt] $first:expr, $second:expr) => { [apply($a, $first), apply($b, $second)] };
}

/// Lets the type of a closure's parameter be inferred.
fn apply<T, N: Into<i64>>(field: T, number: impl FnOnce(T) -> Option<N>) -> Number {
    number(field).map(Into::into)
}

fn bits(entity: Entity) -> Option<i64> {
    Some(entity.to_bits() as i64)
}

impl Probe {
    pub(crate) fn one_of_each(run: &mut Run, random: &mut Random) -> Vec<Self> {
        (0..6).map(|kind| Self::new(kind, run, random)).collect()
    }

    #[rustfmt::skip]
    pub(crate) fn new(kind: usize, run: &mut Run, random: &mut Random) -> Self {
        let keys: Vec<_> = run.script.model.things.keys().copied().collect();
        let more: Vec<_> = (0..random.below(3)).map(|_| Question::random(random, &keys)).collect();
        let and = |key| Question::of(Item::of(key));
        let optional = |key| Question { operator: Operator::Optional, ..and(key) };
        let own = |question| Question { own: true, ..question };
        let up = |question| Question { up: Some(CHILD_OF), ..question };
        match kind {
            0 => probe!(run, more,
                (Option<&Mass>, optional(MASS), |m| m.map(|m| m.0), |(m, at)| m.as_ref().map(|m| m[at].0)),
                (Has<Flag>, optional(FLAG), |has| has.then_some(0), |(has, _)| has.then_some(0))),
            1 => probe!(run, more,
                (&Tint, and(TINT), |t| Some(t.0), |(t, at)| Some(t[at].0)),
                (Option<&Load>, optional(LOAD), |l| l.map(|l| l.0.get()), |(l, at)| l.as_ref().map(|l| l[at].0.get()))),
            2 => probe!(run, more,
                (&mut Load, own(and(LOAD)), |l| Some(l.0.get()), |(l, at)| Some(l[at].0.get())),
                (Option<&mut Tint>, own(optional(TINT)), |t| t.map(|t| t.0), |(t, at)| t.as_ref().map(|t| t[at].0))),
            3 => probe!(run, more,
                (Target<Likes>, Question::of(Item::pair(LIKES, ANY)), |to| bits(*to), |(to, _)| bits(*to)),
                (Option<&Tint>, optional(TINT), |t| t.map(|t| t.0), |(t, at)| t.as_ref().map(|t| t[at].0))),
            4 => probe!(run, more,
                (&mut Mass, own(and(MASS)), |m| Some(m.0), |(m, at)| Some(m[at].0)),
                (Option<Cascade<&Mass>>, Question { cascades: true, ..up(optional(MASS)) }, |m| m.map(|m| m.0), |(m, at)| m.as_ref().map(|m| m[at].0))),
            _ => probe!(run, more,
                (Up<&Tint>, up(and(TINT)), |t| Some(t.0), |(t, at)| Some(t[at].0)),
                (Option<Up<&Load>>, up(optional(LOAD)), |l| l.map(|l| l.0.get()), |(l, at)| l.as_ref().map(|l| l[at].0.get()))),
        }
    }

    /// Returns the simulated results, in their order.
    pub(crate) fn compare(&mut self, run: &mut Run) -> String {
        let (mut typed, mut untyped) = (self.read)(&mut run.world);
        typed.retain(|row| run.is_modelled(row.0));
        untyped.retain(|row| run.is_modelled(row.0));
        let (Script { model, handles, .. }, questions) = (&run.script, &self.questions);
        let answers = answer(model, questions);
        let number = |answer: Answer| match answer? {
            (_, Item { target: Some(target), .. }, _) => bits(handles.of(target)),
            (.., fact) => Some(fact.value.unwrap_or(0).into()),
        };
        let field =
            |answer: &Answer| answer.map(|(k, i, f)| (handles.id(i), handles.of(k), f.value));
        let expected = answers.iter().map(|(k, a)| (handles.of(*k), [number(a[0]), number(a[1])]));
        assert_eq!(sorted(typed.clone()), sorted(expected), "{questions:#?}");
        let expected = answers.iter().map(|(k, a)| (handles.of(*k), a.iter().map(field).collect()));
        assert_eq!(sorted(untyped), sorted::<UntypedRow>(expected), "{questions:#?}");
        if questions.iter().any(|question| question.cascades) {
            let depths = typed.iter().map(|row| run.world.depth(row.0, handles.of(CHILD_OF)));
            assert!(depths.is_sorted());
        }
        format!("{:?}", typed.iter().map(|row| row.0).collect::<Vec<_>>())
    }
}

/// Checks that all ways of reading a query agree, and returns its simulated results.
fn read<Q: Fields>(
    query: &mut Query<Q>,
    world: &mut World,
    of_item: impl Fn(Q::Item<'_>) -> TypedRow,
    of_batch: impl Fn(Q::Batch<'_>) -> Vec<TypedRow>,
) -> (Vec<TypedRow>, Vec<UntypedRow>) {
    let entities: Vec<_> = world.entities().filter(|entity| !entity.is_local()).collect();
    let mut rows = query.rows_mut(world).unwrap();
    let (mut typed, mut batched) = (Vec::new(), Vec::new());
    rows.each(|item| typed.push(of_item(item)));
    rows.each_batch(|batch| batched.extend(of_batch(batch)));
    assert_eq!((&batched, rows.len()), (&typed, typed.len()));
    if let Ok(items) = rows.iter_mut() {
        assert_eq!(items.map(&of_item).collect::<Vec<_>>(), typed);
    }
    for entity in entities {
        let first = typed.iter().copied().find(|row| row.0 == entity);
        assert_eq!(rows.get_mut(entity).map(&of_item), first);
    }

    let field = |field: Field<'_>| (field.id(), field.source(), field.value().map(read_value));
    let mut results = query.results(world).unwrap();
    let searched: Vec<_> = results.iter().map(|found| found.entity()).collect();
    let kept: Vec<_> = typed.iter().map(|row| row.0).collect();
    assert_eq!(searched, kept, "{}", query.plan(world).unwrap());
    results.retain(|found| !found.entity().is_local());
    typed.retain(|row| !row.0.is_local());
    let untyped = results.iter().map(|r| (r.entity(), r.fields().map(|f| f.map(field)).collect()));
    (typed, untyped.collect())
}
