//! The values that expressions work with.

use std::sync::Arc;

use motes_core::{Entity, Id, Kind, Result, Scalar, Type, Value, ValueMut, ValueRef};

/// A value without its exact type, which the checker knows. Cloning one never copies its data.
#[derive(Clone, Default)]
pub(crate) enum Val {
    /// In the slot of an entity whose statement has not run.
    #[default]
    Unset,
    Bool(bool),
    Char(char),
    /// Any integer, enum or bitmask.
    Int(i128),
    Float(f64),
    Str(Option<Arc<str>>),
    Entity(Entity),
    Id(Id),
    Data(Arc<Value>),
}

impl Val {
    pub(crate) fn text(text: &str) -> Self {
        Self::Str(Some(text.into()))
    }

    pub(crate) fn read(value: ValueRef<'_>) -> Result<Self> {
        match value.scalar() {
            Some(scalar) => Ok(scalar.into()),
            None => Ok(Self::Data(Arc::new(value.to_value()?))),
        }
    }

    pub(crate) fn take(value: Value) -> Self {
        value.as_ref().scalar().map(Self::from).unwrap_or_else(|| Self::Data(Arc::new(value)))
    }

    #[inline]
    pub(crate) fn scalar(&self) -> Option<Scalar<'_>> {
        Some(match self {
            Self::Bool(truth) => Scalar::Bool(*truth),
            Self::Char(letter) => Scalar::Char(*letter),
            Self::Int(number) => Scalar::Int(*number),
            Self::Float(number) => Scalar::Float(*number),
            Self::Str(text) => Scalar::Str(text.as_deref()),
            Self::Entity(entity) => Scalar::Entity(*entity),
            Self::Id(id) => Scalar::Id(*id),
            Self::Unset | Self::Data(_) => return None,
        })
    }

    pub(crate) fn data(&self) -> Option<ValueRef<'_>> {
        match self {
            Self::Data(value) => Some(Value::as_ref(value)),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn write(&self, to: &mut ValueMut<'_>) -> Result<()> {
        match (self.scalar(), self.data()) {
            (Some(scalar), _) => to.set_scalar(scalar),
            (_, Some(data)) if data.ty() == to.ty() => to.assign(data),
            // A member's inline array has a type of its own, which a save knows only by its name.
            (_, Some(data)) if matches!(data.ty().kind(), Kind::Array { .. }) => (0..)
                .zip(data.elements())
                .try_for_each(|(index, element)| to.reborrow().element(index)?.assign(element)),
            (_, Some(data)) => to.assign(data),
            _ => Ok(()),
        }
    }

    /// `ty` is the type that the checker found for it.
    #[inline]
    pub(crate) fn into_value(self, ty: &Type) -> Result<Value> {
        match self {
            Self::Data(value) => {
                Arc::try_unwrap(value).or_else(|shared| Value::as_ref(&shared).to_value())
            }
            _ => {
                let mut value = Value::default_of(ty)?;
                self.write(&mut value.as_mut()).map(|()| value)
            }
        }
    }

    /// Whether nothing that depends on this value could tell the other from it.
    pub(crate) fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Data(a), Self::Data(b)) => {
                Arc::ptr_eq(a, b) || Value::as_ref(a).equals(Value::as_ref(b)) == Some(true)
            }
            _ => self.scalar().is_some() && self.scalar() == other.scalar(),
        }
    }

    #[inline]
    pub(crate) fn integer(&self) -> i128 {
        match *self {
            Self::Int(number) => number,
            Self::Bool(truth) => truth.into(),
            Self::Char(letter) => u32::from(letter).into(),
            Self::Float(number) => number as i128,
            _ => 0,
        }
    }

    #[inline]
    pub(crate) fn float(&self) -> f64 {
        match *self {
            Self::Float(number) => number,
            _ => match i64::try_from(self.integer()) {
                Ok(small) => small as f64,
                Err(_) => self.integer() as f64,
            },
        }
    }

    #[inline]
    pub(crate) fn truth(&self) -> bool {
        match *self {
            Self::Float(number) => number != 0.0,
            Self::Entity(_) | Self::Id(_) => self.id() != Id::NULL,
            _ => self.integer() != 0,
        }
    }

    pub(crate) fn id(&self) -> Id {
        match *self {
            Self::Entity(entity) => entity.into(),
            Self::Id(id) => id,
            _ => Id::NULL,
        }
    }

    pub(crate) fn str(&self) -> &str {
        match self {
            Self::Str(Some(text)) => text,
            _ => "",
        }
    }
}

impl From<Scalar<'_>> for Val {
    #[inline]
    fn from(scalar: Scalar<'_>) -> Self {
        match scalar {
            Scalar::Bool(truth) => Self::Bool(truth),
            Scalar::Char(letter) => Self::Char(letter),
            Scalar::Int(number) => Self::Int(number),
            Scalar::Float(number) => Self::Float(number),
            Scalar::Str(text) => Self::Str(text.map(Arc::from)),
            Scalar::Entity(entity) => Self::Entity(entity),
            Scalar::Id(id) => Self::Id(id),
        }
    }
}

/// About how many bytes a copy of the value takes.
#[inline]
pub(crate) fn weight(value: ValueRef<'_>) -> usize {
    let own = value.ty().layout().size();
    if value.ty().is_copy() { own } else { own + heap_weight(value) }
}

fn heap_weight(value: ValueRef<'_>) -> usize {
    if let Some(Scalar::Str(text)) = value.scalar() {
        return text.map_or(0, str::len);
    }
    let elements = match value.elements().next() {
        Some(first) if first.ty().is_copy() => value.len() * weight(first).max(1),
        _ => value.elements().map(weight).sum(),
    };
    let members = value.members().filter(|(member, _)| !member.ty().is_copy());
    let content = value.some().map_or(0, weight);
    elements
        + content
        + members.map(|(_, part)| heap_weight(part)).sum::<usize>()
        + value.entries().map(|(key, part)| weight(key) + weight(part)).sum::<usize>()
}
