//! Patches, whose hunks are found by their text and not by line numbers.

use super::{BYTE_ORDER_MARK, Edited, Splice, with_newlines_of};
use crate::fail;
use motes_core::{Error, ErrorKind, Result};

/// How many of a failed hunk's lines are compared to find its closest match.
const COMPARED_LINES: usize = 16;

struct Hunk<'p> {
    anchor: &'p str,
    /// Each with its mark: a space, `-` or `+`.
    lines: Vec<(char, &'p str)>,
}

/// Applies all hunks or none. What counts as new is each hunk's context and added lines.
pub(crate) fn patch(code: &str, patch: &str) -> Result<Edited> {
    let newline = with_newlines_of(code, "\n");
    let first = code.len() - code.strip_prefix(BYTE_ORDER_MARK).unwrap_or(code).len();
    let is_open = code.len() > first && !code.ends_with('\n');
    let code = if is_open { format!("{code}{newline}") } else { code.to_owned() };
    let lines: Vec<_> = code[first..].lines().collect();
    let mut starts = vec![first];
    starts.extend(code.match_indices('\n').map(|(at, _)| at + 1));

    let (mut splices, mut next) = (Vec::new(), 0);
    for (number, hunk) in (1..).zip(hunks(patch)?) {
        let named = |why| Error::new(ErrorKind::Invalid, format!("hunk {number}: {why}"));
        next = hunk.find(&lines, next).map_err(named)?;
        let (start, mut text) = (starts[next], String::new());
        for &(mark, line) in &hunk.lines {
            match mark {
                '+' => text.extend([line, &newline]),
                ' ' => text += &code[starts[next]..starts[next + 1]],
                _ => {}
            }
            next += usize::from(mark != '+');
        }
        splices.push(Splice::new(start..starts[next], text));
    }
    let mut edited = Edited::new(&code, splices)?;
    edited.new.retain(|new| !new.is_empty());
    if let Some(open) = edited.code.strip_suffix(&newline).filter(|c| is_open && !c.ends_with('\n'))
    {
        edited.code.truncate(open.len());
    }
    Ok(edited)
}

fn hunks(patch: &str) -> Result<Vec<Hunk<'_>>> {
    let mut hunks = Vec::new();
    for line in patch.lines() {
        if let Some(header) = line.strip_prefix("@@") {
            hunks.push(Hunk { anchor: anchor(header), lines: Vec::new() });
            continue;
        }
        let number = hunks.len();
        let Some(hunk) = hunks.last_mut() else { continue };
        match line.chars().next() {
            None => hunk.lines.push((' ', "")),
            Some(mark @ (' ' | '-' | '+')) => hunk.lines.push((mark, &line[1..])),
            _ if line.starts_with("\\ No newline") => {}
            _ => {
                let message = format!("hunk {number}: '{line}' starts with no space, `-` or `+`");
                return fail(ErrorKind::Invalid, message);
            }
        }
    }
    if hunks.is_empty() {
        return fail(ErrorKind::Invalid, "the patch has no hunk; a line with `@@` opens one");
    }
    Ok(hunks)
}

/// What a header has besides line numbers.
fn anchor(header: &str) -> &str {
    let mut rest = header.trim();
    for sign in ['-', '+'] {
        let is_number = |text: &&str| text.starts_with(|c: char| c.is_ascii_digit());
        if let Some(numbers) = rest.strip_prefix(sign).filter(is_number) {
            rest = numbers.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',').trim();
        }
    }
    rest.trim_start_matches("@@").trim_end_matches("@@").trim()
}

impl Hunk<'_> {
    /// The index of the line at which it applies, or else why there is none.
    fn find(&self, lines: &[&str], mut from: usize) -> Result<usize, String> {
        let Self { anchor, .. } = self;
        let old: Vec<_> = self.lines.iter().filter(|l| l.0 != '+').map(|l| l.1).collect();
        if self.lines.is_empty() {
            return Err("it has no lines".to_owned());
        }
        if !anchor.is_empty() {
            let Some(distance) = lines[from..].iter().position(|line| line.contains(anchor)) else {
                let (line, closest) = (from + 1, closest(lines, &[anchor]));
                return Err(format!("no line from {line} on contains '{anchor}'{closest}"));
            };
            from += distance;
        }
        if old.is_empty() {
            return match (anchor.is_empty(), lines.is_empty()) {
                (false, _) => Ok(from + 1),
                (true, true) => Ok(0),
                (true, false) => Err("it only adds lines, so it needs an anchor".to_owned()),
            };
        }
        let mut matches = (from..).zip(lines[from..].windows(old.len())).filter(|m| m.1 == old);
        match [matches.next(), matches.next()].map(|found| found.map(|(at, _)| at)) {
            [Some(at), None] => Ok(at),
            [Some(a), Some(b)] => {
                Err(format!("it matches at lines {} and {}; add context", a + 1, b + 1))
            }
            _ => Err(format!("it matches nowhere from line {}{}", from + 1, closest(lines, &old))),
        }
    }
}

/// Describes the place that is most like the wanted lines, and its first difference.
fn closest(lines: &[&str], wanted: &[&str]) -> String {
    let likeness = |(a, b): (&&str, &&str)| {
        let (a, b) = (a.trim().as_bytes(), b.trim().as_bytes());
        let front = a.iter().zip(b).take_while(|(a, b)| a == b).count();
        front + a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count()
    };
    let score = |&at: &usize| -> usize {
        lines[at..].iter().zip(wanted).take(COMPARED_LINES).map(likeness).sum()
    };
    let Some(start) = (0..lines.len()).rev().max_by_key(score) else { return String::new() };
    let mut pairs = (start + 1..).zip(lines[start..].iter().zip(wanted));
    let difference = pairs.find(|(_, (line, wanted))| line != wanted);
    let difference = difference.map(|(at, (a, b))| format!(", but line {at} is '{a}', not '{b}'"));
    format!("; the closest match is at line {}{}", start + 1, difference.unwrap_or_default())
}
