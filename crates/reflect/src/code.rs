//! Values and types written as script code.

use crate::convert::{constant_names, non_finite};
use crate::names::{self, built_in_name};
use crate::{deeper, id_text, json};
use motes_core::path::{Segment, segments};
use motes_core::{
    Constant, Error, ErrorKind, Kind, Member, Primitive, Result, Scalar, Type, ValueRef, World,
};
use std::collections::HashSet;
use std::fmt::Write;

/// Words that a script does not read as names.
const KEYWORDS: [&str; 25] = [
    "module", "include", "using", "const", "export", "prop", "mut", "template", "fn", "with", "if",
    "else", "for", "in", "continue", "match", "new", "async", "await", "while", "try", "catch",
    "_", "true", "false",
];

/// A value as a script expression of its type, such as `{x: 50, y: 30}`. It leaves out read-only
/// members, and fails for a type without reflection.
pub fn expression(world: &World, value: ValueRef<'_>) -> Result<String> {
    expression_at(world, value, 0)
}

fn expression_at(world: &World, value: ValueRef<'_>, depth: usize) -> Result<String> {
    if let Some(scalar) = value.scalar() {
        return Ok(scalar_code(world, value, scalar));
    }
    let code = |part| expression_at(world, part, deeper(depth)?);
    let variant = value.variant().map(|(_, variant)| variant);
    if let Some(variant) = variant.filter(|variant| variant.is_newtype()) {
        return Ok(format!("{{{}: {}}}", escaped(variant.name()), code(value.member_at(0)?)?));
    }
    let (items, open, close): (Result<Vec<_>>, _, _) = match value.ty().kind() {
        Kind::Option { .. } => return value.some().map_or_else(|| Ok("None".to_owned()), code),
        Kind::Opaque { .. } => {
            return expression_at(world, value.to_repr()?.as_ref(), deeper(depth)?);
        }
        Kind::Struct { .. } | Kind::DataEnum { .. } => {
            let item = |(member, part): (&Member, _)| {
                Ok(format!("{}: {}", escaped(member.name()), code(part)?))
            };
            let members = value.members().filter(|(member, _)| !member.is_read_only());
            (members.map(item).collect(), '{', '}')
        }
        Kind::Map { .. } => {
            let item = |(key, part)| Ok(format!("{}: {}", code(key)?, code(part)?));
            (value.entries().map(item).collect(), '[', ']')
        }
        Kind::Array { .. } | Kind::Vector { .. } => {
            (value.elements().map(code).collect(), '[', ']')
        }
        _ => return Err(Error::new(ErrorKind::Type, format!("{} has no reflection", value.ty()))),
    };
    let listed = format!("{open}{}{close}", items?.join(", "));
    Ok(match variant {
        Some(variant) if variant.members().is_empty() && is_plain(variant.name()) => {
            variant.name().to_owned()
        }
        Some(variant) => format!("{{{}: {listed}}}", escaped(variant.name())),
        None => listed,
    })
}

/// What has no literal is written as the string that converts to it.
fn scalar_code(world: &World, value: ValueRef<'_>, scalar: Scalar<'_>) -> String {
    let bare_if = |bare, text: String| if bare { text } else { quoted(&text, '"') };
    if let Some(names) = constant_names(value) {
        let is_number = |name: &str| name.bytes().all(|byte| byte.is_ascii_digit());
        return bare_if(names.split('|').all(|name| is_plain(name) || is_number(name)), names);
    }
    match scalar {
        Scalar::Bool(_) | Scalar::Int(_) => scalar.to_string(),
        Scalar::Char(letter) => quoted(&letter.to_string(), '\''),
        Scalar::Float(number) => match non_finite(number) {
            Some(name) => quoted(name, '"'),
            None => json::float_text(value.ty(), number),
        },
        Scalar::Str(text) => quoted(text.unwrap_or_default(), '"'),
        Scalar::Entity(entity) => {
            let path = names::path(world, entity);
            bare_if(is_plain_path(&path), path)
        }
        Scalar::Id(id) => {
            let text = id_text(world, id);
            bare_if(is_plain_path(&text), text)
        }
    }
}

fn is_plain(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|next| next.is_alphanumeric() || next == '_')
        && !KEYWORDS.contains(&name)
}

fn is_plain_path(path: &str) -> bool {
    segments(path).all(|segment| match segment {
        Segment::Name(name) => is_plain(&name) && !path.contains('\\'),
        Segment::Index(_) => true,
    })
}

fn quoted(text: &str, quote: char) -> String {
    let mut code = String::from(quote);
    for letter in text.chars() {
        match "\x07\x08\x0c\n\r\t\x0b\0".find(letter) {
            Some(at) => code.extend(["\\", &"abfnrtv0"[at..=at]]),
            None if [quote, '\\'].contains(&letter) => code.extend(['\\', letter]),
            None if quote == '"' && "${}".contains(letter) => code.extend(['\\', letter]),
            None => code.push(letter),
        }
    }
    code.push(quote);
    code
}

