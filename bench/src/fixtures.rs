//! The worlds that workloads start from, and their checksums.

use crate::data::*;
use crate::peer::Peer;
use std::ffi::CString;

pub const SMALL: usize = 10_000;
pub const MEDIUM: usize = 100_000;
pub const LARGE: usize = 1_000_000;

pub fn columns(n: usize) -> (Vec<Pos>, Vec<Vel>) {
    (0..n).map(|i| (pos(i), vel(i))).unzip()
}

/// A world of `n` entities with 2, 4 or 16 components, and their ids in random order.
pub fn populate<P: Peer>(n: usize, width: usize) -> (P, Vec<P::Id>) {
    let mut w = P::new();
    let spawn = |i| match width {
        2 => w.spawn2(pos(i), vel(i)),
        _ => w.spawn4(pos(i), vel(i), Data::default(), Data::default()),
    };
    let ids: Vec<_> = (0..n).map(spawn).collect();
    if width == 16 {
        macro_rules! widen { ($($n:literal)*) => { $(w.add(&ids, Data::<$n>::default());)* } }
        widen!(2 3 4 5 6 7 8 9 10 11 12 13);
    }
    (w, shuffled(ids))
}

/// Builds 100k nodes breadth first, four children to a parent, and returns the root.
pub fn tree<P: Peer>(w: &mut P) -> Option<P::Id> {
    let mut nodes = Vec::with_capacity(MEDIUM);
    nodes.push(w.spawn_node(None, pos(0))?);
    for i in 1..MEDIUM {
        nodes.push(w.spawn_node(Some(nodes[(i - 1) / 4]), pos(i))?);
    }
    Some(nodes[0])
}

/// A Flecs script of 10 zones of 100 groups of 100 named units.
pub fn scene() -> CString {
    let unit = |i: usize| {
        let (Pos([x, y, z]), Vel([dx, dy, dz])) = (pos(i), vel(i));
        format!("unit{i} {{\nPos: {{{x}, {y}, {z}}}\nVel: {{{dx}, {dy}, {dz}}}\n}}\n")
    };
    let hundred =
        |i: usize, f: &dyn Fn(usize) -> String| (i * 100..i * 100 + 100).map(f).collect::<String>();
    let group = |i| format!("group{i} {{\n{}}}\n", hundred(i, &unit));
    let zone = |i| format!("zone{i} {{\n{}}}\n", hundred(i, &group));
    CString::new((0..10).map(zone).collect::<String>()).unwrap()
}

/// The same permutation on every call with the same length.
pub fn shuffled<T>(mut items: Vec<T>) -> Vec<T> {
    for i in 1..items.len() {
        items.swap(i, (mix(i as u64) % (i as u64 + 1)) as usize);
    }
    items
}

// Checksums.

pub fn mix(x: u64) -> u64 {
    let product = u128::from(x ^ 0x2545_F491_4F6C_DD1D) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

fn hash(c: &impl Component) -> u64 {
    c.floats().iter().fold(mix(1), |h, f| mix(h ^ u64::from(f.to_bits()))) >> 32
}

/// An order-independent hash of every `C` in the world.
pub fn digest<C: Component>(w: &mut impl Peer) -> u64 {
    let mut sum = 0;
    w.each::<C>(|c| sum += hash(c));
    sum
}

pub fn digest_of<C: Component, P: Peer>(w: &mut P, ids: &[P::Id]) -> u64 {
    ids.iter().filter_map(|&id| w.get::<C>(id)).map(|c| hash(&c)).sum()
}

/// Checks a loaded [`scene`] against its definition, since only one peer may be able to load it.
pub fn scene_digest(w: &mut impl Peer) -> u64 {
    let sum = digest::<Pos>(w) + digest::<Vel>(w);
    assert_eq!(sum, (0..MEDIUM).map(|i| hash(&pos(i)) + hash(&vel(i))).sum::<u64>());
    sum
}
