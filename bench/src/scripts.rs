//! More workloads for scripts: a real file, templates, growth, and reacting to one change.

use crate::data::*;
use crate::fixtures::digest;
use crate::peer::Peer;
use crate::row::{Sample, heap_bytes, least, per, time};
use std::ffi::{CStr, CString};

/// The types and units that the real script expects, in the dialect that both peers read.
const CHIP_PRELUDE: &CStr = c"using flecs.meta
flecs.units.Data {
  Bytes {}
  Bits {}
}
ec {
  struct Integer {
    value = u64
    unit = entity
  }
  struct Size {
    size = Integer
  }
  struct Offset {
    offset = Integer
  }
  bitmask AccessFlags {
    R, W
  }
  struct Access {
    flags = AccessFlags
  }
  struct Peripheral {
    id = i32
  }
}
";

const TREE_TEMPLATE: &str = "using flecs.meta
template Tree {
  prop height = f32: 1
  Vel: {0, $height, 0}
  trunk { Pos: {0, $height / 2, 0} }
  crown { Pos: {0, $height, 0} }
}
";

/// Loads the file that the variable `STM32G030` names; without one, the row is empty.
pub fn real_script<P: Peer>() -> Sample {
    let text = CString::new(std::fs::read(std::env::var_os("STM32G030")?).unwrap()).unwrap();
    let (mut w, mut done) = (P::new(), None);
    w.load_script(CHIP_PRELUDE)?;
    let ns = time(|| done = w.load_script(&text));
    let registers = done.and(w.count(c"ec.Offset"))?;
    per(ns, registers, registers as u64)
}

fn forest(trees: usize) -> CString {
    let instances = format!("for i in 0..{trees} {{ \"tree_$i\" {{ Tree: {{$i}} }} }}\n");
    CString::new([TREE_TEMPLATE, &instances].concat()).unwrap()
}

pub fn templates<P: Peer>(trees: usize) -> Sample {
    let (mut w, text, mut done) = (P::new(), forest(trees), None);
    let ns = time(|| done = w.load_script(&text));
    done.and_then(|()| per(ns, trees, checksum(&mut w)))
}

/// Sets the prop of one instance, in a scene of so many entities.
pub fn prop_change<P: Peer>(entities: usize) -> Sample {
    let mut w = P::new();
    w.load_script(&forest(entities / 3))?;
    change(w, c"tree_7", c"Tree")
}

/// Sets a component that one statement reads, in a scene of so many entities.
pub fn input_change<P: Peer>(entities: usize) -> Sample {
    let mut w = P::new();
    w.load_managed_script(c"struct Level(value: f32)\ndial { Level: {1} }")?;
    let reader = "needle { Pos: {dial[Level].value, 0, 0} }\n";
    w.load_managed_script(&CString::new(units(entities) + reader).unwrap())?;
    change(w, c"dial", c"Level")
}

fn change<P: Peer>(mut w: P, entity: &CStr, component: &CStr) -> Sample {
    let mut set = w.set_number(entity, component)?;
    let ns = least(8, || time(|| (0..100).for_each(|i| set(&mut w, i as f32))));
    per(ns, 100, checksum(&mut w))
}

/// The time of a managed script with so many statements, or else the bytes that the world keeps.
pub fn managed_script<P: Peer>(entities: usize, in_bytes: bool) -> Sample {
    let (mut w, mut done) = (P::new(), None);
    w.load_managed_script(c"")?;
    let (text, before) = (CString::new(units(entities)).unwrap(), heap_bytes());
    let ns = time(|| done = w.load_managed_script(&text));
    let cost = if in_bytes { heap_bytes() - before } else { ns };
    done.and_then(|()| per(cost, entities, checksum(&mut w)))
}

fn units(count: usize) -> String {
    (0..count).map(|i| format!("unit{i} {{ Pos: {{{}, {}, 1}} }}\n", i % 1000, i % 7)).collect()
}

fn checksum(w: &mut impl Peer) -> u64 {
    digest::<Pos>(w) ^ digest::<Vel>(w)
}
