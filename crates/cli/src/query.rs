//! `motes query`.

use crate::files;
use crate::terminal::{self, Outcome};
use clap::Args;
use motes::script::TextQuery;
use motes::{Entity, World};

/// A query, and the world to ask.
#[derive(Args)]
pub(crate) struct Question {
    /// The query, such as 'Ship, (DockedTo, $port)'
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    text: String,
    /// Scripts to run, in order
    #[arg(value_name = "FILE", required = true)]
    files: Vec<String>,
    /// Print how it would search, instead of the results
    #[arg(long)]
    plan: bool,
    /// Give up after this many steps
    #[arg(long, value_name = "STEPS", default_value_t = TextQuery::DEFAULT_BUDGET)]
    budget: u64,
}

pub(crate) fn answer(mut world: World, question: &Question) -> Outcome {
    question.files.iter().try_for_each(|file| files::run_once(&mut world, file))?;
    let mut query =
        TextQuery::with_budget(&mut world, Entity::NULL, &question.text, question.budget)?;
    if !question.plan {
        return terminal::print_json(&query.to_json(&world)?);
    }
    query.plan(&world)?.lines().try_for_each(terminal::print_json)
}
