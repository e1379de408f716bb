//! The operators.

use std::cmp::Ordering;

use motes_core::{Error, ErrorKind, Primitive, Result};
use motes_syntax::tree::Operator;

use crate::program::Operands;
use crate::types::{self, Number};
use crate::val::Val;

/// The result of `&&` or `||`, if the left side decides it.
#[inline]
pub(super) fn short_circuit(left: &Val, operator: Operator) -> Option<bool> {
    match operator {
        Operator::And if !left.truth() => Some(false),
        Operator::Or if left.truth() => Some(true),
        _ => None,
    }
}

#[inline]
pub(super) fn apply(
    left: &Val,
    operator: Operator,
    operands: Operands,
    right: &Val,
) -> Result<Val> {
    let equal = match operands {
        Operands::Numbers(number) => return numbers(left, operator, number, right),
        Operands::Members(number) => {
            return each_member(left, |index, member| match right.data() {
                Some(other) => {
                    numbers(member, operator, number, &Val::read(other.member_at(index)?)?)
                }
                None => numbers(member, operator, number, right),
            });
        }
        Operands::Truths if matches!(operator, Operator::And | Operator::Or) => {
            return Ok(Val::Bool(right.truth()));
        }
        Operands::Truths => left.truth() == right.truth(),
        Operands::Strings => left.str() == right.str(),
        Operands::Handles => left.id() == right.id(),
    };
    Ok(Val::Bool(equal == (operator == Operator::Equal)))
}

pub(super) fn negate(value: &Val, number: Number) -> Result<Val> {
    let negated = |value: &Val| match number {
        Number::Integer(primitive) => Val::Int(wrap(-value.integer(), primitive)),
        Number::F32 | Number::F64 => Val::Float(-value.float()),
    };
    if value.data().is_some() {
        each_member(value, |_, member| Ok(negated(member)))
    } else {
        Ok(negated(value))
    }
}

fn each_member(value: &Val, compute: impl Fn(usize, &Val) -> Result<Val>) -> Result<Val> {
    let Some(data) = value.data() else { return Ok(value.clone()) };
    let mut result = data.to_value()?;
    for (index, (member, part)) in data.members().enumerate() {
        let number = match (compute(index, &Val::read(part)?)?, types::numeric(member.ty())) {
            (number, Some(Primitive::F32 | Primitive::F64) | None) => Val::Float(number.float()),
            (number, Some(primitive)) => Val::Int(wrap(number.integer(), primitive)),
        };
        number.write(&mut result.as_mut().member_at(index)?)?;
    }
    Ok(Val::take(result))
}

/// The number as the integer type holds it.
#[inline]
fn wrap(number: i128, primitive: Primitive) -> i128 {
    match primitive.integer_range() {
        Some(range) if !range.contains(&number) => {
            (number.wrapping_sub(*range.start()) & (range.end() - range.start())) + range.start()
        }
        _ => number,
    }
}

#[inline]
fn numbers(left: &Val, operator: Operator, number: Number, right: &Val) -> Result<Val> {
    let round = |x: f64| if number == Number::F32 { f64::from(x as f32) } else { x };
    let Number::Integer(primitive) = number else {
        let (a, b) = (round(left.float()), round(right.float()));
        return Ok(Val::Float(round(match operator {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide if b == 0.0 => return Err(invalid("division by zero")),
            Operator::Divide => a / b,
            _ => return Ok(compare(operator, a.partial_cmp(&b))),
        })));
    };
    let (a, b) = (left.integer(), right.integer());
    let result = match operator {
        Operator::Add => a.wrapping_add(b),
        Operator::Subtract => a.wrapping_sub(b),
        Operator::Multiply => a.wrapping_mul(b),
        Operator::Remainder if b == 0 => return Err(invalid("division by zero")),
        Operator::Remainder => a.wrapping_rem(b),
        Operator::ShiftLeft | Operator::ShiftRight if b < 0 => {
            return Err(invalid("a shift can't be negative"));
        }
        Operator::ShiftLeft => a << b.min(64),
        Operator::ShiftRight => a >> b.min(64),
        Operator::BitAnd => a & b,
        Operator::BitOr => a | b,
        _ => return Ok(compare(operator, Some(a.cmp(&b)))),
    };
    Ok(Val::Int(wrap(result, primitive)))
}

#[inline]
fn compare(operator: Operator, order: Option<Ordering>) -> Val {
    Val::Bool(match operator {
        Operator::Less => order.is_some_and(Ordering::is_lt),
        Operator::AtMost => order.is_some_and(Ordering::is_le),
        Operator::Greater => order.is_some_and(Ordering::is_gt),
        Operator::AtLeast => order.is_some_and(Ordering::is_ge),
        Operator::Equal => order.is_some_and(Ordering::is_eq),
        _ => order.is_none_or(Ordering::is_ne),
    })
}

fn invalid(message: &str) -> Error {
    Error::new(ErrorKind::Invalid, message)
}
