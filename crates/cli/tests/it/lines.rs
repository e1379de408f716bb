use crate::Folder;
use std::io::Write;

#[test]
fn run_prints_each_value_and_stops_at_the_first_failure() {
    let lines =
        ["-c", "cd bay; get wreck Depth", "-c", "rm wreck; ls; cat wreck; pwd", "-c", "pwd"];
    let ran = Folder::new().run(&[&["run", "scene.flecs"], &lines[..]].concat());
    assert_eq!(ran.failed(1, &["'wreck'"]), "\"bay\"\n{\"Depth\":{\"m\":12}}\n[]\n");
}

#[test]
fn a_line_may_start_with_a_hyphen() {
    Folder::new().run(&["run", "-c", "--frob"]).failed(1, &["unknown command '--frob'"]);
}

#[test]
fn shell_reads_piped_lines_as_run_takes_them() {
    let pipe = |input: &[u8]| Folder::new().pipe(&["shell", "scene.flecs"], input);
    assert_eq!(
        pipe("\u{feff}cd bay\r\n\r\nls".as_bytes()).succeeded(),
        "\"bay\"\n[\"bay.wreck\"]\n"
    );
    assert_eq!(pipe(b"pwd\nquit\nfrob\n").succeeded(), "\"#0\"\n");
    assert_eq!(pipe(b"rm script\npwd\n").succeeded(), "\"#0\"\n");
    assert_eq!(pipe(b"pwd\nfrob\npwd\n").failed(1, &["frob"]), "\"#0\"\n");
    assert_eq!(pipe(b"new\rpwd\r").failed(1, &["stdin:1: ", "CR alone"]), "");
    assert_eq!(pipe(b"pwd\nnew caf\xe9\n").failed(1, &["stdin:2: ", "UTF-8"]), "\"#0\"\n");
}

#[test]
fn control_characters_never_come_out_raw() {
    let name = "a\u{1b}c\u{7}\u{7f}\u{9b}\u{202e}\rz";
    let (folder, new) = (Folder::new(), format!("new ```{name}```"));
    let twice = folder.run(&["run", "-c", &new, "-c", &new]);
    assert_eq!(serde_json::from_str::<String>(&twice.stdout).unwrap(), name);
    for ran in [twice, folder.run(&["check", name]), folder.run(&[name])] {
        let is_plain = |c: char| c == '\n' || c == ' ' || c.is_ascii_graphic();
        assert!(!ran.stderr.is_empty());
        assert!(ran.stdout.chars().chain(ran.stderr.chars()).all(is_plain), "{ran:?}");
    }
}

#[test]
fn a_closed_stdout_ends_it_quietly() {
    let folder = Folder::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut child = folder.command(&["shell"]).stdout(writer).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"help\nhelp\n").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &[][..]));
}

#[test]
fn piped_lines_are_joined_while_a_bracket_is_open() {
    let pipe = |input: &str| Folder::new().pipe(&["shell", "scene.flecs"], input.as_bytes());
    let written = pipe("script_write s ```a {}\r\n\r\nb {}\r\n```\r\nls b\r\n").succeeded();
    assert_eq!(written, "\"s\"\n[]\n");
    assert_eq!(pipe("pwd\neval (1\npwd\n").failed(1, &["never closed"]), "\"#0\"\n");
}

#[test]
fn completions_name_the_commands_and_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Folder::new().run(&["completions", shell]).succeeded();
        assert!(["demo", "connect", "frames"].iter().all(|word| script.contains(word)), "{shell}");
    }
    Folder::new().run(&["completions", "frob"]).failed(2, &["bash"]);
}
