//! The types of operators.

use motes_core::{Kind, Primitive, Type};
use motes_syntax::Span;
use motes_syntax::tree::{self, List, Node, Operand, Operator};

use super::Checker;
use super::expression::{Form, Typed};
use crate::fault::{Outcome, fail};
use crate::program::{Expr, ExprKind, Operands, Step};
use crate::types::{self, Number};
use crate::val::Val;

impl Checker<'_> {
    pub(super) fn not(&mut self, operand: Node<tree::Expr>, span: Span) -> Outcome<Typed> {
        let operand = self.condition(operand)?;
        let constant = operand.constant().is_some();
        let expr = self.folded(ExprKind::Not(Box::new(operand)), constant, span);
        Ok(Typed::new(expr, types::of(Primitive::Bool)))
    }

    pub(super) fn negate(
        &mut self,
        operand: Node<tree::Expr>,
        hint: Option<&Type>,
        span: Span,
    ) -> Outcome<Typed> {
        let operand = self.expression(operand, hint.filter(|ty| !types::is_scalar(ty)))?;
        match operand.expr.constant().filter(|_| operand.is_literal()) {
            Some(&Val::Float(number)) => return Ok(Typed::literal(Val::Float(-number), span)),
            Some(&Val::Int(number)) if -number >= i64::MIN.into() => {
                return Ok(Typed::literal(Val::Int(-number), span));
            }
            Some(_) => return fail(span, "this integer does not fit in 64 bits"),
            None => {}
        }
        let (number, ty) = match (types::numeric(&operand.ty), types::member_number(&operand.ty)) {
            (Some(primitive), _) => (types::number(primitive), types::number(primitive).ty()),
            (_, Some(primitive)) => (types::number(primitive), operand.ty),
            _ => return fail(span, format!("`-` needs a number, not {}", operand.ty)),
        };
        let constant = operand.expr.constant().is_some();
        let kind = ExprKind::Negate(Box::new(operand.expr), number);
        Ok(Typed::new(self.folded(kind, constant, span), ty))
    }

    pub(super) fn chain(
        &mut self,
        first: Node<tree::Expr>,
        rest: List<Operand>,
        hint: Option<&Type>,
    ) -> Outcome<Typed> {
        let rest = &self.tree[rest];
        let mut left = self.first_operand(first, rest, hint)?;
        for operand in rest {
            let is_named = !types::constants(&left.ty).is_empty();
            let is_initializer =
                matches!(self.tree[operand.value].kind, tree::ExprKind::Initializer(_));
            let is_struct =
                !left.ty.members().is_empty() && (is_initializer || self.is_name(operand.value));
            let own = (is_named || is_struct).then(|| left.ty.clone());
            let right =
                self.expression(operand.value, own.as_ref().or(named(hint, operand.value, self)))?;
            left = self.apply_operator(left, operand.operator, right, operand.span)?;
        }
        Ok(left)
    }

    fn is_name(&self, node: Node<tree::Expr>) -> bool {
        matches!(self.tree[node].kind, tree::ExprKind::Name)
    }

    fn is_known(&mut self, path: Span) -> bool {
        self.variable_in(path).0.is_some() || self.find_prefix(&self.tree[path]).is_some()
    }

    fn first_operand(
        &mut self,
        first: Node<tree::Expr>,
        rest: &[Operand],
        hint: Option<&Type>,
    ) -> Outcome<Typed> {
        // In `Ahead == gear`, only the right side tells what the left one names.
        if let [next, ..] = rest
            && self.is_name(first)
            && self.is_name(next.value)
            && self.variable_in(self.tree[first].span).0.is_none()
            && self.is_known(self.tree[next.value].span)
            && let Ok(right) = self.name(self.tree[next.value].span, None)
            && !types::constants(&right.ty).is_empty()
        {
            return self.expression(first, Some(&right.ty));
        }
        let is_arithmetic = rest.iter().all(|operand| is_arithmetic(operand.operator));
        let shaped = hint.filter(|ty| is_arithmetic && types::member_number(ty).is_some());
        let is_open =
            matches!(self.tree[first].kind, tree::ExprKind::Initializer(_)) || self.is_name(first);
        self.expression(first, shaped.filter(|_| is_open).or(named(hint, first, self)))
    }

    fn apply_operator(
        &mut self,
        mut left: Typed,
        operator: Operator,
        right: Typed,
        span: Span,
    ) -> Outcome<Typed> {
        let whole = left.expr.span.to(right.expr.span);
        let (step, ty) = self.step(&left, operator, right, span)?;
        let constant = left.expr.constant().is_some() && step.right.constant().is_some();
        let kind = if let ExprKind::Chain(_, steps) = &mut left.expr.kind {
            steps.push(step);
            left.expr.kind
        } else {
            ExprKind::Chain(Box::new(left.expr), vec![step])
        };
        Ok(Typed::new(self.folded(kind, constant, whole), ty))
    }

    /// Applies an operator to a left side that is given elsewhere.
    pub(super) fn step(
        &mut self,
        left: &Typed,
        operator: Operator,
        right: Typed,
        span: Span,
    ) -> Outcome<(Step, Type)> {
        let found = match operator {
            Operator::And | Operator::Or => logical(left, &right),
            Operator::Equal | Operator::Unequal => {
                if [left, &right].iter().all(|side| side.is_literal() && types::is_float(&side.ty))
                {
                    return fail(span, "two float literals can't be compared");
                }
                equality(left, &right).map(|operands| (operands, types::of(Primitive::Bool)))
            }
            Operator::Less | Operator::AtMost | Operator::Greater | Operator::AtLeast => {
                let number = common(left, &right).map(types::number);
                number.map(|number| (Operands::Numbers(number), types::of(Primitive::Bool)))
            }
            _ if is_arithmetic(operator) => arithmetic(left, operator, &right),
            _ => bitwise(left, operator, &right),
        };
        let Some((operands, ty)) = found else {
            let (symbol, left, right) = (operator.symbol(), &left.ty, &right.ty);
            let hint = match operator {
                Operator::Add
                    if [left, right].iter().any(|ty| types::is(ty, Primitive::String)) =>
                {
                    "; join strings as in \"{a}{b}\""
                }
                _ => "",
            };
            return fail(span, format!("`{symbol}` does not apply to {left} and {right}{hint}"));
        };
        Ok((Step { operator, operands, right: right.expr, span }, ty))
    }

    /// The type that all of these convert to. None if there are none.
    pub(super) fn common_type(&mut self, values: &[Typed]) -> Outcome<Option<Type>> {
        let Some(first) = values.first() else { return Ok(None) };
        let widest = |values: &mut dyn Iterator<Item = &Typed>| {
            values
                .map(|value| types::numeric(&value.ty))
                .reduce(|a, b| Some(types::common((a?, None), (b?, None))))
        };
        if values.iter().all(|value| value.ty == first.ty) {
            return Ok(Some(first.ty.clone()));
        }
        if let Some(odd) = values.iter().find(|value| !alike(&first.ty, &value.ty)) {
            let message = format!("{} and {} have no common type", first.ty, odd.ty);
            return fail(odd.expr.span, message);
        }
        let Some(Some(mut primitive)) = widest(&mut values.iter().filter(|v| !v.is_literal()))
            .or_else(|| widest(&mut values.iter()))
        else {
            return Ok(Some(first.ty.clone()));
        };
        for literal in values.iter().filter(|value| value.is_literal()).filter_map(operand) {
            primitive = types::common((primitive, None), literal);
        }
        Ok(Some(types::of(primitive)))
    }
}

