//! What a game with a fixed step needs for drawing and for its HUD.

use motes::prelude::*;
use motes::script::{Naming, Source};

#[derive(Component, Reflect, Clone, Copy)]
struct Height(f32);

#[test]
fn the_previous_value_trails_by_a_tick_and_jumps_with_a_set_or_a_restore() -> motes::Result<()> {
    let mut world = World::new();
    world.set_fixed(builtin::ON_UPDATE, true)?;
    world.set_fixed_step(1.0, 8)?;
    let kite = world.spawn(Height(0.0))?;
    world.keep_previous::<Height>(builtin::ON_UPDATE)?;
    world.system("Rise").each(|height: &mut Height| height.0 += 1.0)?;
    let previous = |world: &World| world.get::<Previous<Height>>(kite).map(|it| it.0.0);
    assert_eq!(previous(&world), Some(0.0));

    world.progress(3.5);
    let snapshot = world.snapshot()?;
    world.progress(0.25);
    assert_eq!(previous(&world), Some(2.0));
    world.set(kite, Height(9.0))?;
    assert_eq!(previous(&world), Some(9.0));
    world.restore(&snapshot)?;
    assert_eq!(previous(&world), Some(3.0));
    world.remove(kite, id::<Height>())?;
    assert_eq!(previous(&world), None);
    Ok(())
}

#[test]
fn a_script_follows_a_singleton_that_a_system_sets() -> motes::Result<()> {
    let mut world = World::new();
    world.set_singleton(Height(0.0))?;
    world.add_script(&Source::new("hud", "if $[Height] > 1 { warning {} }"), Naming::Stem)?;
    world.system("Rise").run(|height: &Height, mut commands: Commands| {
        commands.set_singleton(Height(height.0 + 1.0));
    })?;
    for is_warned in [false, true] {
        world.progress(1.0);
        assert_eq!(world.lookup("warning").is_some(), is_warned);
    }
    Ok(())
}
