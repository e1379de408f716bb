use crate::Console;
use serde_json::json;

#[track_caller]
fn check(console: &mut Console, query: &str, expected: &[&str]) {
    let rows = console.run(&format!("query ```{query}```"));
    let mut found: Vec<_> = rows.as_array().unwrap().iter().map(|r| r["entity"].clone()).collect();
    found.sort_by_key(ToString::to_string);
    assert_eq!(found, expected, "{query}");
}

#[test]
fn operators_pairs_and_sources() {
    let console = &mut Console::new();
    console.run("add harbour.tug (Tows, harbour.lighter); add harbour.tug (Tows, roads)");
    check(console, "Spot, !Moored", &["harbour", "harbour.lighter"]);
    check(console, "Crew, ?Prefab", &["Boat", "harbour.tug"]);
    check(console, "(Tows, *)", &["harbour.tug", "harbour.tug"]);
    check(console, "Tows($this, _)", &["harbour.tug"]);
    check(console, "(IsA, Boat)", &["harbour.tug"]);
    check(console, "Spot, (ChildOf, #0)", &["harbour"]);
    check(console, "Spot, !(ChildOf, #0)", &["harbour.lighter", "harbour.tug"]);
    check(console, "Moored(up)", &["harbour.tug.mast", "harbour.tug.mast.lamp"]);
    check(console, "Moored(self|up), Spot", &["harbour.tug"]);
    check(console, "Moored(harbour.tug)", &["#0"]);
    check(console, "Moored(roads)", &[]);
    console.run("cd harbour.tug");
    check(console, "(Tows, lighter)", &["harbour.tug"]);
}

#[test]
fn fields_are_the_values_that_matched() {
    let mut console = Console::new();
    let field = json!({"id": ["Spot"], "value": {"Spot": {"x": 100, "y": 100}}});
    let rows = console.run(r#"query "Moored, [none] Crew, Spot(up), ?(Tows, *)""#);
    assert_eq!(rows, json!([{"entity": "harbour.tug", "fields": [field]}]));
    let mut first = |query| console.run(query)[0]["entity"].clone();
    assert_eq!(first(r#"query "Spot, ?Spot(cascade)""#), "harbour");
    assert_ne!(first(r#"query "Spot, ?Spot(cascade|desc)""#), "harbour");
}

#[test]
fn traits_decide_where_a_term_looks() {
    let console = &mut Console::on(
        "struct Tide(m: f32) { Singleton }\n$ { Tide: {2} }\nenum Gear(Ahead, Astern)\nAhead {}\n\
         tug { (Gear, Gear.Ahead) }",
    );
    check(console, "Tide", &["#0"]);
    check(console, "(Gear, Ahead), Tide", &["tug"]);
    console.refuses(r#"query "(Gear, tug)""#, "children of Gear, and tug is not one");
}

#[test]
fn joins_chains_and_kinds() {
    let console = &mut Console::new();
    console.run("new Skiff; add Skiff (IsA, Boat); new gig; add gig (IsA, Skiff)");
    console.run("new Anchored; add Anchored (IsA, Moored); add roads Anchored");
    check(console, "(IsA, Boat)", &["Skiff", "gig", "harbour.tug"]);
    check(console, "(IsA, Boat|self)", &["Skiff", "harbour.tug"]);
    check(console, "Moored", &["harbour.tug", "roads"]);
    check(console, "Moored|self", &["harbour.tug"]);
    check(console, "ChildOf($boat, $this), Moored($boat)", &["harbour"]);
    check(console, "Moored, !{ ChildOf($part, $this), ChildOf(_, $part) }", &["roads"]);
    check(console, "$this == gig || $this ~= \"ROAD\"", &["gig", "roads"]);
}

#[test]
fn an_invalid_query_is_refused_with_its_column() {
    let console = &mut Console::new();
    for (query, mention) in [
        ("Spot, Spit", "column 7 of the query: unknown name `Spit`; did you mean `Spot`?"),
        ("Spot(lighter)", "did you mean `harbour.lighter`?"),
        ("Spot,, Crew", "column 6"),
        ("Spot,\nCrew || Tows(roads)", "line 2, column 9 of the query: the terms of a `||` chain"),
        ("Spot, !{ Crew, $this == $x }", "column 16 of the query: no earlier term binds $x"),
        ("Spot($_x)", "column 6"),
        ("[in] and|Boat", "no value"),
        ("(Crew.hands, *)", "not an entity"),
        ("Spot, Crew(up Tows), Spot", "column 7 of the query: Tows is not Traversable"),
    ] {
        console.refuses(&format!("query ```{query}```"), mention);
    }
}

#[test]
fn a_runaway_join_ends_with_an_error() {
    let query = "!Spot($a), !Spot($b), !Spot($c), !Spot($d)";
    Console::new().refuses(&format!("query ```{query}```"), "budget");
}
