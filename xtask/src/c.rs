//! `cargo xtask c`: the C API's headers, libraries and pkg-config file.

use crate::tools::{self, Options, Result};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

pub(crate) fn run(options: &Options) -> Result {
    for program in ["ar", "ld", "nm", "objcopy"] {
        tools::need(program, "it comes with GNU binutils")?;
    }
    let mut cargo = tools::cargo(&tools::repository("bindings/c"));
    cargo.args(["build", "--lib"]);
    tools::run(cargo.args((!options.is_debug).then_some("--release")))?;
    let target =
        env::var_os("CARGO_TARGET_DIR").map_or_else(|| tools::repository("target"), PathBuf::from);
    let built = target.join(options.profile());

    let prefix = tools::empty_folder(tools::repository("target/c"))?;
    let (include, lib) =
        (tools::folder(prefix.join("include"))?, tools::folder(prefix.join("lib"))?);
    for header in ["siecs.h", "motes.h"] {
        fs::copy(tools::repository("bindings/c/include").join(header), include.join(header))?;
    }
    fs::copy(built.join("libsiecs.so"), lib.join("libsiecs.so"))?;
    seal(&built.join("libsiecs.a"), &lib)?;
    fs::write(tools::folder(lib.join("pkgconfig"))?.join("siecs.pc"), pkg_config())?;
    eprintln!("Built {}", prefix.display());
    Ok(())
}

/// What a shared library exports.
pub(crate) fn symbols(library: &Path) -> Result<Vec<String>> {
    let listed = tools::output(Command::new("nm").args(["-D", "--defined-only"]).arg(library))?;
    Ok(listed.lines().filter_map(|line| Some(line.rsplit(' ').next()?.to_owned())).collect())
}

/// Makes an archive of one object that exports what the shared library does. Rust's own archive exports all of
/// its standard library too, which would clash with any other Rust library in a game.
fn seal(archive: &Path, lib: &Path) -> Result {
    let symbols = symbols(&lib.join("libsiecs.so"))?;
    let each = |flag| symbols.iter().flat_map(move |symbol| [flag, symbol.as_str()]);

    let object = lib.join("siecs.o");
    let mut ld = Command::new("ld");
    ld.args(["-r", "--gc-sections", "--force-group-allocation", "-S"]).args(each("-u"));
    tools::run(ld.arg(archive).arg("-o").arg(&object))?;
    tools::run(
        Command::new("objcopy")
            .args(["-R", ".llvmbc", "-R", ".llvmcmd"])
            .args(each("-G"))
            .arg(&object),
    )?;
    tools::run(Command::new("ar").arg("crs").arg(lib.join("libsiecs.a")).arg(&object))?;
    Ok(fs::remove_file(object)?)
}

/// Its paths start at the file itself, so the folder can be moved.
fn pkg_config() -> String {
    let version = env!("CARGO_PKG_VERSION");
    format!(
        "libdir=${{pcfiledir}}/..\n\
         includedir=${{pcfiledir}}/../../include\n\n\
         Name: siecs\n\
         Description: The C API of Motes, an entity component system\n\
         Version: {version}\n\
         Cflags: -I${{includedir}}\n\
         Libs: -L${{libdir}} -Wl,-rpath,${{libdir}} -lsiecs\n\
         Libs.private: -lm -lpthread -ldl\n"
    )
}
