//! Events of a game's own.

use crate::support::*;
use motes_core::builtin::CHILD_OF;
use motes_core::{CommandBuffer, Entity, ErrorKind, Event, On, Result, Signal, Trigger, Value};
use motes_core::{World, id};

fn payloads(log: &Log, label: &'static str) -> impl FnMut(&mut Event<'_>) + Send + use<> {
    let log = log.clone();
    move |event| {
        let number = event.payload::<Cargo>().map(|cargo| cargo.0.get());
        log.push(format!("{label} {} {number:?}", event.path(event.entity())));
    }
}

#[test]
fn it_reaches_the_observers_that_its_entity_matches_oldest_first() -> Result<()> {
    in_each_storage(|world| {
        let ([ann, bob], log) = (named(world, ["ann", "bob"]), Log::new());
        world.set(ann, Hull(1))?;
        world.observer(id::<Cargo>(), id::<Hull>()).run(payloads(&log, "hull"))?;
        world.observer(id::<Cargo>(), ()).bound_to(bob).run(payloads(&log, "bound"))?;
        world.observer(id::<Cargo>(), ()).run(payloads(&log, "all"))?;
        world.emit(Signal::new(cargo(1)))?;
        world.emit(Signal::new(cargo(2)).to(ann))?;
        world.emit(Signal::new(cargo(3)).to(bob))?;
        world.emit(Signal::new(cargo(4)).to(ann).about(id::<Speed>()))?;
        world.emit(Signal::new(Speed(5)).to(ann))?;
        let expected = [
            "all #0 Some(1)",
            "hull ann Some(2)",
            "all ann Some(2)",
            "bound bob Some(3)",
            "all bob Some(3)",
            "all ann Some(4)",
        ];
        assert_eq!(log.take(), expected);
        Ok(())
    })
}

#[test]
fn it_climbs_until_it_is_stopped() -> Result<()> {
    let (mut world, log) = (World::new(), Log::new());
    let [_, panel, _, button] = named(&mut world, ["a", "a.b", "a.b.c", "a.b.c.d"]);
    world.set(panel, Hull(0))?;
    world.observer(id::<Speed>(), ()).each(move |hull: &mut Hull, it: &mut Trigger| {
        assert_eq!(it.source(), button);
        hull.0 += it.payload::<Speed>().unwrap().0;
        it.stop();
    })?;
    world.observer(id::<Speed>(), ()).run(payloads(&log, "at"))?;
    world.emit(Signal::new(Speed(3)).to(button).climb(CHILD_OF))?;
    assert_eq!(log.take(), ["at a.b.c.d None", "at a.b.c None", "at a.b None"]);
    assert_eq!(world.get(panel), Some(&Hull(3)));
    Ok(())
}

#[test]
fn any_entity_is_an_event_and_a_type_decides_its_payload() -> Result<()> {
    let (mut world, log) = (World::new(), Log::new());
    let ([alarm], typed) = (named(&mut world, ["alarm"]), world.component::<Cargo>()?);
    let seen = log.clone();
    world.observer(alarm, ()).on(typed).run(move |event| {
        seen.push((event.kind(), event.payload_value().map(|it| it.ty().name().to_owned())));
    })?;
    world.emit(Signal::of(alarm))?;
    world.emit(Signal::of(alarm).payload(Value::new(Hull(1))))?;
    world.emit(Signal::of(typed))?;
    let expected = [(alarm, None), (alarm, Some("Hull")), (typed, Some("Cargo"))];
    assert_eq!(log.take(), expected.map(|(event, ty)| (On::Signal(event), ty.map(String::from))));
    refused(world.emit(Signal::of(typed).payload(Value::new(Hull(1)))), ErrorKind::Type, "Hull");
    refused(world.emit(Signal::new(cargo(1)).to(Entity::from_bits(99))), ErrorKind::Dead, "#99");
    assert_eq!(Counted::live(), 0);
    Ok(())
}

#[test]
fn a_queued_one_keeps_its_place_and_is_dropped_with_its_entity() -> Result<()> {
    let (mut world, log, mut buffer) = (World::new(), Log::new(), CommandBuffer::new());
    let errors = errors_of(&mut world);
    world.observer(id::<Cargo>(), id::<Hull>()).run(payloads(&log, "got"))?;
    let mut commands = buffer.commands();
    let ship = commands.spawn(());
    commands.emit(Signal::new(cargo(1)).to(ship));
    commands.set(ship, Hull(1));
    commands.emit(Signal::new(cargo(2)).to(ship));
    commands.despawn(ship);
    commands.emit(Signal::new(cargo(3)).to(ship));
    world.apply(&mut buffer)?;
    assert_eq!(log.take(), ["got #1 Some(2)"]);
    assert!(errors.take().is_empty() && Counted::live() == 0);
    Ok(())
}

#[test]
fn an_endless_echo_names_its_observer() -> Result<()> {
    let mut world = World::new();
    let echo = world.observer(id::<Asleep>(), ()).name("Echo");
    echo.run(|event| event.commands().emit(Signal::new(Asleep)))?;
    refused(world.emit(Signal::new(Asleep)), ErrorKind::Limit, "Echo (on Asleep)");
    Ok(())
}
