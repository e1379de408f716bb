use motes_syntax::tree::{Entity, Expr, ExprKind, Item, List, Node, Part, Stmt, StmtKind, Tree};
use motes_syntax::{MAX_ERRORS, parse_expression, parse_script};

fn join<T>(nodes: &[T], between: &str, show: impl Fn(&T) -> String) -> String {
    nodes.iter().map(show).collect::<Vec<_>>().join(between)
}

fn items(tree: &Tree, list: List<Item>) -> String {
    join(&tree[list], ", ", |item| match item.key {
        Some(key) => format!("{}: {}", expr(tree, key), expr(tree, item.value)),
        None => expr(tree, item.value),
    })
}

/// The expression with its grouping made plain.
fn expr(tree: &Tree, node: Node<Expr>) -> String {
    match tree[node].kind {
        ExprKind::Integer(value) => value.to_string(),
        ExprKind::Float(value) => format!("{value:?}"),
        ExprKind::Negate(operand) => format!("neg({})", expr(tree, operand)),
        ExprKind::Chain(first, rest) => tree[rest].iter().fold(expr(tree, first), |left, next| {
            format!("({left} {} {})", next.operator.symbol(), expr(tree, next.value))
        }),
        ExprKind::Initializer(list) => format!("{{{}}}", items(tree, list)),
        ExprKind::Range(from, to) => format!("range({}, {})", expr(tree, from), expr(tree, to)),
        ExprKind::String(parts) => join(&tree[parts], "+", |part| match *part {
            Part::Text(text) => format!("{:?}", &tree[text]),
            Part::Value(value, None) => expr(tree, value),
            Part::Value(value, Some(format)) => {
                let format = tree[format];
                let [width, precision] = [format.width, format.precision]
                    .map(|count| count.map_or("-".to_owned(), |count| expr(tree, count)));
                format!("{}:{}{width}.{precision}", expr(tree, value), format.style.fill)
            }
        }),
        _ => tree[tree[node].span].to_owned(),
    }
}

fn entity(tree: &Tree, entity: &Entity) -> String {
    let part = |node: Option<_>| node.map_or("-".to_owned(), |node| expr(tree, node));
    let bases = join(&tree[entity.bases], "", |base| format!(":{}", &tree[*base]));
    let body = stmts(tree, &tree[entity.body]);
    format!(
        "{} {}{bases} {}[{body}]",
        part(entity.kind),
        part(entity.label),
        part(entity.arguments)
    )
}

fn stmts(tree: &Tree, list: &[Stmt]) -> String {
    join(list, "; ", |stmt| match stmt.kind {
        StmtKind::Entity(node) => entity(tree, &tree[node]),
        StmtKind::Component { id, value: None, .. } => format!("add {}", expr(tree, id)),
        StmtKind::Component { id, value: Some(value), .. } => {
            format!("set {} {}", expr(tree, id), expr(tree, value))
        }
        StmtKind::Equals { left, value } => format!("{} = {}", expr(tree, left), expr(tree, value)),
        StmtKind::Variable(node) => {
            let typed = if tree[node].ty.is_some() { "typed " } else { "" };
            format!("{typed}var {}", join(tree[node].value.as_slice(), "", |v| expr(tree, *v)))
        }
        StmtKind::Annotation { text, .. } | StmtKind::Include(text) => format!("<{}>", &tree[text]),
        other => format!("{other:?}").split(['(', ' ']).next().unwrap().to_owned(),
    })
}

#[track_caller]
fn check(source: &str, expected: &str) {
    let (tree, errors) = parse_script(source);
    let errors = join(&errors, "\n", |e| e.render("f", source).lines().next().unwrap().to_owned());
    assert_eq!(if errors.is_empty() { stmts(&tree, tree.root()) } else { errors }, expected);
}

#[track_caller]
fn check_value(source: &str, expected: &str) {
    let shown = parse_expression(source).map(|(tree, node)| expr(&tree, node));
    assert_eq!(shown.unwrap_or_else(|error| error.to_string()), expected);
}

#[test]
fn forms_are_told_apart() {
    check("Boat tug : A, B(1) { Docked }", "Boat tug:A:B {1}[add Docked]");
    check("tug : Boat\n{}", "- tug:Boat -[]");
    check("Size : other", "set Size other");
    check("\"a b\" : Boat", "- \"a b\":Boat -[]");
    check("Fuel(5); {}", "Fuel - {5}[]; - - -[]");
    check("S: {1} (R, t) T", "set S {1}; add (R, t); add T");
    check("tops[0]: {}; S = {w: 1}", "set tops[0] {}; S = {w: 1}");
    check("@brief it's // all\ninclude a/b // not this", "<it's // all>; <a/b>");
    check("\u{feff}étoile {\r\n\tv<a.b>\r\n}\r\n", "- étoile -[add v<a.b>]");
}

