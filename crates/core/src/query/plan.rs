//! A query's terms with their entities and variables resolved, and what the world's traits make of them.

use super::changes::Tracked;
use super::term::{Operator, Order, Quantity, Yield};
use crate::storage::{InfoIdx, Place, Store, TableFlags};
use crate::{Entity, Id};
use std::any::TypeId;
use std::borrow::Cow;
use std::ops::Range;

/// A variable's place in [`Plan::variables`].
pub(super) type Var = u8;
/// A set of variables.
pub(super) type Vars = u128;

pub(super) const THIS: Var = 0;

pub(super) const fn only(variable: Var) -> Vars {
    1 << variable
}

pub(super) fn each_of(mut set: Vars) -> impl Iterator<Item = Var> {
    std::iter::from_fn(move || {
        let next = (set != 0).then(|| set.trailing_zeros() as Var)?;
        set &= set - 1;
        Some(next)
    })
}

pub(super) struct Variable {
    pub(super) name: Cow<'static, str>,
    /// For `x.a.b`, the variable `x`.
    pub(super) below: Option<Var>,
}

/// One half of the id that a step asks for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Half {
    Entity(Entity),
    Variable(Var),
    /// `*`
    All,
    /// `_`
    Any,
}

impl Half {
    pub(super) fn variables(self) -> Vars {
        if let Self::Variable(variable) = self { only(variable) } else { 0 }
    }
}

/// Whom a step asks about.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Nothing,
    Anyone,
    Entity(Entity),
    Variable(Var),
}

#[derive(PartialEq)]
pub(super) enum Ask {
    Id,
    /// Whether this member of the component [`Step::id`] is the target.
    Member(usize),
    /// Whether the subject owns the ids that `first` has.
    OwnsFrom(Quantity),
    /// Whether the subject is `first`.
    Equal,
    AtPath(Box<str>),
    Named {
        part: Box<str>,
        contains: bool,
    },
}

/// When a relationship holds between an entity and itself.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reflexive {
    Never,
    IfSource,
    Always,
}

/// One question about one entity.
pub(crate) struct Step {
    /// With `*` in the place of each variable.
    pub(crate) id: Id,
    pub(super) operator: Operator,
    pub(super) yields: Yield,
    pub(super) is_guarded: bool,
    pub(super) field: usize,
    pub(super) ask: Ask,
    pub(super) subject: Subject,
    pub(super) first: Half,
    pub(super) target: Option<Half>,
    /// It decides on each result: it is in no scope or chain, and is never skipped.
    pub(super) is_certain: bool,
    pub(super) is_once: bool,
    /// Looks at the source itself.
    pub(super) in_source: bool,
    /// No traversal was asked for, so what the source inherits counts.
    pub(super) in_bases: bool,
    /// What it matches may have the trait `Inherit`.
    pub(super) is_inherited: bool,
    pub(super) up: Option<InfoIdx>,
    pub(super) is_exclusive: bool,
    pub(super) is_transitive: bool,
    pub(super) reflexive: Reflexive,
    pub(super) takes_subtypes: bool,
    /// The components that inherit from `first`, in canonical order.
    pub(super) subtypes: Vec<Entity>,
    /// None if `id` has a wildcard, or nothing can hold it.
    pub(super) place: Option<Place>,
}

impl Step {
    /// Whether all it can match is owned by the entity that a result is about.
    pub(crate) fn stays_in_row(&self) -> bool {
        self.is_about_row() && !self.reads_own_bases()
    }

    /// Whether it asks what the entity of a result has, owned or inherited.
    pub(super) fn is_about_row(&self) -> bool {
        let is_here = self.subject == Subject::Variable(THIS) && self.up.is_none();
        self.is_certain && is_here && self.in_source && self.ask == Ask::Id
    }

    /// Whether it looks at its source alone.
    #[inline]
    pub(super) fn is_own(&self) -> bool {
        self.up.is_none() && self.in_source && !self.reads_own_bases()
    }

