//! Following a relationship in either direction, wherever its pairs are stored.

use super::links::End;
use super::{Held, InfoIdx, Place, Store, Traits};
use crate::collections::Paged;
use crate::{Entity, Id};
use foldhash::fast::FixedState;
use std::collections::{HashSet, VecDeque};

impl Store {
    /// The targets of a live entity, oldest link first; for a partition, in canonical order.
    #[inline]
    pub(crate) fn targets(&self, entity: Entity, of: InfoIdx) -> impl Iterator<Item = Entity> {
        let info = self.info(of);
        let table = self.table_of(entity).filter(|_| info.partitions());
        let in_table = table.map_or(&[][..], |table| table.ids()).iter().filter_map(|&id| {
            id.target().filter(|&target| id == Id::pair(info.id.first(), target))
        });
        let linked =
            info.side_for(entity).map(|side| side.links.neighbours(End::Source, entity.index()));
        in_table.chain(linked.unwrap_or_default().map(|index| self.at_index(index)))
    }

    /// The target and value of each link of an entity that is not switched off, oldest first.
    #[inline]
    pub(crate) fn active_links(
        &self,
        entity: Entity,
        of: InfoIdx,
    ) -> Option<impl Iterator<Item = (Entity, Held<'_>)>> {
        self.locate(entity)?;
        let links = &self.info(of).side_for(entity)?.links;
        let ring = links.ring(End::Source, entity.index());
        let are_all_on = links.off.is_empty() && self.veil.is_empty();
        let place = move |link| Place::Link(of, self.at_index(links.end(link, End::Target)));
        let is_off = move |link| links.off.contains(link) || self.veil.hides(entity, place(link));
        let active = ring.filter(move |&link| are_all_on || !is_off(link));
        Some(active.map(|link| (self.at_index(links.end(link, End::Target)), links.held(link))))
    }

    /// The first of [`Store::targets`].
    #[inline(always)]
    pub(crate) fn target(&self, entity: Entity, of: InfoIdx) -> Option<Entity> {
        let info = self.info(of);
        if info.partitions() {
            return self.target_in_table(entity, of);
        }
        let links = &info.side_for(entity)?.links;
        Some(self.at_index(links.end(links.first(End::Source, entity.index())?, End::Target)))
    }

    #[inline(never)]
    fn target_in_table(&self, entity: Entity, of: InfoIdx) -> Option<Entity> {
        self.targets(entity, of).next()
    }

    /// The parent of a live entity, or the null entity.
    #[inline]
    pub(crate) fn parent(&self, entity: Entity) -> Entity {
        self.target(entity, Self::HIERARCHY).unwrap_or_default()
    }

    /// Those that link to a live entity: the simulation's in the order linked, then the local ones.
    #[inline]
    pub(crate) fn linked_to(&self, target: Entity, by: InfoIdx) -> impl Iterator<Item = Entity> {
        let sides = &self.info(by).sides;
        let sources = |range: usize| match &sides[range] {
            Some(side) => side.links.neighbours(End::Target, target.index()),
            None => Default::default(),
        };
        sources(0).chain(sources(1)).map(|index| self.at_index(index))
    }

    /// Moves a child before a sibling of its own range, or behind all of those.
    pub(crate) fn move_child(&mut self, child: Entity, before: Option<Entity>) {
        let links = &mut self.side_in(Self::HIERARCHY, child.is_local().into()).links;
        let before = before.and_then(|sibling| links.first(End::Source, sibling.index()));
        if let Some(link) = links.first(End::Source, child.index()) {
            links.move_before(link, before);
        }
    }

    /// The sources of a live entity, wherever the pairs are stored.
    pub(crate) fn sources(&self, target: Entity, by: InfoIdx) -> impl Iterator<Item = Entity> {
        let pair = Id::pair(self.info(by).id.first(), target);
        let partition = self.info(by).partitions().then(|| self.derived_ids.get(&pair)).flatten();
        partition.into_iter().flat_map(|&info| self.holders(info)).chain(self.linked_to(target, by))
    }

