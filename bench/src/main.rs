//! Times every workload on every peer and prints a Markdown table.

mod changes;
mod chart;
mod data;
mod fixtures;
mod game;
mod growth;
mod messages;
mod peer;
mod peers;
mod queries;
mod row;
mod saves;
mod scripts;
mod shell;
mod workloads;

use clap::Parser;
use row::{Column, Costs, Row};
use std::path::PathBuf;

const FAMILIES: &[&[Row]] = &[
    workloads::ROWS,
    game::ROWS,
    queries::ROWS,
    changes::ROWS,
    messages::ROWS,
    saves::ROWS,
    shell::ROWS,
];

#[derive(Parser)]
#[command(about)]
struct Options {
    /// The least time to spend on each row
    #[arg(long, default_value_t = 2.0)]
    seconds: f64,
    /// Also draw the ratios, as SVG
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Run Motes alone, at up to ten million entities
    #[arg(long)]
    growth: bool,
    /// Run only the rows whose name contains one of these
    parts: Vec<String>,
}

fn main() -> std::io::Result<()> {
    let Options { seconds, chart, growth, parts } = Options::parse();
    keep_heap_warm();
    rayon::ThreadPoolBuilder::new().num_threads(peer::THREADS).build_global().unwrap();
    let is_wanted = |name: &str| parts.is_empty() || parts.iter().any(|part| name.contains(part));
    if growth {
        growth::print(is_wanted);
        return Ok(());
    }

    let names: Vec<_> = Column::ALL.iter().map(|column| column.1).collect();
    println!("| workload | {} | ratio |", names.join(" | "));
    println!("|---|{}", "--:|".repeat(names.len() + 1));
    let rows = FAMILIES.iter().copied().flatten().filter(|row| is_wanted(row.0));
    let table: Vec<_> = rows.map(|row| Costs::measure(row, seconds)).inspect(print_row).collect();
    chart.map_or(Ok(()), |path| std::fs::write(path, chart::draw(&table)))
}

fn print_row(costs: &Costs) {
    let ratio = costs.ratios().map(|ratio| ratio.1).reduce(f64::min);
    let cells = Column::ALL.iter().map(|column| costs.of(column.0)).chain([ratio]);
    println!("| {} | {} |", costs.name, cells.map(row::cell).collect::<Vec<_>>().join(" | "));
}

/// Stops glibc from returning memory to the kernel, so that page faults are not what is timed.
fn keep_heap_warm() {
    // SAFETY: sets allocator options before any other thread exists.
    unsafe {
        libc::mallopt(libc::M_MMAP_MAX, 0);
        libc::mallopt(libc::M_TRIM_THRESHOLD, -1);
    }
}
