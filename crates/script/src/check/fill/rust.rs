//! Values of the kinds that only Rust has: options, enums with data, and opaque types.

use motes_core::{Entity, Kind, Member, StructBuilder, Type, Value};
use motes_syntax::tree::{self, ExprKind as Syntax, Item, Node};
use motes_syntax::{Span, unescape_name};

use crate::check::Checker;
use crate::check::expression::Typed;
use crate::fault::{At, Outcome, fail};
use crate::program::{Expr, ExprKind, Fill};
use crate::types::{self, MAX_LAYERS};
use crate::val::Val;

impl Checker<'_> {
    /// `None`, a variant's name, or what is meant for the content of an option or an opaque type.
    /// Gives nothing where the wanted type makes no difference.
    pub(in crate::check) fn rust_value(
        &mut self,
        node: Node<tree::Expr>,
        ty: &Type,
    ) -> Outcome<Option<Typed>> {
        let tree::Expr { span, kind } = self.tree[node];
        if let Syntax::Name = kind {
            let name = unescape_name(&self.tree[span]).to_string();
            if let Some(none) = empty(ty).filter(|_| name == "None") {
                let kind = ExprKind::Const(Val::take(none));
                return Ok(Some(Typed::new(Expr { kind, span }, ty.clone())));
            }
            if let Some(index) = ty.variants().iter().position(|variant| variant.name() == name) {
                let fill = Fill::Within(Some(index), Box::new(Fill::Members(Vec::new())));
                return self.build(ty.clone(), fill, span).map(Some);
            }
        }
        match (kind, types::layer(ty)) {
            (Syntax::Initializer(_) | Syntax::Collection(_), _)
            | (Syntax::Group(_) | Syntax::Match(..), _)
            | (_, None) => Ok(None),
            (_, Some(content)) => {
                refuse_endless(ty, span)?;
                self.expression(node, Some(content)).map(Some)
            }
        }
    }

    /// `{...}` or `[...]` for an option, an opaque type or an enum with data.
    pub(super) fn fill_rust(&mut self, node: Node<tree::Expr>, ty: &Type) -> Outcome<Fill> {
        let tree = self.tree;
        let tree::Expr { span, kind } = tree[node];
        let items = if let Syntax::Initializer(items) = kind { &tree[items] } else { &[] };
        let is_none = |value: Node<tree::Expr>| &tree[tree[value].span] == "None";
        match (types::layer(ty), items) {
            (Some(_), &[Item { key: None, value, .. }])
                if is_none(value) && empty(ty).is_some() =>
            {
                self.fill(value, ty)
            }
            (Some(content), _) => {
                refuse_endless(ty, span)?;
                Ok(Fill::Within(None, Box::new(self.fill(node, content)?)))
            }
            (None, []) if matches!(kind, Syntax::Initializer(_)) => Ok(Fill::Members(Vec::new())),
            (None, &[Item { key: None, value, .. }]) => self.fill(value, ty),
            (None, &[Item { key: Some(key), update, value }]) => {
                let key = tree[key].span;
                let index = ty.variant_index(&unescape_name(&tree[key])).at(key)?;
                let (variant, data) = (&ty.variants()[index], as_struct(ty, index).at(key)?);
                let fill = match tree[value].kind {
                    Syntax::Initializer(items) if !variant.is_newtype() && update.is_none() => {
                        self.fill_members(&tree[items], &data)?
                    }
                    _ => self.fill_members(&[Item { key: None, update, value }], &data)?,
                };
                Ok(Fill::Within(Some(index), Box::new(fill)))
            }
            _ => fail(span, format!("{ty} takes one variant, as in `Name` or `{{Name: {{...}}}}`")),
        }
    }
}

pub(super) fn refuse_read_only(member: &Member, owner: &Type, span: Span) -> Outcome<()> {
    match member.is_read_only() {
        true => fail(span, format!("`{}` of {owner} is read-only", member.name())),
        false => Ok(()),
    }
}

/// What `None` means for a type, if anything.
fn empty(ty: &Type) -> Option<Value> {
    let mut wrappers = std::iter::successors(Some(ty), |ty| ty.wrapped());
    if wrappers.any(Type::is::<Option<Entity>>) {
        return Some(Value::new(Entity::NULL));
    }
    let Kind::Option { .. } = ty.kind() else { return None };
    let mut value = Value::default_of(ty).ok()?;
    value.as_mut().set_option(None).ok().map(|()| value)
}

/// Such types take up none of the text, so its own limit on nesting does not cover them.
fn refuse_endless(ty: &Type, span: Span) -> Outcome<()> {
    match std::iter::successors(types::layer(ty), |ty| types::layer(ty)).nth(MAX_LAYERS) {
        Some(_) => fail(span, format!("{ty} has more than {MAX_LAYERS} options within each other")),
        None => Ok(()),
    }
}

/// A struct with the members of a variant, to check their values against.
fn as_struct(ty: &Type, index: usize) -> motes_core::Result<Type> {
    let variant = &ty.variants()[index];
    let mut builder = StructBuilder::new(&format!("{ty}.{}", variant.name()));
    for member in variant.members() {
        let copy = Member::new(member.name(), member.ty().clone());
        builder.member(if member.is_read_only() { copy.read_only() } else { copy })?;
    }
    builder.build()
}
