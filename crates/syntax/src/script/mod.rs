//! The script parser: entry points, lists of statements and recovery from errors.

mod definition;
mod expression;
mod statement;
mod string;

use std::sync::Arc;

use crate::cursor::{Cursor, Parsed, check_length, fail};
use crate::lexer::{Kind, Token};
use crate::tree::{Expr, ExprKind, List, Node, Stmt, Tree};
use crate::{Diagnostic, MAX_ERRORS, Span};

/// Parses a script. The tree lacks the statements that have errors, which come in source order.
pub fn parse_script(source: impl Into<Arc<str>>) -> (Tree, Vec<Diagnostic>) {
    let source = source.into();
    if let Err(error) = check_length(&source) {
        return (Tree::default(), vec![*error]);
    }
    let mut parser = Parser::new(&source);
    parser.tree.exprs.expect(&source, 4);
    parser.tree.items.expect(&source, 6);
    parser.tree.stmts.expect(&source, 12);
    parser.tree.entities.expect(&source, 32);
    let root = parser.statements(Kind::End);
    parser.tree.root = Some(root);
    parser.errors.sort_by_key(|error| error.span.start);
    (parser.tree, parser.errors)
}

/// Parses a text that is one expression and nothing else.
pub fn parse_expression(source: &str) -> Result<(Tree, Node<Expr>), Diagnostic> {
    parse_alone(source, |parser| parser.expression())
}

/// Parses a text that is one expression, or a pair `(a, b)` of them.
pub fn parse_id(source: &str) -> Result<(Tree, Node<Expr>), Diagnostic> {
    parse_alone(source, |parser| parser.pair_or_expression())
}

fn parse_alone(
    source: &str,
    parse: fn(&mut Parser) -> Parsed<Node<Expr>>,
) -> Result<(Tree, Node<Expr>), Diagnostic> {
    check_length(source).map_err(|error| *error)?;
    let source = Arc::from(source);
    let mut parser = Parser::new(&source);
    parser.breaks = Breaks::Ignored;
    parser.cursor.skip_newlines();
    let parsed = parse(&mut parser).and_then(|node| {
        parser.cursor.skip_newlines();
        parser.cursor.expect(Kind::End, "the end of the expression").map(|_| node)
    });
    match parser.errors.into_iter().next() {
        Some(error) => Err(error),
        None => Ok((parser.tree, parsed.map_err(|error| *error)?)),
    }
}

/// What a line break after an operand means.
#[derive(Clone, Copy, PartialEq)]
enum Breaks {
    EndValue,
    /// It ends the item, unless the next line can only continue it.
    EndItem,
    Ignored,
}

struct Parser<'s> {
    cursor: Cursor<'s>,
    tree: Tree,
    errors: Vec<Diagnostic>,
    breaks: Breaks,
    /// Where the latest block ended, to tell its `}` from that of a value.
    block_end: u32,
    /// Nothing more is worth reporting: there were too many errors, or the rest is unreadable.
    gave_up: bool,
}

impl<'s> Parser<'s> {
    fn new(source: &'s Arc<str>) -> Self {
        Self {
            cursor: Cursor::new(source),
            tree: Tree { source: source.clone(), ..Tree::default() },
            errors: Vec::new(),
            breaks: Breaks::EndValue,
            block_end: 0,
            gave_up: false,
        }
    }

    #[inline]
    fn add(&mut self, span: Span, kind: ExprKind) -> Node<Expr> {
        self.tree.exprs.add(Expr { span, kind })
    }

    /// Parses one level deeper, with its own rule for line breaks.
    #[inline]
    fn nested<T>(
        &mut self,
        breaks: Breaks,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.cursor.descend()?;
        let outer = std::mem::replace(&mut self.breaks, breaks);
        let parsed = parse(self)?;
        self.breaks = outer;
        self.cursor.depth -= 1;
        Ok(parsed)
    }

    /// Whether a `{` comes next, on this line or a later one. If so, moves to it.
    #[inline]
    fn at_block(&mut self) -> bool {
        let next = self.cursor.past_newlines(self.cursor.token);
        if next.kind == Kind::OpenBrace {
            self.cursor.token = next;
        }
        next.kind == Kind::OpenBrace
    }

    fn block(&mut self) -> Parsed<List<Stmt>> {
        self.braced(|parser| Ok(parser.statements(Kind::CloseBrace)))
    }

