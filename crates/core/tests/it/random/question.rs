//! The model's queries: random terms, and a naive search for their results.

use super::driver::Handles;
use super::model::{ANY, Fact, Item, Model};
use super::schema::*;
use crate::support::Random;
use motes_core::{Term, Trait};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operator {
    And,
    Not,
    Optional,
}

/// The model's form of a term.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Question {
    pub(crate) item: Item,
    pub(crate) operator: Operator,
    pub(crate) source: Option<Key>,
    pub(crate) own: bool,
    pub(crate) up: Option<Key>,
    pub(crate) cascades: bool,
}

/// What one term matched, and on which entity.
pub(crate) type Answer = Option<(Key, Item, Fact)>;

impl Question {
    pub(crate) fn of(item: Item) -> Self {
        Self { item, operator: Operator::And, source: None, own: false, up: None, cascades: false }
    }

    /// A term that may name some of these live entities.
    pub(crate) fn random(random: &mut Random, keys: &[Key]) -> Self {
        let by = LIKES + random.below((IS_A - LIKES + 1) as usize) as Key;
        let item = match random.below(if keys.is_empty() { 6 } else { 10 }) {
            0..4 => Item::of(random.pick(&[MASS, LOAD, TINT, TINT, FLAG, FLAG, PREFAB, DISABLED])),
            4..6 => Item::pair(by, ANY),
            6..8 => Item::pair(by, random.pick(keys)),
            8 => Item::pair(ANY, random.pick(keys)),
            _ => Item::of(random.pick(keys)),
        };
        let by = if item.is(Trait::Inherit) { random.pick(&[CHILD_OF, IS_A]) } else { CHILD_OF };
        Self {
            operator: random.pick(&[Operator::And, Operator::Not, Operator::Optional]),
            // An acyclic pair from an entity to itself would be refused.
            source: (!keys.is_empty() && random.one_in(6))
                .then(|| random.pick(keys))
                .filter(|&source| item.target != Some(source)),
            own: random.one_in(4),
            up: random.one_in(4).then_some(by),
            ..Self::of(item)
        }
    }

    pub(crate) fn term(self, handles: &Handles) -> Term {
        let term = Term::new(handles.id(self.item)).exact().direct();
        let term = self.source.into_iter().fold(term, |term, it| term.source(handles.of(it)));
        let term = self.up.into_iter().fold(term, |term, up| term.up(handles.of(up)));
        let term = if self.own { term.own() } else { term };
        match self.operator {
            Operator::And => term,
            Operator::Not => term.not(),
            Operator::Optional => term.optional(),
        }
    }

    /// The entities to look at, nearest first, and whether each is reached as a base.
    fn places(self, model: &Model, source: Key) -> Vec<(Key, bool)> {
        let with_bases = |key| model.lineage(key, IS_A).into_iter().map(move |k| (k, k != key));
        let Some(up) = self.up else {
            let is_own = self.own || self.item.first == ANY;
            return with_bases(source).take(if is_own { 1 } else { usize::MAX }).collect();
        };
        let above = model.lineage(source, up).into_iter().skip(1).flat_map(with_bases);
        self.own.then_some((source, false)).into_iter().chain(above).collect()
    }

    pub(crate) fn answers(self, model: &Model, key: Key) -> Vec<Answer> {
        let at = |(holder, is_base): (Key, bool)| -> Vec<Answer> {
            let facts = model.things.get(&holder).into_iter().flat_map(|thing| &thing.facts);
            let counts =
                |item: &Item| item.fits(self.item) && (!is_base || item.is(Trait::Inherit));
            let found = facts.filter(|(item, fact)| fact.is_on && counts(item));
            found.map(|(&item, &fact)| Some((holder, item, fact))).collect()
        };
        let places = self.places(model, self.source.unwrap_or(key));
        match (self.operator, places.into_iter().map(at).find(|found| !found.is_empty())) {
            (Operator::And, None) | (Operator::Not, Some(_)) => Vec::new(),
            (_, found) => found.unwrap_or(vec![None]),
        }
    }
}

/// Each way in which an entity satisfies all the terms.
pub(crate) fn answer(model: &Model, questions: &[Question]) -> Vec<(Key, Vec<Answer>)> {
    let lifts =
        |q: &Question, tag| q.item == Item::of(tag) && (tag == PREFAB || q.own || q.up.is_none());
    let hides = |key, tag| {
        model.owned(key, Item::of(tag)).is_some() && !questions.iter().any(|q| lifts(q, tag))
    };
    let visible = model.things.keys().filter(|&&key| !hides(key, PREFAB) && !hides(key, DISABLED));
    let mut results: Vec<_> = visible.map(|&key| (key, Vec::new())).collect();
    for question in questions {
        let extend = |(key, so_far): (Key, Vec<Answer>)| {
            let answers = question.answers(model, key).into_iter();
            answers.map(move |answer| (key, [&so_far[..], &[answer]].concat()))
        };
        results = results.into_iter().flat_map(extend).collect();
    }
    results
}
