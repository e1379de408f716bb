//! Spreading the parts of a parallel loop over threads.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, PoisonError};

/// The host's threads, for parallel systems and loops. [`World::set_thread_pool`](crate::World::set_thread_pool) installs one.
pub trait ThreadPool: Send + Sync + 'static {
    /// Calls `work` on as many threads at once as it can spare, and returns when they are done. Each
    /// call takes parts of the loop until none is left, and never panics. What is left afterwards is
    /// done on the calling thread.
    fn run(&self, work: &(dyn Fn() + Sync));
}

/// Calls `task` once for each part, with its number: on the host's pool, on rayon's, or right here.
pub(crate) fn for_each_part<P: Send>(
    pool: Option<&dyn ThreadPool>,
    parts: &mut [P],
    task: impl Fn((usize, &mut P)) + Sync + Send,
) {
    if let Some(pool) = pool.filter(|_| parts.len() > 1) {
        let (parts, first_panic) = (Mutex::new(parts.iter_mut().enumerate()), Mutex::new(None));
        let next = || parts.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || {
            let ran = catch_unwind(AssertUnwindSafe(|| std::iter::from_fn(next).for_each(&task)));
            if let Err(panic) = ran {
                first_panic.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(panic);
            }
        };
        pool.run(&work);
        work();
        match first_panic.into_inner().unwrap_or_else(PoisonError::into_inner) {
            Some(panic) => resume_unwind(panic),
            None => return,
        }
    }
    #[cfg(feature = "threads")]
    if parts.len() > 1 && rayon::current_num_threads() > 1 {
        use rayon::prelude::*;
        return parts.par_iter_mut().enumerate().for_each(task);
    }
    parts.iter_mut().enumerate().for_each(task);
}
