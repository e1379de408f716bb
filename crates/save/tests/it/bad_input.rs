use crate::game::{self, Dice};
use crate::{ENCODINGS, assert_fails, json, place, world};
use motes_core::World;
use motes_core::persist::format::definition_handle;
use motes_save::{Encoding, Save, Saves};
use motes_script::{Naming, Scripts, Source};

fn family() -> World {
    let mut world = world();
    for path in ["p", "p.a", "p.b", "p.a.c"] {
        place(&mut world, path, 1.5);
    }
    world
}

#[track_caller]
fn refuses(bytes: impl AsRef<[u8]>, cause: &str) {
    let mut world = world();
    place(&mut world, "stays", 1.0);
    let before = world.digest();
    assert_fails(Save::from_bytes(bytes.as_ref()).and_then(|save| world.load(&save)), cause);
    assert_eq!(world.digest(), before);
}

#[test]
fn a_file_that_is_cut_off_foreign_or_newer_says_so() {
    for encoding in ENCODINGS {
        let bytes = family().save().unwrap().to_bytes(encoding).unwrap();
        (0..bytes.len() - 1)
            .for_each(|end| assert_fails(Save::from_bytes(&bytes[..end]), "cut off"));
    }
    let mut bytes = family().save().unwrap().to_bytes(Encoding::Binary).unwrap();
    bytes[30] ^= 4;
    refuses(&bytes, "checksum");
    bytes[7] = 2;
    refuses(&bytes, "newer format");
    refuses(json(&family()).replacen("\"version\": 1", "\"version\": 2", 1), "newer format");
    refuses(
        json(&family()).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
        "UTF-16",
    );
    for foreign in
        [&b"\x89PNG\r\n\x1a\n and what follows it"[..], b"{\"results\": []}", b"[1]", b"hello"]
    {
        refuses(foreign, "not a save");
    }
    refuses(format!("{{\"a\":{}", "[".repeat(100_000)), "nests more than");
}

#[test]
fn what_no_world_could_hold_is_refused() {
    let text = json(&family());
    for (old, new, cause) in [
        (r#""name":"p","#, r#""name":"p","tags":["(flecs.core.ChildOf,#4)"],"#, "cycle"),
        (r#""name":"b""#, r#""name":"a""#, "`a` occurs twice"),
        (r#""name":"p""#, r#""name":"flecs""#, "definition flecs"),
        (r#""3": {"#, r#""2": {"#, "occurs twice"),
        (
            r#"["(flecs.core.ChildOf,#2)"]"#,
            r#"["(flecs.core.ChildOf,#9)"]"#,
            "#9, which is not alive",
        ),
        (
            r#"["(flecs.core.ChildOf,#2)"]"#,
            r#"["(flecs.core.ChildOf,#2)","(flecs.core.ChildOf,#3)"]"#,
            "exclusive",
        ),
        (r#""unused":"#, r##""free":["#2v1"],"unused":"##, "free lists"),
        (r#"[[5,"#, r#"[[1000000000,"#, "more indices"),
        ("1.5", "true", "entities: 1: values: Position: expected a float"),
    ] {
        assert!(text.contains(old), "{old} in {text}");
        refuses(text.replacen(old, new, 1), cause);
    }
}

#[test]
fn an_editor_s_changes_do_no_harm() {
    let mut world = game::new(3, 0);
    world.mark_level().unwrap();
    game::play(&mut world, 30);
    let sorted: serde_json::Value = serde_json::from_str(&json(&world)).unwrap();
    let text = format!("\u{feff}{sorted:#}").replace('\n', "\r\n").replace("  ", "\t");
    let mut other = game::new(3, 1);
    assert!(other.load(&Save::from_bytes(text.as_bytes()).unwrap()).unwrap().exact);
    assert_eq!(game::play(&mut other, 5), game::play(&mut world, 5));
}

/// With the checksum made right, so that the damage reaches what is behind it.
#[test]
fn damage_is_refused_or_gives_a_sound_world() {
    let mut played = game::new(4, 0);
    played.mark_level().unwrap();
    game::play(&mut played, 25);
    let (bytes, mut dice) = (played.save().unwrap().to_bytes(Encoding::Binary).unwrap(), Dice(1));
    let mut edited = game::new(4, 1);
    place(&mut edited, "statue", 0.0);
    edited.mark_level().unwrap();
    let (mut worlds, mut refused) = ([played, edited], 0);
    for round in 0..200 {
        let (mut bytes, world) =
            (bytes[..bytes.len() - 8].to_vec(), &mut worlds[usize::from(round % 4 == 0)]);
        let at = 16 + dice.roll(bytes.len() - 16);
        bytes[at] = [bytes[at].wrapping_add(1), bytes[at].wrapping_sub(1), 0, 0xff][dice.roll(4)];
        bytes.extend(twox_hash::XxHash3_64::oneshot(&bytes).to_le_bytes());
        let before = world.digest();
        match Save::from_bytes(&bytes).and_then(|save| world.load(&save)) {
            Ok(_) => world.restore_save(&world.save().unwrap()).unwrap(),
            Err(_) => {
                refused += 1;
                assert_eq!(world.digest(), before, "round {round}");
            }
        }
    }
    assert!((20..200).contains(&refused), "{refused}");
}

/// The world's binary save, with the last `old` replaced and the checksum made right.
fn forged(world: &World, old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut bytes = world.save().unwrap().to_bytes(Encoding::Binary).unwrap();
    bytes.truncate(bytes.len() - 8);
    let at = bytes.windows(old.len()).rposition(|it| it == old).unwrap();
    bytes[at..][..old.len()].copy_from_slice(new);
    bytes.extend(twox_hash::XxHash3_64::oneshot(&bytes).to_le_bytes());
    bytes
}

#[test]
fn two_types_of_one_name_are_refused() {
    let mut world = family();
    world.spawn((crate::Health { points: 1 }, crate::Knows { all: Vec::new() })).unwrap();
    let bytes = forged(&world, b"Health\x01\x01\x06points", b"entity\x01\x01\x06points");
    refuses(bytes, "two types have the name `entity`");
}

#[test]
fn state_for_an_unlisted_definition_is_not_dropped_in_silence() {
    let mut world = game::new(3, 0);
    game::play(&mut world, 1);
    let [old, new] = ["Hurt", "Heal"].map(|path| definition_handle(path).to_bits().to_le_bytes());
    let save = Save::from_bytes(&forged(&world, &old, &new)).unwrap();
    assert_fails(world.restore_save(&save), "a definition that has no path");
    let report = world.load(&save).unwrap();
    assert!(!report.exact && report.notes[0].contains("has no path"), "{report:?}");
}

#[test]
fn a_world_takes_its_own_save_after_a_template_has_lost_a_type() {
    let scene = "struct Glow(watts: f32)\ntemplate Lamp {\nprop size: i32 = 1\nbulb { Glow: {size} }\n}\nporch { Lamp }";
    let mut world = crate::world();
    world.add_script(&Source::new("scene", scene), Naming::Stem).unwrap();
    world.mark_level().unwrap();
    let text = json(&world);
    let (before, captures) = text.split_at(text.find("\"captures\"").unwrap());
    let text = format!("{before}{}", captures.replacen("\"Glow\"", "\"Gone\"", 1));
    assert!(!world.load(&Save::from_bytes(text.as_bytes()).unwrap()).unwrap().exact);
    _ = world.run_script(&Source::new("more", "porch { Lamp: {3} }"));
    let digest = world.digest();
    world.restore_save(&world.save().unwrap()).unwrap();
    assert_eq!(world.digest(), digest);
}
