//! What a command returns, as JSON.

use motes_core::{Kind, Reflect, Result, Type, ValueRef, World};
use motes_reflect::json;
use std::sync::Arc;

/// How far down in a result's type an [`AnyValue`] can be: in a list, in a row, in a list.
const ANY_VALUE_DEPTH: usize = 4;

/// The value that a command returned, written out while the world was as the command left it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    type_path: String,
    /// Shared with the history, since a list can be long.
    json: Arc<str>,
}

impl Output {
    pub(crate) fn new(world: &World, declared: Option<&Type>, value: ValueRef<'_>) -> Result<Self> {
        let json = match holds_any_value(value.ty(), ANY_VALUE_DEPTH) {
            true => with_any_values(world, value)?,
            false => json::value(world, value)?,
        };
        Ok(Self { type_path: type_path(world, declared.unwrap_or(value.ty())), json: json.into() })
    }

    /// The path of the command's result type.
    pub fn type_path(&self) -> &str {
        &self.type_path
    }

    /// The value, on one line.
    pub fn json(&self) -> &str {
        &self.json
    }
}

/// A value of any type, shown under the name of its type.
#[derive(Reflect, Clone, Default)]
#[motes(path = "flecs.script.shell.value")]
pub(crate) struct AnyValue {
    /// The value as JSON.
    json: String,
}

impl AnyValue {
    pub(crate) fn new(world: &World, value: ValueRef<'_>) -> Result<Self> {
        Ok(Self { json: json::tagged_value(world, value)? })
    }
}

pub(crate) fn type_path(world: &World, ty: &Type) -> String {
    world.entity_of_type(ty).map_or_else(|| ty.name().to_owned(), |entity| world.path(entity))
}

fn holds_any_value(ty: &Type, depth: usize) -> bool {
    let within = |part: &Type| depth > 0 && holds_any_value(part, depth - 1);
    match ty.kind() {
        Kind::Vector { element } => within(element),
        _ => ty.is::<AnyValue>() || ty.members().iter().any(|member| within(member.ty())),
    }
}

/// Only the built-in commands' types come here: they are shallow, and their names need no escapes.
fn with_any_values(world: &World, value: ValueRef<'_>) -> Result<String> {
    if let Some(any) = value.downcast::<AnyValue>() {
        return Ok(any.json.clone());
    }
    match value.ty().kind() {
        Kind::Vector { .. } => {
            let items = value.elements().map(|item| with_any_values(world, item));
            Ok(format!("[{}]", items.collect::<Result<Vec<_>>>()?.join(",")))
        }
        Kind::Struct { .. } => {
            let members = value.members().map(|(member, part)| {
                Ok(format!("\"{}\":{}", member.name(), with_any_values(world, part)?))
            });
            Ok(format!("{{{}}}", members.collect::<Result<Vec<_>>>()?.join(",")))
        }
        _ => json::value(world, value),
    }
}
