//! One number for the whole simulation.
//!
//! It is a sum of the hashes of parts, so the order in which they are met does not count, and a part
//! that has not changed keeps its hash from the last time.

use super::pack::{Memory, Packer};
use super::wire::Writer;
use super::{Copies, definition_handle};
use crate::storage::types::{Cells, Leaf};
use crate::storage::{Allocator, InfoIdx, Scene, SideView, TableView};
use crate::{Entity, Id, Result, Snapshot, Value, ValueRef, World};
use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError};
use twox_hash::XxHash3_64;

/// Bytes are gathered and checked in pieces that stay in the fastest cache until they are hashed.
const PIECE: usize = 16 * 1024;

/// Tells hashes of different things apart. These numbers are part of the digest.
#[derive(Clone, Copy)]
enum Part {
    Id = 1,
    Column = 2,
    Table = 3,
    Holders = 4,
    Targets = 5,
    Off = 6,
    Side = 7,
    Names = 8,
    Pool = 9,
    Singleton = 10,
    Switch = 11,
    State = 12,
}

fn mix(part: Part, [a, b, c]: [u64; 3]) -> u64 {
    XxHash3_64::oneshot([part as u64, a, b, c].map(u64::to_le_bytes).as_flattened())
}

/// The hashes of the last digest of a world.
#[derive(Default)]
pub(crate) struct Cache {
    era: u64,
    epoch: u64,
    redefinitions: u64,
    tables: Vec<TableHashes>,
    /// By info. Like a column's, a hash is not kept if a definition's path went into it.
    sides: Vec<Option<((InfoIdx, u64), u64)>>,
    names: Option<(u64, u64)>,
    copies: Copies,
    states: Vec<StateHash>,
    memory: Memory,
    buffer: Vec<u8>,
    ids: Vec<(Id, crate::storage::Place)>,
}

#[derive(Default)]
struct StateHash {
    stamp: Option<u64>,
    /// The definitions in it, with what stood for them. Deleting or renaming one changes no stamp.
    handles: BTreeMap<Entity, Entity>,
    hash: u64,
}

#[derive(Default)]
struct TableHashes {
    of: Option<(Arc<[Id]>, u64)>,
    rows: u64,
    columns: Vec<Option<u64>>,
}

/// Hashes what is written to its buffer.
struct Stream<'a> {
    packer: Packer<'a>,
    buffer: &'a mut Vec<u8>,
    /// The hash of the pieces before the buffer.
    earlier: u64,
}

impl World {
    /// A hash of the whole simulation. Equal digests mean equal futures.
    ///
    /// It is the same in every process and build, on every machine, and with any number of threads.
    /// It does not resist forgery. Fails, naming the type, if a value can't be stored.
    pub fn digest(&self) -> Result<u64> {
        let kept = || self.persisted.digest.lock().unwrap_or_else(PoisonError::into_inner);
        let mut cache = kept().take().unwrap_or_default();
        let digest = self.hash(None, &mut cache)?;
        *kept() = Some(cache);
        Ok(digest)
    }

    /// The digest that the world would have after restoring a snapshot.
    pub fn digest_of(&self, snapshot: &Snapshot) -> Result<u64> {
        self.check_current(snapshot)?;
        self.hash(Some(snapshot), &mut Cache::default())
    }

