//! The rule that a component belongs to one block, and which statements compete for one.

use std::collections::BTreeSet;

use foldhash::HashMap;
use motes_core::Primitive;

use super::Checker;
use super::id::CheckedId;
use super::symbols::Sym;
use crate::fault::{Outcome, fail};
use crate::program::{Expr, ExprKind, Piece};
use crate::types;

/// The effort of comparing two writes.
const COMPARISON: usize = 4;

/// Every write of a component in one body, and the branches and loops that they stand in.
#[derive(Default)]
pub(super) struct Ledger {
    writes: Vec<Write>,
    regions: Vec<Region>,
    /// One more than an index of `regions`, and 0 outside all of them.
    region: u32,
    /// How many `continue` statements the innermost loop has so far.
    pub(super) continues: u32,
}

/// A branch, or the block of a loop.
#[derive(Clone, Copy)]
struct Region {
    outer: u32,
    depth: u32,
    /// The `if` or `for`.
    stmt: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Write {
    id: (Sym, Option<Sym>),
    entity: Sym,
    stmt: u32,
    region: u32,
    owns: bool,
}

/// What a computed name can come to.
pub(super) struct Pattern {
    prefix: String,
    suffix: String,
    /// The characters between the two, if all its values are integers.
    middle: Option<String>,
}

impl Pattern {
    pub(super) fn of(name: &Expr) -> Self {
        let pieces = match &name.kind {
            ExprKind::Interpolate(pieces) => &pieces[..],
            _ => &[],
        };
        let text = |piece: Option<&Piece>| match piece {
            Some(Piece::Text(text)) => text.to_string(),
            _ => String::new(),
        };
        let inner = pieces.iter().enumerate().map(|(index, piece)| match piece {
            Piece::Text(_) if index == 0 || index + 1 == pieces.len() => Some(""),
            Piece::Text(text) => Some(&**text),
            Piece::Value(_, ty) if types::is_number(ty) && !types::is_float(ty) => {
                Some("-0123456789")
            }
            Piece::Value(_, ty) if types::is(ty, Primitive::Bool) => Some("truefalse"),
            _ => None,
        });
        let middle = inner.collect::<Option<String>>().filter(|_| !pieces.is_empty());
        Self { prefix: text(pieces.first()), suffix: text(pieces.last()), middle }
    }

    fn holds(&self, text: &str) -> bool {
        self.middle.as_ref().is_none_or(|allowed| text.chars().all(|c| allowed.contains(c)))
    }

    pub(super) fn allows(&self, name: &str) -> bool {
        let middle =
            name.strip_prefix(&self.prefix).and_then(|rest| rest.strip_suffix(&self.suffix));
        middle.is_some_and(|text| self.holds(text) && (self.middle.is_none() || !text.is_empty()))
    }

    fn overlaps(&self, other: &Self) -> bool {
        // What one pattern fixes beyond the other must fit in the other's open part.
        let starts = |a: &Self, b: &Self| {
            b.prefix.strip_prefix(&a.prefix).is_some_and(|more| a.holds(first_char(more)))
        };
        let ends = |a: &Self, b: &Self| {
            b.suffix.strip_suffix(&a.suffix).is_some_and(|more| a.holds(last_char(more)))
        };
        (starts(self, other) || starts(other, self)) && (ends(self, other) || ends(other, self))
    }
}

fn first_char(text: &str) -> &str {
    &text[..text.ceil_char_boundary(1)]
}

fn last_char(text: &str) -> &str {
    &text[text.floor_char_boundary(text.len().saturating_sub(1))..]
}

impl Ledger {
    #[inline]
    pub(super) fn record(&mut self, entity: Sym, id: (Sym, Option<Sym>), stmt: u32, owns: bool) {
        self.writes.push(Write { id, entity, stmt, region: self.region, owns });
    }

    /// Enters a branch or the loop of this statement, and gives the region to go back to.
    pub(super) fn enter(&mut self, stmt: u32) -> u32 {
        let depth =
            self.region.checked_sub(1).map_or(0, |outer| self.regions[outer as usize].depth + 1);
        self.regions.push(Region { outer: self.region, depth, stmt });
        std::mem::replace(&mut self.region, self.regions.len() as u32)
    }

    pub(super) fn leave(&mut self, outer: u32) {
        self.region = outer;
    }

    /// Whether two regions are the same, or lie in different branches of one `if`.
    fn may_share(&self, mut a: u32, mut b: u32) -> bool {
        if a == b {
            return true;
        }
        while a != b && a != 0 && b != 0 {
            let [first, second] = [a, b].map(|region| self.regions[region as usize - 1]);
            if first.stmt == second.stmt {
                return true;
            }
            (a, b) = if first.depth > second.depth { (first.outer, b) } else { (a, second.outer) };
        }
        false
    }
}

impl Checker<'_> {
    #[inline]
    pub(super) fn record(&mut self, entity: Sym, id: &CheckedId, stmt: u32, owns: bool) {
        if let Some(first) = id.first.filter(|_| id.second.is_some() == id.id.second.is_some()) {
            self.body.ledger.record(entity, (first, id.second), stmt, owns);
        }
    }

