//! Observers of several terms, and of terms that look beyond the entity.

use crate::support::*;
use motes_core::builtin::{CHILD_OF, IS_A, MODULE, WILDCARD};
use motes_core::{Changed, Entity, ErrorKind, Of, On, Prefab, Result, Spawn, Term, Trait, Trigger};
use motes_core::{Observed, Up, Variable, World, id, var};

/// Logs all three events.
fn watch(world: &mut World, of: impl Observed) -> Result<Log> {
    let log = Log::new();
    world.observer(On::Add, of).on(On::Set).on(On::Remove).run(log.events("")).map(|_| log)
}

fn hull() -> Term {
    Term::new(id::<Hull>())
}

fn instance(world: &mut World, base: Entity, name: &str) -> Result<Entity> {
    world.spawn_with(&Spawn::new().base(base).name(name), ())
}

#[test]
fn each_term_triggers_once_the_entity_matches_them_all() -> Result<()> {
    in_each_storage(|world| {
        let log = watch(world, [hull(), Term::new(id::<Speed>())])?;
        let ship = world.spawn(Hull(1))?;
        world.set(ship, Speed(1))?;
        world.set(ship, Hull(2))?;
        world.remove(ship, id::<Hull>())?;
        world.remove(ship, id::<Speed>())?;
        assert_eq!(
            log.take(),
            ["Add #1 Speed", "Set #1 Speed", "Set #1 Hull=2", "Remove #1 Hull=2"]
        );
        Ok(())
    })
}

#[test]
fn ids_that_come_or_go_together_are_one_event() -> Result<()> {
    in_each_storage(|world| {
        let log = watch(world, [hull(), Term::new(id::<Speed>())])?;
        let ship = world.spawn((Hull(1), Speed(1)))?;
        world.despawn(ship)?;
        let kinds: Vec<_> = log.take().iter().map(|line| line[..3].to_owned()).collect();
        assert_eq!(kinds, ["Add", "Set", "Rem"]);
        Ok(())
    })
}

#[test]
fn a_filter_must_hold_but_never_triggers() -> Result<()> {
    in_each_storage(|world| {
        let log = watch(world, [hull(), Term::new(id::<Asleep>()).filter()])?;
        let ship = world.spawn(Hull(1))?;
        world.add(ship, id::<Asleep>())?;
        world.set(ship, Hull(2))?;
        world.remove(ship, id::<Asleep>())?;
        assert_eq!(log.take(), ["Set #1 Hull=2"]);
        refused(watch(world, hull().filter()), ErrorKind::Invalid, "never run");
        refused(watch(world, hull().changed()), ErrorKind::Invalid, "no filter");
        let changes = world.observer(On::Set, ()).each(|_: Changed<Hull>, _: &mut Trigger| {});
        refused(changes, ErrorKind::Invalid, "no filter");
        Ok(())
    })
}

#[test]
fn under_not_adding_and_removing_change_places() -> Result<()> {
    in_each_storage(|world| {
        let log = watch(world, [hull().filter(), Term::new(id::<Asleep>()).not()])?;
        let ship = world.spawn((Hull(1), Asleep))?;
        assert!(log.take().is_empty());
        world.remove(ship, id::<Asleep>())?;
        world.add(ship, id::<Asleep>())?;
        world.despawn(ship)?;
        assert_eq!(log.take(), ["Add #1 Asleep", "Set #1 Asleep", "Remove #1 Asleep"]);
        Ok(())
    })
}

#[test]
fn each_alternative_and_an_optional_term_trigger() -> Result<()> {
    in_each_storage(|world| {
        let log = Log::new();
        let terms = [hull().or(Term::new(id::<Speed>())), Term::new(id::<Asleep>()).optional()];
        world.observer(On::Add, terms).run(log.events(""))?;
        let ship = world.spawn(Hull(1))?;
        world.set(ship, Speed(1))?;
        world.add(ship, id::<Asleep>())?;
        world.spawn(Asleep)?;
        assert_eq!(log.take(), ["Add #1 Hull=1", "Add #1 Speed", "Add #1 Asleep"]);
        Ok(())
    })
}

