//! The components through which tools see a world's present state.

use motes_core::{Component, Reflect, Result, World, builtin};

/// The last frame in figures, on the entity [`builtin::WORLD`]. Times are in seconds.
///
/// Setting it with another `target_fps` changes the world's target frame rate.
// Totals are floats, because JSON has large integers as strings.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[motes(path = "flecs.stats.WorldSummary", traits(Local, DontInherit))]
#[non_exhaustive]
pub struct WorldSummary {
    /// The frame rate that the main loop is asked to hold, or 0 for none.
    pub target_fps: f32,
    /// The frames of the last second.
    pub fps: f64,
    /// The time that the last frame took.
    pub frame_time_frame: f64,
    /// The part of that spent in systems.
    pub system_time_frame: f64,
    /// The part spent applying queued commands.
    pub merge_time_frame: f64,
    /// The whole seconds since statistics were imported.
    pub uptime: f64,
    /// The number of the last frame.
    pub frame_count: f64,
    /// How many entities are alive.
    pub entity_count: u32,
    /// How many tables there are.
    pub table_count: u32,
    /// The runs of systems in the last frame.
    pub systems_ran_frame: u32,
    /// The runs of observers in the last frame.
    pub observers_ran_frame: u32,
    /// The runs of systems' queries in the last frame.
    pub queries_ran_frame: u32,
    /// The queued commands applied in the last frame.
    pub command_count_frame: u32,
    /// The queued commands applied so far.
    pub command_count: f64,
}

/// The singleton that tells where the storage's [memory](World::memory) goes.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[motes(path = "flecs.stats.WorldMemory", traits(Local, DontInherit))]
#[non_exhaustive]
pub struct WorldMemory {
    /// Entities, and the links between them.
    pub entities: EntityMemory,
    /// Values.
    pub components: ComponentMemory,
    /// Tables and ids.
    pub tables: TableMemory,
}

/// A part of [`WorldMemory`].
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[motes(path = "flecs.stats.entities_memory")]
#[non_exhaustive]
pub struct EntityMemory {
    /// How many entities are alive.
    pub alive_count: usize,
    /// The records that say where each is.
    pub bytes_entity_index: usize,
    /// The links between entities.
    pub bytes_links: usize,
}

/// A part of [`WorldMemory`].
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[motes(path = "flecs.stats.component_memory")]
#[non_exhaustive]
pub struct ComponentMemory {
    /// The values in tables, with their spare room.
    pub bytes_table_components: usize,
    /// The values in side stores.
    pub bytes_sparse_components: usize,
}

/// A part of [`WorldMemory`].
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[motes(path = "flecs.stats.table_memory")]
#[non_exhaustive]
pub struct TableMemory {
    /// How many tables there are.
    pub count: usize,
    /// Tables, without their values.
    pub bytes_table: usize,
    /// What is known about each id.
    pub bytes_component_index: usize,
}

impl WorldMemory {
    /// The sum of all its bytes.
    pub fn bytes(&self) -> usize {
        let Self { entities, components, tables } = self;
        (entities.bytes_entity_index + entities.bytes_links)
            + (components.bytes_table_components + components.bytes_sparse_components)
            + (tables.bytes_table + tables.bytes_component_index)
    }
}

pub(crate) fn target_fps(world: &World) -> f32 {
    world.target_fps().unwrap_or(0.0)
}

pub(crate) fn import(world: &mut World) -> Result<()> {
    let summary = world.component::<WorldSummary>()?;
    world.configure(summary)?.on_set(|event| {
        let wanted = event.value::<WorldSummary>().map(|summary| summary.target_fps);
        if let Some(fps) = wanted.filter(|_| event.entity() == builtin::WORLD) {
            event.commands().run(move |world| {
                let is_new = fps != target_fps(world);
                let outcome = if is_new { world.set_target_fps(fps) } else { Ok(()) };
                refresh(world);
                outcome
            });
        }
    })?;
    let summary = WorldSummary { target_fps: target_fps(world), ..WorldSummary::default() };
    world.set_singleton(WorldMemory::default())?;
    world.set(builtin::WORLD, summary)
}

pub(crate) fn refresh(world: &mut World) {
    let (entities, tables, bytes) = (world.entity_count(), world.table_count(), world.memory());
    let target_fps = target_fps(world);
    if let Some(summary) = world.get_mut::<WorldSummary>(builtin::WORLD) {
        (summary.entity_count, summary.table_count) = (entities as u32, tables as u32);
        summary.target_fps = target_fps;
    }
    if let Some(memory) = world.singleton_mut() {
        *memory = WorldMemory {
            entities: EntityMemory {
                alive_count: entities,
                bytes_entity_index: bytes.entity_index,
                bytes_links: bytes.links,
            },
            components: ComponentMemory {
                bytes_table_components: bytes.table_values,
                bytes_sparse_components: bytes.side_values,
            },
            tables: TableMemory {
                count: tables,
                bytes_table: bytes.tables,
                bytes_component_index: bytes.id_index,
            },
        };
    }
}
