//! `#[derive(Component)]`.

use crate::subject::Subject;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, Field, Result};

pub(crate) fn expand(subject: &Subject) -> Result<TokenStream> {
    let (motes, host) = (&subject.motes, subject.host());
    let mut wrapper = TokenStream::new();
    let proof = match &subject.input.data {
        Data::Struct(data) => Some(Subject::proof_of(&data.fields)),
        _ => None,
    };
    let host = if subject.options.foreign {
        subject.refuse_packed()?;
        let field = subject.newtype_field();
        let field =
            field.ok_or_else(|| subject.error("`foreign` needs a tuple struct with one field"))?;
        wrapper = wrap(subject, field);
        let field = subject.hidden_field(field, quote!(::std::mem::offset_of!(Self, 0)));
        // The struct's only field, with its declared type and true offset.
        quote!({ #proof let (__host, __field) = (#host, #field); unsafe { __host.newtype(__field) } })
    } else if matches!(&subject.input.data, Data::Struct(data) if data.fields.is_empty()) {
        // There are no fields to get wrong.
        quote!({ #proof let __host = #host; unsafe { __host.structure(::std::vec::Vec::new()) } })
    } else {
        host
    };
    let unreflected = subject.interned(host);
    let descriptor = subject.cached(
        quote!(#motes::__derive::Probe::<Self>::reflected().unwrap_or_else(|| #unreflected)),
    );
    let (path, configure) = (subject.path(), configure(subject));
    let body = quote! {
        #[inline]
        fn descriptor() -> #motes::Type { #descriptor }
        fn path() -> ::std::borrow::Cow<'static, str> { #path }
        #configure
    };
    let component = subject.implement(quote!(#motes::Component), body);
    Ok(quote!(#component #wrapper))
}

fn configure(subject: &Subject) -> Option<TokenStream> {
    let (motes, options) = (&subject.motes, &subject.options);
    let traits = options.traits.iter().map(|name| quote!(add_trait(#motes::Trait::#name)));
    let requires = options.requires.iter().map(|ty| quote!(require::<#ty>()));
    let adds = options.adds.iter().map(|id| quote!(add(#id)));
    let hooks = options.hooks.iter().map(|(name, hook)| quote!(#name(#hook)));
    let calls: Vec<_> = traits.chain(requires).chain(adds).chain(hooks).collect();
    (!calls.is_empty()).then(|| {
        quote! {
            fn configure(__config: &mut #motes::ComponentConfig<'_>) -> #motes::Result<()> {
                #(__config.#calls?;)*
                ::std::result::Result::Ok(())
            }
        }
    })
}

/// The conversions that let a wrapper stand in for its content.
fn wrap(subject: &Subject, field: &Field) -> TokenStream {
    let content = &field.ty;
    let impls = [
        (
            quote!(::std::ops::Deref),
            quote!(type Target = #content; fn deref(&self) -> &#content { &self.0 }),
        ),
        (
            quote!(::std::ops::DerefMut),
            quote!(fn deref_mut(&mut self) -> &mut #content { &mut self.0 }),
        ),
        (
            quote!(::std::convert::From<#content>),
            quote!(fn from(content: #content) -> Self { Self(content) }),
        ),
    ];
    impls.into_iter().map(|(name, body)| subject.implement(name, body)).collect()
}
