//! The splitting of a shell's line into commands and their words.

use std::borrow::Cow;

use crate::cursor::{Parsed, check_length, fail, unquote};
use crate::lexer::char_at;
use crate::{Diagnostic, Span};

/// How deeply brackets may nest in one word.
pub const MAX_BRACKETS: usize = 64;

const FENCE: &str = "```";

/// One command of a line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Command<'a> {
    /// The command as it was typed, trimmed. That of a broken one is all the rest of the line.
    pub text: &'a str,
    /// Its name and arguments, at least one word; or why they can't be told apart.
    pub words: Result<Vec<Word<'a>>, Diagnostic>,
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

fn ends_word(c: char) -> bool {
    c == ';' || c.is_whitespace()
}

fn words<'a>(line: &'a str, at: &mut usize) -> Parsed<Vec<Word<'a>>> {
    let mut words = Vec::new();
    loop {
        let rest = line[*at..].trim_start();
        let start = line.len() - rest.len();
        let (text, end) = if rest.is_empty() || rest.starts_with(';') {
            return Ok(words);
        } else if rest.starts_with('"') {
            unquote(line, start).map(|(text, end)| (Cow::Owned(text), end))?
        } else if rest.starts_with(FENCE) {
            let end = fenced_end(line, start)?;
            (line[start + FENCE.len()..end - FENCE.len()].into(), end)
        } else {
            let end = bare_end(line, start)?;
            (line[start..end].into(), end)
        };
        let quoted = rest.starts_with('"') || rest.starts_with(FENCE);
        words.push(Word { text, quoted, span: Span::new(start, end) });
        *at = end;
    }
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
