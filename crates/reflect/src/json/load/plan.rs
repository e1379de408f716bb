//! Turning a document into the changes that it asks for.

use super::document::Record;
use super::nodes::{Node, Nodes, place_of};
use super::numbers::Numbers;
use super::types::{Types, path_of};
use crate::json::read::Rules;
use crate::names::{parse_id, unknown_entity};
use crate::{NAME, mirror, within};
use foldhash::HashMap;
use motes_core::{Entity, Error, ErrorKind, Id, Kind, Primitive, Result, Type, Value, builtin};
use serde_json::value::RawValue;
use std::rc::Rc;

/// Changes to a world. Its entities, also in ids and values, may be stand-ins.
#[derive(Default)]
pub(super) struct Plan<'a> {
    pub(super) new: Vec<Node<'a>>,
    pub(super) types: Vec<(Entity, Type)>,
    /// Instances and their bases.
    pub(super) bases: Vec<(Entity, Entity)>,
    /// Ids of `flecs.core`, which may be traits that the other changes rely on.
    pub(super) traits: Vec<(Entity, Id)>,
    pub(super) changes: Vec<Change>,
}

pub(super) struct Change {
    pub(super) entity: Entity,
    pub(super) id: Id,
    /// To be set. Without one, the id is added.
    pub(super) value: Option<Value>,
}

pub(super) fn plan<'a>(
    nodes: Nodes<'_, 'a>,
    records: &[Record<'_>],
    owners: &[Entity],
) -> Result<Plan<'a>> {
    let types = Types::build(&nodes, records, owners)?;
    let mut skipped = mirror::mirrored_ids(nodes.world);
    // Without their code, these would be marks on entities that do nothing.
    skipped.extend([builtin::SYSTEM, builtin::OBSERVER]);
    let mut planner =
        Planner { nodes: &nodes, types, skipped, keys: HashMap::default(), plan: Plan::default() };
    planner.plan.changes.reserve(records.iter().map(|record| record.components.0.len()).sum());
    for (record, &owner) in records.iter().zip(owners) {
        let place =
            || if nodes.world.is_alive(owner) { nodes.world.path(owner) } else { path_of(record) };
        planner.record(record, owner).map_err(|error| within(place(), &error))?;
    }
    let (Plan { bases, traits, changes, .. }, types) = (planner.plan, planner.types.built);
    Ok(Plan { new: nodes.new, types, bases, traits, changes })
}

struct Planner<'p> {
    nodes: &'p Nodes<'p, 'p>,
    types: Types<'p>,
    /// Components and relationships that are not loaded.
    skipped: Vec<Entity>,
    keys: HashMap<&'p str, Rc<Key>>,
    plan: Plan<'static>,
}

/// What a key or tag stands for.
struct Key {
    id: Id,
    is_skipped: bool,
    ty: Option<Type>,
    numbers: Option<Numbers>,
}

impl<'p> Planner<'p> {
    fn record(&mut self, record: &'p Record<'_>, entity: Entity) -> Result<()> {
        for tag in &record.tags {
            let id = self.key(&tag.0)?.id;
            self.add(entity, id);
        }
        for (relationship, targets) in &record.pairs.0 {
            let relationship = self.entity(&relationship.0)?;
            for target in &targets.0 {
                let id = Id::pair(relationship, self.entity(&target.0)?);
                self.add(entity, id);
            }
        }
        for (text, json) in &record.components.0 {
            let key = self.key(&text.0)?;
            if !key.is_skipped {
                self.component(entity, &key, json).map_err(|error| within(&text.0, &error))?;
            }
        }
        Ok(())
    }

    fn entity(&self, path: &str) -> Result<Entity> {
        Some(self.nodes.find(path)?)
            .filter(|found| !found.is_null())
            .ok_or_else(|| unknown_entity(path))
    }

    fn key(&mut self, key: &'p str) -> Result<Rc<Key>> {
        if let Some(known) = self.keys.get(key) {
            return Ok(known.clone());
        }
        let id = parse_id(key, &|path| self.entity(path))?;
        let data = |entity| self.types.of(entity).filter(|ty| !ty.is_tag());
        let ty = data(id.first()).or_else(|| data(id.target()?));
        let numbers = ty.as_ref().and_then(Numbers::of);
        let is_skipped = id == NAME || self.skipped.contains(&id.first());
        Ok(self.keys.entry(key).or_insert(Rc::new(Key { id, is_skipped, ty, numbers })).clone())
    }

    fn add(&mut self, entity: Entity, id: Id) {
        let (world, first) = (self.nodes.world, id.first());
        match id.target() {
            _ if self.skipped.contains(&first) => {}
            Some(base) if id == Id::pair(builtin::IS_A, base) => {
                // A struct gets its base with its type.
                if !self.plan_has_base(entity) {
                    self.plan.bases.push((entity, base));
                }
            }
            _ if place_of(first).is_none() && world.parent(first) == Some(builtin::CORE) => {
                self.plan.traits.push((entity, id));
            }
            _ => self.plan.changes.push(Change { entity, id, value: None }),
        }
    }

    fn plan_has_base(&self, entity: Entity) -> bool {
        self.types.of(entity).is_some_and(|ty| ty.base().is_some())
    }

    fn component(&mut self, entity: Entity, key: &Key, json: &RawValue) -> Result<()> {
        let (id, ty) = (key.id, key.ty.as_ref());
        let takes_null = |ty: &Type| {
            matches!(ty.kind(), Kind::Primitive(Primitive::String) | Kind::Option { .. })
        };
        let world = self.nodes.world;
        let current = place_of(entity).is_none().then(|| world.get_value(entity, id)).flatten();
        // A value that was not written, or could not be.
        if json.get() == "null" && !ty.is_some_and(takes_null) {
            if let Some(ty) = ty.filter(|ty| current.is_none() && !ty.has_default()) {
                return Value::default_of(ty).map(drop);
            }
            self.plan.changes.push(Change { entity, id, value: None });
            return Ok(());
        }
        let ty = crate::access::reflected(ty, || "it".to_owned())?;
        let mut value = current.map_or_else(|| Value::default_of(ty), |value| value.to_value())?;
        let rules = Rules { find: &|path| self.nodes.find(path), strict: true, guarded: false };
        if key.numbers.as_ref().and_then(|it| it.read(value.as_mut(), json.get())).is_none() {
            rules.read(value.as_mut(), json.get()).map_err(without_position)?;
        }
        self.plan.changes.push(Change { entity, id, value: Some(value) });
        Ok(())
    }
}

/// The position counts from the start of the value, which would mislead.
fn without_position(error: serde_json::Error) -> Error {
    let (message, position) =
        (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
    Error::new(ErrorKind::Invalid, message.strip_suffix(&position).unwrap_or(&message))
}
