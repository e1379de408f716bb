//! What the shell refuses, cuts or forgets.

use motes_core::{Error, ErrorKind, World};
use motes_shell::{Console, Key, MAX_CANDIDATES, MAX_SCROLLBACK, Sessions};

#[test]
fn brackets_nest_64_deep() {
    let mut console = crate::Console::new();
    let nested = |depth| format!("eval {}1{}", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(console.run(&nested(64))["i64"], 1);
    console.refuses(&nested(65), "brackets nest more than 64 deep");
}

#[test]
fn only_the_first_100_errors_wait() {
    let mut world = World::new();
    let mut console = Console::open(&mut world).unwrap();
    console.catch_errors(&mut world);
    let error = |number: u32| Error::new(ErrorKind::Other, number.to_string());
    (0..150).for_each(|number| world.report(error(number)));
    assert_eq!(console.take_errors(), (0..100).map(error).collect::<Vec<_>>());
    world.report(error(150));
    assert_eq!(console.take_errors(), [error(150)]);
}

#[test]
fn a_console_forgets_its_oldest_line() {
    let mut world = World::new();
    let mut console = Console::open(&mut world).unwrap();
    let fillers = (1..MAX_SCROLLBACK).map(|number| format!("x{number}"));
    for line in ["oldest".to_owned(), "next".to_owned()].into_iter().chain(fillers) {
        console.insert(&line);
        console.press(&mut world, Key::Enter);
    }
    for (typed, recalled) in [("o", "o"), ("n", "next")] {
        console.press(&mut world, Key::Cancel);
        console.insert(typed);
        console.press(&mut world, Key::Up);
        assert_eq!(console.line(), recalled);
    }
}

#[test]
fn commands_members_and_constants_are_cut_as_paths_are() {
    let mut names: Vec<_> = (0..MAX_CANDIDATES + 9).map(|number| format!("zaa{number}")).collect();
    names.insert(MAX_CANDIDATES + 4, "zb".to_owned());
    let (constants, members) = (names.join(", "), names.join(": bool, "));
    let functions: String = names.iter().map(|it| format!("fn {it}() -> i32 {{ 1 }}\n")).collect();
    let crate::Console { mut world, session } = crate::Console::on(&format!(
        "enum Tide({constants})\nstruct Wide({members}: bool)\ntools {{\n{functions}}}"
    ));
    world.add_command_path(world.lookup("tools").unwrap()).unwrap();
    for line in ["z", "set tools Wide {z", "set tools Tide z"] {
        let found = world.complete(session, line, line.len());
        let summary = (found.candidates.len(), found.more, found.common_prefix());
        assert_eq!(summary, (MAX_CANDIDATES, true, "z"), "{line}");
    }
}
