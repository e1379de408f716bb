//! `/query`.

use super::entity;
use crate::Response;
use crate::limits::limits;
use crate::request::{Asked, Page, find};
use crate::response::{Failure, Outcome, add_member};
use motes_core::{Entity, Result, World};
use motes_script::{ResultOptions, TextQuery};
use serde_json::{Value, json};
use std::time::Duration;

const FIRST_PAGE: Page = Page { offset: 0, limit: 1000 };

/// A profile repeats its query until it has taken this long, or has run this often.
const PROFILE_TIME: Duration = Duration::from_millis(1);
const PROFILE_RUNS: usize = 100;

pub(super) fn run(world: &mut World, asked: &Asked<'_>) -> Outcome {
    let text = match (asked.param("name"), asked.param("expr")) {
        (Some(name), _) => world
            .query_text(find(world, name)?)
            .ok_or_else(|| Failure::bad(format!("{name} is not a query, and has none")))?,
        (None, Some(text)) => text.to_owned(),
        (None, None) => return Err(Failure::bad("a query needs the parameter `expr` or `name`")),
    };
    let page = asked.page(FIRST_PAGE.limit)?.unwrap_or(FIRST_PAGE);
    answer(world, asked, &text, page).or_else(|failure| match asked.is_on("try") {
        true => Ok(Response::from(failure).with_status(200)),
        false => Err(failure),
    })
}

fn answer(world: &mut World, asked: &Asked<'_>, text: &str, page: Page) -> Outcome {
    let mut options = ResultOptions::default();
    (options.offset, options.limit) = (page.offset, page.limit);
    options.max_bytes = limits(world).reply_bytes;
    options.entity = entity::options(asked);
    options.entity.entity_id = asked.is_on("entity_ids");
    options.results = asked.stays_on("results");
    options.fields = asked.stays_on("fields");
    options.table = asked.is_on("table");
    options.field_info = asked.is_on("field_info");
    options.query_info = asked.is_on("query_info");
    options.query_plan = asked.is_on("query_plan");
    let steps = limits(world).query_steps;
    let mut query = TextQuery::with_budget(world, Entity::NULL, text, steps)?;
    let bindings = asked.param("vars").unwrap_or_default().trim().trim_matches(['(', ')']);
    for binding in bindings.split(',').filter(|binding| !binding.trim().is_empty()) {
        let malformed = || Failure::bad(format!("`vars` is like `who:heron`, not {binding:?}"));
        let (variable, path) = binding.split_once(':').ok_or_else(malformed)?;
        let entity = motes_reflect::lookup(world, path.trim())?;
        query.bind(world, variable.trim().trim_start_matches('$'), entity)?;
    }
    let mut reply = query.to_json_with(world, &options)?;
    // A page of a query that is too costly to finish is still worth having.
    if let Some(Ok(profile)) = asked.is_on("query_profile").then(|| profile(world, &mut query)) {
        add_member(&mut reply, "query_profile", profile);
    }
    Ok(Response::json(reply))
}

#[derive(Default)]
struct Counts {
    results: usize,
    entities: usize,
    own_bytes: usize,
    shared_bytes: usize,
}

fn count(world: &World, query: &mut TextQuery) -> Result<Counts> {
    let mut counts = Counts::default();
    for result in query.matches(world)? {
        let result = result?;
        counts.results += 1;
        counts.entities += usize::from(!result.entity().is_null());
        for field in result.fields().flatten() {
            let sum = if field.is_own() { &mut counts.own_bytes } else { &mut counts.shared_bytes };
            *sum += field.value().map_or(0, |value| value.ty().layout().size());
        }
    }
    Ok(counts)
}

fn profile(world: &World, query: &mut TextQuery) -> Result<Value> {
    let mut times = Vec::new();
    let counts = loop {
        let (counts, time) = timed(world, || count(world, query));
        times.push(time);
        let is_enough =
            times.len() == PROFILE_RUNS || times.iter().sum::<Duration>() > PROFILE_TIME;
        if is_enough || counts.is_err() || world.now().is_none() {
            break counts?;
        }
    };
    let micros = || times.iter().map(|time| time.as_secs_f64() * 1e6);
    Ok(json!({
        "eval_count": times.len(),
        "result_count": counts.results,
        "entity_count": counts.entities,
        "eval_time_avg_us": micros().sum::<f64>() / times.len() as f64,
        "eval_time_min_us": micros().reduce(f64::min),
        "eval_time_max_us": micros().reduce(f64::max),
        "component_bytes": counts.own_bytes,
        "shared_component_bytes": counts.shared_bytes,
    }))
}

fn timed<T>(world: &World, work: impl FnOnce() -> T) -> (T, Duration) {
    let start = super::now(world);
    (work(), super::now(world).saturating_sub(start))
}
