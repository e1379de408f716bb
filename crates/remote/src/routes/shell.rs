//! `/shell/session`.

use super::{now, unknown_route};
use crate::Response;
use crate::limits::limits;
use crate::request::{Asked, Page};
use crate::response::{Failure, Outcome, add_member};
use motes_core::{Entity, ErrorKind, World};
use motes_shell::{CommandSession, HistoryEntry, Output, SessionOptions, Sessions};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::time::Duration;

/// When all sessions are taken, one that has been unused for this long makes way.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

const EVERYTHING: Page = Page { offset: 0, limit: usize::MAX };
/// What is sent of a result that is too large for a reply.
const BEGINNING: Page = Page { offset: 0, limit: 1000 };

/// The sessions that clients have opened, each with the time of its last use.
#[derive(Default)]
struct Opened(BTreeMap<Entity, Duration>);

pub(super) fn route(world: &mut World, method: &str, asked: &Asked<'_>) -> Outcome {
    let steps: Vec<_> = asked.rest.splitn(4, '/').collect();
    let (session, rest) = match (method, &steps[..]) {
        ("PUT", ["session"]) => return open(world),
        ("GET" | "PUT" | "DELETE", ["session", id, rest @ ..]) => (session(world, id)?, rest),
        _ => return Err(unknown_route(method, asked)),
    };
    match (method, rest) {
        ("PUT", []) => run(world, session, asked),
        ("DELETE", []) => Ok(world.despawn(session).map(|()| Response::empty())?),
        ("GET", []) => {
            let scope = world.path(world.session_scope(session)?);
            Ok(Response::json(json!({"session": session.index(), "scope": scope})))
        }
        ("GET", ["history"]) => history(world, session, asked),
        ("GET", ["complete"]) => {
            let line = asked.param("line").unwrap_or_default();
            Ok(Response::json(world.complete(session, line, line.len()).to_json()))
        }
        ("GET", ["resource", name]) => match world.read_resource(session, name) {
            Ok((resource, bytes)) => Ok(Response::new(resource.content_type, bytes)),
            Err(error) if error.kind() == ErrorKind::Missing => {
                Err(Failure::not_found(error.to_string()))
            }
            Err(error) => Err(error.into()),
        },
        _ => Err(unknown_route(method, asked)),
    }
}

fn session(world: &mut World, id: &str) -> Outcome<Entity> {
    let entity = id.parse().ok().and_then(|index| world.entity_at(index));
    let session = entity.filter(|&entity| world.get::<CommandSession>(entity).is_some());
    let (session, now) =
        (session.ok_or(Failure::not_found("invalid command session"))?, now(world));
    world.state_mut::<Opened>().0.entry(session).and_modify(|used| *used = now);
    Ok(session)
}

fn open(world: &mut World) -> Outcome {
    let (most, now) = (limits(world).sessions, now(world));
    let mut opened = world.state_mut::<Opened>().0.clone();
    opened.retain(|&session, _| world.is_alive(session));
    if opened.len() >= most {
        let oldest = opened.iter().min_by_key(|(_, used)| **used);
        let abandoned = oldest.filter(|(_, used)| now.saturating_sub(**used) >= ABANDONED_AFTER);
        let Some((&abandoned, _)) = abandoned else {
            let advice = "close one, or raise `Limits::sessions`";
            return Err(Failure::new(429, format!("{most} shell sessions are open; {advice}")));
        };
        world.despawn(abandoned)?;
        opened.remove(&abandoned);
    }
    let session = world.open_session(&SessionOptions::default())?;
    opened.insert(session, now);
    world.state_mut::<Opened>().0 = opened;
    Ok(Response::json(json!({"session": session.index()})))
}

fn run(world: &mut World, session: Entity, asked: &Asked<'_>) -> Outcome {
    let (page, mut room) = (asked.page(usize::MAX)?, limits(world).reply_bytes);
    let reply = world.run_line(session, asked.text()?);
    let mut entry = |output: &Output| {
        let is_too_large = output.json().len() > room;
        let mut entry = result(output, page.or(is_too_large.then_some(BEGINNING)));
        if entry.len() > room {
            entry = json!({"type": output.type_path(), "result": null, "more": true}).to_string();
        }
        room = room.saturating_sub(entry.len());
        entry
    };
    let results = reply.results.iter().map(|it| it.as_ref().map_or("{}".into(), &mut entry));
    let results = results.collect::<Vec<_>>().join(",");
    let status = if reply.errors.is_empty() { 200 } else { 400 };
    let reply = format!(r#"{{"results":[{results}],"errors":{}}}"#, Value::from(reply.errors));
    Ok(Response::json(reply).with_status(status))
}

fn result(output: &Output, page: Option<Page>) -> String {
    let mut entry = json!({"type": output.type_path()}).to_string();
    match page.and_then(|page| cut(output, page)) {
        Some((part, has_more)) => {
            add_member(&mut entry, "result", part);
            add_member(&mut entry, "more", has_more);
        }
        None => add_member(&mut entry, "result", output.json()),
    }
    entry
}

/// A page of a list's elements or of a string's lines, and whether more follows.
fn cut(output: &Output, page: Page) -> Option<(String, bool)> {
    let (json, is_text) = (output.json(), output.type_path() == "flecs.meta.string");
    if json.starts_with('[') && output.type_path() != "flecs.meta.id" {
        let elements: Vec<&RawValue> = serde_json::from_str(json).ok()?;
        let (elements, has_more) = page.of(elements.into_iter().map(RawValue::get));
        return Some((format!("[{}]", elements.join(",")), has_more));
    }
    // An entity or a constant is a string in JSON too, but has no lines.
    let text: String = serde_json::from_str(json).ok().filter(|_| is_text)?;
    let (lines, has_more) = page.of(text.split_inclusive('\n'));
    Some((Value::from(lines.concat()).to_string(), has_more))
}

fn history(world: &World, session: Entity, asked: &Asked<'_>) -> Outcome {
    let all = world.get::<CommandSession>(session).into_iter().flat_map(CommandSession::history);
    let (entries, has_more) = asked.page(usize::MAX)?.unwrap_or(EVERYTHING).of(all);
    let commands: Value = entries.iter().map(|entry| entry.command.as_str()).collect();
    let mut reply = json!({"history": commands, "more": has_more}).to_string();
    if asked.is_on("results") {
        let snapshots: Vec<_> = entries.into_iter().map(snapshot).collect();
        add_member(&mut reply, "results", format!("[{}]", snapshots.join(",")));
    }
    Ok(Response::json(reply))
}

fn snapshot(entry: &HistoryEntry) -> String {
    let mut json = entry.result.as_ref().map_or("{}".into(), |output| result(output, None));
    add_member(&mut json, "scope", Value::from(entry.scope.as_str()));
    add_member(&mut json, "errors", Value::from(&entry.errors[..]));
    json
}
