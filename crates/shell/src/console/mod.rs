//! A game's drop-down console, all but its drawing.

mod screen;

pub use screen::Screen;

use crate::{
    Completions, Layout, Output, Reply, Resource, Row, SessionOptions, Sessions, Style, is_complete,
};
use motes_core::{Entity, Error, Result, World};
use motes_script::input::KeyboardEvent;
use motes_syntax::printable;
use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver};
use unicode_segmentation::UnicodeSegmentation;

/// How many rows a console's scrollback keeps, and how many lines its history.
pub const MAX_SCROLLBACK: usize = 2000;

/// How many errors wait for [`Console::take_errors`].
const MAX_WAITING_ERRORS: usize = 100;

/// The prompt for a scope's path: `game$ `, or `$ ` at the root.
pub fn prompt(scope: &str) -> String {
    format!("{}$ ", printable(if scope == "#0" { "" } else { scope }))
}

/// A line editor with history, completion and scrollback. The game feeds it text and keys between
/// frames, and draws what it holds.
///
/// ```
/// use motes_shell::{Console, Key};
///
/// let mut world = motes_core::World::new();
/// let mut console = Console::open(&mut world)?;
/// console.insert("ev");
/// console.press(&mut world, Key::Tab);
/// console.insert("6*7");
/// console.press(&mut world, Key::Enter);
/// let rows: Vec<_> = console.scrollback().map(|row| row.to_string()).collect();
/// assert_eq!(rows, ["$ eval 6*7", r#"{"i64": 42}"#]);
/// # Ok::<(), motes_core::Error>(())
/// ```
#[derive(Debug)]
pub struct Console {
    /// How results are laid out. Set its width to that of the window.
    pub layout: Layout,
    session: Entity,
    line: String,
    cursor: usize,
    /// Whole lines, where the session's history has single commands.
    history: VecDeque<String>,
    /// While the history is walked: the place in it, and the line that was being typed.
    walk: Option<(usize, String)>,
    menu: Completions,
    selected: Option<usize>,
    scrollback: VecDeque<Row>,
    /// How many wrapped rows of the scrollback are below the screen.
    scrolled: usize,
    /// That of the last screen.
    height: usize,
    errors: Option<Receiver<Error>>,
    /// The errors at the end of the scrollback, which are not shown twice.
    last_errors: Vec<Error>,
}

/// A key that edits or runs a [`Console`]'s line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Key {
    /// Runs the line, or starts another if a quote or bracket is open.
    Enter,
    /// Completes as far as the candidates agree, and then goes through them.
    Tab,
    /// Goes to an older line that starts with what was typed.
    Up,
    /// Goes to a newer one, and at last back to what was typed.
    Down,
    /// Moves back by a character.
    Left,
    /// Moves on by a character.
    Right,
    /// Moves to the start of the word before the cursor.
    WordLeft,
    /// Moves to the end of the word after it.
    WordRight,
    /// Moves to the start of the line.
    Home,
    /// Moves to its end.
    End,
    /// Deletes the character before the cursor.
    Backspace,
    /// Deletes the word before it.
    WordBackspace,
    /// Deletes the character after it.
    Delete,
    /// Drops the line.
    Cancel,
    /// Scrolls back by half a [screen](Console::screen).
    PageUp,
    /// Scrolls forward as far.
    PageDown,
}

impl Key {
    /// What a key that goes down means to a console. Keys have the names that browsers give them,
    /// such as `ArrowUp`. With Ctrl, the arrows and Backspace go by words, and `a`, `e`, `w` and `c`
    /// act as in a terminal.
    pub fn of(event: &KeyboardEvent) -> Option<Self> {
        Some(match (event.key.get().filter(|_| event.down)?, event.ctrl) {
            ("Enter", _) => Self::Enter,
            ("Tab", _) => Self::Tab,
            ("ArrowUp", _) => Self::Up,
            ("ArrowDown", _) => Self::Down,
            ("ArrowLeft", false) => Self::Left,
            ("ArrowLeft", true) => Self::WordLeft,
            ("ArrowRight", false) => Self::Right,
            ("ArrowRight", true) => Self::WordRight,
            ("Home", _) | ("a", true) => Self::Home,
            ("End", _) | ("e", true) => Self::End,
            ("Backspace", false) => Self::Backspace,
            ("Backspace" | "w", true) => Self::WordBackspace,
            ("Delete", _) => Self::Delete,
            ("c", true) => Self::Cancel,
            ("PageUp", _) => Self::PageUp,
            ("PageDown", _) => Self::PageDown,
            _ => return None,
        })
    }
}