    #[inline]
    fn braced<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.at_block();
        let open = self.cursor.expect(Kind::OpenBrace, "`{`")?;
        let parsed = self.nested(Breaks::EndValue, inside)?;
        if self.cursor.at(Kind::End) {
            return fail(open, "this `{` is never closed");
        }
        self.block_end = self.cursor.expect(Kind::CloseBrace, "`}`")?.end;
        Ok(parsed)
    }

    #[inline]
    fn skip_separators(&mut self) {
        while matches!(self.cursor.token.kind, Kind::Newline | Kind::Semicolon) {
            self.cursor.token = self.cursor.peek();
        }
    }

    fn statements(&mut self, closer: Kind) -> List<Stmt> {
        let mark = self.tree.stmts.waiting.len();
        let mut in_list = false;
        loop {
            self.skip_separators();
            if self.cursor.at(closer) || self.cursor.at(Kind::End) {
                return self.tree.stmts.finish(mark);
            }
            let (first, depth) = (self.cursor.token, self.cursor.depth);
            let waiting = self.tree.stmts.waiting.len();
            let parsed = self.statement(in_list).and_then(|kind| {
                self.tree.stmts.waiting.push(Stmt { span: self.cursor.since(first.span), kind });
                in_list = self.is_listed(kind) && self.cursor.eat(Kind::Comma);
                if in_list { Ok(()) } else { self.end_statement() }
            });
            if let Err(error) = parsed {
                self.tree.stmts.waiting.truncate(waiting);
                (self.cursor.depth, self.breaks, in_list) = (depth, Breaks::EndValue, false);
                self.recover(first, *error);
            }
        }
    }

    /// Checks that what follows a statement may follow it.
    #[inline]
    fn end_statement(&self) -> Parsed<()> {
        let last = self.cursor.previous;
        let ends = match self.cursor.token.kind {
            Kind::Newline | Kind::Semicolon | Kind::CloseBrace | Kind::End => true,
            Kind::Name | Kind::Keyword | Kind::String => {
                matches!(last.kind, Kind::CloseParen | Kind::CloseBrace | Kind::CloseBracket)
            }
            Kind::OpenParen => matches!(last.kind, Kind::CloseBrace | Kind::CloseBracket),
            Kind::OpenBrace => last.span.end == self.block_end,
            _ => false,
        };
        if ends { Ok(()) } else { self.cursor.expected("a new line or `;` after the statement") }
    }

    /// Reports an error in the statement that starts at `first`, and moves to the next one.
    #[cold]
    fn recover(&mut self, first: Token, error: Diagnostic) {
        let past = error.span.start;
        if !self.gave_up {
            self.errors.push(error);
        }
        self.cursor.token = if self.gave_up || self.errors.len() >= MAX_ERRORS {
            let end = self.cursor.source.len();
            Token { kind: Kind::End, span: Span::new(end, end) }
        } else {
            self.statement_end(first, past)
        };
        self.gave_up |= self.cursor.at(Kind::End);
    }

    /// The first token from `past` on that ends the broken statement which starts at `first`.
    fn statement_end(&self, first: Token, past: u32) -> Token {
        let (mut braces, mut brackets) = (0usize, 0usize);
        let margin = self.indentation(first);
        let mut token = first;
        loop {
            let mut next = self.cursor.after(token);
            let may_end = braces == 0 && token.span.start >= past;
            match token.kind {
                Kind::End => return token,
                Kind::OpenBrace => braces += 1,
                Kind::CloseBrace if may_end && self.cursor.depth > 0 => return token,
                Kind::CloseBrace => braces = braces.saturating_sub(1),
                Kind::OpenParen | Kind::OpenBracket => brackets += 1,
                Kind::CloseParen | Kind::CloseBracket => brackets = brackets.saturating_sub(1),
                Kind::Semicolon if may_end && brackets == 0 => return token,
                Kind::Newline if may_end => {
                    // A bracket may have been left open: the layout tells where it should end.
                    next = self.cursor.past_newlines(next);
                    let continues = matches!(next.kind, Kind::CloseParen | Kind::CloseBracket)
                        || self.indentation(next) > margin;
                    let is_else = &self.cursor.source[next.span.range()] == "else";
                    if !is_else && (brackets == 0 || !continues) {
                        return token;
                    }
                }
                _ => {}
            }
            token = next;
        }
    }

    fn indentation(&self, token: Token) -> usize {
        let before = &self.cursor.source[..token.span.start as usize];
        let line = &before[before.rfind('\n').map_or(0, |at| at + 1)..];
        line.len() - line.trim_start().len()
    }
}
