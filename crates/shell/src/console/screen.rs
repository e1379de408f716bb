//! A console as a grid of characters.

use super::Console;
use crate::{Row, Style};
use motes_core::World;
use unicode_width::UnicodeWidthStr;

/// All that a game draws of its [`Console`], in a font of fixed width.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Screen {
    /// From the top: scrollback, the candidates of a completion, and the line being edited. None is
    /// wider than the console's [`Layout`](crate::Layout).
    pub rows: Vec<Row>,
    /// The row and the column of the cursor.
    pub cursor: (usize, usize),
}

impl Console {
    /// Moves back through the scrollback by some rows, or forward if they are negative. Entering a
    /// line returns to the end.
    pub fn scroll(&mut self, rows: isize) {
        self.scrolled = self.scrolled.saturating_add_signed(rows);
    }

    /// Lays the console out in exactly `height` rows, or in one if that is 0.
    pub fn screen(&mut self, world: &World, height: usize) -> Screen {
        self.height = height.max(1);
        let (mut line, (mut row, column)) = self.edited_rows(world);
        // Of a line that is higher than the screen, the part with the cursor shows.
        line.drain(..(row + 1).saturating_sub(self.height));
        line.truncate(self.height);
        row = row.min(self.height - 1);

        let menu = self.menu_rows((self.height - line.len()) / 2);
        let room = self.height - line.len() - menu.len();
        let width = self.layout.width;
        let older = self.scrollback.iter().rev().flat_map(|it| it.wrapped(width).into_iter().rev());
        let mut rows: Vec<_> = older.take(room.saturating_add(self.scrolled)).collect();
        self.scrolled = rows.len().saturating_sub(room);
        rows.drain(..self.scrolled);
        rows.resize(room, Row::default());
        rows.reverse();
        rows.extend(menu);
        let cursor = (rows.len() + row, column);
        rows.extend(line);
        Screen { rows, cursor }
    }

    /// The prompt and the line, and the cursor's place in those.
    fn edited_rows(&self, world: &World) -> (Vec<Row>, (usize, usize)) {
        let rows_of = |text: &str| -> Vec<Row> {
            let rows = Self::echo(self.prompt(world), text);
            rows.flat_map(|row| row.wrapped(self.layout.width)).collect()
        };
        // A space stands in for the cursor, which needs a cell of its own.
        let before = rows_of(&format!("{} ", &self.line[..self.cursor]));
        let cursor = (before.len() - 1, before.last().map_or(0, Row::width).saturating_sub(1));
        let mut rows = rows_of(&self.line);
        rows.resize(rows.len().max(before.len()), Row::default());
        (rows, cursor)
    }

    /// The page of candidates that holds the selected one, in columns.
    fn menu_rows(&self, most: usize) -> Vec<Row> {
        let candidates = &self.menu.candidates;
        let cell = candidates.iter().map(|it| it.label.width() + 2).max().unwrap_or(1);
        let columns = (self.layout.width / cell).max(1);
        let page = self.selected.unwrap_or(0) / columns / most.max(1);
        let rows = candidates.chunks(columns).enumerate().skip(page * most).take(most);
        rows.map(|(number, chunk)| {
            let mut row = Row::default();
            for (column, candidate) in chunk.iter().enumerate() {
                let is_selected = self.selected == Some(number * columns + column);
                let style = if is_selected { Style::Name } else { Style::Note };
                row = row.padded(column * cell).with(style, &candidate.label);
            }
            row.wrapped(self.layout.width).swap_remove(0)
        })
        .collect()
    }
}