#[test]
fn an_inherited_value_reaches_each_entity_that_sees_it() -> Result<()> {
    in_each_storage(|world| {
        give_traits::<Hull>(world, &[Trait::Inherit])?;
        let base = world.spawn(Prefab)?;
        let variant = world.spawn_with(&Spawn::new().base(base), Prefab)?;
        instance(world, variant, "far")?;
        let own = instance(world, base, "own")?;
        world.set(own, Hull(9))?;
        let log = watch(world, id::<Hull>())?;
        world.set(base, Hull(1))?;
        world.set(base, Hull(2))?;
        world.remove(base, id::<Hull>())?;
        assert_eq!(
            log.take(),
            ["Add far Hull=1", "Set far Hull=1", "Set far Hull=2", "Remove far Hull=2"]
        );
        Ok(())
    })
}

#[test]
fn a_link_to_a_base_and_an_override_send_events() -> Result<()> {
    in_each_storage(|world| {
        give_traits::<Hull>(world, &[Trait::Inherit])?;
        let (log, base) = (watch(world, id::<Hull>())?, world.spawn((Prefab, Hull(1)))?);
        let ship = instance(world, base, "ship")?;
        assert_eq!(log.take(), ["Add ship Hull=1", "Set ship Hull=1"]);
        world.set(ship, Hull(5))?;
        assert_eq!(log.take(), ["Add ship Hull=5", "Set ship Hull=5"]);
        world.remove(ship, id::<Hull>())?;
        assert_eq!(log.take(), ["Remove ship Hull=5", "Set ship Hull=1"]);
        world.remove(ship, (IS_A, base))?;
        assert_eq!(log.take(), ["Remove ship Hull=1"]);
        Ok(())
    })
}

#[test]
fn an_instance_hears_once_that_its_base_is_deleted_or_the_world_dropped() -> Result<()> {
    let log = Log::new();
    in_each_storage(|world| {
        // The trait comes after the observer, which must follow it.
        world.observer(On::Remove, id::<Hull>()).run(log.events(""))?;
        give_traits::<Hull>(world, &[Trait::Inherit])?;
        let bases = [world.spawn((Prefab, Hull(1)))?, world.spawn((Prefab, Hull(2)))?];
        instance(world, bases[0], "a")?;
        instance(world, bases[1], "b")?;
        world.despawn(bases[0])
    })?;
    assert_eq!(log.take(), ["Remove a Hull=1", "Remove b Hull=2"].repeat(4));
    Ok(())
}

#[test]
fn changing_a_prefab_runs_an_observer_once_for_each_instance() -> Result<()> {
    in_each_storage(|world| {
        give_traits::<Hull>(world, &[Trait::Inherit])?;
        let (base, [parent]) = (world.spawn((Prefab, Hull(1)))?, named(world, ["p"]));
        let how = Spawn::new().base(base);
        world.spawn_with(&how.clone().name("a"), Speed(1))?;
        world.spawn_with(&how.clone().name("b").parent(parent), Speed(1))?;
        world.spawn_with(&how.name("c"), (Speed(1), Asleep))?;
        let log = watch(world, [hull(), Term::new(id::<Speed>())])?;
        world.set(base, Hull(2))?;
        let mut events = log.take();
        events.sort();
        assert_eq!(events, ["Set a Hull=2", "Set c Hull=2", "Set p.b Hull=2"]);
        Ok(())
    })
}

#[test]
fn an_ancestors_value_reaches_those_below_until_a_nearer_one_hides_it() -> Result<()> {
    in_each_storage(|world| {
        let [a, b, _] = named(world, ["a", "a.b", "a.b.c"]);
        let log = Log::new();
        world.observer(On::Set, hull().up(CHILD_OF)).run(log.events(""))?;
        world.set(a, Hull(1))?;
        assert_eq!(log.take(), ["Set a.b Hull=1", "Set a.b.c Hull=1"]);
        world.set(b, Hull(2))?;
        world.set(a, Hull(3))?;
        world.remove(b, id::<Hull>())?;
        assert_eq!(log.take(), ["Set a.b.c Hull=2", "Set a.b Hull=3", "Set a.b.c Hull=3"]);
        Ok(())
    })
}

