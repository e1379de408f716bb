//! `flecs.script.math`. It is computed in software, so that all platforms give the same bits.

use motes_core::{Result, Scalar, Type, Value, ValueRef, World};

use super::{constant, define, module};
use crate::val::Val;
use crate::{Call, Function};

type Unary = (&'static str, fn(f64) -> f64, &'static str);
type Binary = (&'static str, [&'static str; 2], fn(f64, f64) -> f64, &'static str);

const UNARY: [Unary; 23] = [
    ("cos", libm::cos, "The cosine."),
    ("sin", libm::sin, "The sine."),
    ("tan", libm::tan, "The tangent."),
    ("acos", libm::acos, "The inverse cosine."),
    ("asin", libm::asin, "The inverse sine."),
    ("atan", libm::atan, "The inverse tangent."),
    ("cosh", libm::cosh, "The hyperbolic cosine."),
    ("sinh", libm::sinh, "The hyperbolic sine."),
    ("tanh", libm::tanh, "The hyperbolic tangent."),
    ("acosh", libm::acosh, "The inverse hyperbolic cosine."),
    ("asinh", libm::asinh, "The inverse hyperbolic sine."),
    ("atanh", libm::atanh, "The inverse hyperbolic tangent."),
    ("exp", libm::exp, "E to the power of x."),
    ("exp2", libm::exp2, "2 to the power of x."),
    ("log", libm::log, "The natural logarithm."),
    ("log2", libm::log2, "The logarithm to base 2."),
    ("log10", libm::log10, "The logarithm to base 10."),
    ("sqrt", libm::sqrt, "The square root."),
    ("sqr", |x| x * x, "The square."),
    ("ceil", libm::ceil, "Rounds up."),
    ("floor", libm::floor, "Rounds down."),
    ("round", libm::round, "Rounds, halves away from zero."),
    ("abs", libm::fabs, "The absolute value."),
];

const BINARY: [Binary; 6] = [
    ("atan2", ["y", "x"], libm::atan2, "The angle of a point."),
    ("pow", ["x", "y"], libm::pow, "x to the power of y."),
    ("ldexp", ["x", "exp"], |x, exp| libm::ldexp(x, exp as i32), "x times 2 to the power of exp."),
    ("min", ["a", "b"], libm::fmin, "The lesser."),
    ("max", ["a", "b"], libm::fmax, "The greater."),
    ("perlin2", ["x", "y"], perlin2, "Smooth noise from -1 to 1, which is 0 at whole coordinates."),
];

pub(super) fn import(world: &mut World) -> Result<()> {
    let math = module(world, "flecs.script.math")?;
    constant(world, math, "PI", Value::new(std::f64::consts::PI))?;
    constant(world, math, "E", Value::new(std::f64::consts::E))?;
    for (name, compute, brief) in UNARY {
        define(
            world,
            math,
            name,
            Function::typed(["x"], move |x: f64| Ok(compute(x))).brief(brief).pure(),
        )?;
    }
    for (name, params, compute, brief) in BINARY {
        let function = Function::typed(params, move |a: f64, b: f64| Ok(compute(a, b)));
        define(world, math, name, function.brief(brief).pure())?;
    }
    vector_functions()
        .into_iter()
        .try_for_each(|(name, function)| define(world, math, name, function.pure()))
}

