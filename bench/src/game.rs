//! One whole frame of a mixed game: 30 systems over 100,000 units of four kinds.
//!
//! One system moves, 26 blend one component into another, one ages, one tags and one replaces. A unit lives
//! for 100 frames and is tagged halfway, so each frame spawns, despawns and tags 1%. Motes runs real systems
//! with commands. The peers run prepared queries and change their world directly, which is faster than their
//! schedulers and queues.

use crate::data::*;
use crate::fixtures::{MEDIUM, digest, mix};
use crate::peer::Peer;
use crate::row::{Row, Sample, on_all_peers, time};

pub const ROWS: &[Row] = on_all_peers! {
    "whole frame, median" => frame(50),
    "whole frame, 99th percentile" => frame(99),
};

const FRAMES: usize = 200;
const LIFESPAN: usize = 100;
pub const KINDS: usize = 4;

/// A unit's age, kind and number.
pub type Life = Data<6>;

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Spared,
    Tagged,
    Replaced,
}

pub fn unit(number: usize) -> Life {
    let age = mix(number as u64) as usize % LIFESPAN;
    Data([age as f32, (number % KINDS) as f32, number as f32, 0.0])
}

#[inline(always)]
pub fn kind(life: &Life) -> usize {
    life.0[1] as usize
}

#[inline(always)]
pub fn age(life: &mut Life) {
    life.0[0] += 1.0;
}

#[inline(always)]
pub fn fate(life: &Life) -> Fate {
    match life.0[0] {
        age if age == (LIFESPAN / 2) as f32 => Fate::Tagged,
        age if age == LIFESPAN as f32 => Fate::Replaced,
        _ => Fate::Spared,
    }
}

#[inline(always)]
pub fn heir(&Data([_, kind, number, _]): &Life) -> Life {
    Data([0.0, kind, number, 0.0])
}

#[inline(always)]
pub fn blend(written: &mut [f32; 4], read: &[f32; 4]) {
    *written = std::array::from_fn(|at| written[at] * 0.5 + read[at] * 0.25 + 1.0);
}

/// Evaluates an expression with the components of a new unit. `entt.cpp` has the same kinds.
macro_rules! with_bundle {
    ($life:expr, $bundle:ident => $body:expr) => {{
        let life: Life = $life;
        let (p, v) = (pos(life.0[2] as usize), vel(life.0[2] as usize));
        match $crate::game::kind(&life) {
            0 => with_bundle!(@ $bundle (life, p, v) 0 1 => $body),
            1 => with_bundle!(@ $bundle (life, p, v) 0 2 3 => $body),
            2 => with_bundle!(@ $bundle (life, p, v) 1 2 4 5 => $body),
            _ => with_bundle!(@ $bundle (life, p, v) 0 1 2 3 4 5 => $body),
        }
    }};
    (@ $bundle:ident ($($shared:ident),*) $($n:literal)* => $body:expr) => {{
        let $bundle = ($($shared,)* $(Data::<$n>::default(),)*);
        $body
    }};
}

/// Calls a macro with the component that each rule writes, the one that it reads, and the tag that it needs.
/// `entt.cpp` has the same rules.
macro_rules! for_each_rule {
    ($rule:ident) => {
        for_each_rule!($rule: 0 6, 1 6, 2 6, 3 6, 4 6, 5 6, 0 1, 1 2, 2 3, 3 0, 4 5, 5 1, 2 0, 1 4, 4 2, 3 2, 5 0, 0 3;
            0 6, 1 6, 2 6, 1 0, 3 2, 5 4, 4 1, 0 2)
    };
    ($rule:ident: $($w:literal $r:literal),*; $($tagged_w:literal $tagged_r:literal),*) => {{
        $($rule!(Data<$w>, Data<$r>);)*
        $($rule!(Data<$tagged_w>, Data<$tagged_r>, Tag<0>);)*
    }};
}

pub(crate) use {for_each_rule, with_bundle};

/// In microseconds. The first lifespan is not timed, since tables still grow in it.
fn frame<P: Peer>(percentile: usize) -> Sample {
    let mut w = P::new();
    let mut frame = w.game((0..MEDIUM).map(unit))?;
    (0..LIFESPAN).for_each(|_| frame(&mut w));
    let mut times: Vec<_> = (0..FRAMES).map(|_| time(|| frame(&mut w))).collect();
    times.sort_by(f64::total_cmp);
    macro_rules! digests { ($($n:literal)*) => { 0 $(+ digest::<Data<$n>>(&mut w))* } }
    let checksum = digests!(0 1 2 3 4 5 6) + digest::<Pos>(&mut w);
    Some((times[FRAMES * percentile / 100] / 1000.0, checksum))
}
