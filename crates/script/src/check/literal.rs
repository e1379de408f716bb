//! Initializers that hold nothing but numbers. Large scenes are mostly made of these, so they become
//! values in one step. Anything else, errors included, is left to the general rules in `fill`.

use motes_core::{Kind, Primitive, Scalar, Type, Value, ValueMut};
use motes_syntax::tree::{Expr, ExprKind, Node, Tree};

/// Appends the value to a list, if it is such an initializer.
#[inline]
pub(super) fn push(list: &mut Vec<Value>, tree: &Tree, node: Node<Expr>, ty: &Type) -> Option<()> {
    list.push(ty.is_copy().then(|| Value::default_of(ty))?.ok()?);
    write_struct(tree, node, list.last_mut()?.as_mut()).or_else(|| list.pop().and(None))
}

fn write_struct(tree: &Tree, node: Node<Expr>, mut value: ValueMut<'_>) -> Option<()> {
    let (ExprKind::Initializer(items), Kind::Struct { .. }) = (tree[node].kind, value.ty().kind())
    else {
        return None;
    };
    // The checker has the words for a read-only member.
    let ty = value.ty();
    if ty.members().iter().chain(ty.newtype_member()).any(|member| member.is_read_only()) {
        return None;
    }
    let (members, mut next) = (value.ty().members(), 0);
    for item in &tree[items] {
        let index = match (item.key.map(|key| tree[key]), item.update) {
            (None, _) => next,
            (Some(Expr { span, kind: ExprKind::Name }), None) => {
                members.iter().position(|member| member.name() == &tree[span])?
            }
            _ => return None,
        };
        next = index + 1;
        let kind = members.get(index)?.ty().kind();
        let mut member = value.reborrow().member_at(index).ok()?;
        match kind {
            Kind::Primitive(to) => member.set_scalar(number(tree, item.value, to)?).ok()?,
            _ => write_struct(tree, item.value, member)?,
        }
    }
    Some(())
}

/// A literal as a member of this type takes it, if that needs no rounding to an integer.
#[inline]
fn number(tree: &Tree, node: Node<Expr>, to: Primitive) -> Option<Scalar<'static>> {
    let (kind, sign) = match tree[node].kind {
        ExprKind::Negate(operand) => (tree[operand].kind, -1),
        kind => (kind, 1),
    };
    let is_float = matches!(to, Primitive::F32 | Primitive::F64);
    match kind {
        ExprKind::Float(number) if is_float => Some(Scalar::Float(number * f64::from(sign))),
        ExprKind::Integer(number @ ..0x100_0000) if is_float => {
            Some(Scalar::Float((number as i32 * sign).into()))
        }
        ExprKind::Integer(number) if to.integer_range().is_some() => {
            Some(Scalar::Int(i128::from(number) * i128::from(sign)))
        }
        _ => None,
    }
}
