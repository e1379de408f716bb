use crate::{Console as Harbour, Random};
use motes_core::World;
use motes_shell::Key::{self, *};
use motes_shell::{Console, Layout, Style};

struct Screen(World, Console);

impl Screen {
    fn new() -> Self {
        let mut world = Harbour::new().world;
        let console = Console::open(&mut world).unwrap();
        Self(world, console)
    }

    /// Types a text, presses keys, and gives the line with `|` for the cursor.
    fn edit(&mut self, text: &str, keys: &[Key]) -> String {
        self.1.insert(text);
        keys.iter().for_each(|&key| _ = self.1.press(&mut self.0, key));
        let (before, after) = self.1.line().split_at(self.1.cursor());
        format!("{before}|{after}")
    }

    /// The rows of a screen, with `|` between them, and its cursor.
    fn shown(&mut self, height: usize) -> (String, (usize, usize)) {
        let screen = self.1.screen(&self.0, height);
        let rows: Vec<_> = screen.rows.iter().map(ToString::to_string).collect();
        (rows.join("|"), screen.cursor)
    }

    fn rows(&self) -> Vec<String> {
        self.1.scrollback().map(ToString::to_string).collect()
    }
}

#[test]
fn keys_edit_by_whole_characters_and_words() {
    let mut screen = Screen::new();
    assert_eq!(screen.edit("cat ae\u{301}z", &[Left, Backspace]), "cat a|z");
    assert_eq!(screen.edit("\u{8}", &[Home, WordRight, Right, Delete]), "cat |z");
    assert_eq!(screen.edit("\t", &[End, WordBackspace, WordLeft]), "|cat ");
    assert_eq!(screen.edit("a\tb\r\n\u{1b}", &[]), "a b\n|cat ");
    assert_eq!(screen.edit("", &[Cancel, Backspace, Delete, Left, Right]), "|");
}

#[test]
fn enter_runs_a_line_once_its_brackets_are_closed() {
    let mut screen = Screen::new();
    screen.edit("cd harbour", &[Enter]);
    assert_eq!(screen.edit("set tug Spot {x: 7,", &[Enter]), "set tug Spot {x: 7,\n|");
    screen.edit("y: 8}; get tug Tows", &[Enter]);
    let rows = [
        "$ cd harbour",
        "\"harbour\"",
        "harbour$ set tug Spot {x: 7,",
        "y: 8}; get tug Tows",
        r#"{"Spot": {"x": 7, "y": 8}}"#,
    ];
    assert_eq!(screen.rows()[..5], rows);
    assert_eq!(screen.1.scrollback().last().unwrap().spans().next().unwrap().0, Style::Error);
    screen.edit("rm script", &[Enter]);
    screen.edit("pwd", &[Enter]);
    assert_eq!(screen.rows().last().unwrap(), "\"#0\"");
}

#[test]
fn the_history_is_walked_by_what_was_typed() {
    let mut screen = Screen::new();
    ["cd roads", "pwd", "cd", "pwd"].iter().for_each(|line| _ = screen.edit(line, &[Enter]));
    assert_eq!(screen.edit("", &[Up, Up]), "cd|");
    assert_eq!(screen.edit("", &[Up, Up, Up]), "cd roads|");
    assert_eq!(screen.edit("", &[Down, Down, Down, Down]), "|");
    assert_eq!(screen.edit("c", &[Up, Up]), "cd roads|");
    assert_eq!(screen.edit("", &[Down, Down]), "c|");
}

#[test]
fn tab_extends_and_then_cycles() {
    let mut screen = Screen::new();
    assert_eq!(screen.edit("cat har", &[Tab, Tab]), "cat harbour.|");
    assert_eq!(screen.1.menu().0.candidates[1].label, "tug");
    assert_eq!(screen.edit("", &[Tab, Tab]), "cat harbour.tug|");
    assert_eq!(screen.1.menu().1, Some(1));
    assert_eq!(screen.edit(".m", &[Tab]), "cat harbour.tug.mast|");
    assert!(screen.1.menu().0.candidates.is_empty());
}

#[test]
fn any_keys_leave_the_cursor_in_the_line() {
    let (mut screen, mut random) = (Screen::new(), Random(3));
    let keys =
        [Enter, Tab, Tab, Up, Down, Left, Right, WordLeft, WordRight, Home, Backspace, Delete];
    for _ in 0..2000 {
        let text = random.pick(&["", "", "", "cat ", "h", "é", "\u{301}", "(", ")", "\u{9b}"]);
        assert!(!screen.edit(text, &[random.pick(&keys)]).contains('\u{9b}'));
    }
}

fn laid_out(width: usize, max_items: usize, type_path: &str, json: &str) -> String {
    let mut layout = Layout::default();
    (layout.width, layout.max_items) = (width, max_items);
    layout.rows(type_path, json).iter().map(|row| format!("{row}\n")).collect()
}