    /// Each source and target of a relationship.
    pub(crate) fn pairs(&self, of: InfoIdx) -> impl Iterator<Item = (Entity, Entity)> {
        let relationship = self.info(of).id.first();
        let in_tables = self.derived_from(of).into_iter().flat_map(move |info| {
            let id = self.info(info).id;
            let target = id.target().filter(|&target| id == Id::pair(relationship, target));
            target.into_iter().flat_map(move |to| self.holders(info).map(move |from| (from, to)))
        });
        let linked = self.info(of).sides().flat_map(move |side| {
            let end = move |link, end| self.at_index(side.links.end(link, end));
            side.links.all().map(move |link| (end(link, End::Source), end(link, End::Target)))
        });
        in_tables.chain(linked)
    }

    /// Each owner of an id that has this entity in either half, with that id. Of the links to it,
    /// only those in the stores that these ties stand for count.
    pub(crate) fn mentions(
        &self,
        entity: Entity,
        among: u32,
        found: &mut Vec<(Entity, Id, Place)>,
    ) {
        if let Some(at) = self.info_of(entity) {
            for info in self.derived_from(at).into_iter().chain([at]) {
                let (id, place) = (self.info(info).id, self.plain_place(info));
                found.extend(self.holders(info).map(|holder| (holder, id, place)));
            }
            if !self.info(at).partitions() {
                let link = |(from, to)| (from, Id::pair(entity, to), Place::Link(at, to));
                found.extend(self.pairs(at).filter(|&(_, to)| to != entity).map(link));
            }
        }
        let start = found.len();
        for by in self.tied_infos(self.ties(entity) & among) {
            let (id, place) = (Id::pair(self.info(by).id.first(), entity), Place::Link(by, entity));
            found.extend(self.linked_to(entity, by).map(|source| (source, id, place)));
        }
        found[start..].sort_by_key(|(_, _, place)| self.info(place.info()).order);
    }

    /// All that a live entity reaches through a relationship, nearest first, each once.
    pub(crate) fn ancestors(&self, entity: Entity, by: InfoIdx) -> impl Iterator<Item = Entity> {
        let acyclic = self.info(by).has(Traits::ACYCLIC);
        Walk::new(entity, acyclic, move |entity| self.targets(entity, by))
    }

    /// The [targets](Store::targets) whose pairs are not switched off.
    #[inline]
    pub(crate) fn active_targets(&self, of: Entity, by: InfoIdx) -> impl Iterator<Item = Entity> {
        let toggles = self.info(by).has(Traits::CAN_TOGGLE);
        let place = move |target| self.place(Id::pair(self.id_of(by).first(), target));
        let is_off = move |target| place(target).is_some_and(|place| self.is_off(of, place));
        self.targets(of, by).filter(move |&target| !(toggles && is_off(target)))
    }

    /// The [ancestors](Store::ancestors) along the pairs that are not switched off.
    #[inline]
    pub(crate) fn reached(&self, entity: Entity, by: InfoIdx) -> impl Iterator<Item = Entity> {
        let acyclic = self.info(by).has(Traits::ACYCLIC);
        Walk::new(entity, acyclic, move |entity| self.active_targets(entity, by))
    }

    /// The bases of a live entity, nearest first.
    #[inline]
    pub(crate) fn bases(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        self.reached(entity, Self::BASES)
    }

    /// The components and tags that inherit from an entity, in canonical order.
    #[inline]
    pub(crate) fn subtypes(&self, of: Entity) -> Vec<Entity> {
        // A base is the target of a derived id.
        if self.info_of(of).is_none_or(|info| self.info(info).derived.is_empty()) {
            return Vec::new();
        }
        let heirs = self.descendants(of, Self::BASES);
        let mut infos: Vec<_> = heirs.filter_map(|heir| self.info_of(heir)).collect();
        infos.sort_by_key(|&info| self.info(info).order);
        infos.into_iter().map(|info| self.id_of(info).first()).collect()
    }