impl Console {
    /// A console with a session of its own.
    pub fn open(world: &mut World) -> Result<Self> {
        Ok(Self {
            layout: Layout::default(),
            session: world.open_session(&SessionOptions::default())?,
            line: String::new(),
            cursor: 0,
            history: VecDeque::new(),
            walk: None,
            menu: Completions::default(),
            selected: None,
            scrollback: VecDeque::new(),
            scrolled: 0,
            height: 1,
            errors: None,
            last_errors: Vec::new(),
        })
    }

    /// Its session. If that is deleted, the next key opens another.
    pub fn session(&self) -> Entity {
        self.session
    }

    /// What to draw before the line.
    pub fn prompt(&self, world: &World) -> String {
        prompt(&world.path(world.session_scope(self.session).unwrap_or_default()))
    }

    /// The line being edited. It may hold line breaks, but no other control character.
    pub fn line(&self) -> &str {
        &self.line
    }

    /// The cursor, as a byte offset in the line.
    pub fn cursor(&self) -> usize {
        self.cursor
    }

    /// The candidates that the last Tab left open, and the index of the one that is in the line.
    pub fn menu(&self) -> (&Completions, Option<usize>) {
        (&self.menu, self.selected)
    }

    /// What was entered and what came of it, oldest first.
    pub fn scrollback(&self) -> impl ExactSizeIterator<Item = &Row> + DoubleEndedIterator {
        self.scrollback.iter()
    }

    /// Adds the game's own message to the scrollback.
    pub fn print(&mut self, style: Style, text: &str) {
        self.show(Row::lines(style, text));
    }

    /// Becomes the world's [error handler](World::set_error_handler). Call [`Console::take_errors`]
    /// after each frame: 100 errors can wait, and more are lost.
    pub fn catch_errors(&mut self, world: &mut World) {
        let (sender, receiver) = mpsc::sync_channel(MAX_WAITING_ERRORS);
        world.set_error_handler(move |error| _ = sender.try_send(error));
        self.errors = Some(receiver);
    }

    /// Moves the errors that were caught into the scrollback, and returns them. One that comes in every
    /// frame is returned each time, but is shown once.
    pub fn take_errors(&mut self) -> Vec<Error> {
        let errors: Vec<_> = self.errors.iter().flat_map(Receiver::try_iter).collect();
        let mut shown = std::mem::take(&mut self.last_errors);
        for error in &errors {
            if !shown.contains(error) {
                self.print(Style::Error, &error.to_string());
                shown.push(error.clone());
            }
        }
        shown.drain(..shown.len().saturating_sub(MAX_WAITING_ERRORS));
        self.last_errors = shown;
        errors
    }

    /// Inserts typed or pasted text. Control characters are left out, since windows report keys as
    /// such too, but a paste keeps its line breaks and its tabs as spaces.
    pub fn insert(&mut self, text: &str) {
        let is_paste = text.graphemes(true).nth(1).is_some();
        let kept = text.chars().filter_map(|c| match c {
            '\n' if is_paste => Some(c),
            '\t' if is_paste => Some(' '),
            _ => matches!(printable(c.encode_utf8(&mut [0; 4])), Cow::Borrowed(_)).then_some(c),
        });
        let kept: String = kept.collect();
        if !kept.is_empty() {
            (self.menu, self.selected, self.walk) = Default::default();
            self.replace(self.cursor, &kept);
        }
    }

