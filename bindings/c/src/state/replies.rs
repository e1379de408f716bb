//! The text and bytes that the calls of `motes.h` return.

use crate::fatal::c_string;
use std::cell::RefCell;
use std::ffi::{CString, c_char};

/// What C has been given pointers to.
#[derive(Default)]
pub(crate) struct Replies {
    pub(crate) error: Reply,
    pub(crate) line: Reply,
    pub(crate) resource_name: Reply,
    pub(crate) content_type: Reply,
    pub(crate) resource: RefCell<Vec<u8>>,
}

#[derive(Default)]
pub(crate) struct Reply(RefCell<CString>);

impl Reply {
    pub(crate) fn text(&self) -> *const c_char {
        self.0.borrow().as_ptr()
    }

    pub(crate) fn give(&self, text: &str) -> *const c_char {
        self.0.replace(c_string(text));
        self.text()
    }
}
