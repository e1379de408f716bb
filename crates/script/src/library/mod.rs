//! The entities, functions and constants that every script can use.

mod entity;
mod math;
mod random;

use motes_core::builtin::MODULE;
use motes_core::{Entity, Result, Spawn, Text, Value, World};

use crate::program::Mutability;
use crate::{Function, host};

pub(crate) fn import(world: &mut World) -> Result<()> {
    entity::import(world)?;
    math::import(world)?;
    random::import(world)?;
    import_platform(world)
}

pub(crate) fn module(world: &mut World, path: &str) -> Result<Entity> {
    let module = world.ensure_path(Entity::NULL, path, &Spawn::new().definition())?;
    world.add(module, MODULE)?;
    world.make_permanent(module).map(|()| module)
}

pub(crate) fn define(
    world: &mut World,
    parent: Entity,
    name: &str,
    function: Function,
) -> Result<()> {
    let entity = host::define_function(world, parent, name, function)?;
    world.make_permanent(entity)
}

fn constant(world: &mut World, parent: Entity, name: &str, value: Value) -> Result<()> {
    let entity = host::export(world, parent, name, value, Mutability::Const)?;
    world.make_permanent(entity)
}

fn import_platform(world: &mut World) -> Result<()> {
    let platform = module(world, "flecs.script.platform")?;
    let os = match std::env::consts::OS {
        "macos" | "ios" => "darwin",
        known @ ("windows" | "android" | "linux" | "freebsd" | "emscripten") => known,
        _ => "unknown",
    };
    constant(world, platform, "os", Value::new(Text::from(os)))?;
    constant(world, platform, "compiler", Value::new(Text::from("unknown")))?;
    for name in ["WINDOWS", "ANDROID", "LINUX", "FREEBSD", "DARWIN", "EMSCRIPTEN"] {
        constant(world, platform, name, Value::new(name.eq_ignore_ascii_case(os)))?;
    }
    let mingw = cfg!(all(windows, target_env = "gnu"));
    let flags = [("POSIX", cfg!(unix)), ("MINGW", mingw), ("GNU", cfg!(target_env = "gnu"))];
    flags.into_iter().try_for_each(|(name, flag)| constant(world, platform, name, Value::new(flag)))
}
