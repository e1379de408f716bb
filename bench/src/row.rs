//! A row of the table, and the measuring of its cells.

use std::hint::black_box;
use std::time::Instant;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Column {
    Motes,
    Flecs,
    Bevy,
    Hecs,
    Shipyard,
    #[cfg(entt)]
    Entt,
    Limit,
}

impl Column {
    pub const ALL: &[(Self, &str)] = &[
        (Self::Motes, "motes"),
        (Self::Flecs, "flecs"),
        (Self::Bevy, "bevy"),
        (Self::Hecs, "hecs"),
        (Self::Shipyard, "shipyard"),
        #[cfg(entt)]
        (Self::Entt, "entt"),
        (Self::Limit, "limit"),
    ];
}

/// The cost of one operation, and a checksum on which all peers must agree.
pub type Sample = Option<(f64, u64)>;
pub type Row = (&'static str, &'static [(Column, fn() -> Sample)]);

/// Rows whose workloads are generic over the peer.
macro_rules! on_all_peers {
    ($($name:literal => $f:ident $(<$t:ty>)? ($($arg:expr),*),)*) => {{
        use $crate::{peers, row::Column};
        &[$(($name, &[
            (Column::Motes, || $f::<peers::Motes $(, $t)?>($($arg),*)),
            (Column::Flecs, || $f::<peers::Flecs $(, $t)?>($($arg),*)),
            (Column::Bevy, || $f::<peers::Bevy $(, $t)?>($($arg),*)),
            (Column::Hecs, || $f::<peers::Hecs $(, $t)?>($($arg),*)),
            (Column::Shipyard, || $f::<peers::Shipyard $(, $t)?>($($arg),*)),
            #[cfg(entt)]
            (Column::Entt, || $f::<peers::Entt $(, $t)?>($($arg),*)),
            (Column::Limit, || $f::<peers::Limit $(, $t)?>($($arg),*)),
        ]),)*]
    }};
}

/// A row with a workload of its own for each column that it has.
macro_rules! row {
    ($name:expr, $($column:ident => $sample:expr),*) => {
        ($name, &[$(($crate::row::Column::$column, || $sample)),*])
    };
}

pub(crate) use {on_all_peers, row};

const MIN_ROUNDS: usize = 3;

/// The least cost of each column that has one.
pub struct Costs {
    pub name: &'static str,
    cells: Vec<(Column, f64)>,
}

impl Costs {
    /// Runs the peers in turn, round after round, so that noise falls on all alike.
    pub fn measure(&(name, runs): &Row, seconds: f64) -> Self {
        let (mut best, mut expected) = (vec![f64::INFINITY; runs.len()], None);
        let (start, mut rounds) = (Instant::now(), 0);
        while rounds < MIN_ROUNDS || start.elapsed().as_secs_f64() < seconds {
            for ((column, run), best) in runs.iter().zip(&mut best) {
                let Some((cost, checksum)) = run() else { continue };
                let expected = *expected.get_or_insert(checksum);
                assert_eq!(checksum, expected, "{name}: {column:?} disagrees on the checksum");
                *best = cost.min(*best);
            }
            rounds += 1;
        }
        let cells = runs.iter().map(|run| run.0).zip(best);
        Self { name, cells: cells.filter(|cell| cell.1.is_finite()).collect() }
    }

    pub fn of(&self, column: Column) -> Option<f64> {
        self.cells.iter().find(|cell| cell.0 == column).map(|cell| cell.1)
    }

    /// Each peer's cost over that of Motes.
    pub fn ratios(&self) -> impl Iterator<Item = (Column, f64)> {
        let peers = self.cells.iter().filter(|it| !matches!(it.0, Column::Motes | Column::Limit));
        peers.filter_map(|&(column, cost)| Some((column, cost / self.of(Column::Motes)?)))
    }
}

pub fn per(total: f64, operations: usize, checksum: u64) -> Sample {
    Some((total / operations as f64, checksum))
}

pub fn least(times: usize, mut sample: impl FnMut() -> f64) -> f64 {
    (0..times).map(|_| sample()).fold(f64::INFINITY, f64::min)
}

/// The best time of a pass over `n` entities. Short passes are timed in groups, to hide the clock.
pub fn best(n: usize, mut pass: impl FnMut()) -> f64 {
    let group = 100_000usize.div_ceil(n);
    least(8, || time(|| (0..group).for_each(|_| black_box(&mut pass)())) / group as f64)
}

/// Nanoseconds on the wall clock.
pub fn time(f: impl FnOnce()) -> f64 {
    let start = Instant::now();
    f();
    start.elapsed().as_nanos() as f64
}

/// Bytes in use on the heap, by Rust and C alike.
pub fn heap_bytes() -> f64 {
    // SAFETY: reads allocator statistics.
    let info = unsafe { libc::mallinfo2() };
    (info.uordblks + info.hblkhd) as f64
}

pub fn cell(cost: Option<f64>) -> String {
    match cost {
        None => "–".into(),
        Some(c) if c < 10.0 => format!("{c:.2}"),
        Some(c) if c < 100.0 => format!("{c:.1}"),
        Some(c) => format!("{c:.0}"),
    }
}
