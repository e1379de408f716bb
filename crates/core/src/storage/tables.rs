//! Finding, making and collecting tables.

use super::table::Edge;
use super::{InfoIdx, Store, Table, TableFlags, TableIdx, Traits};
use crate::{Id, builtin};
use twox_hash::XxHash3_64;

/// Edges from here up lead to the tables of copies; those below belong to infos.
const COPY_EDGES: u32 = u32::MAX - 8;
const OVERRIDE_EDGE: u32 = COPY_EDGES + 4;

impl TableIdx {
    /// The table of entities without table-stored ids.
    #[inline]
    pub(crate) fn bare(local: bool) -> Self {
        Self(local.into())
    }
}

impl Store {
    #[inline]
    pub(crate) fn table(&self, table: TableIdx) -> &Table {
        &self.tables[table.0 as usize]
    }

    /// All tables that can hold entities, in no particular order.
    pub(crate) fn tables(&self) -> impl ExactSizeIterator<Item = TableIdx> {
        self.table_index.iter().copied()
    }

    /// The tables made since the epoch began, oldest first.
    pub(crate) fn new_tables(&self) -> &[TableIdx] {
        &self.new_tables
    }

    /// Sorts tables into the order in which they are visited.
    pub(crate) fn sort_tables(&self, tables: &mut [TableIdx]) {
        tables.sort_by_key(|&table| (self.table(table).order(), table.0));
    }

    /// The table that has `info` if `from` lacks it, and the other way round.
    #[inline(always)]
    pub(super) fn neighbour(&mut self, from: TableIdx, info: InfoIdx) -> Edge {
        self.follow(from, info.0, move |store| {
            let table = store.table(from);
            let mut infos: Vec<_> = table.infos.iter().copied().filter(|&i| i != info).collect();
            infos.extend((!table.has(info)).then_some(info));
            let to = store.find_or_make_table(table.is(TableFlags::LOCAL), infos);
            let column = [from, to].into_iter().find_map(|it| store.table(it).column_index(info));
            Edge { to, column }
        })
    }

    /// The table of the ids that an instance copies from a prefab's own row. None unless each is a component or
    /// tag that is copied as mere bytes.
    #[inline]
    pub(super) fn table_of_overrides(&mut self, from: TableIdx) -> Option<TableIdx> {
        let edge = self.follow(from, OVERRIDE_EDGE, move |store| {
            let is_copied = |&info: &InfoIdx| {
                let info = store.info(info);
                info.id.is_auto_override() || !info.has(Traits::INHERIT | Traits::DONT_INHERIT)
            };
            let is_plain = |&info: &InfoIdx| {
                (store.is_copied_by_row(info) && !store.id_of(info).is_pair())
                    && store.info(info).data().is_none_or(|ty| ty.is_copy())
            };
            let infos: Vec<_> = store.table(from).infos.iter().copied().filter(is_copied).collect();
            let is_plain = infos.iter().all(is_plain);
            Edge {
                to: if is_plain { store.find_or_make_table(false, infos) } else { from },
                column: None,
            }
        });
        Some(edge.to).filter(|&to| to != from)
    }

    /// The table of an instance's copy of a prefab's child.
    #[inline]
    pub(super) fn table_of_copies(
        &mut self,
        from: TableIdx,
        local: bool,
        prefab: bool,
    ) -> TableIdx {
        let edge = self.follow(
            from,
            COPY_EDGES + u32::from(local) + 2 * u32::from(prefab),
            move |store| {
                let prefab = prefab.then(|| store.ensure_info(builtin::PREFAB));
                let mark = local.then(|| store.ensure_info(builtin::LOCAL));
                let infos = store.table(from).infos.iter().copied();
                let infos = infos.filter(|&info| store.is_copied_by_row(info));
                let infos = infos.chain(prefab).chain(mark).collect();
                Edge { to: store.find_or_make_table(local, infos), column: None }
            },
        );
        edge.to
    }

    /// Whether [`Store::spawn_copies`] copies this table-stored id.
    pub(crate) fn is_copied_by_row(&self, info: InfoIdx) -> bool {
        let info = self.info(info);
        let special = Traits::DONT_INHERIT | Traits::SINGLETON | Traits::ENTANGLED;
        let is_base = info.id.first() == builtin::IS_A;
        !info.id.is_auto_override()
            && !info.data().is_some_and(|ty| ty.has_followers())
            && (is_base || !info.has(special | Traits::FOLLOW_COPY))
    }

    #[inline(always)]
    fn follow(&mut self, from: TableIdx, key: u32, find: impl FnOnce(&mut Self) -> Edge) -> Edge {
        match self.table(from).edges.get(key) {
            Some(edge) if !self.table(edge.to).is(TableFlags::RETIRED) => edge,
            _ => self.add_edge(from, key, find),
        }
    }

    #[cold]
    #[inline(never)]
    fn add_edge(&mut self, from: TableIdx, key: u32, find: impl FnOnce(&mut Self) -> Edge) -> Edge {
        let edge = find(self);
        self.tables[from.0 as usize].edges.insert(key, edge);
        edge
    }

    /// The table that has all of `from`'s ids, and these others.
    pub(super) fn table_with(
        &mut self,
        from: TableIdx,
        more: impl Iterator<Item = InfoIdx> + Clone,
    ) -> TableIdx {
        let table = self.table(from);
        let key = more.clone().fold(table.key, |key, i| key.wrapping_add(self.info(i).share));
        let infos = table.infos.iter().copied().chain(more);
        let local = table.is(TableFlags::LOCAL);
        if let Some(found) = self.find_table(local, key, infos.clone()) {
            return found;
        }
        let infos = infos.collect();
        self.make_table(local, key, infos)
    }

