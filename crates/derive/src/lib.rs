//! The derive macros of Motes. Use them through the `motes` crate.

#![forbid(unsafe_code)]

mod attributes;
mod component;
mod reflect;
mod subject;

use proc_macro::TokenStream;
use subject::Subject;

/// Lets entities have a type.
///
/// The type's own `Default`, `Clone`, `Copy` and `Reflect` are used if it has them; for a generic
/// type, if its declared bounds imply them. A struct without fields is a tag.
///
/// | In `#[motes(...)]` | Effect |
/// |---|---|
/// | `path = "game.Hull"` | The path of the type's entity, instead of its bare name. |
/// | `traits(Sparse, Inherit)` | Variants of `Trait`. |
/// | `requires(A, B)` | Components that are added along with this one. |
/// | `add(id, ...)` | Ids for the type's entity. |
/// | `on_add`, `on_set`, `on_replace`, `on_remove`, `on_validate` `= closure` | Hooks. |
/// | `foreign` | On a tuple struct around another crate's type: `Deref`, `DerefMut`, `From`, and the content's default and clone. |
///
/// A type parameter is part of the name, as in `Pool<f32>`. It must be `Reflect`, unless it is
/// declared as `T: Component`.
#[proc_macro_derive(Component, attributes(motes))]
pub fn derive_component(input: TokenStream) -> TokenStream {
    expand(input, component::expand)
}

/// Shows a struct or an enum without data to scripts, the shell and JSON.
///
/// It supplies a default and a clone, member by member, unless the type has its own. The first
/// paragraph of each doc comment becomes a brief. A tuple struct with one field looks like that
/// field.
///
/// | In `#[motes(...)]` | On | Effect |
/// |---|---|---|
/// | `path = "game.Hull"` | type | The path of the type's entity, instead of its bare name. |
/// | `bitmask(A, B = 4)` | tuple struct around an integer | Its flags. One without a value is the associated constant of that name. |
/// | `rename = "hp"` | member, variant | The name that reflection shows. |
/// | `skip` | member | Hides it. It is still made and cloned, by its own `Default` and `Clone`. |
/// | `unit = "flecs.units.Mass.KiloGrams"` | member | Its unit. |
#[proc_macro_derive(Reflect, attributes(motes))]
pub fn derive_reflect(input: TokenStream) -> TokenStream {
    expand(input, reflect::expand)
}

fn expand(
    input: TokenStream,
    derive: fn(&Subject) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let output = syn::parse(input).and_then(Subject::new).and_then(|subject| derive(&subject));
    output.unwrap_or_else(syn::Error::into_compile_error).into()
}
