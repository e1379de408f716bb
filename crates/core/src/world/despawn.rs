//! Deleting entities, with all that their cleanup policies take along.

use super::World;
use crate::collections::Bits;
use crate::storage::{Listened, Store, Table, TableFlags, Ties, Traits};
use crate::{AnyId, Entity, Error, ErrorKind, Id, Result};

/// The entities that one deletion takes, found before any of them is touched.
#[derive(Default)]
struct Doomed {
    /// Parents before their children.
    entities: Vec<Entity>,
    /// The same as a set. One plain subtree can't meet an entity twice, and does without.
    set: Option<Bits>,
    /// Holders of ids that the policy `Panic` protects.
    objections: Vec<(Entity, Id)>,
    /// Whether any id other than `ChildOf` mentions one of the entities.
    is_mentioned: bool,
}

impl Doomed {
    fn set(&mut self) -> &mut Bits {
        self.set.get_or_insert_with(|| {
            let mut set = Bits::default();
            self.entities.iter().for_each(|entity| _ = set.insert(entity.index()));
            set
        })
    }

    #[inline]
    fn add(&mut self, entity: Entity) {
        if self.set.as_mut().is_none_or(|set| set.insert(entity.index())) {
            self.entities.push(entity);
        }
    }
}

/// What deleting an entity does to the holder of an id that mentions it.
#[derive(PartialEq)]
pub(crate) enum Cleanup {
    Remove,
    Delete,
    Refuse,
}

impl World {
    /// Deletes an entity and its descendants, and cleans up the ids that mention them. Deleting an
    /// entity that is not alive does nothing.
    ///
    /// Fails if one of them is permanent, or is a component that others still hold.
    #[inline(always)]
    pub fn despawn(&mut self, entity: Entity) -> Result<()> {
        if !self.store.drop_plain_entity(entity) {
            return self.despawn_with_care(entity);
        }
        self.allocators[0].release(entity);
        Ok(())
    }

    #[inline(never)]
    fn despawn_with_care(&mut self, entity: Entity) -> Result<()> {
        let Some(table) = self.store.table_of(entity) else { return Ok(()) };
        if table.is(TableFlags::LISTENED | TableFlags::LOCAL) || self.store.ties(entity) != 0 {
            return self.despawn_batch(&[entity]);
        }
        self.store.remove_row(entity);
        self.allocators[0].release(entity);
        self.settled(Ok(()))
    }

    /// Deletes all owners of an id, which may have wildcards, as one deletion. A wildcard never takes a
    /// simulated entity for a `Local` id, or selecting one in a tool would change the simulation.
    pub fn despawn_all(&mut self, id: impl Into<AnyId>) -> Result<()> {
        let pattern = id.into().find(self);
        let mut owners = self.owners_and_ids(pattern);
        owners.retain(|&(owner, id)| {
            owner.is_local() || id.first() == pattern.first() || self.is_simulated(owner, id)
        });
        self.despawn_batch(&owners.into_iter().map(|(owner, _)| owner).collect::<Vec<_>>())
    }

    /// Deletes several entities as one deletion: a type may go together with its last holders.
    pub fn despawn_batch(&mut self, entities: &[Entity]) -> Result<()> {
        let deleted = self.delete(entities);
        self.settled(deleted)
    }

    pub(crate) fn delete(&mut self, roots: &[Entity]) -> Result<()> {
        if let &[root] = roots {
            self.delete_plain_descendants(root);
        }
        let mut doomed = self.doom(roots)?;
        self.in_one_round(|world| {
            let mut parting = Vec::new();
            for entity in doomed.entities.drain(..).rev() {
                world.destroy(entity, doomed.is_mentioned, &mut parting);
            }
            parting.into_iter().for_each(|observer| _ = world.stop_observer(observer));
        });
        self.scratch.doomed = doomed.entities;
        self.store.collect_if_worthwhile();
        Ok(())
    }