fn vector_functions() -> [(&'static str, Function); 7] {
    let number = Type::of::<f64>;
    let between = |function: Function| {
        function.vector_param("a", "").vector_param("b", "").param("t", number(), "")
    };
    let clamp = memberwise(|v, at| libm::fmin(libm::fmax(v[0][at], v[1][0]), v[2][0]));
    let lerp = memberwise(|v, at| v[0][at] + (v[1][at] - v[0][at]) * v[2][0]);
    let smoothstep = memberwise(|v, at| {
        let k = libm::fmin(libm::fmax((v[2][0] - v[0][at]) / (v[1][at] - v[0][at]), 0.0), 1.0);
        k * k * (3.0 - 2.0 * k)
    });
    let normalize = memberwise(|v, at| match libm::sqrt(dot(&v[0], &v[0])) {
        0.0 => 0.0,
        length => v[0][at] / length,
    });
    let clamp = clamp.vector_param("v", "").param("min", number(), "").param("max", number(), "");
    [
        ("clamp", clamp.brief("Keeps each member between two numbers.")),
        ("lerp", between(lerp).brief("The point at t on the way from a to b.")),
        (
            "smoothstep",
            between(smoothstep).brief("Goes smoothly from 0 to 1 as t goes from a to b."),
        ),
        (
            "normalize",
            normalize.vector_param("v", "").brief("The vector with a length of 1, or 0."),
        ),
        (
            "dot",
            measure(|v| dot(&v[0], &v[1]))
                .vector_param("a", "")
                .vector_param("b", "")
                .brief("The dot product."),
        ),
        (
            "length",
            measure(|v| libm::sqrt(dot(&v[0], &v[0]))).vector_param("v", "").brief("The length."),
        ),
        (
            "length_sq",
            measure(|v| dot(&v[0], &v[0])).vector_param("v", "").brief("The square of the length."),
        ),
    ]
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The numbers of each argument.
fn numbers(call: Call<'_>) -> Vec<Vec<f64>> {
    let number = |value: ValueRef<'_>| value.scalar().map(|scalar| Val::from(scalar).float());
    let members = |value: ValueRef<'_>| {
        value.members().filter_map(|(_, member)| number(member)).chain(number(value)).collect()
    };
    call.arguments.iter().map(|argument| members(argument.as_ref())).collect()
}

fn measure(compute: fn(&[Vec<f64>]) -> f64) -> Function {
    Function::new(move |_, call| Ok(Some(Value::new(compute(&numbers(call))))))
        .returns(Type::of::<f64>())
}

/// A function that computes each member of a value like its first argument.
fn memberwise(compute: fn(&[Vec<f64>], usize) -> f64) -> Function {
    let function = Function::new(move |world, call| {
        let (numbers, mut result) = (numbers(call), call.arguments[0].as_ref().to_value()?);
        for at in 0..numbers[0].len() {
            let whole = result.as_mut();
            let member =
                if whole.ty().members().is_empty() { whole } else { whole.member_at(at)? };
            motes_reflect::assign_scalar(world, member, Scalar::Float(compute(&numbers, at)))?;
        }
        Ok(Some(result))
    });
    function.returns_vector()
}

/// The bytes in the order that Flecs' noise uses: shuffled from the top by xorshift32, seed 1234.
const SHUFFLED: [u8; 256] = {
    let (mut bytes, mut at, mut random) = ([0; 256], 0, 1234u32);
    while at < 256 {
        bytes[at] = at as u8;
        at += 1;
    }
    while at > 1 {
        random ^= random << 13;
        random ^= random >> 17;
        random ^= random << 5;
        bytes.swap(at - 1, random as usize % at);
        at -= 1;
    }
    bytes
};

/// Gradient noise: each grid point has one of eight slopes, picked by a hash of its coordinates.
fn perlin2(x: f64, y: f64) -> f64 {
    let (left, top) = (libm::floor(x), libm::floor(y));
    let (u, v) = (x - left, y - top);
    let slope = |right: u8, down: u8| {
        let hash =
            |seed: u8, cell: f64| SHUFFLED[usize::from(seed.wrapping_add(cell as i64 as u8))];
        let corner = hash(hash(right, left).wrapping_add(down), top);
        let (dx, dy) = (u - f64::from(right), v - f64::from(down));
        [dx + dy, dy - dx, dx - dy, -dx - dy, dx, -dx, dy, -dy][usize::from(corner % 8)]
    };
    let blend = |a: f64, b: f64, t: f64| a + (b - a) * (t * t * t * (t * (t * 6.0 - 15.0) + 10.0));
    let along = |down| blend(slope(0, down), slope(1, down), u);
    blend(along(0), along(1), v)
}
