//! Writing the schemas of types.

use super::output::Output;
use crate::meta::{MemberInfo, MemberRanges, Quantity, Unit};
use motes_core::{
    Component, Constant, Entity, Error, ErrorKind, Kind, Member, Primitive, Result, Type, Variant,
    World,
};

/// The most bytes that one schema may take. A type that occurs twice is spelled out twice, so a
/// short script can declare a type with a vast schema.
pub const MAX_SCHEMA_SIZE: usize = 1 << 22;

/// The schema of a type, with units and ranges: `{"x":["float"],"y":["float"]}`.
///
/// A type without reflection is `null`, and so is a type where it occurs within itself.
pub fn schema(world: &World, ty: &Type) -> Result<String> {
    let mut out = Output::default();
    out.schema(world, ty)?;
    Ok(out.finish())
}

impl Output {
    pub(super) fn schema(&mut self, world: &World, ty: &Type) -> Result<()> {
        let end = self.len() + MAX_SCHEMA_SIZE;
        SchemaWriter { world, out: self, open: Vec::new(), end }
            .write(ty, Notes::of_type(world, ty))
    }
}

struct SchemaWriter<'a> {
    world: &'a World,
    out: &'a mut Output,
    open: Vec<Type>,
    end: usize,
}

/// What a schema says beside the type.
#[derive(Clone, Copy, Default, PartialEq)]
struct Notes {
    unit: Option<Entity>,
    ranges: MemberRanges,
}

impl Notes {
    /// A type has a unit if it is one, or has one as a tag.
    fn of_type(world: &World, ty: &Type) -> Self {
        let unit = world.entity_of_type(ty).and_then(|entity| {
            let tags =
                world.ids(entity).into_iter().filter(|id| !id.is_pair()).map(|id| id.first());
            [entity].into_iter().chain(tags).find(|&unit| world.get::<Unit>(unit).is_some())
        });
        let own = Self { unit, ..Self::default() };
        own.or(ty.newtype_member().map(|member| Self::declared(world, member)).unwrap_or_default())
    }

    fn declared(world: &World, member: &Member) -> Self {
        let unit = member.unit().and_then(|path| world.lookup(path));
        Self { unit, ranges: MemberRanges::of(member) }.or(Self::of_type(world, member.ty()))
    }

    /// These notes, with what they lack from others.
    fn or(self, others: Self) -> Self {
        let ranges = if self.ranges == MemberRanges::default() { others } else { self }.ranges;
        Self { unit: self.unit.or(others.unit), ranges }
    }

    fn of_member(world: &World, owner: &Type, index: usize) -> Self {
        let member = &owner.members()[index];
        let declarers = std::iter::successors(Some(owner), |ty| ty.base());
        let declarer = declarers.take_while(|ty| index < ty.members().len()).last();
        let entity = declarer.and_then(|ty| world.child(world.entity_of_type(ty)?, member.name()));
        let mirrored =
            || Some(world.get::<MemberInfo>(entity?)?.unit).filter(|unit| !unit.is_null());
        let ranges = entity.and_then(|entity| world.get::<MemberRanges>(entity).copied());
        Self { unit: mirrored(), ranges: ranges.unwrap_or_default() }
            .or(Self::declared(world, member))
    }
}

