//! What the scripts build things from. Lengths are in metres, from the arena's centre, with y down.
//!
//! A prefab shares the components that are `Inherit`, so editing it changes its living instances.

use motes::prelude::*;
use rapier2d::prelude::Vector;

/// Where something is, and where it points.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    pub x: f32,
    pub y: f32,
    pub angle: f32,
}

impl Pose {
    pub(crate) fn new(at: Vector, angle: f32) -> Self {
        Self { x: at.x, y: at.y, angle }
    }

    pub(crate) fn at(&self) -> Vector {
        Vector::new(self.x, self.y)
    }
}

/// How fast something moves and turns.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
pub struct Velocity {
    pub x: f32,
    pub y: f32,
    pub spin: f32,
}

impl Velocity {
    pub(crate) fn new(linear: Vector) -> Self {
        Self { x: linear.x, y: linear.y, spin: 0.0 }
    }

    pub(crate) fn add(&mut self, change: Vector) {
        self.x += change.x;
        self.y += change.y;
    }
}

/// Gives an entity a body in the physics engine.
#[derive(Component, Reflect, Clone, Copy)]
#[motes(traits(Inherit), requires(Pose, Velocity))]
pub struct Body {
    /// Makes it a disc. Without one it is a box.
    pub radius: f32,
    pub width: f32,
    pub height: f32,
    /// Without any, it never moves.
    pub mass: f32,
    pub drag: f32,
    pub layer: Layer,
}

/// Decides what a body collides with.
#[derive(Reflect, Clone, Copy, PartialEq)]
pub enum Layer {
    Scenery,
    Player,
    Foe,
    PlayerShot,
    FoeShot,
    Loot,
}

/// How something is drawn, at the size of its body.
#[derive(Component, Reflect, Clone, Copy)]
#[motes(traits(Inherit), requires(Pose))]
pub struct Look {
    /// As 0xRRGGBB.
    pub color: u32,
    pub figure: Figure,
}

/// The outline of a look.
#[derive(Reflect, Clone, Copy, PartialEq)]
pub enum Figure {
    Plain,
    Arrow,
    Needle,
    Diamond,
    Hexagon,
    Star,
    Streak,
    Hazard,
    Cross,
    Portal,
}

/// How much harm something can take.
#[derive(Component, Reflect, Clone, Copy)]
pub struct Health {
    pub full: f32,
    pub lost: f32,
    /// The seconds for which it still shows the last hit. A pilot is safe meanwhile.
    pub reeling: f32,
}

/// Hurts what it touches, unless that is on its own layer.
#[derive(Component, Reflect, Clone, Copy)]
#[motes(traits(Inherit))]
pub struct Harm {
    pub damage: f32,
}

/// Deletes its entity after a time.
#[derive(Component, Reflect, Clone, Copy)]
pub struct Fuse {
    pub seconds: f32,
}

/// Follows the player's controls.
#[derive(Component, Reflect, Clone, Copy)]
pub struct Pilot {
    pub thrust: f32,
    /// The speed that a dash adds.
    pub dash: f32,
    /// The seconds until the next dash.
    pub winded: f32,
}

/// Hunts the player. A wave ends when none is left.
#[derive(Component, Reflect, Clone, Copy)]
#[motes(traits(Inherit))]
pub struct Hunter {
    pub thrust: f32,
    /// The distance at which it circles. Without one it rams.
    pub range: f32,
    /// How far it swerves on the way, in radians.
    pub weave: f32,
}

/// Fires where its entity points: a pilot's on demand, and a hunter's at every chance.
#[derive(Component, Reflect, Clone, Copy)]
#[motes(traits(Inherit), requires(Reload))]
pub struct Gun {
    /// The prefab to fire.
    pub shot: Entity,
    pub interval: f32,
    pub speed: f32,
    #[motes(default = 1)]
    pub barrels: u8,
    /// The angle between two barrels.
    pub spread: f32,
}

/// The time until a gun can fire.
#[derive(Component, Reflect, Clone, Copy)]
pub struct Reload {
    pub seconds: f32,
}

/// What destroying something yields.
#[derive(Component, Reflect, Clone, Copy)]
#[motes(traits(Inherit))]
pub struct Spoils {
    pub points: u32,
    /// The prefab that it leaves behind.
    pub drops: Entity,
    pub count: u8,
}

/// Explodes when it is destroyed.
#[derive(Component, Reflect, Clone, Copy)]
#[motes(traits(Inherit))]
pub struct Blast {
    pub radius: f32,
    pub damage: f32,
    pub push: f32,
}

/// Flies to a pilot who comes near.
#[derive(Component, Reflect, Clone, Copy)]
#[motes(traits(Inherit))]
pub struct Prize {
    pub gems: u32,
    pub repair: f32,
}

/// Where the player's ship appears.
#[derive(Component, Reflect, Clone, Copy)]
#[motes(requires(Pose))]
pub struct Start {
    pub ship: Entity,
}

/// Where foes come in.
#[derive(Component, Reflect, Clone, Copy)]
#[motes(requires(Pose))]
pub struct Gate;

/// One kind of foe in the waves.
#[derive(Component, Reflect, Clone, Copy)]
pub struct Squad {
    pub foe: Entity,
    /// Its first wave.
    pub from: u32,
    pub count: f32,
    /// How many more come for each later wave.
    pub growth: f32,
    /// It joins one wave in so many.
    #[motes(default = 1)]
    pub every: u32,
}

/// What the player is holding down. It is set before each frame.
#[derive(Component, Reflect, Clone, Copy, Default)]
pub(crate) struct Controls {
    pub(crate) heading: [f32; 2],
    pub(crate) aim: [f32; 2],
    pub(crate) is_firing: bool,
}

/// The simulation's random numbers, which are rewound and saved with it.
#[derive(Component, Reflect, Clone, Copy, Default)]
pub(crate) struct Dice {
    state: u64,
}

impl Dice {
    /// A number from `low` up to `high`, from a linear congruential generator with Knuth's constants.
    pub(crate) fn between(&mut self, low: f32, high: f32) -> f32 {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        low + (high - low) * (self.state >> 40) as f32 / (1 << 24) as f32
    }

    pub(crate) fn index(&mut self, count: usize) -> usize {
        (self.between(0.0, count as f32) as usize).min(count.saturating_sub(1))
    }

    pub(crate) fn direction(&mut self) -> Vector {
        Vector::from_angle(self.between(0.0, std::f32::consts::TAU))
    }
}
