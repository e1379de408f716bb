//! Handing a query's results to C, batch by batch.

use crate::fatal::Call;
use crate::state::batch::{Cursor, Iter, MAX_TERMS, ROOM, WORD};
use crate::state::components::Kind;
use crate::state::queries::Query;
use crate::state::{State, begin, enter};
use motes::{Entity, World};
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

/// The part of an iterator's room that is not yet given out.
struct Room(*mut u8);

impl Room {
    fn take(&mut self, bytes: usize, align: usize) -> *mut u8 {
        let start = self.0.wrapping_add(self.0.addr().next_multiple_of(align) - self.0.addr());
        self.0 = start.wrapping_add(bytes);
        start
    }
}

impl Iter {
    /// The one batch of a system that has no query.
    pub(crate) fn lone(world: &World) -> Self {
        let (field, room) = ([null_mut(); MAX_TERMS], MaybeUninit::uninit().into());
        let cursor =
            Cursor { query: 0, batch: 0, row: 0, bare: 0, fields: 0, shared: 0, field, room };
        Self { count: 1, entities: null_mut(), delta_time: world.time().dt, cursor }
    }

    pub(crate) fn start(&mut self, call: Call, state: &State, world: &World, query: &Query) {
        self.count = 0;
        if query.is_orphaned(world) {
            return;
        }
        call.ok(query.refresh(state.spawns.get(), world, true));
        let results = query.results.borrow();
        let bare =
            results.batch(world, 0).filter(|batch| batch.is_bare && !batch.entities[0].is_local());
        self.cursor.bare = bare.map_or(0, |batch| batch.entities.len() as u32);
    }

    pub(crate) fn advance(
        &mut self,
        call: Call,
        state: &State,
        world: &mut World,
        query: &Query,
    ) -> bool {
        (self.count, self.cursor.fields) = (0, 0);
        if query.is_orphaned(world) {
            return false;
        }
        call.ok(query.refresh(state.spawns.get(), world, false));
        let Some((rows, is_stable)) = self.next_rows(state, world, query) else { return false };
        // SAFETY: the entities are in a table or in the query's results, and `fill` changes neither.
        self.fill(state, world, query, unsafe { &*rows }, is_stable);
        true
    }

    /// Moves to the next entities that match, and gives as many as follow each other.
    fn next_rows(
        &mut self,
        state: &State,
        world: &World,
        query: &Query,
    ) -> Option<(*const [Entity], bool)> {
        let (results, cursor) = (query.results.borrow(), &mut self.cursor);
        let has_bare =
            results.batch(world, 0).is_some_and(|it| it.is_bare && !it.entities[0].is_local());
        let passes = |&entity: &Entity| {
            Some(entity) != query.base
                && query.row_tests.iter().all(|it| it.holds(&state.components, world, entity))
        };
        loop {
            if let Some(at) = (cursor.batch as usize + usize::from(has_bare)).checked_sub(1) {
                let batch = results.batch(world, at)?;
                let end = match cursor.batch {
                    0 => batch.entities.len().min(cursor.bare as usize),
                    _ if batch.entities[0].is_local() && !query.takes_local => 0,
                    _ => batch.entities.len(),
                };
                let mut rows = batch.entities.get(cursor.row as usize..end).unwrap_or_default();
                if !query.row_tests.is_empty() || rows.len() == 1 {
                    let skipped = rows.iter().take_while(|it| !passes(it)).count();
                    let passed = rows[skipped..]
                        .iter()
                        .take(ROOM / WORD)
                        .take_while(|it| passes(it))
                        .count();
                    rows = &rows[skipped..][..passed];
                    cursor.row += skipped as u32;
                }
                if !rows.is_empty() {
                    return Some((rows, batch.is_stable));
                }
            }
            (cursor.batch, cursor.row) = (cursor.batch + 1, 0);
        }
    }

