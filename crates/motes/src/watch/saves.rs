//! Learning from the operating system that files have been saved.

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

/// A save is several operations. It counts as over once none has come for this long.
const QUIET: Duration = Duration::from_millis(50);

/// The same, while a writer is known to have a file open.
const QUIET_WHILE_OPEN: Duration = Duration::from_secs(5);

/// How often the files' times and lengths are looked at, for the changes that send no event: on a
/// network drive, when a folder further up is replaced, or once the system has run out of watches.
const POLL_PERIOD: Duration = Duration::from_secs(1);

/// Whether the system tells when a writer closes a file.
const TELLS_OF_CLOSING: bool = cfg!(any(target_os = "linux", target_os = "android"));

/// Watches folders and not files, since an editor may put a new file in the place of the old.
pub(super) struct Saves {
    /// None if the system refuses to give one.
    watcher: Option<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
    activity: Arc<Mutex<Activity>>,
    stamps: Vec<(PathBuf, Stamp)>,
    last_poll: Instant,
}

/// A file's length and time of change, if it exists.
type Stamp = Option<(u64, Option<SystemTime>)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|about| (about.len(), about.modified().ok()))
}

#[derive(Default)]
struct Activity {
    /// The names of the files that matter, and of the folders above them.
    names: BTreeSet<OsString>,
    open: BTreeSet<OsString>,
    latest: Option<Instant>,
}

impl Activity {
    fn note(&mut self, event: notify::Result<Event>) {
        // Events have been lost, so any file may have changed.
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            self.latest = Some(Instant::now());
            return;
        };
        let names = event.paths.iter().filter_map(|path| path.file_name());
        for name in names.filter(|&name| self.names.contains(name)) {
            match event.kind {
                EventKind::Modify(ModifyKind::Data(_)) if TELLS_OF_CLOSING => {
                    self.open.insert(name.to_owned());
                }
                EventKind::Access(AccessKind::Close(AccessMode::Write))
                | EventKind::Modify(ModifyKind::Name(_))
                | EventKind::Remove(_) => _ = self.open.remove(name),
                EventKind::Access(_) => continue,
                _ => {}
            }
            self.latest = Some(Instant::now());
        }
    }
}

impl Saves {
    pub(super) fn new() -> Self {
        let activity = Arc::<Mutex<Activity>>::default();
        let shared = activity.clone();
        let config = notify::Config::default().with_event_kinds(notify::EventKindMask::ALL);
        let note = move |event: notify::Result<Event>| lock(&shared).note(event);
        let watcher = RecommendedWatcher::new(note, config).ok();
        let (folders, stamps) = Default::default();
        Self { watcher, folders, activity, stamps, last_poll: Instant::now() }
    }

    /// Acts as if a file had just been saved.
    pub(super) fn suspect(&self) {
        lock(&self.activity).latest.get_or_insert_with(Instant::now);
    }

    /// True once after each burst of activity, when that is over.
    pub(super) fn have_settled(&mut self) -> bool {
        if self.last_poll.elapsed() >= POLL_PERIOD {
            self.last_poll = Instant::now();
            if self.stamps.iter().any(|(path, known)| stamp(path) != *known) {
                self.suspect();
            }
        }
        let mut activity = lock(&self.activity);
        let quiet = if activity.open.is_empty() { QUIET } else { QUIET_WHILE_OPEN };
        let have_settled = activity.latest.take_if(|latest| latest.elapsed() >= quiet).is_some();
        if have_settled {
            activity.open.clear();
        }
        have_settled
    }

    /// Watches these files from now on, whether or not they or their folders exist.
    pub(super) fn follow(&mut self, files: &BTreeSet<String>) {
        let given = files.iter().filter_map(|file| std::path::absolute(file).ok());
        let behind_links = files.iter().filter_map(|file| Path::new(file).canonicalize().ok());
        let paths: Vec<_> = given.chain(behind_links).collect();
        lock(&self.activity).names = paths.iter().flatten().map(OsString::from).collect();
        self.stamps = paths.iter().map(|path| (path.clone(), stamp(path))).collect();
        let Some(watcher) = &mut self.watcher else { return };
        // A folder may be a new one under its old name, so none is kept.
        for folder in std::mem::take(&mut self.folders) {
            _ = watcher.unwatch(&folder);
        }
        let nearest = |path: &PathBuf| path.ancestors().skip(1).find_map(|a| a.canonicalize().ok());
        self.folders = paths.iter().filter_map(nearest).collect();
        for folder in &self.folders {
            // Polling covers a folder that can't be watched.
            _ = watcher.watch(folder, RecursiveMode::NonRecursive);
        }
    }
}

pub(super) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