    /// Deletes an entity's descendants all at once, if nothing can refuse or hear of their deletion or its own.
    fn delete_plain_descendants(&mut self, root: Entity) {
        let is_plain = |table: &Table| !table.is(TableFlags::LISTENED | TableFlags::LOCAL);
        if self.store.ties(root) & (Ties::PARENT | Ties::INFO | Ties::STORES) != Ties::PARENT
            || !self.store.table_of(root).is_some_and(is_plain)
            || self.store.info(Store::HIERARCHY).listened.contains(Listened::REMOVE)
        {
            return;
        }
        let tree = &mut self.scratch.subtree;
        if self.store.list_subtree(root, TableFlags::LISTENED, tree) {
            self.store.destroy_subtree(tree, &mut self.allocators[0]);
        }
    }

    /// Checks that these entities could be deleted.
    pub(crate) fn check_deletion(&mut self, roots: &[Entity]) -> Result<()> {
        self.doom(roots).map(drop)
    }

    fn doom(&mut self, roots: &[Entity]) -> Result<Doomed> {
        let entities = std::mem::take(&mut self.scratch.doomed);
        let mut doomed =
            Doomed { entities, set: (roots.len() > 1).then(Bits::default), ..Doomed::default() };
        roots.iter().filter(|&&root| self.is_alive(root)).for_each(|&root| doomed.add(root));
        let mut next = 0;
        while let Some(&entity) = doomed.entities.get(next) {
            next += 1;
            let ties = self.store.ties(entity);
            if ties & (Ties::INFO | Ties::STORES) != 0 || entity.is_local() {
                self.doom_dependents(entity, &mut doomed)?;
            }
            if ties & Ties::PARENT != 0 {
                self.store.linked_to(entity, Store::HIERARCHY).for_each(|child| doomed.add(child));
            }
        }
        for (holder, id) in std::mem::take(&mut doomed.objections) {
            if !doomed.set().contains(holder.index()) {
                let (root, holder, id) = (self.path(roots[0]), self.path(holder), self.id_path(id));
                let message = format!("{root} can't be deleted while {holder} has {id}");
                return Err(Error::new(ErrorKind::Forbidden, message));
            }
        }
        if let Some(set) = &doomed.set {
            self.order_by_hierarchy(&mut doomed.entities, set);
        }
        Ok(doomed)
    }

    fn doom_dependents(&self, entity: Entity, doomed: &mut Doomed) -> Result<()> {
        self.check_not_permanent(entity, "deleted")?;
        let mut mentions = Vec::new();
        self.store.mentions(entity, Ties::STORES, &mut mentions);
        doomed.is_mentioned |= !mentions.is_empty();
        for (holder, id, _) in mentions {
            match self.cleanup(id, entity) {
                Cleanup::Remove => {}
                Cleanup::Refuse => doomed.objections.push((holder, id)),
                Cleanup::Delete => {
                    doomed.set();
                    doomed.add(holder);
                }
            }
        }
        Ok(())
    }

    pub(crate) fn cleanup(&self, id: Id, deleted: Entity) -> Cleanup {
        let traits = self.store.traits_of(id.first());
        let (deletes, refuses) = match id.first() == deleted {
            true => (Traits::DELETES_HOLDERS, Traits::KEPT_BY_HOLDERS),
            false => (Traits::DELETES_SOURCES, Traits::KEEPS_TARGETS),
        };
        match () {
            () if id.is_auto_override() => Cleanup::Remove,
            () if traits.contains(deletes) => Cleanup::Delete,
            () if traits.contains(refuses) => Cleanup::Refuse,
            () => Cleanup::Remove,
        }
    }

    /// Puts parents before their children, in a set that has all the children of its members.
    fn order_by_hierarchy(&self, entities: &mut Vec<Entity>, set: &Bits) {
        entities.retain(|&entity| !set.contains(self.store.parent(entity).index()));
        let mut next = 0;
        while let Some(&parent) = entities.get(next) {
            entities.extend(self.store.linked_to(parent, Store::HIERARCHY));
            next += 1;
        }
    }

