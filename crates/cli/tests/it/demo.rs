use crate::Folder;

#[test]
fn the_battle_is_the_same_on_one_thread_and_on_two() {
    let run = |frames, threads| {
        let arguments = ["demo", "--frames", frames, "--threads", threads, "-c", "query Position"];
        Folder::new().run(&arguments).succeeded()
    };
    let alone = run("90", "1");
    // Each is megabytes long, which is too much to show.
    assert!(alone == run("90", "2"));
    assert!(alone != run("0", "1"));
}

#[test]
fn each_line_of_the_hint_works() {
    let ran = Folder::new().pipe(&["demo"], motes_demo::HINT.as_bytes());
    assert_eq!(ran.status, Some(0), "{ran:?}");
    assert_eq!(ran.stdout.lines().count(), motes_demo::HINT.lines().count());
    assert!(motes_demo::HINT.lines().all(|line| ran.stderr.contains(line)), "{ran:?}");
}

#[test]
fn the_number_of_threads_is_bounded() {
    for count in ["0", "1025", "many"] {
        Folder::new().run(&["demo", "--threads", count]).failed(2, &["--threads"]);
    }
}
