//! Editing the statement that declares an entity.

use super::{Line, lines, managed, update};
use crate::commands::{Arguments, Parameters, Table, action, single};
use crate::edit::{self, Edited, Mention, Names, Place, Places, Splice};
use crate::fail;
use motes_core::{Entity, ErrorKind, Id, Reflect, Result, Text, World};
use motes_script::{Declaration, Function, Scripts};
use motes_syntax::tree::Tree;

pub(super) fn commands() -> Table {
    let on = |command: Function| command.entity("What a script declares");
    let set = on(single(set)).component();
    let set = set.text("value", "An expression; the members that it leaves out stay as they are");
    let remove = on(action(remove)).component();
    vec![
        ("script_where", on(single(locate)).brief("Shows where a script declares an entity")),
        ("script_set", set.brief("Writes a component's value into an entity's statement")),
        ("script_remove", remove.brief("Removes a component from an entity's statement")),
        ("script_delete", on(action(delete)).brief("Removes an entity's statement")),
    ]
}

/// An entity's declaration, with the script that has it.
struct Declared {
    entity: Entity,
    at: Declaration,
    tree: Tree,
}

impl Declared {
    fn find(world: &World, arguments: &Arguments<'_>) -> Result<Self> {
        let entity = arguments.entity(world, 0)?;
        let Some(at) = world.declaration(entity) else { return undeclared(world, entity) };
        Ok(Self { entity, at, tree: running_tree(world, at.script)? })
    }

    fn place(&self, world: &World) -> Result<Place<'_>> {
        let place = Places::of(&self.tree).at(self.at.offset);
        place.map_or_else(|| undeclared(world, self.entity), Ok)
    }

    /// The last mention of an id in the entity's statement.
    fn mention<'t>(&self, world: &World, place: Place<'t>, id: Id) -> Option<Mention<'t>> {
        let names = Names::new(world, self.at.script, &Places::of(&self.tree));
        let scopes = [self.at.template, self.entity].into_iter().filter(|scope| !scope.is_null());
        edit::mentions(place).into_iter().rfind(|mention| {
            scopes.clone().any(|scope| names.id(world, scope, mention.id) == Some(id))
        })
    }

    fn apply(&self, world: &mut World, splice: Splice) -> Result<Edited> {
        let edited = Edited::new(self.tree.source(), [splice])?;
        update(world, self.at.script, &edited.code);
        Ok(edited)
    }
}

fn undeclared<T>(world: &World, entity: Entity) -> Result<T> {
    fail(ErrorKind::Missing, format!("no script has a statement just for {}", world.path(entity)))
}

/// The world shows the last code that worked, so its entities have no place in a broken one.
pub(super) fn running_tree(world: &World, entity: Entity) -> Result<Tree> {
    let script = managed(world, entity)?;
    if let Some(error) = script.error() {
        let path = world.path(entity);
        return fail(ErrorKind::Invalid, format!("first fix or undo the error in {path}: {error}"));
    }
    Ok(motes_syntax::parse_script(script.code()).0)
}

/// Where a script declares an entity.
#[derive(Reflect, Clone, Default)]
#[motes(path = "flecs.script.shell.location")]
struct Location {
    script: Entity,
    line: u32,
    column: u32,
    template: Entity,
    /// The rest of the line.
    statement: Text,
}

fn locate(world: &mut World, arguments: &Arguments<'_>) -> Result<Location> {
    let declared = Declared::find(world, arguments)?;
    let (code, span) = (declared.tree.source(), declared.place(world)?.stmt().span);
    let (position, Declaration { script, template, .. }) = (span.position(code), declared.at);
    let statement = code[span.range().start..].lines().next().into();
    let (line, column) = (position.line as u32, position.column as u32);
    Ok(Location { script, line, column, template, statement })
}

fn set(world: &mut World, arguments: &Arguments<'_>) -> Result<Line> {
    let (declared, id) = (Declared::find(world, arguments)?, arguments.id(world, 1)?);
    let place = declared.place(world)?;
    let current = motes_reflect::current_or_default(world, declared.entity, id)?;
    let value = world.evaluate_onto(arguments.scope, arguments.text(2), current)?;
    let splice = match declared.mention(world, place, id) {
        Some(mention) => mention.write(world, value.as_ref())?,
        None => edit::addition(world, place, id, value.as_ref())?,
    };
    let edited = declared.apply(world, splice)?;
    let first = edited.new_lines()[0];
    Ok(lines(&edited.code).find(|line| line.line == first).unwrap_or_default())
}

fn remove(world: &mut World, arguments: &Arguments<'_>) -> Result<()> {
    let (declared, id) = (Declared::find(world, arguments)?, arguments.id(world, 1)?);
    let place = declared.place(world)?;
    match declared.mention(world, place, id).filter(|mention| !mention.is_kind()) {
        Some(mention) => declared.apply(world, edit::subtraction(place, mention)).map(drop),
        None => Ok(()),
    }
}

fn delete(world: &mut World, arguments: &Arguments<'_>) -> Result<()> {
    let declared = Declared::find(world, arguments)?;
    let splice = edit::removal(declared.place(world)?);
    declared.apply(world, splice).map(drop)
}
