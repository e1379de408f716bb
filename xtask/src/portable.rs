//! `cargo xtask features` and `cargo xtask targets`: the configurations that the tests don't build.

use crate::tools::{self, Options, Result, Toolchain};
use std::fs;

/// The oldest Rust that the libraries build on, which is their `rust-version`.
const OLDEST: &str = "1.93.1";
const WASM: &str = "wasm32-unknown-unknown";
const WINDOWS: &str = "x86_64-pc-windows-msvc";

/// Each feature of the other crates is turned on by one of the facade's.
pub(crate) fn features(_: &Options) -> Result {
    let manifest = fs::read_to_string(tools::repository("crates/motes/Cargo.toml"))?;
    let section = manifest.lines().skip_while(|&line| line != "[features]").skip(1);
    let lines =
        section.take_while(|line| !line.starts_with('[')).filter(|line| !line.starts_with('#'));
    for feature in lines.filter_map(|line| Some(line.split_once(" = ")?.0)).chain([""]) {
        eprintln!("Checking the features [{feature}]");
        let mut cargo = tools::cargo(&tools::repository(""));
        cargo.args([
            "clippy",
            "-q",
            "--package",
            "motes",
            "--no-default-features",
            "--features",
            feature,
        ]);
        tools::run(cargo.args(["--", "-D", "warnings"]))?;
    }
    Ok(())
}

pub(crate) fn targets(_: &Options) -> Result {
    let packages = ["rust".to_owned(), format!("rust-std-{WASM}"), format!("rust-std-{WINDOWS}")];
    let packages = packages.map(|package| format!("{package}={OLDEST}"));
    let toolchain = Toolchain::install("oldest", &packages.each_ref().map(String::as_str))?;
    let all: &[&str] = &["--all-features"];
    for (verb, target, more) in [
        ("build", "host-tuple", all),
        // GGRS needs the browser's random numbers there, which is the game's choice to make.
        ("build", WASM, &["--features", "glam,mint,serde,tracing,watch"]),
        ("check", WINDOWS, all),
    ] {
        eprintln!("Rust {OLDEST}: {verb} for {target}");
        let mut cargo = toolchain.command("cargo");
        cargo.current_dir(tools::repository("")).env("RUSTFLAGS", "-D warnings");
        cargo.env("CARGO_PROFILE_DEV_OPT_LEVEL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false");
        cargo.args([verb, "-q", "--locked", "--target", target, "--target-dir", "target/oldest"]);
        tools::run(cargo.args(["--package", "motes"]).args(more))?;
    }
    Ok(())
}
