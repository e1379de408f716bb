//! The spelling of paths: names joined by `.`, with `\` before a character that is meant literally.

use std::borrow::Cow;

/// Appends a name to a path, escaped so that [`segments`] gives it back.
pub fn push_name(path: &mut String, name: &str) {
    if index_in(name).is_some() {
        path.push('\\');
    }
    let mut rest = name;
    while let Some(at) = rest.find(['.', '\\']) {
        path.extend([&rest[..at], "\\", &rest[at..=at]]);
        rest = &rest[at + 1..];
    }
    path.push_str(rest);
}

/// One step of a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment<'a> {
    /// A name, without its escapes.
    Name(Cow<'a, str>),
    /// `#12`: the live entity with that index.
    Index(u32),
}

/// The steps of a path. An empty path, and a dot at its edge or after another, give an empty name.
pub fn segments(path: &str) -> impl Iterator<Item = Segment<'_>> {
    let mut rest = Some(path);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = text.bytes().position(|byte| byte == b'.' || byte == b'\\');
        if end.is_some_and(|end| text.as_bytes()[end] == b'\\') {
            let name;
            (name, rest) = unescape(text);
            return Some(Segment::Name(name.into()));
        }
        rest = end.map(|end| &text[end + 1..]);
        let name = &text[..end.unwrap_or(text.len())];
        Some(index_in(name).map_or(Segment::Name(name.into()), Segment::Index))
    })
}

fn unescape(text: &str) -> (String, Option<&str>) {
    let (mut name, mut chars) = (String::new(), text.chars());
    while let Some(next) = chars.next() {
        match next {
            '.' => return (name, Some(chars.as_str())),
            '\\' => name.push(chars.next().unwrap_or('\\')),
            _ => name.push(next),
        }
    }
    (name, None)
}

fn index_in(segment: &str) -> Option<u32> {
    let digits = segment.strip_prefix('#')?;
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}
