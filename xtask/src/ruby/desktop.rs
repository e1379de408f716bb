//! `cargo xtask mruby`: the program that runs Ruby games on the desktop.

use super::{NATIVE_LINK, Platform, host};
use crate::tools::{self, Options, Result, folder, need, repository};

pub(crate) fn run(options: &Options) -> Result {
    need("cc", "on Debian, install gcc")?;
    let program = folder(repository("target/ruby"))?.join("motes-rb");
    let mut link = host::link_command(&Platform::Native, options)?;
    tools::run(link.args(NATIVE_LINK).arg("-s").arg("-o").arg(&program))?;
    println!("{}", program.display());
    Ok(())
}