    fn hash(&self, snapshot: Option<&Snapshot>, cache: &mut Cache) -> Result<u64> {
        let scene = Scene { store: &self.store, image: snapshot.map(|it| &it.image) };
        let since = std::mem::replace(&mut cache.era, self.store.end_era());
        if std::mem::replace(&mut cache.epoch, self.store.epoch()) != self.store.epoch() {
            cache.sides.clear();
            cache.memory.forget_types();
        }
        if std::mem::replace(&mut cache.redefinitions, self.persisted.redefinitions)
            != self.persisted.redefinitions
        {
            cache.states.clear();
        }
        cache.memory.handles.clear();
        let packer = Packer {
            world: self,
            memory: &mut cache.memory,
            is_for_digest: true,
            met_local: false,
        };
        let stream = &mut Stream { packer, buffer: &mut cache.buffer, earlier: 0 };
        let mut sum = 0u64;
        let mut add = |hash: u64| sum = sum.wrapping_add(hash);

        scene.tables(|table| {
            stream.table(&table, slot(&mut cache.tables, table.at.0), since).map(&mut add)
        })?;
        scene.sides(|side| {
            let kept = slot(&mut cache.sides, side.version.map_or(0, |(at, _)| at.0));
            let hash = match kept.take().filter(|kept| !side.may_differ(Some(kept.0), since)) {
                Some(same) => kept.insert(same).1,
                None => {
                    stream.packer.met_local = false;
                    let hash = stream.side(&side)?;
                    *kept = side.version.filter(|_| !stream.packer.met_local).map(|it| (it, hash));
                    hash
                }
            };
            stream.id(side.id).map(|id| add(mix(Part::Side, [id, hash, 0])))
        })?;
        let version = self.store.names_version();
        cache.names.take_if(|kept| kept.0 != version);
        add(cache.names.get_or_insert_with(|| (version, stream.names(scene))).1);
        add(stream.pools(snapshot.map_or(&self.allocators[0], |it| &it.allocator)));

        let copies = match snapshot {
            Some(snapshot) => {
                for (_, id, value) in &snapshot.singletons {
                    add(stream.singleton(*id, value.as_ref().map(Value::as_ref))?);
                }
                add(stream.switches(snapshot.switched_off.iter().copied()));
                &snapshot.states
            }
            None => {
                self.for_each_singleton(&mut cache.ids, |entity, id| {
                    stream.singleton(id, self.get_value(entity, id)).map(&mut add)
                })?;
                add(stream.switches(self.switched_off()));
                cache.copies.capture(self)?;
                &cache.copies
            }
        };
        for (at, state) in (0..).zip(copies.iter(self)) {
            let kept = slot(&mut cache.states, at);
            if kept.stamp.is_none()
                || kept.stamp != state.stamp
                || kept.handles.iter().any(|(&it, &then)| stream.packer.handle(it) != then)
            {
                kept.handles.clear();
                if !state.hash(stream.buffer)
                    && let mut plain = state.write(self)?
                    && !plain.is_null()
                {
                    plain.map_entities(&mut |entity| {
                        let handle = stream.packer.handle(entity);
                        kept.handles.extend(entity.is_local().then_some((entity, handle)));
                        handle
                    });
                    plain.write(stream.buffer, true, 0)?;
                }
                let (is_used, name) =
                    (!stream.buffer.is_empty(), definition_handle(state.name()).to_bits());
                kept.hash = if is_used { mix(Part::State, [name, stream.end(), 0]) } else { 0 };
                kept.stamp = state.stamp;
            }
            add(kept.hash);
        }
        Ok(sum)
    }
}

fn slot<T: Default>(all: &mut Vec<T>, at: u32) -> &mut T {
    all.resize_with(all.len().max(at as usize + 1), T::default);
    &mut all[at as usize]
}

/// Adds a piece to the hash of those before it.
fn chain(earlier: u64, piece: &[u8]) -> u64 {
    let hash = XxHash3_64::oneshot(piece);
    if earlier == 0 {
        hash
    } else {
        XxHash3_64::oneshot([earlier, hash].map(u64::to_le_bytes).as_flattened())
    }
}

