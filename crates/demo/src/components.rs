//! The battle's data. Distances are in metres, and times in seconds.
//!
//! `Reflect` lets the script and the shell read and write it; these comments are what `man` shows.

use motes::prelude::*;

/// Where a ship or turret is.
#[derive(Component, Reflect, Clone, Copy)]
pub struct Position {
    /// Grows from the red side to the blue.
    pub x: f32,
    /// Along the front.
    pub y: f32,
}

/// How far a ship moves in a second.
#[derive(Component, Reflect, Clone, Copy)]
pub struct Velocity {
    /// Towards the blue side.
    pub x: f32,
    /// Along the front.
    pub y: f32,
}

/// The fleet that a ship fights for.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
pub enum Side {
    /// Starts on the left.
    Red,
    /// Starts on the right.
    Blue,
}

/// What is left of a ship.
#[derive(Component, Reflect, Clone, Copy)]
pub struct Hull {
    /// The ship is lost at zero.
    pub points: f32,
}

/// How a class of ships is built. Its ships share the one value on their prefab.
#[derive(Component, Reflect, Clone, Copy)]
#[motes(traits(Inherit))]
pub struct Design {
    /// The top speed.
    pub speed: f32,
    /// How quickly it changes course.
    pub agility: f32,
    /// The distance at which it circles its enemy.
    pub orbit: f32,
    /// How near a shot must come to hit.
    pub radius: f32,
}

/// Where a lost ship's replacement enters the battle. A ship without one is not replaced.
#[derive(Component, Reflect, Clone, Copy)]
pub struct Berth {
    /// A place behind its own lines.
    pub at: Position,
}

/// From a ship to the one enemy that it hunts. The pair goes when that enemy does.
#[derive(Component, Reflect, Clone, Copy)]
#[motes(traits(Exclusive))]
pub struct Attacks;

/// What a ship and its turrets point at.
#[derive(Component, Reflect, Clone, Copy)]
pub struct Aim {
    /// The ship that it attacks, if any.
    pub enemy: Entity,
}

/// Where a turret sits on its parent.
#[derive(Component, Reflect, Clone, Copy)]
pub struct Mount {
    /// Towards the bow.
    pub ahead: f32,
    /// Towards the left.
    pub aside: f32,
}

/// A kind of weapon. Its turrets share the one value on their prefab.
#[derive(Component, Reflect, Clone, Copy)]
#[motes(traits(Inherit))]
pub struct Gun {
    /// The hull points that a hit takes.
    pub damage: f32,
    /// How far it shoots.
    pub range: f32,
    /// How fast its shots fly.
    pub speed: f32,
    /// The time between two shots.
    pub reload: f32,
}

/// A turret's wait for its next shot.
#[derive(Component, Reflect, Clone, Copy)]
pub struct Cooldown {
    /// The time that is left.
    pub seconds: f32,
}

/// A shell in flight. It bursts where its target was expected to be.
#[derive(Component, Reflect, Clone, Copy)]
pub struct Shot {
    /// Where it is.
    pub at: Position,
    /// How far it flies in a second.
    pub velocity: Velocity,
    /// The ship that it is meant for, which may be gone by then.
    pub target: Entity,
    /// The hull points that a hit takes.
    pub damage: f32,
    /// The time until it bursts.
    pub fuse: f32,
}

/// Singleton: how the battle stands.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// The red ships destroyed.
    pub red_losses: u64,
    /// The blue ships destroyed.
    pub blue_losses: u64,
    /// The shots that hit.
    pub hits: u64,
    /// The shots that burst in empty space.
    pub misses: u64,
}

/// Singleton: the battle's only source of chance.
#[derive(Component, Reflect, Clone, Copy)]
pub struct Dice {
    /// Any other value gives another battle.
    pub state: u64,
}

impl Dice {
    /// A number below `sides`, from a linear congruential generator.
    pub(crate) fn roll(&mut self, sides: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (((self.state >> 32) * sides as u64) >> 32) as usize
    }
}

/// Rust registers a type on first use, but a script can name only those that are registered.
pub(crate) fn register(world: &mut World) -> motes::Result<()> {
    world.component::<Position>()?;
    world.component::<Velocity>()?;
    world.component::<Side>()?;
    world.component::<Hull>()?;
    world.component::<Design>()?;
    world.component::<Berth>()?;
    world.component::<Attacks>()?;
    world.component::<Aim>()?;
    world.component::<Mount>()?;
    world.component::<Gun>()?;
    world.component::<Cooldown>()?;
    world.component::<Shot>()?;
    world.component::<Score>()?;
    world.component::<Dice>()?;
    Ok(())
}
