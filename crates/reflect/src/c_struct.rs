//! Types from the field lists of C structs.

use crate::within;
use motes_core::{Error, ErrorKind, Member, Primitive, Result, StructBuilder, Type};
use std::alloc::Layout;
use std::ffi::{c_int, c_long, c_void};

/// The most bytes that the field list given to [`c_struct`] may have.
pub const MAX_DESCRIPTOR_SIZE: usize = 1 << 20;

const QUALIFIERS: [&str; 3] = ["const", "volatile", "restrict"];
const BASIC: [&str; 8] = ["signed", "unsigned", "char", "short", "int", "long", "float", "double"];

/// The type of a C struct, from its field list: `{ float x, y; int32_t hits[2]; }`.
///
/// It understands `bool`, C's integers and floats, those of `stdint.h`, `size_t`, `ecs_entity_t`,
/// arrays of literal length, inline structs and pointers. `named` is asked for any other type's
/// name, and for `char*`, which only the caller can follow. Other pointers have no reflection.
///
/// `layout` is what the C compiler gave the struct. It is an error if the fields give another.
pub fn c_struct(
    name: &str,
    fields: &str,
    layout: Layout,
    named: &dyn Fn(&str) -> Option<Type>,
) -> Result<Type> {
    let ty = parse(name, fields, Dialect::C, named)?;
    if ty.layout() != layout && (ty.layout().size(), layout.size()) != (0, 0) {
        let show = |it: Layout| format!("size {} and alignment {}", it.size(), it.align());
        let (found, given) = (show(ty.layout()), show(layout));
        return Err(invalid(format!("the fields of {name} give {found}, but it has {given}")));
    }
    Ok(ty)
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    /// What a C compiler has accepted.
    C,
    /// That of [`define_struct`](crate::define_struct).
    Descriptor,
}

