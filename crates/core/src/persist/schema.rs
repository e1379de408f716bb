//! How the values of each type are packed, in a form that outlives the type.

use super::wire::{Reader, Writer, damaged};
use super::{Plain, codec, deeper, scalars};
use crate::{Constant, Error, ErrorKind, Kind, Member, Primitive, Result, Type, World};
use foldhash::{HashMap, HashSet};

/// The named [`Form`]s of some types. They refer to each other by position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema(pub Vec<(String, Form)>);

/// The names of some members, each with the place of its form.
pub type Members = Vec<(String, u32)>;

/// How the values of one type are packed. Each takes at least one byte.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// A number, string or handle.
    Primitive(Primitive),
    /// Each member in turn.
    Struct(Members),
    /// An integer that stands for one of the constants.
    Enum(Primitive, Vec<(String, i128)>),
    /// An integer that stands for a set of the constants.
    Bitmask(Primitive, Vec<(String, i128)>),
    /// So many elements.
    Array(u32, usize),
    /// A count, and the elements.
    Vector(u32),
    /// A count, and each key with its value.
    Map(u32, u32),
    /// A flag, and the content if it is set.
    Option(u32),
    /// The position of a variant, and its members.
    Variants(Vec<(String, Members)>),
    /// What a codec of this name and version gave, packed as for [`Form::Any`].
    Coded(String, u32),
    /// A [`Plain`] value, with tags that tell its kinds.
    Any,
}

impl Schema {
    /// The form at a place.
    pub fn form(&self, at: u32) -> Result<&Form> {
        self.0.get(at as usize).map(|named| &named.1).ok_or_else(|| damaged("a type is missing"))
    }

    /// Whether values of two forms, here and in another schema, mean the same by the same bytes.
    pub fn agrees(&self, ours: u32, other: &Self, theirs: u32) -> bool {
        let (mut open, mut seen) = (vec![(ours, theirs)], HashSet::default());
        let members = |a: &Members, b: &Members, open: &mut Vec<_>| {
            open.extend(a.iter().zip(b).map(|(a, b)| (a.1, b.1)));
            a.iter().map(|member| &member.0).eq(b.iter().map(|member| &member.0))
        };
        while let Some((ours, theirs)) = open.pop() {
            let (Ok(a), Ok(b)) = (self.form(ours), other.form(theirs)) else { return false };
            match (a, b) {
                _ if !seen.insert((ours, theirs)) => {}
                (Form::Struct(a), Form::Struct(b)) if members(a, b, &mut open) => {}
                (Form::Variants(a), Form::Variants(b))
                    if a.len() == b.len()
                        && a.iter()
                            .zip(b)
                            .all(|(a, b)| a.0 == b.0 && members(&a.1, &b.1, &mut open)) => {}
                (Form::Array(a, m), Form::Array(b, n)) if m == n => open.push((*a, *b)),
                (Form::Vector(a), Form::Vector(b)) | (Form::Option(a), Form::Option(b)) => {
                    open.push((*a, *b))
                }
                (Form::Map(k, a), Form::Map(l, b)) => open.extend([(*k, *l), (*a, *b)]),
                (
                    Form::Primitive(_)
                    | Form::Enum(..)
                    | Form::Bitmask(..)
                    | Form::Coded(..)
                    | Form::Any,
                    _,
                ) if a == b => {}
                _ => return false,
            }
        }
        true
    }

    /// The value that a row of a form holds.
    pub fn unpack(&self, form: u32, row: &[u8]) -> Result<Plain> {
        let mut reader = Reader(row);
        let value = self.read(form, &mut reader, 0)?;
        reader.finish().map(|()| value)
    }

