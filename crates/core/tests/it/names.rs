//! Names, paths and look-up.

use crate::support::*;
use motes_core::builtin::{self, CHILD_OF};
use motes_core::{Entity, ErrorKind, Result, Spawn, World, id};

#[test]
fn named_roots_follow_names_parents_and_snapshots() -> Result<()> {
    let mut world = World::new();
    let [a, b, c, d] = named(&mut world, ["a", "b", "c", "d"]);
    let check = |world: &World, expected: &[Entity]| {
        assert!(world.named_roots().filter(|it| !it.is_local()).eq(expected.iter().copied()));
        assert_eq!(world.root_count(), world.children(Entity::NULL).count());
    };
    let before = world.snapshot()?;
    world.add(b, (CHILD_OF, a))?;
    world.set_name(c, "")?;
    world.despawn(d)?;
    world.spawn(())?;
    check(&world, &[a]);
    world.remove(b, (CHILD_OF, a))?;
    check(&world, &[a, b]);
    world.restore(&before)?;
    check(&world, &[a, b, c, d]);
    Ok(())
}

#[test]
fn a_name_is_any_text_and_its_path_finds_it() -> Result<()> {
    let mut world = World::new();
    let [parent] = named(&mut world, ["parent"]);
    for name in ["a.b", ".", "\\", "a\\.", "#1", "#", "#1.2", " ", "*", "naïve 船", "line\nbreak"]
    {
        for parent in [parent, Entity::NULL] {
            let entity = world.spawn_with(&Spawn::new().parent(parent).name(name), ())?;
            assert_eq!((world.name(entity), world.child(parent, name)), (Some(name), Some(entity)));
            assert_eq!(world.lookup(&world.path(entity)), Some(entity), "{name}");
        }
    }
    Ok(())
}

#[test]
fn a_name_is_unique_among_siblings() -> Result<()> {
    let mut world = World::new();
    let [a, ax, bx, ay, _] = named(&mut world, ["a", "a.x", "b.x", "a.y", "x"]);
    let attempts = [
        world.spawn_with(&Spawn::new().parent(a).name("x"), ()).map(drop),
        world.set_name(ay, "x"),
        world.add(bx, (CHILD_OF, a)),
        world.move_to(bx, a, "y"),
        world.remove(ax, (CHILD_OF, a)),
    ];
    attempts.into_iter().for_each(|attempt| refused(attempt, ErrorKind::NameTaken, "is taken"));
    assert_eq!(paths(&world, [ax, bx, ay]), ["a.x", "b.x", "a.y"]);
    Ok(())
}

#[test]
fn moving_and_renaming_are_one_step() -> Result<()> {
    let mut world = World::new();
    let [a, _, bx, _] = named(&mut world, ["a", "a.x", "b.x", "b.y"]);
    world.move_to(bx, a, "y")?;
    assert_eq!((world.lookup("a.y"), world.lookup("b.x")), (Some(bx), None));
    refused(world.move_to(a, bx, "z"), ErrorKind::Cycle, "no cycle");
    assert_eq!(world.path(bx), "a.y");
    Ok(())
}

#[test]
fn a_name_is_free_again_once_its_entity_lets_go() -> Result<()> {
    let mut world = World::new();
    let [kept] = named(&mut world, ["kept"]);
    for round in 0..2000 {
        let entity = world.spawn_with(&Spawn::new().name("a rather long name"), ())?;
        if round % 2 == 0 { world.despawn(entity)? } else { world.set_name(entity, "")? }
    }
    assert_eq!((world.lookup("a rather long name"), world.lookup("kept")), (None, Some(kept)));
    Ok(())
}

#[test]
fn creating_a_path_finds_what_exists_and_makes_the_rest() -> Result<()> {
    let mut world = World::new();
    let [sol] = named(&mut world, ["sol"]);
    let moon = world.ensure_path(Entity::NULL, "sol.earth.moon", &Spawn::new())?;
    assert_eq!(paths(&world, world.ancestors(moon, CHILD_OF)), ["sol.earth", "sol"]);
    assert_eq!(world.ensure_path(sol, "earth.moon", &Spawn::new())?, moon);
    Ok(())
}

#[test]
fn a_wrong_path_makes_nothing() {
    let mut world = World::new();
    let mut ensure = |path| world.ensure_path(Entity::NULL, path, &Spawn::new());
    for path in ["", "a.", ".a", "a..b"] {
        refused(ensure(path), ErrorKind::Invalid, "empty name");
    }
    refused(ensure("a.#9"), ErrorKind::Dead, "#9");
    assert_eq!(world.lookup("a"), None);
}

#[test]
fn look_up_starts_from_the_root_or_an_entity() {
    let mut world = World::new();
    let [sol, moon] = named(&mut world, ["sol", "sol.earth.moon"]);
    assert_eq!(world.lookup_from(sol, "earth.moon"), Some(moon));
    assert_eq!((world.lookup("earth.moon"), world.lookup_from(sol, "sol")), (None, None));
    assert_eq!(world.lookup("ChildOf"), Some(CHILD_OF));
    assert_eq!(world.lookup("flecs.pipeline.OnUpdate"), Some(builtin::ON_UPDATE));
}

#[test]
fn look_up_knows_indices() -> Result<()> {
    let mut world = World::new();
    let [sol, other] = named(&mut world, ["sol", "other"]);
    let rock = world.spawn_with(&Spawn::new().parent(sol), ())?;
    assert_eq!(world.path(rock), format!("sol.{rock}"));
    assert_eq!(world.lookup(&format!("{sol}.{rock}")), Some(rock));
    assert_eq!(world.lookup(&format!("{other}.{rock}")), None);
    assert_eq!((world.lookup("#0"), world.lookup("#4000000000")), (None, None));
    Ok(())
}

#[test]
fn an_alias_starts_a_path_and_dies_with_its_entity() -> Result<()> {
    let mut world = World::new();
    let [sol, earth, moon] = named(&mut world, ["sol", "sol.earth", "sol.earth.moon"]);
    world.set_alias(earth, "home")?;
    assert_eq!(world.lookup("home.moon"), Some(moon));
    refused(world.set_alias(sol, "home"), ErrorKind::NameTaken, "sol.earth");
    world.despawn(earth)?;
    world.spawn(())?;
    assert_eq!(world.lookup("home"), None);
    Ok(())
}

#[test]
fn a_scope_gives_new_entities_a_parent_and_ids() -> Result<()> {
    let mut world = World::new();
    let [fleet] = named(&mut world, ["fleet"]);
    let scope = Spawn::new().parent(fleet).with(id::<Asleep>()).with(id::<Hull>());
    let ships = [world.spawn_with(&scope, ())?, world.spawn_with(&scope, Hull(3))?];
    assert!(world.children(fleet).eq(ships) && world.owners(id::<Asleep>()) == ships);
    assert_eq!(ships.map(|ship| world.get(ship)), [Some(&Hull(0)), Some(&Hull(3))]);
    Ok(())
}
