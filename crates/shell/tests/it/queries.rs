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
    console.refuses(r#"query "(Gear, tug)""#, "tug is not a child of Gear");
}

#[test]
fn what_needs_a_join_is_refused_with_its_column() {
    let console = &mut Console::new();
    console.run("new Skiff; add Skiff (IsA, Boat); new gig; add gig (IsA, Skiff)");
    console.run("new Anchored; add Anchored (IsA, Moored); add roads Anchored");
    for (query, mention) in [
        ("Spot, Squid", "column 7 of the query: unknown name `Squid`"),
        ("Spot,, Crew", "column 6"),
        ("Spot,\nCrew || Tows", "line 2, column 1 of the query: `||`"),
        ("Spot, (Tows, $x)", "column 14 of the query: variables"),
        ("Spot, !{ Crew }", "`!{ ... }`"),
        ("$this == roads", "comparisons"),
        ("and|Boat", "`and|`"),
        ("Spot(*)", "column 6"),
        ("Crew.hands", "members"),
        ("Spot, Crew(up Tows), Spot", "column 7 of the query: Crew can't be sought upwards"),
        ("(IsA, Boat)", "`Boat|self`"),
        ("Moored", "`Moored|self`"),
    ] {
        console.refuses(&format!("query ```{query}```"), mention);
    }
    check(console, "(IsA, Boat|self)", &["Skiff", "harbour.tug"]);
    check(console, "Moored|self", &["harbour.tug"]);
}
