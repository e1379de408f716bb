//! Snapshots hold the state of scripts.

use motes_core::{Entity, Spawn, World};
use motes_script::input::{Input, MouseEvent};
use motes_script::{Function, Future, Scripts};

use crate::common::{Scene, describe, eval, world};

/// Records, instances, captured and shared generators, tasks and exported variables.
pub(crate) const GAME: &str = r#"
    using flecs.script
    export mut score = 0
    const shared: math.Rng = {seed: 7}
    const scale = dial[Num].n
    fn scaled(n: i32) -> i32 { n * scale }
    template Lamp {
      prop size: i32 = 1
      mut lit = false
      mut rolls: u64 = 0
      const own: math.Rng = {seed: size}
      Num: {scaled(size)}
      if lit { glow { u64: rolls } }
      async {
        for step in [1, 2, 3, 4, 5, 6, 7, 8] {
          await on.click(this)
          lit = !lit
          rolls = shared.u(1000) + own.u(1000)
          score = score + step
        }
      }
    }
    Lamp porch(2); Lamp hall
    die { math.Rng: shared }
    board {
      i64: score
      for i in 0..dial[Num].n { "row{i}" { u64: die[math.Rng].u(50) }; { Num: {i + score} } }
    }
"#;

pub(crate) fn click(world: &mut World, path: &str) {
    let mut event = MouseEvent::default();
    event.target = world.lookup(path).unwrap();
    for buttons in [1, 0] {
        event.buttons = buttons;
        world.send_mouse(event);
    }
}

/// Plays some moves, and tells all that they led to, handles included.
pub(crate) fn play(scene: &mut Scene, moves: &str) -> String {
    let states = moves.chars().map(|next| {
        scene.world.progress(0.0);
        match next {
            'p' => click(&mut scene.world, "porch"),
            'h' => click(&mut scene.world, "hall"),
            'n' => _ = scene.change("Lamp attic(5)"),
            'x' => scene.world.remove(scene.entity("hall"), scene.entity("Lamp")).unwrap(),
            digit => _ = scene.turn(digit.to_digit(10).unwrap() as i32),
        }
        let world = &scene.world;
        let handles: Vec<_> = world.entities().filter(|entity| !entity.is_local()).collect();
        assert_eq!(world.script_error(scene.script), None);
        format!("{} {handles:?} {:?}\n", describe(world), world.focused())
    });
    states.collect()
}

#[test]
fn a_restored_world_has_the_same_future() {
    for past in ["", "p", "p3hn"] {
        let mut scene = Scene::new(GAME);
        play(&mut scene, past);
        let (snapshot, then) = (scene.world.snapshot().unwrap(), describe(&scene.world));
        let future = play(&mut scene, "hp2n0px3");
        for detour in ["", "4ppnx"] {
            play(&mut scene, detour);
            scene.world.restore(&snapshot).unwrap();
            scene.shows(&then);
            assert_eq!(play(&mut scene, "hp2n0px3"), future);
        }
    }
}

#[test]
fn an_update_outdates_snapshots() {
    let mut scene = Scene::new("a {}");
    let snapshot = scene.world.snapshot().unwrap();
    let error = scene.update("b {}").world.restore(&snapshot).unwrap_err();
    assert!(error.to_string().contains("update of a script"), "{error}");
}

#[test]
fn a_script_that_waited_waits_again() {
    let mut scene = Scene::in_world(world(), "a { Size: dial[Size] }");
    let snapshot = scene.world.snapshot().unwrap();
    for _ in 0..2 {
        assert!(scene.error().is_some());
        scene.change("dial { Size: {1, 2} }").shows("a [Size: {w: 1, h: 2}]");
        assert_eq!(scene.error(), None);
        scene.world.restore(&snapshot).unwrap();
        scene.shows("");
    }
}

#[test]
fn a_future_can_be_settled_again_after_a_restore() {
    let mut world = world();
    let ask = Function::new_async(|world, _, future| {
        *world.state_mut::<Future>() = future;
        Ok(())
    });
    world.define_function(Entity::NULL, "ask", ask).unwrap();
    let mut scene = Scene::in_world(world, "export mut n = 0; async { await ask(); n = n + 1 }");
    scene.world.progress(0.0);
    let (snapshot, future) = (scene.world.snapshot().unwrap(), *scene.world.state_mut::<Future>());
    for _ in 0..2 {
        assert!(scene.world.resolve(future, None) && !scene.world.resolve(future, None));
        scene.world.progress(0.0);
        assert_eq!(eval(&mut scene.world, "n"), "i64 1");
        scene.world.restore(&snapshot).unwrap();
    }
}

#[test]
fn local_instances_stay_and_follow_a_restore() {
    let mut scene = Scene::new("gear {}; template Gauge { Num: gear[Num] }");
    let snapshot = scene.change("gear { Num: {1} }").world.snapshot().unwrap();
    let hud = scene.world.spawn_with(&Spawn::new().name("hud").local(), ()).unwrap();
    scene.world.add(hud, scene.entity("Gauge")).unwrap();
    scene.change("gear { Num: {2} }");
    assert_eq!(eval(&mut scene.world, "hud[Num].n"), "i32 2");
    scene.world.restore(&snapshot).unwrap();
    scene.world.progress(0.0);
    assert_eq!(eval(&mut scene.world, "hud[Num].n"), "i32 1");
}

#[test]
fn a_tag_that_a_restore_brings_back_is_still_an_input() {
    let mut scene = Scene::new("Wet {}; a {}; if a?[Wet] { puddle {} }");
    let snapshot = scene.world.snapshot().unwrap();
    scene.world.despawn(scene.entity("Wet")).unwrap();
    scene.world.restore(&snapshot).unwrap();
    scene.change("a { Wet }").shows("Wet, a [Wet], puddle");
}
