//! What a system can take besides its rows.

use super::access::{Access, Borrowed};
use super::fields::{Fields, ReadOnly};
use super::query::Query;
use super::rows::Rows;
use crate::storage::{Place, Store};
use crate::system::Uses;
use crate::{Commands, Component, Entity, Error, ErrorKind, Id, Result, Time, World, tuples};
use std::any::TypeId;

mod sealed {
    pub trait Sealed {}
}
pub(super) use sealed::Sealed;

/// A parameter of a system.
///
/// | Parameter | Gives |
/// |---|---|
/// | [`Time`] | the frame's time |
/// | [`Commands`] | a queue of changes, which are made when the system ends |
/// | [`Rows<Q>`](Rows) | another query |
/// | `&T`, `&mut T` | a singleton; while there is none, the system is skipped |
/// | `Option<&T>`, `Option<&mut T>` | a singleton, if there is one |
/// | [`Removed<T>`](crate::Removed) | the entities that lost a component |
/// | [`Index<K>`](crate::Index) | entities by a key |
/// | [`Private<T>`](crate::Private) | a value that the system keeps between runs |
/// | [`Reader<T>`](crate::Reader), [`Writer<T>`](crate::Writer) | messages |
/// | [`Lent<L>`](crate::Lent), `Option<Lent<L>>` | a value that the host has lent |
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a parameter of a system",
    note = "a system takes `Time`, `Commands`, `Rows<..>`, `Private<..>`, `Reader<..>`, `Writer<..>`, \
            `Lent<..>`, and `&T` or `&mut T` for a singleton, which has `#[derive(Component)]`"
)]
pub trait Param: Sealed {
    /// What the system is handed.
    type Item<'a>;

    #[doc(hidden)]
    type State: Send + Sync + 'static;

    #[doc(hidden)]
    fn init(world: &mut World) -> Result<Self::State>;

    #[doc(hidden)]
    fn needs(_: &mut Needs) {}

    /// Gets ready for a run, and returns whether the system can run.
    #[doc(hidden)]
    fn prepare(_: &mut Self::State, _: &World) -> Result<bool> {
        Ok(true)
    }

    /// Begins a run, once all parameters are ready for it. It makes no structural change.
    #[doc(hidden)]
    fn start(_: &mut Self::State, _: &mut World) {}

    #[doc(hidden)]
    fn access<'a>(_: &'a Self::State, _: &mut Vec<Access<'a>>) {}

    /// # Safety
    /// `prepare` returned true for the context's store as it is, and `start` followed.
    /// For `'a` nothing else uses the values
    /// that this writes, or writes those that it reads.
    #[doc(hidden)]
    unsafe fn item<'a>(state: &'a Self::State, context: &mut Context<'a>) -> Self::Item<'a>;
}

/// A [`Param`] that several threads can have at once.
///
/// # Safety
/// Only Motes implements it. No other crate can claim it for a singleton that is written:
/// ```compile_fail,E0200
/// # use motes_core::{Component, SharedParam};
/// # #[derive(Component)] struct Score(i32);
/// impl SharedParam for &mut Score {}
/// ```
#[diagnostic::on_unimplemented(
    message = "a parallel system can't take `{Self}`",
    note = "it may write only its own row; queue other changes, and messages, with `Commands`"
)]
pub unsafe trait SharedParam: Param {}

/// A [`Param`] that changes nothing, which a [run condition](World::run_if) can take.
#[diagnostic::on_unimplemented(
    message = "a run condition can't take `{Self}`",
    note = "it takes `Time`, singletons as `&T` or `Option<&T>`, and `Rows<..>` that only read"
)]
pub trait ReadParam: SharedParam {}

/// What a system's parameters need apart from components.
#[derive(Default)]
pub struct Needs {
    pub(super) uses: Uses,
    pub(super) claims: Vec<Claim>,
}

/// Something that only one parameter of a system may have.
pub(super) struct Claim {
    pub(super) key: TypeId,
    pub(super) name: String,
    pub(super) hint: &'static str,
}

impl Claim {
    pub(super) fn new<P: 'static>(wrapper: &str, content: &str, hint: &'static str) -> Self {
        Self { key: TypeId::of::<P>(), name: format!("{wrapper}<{content}>"), hint }
    }
}

