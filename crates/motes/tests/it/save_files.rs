//! Saves on disk.

use crate::Fuel;
use motes::prelude::*;
use motes::{ErrorKind, Result};
use std::fs;
use std::path::Path;

fn world(litres: f32) -> Result<World> {
    let mut world = World::new();
    world.spawn_with(&Spawn::new().name("tug"), Fuel { litres })?;
    Ok(world)
}

fn litres_in(file: &Path) -> Result<f32> {
    let mut world = world(0.0)?;
    world.load_file(file)?;
    Ok(world.get::<Fuel>(world.lookup("tug").unwrap()).unwrap().litres)
}

#[track_caller]
fn assert_is_alone_and_whole(file: &Path) {
    assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
    assert_eq!(litres_in(file), Ok(40.0));
}

#[test]
fn a_file_is_replaced_in_the_encoding_of_its_name() -> Result<()> {
    for (name, is_json) in [("quick.json", true), ("quick.save", false), ("på sjön", false)] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join(name);
        world(1.0)?.save_file(&file)?;
        world(40.0)?.save_file(&file)?;
        let parsed = serde_json::from_slice::<serde_json::Value>(&fs::read(&file).unwrap());
        assert_eq!(parsed.is_ok(), is_json, "{name}");
        assert_is_alone_and_whole(&file);
    }
    Ok(())
}

#[test]
fn a_missing_or_damaged_file_is_named_and_changes_nothing() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    for name in ["quick.save", "quick.json"] {
        let (file, mut playing) = (folder.path().join(name), world(7.0)?);
        let digest = playing.digest()?;
        assert_eq!(playing.load_file(&file).unwrap_err().kind(), ErrorKind::Missing);

        world(40.0)?.save_file(&file)?;
        let whole = fs::read(&file).unwrap();
        for damaged in [&whole[..whole.len() / 2], b"", b"GIF89a"] {
            fs::write(&file, damaged).unwrap();
            let error = playing.load_file(&file).unwrap_err();
            assert!(error.to_string().contains(name), "{error}");
        }
        assert_eq!(playing.digest()?, digest);
    }
    Ok(())
}

#[test]
fn a_refused_save_leaves_the_earlier_file() -> Result<()> {
    #[derive(Component)]
    struct Socket(#[expect(dead_code)] u8);

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("quick.save");
    world(40.0)?.save_file(&file)?;
    let refusal = |world: &World, path: &Path| world.save_file(path).unwrap_err().to_string();

    let mut later = world(1.0)?;
    assert!(refusal(&later, &folder.path().join("nowhere/quick.save")).contains("nowhere"));
    assert!(refusal(&later, &file.join("quick.save")).contains("quick.save"));
    let socket = later.spawn(Socket(1))?;
    assert!(refusal(&later, &file).contains("Socket"));
    later.despawn(socket)?;

    let mut permissions = fs::metadata(&file).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&file, permissions).unwrap();
    assert!(refusal(&later, &file).contains("read-only"));
    assert_is_alone_and_whole(&file);
    Ok(())
}

/// A limit on the size of files stands in for a full disk. It binds a whole process, so the test
/// starts itself again under one.
#[cfg(unix)]
#[test]
fn a_write_that_fails_halfway_leaves_the_earlier_file() -> Result<()> {
    const TEST: &str = "save_files::a_write_that_fails_halfway_leaves_the_earlier_file";
    if let Some(file) = std::env::var_os("LIMITED_SAVE") {
        let mut large = world(1.0)?;
        large.spawn_batch((0..10_000).map(|n| Fuel { litres: n as f32 }))?;
        println!("{}", large.save_file(file).unwrap_err());
        return Ok(());
    }

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("quick.save");
    world(40.0)?.save_file(&file)?;
    let limited = |script: &str| {
        let mut command = std::process::Command::new("sh");
        command.args(["-c", script]).arg(std::env::current_exe().unwrap());
        command.args(["--exact", "--nocapture", TEST]).env("LIMITED_SAVE", &file).output().unwrap()
    };

    let failed = limited(r#"trap "" XFSZ; ulimit -f 8; exec "$0" "$@""#);
    assert!(String::from_utf8_lossy(&failed.stdout).contains("quick.save: "), "{failed:?}");
    assert_is_alone_and_whole(&file);

    // Unless it is ignored, the limit's signal ends the process in the middle of the write.
    let crashed = limited(r#"ulimit -c 0; ulimit -f 8; exec "$0" "$@""#);
    assert_eq!(crashed.status.code(), None, "{crashed:?}");
    assert_eq!(litres_in(&file), Ok(40.0));
    Ok(())
}

#[test]
fn a_save_fits_a_game_that_is_installed_in_another_folder() -> Result<()> {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [mut here, mut there] = folders.each_ref().map(|folder| {
        let (mut world, file) = (World::new(), folder.path().join("level.flecs"));
        fs::write(&file, "level { tug {} }").unwrap();
        world.load_script(file).and_then(|_| world.mark_level()).unwrap();
        world
    });
    here.spawn(())?;
    assert!(there.load(&here.save()?)?.exact);
    assert_eq!(there.digest()?, here.digest()?);
    Ok(())
}
