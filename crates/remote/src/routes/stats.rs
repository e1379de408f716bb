//! `/stats`.

use crate::Response;
use crate::request::{Asked, find};
use crate::response::{Failure, Outcome};
use motes_core::{Entity, World, builtin};
use motes_stats::{Period, Series, Stat, Statistics, SystemStats};
use serde_json::Value;

fn period(asked: &Asked<'_>) -> Outcome<Period> {
    match asked.param("period").unwrap_or("1s") {
        "1s" => Ok(Period::Second),
        "1m" => Ok(Period::Minute),
        "1h" => Ok(Period::Hour),
        "1d" => Ok(Period::Day),
        "1w" => Ok(Period::Week),
        other => Err(Failure::bad(format!("a period is 1s, 1m, 1h, 1d or 1w, not {other:?}"))),
    }
}

/// A key and its metric. It is written as text, to keep the keys in order and the floats short.
fn metric(key: &str, brief: &str, series: &Series) -> String {
    let [avg, min, max] = [series.avg, series.min, series.max]
        .map(|samples| serde_json::to_string(&samples[..]).expect("numbers are JSON"));
    format!(r#""{key}":{{"avg":{avg},"min":{min},"max":{max},"brief":"{brief}"}}"#)
}

pub(super) fn of_world(world: &World, asked: &Asked<'_>) -> Outcome {
    let period = period(asked)?;
    let series = |stat| world.stat(stat, period).unwrap_or_default();
    let metrics = Stat::ALL.iter().map(|&it| metric(it.key(), it.brief(), &series(it)));
    let metrics: Vec<_> = metrics.collect();
    Ok(Response::json(format!("{{{}}}", metrics.join(","))))
}

pub(super) fn of_pipeline(world: &mut World, asked: &Asked<'_>) -> Outcome {
    let period = period(asked)?;
    let name = asked.param("name").filter(|&name| name != "all");
    let systems = match name {
        None => world.owners(builtin::SYSTEM),
        Some(name) => (world.systems_of(find(world, name)?))
            .map_err(|error| Failure::not_found(error.to_string()))?,
    };
    world.count_system_matches();
    let mut entries = Vec::new();
    for (at, &entity) in systems.iter().enumerate() {
        let stats = world.system_stats(entity, period);
        entries.push(system(world, entity, &stats));
        // Each system's commands are applied right after it, but most have none to show.
        let has_commands = world.measurements().is_some_and(|it| it.commands_of(entity).runs > 0);
        if name.is_some() && (has_commands || at + 1 == systems.len()) {
            entries.push(format!(
                r#"{{"multi_threaded":false,"immediate":false,{},{}}}"#,
                metric("time_spent", Stat::MergeTime.brief(), &stats.merge_time),
                metric("commands_enqueued", Stat::Commands.brief(), &stats.commands),
            ));
        }
    }
    Ok(Response::json(format!("[{}]", entries.join(","))))
}

fn system(world: &World, system: Entity, stats: &SystemStats) -> String {
    let metrics = [
        ("time_spent", "Time spent in the system", Some(&stats.time_spent)),
        ("matched_entity_count", "Entities matched", stats.matched_entities.as_ref()),
        ("matched_table_count", "Tables matched", stats.matched_tables.as_ref()),
    ];
    let metrics = metrics.iter().filter_map(|&(key, brief, it)| Some(metric(key, brief, it?)));
    let (name, is_disabled) = (Value::from(world.path(system)), !world.is_enabled(system));
    let metrics = metrics.collect::<Vec<_>>().join(",");
    format!(r#"{{"name":{name},"disabled":{is_disabled},{metrics}}}"#)
}
