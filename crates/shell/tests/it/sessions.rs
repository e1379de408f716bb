use crate::Console;
use motes_core::Entity;
use motes_shell::{CommandSession, SessionOptions, Sessions};

fn history(console: &Console) -> Vec<&str> {
    let session = console.world.get::<CommandSession>(console.session).unwrap();
    session.history().map(|entry| entry.command.as_str()).collect()
}

#[test]
fn a_line_has_an_entry_for_each_command_up_to_the_first_failure() {
    let Console { mut world, session } = Console::new();
    let reply = world.run_line(session, "cd roads;; rm beacon; cat squid; new reef");
    let results: Vec<_> = reply.results.iter().map(|r| r.as_ref().map(|o| o.json())).collect();
    assert_eq!(results, [Some(r#""roads""#), None, None]);
    assert_eq!(reply.errors.len(), 1);
    assert_eq!((world.lookup("roads.beacon"), world.lookup("roads.reef")), (None, None));

    let entries: Vec<_> = world.get::<CommandSession>(session).unwrap().history().collect();
    assert_eq!((&*entries[0].scope, &*entries[2].scope), ("#0", "roads"));
    assert_eq!(entries[0].result.as_ref().unwrap().type_path(), "flecs.meta.entity");
    assert_eq!((&*entries[2].command, &entries[2].errors), ("cat squid", &reply.errors));
}

#[test]
fn sessions_keep_their_own_scope_and_a_bounded_history() {
    let mut console = Console::new();
    let (first, mut options) = (console.session, SessionOptions::default());
    options.entity = console.world.lookup("roads.beacon");
    (options.scope, options.history_size) = (console.world.lookup("harbour").unwrap(), 2);
    console.session = console.world.open_session(&options).unwrap();
    assert_eq!(console.run("ls; tree; pwd"), "harbour");
    assert_eq!(history(&console), ["tree", "pwd"]);
    console.run("clear; cd tug");
    assert_eq!(history(&console), ["cd tug"]);
    assert_eq!(console.world.session_scope(first), Ok(Entity::NULL));
    assert!(console.world.path(first).starts_with("script.shell.sessions.#"));
}

#[test]
fn a_deleted_scope_is_the_root_and_a_deleted_session_is_closed() {
    let mut console = Console::new();
    assert_eq!(console.run("cd roads.beacon; rm ..; new a; new b; pwd"), "#0");
    let reply = console.world.run_line(console.session, "rm script; pwd");
    assert!(reply.errors[0].contains("not an open session"), "{reply:?}");
    assert!(console.world.open_session(&SessionOptions::default()).is_ok());
}

#[test]
fn a_session_outlasts_a_restore() {
    let mut console = Console::new();
    let snapshot = console.world.snapshot().unwrap();
    console.run("cd harbour; rm tug");
    console.world.restore(&snapshot).unwrap();
    assert_eq!(console.run("cd tug"), "harbour.tug");
    assert_eq!(history(&console).len(), 3);
}

#[test]
fn quit_asks_the_world_to_quit() {
    let mut console = Console::new();
    console.run("quit");
    assert!(!console.world.progress(1.0));
}
