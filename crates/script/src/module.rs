//! The module `flecs.script` as a whole.

use motes_core::builtin::POST_FRAME;
use motes_core::{Id, Result, World};
use motes_reflect::doc::Doc;

use crate::definitions::{ConstVar, DefaultChildComponent, MutVar, Template};
use crate::runtime::Runtime;
use crate::{Function, Script, input, library, load, persist, run};

pub(crate) fn import(world: &mut World) -> Result<()> {
    if std::mem::replace(&mut Runtime::of(world).is_imported, true) {
        return Ok(());
    }
    world.outside_modules(add_all).inspect_err(|_| Runtime::of(world).is_imported = false)
}

fn add_all(world: &mut World) -> Result<()> {
    motes_reflect::import(world)?;
    Runtime::of(world).docs = std::array::from_fn(|at| Doc::ALL[at].id(world).unwrap_or(Id::NULL));
    Runtime::of(world).retry_waiting = Some(load::retry_waiting);
    library::module(world, "flecs.script")?;
    world.component::<Function>()?;
    world.component::<Template>()?;
    world.component::<ConstVar>()?;
    world.component::<MutVar>()?;
    world.component::<DefaultChildComponent>()?;
    let script = world.component::<Script>()?;
    run::watch_scripts(world, script)?;
    library::import(world)?;
    input::import(world)?;
    persist::import(world)?;
    let system = world.system("flecs.script.StepScripts").phase(POST_FRAME).immediate(step)?;
    world.make_permanent(system)
}

pub(crate) fn step(world: &mut World) -> Result<()> {
    persist::catch_up(world);
    run::session(world, |world, _| run::step_tasks(world));
    Ok(())
}
