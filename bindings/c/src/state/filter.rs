//! C's terms, and whether an entity meets them.

use super::components::{ABSTRACT, Components, DISABLED, Kind};
use motes::{Entity, World, builtin};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Read,
    Write,
    MayRead,
    MayWrite,
    Filter,
    Not,
}

impl Access {
    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Write | Self::MayWrite)
    }

    pub(super) fn is_required(self) -> bool {
        matches!(self, Self::Read | Self::Write | Self::Filter)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Term {
    pub(crate) id: u16,
    pub(crate) access: Access,
    pub(crate) kind: Kind,
}

impl Term {
    pub(crate) fn holds(&self, components: &Components, world: &World, entity: Entity) -> bool {
        let component = components.known(self.id);
        match self.access {
            Access::Read | Access::Filter => component.is_on(world, entity),
            Access::Write => component.is_owned_by(world, entity),
            Access::MayRead | Access::MayWrite => true,
            Access::Not => !component.is_on(world, entity),
        }
    }

    /// The same for the world, where that narrows its search. Other terms are tested row by row.
    pub(super) fn lowered(&self) -> Option<motes::Term> {
        let term = match self.kind {
            Kind::Stored(stored) => motes::Term::new(stored.entity()).exact(),
            Kind::Relation(by) if self.access.is_required() => motes::Term::new((by, builtin::ANY)),
            _ => return None,
        };
        Some(match self.access {
            Access::Read | Access::Filter => term,
            Access::Write => term.own(),
            Access::MayRead => term.optional(),
            Access::MayWrite => term.own().optional(),
            Access::Not => term.not(),
        })
    }
}

/// A descriptor that has been checked.
pub(crate) struct Filter {
    pub(crate) terms: Vec<Term>,
    pub(crate) base: Option<Entity>,
}

impl Filter {
    pub(crate) fn matches(&self, components: &Components, world: &World, entity: Entity) -> bool {
        let shows = |id| {
            self.terms.iter().any(|it| it.id == id) || !components.known(id).is_on(world, entity)
        };
        self.terms.iter().all(|term| term.holds(components, world, entity))
            && (shows(DISABLED) && shows(ABSTRACT))
            && self.base.is_none_or(|base| inherits(world, entity, base))
    }

    pub(crate) fn lowered(&self) -> Vec<motes::Term> {
        let base = self.base.map(|base| motes::Term::new((builtin::IS_A, base)));
        self.terms.iter().filter_map(Term::lowered).chain(base).collect()
    }
}

pub(crate) fn inherits(world: &World, entity: Entity, base: Entity) -> bool {
    world.ancestors(entity, builtin::IS_A).any(|it| it == base)
}
