//! Outlasting code that puts another world in this one's place.
//!
//! Jobs, immediate systems, imports and states are given the whole world in the middle of an operation.
//! What that operation holds, such as handles, queues and positions, means nothing to another world. So
//! it ends there with an error, and leaves the new world alone.

use super::World;
use crate::{Error, ErrorKind, Result};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

impl World {
    /// Fails unless this is still the world that had this serial number.
    #[inline]
    pub(crate) fn check_same(&self, serial: u64) -> Result<()> {
        if self.serial == serial { Ok(()) } else { Err(replaced()) }
    }

    /// Calls `run`, and then `leave`: even after a panic, but not if the world was replaced.
    pub(crate) fn enclose<T>(
        &mut self,
        run: impl FnOnce(&mut Self) -> T,
        leave: impl FnOnce(&mut Self),
    ) -> T {
        let serial = self.serial;
        let ran = catch_unwind(AssertUnwindSafe(|| run(self)));
        if self.serial == serial {
            leave(self);
        }
        ran.unwrap_or_else(|panic| resume_unwind(panic))
    }
}

#[cold]
fn replaced() -> Error {
    Error::new(ErrorKind::Forbidden, "the world was replaced in the middle of an operation")
}