#[test]
fn json_is_broken_only_where_it_is_too_wide() {
    let json =
        r#"{"z":{"x":1.50,"y":18446744073709551615},"a":[1,22,3,4,5,6,7,8,9,10,11,12,13],"e":[]}"#;
    let expected = r#"{
  "z": {"x": 1.50, "y": 18446744073709551615},
  "a": [
    1,  22, 3,  4,  5,  6,  7,  8,  9,  10,
    11,
    ... 2 more, 13 in all
  ],
  "e": []
}
"#;
    assert_eq!(laid_out(46, 11, "T", json), expected);
    assert_eq!(laid_out(200, 13, "T", json).replace([' ', '\n'], ""), json);
    assert_eq!(laid_out(0, 9, "T", "\"\u{9b}\""), "\"\\u{9b}\"\n");
    let deep = "[".repeat(9000) + &"]".repeat(9000);
    assert_eq!(laid_out(80, 9, "T", &deep).replace([' ', '\n'], ""), deep);
}

#[test]
fn help_trees_and_code_read_as_text() {
    let mut screen = Screen::new();
    screen.1.layout.max_items = 2;
    screen.edit("help cd; tree harbour.tug; schema Spot; script_read scene", &[Enter]);
    let rows = [
        "cd [scope]       Changes the current scope",
        "  scope: entity  The new scope, instead of the root",
        "harbour.tug.mast",
        "  harbour.tug.mast.lamp",
        "struct Spot(x: f32, y: f32)",
        "   1  ",
        "   2  struct Spot(x: f32, y: f32)",
        "... 14 more, 16 in all",
    ];
    assert_eq!(screen.rows()[1..], rows);
}

#[test]
fn the_screen_wraps_scrolls_and_follows_the_cursor() {
    let mut screen = Screen::new();
    screen.1.layout.width = 6;
    assert_eq!(screen.shown(3), ("||$ ".into(), (2, 2)));
    screen.1.print(Style::Note, "one\nabcde港口\ntwo");
    assert_eq!(screen.shown(3).0, "港口|two|$ ");
    screen.1.scroll(isize::MAX);
    assert_eq!(screen.shown(3).0, "one|abcde|$ ");
    screen.1.scroll(-1);
    assert_eq!(screen.shown(3).0, "abcde|港口|$ ");
    screen.edit("abcd", &[PageDown]);
    assert_eq!(screen.shown(3), ("two|$ abcd|".into(), (2, 0)));
    screen.edit("efghijk", &[]);
    assert_eq!(screen.shown(2), ("efghij|k".into(), (1, 1)));
    screen.edit("", &[Home]);
    assert_eq!(screen.shown(2), ("$ abcd|efghij".into(), (0, 2)));
    screen.1.layout.width = 0;
    assert_eq!(screen.shown(0), ("a".into(), (0, 0)));
}

#[test]
fn the_screen_shows_the_page_of_candidates_with_the_selected_one() {
    let mut screen = Screen::new();
    screen.edit("new zz1; new zz2; new zz3", &[Enter]);
    screen.1.layout.width = 12;
    screen.edit("cat zz", &[Tab]);
    assert!(screen.shown(3).0.ends_with("|zz1  zz2|$ cat zz"));
    screen.edit("", &[Tab, Tab, Tab]);
    assert!(screen.shown(3).0.contains("|zz3|$ cat zz3"));
}

#[test]
fn an_error_in_every_frame_is_shown_once() {
    let mut screen = Screen::new();
    screen.1.catch_errors(&mut screen.0);
    let leak = || Err(motes_core::Error::new(motes_core::ErrorKind::Other, "a leak"));
    screen.0.system("Pump").run(leak).unwrap();
    for line in ["", "", " ", ""] {
        screen.edit(line, if line.is_empty() { &[] } else { &[Enter] });
        screen.0.progress(0.1);
        assert_eq!(screen.1.take_errors().len(), 1);
    }
    assert_eq!(screen.rows(), ["Pump: a leak", "$  ", "Pump: a leak"]);
}

#[test]
fn named_keys_edit_the_line_as_they_go_down() {
    use motes_script::input::KeyboardEvent;
    let mut screen = Screen::new();
    screen.edit("get tug Cargo", &[]);
    for (name, ctrl) in [("ArrowLeft", true), ("w", true), ("w", false), ("ArrowLeft", false)] {
        for down in [true, false] {
            let mut event = KeyboardEvent::new(name, down);
            event.ctrl = ctrl;
            screen.edit("", motes_shell::Key::of(&event).as_slice());
        }
    }
    assert_eq!(screen.edit("", &[]), "get| Cargo");
}
