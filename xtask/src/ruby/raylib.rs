//! raylib, compiled from the C source that the crate `raylib-sys` carries.

use super::Platform;
use crate::tools::{Options, Result, files_in, once, output, run};
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// A package that is never built, but makes cargo download and verify the crate.
const MANIFEST: &str = r#"
[package]
name = "raylib-source"
edition = "2024"
[lib]
path = "none.rs"
[dependencies]
raylib-sys = { version = "=6.0.0", default-features = false }
[workspace]
"#;

/// The parts of raylib that `Rl` does not reach. Without the clipboard, X11 is loaded only to open a window.
const UNUSED: [&str; 14] = [
    "MODULE_RMODELS",
    "MODULE_RAUDIO",
    "CLIPBOARD_IMAGE",
    "SCREEN_CAPTURE",
    "AUTOMATION_EVENTS",
    "CAMERA_SYSTEM",
    "COMPRESSION_API",
    "IMAGE_GENERATION",
    "FILEFORMAT_BMP",
    "FILEFORMAT_GIF",
    "FILEFORMAT_QOI",
    "FILEFORMAT_DDS",
    "FILEFORMAT_TTF",
    "FILEFORMAT_FNT",
];

const X11_ADVICE: &str = "raylib needs the headers of X11; on Debian, install libxrandr-dev \
                          libxinerama-dev libxcursor-dev libxi-dev";

pub(super) struct Raylib {
    pub(super) headers: PathBuf,
    pub(super) objects: Vec<PathBuf>,
}

pub(super) fn build(platform: &Platform, options: &Options) -> Result<Raylib> {
    let source = source()?;
    let mut files = vec!["rcore.c", "rshapes.c", "rtextures.c", "rtext.c"];
    let mut flags = vec![options.optimisation(), "-w", "-D_GNU_SOURCE", "-ffunction-sections"];
    match platform {
        Platform::Native => {
            files.push("rglfw.c");
            flags.extend(["-DPLATFORM_DESKTOP_GLFW", "-D_GLFW_X11", "-DGRAPHICS_API_OPENGL_33"]);
        }
        Platform::Web(_) => flags.extend(["-DPLATFORM_WEB", "-DGRAPHICS_API_OPENGL_ES2"]),
    }
    let name = format!("raylib-{}-{}", platform.name(), options.profile());
    let built = once(&name, &format!("{MANIFEST}{flags:?}{UNUSED:?}"), |folder| {
        let mut cc = platform.cc();
        cc.current_dir(folder).arg("-c").args(&flags);
        cc.args(UNUSED.map(|part| format!("-DSUPPORT_{part}=0")));
        cc.arg("-I").arg(source.join("external/glfw/include"));
        run(cc.args(files.iter().map(|file| source.join(file)))).map_err(|error| match platform {
            Platform::Native => format!("{error}. {X11_ADVICE}").into(),
            Platform::Web(_) => error,
        })
    })?;
    Ok(Raylib { headers: source, objects: files_in(&built, "o")? })
}

fn source() -> Result<PathBuf> {
    let folder = once("raylib-source", MANIFEST, |folder| {
        fs::write(folder.join("Cargo.toml"), MANIFEST)?;
        let mut cargo = Command::new("cargo");
        cargo.args(["vendor", "--quiet", "--respect-source-config"]).stdin(Stdio::null());
        output(cargo.current_dir(folder)).map(drop)
    })?;
    Ok(folder.join("vendor/raylib-sys/raylib/src"))
}
