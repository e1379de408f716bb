//! What the line editor shows and offers while the user types.

use crate::terminal;
use motes::shell::{Candidate, Completions, Style, is_complete};
use motes_syntax::{command, printable};
use rustyline::completion::{Completer, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hinter, HistoryHinter};
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Context, Helper};
use std::borrow::Cow;

/// A menu with no more candidates than this has room for their briefs, up to so many characters.
const DESCRIBED: usize = 20;
const BRIEF_LENGTH: usize = 60;

/// Asks the world about the text before the cursor. It gives nothing once the world is gone.
type Complete = Box<dyn Fn(&str) -> Option<Completions>>;

pub(crate) struct Assistant {
    complete: Complete,
    has_colour: bool,
}

impl Assistant {
    pub(crate) fn new(complete: Complete) -> Self {
        Self { complete, has_colour: terminal::wants_colour() }
    }

    fn paint(&self, style: Style, text: &str) -> String {
        terminal::paint(self.has_colour, style, &visible(text))
    }
}

/// A paste or the history's file may hold anything. What is dropped has no width.
fn visible(text: &str) -> String {
    text.replace(|c| c != '\n' && c != '\t' && !terminal::is_printable(c), "")
}

impl Helper for Assistant {}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        // Of pasted lines, only the last entry is being typed.
        let breaks = line[..at].rmatch_indices('\n').map(|(end, _)| end + 1);
        let entry = breaks.into_iter().find(|&end| is_complete(&line[..end])).unwrap_or(0);
        let typed = &line[entry..at];
        let Some(found) =
            (self.complete)(typed).filter(|found| typed.is_char_boundary(found.start))
        else {
            return Ok((at, Vec::new()));
        };
        let labels = found.candidates.iter().map(|candidate| candidate.label.chars().count());
        let column = labels.max().unwrap_or(0).min(BRIEF_LENGTH);
        let pair = |Candidate { text, label, brief, .. }: &Candidate| {
            let brief: String =
                brief.lines().take(1).flat_map(str::chars).take(BRIEF_LENGTH).collect();
            let display = match brief.is_empty() || found.candidates.len() > DESCRIBED {
                true => label.clone(),
                false => format!("{label:column$}  {brief}"),
            };
            Pair { display: printable(&display).into_owned(), replacement: visible(text) }
        };
        Ok((entry + found.start, found.candidates.iter().map(pair).collect()))
    }
}

/// The rest of the last line that began so. Without colour it would look as if it were typed.
impl Hinter for Assistant {
    type Hint = String;

    fn hint(&self, line: &str, at: usize, context: &Context<'_>) -> Option<String> {
        HistoryHinter::new().hint(line, at, context).filter(|_| self.has_colour)
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        let (mut shown, mut done) = (String::new(), 0);
        for words in command::split(line).into_iter().filter_map(|command| command.words.ok()) {
            for (index, word) in words.iter().enumerate().filter(|(i, word)| *i == 0 || word.quoted)
            {
                let range = word.span.range();
                shown += &visible(&line[done..range.start]);
                done = range.end;
                shown +=
                    &self.paint(if index == 0 { Style::Name } else { Style::Text }, &line[range]);
            }
        }
        (shown + &visible(&line[done..])).into()
    }

    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        self.paint(Style::Prompt, prompt).into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        self.paint(Style::Note, hint).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.has_colour && kind == CmdKind::Other
    }
}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext<'_>) -> rustyline::Result<ValidationResult> {
        let is_done = is_complete(context.input());
        Ok(if is_done { ValidationResult::Valid(None) } else { ValidationResult::Incomplete })
    }
}
