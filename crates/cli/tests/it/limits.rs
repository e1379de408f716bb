//! Input that is too large or has no end.

use crate::Folder;
use std::io::{BufRead, BufReader, Write};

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

#[test]
fn a_vast_answer_is_refused_unread() {
    let mock = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = mock.local_addr().unwrap().port().to_string();
    // The thread's result keeps the connection open.
    let game = std::thread::spawn(move || {
        let (mut stream, _) = mock.accept().unwrap();
        BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
        write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", (1 << 30) + 1).unwrap();
        stream
    });
    let ran = Folder::new().run(&["shell", "--connect", &port, "-c", "pwd"]);
    ran.failed(1, &["answer has more than 1073741824 bytes"]);
    game.join().unwrap();
}

#[test]
#[cfg(unix)]
fn the_prompt_forgets_its_oldest_lines() {
    let earlier: String = (0..5010).map(|number| format!("eval {number}\n")).collect();
    let folder = Folder::new().with("history", earlier);
    let mut terminal = crate::prompt::Terminal::open(&folder, &["shell"]);
    terminal.enter("pwd\r");
    assert_eq!(terminal.leave(), Some(0));
    let file = std::fs::read_to_string(folder.0.path().join("history")).unwrap();
    let kept: Vec<_> = file.lines().filter(|line| !line.starts_with('#')).collect();
    assert_eq!((kept.len(), kept[0], kept[kept.len() - 1]), (5000, "eval 11", "pwd"));
}

#[test]
#[cfg(unix)]
fn a_list_is_cut_on_a_terminal_only() {
    let folder = Folder::new().with("many.flecs", "crowd { for i in 0..101 { \"e$i\" {} } }");
    let list = |options: &[&str]| {
        let arguments = [&["shell", "many.flecs"], options].concat();
        crate::prompt::Terminal::open(&folder, &arguments).enter("ls crowd\r")
    };
    assert!(list(&[]).ends_with("... 1 more, 101 in all\n]"));
    assert!(list(&["--limit", "3"]).ends_with("... 98 more, 101 in all\n]"));
    assert_eq!(list(&["--limit", "0"]).matches("crowd.e").count(), 101);
    let piped = folder.pipe(&["shell", "many.flecs"], b"ls crowd\n").succeeded();
    assert_eq!(piped.matches("crowd.e").count(), 101);
}
