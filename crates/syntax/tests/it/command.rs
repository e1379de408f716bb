use motes_syntax::command::split;

#[track_caller]
fn check(line: &str, expected: &str) {
    let commands = split(line).into_iter().map(|command| match command.words {
        Ok(words) => words.iter().map(|word| format!("<{}>", word.text)).collect(),
        Err(error) => format!("{}: {error}", command.text),
    });
    assert_eq!(commands.collect::<Vec<String>>().join(" / "), expected);
}

#[test]
fn words_and_commands() {
    check(" cd a ;; ls\n b;", "<cd><a> / <ls><b>");
    check(" ; ", "");
    check(r#"eval "a;\t\"" f(1, "x)") ```\n;```"#, "<eval><a;\t\"><f(1, \"x)\")><\\n;>");
    check("find it's; eval ')'", "<find><it's> / <eval><')'>");
}

#[test]
fn a_broken_command_ends_the_line() {
    check("ls; eval (1]; ls", "<ls> / eval (1]; ls: expected `)`, found `]`");
    check("a b)", "a b): this `)` closes nothing");
    check("a {b", "a {b: this `{` is never closed");
    check(r#"a "\q""#, r#"a "\q": unknown escape `\q`"#);
    check("a \"b", "a \"b: this quote is never closed");
    let nested = |depth| format!("{}{}", "(".repeat(depth), ")".repeat(depth));
    assert!(split(&nested(64))[0].words.is_ok());
    assert!(split(&nested(65))[0].words.is_err());
}