impl Needs {
    pub(super) fn of<P: Param>() -> Self {
        let mut needs = Self::default();
        P::needs(&mut needs);
        needs
    }

    pub(super) fn check(&self) -> Result<()> {
        for (at, Claim { key, name, hint }) in self.claims.iter().enumerate() {
            if self.claims[..at].iter().any(|earlier| earlier.key == *key) {
                let message = format!("two parameters take {name}{hint}");
                return Err(Error::new(ErrorKind::Conflict, message));
            }
        }
        Ok(())
    }
}

/// What one call of a system draws its parameters from.
pub struct Context<'a> {
    pub(super) store: &'a Store,
    pub(super) time: &'a Time,
    pub(super) commands: Option<Commands<'a>>,
}

impl Sealed for Time {}
// SAFETY: it is a copy.
unsafe impl SharedParam for Time {}
impl ReadParam for Time {}

impl Param for Time {
    type Item<'a> = Time;
    type State = ();

    fn init(_: &mut World) -> Result<()> {
        Ok(())
    }

    #[inline(always)]
    unsafe fn item<'a>((): &'a (), context: &mut Context<'a>) -> Self::Item<'a> {
        *context.time
    }
}

impl Sealed for Commands<'_> {}
// SAFETY: each thread gets its own.
unsafe impl SharedParam for Commands<'_> {}

impl Param for Commands<'_> {
    type Item<'a> = Commands<'a>;
    type State = ();

    fn init(_: &mut World) -> Result<()> {
        Ok(())
    }

    fn access<'a>((): &'a (), accesses: &mut Vec<Access<'a>>) {
        accesses.push(Access::Commands);
    }

    #[inline(always)]
    unsafe fn item<'a>((): &'a (), context: &mut Context<'a>) -> Commands<'a> {
        context.commands.take().expect("only one parameter takes the commands")
    }
}

impl<Q: Fields + 'static> Sealed for Rows<'_, Q> {}
// SAFETY: its fields only read.
unsafe impl<Q: ReadOnly + 'static> SharedParam for Rows<'_, Q> {}
impl<Q: ReadOnly + 'static> ReadParam for Rows<'_, Q> {}

impl<Q: Fields + 'static> Param for Rows<'_, Q> {
    type Item<'a> = Rows<'a, Q>;
    type State = Query<Q>;

    fn init(world: &mut World) -> Result<Query<Q>> {
        world.query().build()
    }

    fn needs(needs: &mut Needs) {
        if needs.uses.terms.is_none() {
            Q::terms(needs.uses.terms.insert(Vec::new()));
        }
    }

    #[inline]
    fn prepare(query: &mut Query<Q>, world: &World) -> Result<bool> {
        query.state.refresh(world).map(|()| true)
    }

    #[inline]
    fn start(query: &mut Query<Q>, world: &mut World) {
        query.state.start(&world.store);
    }

    fn access<'a>(query: &'a Query<Q>, accesses: &mut Vec<Access<'a>>) {
        accesses.push(Access::Query(Borrowed(&query.state.plan)));
    }

    #[inline(always)]
    unsafe fn item<'a>(query: &'a Query<Q>, context: &mut Context<'a>) -> Rows<'a, Q> {
        // SAFETY: the caller's promise.
        unsafe { Rows::new(query, context.store) }
    }
}

/// Where a singleton is for this run.
pub struct Singleton<T> {
    entity: Entity,
    place: Option<Place>,
    value: *mut T,
}

// SAFETY: components are `Send` and `Sync`, and the address is followed only while the world is borrowed.
unsafe impl<T: Component> Send for Singleton<T> {}
// SAFETY: as above.
unsafe impl<T: Component> Sync for Singleton<T> {}

