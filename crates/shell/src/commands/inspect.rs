//! Looking at one entity, type or expression.

use super::{Arguments, Parameters, Table, reflected_type, single};
use crate::output::AnyValue;
use crate::{CommandSession, fail};
use motes_core::{Entity, ErrorKind, Id, Reflect, Result, Text, Value, ValueRef, World};
use motes_reflect::NAME;
use motes_reflect::doc::{self, Doc};
use motes_script::{Script, Scripts};

pub(super) fn commands() -> Table {
    let eval = single(eval).text("expr", "A script expression; quote it if it has spaces");
    let default = single(schema_value).component();
    vec![
        ("cat", single(cat).entity("What to show").brief("Shows all that an entity has")),
        ("get", single(get).entity("What to read").component().brief("Shows one component")),
        ("man", single(man).entity("What to look up").brief("Shows an entity's documentation")),
        ("schema", single(schema).component().brief("Shows a type as script code")),
        ("schema_value", default.brief("Shows a type's default value")),
        ("eval", eval.brief("Evaluates an expression")),
    ]
}

/// All that an entity owns.
#[derive(Reflect, Clone, Default)]
#[motes(path = "flecs.script.shell.entity_info")]
struct Contents {
    entity: Entity,
    /// The `N` in `#N`.
    id: u32,
    components: Vec<Field>,
    /// Those without a value to show.
    ids: Vec<Id>,
}

/// A component with its value.
#[derive(Reflect, Clone, Default)]
#[motes(path = "flecs.script.shell.field")]
pub(super) struct Field {
    id: Id,
    value: AnyValue,
}

impl Field {
    pub(super) fn new(world: &World, id: Id, value: ValueRef<'_>) -> Result<Self> {
        Ok(Self { id, value: AnyValue::new(world, value)? })
    }
}

/// A value that is worth listing. A script's code would match any search and bury all else.
pub(super) fn listed_value(world: &World, entity: Entity, id: Id) -> Option<ValueRef<'_>> {
    world.get_value(entity, id).filter(|value| {
        let ty = value.ty();
        ty.is_reflected() && !ty.is::<Script>() && !ty.is::<CommandSession>()
    })
}

fn cat(world: &mut World, arguments: &Arguments<'_>) -> Result<Contents> {
    let entity = arguments.entity(world, 0)?;
    let mut contents = Contents { entity, id: entity.index(), ..Contents::default() };
    for id in world.ids(entity) {
        match listed_value(world, entity, id) {
            Some(value) => contents.components.push(Field::new(world, id, value)?),
            None => contents.ids.push(id),
        }
    }
    if let Some(name) = motes_reflect::get(world, entity, NAME)? {
        contents.components.push(Field::new(world, NAME, name.as_ref())?);
    }
    Ok(contents)
}

fn get(world: &mut World, arguments: &Arguments<'_>) -> Result<AnyValue> {
    let (entity, id) = (arguments.entity(world, 0)?, arguments.id(world, 1)?);
    reflected_type(world, id)?;
    match motes_reflect::get(world, entity, id)? {
        Some(value) => AnyValue::new(world, value.as_ref()),
        None => {
            fail(ErrorKind::Missing, format!("{} has no {}", world.path(entity), world.id_path(id)))
        }
    }
}

/// An entity's `flecs.doc` data.
#[derive(Reflect, Clone, Default)]
#[motes(path = "flecs.script.shell.manual")]
struct Manual {
    entity: Entity,
    name: Text,
    brief: Text,
    detail: Text,
    link: Text,
    color: Text,
}

fn man(world: &mut World, arguments: &Arguments<'_>) -> Result<Manual> {
    let entity = arguments.entity(world, 0)?;
    let name = doc::get(world, entity, Doc::Name).or(world.name(entity)).into();
    let [brief, detail, link, color] = [Doc::Brief, Doc::Detail, Doc::Link, Doc::Color]
        .map(|piece| doc::get(world, entity, piece).into());
    Ok(Manual { entity, name, brief, detail, link, color })
}

fn schema(world: &mut World, arguments: &Arguments<'_>) -> Result<Text> {
    let ty = reflected_type(world, arguments.id(world, 0)?)?;
    motes_reflect::type_code(world, &ty).map(Text::from)
}

fn schema_value(world: &mut World, arguments: &Arguments<'_>) -> Result<AnyValue> {
    let ty = reflected_type(world, arguments.id(world, 0)?)?;
    AnyValue::new(world, Value::default_of(&ty)?.as_ref())
}

fn eval(world: &mut World, arguments: &Arguments<'_>) -> Result<AnyValue> {
    let value = world.evaluate(arguments.scope, arguments.text(0))?;
    AnyValue::new(world, value.as_ref())
}