#[test]
fn moving_a_subtree_cuts_one_link_and_makes_another() -> Result<()> {
    in_each_storage(|world| {
        let [old, new, ship, _] = named(world, ["old", "new", "old.s", "old.s.g"]);
        world.set(old, Hull(1))?;
        world.set(new, Hull(2))?;
        let log = Log::new();
        world.observer(On::Add, hull().up(CHILD_OF)).on(On::Remove).run(log.events(""))?;
        world.add(ship, (CHILD_OF, new))?;
        let moved = [
            "Remove old.s Hull=1",
            "Remove old.s.g Hull=1",
            "Add new.s Hull=2",
            "Add new.s.g Hull=2",
        ];
        assert_eq!(log.take(), moved);
        world.despawn(new)?;
        assert_eq!(log.take(), ["Remove new.s.g Hull=2", "Remove new.s Hull=2"]);
        Ok(())
    })
}

#[test]
fn an_event_on_a_variables_entity_reaches_those_that_lead_to_it() -> Result<()> {
    in_each_storage(|world| {
        let ([ann, bob, cy], log) = (named(world, ["ann", "bob", "cy"]), Log::new());
        let terms = [Term::pair(id::<Likes>(), var("x")), hull().source(var("x"))];
        let seen = log.clone();
        world.observer(On::Set, terms).run(move |event| {
            assert_eq!(event.field(1).map(|field| field.1), event.variable("x"));
            seen.push([event.entity(), event.variable("x").unwrap(), event.source()]);
        })?;
        world.add(ann, (id::<Likes>(), cy))?;
        world.set(cy, Hull(1))?;
        world.add(ann, (id::<Likes>(), bob))?;
        world.add(bob, (id::<Likes>(), cy))?;
        assert_eq!(log.take(), [[ann, cy, cy], [bob, cy, bob]]);
        Ok(())
    })
}

#[test]
fn a_fixed_source_reaches_all_that_match_the_rest() -> Result<()> {
    in_each_storage(|world| {
        let [port, ann, _] = named(world, ["port", "ann", "bob"]);
        world.add(ann, id::<Asleep>())?;
        let (alone, joint) = (watch(world, hull().source(port))?, Log::new());
        let terms = [Term::new(id::<Asleep>()), hull().source(port)];
        world.observer(On::Set, terms).run(joint.events(""))?;
        world.set(port, Hull(1))?;
        world.set(ann, Hull(2))?;
        assert_eq!(alone.take(), ["Add port Hull=1", "Set port Hull=1"]);
        assert_eq!(joint.take(), ["Set ann Hull=1"]);
        Ok(())
    })
}

#[test]
fn a_wildcard_hears_of_ids_that_are_new_to_the_world() -> Result<()> {
    in_each_storage(|world| {
        let ([ann, bob, new], log) = (named(world, ["ann", "bob", "new"]), Log::new());
        let any = world.observer(On::Add, (WILDCARD, bob)).run(log.events("any"))?;
        world.observer(On::Add, (id::<Likes>(), bob)).run(log.events("likes"))?;
        world.add(ann, (new, bob))?;
        world.add(ann, (id::<Likes>(), bob))?;
        world.despawn(any)?;
        world.add(bob, (new, bob))?;
        let expected =
            ["any Add ann (new,bob)", "any Add ann (Likes,bob)", "likes Add ann (Likes,bob)"];
        assert_eq!(log.take(), expected);
        Ok(())
    })
}

