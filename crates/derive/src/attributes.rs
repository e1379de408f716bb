//! The `#[motes(...)]` attributes, and doc comments.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::RangeLimits::Closed;
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, ParseStream};
use syn::{
    Attribute, Error, Expr, ExprLit, ExprRange, Ident, Lit, LitStr, Meta, Result, Token, Type,
};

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
    pub(crate) disguise: Disguise,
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
                    options.hooks.push((name.clone(), value(meta, "on_add = |event| ...")?));
                }
                other if options.disguise.read(other, meta)? => {}
                _ => {
                    let known = "path, traits, requires, add, bitmask, foreign, serde, opaque";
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

/// `opaque = Shown, to = show, from = parse`, or `serde`: how reflection sees a type as another.
#[derive(Default)]
pub(crate) struct Disguise {
    repr: Option<Type>,
    to: Option<Expr>,
    from: Option<Expr>,
    serde: bool,
}

impl Disguise {
    /// Reads the option, if it is one of these.
    fn read(&mut self, name: &str, meta: &ParseNestedMeta<'_>) -> Result<bool> {
        match name {
            "opaque" => self.repr = Some(value(meta, "opaque = String")?),
            "to" => self.to = Some(value(meta, "to = |value| value.to_string()")?),
            "from" => self.from = Some(value(meta, "from = |text| text.parse()")?),
            "serde" => self.serde = true,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The method call that disguises a `Host`, if any is asked for.
    pub(crate) fn call(&self, motes: &TokenStream, place: Span) -> Result<Option<TokenStream>> {
        match self {
            Self { repr: None, to: None, from: None, serde: false } => Ok(None),
            Self { repr: None, to: None, from: None, serde: true } => {
                Ok(Some(quote_spanned!(place=> disguise(#motes::__derive::in_serde_form))))
            }
            Self { repr: Some(repr), to: Some(to), from: Some(from), serde: false } => {
                Ok(Some(quote_spanned!(place=> opaque::<#repr, _>(#to, #from))))
            }
            _ => Err(Error::new(
                place,
                "write either `serde`, or all of `opaque = Shown, to = show, from = parse`, where \
                 `show` is a `fn(&T) -> Shown` and `parse` a `fn(Shown) -> Result<T, E>`",
            )),
        }
    }
}

/// What the attributes of a field or variant say.
#[derive(Default)]
pub(crate) struct MemberOptions {
    pub(crate) rename: Option<String>,
    pub(crate) former_names: Vec<String>,
    pub(crate) default: Option<Expr>,
    pub(crate) unit: Option<String>,
    /// Variants of `RangeKind`, with the ends of their ranges.
    pub(crate) ranges: Vec<(Ident, Expr, Expr)>,
    pub(crate) skip: bool,
    pub(crate) read_only: bool,
    pub(crate) follow: bool,
    pub(crate) disguise: Disguise,
    given: Vec<Ident>,
}

impl MemberOptions {
    pub(crate) fn parse(attributes: &[Attribute]) -> Result<Self> {
        let mut options = Self::default();
        for_each_option(attributes, |name, meta| {
            if name != "former_name" && options.given.contains(name) {
                return Err(meta.error(format!("`{name}` is given twice; remove one")));
            }
            options.given.push(name.clone());
            match name.to_string().as_str() {
                "rename" => options.rename = Some(text(meta)?),
                "former_name" => options.former_names.push(text(meta)?),
                "default" => options.default = Some(value(meta, "default = 100")?),
                "unit" => options.unit = Some(text(meta)?),
                "range" => options.ranges.push(range("Value", meta)?),
                "warning_range" => options.ranges.push(range("Warning", meta)?),
                "error_range" => options.ranges.push(range("Error", meta)?),
                "skip" => options.skip = true,
                "read_only" => options.read_only = true,
                "follow" => options.follow = true,
                other if options.disguise.read(other, meta)? => {}
                _ => {
                    return Err(meta.error(
                        "unknown option; a member takes rename, former_name, default, skip, \
                         read_only, follow, unit, range, warning_range, error_range, serde, opaque",
                    ));
                }
            }
            Ok(())
        })?;
        Ok(options)
    }

    /// Fails with `message` at the first option that is not among `allowed`.
    pub(crate) fn allow_only(&self, allowed: &[&str], message: &str) -> Result<()> {
        let other = self.given.iter().find(|&given| !allowed.iter().any(|name| given == name));
        other.map_or(Ok(()), |other| Err(Error::new_spanned(other, message)))
    }
}

fn range(kind: &str, meta: &ParseNestedMeta<'_>) -> Result<(Ident, Expr, Expr)> {
    match value(meta, "range = 0..=100")? {
        Expr::Range(ExprRange { start: Some(min), limits: Closed(_), end: Some(max), .. }) => {
            Ok((Ident::new(kind, Span::call_site()), *min, *max))
        }
        other => Err(Error::new_spanned(other, "write a range with both ends, such as `0..=100`")),
    }
}

/// What follows an option's `=`.
fn value<T: Parse>(meta: &ParseNestedMeta<'_>, example: &str) -> Result<T> {
    meta.value().map_err(|_| meta.error(format!("this needs a value, as in `{example}`")))?.parse()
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
    let literal: LitStr = value(meta, "rename = \"text\"")?;
    if literal.value().is_empty() {
        return Err(Error::new(literal.span(), "this can't be empty"));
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