    /// Its id, with these halves.
    #[inline]
    pub(super) fn id_with(&self, first: Entity, target: Entity) -> Id {
        let id = if self.target.is_some() { Id::pair(first, target) } else { Id::of(first) };
        if self.id.is_auto_override() { id.auto_override() } else { id }
    }

    #[inline]
    pub(super) fn reads_own_bases(&self) -> bool {
        self.in_bases && self.is_inherited
    }

    /// Whether no entity can be in the results of both this step's query and the other's.
    pub(crate) fn excludes(&self, other: &Self) -> bool {
        let covers = self.in_bases
            && (self.takes_subtypes || !other.takes_subtypes)
            && (self.is_transitive || !other.is_transitive);
        (self.operator, other.operator, self.id) == (Operator::Not, Operator::And, other.id)
            && [self, other].iter().all(|step| step.is_about_row() && step.is_constant())
            && covers
    }

    pub(super) fn halves(&self) -> impl Iterator<Item = Half> {
        [self.first].into_iter().chain(self.target)
    }

    pub(super) fn subject_variable(&self) -> Vars {
        if let Subject::Variable(variable) = self.subject { only(variable) } else { 0 }
    }

    pub(super) fn id_variables(&self) -> Vars {
        self.first.variables() | self.target.map_or(0, Half::variables)
    }

    /// Whether its id has neither a wildcard nor a variable.
    pub(super) fn is_constant(&self) -> bool {
        self.halves().all(|half| matches!(half, Half::Entity(_)))
    }

    /// Whether, once its variables are bound, only one id can match it.
    pub(super) fn names_one_id(&self) -> bool {
        self.ask == Ask::Id
            && self.subtypes.is_empty()
            && !self.is_transitive
            && self.halves().all(|half| matches!(half, Half::Entity(_) | Half::Variable(_)))
    }

    /// The table-stored id that it asks of a result's own entity.
    pub(super) fn table_id(&self) -> Option<InfoIdx> {
        match self.place {
            Some(Place::Table(info)) if self.is_about_row() && self.names_one_id() => Some(info),
            _ => None,
        }
    }

    /// Whether one entity can have several matches that bind the same variables.
    fn repeats(&self) -> bool {
        let has_targets =
            self.target == Some(Half::All) && (self.is_transitive || !self.is_exclusive);
        let has_choice = has_targets || self.first == Half::All || !self.subtypes.is_empty();
        self.operator != Operator::Not && !self.is_once && has_choice
    }

    pub(super) fn writes(&self) -> bool {
        matches!(self.yields, Yield::Write(_))
    }

    /// The type of the value that it hands out, and whether for writing.
    pub(crate) fn access(&self) -> Option<(TypeId, bool)> {
        match self.yields {
            Yield::Read(ty) => Some((ty, false)),
            Yield::Write(ty) => Some((ty, true)),
            _ => None,
        }
    }

    /// Follows the stores and subtypes that come and go, and returns whether any did.
    fn update(&mut self, store: &Store) -> bool {
        let place = store.place(self.id).filter(|_| !self.id.is_pattern());
        let subtypes = match self.first {
            Half::Entity(first) if self.takes_subtypes => store.subtypes(first),
            _ => Vec::new(),
        };
        let is_changed = place != self.place || subtypes != self.subtypes;
        (self.place, self.subtypes) = (place, subtypes);
        is_changed
    }
}

/// One term: a step, a chain of alternative steps, or a negated scope of other clauses.
pub(super) struct Clause {
    pub(super) steps: Range<usize>,
    pub(super) inner: Vec<usize>,
    pub(super) operator: Operator,
    pub(super) field: usize,
    /// The variables that it leaves bound, or knowingly unbound.
    pub(super) mentions: Vars,
    /// Those of them that no earlier term mentions.
    pub(super) fresh: Vars,
    /// Those that must be bound first, for it to mean what it means where it is written.
    pub(super) needs: Vars,
    /// Those that may be unbound, in which case it is skipped.
    pub(super) unsure: Vars,
    /// Those that are looked up below others.
    pub(super) lookups: Vars,
}

