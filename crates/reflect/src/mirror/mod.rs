//! Types as entities, and the modules that describe them.
//!
//! The parts call each other: to describe a type is to give an entity to each type and unit that it
//! mentions, and to describe those.

mod define;
mod describe;
pub mod units;

pub use define::{define, type_entity};
pub(crate) use describe::{mirrored_ids, own_members};

use crate::description::{Description, Doc};
use crate::meta::{MemberRanges, Quantity, Unit, UnitPrefix};
use crate::vectors::Vectors;
use motes_core::{Entity, Primitive, Result, Spawn, World, builtin};

/// Marks a world that has the modules.
#[derive(Default)]
struct Imported;

/// Adds `flecs.meta` and `flecs.doc` to a world, unless they are there. From then on each type, be
/// it older or newer, is described on its entity, with its members and constants as children.
pub fn import(world: &mut World) -> Result<()> {
    if !is_first::<Imported>(world) {
        return Ok(());
    }
    world.state_mut::<Vectors>();
    module(world, "flecs.meta")?;
    import_docs(world)?;
    describe::register(world)?;
    for primitive in Primitive::ALL {
        let entity = type_entity(world, primitive.ty())?;
        world.make_permanent(entity)?;
    }
    world.component::<MemberRanges>()?;
    world.component::<Unit>()?;
    world.component::<UnitPrefix>()?;
    world.component::<Quantity>()?;
    describe::follow_types(world)
}

/// Whether this is the first call for `T` in this world.
fn is_first<T: Default + Send + 'static>(world: &mut World) -> bool {
    let is_first = world.state::<T>().is_none();
    world.state_mut::<T>();
    is_first
}

fn module(world: &mut World, path: &str) -> Result<()> {
    let module = definition_at(world, path)?;
    world.make_permanent(module)?;
    world.add(module, builtin::MODULE)
}

fn import_docs(world: &mut World) -> Result<()> {
    module(world, "flecs.doc")?;
    world.component::<Description>()?;
    Doc::ALL[1..].iter().try_for_each(|doc| {
        let entity = definition_at(world, &doc.path())?;
        world.make_permanent(entity)
    })
}

/// The entity at a path. What is missing of it is made as definitions.
fn definition_at(world: &mut World, path: &str) -> Result<Entity> {
    world.ensure_path(Entity::NULL, path, &Spawn::new().definition())
}
