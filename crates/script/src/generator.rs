//! `flecs.script.math.Rng`, the middle-square Weyl generator.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use motes_core::{Component, Reflect, Type, ValueMut, ValueRef};

use crate::types;

/// A random number generator. Copies share their state.
#[derive(Clone, Default, Component, Reflect)]
#[motes(path = "flecs.script.math.Rng")]
pub(crate) struct Rng {
    seed: u64,
    #[motes(skip)]
    generator: Arc<Generator>,
}

/// The last number and the Weyl sequence.
pub(crate) type Position = (u64, u64);

/// What the copies of an [`Rng`] share. It has a position from the first draw on.
#[derive(Default)]
pub(crate) struct Generator(Mutex<Option<Position>>);

impl Generator {
    fn position(&self) -> MutexGuard<'_, Option<Position>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The generators that have been drawn from, as they were at one moment.
pub(crate) type Positions = Arc<Vec<(Weak<Generator>, Position)>>;

/// A world's generators, listed so that a snapshot finds them wherever their copies are.
#[derive(Default)]
pub(crate) struct Generators {
    drawn: Vec<Weak<Generator>>,
    /// Good until the next draw.
    positions: std::cell::OnceCell<Positions>,
}

impl Generators {
    pub(crate) fn draw(&mut self, rng: &Rng) -> u64 {
        self.positions.take();
        let mut position = rng.generator.position();
        let (x, weyl) = position.get_or_insert_with(|| {
            if self.drawn.len() == self.drawn.capacity() {
                self.drawn.retain(|generator| generator.strong_count() > 0);
                self.drawn.reserve(self.drawn.len());
            }
            self.drawn.push(Arc::downgrade(&rng.generator));
            (rng.seed, 0)
        });
        *weyl = weyl.wrapping_add(0xb5ad_4ece_da1c_e2a9);
        *x = x.wrapping_mul(*x).wrapping_add(*weyl).rotate_left(32);
        *x
    }

    pub(crate) fn positions(&self) -> Positions {
        let position =
            |weak: &Weak<Generator>| Some((weak.clone(), (*weak.upgrade()?.position())?));
        let all = || Arc::new(self.drawn.iter().filter_map(position).collect());
        self.positions.get_or_init(all).clone()
    }

    pub(crate) fn go_back(&mut self, positions: &Positions) {
        if self.positions.get().is_some_and(|present| Arc::ptr_eq(present, positions)) {
            return;
        }
        self.drawn.drain(..).filter_map(|weak| weak.upgrade()).for_each(|g| *g.position() = None);
        for (weak, position) in positions.iter() {
            weak.upgrade().into_iter().for_each(|g| *g.position() = Some(*position));
            self.drawn.push(weak.clone());
        }
        self.positions = positions.clone().into();
    }
}

/// Whether values of the type hold an [`Rng`], so that no two of them are the same.
#[inline]
pub(crate) fn has_generator(ty: &Type) -> bool {
    let parts = || ty.members().iter().map(|member| member.ty()).chain(types::element(ty));
    !ty.is_copy() && if ty.is_host() { ty.is::<Rng>() } else { parts().any(has_generator) }
}

/// Lists the generators in a value.
pub(crate) fn find_generators(value: ValueRef<'_>, found: &mut Vec<Arc<Generator>>) {
    if let Some(rng) = value.downcast::<Rng>() {
        found.push(rng.generator.clone());
    } else if has_generator(value.ty()) {
        let parts = value.members().map(|(_, member)| member).chain(value.elements());
        parts.for_each(|part| find_generators(part, found));
    }
}

/// Replaces the generators in a value, in the order of [`find_generators`].
pub(crate) fn put_generators(
    mut value: ValueMut<'_>,
    new: &mut dyn Iterator<Item = Arc<Generator>>,
) {
    if let Some(rng) = value.reborrow().downcast::<Rng>() {
        rng.generator = new.next().unwrap_or_default();
    } else if has_generator(value.ty()) {
        for index in 0..value.ty().members().len() {
            _ = value.reborrow().member_at(index).map(|member| put_generators(member, new));
        }
        let count = value.as_ref().elements().len();
        for index in 0..count {
            _ = value.reborrow().element(index).map(|element| put_generators(element, new));
        }
    }
}
