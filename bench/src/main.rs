//! Times every workload on every peer and prints a Markdown table.
//!
//! Usage: `motes-bench [--seconds PER_ROW] [ROW_NAME_PART ...]`

mod changes;
mod data;
mod messages;
mod peer;
mod peers;
mod queries;
mod saves;
mod scripts;
mod shell;
mod workloads;

use std::time::Instant;
use workloads::{PEERS, ROWS, Row};

const MIN_ROUNDS: usize = 3;

fn main() {
    let (mut seconds, mut filters) = (2.0, Vec::new());
    let mut args = std::env::args().skip(1);
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--seconds" => seconds = args.next().and_then(|s| s.parse().ok()).expect("a number"),
            _ => filters.push(arg),
        }
    }
    keep_heap_warm();
    rayon::ThreadPoolBuilder::new().num_threads(peer::THREADS).build_global().unwrap();

    println!("| workload | {} |", PEERS.join(" | "));
    println!("|---|{}", "--:|".repeat(PEERS.len()));
    for row @ (name, _) in ROWS
        .iter()
        .chain(queries::ROWS)
        .chain(changes::ROWS)
        .chain(messages::ROWS)
        .chain(saves::ROWS)
        .chain(shell::ROWS)
    {
        if filters.is_empty() || filters.iter().any(|part| name.contains(part)) {
            println!("| {name} | {} |", measure(row, seconds).map(cell).join(" | "));
        }
    }
}

/// Runs the peers in turn, round after round, so that noise falls on all alike; keeps the minimum.
fn measure((name, runs): &Row, seconds: f64) -> [Option<f64>; PEERS.len()] {
    let (mut best, mut expected) = ([None; PEERS.len()], None);
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < MIN_ROUNDS || start.elapsed().as_secs_f64() < seconds {
        for (i, run) in runs.iter().enumerate() {
            let Some((cost, checksum)) = run() else { continue };
            let expected = *expected.get_or_insert(checksum);
            assert_eq!(checksum, expected, "{name}: {} disagrees on the checksum", PEERS[i]);
            best[i] = Some(cost.min(best[i].unwrap_or(cost)));
        }
        rounds += 1;
    }
    best
}

fn cell(cost: Option<f64>) -> String {
    match cost {
        None => "–".into(),
        Some(c) if c < 10.0 => format!("{c:.2}"),
        Some(c) if c < 100.0 => format!("{c:.1}"),
        Some(c) => format!("{c:.0}"),
    }
}

/// Nanoseconds on the wall clock.
fn time(f: impl FnOnce()) -> f64 {
    let start = Instant::now();
    f();
    start.elapsed().as_nanos() as f64
}

/// Bytes in use on the heap, by Rust and C alike.
fn heap_bytes() -> f64 {
    // SAFETY: reads allocator statistics.
    let info = unsafe { libc::mallinfo2() };
    (info.uordblks + info.hblkhd) as f64
}

/// Stops glibc from returning memory to the kernel, so that page faults are not what is timed.
fn keep_heap_warm() {
    // SAFETY: sets allocator options before any other thread exists.
    unsafe {
        libc::mallopt(libc::M_MMAP_MAX, 0);
        libc::mallopt(libc::M_TRIM_THRESHOLD, -1);
    }
}
