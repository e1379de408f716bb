//! The derive macros of Motes. Use them through the `motes` crate.

#![forbid(unsafe_code)]

mod attributes;
mod component;
mod fields;
mod query;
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
///
/// Values are shared between threads, and can't borrow:
///
/// ```compile_fail,E0277
/// #[derive(motes_core::Component)]
/// struct Counted(std::rc::Rc<u8>);
/// ```
///
/// ```compile_fail
/// #[derive(motes_core::Component)]
/// struct Label<'a>(&'a str);
/// ```
#[proc_macro_derive(Component, attributes(motes))]
pub fn derive_component(input: TokenStream) -> TokenStream {
    expand(input, component::expand)
}

/// Shows a struct or an enum to scripts, the shell, JSON and saves.
///
/// It supplies a default and a clone, member by member, unless the type has its own. The first
/// paragraph of each doc comment becomes a brief. A tuple struct with one field looks like that
/// field.
///
/// | In `#[motes(...)]` | On | Effect |
/// |---|---|---|
/// | `path = "game.Hull"` | type | The path of the type's entity, instead of its bare name. |
/// | `bitmask(A, B = 4)` | tuple struct around an integer | Its flags. One without a value is the associated constant of that name. |
/// | `opaque = String, to = show, from = parse` | type, member | Shows it as another type, through a `fn(&T) -> String` and a `fn(String) -> Result<T, E>`. Its default and clone are its own. |
/// | `serde` | type, member | Shows it in its serde form. It needs the feature `serde`. |
/// | `rename = "hp"` | member, variant | The name that reflection shows. |
/// | `former_name = "health"` | member, variant | A name under which old data is still read. There may be several. |
/// | `default = 100` | member | What it starts from, unless the type has its own `Default`. |
/// | `skip` | member | Hides it. It is still made and cloned, by its own `Default` and `Clone`. |
/// | `read_only` | member | Scripts, the shell and JSON patches can't change it. |
/// | `follow` | member | In an instance of a prefab, its entities name the instance's parts. |
/// | `unit = "flecs.units.Mass.KiloGrams"` | member | Its unit. |
/// | `range`, `warning_range`, `error_range` `= 0..=100` | member | Ranges for tools to show. |
///
/// A member without reflection must be skipped or opaque:
///
/// ```compile_fail,E0277
/// #[derive(motes_core::Reflect)]
/// struct Timer { start: std::time::Instant }
/// ```
///
/// ```
/// #[derive(motes_core::Reflect)]
/// struct Timer { #[motes(skip)] start: std::time::Instant }
/// ```
///
/// Unions and packed structs are refused:
///
/// ```compile_fail
/// #[derive(motes_core::Reflect)]
/// #[repr(C, packed)]
/// struct Header { kind: u8, size: u32 }
/// ```
///
/// ```compile_fail,E0793
/// macro_rules! header {
///     ($repr:meta) => {
///         #[derive(motes_core::Reflect)]
///         #[repr(C, $repr)]
///         struct Header { kind: u8, size: u32 }
///     };
/// }
/// header!(packed(2));
/// ```
#[proc_macro_derive(Reflect, attributes(motes))]
pub fn derive_reflect(input: TokenStream) -> TokenStream {
    expand(input, reflect::expand)
}

/// Lets a struct stand for the tuple of its members among the fields of a query. It may have one lifetime,
/// and up to 12 members.
///
/// ```
/// # use motes_core::{Component, Entity, Fields};
/// # #[derive(Component)] struct Hull(i32);
/// #[derive(Fields)]
/// struct Ship<'a> {
///     entity: Entity,
///     hull: &'a mut Hull,
/// }
/// ```
#[proc_macro_derive(Fields)]
pub fn derive_fields(input: TokenStream) -> TokenStream {
    let output = syn::parse(input).and_then(|input| query::expand(&input));
    output.unwrap_or_else(syn::Error::into_compile_error).into()
}

fn expand(
    input: TokenStream,
    derive: fn(&Subject) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let output = syn::parse(input).and_then(Subject::new).and_then(|subject| derive(&subject));
    output.unwrap_or_else(syn::Error::into_compile_error).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(code: &str, expected: &str) {
        let derive = |subject| component::expand(&subject).and(reflect::expand(&subject));
        let error = syn::parse_str(code).and_then(Subject::new).and_then(derive).expect_err(code);
        assert!(error.to_string().contains(expected), "{code}: {error}");
    }

    #[test]
    fn what_cannot_be_described_is_refused_with_the_reason() {
        check("struct A<'a>(&'a u8);", "can't borrow");
        check("enum A {}", "needs a variant");
        check("#[repr(u128)] enum A { B }", "at most 64 bits");
        check("union A { b: u8 }", "a union can't");
        check("#[repr(C, packed(2))] struct A { b: u32 }", "packed");
    }

    #[test]
    fn a_struct_of_fields_has_at_most_twelve_members() {
        let derive = |members| {
            query::expand(&syn::parse_str(&format!("struct A({});", "Entity,".repeat(members)))?)
        };
        assert!(derive(12).is_ok());
        assert!(derive(13).unwrap_err().to_string().contains("at most 12 fields"));
    }

    #[test]
    fn a_wrong_attribute_is_told_what_is_right() {
        check("#[motes(sparse)] struct A;", "a type takes path, traits");
        check("#[motes(path = \"\")] struct A;", "can't be empty");
        check("struct A { #[motes(hide)] b: u8 }", "a member takes rename, former_name");
        check("struct A { b: u8, #[motes(rename = \"b\")] c: u8 }", "`b` is used twice");
        check("enum A { #[motes(skip)] B }", "takes only `rename`");
        check("#[motes(bitmask(B = 1))] struct A(f32);", "around one integer");
        check("#[motes(foreign)] struct A { b: u8 }", "a tuple struct with one field");
        check("#[motes(foreign)] struct A(u8);", "has no reflection");
    }
}
