//! `cargo xtask ruby-web GAME.rb [FILE...]`: a game and the host, as a static site.

use super::{Platform, binding, host};
use crate::tools::{self, Options, Result, Toolchain, empty_folder, files_in, folder, repository};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A target's standard library fits only its own compiler, and emscripten's ends at this version.
const PACKAGES: [&str; 3] =
    ["emscripten=4.0.9", "rust=1.93.1", "rust-std-wasm32-unknown-emscripten=1.93.1"];

const LINK: [&str; 10] = [
    // Higher levels need a newer binaryen than is packaged. The objects are optimised already.
    "-O1",
    "-sASSERTIONS=0",
    "-sSTACK_SIZE=4MB",
    "-sALLOW_MEMORY_GROWTH",
    "-sEXIT_RUNTIME",
    "-sUSE_GLFW=3",
    "-sEXPORTED_RUNTIME_METHODS=HEAPF32",
    // `shrink` sorts the functions by their names, and then drops those.
    "--profiling-funcs",
    "--embed-file",
    ".@/game",
];

const WASM_FEATURES: [&str; 7] = [
    "bulk-memory",
    "exception-handling",
    "multivalue",
    "mutable-globals",
    "nontrapping-float-to-int",
    "reference-types",
    "sign-ext",
];

pub(crate) fn run(options: &Options) -> Result {
    let files = gather_files(options)?;
    let platform = Platform::Web(Toolchain::install("emscripten", &PACKAGES)?);
    let mut link = host::link_command(&platform, options)?;
    let site = empty_folder(repository("target/ruby/web"))?;
    link.current_dir(files).args(LINK).arg("--pre-js").arg(binding("host/storage.js"));
    tools::run(link.arg("-o").arg(site.join("game.js")))?;
    if !options.is_debug {
        shrink(&platform, &site)?;
    }
    fs::copy(binding("host/index.html"), site.join("index.html"))?;
    println!("{}", site.display());
    Ok(())
}

/// Sorting puts the copies of each generic function side by side, which gzip makes a tenth smaller.
fn shrink(platform: &Platform, site: &Path) -> Result {
    let mut optimiser = platform.command("wasm-opt");
    optimiser.args(WASM_FEATURES.map(|feature| format!("--enable-{feature}")));
    optimiser.args([
        "--duplicate-function-elimination",
        "--reorder-functions-by-name",
        "--strip-debug",
    ]);
    tools::run(optimiser.current_dir(site).args(["game.wasm", "-o", "game.wasm"]))?;

    let emscripten = tools::output(platform.command("em-config").arg("EMSCRIPTEN_ROOT"))?;
    let mut minifier = platform.command("node");
    minifier.arg(Path::new(&emscripten).join("node_modules/.bin/terser"));
    tools::run(minifier.current_dir(site).args(["game.js", "--mangle", "-o", "game.js"]))
}

/// Copies what the game's file system starts with into one folder: the game, the Ruby files and
/// scripts beside it, and what else is named.
fn gather_files(options: &Options) -> Result<PathBuf> {
    let locate = |name| {
        let path = Path::new(name);
        path.canonicalize().map_err(|error| format!("{}: {error}", path.display()))
    };
    let mut files =
        options.operands.iter().map(locate).collect::<std::result::Result<Vec<_>, _>>()?;
    let game = files[0].clone();
    let (true, Some(home), Some(name)) = (game.is_file(), game.parent(), game.file_name()) else {
        return Err(format!("{} is not a file", game.display()).into());
    };
    files.extend([files_in(home, "rb")?, files_in(home, "flecs")?].concat());
    files.sort();
    files.dedup();

    let stage = empty_folder(repository("target/ruby-build/files"))?;
    fs::write(stage.join(".main"), name.as_encoded_bytes())?;
    for file in &files {
        let outside = |_| format!("{} is outside the game's folder", file.display());
        let relative = file.strip_prefix(home).map_err(outside)?;
        eprintln!("Including {}", relative.display());
        let into = folder(stage.join(relative.parent().unwrap_or(relative)))?;
        tools::run(Command::new("cp").arg("-RL").arg(file).arg(into))?;
    }
    Ok(stage)
}
