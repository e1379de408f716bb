//! Editing the statement that declares an entity.

use super::{managed, update};
use crate::commands::{Arguments, Parameters, Table, action};
use crate::edit::{self, Edited, Place};
use crate::fail;
use motes_core::{Entity, Error, ErrorKind, Result, World};
use motes_script::{Declaration, Scripts};
use motes_syntax::tree::Tree;

pub(super) fn commands() -> Table {
    let on_entity = |command: motes_script::Function| command.entity("What a script declares");
    vec![("script_delete", on_entity(action(delete)).brief("Removes an entity's statement"))]
}

/// An entity's declaration, with the script that has it.
struct Declared {
    at: Declaration,
    tree: Tree,
}

impl Declared {
    fn find(world: &World, entity: Entity) -> Result<Self> {
        let Some(at) = world.declaration(entity) else {
            let path = world.path(entity);
            return fail(ErrorKind::Missing, format!("no script has a statement just for {path}"));
        };
        Ok(Self { at, tree: running_tree(world, at.script)? })
    }

    fn place(&self) -> Result<Place<'_>> {
        edit::places(&self.tree)
            .remove(&self.at.offset)
            .ok_or_else(|| Error::new(ErrorKind::Missing, "the entity has no statement of its own"))
    }
}

/// The world shows the last code that worked, so its entities have no place in a broken one.
fn running_tree(world: &World, entity: Entity) -> Result<Tree> {
    let script = managed(world, entity)?;
    if let Some(error) = script.error() {
        let path = world.path(entity);
        return fail(ErrorKind::Invalid, format!("first fix or undo the error in {path}: {error}"));
    }
    Ok(motes_syntax::parse_script(script.code()).0)
}

fn delete(world: &mut World, arguments: &Arguments<'_>) -> Result<()> {
    let declared = Declared::find(world, arguments.entity(world, 0)?)?;
    let edited = Edited::new(declared.tree.source(), [edit::removal(declared.place()?)])?;
    update(world, declared.at.script, &edited.code);
    Ok(())
}
