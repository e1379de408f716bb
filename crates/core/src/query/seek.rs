//! Answering one step about one known entity, wherever each id is stored.

use super::plan::{Ask, Half, Reflexive, Step, Vars, only};
use super::term::Quantity;
use crate::builtin::WILDCARD;
use crate::storage::{Held, InfoIdx, Place, Store, Traits};
use crate::{Entity, Id, World};
use foldhash::fast::FixedState;
use std::collections::{HashMap, HashSet};

/// A walk upwards remembers its outcome once it has passed this many ancestors.
const LONG_WALK: usize = 8;

/// What one step matched.
#[derive(Clone, Copy)]
pub(super) struct Found<'w> {
    pub(super) id: Id,
    pub(super) owner: Entity,
    pub(super) held: Held<'w>,
}

/// A step's id, for the variables that are bound. A half that is free is none.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub(super) first: Option<Entity>,
    pub(super) target: Option<Entity>,
}

impl Wanted {
    #[inline(always)]
    pub(super) fn new(step: &Step, bound: Vars, values: &[Entity]) -> Self {
        let known = |half| match half {
            Half::Entity(entity) => Some(entity),
            Half::Variable(it) if bound & only(it) != 0 => Some(values[it as usize]),
            _ => None,
        };
        Self { first: known(step.first), target: step.target.and_then(known) }
    }

    /// The id, if no half is free.
    #[inline(always)]
    pub(super) fn id(self, step: &Step) -> Option<Id> {
        let target = if step.target.is_some() { self.target? } else { Entity::NULL };
        Some(step.id_with(self.first?, target))
    }

    pub(super) fn takes(self, step: &Step, id: Id) -> bool {
        let is_twice = step.first.variables() != 0 && step.target == Some(step.first);
        id.is_auto_override() == step.id.is_auto_override()
            && id.is_pair() == step.target.is_some()
            && self.first.is_none_or(|first| first == id.first())
            && self.target.is_none_or(|target| Some(target) == id.target())
            && (!is_twice || id.target() == Some(id.first()))
    }
}

/// What an entity owns of an id, unless that is switched off.
#[inline(always)]
pub(super) fn active(store: &Store, owner: Entity, id: Id, place: Place) -> Option<Found<'_>> {
    let held = store.owned(owner, place)?;
    (!store.is_off(owner, place)).then_some(Found { id, owner, held })
}

/// The ids that `and|`, `or|` and `not|` take from an entity.
pub(super) fn ids_of_kit(store: &Store, kit: Entity) -> Vec<(Id, Place)> {
    let mut ids = Vec::new();
    store.list_ids(kit, &mut ids);
    ids.retain(|(id, _)| {
        !id.is_auto_override() && !store.traits_of(id.first()).contains(Traits::DONT_INHERIT)
    });
    ids
}

/// Looks for the nearest entity that has a match.
#[derive(Default)]
pub(super) struct Walker {
    /// The steps of the budget that are used.
    pub(super) spent: u64,
    /// For an id and an ancestor that lacks it, the nearest that has it. It keeps deep trees linear.
    shortcuts: HashMap<(Id, u32, Entity), Option<Entity>, FixedState>,
}

impl Walker {
    /// Offers `look` the entities where a step may find its id, nearest first, until it finds
    /// something. It is told whether the entity is reached as a base. `id` is all that it looks for.
    #[inline]
    pub(super) fn search<T>(
        &mut self,
        store: &Store,
        (step, id): (&Step, Option<Id>),
        source: Entity,
        mut look: impl FnMut(Entity, bool) -> Option<T>,
    ) -> Option<T> {
        store.locate(source)?;
        let mut looks = 0;
        let mut look_at = |entity: Entity, is_base: bool, in_bases: bool| {
            looks += 1;
            look(entity, is_base).or_else(|| {
                let mut bases = (in_bases && step.is_inherited).then(|| store.bases(entity))?;
                bases.find_map(|base| {
                    looks += 1;
                    look(base, true)
                })
            })
        };
        let own = step.in_source.then(|| look_at(source, false, step.in_bases)).flatten();
        let found = own.or_else(|| {
            let by = step.up?;
            let mut look_at = |above| look_at(above, by == Store::BASES, by != Store::BASES);
            match store.info(by).traits & (Traits::EXCLUSIVE | Traits::CAN_TOGGLE) {
                Traits::EXCLUSIVE => self.climb(store, (by, id), source, look_at),
                _ => store.reached(source, by).find_map(&mut look_at),
            }
        });
        self.spent += looks;
        found
    }

