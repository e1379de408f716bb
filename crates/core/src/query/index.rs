//! Finding the entities that may match a step whose source is free, and guessing how many they are.

use super::plan::{Ask, Half, Reflexive, Step, Vars, only};
use super::seek::{Wanted, ids_of_kit};
use super::term::{Order, Quantity};
use crate::collections::Bits;
use crate::storage::{Depths, InfoIdx, Place, Store, TableFlags, TableIdx, Ties};
use crate::{Entity, Id, World};

/// The guess for the sources of a target that is known only when the query runs.
const SOURCES_PER_TARGET: u64 = 8;

/// Collects whole tables and single entities, to hand each entity out once.
#[derive(Default)]
pub(super) struct Gatherer {
    tables: Vec<TableIdx>,
    loose: Vec<Entity>,
    /// How many lists went into `loose`. No one list has an entity twice.
    lists: usize,
    seen: Bits,
}

/// Whether anything narrows down who can match the step, once these variables are bound.
pub(super) fn has_index(store: &Store, step: &Step, bound: Vars) -> bool {
    let is_known = |half| match half {
        Half::Variable(variable) => bound & only(variable) != 0,
        _ => matches!(half, Half::Entity(_)),
    };
    let knows_target = step.target.is_some_and(is_known);
    match (&step.ask, step.first) {
        (Ask::Id, _) if !step.in_source => true,
        (Ask::Id, _) if step.id.is_auto_override() => step.is_constant(),
        (Ask::Id, _) if step.reflexive == Reflexive::Always => knows_target,
        (Ask::Id, first) => is_known(first) || knows_target,
        (Ask::OwnsFrom(Quantity::None) | Ask::Named { .. }, _) => false,
        (Ask::OwnsFrom(_), Half::Entity(kit)) => !ids_of_kit(store, kit).is_empty(),
        _ => true,
    }
}

/// About how many entities [`Gatherer::add`] would give, counting no further than `most`.
///
/// This sways the order of results, so it counts simulated entities only.
pub(super) fn estimate(store: &Store, step: &Step, bound: Vars, most: u64) -> u64 {
    let sources = |by| store.simulated_pairs(by);
    let own = match (&step.ask, step.first) {
        _ if !step.in_source => 0,
        (Ask::Equal | Ask::AtPath(_), _) => 1,
        (Ask::Member(_), _) => step.place.map_or(0, |place| store.simulated_holders(place, most)),
        (Ask::OwnsFrom(_), Half::Entity(kit)) => {
            let ids = ids_of_kit(store, kit).into_iter();
            ids.map(|(_, place)| store.simulated_holders(place, most)).sum()
        }
        (_, Half::Entity(first)) => {
            let firsts = [first].into_iter().chain(step.subtypes.iter().copied());
            firsts.map(|first| estimate_first(store, step, first, bound, most)).sum()
        }
        _ => SOURCES_PER_TARGET.pow(2),
    };
    let inherited = if step.reads_own_bases() { sources(Store::BASES) } else { 0 };
    own + step.up.map_or(0, sources) + inherited
}

fn estimate_first(store: &Store, step: &Step, first: Entity, bound: Vars, most: u64) -> u64 {
    let holders = |id| store.place(id).map_or(0, |place| store.simulated_holders(place, most));
    let pairs = || store.info_of(first).map_or(0, |info| store.simulated_pairs(info));
    match step.target {
        None => holders(Id::of(first)),
        Some(Half::Entity(target)) => holders(Id::pair(first, target)),
        Some(Half::Variable(it)) if bound & only(it) != 0 => pairs().min(SOURCES_PER_TARGET),
        Some(_) => pairs(),
    }
}

impl Gatherer {
    /// Adds all that can match a step which [has an index](has_index), and maybe more.
    pub(super) fn add(&mut self, world: &World, step: &Step, wanted: Wanted) {
        let store = &world.store;
        match (&step.ask, wanted.first) {
            _ if !step.in_source => {}
            (Ask::Equal, other) => self.add_list(other.filter(|&other| store.is_alive(other))),
            (Ask::AtPath(path), _) => self.add_list(world.lookup_from(Entity::NULL, path)),
            (Ask::OwnsFrom(_), Some(kit)) => {
                ids_of_kit(store, kit).iter().for_each(|id| self.add_holders(store, Some(id.1)));
            }
            (Ask::Member(_), _) => self.add_holders(store, step.place),
            _ if step.id.is_auto_override() => self.add_holders(store, step.place),
            (_, Some(first)) => {
                for &first in [first].iter().chain(&step.subtypes) {
                    self.add_owners(store, step, first, wanted.target);
                }
            }
            (_, None) => self.add_sources_of(store, wanted.target.unwrap_or_default()),
        }
        for by in step.up.into_iter().chain(step.reads_own_bases().then_some(Store::BASES)) {
            self.add_sources(store, by);
        }
    }

    fn add_list(&mut self, entities: impl IntoIterator<Item = Entity>) {
        entities.into_iter().for_each(|entity| self.loose.push(entity));
        self.lists += 1;
    }

    fn add_holders(&mut self, store: &Store, place: Option<Place>) {
        match place {
            Some(Place::Table(info)) => self.tables.extend(store.info(info).tables()),
            Some(Place::Side(info)) => self.add_list(store.holders(info)),
            Some(Place::Link(by, target)) => self.add_list(store.linked_to(target, by)),
            None => {}
        }
    }

