//! What a world can do with scripts.

use std::sync::Arc;

use motes_core::{Entity, Error, ErrorKind, Result, Type, Value, World};

use crate::budget::Meter;
use crate::check::Goal;
use crate::definitions::{self, Variable};
use crate::load::{self, managed};
use crate::program::Mutability;
use crate::run::session;
use crate::runtime::{self, Runtime};
use crate::val::Val;
use crate::{
    Budget, Declaration, Function, Future, Naming, Script, Source, declarations, host, lone, module,
};

/// Scripts, expressions and functions for a [`World`].
///
/// The message of a script's error starts with `FILE:LINE:COLUMN:`, and shows the line.
pub trait Scripts: motes_core::OnlyWorld {
    /// Adds `flecs.script` and reflection to the world. The other methods do so when they need to.
    fn import_scripts(&mut self) -> Result<()>;

    /// Lets `include` and reloading read files. Without a reader they fail.
    fn set_script_reader(
        &mut self,
        read: impl Fn(&str) -> std::io::Result<Vec<u8>> + Send + Sync + 'static,
    );

    /// Replaces the default budget.
    fn set_script_budget(&mut self, budget: Budget);

    /// Reads a file with the reader. It must be UTF-8.
    fn read_script(&self, file: &str) -> Result<Source>;

    /// Checks a script and runs it once. If the run fails, what it has done stays.
    fn run_script(&mut self, source: &Source) -> Result<()>;

    /// Checks a script's syntax, names, types and ownership. Only the files that it includes run.
    fn check_script(&mut self, source: &Source) -> Result<()>;

    /// Runs a script as a managed one, and returns its entity even if the code fails: it may be
    /// waiting for another script. [`Scripts::script_error`] tells.
    fn add_script(&mut self, source: &Source, naming: Naming) -> Result<Entity>;

    /// Gives a managed script new code, and updates the world in place. After an error, which is
    /// also stored, the world shows the last code that worked. Any entity can become a script so.
    fn update_script(&mut self, script: Entity, code: &str) -> Result<()>;

    /// Updates a script from its file or, if it has none, with its present code.
    fn reload_script(&mut self, script: Entity) -> Result<()>;

    /// Updates a script with its previous code.
    fn undo_script(&mut self, script: Entity) -> Result<()>;

    /// The stored error of a managed script, or the last one of a template's instances.
    fn script_error(&self, script: Entity) -> Option<&str>;

    /// The file that a script was loaded from or saved to. Setting its component doesn't change it.
    fn script_file(&self, script: Entity) -> Option<&str>;

    /// A script's code as it was last loaded or saved.
    #[doc(hidden)]
    fn saved_script_code(&self, script: Entity) -> Option<&str>;

    /// Notes that a script's present code has been saved, to a new file if one is given.
    #[doc(hidden)]
    fn mark_script_saved(&mut self, script: Entity, file: Option<&str>) -> Result<()>;

    /// Where a managed script declares an entity. Loops, `new` and a template's computed names
    /// don't count.
    fn declaration(&self, entity: Entity) -> Option<Declaration>;

    /// The entity of each of a script's own statements, with the [`Declaration::offset`], in order.
    #[doc(hidden)]
    fn script_entities(&self, script: Entity) -> Vec<(usize, Entity)>;

    /// Runs the tasks that can go on, and the scripts whose missing names have appeared. The end of
    /// each frame does so too. Their errors go to the world's error handler.
    fn step_scripts(&mut self) -> Result<()>;

    /// Evaluates an expression. Names are sought in `scope`, its ancestors, `flecs.core` and
    /// `flecs.meta`; the null entity is the root.
    fn evaluate(&mut self, scope: Entity, text: &str) -> Result<Value>;

    /// The same, with an expected type. For an id, the text may be a pair.
    fn evaluate_as(&mut self, scope: Entity, text: &str, ty: &Type) -> Result<Value>;

    /// The same, but an initializer replaces only those members of `value` that it mentions.
    #[doc(hidden)]
    fn evaluate_onto(&mut self, scope: Entity, text: &str, value: Value) -> Result<Value>;

    /// Makes a function the child of `parent`, or replaces the one there. The child of a type is a
    /// method, whose first parameter is the value before the dot. Scripts can then name the Rust
    /// types of its parameters.
    fn define_function(&mut self, parent: Entity, name: &str, function: Function)
    -> Result<Entity>;

    /// The function that an entity is.
    fn function(&self, entity: Entity) -> Option<&Function>;

    /// Calls a function, with its arguments converted. A Rust function gets `context` as it is.
    fn call_function(
        &mut self,
        function: Entity,
        arguments: Vec<Value>,
        context: Entity,
    ) -> Result<Option<Value>>;

    /// Creates what `export const` does. Scripts read it by its path.
    fn export_const(&mut self, parent: Entity, name: &str, value: Value) -> Result<Entity>;

    /// Creates what `export mut` does. [`Scripts::set_variable`] changes it.
    fn export_mut(&mut self, parent: Entity, name: &str, value: Value) -> Result<Entity>;

    /// The value of an exported variable.
    fn variable(&self, variable: Entity) -> Option<Value>;

    /// Converts a value to the type of an `export mut` and stores it. What reads it runs again.
    fn set_variable(&mut self, variable: Entity, value: Value) -> Result<()>;

    /// Ends a wait with its result. The task goes on at the next step. False if none waits.
    fn resolve(&mut self, future: Future, result: Option<Value>) -> bool;

    /// Ends a wait with a failure, which `catch(error)` handles. False if no task waits.
    fn reject(&mut self, future: Future, error: Entity, message: &str) -> bool;
}

