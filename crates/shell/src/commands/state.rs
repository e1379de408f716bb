//! Commands on the whole simulation: saving, comparing, pausing and going back.

use super::{Arguments, Parameters, Table, action, list, single};
use crate::{Files, Sessions, fail};
use motes_core::{Error, ErrorKind, Reflect, Result, Text, Type, World};
use motes_save::{Encoding, Save, Saves};

/// The most frames that one `step` runs, since nothing else is served meanwhile: about half an hour's.
const MAX_STEP: u64 = 100_000;

pub(super) fn commands(world: &World) -> Result<Table> {
    let (file, count) = ("A name that ends in .save, or in .json", Type::of::<u64>);
    let step = single(step).optional("frames", count(), "How many, instead of 1");
    let record = action(record).param("frames", count(), "How far back to reach; 0 stops");
    let rewind = single(rewind).param("frames", count(), "How many");
    Ok(vec![
        ("save", action(save).text("file", file).brief("Writes the simulation to a file")),
        ("load", single(load).text("file", file).brief("Loads a save, into an edited level too")),
        ("digest", single(digest).brief("Gives a hash of the whole simulation")),
        ("diff", list(world, diff)?.text("file", file).brief("Lists what differs from a save")),
        ("pause", action(pause).brief("Stops frames from running")),
        ("resume", action(resume).brief("Lets frames run again")),
        ("step", step.brief("Runs frames, and leaves the world paused")),
        ("record", record.brief("Keeps the latest frames, for rewind")),
        ("rewind", rewind.brief("Goes back some frames, and pauses")),
    ])
}

/// What a load did.
#[derive(Reflect, Clone, Default)]
#[motes(path = "flecs.script.shell.load_report")]
struct Loaded {
    exact: bool,
    dropped: Vec<Text>,
    notes: Vec<Text>,
}

/// One thing that differs from a save.
#[derive(Reflect, Clone, Default)]
#[motes(path = "flecs.script.shell.difference")]
struct Difference {
    entity: Text,
    id: Text,
    member: Text,
    saved: Text,
    now: Text,
}

/// Does something with the file that a command names.
fn with_file<T>(
    world: &World,
    name: &str,
    verb: &str,
    act: impl FnOnce(&dyn Files, &str, Encoding) -> std::io::Result<T>,
) -> Result<T> {
    let Some(encoding) = Encoding::of_file(name) else {
        return fail(
            ErrorKind::Invalid,
            format!("can't {verb} '{name}': its name must end in .save or .json"),
        );
    };
    let Some(files) = world.shell_files() else {
        return fail(
            ErrorKind::Forbidden,
            format!("can't {verb} '{name}': this shell has no files"),
        );
    };
    let done = files.locate(name).and_then(|path| act(files, &path, encoding));
    done.or_else(|error| fail(ErrorKind::Other, format!("can't {verb} '{name}': {error}")))
}

fn read(world: &World, name: &str) -> Result<Save> {
    let bytes = with_file(world, name, "read", |files, path, _| files.read(path))?;
    Save::from_bytes(&bytes).map_err(|error| Error::new(error.kind(), format!("{name}: {error}")))
}

fn save(world: &mut World, arguments: &Arguments<'_>) -> Result<()> {
    let save = world.save()?;
    with_file(world, arguments.text(0), "write", |files, path, encoding| {
        files.replace(path, &save.to_bytes(encoding).map_err(std::io::Error::other)?)
    })
}

fn load(world: &mut World, arguments: &Arguments<'_>) -> Result<Loaded> {
    let name = arguments.text(0);
    let loaded = world.load(&read(world, name)?);
    let report = loaded.map_err(|error| Error::new(error.kind(), format!("{name}: {error}")))?;
    let texts = |all: Vec<String>| all.into_iter().map(Text::from).collect();
    Ok(Loaded { exact: report.exact, dropped: texts(report.dropped), notes: texts(report.notes) })
}

fn digest(world: &mut World, _: &Arguments<'_>) -> Result<Text> {
    Ok(format!("{:016x}", world.digest()?).into())
}

fn diff(world: &mut World, arguments: &Arguments<'_>) -> Result<Vec<Difference>> {
    let differences =
        world.diff(&read(world, arguments.text(0))?)?.into_iter().map(|it| Difference {
            entity: it.entity.into(),
            id: it.id.as_deref().into(),
            member: it.member.as_deref().into(),
            saved: it.before.as_deref().into(),
            now: it.after.as_deref().into(),
        });
    Ok(differences.collect())
}

fn pause(world: &mut World, _: &Arguments<'_>) -> Result<()> {
    world.pause();
    Ok(())
}

fn resume(world: &mut World, _: &Arguments<'_>) -> Result<()> {
    world.resume();
    Ok(())
}

fn frames(arguments: &Arguments<'_>) -> u64 {
    arguments.call.get(0).copied().unwrap_or(1)
}

fn step(world: &mut World, arguments: &Arguments<'_>) -> Result<u64> {
    if frames(arguments) > MAX_STEP {
        return fail(ErrorKind::Limit, format!("one step runs at most {MAX_STEP} frames"));
    }
    world.pause();
    for _ in 0..frames(arguments) {
        world.step(world.fixed_step().unwrap_or(60f32.recip()))?;
    }
    Ok(world.frame_number())
}

fn record(world: &mut World, arguments: &Arguments<'_>) -> Result<()> {
    world.keep_frames(frames(arguments).try_into().unwrap_or(usize::MAX))
}

fn rewind(world: &mut World, arguments: &Arguments<'_>) -> Result<u64> {
    let Some(frame) = world.frame_number().checked_sub(frames(arguments)) else {
        return fail(
            ErrorKind::Missing,
            format!("that frame was not kept; this is frame {}", world.frame_number()),
        );
    };
    match world.kept_frames().is_some_and(|kept| kept.contains(&frame)) {
        // With a fixed step, that very tick may lie between two that were kept.
        true => world.rewind(frames(arguments)),
        false => world.go_to_frame(frame).map(|()| frame),
    }
}
