//! Descriptors of types, and values whose type is known only at run time. Neither needs a world.
//!
//! Views are trusted throughout this module: whoever makes one from its fields must have a value of that type,
//! and whoever sets a descriptor's layout, shape, lifecycle or `stored_as` must tell the truth about its values.

mod build;
mod compare;
mod containers;
mod descriptor;
mod entities;
mod flat;
mod host;
mod kind;
mod lifecycle;
mod list;
mod map;
#[cfg(any(feature = "glam", feature = "mint"))]
mod math;
mod member;
mod numbers;
mod opaque;
mod recipe;
mod scalar;
#[cfg(feature = "serde")]
mod serde_form;
mod standard;
mod text;
mod traits;
mod value;
mod variants;
mod view;
mod wrappers;

pub use build::StructBuilder;
pub use descriptor::Type;
pub(crate) use flat::{Cells, Flat, Leaf};
pub use kind::{Constant, Kind, Primitive};
pub use member::{Member, RangeKind};
pub use numbers::Numbers;
pub use scalar::Scalar;
pub use text::Text;
pub use traits::{Component, Reflect};
pub use value::Value;
pub use variants::Variant;
pub use view::{ValueMut, ValueRef};

/// What the derives expand to. It is not part of the API.
#[doc(hidden)]
pub mod __derive {
    pub use super::host::{Field, Host, Lacking, Probe, generic_name, intern};
    #[cfg(feature = "serde")]
    pub use super::serde_form::in_serde_form;
    pub use super::variants::{EnumAccess, Supply};

    /// Stands in for the real one, to say what is missing.
    #[cfg(not(feature = "serde"))]
    pub fn in_serde_form<T: NeedsSerde>(host: Host<T>) -> Host<T> {
        host
    }

    /// No type has it.
    #[cfg(not(feature = "serde"))]
    #[diagnostic::on_unimplemented(
        message = "`#[motes(serde)]` needs the feature `serde`",
        note = "add `features = [\"serde\"]` to `motes` in Cargo.toml"
    )]
    pub trait NeedsSerde {}
}