    /// The table of exactly these ids, of which none is repeated.
    pub(super) fn find_or_make_table(&mut self, local: bool, infos: Vec<InfoIdx>) -> TableIdx {
        let key = infos.iter().fold(0u64, |key, &i| key.wrapping_add(self.info(i).share));
        self.find_table(local, key, infos.iter().copied())
            .unwrap_or_else(|| self.make_table(local, key, infos))
    }

    fn find_table(
        &self,
        local: bool,
        key: u64,
        infos: impl Iterator<Item = InfoIdx> + Clone,
    ) -> Option<TableIdx> {
        let is_it = |&table: &TableIdx| {
            let table = self.table(table);
            table.order() == (local, key)
                && table.infos.len() == infos.clone().count()
                && infos.clone().all(|info| table.has(info))
        };
        self.table_index.find(key, is_it).copied()
    }

    #[cold]
    fn make_table(&mut self, local: bool, key: u64, mut infos: Vec<InfoIdx>) -> TableIdx {
        infos.sort_by_key(|&info| (self.info(info).order, info.0));
        assert!(infos.windows(2).all(|pair| pair[0] != pair[1]), "a table has an id twice");
        let mut flags = if local { TableFlags::LOCAL } else { TableFlags::empty() };
        flags.extend(infos.iter().map(|&info| self.flags_for(info)));
        self.has_disabled |= flags.contains(TableFlags::DISABLED);
        let parts: Vec<_> =
            infos.iter().map(|&at| (at, self.info(at).id, self.info(at).data())).collect();
        let table = Table::new(&parts, key, flags);

        let at = self.vacant_tables.pop().unwrap_or(TableIdx(self.tables.len() as u32));
        match self.tables.get_mut(at.0 as usize) {
            Some(vacant) => *vacant = table,
            None => self.tables.push(table),
        }
        infos.iter().for_each(|&info| self.info_mut(info).tables.push(at));
        self.table_index.insert_unique(key, at, |table| self.tables[table.0 as usize].key);
        self.new_tables.push(at);
        self.version += 1;
        at
    }

    fn flags_for(&self, at: InfoIdx) -> TableFlags {
        let (info, mut flags) = (self.info(at), TableFlags::empty());
        let id = info.id;
        let never_copied = !id.is_auto_override() && info.has(Traits::DONT_INHERIT);
        flags.set(TableFlags::PREFAB, id == Id::of(builtin::PREFAB));
        flags.set(TableFlags::DISABLED, id == Id::of(builtin::DISABLED));
        flags.set(TableFlags::MARKED_LOCAL, id == Id::of(builtin::LOCAL));
        flags.set(TableFlags::HAS_BASE, id.is_pair() && id.first() == builtin::IS_A);
        flags.set(TableFlags::LISTENED, !self.listened_for_halves(id).is_empty());
        flags.set(TableFlags::COPIED_IN_PART, !never_copied && !self.is_copied_by_row(at));
        flags.set(TableFlags::DROPS, info.data().is_some_and(|ty| ty.needs_drop()));
        flags.set(TableFlags::TRACKED, info.is_tracked());
        flags.set(TableFlags::UNCLONABLE, info.data().is_some_and(|ty| !ty.has_clone()));
        flags
    }

    /// Forgets where an id's tables lead, since its traits decide what copies of their rows get.
    pub(super) fn forget_edges(&mut self, info: InfoIdx) {
        for table in &self.infos[info.0 as usize].tables {
            self.tables[table.0 as usize].edges = Default::default();
        }
    }

    /// Retires the tables of an id that nothing holds.
    pub(super) fn retire_tables(&mut self, info: InfoIdx) {
        for table in std::mem::take(&mut self.info_mut(info).tables) {
            self.retire_table(table);
        }
    }

    fn retire_table(&mut self, at: TableIdx) {
        let table = &mut self.tables[at.0 as usize];
        assert!(table.entities.is_empty(), "a table was retired while in use");
        table.flags |= TableFlags::RETIRED;
        table.set_capacity(0);
        if let Ok(entry) = self.table_index.find_entry(table.key, |&table| table == at) {
            entry.remove();
        }
    }

    /// Frees retired tables and infos, once they are many enough to pay for it.
    pub(crate) fn collect_if_worthwhile(&mut self) {
        let retired_tables = self.tables.len() - self.vacant_tables.len() - self.table_index.len();
        let live = self.table_index.len() + self.infos.len() / 2;
        if retired_tables + self.retired_infos.len() > live.max(64) {
            self.collect();
        }
    }

    fn collect(&mut self) {
        self.vacant_tables.clear();
        for (at, table) in (0..).map(TableIdx).zip(&mut self.tables) {
            table.edges = Default::default();
            if table.is(TableFlags::RETIRED) {
                *table = Table::new(&[], 0, TableFlags::RETIRED);
                self.vacant_tables.push(at);
            }
        }
        for info in &mut self.infos {
            info.tables.retain(|table| !self.tables[table.0 as usize].is(TableFlags::RETIRED));
        }
        self.vacant_infos.append(&mut self.retired_infos);
        self.begin_epoch();
    }

    /// Frees empty tables, and the spare room of the others.
    pub(crate) fn shrink(&mut self) {
        self.collect_readers();
        for at in self.tables().collect::<Vec<_>>() {
            let table = &mut self.tables[at.0 as usize];
            table.set_capacity(table.entities.len());
            if table.entities.is_empty() && !table.ids.is_empty() {
                self.retire_table(at);
            }
        }
        self.collect();
    }
}

/// What an id adds to the key of each table that has it.
pub(super) fn share_of_key(order: [u64; 3]) -> u64 {
    XxHash3_64::oneshot(order.map(u64::to_le_bytes).as_flattened())
}