    fn read(&self, form: u32, from: &mut Reader<'_>, depth: usize) -> Result<Plain> {
        let part = |form: u32, from: &mut Reader<'_>| self.read(form, from, deeper(depth)?);
        let record = |members: &Members, from: &mut Reader<'_>| {
            let fields =
                members.iter().map(|(name, form)| Ok((name.clone().into(), part(*form, from)?)));
            fields.collect::<Result<_>>().map(Plain::Record)
        };
        Ok(match self.form(form)? {
            Form::Primitive(primitive) => scalars::read_plain(*primitive, from)?,
            Form::Struct(members) if members.is_empty() => {
                from.byte().map(|_| Plain::record([]))?
            }
            Form::Struct(members) => record(members, from)?,
            form @ (Form::Enum(underlying, constants) | Form::Bitmask(underlying, constants)) => {
                let number = scalars::read_plain(*underlying, from)?.to()?;
                let constants = constants.iter().map(|(name, value)| (name.as_str(), *value));
                Plain::constant(number, constants, matches!(form, Form::Bitmask(..)))
            }
            Form::Array(_, 0) => from.byte().map(|_| Plain::List(Vec::new()))?,
            Form::Array(element, count) => {
                Plain::List((0..*count).map(|_| part(*element, from)).collect::<Result<_>>()?)
            }
            Form::Vector(element) => Plain::List(from.list(|from| part(*element, from))?),
            Form::Map(key, value) => {
                Plain::Map(from.list(|from| Ok((part(*key, from)?, part(*value, from)?)))?)
            }
            Form::Option(content) if from.flag()? => part(*content, from)?.some(),
            Form::Option(_) => Plain::Null,
            Form::Variants(variants) => {
                let variant = variants.get(from.uint::<usize>()?);
                let (name, members) =
                    variant.ok_or_else(|| damaged("an enum has no such variant"))?;
                Plain::named(name.as_str(), record(members, from)?)
            }
            Form::Coded(name, version) => {
                Plain::named(codec::label(name, *version), Plain::read(from, depth)?)
            }
            Form::Any => Plain::read(from, depth)?,
        })
    }

    /// Appends the row of a value that has exactly this form.
    pub fn pack(&self, form: u32, value: &Plain, out: &mut Vec<u8>) -> Result<()> {
        self.write(form, value, out, 0)
    }

    fn write(&self, form: u32, value: &Plain, out: &mut Vec<u8>, depth: usize) -> Result<()> {
        let part = |form: u32, value: &Plain, out: &mut Vec<u8>| {
            self.write(form, value, out, deeper(depth)?)
        };
        let record = |members: &Members, value: &Plain, out: &mut Vec<u8>| {
            members.iter().try_for_each(|(name, form)| part(*form, value.field(name)?, out))
        };
        match (self.form(form)?, value) {
            (Form::Struct(members), _) if members.is_empty() => out.push(0),
            (Form::Array(_, 0), _) => out.push(0),
            (Form::Struct(members), _) => record(members, value, out)?,
            (Form::Enum(primitive, _) | Form::Bitmask(primitive, _), Plain::Named(named)) => {
                scalars::write_plain(*primitive, &named.1, out)?;
            }
            (
                Form::Primitive(primitive) | Form::Enum(primitive, _) | Form::Bitmask(primitive, _),
                _,
            ) => {
                scalars::write_plain(*primitive, value, out)?;
            }
            (Form::Array(element, count), Plain::List(items)) if items.len() == *count => {
                items.iter().try_for_each(|item| part(*element, item, out))?;
            }
            (Form::Array(_, count), _) => {
                return Err(value.unexpected(&format!("a list of {count}")));
            }
            (Form::Vector(element), _) => {
                out.size(value.items()?.len());
                value.items()?.iter().try_for_each(|item| part(*element, item, out))?;
            }
            (Form::Map(of_keys, of_values), _) => {
                out.size(value.entries()?.len());
                for (key, value) in value.entries()? {
                    part(*of_keys, key, out).and_then(|()| part(*of_values, value, out))?;
                }
            }
            (Form::Option(content), _) => {
                out.push(u8::from(!value.is_null()));
                value.content().map_or(Ok(()), |value| part(*content, value, out))?;
            }
            (Form::Variants(variants), Plain::Named(named)) => {
                let at = variants.iter().position(|variant| variant.0 == named.0);
                let at = at.ok_or_else(|| value.unexpected("one of the enum's variants"))?;
                out.size(at);
                record(&variants[at].1, &named.1, out)?;
            }
            (Form::Coded(..), Plain::Named(named)) => named.1.write(out, false, depth)?,
            (Form::Variants(_) | Form::Coded(..), _) => {
                return Err(value.unexpected("a named value"));
            }
            (Form::Any, _) => value.write(out, false, depth)?,
        }
        Ok(())
    }
}

/// Makes the schema of some types of a world.
#[derive(Default)]
pub(super) struct Describer {
    pub(super) schema: Schema,
    places: HashMap<Type, u32>,
    names: HashSet<String>,
    /// The types that have a place, but no form yet.
    open: Vec<(u32, Type)>,
}

impl Describer {
    /// The place of a type's form.
    pub(super) fn describe(&mut self, world: &World, ty: &Type) -> Result<u32> {
        let root = self.place(ty);
        while let Some((at, ty)) = self.open.pop() {
            self.schema.0[at as usize].1 = self.form(world, &ty)?;
        }
        Ok(root)
    }

    fn place(&mut self, ty: &Type) -> u32 {
        if let Some(&known) = self.places.get(ty) {
            return known;
        }
        // Types that are only members need not have distinct names.
        let numbered = (2..).map(|number| format!("{ty}~{number}"));
        let mut names = std::iter::once(ty.to_string()).chain(numbered);
        let name = names.find(|name| !self.names.contains(name)).expect("there is no end of them");
        let at = self.schema.0.len() as u32;
        self.names.insert(name.clone());
        self.schema.0.push((name, Form::Any));
        self.places.insert(ty.clone(), at);
        self.open.push((at, ty.clone()));
        at
    }

    fn members(&mut self, members: &[Member]) -> Members {
        members.iter().map(|member| (member.name().to_owned(), self.place(member.ty()))).collect()
    }

    fn form(&mut self, world: &World, ty: &Type) -> Result<Form> {
        let named =
            |all: &[Constant]| all.iter().map(|c| (c.name().to_owned(), c.value())).collect();
        let mut shown = ty;
        for _ in 0..super::MAX_DEPTH {
            return Ok(match shown.kind() {
                Kind::Opaque { repr } => {
                    shown = repr;
                    continue;
                }
                Kind::Unreflected => world.codec_of(shown)?.form(),
                Kind::Primitive(primitive) => Form::Primitive(primitive),
                Kind::Struct { members, .. } => Form::Struct(self.members(members)),
                Kind::Enum { underlying, constants } => Form::Enum(underlying, named(constants)),
                Kind::Bitmask { underlying, constants } => {
                    Form::Bitmask(underlying, named(constants))
                }
                Kind::Array { element, count } => Form::Array(self.place(element), count),
                Kind::Vector { element } => Form::Vector(self.place(element)),
                Kind::Map { key, value } => Form::Map(self.place(key), self.place(value)),
                Kind::Option { content } => Form::Option(self.place(content)),
                Kind::DataEnum { variants } => Form::Variants(
                    variants
                        .iter()
                        .map(|v| (v.name().to_owned(), self.members(v.members())))
                        .collect(),
                ),
            });
        }
        Err(Error::new(ErrorKind::Type, format!("{ty} can't be saved: it stands for itself")))
    }
}
