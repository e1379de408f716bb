//! The fields of a struct or of a variant, as reflection shows them.

use crate::attributes::{MemberOptions, brief};
use crate::subject::Subject;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use std::collections::HashSet;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, Field, Fields, Member, Result, Type};

/// The names that are taken among some members, variants or flags.
#[derive(Default)]
pub(crate) struct Names(HashSet<String>);

impl Names {
    pub(crate) fn claim(&mut self, name: &str, place: impl quote::ToTokens) -> Result<()> {
        if self.0.insert(name.to_owned()) {
            Ok(())
        } else {
            Err(Error::new_spanned(place, format!("the name `{name}` is used twice")))
        }
    }
}

/// An expression for a `Field` for each of the fields, and how many of them are shown. `variant`
/// is the name of the variant that has them, if any.
pub(crate) fn describe(
    subject: &Subject,
    variant: Option<&str>,
    fields: &Fields,
) -> Result<(Vec<TokenStream>, usize)> {
    let (motes, mut names) = (&subject.motes, Names::default());
    let (mut described, mut shown) = (Vec::new(), 0);
    for (position, (field, access)) in fields.iter().zip(fields.members()).enumerate() {
        let offset = match variant {
            Some(_) => quote!(#position),
            None => quote!(::std::mem::offset_of!(Self, #access)),
        };
        let options = MemberOptions::parse(&field.attrs)?;
        let made = if options.skip || is_named(&field.ty, &["PhantomData"]) {
            options.allow_only(&["skip", "default"], "a skipped member takes only `default`")?;
            subject.hidden_field(field, offset)
        } else {
            let name = options.rename.clone().unwrap_or_else(|| match &access {
                Member::Named(name) => name.unraw().to_string(),
                Member::Unnamed(position) => format!("_{}", position.index),
            });
            let mut all = std::iter::once(&name).chain(&options.former_names);
            all.try_for_each(|name| names.claim(name, field))?;
            shown += 1;
            let member = member(subject, variant, &name, field, &options)?;
            quote!(#motes::__derive::Field::shown(#offset, #member))
        };
        let (ty, default) = (&field.ty, options.default.iter());
        described.push(quote!(#made #(.starting_from::<#ty>(|| #default))*));
    }
    Ok((described, shown))
}

fn member(
    subject: &Subject,
    variant: Option<&str>,
    name: &str,
    field: &Field,
    options: &MemberOptions,
) -> Result<TokenStream> {
    let (motes, ty) = (&subject.motes, &field.ty);
    let ty = match options.disguise.call(motes, ty.span())? {
        None => quote_spanned!(ty.span()=> #motes::Type::of::<#ty>()),
        // The type has no path of its own, so it goes by the member that holds it.
        Some(disguise) => {
            let (owner, variant) = (subject.path(), variant.into_iter());
            let place = quote!([&*::std::convert::identity::<::std::borrow::Cow<str>>(#owner), #(#variant,)* #name].join("."));
            let path = quote!(#motes::__derive::generic_name("flecs.meta.Opaque", &[&#place]));
            let host =
                quote!(#motes::__derive::Host::<#ty>::new(&#path, ::std::option::Option::None));
            let host = subject.with_own_traits(ty, quote!(#host.#disguise));
            quote!(#host.into_type())
        }
    };
    let (unit, brief) = (options.unit.iter(), brief(&field.attrs).into_iter());
    let former_names = &options.former_names;
    let ranges = options.ranges.iter().map(
        |(kind, min, max)| quote!(with_range(#motes::RangeKind::#kind, (#min) as f64..=(#max) as f64)),
    );
    let marks = [(options.read_only, quote!(read_only)), (options.follow, quote!(following_copy))];
    let marks = marks.into_iter().filter_map(|(is_set, mark)| is_set.then_some(mark));
    Ok(quote! {
        #motes::Member::new(#name, #ty)
            #(.with_unit(#unit))* #(.with_brief(#brief))* #(.with_former_name(#former_names))*
            #(.#ranges)* #(.#marks())*
    })
}

pub(crate) fn is_named(ty: &Type, names: &[&str]) -> bool {
    match ty {
        Type::Group(group) => is_named(&group.elem, names),
        Type::Path(ty) => {
            ty.path.segments.last().is_some_and(|last| names.iter().any(|name| last.ident == name))
        }
        _ => false,
    }
}
