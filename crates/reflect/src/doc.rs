//! `flecs.doc`: descriptions that any entity can have.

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
    pub const ALL: [Self; 6] =
        [Self::Name, Self::Brief, Self::Detail, Self::Link, Self::Color, Self::Uuid];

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

    fn path(self) -> String {
        format!("flecs.doc.{self:?}")
    }
}

pub(crate) fn import(world: &mut World) -> Result<()> {
    crate::meta::module(world, "flecs.doc")?;
    world.component::<Description>()?;
    Doc::ALL[1..].iter().try_for_each(|doc| {
        let entity = crate::mirror::definition_at(world, &doc.path())?;
        world.make_permanent(entity)
    })
}

/// A piece of an entity's documentation, if it is set.
pub fn get(world: &World, entity: Entity, doc: Doc) -> Option<&str> {
    world.get_value(entity, doc.id(world)?)?.downcast::<Description>()?.value.get()
}

/// Sets a piece of an entity's documentation, or with `None` removes it.
pub fn set<'a>(
    world: &mut World,
    entity: Entity,
    doc: Doc,
    text: impl Into<Option<&'a str>>,
) -> Result<()> {
    crate::import(world)?;
    let id = doc.id(world).ok_or_else(|| crate::names::unknown_entity(&doc.path()))?;
    match text.into() {
        Some(text) => world.set_value(entity, id, Value::new(Description { value: text.into() })),
        None => world.remove(entity, id),
    }
}
