//! One run of a query or a system, a row at a time.
//!
//! It lists its entities when it starts, and finds each one's values when its turn comes, so it stays
//! valid whatever a block does to the world.

use crate::fault::{Fault, Outcome};
use crate::game::Game;
use crate::queue::Scope;
use crate::shape::Shape;
use crate::tape::{ARRAY, Cell, Reader, TEXT, Tape};
use motes::{Entity, Value, World};
use std::ops::Range;
use std::rc::Rc;

pub(crate) struct Cursor {
    scope: Scope,
    terms: Vec<Term>,
    rest: std::vec::IntoIter<Entity>,
    /// The entity whose Hashes Ruby has.
    lent: Option<Entity>,
    /// The row as it was lent, and [`Game::rows_stored`] then.
    copy: Vec<Cell>,
    rows_stored: u64,
}

struct Term {
    id: Entity,
    /// The shape, and room for the value that a failed store puts back. A tag has neither.
    data: Option<(Rc<Shape>, Value)>,
    /// Its part of the lent row.
    cells: Range<usize>,
}

impl Cursor {
    pub(crate) fn open(game: &mut Game, scope: Scope, ids: &[Entity]) -> Outcome<Self> {
        let rest = game.matches(ids)?.into_iter();
        let terms = ids.iter().map(|&id| {
            let data =
                game.struct_of(id).map(|(ty, shape)| Value::default_of(ty).map(|it| (shape, it)));
            Ok(Term { id, data: data.transpose()?, cells: 0..0 })
        });
        let terms = terms.collect::<Outcome<_>>()?;
        Ok(Self { scope, terms, rest, lent: None, copy: Vec::new(), rows_stored: 0 })
    }

    /// Stores the row that Ruby has, and puts the next on the tape. It puts nothing at the end, or if
    /// Ruby has to coerce a value first.
    #[inline]
    pub(crate) fn advance(&mut self, game: &mut Game, row: Reader<'_>, out: &mut Tape) -> Outcome {
        if !self.store(game, row, false)? {
            return Ok(());
        }
        while let Some(entity) = self.rest.next() {
            if self.read(game, entity, out)? {
                (self.lent, self.rows_stored) = (Some(entity), game.rows_stored);
                self.copy.clone_from(&out.cells);
                break;
            }
            out.clear();
        }
        Ok(())
    }

    /// Gives false if the entity has stopped matching, as it can while a fiber is suspended in a loop.
    #[inline]
    fn read(&mut self, game: &Game, entity: Entity, out: &mut Tape) -> Outcome<bool> {
        out.entity(entity);
        for Term { id, data, cells } in &mut self.terms {
            cells.start = out.cells.len();
            match data {
                Some((shape, _)) => {
                    let Some(value) = game.world.get_value(entity, *id) else { return Ok(false) };
                    let read = shape.read_parts(value, game.has_bignums, out);
                    read.map_err(|fault| place(fault, &game.world, *id))?;
                }
                None if game.world.has(entity, *id) => out.nil(),
                None => return Ok(false),
            }
            cells.end = out.cells.len();
        }
        Ok(true)
    }

    /// Stores each Hash that is sound, and then gives the first failure. Unless the row
    /// `is_coerced`, it gives false if coercing may help, and awaits the row again.
    #[inline]
    pub(crate) fn store(
        &mut self,
        game: &mut Game,
        mut row: Reader<'_>,
        is_coerced: bool,
    ) -> Outcome<bool> {
        let Some(entity) = self.lent.take() else { return Ok(true) };
        row.array()?;
        row.cell()?;
        // What a block only read needs no storing, unless a block inside it has stored since.
        let (mut failure, is_current) = (None, self.rows_stored == game.rows_stored);
        game.rows_stored += 1;
        for term in &mut self.terms {
            let (start, lent) = (row, &self.copy[term.cells.clone()]);
            if let Some((given, rest)) = row.cells.split_at_checked(lent.len())
                && is_current
                && given.iter().zip(lent).all(|(a, b)| a == b && a.kind != TEXT)
            {
                row.cells = rest;
                continue;
            }
            match term.store(game, self.scope, entity, &mut row) {
                Ok(()) => continue,
                Err(fault) if fault.is_coercible() && !is_coerced => {
                    self.lent = Some(entity);
                    return Ok(false);
                }
                Err(fault) => failure = failure.or(Some(fault)),
            }
            row = start;
            row.skip();
        }
        failure.map_or(Ok(true), Err)
    }

    /// The [outline](Shape::outline) of each part of a row.
    pub(crate) fn outlines(&self, out: &mut Tape) {
        out.push(ARRAY, self.terms.len() + 1, 0);
        out.nil();
        for term in &self.terms {
            match &term.data {
                Some((shape, _)) => shape.outline(out),
                None => out.nil(),
            }
        }
    }

    /// Frees its memory without waiting for the garbage collector.
    pub(crate) fn close(&mut self) {
        (self.terms, self.rest, self.lent, self.copy) = Default::default();
    }
}

impl Term {
    #[inline]
    fn store(
        &mut self,
        game: &mut Game,
        scope: Scope,
        entity: Entity,
        row: &mut Reader<'_>,
    ) -> Outcome {
        let Some((shape, spare)) = &mut self.data else { return row.cell().map(drop) };
        let Some(mut value) = game.world.get_value_mut(entity, self.id) else {
            return self.override_inherited(game, scope, entity, row);
        };
        spare.as_mut().assign(value.as_ref())?;
        let Err(fault) = shape.store_parts(value.reborrow(), row) else { return Ok(()) };
        value.assign(spare.as_ref())?;
        Err(place(fault, &game.world, self.id))
    }

    /// A change to a value that is a prefab's gives the entity one of its own.
    #[cold]
    fn override_inherited(
        &self,
        game: &mut Game,
        scope: Scope,
        entity: Entity,
        row: &mut Reader<'_>,
    ) -> Outcome {
        let hash = *row;
        row.skip();
        let Some(((shape, _), shared)) =
            self.data.as_ref().zip(game.world.get_value(entity, self.id))
        else {
            return Ok(());
        };
        let mut own = shared.to_value()?;
        let stored = shape.store_parts(own.as_mut(), &mut hash.clone());
        stored.map_err(|fault| place(fault, &game.world, self.id))?;
        match shared.equals(own.as_ref()) {
            Some(true) => Ok(()),
            _ => game.set(scope, entity, self.id, hash),
        }
    }
}

#[cold]
fn place(fault: Fault, world: &World, component: Entity) -> Fault {
    fault.within(world.path(component))
}
