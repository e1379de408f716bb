//! Changes to the text of a script, which leave all other bytes as they are.

mod component;
mod diff;
mod names;
mod patch;
mod place;
mod removal;

pub(crate) use component::{Mention, addition, mentions, subtraction};
pub(crate) use diff::diff;
pub(crate) use names::Names;
pub(crate) use patch::patch;
pub(crate) use place::{Place, Places};
pub(crate) use removal::removal;

use crate::fail;
use motes_core::{ErrorKind, Result};
use std::ops::Range;

/// The most bytes that an edit may add to a script.
pub const MAX_EDIT_GROWTH: usize = 64 << 20;

const BYTE_ORDER_MARK: &str = "\u{feff}";
const SPACES: [char; 2] = [' ', '\t'];

/// New text for a range of the code.
pub(crate) struct Splice {
    range: Range<usize>,
    text: String,
}

impl Splice {
    pub(crate) fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    pub(crate) fn start(&self) -> usize {
        self.range.start
    }
}

/// Code after an edit.
pub(crate) struct Edited {
    pub(crate) code: String,
    /// Where the text of each splice now is.
    new: Vec<Range<usize>>,
}

impl Edited {
    /// The splices come in order, and don't overlap.
    pub(crate) fn new(old: &str, splices: impl IntoIterator<Item = Splice>) -> Result<Self> {
        let (mut code, mut new, mut done) = (String::new(), Vec::new(), 0);
        for Splice { range, text } in splices {
            code += &old[done..range.start];
            new.push(code.len()..code.len() + text.len());
            code += &text;
            done = range.end;
            if code.len() > done + MAX_EDIT_GROWTH {
                let message = format!("the edit would add more than {MAX_EDIT_GROWTH} bytes");
                return fail(ErrorKind::Limit, message);
            }
        }
        Ok(Self { code: code + &old[done..], new })
    }

    /// The numbers of the lines with new text, in order. For a mere removal, the line where it was.
    pub(crate) fn new_lines(&self) -> Vec<u32> {
        let ends: Vec<_> = self.code.match_indices('\n').map(|(at, _)| at).collect();
        let line = |at| ends.partition_point(|&end| end < at) as u32 + 1;
        let last = |new: &Range<usize>| new.end.saturating_sub(1).max(new.start);
        self.new.iter().flat_map(|new| line(new.start)..=line(last(new))).collect()
    }
}

/// The number, from 1, of the line that has this byte.
pub(crate) fn line_number(code: &str, at: usize) -> usize {
    code.as_bytes()[..at].iter().filter(|&&byte| byte == b'\n').count() + 1
}

/// Makes typed text end its lines as the code does, unless the code mixes both ways.
pub(crate) fn with_newlines_of(code: &str, text: &str) -> String {
    let is_crlf = code.contains('\n') && code.matches("\r\n").count() == code.matches('\n').count();
    if is_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.to_owned() }
}

/// Where the line with this byte starts. A byte order mark belongs to no line.
fn line_start(code: &str, at: usize) -> usize {
    let first = if code.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    code[..at].rfind('\n').map_or(first.min(at), |end| end + 1)
}

/// Where the line after the one with this byte starts.
fn next_line(code: &str, at: usize) -> usize {
    code[at..].find('\n').map_or(code.len(), |distance| at + distance + 1)
}

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

fn starts_line(code: &str, at: usize) -> bool {
    is_blank(&code[line_start(code, at)..at])
}
