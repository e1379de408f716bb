//! Signals, turned into a wish to stop, so that sessions close and their files go.

use crate::terminal::{Outcome, Stop};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

const SIGNALS: &[c_int] = &[
    SIGINT,
    SIGTERM,
    #[cfg(unix)]
    signal_hook::consts::SIGHUP,
];

/// For each signal, whether it has come. If it comes again, it ends the program at once.
pub(crate) struct Signals(Vec<(c_int, Arc<AtomicBool>)>);

impl Signals {
    pub(crate) fn catch() -> Outcome<Self> {
        let catch = |&signal: &c_int| {
            let has_come = Arc::<AtomicBool>::default();
            flag::register_conditional_default(signal, has_come.clone())?;
            flag::register(signal, has_come.clone()).map(|_| (signal, has_come))
        };
        let flags: std::io::Result<_> = SIGNALS.iter().map(catch).collect();
        flags.map(Self).map_err(|error| Stop::failure(format!("can't catch signals: {error}")))
    }

    pub(crate) fn check(&self) -> Outcome {
        let come = self.0.iter().find(|(_, has_come)| has_come.load(Ordering::Relaxed));
        come.map_or(Ok(()), |&(signal, _)| Err(Stop::Signal(signal as u8)))
    }

    /// At a prompt, Ctrl-C during a command is no reason to end the game after it.
    pub(crate) fn forget_interrupt(&self) {
        self.0[0].1.store(false, Ordering::Relaxed);
    }
}
