use bevy_ecs::prelude::*;

#[derive(Component)]
struct Position { x: f32, y: f32 }
#[derive(Component)]
struct Velocity { x: f32, y: f32 }
#[derive(Resource)]
struct Time { dt: f32 }

fn sail(mut boats: Query<(&mut Position, &Velocity)>, time: Res<Time>) {
    for (mut position, velocity) in &mut boats {
        position.x += velocity.x * time.dt;
        position.y += velocity.y * time.dt;
    }
}

fn main() {
    let mut world = World::new();
    let mut schedule = Schedule::default();
    schedule.add_systems(sail);
    let tug = world.spawn((Position { x: 0.0, y: 0.0 }, Velocity { x: 3.0, y: 0.0 })).id();

    world.insert_resource(Time { dt: 2.0 });
    schedule.run(&mut world);
    assert_eq!(world.get::<Position>(tug).unwrap().x, 6.0);
}
