//! Tying an outside resource, here a voice of an audio mixer, to a component.
//!
//! `Sound` holds what an author writes, so scripts, prefabs, saves and clones can all copy it. The handle
//! is in `Voice`, which is `Local` and which none of them ever sees.

use motes::prelude::*;
use motes::reflect::json;
use motes::script::Source;
use std::collections::BTreeMap;

#[derive(Component, Reflect)]
struct Sound {
    pitch: f32,
}

#[derive(Component)]
#[motes(traits(Local, DontInherit))]
struct Voice(u32);

/// Stands in for the audio library.
#[derive(Component, Default)]
#[motes(traits(Local))]
struct Mixer {
    pitches: BTreeMap<u32, f32>,
    started: u32,
}

fn add_audio(world: &mut World) -> motes::Result<()> {
    world.set_singleton(Mixer::default())?;
    // Naming `Disabled` lets the observers see disabled entities too. Prefabs stay silent.
    let sounds = || [Term::new(id::<Sound>()), Term::new(id::<Disabled>()).optional().filter()];

    world.observer(On::Set, sounds()).name("audio.Play").run(|event| {
        let entity = event.entity();
        let Some(pitch) = event.value::<Sound>().map(|sound| sound.pitch) else { return };
        let playing = event.get::<Voice>(entity).map(|voice| voice.0);
        let Some(mixer) = event.singleton_mut::<Mixer>() else { return };
        let voice = playing.unwrap_or(mixer.started);
        mixer.pitches.insert(voice, pitch);
        if playing.is_none() {
            mixer.started += 1;
            event.commands().set(entity, Voice(voice));
        }
    })?;
    world.observer(On::Remove, sounds()).name("audio.Silence").run(|event| {
        let entity = event.entity();
        event.commands().remove(entity, id::<Voice>());
    })?;
    // However the handle goes, with its entity or with the world too, the voice stops.
    world.configure(id::<Voice>())?.on_remove(|event| {
        let voice = event.value::<Voice>().map(|voice| voice.0);
        if let Some((mixer, voice)) = event.singleton_mut::<Mixer>().zip(voice) {
            mixer.pitches.remove(&voice);
        }
    })
}

/// Checks that each sound has one voice, at its pitch, and that there is no other voice.
fn check(world: &mut World, after: &str, expected: usize) -> motes::Result<()> {
    let mut wanted = Vec::new();
    world.each(|(sound, voice, _): (&Sound, Option<&Voice>, Has<Disabled>)| {
        wanted.push((voice.expect("each sound has a voice").0, sound.pitch));
    })?;
    wanted.sort_by_key(|&(voice, _)| voice);
    let playing = world.singleton::<Mixer>().map(|mixer| Vec::from_iter(mixer.pitches.clone()));
    println!("after {after}: {playing:?}");
    assert_eq!((wanted.len(), Some(wanted)), (expected, playing));
    Ok(())
}

fn main() -> motes::Result<()> {
    let mut world = World::new();
    add_audio(&mut world)?;

    let bell = world.spawn(Sound { pitch: 1.0 })?;
    world.set_enabled(bell, false)?;
    world.set(bell, Sound { pitch: 2.0 })?;
    check(&mut world, "code", 1)?;

    let scene = Source::new("harbour", "harbour {\n gull { Sound: {pitch: 3} }\n}");
    for _ in 0..2 {
        world.run_script(&scene)?;
        check(&mut world, "a script", 2)?;
    }

    let harbour = world.lookup("harbour").expect("the script made it");
    let boat = world.spawn((Prefab, Sound { pitch: 4.0 }))?;
    world.spawn_with(&Spawn::new().parent(boat).name("horn"), Sound { pitch: 5.0 })?;
    let tug = world.spawn_with(&Spawn::new().parent(harbour).base(boat), ())?;
    check(&mut world, "a prefab", 4)?;

    let buoy = r#"{"parent": "harbour", "name": "buoy", "components": {"Sound": {"pitch": 6}}}"#;
    for _ in 0..2 {
        json::load_world(&mut world, &format!(r#"{{"results": [{buoy}]}}"#))?;
        check(&mut world, "JSON", 5)?;
    }

    let snapshot = world.snapshot()?;
    world.clone_entity(tug)?;
    check(&mut world, "a clone", 6)?;
    world.despawn(harbour)?;
    check(&mut world, "deleting the parent", 1)?;
    world.remove(bell, id::<Sound>())?;
    check(&mut world, "a removal", 0)?;
    world.restore(&snapshot)?;
    check(&mut world, "a restore", 5)
}

#[test]
fn each_sound_has_exactly_one_voice() -> motes::Result<()> {
    main()
}