    /// The table-stored pairs of a relationship, in no particular order.
    pub(crate) fn partitions(&self, of: InfoIdx) -> impl Iterator<Item = InfoIdx> {
        self.info(of).derived.iter().copied().filter(move |&pair| {
            let id = self.info(pair).id;
            id.is_pair() && !id.is_auto_override() && id.first() == self.id_of(of).first()
        })
    }

    /// The entities that have a link of a relationship, by index.
    pub(crate) fn linked_sources(&self, by: InfoIdx) -> impl Iterator<Item = Entity> {
        let sources = self.info(by).sides().flat_map(|side| side.links.sources());
        sources.map(|index| self.at_index(index))
    }

    /// How many pairs of a relationship the simulated entities own.
    pub(crate) fn simulated_pairs(&self, of: InfoIdx) -> u64 {
        let in_tables = self.partitions(of).map(|it| self.simulated_holders(Place::Table(it), 0));
        let linked = self.info(of).sides[0].as_ref().map_or(0, |side| side.links.len());
        in_tables.sum::<u64>() + linked as u64
    }

    /// All that reach a live entity through a relationship, nearest first, each once.
    pub(crate) fn descendants(&self, entity: Entity, by: InfoIdx) -> impl Iterator<Item = Entity> {
        let acyclic = self.info(by).has(Traits::ACYCLIC);
        Walk::new(entity, acyclic, move |entity| self.sources(entity, by))
    }

    /// Whether a pair from `source` to `target` would close a cycle.
    pub(crate) fn closes_cycle(&self, source: Entity, by: InfoIdx, target: Entity) -> bool {
        source == target
            || (self.is_alive(source)
                && self.sources(source, by).next().is_some()
                && self.ancestors(target, by).any(|ancestor| ancestor == source))
    }
}

/// A breadth-first walk that allocates nothing for as long as it follows a plain chain.
struct Walk<F> {
    neighbours: F,
    /// The entity whose neighbours are to be found next.
    last: Option<Entity>,
    /// No entity can have been met twice yet.
    is_chain: bool,
    waiting: VecDeque<Entity>,
    seen: HashSet<Entity, FixedState>,
}

impl<F> Walk<F> {
    fn new(start: Entity, acyclic: bool, neighbours: F) -> Self {
        let seen = (!acyclic).then_some(start).into_iter().collect();
        Self { neighbours, last: Some(start), is_chain: acyclic, waiting: VecDeque::new(), seen }
    }
}

impl<F: Fn(Entity) -> I, I: Iterator<Item = Entity>> Iterator for Walk<F> {
    type Item = Entity;

    fn next(&mut self) -> Option<Entity> {
        let mut neighbours = (self.neighbours)(self.last?);
        let (first, second) = (neighbours.next(), neighbours.next());
        self.is_chain &= second.is_none();
        self.last = if self.is_chain {
            first
        } else {
            let neighbours = first.into_iter().chain(second).chain(neighbours);
            self.waiting.extend(neighbours.filter(|&entity| self.seen.insert(entity)));
            self.waiting.pop_front()
        };
        self.last
    }
}

/// Works out depths along an acyclic relationship, and remembers them.
#[derive(Default)]
pub(crate) struct Depths {
    /// One more than each depth that is known.
    known: Paged<u32>,
    waiting: Vec<Entity>,
}

impl Depths {
    pub(crate) fn clear(&mut self) {
        self.known.clear();
    }

    /// The length of the longest chain of pairs from a live entity.
    #[inline]
    pub(crate) fn of(&mut self, store: &Store, entity: Entity, by: InfoIdx) -> u32 {
        self.waiting.push(entity);
        while let Some(&next) = self.waiting.last() {
            let (waiting, mut depth) = (self.waiting.len(), 0);
            if self.known.get(next.index()) == 0 {
                store.targets(next, by).for_each(|target| match self.known.get(target.index()) {
                    0 => self.waiting.push(target),
                    below => depth = depth.max(below),
                });
                if self.waiting.len() > waiting {
                    continue;
                }
                *self.known.get_mut(next.index()) = depth + 1;
            }
            self.waiting.pop();
        }
        self.known.get(entity.index()) - 1
    }
}
