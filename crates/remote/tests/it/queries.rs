use crate::{ok, refused, scene};
use motes_core::{Entity, On, Spawn, World};
use motes_remote::{Limits, import};
use motes_script::query_terms;
use serde_json::{Value, json};

fn names(reply: &Value) -> Vec<&str> {
    reply["results"].as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap()).collect()
}

#[test]
fn each_brace_is_a_field() {
    let world = &mut scene();
    let reply = ok(world, "GET /query?field_info=true&expr={Docked,?Escorts},Position,!{Mass(up)}");
    let fields = json!({
        "is_set": [true, true, false, true, true, false, false, false],
        "values": [0, 0, 0, 0, {"x": 10, "y": 20}, 0, 0, 0],
    });
    assert_eq!(reply["results"], json!([{"name": "heron", "fields": fields}]));
    assert_eq!(reply["field_info"][3], json!({"id": "flecs.core.ScopeClose"}));
}

#[test]
fn pages_add_up_to_the_whole() {
    let world = &mut scene();
    let whole = ok(world, "GET /query?expr=Position,(Escorts,*),&limit=0")["results"].clone();
    let mut page =
        |at| ok(world, &format!("GET /query?expr=Position,(Escorts,*)&offset={at}&limit=1"));
    let pages: Vec<_> =
        (0..3).flat_map(|at| page(at)["results"].as_array().unwrap().clone()).collect();
    assert_eq!((pages.len(), Value::from(pages)), (2, whole));
    refused(world, "GET /query?expr=Position&limit=-1", 400, "`limit`");
}

#[test]
fn terms_are_described() {
    let world = &mut scene();
    let expr = r#"[in]Position(cascade),Docked||Mass,$this~="!x""#;
    let reply = ok(world, &format!("GET /query?results=false&query_info=true&expr={expr}"));
    let terms = reply["query_info"]["terms"].as_array().unwrap();
    assert_eq!(
        Value::from_iter(terms.iter().map(|it| it["oper"].clone())),
        json!(["and", "or", "and", "not"])
    );
    assert_eq!((&terms[0]["inout"], &terms[0]["flags"]), (&json!("in"), &json!(["cascade"])));
    assert_eq!(terms[0]["trav"], json!({"entity": "flecs.core.ChildOf"}));
    assert_eq!(terms[3]["first"], json!({"entity": "flecs.core.PredMatch"}));
}

fn terms(world: &World, text: &str) -> Vec<motes_core::Term> {
    query_terms(world, Entity::NULL, text).unwrap()
}

#[test]
fn systems_observers_and_named_queries_run_by_name() {
    let world = &mut scene();
    let (escorts, position) = (terms(world, "(Escorts, $who)"), world.lookup("Position").unwrap());
    world.system("Escort").terms(escorts).each(|_: Entity| {}).unwrap();
    world.observer(On::Set, position).name("Moved").run(|_| {}).unwrap();
    assert_eq!(names(&ok(world, "GET /query?name=Escort")), ["tern", "tern"]);
    assert_eq!(
        ok(world, "GET /query?name=Escort&vars=who:port")["results"][0]["vars"]["who"],
        "port"
    );
    assert_eq!(names(&ok(world, "GET /query?name=Moved")).len(), 3);
    refused(world, "GET /query?name=Escort&vars=whom:port", 400, "$whom");
    assert_eq!(ok(world, "GET /entity/tern?matches=true")["matches"], json!(["Escort", "Moved"]));
    assert_eq!(ok(world, "GET /entity/Freighter?matches=true")["matches"], json!([]));
    let listed = ok(world, "GET /queries");
    let escort = listed.as_array().unwrap().iter().find(|it| it["name"] == "Escort").unwrap();
    assert_eq!([&escort["kind"], &escort["expr"]], ["System", "(Escorts, $who)"]);
    assert_eq!(escort["count"], 2);
}

#[test]
fn a_named_query_answers_as_its_text_does() {
    let world = &mut scene();
    let texts = [
        r"(ChildOf, port), ?Position(up), $this == port.pier\ 1",
        "Position, !{ (Escorts, $e), !Docked($e) }, Mass(self) || Docked(self)",
        r#"Escorts($a, $b), $b != port, $a ~= "!x", Position($b|self|cascade|desc)"#,
        "Position, not|Freighter, Mass(), ?(IsA, Freighter|self)",
    ];
    for (at, text) in texts.into_iter().enumerate() {
        let query =
            world.spawn_with(&Spawn::new().definition().name(format!("q{at}")), ()).unwrap();
        world.set_query(query, terms(world, text)).unwrap();
        let by_text = ok(world, &format!("GET /query?expr={text}"));
        assert_eq!(ok(world, &format!("GET /query?name=q{at}")), by_text);
        assert_ne!(by_text["results"], json!([]), "{text}");
    }
}

#[test]
fn a_runaway_query_is_cut_off() {
    let (world, mut limits) = (&mut scene(), Limits::default());
    limits.query_steps = 50_000;
    import(world, limits).unwrap();
    refused(world, "GET /query?expr=_($a),_($b),_($c),_($d)&limit=0", 400, "steps");
}
