//! `motes.h`: scripts, the shell and saves. These calls return their errors.

mod commands;
mod saves;
mod shell;

use crate::fatal::{CText, Call};
use crate::state::{State, begin, enter};
use motes::{Error, ErrorKind, LoadScript, Result};
use std::ffi::c_char;

/// Runs a call, and keeps its error for `motes_error`.
fn attempt<T>(state: &State, run: impl FnOnce() -> Result<T>) -> Option<T> {
    run().map_err(|error| state.replies.error.give(&error.to_string())).ok()
}

/// The same, for one that may change any entity.
fn between_frames<T>(call: Call, state: &State, run: impl FnOnce() -> Result<T>) -> Option<T> {
    attempt(state, || match state.queue.is_held() {
        true => Err(invalid(format!("{} can't run where changes are queued", call.0))),
        false => run(),
    })
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

fn utf8(call: Call, what: &str, text: &CText) -> Result<String> {
    let text = call.required(what, text.get());
    text.to_str().map(String::from).map_err(|_| invalid(format!("{what} {text:?} is not UTF-8")))
}

#[unsafe(no_mangle)]
pub extern "C" fn motes_error() -> *const c_char {
    begin("motes_error").1.replies.error.text()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn motes_load_script(path: CText) -> bool {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("motes_load_script") };
    let path = utf8(call, "the path", &path);
    between_frames(call, state, || world.load_script(path?)).is_some()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn motes_lookup(path: CText) -> u64 {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("motes_lookup") };
    let path = utf8(call, "the path", &path);
    let find = |path: String| {
        world.lookup(&path).ok_or_else(|| invalid(format!("no entity has the path `{path}`")))
    };
    attempt(state, || find(path?)).unwrap_or_default().to_bits()
}
