//! The type under a derive, and the code that both derives need for it.

use crate::attributes::{TypeOptions, brief, reprs};
use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{
    Data, DeriveInput, Error, Field, Fields, GenericParam, Ident, Result, TypeParam,
    TypeParamBound, WherePredicate, parse_quote,
};

pub(crate) struct Subject {
    pub(crate) input: DeriveInput,
    pub(crate) options: TypeOptions,
    /// The path of the crate that has the traits.
    pub(crate) motes: TokenStream,
}

impl Subject {
    pub(crate) fn new(input: DeriveInput) -> Result<Self> {
        if let Some(lifetime) = input.generics.lifetimes().next() {
            return Err(Error::new_spanned(
                lifetime,
                "a world's values can't borrow; own the data",
            ));
        }
        Ok(Self { options: TypeOptions::parse(&input.attrs)?, motes: motes_crate(), input })
    }

    pub(crate) fn error(&self, message: &str) -> Error {
        Error::new_spanned(&self.input.ident, message)
    }

    /// `impl ... name for Type where ... { body }`. Both derives put the same bounds on type
    /// parameters, which is how `Component` can tell that a generic type is `Reflect`.
    pub(crate) fn implement(&self, name: TokenStream, body: TokenStream) -> TokenStream {
        let (motes, ident) = (&self.motes, &self.input.ident);
        let mut generics = self.input.generics.clone();
        for param in self.input.generics.type_params().filter(|param| !self.is_component(param)) {
            let param = &param.ident;
            generics.make_where_clause().predicates.push(parse_quote!(#param: #motes::Reflect));
        }
        let (parameters, arguments, bounds) = generics.split_for_impl();
        quote! {
            #[automatically_derived]
            impl #parameters #name for #ident #arguments #bounds { #body }
        }
    }

    /// Whether the user bounded a parameter by `Component`.
    fn is_component(&self, param: &TypeParam) -> bool {
        let clauses = self.input.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let later = clauses.filter_map(|predicate| match predicate {
            WherePredicate::Type(on)
                if param.ident == on.bounded_ty.to_token_stream().to_string() =>
            {
                Some(&on.bounds)
            }
            _ => None,
        });
        param.bounds.iter().chain(later.flatten()).any(|bound| {
            matches!(bound, TypeParamBound::Trait(bound)
                if bound.path.segments.last().is_some_and(|last| last.ident == "Component"))
        })
    }

    /// An expression for the type's path, as a `Cow<'static, str>`.
    pub(crate) fn path(&self) -> TokenStream {
        let motes = &self.motes;
        let path =
            self.options.path.clone().unwrap_or_else(|| self.input.ident.unraw().to_string());
        if self.input.generics.params.is_empty() {
            return quote!(::std::borrow::Cow::Borrowed(#path));
        }
        let arguments = self.input.generics.params.iter().filter_map(|param| match param {
            GenericParam::Type(param @ TypeParam { ident, .. }) if self.is_component(param) => {
                Some(quote!(<#ident as #motes::Component>::path()))
            }
            GenericParam::Type(TypeParam { ident, .. }) => {
                Some(quote!(<#ident as #motes::Reflect>::reflected_path()))
            }
            GenericParam::Const(syn::ConstParam { ident, .. }) => {
                Some(quote!(::std::string::ToString::to_string(&#ident)))
            }
            GenericParam::Lifetime(_) => None,
        });
        quote!(::std::borrow::Cow::Owned(#motes::__derive::generic_name(#path, &[#(&#arguments),*])))
    }

    /// An expression for a `Host<Self>` that knows only the name and the brief.
    pub(crate) fn host(&self) -> TokenStream {
        let (motes, path) = (&self.motes, self.path());
        let brief = optional(brief(&self.input.attrs));
        quote!(#motes::__derive::Host::<Self>::new(&::std::convert::identity::<::std::borrow::Cow<str>>(#path), #brief))
    }

    /// Wraps a `Host<ty>`, so that the type's own `Default`, `Clone` and `Copy` win.
    pub(crate) fn with_own_traits(&self, ty: impl ToTokens, host: TokenStream) -> TokenStream {
        let motes = &self.motes;
        let probe = quote!(#motes::__derive::Probe::<#ty>);
        quote!(#probe::own_copy(#probe::own_clone(#probe::own_default(#host))))
    }

    /// An expression for the one descriptor, which `host` describes on first use.
    pub(crate) fn interned(&self, host: TokenStream) -> TokenStream {
        let (motes, host) = (&self.motes, self.with_own_traits(quote!(Self), host));
        quote!(#motes::__derive::intern::<Self>(|| #motes::__derive::Probe::<Self>::component(#host)))
    }

    /// A function body that gives `descriptor`, and remembers it if a static can.
    pub(crate) fn cached(&self, descriptor: TokenStream) -> TokenStream {
        let motes = &self.motes;
        let import = quote!(use #motes::__derive::Lacking as _;);
        if !self.input.generics.params.is_empty() {
            return quote!(#import #descriptor);
        }
        quote! {
            #import
            static __TYPE: ::std::sync::OnceLock<#motes::Type> = ::std::sync::OnceLock::new();
            ::std::clone::Clone::clone(__TYPE.get_or_init(|| #descriptor))
        }
    }

    /// An expression for a `Field` that reflection does not show.
    pub(crate) fn hidden_field(&self, field: &Field, offset: TokenStream) -> TokenStream {
        let (motes, ty) = (&self.motes, &field.ty);
        let host = self.with_own_traits(
            ty,
            quote!(#motes::__derive::Host::<#ty>::new("", ::std::option::Option::None)),
        );
        quote!(#motes::__derive::Field::hidden(#offset, #host))
    }

    /// The field of a tuple struct that has just one.
    pub(crate) fn newtype_field(&self) -> Option<&Field> {
        match &self.input.data {
            Data::Struct(data)
                if matches!(data.fields, Fields::Unnamed(_)) && data.fields.len() == 1 =>
            {
                data.fields.iter().next()
            }
            _ => None,
        }
    }

    /// A statement that compiles only if the struct has just these fields, of these types, and aligned. The
    /// derive's input does not prove that: another macro may hide a `repr`, or change the struct later.
    pub(crate) fn proof_of(fields: &Fields) -> TokenStream {
        let (members, types) = (fields.members(), fields.iter().map(|field| &field.ty));
        let names: Vec<_> = (0..fields.len()).map(|at| format_ident!("__field_{at}")).collect();
        quote!(let _ = |Self { #(#members: #names),* }: &mut Self| { #(let _: *mut #types = #names;)* };)
    }

    /// Fields are reached through references, so they must be aligned.
    pub(crate) fn refuse_packed(&self) -> Result<()> {
        match reprs(&self.input.attrs).iter().find(|word| *word == "packed") {
            Some(word) => {
                Err(Error::new_spanned(word, "the fields of a packed struct can't be reached"))
            }
            None => Ok(()),
        }
    }
}

/// An expression for an `Option<&str>`.
pub(crate) fn optional(text: Option<String>) -> TokenStream {
    match text {
        Some(text) => quote!(::std::option::Option::Some(#text)),
        None => quote!(::std::option::Option::None),
    }
}

pub(crate) fn motes_crate() -> TokenStream {
    let name: Ident = match crate_name("motes-core").or_else(|_| crate_name("motes")) {
        Ok(FoundCrate::Name(name)) => format_ident!("{name}"),
        // The facade depends on the core, so only the core finds itself.
        Ok(FoundCrate::Itself) => format_ident!("motes_core"),
        Err(_) => format_ident!("motes"),
    };
    quote!(::#name)
}
