//! The splitting of a shell's line into commands and their words.

use std::borrow::Cow;

use crate::cursor::{Parsed, check_length, fail, unquote};
use crate::lexer::char_at;
use crate::{Diagnostic, Span};

/// How deeply brackets may nest in one word.
pub const MAX_BRACKETS: usize = 64;

const FENCE: &str = "```";

/// How the message for an open quote or bracket ends.
const NEVER_CLOSED: &str = "never closed";

/// One command of a line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Command<'a> {
    /// The command as it was typed, trimmed. That of a broken one is all the rest of the line.
    pub text: &'a str,
    /// Its name and arguments, at least one word; or why they can't be told apart.
    pub words: Result<Vec<Word<'a>>, Diagnostic>,
}

impl Command<'_> {
    /// Whether all it lacks is the end of a quote or bracket.
    pub fn is_open(&self) -> bool {
        self.words.as_ref().is_err_and(|error| error.message.ends_with(NEVER_CLOSED))
    }
}

/// A command's name, or one of its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Word<'a> {
    /// What the command gets: the word as written, or what its quotes hold.
    pub text: Cow<'a, str>,
    /// Whether it stood in quotes or between three backticks.
    pub quoted: bool,
    /// Its place in the line, quotes included.
    pub span: Span,
}

/// Splits a line at each `;`, leaving out empty pieces. Only the last command can be broken.
///
/// ```
/// let commands = motes_syntax::command::split("cd game; set bob Size {1, 2}");
/// assert_eq!(commands[1].words.as_ref().unwrap()[3].text, "{1, 2}");
/// ```
pub fn split(line: &str) -> Vec<Command<'_>> {
    let mut commands = Vec::new();
    let mut at = 0;
    while let Some(gap) = line[at..].find(|c| !ends_word(c)) {
        let start = at + gap;
        at = start;
        let words = check_length(line).and_then(|()| words(line, &mut at));
        if words.is_err() {
            at = line.len();
        }
        commands.push(Command { text: line[start..at].trim(), words: words.map_err(|e| *e) });
    }
    commands
}

/// For a line that is being typed: the finished words of its last command, and the offset of the
/// word that is not, which may be empty. There are none if the line is broken beyond an open word.
pub fn split_unfinished(line: &str) -> Option<(Vec<Word<'_>>, usize)> {
    check_length(line).ok()?;
    let (mut finished, mut at) = (Vec::new(), 0);
    loop {
        let start = line.len() - line[at..].trim_start().len();
        if line[start..].starts_with(';') {
            (finished, at) = (Vec::new(), start + 1);
            continue;
        }
        match word(line, start) {
            Ok(word) if word.span.range().end < line.len() => {
                at = word.span.range().end;
                finished.push(word);
            }
            Err(error) if !error.message.ends_with(NEVER_CLOSED) => return None,
            _ => return Some((finished, start)),
        }
    }
}

fn ends_word(c: char) -> bool {
    c == ';' || c.is_whitespace()
}

fn words<'a>(line: &'a str, at: &mut usize) -> Parsed<Vec<Word<'a>>> {
    let mut words = Vec::new();
    loop {
        let rest = line[*at..].trim_start();
        if rest.is_empty() || rest.starts_with(';') {
            return Ok(words);
        }
        let word = word(line, line.len() - rest.len())?;
        *at = word.span.range().end;
        words.push(word);
    }
}

fn word(line: &str, start: usize) -> Parsed<Word<'_>> {
    let rest = &line[start..];
    let (text, end) = if rest.starts_with('"') {
        unquote(line, start).map(|(text, end)| (Cow::Owned(text), end))?
    } else if rest.starts_with(FENCE) {
        let end = fenced_end(line, start)?;
        (line[start + FENCE.len()..end - FENCE.len()].into(), end)
    } else {
        let end = bare_end(line, start)?;
        (line[start..end].into(), end)
    };
    let quoted = rest.starts_with('"') || rest.starts_with(FENCE);
    Ok(Word { text, quoted, span: Span::new(start, end) })
}

fn fenced_end(line: &str, start: usize) -> Parsed<usize> {
    let inside = start + FENCE.len();
    match line[inside..].find(FENCE) {
        Some(length) => Ok(inside + length + FENCE.len()),
        None => fail(Span::new(start, inside), "these backticks are never closed"),
    }
}

fn bare_end(line: &str, mut at: usize) -> Parsed<usize> {
    let mut open: Vec<(usize, char)> = Vec::new();
    while let Some(c) = line[at..].chars().next() {
        let here = Span::new(at, at + 1);
        match c {
            _ if open.is_empty() && ends_word(c) => break,
            '(' | '[' | '{' if open.len() == MAX_BRACKETS => {
                return fail(here, format!("brackets nest more than {MAX_BRACKETS} deep"));
            }
            '(' => open.push((at, ')')),
            '[' => open.push((at, ']')),
            '{' => open.push((at, '}')),
            ')' | ']' | '}' => match open.pop() {
                Some((_, closer)) if closer == c => {}
                Some((_, closer)) => {
                    return fail(here, format!("expected `{closer}`, found `{c}`"));
                }
                None => return fail(here, format!("this `{c}` closes nothing")),
            },
            _ => {}
        }
        at = match (c, &line.as_bytes()[at..]) {
            ('`', [_, b'`', b'`', ..]) => fenced_end(line, at)?,
            ('"' | '`', _) => unquote(line, at)?.1,
            // An apostrophe is a quote only around one character.
            ('\'', [_, b'\\', _, b'\'', ..]) => at + 4,
            ('\'', [_, _, b'\'', ..]) => at + 3,
            _ => at + c.len_utf8(),
        };
    }
    match open.pop() {
        Some((start, _)) => {
            let message = format!("this `{}` is never closed", char_at(line, start));
            fail(Span::new(start, start + 1), message)
        }
        None => Ok(at),
    }
}
