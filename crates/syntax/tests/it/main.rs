//! Text in, text out, through the public parsers.

mod command;
mod query;
mod script;

/// Random edits of valid texts: whatever comes of them, no parser panics or hangs.
#[test]
fn mangled_text_gets_errors_that_render() {
    let texts = [
        "using a.*\n@brief é\nprefab A : B(1, x: 2.5e3) { (R, \"t{i:*<4.2e}$j\"): [1..3] }",
        "template T : B, parent P { prop a: template R[] = [X]\n async { try { await f('x') } catch {} } }",
        "fn f(a: i32) -> v<i32> { const b = e?[(A, B)]\n match a { 1: new {}; _: `x\\n` } }",
        "[in] A(self|up B, $x.y || *), !{ $x ~= \"a\", and|K }; set ```a``` {'(', \"b\"}",
    ];
    let extras: Vec<char> = "{}()[]\"`'\\$<>.,:;|\n\r\t\u{1b}\u{feff}é漢 0x/*@".chars().collect();
    let mut state = 7u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    for round in 0..8000 {
        let mut chars: Vec<char> = texts[round % texts.len()].chars().collect();
        for _ in 0..=below(4) {
            let at = below(chars.len());
            match below(2) {
                0 => drop(chars.remove(at)),
                _ => chars.insert(at, extras[below(extras.len())]),
            }
        }
        let text: String = chars[..chars.len() - below(3) * below(20)].iter().collect();
        let mut errors = motes_syntax::parse_script(text.as_str()).1;
        errors.extend(motes_syntax::parse_id(&text).err());
        errors.extend(motes_syntax::query::parse(&text).err());
        errors
            .extend(motes_syntax::command::split(&text).into_iter().filter_map(|c| c.words.err()));
        for error in errors {
            let shown = error.render("f", &text);
            assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{shown:?}");
        }
    }
}
