//! The worlds that inputs are read into.

use motes_core::{
    Component, Entity, Id, Reader, Reflect, Result, Rows, Spawn, Timer, World, Writer, id,
};
use motes_script::{Budget, Naming, Scripts, Source};
use std::collections::{BTreeMap, BTreeSet};

pub(crate) const SCENE: &str = include_str!("scene.flecs");
pub(crate) const DT: f32 = 1.0 / 60.0;

#[derive(Reflect, Clone, Copy)]
enum Mood {
    Calm = -1,
    Wild = 7,
}

#[derive(Reflect, Clone)]
enum Plan {
    Idle,
    Wait(f32),
    Chase { who: Entity, then: Option<Box<Plan>> },
}

/// The kinds of value that only Rust can declare.
#[derive(Component, Reflect, Clone)]
pub(crate) struct Mind {
    wide: (u64, i64, usize),
    letter: char,
    moods: Vec<Mood>,
    plans: [Plan; 3],
    maybe: Option<Option<bool>>,
    by_name: BTreeMap<String, Id>,
    set: BTreeSet<i8>,
}

#[derive(Component, Reflect, Clone)]
#[motes(traits(Sparse, CanToggle))]
pub(crate) struct Note(pub(crate) String);

#[derive(Component, Reflect, Clone, Copy)]
struct Owes(u16);

#[derive(Reflect, Clone)]
struct Reminder(Entity);

/// A world in which no script can take long.
pub(crate) fn empty() -> World {
    let (mut world, mut budget) = (World::new(), Budget::default());
    (budget.steps, budget.entities, budget.bytes) = (20_000, 200, 1 << 20);
    world.set_script_budget(budget);
    world.set_error_handler(|error| _ = error.to_string());
    world.set_script_reader(|file| match file {
        "scene.flecs" => Ok(SCENE.into()),
        _ => Err(std::io::ErrorKind::NotFound.into()),
    });
    world
}

/// A small game with each kind of state that a save holds.
pub(crate) fn new() -> World {
    let mut world = empty();
    install(&mut world).unwrap();
    world
}

fn install(world: &mut World) -> Result<()> {
    let script = world.add_script(&Source::file("scene.flecs", SCENE), Naming::Stem)?;
    assert_eq!(world.script_error(script), None);
    let who = world.lookup("heron").unwrap();
    let mind = Mind {
        wide: (u64::MAX, i64::MIN, 7),
        letter: '語',
        moods: vec![Mood::Wild, Mood::Calm],
        plans: [Plan::Idle, Plan::Wait(0.1), Plan::Chase { who, then: Some(Plan::Idle.into()) }],
        maybe: Some(None),
        by_name: [("x".into(), Id::pair(script, who))].into(),
        set: [3, -3].into(),
    };
    world.set(who, mind)?;
    world.set(who, Note("é".into()))?;
    world.add_id_range(500..600)?;
    world.component::<Owes>()?;
    world.system("Remind").timer(Timer::every(2)).run(
        |all: Rows<(Entity, &Note)>, mut reminders: Writer<Reminder>| {
            all.iter().for_each(|(entity, _)| reminders.write(Reminder(entity)));
        },
    )?;
    let heed = |reminders: Reader<Reminder>, mut all: Rows<&mut Mind>| {
        for reminder in reminders.iter() {
            all.get_mut(reminder.0).into_iter().for_each(|mind| mind.wide.2 ^= 1);
        }
    };
    world.system("Heed").timer(Timer::interval(0.025)).run(heed).map(drop)
}

/// Changes a [`new`] game in each way that a save of a level records.
pub(crate) fn play(world: &mut World) -> Result<()> {
    let [port, tug, heron, boat] =
        ["port", "port.tug", "heron", "Boat"].map(|path| world.lookup(path).unwrap());
    let skiff = world.spawn_with(&Spawn::new().name("skiff").base(boat).parent(port), ())?;
    let far = world.spawn_with(&Spawn::new().in_range(500..600), Note("far".into()))?;
    world.set_id(skiff, (id::<Owes>(), heron), Owes(3))?;
    world.set_id(skiff, (id::<Owes>(), far), Owes(4))?;
    world.toggle(far, id::<Note>(), false)?;
    world.set_alias(skiff, "small")?;
    world.set_name(tug, "tugboat")?;
    world.insert_child(port, 0, skiff)?;
    world.despawn(world.lookup("port.tugboat.mast").unwrap())?;
    (0..2).for_each(|_| _ = world.progress(DT));
    Ok(())
}
