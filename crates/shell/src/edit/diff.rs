//! Unified diffs.

use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};
use std::ops::Range;

const CONTEXT_LINES: usize = 3;

/// The hunks that lead from one text to another, without file names.
pub(crate) fn diff(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|code| code.split_inclusive('\n').collect::<Vec<_>>());
    let mut text = String::new();
    for hunk in group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT_LINES) {
        let [first, last] = [hunk[0], hunk[hunk.len() - 1]];
        let before = extent(first.old_range().start..last.old_range().end);
        let after = extent(first.new_range().start..last.new_range().end);
        text += &format!("@@ -{before} +{after} @@\n");
        let mut added = String::new();
        for change in hunk {
            if change.tag() == DiffTag::Equal {
                text += &std::mem::take(&mut added);
                text += &marked(' ', &old[change.old_range()]);
            } else {
                text += &marked('-', &old[change.old_range()]);
                added += &marked('+', &new[change.new_range()]);
            }
        }
        text += &added;
    }
    text
}

/// An empty range is known by the line before it.
fn extent(lines: Range<usize>) -> String {
    format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
}

fn marked(mark: char, lines: &[&str]) -> String {
    lines.iter().flat_map(|line| line.lines()).map(|line| format!("{mark}{line}\n")).collect()
}