    /// Acts on a key. If that runs the line, it returns the reply, which is in the scrollback too.
    pub fn press(&mut self, world: &mut World, key: Key) -> Option<Reply> {
        if world.session_scope(self.session).is_err() {
            self.session = world.open_session(&SessionOptions::default()).unwrap_or_default();
        }
        if key != Key::Tab {
            (self.menu, self.selected) = Default::default();
        }
        let walk = self.walk.take();
        let (before, after) = self.line.split_at(self.cursor);
        let left = before.grapheme_indices(true).next_back().map_or(0, |(at, _)| at);
        let right = self.cursor + after.graphemes(true).next().map_or(0, str::len);
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let word_left = before.trim_end_matches(|c| !is_word(c)).trim_end_matches(is_word).len();
        let rest = after.trim_start_matches(|c| !is_word(c)).trim_start_matches(is_word);
        match key {
            Key::Enter => return self.enter(world),
            Key::Tab => self.complete(world),
            Key::Up | Key::Down => self.recall(walk, key == Key::Up),
            Key::Left => self.cursor = left,
            Key::Right => self.cursor = right,
            Key::WordLeft => self.cursor = word_left,
            Key::WordRight => self.cursor = self.line.len() - rest.len(),
            Key::Home => self.cursor = 0,
            Key::End => self.cursor = self.line.len(),
            Key::Backspace => self.replace(left, ""),
            Key::WordBackspace => self.replace(word_left, ""),
            Key::Delete => self.line.replace_range(self.cursor..right, ""),
            Key::Cancel => _ = self.swap_line(String::new()),
            Key::PageUp => self.scrolled = self.scrolled.saturating_add(self.height.div_ceil(2)),
            Key::PageDown => self.scrolled = self.scrolled.saturating_sub(self.height.div_ceil(2)),
        }
        None
    }

    /// Replaces the line from an offset up to the cursor.
    fn replace(&mut self, start: usize, text: &str) {
        self.line.replace_range(start..self.cursor, text);
        self.cursor = start + text.len();
    }

    fn swap_line(&mut self, line: String) -> String {
        self.cursor = line.len();
        std::mem::replace(&mut self.line, line)
    }

    fn show(&mut self, rows: impl IntoIterator<Item = Row>) {
        self.last_errors.clear();
        self.scrollback.extend(rows);
        self.scrollback.drain(..self.scrollback.len().saturating_sub(MAX_SCROLLBACK));
    }

    /// A row for each line of what was typed, the first with the prompt.
    fn echo(mut prompt: String, line: &str) -> impl Iterator<Item = Row> {
        line.split('\n').map(move |typed| {
            Row::default()
                .with(Style::Prompt, &std::mem::take(&mut prompt))
                .with(Style::Plain, typed)
        })
    }

    /// Where a result's bytes are, if it is a resource.
    fn location(&self, world: &World, output: &Output) -> Option<String> {
        let json = Some(output.json()).filter(|_| output.type_path() == Resource::TYPE_PATH)?;
        let resource: serde_json::Value = serde_json::from_str(json).ok()?;
        world.resource_location(self.session, resource["name"].as_str()?)
    }

    fn enter(&mut self, world: &mut World) -> Option<Reply> {
        if !is_complete(&self.line) {
            self.replace(self.cursor, "\n");
            return None;
        }
        let line = self.swap_line(String::new());
        self.scrolled = 0;
        self.show(Self::echo(self.prompt(world), &line));
        if line.trim().is_empty() {
            return None;
        }
        let reply = world.run_line(self.session, &line);
        for output in reply.outputs() {
            self.show(self.layout.rows(output.type_path(), output.json()));
            if let Some(location) = self.location(world, output) {
                self.print(Style::Note, &location);
            }
        }
        reply.errors.iter().for_each(|error| self.print(Style::Error, error));
        self.history.retain(|earlier| *earlier != line);
        self.history.push_front(line);
        self.history.truncate(MAX_SCROLLBACK);
        Some(reply)
    }

    fn recall(&mut self, walk: Option<(usize, String)>, is_older: bool) {
        let (at, typed) = walk.map_or((None, self.line.clone()), |(at, typed)| (Some(at), typed));
        let fits = |&index: &usize| self.history[index].starts_with(&typed);
        let next = match is_older {
            true => (at.map_or(0, |at| at + 1)..self.history.len()).find(fits).or(at),
            false => (0..at.unwrap_or(0)).rfind(fits),
        };
        self.swap_line(next.map_or(&typed, |index| &self.history[index]).clone());
        self.walk = next.map(|index| (index, typed));
    }

    fn complete(&mut self, world: &World) {
        if self.menu.candidates.is_empty() {
            let found = world.complete(self.session, &self.line, self.cursor);
            let (shared, count) = (found.common_prefix(), found.candidates.len());
            if count == 1 || shared.len() > self.cursor - found.start {
                self.replace(found.start, shared);
            }
            if count > 1 {
                self.menu = found;
            }
            return;
        }
        let next = self.selected.map_or(0, |index| (index + 1) % self.menu.candidates.len());
        self.selected = Some(next);
        self.replace(self.menu.start, &self.menu.candidates[next].text.clone());
    }
}
