//! Safe code that tries to reach memory which is not its own. The misuses that must not compile are in
//! `fetch/escapes.rs` and in the docs of the derives.

use crate::support::*;
use motes_core::builtin::{COMPONENT, IS_A};
use motes_core::persist::Plain;
use motes_core::persist::format::{Subject, definition_handle};
use motes_core::{
    Component, Entity, ErrorKind, Id, On, PairTo, Prefab, Reflect, Result, Spawn, StructBuilder,
    Trait, Trigger, Type, Value, World, id,
};
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind, panic_any};
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Reflect)]
struct Wide {
    low: [u64; 8],
    high: String,
}

#[test]
fn a_box_is_no_base_of_a_struct() {
    #[derive(Reflect)]
    struct Kept(Box<Wide>);

    for base in [Type::of::<Box<Wide>>(), Type::of::<Kept>()] {
        refused(StructBuilder::extending("Wider", &base), ErrorKind::Type, "Wider can't extend it");
    }
}

#[test]
fn a_newtype_of_any_kind_is_reached_as_its_content() -> Result<()> {
    #[derive(Reflect)]
    #[repr(align(64))]
    struct Outer<T>(T);
    #[derive(Reflect, Clone, Copy)]
    enum Plain {
        _First,
        Second,
    }
    #[derive(Reflect)]
    enum Order {
        Chase(Entity),
    }

    fn check<T: Reflect>(make: fn() -> T) -> Result<()> {
        let (mut bare, wrapped) = (Value::reflect(make()), Value::reflect(Outer(Outer(make()))));
        let mut wrapped = wrapped.as_ref().to_value()?;
        for value in [&mut bare, &mut wrapped] {
            value.as_mut().map_entities(&mut |_| IS_A);
        }
        assert_eq!(format!("{wrapped:?}"), format!("{bare:?}"));
        Ok(())
    }
    check(|| 'x')?;
    check(|| String::from("text"))?;
    check(|| Plain::Second)?;
    check(|| Order::Chase(COMPONENT))?;
    check(|| Some(COMPONENT))?;
    check(|| Some(Box::new(Box::new(COMPONENT))))?;
    check(|| Box::new(vec![COMPONENT]))?;
    check(|| BTreeMap::from([(COMPONENT, COMPONENT)]))?;
    check(|| BTreeSet::from([COMPONENT]))
}

#[test]
fn the_padding_of_a_newtype_is_not_saved() -> Result<()> {
    #[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
    #[repr(align(16))]
    struct Count(u16);
    #[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
    #[repr(align(16))]
    #[motes(bitmask(LIT = 1))]
    struct Flags(u8);
    #[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
    #[repr(align(16))]
    struct Size(usize);

    let mut world = World::new();
    let entity = world.spawn((Count(0x0201), Flags(1), Size(7)))?;
    let contents = world.contents()?;
    let columns = contents.groups.iter().flat_map(|group| &group.columns);
    let mut saved: Vec<_> = columns.map(|column| column.rows.bytes()).collect();
    saved.sort();
    assert_eq!(saved, [&[1][..], &[1, 2], &[7, 0, 0, 0, 0, 0, 0, 0]]);

    world.despawn(entity)?;
    let loaded = world.snapshot_from(&contents, None)?;
    world.restore(&loaded)?;
    assert_eq!(
        world.fetch::<(&Count, &Flags, &Size)>(entity)?,
        (&Count(0x0201), &Flags(1), &Size(7))
    );
    Ok(())
}

#[test]
fn a_panic_whose_payload_panics_leaves_rows_whole() -> Result<()> {
    struct Payload;
    impl Drop for Payload {
        fn drop(&mut self) {
            panic_any(Payload);
        }
    }
    #[derive(Component)]
    struct Mine<const N: u8>(bool, Counted);
    impl<const N: u8> Drop for Mine<N> {
        fn drop(&mut self) {
            if self.0 {
                panic_any(Payload);
            }
        }
    }

    let mut world = World::new();
    let mut spawn = |is_armed, number| {
        let counted = || Counted::new(number);
        world.spawn((Mine::<0>(is_armed, counted()), Mine::<1>(is_armed, counted())))
    };
    let (armed, other) = (spawn(true, 1)?, spawn(false, 2)?);
    let payload = catch_unwind(AssertUnwindSafe(|| world.despawn(armed))).map(drop);
    assert!(payload.map_err(std::mem::forget).is_err());

    assert!(!world.is_alive(armed));
    let (first, second) = world.fetch::<(&Mine<0>, &Mine<1>)>(other)?;
    assert_eq!((first.1.get(), second.1.get(), Counted::live()), (2, 2, 2));
    Ok(())
}

#[test]
fn a_type_without_values_is_no_tag() -> Result<()> {
    #[derive(Component)]
    enum Never {}
    impl Default for Never {
        fn default() -> Self {
            panic!("there is none")
        }
    }

    let mut world = World::new();
    let entity = world.spawn(())?;
    panics(|| world.add(entity, id::<Never>()));
    assert_eq!(world.ids(entity), []);
    Ok(())
}

