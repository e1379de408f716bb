//! What is kept from one call to the next never shows in a result.

use motes_core::builtin::{IS_A, SPARSE};
use motes_core::{
    Changed, Component, Entity, Key, PairTo, Primitive, Reflect, Result, Type, World, id,
};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

#[derive(Default)]
struct Tally(AtomicU32);

impl Clone for Tally {
    fn clone(&self) -> Self {
        Self(self.0.load(Relaxed).into())
    }
}

#[derive(Component, Reflect, Clone, Default)]
struct Gauge {
    limit: u32,
    #[motes(skip)]
    reads: Tally,
}

#[derive(Component, Reflect)]
struct Panel(Vec<Gauge>);

#[derive(Component, Reflect)]
struct Spare;

#[test]
fn a_restore_takes_back_what_changed_behind_a_shared_reference() -> Result<()> {
    let mut world = World::new();
    let ship = world.spawn((Gauge::default(), Panel(vec![Gauge::default()])))?;
    let spare = (id::<Spare>(), id::<Gauge>());
    world.set_id(ship, spare, Gauge::default())?;
    let count = |world: &World| {
        let paired = world.get_value(ship, spare).unwrap().downcast::<Gauge>().unwrap();
        [world.get(ship).unwrap(), &world.get::<Panel>(ship).unwrap().0[0], paired]
            .map(|gauge| gauge.reads.0.fetch_add(1, Relaxed))
    };
    let mut snapshot = world.snapshot()?;
    count(&world);
    world.restore(&snapshot)?;
    assert_eq!(count(&world), [0; 3]);
    world.snapshot_into(&mut snapshot)?;
    count(&world);
    world.restore(&snapshot)?;
    assert_eq!(count(&world), [1; 3]);
    Ok(())
}

#[test]
fn a_restore_keeps_the_instances_of_a_base_whose_storage_trait_it_takes_back() -> Result<()> {
    let mut world = World::new();
    let (base, ship) = (world.spawn(())?, world.spawn(())?);
    world.add(ship, (IS_A, base))?;
    let snapshot = world.snapshot()?;
    world.add(base, SPARSE)?;
    world.restore(&snapshot)?;
    assert_eq!(world.target(ship, IS_A), Some(base));
    assert!(!world.owns(base, SPARSE));
    Ok(())
}

#[test]
fn a_load_keeps_the_type_of_an_entity_whose_storage_trait_it_takes_back() -> Result<()> {
    let mut world = World::new();
    let (mass, ship) = (world.spawn(())?, world.spawn(())?);
    let ty = Type::array("Masses", Primitive::F32.ty(), 2)?;
    world.define_type(mass, ty.clone())?;
    world.add(ship, mass)?;
    let saved = world.contents()?;
    world.remove(ship, mass)?;
    world.add(mass, SPARSE)?;
    world.add(ship, mass)?;
    let snapshot = world.snapshot_from(&saved, None)?;
    world.restore(&snapshot)?;
    assert_eq!(world.get_value(ship, mass).map(|value| value.ty()), Some(&ty));
    assert!(!world.owns(mass, SPARSE));
    Ok(())
}

#[derive(Component)]
struct Berth(u32);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Number(u32);

impl Key for Number {
    type Component = Berth;

    fn of(berth: &Berth) -> Self {
        Self(berth.0)
    }
}

fn import_port(world: &mut World) -> Result<Entity> {
    world.import_with("port", |world, module| world.component_in::<Berth>(module).map(drop))
}

#[test]
fn an_index_follows_a_component_whose_module_is_imported_again() -> Result<()> {
    let mut world = World::new();
    let port = import_port(&mut world)?;
    world.add_index::<Number>()?;
    let tug = world.spawn(Berth(1))?;
    assert_eq!(world.index::<Number>()?.get(&Number(1)), [tug]);
    world.unload(port)?;
    assert!(world.index::<Number>()?.get(&Number(1)).is_empty());
    import_port(&mut world)?;
    world.set(tug, Berth(2))?;
    assert_eq!(world.index::<Number>()?.get(&Number(2)), [tug]);
    Ok(())
}

#[test]
fn a_loop_over_changes_follows_a_component_whose_module_is_imported_again() -> Result<()> {
    let mut world = World::new();
    let port = import_port(&mut world)?;
    world.spawn(Berth(1))?;
    world.each(|_: Changed<Berth>| {})?;
    world.unload(port)?;
    import_port(&mut world)?;
    world.spawn(Berth(1))?;
    let mut count = 0;
    world.each(|_: Changed<Berth>| count += 1)?;
    assert_eq!(count, 1);
    Ok(())
}

#[test]
fn a_field_of_an_unloaded_type_matches_nothing() -> Result<()> {
    let mut world = World::new();
    let port = import_port(&mut world)?;
    let mut berths = world.query::<PairTo<Spare, &Berth>>().build()?;
    world.spawn(Spare)?;
    world.unload(port)?;
    assert_eq!(berths.rows(&world)?.len(), 0);
    Ok(())
}

#[test]
fn a_dead_source_has_not_the_parent_of_its_index() -> Result<()> {
    use crate::support::{Hull, Speed};
    use motes_core::{Cascade, Spawn, Term, builtin::CHILD_OF};

    let mut world = World::new();
    let (ship, gone) = (world.spawn((Hull(1), Speed(1)))?, world.spawn(())?);
    let above_gone = Term::new(id::<Speed>()).source(gone).up(CHILD_OF);
    let mut query = world.query::<(&Hull, Option<Cascade<&Hull>>)>().term(above_gone).build()?;
    world.despawn(gone)?;
    assert_eq!(world.spawn_with(&Spawn::new().parent(ship), ())?.index(), gone.index());
    assert_eq!(query.rows(&world)?.len(), 0);
    Ok(())
}
