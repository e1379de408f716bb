//! Beginning and ending the world.

use crate::fatal::Call;
use crate::state::{State, current, enter};
use crate::{components, resources, types};
use motes::remote::Remote;
use motes::{Serve, World};

const REST_PORT: u16 = 4040;

#[repr(C)]
#[derive(Default)]
pub struct Features {
    rest: bool,
    target_fps: u16,
}

#[unsafe(no_mangle)]
pub extern "C" fn ecs_init() {
    init(Call("ecs_init"), &Features::default());
}

#[unsafe(no_mangle)]
pub extern "C" fn ecs_init_w_features(features: Option<&Features>) {
    let call = Call("ecs_init_w_features");
    init(call, call.required("the descriptor", features));
}

fn init(call: Call, features: &Features) {
    if current().is_some() {
        call.fatal("there is a world already; call ecs_fini first");
    }
    // A panic goes on to abort where it reaches an `extern "C"` function.
    std::panic::set_hook(Box::new(|panic| Call("internal error").say(panic)));
    State::open(World::new());
    // SAFETY: the world is new, so nothing else refers to it.
    let (call, state, world) = unsafe { enter(call.0) };
    call.ok(components::register_builtins(state, world));
    call.ok(state.systems.add_phases(world));
    if features.target_fps != 0 {
        call.ok(world.set_target_fps(features.target_fps.into()));
    }
    if features.rest && world.serve(Remote::default().port(REST_PORT)).is_err() {
        call.say(format_args!("warning: can't listen on 127.0.0.1:{REST_PORT}; is the port busy?"));
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_fini() {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_fini") };
    state.refuse_in_callback(call);
    state.observers.silence();
    state.queue.hold_for_good();
    resources::remove_all(call, state, world);
    // SAFETY: no callback is running, and the references are not used again.
    unsafe { State::close() };
    types::free_loaded_text();
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_quit() {
    // SAFETY: C is the caller.
    let (_, _, world) = unsafe { enter("ecs_quit") };
    world.quit();
}
