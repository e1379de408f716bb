//! Importing, disabling and unloading modules.

use super::*;
use crate::support::*;
use motes_core::{Error, ErrorKind, Module, On, id};

struct Repairs(i32, Log);

impl Module for Repairs {
    const PATH: &str = "game.repairs";

    fn import(self, world: &mut World, module: Entity) -> Result<()> {
        let hull = world.component_in::<Hull>(module)?;
        world.observer(On::Add, hull).on(On::Remove).run(self.1.events(""))?;
        world.system("Mend").each(move |hull: &mut Hull| hull.0 += self.0).map(drop)
    }
}

#[test]
fn a_module_is_imported_once_and_switched_as_one() -> Result<()> {
    let (world, log) = (&mut World::new(), Log::new());
    let module = world.import(Repairs(1, log.clone()))?;
    assert_eq!(world.import(Repairs(50, log.clone()))?, module);
    let mend = world.lookup("game.repairs.Mend").unwrap();
    let snapshot = world.snapshot()?;
    world.progress(1.0);
    world.set_enabled(module, false)?;
    let ship = world.spawn(Hull(0))?;
    world.progress(1.0);
    assert!(world.is_enabled(mend) && log.take().is_empty());
    world.set_enabled(module, true)?;
    world.progress(1.0);
    assert_eq!(world.get(ship), Some(&Hull(1)));
    world.set_enabled(module, false)?;
    world.restore(&snapshot)?;
    assert!(world.is_enabled(module));
    Ok(())
}

#[test]
fn unloading_removes_components_with_events_and_allows_another_import() -> Result<()> {
    let (world, log) = (&mut World::new(), Log::new());
    let (errors, [ship]) = (errors_of(world), named(world, ["ship"]));
    for amount in [1, 2] {
        let module = world.import(Repairs(amount, log.clone()))?;
        let seen = log.clone();
        world.system("Watch").replace().each(move |it: &Hull| seen.push(it.0.to_string()))?;
        world.set(ship, (Hull(0), Speed(1)))?;
        log.take();
        world.progress(1.0);
        let mut total = 0;
        world.each(|hull: &Hull| total += hull.0)?;
        assert_eq!((total, log.take().len(), errors.take()), (amount, 1, vec![]));
        world.unload(module)?;
        assert_eq!(log.take(), [format!("Remove ship game.repairs.Hull={amount}")]);
        assert!(world.lookup("game.repairs").is_none() && world.get::<Hull>(ship).is_none());
        world.progress(1.0);
        assert!(log.take().is_empty() && world.has(ship, id::<Speed>()));
        errors.take();
    }
    Ok(())
}

#[test]
fn a_needed_module_stays() -> Result<()> {
    let world = &mut World::new();
    let base = world.import(Repairs(1, Log::new()))?;
    let user = world.import_with("docks", |w, _| w.import(Repairs(1, Log::new())).map(drop))?;
    refused(world.unload(base), ErrorKind::Forbidden, "docks needs it");
    refused(world.unload(motes_core::builtin::CORE), ErrorKind::Forbidden, "built in");
    world.unload(user)?;
    world.unload(base)
}

#[test]
fn a_cycle_or_a_failure_leaves_nothing_behind() -> Result<()> {
    let world = &mut World::new();
    let cycle = world.import_with("a", |world, _| {
        world.import_with("b", |world, _| world.import_with("a", |_, _| Ok(())).map(drop)).map(drop)
    });
    refused(cycle, ErrorKind::Cycle, "a imports b imports a");
    let failed = world.import_with("a", |world, module| {
        world.component_in::<Speed>(module)?;
        Err(Error::new(ErrorKind::Other, "no luck"))
    });
    refused(failed, ErrorKind::Other, "module `a`: no luck");
    assert_eq!((world.lookup("a"), world.lookup("b")), (None, None));
    world.spawn(Hull(1))?;
    refused(world.import(Repairs(1, Log::new())), ErrorKind::Forbidden, "used before");
    Ok(())
}
