use crate::Console;
use motes_core::{Entity, Reflect, Spawn, Type, Value, World};
use motes_script::{Function, Scripts};
use motes_shell::{Command, Sessions, Shell};
use serde_json::json;

fn add_command(world: &mut World, name: &str, function: Function) {
    let scope = world.ensure_path(Entity::NULL, "tools", &Spawn::new().definition()).unwrap();
    world.define_function(scope, name, function).unwrap();
    world.add_command_path(scope).unwrap();
}

#[test]
fn a_rust_command_gets_typed_arguments_and_its_session() {
    let mut console = Console::new();
    let launch = Function::new(|world, call| {
        let how = Spawn::new().parent(world.session_scope(call.context)?);
        let (how, count) = (how.base(*call.get(0).unwrap()), call.get(1).copied().unwrap_or(1u8));
        (0..count).try_for_each(|_| world.spawn_with(&how, ()).map(drop))?;
        Ok(Some(Value::reflect(count)))
    });
    let launch = launch.param("prefab", Type::of::<Entity>(), "").returns(Type::of::<u8>());
    add_command(
        &mut console.world,
        "launch",
        launch.optional("count", Type::of::<u8>(), "How many"),
    );
    assert_eq!(console.run("cd roads; launch Boat"), 1);
    assert_eq!(console.run("launch Boat (1 + 2)"), 3);
    assert_eq!(console.run("ls").as_array().unwrap().len(), 5);
    console.refuses("launch Boat 300", "parameter 'count'");
    let count =
        json!({"name": "count", "type": "flecs.meta.u8", "optional": true, "brief": "How many"});
    assert_eq!(console.run("help launch")[0]["params"][1], count);
}

#[test]
fn the_earlier_scope_wins() {
    let mut console = Console::on("tools { fn pwd() -> i32 { 7 } }");
    console.world.add_command_path(console.world.lookup("tools").unwrap()).unwrap();
    assert_eq!(console.run("pwd"), "#0");
    console.world.singleton_mut::<Shell>().unwrap().command_paths.reverse();
    assert_eq!(console.run("pwd"), 7);
    let commands = console.run("help");
    let mut named = commands.as_array().unwrap().iter().filter(|command| command["name"] == "pwd");
    assert_eq!(named.next().unwrap()["return_type"], "flecs.meta.i32");
    assert_eq!(named.next(), None);
    assert_eq!(console.run("rm $ flecs.script.shell.Shell; pwd"), "#0");
}

#[test]
fn a_command_that_panics_only_fails() {
    let mut console = Console::new();
    add_command(&mut console.world, "sink", Function::new(|_, _| panic!("holed")));
    console.refuses("sink", "holed");
    assert_eq!(console.run("eval 1+1"), json!({"i64": 2}));
}

#[test]
fn scripts_cannot_call_commands() {
    Console::new().refuses("eval flecs.script.shell.commands.core.pwd()", "session");
}

#[test]
fn a_typed_command_takes_rust_values() {
    #[derive(Reflect, Clone, Copy, Debug, PartialEq)]
    enum Pace {
        Slow,
        Full,
    }
    #[derive(Reflect, Clone, Copy)]
    struct Mark {
        x: f32,
        y: f32,
    }
    let mut console = Console::new();
    let steer = Command::new("Sets a course")
        .param::<Mark>("to", "Where to go")
        .optional::<Pace>("pace", "How fast")
        .optional::<String>("why", "For the log")
        .returning(|world, caller, (to, pace, why)| {
            Ok(vec![world.path(caller.scope), format!("{} {} {pace:?} {why:?}", to.x, to.y)])
        });
    console.world.add_command("bridge.orders.steer", steer).unwrap();
    assert_eq!(console.run("steer {1, 2}"), json!(["#0", "1 2 None None"]));
    let said = console.run("cd roads; steer {y: 3} Full \"a squall\"");
    assert_eq!(said, json!(["roads", "0 3 Some(Full) Some(\"a squall\")"]));
    console.refuses("steer {1, 2} Astern", "parameter 'pace'");
    console.refuses("steer", "usage: steer <to> [pace] [why]");
    let help = console.run("help steer");
    assert_eq!(
        (&help[0]["brief"], &help[0]["params"][0]["type"]),
        (&json!("Sets a course"), &json!("Mark"))
    );

    let stop = || Command::new("").doing(|_, _, ()| Ok(()));
    assert!(console.world.add_command("stop", stop()).is_err());
    console.world.add_command("bridge.orders.stop", stop()).unwrap();
    assert_eq!(console.run("stop"), json!(null));
}

#[test]
fn a_script_adds_its_own_commands() {
    let code = "tools {\n@brief Doubles\nfn twice(n: i32) -> i32 {\n n * 2 } }";
    let mut console = Console::on(code);
    console.run(
        "set $ flecs.script.shell.Shell {command_paths: [tools, flecs.script.shell.commands.core]}",
    );
    assert_eq!(console.run("twice (3 + 4)"), 14);
    assert_eq!(console.run("help twice")[0]["brief"], "Doubles");
}
