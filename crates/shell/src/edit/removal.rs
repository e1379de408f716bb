//! Taking a statement out, so that the rest reads as if it had never been there.

use super::{Place, SPACES, Splice, is_blank, line_start, next_line, starts_line};
use motes_syntax::tree::{Stmt, StmtKind};
use std::ops::Range;

/// Removes a statement with its annotations. If it has lines to itself, they go too.
pub(crate) fn removal(place: Place<'_>) -> Splice {
    let (code, before) = (&**place.tree.source(), &place.block[..place.index]);
    let is_annotation = |stmt: &&Stmt| matches!(stmt.kind, StmtKind::Annotation { .. });
    let annotations = match place.stmt().kind {
        StmtKind::Component { .. } | StmtKind::Equals { .. } => 0,
        _ => before.iter().rev().take_while(is_annotation).count(),
    };
    let first = place.index - annotations;
    let range = place.block[first].span.to(place.stmt().span).range();
    // A block that follows would become that of the statement before.
    let next = place.block.get(place.index + 1).map(|next| &place.tree[next.span]);
    let previous = before[..first].last().map(|previous| &place.tree[previous.span]);
    if next.is_some_and(|next| next.starts_with('{')) && previous.is_some_and(|p| !p.ends_with('}'))
    {
        return Splice::new(range, ";");
    }
    let range = match (starts_line(code, range.start), end_of_line(code, range.end)) {
        (true, Some(end)) => {
            let edges = (first == 0, place.index + 1 == place.block.len());
            with_spare_line(code, line_start(code, range.start)..end, edges)
        }
        (_, end) => with_separator(code, range, end.is_some()),
    };
    Splice::new(range, "")
}

/// Where the next line starts, if only separators and comments come before that.
fn end_of_line(code: &str, from: usize) -> Option<usize> {
    let mut rest = &code[from..];
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\r', ';']);
        match rest.strip_prefix("/*") {
            Some(comment) => rest = comment.split_once("*/")?.1,
            None => break,
        }
    }
    let is_over = rest.is_empty() || rest.starts_with('\n') || rest.starts_with("//");
    is_over.then(|| next_line(code, code.len() - rest.len()))
}

/// Adds a blank line that would be left beside another, or at the edge of a block or file.
fn with_spare_line(code: &str, lines: Range<usize>, edges: (bool, bool)) -> Range<usize> {
    let has_above = code[..lines.start].ends_with('\n');
    let above =
        if has_above { line_start(code, lines.start - 1) } else { lines.start }..lines.start;
    let below = lines.end..next_line(code, lines.end);
    let (text_above, text_below) = (&code[above.clone()], &code[below.clone()]);
    let is_comment = |text: &str| text.trim_start().starts_with(['/', '*']);
    let is_top = edges.0 && !is_comment(text_above);
    let is_bottom = edges.1 && !is_comment(text_below);
    let is_spare = |text: &str| !text.is_empty() && is_blank(text);
    match (is_spare(text_above), is_spare(text_below)) {
        (blank_above, true) if blank_above || is_top => lines.start..below.end,
        (true, false) if is_bottom => above.start..lines.end,
        _ => lines,
    }
}

/// Adds what parts a statement from the next one on its line or, if it is the last, the one before.
fn with_separator(code: &str, range: Range<usize>, ends_line: bool) -> Range<usize> {
    let after = code[range.end..].trim_start_matches(SPACES);
    let next = after.strip_prefix([';', ',']).unwrap_or(after).trim_start_matches(SPACES);
    if !ends_line && !next.starts_with('}') {
        // The last name of a list takes the comma before it.
        let before = code[..range.start].trim_end_matches(SPACES);
        return match before.strip_suffix(',').filter(|_| !after.starts_with(',')) {
            Some(before) => before.len()..range.end,
            None => range.start..code.len() - next.len(),
        };
    }
    let before = code[..range.start].trim_end_matches(SPACES);
    if before.ends_with('{') && next.starts_with('}') {
        return before.len()..code.len() - next.len();
    }
    before.strip_suffix([';', ',']).unwrap_or(before).len()..range.end
}
