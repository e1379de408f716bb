//! The world's queries behind C's, and their ids.

use super::components::ABSTRACT;
use super::filter::{Access, Filter, Term};
use crate::fatal::Call;
use motes::{Entity, Result, World};
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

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
    pub(crate) fn refresh(&self, spawns: u64, world: &World, is_start: bool) -> Result<()> {
        let now = world.structure_version() - spawns;
        if self.refreshed_at.replace(now) == now && !is_start {
            return Ok(());
        }
        self.results.borrow_mut().refresh(world)
    }
}

#[derive(Default)]
pub(crate) struct Queries {
    all: RefCell<Vec<Option<Rc<Query>>>>,
    /// The places of those that have ended. The lowest is used first.
    free: RefCell<BTreeSet<usize>>,
}

impl Queries {
    #[inline]
    pub(crate) fn find(&self, call: Call, id: u32) -> Rc<Query> {
        let query = self.all.borrow().get((id as usize).wrapping_sub(1)).cloned().flatten();
        query.unwrap_or_else(|| call.fatal(format_args!("query {id} is not registered")))
    }

    pub(crate) fn add(&self, call: Call, query: Query) -> u16 {
        let mut all = self.all.borrow_mut();
        let at = self.free.borrow_mut().pop_first().unwrap_or(all.len());
        let id = call.next_id("queries", at);
        if at == all.len() {
            all.push(None);
        }
        all[at] = Some(Rc::new(query));
        id
    }

    pub(crate) fn remove(&self, call: Call, id: u16) {
        self.find(call, id.into());
        let at = usize::from(id) - 1;
        self.all.borrow_mut()[at] = None;
        self.free.borrow_mut().insert(at);
    }
}
