use crate::Console;
use serde_json::json;

#[test]
fn names_are_sought_from_the_scope_outwards() {
    let mut console = Console::new();
    console.run("new lighter; set lighter Spot {9, 9}; cd harbour.tug.mast");
    assert_eq!(console.run("get lighter Spot"), json!({"Spot": {"x": 3, "y": 4}}));
    assert_eq!(console.run("get ../../../lighter/ Spot"), json!({"Spot": {"x": 9, "y": 9}}));
    assert_eq!(console.run("cd lamp.parent().parent()"), "harbour.tug");
    assert_eq!(console.run("cd f32"), "flecs.meta.f32");
    assert_eq!(console.run("cd ../../../../.."), "#0");
    console.refuses("cd ./tug", "the root has no child `tug`");
    console.refuses("cd ./harbour.tug", "no child");
}

#[test]
fn each_printed_path_can_be_typed_back_in() {
    let mut console = Console::new();
    console.run(r#"cd roads; new "red buoy"; new a\.b; new 7; new ñandú; new "x/y"; new; cd"#);
    for path in console.run("ls roads").as_array().unwrap() {
        assert_eq!(&console.run(&format!("cd {path}")), path);
    }
}

#[test]
fn walks_list_parents_first_and_stay_out_of_flecs() {
    let mut console = Console::new();
    let node = |entity, depth| json!({"entity": entity, "depth": depth});
    let expected = [
        node("harbour.tug", 0),
        node("harbour.tug.mast", 1),
        node("harbour.tug.mast.lamp", 2),
        node("harbour.lighter", 0),
    ];
    assert_eq!(console.run("tree harbour"), json!(expected));
    assert_eq!(console.run("find flecs"), json!(["flecs"]));
    assert_eq!(console.run("find Traversable"), json!([]));
    assert_eq!(console.run("cd flecs; find Traversable"), json!(["flecs.core.Traversable"]));
}

#[test]
fn grep_finds_names_ids_and_values_but_no_code() {
    let mut console = Console::new();
    let hit = |id, text| json!([{"entity": "harbour.tug", "id": id, "text": text}]);
    assert_eq!(console.run("grep tug"), hit(json!("#0"), "tug"));
    assert_eq!(console.run("grep Moor harbour"), hit(json!(["Moored"]), "Moored"));
    assert_eq!(console.run("grep HEAVE harbour"), json!([]));
    let crew = hit(json!(["Crew"]), r#"{hands: 2, motto: "Heave"}"#);
    assert_eq!(console.run("grep_i HEAVE harbour"), crew);
}

#[test]
fn cat_tells_values_from_other_ids() {
    let mut console = Console::new();
    let shown = console.run("add harbour.lighter (Tows, roads); cat harbour.lighter");
    let name = json!({"EcsIdentifier": {"value": "lighter"}});
    let components = json!([
        {"id": ["Spot"], "value": {"Spot": {"x": 3, "y": 4}}},
        {"id": ["flecs.core.Identifier", "flecs.core.Name"], "value": name},
    ]);
    assert_eq!(shown["components"], components);
    assert!(shown["ids"].as_array().unwrap().contains(&json!(["Tows", "roads"])));
    assert_eq!(console.run(&format!("cd #{}", shown["id"])), "harbour.lighter");
}

#[test]
fn set_replaces_only_what_it_mentions() {
    let mut console = Console::new();
    let crew = console.run("cd harbour; set tug Crew {hands: tug[Crew].hands + 1}");
    assert_eq!(crew, json!({"Crew": {"hands": 3, "motto": "Heave"}}));
    assert_eq!(console.run("set $ Spot {y: 5}"), json!({"Spot": {"x": 0, "y": 5}}));
    assert_eq!(console.run("get Spot Spot"), json!({"Spot": {"x": 0, "y": 5}}));
    console.refuses("set tug Spot {x: 7, z: 8}", "z");
    console.refuses("set roads Spot {x: squid}", "squid");
    console.refuses("set tug Moored {1}", "Moored");
}

#[test]
fn pairs_take_relative_paths_and_rm_takes_wildcards() {
    let mut console = Console::new();
    let pair = console.run("cd harbour.tug; add . (Tows, roads); add . (Tows, ../lighter)");
    assert_eq!(pair, json!(["Tows", "harbour.lighter"]));
    console.refuses("add . (Tows, *)", "wildcard");
    assert_eq!(console.run(r#"rm . (Tows, *); query "(Tows, *)""#), json!([]));
}

#[test]
fn the_name_acts_as_a_component() {
    let mut console = Console::new();
    console.run(r#"set roads.beacon (Identifier, Name) {"light"}; cd roads.light"#);
    let unnamed = console.run("rm . (Identifier, Name); pwd");
    assert!(unnamed.as_str().unwrap().starts_with("roads.#"));
    console.refuses("add . (Identifier, Name)", "mv");
}

#[test]
fn new_and_mv_need_a_parent_and_a_free_name() {
    let mut console = Console::new();
    assert_eq!(console.run("cd harbour; new tug.dinghy"), "harbour.tug.dinghy");
    assert_eq!(console.run("mv tug.dinghy skiff"), "skiff");
    console.refuses("new tug", "`tug` is taken");
    console.refuses("new slip.way", "slip.way");
    console.refuses(r#"new """#, "name");
    console.refuses("mv tug harbour.lighter", "`lighter` is taken");
    console.refuses("mv tug harbour.tug.mast.top", "cycle");
    console.refuses("mv tug lake.tug", "lake.tug");
    console.refuses("mv tug roads.", "name");
}

#[test]
fn general_failures_name_what_is_at_fault() {
    let mut console = Console::new();
    console.refuses("frob", "unknown command 'frob'");
    console.refuses("get roads", "argument 'component' for command 'get' (usage: get <entity> <c");
    console.refuses("ls a b", "too many arguments for command 'ls' (usage: ls [scope])");
    console
        .refuses("cat squid", "invalid argument 'squid' for parameter 'entity' of command 'cat'");
    console.refuses("cat 0", "entity #0 is not alive");
    console.refuses("rm $", "`$`");
    console.refuses("new (a", "never closed");
    console.refuses(" ; ", "no command");
    console.refuses("get roads Spot", "roads has no Spot");
    console.refuses("schema Moored", "Moored is not a type");
    console.refuses("rm Spot", "has Spot");
    console.refuses("rm flecs.script.shell.commands.core.ls flecs.script.Function", "built in");
}

#[test]
fn help_describes_each_command_and_parameter() {
    let commands = Console::new().run("help");
    let commands = commands.as_array().unwrap();
    assert!(commands.len() >= 22);
    assert!(commands.is_sorted_by_key(|command| command["name"].as_str()));
    for command in commands {
        let mut described = command["params"].as_array().unwrap().iter().chain([command]);
        assert!(described.all(|item| item["brief"].is_string()), "{command}");
    }
}

#[test]
fn a_variable_that_holds_an_entity_stands_for_it() {
    let variables = "export const flagship = harbour.tug\nexport const place = Spot\n";
    let mut console = Console::on(&[crate::HARBOUR, variables].concat());
    assert_eq!(console.run("get flagship place"), json!({"Spot": {"x": 1, "y": 2}}));
    assert_eq!(console.run("cd ./flagship"), "flagship");
}

#[test]
fn a_move_into_itself_is_refused_under_the_old_name() {
    Console::new().refuses("mv harbour harbour.tug.hold", "harbour can't move to harbour.tug.hold");
}
