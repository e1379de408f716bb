//! Tokens, read one at a time from any offset, so that parsers can look ahead and go back.

use crate::Span;

/// How far a `<` after a name is followed in search of its `>`.
const MAX_TYPE_ARGUMENT_BYTES: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Kind {
    Name,
    Keyword,
    Number,
    Char,
    /// Up to the first closing quote; the parser finds the true end of an interpolated string.
    String,
    Newline,
    End,
    OpenBrace,
    CloseBrace,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    Comma,
    Semicolon,
    Colon,
    Equals,
    At,
    Dot,
    DotDot,
    Arrow,
    Question,
    Bang,
    Star,
    Slash,
    Percent,
    Plus,
    Minus,
    ShiftLeft,
    ShiftRight,
    Less,
    LessEquals,
    Greater,
    GreaterEquals,
    EqualsEquals,
    BangEquals,
    TildeEquals,
    PlusEquals,
    StarEquals,
    And,
    Or,
    AndAnd,
    OrOr,
    UnclosedComment,
    /// A `\r` in the middle of a line. Taken as a space, it would hide whole lines in a comment.
    LoneReturn,
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) kind: Kind,
    pub(crate) span: Span,
}

const IN_NAME: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'#');
        byte += 1;
    }
    table
};

/// The kind of each byte that is a whole token, whatever follows.
const ALONE: [Kind; 256] = {
    let (mut table, mut at) = ([Kind::Unknown; 256], 0);
    let bytes = b"\n{}()[],;:";
    while at < bytes.len() {
        table[bytes[at] as usize] = punctuation(bytes[at], 0).0;
        at += 1;
    }
    table
};

/// The first token at or after `at`.
#[inline]
pub(crate) fn lex(source: &str, at: usize) -> Token {
    // The commonest tokens are worth a copy of this in each caller.
    let bytes = source.as_bytes();
    let at = at + usize::from(bytes.get(at) == Some(&b' '));
    let (kind, ends) = match bytes.get(at).map(|&byte| ALONE[usize::from(byte)]) {
        None | Some(Kind::Unknown) => lex_packed(source, at),
        Some(kind) => (kind, at as u64 | (at as u64 + 1) << 32),
    };
    Token { kind, span: Span { start: ends as u32, end: (ends >> 32) as u32 } }
}

/// Two words are returned in registers. Through memory, the processor stalls on every token.
#[inline(never)]
fn lex_packed(source: &str, at: usize) -> (Kind, u64) {
    let Token { kind, span } = lex_any(source, at);
    (kind, u64::from(span.start) | u64::from(span.end) << 32)
}

#[inline(always)]
fn lex_any(source: &str, mut at: usize) -> Token {
    let bytes = source.as_bytes();
    loop {
        let token = move |kind, end| Token { kind, span: Span::new(at, end) };
        let Some(&byte) = bytes.get(at) else { return token(Kind::End, at) };
        match byte {
            b'\r' if is_lone_return(bytes, at) => return token(Kind::LoneReturn, at + 1),
            b' ' | b'\t' | b'\r' | 0x0b | 0x0c => at += 1,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | b'#' | b'\\' => return name(source, at),
            b'0'..=b'9' => return token(Kind::Number, number_end(bytes, at)),
            b'"' | b'`' => return token(Kind::String, quoted_end(bytes, at)),
            b'\'' => return token(Kind::Char, quoted_end(bytes, at)),
            b'/' if bytes.get(at + 1) == Some(&b'/') => at = line_end(source, at),
            b'/' if bytes.get(at + 1) == Some(&b'*') => match source[at + 2..].find("*/") {
                Some(length) => at += length + 4,
                None => return token(Kind::UnclosedComment, bytes.len()),
            },
            0x80.. => match char_at(source, at) {
                c if c.is_whitespace() || c == '\u{feff}' => at += c.len_utf8(),
                c if c.is_alphabetic() => return name(source, at),
                c => return token(Kind::Unknown, at + c.len_utf8()),
            },
            _ => {
                let (kind, length) = punctuation(byte, bytes.get(at + 1).copied().unwrap_or(0));
                return token(kind, at + length);
            }
        }
    }
}

pub(crate) fn char_at(source: &str, at: usize) -> char {
    source[at..].chars().next().unwrap_or('\0')
}

pub(crate) fn line_end(source: &str, at: usize) -> usize {
    source[at..]
        .bytes()
        .position(|byte| matches!(byte, b'\n' | b'\r'))
        .map_or(source.len(), |length| at + length)
}

fn is_lone_return(bytes: &[u8], at: usize) -> bool {
    !matches!(bytes.get(at + 1), None | Some(b'\n' | b'\r'))
}

/// Whether the character may be part of a plain word, such as a variable's name.
pub(crate) fn in_word(c: char) -> bool {
    c.is_alphabetic() || unicode_ident::is_xid_continue(c)
}

/// The character that `\` followed by `c` stands for.
pub(crate) fn escaped(c: char) -> Option<char> {
    Some(match c {
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        '0' => '\0',
        '\\' | '"' | '\'' | '`' | '$' | '{' | '}' => c,
        _ => return None,
    })
}

