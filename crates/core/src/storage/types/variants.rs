//! Rust enums with data.

use super::host::{Field, Host};
use super::kind::Shape;
use super::lifecycle::Part;
use super::recipe::{Late, Room};
use super::{Kind, Member, Type, ValueMut, ValueRef};
use crate::{Error, ErrorKind, Result};
use std::any::Any;
use std::mem::MaybeUninit;
use std::sync::Arc;

/// One of the forms of an enum with data.
pub struct Variant {
    name: String,
    former_names: Vec<String>,
    brief: Option<String>,
    members: Vec<Member>,
    is_newtype: bool,
    /// All fields, hidden ones too.
    pub(super) parts: Vec<Part>,
}

impl Variant {
    /// For the derive. The offset of each field is its position.
    #[doc(hidden)]
    pub fn new(name: &str, former_names: &[&str], brief: Option<&str>, fields: Vec<Field>) -> Self {
        let (parts, members): (Vec<_>, Vec<_>) = fields.into_iter().map(|f| (f.0, f.1)).unzip();
        let members: Vec<Member> = members.into_iter().flatten().collect();
        Self {
            name: name.to_owned(),
            former_names: former_names.iter().map(|&name| name.to_owned()).collect(),
            brief: brief.map(str::to_owned),
            is_newtype: matches!(&members[..], [only] if only.name() == "_0") && parts.len() == 1,
            members,
            parts,
        }
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The names that it had in earlier versions.
    pub fn former_names(&self) -> &[String] {
        &self.former_names
    }

    /// The first paragraph of its doc comment.
    pub fn brief(&self) -> Option<&str> {
        self.brief.as_deref()
    }

    /// Its data. Unnamed members are `_0`, `_1` and so on.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// Whether it has one unnamed member, which then stands for all its data: `{"Wait": 1.5}`.
    pub fn is_newtype(&self) -> bool {
        self.is_newtype
    }

    /// The types whose defaults make a new value of this variant.
    fn defaulted(&self) -> impl Iterator<Item = &Type> {
        self.parts.iter().filter(|part| part.maker.is_none()).map(|part| &part.ty)
    }
}

impl std::fmt::Debug for Variant {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple(&self.name).field(&self.members).finish()
    }
}

/// Gives the fields of a new value of a variant: defaults, or clones of another value's.
pub struct Supply<'a> {
    parts: &'a [Part],
    original: Option<&'a dyn Fn(usize) -> &'a dyn Any>,
}

impl Supply<'_> {
    /// The field at a position.
    pub fn field<F: 'static>(&self, position: usize) -> F {
        let Part { ty, maker, .. } = &self.parts[position];
        match (self.original, maker) {
            (Some(field), _) => ty.duplicate(field(position).downcast_ref().expect("it is an `F`")),
            (None, None) => ty.make(),
            (None, Some(maker)) => {
                assert!(ty.is::<F>());
                let mut value = MaybeUninit::<F>::uninit();
                // SAFETY: a part's maker is for the part's type, which is `F`.
                unsafe {
                    maker(Room::new(value.as_mut_ptr().cast()));
                    value.assume_init()
                }
            }
        }
    }
}

