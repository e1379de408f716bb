//! `flecs.script.math.Rng`, the middle-square Weyl generator.

use std::sync::{Arc, Mutex, PoisonError};

use motes_core::{Component, Error, ErrorKind, Reflect, Result, World};

use super::define;
use crate::Function;

/// A random number generator. Copies share their state.
#[derive(Clone, Default, Component, Reflect)]
#[motes(path = "flecs.script.math.Rng")]
pub(super) struct Rng {
    seed: u64,
    /// The last number and the Weyl sequence, from the first draw on.
    #[motes(skip)]
    state: Arc<Mutex<Option<(u64, u64)>>>,
}

impl Rng {
    fn draw(&self) -> u64 {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let (x, weyl) = state.get_or_insert((self.seed, 0));
        *weyl = weyl.wrapping_add(0xb5ad_4ece_da1c_e2a9);
        *x = x.wrapping_mul(*x).wrapping_add(*weyl).rotate_left(32);
        *x
    }
}

fn no_range() -> Error {
    Error::new(ErrorKind::Invalid, "the `max` of a random number can't be 0")
}

pub(super) fn import(world: &mut World) -> Result<()> {
    let ty = world.component::<Rng>()?;
    let whole = Function::typed(["this", "max"], |rng: Rng, max: u64| match max {
        0 => Err(no_range()),
        _ => Ok(rng.draw() % max),
    });
    define(world, ty, "u", whole.brief("A whole number from 0 to below max."))?;
    let fraction = Function::typed(["this", "max"], |rng: Rng, max: f64| match max {
        0.0 => Err(no_range()),
        _ => Ok(rng.draw() as f64 / (u64::MAX as f64 / max)),
    });
    define(world, ty, "f", fraction.brief("A number from 0 up to max."))
}
