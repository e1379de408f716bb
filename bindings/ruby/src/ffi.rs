//! The functions that `ext/tape.h` declares. Ruby's lock keeps their calls apart.

use crate::calls::Object;
use crate::fault::{Class, Fault, Outcome};
use crate::stack::Stack;
use crate::tape::{Cell, Reader, Tape};
use motes::builtin::{ON_LOAD, ON_START, ON_UPDATE, PRE_UPDATE};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A tape as C sees it.
#[repr(C)]
struct RawTape {
    cells: *const Cell,
    cell_count: usize,
    bytes: *const u8,
    byte_count: usize,
}

/// Holds each reply until the next call. C reads only the first field.
#[repr(C)]
struct Reply {
    raw: RawTape,
    tape: Tape,
    stack: Stack,
}

impl RawTape {
    fn of(Tape { cells, bytes }: &Tape) -> Self {
        let (cell_count, byte_count) = (cells.len(), bytes.len());
        Self { cells: cells.as_ptr(), cell_count, bytes: bytes.as_ptr(), byte_count }
    }

    /// # Safety
    /// Neither pointer is null, and each leads to as many items as its count says.
    unsafe fn reader(&self) -> Reader<'_> {
        // SAFETY: the caller's promise.
        unsafe {
            let cells = std::slice::from_raw_parts(self.cells, self.cell_count);
            Reader { cells, bytes: std::slice::from_raw_parts(self.bytes, self.byte_count) }
        }
    }
}

impl Reply {
    /// Gives 0, or the class of the error whose message is then the reply.
    #[inline]
    fn answer(&mut self, call: impl FnOnce(&mut Tape) -> Outcome) -> u32 {
        self.tape.clear();
        let caught = || catch_unwind(AssertUnwindSafe(|| call(&mut self.tape)));
        let outcome = self.stack.run(caught).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or_else(|| panic.downcast_ref().copied()).unwrap_or_default();
            Err(Fault::new(Class::Flecs, format!("a bug in Motes: {text}")))
        });
        if let Err(fault) = &outcome {
            self.tape.clear();
            self.tape.text(&fault.message());
        }
        self.raw = RawTape::of(&self.tape);
        outcome.map_or_else(|fault| fault.class() as u32, |()| 0)
    }
}

/// The ids of the phases that C defines as constants.
#[unsafe(no_mangle)]
extern "C" fn motes_rb_phase(at: usize) -> u64 {
    [ON_START, ON_LOAD, PRE_UPDATE, ON_UPDATE].get(at).map_or(0, |phase| phase.to_bits())
}

#[unsafe(no_mangle)]
extern "C" fn motes_rb_reply() -> Box<Reply> {
    let tape = Tape::default();
    Box::new(Reply { raw: RawTape::of(&tape), tape, stack: Stack::new() })
}

#[unsafe(no_mangle)]
extern "C" fn motes_rb_world(has_bignums: bool, reply: &mut Reply) -> u32 {
    reply.answer(|out| {
        Object::world(has_bignums, out);
        Ok(())
    })
}

/// # Safety
/// `arguments` is as [`RawTape::reader`] needs it.
#[unsafe(no_mangle)]
unsafe extern "C" fn motes_rb_call(
    object: &mut Object,
    arguments: &RawTape,
    reply: &mut Reply,
) -> u32 {
    // SAFETY: the caller's promise.
    reply.answer(|out| object.call(unsafe { arguments.reader() }, out))
}

/// # Safety
/// `row` is as [`RawTape::reader`] needs it.
#[unsafe(no_mangle)]
unsafe extern "C" fn motes_rb_advance(
    object: &mut Object,
    row: &RawTape,
    reply: &mut Reply,
) -> u32 {
    // SAFETY: the caller's promise.
    reply.answer(|out| object.advance(unsafe { row.reader() }, out))
}

/// The collector may call it while C reads a reply, so it leaves the tape alone.
#[unsafe(no_mangle)]
extern "C" fn motes_rb_free(object: Option<Box<Object>>, reply: &mut Reply) {
    _ = reply.stack.run(|| catch_unwind(AssertUnwindSafe(|| drop(object))));
}

#[unsafe(no_mangle)]
extern "C" fn motes_rb_key_name(key: u32, len: &mut usize) -> *const u8 {
    let name = crate::keys::name(key);
    *len = name.len();
    name.as_ptr()
}
