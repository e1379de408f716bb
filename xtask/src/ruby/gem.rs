//! `cargo xtask ruby`: a compiled gem, for the CRuby that is installed.

use super::{NATIVE_LINK, Platform, WARNINGS, binding, raylib};
use crate::tools::{
    self, Options, Result, empty_folder, files_in, folder, need, output, repository,
};
use std::fs;
use std::path::Path;
use std::process::Command;

pub(crate) fn run(options: &Options) -> Result {
    need("cc", "on Debian, install gcc")?;
    need("ruby", "on Debian, install ruby and ruby-dev")?;
    let headers = "puts RbConfig::CONFIG.values_at('rubyhdrdir', 'rubyarchhdrdir')";
    let headers = output(Command::new("ruby").args(["-e", headers]))?;
    if !headers.lines().any(|folder| Path::new(folder).join("ruby.h").exists()) {
        return Err("Ruby's headers are not installed; on Debian, install ruby-dev".into());
    }
    let raylib = raylib::build(&Platform::Native, options)?;
    let rust = Platform::Native.rust_library(options)?;

    let stage = empty_folder(repository("target/ruby-build/gem"))?;
    let mut copy = Command::new("cp");
    copy.arg("-R").args(["lib", "sig", "flecs.gemspec"].map(binding));
    tools::run(
        copy.args(["LICENSE-MIT", "LICENSE-APACHE", "docs/ruby.md"].map(repository)).arg(&stage),
    )?;
    for (name, objects) in [("flecs", vec![rust]), ("rl", raylib.objects)] {
        // Other extensions may have a raylib or a Rust library of their own.
        let exports = stage.join("exports");
        fs::write(&exports, format!("{{ global: Init_{name}_native; local: *; }};"))?;
        let mut cc = Platform::Native.cc();
        cc.args(["-shared", "-s", "-fno-plt", options.optimisation()]).args(WARNINGS);
        cc.args(headers.lines().flat_map(|folder| ["-isystem", folder]));
        cc.arg("-isystem").arg(&raylib.headers).arg(binding(&format!("ext/{name}.c")));
        cc.args(objects).args(NATIVE_LINK).args(["-Xlinker", "--version-script", "-Xlinker"]);
        tools::run(
            cc.arg(exports).arg("-o").arg(stage.join(format!("lib/flecs/{name}_native.so"))),
        )?;
    }

    let mut gem = Command::new("gem");
    gem.args(["build", "--silent", "flecs.gemspec"])
        .env("MOTES_VERSION", env!("CARGO_PKG_VERSION"));
    tools::run(gem.current_dir(&stage))?;
    let out = folder(repository("target/ruby"))?;
    files_in(&out, "gem")?.into_iter().try_for_each(fs::remove_file)?;
    for gem in files_in(&stage, "gem")? {
        let place = out.join(gem.strip_prefix(&stage)?);
        fs::rename(&gem, &place)?;
        println!("{}", place.display());
    }
    Ok(())
}
