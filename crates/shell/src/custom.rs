//! Commands written in Rust.

use crate::{fail, lookup, module, session};
use motes_core::{Entity, ErrorKind, Reflect, Result, Spawn, Type, Value, World};
use motes_script::{Call, Function, Scripts};
use std::sync::Arc;

type Extract<A> = Arc<dyn Fn(Call<'_>) -> Option<A> + Send + Sync>;

/// Builds a command whose closure gets its arguments as a tuple of Rust values, up to eight.
///
/// ```
/// use motes_core::{Entity, Spawn, World};
/// use motes_shell::{Command, SessionOptions, Sessions};
///
/// let mut world = World::new();
/// let litter = Command::new("Gives an entity children")
///     .param::<Entity>("parent", "Who gets them")
///     .optional::<u8>("count", "How many, instead of one")
///     .returning(|world, _caller, (parent, count)| {
///         for _ in 0..count.unwrap_or(1) {
///             world.spawn_with(&Spawn::new().parent(parent), ())?;
///         }
///         Ok(world.children(parent).count() as u32)
///     });
/// world.add_command("game.commands.litter", litter)?;
///
/// let session = world.open_session(&SessionOptions::default())?;
/// let reply = world.run_line(session, "new cat; litter cat; litter cat (2 * 3)");
/// assert_eq!(reply.outputs().last().unwrap().json(), "7");
/// # Ok::<(), motes_core::Error>(())
/// ```
#[must_use]
pub struct Command<A = ()> {
    brief: String,
    params: Vec<Param>,
    extract: Extract<A>,
}

struct Param {
    name: String,
    ty: Type,
    brief: String,
    is_optional: bool,
}

/// Who runs a command.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Caller {
    /// The session's entity, which [resources](crate::Sessions::add_resource) belong to.
    pub session: Entity,
    /// The session's scope. The null entity is the root.
    pub scope: Entity,
}

impl Command {
    /// A command without parameters so far, and with this line for `help`.
    pub fn new(brief: &str) -> Self {
        Self { brief: brief.to_owned(), params: Vec::new(), extract: Arc::new(|_| Some(())) }
    }
}

impl<A: 'static> Command<A> {
    /// Adds a parameter, which the closure gets as a `T`.
    pub fn param<T: Reflect + Clone>(self, name: &str, brief: &str) -> Command<A::With>
    where
        A: Append<T>,
    {
        self.with::<T, T>(name, brief, false, |given| given)
    }

    /// Adds a parameter that may be left out, which the closure gets as an `Option<T>`. Only such
    /// may follow it.
    pub fn optional<T: Reflect + Clone>(self, name: &str, brief: &str) -> Command<A::With>
    where
        A: Append<Option<T>>,
    {
        self.with::<T, Option<T>>(name, brief, true, Some)
    }

    fn with<T: Reflect + Clone, Item: 'static>(
        mut self,
        name: &str,
        brief: &str,
        is_optional: bool,
        item: fn(Option<T>) -> Option<Item>,
    ) -> Command<A::With>
    where
        A: Append<Item>,
    {
        let (index, before) = (self.params.len(), self.extract);
        let (name, brief) = (name.to_owned(), brief.to_owned());
        self.params.push(Param { name, ty: Type::of::<T>(), brief, is_optional });
        let extract: Extract<A::With> =
            Arc::new(move |call| Some(before(call)?.append(item(call.get(index).cloned())?)));
        Command { brief: self.brief, params: self.params, extract }
    }

    /// Ends with a closure whose result is shown. It should check before it changes anything, since
    /// an error takes back only its resources and what `new` made in its arguments.
    pub fn returning<R: Reflect>(
        self,
        run: impl Fn(&mut World, Caller, A) -> Result<R> + Send + Sync + 'static,
    ) -> Function {
        let run = move |world: &mut World, caller, arguments| {
            Ok(Some(Value::reflect(run(world, caller, arguments)?)))
        };
        self.finish(run).returns(Type::of::<R>())
    }

    /// The same, for a closure without a result.
    pub fn doing(
        self,
        run: impl Fn(&mut World, Caller, A) -> Result<()> + Send + Sync + 'static,
    ) -> Function {
        self.finish(move |world, caller, arguments| run(world, caller, arguments).map(|()| None))
    }

    fn finish(
        self,
        run: impl Fn(&mut World, Caller, A) -> Result<Option<Value>> + Send + Sync + 'static,
    ) -> Function {
        let Self { brief, params, extract } = self;
        let function = Function::new(move |world, call| {
            let scope = session::scope(world, call.context)?;
            match extract(call) {
                Some(arguments) => run(world, Caller { session: call.context, scope }, arguments),
                None => fail(ErrorKind::Type, "an argument does not have its parameter's type"),
            }
        });
        params.into_iter().fold(function.brief(&brief), |function, param| {
            let add = if param.is_optional { Function::optional } else { Function::param };
            add(function, &param.name, param.ty, &param.brief)
        })
    }
}

/// A tuple that has room for one more argument of a [`Command`].
pub trait Append<T> {
    /// The longer tuple.
    type With: 'static;

    #[doc(hidden)]
    fn append(self, item: T) -> Self::With;
}

macro_rules! append {
    ($($($ty:ident $index:tt)*;)*) => {$(
        impl<$($ty: 'static,)* T: 'static> Append<T> for ($($ty,)*) {
            type With = ($($ty,)* T,);

            fn append(self, item: T) -> Self::With {
                ($(self.$index,)* item,)
            }
        }
    )*};
}
append! {
    ;
    A 0;
    A 0 B 1;
    A 0 B 1 C 2;
    A 0 B 1 C 2 D 3;
    A 0 B 1 C 2 D 3 E 4;
    A 0 B 1 C 2 D 3 E 4 F 5;
    A 0 B 1 C 2 D 3 E 4 F 5 G 6;
}

pub(crate) fn add(world: &mut World, path: &str, function: Function) -> Result<Entity> {
    let Some((scope, name)) = path.rsplit_once('.').filter(|(_, name)| !name.is_empty()) else {
        let message = format!("`{path}` needs a scope and a name, as in `game.commands.spawn`");
        return fail(ErrorKind::Invalid, message);
    };
    module::import(world)?;
    // `help` names types by their entities, and expressions name their constants.
    for ty in function.params().iter().map(|param| param.ty()).chain(function.result_type()) {
        motes_reflect::type_entity(world, ty)?;
    }
    let scope = world.ensure_path(Entity::NULL, scope, &Spawn::new().definition())?;
    let command = world.define_function(scope, name, function)?;
    lookup::add_command_path(world, scope).map(|()| command)
}
