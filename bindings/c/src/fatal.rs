//! Ending the process on misuse, and reading the pointers that C passes.

use motes::{Entity, World};
use std::borrow::Cow;
use std::ffi::{CStr, CString, c_char};
use std::fmt::Display;
use std::io::Write;

/// The name of the C function that is running.
#[derive(Clone, Copy)]
pub(crate) struct Call(pub(crate) &'static str);

impl Call {
    #[cold]
    pub(crate) fn fatal(self, cause: impl Display) -> ! {
        self.say(cause);
        std::process::abort()
    }

    /// Prints one line, whatever the names in it hold.
    pub(crate) fn say(self, message: impl Display) {
        let mut line = format!("siecs: {}: ", self.0);
        for letter in message.to_string().chars() {
            match letter.is_control() {
                true => line.extend(letter.escape_default()),
                false => line.push(letter),
            }
        }
        _ = std::io::stderr().write_all((line + "\n").as_bytes());
    }

    #[inline(always)]
    pub(crate) fn ok<T>(self, result: motes::Result<T>) -> T {
        result.unwrap_or_else(|error| self.fatal(error))
    }

    #[inline(always)]
    pub(crate) fn required<T>(self, what: &str, value: Option<T>) -> T {
        value.unwrap_or_else(|| self.fatal(format_args!("{what} is NULL")))
    }

    #[inline(always)]
    pub(crate) fn alive(self, world: &World, handle: u64) -> Entity {
        let entity = Entity::from_bits(handle);
        if world.is_alive(entity) { entity } else { self.dead(handle) }
    }

    #[cold]
    fn dead(self, handle: u64) -> ! {
        self.fatal(format_args!("entity {handle} is not alive"))
    }

    /// The id of one more of something, in a list whose first has the id 1.
    pub(crate) fn next_id(self, what: &str, count: usize) -> u16 {
        let full = |_| self.fatal(format_args!("a world has at most {} {what}", u16::MAX));
        u16::try_from(count + 1).unwrap_or_else(full)
    }
}

/// # Safety
/// `text` is null, or a C string that lasts for `'a`.
pub(crate) unsafe fn c_str<'a>(text: *const c_char) -> Option<&'a CStr> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })
}

/// # Safety
/// As for [`c_str`].
pub(crate) unsafe fn text<'a>(text: *const c_char) -> Option<Cow<'a, str>> {
    // SAFETY: the caller's promise.
    unsafe { c_str(text) }.map(CStr::to_string_lossy)
}

/// A `const char *` from C, as an argument or in a descriptor. The headers ask that it is null or a C string
/// until the call returns. Rust makes no other than the null one, and keeps none.
#[repr(transparent)]
pub struct CText(*const c_char);

impl CText {
    pub(crate) const NULL: Self = Self(std::ptr::null());

    pub(crate) fn get(&self) -> Option<&CStr> {
        // SAFETY: what the headers ask.
        unsafe { c_str(self.0) }
    }

    pub(crate) fn lossy(&self) -> Option<Cow<'_, str>> {
        self.get().map(CStr::to_string_lossy)
    }
}

/// Text for C, which can't hold a zero.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).expect("no zero is left")
}
