//! A first corpus, from the repository's scripts, docs and tests, and from the game.

use crate::game::{self, DT, Note, SCENE};
use motes_core::{Entity, Value, World};
use motes_reflect::json;
use motes_save::{Encoding, Recording, Saves};
use regex_lite::Regex;
use std::error::Error;
use std::fs;
use std::path::Path;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// Writes a folder for each target into `corpus`, and the dictionary `names.dict`.
pub fn write(corpus: &Path) -> Outcome {
    gather(corpus)?;
    generate(corpus)
}

fn add(corpus: &Path, target: &str, input: impl AsRef<[u8]>) -> Outcome {
    let (folder, hash) = (corpus.join(target), twox_hash::XxHash3_64::oneshot(input.as_ref()));
    fs::create_dir_all(&folder)?;
    Ok(fs::write(folder.join(format!("{hash:016x}")), input)?)
}

/// The first group of each match, in the files of a folder.
fn matches(folder: &str, pattern: &str) -> Outcome<Vec<String>> {
    let (pattern, mut found) = (Regex::new(pattern)?, Vec::new());
    for file in fs::read_dir(Path::new(REPOSITORY).join(folder))? {
        let Ok(text) = fs::read_to_string(file?.path()) else { continue };
        found.extend(pattern.captures_iter(&text).map(|groups| groups[1].to_owned()));
    }
    Ok(found)
}

/// The strings in a crate's tests.
fn literals(of: &str) -> Outcome<Vec<String>> {
    let pattern = r##"(?s)(r#".*?"#|'\\?"'|"(?:[^"\\]|\\.)*")"##;
    let content = |literal: String| match literal.strip_prefix("r#\"") {
        Some(raw) => Some(raw.strip_suffix("\"#")?.to_owned()),
        None => serde_json::from_str(&literal.replace('\n', "\\n")).ok(),
    };
    Ok(matches(&format!("crates/{of}/tests/it"), pattern)?
        .into_iter()
        .filter_map(content)
        .collect())
}

fn gather(corpus: &Path) -> Outcome {
    let scripts = [
        vec![SCENE.to_owned(), format!("{SCENE}\0{}", SCENE.replace("size", "count"))],
        matches("docs", "(?s)```flecs\n(.*?)```")?,
        matches("examples/arena/assets", "(?s)(.+)")?,
        literals("script")?,
        literals("syntax")?,
    ];
    for script in scripts.concat() {
        add(corpus, "script_syntax", &script)?;
        add(corpus, "script_run", &script)?;
        add(corpus, "script_run", format!("const x = {script}"))?;
    }
    let inline = matches("docs", "`([^`\n]+)`")?;
    for text in [inline, literals("syntax")?, literals("shell")?].concat() {
        if motes_syntax::query::parse(&text).is_ok() && text.contains(['(', ',', '$']) {
            add(corpus, "query", text)?;
        }
    }
    let lines = [matches("docs", r"(?m)^[\w.]*\$ (.+)")?, literals("shell")?, literals("save")?];
    // Making the world takes longer than most lines do.
    for some in lines.concat().chunks(6) {
        let text = some.join("\n").replace("harbour", "port").replace("Spot", "Position");
        add(corpus, "command_line", text)?;
    }
    let is_request =
        |text: &String| ["GET /", "PUT /", "DELETE /"].iter().any(|it| text.starts_with(it));
    for request in literals("remote")?.into_iter().filter(is_request) {
        add(corpus, "remote", request.replace(' ', "+").replacen('+', " ", 1))?;
    }
    add(
        corpus,
        "remote",
        "PUT /shell/session/SESSION ls port\nGET /shell/session/SESSION/history",
    )?;
    add(corpus, "remote", format!("PUT /script/scene {}", SCENE.replace('\n', "\0")))?;
    for text in literals("reflect")? {
        if text.contains("\"results\"") {
            add(corpus, "json_world", text)?;
        } else if text.starts_with('{') && text.contains(';') {
            add(corpus, "c_descriptor", text)?;
        } else if serde_json::from_str::<serde_json::Value>(&text).is_ok() {
            add(corpus, "json_value", [&[text.len() as u8], text.as_bytes()].concat())?;
        }
    }
    Ok(())
}

fn generate(corpus: &Path) -> Outcome {
    let mut world = game::new();
    world.mark_level()?;
    let (level, heron) = (world.snapshot()?, world.lookup("heron").unwrap());
    for (ty, choice) in crate::values::types(&world).iter().zip(0..) {
        let held =
            world.entity_of_type(ty).and_then(|id| motes_reflect::get(&world, heron, id).ok()?);
        let value = held.map_or_else(|| Value::default_of(ty), Ok)?;
        add(
            corpus,
            "json_value",
            [&[choice], json::value(&world, value.as_ref())?.as_bytes()].concat(),
        )?;
    }
    game::play(&mut world)?;
    add(corpus, "delta", world.delta(&level, &level)?)?;
    add(corpus, "delta", world.delta(&level, &world.snapshot()?)?)?;
    let whole: serde_json::Value =
        serde_json::from_str(&json::world(&world, &Default::default())?)?;
    add(corpus, "json_world", whole.to_string())?;
    for some in whole["results"].as_array().into_iter().flat_map(|all| all.windows(4)) {
        add(corpus, "json_world", serde_json::json!({"results": some}).to_string())?;
    }
    // Without digests, a changed recording still plays to its end.
    for interval in [0, 2] {
        let mut recording = Recording::start(&mut world, interval)?;
        for note in ["a", "b", "c"] {
            recording.advance(&mut world, DT, [Value::new(Note(note.into()))])?;
        }
        for encoding in [Encoding::Binary, Encoding::Json] {
            add(corpus, "recording", recording.to_bytes(encoding)?)?;
            add(corpus, "save", recording.save().to_bytes(encoding)?)?;
        }
    }
    let mut small = World::new();
    small.spawn(Note("alone".into()))?;
    for encoding in [Encoding::Binary, Encoding::Json] {
        add(corpus, "save", small.save()?.to_bytes(encoding)?)?;
    }
    motes_remote::import(&mut world, Default::default())?;
    Ok(fs::write(corpus.join("names.dict"), dictionary(&world))?)
}

/// The names of the game's entities and the built-in ones, in libFuzzer's format.
fn dictionary(world: &World) -> String {
    let (mut open, mut words) = (vec![Entity::NULL], String::new());
    while let Some(entity) = open.pop() {
        if world.name(entity) != Some("units") {
            open.extend(world.children(entity));
        }
        if let Some(name) = world.name(entity).filter(|name| name.len() < 32 && name.is_ascii()) {
            words += &format!("{name:?}\n");
        }
    }
    words
}
