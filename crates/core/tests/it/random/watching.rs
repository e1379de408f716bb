//! Observers and monitors of random queries hear what the model says, in its order.

use super::model::{Item, Model};
use super::operation::Operation;
use super::question::{Answer, Operator, Question, answer};
use super::run::{Queues, Run, Setup};
use super::schema::*;
use crate::support::{Log, Random};
use motes_core::{Entity, Event, On, Trait};
use std::collections::BTreeSet;

/// The number of an observer, its event, and the entity.
pub(super) type Heard = (usize, On, Entity);

/// Some observers, each with its terms and whether they are filters.
pub(super) struct Audience {
    queries: Vec<Vec<(Question, bool)>>,
    pub(super) log: Log<Heard>,
}

impl Audience {
    pub(super) fn new(run: &mut Run, random: &mut Random, are_monitors: bool) -> Self {
        let keys: Vec<_> = run.script.model.things.keys().copied().collect();
        let mut audience = Self { queries: Vec::new(), log: Log::new() };
        for number in 0..8 {
            let first = Question::of(Item::of(random.pick(&[MASS, LOAD, TINT, TINT])));
            let first = Question { up: random.one_in(3).then_some(CHILD_OF), ..first };
            let mut query = vec![(first, false)];
            for _ in 0..1 + random.below(2) {
                query.push((Question::random(random, &keys), random.one_in(4)));
            }
            // Observers see hidden entities too, and monitors see them come and go.
            let shown =
                |tag| Question { operator: Operator::Optional, ..Question::of(Item::of(tag)) };
            query.extend(
                [PREFAB, DISABLED].iter().filter(|_| !are_monitors).map(|&it| (shown(it), true)),
            );
            let terms = query.iter().map(|&(question, is_filter)| {
                let term = question.term(&run.script.handles);
                if is_filter { term.filter() } else { term }
            });
            let (terms, log) = (terms.collect::<Vec<_>>(), audience.log.clone());
            let observer = match are_monitors {
                true => run.world.monitor(terms).including_existing(),
                false => run.world.observer(On::Add, terms).on(On::Set).on(On::Remove),
            };
            let note =
                move |event: &mut Event<'_>| log.push((number, event.kind(), event.entity()));
            observer.run(note).unwrap();
            audience.queries.push(query);
        }
        audience
    }

    fn answers(&self, model: &Model, number: usize) -> Vec<(Key, Vec<Answer>)> {
        answer(model, &self.queries[number].iter().map(|term| term.0).collect::<Vec<_>>())
    }

    /// The events of one change to one fact, each with its stage, which decides their order.
    fn expected(&self, change: &Change<'_>) -> BTreeSet<(u8, usize, usize, Key)> {
        let mut events = BTreeSet::new();
        for (number, query) in self.queries.iter().enumerate() {
            let [with, without] = [change.with, change.without].map(|it| self.answers(it, number));
            for &key in change.with.things.keys() {
                let of_key = |all: &[(Key, Vec<Answer>)], at: usize| -> Vec<_> {
                    let own = all.iter().filter(|result| result.0 == key);
                    own.map(|result| result.1[at].map(|found| (found.0, found.1))).collect()
                };
                for (at, &(question, _)) in query.iter().enumerate().filter(|(_, term)| !term.1) {
                    let due =
                        change.events(question, key, &of_key(&with, at), &of_key(&without, at));
                    events
                        .extend(due.into_iter().map(|(stage, on)| (stage, number, rank(on), key)));
                }
            }
        }
        events
    }
}

fn rank(kind: On) -> usize {
    [On::Add, On::Set, On::Remove].iter().position(|&it| it == kind).unwrap()
}

/// One fact that came, went or was set, and the model with and without that.
struct Change<'a> {
    kind: On,
    is_written: bool,
    fact: (Key, Item),
    with: &'a Model,
    without: &'a Model,
}

impl<'a> Change<'a> {
    fn between(before: &'a Model, after: &'a Model, operation: Operation) -> Option<Self> {
        let facts = |model: &Model| model.facts().map(|it| (it.0, it.1)).collect::<BTreeSet<_>>();
        let (old, new) = (facts(before), facts(after));
        let changed: Vec<_> = old.symmetric_difference(&new).copied().collect();
        let (kind, fact) = match (operation, &changed[..]) {
            (Operation::Add(..) | Operation::Set(..), &[fact]) => (On::Add, fact),
            (Operation::Remove(..) | Operation::Take(_), &[fact]) => (On::Remove, fact),
            (Operation::Set(key, item, _), []) if after.owned(key, item).is_some() => {
                (On::Set, (key, item))
            }
            _ => return None,
        };
        let is_written = matches!(operation, Operation::Set(..)) || fact.1.ty().is_none();
        let (with, without) = if kind == On::Remove { (before, after) } else { (after, before) };
        let is_plain = !fact.1.is_auto_override && before.things.len() == after.things.len();
        is_plain.then_some(Self { kind, is_written, fact, with, without })
    }

