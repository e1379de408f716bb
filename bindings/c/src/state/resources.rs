//! What each of C's resource ids stands for in the world.

use motes::raw::Pinned;
use std::cell::Cell;
use std::ffi::c_void;

pub(crate) type Hook = Option<unsafe extern "C" fn(*const c_void)>;

pub(crate) struct Resource {
    pub(crate) stored: Pinned,
    pub(crate) on_set: Hook,
    pub(crate) on_remove: Hook,
    /// C is making the change, and has called the hook itself.
    pub(crate) is_unheard: Cell<bool>,
    /// Its `on_remove` is running.
    pub(crate) is_leaving: Cell<bool>,
}
