//! Draws the arena, between the last two ticks.

use crate::canvas::{Frame, light, paint, polygon, rectangle};
use arena::components::{Body, Figure, Fuse, Health, Hunter, Look, Pilot, Pose};
use arena::sparks::{Shake, Spark};
use macroquad::prelude::{Vec2, get_time, vec2};
use motes::Result;
use motes::prelude::*;
use std::f32::consts::{PI, TAU};

const LINE: f32 = 0.055;

#[derive(Fields)]
struct Thing<'a> {
    look: &'a Look,
    pose: &'a Pose,
    previous: &'a Previous<Pose>,
    body: Option<&'a Body>,
    health: Option<&'a Health>,
    fuse: Option<&'a Fuse>,
    pilot: Option<&'a Pilot>,
    is_hunter: Has<Hunter>,
}

pub fn draw(world: &mut World, frame: &mut Frame) -> Result<()> {
    let fraction = if world.is_paused() { 1.0 } else { world.time().fraction };
    let seconds = world.time().tick as f32 * arena::TICK + fraction * arena::TICK;
    let shake = world.singleton::<Shake>().map_or(0.0, |shake| shake.0);
    frame.offset = Vec2::from_angle(get_time() as f32 * 71.0) * shake;

    floor(frame);
    world.each(|thing: Thing| draw_thing(frame, &thing, fraction, seconds))?;
    world.each(|spark: &Spark| draw_spark(frame, spark))?;
    frame.offset = Vec2::ZERO;
    Ok(())
}

fn floor(frame: &mut Frame) {
    frame.glow(Vec2::ZERO, 24.0, light(0x1b2470, 0.55));
    let color = |n: i32| light(0x3d62ff, if n % 4 == 0 { 0.16 } else { 0.07 });
    for x in -16..=16 {
        frame.line(vec2(x as f32, -9.0), vec2(x as f32, 9.0), 0.02, color(x));
    }
    for y in -9..=9 {
        frame.line(vec2(-16.0, y as f32), vec2(16.0, y as f32), 0.02, color(y));
    }
}

fn draw_thing(frame: &mut Frame, thing: &Thing, fraction: f32, seconds: f32) {
    let (now, before, Look { color, figure }) = (thing.pose, thing.previous.0, *thing.look);
    let at = vec2(before.x, before.y).lerp(vec2(now.x, now.y), fraction);
    let angle = before.angle + ((now.angle - before.angle + PI).rem_euclid(TAU) - PI) * fraction;
    let radius = thing.body.map_or(1.0, |body| body.radius);
    let shaped = |points: &[(f32, f32)]| -> Vec<Vec2> {
        let turned = Vec2::from_angle(angle) * radius;
        points.iter().map(|&(x, y)| at + turned.rotate(vec2(x, y))).collect()
    };

    let is_reeling = thing.health.is_some_and(|health| health.reeling > 0.0);
    let is_flashing = is_reeling && (thing.pilot.is_none() || (seconds * 12.0).fract() < 0.5);
    let strength = thing.fuse.map_or(1.0, |fuse| (fuse.seconds * 2.0).clamp(0.2, 1.0));
    let bright = light(if is_flashing { 0xffffff } else { color }, strength);
    let faint = light(color, 0.5 * strength);

    let outline = match (figure, thing.body) {
        (Figure::Streak, _) => {
            let ends = shaped(&[(-5.5, 0.0), (1.0, 0.0)]);
            frame.glow(at, radius * 6.0, faint);
            return frame.line(ends[0], ends[1], radius * 0.8, bright);
        }
        (Figure::Portal, _) => {
            frame.glow(at, radius * 3.0, faint);
            for (size, speed) in [(1.0, 0.5), (0.72, -0.9), (0.45, 1.6)] {
                let ring = polygon(at, radius * size, 6, seconds * speed);
                frame.outline(&ring, LINE * 0.7, light(color, 1.05 - size * 0.65));
            }
            return;
        }
        (Figure::Plain, Some(body)) if radius <= 0.0 => {
            rectangle(at, vec2(body.width, body.height), angle)
        }
        (Figure::Plain | Figure::Hazard | Figure::Cross, _) => {
            polygon(at, radius, (12.0 + radius * 24.0).min(64.0) as u32, 0.0)
        }
        (Figure::Arrow, _) => shaped(&[(1.45, 0.0), (-1.0, 1.0), (-0.45, 0.0), (-1.0, -1.0)]),
        (Figure::Needle, _) => shaped(&[(1.7, 0.0), (-0.6, 0.65), (-1.2, 0.0), (-0.6, -0.65)]),
        (Figure::Diamond, _) => polygon(at, radius * 1.15, 4, angle + seconds * 2.0),
        (Figure::Hexagon, _) => polygon(at, radius * 1.08, 6, seconds * 0.6),
        (Figure::Star, _) => {
            let spikes = polygon(Vec2::ZERO, radius, 16, seconds * 0.8).into_iter();
            spikes.zip([1.25, 0.8].iter().cycle()).map(|(tip, reach)| at + tip * *reach).collect()
        }
    };
    let moves = thing.body.is_some_and(|body| body.mass > 0.0);
    if moves {
        frame.glow(at, radius.max(0.25) * 4.5, light(color, 0.45 * strength));
    }
    frame.fill(at, &outline, paint(color, if moves { 0.25 } else { 0.08 } * strength, 1.0));
    frame.outline(&outline, LINE, bright);

    match figure {
        Figure::Hazard => {
            for blade in polygon(at, radius * 0.72, 12, angle).chunks(4) {
                frame.fill(at, &blade[..3], light(color, 0.8));
            }
        }
        Figure::Cross => {
            let ends = polygon(at, radius * 0.6, 4, 0.0);
            frame.line(ends[0], ends[2], LINE * 1.4, bright);
            frame.line(ends[1], ends[3], LINE * 1.4, bright);
        }
        Figure::Arrow | Figure::Needle => frame.glow(at, radius * 0.9, bright),
        _ if radius > 0.0 && radius < 0.3 => frame.glow(at, radius * 2.5, bright),
        _ if moves || radius > 0.0 => {
            let inner: Vec<_> = outline.iter().map(|point| at.lerp(*point, 0.5)).collect();
            frame.outline(&inner, LINE * 0.6, faint);
        }
        _ => {}
    }
    if let Some(health) =
        thing.health.filter(|it| *thing.is_hunter && it.full > 5.0 && it.lost > 0.0)
    {
        let (left, width) = (at - vec2(radius, radius * 1.3 + 0.2), vec2(radius * 2.0, 0.0));
        frame.line(left, left + width, LINE, light(color, 0.25));
        frame.line(left, left + width * (1.0 - health.lost / health.full).max(0.0), LINE, bright);
    }
    if thing.pilot.is_some_and(|pilot| pilot.winded == 0.0) {
        frame.outline(&polygon(at, radius * 2.0, 28, 0.0), 0.02, light(color, 0.3));
    }
}

fn draw_spark(frame: &mut Frame, spark: &Spark) {
    let (at, color) = (Vec2::from(spark.at), light(spark.color, spark.life));
    if spark.radius > 0.0 {
        let radius = spark.radius * (1.0 - spark.life.powi(3));
        frame.glow(at, spark.radius * 1.6, light(spark.color, spark.life.powi(2)));
        frame.outline(&polygon(at, radius, 40, 0.0), 0.09 * spark.life, color);
    } else {
        frame.line(at, at - Vec2::from(spark.velocity) * 0.045, 0.045, color);
    }
}