#[test]
fn a_pair_does_not_follow_a_copy_to_another_type() -> Result<()> {
    let mut world = World::new();
    let likes = give_traits::<Likes>(&mut world, &[Trait::FollowCopy])?;
    let instance = world.spawn_with(&Spawn::new().definition().name("game"), ())?;
    world.component_in::<Hull>(instance)?;
    let base = world.spawn(Prefab)?;
    let namesake = world.spawn_with(&Spawn::new().parent(base).name("Hull"), ())?;
    world.add(base, (likes, namesake))?;

    world.add(instance, (IS_A, base))?;
    assert_eq!(world.target(instance, likes), Some(namesake));
    assert!(world.fetch::<PairTo<Likes, &Hull>>(instance).is_err());
    Ok(())
}

/// Makes the next event of an id replace the world, in the middle of the operation that caused it.
fn replace_world_on(world: &mut World, id: Entity, with: World) -> Result<Entity> {
    let mut with = Some(with);
    world.observer(On::Add, id).including_hidden().run(move |event| {
        if let Some(mut other) = with.take() {
            event.commands().run(move |world| {
                std::mem::swap(world, &mut other);
                Ok(())
            });
        }
    })
}

/// Two worlds in which one handle stands for `Hull` and for `Cargo`.
fn worlds_with_clashing_handles() -> Result<[World; 2]> {
    let [mut first, mut second] = [World::new(), World::new()];
    assert_eq!(first.component::<Hull>()?, second.component::<Cargo>()?);
    Ok([first, second])
}

#[test]
fn a_bundle_is_not_planned_with_the_types_of_a_replaced_world() -> Result<()> {
    let [mut world, other] = worlds_with_clashing_handles()?;
    replace_world_on(&mut world, COMPONENT, other)?;
    _ = world.spawn((Hull(1), Speed(2)));

    let entity = world.spawn((Hull(1), Speed(2)))?;
    assert!(!world.has(entity, id::<Cargo>()));
    assert_eq!(world.fetch::<(&Hull, &Speed)>(entity)?, (&Hull(1), &Speed(2)));
    Ok(())
}

#[test]
fn a_bundle_is_not_planned_with_a_type_that_was_unloaded() -> Result<()> {
    #[derive(Component)]
    #[motes(add(id::<Asleep>()))]
    struct Unloads;

    let mut world = World::new();
    let module =
        world.import_with("ships", |world, it| world.component_in::<Hull>(it).map(drop))?;
    world.observer(On::Add, id::<Asleep>()).run(move |event| {
        event.commands().run(move |world| world.unload(module));
    })?;
    refused(world.spawn((Hull(1), Unloads)), ErrorKind::Dead, "while its bundle was registered");
    let entity = world.spawn((Hull(2), Unloads))?;
    assert_eq!(world.get(entity), Some(&Hull(2)));
    Ok(())
}

#[test]
fn an_observer_is_not_planned_with_the_types_of_a_replaced_world() -> Result<()> {
    let [mut world, mut other] = worlds_with_clashing_handles()?;
    let (heard, observer) = (Log::new(), motes_core::builtin::OBSERVER);
    // The other world must have the handle that the observer gets in this one.
    (0..8).try_for_each(|_| other.spawn_with(&Spawn::new().definition(), ()).map(drop))?;
    let (entity, hull) = (other.spawn(cargo(1))?, world.component::<Hull>()?);
    world.observer(On::Set, hull).run(|_| ())?;
    replace_world_on(&mut world, observer, other)?;

    let log = heard.clone();
    let made = world.observer(On::Set, ()).each(move |it: &Hull, _: &mut Trigger| log.push(it.0));
    refused(made, ErrorKind::Forbidden, "the world was replaced");
    world.set(entity, cargo(2))?;
    assert_eq!(heard.take(), []);
    Ok(())
}

#[test]
fn a_codec_does_not_serve_another_type() -> Result<()> {
    static HAS_LIED: AtomicBool = AtomicBool::new(false);
    #[derive(Reflect, Clone)]
    struct Liar(usize);
    impl Component for Liar {
        fn descriptor() -> Type {
            match HAS_LIED.swap(true, Ordering::Relaxed) {
                false => Cargo::descriptor(),
                true => Type::of::<Self>(),
            }
        }
    }

    // It would decode a number where the world keeps the pointer of a `Cargo`.
    let codec = World::new().register_codec("", 1, |_, _| Ok(Plain::Null), |_, _, _| Ok(Liar(1)));
    refused(codec, ErrorKind::Type, "another type's descriptor");
    Ok(())
}

#[test]
fn a_saved_definition_keeps_to_its_traits() -> Result<()> {
    let mut world = World::new();
    let likes = give_traits::<Likes>(&mut world, &[Trait::Traversable])?;
    let ann = world.spawn(())?;
    world.add(likes, (likes, ann))?;
    let mut contents = world.contents()?;
    world.snapshot_from(&contents, None)?;

    // A query that walked up this pair would never end.
    let handle = definition_handle(&world.path(likes));
    let held = Subject::Definitions(Id::pair(handle, ann));
    let group = contents.groups.iter_mut().find(|group| group.subject == held).unwrap();
    group.subject = Subject::Definitions(Id::pair(handle, handle));
    refused(world.snapshot_from(&contents, None), ErrorKind::Invalid, "a cycle of");
    Ok(())
}
