//! What all tasks share: folders, running programs, and getting toolchains.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

pub(crate) type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// What follows a task's name.
pub(crate) struct Options {
    pub(crate) is_debug: bool,
    pub(crate) operands: Vec<OsString>,
}

impl Options {
    /// The folder that cargo builds this profile in.
    pub(crate) fn profile(&self) -> &'static str {
        if self.is_debug { "debug" } else { "release" }
    }

    /// The C compiler's flag for this profile.
    pub(crate) fn optimisation(&self) -> &'static str {
        if self.is_debug { "-O0" } else { "-O2" }
    }
}

/// A path in the repository.
pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// Where downloads and toolchains are kept.
pub(crate) fn tools() -> Result<PathBuf> {
    folder(env::var_os("MOTES_TOOLS").map_or_else(|| repository("target/tools"), PathBuf::from))
}

/// Makes a folder if need be, and gives its absolute path.
pub(crate) fn folder(path: PathBuf) -> Result<PathBuf> {
    fs::create_dir_all(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(std::path::absolute(path)?)
}

/// Makes a folder anew.
pub(crate) fn empty_folder(path: PathBuf) -> Result<PathBuf> {
    if path.exists() {
        fs::remove_dir_all(&path)?;
    }
    folder(path)
}

/// The files in a folder that have this extension, sorted.
pub(crate) fn files_in(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    files.retain(|file| file.is_file() && file.extension().is_some_and(|it| it == extension));
    files.sort();
    Ok(files)
}

/// The cargo that runs this task, in a folder.
pub(crate) fn cargo(folder: &Path) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(folder);
    cargo
}

/// Runs a program to its end.
pub(crate) fn run(command: &mut Command) -> Result {
    output(command.stdout(Stdio::inherit())).map(drop)
}

/// Runs a program, and gives what it printed.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let ran = command.stderr(Stdio::inherit()).output();
    let ran = ran.map_err(|error| format!("can't run {program}: {error}"))?;
    if !ran.status.success() {
        return Err(format!("{program} failed ({})", ran.status).into());
    }
    Ok(String::from_utf8_lossy(&ran.stdout).trim().to_owned())
}

/// Fails, with advice, unless a program is installed.
pub(crate) fn need(program: &str, advice: &str) -> Result {
    let path = env::var_os("PATH").unwrap_or_default();
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    match env::split_paths(&path).any(|folder| folder.join(&file).is_file()) {
        true => Ok(()),
        false => Err(format!("{program} is not installed; {advice}").into()),
    }
}

/// Fills a folder of [`tools`], unless that was completed before from the same `recipe`.
pub(crate) fn once(
    name: &str,
    recipe: &str,
    make: impl FnOnce(&Path) -> Result,
) -> Result<PathBuf> {
    let (path, note) = (tools()?.join(name), tools()?.join(format!("{name}.done")));
    if !path.exists() || fs::read_to_string(&note).ok().as_deref() != Some(recipe) {
        eprintln!("Preparing {}", path.display());
        _ = fs::remove_file(&note);
        make(&empty_folder(path.clone())?)?;
        fs::write(note, recipe)?;
    }
    Ok(path)
}

/// Programs from conda-forge, in a folder of their own.
pub(crate) struct Toolchain(PathBuf);

impl Toolchain {
    pub(crate) fn install(name: &str, packages: &[&str]) -> Result<Self> {
        let prefix = once(name, &packages.join(" "), |prefix| {
            need("micromamba", &format!("it installs {}", packages.join(", ")))?;
            fs::remove_dir(prefix)?;
            let mut create = Command::new("micromamba");
            run(create
                .args(["create", "-qy", "-c", "conda-forge", "-p"])
                .arg(prefix)
                .args(packages))
        })?;
        Ok(Self(prefix.join("bin")))
    }

    /// A command that finds the toolchain's programs first.
    pub(crate) fn command(&self, program: &str) -> Command {
        let mut path = self.0.clone().into_os_string();
        path.push(if cfg!(windows) { ";" } else { ":" });
        path.push(env::var_os("PATH").unwrap_or_default());
        let mut command = Command::new(program);
        command.env("PATH", path).env_remove("RUSTC").env_remove("CARGO");
        command
    }
}
