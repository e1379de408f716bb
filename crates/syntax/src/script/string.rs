//! Strings, with their interpolation and number formats.

use std::fmt::Alignment;

use super::expression::number;
use super::{Breaks, Parser};
use crate::Span;
use crate::cursor::{Parsed, escape_at, fail};
use crate::lexer::{Kind, char_at, in_word, lex};
use crate::tree::{Expr, ExprKind, Format, Node, Part, Style, Text};

impl Parser<'_> {
    pub(super) fn string(&mut self) -> Parsed<Node<Expr>> {
        let source = self.cursor.source;
        let start = self.cursor.token.span.start as usize;
        let quote = source.as_bytes()[start];
        let mark = self.tree.parts.waiting.len();
        let mut at = start + 1;
        loop {
            at = self.literal_text(at, quote)?;
            let part = match source.as_bytes().get(at) {
                Some(b'$') => {
                    let span = Span::new(at, word_end(source, at + 1));
                    at = span.end as usize;
                    Part::Value(self.add(span, ExprKind::Name), None)
                }
                Some(b'{') => self.interpolation(&mut at)?,
                Some(&byte) if byte == quote => break,
                _ => return fail(Span::new(start, at), "this string is never closed"),
            };
            self.tree.parts.waiting.push(part);
        }
        let span = Span::new(start, at + 1);
        self.cursor.bump_over(Kind::String, span);
        let parts = self.tree.parts.finish(mark);
        Ok(self.add(span, ExprKind::String(parts)))
    }

    /// Reads text up to the next value or the end of the string, and returns where it stopped.
    fn literal_text(&mut self, mut at: usize, quote: u8) -> Parsed<usize> {
        let source = self.cursor.source;
        let start = self.tree.strings.len();
        while let Some(c) = source[at..].chars().next() {
            match c {
                '{' => break,
                '\n' if quote == b'"' => break,
                '$' if starts_word(char_at(source, at + 1)) => break,
                _ if c == char::from(quote) => break,
                '\r' if char_at(source, at + 1) == '\n' => {}
                '\\' => {
                    self.tree.strings.push(escape_at(source, at)?);
                    at += 1;
                }
                _ => self.tree.strings.push(c),
            }
            at += c.len_utf8();
        }
        if self.tree.strings.len() > start {
            let text = Text(Span::new(start, self.tree.strings.len()));
            self.tree.parts.waiting.push(Part::Text(text));
        }
        Ok(at)
    }

    /// Parses the expression after the bracket at `open`, and stops at the token after it.
    fn embedded(&mut self, open: usize) -> Parsed<Node<Expr>> {
        self.cursor.token = lex(self.cursor.source, open);
        self.cursor.bump();
        self.nested(Breaks::EndValue, Self::expression)
    }

    fn interpolation(&mut self, at: &mut usize) -> Parsed<Part> {
        let brace = Span::new(*at, *at + 1);
        let hint = "the `}` of this value (`\\{` is a plain brace)";
        let value = self.embedded(*at).map_err(|mut error| {
            // The text after a stray brace is seldom worth an error of its own.
            if self.tree[brace.to(error.span)].contains(['"', '`']) {
                (error.span, error.message) = (brace, format!("expected a value and {hint}"));
            }
            error
        })?;
        *at = self.cursor.token.span.end as usize;
        match self.cursor.token.kind {
            Kind::CloseBrace => Ok(Part::Value(value, None)),
            Kind::Colon => Ok(Part::Value(value, Some(self.format(at)?))),
            _ => self.cursor.expected(hint),
        }
    }

    fn format(&mut self, at: &mut usize) -> Parsed<Node<Format>> {
        let source = self.cursor.source;
        let take = |at: &mut usize, c: char| {
            let found = source[*at..].starts_with(c);
            *at += usize::from(found);
            found
        };
        let (fill, align) = padding(source, at);
        let (sign, zeroes) = (take(at, '+'), take(at, '0'));
        let only_exponent = source[*at..].starts_with("e}") || source[*at..].starts_with("E}");
        let width = if only_exponent { None } else { self.format_count(at)? };
        let mut precision = None;
        if take(at, '.') {
            precision = self.format_count(at)?;
            if precision.is_none() {
                return fail(Span::new(*at - 1, *at), "expected a precision from 0 up after `.`");
            }
        }
        let exponent = ['e', 'E'].into_iter().find(|&letter| take(at, letter));
        if !take(at, '}') {
            let message = "a format is `[[fill]align][+][0][width][.precision][e]`, then `}`";
            return fail(Span::new(*at, *at), message);
        }
        let style = Style { fill, align, sign, zeroes, exponent };
        Ok(self.tree.formats.add(Format { style, width, precision }))
    }

    /// A width or a precision.
    fn format_count(&mut self, at: &mut usize) -> Parsed<Option<Node<Expr>>> {
        let (source, start) = (self.cursor.source, *at);
        let kind = match char_at(source, start) {
            '(' => {
                let count = self.embedded(start)?;
                *at = self.cursor.expect(Kind::CloseParen, "`)`")?.end as usize;
                return Ok(Some(count));
            }
            '0'..='9' => {
                *at += source[start..].bytes().take_while(u8::is_ascii_digit).count();
                number(&source[start..*at], Span::new(start, *at))?
            }
            c if c == '$' || starts_word(c) => {
                *at = word_end(source, start + c.len_utf8());
                ExprKind::Name
            }
            _ => return Ok(None),
        };
        Ok(Some(self.add(Span::new(start, *at), kind)))
    }
}

/// Takes the fill character and alignment that may open a format.
fn padding(source: &str, at: &mut usize) -> (char, Alignment) {
    let alignment = |c| match c {
        '<' => Some(Alignment::Left),
        '^' => Some(Alignment::Center),
        '>' => Some(Alignment::Right),
        _ => None,
    };
    let mut chars = source[*at..].chars();
    let first = chars.next().unwrap_or('}');
    if let Some(align) = chars.next().and_then(alignment).filter(|_| first != '}') {
        *at += first.len_utf8() + 1;
        return (first, align);
    }
    *at += usize::from(alignment(first).is_some());
    (' ', alignment(first).unwrap_or(Alignment::Right))
}

fn starts_word(c: char) -> bool {
    c == '_' || c.is_alphabetic()
}

fn word_end(source: &str, at: usize) -> usize {
    source[at..].find(|c| !in_word(c)).map_or(source.len(), |length| at + length)
}
