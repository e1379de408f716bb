//! What `hud.flecs` builds with. Its lengths are those of the arena.

use motes::Result;
use motes::prelude::*;
use motes::script::Function;
use motes::script::input::{Input, InputHooks};

/// A framed box, about its centre. The pointer can be over it.
#[derive(Component, Reflect, Clone, Copy)]
pub struct Panel {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
    pub color: u32,
    /// How much of its colour fills it, from 0 to 1.
    pub fill: f32,
}

/// A line of capitals.
#[derive(Component, Reflect, Clone)]
pub struct Label {
    pub x: f32,
    pub y: f32,
    pub text: String,
    pub height: f32,
    pub color: u32,
    /// Which part of it is at `x`: -1 for its start, 0 for its middle and 1 for its end.
    pub anchor: f32,
}

/// What a button asks for, with `await order(..)`.
#[derive(Reflect, Clone, Copy, PartialEq)]
pub(crate) enum Order {
    Begin,
    Faster,
    Wider,
    Tougher,
    Restart,
}

/// A restart is a load, which has to wait for the end of the frame.
#[derive(Component)]
#[motes(traits(Local))]
pub(crate) struct RestartWanted(pub(crate) bool);

struct KeysToHud;

impl InputHooks for KeysToHud {
    fn default_key_target(&self, world: &World) -> Option<Entity> {
        world.lookup("hud")
    }
}

pub(crate) fn install(world: &mut World) -> Result<()> {
    world.component::<Panel>()?;
    world.component::<Label>()?;
    world.set_input_hooks(KeysToHud);
    world.define_function(Entity::NULL, "order", Function::message::<Order>())?;
    world.set_singleton(RestartWanted(false))?;
    world.system("waves.Restart").run(|orders: Reader<Order>, wanted: &mut RestartWanted| {
        wanted.0 |= orders.contains(&Order::Restart);
    })?;
    Ok(())
}

/// All that is below `hud`, from back to front.
pub fn widgets(world: &World) -> Vec<Entity> {
    let (mut found, mut ahead) = (Vec::new(), Vec::from_iter(world.lookup("hud")));
    while let Some(entity) = ahead.pop() {
        found.push(entity);
        let start = ahead.len();
        ahead.extend(world.children(entity));
        ahead[start..].reverse();
    }
    found
}

/// The frontmost panel at a point, or the null entity.
pub(crate) fn panel_at(world: &World, [x, y]: [f32; 2]) -> Entity {
    let covers =
        |it: &Panel| (x - it.x).abs() < it.width / 2.0 && (y - it.y).abs() < it.height / 2.0;
    widgets(world).into_iter().rfind(|&it| world.get(it).is_some_and(covers)).unwrap_or_default()
}
