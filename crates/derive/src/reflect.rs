//! `#[derive(Reflect)]`.

use crate::attributes::{Flag, MemberOptions, brief, reprs};
use crate::subject::Subject;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use std::collections::HashSet;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DataEnum, Error, Fields, Member, Result, Type};

pub(crate) fn expand(subject: &Subject) -> Result<TokenStream> {
    if subject.options.foreign {
        return Err(subject.error("a `foreign` wrapper has no reflection; remove one of the two"));
    }
    let mut host = match &subject.input.data {
        Data::Struct(data) => structure(subject, &data.fields)?,
        Data::Enum(data) => enumeration(subject, data)?,
        Data::Union(_) => return Err(subject.error("a union can't be reflected")),
    };
    if let Some(flags) = &subject.options.flags {
        host = bitmask(subject, flags, host)?;
    }
    let (motes, path) = (&subject.motes, subject.path());
    let descriptor = subject.cached(subject.interned(host));
    let body = quote! {
        #[inline]
        fn reflected_type() -> #motes::Type { #descriptor }
        fn reflected_path() -> ::std::borrow::Cow<'static, str> { #path }
    };
    Ok(subject.implement(quote!(#motes::Reflect), body))
}

fn structure(subject: &Subject, fields: &Fields) -> Result<TokenStream> {
    subject.refuse_packed()?;
    let (motes, host) = (&subject.motes, subject.host());
    let mut names = HashSet::new();
    let mut parts = Vec::new();
    for (field, access) in fields.iter().zip(fields.members()) {
        let options = MemberOptions::parse(&field.attrs)?;
        if options.skip || is_named(&field.ty, &["PhantomData"]) {
            parts.push(subject.hidden_field(field, access));
            continue;
        }
        let name = options.rename.unwrap_or_else(|| match &access {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(position) => format!("_{}", position.index),
        });
        claim(&mut names, &name, field)?;
        let ty = &field.ty;
        let ty = quote_spanned!(ty.span()=> #motes::Type::of::<#ty>());
        let (unit, brief) = (options.unit.into_iter(), brief(&field.attrs).into_iter());
        let member =
            quote!(#motes::Member::new(#name, #ty) #(.with_unit(#unit))* #(.with_brief(#brief))*);
        parts.push(
            quote!(#motes::__derive::Field::shown(::std::mem::offset_of!(Self, #access), #member)),
        );
    }
    // These are all the struct's fields, with their declared types and true offsets. The user's
    // tokens stay outside the `unsafe` block.
    Ok(if subject.newtype_field().is_some() && names.len() == 1 {
        quote!({ let (__host, __field) = (#host, #(#parts)*); unsafe { __host.newtype(__field) } })
    } else {
        let fields = quote!(::std::vec![#(#parts),*]);
        quote!({ let (__host, __fields) = (#host, #fields); unsafe { __host.structure(__fields) } })
    })
}

fn enumeration(subject: &Subject, data: &DataEnum) -> Result<TokenStream> {
    let (motes, host) = (&subject.motes, subject.host());
    let mut names = HashSet::new();
    let mut constants = Vec::new();
    for variant in &data.variants {
        if !matches!(variant.fields, Fields::Unit) {
            let message = "an enum with data can't be reflected; derive only `Component` for it";
            return Err(Error::new_spanned(variant, message));
        }
        let options = MemberOptions::parse(&variant.attrs)?;
        if options.skip || options.unit.is_some() {
            return Err(Error::new_spanned(variant, "a variant takes only `rename`"));
        }
        let (ident, brief) = (&variant.ident, brief(&variant.attrs).into_iter());
        let name = options.rename.unwrap_or_else(|| ident.unraw().to_string());
        claim(&mut names, &name, variant)?;
        constants.push(
            quote!(#motes::Constant::new(#name, Self::#ident as i128) #(.with_brief(#brief))*),
        );
    }
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let first =
        variants.first().ok_or_else(|| subject.error("an enum needs a variant to be reflected"))?;
    let indices: Vec<_> = (0..variants.len()).collect();
    let repr = underlying(subject)?;
    // An enum without data is plain bytes.
    Ok(quote!({
        let __host = #host.enumeration(
            #repr,
            ::std::vec![#(#constants),*],
            |__value| match __value { #(Self::#variants => #indices,)* },
            |__index| match __index { #(#indices => Self::#variants,)* _ => Self::#first },
        );
        unsafe { __host.copied() }
    }))
}

const INTEGERS: [&str; 10] =
    ["u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize"];

/// An expression for the `Option<Primitive>` that an enum's `repr` names.
fn underlying(subject: &Subject) -> Result<TokenStream> {
    let motes = &subject.motes;
    for word in reprs(&subject.input.attrs) {
        let name = word.to_string();
        if name.ends_with("128") {
            return Err(Error::new_spanned(word, "reflected integers have at most 64 bits"));
        }
        if INTEGERS.contains(&name.as_str()) {
            let primitive = format_ident!("{}", name.to_uppercase().replace("SIZE", "ptr"));
            return Ok(quote!(::std::option::Option::Some(#motes::Primitive::#primitive)));
        }
    }
    Ok(quote!(::std::option::Option::None))
}

fn bitmask(subject: &Subject, flags: &[Flag], host: TokenStream) -> Result<TokenStream> {
    let motes = &subject.motes;
    let field = subject.newtype_field().filter(|field| is_named(&field.ty, &INTEGERS));
    let message = "`bitmask` needs a tuple struct around one integer, such as `struct Flags(u32)`";
    let field = field.ok_or_else(|| subject.error(message))?;
    if MemberOptions::parse(&field.attrs)?.skip {
        return Err(subject.error(message));
    }
    let (ty, mut names, mut constants) = (&field.ty, HashSet::new(), Vec::new());
    for Flag { name, value } in flags {
        let value = value.as_ref().map_or_else(|| quote!(Self::#name.0), |value| quote!(#value));
        let label = name.unraw().to_string();
        claim(&mut names, &label, name)?;
        constants.push(
            quote!(#motes::Constant::new(#label, ::std::convert::identity::<#ty>(#value) as i128)),
        );
    }
    Ok(quote!(::std::convert::identity(#host).bitmask(::std::vec![#(#constants),*])))
}

fn claim(names: &mut HashSet<String>, name: &str, place: impl quote::ToTokens) -> Result<()> {
    if names.insert(name.to_owned()) {
        Ok(())
    } else {
        Err(Error::new_spanned(place, format!("the name `{name}` is used twice")))
    }
}

fn is_named(ty: &Type, names: &[&str]) -> bool {
    match ty {
        Type::Group(group) => is_named(&group.elem, names),
        Type::Path(ty) => {
            ty.path.segments.last().is_some_and(|last| names.iter().any(|name| last.ident == name))
        }
        _ => false,
    }
}
