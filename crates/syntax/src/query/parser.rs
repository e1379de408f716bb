//! The query parser.

use super::{
    Access, Comparison, Element, Item, MAX_TERMS, Operand, Operator, Ref, RefKind, Source, Term,
    Test,
};
use crate::Span;
use crate::cursor::{Cursor, Parsed, check_length, fail, unquote};
use crate::lexer::Kind;

pub(super) fn parse(source: &str) -> Parsed<Vec<Item>> {
    check_length(source)?;
    let mut parser = Parser { cursor: Cursor::new(source), terms: 0 };
    parser.cursor.skip_newlines();
    let items = parser.items()?;
    parser.cursor.expect(Kind::End, "`,` between terms")?;
    Ok(items)
}

struct Parser<'s> {
    cursor: Cursor<'s>,
    terms: usize,
}

/// The tests that one written term stands for, and what separated its targets.
struct Expanded {
    tests: Vec<Test>,
    separator: Option<Kind>,
}

impl Parser<'_> {
    fn bump(&mut self) -> Span {
        let span = self.cursor.bump();
        self.cursor.skip_newlines();
        span
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.cursor.at(kind);
        if found {
            self.bump();
        }
        found
    }

    fn expect(&mut self, kind: Kind, what: &str) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { self.cursor.expected(what) }
    }

    /// A parser that is one token further.
    fn ahead(&self) -> Self {
        let mut ahead = Self { ..*self };
        ahead.bump();
        ahead
    }

    fn items(&mut self) -> Parsed<Vec<Item>> {
        let mut items = Vec::new();
        loop {
            if self.cursor.at(Kind::Bang) && self.ahead().cursor.at(Kind::OpenBrace) {
                self.bump();
                items.push(Item::Not(self.scope()?));
            } else if self.cursor.at(Kind::OpenBrace) {
                items.push(Item::Scope(self.scope()?));
            } else {
                self.chain(&mut items)?;
            }
            if !self.eat(Kind::Comma) || self.cursor.at(Kind::End) {
                return Ok(items);
            }
        }
    }

    fn scope(&mut self) -> Parsed<Vec<Item>> {
        self.cursor.descend()?;
        self.bump();
        let items = self.items()?;
        self.expect(Kind::CloseBrace, "`,` or `}`")?;
        self.cursor.depth -= 1;
        Ok(items)
    }

    fn chain(&mut self, items: &mut Vec<Item>) -> Parsed<()> {
        let (mut terms, mut separator) = self.term()?;
        if !self.cursor.at(Kind::OrOr) && separator != Some(Kind::OrOr) {
            items.extend(terms.into_iter().map(Item::Term));
            return Ok(());
        }
        while separator != Some(Kind::Comma) && self.eat(Kind::OrOr) {
            let (more, between) = self.term()?;
            terms.extend(more);
            separator = between;
        }
        if separator == Some(Kind::Comma) {
            return fail(
                self.cursor.since(terms[0].span),
                "a chain of targets can't be part of `||`",
            );
        }
        if let Some(term) = terms.iter().find(|term| term.operator != Operator::And) {
            return fail(term.span, "a term in `||` can't have another operator");
        }
        items.push(Item::Or(terms));
        Ok(())
    }

    fn term(&mut self) -> Parsed<(Vec<Term>, Option<Kind>)> {
        let start = self.cursor.token.span;
        let access = self.access()?;
        let operator = self.operator();
        let Expanded { tests, separator } = match comparison(self.ahead().cursor.token.kind) {
            Some(_) if operator != Operator::And => {
                return fail(start, "a comparison can't have another operator");
            }
            Some(comparison) => {
                Expanded { tests: vec![self.compare(comparison)?], separator: None }
            }
            None => self.id()?,
        };
        let span = self.cursor.since(start);
        let terms = tests.into_iter().map(|test| Term { span, access, operator, test });
        Ok((terms.collect(), separator))
    }

    fn count_term(&mut self) -> Parsed<()> {
        self.terms += 1;
        if self.terms > MAX_TERMS {
            return fail(self.cursor.token.span, format!("a query has at most {MAX_TERMS} terms"));
        }
        Ok(())
    }

    fn access(&mut self) -> Parsed<Access> {
        if !self.eat(Kind::OpenBracket) {
            return Ok(Access::Default);
        }
        let access = match self.cursor.text() {
            "default" => Access::Default,
            "in" => Access::In,
            "out" => Access::Out,
            "inout" => Access::InOut,
            "none" => Access::None,
            "filter" => Access::Filter,
            _ => {
                return self.cursor.expected("`in`, `out`, `inout`, `none`, `filter` or `default`");
            }
        };
        self.bump();
        self.expect(Kind::CloseBracket, "`]`")?;
        Ok(access)
    }

    fn operator(&mut self) -> Operator {
        let operator = match self.cursor.text() {
            "!" => Operator::Not,
            "?" => Operator::Optional,
            _ if !self.ahead().cursor.at(Kind::Or) => return Operator::And,
            "and" => Operator::AndFrom,
            "or" => Operator::OrFrom,
            "not" => Operator::NotFrom,
            _ => return Operator::And,
        };
        if self.cursor.at(Kind::Name) {
            self.bump();
        }
        self.bump();
        operator
    }

    fn compare(&mut self, comparison: Comparison) -> Parsed<Test> {
        self.count_term()?;
        let left = self.reference()?;
        if !matches!(left.kind, RefKind::Variable(_)) {
            return fail(left.span, "the left side of a comparison must be a variable");
        }
        self.bump();
        let right = if self.cursor.at(Kind::String) {
            let span = self.bump();
            Operand::Text(unquote(&self.cursor.source[..span.end as usize], span.start as usize)?.0)
        } else if comparison == Comparison::Contains {
            return self.cursor.expected("a string after `~=`");
        } else {
            Operand::Ref(self.reference()?)
        };
        Ok(Test::Compare { left, comparison, right })
    }

    fn id(&mut self) -> Parsed<Expanded> {
        self.count_term()?;
        let is_pair = self.eat(Kind::OpenParen);
        let first = self.element()?;
        let mut source = Source::default();
        if is_pair {
            self.expect(Kind::Comma, "`,` between the elements of a pair")?;
            return self.targets(first, source);
        }
        if self.eat(Kind::OpenParen) {
            source = self.source()?;
            if self.eat(Kind::Comma) {
                return self.targets(first, source);
            }
            self.expect(Kind::CloseParen, "`,` or `)`")?;
        }
        Ok(Expanded { tests: vec![Test::Has { first, source, second: None }], separator: None })
    }

    fn targets(&mut self, first: Element, mut source: Source) -> Parsed<Expanded> {
        let mut expanded = Expanded { tests: Vec::new(), separator: None };
        loop {
            let target = self.element()?;
            let second = Some(target.clone());
            expanded.tests.push(Test::Has { first: first.clone(), source: source.clone(), second });
            let next = self.cursor.token;
            if !matches!(next.kind, Kind::Comma | Kind::OrOr) {
                return self.expect(Kind::CloseParen, "`)`").map(|()| expanded);
            }
            if *expanded.separator.get_or_insert(next.kind) != next.kind {
                return fail(next.span, "the targets of one term can't mix `,` and `||`");
            }
            if next.kind == Kind::Comma {
                source = Source { entity: Some(target.name), ..Source::default() };
            }
            self.bump();
            self.count_term()?;
        }
    }

    fn element(&mut self) -> Parsed<Element> {
        let name = self.reference()?;
        let only_self = self.eat(Kind::Or);
        if only_self {
            if !self.cursor.at_word("self") {
                return self.cursor.expected("`self`; the other flags belong to the source");
            }
            self.bump();
        }
        Ok(Element { name, only_self })
    }

    fn source(&mut self) -> Parsed<Source> {
        let start = self.cursor.token.span;
        let mut source = Source::default();
        if self.cursor.at(Kind::CloseParen) {
            source.entity = Some(Ref { span: start, kind: RefKind::Nothing });
            return Ok(source);
        }
        if flag(&mut source, self.cursor.text()).is_none() {
            source.entity = Some(self.reference()?);
            if !self.eat(Kind::Or) {
                return Ok(source);
            }
        }
        loop {
            match flag(&mut source, self.cursor.text()) {
                Some(flag) => *flag = true,
                None => return self.cursor.expected("`self`, `up`, `cascade` or `desc`"),
            }
            self.bump();
            if !self.eat(Kind::Or) {
                break;
            }
        }
        if source.descending && !source.cascade {
            return fail(self.cursor.since(start), "`desc` needs `cascade`");
        }
        if self.cursor.at(Kind::Name) {
            source.relationship = Some(self.reference()?);
        }
        Ok(source)
    }

    fn reference(&mut self) -> Parsed<Ref> {
        if !matches!(self.cursor.token.kind, Kind::Name | Kind::Keyword | Kind::Star) {
            return self.cursor.expected("a name, a variable or a wildcard");
        }
        let text = self.cursor.text();
        let span = self.bump();
        let kind = match (text, text.strip_prefix('$')) {
            ("*", _) => RefKind::Wildcard,
            ("_", _) => RefKind::Any,
            ("#0", _) => RefKind::Nothing,
            (_, None) => RefKind::Name(text.to_owned()),
            (_, Some(name)) if name.split('.').any(str::is_empty) => {
                return fail(span, "expected a variable, such as `$x` or `$x.child`");
            }
            (_, Some(name)) => RefKind::Variable(name.to_owned()),
        };
        Ok(Ref { span, kind })
    }
}

fn flag<'a>(source: &'a mut Source, word: &str) -> Option<&'a mut bool> {
    match word {
        "self" => Some(&mut source.own),
        "up" => Some(&mut source.up),
        "cascade" => Some(&mut source.cascade),
        "desc" => Some(&mut source.descending),
        _ => None,
    }
}

fn comparison(kind: Kind) -> Option<Comparison> {
    match kind {
        Kind::EqualsEquals => Some(Comparison::Equal),
        Kind::BangEquals => Some(Comparison::Unequal),
        Kind::TildeEquals => Some(Comparison::Contains),
        _ => None,
    }
}
