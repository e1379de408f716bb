use std::sync::{Arc, Mutex};

use motes_core::{Entity, Type, Value};
use motes_script::input::{Input, KeyboardEvent, MouseEvent};
use motes_script::{Function, Future, Scripts};

use crate::common::{Scene, check, eval, reports, world};

/// A scene with `await fetch()`, and the futures of the calls that have not been cancelled.
fn fetching(code: &str) -> (Scene, Arc<Mutex<Vec<Future>>>) {
    let (mut world, futures) = (world(), Arc::new(Mutex::new(Vec::new())));
    let (started, cancelled) = (futures.clone(), futures.clone());
    let fetch = Function::new_async(move |_, _, future| {
        started.lock().unwrap().push(future);
        Ok(())
    });
    let fetch =
        fetch.on_cancel(move |_, future| cancelled.lock().unwrap().retain(|&f| f != future));
    world.define_function(Entity::NULL, "fetch", fetch.returns(Type::of::<i32>())).unwrap();
    (Scene::in_world(world, code), futures)
}

#[test]
fn tasks_run_at_the_end_of_a_frame() {
    let mut scene = Scene::new(
        "template T { mut sum = 0; const twice = sum * 2; Num: {sum}
            async { for (i, v) in [5, 6, 7] { if i == 1 { continue }; sum = twice + v } } }; T a",
    );
    assert_eq!(eval(&mut scene.world, "a[Num].n"), "i32 0");
    scene.world.progress(0.0);
    assert_eq!(eval(&mut scene.world, "a[Num].n"), "i32 17");
}

#[test]
fn futures_resolve_and_reject() {
    let (mut scene, futures) = fetching(
        "export mut n = 0
        async { while true { try { try { n = await fetch() } catch(Docked) { n = -1 } } catch(Tows) { n = -2 } } }",
    );
    let reports = reports(&mut scene.world);
    let (docked, tows) = (scene.entity("Docked"), scene.entity("Tows"));
    scene.world.step_scripts().unwrap();
    for (error, expected) in [
        (None, "i64 4"),
        (Some(docked), "i64 -1"),
        (Some(tows), "i64 -2"),
        (Some(Entity::NULL), "i64 -2"),
    ] {
        let future = futures.lock().unwrap().pop().unwrap();
        assert!(match error {
            Some(error) => scene.world.reject(future, error, "lost"),
            None => scene.world.resolve(future, Some(Value::new(4))),
        });
        scene.world.step_scripts().unwrap();
        assert_eq!(eval(&mut scene.world, "n"), expected);
    }
    assert_eq!(*reports.lock().unwrap(), ["scene:2:46: this call failed: lost"]);
}

#[test]
fn tasks_are_cancelled_with_their_instance_or_script() {
    let (mut scene, futures) = fetching(
        "template T { prop p = 0; async { await fetch() } }; T a; async { await fetch() }",
    );
    scene.world.step_scripts().unwrap();
    scene.change("T a(1)").world.step_scripts().unwrap();
    let waiting = futures.lock().unwrap().clone();
    assert_eq!(waiting.len(), 2);
    scene.world.despawn(scene.entity("a")).unwrap();
    assert_eq!(futures.lock().unwrap().len(), 1);
    scene.update("");
    assert!(futures.lock().unwrap().is_empty() && !scene.world.resolve(waiting[1], None));
}

#[test]
fn misplaced_statements() {
    check(
        "a { async {} }",
        "f:1:5: `async` must stand directly in a script or in a template's body",
    );
    check(
        "template T { prop p = 1; async { p = 2 } }",
        "f:1:34: only a whole `mut` or `export mut` can be assigned",
    );
    check(
        "using flecs.script; const e = on.click(dial)",
        "f:1:31: `on.click` is async, so it needs `await`",
    );
}