#[test]
fn older_spellings() {
    check("a, b,\nc\nd", "- a -[]; - b -[]; - c -[]; add d");
    check("tug = Size: {1}; b = 1, 2", "- tug -[set Size {1}]; b = {1, 2}");
    check("const a: b; const c = T: 1; prop d: T", "var b; typed var 1; typed var ");
    check("while {}; await {}; continue {}", "- while -[]; - await -[]; - continue -[]");
    check("while a {}; await f(); continue; async {}", "While; Await; Continue; Async");
}

#[test]
fn values() {
    check_value("1 + 2 * 3 - n-1 << 0x2 || a<b", "(((((1 + (2 * 3)) - n) - 1) << 2) || (a < b))");
    check_value("{1\n-2.5e-1\n+ 3, in: 0b11,}", "{1, (neg(0.25) + 3), in: 3}");
    check_value("[0..n]", "range(0, n)");
    check_value(r#""a\{$b.png {f("c")}}""#, r#""a{"+$b+".png "+f("c")+"}""#);
    check_value(r#""{d:*<w.2e}{d:.size}{d:e}""#, "d:*w.2+d: -.size+d: -.-");
    check_value("`a\r\nb`", r#""a\nb""#);
    check_value("1 2", "expected the end of the expression, found `2`");
    check_value("18446744073709551616", "this integer does not fit in 64 bits");
}

#[test]
fn each_broken_statement_is_reported() {
    check(
        "a {\n  Fuel: 3 Docked\n  Size: {1,, 2}\n}\nstruct P(x: f32\nb { c: \"d }\n}\n}",
        "f:2:11: expected a new line or `;` after the statement, found `Docked`\n\
         f:3:12: expected a value, found `,`\n\
         f:6:3: expected `,` or `)`, found `{`\n\
         f:8:1: expected a statement, found `}`",
    );
    check("a {\n b {\n", "f:2:4: this `{` is never closed");
    check("// a\rb {}", "f:1:5: a line must end with LF or CRLF, not with CR alone");
    check("a { /* b", "f:1:5: this comment is never closed with `*/`");
    assert_eq!(parse_script(")\n".repeat(500)).1.len(), MAX_ERRORS);
}

#[test]
fn an_error_shows_its_line() {
    let source = "a {}\n\tb: \u{1b}[2J\r\n";
    let shown = parse_script(source).1[0].render("f", source);
    let expected =
        "f:2:5: expected a value, found `\\u{1b}`\n  |\n2 |     b: \\u{1b}[2J\n  |        ^^^^^^";
    assert_eq!(shown, expected);
}

#[test]
fn nesting_is_limited_and_chains_are_not() {
    for opener in ["{", "a{", "(", "[", "-", "f(", "\"{", "new {x:", "match ", "a[", "1+("] {
        let errors = parse_script(format!("x: {}", opener.repeat(100_000))).1;
        assert!(!errors.is_empty(), "{opener}");
    }
    assert!(!parse_script(format!("x: a{}", "[0]".repeat(100_000))).1.is_empty());
    assert!(parse_script("a {".repeat(150) + &"}".repeat(150)).1.is_empty());
    assert!(parse_script(format!("x: 1{}", " + 1".repeat(100_000))).1.is_empty());
    assert!(parse_script(format!("if a {{}}{}", " else if a {}".repeat(100_000))).1.is_empty());
}

#[test]
fn a_suffix_deepens_all_that_it_follows() {
    let brackets = [("(", ")"), ("[", "]"), ("f(", ")"), ("a[(", ")]"), ("new { x: ", " }")];
    for (open, close) in brackets {
        let errors = |depth| {
            let closers = format!("{close}{}", "[0]".repeat(50)).repeat(depth);
            parse_script(format!("x: {}a{closers}\n", open.repeat(depth)).repeat(20)).1
        };
        assert_eq!(errors(3), [], "{open}");
        assert_eq!(errors(5)[0].message, "this is nested more than 200 deep", "{open}");
    }
    assert_eq!(parse_script("a[(b).c]: [d[0], e[(f, g)]]\n".repeat(300)).1, []);
}
