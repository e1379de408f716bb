//! The host that embeds mruby and raylib, for the desktop and the browser alike.

use super::{Platform, WARNINGS, binding, raylib};
use crate::tools::{Options, Result, files_in, folder, need, once, repository, run, tools};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Floats and 64-bit ids are exact only without boxing.
const DEFINES: [&str; 3] = ["-DMRB_NO_BOXING", "-DMRB_INT64", "-DMRB_UTF8_STRING"];

/// The Ruby that the host has built in, in the order that it runs.
const LIBRARY: [&str; 7] = [
    "host/prelude.rb",
    "lib/flecs/coerce.rb",
    "lib/flecs/entity.rb",
    "lib/flecs/query.rb",
    "lib/flecs/loops.rb",
    "lib/flecs/world.rb",
    "lib/flecs/rl.rb",
];

/// Builds the host's parts, and gives the command that links them.
pub(super) fn link_command(platform: &Platform, options: &Options) -> Result<Command> {
    let source = mruby_source()?;
    let mruby = build_mruby(&source, platform, options)?;
    let raylib = raylib::build(platform, options)?;
    let rust = platform.rust_library(options)?;

    let objects = folder(repository("target/ruby-build").join(platform.name()))?;
    fs::write(objects.join("library.h"), library_header()?)?;
    let mut cc = platform.cc();
    cc.current_dir(&objects).args(["-c", "-I.", "-DMOTES_MRUBY", options.optimisation()]);
    cc.args(WARNINGS).args(DEFINES).arg("-isystem").arg(mruby.join("include"));
    cc.arg("-isystem").arg(source.join("include")).arg("-isystem").arg(raylib.headers);
    run(cc.args(["ext/flecs.c", "ext/rl.c", "host/main.c"].map(binding)))?;

    let mut link = platform.cc();
    link.args(files_in(&objects, "o")?).args(raylib.objects).arg(rust);
    link.arg(mruby.join("lib/libmruby.a"));
    Ok(link)
}

/// The library as C arrays.
fn library_header() -> Result<String> {
    let mut text = String::from("static const struct { const char *file, *code; } LIBRARY[] = {\n");
    for file in LIBRARY {
        write!(text, "{{\"<motes>/{file}\", \"")?;
        fs::read(binding(file))?.iter().try_for_each(|byte| write!(text, "\\{byte:o}"))?;
        text += "\"},\n";
    }
    Ok(text + "};\n")
}

fn build_mruby(source: &Path, platform: &Platform, options: &Options) -> Result<PathBuf> {
    let config = binding("host/build_config.rb");
    let [compiler, flag] = platform.compiler();
    let flags = format!("{flag} {} {}", options.optimisation(), DEFINES.join(" "));
    let name = format!("mruby-{}-{}", platform.name(), options.profile());
    let built = once(&name, &(fs::read_to_string(&config)? + &flags), |folder| {
        need("rake", "on Debian, install ruby")?;
        // mruby writes a lock file beside its configuration.
        fs::copy(&config, folder.join("config.rb"))?;
        let mut rake = platform.command("rake");
        rake.current_dir(source).env("MRUBY_CONFIG", folder.join("config.rb"));
        rake.env("MRUBY_BUILD_DIR", folder).env("INSTALL_DIR", folder.join("bin"));
        rake.env("MOTES_CC", compiler).env("MOTES_CFLAGS", &flags);
        let jobs = std::thread::available_parallelism()?.to_string();
        let log = fs::File::create(folder.join("build.log"))?;
        let status = rake.args(["--multitask", "--jobs", &jobs]).stdout(log).status()?;
        if status.success() { Ok(()) } else { Err("mruby did not build".into()) }
    })?;
    Ok(built.join(if let Platform::Web(_) = platform { "web" } else { "host" }))
}

/// Debian's compiled mruby drops two bits of each Float, so this takes its source package.
fn mruby_source() -> Result<PathBuf> {
    let source = tools()?.join("mruby");
    if !source.join("Rakefile").exists() {
        let advice = format!("unpack the source of mruby 3.1 as {}", source.display());
        need("apt-get", &advice)?;
        let download = once("mruby-download", "", download_source_package)
            .map_err(|error| format!("{error}; {advice}"))?;
        let archive = files_in(&download, "gz")?.into_iter().next().ok_or(advice)?;
        let mut tar = Command::new("tar");
        run(tar
            .arg("-xf")
            .arg(archive)
            .args(["--strip-components=1", "-C"])
            .arg(folder(source.clone())?))?;
    }
    Ok(source)
}

/// Asks the machine's own package sources, with lists that are kept apart from the machine's.
fn download_source_package(into: &Path) -> Result {
    let parts = folder(into.join("parts"))?;
    let configured = Path::new("/etc/apt/sources.list.d");
    let mut lists = [files_in(configured, "sources")?, files_in(configured, "list")?].concat();
    lists.extend(files_in(Path::new("/etc/apt"), "list")?);
    for list in lists {
        let mut text = String::new();
        for line in fs::read_to_string(&list)?.lines() {
            match line.strip_prefix("deb ") {
                Some(rest) => writeln!(text, "deb-src {rest}")?,
                None if line.starts_with("Types:") => text += "Types: deb-src\n",
                None => writeln!(text, "{line}")?,
            }
        }
        fs::write(parts.join(list.file_name().unwrap_or_default()), text)?;
    }
    folder(into.join("lists/partial"))?;
    let apt = |arguments: &[&str]| {
        let mut apt = Command::new("apt-get");
        apt.current_dir(into).args(["-qq", "-o", "Dir::Etc::SourceList=/dev/null"]);
        for (setting, name) in
            [("Etc::SourceParts", "parts"), ("State::Lists", "lists"), ("Cache", "")]
        {
            apt.arg("-o").arg(format!("Dir::{setting}={}", into.join(name).display()));
        }
        run(apt.args(arguments))
    };
    apt(&["update"])?;
    apt(&["source", "--download-only", "mruby"])
}
