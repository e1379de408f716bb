//! Places in a source, and messages about them.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// How many characters of a line are shown on each side of an error.
const CONTEXT: usize = 100;

/// A range of bytes in a source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last byte.
    pub end: u32,
}

impl Span {
    #[inline]
    pub(crate) fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// The span as a range for slicing.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `last`.
    #[inline]
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    /// Where the span starts in `source`.
    pub fn position(self, source: &str) -> Position {
        let before = &source[..source.floor_char_boundary(self.start as usize)];
        Position {
            line: before.bytes().filter(|&byte| byte == b'\n').count() + 1,
            column: last_line(before).chars().count() + 1,
        }
    }
}

/// A place in a source, as an editor shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line, from 1.
    pub line: usize,
    /// The character in the line, from 1.
    pub column: usize,
}

/// What is wrong with a part of a source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The part at fault.
    pub span: Span,
    /// What is wrong with it.
    pub message: String,
}

impl Diagnostic {
    /// A message about this part of a source.
    #[cold]
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }

    /// `FILE:LINE:COLUMN: what is wrong`, and below it the source line with the part marked.
    ///
    /// The text has no control characters but its line breaks, and no final one.
    pub fn render(&self, file: &str, source: &str) -> String {
        let Position { line, column } = self.span.position(source);
        let (text, marked) = excerpt(source, self.span);
        let snippet = Snippet::source(text)
            .line_start(line)
            .fold(false)
            .annotation(AnnotationKind::Primary.span(marked));
        let shown = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        let (file, message) = (printable(file), printable(&self.message));
        format!("{file}:{line}:{column}: {message}\n{}", shown.trim_end())
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.message))
    }
}

impl std::error::Error for Diagnostic {}

/// The text with whatever would steer a terminal written as an escape, such as `\u{1b}`.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(steers) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::new();
    for c in text.chars() {
        if steers(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    Cow::Owned(shown)
}

fn last_line(text: &str) -> &str {
    text.rsplit_once('\n').map_or(text.trim_start_matches('\u{feff}'), |(_, line)| line)
}

/// The part of the span's first line that is worth showing, and the span's place in it.
fn excerpt(source: &str, span: Span) -> (String, Range<usize>) {
    let (before, rest) = source.split_at(source.floor_char_boundary(span.start as usize));
    let before = last_line(before);
    let before = &before[before.char_indices().rev().nth(CONTEXT).map_or(0, |(at, _)| at)..];
    let rest = rest.lines().next().unwrap_or("");
    let rest = &rest[..rest.char_indices().nth(CONTEXT).map_or(rest.len(), |(at, _)| at)];
    let (marked, after) = rest.split_at(rest.floor_char_boundary(span.range().len()));
    let [before, marked, after] =
        [before, marked, after].map(|part| printable(&part.replace('\t', "    ")).into_owned());
    (format!("{before}{marked}{after}"), before.len()..before.len() + marked.len())
}
