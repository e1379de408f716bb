use motes_syntax::query::{Item, Operand, Ref, RefKind, Term, Test, parse};

fn name(reference: &Ref) -> String {
    match &reference.kind {
        RefKind::Name(name) => name.clone(),
        RefKind::Variable(name) => format!("${name}"),
        other => format!("{other:?}"),
    }
}

fn term(term: &Term) -> String {
    let test = match &term.test {
        Test::Has { first, source, second } => {
            let mut parts: Vec<String> = source.entity.iter().map(name).collect();
            let flags = [(source.own, "self"), (source.up, "up"), (source.cascade, "cascade")];
            parts.extend(flags.iter().filter(|flag| flag.0).map(|flag| flag.1.to_owned()));
            parts.extend(source.relationship.iter().map(name));
            parts.extend(second.iter().map(|second| format!("> {}", name(&second.name))));
            format!("{}({})", name(&first.name), parts.join(" "))
        }
        Test::Compare { left, comparison, right } => match right {
            Operand::Ref(right) => format!("{} {comparison:?} {}", name(left), name(right)),
            Operand::Text(right) => format!("{} {comparison:?} {right:?}", name(left)),
        },
    };
    format!("{:?} {:?} {test}", term.access, term.operator)
        .replace("Default ", "")
        .replace("And ", "")
}

fn items(list: &[Item]) -> String {
    let shown = list.iter().map(|item| match item {
        Item::Term(one) => term(one),
        Item::Or(terms) => terms.iter().map(term).collect::<Vec<_>>().join(" || "),
        Item::Not(inner) => format!("!{{{}}}", items(inner)),
        Item::Scope(inner) => format!("{{{}}}", items(inner)),
    });
    shown.collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn check(query: &str, expected: &str) {
    assert_eq!(parse(query).map_or_else(|e| e.to_string(), |list| items(&list)), expected);
}

#[test]
fn terms() {
    check("A, [in] !B(e),\n?(R, *) // c", "A(), In Not B(e), Optional R(> Wildcard)");
    check("A(), A($x.y|self|up R, _)", "A(Nothing), A($x.y self up R > Any)");
    check("or|Kit, or, $x ~= \"!a\"", "OrFrom Kit(), or(), $x Contains \"!a\"");
    check("{A, !{B || $x != y}}", "{A(), !{B() || $x Unequal y}}");
    check("A, B, ", "A(), B()");
}

#[test]
fn several_targets_expand() {
    check("R($a, $b, $c)", "R($a > $b), R($b > $c)");
    check("(R, x || y) || B", "R(> x) || R(> y) || B()");
}

#[test]
fn refusals() {
    check("A\nB", "expected `,` between terms, found `B`");
    check("!A || B", "a term in `||` can't have another operator");
    check("R(a, b, c || d)", "the targets of one term can't mix `,` and `||`");
    check("a == $b", "the left side of a comparison must be a variable");
    check("A(desc)", "`desc` needs `cascade`");
    check(&"!{".repeat(100_000), "this is nested more than 200 deep");
    check(&"A, ".repeat(100_000), "a query has at most 1024 terms");
}