#[test]
fn a_transitive_pair_reaches_all_down_the_chain() -> Result<()> {
    in_each_storage(|world| {
        let within = give_traits::<Likes>(world, &[Trait::Transitive])?;
        let ([sun, earth, moon], log) = (named(world, ["sun", "earth", "moon"]), Log::new());
        world.observer(On::Add, (within, sun)).on(On::Remove).run(log.events(""))?;
        world.add(moon, (within, earth))?;
        world.add(earth, (within, sun))?;
        world.remove(moon, (within, earth))?;
        let expected = ["Add earth (Likes,sun)", "Add moon (Likes,sun)", "Remove moon (Likes,sun)"];
        assert_eq!(log.take(), expected);
        Ok(())
    })
}

#[test]
fn a_subtype_counts_even_if_it_is_younger_than_the_observer() -> Result<()> {
    let (mut world, log) = (World::new(), Log::new());
    let [soldier, archer, scout, ann] = named(&mut world, ["Soldier", "Archer", "Scout", "ann"]);
    world.add(archer, (IS_A, soldier))?;
    world.observer(On::Add, soldier).run(log.events(""))?;
    world.add(scout, (IS_A, archer))?;
    [archer, scout].into_iter().try_for_each(|kind| world.add(ann, kind))?;
    assert_eq!(log.take(), ["Add ann Archer", "Add ann Scout"]);
    Ok(())
}

#[test]
fn a_scope_triggers_when_its_last_match_goes() -> Result<()> {
    in_each_storage(|world| {
        let ([ship, left, right], log) = (named(world, ["ship", "left", "right"]), Log::new());
        world.set(ship, Hull(1))?;
        [left, right].into_iter().try_for_each(|it| world.add(ship, (id::<Likes>(), it)))?;
        let stands = Term::new(id::<Speed>()).source(var("e")).not();
        let all_run = Term::none_of([Term::pair(id::<Likes>(), var("e")), stands]);
        world.observer(On::Add, [hull(), all_run]).on(On::Remove).run(log.events(""))?;
        world.set(left, Speed(1))?;
        assert!(log.take().is_empty());
        world.set(right, Speed(1))?;
        world.remove(left, id::<Speed>())?;
        world.remove(ship, (id::<Likes>(), left))?;
        assert_eq!(log.take(), ["Add ship Speed", "Remove ship Speed", "Add ship (Likes,left)"]);
        Ok(())
    })
}

#[test]
fn fields_trigger_unless_the_observer_names_what_it_observes() -> Result<()> {
    in_each_storage(|world| {
        let log = Log::new();
        let (all, named) = (log.clone(), log.clone());
        world.observer(On::Set, ()).each(
            move |(hull, up): (&mut Hull, Up<&Speed>), it: &mut Trigger| {
                hull.0 += up.0;
                all.push(("all", hull.0));
                let ship = it.entity();
                it.commands().add(ship, id::<Asleep>());
            },
        )?;
        let observer = world.observer(On::Set, id::<Hull>());
        observer.each(move |up: Up<&Speed>, _: &mut Trigger| named.push(("named", up.0)))?;
        let fleet = world.spawn(Speed(10))?;
        let ship = world.spawn_with(&Spawn::new().parent(fleet), Hull(1))?;
        let mut changes = world.query::<Changed<Hull>>().build()?;
        changes.rows(world)?;
        world.set(fleet, Speed(20))?;
        assert_eq!(log.take(), [("all", 11), ("named", 10), ("all", 31)]);
        assert!(world.has(ship, id::<Asleep>()) && changes.rows(world)?.len() == 1);
        Ok(())
    })
}

#[test]
fn an_entity_that_targets_itself_is_never_borrowed_twice() -> Result<()> {
    struct Liked;
    impl Variable for Liked {
        const NAME: &str = "liked";
    }
    type Both<'a> = (&'a mut Hull, Of<&'a mut Hull, Liked>);

    in_each_storage(|world| {
        let (errors, ann) = (errors_of(world), world.spawn(Hull(1))?);
        let likes = || [Term::pair(id::<Likes>(), var("liked"))];
        world.observer(On::Add, likes()).each(|_: Both, _: &mut Trigger| panic!("it overlaps"))?;
        world.add(ann, (id::<Likes>(), ann))?;
        refused(Err::<(), _>(errors.take().remove(0)), ErrorKind::Conflict, "Hull");
        let mut query = world.query::<Both>().terms(likes()).build()?;
        refused(query.rows_mut(world), ErrorKind::Conflict, "Hull");
        Ok(())
    })
}

