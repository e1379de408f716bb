//! `cargo xtask package`: packages the crates, and uses them as a newcomer would, outside the checkout.

use crate::tools::{self, Options, Result};
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// One way to get Motes.
struct Origin {
    /// The folder for all that is made from it. Its cargo settings apply to that.
    folder: PathBuf,
    /// How `cargo install` names the program.
    program: Vec<String>,
    /// How a manifest names the library.
    dependency: String,
}

pub(crate) fn run(options: &Options) -> Result {
    let mut cargo = tools::cargo(&tools::repository(""));
    cargo.args(["package", "--workspace", "--target-dir", "target"]);
    tools::run(
        cargo.args(["motes-c", "motes-examples", "xtask"].map(|it| format!("--exclude={it}"))),
    )?;
    let outside = tempfile::tempdir()?;
    for origin in [packages(outside.path())?, git(outside.path())?] {
        let mut cargo = cargo_in(&origin.folder);
        cargo.args(["install", "--locked", "--root", "."]).args(&origin.program);
        tools::run(cargo.args(options.is_debug.then_some("--debug")))?;
        tools::run(motes(&origin).args(["demo", "--frames", "60", "-c", "get $ Score"]))?;
        follow_tutorial(&origin)?;
    }
    Ok(())
}

/// Both origins build the same other crates, so they share a folder for that.
fn cargo_in(folder: &Path) -> Command {
    let mut cargo = tools::cargo(folder);
    cargo.env("CARGO_TARGET_DIR", tools::repository("target/installed"));
    cargo
}

fn motes(origin: &Origin) -> Command {
    let mut program = Command::new(origin.folder.join("bin").join("motes"));
    program.current_dir(&origin.folder);
    program
}

/// The unpacked packages stand in for those of a registry.
fn packages(outside: &Path) -> Result<Origin> {
    let folder = tools::folder(outside.join("packages"))?;
    let mut settings = String::from("[patch.crates-io]\n");
    for package in tools::files_in(&tools::repository("target/package"), "crate")? {
        let stem = package.file_stem().unwrap_or_default().to_string_lossy();
        let Some(name) = stem.strip_suffix(&format!("-{VERSION}")) else { continue };
        tools::run(Command::new("tar").current_dir(&folder).arg("-xzf").arg(&package))?;
        settings += &format!("{name} = {{ path = \"{stem}\" }}\n");
    }
    fs::write(tools::folder(folder.join(".cargo"))?.join("config.toml"), settings)?;
    let program = vec!["--path".into(), format!("motes-cli-{VERSION}")];
    Ok(Origin { folder, program, dependency: format!("version = \"{VERSION}\"") })
}

/// The last commit.
fn git(outside: &Path) -> Result<Origin> {
    let path = tools::repository("").to_string_lossy().replace('\\', "/");
    let url = format!("file:///{}", path.trim_matches('/'));
    let (folder, dependency) = (tools::folder(outside.join("git"))?, format!("git = \"{url}\""));
    Ok(Origin { folder, program: vec!["--git".into(), url, "motes-cli".into()], dependency })
}

fn follow_tutorial(origin: &Origin) -> Result {
    let tutorial = fs::read_to_string(tools::repository("docs/tutorial.md"))?;
    let block = |language: &str| {
        let text =
            tutorial.split("```").find_map(|block| block.strip_prefix(&format!("{language}\n")));
        text.ok_or(format!("the tutorial has no block of {language}"))
    };
    let game = origin.folder.join("harbour");
    let write = |program: &str, features: &str| -> Result {
        let package = "[package]\nname = \"harbour\"\nedition = \"2024\"\n[dependencies]";
        fs::write(tools::folder(game.join("src"))?.join("main.rs"), program)?;
        let manifest = format!("{package}\nmotes = {{ {}, {features} }}\n", origin.dependency);
        Ok(fs::write(game.join("Cargo.toml"), manifest)?)
    };
    write(block("rust")?, "default-features = false")?;
    tools::run(cargo_in(&game).args(["run", "-q"]))?;

    write(block("rust,no_run")?, "features = [\"watch\"]")?;
    fs::write(game.join("harbour.flecs"), block("flecs")?)?;
    let mut running =
        cargo_in(&game).args(["run", "-q"]).env("PORT", "0").stdout(Stdio::piped()).spawn()?;
    let mut inspector = String::new();
    BufReader::new(running.stdout.take().ok_or("the game has no output")?)
        .read_line(&mut inspector)?;
    let mut shell = motes(origin);
    shell.args(["shell", "--connect", inspector.trim().trim_end_matches("/inspector/")]);
    let listed = tools::output(shell.args(["-c", "ls sea", "-c", "quit"]));
    if listed.is_err() {
        running.kill()?;
    }
    let has_ended_well = running.wait()?.success() && game.join("harbour.save").exists();
    match listed?.contains("sea.barrel_2") && has_ended_well {
        true => Ok(()),
        false => Err("the tutorial's game did not show its barrels, quit and save".into()),
    }
}