/// A name as one token, with `\` before each character that would end it.
fn escaped(name: &str) -> String {
    let mut code = String::new();
    for (at, letter) in name.char_indices() {
        if !(letter.is_alphabetic() || letter == '_' || letter.is_ascii_digit() && at > 0) {
            code.push('\\');
        }
        code.push(letter);
    }
    code
}

fn path_code(path: &str) -> Vec<String> {
    let code = |segment| match segment {
        Segment::Name(name) => escaped(&name),
        Segment::Index(index) => format!("#{index}"),
    };
    segments(path).map(code).collect()
}

/// The script that declares a type, one line each: first the types it depends on, then itself.
///
/// It fails for a type that no script could declare, such as a primitive or one that holds a
/// vector of itself.
pub fn type_code(world: &World, ty: &Type) -> Result<String> {
    let mut writer =
        TypeWriter { world, code: String::new(), open: Vec::new(), done: HashSet::new() };
    writer.declare(ty)?;
    Ok(writer.code)
}

struct TypeWriter<'a> {
    world: &'a World,
    code: String,
    /// The types that wait for their dependencies.
    open: Vec<Type>,
    done: HashSet<Type>,
}

impl TypeWriter<'_> {
    fn declare(&mut self, ty: &Type) -> Result<()> {
        if self.open.contains(ty) {
            return Err(undeclarable(ty, "contains itself"));
        }
        self.open.push(ty.clone());
        let (keyword, rest) = self.definition(ty)?;
        self.open.pop();
        self.done.insert(ty.clone());

        let path = path_code(&names::type_path(self.world, ty));
        let (name, parents) = path.split_last().expect("a path has a segment");
        let mut line =
            |level: usize, text: &str| _ = writeln!(self.code, "{}{text}", "  ".repeat(level));
        parents.iter().enumerate().for_each(|(level, parent)| line(level, &format!("{parent} {{")));
        line(parents.len(), &format!("{keyword} {name}{rest}"));
        (0..parents.len()).rev().for_each(|level| line(level, "}"));
        Ok(())
    }

    /// What comes before and after the type's name.
    fn definition(&mut self, ty: &Type) -> Result<(&'static str, String)> {
        let mut extends = String::new();
        let (keyword, items) = match ty.kind() {
            Kind::Struct { base, .. } => {
                if let Some(base) = base {
                    extends = format!(" : {}", self.mention(base)?);
                }
                let own = crate::mirror::own_members(ty);
                ("struct", own.iter().map(|member| self.member(member)).collect::<Result<_>>()?)
            }
            Kind::Enum { underlying, constants } => {
                let storage = format!("{{underlying_type: {}}}", underlying.name());
                let storage = (underlying != Primitive::I32).then_some(storage);
                ("enum", constants.iter().map(constant_code).chain(storage).collect())
            }
            Kind::Bitmask { constants, .. } => {
                ("bitmask", constants.iter().map(constant_code).collect())
            }
            Kind::Array { element, count } => {
                ("array", vec![format!("type: {}, count: {count}", self.mention(element)?)])
            }
            Kind::Vector { element } => {
                ("vector", vec![format!("type: {}", self.mention(element)?)])
            }
            Kind::Map { key, value } => {
                let key = self.mention(key)?;
                ("map", vec![format!("key_type: {key}, type: {}", self.mention(value)?)])
            }
            Kind::Primitive(_) => return Err(undeclarable(ty, "is a primitive")),
            _ if ty.is_reflected() => {
                return Err(undeclarable(ty, "is of a kind that only Rust has"));
            }
            _ => return Err(undeclarable(ty, "has no reflection")),
        };
        Ok((keyword, format!("{extends}({})", items.join(", "))))
    }

    fn member(&mut self, member: &Member) -> Result<String> {
        let inline = member.inline_array();
        let mut items = vec![self.mention(inline.map_or(member.ty(), |(element, _)| element))?];
        items.extend(inline.map(|(_, count)| format!("count: {count}")));
        items.extend(member.unit().map(|unit| format!("unit: {}", path_code(unit).join("."))));
        let (name, joined) = (escaped(member.name()), items.join(", "));
        Ok(if items.len() == 1 {
            format!("{name}: {joined}")
        } else {
            format!("{name}: {{{joined}}}")
        })
    }

    /// How to refer to a type, which is declared first unless it is built in.
    fn mention(&mut self, ty: &Type) -> Result<String> {
        let path = names::type_path(self.world, ty);
        match (built_in_name(ty), ty.kind()) {
            (Some(name), _) => return Ok(name.to_owned()),
            // Of Rust's collections, a fresh world has none.
            _ if path.starts_with("flecs.") && !path.contains('<') => {}
            // No script can declare a newtype, but it matches its content.
            (_, Kind::Primitive(primitive)) => return Ok(primitive.name().to_owned()),
            _ if self.done.contains(ty) => {}
            _ => self.declare(ty)?,
        }
        Ok(path_code(path.strip_prefix("flecs.meta.").unwrap_or(&path)).join("."))
    }
}

fn constant_code(constant: &Constant) -> String {
    format!("{}: {}", escaped(constant.name()), constant.value())
}

fn undeclarable(ty: &Type, reason: &str) -> Error {
    Error::new(ErrorKind::Type, format!("no script can declare {ty}, since it {reason}"))
}
