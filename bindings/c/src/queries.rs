//! From C's descriptors to queries.

use crate::fatal::Call;
use crate::state::batch::MAX_TERMS;
use crate::state::filter::{Access, Filter, Term};
use crate::state::queries::Query;
use crate::state::{State, begin, enter};
use motes::World;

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

pub(crate) fn filter(call: Call, state: &State, world: &World, desc: &QueryDesc) -> Filter {
    use Access::{MayRead, MayWrite, Not, Read, Write};
    let term = |&TermDesc { id, access }: &TermDesc| {
        let known = [Read, Write, Write, MayRead, MayWrite, Access::Filter, Not]
            .get(access as usize)
            .copied();
        let access =
            known.unwrap_or_else(|| call.fatal(format_args!("{access} is no ecs_term_access_t")));
        Term { id, access, kind: state.components.get(call, id).kind }
    };
    let terms = desc.terms.iter().take_while(|term| term.id != 0).map(term).collect();
    Filter { terms, base: (desc.is_a != 0).then(|| call.alive(world, desc.is_a)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_query_init(desc: Option<&QueryDesc>) -> u32 {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_query_init") };
    let filter = filter(call, state, world, call.required("the descriptor", desc));
    let query = call.ok(state.events.defining(world, |world| Query::new(world, &filter)));
    state.queries.add(call, query).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn ecs_query_fini(id: u16) {
    let (call, state) = begin("ecs_query_fini");
    state.queries.remove(call, id);
}
