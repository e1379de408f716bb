//! EnTT: one sparse set per component, and groups that keep several in step. `entt.cpp` has its loops.
//!
//! SAFETY, for the whole file: the world is live until `drop`; each slice is passed with its length; and both
//! sides agree on the size of the component that has an index.

use crate::data::*;
use crate::game::Life;
use crate::peer::{EVENTS, Pass, Peer, THREADS};
use rayon::prelude::*;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

#[derive(Clone, Copy)]
#[repr(transparent)]
struct World(*mut c_void);

// Only `entt_iterate` is called from several threads, each with its own share.
unsafe impl Sync for World {}

unsafe extern "C" {
    fn entt_new() -> World;
    fn entt_drop(w: World);
    fn entt_spawn2(w: World, count: usize, p: *const Pos, v: *const Vel, ids: *mut u64);
    fn entt_spawn4(
        w: World,
        count: usize,
        p: *const Pos,
        v: *const Vel,
        a: &Data<0>,
        b: &Data<1>,
        ids: *mut u64,
    );
    fn entt_spawn_batch(w: World, count: usize, p: *const Pos, v: *const Vel);
    fn entt_despawn(w: World, count: usize, ids: *const u64);
    fn entt_add(w: World, component: c_int, count: usize, ids: *const u64, value: *const c_void);
    fn entt_remove(w: World, component: c_int, count: usize, ids: *const u64);
    fn entt_get(w: World, component: c_int, id: u64, into: *mut c_void) -> bool;
    fn entt_holders(w: World, component: c_int, count: &mut usize) -> *const u64;
    fn entt_read(w: World, count: usize, ids: *const u64, singly: bool) -> u64;
    fn entt_write(w: World, count: usize, ids: *const u64, value: &Pos, singly: bool);
    fn entt_group(w: World);
    fn entt_iterate(w: World, work: Work, part: c_int, parts: c_int);
    fn entt_group_with(w: World, tag: c_int) -> bool;
    fn entt_iterate_with(w: World, tag: c_int, is_grouped: bool);
    fn entt_observe(w: World, component: c_int, updates_too: bool);
    fn entt_take_events(w: World) -> u64;
    fn entt_spawn_unit(w: World, life: &Life);
    fn entt_frame(w: World);
}

pub struct Entt(World);

impl Drop for Entt {
    fn drop(&mut self) {
        unsafe { entt_drop(self.0) };
    }
}

impl Peer for Entt {
    type Id = u64;
    const HAS_SPARSE: bool = true;

    fn new() -> Self {
        Self(unsafe { entt_new() })
    }
    fn empty_world() -> Option<()> {
        Self::new();
        Some(())
    }

    fn spawn2(&mut self, p: Pos, v: Vel) -> u64 {
        let mut id = 0;
        unsafe { entt_spawn2(self.0, 1, &p, &v, &mut id) };
        id
    }
    fn spawn4(&mut self, p: Pos, v: Vel, a: Data<0>, b: Data<1>) -> u64 {
        let mut id = 0;
        unsafe { entt_spawn4(self.0, 1, &p, &v, &a, &b, &mut id) };
        id
    }
    fn spawn_batch(&mut self, p: &[Pos], v: &[Vel]) {
        unsafe { entt_spawn_batch(self.0, p.len(), p.as_ptr(), v.as_ptr()) };
    }
    fn despawn(&mut self, id: u64) {
        self.despawn_each(&[id]);
    }
    fn add<C: Component>(&mut self, ids: &[u64], value: C) {
        unsafe {
            entt_add(self.0, C::INDEX as c_int, ids.len(), ids.as_ptr(), (&raw const value).cast())
        };
        EVENTS.set(EVENTS.get() + unsafe { entt_take_events(self.0) });
    }
    fn remove<C: Component>(&mut self, ids: &[u64]) {
        unsafe { entt_remove(self.0, C::INDEX as c_int, ids.len(), ids.as_ptr()) };
    }

