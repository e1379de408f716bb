//! Running a command line.

use crate::lookup::Command;
use crate::{HistoryEntry, Output, argument, fail, files, session};
use motes_core::{Entity, Error, ErrorKind, Result, World};
use motes_script::Scripts;
use motes_syntax::command::{self, Word};
use motes_syntax::printable;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What a line gave.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Reply {
    /// One entry for each command that ran; `None` if it returned nothing, or failed. Only
    /// an edit that leaves its script broken has both a result and an error.
    pub results: Vec<Option<Output>>,
    /// Why the last command failed. It is empty if the whole line ran. Control characters are
    /// written as escapes.
    pub errors: Vec<String>,
}

impl Reply {
    /// The values that the commands returned.
    pub fn outputs(&self) -> impl Iterator<Item = &Output> {
        self.results.iter().flatten()
    }

    fn refusal(mut self, message: impl ToString) -> Self {
        self.errors.push(harmless(&message.to_string()));
        self
    }
}

/// A message without control characters, but for the line breaks around an excerpt of a script.
fn harmless(message: &str) -> String {
    match message.contains(" |\n") {
        true => message.split('\n').map(printable).collect::<Vec<_>>().join("\n"),
        false => printable(message).into_owned(),
    }
}

pub(crate) fn run(world: &mut World, session: Entity, line: &str) -> Reply {
    let (commands, mut reply) = (command::split(line), Reply::default());
    if commands.is_empty() {
        return reply.refusal("the line has no command");
    }
    for command in commands {
        let (output, error) =
            run_recorded(world, session, &command).unwrap_or_else(|error| (None, Some(error)));
        reply.results.push(output);
        if let Some(error) = error {
            return reply.refusal(error);
        }
    }
    reply
}

/// The error of the running command, if that goes on to return its result.
#[derive(Default)]
struct LateFailure(Option<Error>);

pub(crate) fn fail_afterwards(world: &mut World, error: Error) {
    world.state_mut::<LateFailure>().0 = Some(error);
}

fn run_recorded(
    world: &mut World,
    session: Entity,
    command: &command::Command<'_>,
) -> Result<(Option<Output>, Option<Error>)> {
    world.state_mut::<LateFailure>().0 = None;
    let state = session::get(world, session)?;
    let (clears, resources) = (state.clears, state.resources.made());
    let scope = world.path(session::scope(world, session)?);
    let result = match &command.words {
        Ok(words) => attempt(world, session, &words[0].text, &words[1..]),
        Err(broken) => fail(ErrorKind::Invalid, format!("{broken} in '{}'", command.text)),
    };
    if let (Err(_), Ok(state)) = (&result, session::get_mut(world, session)) {
        state.resources.rewind(resources);
    }
    let late = world.state_mut::<LateFailure>().0.take();
    let (output, error) = result.map_or_else(|error| (None, Some(error)), |output| (output, late));
    // The command may have closed its own session.
    if let Some(state) = session::get_mut(world, session).ok().filter(|s| s.clears == clears) {
        state.record(HistoryEntry {
            command: command.text.to_owned(),
            scope,
            result: output.clone(),
            errors: error.iter().map(|error| harmless(&error.to_string())).collect(),
        });
    }
    Ok((output, error))
}

fn attempt(
    world: &mut World,
    session: Entity,
    name: &str,
    words: &[Word<'_>],
) -> Result<Option<Output>> {
    without_panic(|| {
        // What goes wrong in a script's task is not this command's failure.
        if !motes_save::Saves::is_in_lockstep(world)
            && let Err(error) = world.step_scripts()
        {
            world.report(error);
        }
        motes_script::provisionally(world, |world| {
            files::noting_loads(world, |world| execute(world, session, name, words))
        })
    })
}

fn execute(
    world: &mut World,
    session: Entity,
    name: &str,
    words: &[Word<'_>],
) -> Result<Option<Output>> {
    let Command { entity, function } = Command::find(world, name)?;
    let (function, scope) = (function.clone(), session::scope(world, session)?);
    let arguments = argument::convert(world, scope, name, function.params(), words)?;
    let value = world.call_function(entity, arguments, session)?;
    value.map(|value| Output::new(world, function.result_type(), value.as_ref())).transpose()
}

/// A command runs the application's hooks and observers, or is the application's own code. The
/// world stays valid after their panics, and a typed line is no reason to end a game.
fn without_panic<T>(command: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(command)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref().copied()).unwrap_or("no message");
        fail(ErrorKind::Other, format!("the command panicked: {text}"))
    })
}
