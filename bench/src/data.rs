//! The components and per-entity kernels that every peer shares.

use bevy_ecs::component::{Component as Bevy, Mutable};
use shipyard::{Component as Shipyard, track::Untracked};

/// A component made of zero or more `f32`s.
pub trait Component:
    Copy + Default + motes::Component + Bevy<Mutability = Mutable> + Shipyard<Tracking = Untracked>
{
    /// A unique number below [`COMPONENTS`], for peers that keep components in arrays.
    const INDEX: usize;
    /// Asks for the peer's opt-in storage that does not move the entity between tables.
    const SPARSE: bool = false;

    fn floats(&self) -> &[f32] {
        // SAFETY: every implementor below is `repr(C)` and holds only `f32`s.
        unsafe { std::slice::from_raw_parts((&raw const *self).cast(), size_of::<Self>() / 4) }
    }
}

pub const COMPONENTS: usize = 32;

macro_rules! component {
    ($name:ident $(<$n:ident>)?, $floats:literal, $storage:tt, $index:expr, $sparse:literal $(, $option:meta)?) => {
        #[derive(Clone, Copy, Default, Bevy, motes::Component)]
        #[component(storage = $storage)]
        $(#[motes($option)])?
        #[repr(C)]
        pub struct $name$(<const $n: usize>)?(pub [f32; $floats]);

        impl$(<const $n: usize>)? Shipyard for $name$(<$n>)? {
            type Tracking = Untracked;
        }
        impl$(<const $n: usize>)? Component for $name$(<$n>)? {
            const INDEX: usize = $index;
            const SPARSE: bool = $sparse;
        }
    };
}

component!(Pos, 3, "Table", 0, false, path = "PosArray");
component!(Vel, 3, "Table", 1, false, path = "VelArray");
component!(Global, 3, "Table", 2, false);
component!(SparseData, 4, "SparseSet", 3, true, traits(Sparse));
component!(SparseTag, 0, "SparseSet", 4, true, traits(Sparse));
component!(Data<N>, 4, "Table", 5 + N, false); // N < 15
component!(Tag<N>, 0, "Table", 20 + N, false); // N < 12

pub fn pos(i: usize) -> Pos {
    Pos([(i % 1000) as f32, (i % 7) as f32, 1.0])
}

pub fn vel(i: usize) -> Vel {
    Vel([1.0, (i % 3) as f32, 0.5])
}

/// The body of a system over `Pos` and `Vel`.
pub trait Kernel: Fn(&mut Pos, &Vel) + Copy + Send + Sync + 'static {}
impl<F: Fn(&mut Pos, &Vel) + Copy + Send + Sync + 'static> Kernel for F {}

/// A kernel, and its name for a peer whose loops are not in Rust.
#[derive(Clone, Copy)]
pub struct Named<K>(pub K, #[cfg_attr(not(entt), expect(dead_code))] pub Work);

#[derive(Clone, Copy)]
#[repr(C)]
pub enum Work {
    Light,
    Heavy,
}

#[inline(always)]
pub fn light(Pos(p): &mut Pos, Vel(v): &Vel) {
    *p = add(*p, *v);
}

/// A closure, because only so can the call itself be forced inline. Left to choose, LLVM inlines a
/// body this large for some peers and not for others, and the loop is vectorised only if it does.
pub fn heavy() -> impl Kernel {
    std::convert::identity(
        #[inline(always)]
        |p: &mut Pos, v: &Vel| attract(p, v),
    )
}

/// The same as a user would write it. Each peer gets a closure of its own, with one caller.
#[expect(clippy::extra_unused_type_parameters)]
pub fn plain_heavy<Peer: 'static>() -> impl Kernel {
    |p: &mut Pos, v: &Vel| attract(p, v)
}

#[inline(always)]
fn attract(Pos(p): &mut Pos, Vel(v): &Vel) {
    let [mut x, mut y, mut z] = *p;
    for _ in 0..8 {
        let k = 1.0 / (x * x + y * y + z * z + 1.0).sqrt();
        (x, y, z) = (x + v[0] * k, y + v[1] * k, z + v[2] * k);
    }
    *p = [x, y, z];
}

#[inline(always)]
pub fn add(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

/// Applies a kernel to two columns.
#[inline(always)]
pub fn apply(kernel: impl Kernel, pos: &mut [Pos], vel: &[Vel]) {
    for (p, v) in pos.iter_mut().zip(vel) {
        kernel(p, v);
    }
}

/// What a timed read does with a position: one load and one integer add.
#[inline(always)]
pub fn peek(p: &Pos) -> u64 {
    p.0[0].to_bits().into()
}
