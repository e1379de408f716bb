//! Random queries over random worlds that keep changing, against the naive evaluator.

use super::naive::{Answer, Ask, Has, NAMES, Naive, Ref};
use crate::support::Random;
use motes_core::builtin::{self, ANY, CHILD_OF, DISABLED, IS_A, PREFAB, WILDCARD};
use motes_core::{
    Component, Entity, Id, Of, Query, ReadOnly, Snapshot, Spawn, Term, Up, Var, Variable, World, id,
};

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Number(usize);

/// The traits that all tags and relationships of a world get, or that each draws its own from.
const STORAGES: [&[Entity]; 6] = [
    &[],
    &[builtin::SPARSE],
    &[builtin::DONT_FRAGMENT],
    &[builtin::PARTITION],
    &[builtin::CAN_TOGGLE],
    &[builtin::CAN_TOGGLE, builtin::PARTITION],
];

struct Scene {
    world: World,
    random: Random,
    /// The last is inherited from bases, and the second is a kind of the first.
    tags: [Entity; 4],
    /// Plain, inherited, exclusive and traversable, transitive, and reflexive too.
    relationships: [Entity; 5],
    things: Vec<Entity>,
    saved: Option<(Snapshot, Vec<Entity>)>,
}

impl Scene {
    fn new(seed: u64) -> Self {
        let (mut world, mut random) = (World::new(), Random(seed));
        let inherit = Id::pair(builtin::ON_INSTANTIATE, builtin::INHERIT);
        let number = world.component::<Number>().unwrap();
        let mut define = |entity: Option<Entity>, traits: &[Id]| {
            let entity = entity.unwrap_or_else(|| world.spawn(()).unwrap());
            let any = random.pick(&STORAGES);
            let storage =
                STORAGES.get(seed as usize % 8).unwrap_or(&any).iter().map(|&it| it.into());
            storage.chain(traits.iter().copied()).for_each(|it| world.add(entity, it).unwrap());
            entity
        };
        define(Some(number), &[inherit][..seed as usize / 8 % 2]);
        let tags = [&[][..], &[], &[], &[inherit]].map(|traits| define(None, traits));
        let [exclusive, walked, transitive, reflexive] =
            [builtin::EXCLUSIVE, builtin::TRAVERSABLE, builtin::TRANSITIVE, builtin::REFLEXIVE]
                .map(Id::of);
        let traits =
            [&[][..], &[inherit], &[exclusive, walked], &[transitive], &[transitive, reflexive]];
        let relationships = traits.map(|traits| define(None, traits));
        let things = (0..8).map(|at| world.spawn(Number(at)).unwrap()).collect();
        let mut scene = Self { world, random, tags, relationships, things, saved: None };
        (0..70).for_each(|_| scene.change());
        scene
    }

    fn any_id(&mut self) -> Id {
        let target = self.random.pick(&self.things);
        match self.random.below(8) {
            0..3 => self.random.pick(&self.tags).into(),
            3 => Id::pair(CHILD_OF, target),
            _ => Id::pair(self.random.pick(&self.relationships), target),
        }
    }

    /// The world refuses some of these, such as cycles.
    fn change(&mut self) {
        let (thing, other) = (self.random.pick(&self.things), self.random.pick(&self.things));
        let (any, world) = (self.any_id(), &mut self.world);
        let owned = world.ids(thing);
        let owned = owned.get(self.random.below(8)).copied().unwrap_or(any);
        let has_children = world.children(other).next().is_some();
        _ = match self.random.below(40) {
            0..4 => world.remove(thing, owned),
            4..8 => world.toggle(thing, owned, self.random.one_in(3)),
            8..11 => world.set(thing, Number(self.random.below(1000))),
            // With several bases, which is nearest would be left open.
            11..14 if world.target(thing, IS_A).is_none() && !has_children => {
                world.add(thing, (IS_A, other))
            }
            14 if self.random.one_in(2) => world.add(thing, self.random.pick(&[PREFAB, DISABLED])),
            15 => world.add(self.tags[1], (IS_A, self.tags[0])),
            16 if self.random.one_in(2) => world.remove(self.tags[1], (IS_A, self.tags[0])),
            17 if self.random.one_in(2) => world.despawn(thing),
            18 => world.snapshot().map(|it| self.saved = Some((it, self.things.clone()))),
            19 => self.saved.take().map_or(Ok(()), |(saved, things)| {
                self.things = things;
                world.restore(&saved)
            }),
            _ => world.add(thing, any),
        };
        for thing in self.things.iter_mut() {
            if !world.is_alive(*thing) {
                *thing = world.spawn(Number(0)).unwrap();
            }
        }
    }

    fn any_ref(&mut self, wildcards: &[Entity]) -> Ref {
        match self.random.below(8) {
            0 | 1 => Ref::Fixed(self.random.pick(&self.things)),
            2 | 3 if !wildcards.is_empty() => Ref::Fixed(self.random.pick(wildcards)),
            _ => Ref::Var(self.random.pick(&[0, 1, 1, 2])),
        }
    }

