//! What input remembers from one event to the next. It is part of the simulation.

use motes_core::persist::{self, Plain, Reading};
use motes_core::{Entity, Result, Type, Value, World};

use super::MouseEvent;
use crate::persist::write_entity;

#[derive(Clone, Default)]
pub(super) struct State {
    pub(super) count: u64,
    /// While an event climbs: its id, once a task has stopped it.
    pub(super) stopped: Option<u64>,
    pub(super) pointer: MouseEvent,
    /// The entity under the pointer, and its ancestors.
    pub(super) hovered: Vec<Entity>,
    pub(super) pressed: Entity,
    pub(super) focus: Entity,
    /// The entity on which Space went down.
    pub(super) space: Entity,
}

impl persist::State for State {
    const NAME: &'static str = "motes.script.input";

    fn capture(&mut self, world: &World) -> Result<()> {
        *self = world.state::<Self>().cloned().unwrap_or_default();
        Ok(())
    }

    fn restore(&self, world: &mut World) {
        *world.state_mut() = self.clone();
    }

    fn write(&self, world: &World) -> Result<Plain> {
        if self.count == 0 {
            return Ok(Plain::Null);
        }
        let entity = |entity| write_entity(world, entity);
        let pointer = MouseEvent { target: entity(self.pointer.target).to()?, ..self.pointer };
        Ok(Plain::record([
            ("count", self.count.into()),
            ("pointer", world.to_plain(Value::new(pointer).as_ref())?),
            ("hovered", Plain::list(self.hovered.iter().copied().map(entity))),
            ("pressed", entity(self.pressed)),
            ("focus", entity(self.focus)),
            ("space", entity(self.space)),
        ]))
    }

    fn read(plain: &Plain, reading: &mut Reading<'_>) -> Result<Self> {
        if plain.is_null() {
            return Ok(Self::default());
        }
        let pointer =
            reading.world.from_plain(plain.field("pointer")?, &Type::of::<MouseEvent>())?;
        Ok(Self {
            count: plain.field("count")?.to::<u64>()?.min(u64::MAX / 2),
            stopped: None,
            pointer: pointer.downcast().unwrap_or_default(),
            hovered: plain
                .field("hovered")?
                .items()?
                .iter()
                .map(Plain::to)
                .collect::<Result<_>>()?,
            pressed: plain.field("pressed")?.to()?,
            focus: plain.field("focus")?.to()?,
            space: plain.field("space")?.to()?,
        })
    }
}