/// The hint, if it has constants that this operand may name.
fn named<'t>(
    hint: Option<&'t Type>,
    node: Node<tree::Expr>,
    checker: &Checker,
) -> Option<&'t Type> {
    let takes_type = matches!(checker.tree[node].kind, tree::ExprKind::Initializer(_));
    hint.filter(|ty| !types::constants(ty).is_empty() && !takes_type)
}

fn alike(a: &Type, b: &Type) -> bool {
    a == b
        || types::numeric(a).is_some() && types::numeric(b).is_some()
        || types::is(a, Primitive::String) && types::is(b, Primitive::String)
}

fn is_arithmetic(operator: Operator) -> bool {
    use Operator::{Add, Divide, Multiply, Remainder, Subtract};
    matches!(operator, Add | Subtract | Multiply | Divide | Remainder)
}

fn operand(typed: &Typed) -> Option<(Primitive, Option<i128>)> {
    let literal = match (&typed.form, &typed.expr) {
        (Form::Literal, Expr { kind: ExprKind::Const(Val::Int(number)), .. }) => Some(*number),
        _ => None,
    };
    Some((types::numeric(&typed.ty)?, literal))
}

fn common(left: &Typed, right: &Typed) -> Option<Primitive> {
    Some(types::common(operand(left)?, operand(right)?))
}

fn logical(left: &Typed, right: &Typed) -> Option<(Operands, Type)> {
    let has_truth = |side: &Typed| types::numeric(&side.ty).is_some() || types::is_handle(&side.ty);
    (has_truth(left) && has_truth(right)).then(|| (Operands::Truths, types::of(Primitive::Bool)))
}

fn equality(left: &Typed, right: &Typed) -> Option<Operands> {
    let either = |test: &dyn Fn(&Typed, &Typed) -> bool| test(left, right) || test(right, left);
    let is_zero = |side: &Typed| matches!(side.expr.constant(), Some(Val::Int(0)));
    if either(&|a, _| types::is(&a.ty, Primitive::Bool)) {
        logical(left, right).map(|found| found.0)
    } else if either(&|a, b| types::is_handle(&a.ty) && (types::is_handle(&b.ty) || is_zero(b))) {
        Some(Operands::Handles)
    } else if either(&|a, b| types::is(&a.ty, Primitive::F32) && b.is_literal()) {
        Some(Operands::Numbers(Number::F32))
    } else if types::is(&left.ty, Primitive::String) && alike(&left.ty, &right.ty) {
        Some(Operands::Strings)
    } else {
        common(left, right).map(|primitive| Operands::Numbers(types::number(primitive)))
    }
}

fn arithmetic(left: &Typed, operator: Operator, right: &Typed) -> Option<(Operands, Type)> {
    let works_in = |common: Primitive| match operator {
        Operator::Divide => Number::F64,
        Operator::Remainder => Number::Integer(Primitive::I64),
        _ => types::number(common),
    };
    let Some(member) = types::member_number(&left.ty) else {
        let number = works_in(common(left, right)?);
        return Some((Operands::Numbers(number), number.ty()));
    };
    let other = if right.ty == left.ty { (member, None) } else { operand(right)? };
    Some((Operands::Members(works_in(types::common((member, None), other))), left.ty.clone()))
}

fn bitwise(left: &Typed, operator: Operator, right: &Typed) -> Option<(Operands, Type)> {
    let number = types::number(common(left, right)?);
    let is_mask = matches!(left.ty.kind(), Kind::Bitmask { .. }) && left.ty == right.ty;
    let keeps_type = is_mask && matches!(operator, Operator::BitAnd | Operator::BitOr);
    let ty = if keeps_type { left.ty.clone() } else { number.ty() };
    matches!(number, Number::Integer(_)).then_some((Operands::Numbers(number), ty))
}
