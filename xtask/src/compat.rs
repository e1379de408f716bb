//! `cargo xtask compat REVISION`: whether a program written against an earlier commit still builds and links.

use crate::tools::{self, Options, Result};
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

/// The crates that `motes` re-exports. The others are not for users.
const PROMISED: &[&str] =
    &["", "-core", "-reflect", "-remote", "-save", "-script", "-shell", "-stats"];

pub(crate) fn run(options: &Options) -> Result {
    let [revision] = &options.operands[..] else { return Err("it takes one revision".into()) };
    tools::need("cargo-semver-checks", "run `cargo install --locked cargo-semver-checks`")?;
    let (now, then) =
        (tools::repository(""), tools::empty_folder(tools::repository("target/compat/tree"))?);
    let mut resolve = Command::new("git");
    resolve.current_dir(&now).args(["rev-parse", "--verify", "--end-of-options"]).arg(revision);
    let commit = tools::output(&mut resolve)?;
    tools::run(
        Command::new("git").args(["clone", "-q", "--shared", "--no-checkout"]).args([&now, &then]),
    )?;
    tools::run(
        Command::new("git").current_dir(&then).args(["checkout", "-q", "--detach", &commit]),
    )?;

    let (old, new) = (c_interface(&then)?, c_interface(&now)?);
    let lost: Vec<_> = old.difference(&new).collect();
    lost.iter().for_each(|item| eprintln!("Gone from the C API, or changed: {item}"));

    let mut cargo = tools::cargo(&now);
    cargo
        .args(["semver-checks", "--all-features", "--release-type", "minor", "--baseline-root"])
        .arg(&then);
    tools::run(cargo.args(PROMISED.iter().map(|suffix| format!("--package=motes{suffix}"))))?;
    match lost.len() {
        0 => Ok(()),
        count => Err(format!("{count} parts of the C API are gone or changed").into()),
    }
}

/// The exported symbols, and the declarations and macros of the headers.
fn c_interface(tree: &Path) -> Result<BTreeSet<String>> {
    let target = tools::repository("target");
    tools::run(
        tools::cargo(tree)
            .args(["build", "-q", "--package", "motes-c", "--target-dir"])
            .arg(&target),
    )?;
    let symbols = crate::c::symbols(&target.join("debug/libsiecs.so"))?;
    let mut preprocess = Command::new("cc");
    preprocess.args(["-E", "-P", "-dD"]).arg(tree.join("bindings/c/include/motes.h"));
    let declared = declarations(&tools::output(&mut preprocess)?);
    Ok(symbols.iter().map(|it| format!("the symbol {it}")).chain(declared).collect())
}

/// Cuts preprocessed C into what must each stay as it is. An enum may gain constants at its end, so each constant
/// stands with its place; a struct stays whole, since callers allocate it.
fn declarations(source: &str) -> Vec<String> {
    let (macros, code): (Vec<_>, Vec<_>) = source.lines().partition(|line| line.starts_with('#'));
    let (code, mut depth) = (code.join(" "), 0);
    let statements = code.split(|letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        letter == ';' && depth == 0
    });
    let mut found = Vec::new();
    for statement in statements.chain(macros) {
        let statement = statement.split_whitespace().collect::<Vec<_>>().join(" ");
        let is_enum = statement.starts_with("typedef enum") || statement.starts_with("enum");
        match statement.split(['{', '}']).collect::<Vec<_>>()[..] {
            [head, body, name] if is_enum => {
                let constants =
                    body.split(',').map(str::trim).filter(|it| !it.is_empty()).enumerate();
                found.extend(constants.map(|(at, it)| format!("{head}{{ {at}: {it} }}{name}")));
            }
            _ => found.push(statement),
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::declarations;

    fn keeps(old: &str, new: &str) -> bool {
        declarations(old).iter().all(|item| declarations(new).contains(item))
    }

    #[test]
    fn additions_pass_and_changes_do_not() {
        let old =
            "#define N 1\ntypedef enum { A, B } e;\ntypedef struct { int a; } s;\nint f(s *it);";
        assert!(keeps(old, &format!("{}\nvoid g(void);", old.replace("B }", "B,\n C, }"))));
        for (from, to) in
            [("N 1", "N 2"), ("A, B", "B, A"), ("int a;", "int a; int b;"), ("int f", "long f")]
        {
            assert!(!keeps(old, &old.replace(from, to)), "{to}");
        }
    }
}
