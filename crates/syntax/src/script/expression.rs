//! Expressions.

use super::{Breaks, Parser};
use crate::Span;
use crate::cursor::{Parsed, fail, unquote};
use crate::lexer::{Kind, Token};
use crate::tree::{Expr, ExprKind, Item, List, Node, Operand, Operator};

impl Parser<'_> {
    /// The right side of a statement. It may be awaited, and its bracket may be on the next line.
    #[inline]
    pub(super) fn value(&mut self) -> Parsed<Node<Expr>> {
        if self.cursor.at_word("await") && self.cursor.peek().kind == Kind::Name {
            let start = self.cursor.bump();
            let call = self.expression()?;
            return Ok(self.add(self.cursor.since(start), ExprKind::Await(call)));
        }
        let next = self.cursor.past_newlines(self.cursor.token);
        if matches!(next.kind, Kind::OpenBrace | Kind::OpenBracket) {
            self.cursor.token = next;
        }
        self.expression()
    }

    #[inline]
    pub(super) fn expression(&mut self) -> Parsed<Node<Expr>> {
        self.operand_above(0)
    }

    /// An expression whose operators all bind tighter than `binding`.
    #[inline]
    fn operand_above(&mut self, binding: u8) -> Parsed<Node<Expr>> {
        let first = self.unary()?;
        if self.operator_above(binding).is_some() { self.chain(first, binding) } else { Ok(first) }
    }

    fn chain(&mut self, first: Node<Expr>, binding: u8) -> Parsed<Node<Expr>> {
        let mark = self.tree.operands.waiting.len();
        while let Some(operator) = self.operator_above(binding) {
            let span = self.cursor.bump();
            self.cursor.skip_newlines();
            let value = self.nested(self.breaks, |p| p.operand_above(operator.binding()))?;
            self.tree.operands.waiting.push(Operand { operator, span, value });
        }
        let operands = self.tree.operands.finish(mark);
        Ok(self.add(self.cursor.since(self.tree[first].span), ExprKind::Chain(first, operands)))
    }

    /// Moves to the next operator, if one follows that binds tighter than `binding`.
    #[inline]
    fn operator_above(&mut self, binding: u8) -> Option<Operator> {
        let mut token = self.cursor.token;
        if token.kind == Kind::Newline && self.breaks != Breaks::EndValue {
            token = self.cursor.past_newlines(token);
            if token.kind == Kind::Minus && self.breaks == Breaks::EndItem {
                return None;
            }
        }
        let operator = operator(token.kind).filter(|operator| operator.binding() > binding)?;
        self.cursor.token = token;
        Some(operator)
    }

    fn unary(&mut self) -> Parsed<Node<Expr>> {
        let make = match self.cursor.token.kind {
            Kind::Bang => ExprKind::Not,
            Kind::Minus => ExprKind::Negate,
            _ => {
                let around = self.begin_operand();
                let primary = self.primary()?;
                return self.postfix(primary, around);
            }
        };
        let start = self.cursor.bump();
        let operand = self.nested(self.breaks, Self::unary)?;
        Ok(self.add(self.cursor.since(start), make(operand)))
    }

    /// Returns how deep the expression around it has gone so far.
    #[inline]
    fn begin_operand(&mut self) -> usize {
        std::mem::replace(&mut self.cursor.deepest, self.cursor.depth)
    }

    /// Ends an operand. Each suffix puts all that stands before it one level deeper.
    #[inline]
    fn postfix(&mut self, mut node: Node<Expr>, around: usize) -> Parsed<Node<Expr>> {
        loop {
            let wrapped = self.cursor.deepest + 1;
            let kind = match self.cursor.token.kind {
                Kind::Dot => {
                    self.cursor.bump();
                    if !matches!(self.cursor.token.kind, Kind::Name | Kind::Keyword) {
                        return self.cursor.expected("the name of a member");
                    }
                    ExprKind::Member(node, self.cursor.bump())
                }
                // Only names are called, so that a pair can follow a value on its line.
                Kind::OpenParen if self.cursor.previous.kind == Kind::Name => {
                    ExprKind::Call(node, self.items(Kind::CloseParen)?)
                }
                Kind::OpenBracket => ExprKind::Index(node, self.subscript()?),
                Kind::Question => {
                    self.cursor.bump();
                    ExprKind::Has(node, self.subscript()?)
                }
                _ => break,
            };
            node = self.add(self.cursor.since(self.tree[node].span), kind);
            self.cursor.reach(wrapped)?;
        }
        self.cursor.deepest = self.cursor.deepest.max(around);
        Ok(node)
    }

    pub(super) fn index(&mut self, of: Node<Expr>) -> Parsed<Node<Expr>> {
        let index = self.subscript()?;
        Ok(self.add(self.cursor.since(self.tree[of].span), ExprKind::Index(of, index)))
    }

    fn subscript(&mut self) -> Parsed<Node<Expr>> {
        self.cursor.expect(Kind::OpenBracket, "`[`")?;
        let index = self.enclosed(Self::pair_or_expression)?;
        self.cursor.expect(Kind::CloseBracket, "`]`")?;
        Ok(index)
    }

    /// Parses between brackets that hold one expression, where line breaks mean nothing.
    pub(super) fn enclosed(
        &mut self,
        parse: fn(&mut Self) -> Parsed<Node<Expr>>,
    ) -> Parsed<Node<Expr>> {
        self.cursor.skip_newlines();
        let node = self.nested(Breaks::Ignored, parse)?;
        self.cursor.skip_newlines();
        Ok(node)
    }

    pub(super) fn pair_or_expression(&mut self) -> Parsed<Node<Expr>> {
        if !self.cursor.at(Kind::OpenParen) {
            return self.expression();
        }
        let (start, around) = (self.cursor.bump(), self.begin_operand());
        let first = self.enclosed(Self::expression)?;
        if self.cursor.eat(Kind::Comma) {
            let second = self.enclosed(Self::expression)?;
            self.cursor.expect(Kind::CloseParen, "`)` after the pair")?;
            self.cursor.deepest = self.cursor.deepest.max(around);
            return Ok(self.add(self.cursor.since(start), ExprKind::Pair(first, second)));
        }
        self.cursor.expect(Kind::CloseParen, "`)`")?;
        let group = self.add(self.cursor.since(start), ExprKind::Group(first));
        let operand = self.postfix(group, around)?;
        if self.operator_above(0).is_some() { self.chain(operand, 0) } else { Ok(operand) }
    }

    #[inline]
    fn primary(&mut self) -> Parsed<Node<Expr>> {
        let start = self.cursor.token.span;
        let first = self.cursor.token.kind;
        let kind = match first {
            Kind::Number => number(self.cursor.text(), self.cursor.bump())?,
            Kind::Name => {
                self.cursor.bump();
                ExprKind::Name
            }
            Kind::String => return self.string(),
            Kind::Char => self.character()?,
            Kind::OpenBrace => ExprKind::Initializer(self.items(Kind::CloseBrace)?),
            Kind::OpenBracket => self.collection()?,
            Kind::OpenParen => {
                self.cursor.bump();
                let inner = self.enclosed(Self::expression)?;
                self.cursor.expect(Kind::CloseParen, "`)`")?;
                ExprKind::Group(inner)
            }
            _ if self.cursor.eat_word("match") => self.nested(Breaks::EndValue, Self::cases)?,
            _ if self.cursor.eat_word("new") => {
                let entity = self.nested(Breaks::EndValue, Self::new_entity)?;
                ExprKind::New(entity)
            }
            _ => return self.cursor.expected("a value"),
        };
        Ok(self.add(self.cursor.since(start), kind))
    }

    fn character(&mut self) -> Parsed<ExprKind> {
        let span = self.cursor.bump();
        let (text, _) = unquote(&self.cursor.source[..span.end as usize], span.start as usize)?;
        match text.parse() {
            Ok(c) => Ok(ExprKind::Char(c)),
            Err(_) => fail(span, "single quotes hold one character; a string takes `\"`"),
        }
    }

    fn collection(&mut self) -> Parsed<ExprKind> {
        let items = self.items_until(|kind| matches!(kind, Kind::CloseBracket | Kind::DotDot))?;
        let kind = match self.tree[items] {
            [Item { key: None, value, .. }] if self.cursor.eat(Kind::DotDot) => {
                ExprKind::Range(value, self.enclosed(Self::expression)?)
            }
            _ => ExprKind::Collection(items),
        };
        self.cursor.expect(Kind::CloseBracket, "`]`")?;
        Ok(kind)
    }

    /// The items from the present opening bracket to `closer`.
    pub(super) fn items(&mut self, closer: Kind) -> Parsed<List<Item>> {
        let items = self.items_until(|kind| kind == closer)?;
        self.cursor.bump();
        Ok(items)
    }

    #[inline]
    fn items_until(&mut self, ends: impl Fn(Kind) -> bool) -> Parsed<List<Item>> {
        let open = self.cursor.token;
        let closer = match open.kind {
            Kind::OpenBrace => Kind::CloseBrace,
            Kind::OpenParen => Kind::CloseParen,
            _ => Kind::CloseBracket,
        };
        self.cursor.bump();
        self.cursor.skip_newlines();
        let mark = self.tree.items.waiting.len();
        while !ends(self.cursor.token.kind) {
            if self.cursor.at(Kind::End) {
                return fail(
                    open.span,
                    format!("this `{}` is never closed", &self.tree[open.span]),
                );
            }
            if self.lone_number(closer)? {
                continue;
            }
            let item = self.nested(Breaks::EndItem, Self::item)?;
            self.tree.items.waiting.push(item);
            if !ends(self.cursor.token.kind) {
                self.end_item(closer)?;
            }
        }
        Ok(self.tree.items.finish(mark))
    }

    /// Takes the commonest of items: a number with a comma or a `}` right behind it.
    #[inline]
    fn lone_number(&mut self, closer: Kind) -> Parsed<bool> {
        let Token { kind, span } = self.cursor.token;
        let after = Span { start: span.end, end: span.end + 1 };
        let follower = match (kind, self.cursor.source.as_bytes().get(span.end as usize)) {
            (Kind::Number, Some(b',')) => Token { kind: Kind::Comma, span: after },
            (Kind::Number, Some(b'}')) if closer == Kind::CloseBrace => {
                Token { kind: Kind::CloseBrace, span: after }
            }
            _ => return Ok(false),
        };
        let value = self.add(span, number(self.cursor.text(), span)?);
        self.tree.items.waiting.push(Item { key: None, update: None, value });
        (self.cursor.previous, self.cursor.token) = match follower.kind {
            Kind::Comma => (follower, self.cursor.past_newlines(self.cursor.after(follower))),
            _ => (Token { kind, span }, follower),
        };
        Ok(true)
    }

    /// Takes the comma or line break after an item, unless `closer` follows at once.
    #[inline]
    pub(super) fn end_item(&mut self, closer: Kind) -> Parsed<()> {
        let new_line = self.cursor.at(Kind::Newline);
        self.cursor.skip_newlines();
        if self.comma() || new_line || self.cursor.at(closer) {
            return Ok(());
        }
        self.cursor.expected(match closer {
            Kind::CloseBrace => "`,` or `}`",
            Kind::CloseParen => "`,` or `)`",
            _ => "`,` or `]`",
        })
    }

    #[inline]
    fn item(&mut self) -> Parsed<Item> {
        let first = if self.cursor.at(Kind::Keyword) && self.cursor.peek().kind == Kind::Colon {
            let span = self.cursor.bump();
            self.add(span, ExprKind::Name)
        } else {
            self.expression()?
        };
        let update = match self.cursor.token.kind {
            Kind::Colon => None,
            Kind::PlusEquals => Some(Operator::Add),
            Kind::StarEquals => Some(Operator::Multiply),
            _ => return Ok(Item { key: None, update: None, value: first }),
        };
        self.cursor.bump();
        self.cursor.skip_newlines();
        Ok(Item { key: Some(first), update, value: self.expression()? })
    }

    fn cases(&mut self) -> Parsed<ExprKind> {
        let input = self.expression()?;
        self.at_block();
        self.cursor.expect(Kind::OpenBrace, "`{` and the cases")?;
        self.skip_separators();
        let mark = self.tree.items.waiting.len();
        while !self.cursor.eat(Kind::CloseBrace) {
            let key = Some(self.expression()?);
            self.cursor.expect(Kind::Colon, "`:` and the case's value")?;
            self.cursor.skip_newlines();
            let value = self.expression()?;
            self.tree.items.waiting.push(Item { key, update: None, value });
            if !matches!(self.cursor.token.kind, Kind::Newline | Kind::Semicolon | Kind::CloseBrace)
            {
                return self.cursor.expected("a new line, `;` or `}` after the case");
            }
            self.skip_separators();
        }
        Ok(ExprKind::Match(input, self.tree.items.finish(mark)))
    }
}

