//! What the random queries leave out: typed joins, plans, budgets, limits and refusals.

use motes_core::builtin::{self, CHILD_OF, IS_A, WILDCARD};
use motes_core::{
    Component, Entity, ErrorKind, MAX_SCOPE_DEPTH, MAX_TERMS, Of, On, Pair, PairTo, Reflect, Rows,
    Spawn, Target, Term, Up, Var, Variable, With, World, id, var,
};
use std::sync::mpsc;

#[derive(Component, Debug, PartialEq)]
struct Hull(i32);
#[derive(Component, Debug, PartialEq)]
struct Stock(u8);
#[derive(Component)]
struct Ore;
#[derive(Component)]
struct DockedTo;
#[derive(Component)]
#[motes(traits(Exclusive))]
struct Chases;
#[derive(Component, Reflect)]
struct Pilot {
    captain: Entity,
}

struct Port;

impl Variable for Port {
    const NAME: &str = "port";
}

fn docked() -> Term {
    Term::pair(id::<DockedTo>(), var("port"))
}

/// Two ships at one port, and one at sea.
fn harbour() -> (World, [Entity; 3], Entity) {
    let mut world = World::new();
    let ships = [1, 2, 3].map(|points| world.spawn(Hull(points)).unwrap());
    let port = world.spawn_with(&Spawn::new().name("Mars"), Stock(0)).unwrap();
    ships[..2].iter().for_each(|&ship| world.add(ship, (id::<DockedTo>(), port)).unwrap());
    (world, ships, port)
}

fn entities(world: &mut World, terms: impl IntoIterator<Item = Term>) -> Vec<Entity> {
    let mut query = world.query::<Entity>().terms(terms).build().unwrap();
    query.rows(world).unwrap().iter().collect()
}

fn refusal(world: &mut World, terms: impl IntoIterator<Item = Term>) -> (ErrorKind, String) {
    let error = world.query::<()>().terms(terms).build().err().expect("it is refused");
    (error.kind(), error.to_string())
}

#[test]
fn a_join_writes_one_result_at_a_time() {
    let (mut world, _, port) = harbour();
    let mut query = world.query::<(&Hull, Of<&mut Stock, Port>)>().term(docked()).build().unwrap();
    let mut rows = query.rows_mut(&mut world).unwrap();
    rows.each(|(hull, mut stock)| stock.0 += hull.0 as u8);
    assert!(rows.iter_mut().is_err() && rows.par_each(|_| ()).is_err());
    assert_eq!(world.get(port), Some(&Stock(3)));
}

#[test]
fn a_result_that_would_read_what_it_writes_is_an_error() {
    let (mut world, ships, _) = harbour();
    let mut query = world.query::<(&mut Hull, Of<&Hull, Port>)>().term(docked()).build().unwrap();
    assert!(query.rows_mut(&mut world).is_ok());
    world.add(ships[2], (id::<DockedTo>(), ships[2])).unwrap();
    assert_eq!(query.rows_mut(&mut world).err().unwrap().kind(), ErrorKind::Conflict);
}

#[test]
fn a_field_of_a_variable_that_may_be_unbound_must_be_optional() {
    let (mut world, _, port) = harbour();
    assert!(world.query::<(&Hull, Of<&Stock, Port>)>().term(docked().optional()).build().is_err());
    let query = world.query::<(&Hull, Var<Port>, Option<Of<&Stock, Port>>)>();
    let mut query = query.term(docked().optional()).build().unwrap();
    let rows = query.rows(&world).unwrap();
    let found: Vec<_> = rows.iter().map(|(_, at, stock)| (*at, stock.is_some())).collect();
    assert_eq!(found, [(port, true), (port, true), (Entity::NULL, false)]);
    assert!(world.query::<(&Hull, Var<Port>)>().build().is_err());
}

#[test]
fn pairs_give_values_of_their_own_type_only() {
    let (mut world, ships, port) = harbour();
    world.set_id(ships[0], (id::<Stock>(), id::<Ore>()), Stock(4)).unwrap();
    world.set_id(ships[0], (id::<Stock>(), port), Stock(5)).unwrap();
    world.set_id(ships[1], (id::<Ore>(), id::<Hull>()), Hull(6)).unwrap();
    assert_eq!(world.fetch::<Pair<&mut Stock, Ore>>(ships[0]).unwrap().0, 4);
    assert_eq!(world.fetch::<PairTo<Ore, &Hull>>(ships[1]).unwrap().0, 6);
    let mut all = world.query::<(Pair<&Stock, Var<Port>>, Var<Port>)>().build().unwrap();
    let all: Vec<_> = all.rows(&world).unwrap().iter().map(|(it, to)| (it.0, *to)).collect();
    assert_eq!(all, [(4, world.component::<Ore>().unwrap()), (5, port)]);

    let mistyped = world.query::<PairTo<Stock, &Hull>>().build();
    assert_eq!(mistyped.err().unwrap().kind(), ErrorKind::Type);
    assert!(world.query::<(Pair<&mut Stock, Ore>, Pair<&Stock, Ore>)>().build().is_err());
    let clash = |_: Rows<Pair<&mut Stock, Ore>>, _: Rows<Pair<&Stock, Var<Port>>>| ();
    assert_eq!(world.system("").run(clash).unwrap_err().kind(), ErrorKind::Conflict);
}

