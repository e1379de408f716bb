//! Input that is too large or has no end.

use crate::Folder;
use std::io::Write;

#[test]
fn a_vast_file_is_refused_unread() {
    let folder = Folder::new().with("includer.flecs", "include vast.flecs");
    let file = std::fs::File::create(folder.0.path().join("vast.flecs")).unwrap();
    file.set_len((1 << 30) + 1).unwrap();
    for arguments in
        [&["check", "vast.flecs"][..], &["run", "includer.flecs"], &["diff", "vast.flecs", "b"]]
    {
        folder.run(arguments).failed(1, &["vast.flecs", "more than 1073741824 bytes"]);
    }
}

#[test]
#[cfg(unix)]
fn a_device_without_an_end_is_refused() {
    for arguments in [&["check", "/dev/zero"][..], &["shell", "--watch", "/dev/zero"]] {
        Folder::new().run(arguments).failed(1, &["/dev/zero", "more than 67108864 bytes"]);
    }
}

#[test]
fn a_piped_command_without_an_end_is_refused() {
    for (start, piece) in [("pwd\n", "x"), ("pwd\neval [", "(1),\n")] {
        let folder = Folder::new();
        let mut child = folder.command(&["shell"]).spawn().unwrap();
        let (mut stdin, pieces) = (child.stdin.take().unwrap(), piece.repeat(1000));
        stdin.write_all(start.as_bytes()).unwrap();
        while stdin.write_all(pieces.as_bytes()).is_ok() {}
        let output = child.wait_with_output().unwrap();
        let complaint = String::from_utf8(output.stderr).unwrap();
        assert!(complaint.contains("stdin:2: a command has at most"), "{complaint}");
        assert_eq!((output.status.code(), &*output.stdout), (Some(1), &b"\"#0\"\n"[..]));
    }
}

#[test]
fn a_game_that_never_answers_is_given_up() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = silent.local_addr().unwrap().port().to_string();
    let ran = Folder::new().run(&["shell", "--connect", &port, "-c", "pwd"]);
    ran.failed(1, &["did not answer in time"]);
}
