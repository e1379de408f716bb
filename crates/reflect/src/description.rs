//! How the documentation of an entity is stored.

use motes_core::{Component, Entity, Id, Reflect, Result, Text, Value, World, builtin};

/// One piece of an entity's documentation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Doc {
    /// A name for people, which need not be unique.
    Name,
    /// A line.
    Brief,
    /// A longer text.
    Detail,
    /// A URL.
    Link,
    /// A CSS color.
    Color,
    /// An identifier that outlasts renaming.
    Uuid,
}

/// The value of `(flecs.doc.Description, flecs.doc.Brief)` and its kin.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[motes(path = "flecs.doc.Description", traits(DontInherit))]
pub struct Description {
    /// The text.
    pub value: Text,
}

impl Doc {
    /// Every piece.
    pub const ALL: &[Self] =
        &[Self::Name, Self::Brief, Self::Detail, Self::Link, Self::Color, Self::Uuid];

    /// The name of its annotation in scripts, such as `brief`.
    pub fn annotation(self) -> &'static str {
        ["name", "brief", "detail", "link", "color", "uuid"][self as usize]
    }

    /// The pair that holds it, once `flecs.doc` is [imported](crate::import).
    pub fn id(self, world: &World) -> Option<Id> {
        let target = match self {
            Self::Name => builtin::NAME,
            _ => world.lookup(&self.path())?,
        };
        Some(Id::pair(world.entity_of_type(&Description::descriptor())?, target))
    }

    pub(crate) fn path(self) -> String {
        format!("flecs.doc.{self:?}")
    }
}

/// A piece of an entity's documentation, if it is set.
pub fn get(world: &World, entity: Entity, doc: Doc) -> Option<&str> {
    world.get_value(entity, doc.id(world)?)?.downcast::<Description>()?.value.get()
}

/// Sets or removes a piece, in a world that has `flecs.doc`.
pub(crate) fn store(world: &mut World, entity: Entity, doc: Doc, text: Option<&str>) -> Result<()> {
    let id = doc.id(world).ok_or_else(|| crate::names::unknown_entity(&doc.path()))?;
    match text {
        Some(text) => world.set_value(entity, id, Value::new(Description { value: text.into() })),
        None => world.remove(entity, id),
    }
}
