//! `/timeline`: pausing, stepping, and the frames that are kept.

use crate::Response;
use crate::request::{Asked, Page};
use crate::response::{Failure, Outcome};
use motes_core::{World, builtin};
use motes_save::{Difference, Saves};
use motes_stats::WorldSummary;
use serde_json::json;

const FIRST_PAGE: Page = Page { offset: 0, limit: 200 };

pub(super) fn get(world: &World) -> Response {
    let kept = world.kept_frames().map(|kept| [*kept.start(), *kept.end()]);
    let summary = world.get::<WorldSummary>(builtin::WORLD);
    Response::json(json!({
        "frame": world.frame_number(),
        "paused": world.is_paused(),
        "kept": kept,
        "entities": world.entity_count(),
        "load": summary.map_or(0.0, |it| it.frame_time_frame * it.fps),
    }))
}

fn number(asked: &Asked<'_>, name: &str) -> Outcome<usize> {
    asked.required(name)?;
    Ok(asked.count(name)?.unwrap_or_default())
}

/// With a fixed step only some ticks are kept, so one between them stands for the one before.
fn kept(world: &World, asked: &Asked<'_>, name: &str) -> Outcome<u64> {
    let frame = number(asked, name)? as u64;
    let span = world.kept_frames().filter(|kept| kept.contains(&frame));
    let earlier = span.into_iter().flat_map(|kept| (*kept.start()..=frame).rev());
    Ok(earlier.into_iter().find(|&it| world.kept_frame(it).is_ok()).unwrap_or(frame))
}

pub(super) fn act(world: &mut World, asked: &Asked<'_>) -> Outcome {
    match asked.rest.as_str() {
        "pause" => world.pause(),
        "resume" => world.resume(),
        "step" => {
            world.pause();
            world.step(world.fixed_step().unwrap_or(60f32.recip()))?;
        }
        "record" => world.keep_frames(number(asked, "frames")?)?,
        "seek" => world.go_to_frame(kept(world, asked, "frame")?)?,
        _ => return Err(super::unknown_route("PUT", asked)),
    }
    Ok(get(world))
}

pub(super) fn diff(world: &World, asked: &Asked<'_>) -> Outcome {
    let page = asked.page(FIRST_PAGE.limit)?.unwrap_or(FIRST_PAGE);
    let snapshot = |name| Ok::<_, Failure>(world.kept_frame(kept(world, asked, name)?)?);
    let mut all = world.diff_snapshots(snapshot("from")?, snapshot("to")?)?;
    if let Some(text) = asked.param("filter") {
        all.retain(|it| it.entity.contains(text) || it.id.iter().any(|id| id.contains(text)));
    }
    let describe = |difference: &Difference| {
        let Difference { entity, id, member, before, after, .. } = difference;
        json!({"entity": entity, "id": id, "member": member, "before": before, "after": after})
    };
    let changes: Vec<_> = page.of(&all).0.into_iter().map(describe).collect();
    Ok(Response::json(json!({"count": all.len(), "changes": changes})))
}