#[test]
fn input_events() {
    let kinds = [
        "press", "drag", "release", "click", "move", "enter", "leave", "key_down", "focus", "blur",
        "activate",
    ];
    let handlers = kinds.map(|kind| format!(
        "async {{ while true {{ const e = await on.{kind}(this); log = \"$log {kind}:{{this.name()}}\"
            if greedy {{ await e.stop_propagation() }} }} }}"
    ));
    let mut scene = Scene::new(&format!(
        "using flecs.script; export mut log = \"\"; template W {{ prop greedy = false\n{} }}
        W top {{ W a(true); b {{}} }}",
        handlers.join("\n")
    ));
    scene.world.step_scripts().unwrap();
    let (a, b, log) = (scene.entity("top.a"), scene.entity("top.b"), scene.entity("log"));
    assert_eq!(scene.world.listeners(a), kinds);
    let mut expect = |send: &dyn Fn(&mut motes_core::World) -> motes_script::input::Delivery,
                      expected: &str| {
        let delivery = send(&mut scene.world);
        assert_eq!(eval(&mut scene.world, "log"), format!("string \" {expected}\""));
        assert_eq!(delivery.resolved as usize, expected.split(' ').count());
        scene.world.set_variable(log, Value::reflect(String::new())).unwrap();
    };
    let mouse = |target, buttons| {
        let mut event = MouseEvent::default();
        (event.target, event.buttons) = (target, buttons);
        move |world: &mut motes_core::World| world.send_mouse(event)
    };
    expect(&mouse(a, 0), "enter:a enter:top move:a");
    expect(&mouse(a, 1), "focus:a press:a drag:a");
    expect(&mouse(b, 0), "leave:a release:a");
    expect(&mouse(b, 1), "blur:a focus:top press:top drag:top");
    expect(&mouse(b, 0), "release:top click:top activate:top");
    let mut enter = KeyboardEvent::default();
    (enter.key, enter.down) = ("Enter".into(), true);
    expect(&|world| world.send_key(enter.clone()), "key_down:top activate:top");
}

#[test]
fn hooks_convert_positions_and_redirect_the_focus() {
    use motes_core::{Entity, World};
    struct Shifted;
    impl motes_script::input::InputHooks for Shifted {
        fn to_local(&self, _: &World, _: Entity, [x, y]: [f32; 2]) -> [f32; 2] {
            [x - 10.0, y]
        }
        fn to_screen(&self, _: &World, _: Entity, [x, y]: [f32; 2]) -> [f32; 2] {
            [x + 10.0, y]
        }
        fn redirect_focus(&self, world: &World, entity: Entity) -> Entity {
            world.parent(entity).unwrap_or(entity)
        }
    }
    let mut scene = Scene::new("field { label {} }");
    let mut event = MouseEvent::default();
    (event.target, event.screen_x, event.buttons) = (scene.entity("field.label"), 13.0, 1);
    scene.world.send_mouse(event);
    assert_eq!(scene.world.pointer().local_x, 13.0);
    scene.world.set_input_hooks(Shifted);
    scene.world.send_mouse(event);
    assert_eq!(scene.world.pointer().local_x, 3.0);
    (event.screen_x, event.local_x) = (0.0, 5.0);
    scene.world.send_mouse(event);
    assert_eq!(scene.world.pointer().screen_x, 15.0);
    scene.world.set_focus(event.target);
    assert_eq!(scene.world.focused(), scene.world.lookup("field"));
}

#[test]
fn keys_reach_a_default_target_whose_task_sends_messages() {
    use motes_core::{Reader, World};
    struct ToHud;
    impl motes_script::input::InputHooks for ToHud {
        fn default_key_target(&self, world: &World) -> Option<Entity> {
            world.lookup("hud")
        }
    }
    let (mut world, (send, heard)) = (world(), std::sync::mpsc::channel());
    world.define_function(Entity::NULL, "say", Function::message::<String>()).unwrap();
    let listen = move |said: Reader<String>| said.iter().for_each(|it| _ = send.send(it.clone()));
    world.system("Listen").run(listen).unwrap();
    let code = "hud {}; field {}
        async { while true { const event = await flecs.script.on.key_down(hud); await say(event.key) } }";
    let mut scene = Scene::in_world(world, code);
    scene.world.progress(0.0);

    scene.world.send_key(KeyboardEvent::new("nobody", true));
    scene.world.set_input_hooks(ToHud);
    scene.world.send_key(KeyboardEvent::new("a", true));
    scene.world.send_key(KeyboardEvent::new("b", true));
    scene.world.send_mouse(MouseEvent::new(scene.entity("field"), [1.0, 1.0], 1));
    scene.world.send_key(KeyboardEvent::new("typed", true));
    scene.world.progress(0.0);
    assert_eq!(heard.try_iter().collect::<Vec<_>>(), ["a", "b"]);
}

#[test]
fn an_update_cancels_tasks_even_if_it_does_not_parse() {
    let mut scene = Scene::new("a {}; async { await flecs.script.on.click(a) }");
    scene.world.progress(0.0);
    assert_eq!(scene.world.listeners(scene.entity("a")), ["click"]);
    scene.world.update_script(scene.script, "a {").unwrap_err();
    assert!(scene.world.listeners(scene.entity("a")).is_empty());
}
