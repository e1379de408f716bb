//! Saves and digests.

use super::{attempt, between_frames, invalid, utf8};
use crate::fatal::CText;
use crate::state::components::ABSTRACT;
use crate::state::enter;
use crate::types;
use motes::{SaveFiles, builtin};
use std::mem::MaybeUninit;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn motes_save(path: CText) -> bool {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("motes_save") };
    let path = utf8(call, "the path", &path);
    between_frames(call, state, || world.save_file(path?)).is_some()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn motes_load(path: CText) -> bool {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("motes_load") };
    let path = utf8(call, "the path", &path);
    between_frames(call, state, || types::loading(|| world.load_file(path?))).is_some()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn motes_digest(digest: Option<&mut MaybeUninit<u64>>) -> bool {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("motes_digest") };
    let digest = call.required("the digest's address", digest);
    attempt(state, || world.digest().map(|value| _ = digest.write(value))).is_some()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn motes_make_local(id: u16) -> bool {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("motes_make_local") };
    let component = state.components.get(call, id);
    let stored = component.stored().filter(|_| id > ABSTRACT);
    let stored = stored.ok_or_else(|| invalid(format!("{} can't be local", component.name)));
    between_frames(call, state, || world.add(stored?.entity(), builtin::LOCAL)).is_some()
}
