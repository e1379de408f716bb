//! Reading scripts, and the paths of those that they include.

use motes_core::{Error, ErrorKind, Result, World};
use motes_syntax::Span;

use crate::Source;
use crate::fault::{Outcome, fail};
use crate::runtime::Runtime;

pub(crate) fn read(world: &World, file: &str) -> Result<Source> {
    let unreadable = |kind, why: &dyn std::fmt::Display| {
        Error::new(kind, motes_syntax::printable(&format!("{file}: {why}")))
    };
    let Some(reader) = world.state::<Runtime>().and_then(|runtime| runtime.reader.as_ref()) else {
        return Err(unreadable(
            ErrorKind::Forbidden,
            &"this world has not been given a way to read files",
        ));
    };
    let bytes = reader(file).map_err(|error| unreadable(ErrorKind::Missing, &error))?;
    match String::from_utf8(bytes) {
        Ok(code) => Ok(Source::file(file, code)),
        Err(error) => {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let text = String::from_utf8_lossy(valid);
            let at = Span { start: text.len() as u32, end: 0 }.position(&text);
            let message = format!("{file}:{}:{}: the file is not UTF-8", at.line, at.column);
            Err(Error::new(ErrorKind::Invalid, motes_syntax::printable(&message)))
        }
    }
}

/// The path without the parts that lead nowhere, so that one file has one name.
pub(super) fn tidy(path: &str) -> String {
    let parts: Vec<_> = path
        .split('/')
        .enumerate()
        .filter(|&(at, part)| part != "." && (at == 0 || !part.is_empty()))
        .collect();
    parts.into_iter().map(|(_, part)| part).collect::<Vec<_>>().join("/")
}

/// The path that an `include` gives, with its extension.
pub(super) fn included_path(includer: &Source, span: Span) -> Outcome<String> {
    let path = &includer.code()[span.range()];
    if path.starts_with(['/', '\\']) || path.as_bytes().get(1) == Some(&b':') {
        return fail(span, "an included path must be relative");
    }
    if path.split(['/', '\\']).any(|part| part == "..") {
        return fail(span, "an included path can't contain `..`");
    }
    let extension = if path.ends_with(".flecs") { "" } else { ".flecs" };
    Ok(format!("{path}{extension}"))
}

/// A relative path, taken from the folder of a file.
pub(super) fn beside(file: Option<&str>, path: &str) -> String {
    let file = file.unwrap_or_default();
    tidy(&format!("{}{path}", &file[..file.rfind(['/', '\\']).map_or(0, |at| at + 1)]))
}
