//! A queue of closures, packed into one buffer that is reused.

use crate::{Result, World};
use std::mem::{ManuallyDrop, MaybeUninit};

/// Moves a closure out of the buffer and advances past it; then calls it or, without a world, drops it.
type Consume = unsafe fn(&mut Jobs, Option<&mut World>) -> Result<()>;

#[repr(C, packed)]
struct Entry<F> {
    consume: Consume,
    job: ManuallyDrop<F>,
}

/// From `next` on, `bytes` holds whole entries, unaligned. Each closure in them is `Send`.
#[derive(Default)]
pub(crate) struct Jobs {
    bytes: Vec<MaybeUninit<u8>>,
    next: usize,
}

impl Jobs {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.next == self.bytes.len()
    }

    /// A number that grows with each job.
    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub(crate) fn push<F: FnOnce(&mut World) -> Result<()> + Send + 'static>(&mut self, job: F) {
        self.bytes.reserve(size_of::<Entry<F>>());
        let (len, entry) =
            (self.bytes.len(), Entry { consume: consume::<F>, job: ManuallyDrop::new(job) });
        // SAFETY: there is room, and a packed struct needs no alignment.
        unsafe {
            self.bytes.as_mut_ptr().add(len).cast::<Entry<F>>().write(entry);
            self.bytes.set_len(len + size_of::<Entry<F>>());
        }
    }

    /// Runs the oldest job, if there is one. If that panics, the others remain.
    #[inline]
    pub(crate) fn run_next(&mut self, world: &mut World) -> Result<()> {
        self.consume_next(Some(world))
    }

    #[inline]
    fn consume_next(&mut self, world: Option<&mut World>) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        // SAFETY: an entry starts at `next`, with the function that was made for it.
        unsafe {
            self.bytes.as_ptr().add(self.next).cast::<Consume>().read_unaligned()(self, world)
        }
    }
}

/// # Safety
/// The next entry is an `Entry<F>`.
unsafe fn consume<F: FnOnce(&mut World) -> Result<()>>(
    jobs: &mut Jobs,
    world: Option<&mut World>,
) -> Result<()> {
    // SAFETY: the caller's promise. The entry is passed over before anything can panic.
    let entry = unsafe { jobs.bytes.as_ptr().add(jobs.next).cast::<Entry<F>>().read() };
    jobs.next += size_of::<Entry<F>>();
    if jobs.is_empty() {
        jobs.bytes.clear();
        jobs.next = 0;
    }
    let job = ManuallyDrop::into_inner(entry.job);
    world.map_or(Ok(()), job)
}

impl Drop for Jobs {
    fn drop(&mut self) {
        let mut caught = super::Caught::default();
        while !self.is_empty() {
            caught.run(|| self.consume_next(None));
        }
        caught.resume();
    }
}
