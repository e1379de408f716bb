//! What the three modules share: their entities, their time, and a list that is updated each frame.

use motes_core::{Entity, Error, ErrorKind, Result, Spawn, World, builtin};
use std::marker::PhantomData;

/// A permanent definition at a path.
pub(crate) fn fixture(world: &mut World, path: &str) -> Result<Entity> {
    let entity = world.ensure_path(Entity::NULL, path, &Spawn::new().definition())?;
    world.make_permanent(entity).map(|()| entity)
}

pub(crate) fn module(world: &mut World, path: &str) -> Result<()> {
    motes_reflect::import(world)?;
    let module = fixture(world, path)?;
    world.add(module, builtin::MODULE)
}

/// A new definition at a path that must be free.
pub(crate) fn define(world: &mut World, path: &str) -> Result<Entity> {
    if world.lookup_from(Entity::NULL, path).is_some() {
        return Err(Error::new(ErrorKind::NameTaken, format!("the path `{path}` is taken")));
    }
    world.ensure_path(Entity::NULL, path, &Spawn::new().definition())
}

/// Seconds since some moment. They never go back, even when the world is restored.
#[derive(Default)]
pub(crate) struct Stopwatch {
    last_reading: Option<f64>,
    pub(crate) total: f64,
}

impl Stopwatch {
    pub(crate) fn new(world: &World) -> Self {
        Self { last_reading: world.now().map(|now| now.as_secs_f64()), total: 0.0 }
    }

    /// Notes the end of a frame, and returns the time since the one before.
    pub(crate) fn lap(&mut self, world: &World) -> f64 {
        let reading = world.now().map(|now| now.as_secs_f64());
        let lap = match (std::mem::replace(&mut self.last_reading, reading), reading) {
            (Some(before), Some(now)) => now - before,
            _ => world.time().raw_dt.into(),
        };
        let lap = if lap.is_finite() { lap.max(0.0) } else { 0.0 };
        self.total += lap;
        lap
    }
}

/// A metric or an alert at work.
pub(crate) trait Watcher: Send + Sized + 'static {
    fn entity(&self) -> Entity;

    /// Looks at the world, `lap` seconds after the last time.
    fn update(&mut self, world: &mut World, lap: f64) -> Result<()>;

    /// Cleans up once its entity is gone.
    fn end(self, _: &mut World) -> Result<()> {
        Ok(())
    }
}

pub(crate) struct Watchers<W>(pub(crate) Vec<W>);

impl<W> Default for Watchers<W> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

struct Started<W>(PhantomData<W>);

impl<W> Default for Started<W> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

/// Has a watcher updated after each frame, by the entity at `path`.
pub(crate) fn watch<W: Watcher>(world: &mut World, path: &str, watcher: W) -> Result<()> {
    if world.state::<Started<W>>().is_none() {
        let mut stopwatch = Stopwatch::new(world);
        let updater = world.after_each_frame(path, move |world| {
            let lap = stopwatch.lap(world);
            update_all::<W>(world, lap);
        })?;
        world.make_permanent(updater)?;
        world.state_mut::<Started<W>>();
    }
    world.state_mut::<Watchers<W>>().0.push(watcher);
    Ok(())
}

fn update_all<W: Watcher>(world: &mut World, lap: f64) {
    // Only the one at work is out of the list, since it sets off observers that may read or add others.
    for _ in 0..world.state_mut::<Watchers<W>>().0.len() {
        let mut watcher = world.state_mut::<Watchers<W>>().0.remove(0);
        let entity = watcher.entity();
        let outcome = if world.is_alive(entity) {
            let outcome =
                if world.is_enabled(entity) { watcher.update(world, lap) } else { Ok(()) };
            world.state_mut::<Watchers<W>>().0.push(watcher);
            outcome
        } else {
            watcher.end(world)
        };
        if let Err(error) = outcome {
            world.report(Error::new(error.kind(), format!("{}: {error}", world.path(entity))));
        }
    }
}
