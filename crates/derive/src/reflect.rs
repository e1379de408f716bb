//! `#[derive(Reflect)]`.

use crate::attributes::{Flag, MemberOptions, brief, reprs};
use crate::fields::{self, Names, is_named};
use crate::subject::{Subject, optional};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Data, DataEnum, Error, Fields, Result, Variant};

pub(crate) fn expand(subject: &Subject) -> Result<TokenStream> {
    if subject.options.foreign {
        return Err(subject.error("a `foreign` wrapper has no reflection; remove one of the two"));
    }
    let disguise = subject.options.disguise.call(&subject.motes, subject.input.ident.span())?;
    let mut host = match (disguise, &subject.input.data) {
        (Some(_), _) if subject.options.flags.is_some() => {
            return Err(subject.error("a `bitmask` can't be opaque too; remove one of the two"));
        }
        (Some(disguise), _) => {
            let host = subject.host();
            quote!(#host.#disguise)
        }
        (None, Data::Struct(data)) => structure(subject, &data.fields)?,
        (None, Data::Enum(data)) => enumeration(subject, data)?,
        (None, Data::Union(_)) => {
            return Err(subject.error("a union can't be reflected, unless it is marked `opaque`"));
        }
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
    let (host, (parts, shown)) = (subject.host(), fields::describe(subject, None, fields)?);
    let proof = Subject::proof_of(fields);
    // These are all the struct's fields, with their declared types and true offsets. The user's
    // tokens stay outside the `unsafe` block.
    Ok(if subject.newtype_field().is_some() && shown == 1 {
        quote!({ #proof let (__host, __field) = (#host, #(#parts)*); unsafe { __host.newtype(__field) } })
    } else {
        let fields = quote!(::std::vec![#(#parts),*]);
        quote!({ #proof let (__host, __fields) = (#host, #fields); unsafe { __host.structure(__fields) } })
    })
}

/// The name of a variant, and its former names.
fn variant_names(variant: &Variant, names: &mut Names) -> Result<(String, Vec<String>)> {
    let options = MemberOptions::parse(&variant.attrs)?;
    let message = "a variant takes only `rename` and `former_name`";
    options.allow_only(&["rename", "former_name"], message)?;
    let name = options.rename.unwrap_or_else(|| variant.ident.unraw().to_string());
    let mut all = std::iter::once(&name).chain(&options.former_names);
    all.try_for_each(|name| names.claim(name, variant))?;
    Ok((name, options.former_names))
}

fn data_enum(subject: &Subject, data: &DataEnum) -> Result<TokenStream> {
    let (motes, host, mut names) = (&subject.motes, subject.host(), Names::default());
    let (mut variants, mut indices, mut reaches, mut makes) = (vec![], vec![], vec![], vec![]);
    for (index, variant) in data.variants.iter().enumerate() {
        let (ident, (name, former_names)) = (&variant.ident, variant_names(variant, &mut names)?);
        let (parts, _) = fields::describe(subject, Some(&name), &variant.fields)?;
        let brief = optional(brief(&variant.attrs));
        variants.push(
            quote!(#motes::Variant::new(#name, &[#(#former_names),*], #brief, ::std::vec![#(#parts),*])),
        );
        indices.push(quote!(Self::#ident { .. } => #index));
        let mut supplied = Vec::new();
        for (position, access) in variant.fields.members().enumerate() {
            reaches.push(quote!((Self::#ident { #access: __field, .. }, #position) => __field));
            supplied.push(quote!(#access: __supply.field(#position)));
        }
        makes.push(quote!(#index => Self::#ident { #(#supplied),* }));
    }
    let reach = quote! {
        |__value, __position| match (__value, __position) { #(#reaches,)* _ => ::std::unreachable!() }
    };
    // These are all the fields of the enum. The user's tokens stay outside the `unsafe` block.
    Ok(quote!({
        let __access = #motes::__derive::EnumAccess::<Self> {
            index: |__value| match __value { #(#indices,)* },
            field: #reach,
            field_mut: #reach,
            make: |__index, __supply| match __index { #(#makes,)* _ => ::std::unreachable!() },
        };
        let (__host, __variants) = (#host, ::std::vec![#(#variants),*]);
        unsafe { __host.data_enum(__variants, __access) }
    }))
}

fn enumeration(subject: &Subject, data: &DataEnum) -> Result<TokenStream> {
    if data.variants.iter().any(|variant| !matches!(variant.fields, Fields::Unit)) {
        return data_enum(subject, data);
    }
    let (motes, host) = (&subject.motes, subject.host());
    let (mut names, mut constants) = (Names::default(), Vec::new());
    for variant in &data.variants {
        let (name, former_names) = variant_names(variant, &mut names)?;
        let (ident, brief) = (&variant.ident, brief(&variant.attrs).into_iter());
        constants.push(quote! {
            #motes::Constant::new(#name, Self::#ident as i128)
                #(.with_brief(#brief))* #(.with_former_name(#former_names))*
        });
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
    let (ty, mut names, mut constants) = (&field.ty, Names::default(), Vec::new());
    for Flag { name, value } in flags {
        let value = value.as_ref().map_or_else(|| quote!(Self::#name.0), |value| quote!(#value));
        let label = name.unraw().to_string();
        names.claim(&label, name)?;
        constants.push(
            quote!(#motes::Constant::new(#label, ::std::convert::identity::<#ty>(#value) as i128)),
        );
    }
    Ok(quote!(::std::convert::identity(#host).bitmask(::std::vec![#(#constants),*])))
}
