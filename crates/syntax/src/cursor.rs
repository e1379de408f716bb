//! A position among the tokens of a source, shared by the script and query parsers.

use crate::lexer::{Kind, Token, char_at, escaped, lex};
use crate::{Diagnostic, MAX_DEPTH, MAX_SOURCE_BYTES, Span};

/// The error is boxed to keep results in registers.
pub(crate) type Parsed<T> = Result<T, Box<Diagnostic>>;

#[cold]
pub(crate) fn fail<T>(span: Span, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(Diagnostic::new(span, message)))
}

pub(crate) fn check_length(source: &str) -> Parsed<()> {
    if source.len() > MAX_SOURCE_BYTES {
        return fail(Span::default(), format!("the text is longer than {MAX_SOURCE_BYTES} bytes"));
    }
    Ok(())
}

/// The character that the escape at `at` stands for. Every escape is two bytes long.
pub(crate) fn escape_at(source: &str, at: usize) -> Parsed<char> {
    match source[at + 1..].chars().next() {
        None | Some('\n' | '\r') => fail(Span::new(at, at + 1), "nothing follows this `\\`"),
        Some(c) => escaped(c).map_or_else(
            || fail(Span::new(at, at + 1 + c.len_utf8()), format!("unknown escape `\\{c}`")),
            Ok,
        ),
    }
}

/// The text between the quote at `start` and its partner, unescaped, and the offset after it.
pub(crate) fn unquote(source: &str, start: usize) -> Parsed<(String, usize)> {
    let quote = char_at(source, start);
    let mut text = String::new();
    let mut at = start + 1;
    while let Some(c) = source[at..].chars().next() {
        if c == quote {
            return Ok((text, at + 1));
        }
        text.push(if c == '\\' { escape_at(source, at)? } else { c });
        at += if c == '\\' { 2 } else { c.len_utf8() };
    }
    fail(Span::new(start, start + 1), "this quote is never closed")
}

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'s> {
    pub(crate) source: &'s str,
    pub(crate) token: Token,
    pub(crate) previous: Token,
    pub(crate) depth: usize,
    /// The greatest depth of any part of the operand at hand.
    pub(crate) deepest: usize,
}

impl<'s> Cursor<'s> {
    pub(crate) fn new(source: &'s str) -> Self {
        let previous = Token { kind: Kind::Newline, span: Span::default() };
        Self { source, token: lex(source, 0), previous, depth: 0, deepest: 0 }
    }

    #[inline]
    pub(crate) fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    pub(crate) fn text(&self) -> &'s str {
        &self.source[self.token.span.range()]
    }

    #[inline]
    pub(crate) fn at_word(&self, word: &str) -> bool {
        matches!(self.token.kind, Kind::Name | Kind::Keyword) && self.text() == word
    }

    #[inline]
    pub(crate) fn after(&self, token: Token) -> Token {
        lex(self.source, token.span.end as usize)
    }

    #[inline]
    pub(crate) fn peek(&self) -> Token {
        self.after(self.token)
    }

    /// `token`, or if that is a line break the first token after it that is none.
    #[inline]
    pub(crate) fn past_newlines(&self, mut token: Token) -> Token {
        while token.kind == Kind::Newline {
            token = self.after(token);
        }
        token
    }

    #[inline]
    pub(crate) fn skip_newlines(&mut self) {
        self.token = self.past_newlines(self.token);
    }

    #[inline]
    pub(crate) fn bump(&mut self) -> Span {
        self.previous = self.token;
        self.token = self.peek();
        self.previous.span
    }

    /// Moves past `span`, which was read without the lexer, as if it were one token.
    pub(crate) fn bump_over(&mut self, kind: Kind, span: Span) {
        self.token = Token { kind, span };
        self.bump();
    }

    #[inline]
    pub(crate) fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    pub(crate) fn eat_word(&mut self, word: &str) -> bool {
        self.at_word(word) && self.eat(self.token.kind)
    }

    #[inline]
    pub(crate) fn expect(&mut self, kind: Kind, what: &str) -> Parsed<Span> {
        if self.at(kind) { Ok(self.bump()) } else { self.expected(what) }
    }

    /// From `start` to the end of the last token taken.
    #[inline]
    pub(crate) fn since(&self, start: Span) -> Span {
        start.to(self.previous.span)
    }

    #[inline]
    pub(crate) fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        self.reach(self.depth)
    }

    #[inline]
    pub(crate) fn reach(&mut self, depth: usize) -> Parsed<()> {
        self.deepest = self.deepest.max(depth);
        if depth > MAX_DEPTH {
            return fail(self.token.span, format!("this is nested more than {MAX_DEPTH} deep"));
        }
        Ok(())
    }

    #[cold]
    pub(crate) fn expected<T>(&self, what: &str) -> Parsed<T> {
        let Token { kind, span } = self.token;
        let end = Span { start: self.previous.span.end, end: self.previous.span.end };
        let text = self.text();
        let text = &text[..text.floor_char_boundary(40)];
        match kind {
            Kind::UnclosedComment => fail(span, "this comment is never closed with `*/`"),
            Kind::LoneReturn => fail(span, "a line must end with LF or CRLF, not with CR alone"),
            Kind::Newline => fail(end, format!("expected {what}, found the end of the line")),
            Kind::End => fail(end, format!("expected {what}, found the end of the text")),
            Kind::String => fail(span, format!("expected {what}, found a string")),
            Kind::Keyword => fail(span, format!("expected {what}, found the keyword `{text}`")),
            _ => fail(span, format!("expected {what}, found `{text}`")),
        }
    }
}
