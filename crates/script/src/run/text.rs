//! Values in strings.

use std::fmt::Alignment;

use motes_syntax::Span;
use motes_syntax::tree::Style;

use super::Runner;
use crate::fault::{At, Outcome, fail};
use crate::program::{Expr, Piece};
use crate::val::Val;

/// The greatest width or precision of a format.
const MAX_COUNT: i128 = 1024;

impl Runner<'_> {
    pub(super) fn interpolate(&mut self, pieces: &[Piece], span: Span) -> Outcome<Val> {
        let mut text = String::new();
        for piece in pieces {
            match piece {
                Piece::Text(part) => text.push_str(part),
                Piece::Value(value, ty) => {
                    let value = self.eval(value)?;
                    // Once for the buffer, and once for the finished string.
                    self.meter.copies(2 * value.str().len(), span)?;
                    match value {
                        Val::Str(_) => text.push_str(value.str()),
                        _ => {
                            let value = value.into_value(ty).at(span)?;
                            text += &motes_reflect::text(self.world, value.as_ref()).at(span)?;
                        }
                    }
                }
                Piece::Number(value, format) => {
                    let value = self.eval(value)?;
                    let width = self.count(format.width.as_ref(), "width")?;
                    let precision = self.count(format.precision.as_ref(), "precision")?;
                    text += &formatted(&value, format.style, width.unwrap_or(0), precision);
                }
            }
        }
        self.meter.steps(4 * pieces.len() as u64 + text.len() as u64 / 8, span)?;
        Ok(Val::text(&text))
    }

    fn count(&mut self, count: Option<&Expr>, what: &str) -> Outcome<Option<usize>> {
        let Some(count) = count else { return Ok(None) };
        match self.eval(count)?.integer() {
            number @ 0..=MAX_COUNT => Ok(Some(number as usize)),
            number => fail(count.span, format!("a {what} is from 0 to {MAX_COUNT}, not {number}")),
        }
    }
}

fn formatted(value: &Val, style: Style, width: usize, precision: Option<usize>) -> String {
    let (number, decimals) = (value.float(), precision.unwrap_or(6));
    let digits = match (value, style.exponent) {
        (Val::Int(integer), None) if precision.is_none() => integer.unsigned_abs().to_string(),
        (_, Some(letter)) if number.is_finite() => scientific(number.abs(), decimals, letter),
        _ => format!("{:.decimals$}", number.abs()),
    };
    let sign = match number.is_sign_negative() && !number.is_nan() {
        true => "-",
        false if style.sign => "+",
        false => "",
    };
    let room = width.saturating_sub(sign.len() + digits.len());
    let (before, zeroes, after) = match style.align {
        Alignment::Right if style.zeroes => (0, room, 0),
        Alignment::Right => (room, 0, 0),
        Alignment::Center => (room / 2, 0, room - room / 2),
        Alignment::Left => (0, 0, room),
    };
    let fill = |count| style.fill.to_string().repeat(count);
    [&fill(before), sign, &"0".repeat(zeroes), &digits, &fill(after)].concat()
}

/// As C writes it: the exponent has a sign and at least two digits.
fn scientific(number: f64, decimals: usize, letter: char) -> String {
    let text = format!("{number:.decimals$e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    format!("{mantissa}{letter}{:+03}", exponent.parse::<i32>().unwrap_or(0))
}