impl SchemaWriter<'_> {
    fn write(&mut self, ty: &Type, notes: Notes) -> Result<()> {
        if self.out.len() > self.end {
            let message = format!("the schema of {} is over {MAX_SCHEMA_SIZE} bytes", self.open[0]);
            return Err(Error::new(ErrorKind::Limit, message));
        }
        if self.open.contains(ty) || !ty.is_reflected() {
            self.out.raw("null");
            return Ok(());
        }
        self.open.push(ty.clone());
        match ty.kind() {
            Kind::Struct { members, .. } => self.structure(ty, members, notes)?,
            Kind::Opaque { repr } => self.write(repr, notes)?,
            Kind::Option { content } => {
                self.out.raw("[\"option\"");
                self.write(content, notes.or(Notes::of_type(self.world, content)))?;
                self.out.close(b']');
            }
            Kind::DataEnum { variants } => self.variants(variants)?,
            kind => {
                self.out.raw("[");
                self.listed(kind)?;
                self.notes(notes);
                self.out.close(b']');
            }
        }
        self.open.pop();
        Ok(())
    }

    fn structure(&mut self, ty: &Type, members: &[Member], notes: Notes) -> Result<()> {
        self.out.raw("{");
        for (index, member) in members.iter().enumerate() {
            self.out.key(member.name());
            self.write(member.ty(), Notes::of_member(self.world, ty, index))?;
        }
        if notes != Notes::default() {
            self.out.raw("\"@self\":[");
            self.notes(notes);
            self.out.close(b']');
        }
        self.out.close(b'}');
        Ok(())
    }

    /// `["variants", {"Idle": {}, "Wait": ["float"]}]`.
    fn variants(&mut self, variants: &[Variant]) -> Result<()> {
        self.out.raw("[\"variants\",{");
        for variant in variants {
            self.out.key(variant.name());
            let is_object = !variant.is_newtype();
            if is_object {
                self.out.raw("{");
            }
            for member in variant.members() {
                if is_object {
                    self.out.key(member.name());
                }
                self.write(member.ty(), Notes::declared(self.world, member))?;
            }
            if is_object {
                self.out.close(b'}');
            }
        }
        self.out.close(b'}');
        self.out.close(b']');
        Ok(())
    }

    /// The items of a schema that is an array.
    fn listed(&mut self, kind: Kind<'_>) -> Result<()> {
        let (word, constants, parts): (_, &[Constant], _) = match kind {
            Kind::Primitive(primitive) => (primitive_word(primitive), &[], [None, None]),
            Kind::Enum { constants, .. } => ("enum", constants, [None, None]),
            Kind::Bitmask { constants, .. } => ("bitmask", constants, [None, None]),
            Kind::Array { element, .. } => ("array", &[], [Some(element), None]),
            Kind::Vector { element } => ("vector", &[], [Some(element), None]),
            Kind::Map { key, value } => ("map", &[], [Some(key), Some(value)]),
            _ => ("value", &[], [None, None]),
        };
        self.out.plain(word);
        constants.iter().for_each(|constant| self.out.plain(constant.name()));
        for part in parts.into_iter().flatten() {
            self.write(part, Notes::of_type(self.world, part))?;
        }
        if let Kind::Array { count, .. } = kind {
            self.out.plain(count);
        }
        Ok(())
    }

    fn notes(&mut self, notes: Notes) {
        if notes == Notes::default() {
            return;
        }
        let (world, out) = (self.world, &mut *self.out);
        out.raw("{");
        if let Some(unit) = notes.unit {
            let quantity = world.entity_of_type(&Quantity::descriptor());
            let quantity = quantity.and_then(|quantity| world.target(unit, quantity));
            out.optional("unit", Some(&world.path(unit)));
            out.optional("symbol", world.get::<Unit>(unit).and_then(|unit| unit.symbol.get()));
            out.optional("quantity", quantity.map(|quantity| world.path(quantity)).as_deref());
        }
        let MemberRanges { value, warning, error } = notes.ranges;
        for (key, range) in [("range", value), ("warning_range", warning), ("error_range", error)] {
            if range.min != range.max {
                out.key(key);
                out.raw("[");
                out.double(range.min);
                out.double(range.max);
                out.close(b']');
            }
        }
        out.close(b'}');
    }
}

fn primitive_word(primitive: Primitive) -> &'static str {
    match primitive {
        Primitive::Bool | Primitive::Byte | Primitive::Entity | Primitive::Id => primitive.name(),
        Primitive::F32 | Primitive::F64 => "float",
        Primitive::Char | Primitive::String => "text",
        _ => "int",
    }
}
