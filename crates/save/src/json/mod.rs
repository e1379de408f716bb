//! The JSON encoding. `docs/save-format.md` describes it.

pub(crate) mod handles;
mod read;
mod tree;
mod types;
pub(crate) mod values;
mod write;

pub(crate) use read::read_save;
pub(crate) use tree::Json;
pub(crate) use write::write_save;

use crate::header::{FORMAT_VERSION, Holds};
use motes_core::persist::format::damaged;
use motes_core::{Error, ErrorKind, Result};

/// The text of a file with the fields of an object.
pub(crate) fn print(holds: Holds, body: Json) -> Vec<u8> {
    let format = format!("motes.{}", holds.noun());
    let mut fields = vec![
        ("format".to_owned(), format.into()),
        ("version".to_owned(), Json::whole(FORMAT_VERSION)),
    ];
    fields.extend(if let Json::Object(body) = body { body } else { Vec::new() });
    let levels = |key: &str| match key {
        "save" => usize::MAX,
        "order" => 2,
        _ => 1,
    };
    let mut out = Vec::new();
    Json::Object(fields).print(&levels, usize::MAX, 0, &mut out);
    out.push(b'\n');
    out
}

/// Parses a file, and tells what it says that it holds.
pub(crate) fn identify(bytes: &[u8], wanted: Holds) -> Result<(Json, Option<Holds>)> {
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [b'{', 0, ..] | [0, b'{', ..] = text {
        return Err(Error::new(ErrorKind::Invalid, "the file is in UTF-16; save it as UTF-8"));
    }
    let json = match text.trim_ascii_start().first() {
        None => return Err(wanted.cut_off(format_args!("it is empty"))),
        Some(b'{') => Json::parse(text).map_err(|error| match str::from_utf8(text) {
            _ if error.is_eof() => wanted.cut_off(format_args!("it ends in line {}", error.line())),
            Err(_) => damaged(format_args!("line {} is not in UTF-8", error.line())),
            Ok(_) => damaged(error),
        })?,
        Some(_) => Json::Null,
    };
    let noun = json.get("format").text().ok().and_then(|format| format.strip_prefix("motes."));
    let holds = Holds::ALL.into_iter().find(|holds| Some(holds.noun()) == noun);
    Ok((json, holds))
}

pub(crate) fn parse(bytes: &[u8], wanted: Holds) -> Result<Json> {
    let (json, holds) = identify(bytes, wanted)?;
    wanted.expect(holds, json.get("version").number().unwrap_or(0)).map(|()| json)
}

pub(crate) fn digest(json: &Json) -> Result<u64> {
    u64::from_str_radix(json.text()?, 16).map_err(|_| json.unexpected("16 hex digits"))
}
