//! Looking up entities, the ids they hold, and the holders of ids.

use super::column::Column;
use super::links::End;
use super::types::{Numbers, ValueMut};
use super::{
    Held, InfoIdx, Location, Place, Simulated, Store, Table, TableFlags, TableIdx, Ties, Traits,
};
use crate::{Entity, Id};

/// Remembers the column of the last entity, which the next one often shares.
pub(crate) struct Finder<'s> {
    store: &'s Store,
    place: Place,
    table: TableIdx,
    /// Whether that table has the id, and its column if it is no tag.
    column: Option<Option<&'s Column>>,
}

impl<'s> Finder<'s> {
    #[inline(always)]
    pub(crate) fn owned(&mut self, entity: Entity) -> Option<Held<'s>> {
        let Place::Table(info) = self.place else { return self.store.owned(entity, self.place) };
        let at = self.store.locate(entity)?;
        if at.table != self.table {
            (self.table, self.column) = (at.table, self.store.table(at.table).column(info));
        }
        // SAFETY: a live entity's row is initialised in each column of its table.
        Some(self.column?.map_or(Held::TAG, |it| unsafe { Held::new(it, at.row as usize) }))
    }
}

impl Store {
    #[inline]
    pub(crate) fn locate(&self, entity: Entity) -> Option<Location> {
        self.records.locate(entity)
    }