pub(crate) fn parse(
    name: &str,
    fields: &str,
    dialect: Dialect,
    named: &dyn Fn(&str) -> Option<Type>,
) -> Result<Type> {
    if fields.len() > MAX_DESCRIPTOR_SIZE {
        let message = format!("the fields of {name} are over {MAX_DESCRIPTOR_SIZE} bytes");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    let rest = fields.trim_start_matches('\u{feff}');
    let mut parser = Parser { rest, token: "", named, dialect, member_start: 0 };
    parser.whole(name).map_err(|error| {
        let before = &rest[..rest.len() - parser.unread()];
        let column = before.chars().rev().take_while(|&letter| letter != '\n').count() + 1;
        let error = match member_name(&rest[rest.len() - parser.member_start..]) {
            Some(member) if dialect == Dialect::Descriptor => {
                within(format_args!("in the member `{member}`"), &error)
            }
            _ => error,
        };
        within(format_args!("{name}:{}:{column}", before.matches('\n').count() + 1), &error)
    })
}

/// The last name in the declaration that a text starts with, even if that has a mistake.
fn member_name(text: &str) -> Option<&str> {
    let outside_counts = text.split([';', ',', '{', '}']).next()?.split(']');
    let parts = outside_counts.filter_map(|part| part.split('[').next());
    parts.flat_map(|part| part.split(|letter| !is_word(letter))).rfind(|word| !word.is_empty())
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

/// What a declaration starts with.
enum Base<'a> {
    Known(Type),
    /// A name, which need not be known if it is only pointed to.
    Named(&'a str),
}

struct Parser<'a> {
    /// The token that is next, and to blame for an error. It is empty at the end.
    token: &'a str,
    rest: &'a str,
    named: &'a dyn Fn(&str) -> Option<Type>,
    dialect: Dialect,
    /// How much was unread where the current member began, or 0.
    member_start: usize,
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

impl<'a> Parser<'a> {
    /// Gives the next token, and moves on.
    fn advance(&mut self) -> &'a str {
        let mut rest = self.rest.trim_start();
        loop {
            let after_comment = match rest.get(..2) {
                Some("//") => rest.split_once('\n').map_or("", |(_, after)| after),
                Some("/*") => rest[2..].split_once("*/").map_or("", |(_, after)| after),
                _ => break,
            };
            rest = after_comment.trim_start();
        }
        let word = rest.find(|letter| !is_word(letter)).unwrap_or(rest.len());
        let token;
        (token, self.rest) = rest.split_at(word.max(rest.chars().next().map_or(0, char::len_utf8)));
        std::mem::replace(&mut self.token, token)
    }

    fn unread(&self) -> usize {
        self.token.len() + self.rest.len()
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.token == token;
        if is_next {
            self.advance();
        }
        is_next
    }

    fn unexpected(&self, wanted: &str) -> Error {
        match self.token {
            "" => invalid(format!("expected {wanted}, but the text ends")),
            found => invalid(format!("expected {wanted}, found `{}`", found.escape_debug())),
        }
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    fn name(&mut self, wanted: &str) -> Result<&'a str> {
        let is_name = self.token.starts_with(|first: char| is_word(first) && !first.is_numeric());
        if is_name { Ok(self.advance()) } else { Err(self.unexpected(wanted)) }
    }

    fn skip_qualifiers(&mut self) {
        while QUALIFIERS.contains(&self.token) {
            self.advance();
        }
    }

    fn whole(&mut self, name: &str) -> Result<Type> {
        self.advance();
        let ty = self.body(name, 0)?;
        if self.token.is_empty() { Ok(ty) } else { Err(self.unexpected("the end")) }
    }

    fn body(&mut self, name: &str, depth: usize) -> Result<Type> {
        if depth > Type::MAX_DEPTH {
            let message = format!("structs are nested more than {} deep", Type::MAX_DEPTH);
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.expect("{")?;
        let mut builder = StructBuilder::new(name);
        let is_descriptor = self.dialect == Dialect::Descriptor;
        if is_descriptor && self.token == "}" {
            return Err(self.unexpected("a member's type"));
        }
        while self.token != "}" {
            self.member_start = self.unread();
            let base = self.base(depth)?;
            let counts = if is_descriptor { self.counts()? } else { Vec::new() };
            builder.member(self.declarator(&base, &counts)?)?;
            while self.eat(",") {
                self.member_start = self.unread();
                builder.member(self.declarator(&base, &counts)?)?;
            }
            self.expect(";")?;
        }
        let ty = builder.build()?;
        self.advance();
        self.member_start = if depth > 0 { self.unread() } else { 0 };
        Ok(ty)
    }

    fn base(&mut self, depth: usize) -> Result<Base<'a>> {
        self.skip_qualifiers();
        let base = match self.token {
            "union" | "enum" => {
                return Err(invalid(format!("a member can't be of `{}` type", self.token)));
            }
            "struct" => {
                self.advance();
                let tag = if self.token == "{" { "" } else { self.name("a struct's name or `{`")? };
                match self.token {
                    // Types with such a name get a number when they become entities.
                    "{" => Base::Known(self.body(&format!("flecs.meta.struct<{tag}>"), depth + 1)?),
                    _ => Base::Named(tag),
                }
            }
            "{" if self.dialect == Dialect::Descriptor => {
                Base::Known(self.body("flecs.meta.struct<>", depth + 1)?)
            }
            word if BASIC.contains(&word) => self.basic()?,
            _ => Base::Named(self.name("a type or `}`")?),
        };
        self.skip_qualifiers();
        Ok(base)
    }

    /// A type that is spelled in keywords, which come in any order.
    fn basic(&mut self) -> Result<Base<'a>> {
        use Primitive::{F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
        let mut words = Vec::new();
        while BASIC.contains(&self.token) {
            words.push(self.advance());
            self.skip_qualifiers();
        }
        let spelled = words.join(" ");
        words.sort_by_key(|word| BASIC.iter().position(|basic| basic == word));
        let sign = words.first().copied().filter(|word| word.ends_with("signed"));
        let bytes = match (sign, &words[usize::from(sign.is_some())..]) {
            (None, ["char"]) => return Ok(Base::Named("char")),
            (None, ["float"]) => return Ok(Base::Known(F32.ty().clone())),
            (None, ["double"]) => return Ok(Base::Known(F64.ty().clone())),
            (_, ["char"]) => 1,
            (_, ["short"] | ["short", "int"]) => 2,
            (_, [] | ["int"]) => size_of::<c_int>(),
            (_, ["long"] | ["int", "long"]) => size_of::<c_long>(),
            (_, ["long", "long"] | ["int", "long", "long"]) => 8,
            _ => return Err(invalid(format!("the type `{spelled}` can't be reflected"))),
        };
        let sizes =
            if sign == Some("unsigned") { [U8, U16, U32, U64] } else { [I8, I16, I32, I64] };
        Ok(Base::Known(sizes[bytes.ilog2() as usize].ty().clone()))
    }

    /// `*name[2][3]`, or `(*name)(parameters)`. `shared` are the counts that follow the type.
    fn declarator(&mut self, base: &Base<'_>, shared: &[usize]) -> Result<Member> {
        let (mut stars, mut inner) = (self.stars(), shared.to_vec());
        if self.dialect == Dialect::Descriptor {
            inner.extend(self.counts()?);
        }
        let is_grouped = self.eat("(");
        if is_grouped {
            self.expect("*")?;
            self.skip_qualifiers();
            stars += 2 + self.stars();
        }
        let mut ty = match (base, stars) {
            (Base::Known(ty), 0) => ty.clone(),
            (Base::Named(name), 0) => self.resolve(name)?,
            (Base::Named("char"), 1) => (self.named)("char*").map_or_else(pointer, Ok)?,
            _ if self.dialect == Dialect::C => pointer()?,
            _ => return Err(invalid("only `char *` may be a pointer")),
        };
        let name = self.name("the name of a member")?;
        for count in self.counts()?.into_iter().chain(inner).rev() {
            ty = Type::inline_array(&ty, count)?;
        }
        if is_grouped {
            self.expect(")")?;
            self.counts()?;
            self.skip_parameters()?;
        }
        if self.token == ":" {
            return Err(invalid(format!("the bit-field `{name}` can't be reflected")));
        }
        Ok(Member::new(name, ty))
    }

    fn stars(&mut self) -> usize {
        let mut stars = 0;
        while self.eat("*") {
            stars += 1;
            self.skip_qualifiers();
        }
        stars
    }

    fn counts(&mut self) -> Result<Vec<usize>> {
        let mut counts = Vec::new();
        while self.eat("[") {
            let digits = self.token.trim_end_matches(['u', 'U', 'l', 'L']);
            let count = match digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
                Some(hex) => usize::from_str_radix(hex, 16),
                None => usize::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
            };
            counts.push(count.map_err(|_| self.unexpected("the length as a plain number"))?);
            self.advance();
            self.expect("]")?;
        }
        Ok(counts)
    }

    fn skip_parameters(&mut self) -> Result<()> {
        let mut open = usize::from(self.eat("("));
        while open > 0 {
            match self.advance() {
                "(" => open += 1,
                ")" => open -= 1,
                "" => return Err(self.unexpected("`)`")),
                _ => {}
            }
        }
        Ok(())
    }

    fn resolve(&self, name: &str) -> Result<Type> {
        let primitive = match name {
            "bool" | "_Bool" => Primitive::Bool,
            "char" => Primitive::Char,
            "size_t" | "uintptr_t" => Primitive::Uptr,
            "ptrdiff_t" | "intptr_t" | "ssize_t" => Primitive::Iptr,
            "intmax_t" => Primitive::I64,
            "uintmax_t" => Primitive::U64,
            "ecs_entity_t" => Primitive::Entity,
            _ => {
                let known = sized_integer(name).or_else(|| (self.named)(name));
                let message = || format!("the type `{name}` is unknown; register it first");
                return known.ok_or_else(|| Error::new(ErrorKind::Missing, message()));
            }
        };
        Ok(primitive.ty().clone())
    }
}

/// `uint8_t`, `int_least32_t`, `int_fast8_t` and their kin.
fn sized_integer(name: &str) -> Option<Type> {
    let (sign, signed) = name.strip_prefix('u').map_or(('i', name), |signed| ('u', signed));
    let bits = match signed.strip_prefix("int")?.strip_suffix("_t")? {
        "_fast16" | "_fast32" if cfg!(all(target_env = "gnu", target_os = "linux")) => {
            usize::BITS.to_string()
        }
        bits => bits.trim_start_matches("_least").trim_start_matches("_fast").to_owned(),
    };
    let name = format!("{sign}{bits}");
    let mut integers = Primitive::ALL.into_iter().filter(|it| it.integer_range().is_some());
    integers.find(|it| it.name() == name && bits != "ptr").map(|it| it.ty().clone())
}

fn pointer() -> Result<Type> {
    static POINTER: std::sync::LazyLock<Result<Type>> = std::sync::LazyLock::new(|| {
        Type::bytes("flecs.meta.pointer", size_of::<*const c_void>(), align_of::<*const c_void>())
    });
    POINTER.clone()
}
