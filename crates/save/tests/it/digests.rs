use crate::{Health, Knows, Position, assert_fails, at, place, world};
use motes_core::builtin::CHILD_OF;
use motes_core::{Component, Reflect, Snapshot, Spawn, World};

fn digest(build: impl FnOnce(&mut World)) -> u64 {
    let mut world = world();
    build(&mut world);
    world.digest().unwrap()
}

#[test]
fn all_nans_are_one_but_zeroes_are_two() {
    let of = |number: f32| digest(|world| _ = place(world, "a", number));
    assert_eq!(of(f32::NAN), of(f32::from_bits(0xff80_0001)));
    assert_ne!(of(0.0), of(-0.0));
}

#[test]
fn padding_and_skipped_members_do_not_count() {
    #[derive(Component, Reflect, Clone, Copy)]
    struct Gappy(u8, #[motes(skip)] u8, u32);
    let of = |value| digest(|world| _ = world.spawn(value).unwrap());
    assert_eq!(of(Gappy(1, 2, 3)), of(Gappy(1, 9, 3)));
    assert_ne!(of(Gappy(1, 2, 3)), of(Gappy(1, 2, 4)));
}

#[test]
fn orders_and_the_free_list_count() {
    let of = |change: fn(&mut World, [motes_core::Entity; 3])| {
        digest(|world| {
            let all = ["p", "p.a", "p.b"].map(|path| place(world, path, 0.0));
            change(world, all);
        })
    };
    let mut all = [
        of(|_, _| ()),
        of(|world, [p, a, b]| world.reorder_children(p, &[b, a]).unwrap()),
        of(|world, [p, ..]| {
            world.take::<Position>(p).and_then(|it| world.set(p, it.unwrap())).unwrap()
        }),
        of(|world, _| world.spawn(()).and_then(|it| world.despawn(it)).unwrap()),
        of(|world, [_, a, _]| world.set_name(a, "c").unwrap()),
        of(|world, [_, a, b]| world.add(a, (CHILD_OF, b)).unwrap()),
        of(|world, _| world.set_singleton(Health { points: 0 }).unwrap()),
        of(|world, _| _ = world.progress(0.1)),
    ];
    all.sort_unstable();
    assert!(all.windows(2).all(|pair| pair[0] != pair[1]), "{all:?}");
}

#[test]
fn what_is_local_does_not_count() {
    let build = |world: &mut World| {
        let (a, ty) = (at(world, "a"), world.component::<Health>().unwrap());
        world.set(a, Knows { all: vec![ty] }).unwrap();
    };
    let mut other = World::new();
    other.spawn_with(&Spawn::new().local(), Position(1.0)).unwrap();
    build(&mut other);
    other.pause();
    assert_eq!(other.digest().unwrap(), digest(build));
}

#[test]
fn a_type_that_can_not_be_stored_is_named() {
    #[derive(Component, Clone)]
    struct Socket(#[expect(dead_code, reason = "it only gives the type a size")] u8);
    let mut world = world();
    world.spawn(Socket(1)).unwrap();
    assert_fails(world.digest(), "Socket can't be saved");
    assert_fails(motes_save::Saves::save(&world), "Socket can't be saved");
}

#[test]
fn warm_snapshots_restores_and_digests_allocate_nothing() {
    let (mut world, mut snapshot) = (world(), Snapshot::default());
    let (a, b) = (place(&mut world, "p.a", 1.0), place(&mut world, "p.b", 2.0));
    world.set_singleton(Health { points: 1 }).unwrap();
    world.progress(0.1);
    let mut round = || {
        world.get_mut::<Position>(a).unwrap().0 += 1.0;
        let mut counts =
            vec![allocation_counter::measure(|| world.snapshot_into(&mut snapshot).unwrap())];
        world.despawn(b).unwrap();
        world.progress(0.1);
        counts.push(allocation_counter::measure(|| world.restore(&snapshot).unwrap()));
        counts.push(allocation_counter::measure(|| _ = world.digest().unwrap()));
        counts.iter().map(|it| it.count_total).collect::<Vec<_>>()
    };
    round();
    assert_eq!(round(), [0, 0, 0]);
}