#[test]
fn a_value_field_never_matches_a_subtype_and_a_filter_matches_once() {
    let mut world = World::new();
    let [hull, stock] = [world.component::<Hull>(), world.component::<Stock>()].map(Result::unwrap);
    let mut values = world.query::<&Hull>().build().unwrap();
    let mut once = world.query::<(&mut Stock, With<Hull>)>().build().unwrap();
    let mut each = world.query::<&mut Stock>().with(hull).build().unwrap();
    world.add(stock, (IS_A, hull)).unwrap();
    world.spawn(Stock(1)).unwrap();
    world.spawn((Stock(2), Hull(3))).unwrap();
    assert_eq!(values.rows(&world).unwrap().iter().collect::<Vec<_>>(), [&Hull(3)]);
    assert_eq!(once.rows_mut(&mut world).unwrap().iter_mut().unwrap().count(), 2);
    let mut each = each.rows_mut(&mut world).unwrap();
    assert!(each.len() == 3 && each.iter_mut().is_err());
}

#[test]
fn one_target_for_each_entity_allows_parallel_writes() {
    let (mut world, ships, port) = harbour();
    world.add(ships[0], (id::<Chases>(), port)).unwrap();
    let mut chasers = world.query::<(&mut Hull, Target<Chases>)>().build().unwrap();
    chasers.rows_mut(&mut world).unwrap().par_each(|(hull, _)| hull.0 = 0).unwrap();
    assert_eq!(world.get(ships[0]), Some(&Hull(0)));
    let mut moored = world.query::<(&mut Hull, Target<DockedTo>)>().build().unwrap();
    assert!(moored.rows_mut(&mut world).unwrap().par_each(|_| ()).is_err());
}

#[test]
fn a_variable_can_be_bound_beforehand() {
    let (mut world, ships, port) = harbour();
    let mut query = world.query::<&mut Hull>().term(docked()).bind("port", port).build().unwrap();
    assert_eq!(query.rows_mut(&mut world).unwrap().iter_mut().unwrap().count(), 2);
    query.bind("port", ships[2]).unwrap();
    assert!(query.rows_mut(&mut world).unwrap().is_empty());
    assert!(query.bind("other", port).is_err());
}

#[test]
fn members_and_names_are_read_at_each_run() {
    let (mut world, ships, port) = harbour();
    world.set(ships[0], Pilot { captain: port }).unwrap();
    let captain = Term::member(id::<Pilot>(), "captain", var("x"));
    let terms = [captain, Term::name_contains(var("x"), "AR")];
    let mut query = world.query::<Entity>().terms(terms).build().unwrap();
    assert_eq!(query.rows(&world).unwrap().len(), 1);
    world.set_name(port, "Venus").unwrap();
    assert_eq!(query.rows(&world).unwrap().len(), 0);
    world.set_name(ships[1], "barge").unwrap();
    world.get_mut::<Pilot>(ships[0]).unwrap().captain = ships[1];
    assert_eq!(query.rows(&world).unwrap().len(), 1);
}

#[test]
fn kits_and_lookups() {
    let (mut world, ships, _) = harbour();
    let kit = world.spawn((Hull(0), Ore, motes_core::Prefab)).unwrap();
    world.set(ships[0], Ore).unwrap();
    assert_eq!(entities(&mut world, [Term::all_from(kit)]), [ships[0]]);
    assert_eq!(entities(&mut world, [Term::any_from(kit)]).len(), 3);
    assert_eq!(entities(&mut world, [Term::new(id::<Stock>()), Term::none_from(kit)]).len(), 1);
    world.spawn_with(&Spawn::new().parent(ships[1]).name("hold"), Ore).unwrap();
    let laden = Term::new(id::<Ore>()).source(var("this.hold"));
    assert_eq!(entities(&mut world, [Term::new(id::<Hull>()), laden]), [ships[1]]);
}

#[test]
fn observers_take_terms() {
    let (mut world, ships, _) = harbour();
    let (sender, heard) = mpsc::channel();
    let terms = [docked(), Term::new(id::<Stock>()).source(var("port"))];
    let observer = world.observer(On::Set, id::<Hull>()).terms(terms);
    observer.run(move |event| sender.send(event.entity()).unwrap()).unwrap();
    ships.iter().for_each(|&ship| world.set(ship, Hull(0)).unwrap());
    assert_eq!(heard.try_iter().collect::<Vec<_>>(), ships[..2]);
}