#[inline]
const fn punctuation(byte: u8, next: u8) -> (Kind, usize) {
    match (byte, next) {
        (b'\n', _) => (Kind::Newline, 1),
        (b'{', _) => (Kind::OpenBrace, 1),
        (b'}', _) => (Kind::CloseBrace, 1),
        (b'(', _) => (Kind::OpenParen, 1),
        (b')', _) => (Kind::CloseParen, 1),
        (b'[', _) => (Kind::OpenBracket, 1),
        (b']', _) => (Kind::CloseBracket, 1),
        (b',', _) => (Kind::Comma, 1),
        (b';', _) => (Kind::Semicolon, 1),
        (b':', _) => (Kind::Colon, 1),
        (b'=', b'=') => (Kind::EqualsEquals, 2),
        (b'=', _) => (Kind::Equals, 1),
        (b'@', _) => (Kind::At, 1),
        (b'.', b'.') => (Kind::DotDot, 2),
        (b'.', _) => (Kind::Dot, 1),
        (b'-', b'>') => (Kind::Arrow, 2),
        (b'-', _) => (Kind::Minus, 1),
        (b'?', _) => (Kind::Question, 1),
        (b'!', b'=') => (Kind::BangEquals, 2),
        (b'!', _) => (Kind::Bang, 1),
        (b'~', b'=') => (Kind::TildeEquals, 2),
        (b'*', b'=') => (Kind::StarEquals, 2),
        (b'*', _) => (Kind::Star, 1),
        (b'/', _) => (Kind::Slash, 1),
        (b'%', _) => (Kind::Percent, 1),
        (b'+', b'=') => (Kind::PlusEquals, 2),
        (b'+', _) => (Kind::Plus, 1),
        (b'<', b'<') => (Kind::ShiftLeft, 2),
        (b'<', b'=') => (Kind::LessEquals, 2),
        (b'<', _) => (Kind::Less, 1),
        (b'>', b'>') => (Kind::ShiftRight, 2),
        (b'>', b'=') => (Kind::GreaterEquals, 2),
        (b'>', _) => (Kind::Greater, 1),
        (b'&', b'&') => (Kind::AndAnd, 2),
        (b'&', _) => (Kind::And, 1),
        (b'|', b'|') => (Kind::OrOr, 2),
        (b'|', _) => (Kind::Or, 1),
        _ => (Kind::Unknown, 1),
    }
}

#[inline(always)]
fn name(source: &str, start: usize) -> Token {
    let bytes = source.as_bytes();
    let mut at = start;
    while let Some(&byte) = bytes.get(at) {
        let length = if IN_NAME[byte as usize] { 1 } else { rare_name_part(source, at) };
        if length == 0 {
            break;
        }
        at += length;
    }
    let kind = match &bytes[start..at] {
        b"module" | b"include" | b"using" | b"const" | b"export" | b"prop" | b"mut"
        | b"template" | b"fn" | b"with" | b"if" | b"else" | b"for" | b"in" | b"match" | b"new" => {
            Kind::Keyword
        }
        b"" => return Token { kind: Kind::Unknown, span: Span::new(start, start + 1) },
        _ => Kind::Name,
    };
    Token { kind, span: Span::new(start, at) }
}

/// How many bytes at `at` continue a name, though they are no ASCII letter or digit.
#[inline]
fn rare_name_part(source: &str, at: usize) -> usize {
    let bytes = source.as_bytes();
    match bytes[at] {
        b'.' => usize::from(bytes.get(at + 1) != Some(&b'.')),
        b'<' => type_arguments(&bytes[at..]),
        b'\\' => match char_at(source, at + 1) {
            '\0' | '\n' | '\r' => 0,
            c => 1 + c.len_utf8(),
        },
        0x80.. => Some(char_at(source, at)).filter(|&c| in_word(c)).map_or(0, char::len_utf8),
        _ => 0,
    }
}

/// The length of the balanced `<...>` that `bytes` starts with, or 0.
fn type_arguments(bytes: &[u8]) -> usize {
    let mut depth = 0;
    for (at, &byte) in bytes.iter().enumerate().take(MAX_TYPE_ARGUMENT_BYTES) {
        match byte {
            b'<' => depth += 1,
            b'>' if depth == 1 => return at + 1,
            b'>' => depth -= 1,
            b'.' | b',' | b' ' | b':' | b'*' | 0x80.. => {}
            _ if IN_NAME[byte as usize] => {}
            _ => break,
        }
    }
    0
}

/// Takes in letters too, so that `12ab` is one bad number and not two tokens.
#[inline]
fn number_end(bytes: &[u8], start: usize) -> usize {
    let decimal = !matches!(bytes.get(start + 1), Some(b'x' | b'X'));
    let digit_at = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let mut at = start + 1;
    while let Some(&byte) = bytes.get(at) {
        let inside = match byte {
            b'.' => digit_at(at + 1),
            b'+' | b'-' => decimal && matches!(bytes[at - 1], b'e' | b'E') && digit_at(at + 1),
            _ => byte.is_ascii_alphanumeric(),
        };
        if !inside {
            break;
        }
        at += 1;
    }
    at
}

/// The end of the quoted text at `start`. If it is not closed, that of its line or the source.
pub(crate) fn quoted_end(bytes: &[u8], start: usize) -> usize {
    let quote = bytes[start];
    let mut at = start + 1;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' if matches!(bytes.get(at + 1), Some(&next) if next == quote || next == b'\\') => {
                at += 2;
            }
            b'\n' if quote != b'`' => return at,
            _ if byte == quote => return at + 1,
            _ => at += 1,
        }
    }
    at
}
