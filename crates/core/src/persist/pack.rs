//! Typed values to the bytes of their [`Form`](super::Form), and back.

use super::convert::{clear_map, set_exactly};
use super::scalars::{self, NAN_32, NAN_64, widen};
use super::wire::{Reader, Writer, damaged};
use super::{Plain, deeper, definition_handle, map_id};
use crate::storage::types::{Cells, Flat, Leaf};
use crate::{
    Entity, Error, ErrorKind, Id, Kind, Result, Scalar, Type, Value, ValueMut, ValueRef, World,
};
use foldhash::HashMap;
use std::fmt::Write;

/// What packing has worked out, and the room that it works in.
#[derive(Default)]
pub(super) struct Memory {
    /// What stands for each local entity met so far: null, unless it is a definition with a name.
    pub(super) handles: HashMap<Entity, Entity>,
    flats: HashMap<Type, Option<std::sync::Arc<Flat>>>,
    chain: Vec<Entity>,
    path: String,
}

impl Memory {
    pub(super) fn forget_types(&mut self) {
        self.flats.retain(|ty, _| ty.is_host());
    }
}

pub(super) struct Packer<'a> {
    pub(super) world: &'a World,
    pub(super) memory: &'a mut Memory,
    /// All NaNs get one pattern.
    pub(super) is_for_digest: bool,
    /// Set when a local handle is packed, whose bytes depend on more than the value.
    pub(super) met_local: bool,
}

impl Packer<'_> {
    /// What stands for an entity outside this world.
    #[inline]
    pub(super) fn handle(&mut self, entity: Entity) -> Entity {
        if entity.is_local() { self.local_handle(entity) } else { entity }
    }

    fn local_handle(&mut self, entity: Entity) -> Entity {
        self.met_local = true;
        let (world, Memory { handles, chain, path, .. }) = (self.world, &mut *self.memory);
        *handles.entry(entity).or_insert_with(|| {
            if let Some((_, path)) = world.saved_as(entity) {
                return definition_handle(path);
            }
            chain.clear();
            chain.extend(std::iter::successors(Some(entity), |&entity| world.parent(entity)));
            let has_path = |&it: &Entity| {
                !it.is_local() || (world.is_definition(it) && world.name(it).is_some())
            };
            if !chain.iter().all(has_path) {
                return Entity::NULL;
            }
            path.clear();
            for &step in chain.iter().rev() {
                path.push_str(if path.is_empty() { "" } else { "." });
                match world.name(step) {
                    Some(name) => crate::path::push_name(path, name),
                    None => _ = write!(path, "{step}"),
                }
            }
            definition_handle(path)
        })
    }

    /// What stands for an id that the simulation holds.
    pub(super) fn held(&mut self, id: Id) -> Result<Id> {
        Some(map_id(id, &mut |half| self.handle(half))).filter(|&id| id != Id::NULL).ok_or_else(
            || {
                let message =
                    format!("{} can't be saved: a definition needs a name", self.world.id_path(id));
                Error::new(ErrorKind::Invalid, message)
            },
        )
    }

    pub(super) fn plain(&mut self, mut plain: Plain, out: &mut Vec<u8>) -> Result<()> {
        plain.map_entities(&mut |entity| self.handle(entity));
        plain.write(out, self.is_for_digest, 0)
    }

    pub(super) fn flat(&mut self, ty: &Type) -> Option<std::sync::Arc<Flat>> {
        if !self.memory.flats.contains_key(ty) {
            self.memory.flats.insert(ty.clone(), Flat::of(ty).map(Into::into));
        }
        self.memory.flats[ty].clone()
    }

    /// Appends some cells of a flat type.
    pub(super) fn cells(&mut self, flat: &Flat, cells: Cells<'_>, out: &mut Vec<u8>) {
        let start = out.len();
        flat.pack(cells, out);
        self.make_portable(flat, &mut out[start..]);
    }

    pub(super) fn make_portable(&mut self, flat: &Flat, rows: &mut [u8]) {
        flat.change_leaves::<8>(rows, Leaf::Entity, |bits| {
            let entity = Entity::from_bits(u64::from_le_bytes(bits));
            self.handle(entity).to_bits().to_le_bytes()
        });
        if self.is_for_digest {
            flat.change_leaves(rows, Leaf::F32, |bits| {
                if f32::from_le_bytes(bits).is_nan() { NAN_32.to_le_bytes() } else { bits }
            });
            flat.change_leaves(rows, Leaf::F64, |bits| {
                if f64::from_le_bytes(bits).is_nan() { NAN_64.to_le_bytes() } else { bits }
            });
        }
    }

    /// Appends one value.
    pub(super) fn value(
        &mut self,
        value: ValueRef<'_>,
        out: &mut Vec<u8>,
        depth: usize,
    ) -> Result<()> {
        let start = out.len();
        match value.ty().kind() {
            Kind::Primitive(primitive)
            | Kind::Enum { underlying: primitive, .. }
            | Kind::Bitmask { underlying: primitive, .. } => {
                let scalar = match value.scalar().expect("it is of such a kind") {
                    Scalar::Entity(entity) => Scalar::Entity(self.handle(entity)),
                    Scalar::Id(id) => Scalar::Id(map_id(id, &mut |half| self.handle(half))),
                    Scalar::Float(float) if float.is_nan() && self.is_for_digest => {
                        Scalar::Float(f64::from_bits(NAN_64))
                    }
                    Scalar::Float(float) if float.is_nan() => {
                        Scalar::Float(value.exact_f32().map_or(float, widen))
                    }
                    scalar => scalar,
                };
                scalars::write(primitive, scalar, out).expect("a value fits its own type");
            }
            Kind::Struct { .. } | Kind::DataEnum { .. } => {
                value.variant().into_iter().for_each(|(at, _)| out.size(at));
                value.members().try_for_each(|(_, part)| self.value(part, out, deeper(depth)?))?;
            }
            kind @ (Kind::Array { .. } | Kind::Vector { .. }) => {
                if matches!(kind, Kind::Vector { .. }) {
                    out.size(value.len());
                }
                let cells = value.cells();
                match (cells.len() > 4).then(|| self.flat(cells.ty())).flatten() {
                    Some(flat) => self.cells(&flat, cells, out),
                    None => value
                        .elements()
                        .try_for_each(|part| self.value(part, out, deeper(depth)?))?,
                }
            }
            Kind::Map { key, .. } => self.map(value, key.has_entities(), out, deeper(depth)?)?,
            Kind::Option { .. } => {
                out.push(value.some().is_some().into());
                value.some().map_or(Ok(()), |content| self.value(content, out, deeper(depth)?))?;
            }
            Kind::Opaque { .. } => self.value(value.to_repr()?.as_ref(), out, deeper(depth)?)?,
            Kind::Unreflected => {
                self.plain(self.world.codec_of(value.ty())?.encode(value, self.world)?, out)?
            }
        }
        if out.len() == start {
            out.push(0);
        }
        Ok(())
    }

    /// The order of definitions among keys is that of their handles, so such entries go by their bytes.
    fn map(
        &mut self,
        map: ValueRef<'_>,
        sorts: bool,
        out: &mut Vec<u8>,
        depth: usize,
    ) -> Result<()> {
        out.size(map.len());
        let mut entries = Vec::new();
        for (key, value) in map.entries() {
            let start = out.len();
            self.value(key, out, depth).and_then(|()| self.value(value, out, depth))?;
            entries.extend(sorts.then(|| out.split_off(start)));
        }
        entries.sort_unstable();
        entries.iter().for_each(|entry| out.extend_from_slice(entry));
        Ok(())
    }
}

