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
    "-Wl,--compress-relocations",
    "--embed-file",
    ".@/game",
];

pub(crate) fn run(options: &Options) -> Result {
    let files = gather_files(options)?;
    let platform = Platform::Web(Toolchain::install("emscripten", &PACKAGES)?);
    let mut link = host::link_command(&platform, options)?;
    let site = empty_folder(repository("target/ruby/web"))?;
    link.current_dir(files).args(LINK).arg("--pre-js").arg(binding("host/storage.js"));
    tools::run(link.arg("-o").arg(site.join("game.js")))?;
    fs::copy(binding("host/index.html"), site.join("index.html"))?;
    println!("{}", site.display());
    Ok(())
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
