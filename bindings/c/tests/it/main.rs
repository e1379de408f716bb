//! Compiles the programs in `tests/c` and the example against the libraries, and runs them.
//!
//! `CC` and `CXX` choose the compilers. The tests that are ignored need more than a C compiler.

#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::{env, fs};

static STATIC: LazyLock<PathBuf> = LazyLock::new(|| build_c("static", "tests/c", "libsiecs.a"));
static SHARED: LazyLock<PathBuf> = LazyLock::new(|| build_c("shared", "tests/c", "libsiecs.so"));

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Cargo puts the libraries beside this program.
fn library(name: &str) -> PathBuf {
    env::current_exe().unwrap().with_file_name(name)
}

fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("c").join(name);
    fs::create_dir_all(&folder).unwrap();
    folder
}

#[track_caller]
fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?}: {}\n{out}{err}", output.status);
    output
}

fn build(mut compiler: Command, name: &str, linked: &str) -> PathBuf {
    let program = scratch("programs").join(name);
    compiler.args(["-Wall", "-Wextra", "-Werror", "-I"]).arg(source("include"));
    succeed(compiler.arg(library(linked)).args(["-lm", "-lpthread", "-ldl", "-o"]).arg(&program));
    program
}

fn build_c(name: &str, folder: &str, linked: &str) -> PathBuf {
    let files = fs::read_dir(source(folder)).unwrap().map(|entry| entry.unwrap().path());
    let files: BTreeSet<_> = files.filter(|file| file.extension() == Some("c".as_ref())).collect();
    let mut compiler = Command::new(env::var_os("CC").unwrap_or("cc".into()));
    compiler.arg("-std=gnu11").args(files);
    build(compiler, name, linked)
}

fn run_all_cases(program: &Path, folder: &str) {
    for group in ["cases", "fatal"] {
        let output = succeed(Command::new(program).arg(group).current_dir(scratch(folder)));
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    }
}

#[test]
fn the_static_library_passes() {
    run_all_cases(&STATIC, "static");
}

#[test]
fn the_shared_library_passes() {
    run_all_cases(&SHARED, "shared");
}

mod limits {
    use super::{Command, SHARED, succeed};

    #[test]
    fn each_kind_of_id_runs_out_with_a_message() {
        succeed(Command::new(&*SHARED).arg("limits"));
    }
}

#[test]
fn the_server_answers_and_a_busy_port_is_a_warning() {
    let output = succeed(Command::new(&*SHARED).arg("server").current_dir(scratch("server")));
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(said.lines().count() == 1 && said.contains("warning: can't listen"), "{said}");
}

#[test]
fn the_example_plays_a_game() {
    let game = build_c("game", "../../examples/c", "libsiecs.so");
    let output = succeed(Command::new(game).arg("--demo").current_dir(source("../../examples/c")));
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(said.contains("You won"), "{said}");
}

#[test]
fn the_manuals_program_runs() {
    let page = fs::read_to_string(source("../../docs/c.md")).unwrap();
    let (program, _) = page.split_once("```c\n").unwrap().1.split_once("```").unwrap();
    let folder = scratch("manual");
    fs::write(folder.join("first.c"), program).unwrap();
    succeed(&mut Command::new(build_c("manual", folder.to_str().unwrap(), "libsiecs.so")));
}

#[test]
fn the_shared_library_exports_what_the_headers_declare() {
    let listed =
        succeed(Command::new("nm").args(["-D", "--defined-only"]).arg(library("libsiecs.so")));
    let listed = String::from_utf8_lossy(&listed.stdout);
    let exported: BTreeSet<_> = listed.lines().filter_map(|line| line.rsplit(' ').next()).collect();

    let expanded = succeed(Command::new("cc").args(["-E", "-P"]).arg(source("include/motes.h")));
    let expanded = String::from_utf8_lossy(&expanded.stdout);
    let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let words = expanded.split_inclusive(|letter| !is_name(letter));
    let functions = words.clone().filter_map(|word| word.strip_suffix('('));
    let functions = functions.filter(|name| name.starts_with("ecs_") || name.starts_with("motes_"));
    let variables = words.filter_map(|word| word.strip_suffix(';'));
    let variables =
        variables.filter(|name| name.starts_with("siecs_id") || name.starts_with("siecs_desc"));
    assert_eq!(exported, functions.chain(variables).collect());
}

#[test]
#[ignore = "needs a C++ compiler"]
fn the_headers_serve_cpp() {
    let mut compiler = Command::new(env::var_os("CXX").unwrap_or("c++".into()));
    compiler.arg("-std=c++17").arg(source("tests/headers.cpp"));
    succeed(&mut Command::new(build(compiler, "cpp", "libsiecs.so")));
}

#[test]
#[ignore = "needs valgrind"]
fn valgrind_finds_no_error_and_no_leak() {
    let mut valgrind = Command::new("valgrind");
    valgrind.arg(format!("--suppressions={}", source("tests/valgrind.supp").display()));
    valgrind.args(["-q", "--error-exitcode=1", "--leak-check=full"]).arg(&*SHARED).arg("cases");
    succeed(valgrind.current_dir(scratch("valgrind")));
}
