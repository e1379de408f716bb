use crate::{Console, HARBOUR, Random};
use motes_core::Spawn;
use motes_shell::{MAX_CANDIDATES, Sessions, is_complete};

const MORE: &str = r#"
enum Tide(Ebb, Flood)
struct Course(from: Spot, to: Spot, tide: Tide, lit: bool, pilot: entity)
roads { "old buoy" {} }
"#;

fn console() -> Console {
    Console::on(&[HARBOUR, MORE].concat())
}

/// The line with each candidate in place.
fn lines(console: &Console, typed: &str) -> Vec<String> {
    let found = console.world.complete(console.session, typed, typed.len());
    found.candidates.iter().map(|it| format!("{}{}", &typed[..found.start], it.text)).collect()
}

#[track_caller]
fn check(console: &Console, typed: &str, endings: &[&str]) {
    let expected: Vec<_> = endings.iter().map(|ending| format!("{typed}{ending}")).collect();
    assert_eq!(lines(console, typed), expected);
}

#[test]
fn commands() {
    let console = console();
    check(&console, "sche", &["ma ", "ma_value "]);
    check(&console, "pwd;  qui", &["t "]);
    check(&console, "help pw", &["d "]);
    for hopeless in ["frob ", "pwd ", "cat ) ", "new "] {
        check(&console, hopeless, &[]);
    }
    let found = console.world.complete(console.session, "pw; ls", 2);
    assert_eq!((found.start, &*found.candidates[0].brief), (0, "Shows the current scope"));
}

#[test]
fn paths() {
    let mut console = console();
    check(&console, "cd har", &["bour"]);
    check(&console, "cd harbour", &[".lighter ", ".tug"]);
    check(&console, "cat harbour.tug.mast.l", &["amp "]);
    check(&console, "cd harbour; cat ", &["lighter ", "tug"]);
    check(&console, "script_read ", &["scene "]);
    check(&console, "mv roads harbour.l", &["ighter"]);
    console.run("cd harbour.tug");
    check(&console, "cat lig", &["hter "]);
    check(&console, "cat ..", &["/"]);
    check(&console, "cat ../../roads/be", &["acon "]);
    check(&console, "cat ./mast", &["/lamp "]);
}

#[test]
fn an_awkward_name_is_offered_in_a_form_that_finds_it() {
    let mut console = console();
    let roads = console.world.lookup("roads").unwrap();
    assert_eq!(lines(&console, "cat roads.o"), [r#"cat "roads.old buoy" "#]);
    check(&console, r#"cat "roads.old b"#, &["uoy\" "]);
    for name in ["x.y", "x\\y", "x\"y", "x;y", "x(y", "x\u{1b}[2J", "x\ny", "xé", "x'y'"] {
        let entity = console.world.spawn_with(&Spawn::new().parent(roads).name(name), ()).unwrap();
        for typed in ["cat roads.x", "cat ./roads/x"] {
            let line = lines(&console, typed).remove(0);
            assert!(!line.contains(char::is_control), "{line:?}");
            assert_eq!(console.run(&line)["id"], entity.index(), "{line}");
        }
        console.world.despawn(entity).unwrap();
    }
}

#[test]
fn components() {
    let console = console();
    check(&console, "get harbour.tug ", &["Crew ", "Moored ", "Spot "]);
    check(&console, "set harbour.tug Cou", &["rse "]);
    check(&console, "add roads Moo", &["red "]);
    check(&console, "add roads (Tows, harbour.l", &["ighter"]);
    check(&console, "add roads (Tow", &["s"]);
}

#[test]
fn members_and_constants() {
    let console = console();
    check(&console, "set roads Spot ", &["{"]);
    check(&console, "set roads Spot {", &["x: ", "y: "]);
    check(&console, "set $ Spot {x: 1,\n ", &["y: "]);
    check(&console, "set roads Course {from: {1, 2}, to: {y: 0, ", &["x: "]);
    check(&console, "set roads Course {to.", &["x: ", "y: "]);
    check(&console, "set roads Course {tide: ", &["Ebb", "Flood"]);
    check(&console, "set roads Course {{}, {}, Fl", &["ood"]);
    check(&console, "set roads Course {lit: t", &["rue"]);
    check(&console, "set roads Course {pilot: harbour.t", &["ug"]);
    check(&console, "set roads Crew {motto: \"h", &[]);
    check(&console, "eval \"1 + harbour.tug[Crew].h", &["ands"]);
    check(&console, "query \"Spot, !Moo", &["red"]);
    check(&console, "mouse_event {targ", &["et: "]);
}

#[test]
fn a_long_list_is_cut_and_keeps_its_common_prefix() {
    let Console { mut world, session } = console();
    let names = (0..MAX_CANDIDATES + 9).map(|n| format!("zaa{n}")).chain(["zb".to_owned()]);
    names.for_each(|name| _ = world.spawn_with(&Spawn::new().name(name), ()).unwrap());
    let found = world.complete(session, "cat z", 5);
    assert_eq!((found.candidates.len(), found.more), (MAX_CANDIDATES, true));
    assert_eq!(found.common_prefix(), "z");
}

#[test]
fn only_an_open_quote_or_bracket_makes_a_line_incomplete() {
    for open in ["eval (1", "a \"b", "a ```b\n", "a; b {[]", "a {\"}\""] {
        assert!(!is_complete(open), "{open}");
    }
    for ended in ["", "a;", "a (])", "a )", "a \"\\q\"", "a ```(```"] {
        assert!(is_complete(ended), "{ended}");
    }
}

#[test]
fn any_text_and_cursor_give_a_place_in_the_line() {
    let pieces: Vec<_> =
        "set |cat |eval |add |roads|Course| | |.|..|/|{|}|[|]|(|\"|```|\\|,|:|;|é|#1|<"
            .split('|')
            .collect();
    let (console, mut random) = (console(), Random(1));
    for _ in 0..1500 {
        let start = random.pick(&["", "cat ", "eval ", "set roads Course ", "add roads "]);
        let line = (0..5).fold(start.to_owned(), |line, _| line + random.pick(&pieces));
        for cursor in line.len() - 3..line.len() + 2 {
            let found = console.world.complete(console.session, &line, cursor);
            assert!(found.start <= cursor && line.is_char_boundary(found.start), "{line}");
        }
    }
}
