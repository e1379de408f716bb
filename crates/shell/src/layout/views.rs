//! The results that read better as tables or text than as JSON.

use super::{Layout, Row, Style};
use serde::Deserialize;

/// How far a tree is indented at most.
const MAX_TREE_DEPTH: usize = 40;

pub(super) fn special(layout: &Layout, type_path: &str, json: &str) -> Option<Vec<Row>> {
    let element = type_path.strip_prefix("flecs.script.typecache.vector<");
    let rows = match element {
        Some("command_info>") => help(layout, &serde_json::from_str::<Vec<_>>(json).ok()?),
        Some("tree_node>") => table(layout, json, |Node { entity, depth }| {
            Row::indented(2 * depth.min(MAX_TREE_DEPTH)).with(Style::Text, &entity)
        })?,
        Some("line>") => table(layout, json, |Line { line, text }| {
            let row = Row::default().with(Style::Note, &format!("{line:>4}  "));
            row.with(Style::Plain, &text.replace('\t', "    "))
        })?,
        _ if type_path == "flecs.meta.string" => {
            let text = serde_json::from_str::<String>(json).ok().filter(|t| t.contains('\n'))?;
            Row::lines(Style::Plain, &text).collect()
        }
        _ => return None,
    };
    (!rows.is_empty()).then_some(rows)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Node {
    entity: String,
    depth: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    line: u32,
    text: String,
}

fn table<'a, T: Deserialize<'a>>(
    layout: &Layout,
    json: &'a str,
    row: fn(T) -> Row,
) -> Option<Vec<Row>> {
    let items: Vec<T> = serde_json::from_str(json).ok()?;
    let note = Row::left_out(0, layout.max_items, items.len());
    Some(items.into_iter().take(layout.max_items).map(row).chain(note).collect())
}

#[derive(Deserialize)]
struct Usage {
    name: String,
    brief: Option<String>,
    params: Vec<Param>,
}

#[derive(Deserialize)]
struct Param {
    name: String,
    r#type: String,
    optional: bool,
    brief: Option<String>,
}

/// Each command with its brief, or one with its parameters too.
fn help(layout: &Layout, commands: &[Usage]) -> Vec<Row> {
    let synopsis = |usage: &Usage| {
        usage.params.iter().fold(Row::default().with(Style::Name, &usage.name), |row, param| {
            let (open, close) = if param.optional { ('[', ']') } else { ('<', '>') };
            row.with(Style::Note, &format!(" {open}{}{close}", param.name))
        })
    };
    let mut entries: Vec<_> = commands.iter().map(|it| (synopsis(it), &it.brief)).collect();
    if let [only] = commands {
        entries.extend(only.params.iter().map(|param| {
            let ty = param.r#type.trim_start_matches("flecs.meta.");
            let row = Row::indented(2).with(Style::Text, &param.name);
            (row.with(Style::Note, &format!(": {ty}")), &param.brief)
        }));
    }
    let widest = entries.iter().map(|(row, _)| row.width()).max().unwrap_or(0);
    let column = widest.min(layout.width / 3) + 2;
    let describe = |(row, brief): (Row, &Option<String>)| match brief {
        Some(brief) => row.with(Style::Plain, "  ").padded(column).with(Style::Plain, brief),
        None => row,
    };
    entries.into_iter().map(describe).collect()
}
