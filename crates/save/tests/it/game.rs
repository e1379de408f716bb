//! A game of chance that uses each kind of state.

use crate::{Angry, Health, Hunts, Knows, Position};
use motes_core::builtin::{CHILD_OF, EXCLUSIVE, PREFAB};
use motes_core::{
    Component, Entity, Private, Reader, Reflect, Result, Spawn, Timer, World, Writer, id,
};
use motes_script::input::{Input, MouseEvent};
use motes_script::{Naming, Scripts, Source};

pub(crate) const DT: f32 = 1.0 / 60.0;

const SCENE: &str = "
template Lamp {
  prop size: i32 = 1
  mut wakes = 0
  for i in 0..size { \"bulb_{i}\" { Position: {i + wakes} } }
  async { for i in 0..50 { await flecs.script.on.click(this); wakes = wakes + 1 } }
}
dial { Health: {1} }
needle { Position: {dial[Health].points} }
porch { Lamp: {2} }
";

#[derive(Component, Reflect, Clone, Copy)]
pub(crate) struct Dice(pub(crate) u64);

impl Dice {
    pub(crate) fn roll(&mut self, sides: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * sides as u64) >> 32) as usize
    }
}

/// The players' input.
#[derive(Component, Reflect, Clone, Copy)]
pub(crate) struct Buttons(pub(crate) u8);

#[derive(Component, Reflect, Clone)]
#[motes(traits(Sparse, CanToggle))]
struct Note(String);

#[derive(Component, Reflect, Clone, Copy)]
struct Owes(u16);

#[derive(Component, Reflect, Clone, Copy)]
struct Pawn;

#[derive(Reflect, Clone)]
struct Hit(Entity);

#[derive(Reflect, Clone, Default)]
struct Count(i32);

/// The game, with its types registered in an order that `shuffle` decides.
pub(crate) fn new(seed: u64, shuffle: u64) -> World {
    let (mut world, mut dice) = (World::new(), Dice(shuffle));
    let mut types: Vec<fn(&mut World) -> Result<Entity>> = vec![
        World::component::<Position>,
        World::component::<Health>,
        World::component::<Knows>,
        World::component::<Angry>,
        World::component::<Hunts>,
        World::component::<Dice>,
        World::component::<Buttons>,
        World::component::<Note>,
        World::component::<Owes>,
        World::component::<Pawn>,
    ];
    while !types.is_empty() {
        types.swap_remove(dice.roll(types.len()))(&mut world).unwrap();
        (dice.roll(2) == 0).then(|| world.spawn_with(&Spawn::new().local(), ()).unwrap());
    }
    install(&mut world, seed).unwrap();
    world.set_error_handler(|error| panic!("{error}"));
    world
}

fn install(world: &mut World, seed: u64) -> Result<()> {
    world.set_singleton(Dice(seed))?;
    world.set_singleton(Buttons(0))?;
    let script = world.add_script(&Source::new("scene.flecs", SCENE), Naming::Stem)?;
    assert_eq!(world.script_error(script), None);
    let base = world.spawn_with(&Spawn::new().name("Orc").with(PREFAB), Health { points: 9 })?;
    world.spawn_with(&Spawn::new().name("axe").parent(base), Position(1.0))?;
    world.spawn_with(&Spawn::new().name("Follows").with(EXCLUSIVE), ())?;
    world.add_id_range(500..600)?;

    world.system("Hurt").timer(Timer::every(3)).run(
        |hits: Reader<Hit>, mut all: motes_core::Rows<&mut Health>| {
            hits.iter()
                .for_each(|hit| all.get_mut(hit.0).into_iter().for_each(|it| it.points -= 1));
        },
    )?;
    world.system("Drift").each(|at: &mut Position, dice: &mut Dice, buttons: &Buttons| {
        at.0 += dice.roll(3 + usize::from(buttons.0)) as f32 / 3.0;
    })?;
    let strike = |angry: motes_core::Rows<(Entity, &Pawn)>,
                  mut hits: Writer<Hit>,
                  mut count: Private<Count>| {
        count.0 += 1;
        angry.iter().skip(count.0 as usize % 4).take(2).for_each(|(pawn, _)| hits.write(Hit(pawn)));
    };
    world.system("Strike").timer(Timer::interval(0.025)).run(strike)?;
    let meddle = |mut commands: motes_core::Commands| {
        commands.run(|world| Ok((0..3).for_each(|_| _ = meddle(world))))
    };
    world.system("Meddle").run(meddle).map(drop)
}

/// One random operation, which may well be refused.
fn meddle(world: &mut World) -> Result<()> {
    let (pawns, buttons) = (world.owners(id::<Pawn>()), world.singleton::<Buttons>().unwrap().0);
    let dice = world.singleton_mut::<Dice>().unwrap();
    let [a, b] = [(); 2].map(|()| pawns.get(dice.roll(pawns.len())).copied().unwrap_or_default());
    let (what, n) = (dice.roll(22), dice.roll(4) + usize::from(buttons));
    let named = |path| world.lookup(path).unwrap();
    let (orc, follows, lamp, dial, drift) =
        (named("Orc"), named("Follows"), named("Lamp"), named("dial"), named("Drift"));
    match what {
        0 | 1 if pawns.len() < 20 => world.spawn((Pawn, Position(n as f32))).map(drop),
        2 if pawns.len() < 20 => {
            world.spawn_with(&Spawn::new().base(orc).parent(a), Pawn).map(drop)
        }
        3 if pawns.len() < 20 => world.spawn_with(&Spawn::new().in_range(500..600), Pawn).map(drop),
        0..=4 => world.despawn(a),
        5 => world.add(a, (CHILD_OF, b)),
        6 => world.set_name(a, &format!("pawn.{n}")),
        7 => world.add(a, (id::<Hunts>(), b)),
        8 | 9 => world.set_id(a, (id::<Owes>(), b), Owes(n as u16)),
        10 => world.add(a, (follows, b)),
        11 => world.set(a, Knows { all: vec![b, lamp, a] }),
        12 => world.set(a, Note("é".repeat(n))),
        13 => world.toggle(a, id::<Note>(), n < 2),
        14 => world.add(a, id::<Angry>()),
        15 => world.remove(a, id::<Position>()),
        16 => world.add(a, lamp),
        17 => world.set(dial, Health { points: n as i32 }),
        18 => world.set_enabled(drift, n > 0),
        19 => world.add(a, b),
        20 => world.set_alias(a, &format!("alias{n}")),
        _ => world.parent(a).map_or(Ok(()), |parent| world.insert_child(parent, 0, a)),
    }
}

pub(crate) fn play(world: &mut World, frames: usize) -> Vec<u64> {
    let frame = |_| {
        let mut event = MouseEvent::default();
        event.target = world.lookup("porch").unwrap();
        event.buttons = (world.time().frame % 4 == 1).into();
        world.send_mouse(event);
        world.progress(DT);
        world.digest().unwrap()
    };
    (0..frames).map(frame).collect()
}
