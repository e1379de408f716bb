//! The stack that calls from Ruby run on.
//!
//! CRuby gives a Thread 1 MiB and a Fiber half of that, of which the game may have used most. On an
//! overflow it would jump out of Rust's frames, and leave the world half changed.

#[cfg(not(target_family = "wasm"))]
pub(crate) struct Stack(Option<corosensei::stack::DefaultStack>);

#[cfg(not(target_family = "wasm"))]
impl Stack {
    /// As much as a main thread has. Only the pages that are used take memory.
    const BYTES: usize = 8 << 20;

    pub(crate) fn new() -> Self {
        Self(corosensei::stack::DefaultStack::new(Self::BYTES).ok())
    }

    #[inline]
    pub(crate) fn run<T>(&mut self, call: impl FnOnce() -> T) -> T {
        match &mut self.0 {
            Some(stack) => corosensei::on_stack(stack, call),
            None => call(),
        }
    }
}

/// In a browser there is only mruby, whose fibers share the host's stack.
#[cfg(target_family = "wasm")]
pub(crate) struct Stack;

#[cfg(target_family = "wasm")]
impl Stack {
    pub(crate) fn new() -> Self {
        Self
    }

    pub(crate) fn run<T>(&mut self, call: impl FnOnce() -> T) -> T {
        call()
    }
}
