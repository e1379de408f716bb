//! Results and messages as rows of styled text, for a terminal or a game's console to draw.

mod json;
mod views;

use motes_syntax::printable;
use std::fmt;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// How results are laid out for a person to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// What is wider than so many columns is broken up and indented. By default, 100.
    pub width: usize,
    /// A longer list is cut, and ends with a count. By default, 100.
    pub max_items: usize,
}

impl Default for Layout {
    fn default() -> Self {
        Self { width: 100, max_items: 100 }
    }
}

impl Layout {
    /// Lays out the [type and JSON](crate::Output) of a result. Help, trees and a script's lines
    /// become tables, a text of several lines is shown as it is, and all else stays JSON.
    pub fn rows(&self, type_path: &str, json: &str) -> Vec<Row> {
        views::special(self, type_path, json).unwrap_or_else(|| json::rows(self, json))
    }
}

/// What a piece of text is, for choosing its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// Punctuation and ordinary text.
    Plain,
    /// The name of a member, type or command.
    Name,
    /// A string or a path.
    Text,
    /// A number, `true`, `false` or `null`.
    Number,
    /// A remark, such as how much was left out.
    Note,
    /// The prompt before a line that was entered.
    Prompt,
    /// Why a command failed.
    Error,
}

/// One line on a screen. Control characters are written as escapes, so it holds none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row(Vec<(Style, String)>);

impl Row {
    /// A row for each line of a text.
    pub fn lines(style: Style, text: &str) -> impl Iterator<Item = Self> {
        text.lines().map(move |line| Self::default().with(style, &line.replace('\t', "    ")))
    }

    /// The pieces, from left to right.
    pub fn spans(&self) -> impl Iterator<Item = (Style, &str)> {
        self.0.iter().map(|(style, text)| (*style, text.as_str()))
    }

    pub(crate) fn with(mut self, style: Style, text: &str) -> Self {
        self.push(style, text);
        self
    }

    pub(crate) fn push(&mut self, style: Style, text: &str) {
        match self.0.last_mut() {
            Some((last, joined)) if *last == style => *joined += &printable(text),
            _ => self.0.push((style, printable(text).into_owned())),
        }
    }

    fn indented(columns: usize) -> Self {
        Self::default().padded(columns)
    }

    pub(crate) fn padded(self, to: usize) -> Self {
        let spaces = " ".repeat(to.saturating_sub(self.width()));
        self.with(Style::Plain, &spaces)
    }

    /// The row, broken wherever it reaches a width. There is at least one part.
    pub(crate) fn wrapped(&self, width: usize) -> Vec<Self> {
        let (mut rows, mut row, mut used) = (Vec::new(), Self::default(), 0);
        for (style, text) in self.spans() {
            for grapheme in text.graphemes(true) {
                if used > 0 && used + grapheme.width() > width {
                    rows.push(std::mem::take(&mut row));
                    used = 0;
                }
                row.push(style, grapheme);
                used += grapheme.width();
            }
        }
        rows.push(row);
        rows
    }

    pub(crate) fn width(&self) -> usize {
        self.spans().map(|(_, text)| text.width()).sum()
    }

    fn left_out(indent: usize, shown: usize, total: usize) -> Option<Self> {
        let note = || format!("... {} more, {total} in all", total - shown);
        (total > shown).then(|| Self::indented(indent).with(Style::Note, &note()))
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spans().try_for_each(|(_, text)| f.write_str(text))
    }
}
