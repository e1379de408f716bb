//! Each kind of value comes back as it was.

use crate::{ENCODINGS, assert_fails, at, json, through};
use motes_core::persist::Plain;
use motes_core::{Component, Entity, Id, Reflect, World};
use motes_save::{Save, Saves};
use std::collections::{BTreeSet, HashMap};

#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
enum Mood {
    Calm = -1,
    Wild = 7,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
enum Plan {
    Idle,
    Wait(f32),
    Chase { who: Entity, then: Option<Box<Plan>> },
}

#[derive(Component, Reflect, Clone, Debug, PartialEq)]
pub(crate) struct Everything {
    wide: (u64, i64, usize),
    tiny: f64,
    letter: char,
    text: String,
    moods: Vec<Mood>,
    plans: [Plan; 3],
    maybe: Vec<Option<Option<bool>>>,
    by_name: HashMap<String, Id>,
    set: BTreeSet<i8>,
}

pub(crate) fn everything(world: &mut World) -> Everything {
    let (who, ty) = (at(world, "a,(b"), world.component::<Everything>().unwrap());
    Everything {
        wide: (u64::MAX, i64::MIN + 1, 7),
        tiny: 1.234e-12,
        letter: '語',
        text: "\"$x\"\n\0".into(),
        moods: [Mood::Wild, Mood::Calm].repeat(3),
        plans: [Plan::Idle, Plan::Wait(0.1), Plan::Chase { who, then: Some(Plan::Idle.into()) }],
        maybe: vec![None, Some(None), Some(Some(false))],
        by_name: [("x".into(), Id::pair(ty, who).auto_override()), (String::new(), Id::NULL)]
            .into(),
        set: [3, -3].into(),
    }
}

#[derive(Component, Reflect, Clone, Copy)]
struct Flat {
    single: f32,
    double: f64,
    mood: Mood,
    other: Option<Entity>,
    truth: bool,
}

#[test]
fn all_kinds_come_back() {
    for encoding in ENCODINGS {
        let (mut first, mut second) = (World::new(), World::new());
        let value = everything(&mut first);
        let entity = first.spawn(value.clone()).unwrap();
        second.component::<Everything>().unwrap();
        second.restore_save(&through(&first, encoding)).unwrap();
        assert_eq!(second.get(entity), Some(&value));
    }
}

#[test]
fn floats_come_back_bit_for_bit() {
    let singles = [0x7f80_0001, 0xffc1_2345, 0x8000_0000, 1, 0x7f80_0000, 0x15ae_43fd, 0x7f7f_ffff];
    for encoding in ENCODINGS {
        let (mut first, mut second) = (World::new(), World::new());
        second.component::<Flat>().unwrap();
        let other = first.component::<Flat>().ok();
        let double = |bits: u32| f64::from_bits(u64::from(bits) << 32 | u64::from(bits) << 29);
        let all = singles.map(|bits| {
            first
                .spawn(Flat {
                    single: f32::from_bits(bits),
                    double: double(bits),
                    mood: Mood::Calm,
                    other,
                    truth: true,
                })
                .unwrap()
        });
        second.restore_save(&through(&first, encoding)).unwrap();
        for (entity, bits) in all.into_iter().zip(singles) {
            let back = second.get::<Flat>(entity).unwrap();
            assert_eq!(
                (back.single.to_bits(), back.double.to_bits()),
                (bits, double(bits).to_bits())
            );
            assert_eq!(
                (back.mood, back.other, back.truth),
                (Mood::Calm, second.lookup("Flat"), true)
            );
        }
    }
}

#[test]
fn floats_may_have_exponents() {
    let mut world = crate::world();
    crate::place(&mut world, "a", 8.25);
    let text = json(&world);
    for (written, number) in [("2.5E0", 2.5), ("1e-7", 1e-7), ("-4.0e+3", -4000.0), ("3", 3.0)] {
        world.load(&Save::from_bytes(text.replace("8.25", written).as_bytes()).unwrap()).unwrap();
        assert_eq!(crate::position(&world, "a"), Some(number));
    }
}

#[derive(Component, Clone, Debug, PartialEq)]
pub(crate) struct Body(pub(crate) Entity, pub(crate) u64);

/// Version 2 has the mass in grams.
pub(crate) fn with_codec(world: &mut World, version: u32) {
    let encode = |body: &Body, _: &World| {
        Ok(Plain::record([
            ("$on", body.0.into()),
            ("mass", body.1.into()),
            ("raw", Plain::Bytes(vec![1, 255])),
            ("drag", 2.0f32.into()),
        ]))
    };
    let decode = move |plain: &Plain, written, _: &World| {
        plain.field("drag")?.to::<f32>()?;
        Ok(Body(
            plain.field("$on")?.to()?,
            plain.field("mass")?.to::<u64>()? * if written < version { 1000 } else { 1 },
        ))
    };
    world.register_codec("body", version, encode, decode).unwrap();
}

#[test]
fn a_codec_reads_its_earlier_versions_only() {
    for encoding in ENCODINGS {
        let [mut old, mut same, mut new] = [1, 1, 2].map(|version| {
            let mut world = World::new();
            with_codec(&mut world, version);
            world
        });
        let entity = at(&mut old, "a");
        old.set(entity, Body(entity, 1 << 54 | 1)).unwrap();
        same.restore_save(&through(&old, encoding)).unwrap();
        assert_eq!(same.digest(), old.digest());
        assert!(!new.load(&through(&old, encoding)).unwrap().exact);
        assert_eq!(new.get(entity), Some(&Body(entity, (1 << 54 | 1) * 1000)));
        assert_fails(old.load(&through(&new, encoding)), "can't read what body@2 wrote");
    }
}
