//! `cargo xtask web`: the playground, as a static site.

use crate::tools::{self, Options, Result, Toolchain, empty_folder, need, repository};
use std::fs;
use std::path::Path;
use std::process::Command;

const TARGET: &str = "wasm32-unknown-unknown";
/// A target's standard library fits only its own compiler.
const PACKAGES: [&str; 2] = ["rust=1.93.1", "rust-std-wasm32-unknown-unknown=1.93.1"];
const WASM: &str = "motes_web_bg.wasm";

pub(crate) fn run(options: &Options) -> Result {
    need("npm", "the playground's editor comes from it")?;
    let (source, build) = (repository("bindings/web"), repository("target/web-build"));

    let mut cargo = Toolchain::install("wasm", &PACKAGES)?.command("cargo");
    cargo.current_dir(&source).args(["build", "--target", TARGET, "--target-dir"]).arg(&build);
    tools::run(cargo.args((!options.is_debug).then_some("--release")))?;

    let wasm = build.join(TARGET).join(options.profile()).join("motes_web.wasm");
    let glue = empty_folder(build.join("glue"))?;
    let mut bindgen = Command::new("cargo");
    bindgen.current_dir(&source).args(["run", "--package", "motes-bindgen", "--target-dir"]);
    tools::run(bindgen.arg(repository("target/web-bindgen")).arg(wasm).arg(&glue))?;

    let site = empty_folder(repository("target/web"))?;
    let install = ["ci", "--ignore-scripts", "--no-audit", "--no-fund"];
    tools::run(Command::new("npm").current_dir(&source).args(install))?;
    let mut bundle = Command::new(source.join("node_modules/.bin/esbuild"));
    bundle.current_dir(source.join("site")).args(["main.js", "worker.js", "playground.css"]);
    bundle.args(["--bundle", "--minify", "--format=esm", "--log-level=warning"]);
    tools::run(bundle.arg(format!("--outdir={}", site.display())))?;
    fs::copy(glue.join(WASM), site.join(WASM))?;
    if !options.is_debug {
        shrink(&site.join(WASM))?;
    }
    fs::copy(source.join("site/index.html"), site.join("index.html"))?;
    fs::copy(repository("crates/remote/inspector/icon.svg"), site.join("icon.svg"))?;
    println!("{}", site.display());
    Ok(())
}

/// Sorting puts the copies of each generic function side by side, where gzip finds them.
fn shrink(wasm: &Path) -> Result {
    let mut optimiser = Toolchain::install("binaryen", &["binaryen=121"])?.command("wasm-opt");
    optimiser.args(["-Oz", "--reorder-functions-by-name", "--strip-debug", "--strip-producers"]);
    tools::run(optimiser.arg(wasm).arg("-o").arg(wasm))
}
