//! The limits that the tests of their own crates don't reach.

use motes::prelude::*;
use motes::script::{Naming, Source};
use motes::shell::{CommandSession, Console, SessionOptions, Style};
use motes::{Result, Type};

#[track_caller]
fn refused<T>(outcome: Result<T>, words: &str) {
    let error = outcome.err().expect("it was not refused").to_string();
    assert!(error.contains(words), "{error}");
}

fn run(code: String) -> Result<()> {
    World::new().run_script(&Source::new("scene", code))
}

/// A world with the script `scene`, and a function that runs a line in it.
fn shell(code: &str) -> impl FnMut(&str) -> Option<String> + use<> {
    let mut world = World::new();
    let session = world.open_session(&SessionOptions::default()).unwrap();
    world.add_script(&Source::new("scene", code), Naming::Stem).unwrap();
    move |line| world.run_line(session, line).errors.pop()
}

#[test]
fn a_function_has_few_parameters_and_a_format_is_narrow() {
    let function = |count| {
        let parameters: Vec<_> = (0..count).map(|at| format!("p{at}: i32")).collect();
        run(format!("fn f({}) -> i32 {{ 1 }}", parameters.join(", ")))
    };
    function(16).unwrap();
    refused(function(17), "at most 16 parameters");
    let format = |width| run(format!("const n = 1; const text = \"{{n:{width}}}\""));
    format(1024).unwrap();
    refused(format(2_000_000_000), "from 0 to 1024");
}

#[test]
fn a_vast_text_is_not_parsed() {
    let zeros = String::from_utf8(vec![0; (1 << 30) + 1]).unwrap();
    refused(World::new().evaluate(Entity::NULL, &zeros), "longer than 1073741824 bytes");
}

#[test]
fn a_vast_schema_or_descriptor_is_refused() -> Result<()> {
    let mut world = World::new();
    let doubled = (1..22).map(|at| format!("struct T{at}(a: T{0}, b: T{0})\n", at - 1));
    world.run_script(&Source::new(
        "types",
        format!("struct T0(a: u8)\n{}", String::from_iter(doubled)),
    ))?;
    let vast: &Type = world.declared_type(world.lookup("T21").unwrap()).unwrap();
    refused(motes::reflect::json::schema(&world, vast), "is over 4194304 bytes");
    let fields = format!("{{ {} }}", "u8 a; ".repeat(200_000));
    refused(motes::reflect::define_struct(&mut world, "Vast", &fields), "over 1048576 bytes");
    Ok(())
}

#[test]
fn a_deep_value_is_not_saved() -> Result<()> {
    #[derive(Component, Reflect, Clone)]
    struct Tree {
        branches: Vec<Tree>,
    }
    let mut world = World::new();
    world.spawn((0..200).fold(Tree { branches: vec![] }, |it, _| Tree { branches: vec![it] }))?;
    refused(world.save(), "nests more than 128 deep");
    Ok(())
}

#[test]
#[cfg(unix)]
fn a_save_without_an_end_is_refused() {
    refused(World::new().load_file("/dev/zero"), "more than 67108864 bytes");
}

#[test]
fn commands_refuse_too_many_frames_and_too_much_text() {
    let mut fails = shell(&format!("// {}", "x".repeat(10_000)));
    let edit = format!("script_replace_all scene x {}", "y".repeat(100_000));
    for (line, words) in [
        ("step 100001", "at most 100000 frames"),
        ("record 1000001", "at most 1000000 frames"),
        (&edit, "more than 67108864 bytes"),
    ] {
        let error = fails(line).unwrap();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn only_the_latest_versions_of_a_script_are_kept() {
    let mut fails = shell("// x");
    (0..40).for_each(|_| assert_eq!(fails("script_replace scene // ```// x```"), None));
    assert_eq!((0..40).take_while(|_| fails("script_undo scene").is_none()).count(), 32);
}

#[test]
fn a_history_and_a_console_forget_what_is_old() -> Result<()> {
    let mut world = World::new();
    let mut console = Console::open(&mut world)?;
    console.print(Style::Error, &"row\n".repeat(3000));
    assert_eq!(console.scrollback().len(), 2000);

    let long = format!("find {}", "x".repeat(9 << 20));
    (0..9).for_each(|_| _ = world.run_line(console.session(), &long));
    assert_eq!(world.get::<CommandSession>(console.session()).unwrap().history().len(), 7);
    Ok(())
}