    fn add_owners(&mut self, store: &Store, step: &Step, first: Entity, target: Option<Entity>) {
        let Some(info) = store.info_of(first) else { return };
        match (step.target, target) {
            (None, _) => self.add_holders(store, Some(store.plain_place(info))),
            (_, None) => self.add_sources(store, info),
            (_, Some(target)) if !store.is_alive(target) => {}
            (_, Some(target)) if step.is_transitive && first == step.id.first() => {
                self.add_descendants(store, (first, info), target);
                self.add_list((step.reflexive != Reflexive::Never).then_some(target));
            }
            (_, Some(target)) => self.add_holders(store, store.place(Id::pair(first, target))),
        }
    }

    fn add_descendants(&mut self, store: &Store, (first, by): (Entity, InfoIdx), of: Entity) {
        if !store.info(by).partitions() {
            return self.add_linked_descendants(store, by, of);
        }
        // By tables, so that the order is that of a query which takes them whole.
        for target in store.descendants(of, by).chain([of]) {
            self.add_holders(store, store.place(Id::pair(first, target)));
        }
    }

    /// [`Store::descendants`], with the list as its own queue.
    fn add_linked_descendants(&mut self, store: &Store, by: InfoIdx, of: Entity) {
        let (start, mut target) = (self.loose.len(), Some(of));
        self.seen.insert(of.index());
        for next in start.. {
            let Some(entity) = target else { break };
            let sources = store.linked_to(entity, by).filter(|it| self.seen.insert(it.index()));
            sources.for_each(|source| self.loose.push(source));
            target = self.loose.get(next).copied();
        }
        self.loose[start..].iter().chain([&of]).for_each(|it| _ = self.seen.remove(it.index()));
        self.lists += 1;
    }

    /// Adds the entities that have any pair of a relationship.
    fn add_sources(&mut self, store: &Store, by: InfoIdx) {
        match store.info(by).partitions() {
            true => store.partitions(by).for_each(|it| self.tables.extend(store.info(it).tables())),
            false => self.add_list(store.linked_sources(by)),
        }
    }

    /// Adds the entities that have any pair with this target.
    fn add_sources_of(&mut self, store: &Store, target: Entity) {
        let mut mentions = Vec::new();
        if store.is_alive(target) {
            store.mentions(target, Ties::HIERARCHY | Ties::STORES, &mut mentions);
        }
        // One entity may be there for several relationships.
        self.lists += 1;
        self.add_list(mentions.iter().filter(|it| it.1.target() == Some(target)).map(|it| it.0));
    }

    /// Appends what was added, but for the hidden entities, and starts afresh.
    pub(super) fn drain(&mut self, store: &Store, hidden: TableFlags, into: &mut Vec<Entity>) {
        let start = into.len();
        let may_repeat = self.lists + usize::from(!self.tables.is_empty()) > 1;
        store.sort_tables(&mut self.tables);
        self.tables.dedup();
        let tables = self.tables.drain(..).map(|table| store.table(table));
        tables.filter(|table| !table.is(hidden)).for_each(|table| into.extend(table.entities()));
        let is_visible = |&entity: &Entity| !store.is(entity, hidden);
        if may_repeat && !self.loose.is_empty() {
            into[start..].iter().for_each(|entity| _ = self.seen.insert(entity.index()));
            let loose = self.loose.drain(..).filter(is_visible);
            into.extend(loose.filter(|entity| self.seen.insert(entity.index())));
            into[start..].iter().for_each(|entity| _ = self.seen.remove(entity.index()));
        } else {
            if !hidden.is_empty() {
                self.loose.retain(is_visible);
            }
            into.append(&mut self.loose);
        }
        self.lists = 0;
    }
}

/// Puts the local entities last, by their paths. Their handles and rows depend on what was looked at
/// before, and must not sway the order of the simulated entities that are joined to them.
pub(super) fn settle_locals(store: &Store, entities: &mut [Entity]) {
    if entities.len() > 1 && entities.iter().any(|entity| entity.is_local()) {
        entities.sort_by_cached_key(|&entity| entity.is_local().then(|| store.path(entity)));
    }
}

/// Orders entities for `cascade`.
#[derive(Default)]
pub(super) struct DepthSorter {
    depths: Depths,
    by_depth: Vec<(u32, Entity)>,
    starts: Vec<usize>,
}

impl DepthSorter {
    /// A counting sort, which keeps the order within each depth.
    pub(super) fn sort(&mut self, store: &Store, by: InfoIdx, order: Order, list: &mut [Entity]) {
        self.depths.clear();
        self.by_depth.clear();
        self.by_depth.extend(list.iter().map(|&it| (self.depths.of(store, it, by), it)));
        self.starts.clear();
        self.starts.resize(self.by_depth.iter().map(|it| it.0 as usize + 1).max().unwrap_or(0), 0);
        self.by_depth.iter().for_each(|it| self.starts[it.0 as usize] += 1);
        let start = |before: usize, count: &mut usize| before + std::mem::replace(count, before);
        match order {
            Order::AncestorsLast => self.starts.iter_mut().rev().fold(0, start),
            _ => self.starts.iter_mut().fold(0, start),
        };
        for &(depth, entity) in &self.by_depth {
            list[self.starts[depth as usize]] = entity;
            self.starts[depth as usize] += 1;
        }
    }
}
