//! The server, sessions, and the resources of the shell.

use super::{attempt, between_frames, invalid, utf8};
use crate::fatal::CText;
use crate::state::enter;
use motes::remote::Remote;
use motes::shell::{SessionOptions, Sessions};
use motes::{Entity, Serve};
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn motes_serve(port: u16) -> u16 {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("motes_serve") };
    between_frames(call, state, || world.serve(Remote::default().port(port)))
        .map_or(0, |it| it.port())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn motes_open_session() -> u64 {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("motes_open_session") };
    between_frames(call, state, || world.open_session(&SessionOptions::default()))
        .map_or(0, Entity::to_bits)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn motes_run_line(session: u64, line: CText) -> *const c_char {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("motes_run_line") };
    let line = utf8(call, "the line", &line);
    let results = between_frames(call, state, || {
        let reply = world.run_line(Entity::from_bits(session), &line?);
        match reply.errors.is_empty() {
            true => {
                Ok(reply.outputs().flat_map(|output| [output.json(), "\n"]).collect::<String>())
            }
            false => Err(invalid(reply.errors.join("\n"))),
        }
    });
    results.map_or(std::ptr::null(), |results| state.replies.line.give(&results))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn motes_create_resource(
    session: u64,
    content_type: CText,
    bytes: *const c_void,
    size: usize,
) -> *const c_char {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("motes_create_resource") };
    call.required("the address of the bytes", (size == 0 || !bytes.is_null()).then_some(()));
    let content_type = utf8(call, "the content type", &content_type);
    let bytes = match size {
        0 => &[],
        // SAFETY: there are `size` bytes, as the header asks, and the pointer is not null.
        _ => unsafe { std::slice::from_raw_parts(bytes.cast(), size) },
    };
    let resource =
        attempt(state, || world.add_resource(Entity::from_bits(session), &content_type?, bytes));
    resource.map_or(std::ptr::null(), |resource| state.replies.resource_name.give(&resource.name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn motes_read_resource(
    session: u64,
    name: CText,
    size: Option<&mut MaybeUninit<usize>>,
    content_type: Option<&mut MaybeUninit<*const c_char>>,
) -> *const c_void {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("motes_read_resource") };
    let name = utf8(call, "the name", &name);
    let read = attempt(state, || world.read_resource(Entity::from_bits(session), &name?));
    let Some((resource, bytes)) = read else { return std::ptr::null() };
    size.into_iter().for_each(|size| _ = size.write(bytes.len()));
    content_type
        .into_iter()
        .for_each(|it| _ = it.write(state.replies.content_type.give(&resource.content_type)));
    state.replies.resource.replace(bytes);
    state.replies.resource.borrow().as_ptr().cast()
}