    /// What it sends to an entity for one term, given what that matches with and without the fact.
    fn events(
        &self,
        term: Question,
        key: Key,
        with: &[Option<(Key, Item)>],
        without: &[Option<(Key, Item)>],
    ) -> Vec<(u8, On)> {
        let item = self.fact.1;
        let looks_in_bases = term.item.is(Trait::Inherit) && (!term.own || term.up.is_some());
        let inherits =
            looks_in_bases || (term.item.first == super::model::ANY && term.up.is_some());
        let is_link = item.target.is_some()
            && (term.up == Some(item.first) || inherits && item.first == IS_A);
        let is_linked = |found: &Option<(Key, Item)>, others: &[_]| {
            found.is_some_and(|it| it.0 != term.source.unwrap_or(key)) && !others.contains(found)
        };
        let is_own = item.fits(term.item) && with.contains(&Some(self.fact));
        let is_reached = is_link && with.iter().any(|found| is_linked(found, without));
        let is_uncovered = !with.is_empty() && without.iter().any(|found| is_linked(found, with));
        let events: &[_] = match (term.operator, self.kind) {
            _ if !item.fits(term.item) && !is_link => &[],
            (Operator::Not, _) if !with.is_empty() || without.is_empty() => &[],
            (Operator::Not, On::Add) => &[(1, On::Remove, true)],
            (Operator::Not, _) => &[(1, On::Add, true), (1, On::Set, true)],
            (_, On::Add) => &[
                (0, On::Add, is_own || is_reached),
                (1, On::Set, is_own && self.is_written || is_reached),
            ],
            (_, On::Set) => &[(1, On::Set, is_own)],
            _ => &[(0, On::Remove, is_own || is_reached), (1, On::Set, is_uncovered)],
        };
        events.iter().filter(|event| event.2).map(|event| (event.0, event.1)).collect()
    }
}

fn crowded(setup: Setup) -> (Run, Random) {
    println!("{setup:?}");
    let mut run = Run::new(setup, setup.seed);
    (0..30).for_each(|_| run.step());
    (run, Random(!setup.seed))
}

#[test]
fn observers_hear_what_the_model_says_in_its_order() {
    let mut compared = 0;
    for setup in Setup::each(3) {
        let (mut run, mut random) = crowded(setup);
        let audience = Audience::new(&mut run, &mut random, false);
        for _ in 0..200 {
            let before = run.script.model.clone();
            run.step();
            let (heard, script) = (audience.log.take(), &run.script);
            let change = script.last.and_then(|it| Change::between(&before, &script.model, it));
            let Some(change) = change else { continue };
            let expected = audience.expected(&change).into_iter();
            let expected =
                expected.map(|(stage, by, on, key)| (stage, (by, on, script.handles.of(key))));
            let expected: Vec<_> = expected.collect();
            let heard: Vec<_> = heard.iter().map(|it| (it.0, rank(it.1), it.2)).collect();
            let all: BTreeSet<_> = expected.iter().map(|event| event.1).collect();
            assert_eq!(BTreeSet::from_iter(heard.clone()), all, "{:#?}", audience.queries);
            let stage = |event| expected.iter().find(|it| it.1 == event).unwrap().0;
            assert!(heard.iter().map(|&event| (stage(event), event.0)).is_sorted(), "{heard:?}");
            compared += heard.len();
        }
    }
    assert!(compared > 200, "only {compared} events were compared");
}

#[test]
fn monitors_know_who_matches_after_any_step_or_restore() {
    for setup in Setup::each(3) {
        let (mut run, mut random) = crowded(setup);
        let audience = Audience::new(&mut run, &mut random, true);
        let (mut members, mut saved) = (BTreeSet::new(), None);
        for _ in 0..150 {
            match (random.below(20), &saved) {
                (0, _) => saved = Some((run.world.snapshot().unwrap(), run.script.clone())),
                (1, Some((snapshot, script))) => {
                    run.world.restore(snapshot).unwrap();
                    run.script = script.clone();
                    run.script.random = Random(random.below(usize::MAX) as u64);
                }
                _ => run.step(),
            }
            for (number, kind, entity) in audience.log.take() {
                let key = (number, entity);
                assert!(if kind == On::Add { members.insert(key) } else { members.remove(&key) });
            }
            let matching = (0..audience.queries.len()).flat_map(|number| {
                let (results, handles) =
                    (audience.answers(&run.script.model, number), &run.script.handles);
                results.into_iter().map(move |result| (number, handles.of(result.0)))
            });
            let matching: BTreeSet<_> = matching.collect();
            let wrong = members.symmetric_difference(&matching).next();
            assert!(wrong.is_none(), "{wrong:?} {:?}", wrong.map(|it| &audience.queries[it.0]));
        }
    }
}

#[test]
fn queued_operations_send_what_they_would_one_by_one() {
    for setup in Setup::each(2) {
        let mut twins = [Queues::SpawnFirst, Queues::Split].map(|queues| {
            let (mut run, mut random) = crowded(setup);
            let audiences = [true, false].map(|it| Audience::new(&mut run, &mut random, it));
            run.script.queues = queues;
            (run, audiences)
        });
        for _ in 0..150 {
            let [queued, single] = twins.each_mut().map(|(run, audiences)| {
                run.step();
                audiences.each_ref().map(|audience| audience.log.take())
            });
            assert_eq!(queued, single);
        }
    }
}
