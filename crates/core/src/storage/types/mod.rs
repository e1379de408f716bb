//! Descriptors of types, and values whose type is known only at run time. Neither needs a world.

mod build;
mod descriptor;
mod entities;
mod host;
mod kind;
mod lifecycle;
mod list;
mod map;
mod scalar;
mod standard;
mod text;
mod traits;
mod value;
mod view;

pub use build::StructBuilder;
pub use descriptor::Type;
pub use kind::{Constant, Kind, Member, Primitive};
pub use scalar::Scalar;
pub use text::Text;
pub use traits::{Component, Reflect};
pub use value::Value;
pub use view::{ValueMut, ValueRef};

/// What the derives expand to. It is not part of the API.
#[doc(hidden)]
pub mod __derive {
    pub use super::host::{Field, Host, Lacking, Probe, generic_name, intern};
}
