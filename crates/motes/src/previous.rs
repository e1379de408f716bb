//! The values of the tick before, for drawing between two ticks.

use crate::{Component, Entity, On, Result, World, id};

/// What an entity's `T` was when the last tick began. It is `Local`.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[motes(traits(Local, DontInherit))]
pub struct Previous<T: Component>(pub T);

/// Lets a game draw between the ticks of its fixed step.
pub trait KeepPrevious: motes_core::OnlyWorld {
    /// Gives each entity with a `T` a [`Previous<T>`], which a new system in `phase` brings up to
    /// date. Call it before making the systems that change `T`, with the first of the fixed phases.
    ///
    /// A value that is [set](World::set), and not written through a reference, is its own previous
    /// one. So what is spawned, teleported, loaded or rewound does not glide to its place.
    fn keep_previous<T: Component + Clone>(&mut self, phase: Entity) -> Result<()>;
}

impl KeepPrevious for World {
    fn keep_previous<T: Component + Clone>(&mut self, phase: Entity) -> Result<()> {
        let component = self.component::<T>()?;
        let name = |job: &str| format!("flecs.pipeline.previous.{}.{job}", self.path(component));
        let [keep, jump, forget] = ["Keep", "Jump", "Forget"].map(name);
        let copy = |(now, previous): (&T, &mut Previous<T>)| previous.0.clone_from(now);
        self.system(keep).phase(phase).local().each(copy)?;

        let changes = self.observer(On::Add, id::<T>()).on(On::Set).name(jump);
        changes.including_hidden().including_existing().run(|event| {
            let entity = event.entity();
            if let Some(now) = event.value::<T>().cloned() {
                event.commands().set(entity, Previous(now));
            }
        })?;
        self.observer(On::Remove, id::<T>()).name(forget).including_hidden().run(|event| {
            let entity = event.entity();
            event.commands().remove(entity, id::<Previous<T>>());
        })?;
        Ok(())
    }
}
