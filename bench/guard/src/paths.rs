//! The hot paths, each beside the same work on plain arrays.

use motes_core::{Component, Entity, World, id};
use std::hint::black_box;

pub const ENTITIES: usize = 10_000;

type Work = Box<dyn FnMut()>;

pub struct Path {
    pub name: &'static str,
    /// Motes' instructions over those of the arrays, on x86-64 with AVX2. Lower it when a path gets faster.
    pub ratio: f64,
    pub sides: [fn() -> Work; 2],
}

pub const PATHS: &[Path] = &[
    Path { name: "a system's loop", ratio: 0.18, sides: [motes::system, arrays::system] },
    Path { name: "spawn and despawn", ratio: 4.1, sides: [motes::respawn, arrays::respawn] },
    Path { name: "get through a query", ratio: 3.0, sides: [motes::look_up, arrays::get] },
    Path { name: "get on the world", ratio: 6.2, sides: [motes::get, arrays::get_both] },
    Path { name: "add and remove", ratio: 50.0, sides: [motes::toggle, arrays::toggle] },
    Path { name: "the same, queued", ratio: 61.0, sides: [motes::queue, arrays::toggle] },
];

#[derive(Component, Clone, Copy)]
struct Position([f32; 3]);
#[derive(Component, Clone, Copy)]
struct Velocity([f32; 3]);
#[derive(Component, Clone, Copy)]
struct Fuel(f32);

const UNIT: (Position, Velocity) = (Position([1.0; 3]), Velocity([0.5; 3]));

fn advance(Position(p): &mut Position, Velocity(v): &Velocity) {
    *p = [p[0] + v[0], p[1] + v[1], p[2] + v[2]];
}

mod motes {
    use super::*;

    fn populated() -> (World, Vec<Entity>) {
        let mut world = World::new();
        let units = world.spawn_batch([UNIT].repeat(ENTITIES)).unwrap().into_owned();
        (world, units)
    }

    pub fn system() -> Work {
        let (mut world, _) = populated();
        world.system("Move").each(|(p, v): (&mut Position, &Velocity)| advance(p, v)).unwrap();
        Box::new(move || _ = world.progress(1.0))
    }

    pub fn respawn() -> Work {
        let (mut world, mut units) = populated();
        Box::new(move || {
            units.iter().for_each(|&unit| world.despawn(unit).unwrap());
            units.fill_with(|| world.spawn(UNIT).unwrap());
        })
    }

    pub fn look_up() -> Work {
        let (mut world, units) = populated();
        let mut query = world.query::<&Position>().build().unwrap();
        Box::new(move || {
            let rows = query.rows(&world).unwrap();
            black_box(units.iter().map(|&unit| rows.get(unit).unwrap().0[0]).sum::<f32>());
        })
    }

    /// Of two types, since the luck of their hashes costs one of them a few instructions.
    pub fn get() -> Work {
        let (world, units) = populated();
        Box::new(move || {
            let speed = |unit| world.get::<Velocity>(unit).unwrap().0[0];
            let both = |&unit| world.get::<Position>(unit).unwrap().0[0] + speed(unit);
            black_box(units.iter().map(both).sum::<f32>());
        })
    }

    pub fn toggle() -> Work {
        let (mut world, units) = populated();
        Box::new(move || {
            units.iter().for_each(|&unit| world.set(unit, Fuel(1.0)).unwrap());
            units.iter().for_each(|&unit| world.remove(unit, id::<Fuel>()).unwrap());
        })
    }

    pub fn queue() -> Work {
        let (mut world, units) = populated();
        Box::new(move || {
            let queued = world.defer(|commands| {
                units.iter().for_each(|&unit| commands.set(unit, Fuel(1.0)));
                units.iter().for_each(|&unit| commands.remove(unit, id::<Fuel>()));
            });
            queued.unwrap();
        })
    }
}

mod arrays {
    use super::*;

    fn populated() -> (Vec<Position>, Vec<Velocity>, Vec<usize>) {
        black_box((vec![UNIT.0; ENTITIES], vec![UNIT.1; ENTITIES], (0..ENTITIES).collect()))
    }

    pub fn system() -> Work {
        let (mut p, v, _) = populated();
        Box::new(move || p.iter_mut().zip(&v).for_each(|(p, v)| advance(p, v)))
    }

    pub fn respawn() -> Work {
        let (mut p, mut v, units) = populated();
        Box::new(move || {
            units.iter().rev().for_each(|&unit| _ = (p.swap_remove(unit), v.swap_remove(unit)));
            units.iter().for_each(|_| _ = (p.push(UNIT.0), v.push(UNIT.1)));
        })
    }

    pub fn get() -> Work {
        let (p, _, units) = populated();
        Box::new(move || _ = black_box(units.iter().map(|&unit| p[unit].0[0]).sum::<f32>()))
    }

    pub fn get_both() -> Work {
        let (p, v, units) = populated();
        Box::new(move || {
            _ = black_box(units.iter().map(|&it| p[it].0[0] + v[it].0[0]).sum::<f32>())
        })
    }

    pub fn toggle() -> Work {
        let (mut fuel, units) = (vec![None; ENTITIES], populated().2);
        Box::new(move || {
            units.iter().for_each(|&unit| fuel[unit] = Some(Fuel(1.0).0));
            black_box(&mut fuel);
            units.iter().for_each(|&unit| fuel[unit] = None);
        })
    }
}
