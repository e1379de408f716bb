//! The entities, functions and constants that every script can use.

mod entity;
mod math;
pub(crate) mod random;

use motes_core::builtin::{MODULE, POST_FRAME};
use motes_core::{Entity, Id, Result, Spawn, Text, Value, World};
use motes_reflect::doc::Doc;

use crate::definitions::{ConstVar, DefaultChildComponent, MutVar, Template};
use crate::runtime::{self, Runtime};
use crate::{Function, Script, Scripts};

pub(crate) fn import(world: &mut World) -> Result<()> {
    motes_reflect::import(world)?;
    Runtime::of(world).docs = Doc::ALL.map(|doc| doc.id(world).unwrap_or(Id::NULL));
    module(world, "flecs.script")?;
    world.component::<Function>()?;
    world.component::<Template>()?;
    world.component::<ConstVar>()?;
    world.component::<MutVar>()?;
    world.component::<DefaultChildComponent>()?;
    let script = world.component::<Script>()?;
    runtime::watch_scripts(world, script)?;
    entity::import(world)?;
    math::import(world)?;
    random::import(world)?;
    import_platform(world)?;
    crate::input::import(world)?;
    crate::persist::import(world)?;
    let step = world
        .system("flecs.script.StepScripts")
        .phase(POST_FRAME)
        .immediate(World::step_scripts)?;
    world.make_permanent(step)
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
    let entity = world.define_function(parent, name, function)?;
    world.make_permanent(entity)
}

fn constant(world: &mut World, parent: Entity, name: &str, value: Value) -> Result<()> {
    let entity = world.export_const(parent, name, value)?;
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