#[test]
fn the_plan_starts_from_the_rarest_term() {
    let (mut world, _, _) = harbour();
    let terms = [docked(), Term::new(id::<Stock>()).source(var("port"))];
    let mut query = world.query::<&Hull>().terms(terms).build().unwrap();
    assert!(query.plan(&world).unwrap().starts_with("scan $port"));
    (0..10).for_each(|_| _ = world.spawn(Stock(0)));
    assert!(query.plan(&world).unwrap().starts_with("scan $this"));
}

#[test]
fn a_runaway_join_can_be_dropped_and_ends_at_its_budget() {
    let mut world = World::new();
    let terms = || ('a'..='h').map(|it| Term::new(id::<Hull>()).source(var(it.to_string())).not());
    let mut endless = world.query::<()>().terms(terms()).build().unwrap();
    assert_eq!(endless.matches(&world).unwrap().take(5).count(), 5);
    let never = Term::pair(id::<Ore>(), var("h"))
        .source(var("a"))
        .or(Term::new(id::<Ore>()).source(var("a")));
    for terms in [terms().collect(), vec![Term::none_of(terms().chain([never]))]] {
        let mut limited = world.query::<()>().terms(terms).budget(10_000).build().unwrap();
        assert_eq!(limited.results(&world).err().unwrap().kind(), ErrorKind::Limit);
        assert_eq!(limited.rows(&world).err().unwrap().kind(), ErrorKind::Limit);
    }
}

#[test]
fn long_chains_take_steps_in_proportion() {
    const DEPTH: usize = 20_000;
    let mut world = World::new();
    let within = world.spawn_with(&Spawn::new().with(builtin::TRANSITIVE), ()).unwrap();
    let root = world.spawn(Hull(1)).unwrap();
    (0..DEPTH).fold(root, |parent, _| {
        world.spawn_with(&Spawn::new().parent(parent).with((within, parent)), ()).unwrap()
    });
    let budget = 40 * DEPTH as u64;
    let mut below = world.query::<Up<&Hull>>().budget(budget).build().unwrap();
    assert_eq!(below.rows(&world).unwrap().len(), DEPTH);
    let mut inside = world.query::<Entity>().with((within, root)).budget(budget).build().unwrap();
    assert_eq!(inside.rows(&world).unwrap().len(), DEPTH);
}

#[test]
fn sources_of_a_target_take_steps_in_proportion() {
    let (mut world, ships, port) = harbour();
    world.add(ships[2], (CHILD_OF, port)).unwrap();
    for _ in 0..1000 {
        let other = world.spawn(Hull(0)).unwrap();
        world
            .spawn_with(&Spawn::new().parent(other).with((id::<DockedTo>(), other)), Hull(0))
            .unwrap();
    }
    for (by, count) in [(CHILD_OF.into(), 1), (id::<DockedTo>(), 2)] {
        let mut query = world.query::<&Hull>().with((by, port)).budget(20).build().unwrap();
        assert_eq!(query.rows(&world).unwrap().len(), count);
    }
}

#[test]
fn limits_are_errors() {
    let (world, ore) = (&mut World::new(), || Term::new(id::<Ore>()));
    assert!(entities(world, vec![ore(); MAX_TERMS]).is_empty());
    assert_eq!(refusal(world, vec![ore(); MAX_TERMS + 1]).0, ErrorKind::Limit);
    let nested = |depth| (0..depth).fold(ore(), |inner, _| Term::none_of([inner]));
    assert!(entities(world, [ore(), nested(MAX_SCOPE_DEPTH)]).is_empty());
    assert_eq!(refusal(world, [nested(100_000)]).0, ErrorKind::Limit);
    let wide =
        |at| Term::pair(var(format!("a{at}")), var(format!("b{at}"))).source(var(format!("c{at}")));
    assert_eq!(refusal(world, (0..50).map(wide)).0, ErrorKind::Limit);
}

#[test]
fn senseless_terms_are_refused() {
    let (world, ore) = (&mut World::new(), || Term::new(id::<Ore>()));
    for (term, mention) in [
        (ore().or(ore().not()), "can't have `!`"),
        (ore().or(ore()).not(), "as a whole"),
        (ore().or(ore().source(var("x"))), "same source"),
        (Term::none_of([]), "needs a term"),
        (Term::equal(var("x"), var("y")), "binds $y"),
        (Term::equal(var("x"), WILDCARD), "wildcard"),
        (ore().source(var("x.hold")), "binds $x"),
        (Term::pair(CHILD_OF, var("this")), "Acyclic"),
        (Term::member(id::<Pilot>(), "cook", WILDCARD), "cook"),
        (ore().up(id::<DockedTo>()).labelled("here"), "here: DockedTo is not Traversable"),
    ] {
        let (_, message) = refusal(world, [term]);
        assert!(message.contains(mention), "{message}");
    }
}
