//! `#[derive(Fields)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Error, GenericParam, Result};

/// As many as a tuple of fields may have.
const MAX_MEMBERS: usize = 12;

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let (name, motes) = (&input.ident, crate::subject::motes_crate());
    let Data::Struct(data) = &input.data else {
        return Err(Error::new(name.span(), "only a struct can hold the fields of a query"));
    };
    let lifetime = match &input.generics.params.iter().collect::<Vec<_>>()[..] {
        [] => quote!(),
        [GenericParam::Lifetime(it)] => {
            let lifetime = &it.lifetime;
            quote!(<#lifetime as 'item>)
        }
        _ => {
            let message = "a struct of fields takes one lifetime, and no other parameter";
            return Err(Error::new_spanned(&input.generics, message));
        }
    };
    if data.fields.len() > MAX_MEMBERS {
        let message = format!("a struct has at most {MAX_MEMBERS} fields; put some in a tuple");
        return Err(Error::new(name.span(), message));
    }
    let members = data.fields.members();
    let values = (0..data.fields.len()).map(|at| format_ident!("value_{at}"));
    let types = data.fields.iter().map(|field| &field.ty);
    Ok(quote!(#motes::__struct_fields!(#name #lifetime { #(#members #values: #types,)* });))
}
