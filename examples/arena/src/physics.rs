//! Ties rapier's bodies to the `Body` component, and steps them.

use crate::components::{Body, Layer, Pose, Velocity};
use motes::prelude::*;
use motes::{Event, Result};
use rapier2d::prelude::{
    Collider, ColliderBuilder, ColliderHandle, Group, InteractionGroups, InteractionTestMode,
    PhysicsWorld, RigidBodyBuilder, RigidBodyHandle, Vector,
};
use std::collections::BTreeMap;

/// Keeps a shot from passing through a wall within one tick.
const TOP_SPEED: f32 = 40.0;

/// The engine, which is outside the simulation. All that a tick starts from is in components.
#[derive(Component, Default)]
#[motes(traits(Local))]
pub struct Physics {
    engine: PhysicsWorld,
    handles: BTreeMap<Entity, RigidBodyHandle>,
}

/// Two bodies touch. It is sent both ways round.
#[derive(Reflect, Clone, Copy)]
pub(crate) struct Touch {
    pub(crate) this: Entity,
    pub(crate) other: Entity,
}

pub(crate) fn install(world: &mut World) -> Result<()> {
    world.set_singleton(Physics::default())?;
    // A monitor also hears of disabling. The observer hears of a new value, a prefab's too.
    world.monitor(id::<Body>()).name("physics.ComeAndGo").run(follow)?;
    world.observer(On::Set, id::<Body>()).name("physics.Reshape").run(follow)?;
    world.system("physics.Step").run(step)?;
    Ok(())
}

fn follow(event: &mut Event<'_>) {
    let entity = event.entity();
    let body = event.get::<Body>(entity).copied().filter(|_| event.kind() != On::Remove);
    let Some(physics) = event.singleton_mut::<Physics>() else { return };
    if let Some(handle) = physics.handles.remove(&entity) {
        physics.engine.remove_body(handle);
    }
    if let Some(body) = body {
        let builder = RigidBodyBuilder::dynamic().linear_damping(within(body.drag, 0.0, 100.0));
        let builder = if body.mass > 0.0 { builder } else { RigidBodyBuilder::fixed() };
        physics.insert(entity, builder, collider(&body));
    }
}

/// Scripts and the shell can set any number, and the engine must not see a NaN or a size of 0.
fn within(value: f32, low: f32, high: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value }.clamp(low, high)
}

fn collider(body: &Body) -> Collider {
    let size = |length| within(length, 0.02, 100.0);
    let shape = match body.radius > 0.0 {
        true => ColliderBuilder::ball(size(body.radius)),
        false => ColliderBuilder::cuboid(size(body.width / 2.0), size(body.height / 2.0)),
    };
    use Layer::*;
    let meets: &[Layer] = match body.layer {
        Scenery => &[Scenery, Player, Foe, PlayerShot, FoeShot, Loot],
        Player => &[Scenery, Player, Foe, FoeShot],
        Foe => &[Scenery, Player, Foe, PlayerShot],
        PlayerShot => &[Scenery, Foe],
        FoeShot => &[Scenery, Player],
        Loot => &[Scenery],
    };
    let group = |layer: &Layer| Group::from_bits_retain(1 << *layer as u32);
    let (own, others) = (group(&body.layer), meets.iter().map(group).collect());
    let groups = InteractionGroups::new(own, others, InteractionTestMode::And);
    let shape = shape.mass(within(body.mass, 0.001, 1e6)).friction(0.05).restitution(0.4);
    shape.collision_groups(groups).build()
}

impl Physics {
    /// The entity and the collider of each body that the engine holds.
    pub fn bodies(&self) -> impl Iterator<Item = (Entity, &Collider)> {
        self.engine.bodies.iter().map(|(_, body)| {
            (Entity::from_bits(body.user_data as u64), &self.engine.colliders[body.colliders()[0]])
        })
    }

    fn insert(&mut self, entity: Entity, body: RigidBodyBuilder, collider: Collider) {
        let (handle, _) = self.engine.insert(body.user_data(entity.to_bits().into()), collider);
        self.handles.insert(entity, handle);
    }

    /// Moves the bodies into a fresh engine, in the order of their entities.
    ///
    /// Rapier's results depend on the order of its bodies and on the contacts that it remembers.
    /// No snapshot holds those, so a tick that used them would go otherwise after a rewind or a load.
    fn forget_history(&mut self, state_of: impl Fn(Entity) -> (Pose, Velocity)) {
        let old = std::mem::take(self);
        self.engine.gravity = Vector::ZERO;
        self.engine.integration_parameters.num_solver_iterations = 2;
        for (entity, handle) in old.handles {
            let (body, (pose, velocity)) = (&old.engine.bodies[handle], state_of(entity));
            let [x, y, angle, vx, vy, spin] =
                [pose.x, pose.y, pose.angle, velocity.x, velocity.y, velocity.spin]
                    .map(|number| within(number, -1e4, 1e4));
            let moved = RigidBodyBuilder::new(body.body_type())
                .linear_damping(body.linear_damping())
                .angular_damping(body.linear_damping())
                .translation(Vector::new(x, y))
                .rotation(angle)
                .linvel(Vector::new(vx, vy).clamp_length_max(TOP_SPEED))
                .angvel(spin);
            self.insert(entity, moved, old.engine.colliders[body.colliders()[0]].clone());
        }
    }

    fn owner(&self, collider: ColliderHandle) -> Option<Entity> {
        let body = self.engine.colliders.get(collider)?.parent()?;
        Some(Entity::from_bits(self.engine.bodies[body].user_data as u64))
    }
}

fn step(
    physics: &mut Physics,
    mut rows: Rows<(&mut Pose, &mut Velocity)>,
    mut touches: Writer<Touch>,
    time: Time,
) {
    let mut states = BTreeMap::new();
    for &entity in physics.handles.keys() {
        states.extend(rows.get_mut(entity).map(|(pose, velocity)| (entity, (*pose, *velocity))));
    }
    physics.forget_history(|entity| states.get(&entity).copied().unwrap_or_default());
    physics.engine.integration_parameters.dt = time.dt;
    physics.engine.step();

    for (&entity, &handle) in &physics.handles {
        let body = &physics.engine.bodies[handle];
        if let Some((pose, velocity)) = rows.get_mut(entity).filter(|_| body.is_dynamic()) {
            *pose = Pose::new(body.translation(), body.rotation().angle());
            *velocity = Velocity { spin: body.angvel(), ..Velocity::new(body.linvel()) };
        }
    }
    let pairs = physics.engine.narrow_phase.contact_pairs();
    for pair in pairs.filter(|pair| pair.has_any_active_contact()) {
        if let Some((a, b)) = physics.owner(pair.collider1).zip(physics.owner(pair.collider2)) {
            touches.write(Touch { this: a, other: b });
            touches.write(Touch { this: b, other: a });
        }
    }
}
