use crate::{DockedTo, Fuel, Ship};
use motes_core::{Result, Spawn, Term, World, id, var};
use motes_reflect::meta::{MemberRanges, ValueRange};
use motes_stats::{Alert, AlertInstance, AlertsActive, Severity, Statistics};

fn dry_ships() -> Alert {
    Alert::matching([Term::new(id::<Ship>()), Term::new(id::<Fuel>()).not()])
}

fn said(world: &World) -> Vec<(String, Severity)> {
    world.alerts().into_iter().map(|alert| (alert.message, alert.severity)).collect()
}

#[test]
fn an_entity_has_one_alert_however_often_it_matches() -> Result<()> {
    let mut world = World::new();
    let docked = [Term::pair(id::<DockedTo>(), var("port"))];
    let alert = dry_ships().terms(docked).message("$this owes $$5 to ${port}!");
    let alert = world.add_alert("alerts.dry", alert)?;
    let tug = world.spawn_with(&Spawn::new().name("tug"), Ship)?;
    for name in ["mars", "venus"] {
        let port = world.spawn_with(&Spawn::new().name(name), ())?;
        world.add(tug, (id::<DockedTo>(), port))?;
    }
    world.progress(1.0);
    assert_eq!(said(&world), [("tug owes $5 to mars!".into(), Severity::Error)]);
    let instances: Vec<_> = world.children(alert).collect();
    assert_eq!(instances.len(), 1);
    assert_eq!(world.get::<AlertInstance>(instances[0]).unwrap().message, said(&world)[0].0);
    assert_eq!(world.get::<AlertsActive>(tug).unwrap().error_count, 1);

    world.despawn(alert)?;
    world.progress(1.0);
    assert!(world.alerts().is_empty() && !world.has(tug, id::<AlertsActive>()));
    Ok(())
}

#[test]
fn an_id_raises_the_severity_and_an_alert_is_retained() -> Result<()> {
    let mut world = World::new();
    let alert = dry_ships().severity(Severity::Info).retain(2.5);
    world.add_alert("dry", alert.raise_with(id::<DockedTo>(), Severity::Warning))?;
    let tug = world.spawn(Ship)?;
    let after_a_second = |world: &mut World| {
        world.progress(1.0);
        world.alerts_of(tug).first().map(|alert| (alert.severity, alert.duration))
    };
    assert_eq!(after_a_second(&mut world), Some((Severity::Info, 0.0)));
    world.set(tug, DockedTo)?;
    assert_eq!(after_a_second(&mut world), Some((Severity::Warning, 1.0)));
    world.set(tug, Fuel { litres: 1.0 })?;
    let later = [(); 3].map(|()| after_a_second(&mut world));
    assert_eq!(later, [Some((Severity::Warning, 1.0)), Some((Severity::Warning, 1.0)), None]);
    assert!(!world.has(tug, id::<AlertsActive>()));
    Ok(())
}

#[test]
fn ranges_decide_the_severity() -> Result<()> {
    let mut world = World::new();
    let alert = || Alert::out_of_range(id::<Fuel>(), "litres");
    assert!(world.add_alert("low", alert()).unwrap_err().to_string().contains("neither"));
    let (warning, error) =
        (ValueRange { min: 30.0, max: 99.0 }, ValueRange { min: 9.0, max: 99.0 });
    let member = world.lookup("Fuel.litres").unwrap();
    world.set(member, MemberRanges { warning, error, ..MemberRanges::default() })?;
    world.add_alert("low", alert())?;
    for (name, litres) in [("a", 30.0), ("b", 20.1), ("c", 5.0), ("d", f32::NAN)] {
        world.spawn_with(&Spawn::new().name(name), Fuel { litres })?;
    }
    world.progress(1.0);
    let wanted = [
        ("Fuel.litres of c is 5".into(), Severity::Error),
        ("Fuel.litres of d is NaN".into(), Severity::Error),
        ("Fuel.litres of b is 20.1".into(), Severity::Warning),
    ];
    assert_eq!(said(&world), wanted);
    Ok(())
}

#[test]
fn a_wrong_alert_is_refused_by_name() {
    let mut world = World::new();
    let wrong = [
        (dry_ships().message("$ship is dry"), "there is only $this"),
        (dry_ships().message("${this is dry"), "without a `}`"),
        (dry_ships().retain(f64::NAN), "can't be retained"),
        (Alert::matching([Term::new(id::<Ship>()).source(var("x"))]), "$this"),
    ];
    for (alert, cause) in wrong {
        let error = world.add_alert("odd", alert).unwrap_err().to_string();
        assert!(error.starts_with("alert `odd`") && error.contains(cause), "{error}");
    }
    assert_eq!(world.lookup("odd"), None);
}
