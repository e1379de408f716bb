//! Systems, phases and frames.

use crate::changes::queuing;
use crate::fatal::{CText, Call};
use crate::queries::{self, QueryDesc};
use crate::state::batch::Iter;
use crate::state::queries::Query;
use crate::state::systems::{Callback, System, Systems};
use crate::state::{State, enter, state};
use crate::types;
use motes::{Entity, Result, World, builtin};
use std::cell::Cell;
use std::time::{Duration, Instant};

const START_PHASES: [&str; 3] = ["siecs.PreStart", "siecs.Start", "siecs.PostStart"];
const FRAME_PHASES: [Entity; 8] = [
    builtin::ON_LOAD,
    builtin::POST_LOAD,
    builtin::PRE_UPDATE,
    builtin::ON_UPDATE,
    builtin::POST_UPDATE,
    builtin::PRE_STORE,
    builtin::ON_STORE,
    builtin::POST_FRAME,
];
/// `EcsPreRender`. A paused game goes on drawing.
const FIRST_DRAWING_PHASE: usize = 8;

#[repr(C)]
pub struct SystemDesc {
    name: CText,
    query: QueryDesc,
    callback: Option<Callback>,
    phase: u32,
    after: [u16; 4],
    disabled: bool,
}

impl Systems {
    pub(crate) fn add_phases(&self, world: &mut World) -> Result<()> {
        let mut phases = self.phases.borrow_mut();
        for path in START_PHASES {
            let phase = world.add_phase_before(path, builtin::PRE_FRAME)?;
            world.run_if(phase, || state().systems.is_starting.get())?;
            phases.push(phase);
        }
        phases.extend(FRAME_PHASES);
        Ok(())
    }

    fn find(&self, call: Call, id: u16) -> &System {
        self.all
            .get(id)
            .unwrap_or_else(|| call.fatal(format_args!("system {id} is not registered")))
    }

    fn phase(&self, call: Call, phase: u32) -> Entity {
        let entity = self.phases.borrow().get(phase as usize).copied();
        entity.unwrap_or_else(|| call.fatal(format_args!("{phase} is not a phase")))
    }

    /// Tells the world of each order whose systems both exist by now.
    fn order(&self, call: Call, world: &mut World) {
        self.awaiting.borrow_mut().retain(|&(then, first)| {
            let (then, Some(first)) = (self.find(call, then), self.all.get(first)) else {
                return true;
            };
            if first.phase != then.phase {
                let (then, first) = (world.path(then.entity), world.path(first.entity));
                call.fatal(format_args!(
                    "{then} can't run after {first}, which is of another phase"
                ));
            }
            call.ok(world.order_systems(first.entity, then.entity));
            false
        });
    }

    fn check_order(&self, call: Call, world: &World, is_due: impl Fn(usize) -> bool) {
        let awaiting = self.awaiting.borrow();
        if let Some(&(then, first)) = awaiting.iter().find(|it| is_due(self.find(call, it.0).phase))
        {
            let then = world.path(self.find(call, then).entity);
            call.fatal(format_args!(
                "{then} is to run after system {first}, which is not registered"
            ));
        }
    }

    fn run_phase(&self, call: Call, world: &mut World, phase: u32) {
        let entity = self.phase(call, phase);
        self.check_order(call, world, |it| it == phase as usize);
        let outer = self.is_starting.replace(true);
        call.ok(world.run_phase(entity));
        self.is_starting.set(outer);
    }
}

impl System {
    fn run(&self, call: Call, state: &State, world: &mut World) {
        if self.is_running.replace(true) {
            call.fatal(format_args!("{} is running already", world.path(self.entity)));
        }
        queuing(state, world, |world| {
            let mut iter = Iter::lone(world);
            let visit = |world: &mut World, iter: &mut Iter| {
                // SAFETY: the callback is the game's, for batches of this query.
                state.lend(world, || unsafe { (self.callback)(iter) });
            };
            match &self.query {
                None => visit(world, &mut iter),
                Some(query) => {
                    iter.start(call, state, world, query);
                    while iter.advance(call, state, world, query) {
                        visit(world, &mut iter);
                    }
                }
            }
            self.is_running.set(false);
        });
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_system_init(desc: Option<&SystemDesc>) -> u16 {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_system_init") };
    let (systems, desc) = (&state.systems, call.required("the descriptor", desc));
    let callback = call.required("the callback", desc.callback);
    let (id, phase_entity) =
        (call.next_id("systems", systems.all.len()), systems.phase(call, desc.phase));
    let (filter, phase) = (queries::filter(call, state, world, &desc.query), desc.phase as usize);
    let name = types::name_or(&desc.name, "System", id);
    let path = types::free_path(world, state.modules.importing(), &name);

    state.events.defining(world, |world| {
        let has_query = !filter.terms.is_empty() || filter.base.is_some();
        let query = has_query.then(|| call.ok(Query::new(world, &filter)));
        let run = move |world: &mut World| {
            let (call, state) = (Call("ecs_progress"), self::state());
            state.systems.find(call, id).run(call, state, world);
        };
        let mut system = world.system(path).phase(phase_entity);
        if phase >= FIRST_DRAWING_PHASE {
            system = system.while_paused();
        }
        // The terms are for tools to show.
        let entity = call.ok(match has_query {
            true => system.terms(filter.lowered()).untyped(move |world, _| run(world)),
            false => system.immediate(run),
        });
        call.ok(world.set_enabled(entity, !desc.disabled));
        systems.all.push(System { entity, phase, query, callback, is_running: Cell::new(false) });
        let firsts = desc.after.iter().filter(|&&first| first != 0);
        systems.awaiting.borrow_mut().extend(firsts.map(|&first| (id, first)));
        systems.order(call, world);
    });
    id
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_progress() -> bool {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_progress") };
    state.refuse_in_callback(call);
    let (systems, now) = (&state.systems, Instant::now());
    let last = systems.last_frame.replace(Some(now));
    if last.is_none() {
        (0..START_PHASES.len() as u32).for_each(|phase| systems.run_phase(call, world, phase));
    }
    systems.check_order(call, world, |phase| phase >= START_PHASES.len());
    let goes_on = world.progress(last.map_or(0.0, |last| (now - last).as_secs_f32()));
    if let Some(fps) = world.target_fps() {
        std::thread::sleep(Duration::from_secs_f32(fps.recip()).saturating_sub(now.elapsed()));
    }
    goes_on
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_run_phase(phase: u32) {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_run_phase") };
    if state.events.is_in_hook() {
        call.fatal("it can't be called while a change is being made, from a hook or an observer");
    }
    state.systems.run_phase(call, world, phase);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_run_system(id: u16) {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_run_system") };
    let system = state.systems.find(call, id);
    if !world.is_running(system.entity) {
    } else if state.queue.is_held() {
        system.run(call, state, world);
    } else {
        call.ok(world.run_system(system.entity));
    }
}

/// Switches a system, observer or module. One that a tool has deleted stays off.
pub(crate) fn switch(
    (call, state, world): (Call, &State, &mut World),
    entity: Entity,
    is_on: bool,
) {
    if world.is_alive(entity) {
        call.ok(state.events.defining(world, |world| world.set_enabled(entity, is_on)));
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_system_enable(id: u16) {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_system_enable") };
    switch((call, state, world), state.systems.find(call, id).entity, true);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_system_disable(id: u16) {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_system_disable") };
    switch((call, state, world), state.systems.find(call, id).entity, false);
}
