//! The `#[motes(...)]` attributes, and doc comments.

use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Expr, ExprLit, Ident, Lit, LitStr, Meta, Result, Token, Type};

const HOOKS: [&str; 5] = ["on_add", "on_set", "on_replace", "on_remove", "on_validate"];

/// What the attributes of a type say.
#[derive(Default)]
pub(crate) struct TypeOptions {
    pub(crate) path: Option<String>,
    pub(crate) traits: Vec<Ident>,
    pub(crate) requires: Vec<Type>,
    pub(crate) adds: Vec<Expr>,
    pub(crate) hooks: Vec<(Ident, Expr)>,
    pub(crate) flags: Option<Vec<Flag>>,
    pub(crate) foreign: bool,
}

/// `NAME` or `NAME = value`, in `bitmask(...)`.
pub(crate) struct Flag {
    pub(crate) name: Ident,
    pub(crate) value: Option<Expr>,
}

impl Parse for Flag {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name = input.parse()?;
        let value = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
        Ok(Self { name, value })
    }
}

impl TypeOptions {
    pub(crate) fn parse(attributes: &[Attribute]) -> Result<Self> {
        let mut options = Self::default();
        for_each_option(attributes, |name, meta| {
            match name.to_string().as_str() {
                "path" => options.path = Some(text(meta)?),
                "traits" => options.traits.extend(list::<Ident>(meta)?),
                "requires" => options.requires.extend(list::<Type>(meta)?),
                "add" => options.adds.extend(list::<Expr>(meta)?),
                "bitmask" => options.flags = Some(list(meta)?),
                "foreign" => options.foreign = true,
                hook if HOOKS.contains(&hook) => {
                    options.hooks.push((name.clone(), meta.value()?.parse()?));
                }
                _ => {
                    let known = "path, traits, requires, add, bitmask, foreign";
                    let hooks = HOOKS.join(", ");
                    return Err(
                        meta.error(format!("unknown option; a type takes {known}, {hooks}"))
                    );
                }
            }
            Ok(())
        })?;
        Ok(options)
    }
}

/// What the attributes of a field or variant say.
#[derive(Default)]
pub(crate) struct MemberOptions {
    pub(crate) rename: Option<String>,
    pub(crate) unit: Option<String>,
    pub(crate) skip: bool,
}

impl MemberOptions {
    pub(crate) fn parse(attributes: &[Attribute]) -> Result<Self> {
        let mut options = Self::default();
        for_each_option(attributes, |name, meta| {
            match name.to_string().as_str() {
                "rename" => options.rename = Some(text(meta)?),
                "unit" => options.unit = Some(text(meta)?),
                "skip" => options.skip = true,
                _ => return Err(meta.error("unknown option; a member takes rename, skip, unit")),
            }
            Ok(())
        })?;
        Ok(options)
    }
}

fn for_each_option(
    attributes: &[Attribute],
    mut visit: impl FnMut(&Ident, &ParseNestedMeta<'_>) -> Result<()>,
) -> Result<()> {
    attributes.iter().filter(|attribute| attribute.path().is_ident("motes")).try_for_each(|ours| {
        ours.parse_nested_meta(|meta| visit(meta.path.require_ident()?, &meta))
    })
}

fn text(meta: &ParseNestedMeta<'_>) -> Result<String> {
    let literal: LitStr = meta.value()?.parse()?;
    if literal.value().is_empty() {
        return Err(syn::Error::new(literal.span(), "this can't be empty"));
    }
    Ok(literal.value())
}

fn list<T: Parse>(meta: &ParseNestedMeta<'_>) -> Result<Vec<T>> {
    let content;
    syn::parenthesized!(content in meta.input);
    Ok(content.parse_terminated(T::parse, Token![,])?.into_iter().collect())
}

/// The first paragraph of the doc comment, on one line.
pub(crate) fn brief(attributes: &[Attribute]) -> Option<String> {
    let comments = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(doc) if doc.path.is_ident("doc") => match &doc.value {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        },
        _ => None,
    });
    let text = comments.collect::<Vec<_>>().join("\n");
    let lines = text.trim().lines().map(str::trim).take_while(|line| !line.is_empty());
    Some(lines.collect::<Vec<_>>().join(" ")).filter(|brief| !brief.is_empty())
}

/// The words in `#[repr(...)]`, such as `u8` and `packed`.
pub(crate) fn reprs(attributes: &[Attribute]) -> Vec<Ident> {
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident("repr"));
    let tokens =
        lists.filter_map(|repr| repr.meta.require_list().ok()).flat_map(|l| l.tokens.clone());
    tokens.filter_map(|token| syn::parse2(token.into()).ok()).collect()
}