    #[inline]
    fn climb<T>(
        &mut self,
        store: &Store,
        (by, id): (InfoIdx, Option<Id>),
        mut at: Entity,
        mut look: impl FnMut(Entity) -> Option<T>,
    ) -> Option<T> {
        for _ in 0..id.map_or(usize::MAX, |_| LONG_WALK) {
            at = store.target(at, by)?;
            if let Some(found) = look(at) {
                return Some(found);
            }
        }
        self.climb_far(store, (by, id?), at, &mut look)
    }

    #[cold]
    fn climb_far<T>(
        &mut self,
        store: &Store,
        (by, id): (InfoIdx, Id),
        mut at: Entity,
        look: &mut dyn FnMut(Entity) -> Option<T>,
    ) -> Option<T> {
        let mut passed = Vec::new();
        let (nearest, found) = loop {
            if let Some(&nearest) = self.shortcuts.get(&(id, by.0, at)) {
                break (nearest, nearest.and_then(&mut *look));
            }
            passed.push(at);
            let Some(above) = store.target(at, by) else { break (None, None) };
            at = above;
            if let Some(found) = look(at) {
                break (Some(at), Some(found));
            }
        };
        self.shortcuts.extend(passed.into_iter().map(|entity| ((id, by.0, entity), nearest)));
        found
    }
}

/// Finds all matches of a step, and keeps them on a stack.
pub(super) struct Seeker<'w> {
    world: &'w World,
    pub(super) hits: Vec<Found<'w>>,
    pub(super) walker: Walker,
    ids: Vec<(Id, Place)>,
}

impl<'w> Seeker<'w> {
    pub(super) fn new(world: &'w World) -> Self {
        Self { world, hits: Vec::new(), walker: Walker::default(), ids: Vec::new() }
    }

    pub(super) fn seek(&mut self, step: &Step, source: Entity, wanted: Wanted) {
        let world = self.world;
        let holds = match &step.ask {
            Ask::Id | Ask::Member(_) => return self.seek_ids(step, source, wanted),
            _ if !world.is_alive(source) => false,
            Ask::Equal => wanted.first == Some(source),
            Ask::AtPath(path) => world.lookup_from(Entity::NULL, path) == Some(source),
            Ask::Named { part, contains } => (world.store.name(source))
                .is_some_and(|name| contains_ignoring_case(name, part) == *contains),
            Ask::OwnsFrom(quantity) => self.owns_from(source, *quantity, wanted),
        };
        let id = wanted.first.map_or(Id::NULL, Id::of);
        self.hits.extend(holds.then_some(Found { id, owner: source, held: Held::TAG }));
    }

    fn owns_from(&mut self, source: Entity, quantity: Quantity, kit: Wanted) -> bool {
        let store = &self.world.store;
        let ids = ids_of_kit(store, kit.first.unwrap_or_default());
        self.walker.spent += ids.len() as u64;
        let mut owned = ids.iter().map(|&(id, place)| active(store, source, id, place).is_some());
        match quantity {
            Quantity::All => owned.all(|is_owned| is_owned),
            Quantity::Any => owned.any(|is_owned| is_owned),
            Quantity::None => !owned.any(|is_owned| is_owned),
        }
    }

    fn seek_ids(&mut self, step: &Step, source: Entity, wanted: Wanted) {
        let Self { world, hits, walker, ids } = self;
        let store = &world.store;
        if is_own_target(store, step, source, wanted) {
            let id = Id::pair(step.id.first(), source);
            hits.push(Found { id, owner: source, held: Held::TAG });
        }
        let mut look = Look { store, step, wanted, hits, ids, passed: 0 };
        walker.search(store, (step, None), source, |owner, is_base| {
            let start = look.hits.len();
            look.at(owner, is_base);
            (look.hits.len() > start).then_some(())
        });
        walker.spent += look.passed;
    }