    fn any_has(&mut self, source: Ref) -> Has {
        let is_pair = !self.random.one_in(3);
        let first = match self.random.below(14) {
            0 => self.any_ref(&[WILDCARD, ANY]),
            1 | 2 if is_pair => Ref::Fixed(self.random.pick(&[CHILD_OF, IS_A])),
            _ if is_pair => Ref::Fixed(self.random.pick(&self.relationships)),
            _ => Ref::Fixed(self.random.pick(&self.tags)),
        };
        let is_transitive =
            matches!(first, Ref::Fixed(it) if self.world.owns(it, builtin::TRANSITIVE));
        let walks = self.random.one_in(5) && !is_transitive && source != Ref::Fixed(ANY);
        Has {
            source,
            first,
            target: is_pair.then(|| self.any_ref(&[WILDCARD, ANY])),
            own: self.random.one_in(4),
            up: walks.then(|| self.random.pick(&[CHILD_OF, IS_A, self.relationships[2]])),
            exact: self.random.one_in(8),
        }
    }

    fn any_asks(&mut self, most: usize) -> Vec<Ask> {
        (0..=self.random.below(most)).map(|_| self.any_ask(most)).collect()
    }

    fn any_ask(&mut self, most: usize) -> Ask {
        let source = if self.random.one_in(2) { Ref::Var(0) } else { self.any_ref(&[ANY]) };
        let has = self.any_has(source);
        match self.random.below(12) {
            0 | 1 => Ask::Not(has),
            2 | 3 => Ask::Optional(has),
            4 => Ask::Any(vec![has, self.any_has(source)]),
            5 => Ask::Equal(self.random.below(3), self.any_ref(&[]), self.random.one_in(2)),
            6 if most > 1 => Ask::Scope(self.any_asks(most / 2)),
            _ => Ask::Any(vec![has]),
        }
    }

    /// What a tool does on one peer only.
    fn look_around(&mut self, noise: &mut Random) {
        let local = self.world.spawn_with(&Spawn::new().local(), Number(0)).unwrap();
        for _ in 0..3 {
            self.world.add(local, noise.pick(&self.tags)).unwrap();
            _ = self.world.add(local, (noise.pick(&self.relationships), noise.pick(&self.things)));
        }
    }
}