impl Stream<'_> {
    #[inline]
    fn flush_if_full(&mut self) {
        if self.buffer.len() >= PIECE {
            self.flush();
        }
    }

    fn flush(&mut self) {
        self.earlier = chain(self.earlier, self.buffer);
        self.buffer.clear();
    }

    /// The hash of all since the last end.
    fn end(&mut self) -> u64 {
        if !self.buffer.is_empty() {
            self.flush();
        }
        std::mem::take(&mut self.earlier)
    }

    fn entities(&mut self, entities: &[Entity]) -> u64 {
        for piece in entities.chunks(PIECE / 8) {
            self.buffer.resize(piece.len() * 8, 0);
            let pairs = self.buffer.as_chunks_mut().0.iter_mut().zip(piece);
            pairs.for_each(|(bytes, entity)| *bytes = entity.to_bits().to_le_bytes());
            self.flush();
        }
        self.end()
    }

    fn id(&mut self, id: Id) -> Result<u64> {
        let id = self.packer.held(id)?;
        let target = id.target().unwrap_or_default();
        Ok(mix(Part::Id, [id.first().to_bits(), target.to_bits(), id.is_auto_override().into()]))
    }

    fn table(&mut self, table: &TableView<'_>, kept: &mut TableHashes, since: u64) -> Result<u64> {
        if !kept
            .of
            .as_ref()
            .is_some_and(|of| Arc::ptr_eq(&of.0, table.ids) && of.1 == table.version)
        {
            (kept.of, kept.rows) =
                (Some((table.ids.clone(), table.version)), self.entities(table.entities));
            kept.columns.clear();
            kept.columns.resize(table.width, None);
        }
        let (mut ids, mut columns) = (0u64, 0u64);
        for &id in table.ids.iter() {
            ids = ids.wrapping_add(self.id(id)?);
        }
        for (at, kept) in kept.columns.iter_mut().enumerate() {
            let (id, cells) = table.column(at);
            self.packer.met_local = false;
            let hash = kept
                .filter(|_| !table.may_differ(at, since))
                .map_or_else(|| self.column(cells), Ok)?;
            *kept = Some(hash).filter(|_| !self.packer.met_local);
            columns = columns.wrapping_add(mix(Part::Column, [self.id(id)?, hash, 0]));
        }
        Ok(mix(Part::Table, [ids, kept.rows, columns]))
    }

    fn column(&mut self, cells: Cells<'_>) -> Result<u64> {
        let flat = self.packer.flat(cells.ty());
        // The pieces of a flat type must be those that it has where it is not flat, as on another machine.
        let Some(flat) = flat else {
            for value in cells.iter() {
                self.packer.value(value, self.buffer, 0)?;
                self.flush_if_full();
            }
            return Ok(self.end());
        };
        let needs_changes = |rows: &[u8]| {
            flat.any_leaf(rows, Leaf::F32, |bits| f32::from_le_bytes(bits).is_nan())
                || flat.any_leaf(rows, Leaf::F64, |bits| f64::from_le_bytes(bits).is_nan())
                || flat.any_leaf(rows, Leaf::Entity, |bits: [u8; 8]| bits[3] & 0x40 != 0)
        };
        for piece in cells.chunks(PIECE.div_ceil(flat.width())) {
            match flat.view(piece).map(|rows| (chain(self.earlier, rows), rows)) {
                Some((hash, rows)) if !needs_changes(rows) => self.earlier = hash,
                view => {
                    flat.pack(piece, self.buffer);
                    if view.is_some() || needs_changes(self.buffer) {
                        self.packer.make_portable(&flat, self.buffer);
                    }
                    self.flush();
                }
            }
        }
        Ok(self.end())
    }

    fn holders<'v>(
        &mut self,
        holders: impl Iterator<Item = (Entity, Option<ValueRef<'v>>)>,
    ) -> Result<u64> {
        for (entity, value) in holders {
            self.buffer.entity(self.packer.handle(entity));
            value.map_or(Ok(()), |value| self.packer.value(value, self.buffer, 0))?;
            self.flush_if_full();
        }
        Ok(self.end())
    }

    fn side(&mut self, side: &SideView<'_>) -> Result<u64> {
        let mut sum = self.holders(side.holders())?;
        let mut add = |part, words| sum = sum.wrapping_add(mix(part, words));
        for target in side.targets() {
            let handle = self.packer.held(Id::of(target))?.first();
            add(Part::Holders, [handle.to_bits(), self.holders(side.sources(target))?, 0]);
        }
        for (source, targets) in side.forks() {
            add(Part::Targets, [source.to_bits(), self.holders(targets.map(|it| (it, None)))?, 0]);
        }
        for (entity, target) in side.switched_off() {
            add(
                Part::Off,
                [entity.to_bits(), self.packer.handle(target.unwrap_or_default()).to_bits(), 0],
            );
        }
        Ok(sum)
    }

    fn names(&mut self, scene: Scene<'_>) -> u64 {
        let [names, aliases] = [false, true].map(|aliases| {
            for (entity, name) in scene.names(aliases) {
                self.buffer.uint(entity.index().into());
                self.buffer.blob(name.as_bytes());
                self.flush_if_full();
            }
            self.end()
        });
        mix(Part::Names, [names, aliases, 0])
    }

    fn pools(&mut self, allocator: &Allocator) -> u64 {
        allocator.pools().fold(0, |earlier, (indices, free, unused)| {
            for run in std::iter::once(indices).chain(unused) {
                [run.start, run.end].into_iter().for_each(|index| self.buffer.uint(index.into()));
            }
            mix(Part::Pool, [earlier, self.end(), self.entities(free)])
        })
    }

    fn singleton(&mut self, id: Id, value: Option<ValueRef<'_>>) -> Result<u64> {
        value.map_or(Ok(()), |value| self.packer.value(value, self.buffer, 0))?;
        Ok(mix(Part::Singleton, [self.end(), self.id(id)?, 0]))
    }

    fn switches(&mut self, off: impl Iterator<Item = Entity>) -> u64 {
        let handles =
            off.map(|entity| self.packer.handle(entity)).filter(|handle| !handle.is_null());
        handles.fold(0, |sum: u64, handle| {
            sum.wrapping_add(mix(Part::Switch, [handle.to_bits(), 0, 0]))
        })
    }
}