/// Where one slot of a typed result comes from.
#[derive(Clone, Copy)]
pub(super) enum Output {
    /// The address of a field's value, and whether the rows of a table can each have their own.
    Cell {
        field: usize,
        is_per_row: bool,
    },
    Presence(usize),
    Target(usize),
    Variable(Var),
}

impl Output {
    #[inline]
    pub(super) fn field(self) -> Option<usize> {
        match self {
            Self::Cell { field, .. } | Self::Presence(field) | Self::Target(field) => Some(field),
            Self::Variable(_) => None,
        }
    }
}

pub(super) struct Cascade {
    pub(super) variable: Var,
    pub(super) by: InfoIdx,
    pub(super) order: Order,
}

#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) steps: Vec<Step>,
    pub(super) clauses: Vec<Clause>,
    /// The clauses that are in no scope.
    pub(super) outer: Vec<usize>,
    /// How many terms there are. What the terms in scopes match goes to one more field.
    pub(super) fields: usize,
    pub(super) outputs: Vec<Output>,
    pub(super) variables: Vec<Variable>,
    /// The variables that are bound beforehand, with their values.
    pub(super) inputs: Vec<(Var, Entity)>,
    /// The variables that are local to no term.
    pub(super) reported: Vars,
    /// `$this` skips tables with these flags.
    pub(super) hidden: TableFlags,
    pub(super) cascade: Option<Cascade>,
    /// The steps that write a value, each with another that may reach the same one.
    pub(super) overlaps: Vec<(usize, usize)>,
    /// A value that one result writes may be in another result too, so only one is lent at a time.
    pub(crate) lends: bool,
    pub(crate) tracked: Vec<Tracked>,
}

impl Plan {
    /// Follows the changes that begin no epoch, and returns whether there were any.
    pub(super) fn update(&mut self, store: &Store) -> bool {
        let is_changed = self.steps.iter_mut().fold(false, |any, step| any | step.update(store));
        if is_changed {
            self.find_overlaps();
        }
        is_changed
    }

    pub(super) fn find_overlaps(&mut self) {
        let accesses =
            || self.steps.iter().enumerate().filter_map(|(at, step)| Some((at, step.access()?)));
        let writes = || accesses().filter(|&(_, (_, writes))| writes);
        self.overlaps.clear();
        for (write, _) in writes() {
            let meets = |at: usize| at != write && self.steps[at].id.meets(self.steps[write].id);
            self.overlaps.extend(accesses().filter(|a| meets(a.0)).map(|a| (write, a.0)));
        }
        let joins = self.reported & !self.given() & !only(THIS) != 0;
        let repeats = || self.steps.iter().any(|step| step.field < self.fields && step.repeats());
        self.lends = !self.overlaps.is_empty()
            || (writes().any(|(at, _)| !self.steps[at].stays_in_row()) && self.is_about_entities())
            || (self.writes() && (joins || repeats()));
    }

    pub(super) fn writes(&self) -> bool {
        self.steps.iter().any(Step::writes)
    }

    /// False if no term mentions `$this`, so that results have no entity.
    pub(super) fn is_about_entities(&self) -> bool {
        self.reported & only(THIS) != 0
    }

    pub(super) fn given(&self) -> Vars {
        self.inputs.iter().fold(0, |given, &(variable, _)| given | only(variable))
    }

    pub(super) fn steps_of(&self, clause: usize) -> &[Step] {
        &self.steps[self.clauses[clause].steps.clone()]
    }

    /// The variables other than `$this` that results report.
    pub(super) fn named(&self) -> impl Iterator<Item = (Var, &str)> {
        let named = each_of(self.reported & !only(THIS));
        let named = named.map(|variable| (variable, &*self.variables[variable as usize].name));
        named.filter(|(_, name)| !name.starts_with('_'))
    }
}
