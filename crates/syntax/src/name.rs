//! The parts of a name token.

use std::borrow::Cow;

/// Splits a path at its first dot that is neither escaped nor inside `<...>`.
///
/// ```
/// assert_eq!(motes_syntax::split_path(r"a\.b.c.d"), (r"a\.b", Some("c.d")));
/// ```
#[inline]
pub fn split_path(path: &str) -> (&str, Option<&str>) {
    let mut depth = 0usize;
    let mut bytes = path.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'<' => depth += 1,
            b'>' => depth = depth.saturating_sub(1),
            b'.' if depth == 0 => return (&path[..at], Some(&path[at + 1..])),
            _ => {}
        }
    }
    (path, None)
}

/// The name that one part of a path stands for: each `\` gives way to the character after it.
#[inline]
pub fn unescape_name(part: &str) -> Cow<'_, str> {
    if !part.bytes().any(|byte| byte == b'\\') {
        return Cow::Borrowed(part);
    }
    let mut name = String::with_capacity(part.len());
    let mut chars = part.chars();
    while let Some(c) = chars.next() {
        name.push(if c == '\\' { chars.next().unwrap_or(c) } else { c });
    }
    Cow::Owned(name)
}
