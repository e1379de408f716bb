use crate::{SCENE, ok, refused, scene, send};
use motes_core::{Result, World};
use motes_script::Scripts;
use motes_shell::{Files, Sessions};
use serde_json::json;
use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};

#[derive(Clone, Default)]
struct Disk(Arc<Mutex<BTreeMap<String, String>>>);

impl Files for Disk {
    fn locate(&self, name: &str) -> io::Result<String> {
        if name.starts_with("far") {
            Err(io::Error::other("it is outside the root"))
        } else {
            Ok(name.into())
        }
    }

    fn replace(&self, path: &str, contents: &[u8]) -> io::Result<()> {
        self.0.lock().unwrap().insert(path.into(), String::from_utf8_lossy(contents).into());
        Ok(())
    }
}

impl Disk {
    fn of(world: &mut World) -> Self {
        let disk = Self::default();
        disk.replace("scene.flecs", SCENE.as_bytes()).unwrap();
        disk.replace("other.flecs", b"other {}").unwrap();
        world.set_shell_files(disk.clone());
        let read = disk.clone();
        world.set_script_reader(move |file| {
            Ok(read.text(file).ok_or(io::ErrorKind::NotFound)?.into())
        });
        disk
    }

    fn text(&self, file: &str) -> Option<String> {
        self.0.lock().unwrap().get(file).cloned()
    }
}

#[test]
fn an_error_is_marked_and_leaves_the_scene() {
    let world = &mut scene();
    for (start, end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let code = format!("{start}a {{}}{end}\té {{ Nope }}{end}");
        let (status, reply) = send(world, "PUT /script/scene.flecs?try=true", &code);
        let lines: Vec<_> = reply["error"].as_str().unwrap().split('\n').collect();
        assert!(
            status == 200 && lines[0].starts_with("2: ") && lines[0].contains("Nope"),
            "{reply}"
        );
        assert_eq!(lines[1..], ["\té { Nope }", "     ^"]);
        assert_eq!(
            ok(world, "GET /component/scene.flecs?component=flecs.script.Script")["error"],
            reply["error"]
        );
        assert!(world.lookup("heron").is_some());
    }
    refused(world, "PUT /script/nothing?code=a{}", 404, "nothing");
}

#[test]
fn only_files_that_the_game_loaded_are_saved() {
    let world = &mut scene();
    let disk = Disk::of(world);
    let aim = r#"component=flecs.script.Script&value={"filename":"aimed.flecs"}"#;
    ok(world, "PUT /entity/fresh");
    for script in ["scene.flecs", "fresh"] {
        ok(world, &format!("PUT /component/{script}?{aim}"));
    }
    assert_eq!(
        ok(world, "PUT /script/scene.flecs?code=a{}&check_file=true"),
        json!({"changed": true})
    );
    ok(world, "PUT /script/scene.flecs?code=a{}&save_file=true");
    ok(world, "PUT /script/fresh?code=include+other.flecs&save_file=true");
    refused(world, "PUT /script/other.flecs?code=b{}&save_file=true", 403, "did not load");
    refused(world, "PUT /script/scene.flecs?code=a{&save_file=true", 400, "1: ");
    assert_eq!(disk.text("scene.flecs").unwrap(), "a{}");
    assert_eq!(disk.text("other.flecs").unwrap(), "other {}");
    assert_eq!(disk.text("aimed.flecs"), None);
}

#[test]
fn the_shell_does_not_save_a_file_outside_its_root_that_a_request_brought() -> Result<()> {
    let world = &mut scene();
    let disk = Disk::of(world);
    disk.replace("far.flecs", b"far {}").unwrap();
    ok(world, "PUT /entity/fresh");
    ok(world, "PUT /script/fresh?code=include+far.flecs");
    let mut scripts = world.owners(motes_core::id::<motes_script::Script>()).into_iter();
    let far = scripts.find(|&it| world.script_file(it) == Some("far.flecs")).unwrap();
    world.update_script(far, "near {}")?;
    let session = world.open_session(&Default::default())?;
    let reply = world.run_line(session, &format!("script_save #{}", far.index()));
    assert!(reply.errors.concat().contains("outside the root"), "{:?}", reply.errors);
    assert_eq!(disk.text("far.flecs").unwrap(), "far {}");
    Ok(())
}

#[test]
fn functions_take_strings_as_they_are() -> Result<()> {
    let world = &mut scene();
    let code = r#"fn greet(who: string, n: i32) -> string { "{who}:{n}" }"#;
    world.run_script(&motes_script::Source::new("f", code))?;
    assert_eq!(ok(world, "GET /call/greet?who=a+%22b&n=2*3"), "a \"b:6");
    refused(world, "GET /call/greet?who=a", 400, "`n`");
    refused(world, "GET /call/greet?who=a&n=(", 400, "`n`");
    refused(world, "GET /call/tern", 400, "not a function");
    Ok(())
}
