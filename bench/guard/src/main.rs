//! Runs each hot path under callgrind, on Motes and on plain arrays, and fails if the ratio of their
//! instructions has moved by a fifth.

#![forbid(unsafe_code)]

mod paths;

use paths::{ENTITIES, PATHS};
use std::error::Error;
use std::process::{Command, ExitCode};

const TOLERANCE: f64 = 1.2;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    if let [_, path, side] = &std::env::args().collect::<Vec<_>>()[..] {
        let mut work = PATHS[path.parse::<usize>()?].sides[side.parse::<usize>()?]();
        // Tables are made and buffers grow in the first runs.
        (0..2).for_each(|_| work());
        counted(&mut work);
        return Ok(ExitCode::SUCCESS);
    }
    let mut outcome = ExitCode::SUCCESS;
    println!(
        "{:24} {:>8} {:>8} {:>8} {:>8}",
        "instructions per entity", "Motes", "arrays", "ratio", "expected"
    );
    for (at, path) in PATHS.iter().enumerate() {
        let (motes, arrays) = (count(at, 0)?, count(at, 1)?);
        let (name, ratio, expected) = (path.name, motes / arrays, path.ratio);
        println!("{name:24} {motes:8.1} {arrays:8.1} {ratio:8.2} {expected:8.2}");
        // A fall is either a gain to keep, or a path that no longer does its work.
        if !(expected / TOLERANCE..expected * TOLERANCE).contains(&ratio) {
            eprintln!("{name} is {:+.0}% off its expected ratio", (ratio / expected - 1.0) * 100.0);
            outcome = ExitCode::FAILURE;
        }
    }
    Ok(outcome)
}

/// Callgrind counts only what happens in here.
#[inline(never)]
fn counted(work: &mut dyn FnMut()) {
    work();
    std::hint::black_box(());
}

fn count(path: usize, side: usize) -> Result<f64, Box<dyn Error>> {
    let run = Command::new("valgrind")
        .args([
            "--tool=callgrind",
            "--callgrind-out-file=/dev/null",
            "--toggle-collect=motes_guard::counted",
        ])
        .arg(std::env::current_exe()?)
        .args([path, side].map(|number| number.to_string()))
        .output()
        .map_err(|error| format!("valgrind can't be run: {error}"))?;
    let report = String::from_utf8_lossy(&run.stderr);
    let total = report.lines().find_map(|line| line.split_once("Collected : ")?.1.parse().ok());
    let total: f64 = total.filter(|&total| run.status.success() && total > 0.0).ok_or(report)?;
    Ok(total / ENTITIES as f64)
}
