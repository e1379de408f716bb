//! Scripts and queries.

use crate::checks::{encoding_for, is_json, is_printable, survives_saving};
use crate::game::{self, DT};
use motes_core::{Entity, World};
use motes_script::{Naming, ResultOptions, Scripts, Source, TextQuery};
use motes_syntax::command;
use std::cell::RefCell;

/// Any text, for each parser that needs no world.
pub fn script_syntax(input: &[u8]) {
    let text = &*String::from_utf8_lossy(input);
    let mut errors = motes_syntax::parse_script(text).1;
    // Rendering takes far longer than parsing.
    errors.drain(..errors.len().saturating_sub(2));
    errors.extend(motes_syntax::parse_expression(text).err());
    errors.extend(motes_syntax::parse_id(text).err());
    errors.extend(motes_syntax::query::parse(text).err());
    errors.extend(command::split(text).into_iter().filter_map(|command| command.words.err()));
    assert!(command::split_unfinished(text).is_none_or(|(_, at)| text.is_char_boundary(at)));
    for error in errors {
        assert!(text.get(error.span.range()).is_some(), "{error:?} is outside its source");
        is_printable(&error.render("input", text));
    }
}

/// A script. After a NUL comes the code that it is updated with.
pub fn script_run(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let mut versions = text.split('\0').take(3);
    let Ok(source) = Source::file("main.flecs", versions.next().unwrap()).parsed() else { return };
    let mut world = game::empty();
    let Ok(script) = world.add_script(&source, Naming::Stem) else { return };
    world.progress(DT);
    for code in versions {
        _ = world.update_script(script, code);
        world.progress(DT);
    }
    world.script_error(script).into_iter().for_each(is_printable);
    survives_saving(&mut world, encoding_for(input));
    if let (Ok(snapshot), digest) = (world.snapshot(), world.digest()) {
        let definitions: Vec<_> = world.entities().filter(|&it| world.is_definition(it)).collect();
        disturb(&mut world, script, input.len());
        survives_saving(&mut world, encoding_for(input));
        // A snapshot brings back no definition.
        if world.restore(&snapshot).is_ok() && definitions.iter().all(|&it| world.is_alive(it)) {
            assert_eq!(world.digest(), digest, "a snapshot restores another world");
        }
    }
    _ = world.despawn(script);
}

/// Makes a script react, by changing its variables and deleting one of its entities.
fn disturb(world: &mut World, script: Entity, choice: usize) {
    for variable in world.children(Entity::NULL).collect::<Vec<_>>() {
        if world.variable(variable).is_some() {
            _ = world.set_variable(variable, motes_core::Value::new(choice as u8 % 4));
        }
    }
    let entities = world.script_entities(script);
    if let Some(&(_, entity)) = entities.get(choice % entities.len().max(1)) {
        _ = world.despawn(entity);
    }
    world.progress(DT);
}

thread_local!(static GAME: RefCell<World> = game::new().into());

/// A query on the game. After a NUL comes a script that makes another world for it.
pub fn query(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let Some((text, code)) = text.split_once('\0') else {
        return GAME.with_borrow_mut(|world| search(world, &text));
    };
    if motes_syntax::query::parse(text).is_ok()
        && let Ok(source) = Source::new("world", code).parsed()
    {
        let mut world = game::empty();
        _ = world.run_script(&source);
        search(&mut world, text);
    }
}

fn search(world: &mut World, text: &str) {
    if motes_syntax::query::parse(text).is_err() {
        let refused = TextQuery::new(world, Entity::NULL, text).err();
        return is_printable(&refused.expect("bad syntax is refused").to_string());
    }
    let before = world.digest();
    match TextQuery::with_budget(world, Entity::NULL, text, 5_000) {
        Ok(mut query) => {
            let mut options = ResultOptions::default();
            (options.limit, options.field_info) = (20, true);
            (options.query_info, options.query_plan) = (true, true);
            query.to_json_with(world, &options).iter().for_each(|json| is_json(json.as_bytes()));
            let mut found = || {
                let all = query.results(world).ok()?;
                Some(all.iter().map(|result| result.entity()).collect::<Vec<_>>())
            };
            if let (Some(first), Some(second)) = (found(), found()) {
                assert_eq!(first, second, "a query changes its mind");
            }
        }
        Err(error) => is_printable(&error.to_string()),
    }
    assert_eq!(world.digest(), before, "a query changes the world");
}
