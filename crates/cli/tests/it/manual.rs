//! The examples of `docs/shell.md` and `docs/editing.md`.

use crate::Folder;

const PAGE: &str = include_str!("../../../../docs/shell.md");
const EDITING: &str = include_str!("../../../../docs/editing.md");

pub(crate) fn blocks(page: &str, language: &str) -> Vec<String> {
    let opening = format!("\n```{language}\n");
    let page = page.replace("\r\n", "\n");
    let bodies = page.split(&opening).skip(1);
    bodies.map(|rest| rest.split("\n```\n").next().unwrap().to_owned()).collect()
}

/// The lines that are typed, and those that are printed.
pub(crate) fn split_transcript(transcript: &str) -> (String, String) {
    let (mut typed, mut shown) = (String::new(), String::new());
    for line in transcript.lines() {
        match line.split_once("$ ").filter(|(scope, _)| !scope.contains([' ', '`'])) {
            Some((_, command)) => typed += &format!("{command}\n"),
            None => shown += &format!("{line}\n"),
        }
    }
    (typed, shown)
}

#[test]
fn each_transcript_is_what_the_shell_prints() {
    [PAGE, EDITING].into_iter().for_each(check_transcripts);
}

fn check_transcripts(page: &str) {
    let folder = Folder::new().with("scene.flecs", &blocks(page, "flecs")[0]);
    let transcripts = blocks(page, "console");
    assert!(transcripts.len() >= 4);
    for transcript in transcripts {
        let (typed, shown) = split_transcript(&transcript);
        let ran = folder.pipe(&["shell", "scene.flecs"], typed.as_bytes());
        assert_eq!(ran.stdout + &ran.stderr, shown);
    }
}

#[test]
fn each_command_is_on_a_page() {
    let help = Folder::new().run(&["run", "-c", "help"]).succeeded();
    let docs = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs")).unwrap();
    let pages: String = docs.flat_map(|page| std::fs::read_to_string(page?.path())).collect();
    for command in serde_json::from_str::<Vec<serde_json::Value>>(&help).unwrap() {
        let name = command["name"].as_str().unwrap();
        let row = format!("| `{name}");
        assert!(pages.contains(&row), "{name}");
    }
}
