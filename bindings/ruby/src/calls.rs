//! What `Flecs::Native#call` can ask for.

use crate::cursor::Cursor;
use crate::fault::{Class, Fault, Outcome};
use crate::game::Game;
use crate::queue::Change;
use crate::tape::{OBJECT, Reader, Tape};
use motes::Entity;
use std::cell::RefCell;
use std::rc::Rc;

/// What a `Flecs::Native` owns: a world, or a cursor over one.
pub(crate) struct Object {
    game: Rc<RefCell<Game>>,
    cursor: Option<Cursor>,
}

impl Object {
    /// Puts a new world on the tape.
    pub(crate) fn world(has_bignums: bool, out: &mut Tape) {
        Self { game: Rc::new(RefCell::new(Game::new(has_bignums))), cursor: None }.hand_over(out);
    }

    fn hand_over(self, out: &mut Tape) {
        out.push(OBJECT, 0, Box::into_raw(Box::new(self)).expose_provenance() as u64);
    }

    #[inline]
    pub(crate) fn advance(&mut self, row: Reader<'_>, out: &mut Tape) -> Outcome {
        let Some(cursor) = &mut self.cursor else { return Ok(()) };
        cursor.advance(&mut self.game.borrow_mut(), row, out)
    }

    /// The arguments come in the order that they are read here. An empty reply is `nil`.
    pub(crate) fn call(&mut self, mut arguments: Reader<'_>, out: &mut Tape) -> Outcome {
        let (game, name) = (&mut *self.game.borrow_mut(), arguments.text()?);
        match (&mut self.cursor, name) {
            (Some(cursor), "store") => {
                let is_coerced = arguments.bool()?;
                if !cursor.store(game, arguments, is_coerced)? {
                    cursor.outlines(out);
                }
            }
            (Some(cursor), "close") => cursor.close(),
            (_, "open") => {
                let cursor = Cursor::open(game, arguments.integer()?, &arguments.entities()?)?;
                Self { game: self.game.clone(), cursor: Some(cursor) }.hand_over(out);
            }
            _ => on_world(game, name, &mut arguments, out)?,
        }
        Ok(())
    }
}

fn on_world(game: &mut Game, name: &str, args: &mut Reader<'_>, out: &mut Tape) -> Outcome {
    match name {
        "entity" => out.entity(game.entity(args.text()?)?),
        "lookup" => game.lookup(args.text()?).into_iter().for_each(|it| out.entity(it)),
        "tag" => out.entity(game.tag(args.text()?)?),
        "struct" => out.entity(game.declare(args.text()?, args.text()?)?),
        "query" => _ = game.query(&args.entities()?)?,
        "flush" => game.flush(args.integer()?)?,

        "alive" => out.bool(game.world.is_alive(args.entity()?)),
        "has" => out.bool(game.world.has(args.entity()?, args.entity()?)),
        "get" => game.get(args.entity()?, args.entity()?, out)?,
        "name" => game.world.name(args.entity()?).into_iter().for_each(|it| out.text(it)),
        "rename" => rename(game, args.entity()?, args.text()?)?,
        "add" => game.change(args.integer()?, args.entity()?, Change::Add(args.entity()?))?,
        "remove" => game.change(args.integer()?, args.entity()?, Change::Remove(args.entity()?))?,
        "delete" => game.change(args.integer()?, args.entity()?, Change::Delete)?,
        "set" => set(game, args, out)?,

        "system" => out.entity(game.system(args.text()?, args.entity()?, &args.entities()?)?),
        "begin_frame" => game.begin_frame(args.float()?)?,
        "next_system" => game.next_system()?.into_iter().for_each(|it| out.entity(it)),
        "end_frame" => game.world.end_frame(),
        "services" => game.world.run_services(),
        "paused" => out.bool(game.world.is_paused()),
        "delta_time" => out.float(game.delta_time()),
        "quit" => game.world.quit(),
        "has_quit" => out.bool(game.world.has_quit()),

        "load_script" => out.entity(game.load_script(args.text()?)?),
        "shell" => game.shell(args.text()?, out)?,
        "take_step" => game.take_step().into_iter().for_each(|dt| out.float(dt)),
        "save" => game.save(args.text()?)?,
        "load" => game.load(args.text()?, out)?,
        "mark_level" => game.mark_level()?,
        "digest" => out.text(&game.digest()?),
        "serve" => out.text(&game.serve(args)?),
        _ => return Err(Fault::new(Class::Argument, format!("there is no call `{name}`"))),
    }
    Ok(())
}

fn rename(game: &mut Game, entity: Entity, name: &str) -> Outcome {
    game.check_entity(entity)?;
    Ok(game.world.set_name(entity, name)?)
}

/// Replies with the component's outline if Ruby has to coerce the Hash first.
fn set(game: &mut Game, args: &mut Reader<'_>, out: &mut Tape) -> Outcome {
    let (scope, entity, id, is_coerced) =
        (args.integer()?, args.entity()?, args.entity()?, args.bool()?);
    match game.set(scope, entity, id, *args) {
        Err(fault) if fault.is_coercible() && !is_coerced => {
            game.struct_of(id).ok_or(fault).map(|(_, shape)| shape.outline(out))
        }
        outcome => outcome,
    }
}