    pub(super) fn check_ownership(&mut self) -> Outcome<()> {
        if self.body.ledger.regions.is_empty() && !self.body.has_inputs {
            return Ok(());
        }
        let repeats = self.repeatable_statements();
        let mut writes = self.body.ledger.writes.clone();
        writes.sort_unstable();
        self.effort.spend(writes.len() + repeats.len());
        for of_id in writes.chunk_by(|a, b| a.id == b.id) {
            for rivals in of_id.chunk_by(|a, b| a.entity == b.entity).filter(|all| all.len() > 1) {
                self.check_rivals(rivals, &repeats)?;
            }
            self.check_computed_names(of_id, &repeats)?;
        }
        Ok(())
    }

    /// For each statement, whether it or one around it is live.
    fn repeatable_statements(&self) -> Vec<bool> {
        let mut live_until = 0;
        let statements = self.body.stmts.iter().zip(0..).map(|(stmt, index)| {
            live_until = if stmt.live { stmt.end.max(live_until) } else { live_until };
            index < live_until
        });
        statements.collect()
    }

    /// `rivals` write one component of one entity, in source order.
    fn check_rivals(&mut self, rivals: &[Write], repeats: &[bool]) -> Outcome<()> {
        let owners: Vec<_> = rivals.iter().filter(|write| write.owns).collect();
        // If neighbours in source order agree, so do all.
        if let Some(pair) = owners
            .windows(2)
            .find(|pair| !self.body.ledger.may_share(pair[0].region, pair[1].region))
        {
            let [first, second] = [0, 1].map(|at| self.body.stmts[pair[at].stmt as usize].span);
            let line = first.position(self.source.code()).line;
            let name = self.symbols[pair[0].id.0].name.as_deref().unwrap_or("this component");
            let message = format!(
                "`{name}` already belongs to the block of line {line}; \
                 use the branches of one `if`, or a partial assignment with `=`"
            );
            return fail(second, message);
        }
        if rivals.iter().any(|write| repeats[write.stmt as usize]) {
            rivals.iter().for_each(|write| self.body.stmts[write.stmt as usize].contested = true);
        }
        Ok(())
    }

    /// Compares each write under a computed name with those that may be about the same entity.
    fn check_computed_names(&mut self, writes: &[Write], repeats: &[bool]) -> Outcome<()> {
        // By the parent of the outermost computed name, and by the text that this starts with.
        let mut by_start: HashMap<Sym, HashMap<String, Vec<Write>>> = HashMap::default();
        let mut lengths = BTreeSet::new();
        for write in writes {
            let lineage = self.symbols.lineage(write.entity);
            if let Some((sym, pattern)) =
                lineage.filter_map(|it| Some((it, self.pattern(it)?))).last()
            {
                let siblings = by_start.entry(self.symbols[sym].parent).or_default();
                siblings.entry(pattern.prefix.clone()).or_default().push(*write);
                lengths.insert(pattern.prefix.len());
            }
        }
        for write in writes.iter().filter(|_| !by_start.is_empty()) {
            let mut rivals: Vec<Write> = Vec::new();
            for sym in self.symbols.lineage(write.entity) {
                let Some(siblings) = by_start.get(&self.symbols[sym].parent) else { continue };
                let start = self.pattern(sym).map(|pattern| &*pattern.prefix);
                let Some(start) = start.or(self.symbols[sym].name.as_deref()) else { continue };
                // A rival with a longer start finds this write in its own turn.
                for &length in lengths.range(..=start.len()) {
                    let others = start.get(..length).and_then(|start| siblings.get(start));
                    self.effort.spend(1 + length / 16 + COMPARISON * others.map_or(0, Vec::len));
                    rivals.extend(others.into_iter().flatten().filter(|other| {
                        other.entity != write.entity && self.may_be_same(other.entity, write.entity)
                    }));
                }
            }
            self.effort.check(self.body.stmts[write.stmt as usize].span)?;
            for other in rivals {
                let pair = if other.stmt < write.stmt { [other, *write] } else { [*write, other] };
                self.check_rivals(&pair, repeats)?;
            }
        }
        Ok(())
    }

    fn pattern(&self, sym: Sym) -> Option<&Pattern> {
        self.symbols.facts(sym)?.pattern.as_ref()
    }

    fn may_be_same(&self, mut a: Sym, mut b: Sym) -> bool {
        while a != b {
            let name = |sym: Sym| self.symbols[sym].name.as_deref();
            let alike = match (self.pattern(a), self.pattern(b)) {
                (Some(first), Some(second)) => first.overlaps(second),
                (Some(pattern), None) => name(b).is_some_and(|name| pattern.allows(name)),
                (None, Some(pattern)) => name(a).is_some_and(|name| pattern.allows(name)),
                (None, None) => name(a).is_some() && name(a) == name(b),
            };
            if !alike {
                return false;
            }
            (a, b) = (self.symbols[a].parent, self.symbols[b].parent);
        }
        true
    }
}
