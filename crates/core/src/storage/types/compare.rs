//! Comparing values by what reflection shows of them.

use super::{Kind, Primitive, Scalar, ValueRef};
use std::cmp::Ordering;

impl Scalar<'_> {
    /// The place of an integer-like scalar among those of its type.
    pub(super) fn rank(self) -> Option<i128> {
        Some(match self {
            Self::Int(number) => number,
            Self::Bool(truth) => truth.into(),
            Self::Char(letter) => u32::from(letter).into(),
            // By index first, which is the part that people see.
            Self::Entity(entity) => entity.to_bits().rotate_left(32).into(),
            _ => return None,
        })
    }

    fn order(self, other: Scalar<'_>) -> Ordering {
        match (self, other) {
            (Self::Float(a), Scalar::Float(b)) => a.total_cmp(&b),
            (Self::Str(a), Scalar::Str(b)) => a.cmp(&b),
            (Self::Id(a), Scalar::Id(b)) => {
                let key = |id: crate::Id| {
                    let rank = |entity| Self::Entity(entity).rank();
                    (rank(id.first()), id.target().map(rank), id.is_auto_override())
                };
                key(a).cmp(&key(b))
            }
            _ => self.rank().cmp(&other.rank()),
        }
    }
}

impl<'a> ValueRef<'a> {
    /// The members, the elements, an option's content, or each key and then its value.
    pub(super) fn contents(self) -> impl Iterator<Item = ValueRef<'a>> {
        let entries = self.entries().flat_map(|(key, value)| [key, value]);
        let members = self.members().map(|(_, value)| value);
        members.chain(self.elements()).chain(self.some()).chain(entries)
    }

    /// What must be equal for two values' contents to line up.
    fn outline(self) -> (Option<usize>, bool, usize) {
        (self.variant().map(|(index, _)| index), self.some().is_some(), self.len())
    }

    /// Compares member by member, and floats by their bits. Values of two types differ. Gives
    /// `None` if the answer depends on a type without reflection.
    pub fn equals(self, other: ValueRef<'_>) -> Option<bool> {
        if self.ty != other.ty {
            return Some(false);
        }
        match self.ty.kind() {
            Kind::Unreflected => None,
            Kind::Opaque { .. } => {
                self.to_repr().ok()?.as_ref().equals(other.to_repr().ok()?.as_ref())
            }
            Kind::Primitive(Primitive::F32) => {
                Some(self.exact_f32()?.to_bits() == other.exact_f32()?.to_bits())
            }
            _ => match (self.scalar(), other.scalar()) {
                (Some(Scalar::Float(a)), Some(Scalar::Float(b))) => {
                    Some(a.to_bits() == b.to_bits())
                }
                (Some(a), Some(b)) => Some(a == b),
                _ if self.outline() != other.outline() => Some(false),
                _ => self.equal_contents(other),
            },
        }
    }

    fn equal_contents(self, other: ValueRef<'_>) -> Option<bool> {
        let mut answer = Some(true);
        for (a, b) in self.contents().zip(other.contents()) {
            match a.equals(b) {
                Some(true) => {}
                Some(false) => return Some(false),
                None => answer = None,
            }
        }
        answer
    }

    /// The order of two values of one type, in which hashed containers are visited.
    pub(super) fn order(self, other: ValueRef<'_>) -> Ordering {
        if let (Some(a), Some(b)) = (self.scalar(), other.scalar()) {
            return a.order(b);
        }
        if let Kind::Opaque { .. } = self.ty.kind() {
            return match (self.to_repr(), other.to_repr()) {
                (Ok(a), Ok(b)) => a.as_ref().order(b.as_ref()),
                (a, b) => a.is_ok().cmp(&b.is_ok()),
            };
        }
        let (own, others) = (self.outline(), other.outline());
        own.0.cmp(&others.0).then_with(|| {
            let mut orders = self.contents().zip(other.contents()).map(|(a, b)| a.order(b));
            orders.find(|order| order.is_ne()).unwrap_or(own.cmp(&others))
        })
    }
}
