//! The traits that give a Rust type its descriptor.

use super::Type;
use crate::{ComponentConfig, Result};
use std::borrow::Cow;

/// A Rust type that entities can have. Implement it with `#[derive(Component)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "add `#[derive(Component)]` to it, or wrap it in a struct marked `#[motes(foreign)]`"
)]
pub trait Component: Send + Sync + Sized + 'static {
    /// The type's one descriptor in this process.
    fn descriptor() -> Type;

    /// The path of the type's entity.
    fn path() -> Cow<'static, str> {
        Cow::Owned(Self::descriptor().name().to_owned())
    }

    /// Gives the type's entity its traits, hooks and required components, once per world.
    fn configure(_config: &mut ComponentConfig<'_>) -> Result<()> {
        Ok(())
    }
}

/// A Rust type whose contents scripts, the shell and JSON can see. Implement it with
/// `#[derive(Reflect)]`, and get its descriptor with [`Type::of`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no reflection",
    note = "add `#[derive(Reflect)]` to it, or mark the member `#[motes(skip)]`",
    note = "a member of another crate's type takes `#[motes(serde)]`, or `#[motes(opaque = Shown, to = show, from = parse)]`"
)]
pub trait Reflect: Send + Sync + Sized + 'static {
    #[doc(hidden)]
    fn reflected_type() -> Type;

    /// Apart from the descriptor, because a type may hold a vector of itself.
    #[doc(hidden)]
    fn reflected_path() -> Cow<'static, str>;
}
