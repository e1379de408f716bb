//! Saves, deltas and recordings.

use crate::checks::{encoding_for, survives_saving};
use crate::game::{self, DT};
use motes_core::{Snapshot, Spawn, World};
use motes_save::{Recording, Roster, Save, Saves};
use std::cell::Cell;
use twox_hash::XxHash3_64;

/// A level that each input finds as it was at first.
struct Reused {
    make: fn() -> World,
    kept: Cell<Option<(World, Snapshot)>>,
}

impl Reused {
    fn lend(&self, read: impl FnOnce(&mut World, &Snapshot)) {
        let (mut world, start) = self.kept.take().unwrap_or_else(|| {
            let mut world = (self.make)();
            let start = world.mark_level().and_then(|()| world.snapshot()).unwrap();
            (world, start)
        });
        read(&mut world, &start);
        // It is refused once a script has defined a template again.
        self.kept.set(world.restore(&start).is_ok().then_some((world, start)));
    }
}

fn edited_game() -> World {
    let mut world = game::new();
    world.spawn_with(&Spawn::new().name("statue"), ()).unwrap();
    world.despawn(world.lookup("Likes").unwrap()).unwrap();
    world
}

thread_local! {
    static LEVEL: Reused = Reused { make: game::new, kept: Cell::new(None) };
    static EDITED_LEVEL: Reused = Reused { make: edited_game, kept: Cell::new(None) };
}

/// A binary file with its length and checksum made right, so that damage reaches the decoder.
fn resealed(input: &[u8]) -> Vec<u8> {
    let mut file = input.to_vec();
    if file.len() >= 24 && file[0] == 0x89 {
        file[8..16].copy_from_slice(&(input.len() as u64).to_le_bytes());
        let (sealed, checksum) = file.split_last_chunk_mut().unwrap();
        *checksum = XxHash3_64::oneshot(sealed).to_le_bytes();
    }
    file
}

/// A save in either encoding, loaded into its own level and into an edited one.
pub fn save(input: &[u8]) {
    let Ok(save) = Save::from_bytes(&resealed(input)) else { return };
    let encoding = encoding_for(input);
    _ = save.to_bytes(encoding);
    _ = save.remap(None, &Roster::of(&save));
    for level in [&LEVEL, &EDITED_LEVEL] {
        level.with(|level| {
            level.lend(|world, _| {
                let before = world.digest();
                if world.load(&save).is_err() {
                    _ = world.diff(&save);
                    return assert_eq!(world.digest(), before, "a refused save changes the world");
                }
                goes_on(world, input);
            })
        });
    }
}

/// What was loaded is a world like any other.
fn goes_on(world: &mut World, input: &[u8]) {
    survives_saving(world, encoding_for(input));
    // These make the scene's statements run again, and release what they own.
    if let Some((port, position)) = world.lookup("port").zip(world.lookup("Position")) {
        _ = motes_reflect::json::assign(world, port, position, r#"{"x":9}"#);
        world.progress(DT);
        _ = world.despawn(port);
    }
    world.progress(DT);
    _ = world.spawn(());
}

/// A delta from the level. The digest of its base is made right too.
pub fn delta(input: &[u8]) {
    LEVEL.with(|level| {
        level.lend(|world, base| {
            let (before, mut delta) = (world.digest().unwrap(), input.to_vec());
            delta
                .get_mut(16..24)
                .into_iter()
                .for_each(|it| it.copy_from_slice(&before.to_le_bytes()));
            let applied = world.apply_delta(base, &resealed(&delta));
            assert_eq!(world.digest(), Ok(before), "reading a delta changes the world");
            let Ok(snapshot) = applied else { return };
            let again = world.delta(base, &snapshot).expect("a snapshot has a delta");
            let again = world.apply_delta(base, &again).expect("a world takes its own delta");
            assert_eq!(world.digest_of(&again), world.digest_of(&snapshot));
            world.restore(&snapshot).expect("a delta's snapshot can be restored");
            goes_on(world, input);
        })
    });
}

/// A recording in either encoding.
pub fn recording(input: &[u8]) {
    let file = resealed(input);
    Recording::is_in(&file);
    let Ok(recording) = Recording::from_bytes(&file) else { return };
    LEVEL.with(|level| {
        level.lend(|world, _| {
            let written = recording.to_bytes(encoding_for(input));
            if recording.replay(world).is_err() {
                return drop(recording.diff(&recording));
            }
            let digest = world.digest();
            let read = Recording::from_bytes(&written.expect("a recording can be written"));
            read.expect("a recording can be read").replay(world).expect("it plays again");
            assert_eq!(world.digest(), digest, "a recording plays another game");
        })
    });
}