    /// Deletes an entity that has no children left. An observer that must hear the deletion out is
    /// added to `parting`.
    #[inline]
    fn destroy(&mut self, entity: Entity, may_be_mentioned: bool, parting: &mut Vec<Entity>) {
        if self.listeners.hear_removals() {
            self.announce_removal_of_all(entity, may_be_mentioned);
        }
        if may_be_mentioned {
            let mut mentions = Vec::new();
            self.store.mentions(entity, Ties::STORES, &mut mentions);
            let others = mentions.into_iter().filter(|&(holder, ..)| holder != entity);
            others.for_each(|(holder, id, _)| self.take_away(holder, id, None));
        }
        if entity.is_local() || self.store.ties(entity) & Ties::INFO != 0 {
            self.forget_type(entity);
            parting.extend((!self.stop_observer(entity)).then_some(entity));
            self.forget_system(entity);
            if self.store.info_of(entity).is_some() {
                self.singletons.retain(|&singleton| singleton != entity);
            }
        }
        self.store.destroy(entity);
        self.allocators[usize::from(entity.is_local())].release(entity);
    }

    /// Announces that an entity loses all it owns; but not a symmetric pair that is about to go with
    /// its mirror image.
    #[inline]
    fn announce_removal_of_all(&mut self, entity: Entity, mirrors_go: bool) {
        let hears_parents = self.store.info(Store::HIERARCHY).listened.contains(Listened::REMOVE);
        let among = if hears_parents { Ties::HIERARCHY | Ties::STORES } else { Ties::STORES };
        let table = self.store.table_of(entity).filter(|table| table.is(TableFlags::LISTENED));
        if table.is_none() && self.store.ties(entity) & among == 0 {
            return;
        }
        let mut ids = std::mem::take(&mut self.scratch.ids);
        let in_table = table.into_iter().flat_map(|table| table.ids());
        ids.extend(in_table.filter_map(|&id| Some((id, self.store.place(id)?))));
        self.store.list_side_ids(entity, among, &mut ids);
        ids.retain(|&(id, place)| {
            let is_mirrored = id.target().is_some_and(|target| target != entity)
                && self.store.info(place.info()).has(Traits::SYMMETRIC);
            !(mirrors_go && is_mirrored)
                && self.store.listened(id, place).contains(Listened::REMOVE)
        });
        self.announce_removals(entity, &ids);
        ids.clear();
        self.scratch.ids = ids;
    }

    /// Removes all entities, and then the singletons, newest first. What callbacks queue is dropped.
    pub(super) fn tear_down(&mut self) {
        let needs_drop = |&entity: &Entity| self.type_of(entity).is_some_and(|ty| ty.needs_drop());
        if !self.listeners.hear_removals() && !self.singletons.iter().any(needs_drop) {
            return;
        }
        let mut everything = Bits::default();
        let mut entities: Vec<_> = self.store.entities().collect();
        entities.iter().for_each(|entity| _ = everything.insert(entity.index()));
        self.order_by_hierarchy(&mut entities, &everything);
        let hears_parents = !self.store.info(Store::HIERARCHY).listened.is_empty();
        for entity in entities.into_iter().rev() {
            let has_own_end = self.store.is(entity, TableFlags::LISTENED | TableFlags::DROPS);
            let among = Ties::INFO | Ties::STORES | if hears_parents { Ties::HIERARCHY } else { 0 };
            if !has_own_end && self.store.ties(entity) & among == 0 {
                self.bury(entity);
                continue;
            }
            let mut ids = Vec::new();
            self.store.list_ids(entity, &mut ids);
            ids.retain(|(id, _)| id.first() != entity || !self.singletons.contains(&entity));
            let is_heard = |&(id, place): &_| !self.store.listened(id, place).is_empty();
            if ids.iter().any(is_heard) {
                self.announce_removals(entity, &ids);
            }
            self.bury(entity);
            // The entity itself stays, since others may still mention it.
            for (id, place) in ids {
                if self.store.data_of(id).is_some_and(|ty| ty.needs_drop()) {
                    self.store.detach(entity, place, None);
                }
            }
        }
        for entity in std::mem::take(&mut self.singletons).into_iter().rev() {
            let own = self.ids(entity).into_iter().filter(|id| id.first() == entity);
            own.for_each(|id| self.take_away(entity, id, None));
        }
        self.store.caught.resume();
    }
}
