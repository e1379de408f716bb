//! An alert's message, with its variables.

use motes_core::{Error, ErrorKind, Result};

/// Texts, each with the variable that follows it.
pub(crate) struct Message(Vec<(String, Option<String>)>);

impl Message {
    /// A variable is `$name` or `${name}`, and `$$` is a dollar sign.
    pub(crate) fn parse(mut text: &str, known: &[&str]) -> Result<Self> {
        let refusal = |why| Error::new(ErrorKind::Invalid, why);
        let mut pieces = Vec::new();
        while let Some((before, after)) = text.split_once('$') {
            if let Some(rest) = after.strip_prefix('$') {
                pieces.push((format!("{before}$"), None));
                text = rest;
                continue;
            }
            let end = after.find(|c: char| !c.is_alphanumeric() && c != '_');
            let name;
            (name, text) = match after.strip_prefix('{') {
                Some(braced) => braced
                    .split_once('}')
                    .ok_or_else(|| refusal("the message has a `${` without a `}`".into()))?,
                None => after.split_at(end.unwrap_or(after.len())),
            };
            if !known.contains(&name) {
                let known = known.join(", $");
                return Err(refusal(format!(
                    "the message has `${name}`, but there is only ${known}"
                )));
            }
            pieces.push((before.to_owned(), Some(name.to_owned())));
        }
        pieces.push((text.to_owned(), None));
        Ok(Self(pieces))
    }

    pub(crate) fn fill(&self, value_of: impl Fn(&str) -> String) -> String {
        let mut text = String::new();
        for (piece, variable) in &self.0 {
            text += piece;
            text.extend(variable.as_deref().map(&value_of));
        }
        text
    }
}
