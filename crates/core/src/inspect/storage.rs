//! Tables, components and memory.

use super::{MemoryUsage, Numbers, TableUsage};
use crate::storage::Listened;
use crate::{AnyId, Entity, World, builtin};

/// One component, tag or relationship, from [`World::components`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ComponentUsage {
    /// Its entity.
    pub entity: Entity,
    /// The [numbers](TableUsage::number) of the tables that store it, or pairs of it.
    pub tables: Vec<u32>,
    /// How many times it is held, alone or as the relationship of a pair.
    pub holders: usize,
    /// The bytes of its values and links.
    pub bytes: usize,
    /// A hook or an observer hears of its addition.
    pub on_add: bool,
    /// The same, for sets.
    pub on_set: bool,
    /// The same, for removals.
    pub on_remove: bool,
    /// The same, for replacements.
    pub on_replace: bool,
}

impl World {
    /// How many entities are alive. It takes one step for each table.
    pub fn entity_count(&self) -> usize {
        self.store.tables().map(|table| self.store.table(table).entities().len()).sum()
    }

    /// How many entities have no parent. It takes one step for each table.
    #[doc(hidden)]
    pub fn root_count(&self) -> usize {
        self.store.root_count()
    }

    /// The entities that have a name and no parent, by index. It takes a step for each of them.
    #[doc(hidden)]
    pub fn named_roots(&self) -> impl Iterator<Item = Entity> {
        self.store.named_roots().filter(|&entity| self.is_alive(entity))
    }

    /// One member of a struct that an entity owns or inherits, and of those of the entities after it in its
    /// table. An id that is not stored in tables gives only the entity's own row.
    #[doc(hidden)]
    pub fn numbers(
        &self,
        from: Entity,
        id: impl Into<AnyId>,
        member: usize,
    ) -> Option<Numbers<'_>> {
        self.store.numbers(from, self.store.place(id.into().find(self))?, member)
    }

    /// How many tables there are, empty ones included.
    pub fn table_count(&self) -> usize {
        self.store.tables().len()
    }

    /// The tables, in the order that queries visit them.
    pub fn tables(&self) -> Vec<TableUsage<'_>> {
        let mut tables: Vec<_> = self.store.tables().collect();
        self.store.sort_tables(&mut tables);
        tables.into_iter().map(|table| self.store.table_usage(table)).collect()
    }

    /// How much memory the storage takes.
    pub fn memory(&self) -> MemoryUsage {
        self.store.memory()
    }

    /// The entities that are types, or are held as tags or relationships, ordered by handle.
    pub fn components(&self) -> Vec<ComponentUsage> {
        let store = &self.store;
        let mut all = Vec::new();
        for (at, info) in store.live_infos() {
            let entity = store.id_of(at).first();
            if store.info_of(entity) != Some(at) || builtin::is_wildcard(entity) {
                continue;
            }
            let stored = [at].into_iter().chain(store.partitions(at));
            let tables = stored.flat_map(|it| store.info(it).tables());
            let tables: Vec<_> = tables.map(|&table| store.table_usage(table)).collect();
            let holders = store.holders(at).count() + store.pairs(at).count();
            if holders == 0 && info.declared().is_none() {
                continue;
            }
            let room: usize = tables.iter().map(|table| table.capacity).sum();
            let (values, links) = store.side_bytes(info);
            all.push(ComponentUsage {
                entity,
                tables: tables.iter().map(|table| table.number).collect(),
                holders,
                bytes: room * info.data().map_or(0, |ty| ty.layout().size()) + values + links,
                on_add: info.listened.contains(Listened::ADD),
                on_set: info.listened.contains(Listened::SET),
                on_remove: info.listened.contains(Listened::REMOVE),
                on_replace: info.listened.contains(Listened::REPLACE),
            });
        }
        all.sort_by_key(|component| component.entity);
        all
    }
}
