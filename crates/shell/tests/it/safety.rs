//! Looking changes nothing, and neither does failing.

use crate::{Console, HARBOUR, Random};
use motes_core::{Entity, Spawn, World, builtin};
use motes_script::{Scripts, Source};
use motes_shell::{SessionOptions, Sessions};

const LOOKS: &str = r#"help; cd harbour; ls; tree ..; cat tug; get tug Spot; man tug; schema Crew;
    schema_value Crew; find a; grep_i o ..; query "Spot, ?(Tows, *), ?Spot(up)"; eval [1.5]; clear"#;

/// The simulated entities in order, after some more have come and gone.
fn future(look: impl Fn(&mut World)) -> Vec<(Entity, String)> {
    let mut world = World::new();
    world.run_script(&Source::new("harbour", HARBOUR)).unwrap();
    let [boat, roads] = ["Boat", "roads"].map(|name| world.lookup(name).unwrap());
    for _ in 0..3 {
        look(&mut world);
        let first = world.spawn(()).unwrap();
        world.spawn_with(&Spawn::new().base(boat).parent(roads), ()).unwrap();
        world.despawn(first).unwrap();
        world.progress(1.0);
    }
    world.entities().filter(|e| !e.is_local()).map(|e| (e, world.path(e))).collect()
}

#[test]
fn looking_changes_no_id_and_no_order() {
    let watched = future(|world| {
        let session = world.open_session(&SessionOptions::default()).unwrap();
        assert_eq!(world.run_line(session, LOOKS).errors, [""; 0]);
    });
    assert_eq!(watched, future(|_| ()));
}

#[test]
fn nothing_in_flecs_can_be_deleted_or_moved() {
    let Console { mut world, session } = Console::new();
    let built_in: Vec<_> = world.descendants(builtin::FLECS, builtin::CHILD_OF).collect();
    for entity in built_in.into_iter().chain([builtin::FLECS]) {
        for rest in ["", "(ChildOf, *)", "(*, *)", "(Identifier, Name)"] {
            let errors = world.run_line(session, &format!("rm {entity} {rest}")).errors;
            assert!(errors[0].contains("built in"), "{errors:?}");
        }
        assert_eq!(world.run_line(session, &format!("mv {entity} x")).errors.len(), 1);
    }
}

#[test]
fn random_commands_never_panic_and_failed_ones_change_nothing() {
    let commands: Vec<_> =
        "add add add rm rm set set mv new cd cat get query eval grep tree schema schema_value man"
            .split(' ')
            .collect();
    let words: Vec<_> = "Spot Spot Crew Moored Tows Boat harbour harbour.tug harbour.lighter roads \
        scene $ . .. ./tug 0 #1 #99999 * _ f32 flecs Prefab Disabled Local Sparse Exclusive Component \
        Singleton ChildOf IsA (Tows,Spot) (ChildOf,harbour.tug) (ChildOf,Spot) (IsA,Boat) (IsA,Spot) \
        (IsA,harbour) (Tows,*) (*,*) (With,Crew) (Identifier,Name) (OnDelete,Delete) {} {1} {x:1} \
        {1,2,3} [1] 1/0 é\u{1b} ( \" flecs.script.Script flecs.script.Function Spot.x"
        .split(' ')
        .collect();
    for seed in 0..40 {
        let (mut console, mut random) = (Console::new(), Random(seed));
        let mut state = console.state();
        for _ in 0..250 {
            let mut line = random.pick(&commands).to_owned();
            for _ in 0..random.pick(&[1, 2, 2, 2]) + usize::from(line == "set") {
                line = format!("{line} {}", random.pick(&words));
            }
            let errors = console.world.run_line(console.session, &line).errors;
            let before = std::mem::replace(&mut state, console.state());
            assert!(errors.is_empty() || state == before, "seed {seed}: {line}: {errors:?}");
            assert!(!errors.concat().contains("panicked"), "seed {seed}: {line}: {errors:?}");
        }
    }
}

#[test]
fn a_failed_command_takes_back_what_new_made() {
    let mut console = Console::new();
    let count = |console: &Console| console.world.entities().filter(|e| !e.is_local()).count();
    let before = count(&console);
    console.refuses("get (new {}) Spot", "has no Spot");
    console.refuses("add (new punt { oar {} }) nothing", "nothing");
    console.refuses("add (new { Spot: {1, 2} }) (Tows, *)", "");
    console.refuses("get (new roads { Moored }) Spot", "has no Spot");
    console.refuses("set (new {}) Spot {x: (new {})[Spot].x}", "Spot");
    assert_eq!(count(&console), before);
    console.run("add (new punt {}) Moored");
    console.refuses("frob", "frob");
    assert_eq!(count(&console), before + 1);
}

#[test]
fn the_roots_are_right_after_any_change() {
    let (mut world, mut random) = (World::new(), Random(7));
    let crowd = world.spawn(()).unwrap();
    let child = Spawn::new().parent(crowd);
    let mut entities: Vec<_> = (0..2000).map(|_| world.spawn_with(&child, ()).unwrap()).collect();
    for _ in 0..300 {
        let (entity, other) = (random.pick(&entities), random.pick(&entities));
        match random.pick(&[0, 1, 2, 3, 4, 5]) {
            0 => entities.push(world.spawn(()).unwrap()),
            1 => _ = world.despawn(entity),
            2 => _ = world.move_to(entity, Entity::NULL, ""),
            3 => _ = world.add(entity, builtin::DISABLED),
            4 => _ = world.move_to(*entities.last().unwrap(), other, ""),
            _ => continue,
        }
        let roots = world.entities().filter(|&entity| world.parent(entity).is_none());
        assert!(world.children(Entity::NULL).eq(roots));
    }
}

#[test]
fn messages_hold_no_control_characters() {
    let mut console = Console::new();
    let name = "a\n\u{1b}[2J\u{9b}";
    console.run(&format!("new ```{name}```"));
    for command in ["new", "", "cd roads; script_read", "frob; cat", "mv roads"] {
        let reply = console.world.run_line(console.session, &format!("{command} ```{name}```"));
        assert!(!reply.errors[0].contains(char::is_control), "{reply:?}");
    }
    let error = console.world.spawn_with(&Spawn::new().name(name), ()).unwrap_err();
    assert!(!format!("{error} {error:?}").contains(['\u{1b}', '\u{9b}']));
    let query = motes_script::TextQuery::new(&mut console.world, Entity::NULL, "$\\\u{7}.a");
    let refusal = query.err().unwrap().to_string();
    assert!(refusal.ends_with(r"no earlier term binds $\\u{7}"), "{refusal}");
}
