use crate::Console;
use motes_core::{Entity, Error, ErrorKind};
use motes_shell::{Command, MAX_RESOURCES, ResourceStorage, SessionOptions, Sessions};
use serde_json::json;
use std::io;
use std::sync::{Arc, Mutex};

/// `note <text>` stores its text, and then fails if that is `bad`.
fn with_notes() -> Console {
    let mut console = Console::new();
    let note = Command::new("").param::<String>("text", "").returning(|world, caller, (text,)| {
        let resource = world.add_resource(caller.session, "text/plain", text.as_bytes())?;
        if text == "bad" { Err(Error::new(ErrorKind::Other, "bad note")) } else { Ok(resource) }
    });
    console.world.add_command("tools.note", note).unwrap();
    console
}

/// Knows only which resources exist.
#[derive(Clone, Default)]
struct Ledger(Arc<Mutex<Vec<u64>>>);

impl Ledger {
    fn numbers(&self) -> Vec<u64> {
        self.0.lock().unwrap().clone()
    }
}

impl ResourceStorage for Ledger {
    fn store(&self, _: Entity, number: u64, _: &[u8]) -> io::Result<()> {
        self.0.lock().unwrap().push(number);
        Ok(())
    }

    fn load(&self, _: Entity, _: u64) -> io::Result<Vec<u8>> {
        Ok(b"from the ledger".to_vec())
    }

    fn remove(&self, _: Entity, number: u64) {
        self.0.lock().unwrap().retain(|&other| other != number);
    }
}

#[test]
fn each_session_counts_and_reads_only_its_own() {
    let mut console = with_notes();
    assert_eq!(console.run("note ebb"), json!({"name": "1", "content_type": "text/plain"}));
    assert_eq!(console.run("note flood")["name"], "2");
    let Console { mut world, session } = console;
    let other = world.open_session(&SessionOptions::default()).unwrap();
    let reply = world.run_line(other, "note slack");
    assert_eq!(reply.outputs().next().unwrap().type_path(), motes_shell::Resource::TYPE_PATH);
    assert_eq!(world.read_resource(session, "1").unwrap().1, b"ebb");
    assert_eq!(world.read_resource(other, "1").unwrap().1, b"slack");
    for name in ["2", "01", "+1", "", "../1"] {
        assert_eq!(world.read_resource(other, name).unwrap_err().kind(), ErrorKind::Missing);
    }
    assert!(world.add_resource(session, "text/plain\r\nX: y", b"").is_err());
}

#[test]
fn they_go_with_a_failed_command_the_session_and_the_world() {
    let (mut console, ledger) = (with_notes(), Ledger::default());
    console.run("note early");
    console.world.set_resource_storage(ledger.clone());
    console.refuses("note bad", "bad note");
    assert_eq!(ledger.numbers(), [0u64; 0]);
    assert_eq!(console.run("note good")["name"], "2");
    let session = console.session;
    console
        .run(&format!("set {session} flecs.script.shell.CommandSession {{scope: roads}}; clear"));
    let Console { mut world, .. } = console;
    assert_eq!(world.read_resource(session, "1").unwrap().1, b"early");
    assert_eq!(world.read_resource(session, "2").unwrap().1, b"from the ledger");
    world.despawn(session).unwrap();
    assert_eq!(ledger.numbers(), [0u64; 0]);

    let session = world.open_session(&SessionOptions::default()).unwrap();
    (0..=MAX_RESOURCES).for_each(|_| _ = world.add_resource(session, "a/b", b"").unwrap());
    assert_eq!((ledger.numbers().len(), ledger.numbers()[0]), (MAX_RESOURCES, 2));
    drop(world);
    assert_eq!(ledger.numbers(), [0u64; 0]);
}
