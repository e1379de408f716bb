//! Functions, whether written in Rust or with `fn`.

use std::sync::Arc;

use motes_core::{Component, Entity, Primitive, Reflect, Result, Type, Value, World};

use super::FunctionCode;
use crate::future::{EventKind, Future};
use crate::val::Val;

/// How many parameters a function may have.
pub(crate) const MAX_PARAMS: usize = 16;

type Callback = dyn Fn(&mut World, Call<'_>) -> Result<Option<Value>> + Send + Sync;
type AsyncCallback = dyn Fn(&mut World, Call<'_>, Future) -> Result<()> + Send + Sync;
type CancelCallback = dyn Fn(&mut World, Future) + Send + Sync;

/// Something that scripts and the shell can call. It is the component `flecs.script.Function`.
///
/// ```
/// # use motes_core::{Entity, World};
/// # use motes_script::{Function, Scripts};
/// let mut world = World::new();
/// let area = Function::typed(["w", "h"], |w: f64, h: f64| Ok(w * h));
/// world.define_function(Entity::NULL, "area", area)?;
/// assert_eq!(world.evaluate(Entity::NULL, "area(3, 4)")?.downcast::<f64>().ok(), Some(12.0));
/// # Ok::<(), motes_core::Error>(())
/// ```
#[derive(Clone, Component)]
#[motes(path = "flecs.script.Function", traits(DontInherit))]
#[must_use]
pub struct Function(Arc<Inner>);

#[derive(Clone)]
struct Inner {
    params: Vec<Param>,
    result: Option<Type>,
    returns_vector: bool,
    brief: Option<String>,
    /// The same arguments always give the same result, and nothing else happens.
    is_pure: bool,
    on_cancel: Option<Arc<CancelCallback>>,
    body: Body,
}

#[derive(Clone)]
pub(crate) enum Body {
    Native(Arc<Callback>),
    Async(Arc<AsyncCallback>),
    /// Waits for an input event on the entity that it is given.
    Event(EventKind),
    /// The code, and the values that it captured.
    Script(Arc<FunctionCode>, Arc<[Val]>),
    /// A `fn` whose body is still being checked.
    Unfinished,
}

/// A parameter of a [`Function`].
#[derive(Clone, Debug)]
pub struct Param {
    name: String,
    ty: Type,
    brief: String,
    is_optional: bool,
    is_vector: bool,
}

/// What a Rust function is called with.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Call<'a> {
    /// The arguments that were given, each of its parameter's type.
    pub arguments: &'a [Value],
    /// What the caller passed along, such as a shell's session. Scripts pass the null entity.
    pub context: Entity,
}

impl<'a> Call<'a> {
    /// An argument, if it was given and is a `T`.
    pub fn get<T: 'static>(&self, index: usize) -> Option<&'a T> {
        self.arguments.get(index)?.as_ref().downcast()
    }
}

impl Param {
    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type. One that takes any vector-like type has `f64`.
    pub fn ty(&self) -> &Type {
        &self.ty
    }

    /// The description, which may be empty.
    pub fn brief(&self) -> &str {
        &self.brief
    }

    /// Whether a call may leave it out.
    pub fn is_optional(&self) -> bool {
        self.is_optional
    }

    pub(crate) fn is_vector(&self) -> bool {
        self.is_vector
    }
}

impl Function {
    pub(crate) fn of(body: Body) -> Self {
        Self(Arc::new(Inner {
            params: Vec::new(),
            result: None,
            returns_vector: false,
            brief: None,
            is_pure: false,
            on_cancel: None,
            body,
        }))
    }

    /// A function without parameters or a result, until they are added.
    pub fn new(
        callback: impl Fn(&mut World, Call<'_>) -> Result<Option<Value>> + Send + Sync + 'static,
    ) -> Self {
        Self::of(Body::Native(Arc::new(callback)))
    }

    /// A function whose types are those of a closure.
    pub fn typed<const N: usize, Signature>(
        names: [&str; N],
        closure: impl TypedClosure<N, Signature>,
    ) -> Self {
        closure.into_function(names)
    }

    /// A function that scripts `await`. The callback, or anyone later, settles the [`Future`].
    pub fn new_async(
        callback: impl Fn(&mut World, Call<'_>, Future) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self::of(Body::Async(Arc::new(callback)))
    }

    fn change(mut self, change: impl FnOnce(&mut Inner)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    fn with_param(
        self,
        name: &str,
        ty: Type,
        brief: &str,
        is_optional: bool,
        is_vector: bool,
    ) -> Self {
        let param = Param { name: name.into(), ty, brief: brief.into(), is_optional, is_vector };
        self.change(|inner| inner.params.push(param))
    }

    /// Adds a parameter.
    pub fn param(self, name: &str, ty: Type, brief: &str) -> Self {
        self.with_param(name, ty, brief, false, false)
    }

    /// Adds a parameter that a call may leave out. Only such may follow it.
    pub fn optional(self, name: &str, ty: Type, brief: &str) -> Self {
        self.with_param(name, ty, brief, true, false)
    }

    /// Adds a parameter that takes a number, or a struct whose members have one number type. All
    /// such arguments of a call have the same type.
    pub fn vector_param(self, name: &str, brief: &str) -> Self {
        self.with_param(name, Primitive::F64.ty().clone(), brief, false, true)
    }

    /// States the type of the result.
    pub fn returns(self, ty: Type) -> Self {
        self.change(|inner| inner.result = Some(ty))
    }

    /// Gives the result the type of the [vector arguments](Function::vector_param).
    pub fn returns_vector(self) -> Self {
        self.returns(Primitive::F64.ty().clone()).change(|inner| inner.returns_vector = true)
    }

    /// Describes the function. This becomes the brief of its entity.
    pub fn brief(self, brief: &str) -> Self {
        self.change(|inner| inner.brief = Some(brief.into()))
    }

    /// Has an async function told when the task that waits for one of its futures is cancelled.
    pub fn on_cancel(self, callback: impl Fn(&mut World, Future) + Send + Sync + 'static) -> Self {
        self.change(|inner| inner.on_cancel = Some(Arc::new(callback)))
    }

    /// The parameters.
    pub fn params(&self) -> &[Param] {
        &self.0.params
    }

    /// The type of the result, if there is one.
    pub fn result_type(&self) -> Option<&Type> {
        self.0.result.as_ref()
    }

    /// Whether it must be awaited.
    pub fn is_async(&self) -> bool {
        matches!(self.0.body, Body::Async(_) | Body::Event(_))
    }

    pub(crate) fn pure(self) -> Self {
        self.change(|inner| inner.is_pure = true)
    }

    pub(crate) fn signature(params: &[(String, Type)], returns: &Type) -> Self {
        let function = Self::of(Body::Unfinished).returns(returns.clone());
        params.iter().fold(function, |function, (name, ty)| function.param(name, ty.clone(), ""))
    }

    pub(crate) fn scripted(code: Arc<FunctionCode>, captures: Arc<[Val]>) -> Self {
        Self::signature(&code.params, &code.returns).change(|inner| {
            inner.is_pure = code.is_pure;
            inner.body = Body::Script(code, captures);
        })
    }

    pub(crate) fn body(&self) -> &Body {
        &self.0.body
    }

    pub(crate) fn description(&self) -> Option<&str> {
        self.0.brief.as_deref()
    }

    pub(crate) fn is_pure(&self) -> bool {
        self.0.is_pure
    }

    pub(crate) fn is_native(&self) -> bool {
        self.is_async() || matches!(self.0.body, Body::Native(_))
    }

    pub(crate) fn has_vector_result(&self) -> bool {
        self.0.returns_vector
    }

    pub(crate) fn reads_inputs(&self) -> bool {
        matches!(&self.0.body, Body::Script(code, _) if code.live)
    }

    pub(crate) fn cancel(&self, world: &mut World, future: Future) {
        if let Some(on_cancel) = &self.0.on_cancel {
            on_cancel(world, future);
        }
    }

    /// Says what is wrong with this many arguments, of which `implied` stand before the name.
    pub(crate) fn check_count(&self, given: usize, implied: usize) -> Result<(), String> {
        let most = self.params().len();
        let least = self.params().iter().filter(|param| !param.is_optional).count();
        if (least..=most).contains(&given) {
            return Ok(());
        }
        let names: Vec<_> = self.params().iter().skip(implied).map(Param::name).collect();
        let [least, most, given] = [least, most, given].map(|count| count.saturating_sub(implied));
        let count = if least == most { most.to_string() } else { format!("{least} to {most}") };
        Err(match most {
            0 => "takes no arguments".to_owned(),
            1 if least == 1 => format!("takes 1 argument ({}), not {given}", names[0]),
            _ => format!("takes {count} arguments ({}), not {given}", names.join(", ")),
        })
    }
}

/// A closure of up to six reflected arguments that returns a `Result`. See [`Function::typed`].
pub trait TypedClosure<const N: usize, Signature> {
    #[doc(hidden)]
    fn into_function(self, names: [&str; N]) -> Function;
}

macro_rules! typed_closures {
    ($($count:literal: $($ty:ident $index:tt)*;)*) => {$(
        impl<Closure, R: Reflect, $($ty: Reflect + Clone),*> TypedClosure<$count, fn($($ty),*) -> R> for Closure
        where
            Closure: Fn($($ty),*) -> Result<R> + Send + Sync + 'static,
        {
            fn into_function(self, _names: [&str; $count]) -> Function {
                Function::new(move |_, _call| {
                    let result = self($(match _call.get::<$ty>($index) {
                        Some(argument) => argument.clone(),
                        None => return Ok(None),
                    }),*)?;
                    Ok(Some(Value::reflect(result)))
                })
                $(.param(_names[$index], Type::of::<$ty>(), ""))*
                .returns(Type::of::<R>())
            }
        }
    )*};
}
typed_closures! {
    0: ;
    1: A 0;
    2: A 0 B 1;
    3: A 0 B 1 C 2;
    4: A 0 B 1 C 2 D 3;
    5: A 0 B 1 C 2 D 3 E 4;
    6: A 0 B 1 C 2 D 3 E 4 F 5;
}
