//! The small game behind the presets: a few components, and glue to a pretend physics engine.

use motes::prelude::*;
use std::collections::BTreeMap;

/// How many lines of the engine's log are kept.
const LOG_LINES: usize = 100;

/// Where something stands.
#[derive(Component, Reflect, Clone, Copy)]
struct Position {
    #[motes(unit = "flecs.units.Length.Meters")]
    x: f32,
    #[motes(unit = "flecs.units.Length.Meters")]
    y: f32,
}

/// What the physics engine needs to make a body. Instances share their prefab's.
#[derive(Component, Reflect, Clone, Copy)]
#[motes(traits(Inherit))]
struct RigidBody {
    #[motes(unit = "flecs.units.Mass.KiloGrams")]
    mass: f32,
    #[motes(range = 0..=1)]
    bounce: f32,
}

/// How something is drawn.
#[derive(Component, Reflect, Clone, Copy)]
enum Shape {
    Box,
    Circle,
    Triangle,
}

/// It has no reflection, so scripts can't see into it.
#[derive(Component, Clone, Default)]
struct Health(#[expect(dead_code, reason = "only its lack of reflection is shown")] u32);

/// Singleton: the pretend physics engine, which is no part of the simulation.
#[derive(Component, Reflect, Clone, Default)]
#[motes(traits(Local))]
struct Physics {
    /// Makes the glue create a body for every set, as if each were the first.
    always_create: bool,
    /// The bodies in the engine.
    bodies: u32,
    /// The entities that have one.
    owners: u32,
    /// What the engine was asked to do, oldest first.
    log: Vec<String>,
    #[motes(skip)]
    handles: BTreeMap<Entity, u32>,
    #[motes(skip)]
    made: u32,
}

impl Physics {
    fn set(&mut self, entity: Entity, name: &str, mass: f32) {
        if let Some(body) = self.handles.get(&entity).filter(|_| !self.always_create) {
            return self.note(format!("updated body {body} of {name}: {mass} kg"));
        }
        self.made += 1;
        self.bodies = self.bodies.saturating_add(1);
        self.handles.insert(entity, self.made);
        self.note(format!("made body {} for {name}: {mass} kg", self.made));
    }

    fn remove(&mut self, entity: Entity, name: &str) {
        if let Some(body) = self.handles.remove(&entity) {
            self.bodies = self.bodies.saturating_sub(1);
            self.note(format!("destroyed body {body} of {name}"));
        }
    }

    fn note(&mut self, line: String) {
        self.owners = self.handles.len() as u32;
        self.log.push(line);
        self.log.drain(..self.log.len().saturating_sub(LOG_LINES));
    }
}

pub(crate) fn install(world: &mut World) -> motes::Result<()> {
    world.component::<Position>()?;
    world.component::<RigidBody>()?;
    world.component::<Shape>()?;
    world.component::<Health>()?;
    world.set_singleton(Physics::default())?;
    world.observer(On::Set, id::<RigidBody>()).on(On::Remove).name("PhysicsGlue").run(|event| {
        let (entity, is_set) = (event.entity(), event.kind() == On::Set);
        let (name, body) = (event.path(entity), event.value::<RigidBody>().copied());
        let Some(physics) = event.singleton_mut::<Physics>() else { return };
        match body.filter(|_| is_set) {
            Some(body) => physics.set(entity, &name, body.mass),
            None => physics.remove(entity, &name),
        }
    })?;
    Ok(())
}