impl<T: Component> Singleton<T> {
    /// Returns whether there is a value.
    #[inline]
    fn locate(&mut self, world: &World) -> bool {
        // The type has another entity if its module was unloaded and imported again.
        let known = world.registered(TypeId::of::<T>());
        self.place = known.map(|known| world.store.plain_place(known.info));
        self.entity = known.map_or(self.entity, |known| known.entity);
        self.value = match self.place.and_then(|place| world.store.owned(self.entity, place)) {
            Some(held) if held.ty().is_some_and(|ty| ty.is::<T>()) => held.cell().cast(),
            Some(_) if size_of::<T>() == 0 => std::ptr::dangling_mut(),
            _ => std::ptr::null_mut(),
        };
        !self.value.is_null()
    }
}

macro_rules! singleton_param {
    ($param:ty, $item:ty, writes: $writes:literal, optional: $optional:literal, |$value:ident| $borrow:expr) => {
        impl<T: Component> Sealed for $param {}

        impl<T: Component> Param for $param {
            type Item<'a> = $item;
            type State = Singleton<T>;

            fn init(world: &mut World) -> Result<Singleton<T>> {
                let entity = world.component::<T>()?;
                Ok(Singleton { entity, place: None, value: std::ptr::null_mut() })
            }

            #[inline]
            fn prepare(singleton: &mut Singleton<T>, world: &World) -> Result<bool> {
                Ok(singleton.locate(world) || $optional)
            }

            #[inline]
            fn start(singleton: &mut Singleton<T>, world: &mut World) {
                if let Some(place) =
                    singleton.place.filter(|_| $writes && !singleton.value.is_null())
                {
                    world.store.note_write(singleton.entity, place);
                }
            }

            fn access<'a>(singleton: &'a Singleton<T>, accesses: &mut Vec<Access<'a>>) {
                accesses.push(Access::Singleton { id: Id::of(singleton.entity), writes: $writes });
            }

            #[inline(always)]
            unsafe fn item<'a>(singleton: &'a Singleton<T>, _: &mut Context<'a>) -> $item {
                let $value = singleton.value;
                // SAFETY: the caller's promise. The address is null only if the parameter is optional.
                unsafe { $borrow }
            }
        }
    };
}

singleton_param!(&T, &'a T, writes: false, optional: false, |value| &*value);
singleton_param!(&mut T, &'a mut T, writes: true, optional: false, |value| &mut *value);
singleton_param!(Option<&T>, Option<&'a T>, writes: false, optional: true, |value| value.as_ref());
singleton_param!(Option<&mut T>, Option<&'a mut T>, writes: true, optional: true, |value| value.as_mut());

// SAFETY: it only reads, and components are `Sync`.
unsafe impl<T: Component> SharedParam for &T {}
// SAFETY: as above.
unsafe impl<T: Component> SharedParam for Option<&T> {}
impl<T: Component> ReadParam for &T {}
impl<T: Component> ReadParam for Option<&T> {}

macro_rules! tuple_params {
    ($($param:ident $at:tt)*) => {
        impl<$($param: Param),*> Sealed for ($($param,)*) {}
        // SAFETY: each of its parameters can be shared.
        unsafe impl<$($param: SharedParam),*> SharedParam for ($($param,)*) {}
        impl<$($param: ReadParam),*> ReadParam for ($($param,)*) {}

        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        impl<$($param: Param),*> Param for ($($param,)*) {
            type Item<'a> = ($($param::Item<'a>,)*);
            type State = ($($param::State,)*);

            fn init(world: &mut World) -> Result<Self::State> {
                Ok(($($param::init(world)?,)*))
            }

            fn needs(needs: &mut Needs) {
                $($param::needs(needs);)*
            }

            #[inline]
            fn prepare(state: &mut Self::State, world: &World) -> Result<bool> {
                Ok(true $(& $param::prepare(&mut state.$at, world)?)*)
            }

            #[inline]
            fn start(state: &mut Self::State, world: &mut World) {
                $($param::start(&mut state.$at, world);)*
            }

            fn access<'a>(state: &'a Self::State, accesses: &mut Vec<Access<'a>>) {
                $($param::access(&state.$at, accesses);)*
            }

            #[inline(always)]
            unsafe fn item<'a>(state: &'a Self::State, context: &mut Context<'a>) -> Self::Item<'a> {
                // SAFETY: the caller's promise.
                unsafe { ($($param::item(&state.$at, context),)*) }
            }
        }
    };
}

tuples::for_each_tuple!(tuple_params);