impl Scripts for World {
    fn import_scripts(&mut self) -> Result<()> {
        module::import(self)
    }

    fn set_script_reader(
        &mut self,
        read: impl Fn(&str) -> std::io::Result<Vec<u8>> + Send + Sync + 'static,
    ) {
        Runtime::of(self).reader = Some(Arc::new(read));
    }

    fn set_script_budget(&mut self, budget: Budget) {
        Runtime::of(self).budget = budget;
    }

    fn read_script(&self, file: &str) -> Result<Source> {
        load::read(self, file)
    }

    fn run_script(&mut self, source: &Source) -> Result<()> {
        self.import_scripts()?;
        Ok(session(self, |world, meter| load::run_once(world, meter, source, &[]))?)
    }

    fn check_script(&mut self, source: &Source) -> Result<()> {
        self.import_scripts()?;
        Ok(session(self, |world, meter| load::check(world, meter, source))?)
    }

    fn add_script(&mut self, source: &Source, naming: Naming) -> Result<Entity> {
        self.import_scripts()?;
        edit(self, |world, meter| managed::add(world, meter, source, naming)).map(|added| added.0)
    }

    fn update_script(&mut self, script: Entity, code: &str) -> Result<()> {
        self.import_scripts()?;
        edit(self, |world, meter| managed::update(world, meter, script, code))
    }

    fn reload_script(&mut self, script: Entity) -> Result<()> {
        edit(self, |world, meter| managed::reload(world, meter, script))
    }

    fn undo_script(&mut self, script: Entity) -> Result<()> {
        edit(self, |world, meter| managed::undo(world, meter, script))
    }

    fn script_error(&self, script: Entity) -> Option<&str> {
        let of_template =
            || self.state::<Runtime>()?.template_errors.get(&script).map(String::as_str);
        self.get::<Script>(script).and_then(Script::error).or_else(of_template)
    }

    fn script_file(&self, script: Entity) -> Option<&str> {
        managed::file(self, script)
    }

    fn script_entities(&self, script: Entity) -> Vec<(usize, Entity)> {
        declarations::entities(self, script).unwrap_or_default()
    }

    fn saved_script_code(&self, script: Entity) -> Option<&str> {
        managed::saved_code(self, script)
    }

    fn mark_script_saved(&mut self, script: Entity, file: Option<&str>) -> Result<()> {
        managed::mark_saved(self, script, file)
    }

    fn declaration(&self, entity: Entity) -> Option<Declaration> {
        declarations::declaration(self, entity)
    }

    fn step_scripts(&mut self) -> Result<()> {
        module::step(self)
    }

    fn evaluate(&mut self, scope: Entity, text: &str) -> Result<Value> {
        evaluate(self, scope, text, Goal::Any)
    }

    fn evaluate_as(&mut self, scope: Entity, text: &str, ty: &Type) -> Result<Value> {
        evaluate(self, scope, text, Goal::Type(ty))
    }

    fn evaluate_onto(&mut self, scope: Entity, text: &str, value: Value) -> Result<Value> {
        evaluate(self, scope, text, Goal::Onto(value))
    }

    fn define_function(
        &mut self,
        parent: Entity,
        name: &str,
        function: Function,
    ) -> Result<Entity> {
        self.import_scripts()?;
        host::define_function(self, parent, name, function)
    }

    fn function(&self, entity: Entity) -> Option<&Function> {
        self.get(entity)
    }

    fn call_function(
        &mut self,
        function: Entity,
        arguments: Vec<Value>,
        context: Entity,
    ) -> Result<Option<Value>> {
        lone::call(self, function, arguments, context)
    }

    fn export_const(&mut self, parent: Entity, name: &str, value: Value) -> Result<Entity> {
        self.import_scripts()?;
        host::export(self, parent, name, value, Mutability::Const)
    }

    fn export_mut(&mut self, parent: Entity, name: &str, value: Value) -> Result<Entity> {
        self.import_scripts()?;
        host::export(self, parent, name, value, Mutability::Mut)
    }

    fn variable(&self, variable: Entity) -> Option<Value> {
        let (Variable { ty, value }, _) = definitions::exported(self, variable)?;
        value.clone().into_value(ty).ok()
    }

    fn set_variable(&mut self, variable: Entity, value: Value) -> Result<()> {
        let Some((Variable { ty, .. }, Mutability::Mut)) = definitions::exported(self, variable)
        else {
            let message = format!("{} is not an `export mut`", self.path(variable));
            return Err(Error::new(ErrorKind::Forbidden, message));
        };
        let (ty, value) =
            (ty.clone(), Val::take(motes_reflect::convert(self, value.as_ref(), ty)?));
        runtime::export(self, variable, Variable { ty, value }, Mutability::Mut)
    }

    fn resolve(&mut self, future: Future, result: Option<Value>) -> bool {
        Runtime::of(self).resolve(future, result)
    }

    fn reject(&mut self, future: Future, error: Entity, message: &str) -> bool {
        Runtime::of(self).reject(future, error, message)
    }
}

/// A session that changes a managed script, which earlier snapshots don't survive.
fn edit<T>(world: &mut World, run: impl FnOnce(&mut World, &Meter) -> T) -> T {
    world.redefine(|world| session(world, run))
}

fn evaluate(world: &mut World, scope: Entity, text: &str, goal: Goal<'_>) -> Result<Value> {
    world.import_scripts()?;
    session(world, |world, meter| lone::evaluate(world, meter, scope, text, goal))
}
