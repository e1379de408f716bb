use crate::Folder;
use serde_json::{Value, json};

#[test]
fn results_are_json_in_the_format_of_flecs() {
    let ran = Folder::new().run(&["query", "Depth, (ChildOf, $in), ?Depth($in)", "scene.flecs"]);
    let fields = json!({
        "is_set": [true, true, false],
        "ids": [0, ["flecs.core.ChildOf", "bay"], 0],
        "values": [{"m": 12}, 0, 0],
    });
    let result = json!({"parent": "bay", "name": "wreck", "vars": {"in": "bay"}, "fields": fields});
    assert_eq!(serde_json::from_str::<Value>(&ran.stdout).unwrap(), json!({"results": [result]}));
}

#[test]
fn it_prints_its_plan() {
    let ran = Folder::new().run(&["query", "--plan", "Depth", "scene.flecs"]);
    assert_eq!(ran.stdout, "scan $this from the matching tables\ntest Depth($this)\n");
}

#[test]
fn an_invalid_or_endless_query_fails_and_prints_no_result() {
    for (query, mention) in [("Dept", "did you mean `Depth`?"), ("!Depth", "budget of 50 steps")] {
        let ran = Folder::new().run(&["query", "--budget", "50", query, "scene.flecs"]);
        assert_eq!((ran.status, &*ran.stdout), (Some(1), ""));
        assert!(ran.stderr.contains(mention), "{ran:?}");
    }
}