    /// Makes the hits from `start` on report `*` for each `_`, and keeps one for each id.
    pub(super) fn merge(&mut self, step: &Step, start: usize) {
        let shown = |half, entity| if half == Some(Half::Any) { WILDCARD } else { entity };
        let (mut seen, mut kept) = (HashSet::<Id, FixedState>::default(), start);
        let is_alone = self.hits.len() == start + 1;
        for at in start..self.hits.len() {
            let hit = self.hits[at];
            let first = shown(Some(step.first), hit.id.first());
            let target = hit.id.target().map(|target| shown(step.target, target));
            let id = target.map_or(Id::of(first), |target| Id::pair(first, target));
            let id = if hit.id.is_auto_override() { id.auto_override() } else { id };
            if is_alone || seen.insert(id) {
                self.hits[kept] = Found { id, ..hit };
                kept += 1;
            }
        }
        self.hits.truncate(kept);
    }
}

fn is_own_target(store: &Store, step: &Step, source: Entity, wanted: Wanted) -> bool {
    let is_source = |by| store.active_targets(source, by).next().is_some();
    step.reflexive != Reflexive::Never
        && wanted.target.is_none_or(|target| target == source)
        && store.is_alive(source)
        && (step.reflexive == Reflexive::Always
            || store.info_of(step.id.first()).is_some_and(is_source))
}

fn contains_ignoring_case(name: &str, part: &str) -> bool {
    let is_part = |window: &[u8]| window.eq_ignore_ascii_case(part.as_bytes());
    part.is_empty() || name.as_bytes().windows(part.len()).any(is_part)
}

/// Collects the matches that single entities own.
struct Look<'a, 'w> {
    store: &'w Store,
    step: &'a Step,
    wanted: Wanted,
    hits: &'a mut Vec<Found<'w>>,
    ids: &'a mut Vec<(Id, Place)>,
    /// How many links of chains were followed.
    passed: u64,
}

impl Look<'_, '_> {
    #[inline]
    fn at(&mut self, owner: Entity, is_base: bool) {
        let (store, step) = (self.store, self.step);
        match (&step.ask, self.wanted.first) {
            (&Ask::Member(index), _) => _ = self.at_member(owner, index),
            (_, Some(first)) if !step.id.is_auto_override() => {
                for &one in [first].iter().chain(&step.subtypes) {
                    match store.info_of(one) {
                        Some(info) if is_base && !store.info(info).has(Traits::INHERIT) => {}
                        Some(info) => self.at_first(owner, one, info),
                        None => {}
                    }
                }
            }
            _ => self.at_all_ids(owner, is_base),
        }
    }

    #[inline]
    fn at_first(&mut self, owner: Entity, first: Entity, info: InfoIdx) {
        let store = self.store;
        let owned = |id| active(store, owner, id, store.place(id)?);
        match (self.step.target, self.wanted.target) {
            (None, _) => self.hits.extend(owned(Id::of(first))),
            _ if self.step.is_transitive && first == self.step.id.first() => {
                for target in store.reached(owner, info) {
                    self.passed += 1;
                    if self.wanted.target.is_none_or(|wanted| wanted == target) {
                        self.hits.push(along_chain(store, owner, Id::pair(first, target)));
                        if self.wanted.target.is_some() {
                            break;
                        }
                    }
                }
            }
            (_, Some(target)) => self.hits.extend(owned(Id::pair(first, target))),
            (_, None) => store
                .targets(owner, info)
                .for_each(|target| self.hits.extend(owned(Id::pair(first, target)))),
        }
    }

    fn at_all_ids(&mut self, owner: Entity, is_base: bool) {
        self.ids.clear();
        self.store.list_ids(owner, self.ids);
        for &(id, place) in self.ids.iter() {
            let is_seen = !is_base || self.store.traits_of(id.first()).contains(Traits::INHERIT);
            if is_seen && self.wanted.takes(self.step, id) {
                self.hits.extend(active(self.store, owner, id, place));
            }
        }
    }

    fn at_member(&mut self, owner: Entity, index: usize) -> Option<()> {
        let component = active(self.store, owner, self.step.id, self.step.place?)?;
        let target = *component.held.value()?.member_at(index).ok()?.downcast::<Entity>()?;
        let id = Id::pair(self.wanted.first?, target);
        let is_match = self.store.is_alive(target) && self.wanted.takes(self.step, id);
        is_match.then(|| self.hits.push(Found { id, owner, held: Held::TAG }))
    }
}

/// The match of a pair that a chain stands for. Only a chain of one pair has a value.
#[inline(always)]
pub(super) fn along_chain(store: &Store, owner: Entity, id: Id) -> Found<'_> {
    let direct = store.typed_by(id).and_then(|_| active(store, owner, id, store.place(id)?));
    direct.unwrap_or(Found { id, owner, held: Held::TAG })
}
