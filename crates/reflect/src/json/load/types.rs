//! Building the types that a document describes and the world lacks.

use super::document::Record;
use super::nodes::{Nodes, place_of};
use crate::json::read::{Rules, invalid};
use crate::meta::{Array, Constants, Enum, Map, PrimitiveInfo, Struct, Vector};
use crate::within;
use foldhash::HashMap;
use motes_core::path::push_name;
use motes_core::{
    Component, Constant, Entity, Error, ErrorKind, Kind, Member, Primitive, Result, StructBuilder,
    Type, Value,
};

pub(super) struct Types<'p> {
    nodes: &'p Nodes<'p, 'p>,
    described: HashMap<Entity, &'p Record<'p>>,
    /// Each after those it depends on.
    pub(super) built: Vec<(Entity, Type)>,
    by_entity: HashMap<Entity, Type>,
}

impl<'p> Types<'p> {
    pub(super) fn build(
        nodes: &'p Nodes<'p, 'p>,
        records: &'p [Record<'p>],
        owners: &[Entity],
    ) -> Result<Self> {
        let is_type =
            |(_, record): &(Entity, &Record<'_>)| record.component("flecs.meta.type").is_some();
        let listed: Vec<_> = owners.iter().copied().zip(records).filter(is_type).collect();
        let described = listed.iter().copied().collect();
        let mut types = Self { nodes, described, built: Vec::new(), by_entity: HashMap::default() };
        for (entity, record) in listed {
            types.ensure(entity, 0).map_err(|error| within(path_of(record), &error))?;
        }
        Ok(types)
    }

    /// The type that an entity is, or is going to be.
    pub(super) fn of(&self, entity: Entity) -> Option<Type> {
        let existing = || {
            place_of(entity).is_none().then(|| self.nodes.world.declared_type(entity).cloned())?
        };
        self.by_entity.get(&entity).cloned().or_else(existing)
    }

    fn ensure(&mut self, entity: Entity, depth: usize) -> Result<Type> {
        if let Some(ty) = self.of(entity) {
            return Ok(ty);
        }
        let record =
            self.described.get(&entity).ok_or_else(|| wrong("it names a type that is none"))?;
        if depth > Type::MAX_DEPTH {
            return Err(wrong("its types contain themselves, or are nested too deep"));
        }
        let ty = self.read(record, depth + 1)?;
        self.by_entity.insert(entity, ty.clone());
        self.built.push((entity, ty.clone()));
        Ok(ty)
    }

    fn read(&mut self, record: &'p Record<'p>, depth: usize) -> Result<Type> {
        let name = path_of(record);
        if let Some(info) = self.info::<Struct>(record)? {
            self.structure(record, &info, depth)
        } else if let Some(Constants { constants }) = self.info(record)? {
            let underlying =
                self.info::<Enum>(record)?.map(|info| self.ensure(info.underlying_type, depth));
            let underlying = match underlying.transpose()?.as_ref().map(Type::kind) {
                Some(Kind::Primitive(primitive)) => Some(primitive),
                Some(_) => return Err(wrong("its underlying type is not an integer")),
                None => None,
            };
            let is_unsigned = matches!(underlying, Some(Primitive::U64 | Primitive::Uptr));
            let constants = constants.iter().map(|constant| {
                let value = if is_unsigned {
                    (constant.value as u64).into()
                } else {
                    constant.value.into()
                };
                Constant::new(constant.name.get().unwrap_or_default(), value)
            });
            match underlying {
                Some(underlying) => Type::enumeration(&name, underlying, constants.collect()),
                None => Type::bitmask(&name, constants.collect()),
            }
        } else if let Some(Array { r#type, count }) = self.info(record)? {
            Type::array(&name, &self.ensure(r#type, depth)?, count.max(0) as usize)
        } else if let Some(Vector { r#type }) = self.info(record)? {
            Type::vector(&name, &self.ensure(r#type, depth)?)
        } else if let Some(Map { key_type, r#type }) = self.info(record)? {
            Type::map(&name, &self.ensure(key_type, depth)?, &self.ensure(r#type, depth)?)
        } else {
            let kind = self.info::<PrimitiveInfo>(record)?.unwrap_or_default().kind;
            let is_named =
                |p: &Primitive| p.name().eq_ignore_ascii_case(kind.get().unwrap_or_default());
            let primitive = Primitive::ALL.into_iter().find(is_named);
            Ok(Type::primitive(&name, primitive.ok_or_else(|| wrong("its type is not described"))?))
        }
    }

    fn structure(&mut self, record: &Record<'_>, info: &Struct, depth: usize) -> Result<Type> {
        let name = path_of(record);
        let bases = record.pairs.find("flecs.core.IsA").into_iter().flat_map(|targets| &targets.0);
        let bases: Vec<_> = bases.map(|base| self.nodes.find(&base.0)).collect::<Result<_>>()?;
        let is_type = |base: &Entity| self.described.contains_key(base) || self.of(*base).is_some();
        let mut builder = match bases.into_iter().find(is_type) {
            Some(base) => StructBuilder::extending(&name, &self.ensure(base, depth)?)?,
            None => StructBuilder::new(&name),
        };
        for entry in &info.members {
            let mut ty = self.ensure(entry.r#type, depth)?;
            if entry.count > 0 {
                ty = Type::inline_array(&ty, entry.count as usize)?;
            }
            let member = Member::new(entry.name.get().unwrap_or_default(), ty);
            builder.member(match self.path(entry.unit) {
                Some(unit) => member.with_unit(unit),
                None => member,
            })?;
        }
        builder.build()
    }

    /// The path of an entity that exists, or that is new and named.
    fn path(&self, entity: Entity) -> Option<String> {
        let (mut names, mut root) = (Vec::new(), entity);
        while let Some(node) = place_of(root).map(|place| &self.nodes.new[place]) {
            names.push(Some(&node.name).filter(|name| !name.is_empty())?);
            root = node.parent;
        }
        let mut path = if root.is_null() { String::new() } else { self.nodes.world.path(root) };
        names.into_iter().rev().for_each(|name| append(&mut path, name));
        Some(path).filter(|path| !path.is_empty())
    }

    /// A record's value of a `flecs.meta` component.
    fn info<T: Component>(&self, record: &Record<'_>) -> Result<Option<T>> {
        let Some(json) = record.component(&T::path()) else { return Ok(None) };
        let mut value = Value::default_of(&T::descriptor())?;
        let rules = Rules { find: &|path| self.nodes.find(path), strict: false, guarded: false };
        rules.read(value.as_mut(), json.get()).map_err(invalid)?;
        Ok(value.downcast().ok())
    }
}

pub(super) fn path_of(record: &Record<'_>) -> String {
    let mut path = record.parent.as_ref().map(|parent| parent.0.to_string()).unwrap_or_default();
    append(&mut path, record.name.as_ref().map_or("#0", |name| &name.0));
    path
}

fn append(path: &mut String, name: &str) {
    if !path.is_empty() {
        path.push('.');
    }
    if name.starts_with('#') { path.push_str(name) } else { push_name(path, name) }
}

fn wrong(problem: &str) -> Error {
    Error::new(ErrorKind::Type, problem)
}