/// What the derive writes for an enum with data. Variants and fields go by position.
pub struct EnumAccess<T> {
    /// The variant of a value.
    pub index: fn(&T) -> usize,
    /// A field of a value.
    pub field: fn(&T, usize) -> &dyn Any,
    /// A field of a value, for writing.
    pub field_mut: fn(&mut T, usize) -> &mut dyn Any,
    /// A new value of a variant.
    pub make: fn(usize, &Supply<'_>) -> T,
}

/// Reaches an enum with data.
pub(super) trait Choice: Send + Sync {
    fn variants(&self) -> &[Variant];
    fn index(&self, value: ValueRef<'_>) -> usize;
    /// `member` is one of the value's variant.
    fn field<'a>(&self, value: ValueRef<'a>, member: &'a Member) -> ValueRef<'a>;
    fn field_mut<'a>(&self, value: ValueMut<'a>, member: &'a Member) -> ValueMut<'a>;
    /// Replaces a value with a new one of a variant, whose fields have defaults.
    fn reset(&self, value: ValueMut<'_>, index: usize);
}

struct DataEnum<T> {
    variants: Vec<Variant>,
    access: EnumAccess<T>,
}

impl<T> DataEnum<T> {
    fn fresh(&self, index: usize) -> T {
        (self.access.make)(index, &Supply { parts: &self.variants[index].parts, original: None })
    }

    fn duplicate(&self, value: &T) -> T {
        let index = (self.access.index)(value);
        let field = |position| (self.access.field)(value, position);
        let supply = Supply { parts: &self.variants[index].parts, original: Some(&field) };
        (self.access.make)(index, &supply)
    }
}

impl<T: 'static> Choice for DataEnum<T> {
    fn variants(&self) -> &[Variant] {
        &self.variants
    }

    fn index(&self, value: ValueRef<'_>) -> usize {
        (self.access.index)(value.stored())
    }

    fn field<'a>(&self, value: ValueRef<'a>, member: &'a Member) -> ValueRef<'a> {
        let field = (self.access.field)(value.stored(), member.offset);
        assert!(member.ty.inner().host == Some(Any::type_id(field)));
        ValueRef { ty: &member.ty, ptr: std::ptr::from_ref(field).cast() }
    }

    fn field_mut<'a>(&self, value: ValueMut<'a>, member: &'a Member) -> ValueMut<'a> {
        let field = (self.access.field_mut)(value.stored(), member.offset);
        assert!(member.ty.inner().host == Some(Any::type_id(&*field)));
        ValueMut { ty: &member.ty, ptr: std::ptr::from_mut(field).cast() }
    }

    fn reset(&self, value: ValueMut<'_>, index: usize) {
        *value.stored::<T>() = self.fresh(index);
    }
}

impl<T: 'static> Host<T> {
    /// An enum with data. The first variant is its default.
    ///
    /// # Safety
    /// The variants list all the fields of `T`, which are `Send` and `Sync`.
    pub unsafe fn data_enum(self, variants: Vec<Variant>, access: EnumAccess<T>) -> Self {
        let types = || variants.iter().flat_map(|variant| &variant.parts).map(|part| &part.ty);
        let is_plain = types().all(Type::is_copy);
        let cloned = types().cloned().map(Late::known).collect();
        let defaulted = variants[0].defaulted().cloned().map(Late::known).collect();
        let choice = Arc::new(DataEnum { variants, access });
        let (first, second) = (choice.clone(), choice.clone());
        let host = self.by_recipe(
            (defaulted, move || first.fresh(0)),
            (cloned, move |value| second.duplicate(value)),
        );
        // SAFETY: an enum of plain fields is plain bytes.
        let host = if is_plain { unsafe { host.copied() } } else { host };
        host.shaped(Shape::DataEnum(choice))
    }
}

impl Type {
    /// The variants of an enum with data. Other kinds have none.
    pub fn variants(&self) -> &[Variant] {
        match self.kind() {
            Kind::DataEnum { variants } => variants,
            _ => &[],
        }
    }

    /// The position of a variant among [`Type::variants`]. The error lists the variants there are.
    pub fn variant_index(&self, name: &str) -> Result<usize> {
        self.variants().iter().position(|variant| variant.name == name).ok_or_else(|| {
            let names: Vec<_> = self.variants().iter().map(Variant::name).collect();
            let message = format!("{self} has no variant `{name}` (it has {})", names.join(", "));
            Error::new(ErrorKind::Missing, message)
        })
    }
}

impl<'a> ValueRef<'a> {
    /// The variant of an enum with data, with its position. [`ValueRef::members`] has its data.
    #[inline]
    pub fn variant(self) -> Option<(usize, &'a Variant)> {
        let this = self.unboxed();
        let Shape::DataEnum(choice) = &this.ty.inner().shape else { return None };
        let index = choice.index(this);
        Some((index, &choice.variants()[index]))
    }
}

impl ValueMut<'_> {
    /// Switches an enum with data to a variant, whose members start from their defaults. A value of
    /// that variant stays as it is.
    pub fn set_variant(&mut self, index: usize) -> Result<()> {
        let this @ ValueMut { ty, .. } = self.reborrow().unboxed();
        let Shape::DataEnum(choice) = &ty.inner().shape else {
            return Err(ty.error("is not an enum with data"));
        };
        let variants = choice.variants();
        let variant =
            variants.get(index).ok_or_else(|| ty.out_of_range("variant", index, variants.len()))?;
        if choice.index(this.as_ref()) == index {
            return Ok(());
        }
        if let Some(lacking) = variant.defaulted().find(|ty| !ty.has_default()) {
            let name = &variant.name;
            return Err(lacking.error(format_args!("has no default value, as {ty}.{name} needs")));
        }
        choice.reset(this, index);
        Ok(())
    }
}
