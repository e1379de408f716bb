use crate::game::{self, Buttons, DT, play};
use crate::{ENCODINGS, Health, assert_fails};
use motes_core::{Value, World};
use motes_save::{Recording, Saves, SyncTest};

fn record(world: &mut World, buttons: impl Fn(u8) -> u8) -> Recording {
    let mut recording = Recording::start(world, 5).unwrap();
    (0..20).for_each(|frame| {
        recording.advance(world, DT, [Value::new(Buttons(buttons(frame)))]).unwrap()
    });
    recording
}

/// Adds a system that counts its runs outside the world.
pub(crate) fn plant_cheat(world: &mut World) {
    let mut runs = 0;
    let cheat = move |health: &mut Health| {
        runs += 1;
        health.points = runs;
    };
    world.system("rules.Cheat").each(cheat).unwrap();
}

#[test]
fn a_replay_checks_its_digests() {
    let mut first = game::new(2, 0);
    let recording = record(&mut first, |frame| frame % 3);
    assert!(first.is_in_lockstep() && !first.is_paused());
    for encoding in ENCODINGS {
        let (recording, mut second) = (
            Recording::from_bytes(&recording.to_bytes(encoding).unwrap()).unwrap(),
            game::new(7, 1),
        );
        recording.replay(&mut second).unwrap();
        assert_eq!(second.digest(), first.digest());
        plant_cheat(&mut second);
        assert_fails(recording.replay(&mut second), "differs after frame 4");
    }
    let other = record(&mut game::new(2, 0), |frame| if frame == 7 { 9 } else { frame % 3 });
    assert_eq!(
        recording.diff(&other).unwrap()[0].to_string(),
        "flecs.core.World frame 7.inputs[Buttons]: 1 -> 9"
    );
    drop(recording);
    assert!(!first.is_in_lockstep());
}

#[test]
fn kept_frames_can_be_visited_in_any_order() {
    let mut world = game::new(1, 0);
    world.keep_frames(5).unwrap();
    let digests = play(&mut world, 12);
    assert_eq!(world.kept_frames(), Some(7..=12));
    for frame in [7, 12, 9] {
        world.go_to_frame(frame).unwrap();
        assert_eq!((world.digest(), world.is_paused()), (Ok(digests[frame as usize - 1]), true));
    }
    assert_ne!(
        world.diff_snapshots(world.kept_frame(8).unwrap(), world.kept_frame(9).unwrap()).unwrap(),
        []
    );
    assert_fails(world.go_to_frame(6), "not kept; 7 to 12 are");
    world.resume();
    assert_eq!((play(&mut world, 1)[0], world.kept_frames()), (digests[9], Some(7..=10)));
}

#[test]
fn rewinding_passes_over_gaps_and_stops_at_the_oldest_frame_or_an_edit() {
    let mut world = World::new();
    world.set_fixed(motes_core::builtin::ON_UPDATE, true).unwrap();
    world.set_fixed_step(0.25, 8).unwrap();
    assert_fails(world.rewind(1), "no frames are being kept");
    world.keep_frames(3).unwrap();
    (0..5).for_each(|_| _ = world.progress(1.0));
    assert_eq!([1, 4, u64::MAX, 1].map(|ticks| world.rewind(ticks).unwrap()), [16, 12, 8, 8]);
    assert!(world.is_paused());

    world.redefine(|_| ());
    assert_eq!((world.kept_frames(), world.rewind(1)), (None, Ok(8)));
    world.resume();
    (0..2).for_each(|_| _ = world.progress(1.0));
    world.redefine(|_| ());
    (0..2).for_each(|_| _ = world.progress(1.0));
    assert_eq!((world.kept_frames(), world.rewind(100)), (Some(20..=24), Ok(20)));
}

#[test]
fn the_sync_test_names_the_system_and_the_member() {
    let (mut world, mut test) = (game::new(6, 0), SyncTest::new());
    (0..12).for_each(|_| assert!(test.advance(&mut world, DT).unwrap().is_none()));
    let mut plain = game::new(6, 1);
    (0..12).for_each(|_| _ = plain.progress(DT));
    assert_eq!(world.digest(), plain.digest());
    plant_cheat(&mut world);
    let desync = test.advance(&mut world, DT).unwrap().unwrap();
    let first = &desync.differences[0];
    assert_eq!(
        (&*desync.system, first.id.as_deref(), first.member.as_deref()),
        ("rules.Cheat", Some("Health"), Some("points"))
    );
}
