//! What a query is made from.

use super::term::{Term, Yield};
use crate::{AnyEntity, Entity};
use std::borrow::Cow;

/// All that a query is made from.
#[derive(Default)]
pub(crate) struct Description {
    pub(crate) terms: Vec<Term>,
    /// The variables that are bound beforehand. No name is there twice.
    pub(crate) inputs: Vec<(Cow<'static, str>, Entity)>,
    pub(crate) budget: Option<u64>,
    pub(crate) group_by: Option<AnyEntity>,
}

impl Description {
    /// Adds terms that give no values. Only a query's fields may, and their terms can be had from
    /// `Fields::terms`.
    pub(crate) fn add_terms(&mut self, terms: impl IntoIterator<Item = Term>) {
        self.terms.extend(terms.into_iter().map(|term| Term { yields: Yield::Nothing, ..term }));
    }
}
