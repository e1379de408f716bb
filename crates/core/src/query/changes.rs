//! The filters that keep the results whose components were added or changed, and marking what a query
//! writes for the filters of others.

use super::check::{blame, invalid};
use super::plan::{Plan, Subject, THIS};
use super::results::Results;
use super::term::{Named, Operand, Operator, Term, Test};
use crate::collections::ones;
use crate::storage::{Interest, Marks, ReaderKey, Store, TableIdx};
use crate::{Entity, Result, World, builtin};
use std::ops::Range;

/// A result passes if, of each chain of readers, one has its entity marked.
#[derive(Default)]
pub(crate) struct Filters {
    pub(crate) readers: Vec<ReaderKey>,
    chains: Vec<Range<usize>>,
    /// A bit for each of the unfiltered results.
    passed: Vec<u64>,
    pub(crate) results: Results,
    /// Room for a bit for each row of one table.
    words: Vec<u64>,
}

/// The component of a term that asks for changes.
fn tracked(world: &World, term: &Term) -> Result<(Entity, Interest)> {
    let is_bare = term.operator == Operator::And && !term.has_modifiers();
    match (&term.test, term.change) {
        (_, None) => invalid("a `||` chain asks for changes in all its terms, or in none"),
        (
            Test::Has { first: Operand(Named::Entity(it)), target: None, is_auto_override: false },
            Some(interest),
        ) if is_bare && !builtin::is_wildcard(it.find(world)) => Ok((it.find(world), interest)),
        _ => invalid("changes are tracked for one component or tag, with no operator or flag"),
    }
}

impl Filters {
    /// Takes the filters out of registered terms, and leaves terms that rule out what can't pass.
    pub(super) fn extract(world: &mut World, terms: &mut [Term]) -> Result<Option<Box<Self>>> {
        let mut filters = None::<Box<Self>>;
        for term in terms {
            let chain = match &term.test {
                Test::Either(terms) => &terms[..],
                _ => std::slice::from_ref(term),
            };
            if chain.iter().all(|term| term.change.is_none()) {
                continue;
            }
            let each = chain.iter().map(|it| tracked(world, it).map_err(|error| blame(it, error)));
            let chain: Vec<_> = each.collect::<Result<_>>()?;
            let Self { readers, chains, .. } = &mut **filters.get_or_insert_default();
            chains.push(readers.len()..readers.len() + chain.len());
            readers
                .extend(chain.iter().map(|&(it, interest)| world.store.add_reader(it, interest)));
            let owners = chain.iter().map(|&(it, _)| Term::new(it).own().exact().once());
            let owners = owners.map(|it| it.source(super::var("this")));
            *term = owners.reduce(Term::or).expect("a chain has terms");
        }
        Ok(filters)
    }

    /// An entity's first result among the unfiltered ones, if it passed.
    #[inline]
    pub(crate) fn find(
        &self,
        all: &Results,
        store: &Store,
        entity: Entity,
    ) -> Option<(usize, usize)> {
        let (entry, row) = all.find(store, entity)?;
        let position = all.position(entry, row);
        (self.passed.get(position / 64)? >> (position % 64) & 1 != 0).then_some((entry, row))
    }

    /// Whether a result could pass, if the query ran now.
    pub(super) fn may_pass(&self, store: &Store) -> bool {
        let marks = store.marks();
        let has_marks = |key| marks.reader(key).has_marks(store);
        self.chains.iter().all(|chain| self.readers[chain.clone()].iter().any(has_marks))
    }

    /// Works out the results that pass. Each change is reported once.
    pub(super) fn run(&mut self, store: &Store, all: &Results) {
        self.results.begin_view(all);
        self.passed.clear();
        let may_pass = self.may_pass(store);
        let mut marks = store.marks();
        if may_pass {
            self.passed.resize(all.len.div_ceil(64) + 1, 0);
            self.select(store, &marks, all);
        }
        self.results.end_view(all);
        self.readers.iter().for_each(|key| marks.reader_mut(key).clear(store));
    }

    fn select(&mut self, store: &Store, marks: &Marks<'_>, all: &Results) {
        let Self { readers, chains, passed, results, words } = self;
        let chains = || chains.iter().map(|chain| &readers[chain.clone()]);
        let mut pass = |entry: usize, first: usize, rows: Range<usize>| {
            set_bits(passed, first + rows.start..first + rows.end);
            results.push_part(all, entry, rows);
        };
        for (at, &entity) in all.rows.iter().enumerate() {
            let is_marked = |key| marks.reader(key).is_marked(store, entity);
            if chains().all(|chain| chain.iter().any(is_marked)) {
                pass(at, at, 0..1);
            }
        }
        for (at, run) in all.runs.iter().enumerate() {
            let table = (store, marks, run.table);
            if marked_rows(table, chains(), words) {
                stretches(words, run.len, |rows| pass(at, run.first, rows));
            }
        }
    }
}

