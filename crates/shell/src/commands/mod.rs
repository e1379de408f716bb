//! The built-in commands.

mod input;
mod inspect;
mod modify;
mod navigate;
mod script;
mod search;
mod session;
mod state;

use crate::{alive, fail, valid_scope};
use motes_core::{Entity, ErrorKind, Id, Reflect, Result, Text, Type, Value, World};
use motes_reflect::vector_of;
use motes_script::{Call, Function, Scripts};

/// Commands with their names.
type Table = Vec<(&'static str, Function)>;

/// The scopes are those of the core, input, script and state commands.
pub(crate) fn define(world: &mut World, scopes: &[Entity]) -> Result<()> {
    let core = [
        navigate::commands(world)?,
        inspect::commands(),
        modify::commands(),
        search::commands(world)?,
        session::commands(world)?,
    ];
    let tables =
        [core.concat(), input::commands(world)?, script::commands(world)?, state::commands(world)?];
    for (&scope, table) in scopes.iter().zip(tables) {
        for (name, function) in table {
            let entity = world.define_function(scope, name, function)?;
            world.make_permanent(entity)?;
        }
    }
    Ok(())
}

type Run<T> = fn(&mut World, &Arguments<'_>) -> Result<T>;

/// A command that returns nothing.
fn action(run: Run<()>) -> Function {
    Function::new(move |world, call| invoke(world, call, run).map(|()| None))
}

/// A command that returns a value.
fn single<T: Reflect>(run: Run<T>) -> Function {
    Function::new(move |world, call| Ok(Some(Value::reflect(invoke(world, call, run)?))))
        .returns(Type::of::<T>())
}

/// A command that returns a list. Its type is the vector that scripts know.
fn list<T: Reflect>(world: &World, run: Run<Vec<T>>) -> Result<Function> {
    Ok(single(run).returns(vector_of(world, &Type::of::<T>())?))
}

fn invoke<T>(world: &mut World, call: Call<'_>, run: Run<T>) -> Result<T> {
    let scope = crate::session::scope(world, call.context)?;
    run(world, &Arguments { session: call.context, scope, call })
}

/// The parameters that many commands share.
trait Parameters {
    fn entity(self, brief: &str) -> Self;
    fn component(self) -> Self;
    fn scope(self) -> Self;
    fn text(self, name: &str, brief: &str) -> Self;
}

impl Parameters for Function {
    fn entity(self, brief: &str) -> Self {
        self.param("entity", Type::of::<Entity>(), brief)
    }

    fn component(self) -> Self {
        self.param("component", Type::of::<Id>(), "A component, a tag or a pair")
    }

    fn scope(self) -> Self {
        self.optional("scope", Type::of::<Entity>(), "Where to look, instead of the current scope")
    }

    fn text(self, name: &str, brief: &str) -> Self {
        self.param(name, Type::of::<Text>(), brief)
    }
}

/// What a command was called with. Arguments are asked for by position.
struct Arguments<'a> {
    call: Call<'a>,
    session: Entity,
    scope: Entity,
}

impl Arguments<'_> {
    fn has(&self, index: usize) -> bool {
        index < self.call.arguments.len()
    }

    /// An entity that must be alive.
    fn entity(&self, world: &World, index: usize) -> Result<Entity> {
        alive(world, self.call.get(index).copied().unwrap_or_default())
    }

    /// An entity or the root; the session's scope if it is not given.
    fn scope(&self, world: &World, index: usize) -> Result<Entity> {
        valid_scope(world, self.call.get(index).copied().unwrap_or(self.scope))
    }

    /// An id whose entities must be alive.
    fn id(&self, world: &World, index: usize) -> Result<Id> {
        let id: Id = self.call.get(index).copied().unwrap_or_default();
        id.target().map(|target| alive(world, target)).transpose()?;
        alive(world, id.first()).map(|_| id)
    }

    fn text(&self, index: usize) -> &str {
        self.call.get(index).and_then(Text::get).unwrap_or_default()
    }
}

/// The type of an id's values, if the shell can show them.
fn reflected_type(world: &World, id: Id) -> Result<Type> {
    let problem = match motes_reflect::type_of(world, id) {
        Some(ty) if ty.is_reflected() => return Ok(ty),
        Some(_) => "has no reflection; derive `Reflect` for its type",
        None => "is not a type, so it has no value",
    };
    fail(ErrorKind::Type, format!("{} {problem}", world.id_path(id)))
}
