//! `{...}` and `[...]`.

mod rust;

use motes_core::{Kind, Type};
use motes_syntax::tree::{self, ExprKind as Syntax, Item, Node};
use motes_syntax::{Span, unescape_name};

use super::Checker;
use super::expression::{Form, Typed};
use super::names::split_span;
use crate::fault::{At, Outcome, fail};
use crate::program::{Expr, ExprKind, Fill};
use crate::types;
use crate::val::Val;

impl Checker<'_> {
    /// An initializer or a collection as a value of its own.
    pub(super) fn composite(
        &mut self,
        node: Node<tree::Expr>,
        hint: Option<&Type>,
    ) -> Outcome<Typed> {
        let tree::Expr { span, kind } = self.tree[node];
        let (fill, ty) = match (kind, hint) {
            (_, Some(ty)) => (self.fill(node, ty)?, ty.clone()),
            (Syntax::Collection(items), None) => self.inferred_vector(&self.tree[items], span)?,
            _ => return fail(span, "nothing tells the type of this `{...}`; state one"),
        };
        self.build(ty, fill, span)
    }

    fn inferred_vector(&mut self, items: &[Item], span: Span) -> Outcome<(Fill, Type)> {
        if items.iter().any(|item| item.key.is_some()) {
            return fail(span, "nothing tells the type of this map; state one");
        }
        let values = items.iter().map(|item| self.expression(item.value, None));
        let values = values.collect::<Outcome<Vec<_>>>()?;
        let Some(element) = self.common_type(&values)? else {
            return fail(span, "nothing tells the type of this `[]`; state one");
        };
        let fills =
            values.into_iter().map(|value| Ok(Fill::Value(self.convert(value, &element)?.expr)));
        Ok((Fill::Elements(fills.collect::<Outcome<_>>()?), self.vector_of(&element, span)?))
    }

    pub(super) fn vector_of(&mut self, element: &Type, span: Span) -> Outcome<Type> {
        motes_reflect::vector_of(self.world, element).at(span)
    }

    /// What an expression writes into a value of this type.
    pub(super) fn fill(&mut self, node: Node<tree::Expr>, ty: &Type) -> Outcome<Fill> {
        let tree = self.tree;
        let tree::Expr { span, kind } = tree[node];
        ty.newtype_member().map_or(Ok(()), |only| rust::refuse_read_only(only, ty, span))?;
        match (kind, ty.kind()) {
            (
                Syntax::Initializer(_) | Syntax::Collection(_),
                Kind::Option { .. } | Kind::Opaque { .. } | Kind::DataEnum { .. },
            ) => self.fill_rust(node, ty),
            (Syntax::Initializer(items), Kind::Struct { .. })
                if self.interface_of(ty).is_none() =>
            {
                self.fill_members(&tree[items], ty)
            }
            (Syntax::Initializer(items), _) => match tree[items] {
                [] => Ok(Fill::Members(Vec::new())),
                [Item { key: None, value, .. }] => self.fill(value, ty),
                _ if types::is_scalar(ty) => {
                    fail(span, format!("{ty} takes one value, without a name"))
                }
                _ => fail(span, format!("{ty} has no members; its elements go in `[...]`")),
            },
            (Syntax::Collection(items), Kind::Map { key, value }) => {
                self.fill_entries(&tree[items], key, value)
            }
            (Syntax::Collection(items), _) => self.fill_elements(&tree[items], ty, span),
            _ => self.expect(node, ty).map(Fill::Value),
        }
    }

    fn fill_elements(&mut self, items: &[Item], ty: &Type, span: Span) -> Outcome<Fill> {
        let Some(element) = types::element(ty) else {
            return fail(span, format!("expected {ty}, found `[...]`"));
        };
        if let Kind::Array { count, .. } = ty.kind()
            && let Some(surplus) = items.get(count)
        {
            return fail(self.tree[surplus.value].span, format!("{ty} has only {count} elements"));
        }
        let fills = items.iter().map(|item| match item.key {
            Some(key) => fail(self.tree[key].span, format!("{ty} is no map, so it has no keys")),
            None => self.fill(item.value, element),
        });
        Ok(Fill::Elements(fills.collect::<Outcome<_>>()?))
    }

    fn fill_entries(
        &mut self,
        items: &[Item],
        key_type: &Type,
        value_type: &Type,
    ) -> Outcome<Fill> {
        let entries = items.iter().map(|item| match item.key.filter(|_| item.update.is_none()) {
            Some(key) => Ok((self.expect(key, key_type)?, self.fill(item.value, value_type)?)),
            None => fail(self.tree[item.value].span, "an entry of a map is `key: value`"),
        });
        Ok(Fill::Entries(entries.collect::<Outcome<_>>()?))
    }

    #[inline]
    pub(super) fn fill_members(&mut self, items: &[Item], ty: &Type) -> Outcome<Fill> {
        let (mut fills, mut next) = (Vec::with_capacity(items.len()), 0);
        for item in items {
            let (index, fill) = match item.key.map(|key| self.tree[key]) {
                Some(tree::Expr { span, kind: Syntax::Name }) => {
                    self.named_member(item, span, ty)?
                }
                Some(key) => return fail(key.span, "expected the name of a member"),
                None => (next, self.member_item(item, ty, next)?),
            };
            next = index + if let Fill::Spread(_, moves) = &fill { moves.len() } else { 1 };
            fills.push((index, fill));
        }
        Ok(Fill::Members(fills))
    }

    fn named_member(&mut self, item: &Item, path: Span, ty: &Type) -> Outcome<(usize, Fill)> {
        let (name, rest) = split_span(self.tree, path);
        let index = ty.member_index(&unescape_name(&self.tree[name])).at(name)?;
        let fill = match rest {
            Some(rest) => {
                rust::refuse_read_only(&ty.members()[index], ty, name)?;
                Fill::Members(vec![self.named_member(item, rest, ty.members()[index].ty())?])
            }
            None => self.member_item(item, ty, index)?,
        };
        Ok((index, fill))
    }

    /// The item for one member of a struct. A swizzle goes on to the next members.
    #[inline]
    fn member_item(&mut self, item: &Item, owner: &Type, index: usize) -> Outcome<Fill> {
        let tree::Expr { span, kind } = self.tree[item.value];
        let Some(member) = owner.members().get(index) else {
            let count = owner.members().len();
            return fail(span, format!("this value is one too many: {owner} has {count} members"));
        };
        rust::refuse_read_only(member, owner, span)?;
        let ty = member.ty();
        if let Some(operator) = item.update {
            let right = self.expression(item.value, None)?;
            let left = Typed::new(Expr { kind: ExprKind::Const(Val::Unset), span }, ty.clone());
            return Ok(Fill::Update(self.step(&left, operator, right, span)?.0));
        }
        let typed = match kind {
            Syntax::Name if &self.tree[span] == "$" => match self.variables.find(member.name()) {
                Some(variable) => self.read_variable(variable, span)?,
                None => return fail(span, format!("unknown variable `{}`", member.name())),
            },
            Syntax::Name | Syntax::Member(..) if types::is_number(ty) => {
                self.expression_or_swizzle(item.value, Some(ty))?
            }
            _ => return self.fill(item.value, ty),
        };
        match typed.form {
            Form::Swizzle(_) => self.spread(typed, owner, index),
            _ => Ok(Fill::Value(self.convert(typed, ty)?.expr)),
        }
    }
}
