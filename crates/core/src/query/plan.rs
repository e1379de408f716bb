//! A query's terms with their entities resolved, and what the world's traits make of them.

use super::term::{Operator, Order, Term, Yield};
use crate::builtin::{self, DISABLED, IS_A, PREFAB};
use crate::storage::{InfoIdx, Place, Store, TableFlags, Traits};
use crate::world::is_pattern;
use crate::{Entity, Error, ErrorKind, Id, Result, World};

/// The most terms that one query may have.
pub const MAX_TERMS: usize = 64;

/// A term, as far as no change to the world affects it.
#[derive(Clone, Copy)]
struct Written {
    id: Id,
    source: Option<Entity>,
    own: bool,
    up: Option<Entity>,
    operator: Operator,
    yields: Yield,
}

/// A term, for the traits and stores that the world has now.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Step {
    pub(crate) id: Id,
    pub(crate) operator: Operator,
    pub(crate) yields: Yield,
    /// None for the entity that a result is about.
    pub(crate) source: Option<Entity>,
    /// None if the id has a wildcard, or nothing can hold it.
    pub(super) place: Option<Place>,
    pub(super) is_pattern: bool,
    /// Looks at the source itself.
    pub(super) in_source: bool,
    /// No traversal was asked for, so what the source inherits counts.
    pub(crate) in_bases: bool,
    /// The id may have the trait `Inherit`.
    pub(super) is_inherited: bool,
    pub(super) up: Option<InfoIdx>,
}

impl Step {
    /// Whether all it can match is owned by the entity that a result is about.
    pub(crate) fn stays_in_row(&self) -> bool {
        self.is_about_row() && !(self.in_bases && self.is_inherited)
    }

    /// Whether it asks what the entity of a result has, owned or inherited.
    pub(crate) fn is_about_row(&self) -> bool {
        self.source.is_none() && self.up.is_none() && self.in_source
    }

    /// Whether one entity can have several matches.
    pub(super) fn repeats(&self) -> bool {
        let mut halves = self.id.target().into_iter().chain([self.id.first()]);
        self.operator != Operator::Not && halves.any(|half| half == builtin::WILDCARD)
    }

    /// The type of the value that it hands out, and whether for writing.
    pub(crate) fn access(&self) -> Option<(std::any::TypeId, bool)> {
        match self.yields {
            Yield::Read(ty) => Some((ty, false)),
            Yield::Write(ty) => Some((ty, true)),
            _ => None,
        }
    }
}

pub(crate) struct Plan {
    written: Vec<Written>,
    pub(crate) steps: Vec<Step>,
    /// Tables with these flags are skipped.
    pub(super) hidden: TableFlags,
    pub(super) cascade: Option<(Entity, Order)>,
    /// The steps that write a value, each with another that may reach the same one.
    pub(super) overlaps: Vec<(usize, usize)>,
    /// A value that one result writes may be in another result too, so only one is lent at a time.
    pub(crate) lends: bool,
}

impl Plan {
    pub(super) fn new(world: &mut World, terms: &[Term]) -> Result<Self> {
        if terms.len() > MAX_TERMS {
            return Err(Error::new(
                ErrorKind::Limit,
                format!("a query has at most {MAX_TERMS} terms"),
            ));
        }
        let written: Vec<_> =
            terms.iter().map(|term| write_down(world, term)).collect::<Result<_>>()?;
        let mut orders = terms.iter().zip(&written).filter(|(term, _)| term.order != Order::Any);
        let cascade = orders.next().and_then(|(term, written)| Some((written.up?, term.order)));
        if orders.next().is_some() {
            return Err(Error::new(ErrorKind::Invalid, "a query can have only one cascade term"));
        }
        let names = |tag, up_too| {
            written.iter().any(|w| w.id == Id::of(tag) && (up_too || w.own || w.up.is_none()))
        };
        let mut hidden = TableFlags::empty();
        hidden.set(TableFlags::PREFAB, !names(PREFAB, true));
        hidden.set(TableFlags::DISABLED, !names(DISABLED, false));

        let mut plan = Self {
            written,
            steps: Vec::new(),
            hidden,
            cascade,
            overlaps: Vec::new(),
            lends: false,
        };
        plan.update(&world.store);
        for &(write, other) in &plan.overlaps {
            let (write, other) = (&plan.steps[write], &plan.steps[other]);
            if write.source == other.source && other.in_source {
                let message = format!(
                    "a query that writes {} can't ask for it twice",
                    world.id_path(write.id)
                );
                return Err(Error::new(ErrorKind::Conflict, message));
            }
        }
        Ok(plan)
    }

    /// Follows changes of traits and stores, and returns whether there were any.
    pub(super) fn update(&mut self, store: &Store) -> bool {
        let steps = self.written.iter().map(|written| written.step(store));
        if steps.clone().eq(self.steps.iter().copied()) {
            return false;
        }
        self.steps = steps.collect();
        let accesses =
            || self.steps.iter().enumerate().filter_map(|(at, step)| Some((at, step.access()?)));
        let writes = || accesses().filter(|&(_, (_, writes))| writes);
        self.overlaps.clear();
        for (write, (ty, _)) in writes() {
            let others = accesses().filter(|&(at, (other, _))| at != write && other == ty);
            self.overlaps.extend(others.map(|(other, _)| (write, other)));
        }
        self.lends = !self.overlaps.is_empty()
            || (writes().any(|(at, _)| !self.steps[at].stays_in_row()) && self.is_about_entities())
            || (writes().next().is_some() && self.steps.iter().any(Step::repeats));
        true
    }

    /// False if every term names its source, so that results have no entity.
    pub(super) fn is_about_entities(&self) -> bool {
        self.steps.is_empty() || self.steps.iter().any(|step| step.source.is_none())
    }
}

fn write_down(world: &mut World, term: &Term) -> Result<Written> {
    let id = term.id.register(world)?;
    let source = term.source.map(|source| source.register(world)).transpose()?;
    let up = term.up.map(|up| up.register(world)).transpose()?;
    let entities = [Some(id.first()), id.target(), source, up];
    entities.into_iter().flatten().try_for_each(|entity| world.check_alive(entity))?;

    let has = |entity, name| world.store.traits_of(entity).contains(name);
    let why = match up {
        Some(up) if !has(up, Traits::TRAVERSABLE) => {
            format!("{} is not Traversable", world.path(up))
        }
        Some(IS_A) if !has(id.first(), Traits::INHERIT) && !builtin::is_wildcard(id.first()) => {
            format!("{} is not marked Inherit", world.path(id.first()))
        }
        _ => {
            return Ok(Written {
                id,
                source,
                own: term.own,
                up,
                operator: term.operator,
                yields: term.yields,
            });
        }
    };
    Err(Error::new(
        ErrorKind::Invalid,
        format!("{} can't be sought upwards: {why}", world.id_path(id)),
    ))
}

impl Written {
    fn step(&self, store: &Store) -> Step {
        let Self { id, own, up, operator, yields, .. } = *self;
        let traits = store.traits_of(id.first());
        let is_singleton = traits.contains(Traits::SINGLETON) && up.is_none();
        Step {
            id,
            operator,
            yields,
            source: self.source.or(is_singleton.then_some(id.first())),
            place: store.place(id).filter(|_| !is_pattern(id)),
            is_pattern: is_pattern(id),
            in_source: own || up.is_none(),
            in_bases: !own && up.is_none() && !matches!(yields, Yield::Write(_)),
            is_inherited: traits.contains(Traits::INHERIT) || builtin::is_wildcard(id.first()),
            up: up.and_then(|up| store.info_of(up)),
        }
    }
}