#[inline]
fn operator(kind: Kind) -> Option<Operator> {
    Some(match kind {
        Kind::Star => Operator::Multiply,
        Kind::Slash => Operator::Divide,
        Kind::Percent => Operator::Remainder,
        Kind::Plus => Operator::Add,
        Kind::Minus => Operator::Subtract,
        Kind::ShiftLeft => Operator::ShiftLeft,
        Kind::ShiftRight => Operator::ShiftRight,
        Kind::Less => Operator::Less,
        Kind::LessEquals => Operator::AtMost,
        Kind::Greater => Operator::Greater,
        Kind::GreaterEquals => Operator::AtLeast,
        Kind::EqualsEquals => Operator::Equal,
        Kind::BangEquals => Operator::Unequal,
        Kind::And => Operator::BitAnd,
        Kind::Or => Operator::BitOr,
        Kind::AndAnd => Operator::And,
        Kind::OrOr => Operator::Or,
        _ => return None,
    })
}

#[inline]
pub(super) fn number(text: &str, span: Span) -> Parsed<ExprKind> {
    if let Ok(integer) = text.parse() {
        return Ok(ExprKind::Integer(integer));
    }
    match text.parse::<f64>() {
        Ok(float) if float.abs() < 1e19 => Ok(ExprKind::Float(float)),
        _ => rare_number(text, span),
    }
}

#[inline(never)]
fn rare_number(text: &str, span: Span) -> Parsed<ExprKind> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        _ => (text, 10),
    };
    if let Ok(integer) = u64::from_str_radix(digits, radix) {
        return Ok(ExprKind::Integer(integer));
    }
    let is_integer = !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix));
    match text.parse::<f64>() {
        _ if is_integer => fail(span, "this integer does not fit in 64 bits"),
        Ok(float) if float.is_finite() => Ok(ExprKind::Float(float)),
        Ok(_) => fail(span, "this number is too large for an f64"),
        Err(_) => fail(span, format!("`{}` is not a number", &text[..text.len().min(40)])),
    }
}