type Typed = Query<(Entity, &'static Number)>;

/// One random query, alone and behind a typed field.
struct Trial {
    asks: Vec<Ask>,
    untyped: Query<()>,
    typed: Typed,
}

fn terms(asks: &[Ask]) -> Vec<Term> {
    asks.iter().map(Ask::term).collect()
}

fn typed(world: &mut World, asks: &[Ask]) -> Option<Typed> {
    world.query().terms(terms(asks)).budget(20_000).build().ok()
}

/// None past the budget.
fn rows(query: &mut Typed, world: &World) -> Option<Vec<(Entity, usize)>> {
    Some(query.rows(world).ok()?.iter().map(|(entity, number)| (entity, number.0)).collect())
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort();
    items
}

impl Trial {
    fn new(scene: &mut Scene) -> Option<Self> {
        let asks = scene.any_asks(4);
        let untyped = scene.world.query().terms(terms(&asks)).build().ok()?;
        Some(Self { typed: typed(&mut scene.world, &asks)?, untyped, asks })
    }

    /// Returns how many results it compared.
    fn check(&mut self, world: &World, naive: &Naive<'_>, seed: u64) -> usize {
        let Some(expected) = naive.answers(&self.asks) else { return 0 };
        let closed = |(values, hits): Answer| (values.map(Option::unwrap_or_default), hits);
        let found = self.untyped.results(world).unwrap().into_iter().map(|found| {
            let values =
                NAMES.map(|name| found.variable(name).or((name == "this").then(|| found.entity())));
            closed((values, found.fields().map(|it| it.map(|it| (it.id(), it.source()))).collect()))
        });
        let (found, expected) = (sorted(found), sorted(expected.into_iter().map(closed)));
        let plan = self.untyped.plan(world).unwrap();
        let difference = found.iter().zip(&expected).find(|(found, expected)| found != expected);
        assert_eq!(
            (found.len(), difference),
            (expected.len(), None),
            "seed {seed}: {:?}\n{plan}",
            self.asks
        );

        let first = Ref::Fixed(world.lookup("Number").unwrap());
        let field =
            Has { source: Ref::Var(0), first, target: None, own: false, up: None, exact: true };
        let asks = [&[Ask::Any(vec![field])], &self.asks[..]].concat();
        let Some(expected) = naive.answers(&asks) else { return found.len() };
        let read = |(values, hits): Answer| {
            let owner = hits[0].unwrap().1;
            (values[0].unwrap(), world.get_id::<Number>(owner, id::<Number>()).unwrap().0)
        };
        let expected = sorted(expected.into_iter().map(read));
        let Some(kept) = rows(&mut self.typed, world) else { return found.len() };
        assert_eq!(sorted(kept), expected, "seed {seed}, kept results: {:?}", self.asks);
        found.len() + expected.len()
    }
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("MOTES_SEEDS").map_or(8, |count| count.parse().unwrap())
}

#[test]
fn every_storage_gives_the_naive_answer_while_the_world_changes() {
    let mut compared = 0;
    for seed in seeds() {
        let scene = &mut Scene::new(seed);
        let mut trials: Vec<_> = (0..24).filter_map(|_| Trial::new(scene)).collect();
        for _ in 0..8 {
            let naive = Naive::new(&scene.world);
            compared +=
                trials.iter_mut().map(|it| it.check(&scene.world, &naive, seed)).sum::<usize>();
            (0..=scene.random.below(3)).for_each(|_| scene.change());
        }
    }
    assert!(compared > 2_000, "only {compared} results were compared");
}

#[test]
fn order_depends_on_neither_kept_results_nor_local_entities() {
    for seed in seeds() {
        let (scene, watched, noise) =
            (&mut Scene::new(seed), &mut Scene::new(seed), &mut Random(seed));
        let mut trials: Vec<_> = (0..24).filter_map(|_| Trial::new(scene)).collect();
        watched.random = Random(scene.random.0);
        for _ in 0..8 {
            watched.look_around(noise);
            for Trial { asks, typed: kept, .. } in &mut trials {
                let Some(mut fresh) = typed(&mut scene.world, asks) else { continue };
                let both = rows(&mut fresh, &scene.world).zip(rows(kept, &scene.world));
                let Some((expected, kept)) = both else { continue };
                assert_eq!(kept, expected, "seed {seed}: {asks:?}");

                // Local entities may add results, or refute some. The others keep their order.
                let mut other = typed(&mut watched.world, asks).unwrap();
                let Some(mut seen) = rows(&mut other, &watched.world) else { continue };
                seen.retain(|(entity, _)| !entity.is_local());
                if sorted(&seen) == sorted(&expected) && !mentions_anyone(asks) {
                    assert_eq!(seen, expected, "seed {seed}, watched: {asks:?}");
                }
            }
            (0..3).for_each(|_| [&mut *scene, &mut *watched].into_iter().for_each(Scene::change));
        }
    }
}

struct Other;

impl Variable for Other {
    const NAME: &str = NAMES[1];
}

/// A budget makes a search go row by row, and a new query has nothing kept. So this compares the quick
/// ways, in batches and only through the tables that changed, with the plain one.
fn compare_with_plain_search<Q: ReadOnly>(show: fn(Q::Item<'_>) -> [u64; 3]) -> usize {
    let mut compared = 0;
    for seed in seeds() {
        let scene = &mut Scene::new(seed);
        let all = (0..40).map(|at| if at == 0 { Vec::new() } else { scene.any_asks(1 + at % 3) });
        let all: Vec<_> = all.collect();
        let build = |asks| Some((asks, scene.world.query::<Q>().terms(terms(asks)).build().ok()?));
        let mut kept: Vec<_> = all.iter().map(Vec::as_slice).filter_map(build).collect();
        for _ in 0..12 {
            for (asks, query) in &mut kept {
                let world = &mut scene.world;
                let plain = world.query::<Q>().terms(terms(asks)).budget(20_000).build();
                let read =
                    |it: &mut Query<Q>| Some(it.rows(world).ok()?.iter().map(show).collect());
                let Some::<Vec<_>>(expected) = plain.ok().as_mut().and_then(read) else { continue };
                compared += expected.len();
                assert_eq!(read(query), Some(expected), "seed {seed}: {asks:?}");
            }
            (0..=scene.random.below(3)).for_each(|_| scene.change());
        }
    }
    compared
}

#[test]
fn quick_searches_give_the_results_of_the_plain_one_in_its_order() {
    fn shown(number: Option<&Number>) -> u64 {
        number.map_or(0, |number| number.0 as u64 + 1)
    }
    let own = compare_with_plain_search::<(Entity, Option<&Number>)>(|(entity, number)| {
        [entity.to_bits(), shown(number), 0]
    });
    let above = compare_with_plain_search::<(Entity, &Number, Option<Up<&Number>>)>(|it| {
        [it.0.to_bits(), shown(Some(it.1)), shown(it.2.map(|up| *up))]
    });
    let joined =
        compare_with_plain_search::<(Entity, Var<Other>, Option<Of<&Number, Other>>)>(|it| {
            [it.0.to_bits(), it.1.to_bits(), shown(it.2.as_deref())]
        });
    assert!(own.min(above).min(joined) > 1_000, "only {own}, {above} and {joined} were compared");
}

/// Whether a local entity can be what lets a simulated one match.
fn mentions_anyone(asks: &[Ask]) -> bool {
    asks.iter().any(|ask| matches!(ask, Ask::Any(all) if all[0].source == Ref::Fixed(ANY)))
}
