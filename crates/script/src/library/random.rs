//! The methods of `flecs.script.math.Rng`.

use motes_core::{Error, ErrorKind, Reflect, Result, Type, Value, World};

use super::define;
use crate::generator::Rng;
use crate::runtime::Runtime;
use crate::{Call, Function};

/// A method that scales a draw to a `max` other than 0.
fn method<T: Reflect + Copy + Default + PartialEq>(scale: fn(u64, T) -> T) -> Function {
    let body = move |world: &mut World, call: Call<'_>| {
        let max = call.get::<T>(1).filter(|&&max| max != T::default());
        let Some((rng, &max)) = call.get::<Rng>(0).zip(max) else {
            return Err(Error::new(ErrorKind::Invalid, "the `max` of a random number can't be 0"));
        };
        let runtime = Runtime::of(world);
        runtime.revision += 1;
        Ok(Some(Value::reflect(scale(runtime.generators.draw(rng), max))))
    };
    let function = Function::new(body).param("this", Type::of::<Rng>(), "");
    function.param("max", Type::of::<T>(), "").returns(Type::of::<T>())
}

pub(super) fn import(world: &mut World) -> Result<()> {
    let ty = world.component::<Rng>()?;
    Runtime::of(world).random_components.push(ty);
    let whole = method(|draw, max: u64| draw % max);
    define(world, ty, "u", whole.brief("A whole number from 0 to below max."))?;
    let fraction = method(|draw, max: f64| draw as f64 / (u64::MAX as f64 / max));
    define(world, ty, "f", fraction.brief("A number from 0 up to max."))
}
