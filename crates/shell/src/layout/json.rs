//! JSON that is broken into lines only where it is too wide.

use super::{Layout, Row, Style};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::fmt;
use unicode_width::UnicodeWidthStr;

const INDENT: usize = 2;

/// What is nested deeper stays as it was written.
const MAX_DEPTH: usize = 32;

/// A value, with its numbers as they were written and its members in their order.
enum Node<'a> {
    Leaf(&'a str),
    /// The items to show, and how many there are.
    List(Vec<Node<'a>>, usize),
    Object(Vec<(&'a str, Node<'a>)>),
}

struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

impl<'a> Node<'a> {
    fn parse(json: &'a str, max_items: usize, depth: usize) -> Self {
        let part = |raw: &'a RawValue| Self::parse(raw.get(), max_items, depth + 1);
        let node = match json.chars().next().filter(|_| depth < MAX_DEPTH) {
            Some('[') => serde_json::from_str::<Vec<&RawValue>>(json).ok().map(|items| {
                Self::List(items.iter().copied().take(max_items).map(part).collect(), items.len())
            }),
            Some('{') => serde_json::from_str(json).ok().map(|Members(members)| {
                Self::Object(members.into_iter().map(|(k, v)| (k.get(), part(v))).collect())
            }),
            _ => None,
        };
        node.unwrap_or(Self::Leaf(json))
    }

    /// Its columns on one line. A list that was cut has no such form.
    fn width(&self) -> Option<usize> {
        let parts: Option<usize> = match self {
            Self::Leaf(text) => return Some(text.width()),
            Self::List(items, total) if items.len() < *total => None,
            Self::List(items, _) => items.iter().map(|item| Some(item.width()? + 2)).sum(),
            Self::Object(members) => {
                members.iter().map(|(key, value)| Some(key.width() + value.width()? + 4)).sum()
            }
        };
        Some(parts?.max(2))
    }

    fn flat(&self, row: &mut Row) {
        let gap = |index| if index == 0 { "" } else { ", " };
        match self {
            Self::Leaf(text) if text.starts_with('"') => row.push(Style::Text, text),
            Self::Leaf(text) => row.push(Style::Number, text),
            Self::List(items, _) => {
                row.push(Style::Plain, "[");
                for (index, item) in items.iter().enumerate() {
                    row.push(Style::Plain, gap(index));
                    item.flat(row);
                }
                row.push(Style::Plain, "]");
            }
            Self::Object(members) => {
                row.push(Style::Plain, "{");
                for (index, (key, value)) in members.iter().enumerate() {
                    row.push(Style::Plain, gap(index));
                    row.push(Style::Name, key);
                    row.push(Style::Plain, ": ");
                    value.flat(row);
                }
                row.push(Style::Plain, "}");
            }
        }
    }
}

struct Writer {
    width: usize,
    rows: Vec<Row>,
}

impl Writer {
    /// Writes a value after the start of a row, and `end` after it.
    fn value(&mut self, mut row: Row, node: &Node<'_>, indent: usize, end: &str) {
        let fits = node.width().is_some_and(|width| row.width() + width + end.len() <= self.width);
        let inner = indent + INDENT;
        let closer = match node {
            Node::List(items, total) if !fits && *total > 0 => {
                self.rows.push(row.with(Style::Plain, "["));
                self.items(items, *total, inner);
                "]"
            }
            Node::Object(members) if !fits && !members.is_empty() => {
                self.rows.push(row.with(Style::Plain, "{"));
                for (index, (key, value)) in members.iter().enumerate() {
                    let row = Row::indented(inner).with(Style::Name, key).with(Style::Plain, ": ");
                    self.value(row, value, inner, comma(index, members.len()));
                }
                "}"
            }
            _ => {
                node.flat(&mut row);
                return self.rows.push(row.with(Style::Plain, end));
            }
        };
        self.rows.push(Row::indented(indent).with(Style::Plain, closer).with(Style::Plain, end));
    }

    /// Plain values stand in columns, as the names of files do.
    fn items(&mut self, items: &[Node<'_>], total: usize, indent: usize) {
        let cell = items.iter().try_fold(1, |cell, item| match item {
            Node::Leaf(text) => Some(cell.max(text.width() + 2)),
            _ => None,
        });
        let columns = cell.map_or(1, |cell| (self.width.saturating_sub(indent) / cell).max(1));
        for (index, item) in items.iter().enumerate() {
            let column = index % columns;
            let row = if column > 0 { self.rows.pop() } else { None };
            let row = row.unwrap_or_default().padded(indent + column * cell.unwrap_or(0));
            self.value(row, item, indent, comma(index, total));
        }
        self.rows.extend(Row::left_out(indent, items.len(), total));
    }
}

fn comma(index: usize, total: usize) -> &'static str {
    if index + 1 < total { "," } else { "" }
}

pub(super) fn rows(layout: &Layout, json: &str) -> Vec<Row> {
    let mut writer = Writer { width: layout.width, rows: Vec::new() };
    writer.value(Row::default(), &Node::parse(json, layout.max_items, 0), 0, "");
    writer.rows
}
