//! From C's terms to the world's queries.

use crate::components::{ABSTRACT, DISABLED, Kind};
use crate::entities::inherits;
use crate::fatal::Call;
use crate::state::{State, enter};
use motes::{Entity, Result, World, builtin};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub(crate) const MAX_TERMS: usize = 16;

#[repr(C)]
struct TermDesc {
    id: u16,
    access: u32,
}

#[repr(C)]
pub struct QueryDesc {
    terms: [TermDesc; MAX_TERMS],
    is_a: u64,
}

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

    fn is_required(self) -> bool {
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
    pub(crate) fn holds(&self, state: &State, world: &World, entity: Entity) -> bool {
        let component = state.components.known(self.id);
        match self.access {
            Access::Read | Access::Filter => component.is_on(world, entity),
            Access::Write => component.is_owned_by(world, entity),
            Access::MayRead | Access::MayWrite => true,
            Access::Not => !component.is_on(world, entity),
        }
    }

    /// The same for the world, where that narrows its search. Other terms are tested row by row.
    fn lowered(&self) -> Option<motes::Term> {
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
    pub(crate) fn new(call: Call, state: &State, world: &World, desc: &QueryDesc) -> Self {
        use Access::{Filter, MayRead, MayWrite, Not, Read, Write};
        let term = |&TermDesc { id, access }: &TermDesc| {
            let known =
                [Read, Write, Write, MayRead, MayWrite, Filter, Not].get(access as usize).copied();
            let access = known
                .unwrap_or_else(|| call.fatal(format_args!("{access} is no ecs_term_access_t")));
            Term { id, access, kind: state.components.get(call, id).kind }
        };
        let terms = desc.terms.iter().take_while(|term| term.id != 0).map(term).collect();
        Self { terms, base: (desc.is_a != 0).then(|| call.alive(world, desc.is_a)) }
    }

    pub(crate) fn matches(&self, state: &State, world: &World, entity: Entity) -> bool {
        let shows = |id| {
            self.terms.iter().any(|it| it.id == id)
                || !state.components.known(id).is_on(world, entity)
        };
        self.terms.iter().all(|term| term.holds(state, world, entity))
            && (shows(DISABLED) && shows(ABSTRACT))
            && self.base.is_none_or(|base| inherits(world, entity, base))
    }

    pub(crate) fn lowered(&self) -> Vec<motes::Term> {
        let base = self.base.map(|base| motes::Term::new((builtin::IS_A, base)));
        self.terms.iter().filter_map(Term::lowered).chain(base).collect()
    }
}

pub(crate) struct Query {
    pub(crate) results: RefCell<motes::Query<Entity>>,
    /// The world's version at the last refresh, less the spawns up to then.
    refreshed_at: Cell<u64>,
    pub(crate) fields: Vec<Term>,
    /// The terms that the results have not been held to.
    pub(crate) row_tests: Vec<Term>,
    pub(crate) base: Option<Entity>,
    /// It asks for one of the game's components, and so can't match a type, system or session by accident.
    pub(crate) takes_local: bool,
}

impl Query {
    pub(crate) fn new(world: &mut World, filter: &Filter) -> Result<Self> {
        let having = |test: fn(&Term) -> bool| filter.terms.iter().copied().filter(test).collect();
        Ok(Self {
            results: world.query().terms(filter.lowered()).build()?.into(),
            refreshed_at: Cell::new(0),
            fields: having(|term| !matches!(term.access, Access::Filter | Access::Not)),
            row_tests: having(|term| term.lowered().is_none()),
            base: filter.base,
            takes_local: (filter.terms.iter())
                .any(|it| it.id > ABSTRACT && it.access.is_required() && it.lowered().is_some()),
        })
    }

    /// Whether its `is_a` has died.
    pub(crate) fn is_orphaned(&self, world: &World) -> bool {
        self.base.is_some_and(|base| !world.is_alive(base))
    }

    /// Brings the results up to date. Within a loop it ignores `ecs_new`, which moves nothing.
    #[inline]
    pub(crate) fn refresh(&self, state: &State, world: &World, is_start: bool) -> Result<()> {
        let now = world.structure_version() - state.spawns.get();
        if self.refreshed_at.replace(now) == now && !is_start {
            return Ok(());
        }
        self.results.borrow_mut().refresh(world)
    }
}

pub(crate) fn find(call: Call, state: &State, id: u32) -> Rc<Query> {
    let query = state.queries.borrow().get((id as usize).wrapping_sub(1)).cloned().flatten();
    query.unwrap_or_else(|| call.fatal(format_args!("query {id} is not registered")))
}

#[unsafe(no_mangle)]
pub extern "C" fn ecs_query_init(desc: Option<&QueryDesc>) -> u32 {
    let (call, state, world) = enter("ecs_query_init");
    let filter = Filter::new(call, state, world, call.required("the descriptor", desc));
    let query = call.ok(state.events.defining(world, |world| Query::new(world, &filter)));
    let mut queries = state.queries.borrow_mut();
    let at = queries.iter().position(Option::is_none).unwrap_or(queries.len());
    let id = call.next_id("queries", at);
    if at == queries.len() {
        queries.push(None);
    }
    queries[at] = Some(Rc::new(query));
    id.into()
}

#[unsafe(no_mangle)]
pub extern "C" fn ecs_query_fini(id: u16) {
    let (call, state, _) = enter("ecs_query_fini");
    find(call, state, id.into());
    state.queries.borrow_mut()[usize::from(id) - 1] = None;
}
