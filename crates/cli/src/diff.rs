//! `motes diff`.

use crate::terminal::{self, Outcome, Stop};
use clap::{Args, ValueHint};
use motes::save::{Recording, Save};
use serde_json::Value;

/// Two saves, or two recordings.
#[derive(Args)]
pub(crate) struct Pair {
    /// A save or recording, in either encoding
    #[arg(value_name = "A", value_hint = ValueHint::FilePath)]
    first: String,
    /// Another
    #[arg(value_name = "B", value_hint = ValueHint::FilePath)]
    second: String,
}

fn read(name: &str) -> Outcome<Vec<u8>> {
    motes::read_file(name).map_err(|error| Stop::failure(format!("can't read {name}: {error}")))
}

pub(crate) fn print(Pair { first, second }: &Pair) -> Outcome {
    let (a, b) = (read(first)?, read(second)?);
    let of = |name: &str, error| Stop::failure(format!("{name}: {error}"));
    let differences = if Recording::is_in(&a) {
        let a = Recording::from_bytes(&a).map_err(|error| of(first, error))?;
        a.diff(&Recording::from_bytes(&b).map_err(|error| of(second, error))?)?
    } else {
        let a = Save::from_bytes(&a).map_err(|error| of(first, error))?;
        a.diff(&Save::from_bytes(&b).map_err(|error| of(second, error))?)?
    };
    differences.into_iter().try_for_each(|it| {
        let [entity, id, member, a, b] =
            [Some(it.entity), it.id, it.member, it.before, it.after].map(Value::from);
        terminal::print_json(&format!(
            r#"{{"entity":{entity},"id":{id},"member":{member},"a":{a},"b":{b}}}"#
        ))
    })
}