/// Gives a bit for each row that passes, and returns whether any may. Whole tables are results only
/// while no component that they ask for is side-stored.
fn marked_rows<'a>(
    (store, marks, table): (&Store, &Marks<'_>, TableIdx),
    chains: impl Iterator<Item = &'a [ReaderKey]>,
    words: &mut Vec<u64>,
) -> bool {
    let len = store.table(table).entities().len();
    let is_here = |it: Entity| store.info_of(it).is_some_and(|it| store.table(table).has(it));
    words.clear();
    for chain in chains {
        let readers = chain.iter().map(|key| marks.reader(key)).filter(|it| is_here(it.component));
        let sets = readers.map(|reader| reader.rows(table));
        if !sets.clone().any(|rows| rows.is_none_or(|rows| rows.first_word(len).is_some())) {
            return false;
        }
        let count = len.div_ceil(64);
        words.resize(count, u64::MAX);
        words.resize(2 * count, 0);
        let (all, any) = words.split_at_mut(count);
        for rows in sets {
            let words = any.iter_mut().enumerate();
            words.for_each(|(at, word)| *word |= rows.map_or(u64::MAX, |rows| rows.word(at)));
        }
        all.iter_mut().zip(any).for_each(|(all, any)| *all &= *any);
        words.truncate(count);
    }
    true
}

/// Visits each stretch of set bits below `len`.
fn stretches(words: &[u64], len: usize, mut visit: impl FnMut(Range<usize>)) {
    let (mut start, mut carry) = (None, 0);
    for (at, &word) in words.iter().enumerate() {
        for edge in ones(word ^ (word << 1 | carry)).map(|bit| at * 64 + bit) {
            match start.take() {
                Some(start) => visit(start..edge.min(len)),
                None => start = Some(edge).filter(|&edge| edge < len),
            }
        }
        carry = word >> 63;
    }
    start.into_iter().for_each(|start| visit(start..len));
}

#[inline]
fn set_bits(words: &mut [u64], bits: Range<usize>) {
    let (first, last) = (bits.start / 64, bits.end / 64);
    let (from, below) = (u64::MAX << (bits.start % 64), !(u64::MAX << (bits.end % 64)));
    if first == last {
        return words[first] |= from & below;
    }
    words[first] |= from;
    words[first + 1..last].fill(u64::MAX);
    words[last] |= below;
}

/// A field that writes a component which someone tracks.
pub(crate) struct Tracked {
    pub(crate) info: crate::storage::InfoIdx,
    pub(crate) ty: std::any::TypeId,
    pub(crate) owner: Owner,
    /// It marks the rows that are written to, and no others.
    pub(crate) is_guarded: bool,
}

/// Whose value a field is.
#[derive(Clone, Copy)]
pub(crate) enum Owner {
    This,
    Fixed(Entity),
    Variable(super::plan::Var),
}

pub(super) fn tracked_writes(plan: &Plan, store: &Store) -> Vec<Tracked> {
    let writes = plan.steps.iter().filter(|step| step.writes() && !step.id.is_pair());
    let tracked = writes.filter_map(|step| {
        let info = store.info_of(step.id.first()).filter(|&it| store.info(it).is_tracked())?;
        let owner = match step.subject {
            Subject::Variable(THIS) => Owner::This,
            Subject::Variable(variable) => Owner::Variable(variable),
            Subject::Entity(entity) => Owner::Fixed(entity),
            Subject::Nothing | Subject::Anyone => return None,
        };
        Some(Tracked { info, ty: step.access()?.0, owner, is_guarded: step.is_guarded })
    });
    tracked.collect()
}

/// Marks what the fields that are not guarded may write in some results.
#[cold]
pub(crate) fn mark_writes(
    store: &Store,
    (fields, own): (&[Tracked], &[ReaderKey]),
    results: &Results,
    range: Range<usize>,
) {
    let (mut marks, mut variables) = (store.marks(), 0);
    for &Tracked { info, owner, is_guarded, .. } in fields {
        match owner {
            _ if is_guarded || range.is_empty() => {}
            Owner::Fixed(entity) => marks.written(info, &[entity], own),
            Owner::This if results.runs.is_empty() => {
                marks.written(info, &results.rows[range.clone()], own);
            }
            Owner::This => results.parts(range.clone()).for_each(|(entry, rows)| {
                marks.rows_written(info, (results.runs[entry].table, rows), own);
            }),
            Owner::Variable(_) => {
                for row in range.clone() {
                    marks.written(info, &[results.owners_of(row)[variables]], own);
                }
                variables += 1;
            }
        }
    }
}