    #[inline(always)]
    pub(crate) fn simulated(&self) -> Simulated<'_> {
        Simulated(&self.records.0[0])
    }

    #[inline]
    pub(crate) fn is_alive(&self, entity: Entity) -> bool {
        self.locate(entity).is_some()
    }

    /// The live entity with this index, or the null entity.
    #[inline]
    pub(crate) fn at_index(&self, index: u32) -> Entity {
        self.records.at_index(index)
    }

    #[inline]
    pub(crate) fn table_of(&self, entity: Entity) -> Option<&Table> {
        Some(self.table(self.locate(entity)?.table))
    }

    /// Whether the entity is alive, and its table has one of these flags.
    #[inline]
    pub(crate) fn is(&self, entity: Entity, any_of: TableFlags) -> bool {
        self.table_of(entity).is_some_and(|table| table.is(any_of))
    }

    #[inline]
    pub(crate) fn ties(&self, entity: Entity) -> u32 {
        self.ties.get(entity)
    }

    /// What the entity itself holds of an id.
    #[inline(always)]
    pub(crate) fn owned(&self, entity: Entity, place: Place) -> Option<Held<'_>> {
        let at = self.locate(entity)?;
        match place {
            Place::Table(info) => self.table(at.table).held(info, at.row),
            Place::Side(info) => self.info(info).side_for(entity)?.held(entity.index()),
            Place::Link(info, target) => {
                let links = &self.info(info).side_for(entity)?.links;
                Some(links.held(links.find(entity.index(), target.index())?))
            }
        }
    }

    /// [`Store::owned`], for one id of many entities.
    #[inline]
    pub(crate) fn finder(&self, place: Place) -> Finder<'_> {
        Finder { store: self, place, table: TableIdx(u32::MAX), column: None }
    }

    #[inline]
    pub(crate) fn owned_mut(&mut self, entity: Entity, place: Place) -> Option<ValueMut<'_>> {
        let held = self.owned(entity, place)?;
        self.note_write(entity, place);
        // SAFETY: the cell holds a value of that type, and the store is borrowed exclusively.
        Some(unsafe { ValueMut::from_raw(held.ty()?, held.cell()) })
    }

    /// What the entity holds or inherits of an id, and from whom.
    #[inline]
    pub(crate) fn seen(&self, entity: Entity, place: Place) -> Option<(Entity, Held<'_>)> {
        match self.owned(entity, place) {
            Some(held) => Some((entity, held)),
            None if self.inherits(entity, place) => self.in_bases(entity, place),
            None => None,
        }
    }

    pub(crate) fn numbers(&self, from: Entity, place: Place, member: usize) -> Option<Numbers<'_>> {
        let ((owner, held), at) = (self.seen(from, place)?, self.locate(from)?);
        let rows = match place {
            Place::Table(_) => self.table(at.table).entities().len() - at.row as usize,
            _ => 1,
        };
        let stride = if owner == from { held.ty()?.layout().size() } else { 0 };
        // SAFETY: a column's values follow one another to the table's last row. With a stride of 0,
        // or one row, only the value that was found is read.
        unsafe { Numbers::new(held.value()?, member, (stride, rows)) }
    }

    #[inline]
    fn inherits(&self, entity: Entity, place: Place) -> bool {
        self.info(place.info()).has(Traits::INHERIT) && self.is(entity, TableFlags::HAS_BASE)
    }

    /// The nearest base that owns an id, whatever its traits.
    pub(crate) fn in_bases(&self, entity: Entity, place: Place) -> Option<(Entity, Held<'_>)> {
        self.ancestors(entity, Self::BASES).find_map(|base| Some((base, self.owned(base, place)?)))
    }

    /// Whether the owner of an id has switched it off.
    #[inline(always)]
    pub(crate) fn is_off(&self, entity: Entity, place: Place) -> bool {
        self.info(place.info()).has(Traits::CAN_TOGGLE) && self.is_toggled_off(entity, place)
    }

    fn is_toggled_off(&self, entity: Entity, place: Place) -> bool {
        self.veil.hides(entity, place)
            || self.info(place.info()).side_for(entity).is_some_and(|side| match place {
                Place::Link(_, target) => (side.links.find(entity.index(), target.index()))
                    .is_some_and(|link| side.links.off.contains(link)),
                _ => side.off.contains(entity.index()),
            })
    }

    /// Whether any holder has switched a table-stored id off.
    pub(crate) fn is_off_anywhere(&self, info: InfoIdx) -> bool {
        self.info(info).sides().any(|side| !side.off.is_empty())
    }

    /// The infos whose side stores these ties stand for, in no particular order.
    #[inline]
    pub(super) fn tied_infos(&self, mut ties: u32) -> impl Iterator<Item = InfoIdx> {
        let groups = std::iter::from_fn(move || {
            let group = self.tied.get(ties.trailing_zeros() as usize)?;
            ties &= ties - 1;
            Some(group)
        });
        groups.flatten().copied()
    }

    /// Appends the ids that an entity owns: those in its table, then the others.
    pub(crate) fn list_ids(&self, entity: Entity, ids: &mut Vec<(Id, Place)>) {
        let Some(table) = self.table_of(entity) else { return };
        ids.extend(table.ids.iter().zip(&table.infos).map(|(&id, &i)| (id, Place::Table(i))));
        self.list_side_ids(entity, Ties::HIERARCHY | Ties::STORES, ids);
    }

    /// Appends the ids that an entity owns in the side stores that these ties stand for.
    pub(crate) fn list_side_ids(&self, entity: Entity, among: u32, ids: &mut Vec<(Id, Place)>) {
        let start = ids.len();
        for at in self.tied_infos(self.ties(entity) & among) {
            let info = self.info(at);
            let Some(side) = info.side_for(entity) else { continue };
            ids.extend(side.held(entity.index()).map(|_| (info.id, Place::Side(at))));
            for link in side.links.ring(End::Source, entity.index()) {
                let target = self.at_index(side.links.end(link, End::Target));
                ids.push((Id::pair(info.id.first(), target), Place::Link(at, target)));
            }
        }
        ids[start..].sort_by_key(|(_, place)| self.info(place.info()).order);
    }

    /// The owners of an id that is not a link, in an order that only the simulation decides.
    pub(crate) fn holders(&self, info: InfoIdx) -> impl Iterator<Item = Entity> {
        let mut tables = self.info(info).tables.clone();
        self.sort_tables(&mut tables);
        let in_tables = tables.into_iter().flat_map(|table| self.table(table).entities()).copied();
        let beside = self.info(info).sides().flat_map(|side| side.holders());
        in_tables.chain(beside.map(|index| self.at_index(index)))
    }

    /// How many simulated entities own an id. Links are counted no further than `most`.
    pub(crate) fn simulated_holders(&self, place: Place, most: u64) -> u64 {
        let info = self.info(place.info());
        let side = info.sides[0].as_deref();
        let count = match place {
            Place::Table(_) => {
                let tables = info.tables.iter().map(|&table| self.table(table));
                tables.filter(|it| !it.is(TableFlags::LOCAL)).map(|it| it.entities.len()).sum()
            }
            Place::Side(_) => side.map_or(0, |side| side.holder_count()),
            Place::Link(_, target) => side.map_or(0, |side| {
                let most = usize::try_from(most).unwrap_or(usize::MAX);
                side.links.ring(End::Target, target.index()).take(most).count()
            }),
        };
        count as u64
    }

    /// The id that an info describes.
    #[inline]
    pub(crate) fn id_of(&self, info: InfoIdx) -> Id {
        self.info(info).id
    }

    /// All live entities, table by table.
    pub(crate) fn entities(&self) -> impl Iterator<Item = Entity> {
        let mut tables: Vec<_> = self.tables().collect();
        self.sort_tables(&mut tables);
        tables.into_iter().flat_map(|table| self.table(table).entities()).copied()
    }
}