    fn spawn2_each(&mut self, p: &[Pos], v: &[Vel]) {
        unsafe { entt_spawn2(self.0, p.len(), p.as_ptr(), v.as_ptr(), null_mut()) };
    }
    fn spawn2_into(&mut self, p: &[Pos], v: &[Vel], ids: &mut Vec<u64>) {
        let start = ids.len();
        ids.resize(start + p.len(), 0);
        unsafe { entt_spawn2(self.0, p.len(), p.as_ptr(), v.as_ptr(), ids[start..].as_mut_ptr()) };
    }
    fn spawn4_each(&mut self, p: &[Pos], v: &[Vel], a: Data<0>, b: Data<1>) {
        unsafe { entt_spawn4(self.0, p.len(), p.as_ptr(), v.as_ptr(), &a, &b, null_mut()) };
    }
    fn despawn_each(&mut self, ids: &[u64]) {
        unsafe { entt_despawn(self.0, ids.len(), ids.as_ptr()) };
    }

    fn get<C: Component>(&mut self, id: u64) -> Option<C> {
        let mut value = C::default();
        unsafe { entt_get(self.0, C::INDEX as c_int, id, (&raw mut value).cast()) }.then_some(value)
    }
    fn each<C: Component>(&mut self, mut f: impl FnMut(&C)) {
        let mut count = 0;
        let ids = unsafe { entt_holders(self.0, C::INDEX as c_int, &mut count) };
        (0..count).for_each(|at| f(&self.get(unsafe { *ids.add(at) }).unwrap()));
    }

    fn read(&mut self, ids: Vec<u64>) -> Pass<Self, u64> {
        Box::new(move |w| unsafe { entt_read(w.0, ids.len(), ids.as_ptr(), false) })
    }
    fn write(&mut self, ids: Vec<u64>, value: Pos) -> Pass<Self> {
        Box::new(move |w| unsafe { entt_write(w.0, ids.len(), ids.as_ptr(), &value, false) })
    }
    fn read_singly(&mut self, ids: Vec<u64>) -> Pass<Self, u64> {
        Box::new(move |w| unsafe { entt_read(w.0, ids.len(), ids.as_ptr(), true) })
    }
    fn write_singly(&mut self, ids: Vec<u64>, value: Pos) -> Pass<Self> {
        Box::new(move |w| unsafe { entt_write(w.0, ids.len(), ids.as_ptr(), &value, true) })
    }
    fn iterate(&mut self, Named(_, work): Named<impl Kernel>) -> Pass<Self> {
        unsafe { entt_group(self.0) };
        Box::new(move |w| unsafe { entt_iterate(w.0, work, 0, 1) })
    }
    fn iterate_with<T: Component>(&mut self) -> Pass<Self> {
        let is_grouped = unsafe { entt_group_with(self.0, T::INDEX as c_int) };
        Box::new(move |w| unsafe { entt_iterate_with(w.0, T::INDEX as c_int, is_grouped) })
    }
    fn iterate_parallel(&mut self, Named(_, work): Named<impl Kernel>) -> Pass<Self> {
        unsafe { entt_group(self.0) };
        Box::new(move |w| {
            let (world, parts) = (&w.0, THREADS as c_int);
            (0..parts)
                .into_par_iter()
                .for_each(|part| unsafe { entt_iterate(*world, work, part, parts) });
        })
    }

    fn observe_add<C: Component>(&mut self) -> Option<()> {
        unsafe { entt_observe(self.0, C::INDEX as c_int, false) };
        Some(())
    }
    fn observe_set<C: Component>(&mut self) -> Option<()> {
        unsafe { entt_observe(self.0, C::INDEX as c_int, true) };
        Some(())
    }

    fn game(&mut self, units: impl Iterator<Item = Life>) -> Option<Pass<Self>> {
        units.for_each(|life| unsafe { entt_spawn_unit(self.0, &life) });
        Some(Box::new(|w| unsafe { entt_frame(w.0) }))
    }
}
