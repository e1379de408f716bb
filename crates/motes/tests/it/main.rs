//! What the facade adds: a main loop, and scripts from disk.

#![cfg(feature = "script")]

mod fixed_step;
#[cfg(feature = "save")]
mod killed_saves;
#[cfg(feature = "shell")]
mod limits;
#[cfg(feature = "shell")]
mod resources;
#[cfg(feature = "script")]
mod rust_types;
#[cfg(feature = "save")]
mod save_files;
#[cfg(feature = "watch")]
mod watch;

use motes::prelude::*;

#[derive(Component, Reflect, Debug, PartialEq)]
struct Fuel {
    litres: f32,
}

#[test]
fn run_gives_frames_of_one_length_until_the_world_quits() -> motes::Result<()> {
    let mut world = World::new();
    world.system("Stop").immediate(|world: &mut World| {
        if world.time().frame == 3 {
            world.quit();
        }
    })?;
    world.run(1024.0)?;
    assert_eq!((world.time().frame, world.time().total), (3, 3.0 / 1024.0));
    Ok(())
}

#[test]
fn a_frame_rate_that_makes_no_sense_is_refused() {
    for fps in [0.0, -60.0, 1e-30, f32::NAN, f32::INFINITY] {
        let error = World::new().run(fps).unwrap_err();
        assert!(error.to_string().contains("frame rate"), "{error}");
    }
}

#[test]
fn a_loaded_script_uses_rust_types_and_includes_its_neighbours() -> motes::Result<()> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("port.flecs"), "include tug.flecs\n").unwrap();
    std::fs::write(folder.path().join("tug.flecs"), "tug { Fuel: {40} }\n").unwrap();
    let mut world = World::new();
    world.component::<Fuel>()?;
    let script = world.load_script(folder.path().join("port.flecs"))?;
    assert!(world.name(script).unwrap().ends_with("port.flecs"));
    assert_eq!(world.get(world.lookup("tug").unwrap()), Some(&Fuel { litres: 40.0 }));
    Ok(())
}

#[test]
fn a_missing_or_wrong_script_is_an_error_that_names_the_place() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("port.flecs");
    let error = || World::new().load_script(&file).unwrap_err().to_string();
    assert!(error().contains("port.flecs"));
    std::fs::write(&file, "tug {\n  Fuel: {40}\n}\n").unwrap();
    assert!(error().contains("port.flecs:2:3: "), "{}", error());
}
