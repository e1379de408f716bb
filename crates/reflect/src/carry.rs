//! Carrying a value over to a changed version of its type.

use crate::names::{member_called, variant_called};
use crate::{assign, assign_scalar, text};
use motes_core::{Kind, Member, Result, Scalar, Type, Value, ValueMut, ValueRef, World};

/// A value as a changed version of its type. Members, variants and constants are matched by name or
/// former name, and elements by position; what is new, or does not [`convert`](crate::convert),
/// gets its default.
#[doc(hidden)]
pub fn carry_over(world: &World, value: ValueRef<'_>, to: &Type) -> Result<Value> {
    carried(world, value, to, 0)
}

fn carried(world: &World, value: ValueRef<'_>, to: &Type, depth: usize) -> Result<Value> {
    let mut new = Value::default_of(to)?;
    carry(world, value, new.as_mut(), depth)?;
    Ok(new)
}

fn carry(world: &World, old: ValueRef<'_>, mut new: ValueMut<'_>, depth: usize) -> Result<()> {
    let (depth, ty) = (crate::deeper(depth)?, new.ty());
    match (old.ty().kind(), ty.kind()) {
        _ if old.ty() == ty => new.assign(old)?,
        (Kind::Opaque { .. }, _) => carry(world, old.to_repr()?.as_ref(), new, depth)?,
        (_, Kind::Opaque { repr }) => _ = new.set_repr(carried(world, old, repr, depth)?),
        (Kind::Option { .. }, _) => match old.some() {
            Some(content) => carry(world, content, new, depth)?,
            None => _ = new.set_option(None),
        },
        (_, Kind::Option { .. }) => carry(world, old, new.some()?, depth)?,
        (Kind::Struct { .. }, Kind::Struct { members, .. }) => {
            carry_members(world, old, members, new, depth)?;
        }
        (Kind::Enum { .. } | Kind::DataEnum { .. }, Kind::DataEnum { variants }) => {
            let name = old.variant().map_or_else(|| text(world, old), |v| Ok(v.1.name().into()))?;
            if let Ok(index) = variant_called(ty, &name) {
                new.set_variant(index)?;
                carry_members(world, old, variants[index].members(), new, depth)?;
            }
        }
        (Kind::DataEnum { .. }, Kind::Enum { .. }) => {
            _ = assign_scalar(world, new, Scalar::Str(old.variant().map(|v| v.1.name())));
        }
        (
            Kind::Array { .. } | Kind::Vector { .. },
            to @ (Kind::Array { .. } | Kind::Vector { .. }),
        ) => {
            if matches!(to, Kind::Vector { .. }) {
                new.resize(old.len())?;
            }
            for (index, part) in old.elements().take(new.as_ref().len()).enumerate() {
                carry(world, part, new.reborrow().element(index)?, depth)?;
            }
        }
        (Kind::Map { .. }, Kind::Map { key: key_type, .. }) => {
            for (key, part) in old.entries() {
                let key = carried(world, key, key_type, depth)?;
                carry(world, part, new.reborrow().entry(key.as_ref())?, depth)?;
            }
        }
        (Kind::Enum { .. }, Kind::Enum { .. }) | (Kind::Bitmask { .. }, Kind::Bitmask { .. }) => {
            _ = assign_scalar(world, new, Scalar::Str(Some(&text(world, old)?)));
        }
        _ => _ = assign(world, new, old),
    }
    Ok(())
}

fn carry_members(
    world: &World,
    old: ValueRef<'_>,
    members: &[Member],
    mut new: ValueMut<'_>,
    depth: usize,
) -> Result<()> {
    old.members().try_for_each(|(member, part)| match member_called(members, member.name()) {
        Some(index) => carry(world, part, new.reborrow().member_at(index)?, depth),
        None => Ok(()),
    })
}