#[test]
fn existing_entities_are_told_of_on_request() -> Result<()> {
    in_each_storage(|world| {
        let log = Log::new();
        world.spawn(Hull(1))?;
        world.spawn((Hull(2), Prefab))?;
        let observer = world.observer(On::Set, id::<Hull>()).on(On::Remove).including_existing();
        let observer = observer.run(log.events(""))?;
        world.spawn(Hull(3))?;
        assert_eq!(log.take(), ["Set #1 Hull=1", "Set #3 Hull=3"]);
        world.despawn(observer)?;
        assert_eq!(log.take(), ["Remove #1 Hull=1", "Remove #3 Hull=3"]);
        Ok(())
    })
}

#[test]
fn a_bound_observer_hears_only_its_entity_and_dies_after_it() -> Result<()> {
    in_each_storage(|world| {
        let ([ann, bob], log) = (named(world, ["ann", "bob"]), Log::new());
        let observer = world.observer(On::Set, id::<Hull>()).on(On::Remove).bound_to(ann);
        let observer = observer.run(log.events(""))?;
        world.set(bob, Hull(1))?;
        world.set(ann, Hull(2))?;
        world.despawn(ann)?;
        let heir = world.spawn(Hull(3))?;
        assert_eq!(log.take(), ["Set ann Hull=2", "Remove ann Hull=2"]);
        assert!(heir.index() == ann.index() && !world.is_alive(observer));
        refused(world.observer(On::Set, hull()).bound_to(ann).run(|_| {}), ErrorKind::Dead, "#1");
        Ok(())
    })
}

#[test]
fn an_observer_below_a_disabled_module_pauses() -> Result<()> {
    let (mut world, log) = (World::new(), Log::new());
    let module = world.spawn_with(&Spawn::new().definition().name("game").with(MODULE), ())?;
    world.observer(On::Set, hull()).name("game.Plain").run(log.events("plain"))?;
    let terms = [hull(), Term::new(id::<Asleep>()).not()];
    world.observer(On::Set, terms).name("game.Searched").run(log.events("searched"))?;
    for (number, is_on) in [(1, false), (2, true)] {
        world.set_enabled(module, is_on)?;
        world.spawn(Hull(number))?;
    }
    assert_eq!(log.take(), ["plain Set #2 Hull=2", "searched Set #2 Hull=2"]);
    Ok(())
}

#[test]
fn an_endless_chain_names_each_observer_in_it_and_no_other() -> Result<()> {
    let mut world = World::new();
    world.observer(On::Set, id::<Hull>()).name("Ping").run(|event| {
        let ship = event.entity();
        event.commands().set(ship, Speed(1));
    })?;
    world.observer(On::Set, id::<Hull>()).name("Bystander").run(|_| {})?;
    world.configure(id::<Speed>())?.on_set(|event| {
        let ship = event.entity();
        event.commands().set(ship, Hull(1));
    })?;
    let error = world.spawn(Hull(1)).unwrap_err().to_string();
    assert!(error.ends_with("a hook of Speed and the observer Ping (on Hull)"), "{error}");
    Ok(())
}

#[test]
fn a_panic_in_a_searched_observer_leaves_it_working() -> Result<()> {
    in_each_storage(|world| {
        let log = watch(world, [Term::new(id::<Cargo>()), Term::new(id::<Asleep>()).not()])?;
        world.observer(On::Set, ()).each(|it: &Cargo, _: &mut Trigger| assert!(it.0.get() > 0))?;
        (0..2).for_each(|_| panics(|| world.spawn(cargo(0))));
        world.spawn(cargo(1))?;
        assert_eq!((log.take().len(), Counted::live()), (6, 3));
        Ok(())
    })
}