    /// Makes a batch of the first of these rows.
    fn fill(
        &mut self,
        state: &State,
        world: &mut World,
        query: &Query,
        rows: &[Entity],
        is_stable: bool,
    ) {
        let cursor = &mut self.cursor;
        let (mut count, mut copied) = (rows.len(), [None; MAX_TERMS]);
        // What each row takes of the room, and what aligning the arrays may.
        let (mut per_row, mut padding) = if is_stable { (0, 0) } else { (WORD, WORD) };
        (cursor.fields, cursor.shared) = (query.fields.len() as u16, 0);
        for (at, term) in query.fields.iter().enumerate() {
            cursor.field[at] = null_mut();
            if let Kind::Stored(stored) = term.kind {
                let Some(cells) = world.cells(rows, stored, term.access.writes()) else { continue };
                cursor.field[at] = cells.first.cast();
                cursor.shared |= u16::from(cells.is_shared) << at;
                copied[at] = world
                    .type_of(stored.entity())
                    .filter(|_| cells.is_shared)
                    .map(|ty| ty.layout());
            } else if !matches!(term.kind, Kind::Source(_)) {
                // An optional field is there for all rows of a batch, or for none.
                let has = |entity| state.components.known(term.id).is_on(world, entity);
                let first = has(rows[0]);
                count = rows[..count.min(ROOM / WORD)]
                    .iter()
                    .take_while(|&&it| has(it) == first)
                    .count();
                copied[at] = first.then(std::alloc::Layout::new::<u64>);
            }
            per_row += copied[at].map_or(0, |layout| layout.size());
            padding += copied[at].map_or(0, |layout| layout.align());
        }
        count =
            count.min(ROOM.saturating_sub(padding).checked_div(per_row).unwrap_or(count).max(1));
        let (rows, mut room) = (&rows[..count], Room(cursor.room.get().cast()));

        // SAFETY: `count` was chosen so that all arrays fit in the room. With one row, only its entity is
        // put there. Each source is a value of the array's layout.
        unsafe {
            self.entities = rows.as_ptr();
            if !is_stable {
                let copy = room.take(count * WORD, WORD).cast::<Entity>();
                copy.copy_from_nonoverlapping(rows.as_ptr(), count);
                self.entities = copy;
            }
            for (at, term) in query.fields.iter().enumerate().filter(|_| per_row > 0) {
                let Some(layout) = copied[at] else { continue };
                let (shared, component) = (cursor.field[at], state.components.known(term.id));
                let mut value = |entity| match term.kind {
                    Kind::Stored(_) => shared,
                    _ => component.value(&state.views, world, entity).expect("each row has one"),
                };
                if count == 1 {
                    cursor.field[at] = value(rows[0]);
                    continue;
                }
                let size =
                    if let Kind::Name = term.kind { size_of::<usize>() } else { layout.size() };
                let array = room.take(count * size, layout.align());
                for (row, &entity) in rows.iter().enumerate() {
                    array.add(row * size).copy_from_nonoverlapping(value(entity).cast(), size);
                }
                cursor.field[at] = array.cast();
            }
        }
        self.count = count as u32;
        cursor.row += count as u32;
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_query_iter(id: u16) -> Iter {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_query_iter") };
    let mut iter = Iter::lone(world);
    iter.start(call, state, world, &state.queries.find(call, id.into()));
    iter.cursor.query = id.into();
    iter
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_iter_next(iter: *mut Iter) -> bool {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_iter_next") };
    // SAFETY: it is null or an iterator, as the header asks.
    let iter = call.required("the iterator", unsafe { iter.as_mut() });
    if iter.cursor.query == 0 {
        call.fatal("the iterator is not from ecs_query_iter; a system gets one batch in each call");
    }
    iter.advance(call, state, world, &state.queries.find(call, iter.cursor.query))
}

#[inline]
fn cursor_with<'a>(name: &'static str, iter: Option<&'a Iter>, field: u16) -> &'a Cursor {
    let (call, _) = begin(name);
    let cursor = &call.required("the iterator", iter).cursor;
    if field >= cursor.fields {
        call.fatal(format_args!("there is no field {field}; the batch has {}", cursor.fields));
    }
    cursor
}

#[unsafe(no_mangle)]
pub extern "C" fn ecs_field(iter: Option<&Iter>, field: u16) -> *mut c_void {
    cursor_with("ecs_field", iter, field).field[usize::from(field)]
}

#[unsafe(no_mangle)]
pub extern "C" fn ecs_field_is_shared(iter: Option<&Iter>, field: u16) -> bool {
    cursor_with("ecs_field_is_shared", iter, field).shared >> field & 1 != 0
}