/// Reads values whose form is that of their type.
pub(super) struct Unpacker<'a> {
    pub(super) world: &'a World,
    /// The definition that each handle stands for.
    pub(super) definitions: HashMap<Entity, Entity>,
}

impl Unpacker<'_> {
    #[inline]
    pub(super) fn entity(&self, handle: Entity) -> Entity {
        if handle.is_local() {
            self.definitions.get(&handle).copied().unwrap_or_default()
        } else {
            handle
        }
    }

    pub(super) fn value(&self, ty: &Type, from: &mut Reader<'_>, depth: usize) -> Result<Value> {
        if !ty.is_reflected() {
            let mut plain = Plain::read(from, depth)?;
            plain.map_entities(&mut |handle| self.entity(handle));
            return self.world.codec_of(ty)?.decode_own(&plain, self.world);
        }
        let mut value = Value::default_of(ty)?;
        self.fill(value.as_mut(), from, depth).map(|()| value)
    }

    fn fill(&self, mut value: ValueMut<'_>, from: &mut Reader<'_>, depth: usize) -> Result<()> {
        let (left, kind) = (from.0.len(), value.ty().kind());
        match kind {
            Kind::Primitive(primitive)
            | Kind::Enum { underlying: primitive, .. }
            | Kind::Bitmask { underlying: primitive, .. } => {
                let scalar = match scalars::read(primitive, from)? {
                    Scalar::Entity(handle) => Scalar::Entity(self.entity(handle)),
                    Scalar::Id(id) => Scalar::Id(map_id(id, &mut |half| self.entity(half))),
                    scalar => scalar,
                };
                set_exactly(&mut value, scalar).map_err(damaged)?;
            }
            Kind::Struct { .. } | Kind::DataEnum { .. } => {
                if matches!(kind, Kind::DataEnum { .. }) {
                    value.set_variant(from.uint()?)?;
                }
                let count = value.as_ref().members().len();
                (0..count).try_for_each(|at| {
                    self.fill(value.reborrow().member_at(at)?, from, deeper(depth)?)
                })?;
            }
            Kind::Array { .. } | Kind::Vector { .. } => {
                if matches!(kind, Kind::Vector { .. }) {
                    value.resize(from.count()?)?;
                }
                let count = value.as_ref().len();
                (0..count).try_for_each(|at| {
                    self.fill(value.reborrow().element(at)?, from, deeper(depth)?)
                })?;
            }
            Kind::Map { key, value: content } => {
                clear_map(&mut value)?;
                for _ in 0..from.count()? {
                    let key = self.value(key, from, deeper(depth)?)?;
                    value.insert_entry(key, self.value(content, from, deeper(depth)?)?)?;
                }
            }
            Kind::Option { content } => {
                value.set_option(
                    from.flag()?.then(|| self.value(content, from, deeper(depth)?)).transpose()?,
                )?;
            }
            Kind::Opaque { repr } => value.set_repr(self.value(repr, from, deeper(depth)?)?)?,
            Kind::Unreflected => drop(value.replace(self.value(value.ty(), from, depth)?)?),
        }
        if from.0.len() == left {
            from.byte()?;
        }
        Ok(())
    }
}
