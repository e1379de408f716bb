//! Lending systems a value that the world could not keep: a borrowed one, or one that is not `Send`.

use super::params::{Claim, Context, Needs, Param, Sealed};
use super::stateful::Found;
use crate::{Result, World};
use std::any::TypeId;
use std::cell::RefCell;
use std::marker::PhantomData;
use std::ptr::NonNull;

/// Names a value that the host can [lend](World::lend) to systems. The value may have a lifetime, as a
/// draw handle that borrows its window does.
///
/// ```
/// # use motes_core::{Lent, Loan, World};
/// struct Pen<'a>(&'a mut String);
///
/// struct Drawing;
/// impl Loan for Drawing {
///     type Value<'a> = Pen<'a>;
/// }
///
/// let mut world = World::new();
/// world.system("Draw").run(|mut pen: Lent<Drawing>| pen.with(|pen| pen.0.push('*')))?;
/// let mut page = String::new();
/// world.lend::<Drawing, _>(&mut Pen(&mut page), |world| world.progress(0.1));
/// assert_eq!(page, "*");
/// # Ok::<(), motes_core::Error>(())
/// ```
///
/// Nothing can be taken out of it that would outlast the loan:
/// ```compile_fail,E0521
/// # use motes_core::{Lent, Loan, World};
/// # struct Text;
/// # impl Loan for Text { type Value<'a> = &'a str; }
/// let mut kept = Vec::new();
/// World::new().system("Keep").run(move |mut text: Lent<Text>| text.with(|text| kept.push(*text)));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not name a value that can be lent",
    note = "write `impl Loan for {Self}`, with `type Value<'a>` set to the type of the value"
)]
pub trait Loan: 'static {
    /// What is lent.
    type Value<'a>;
}

struct Outstanding {
    world: u64,
    loan: TypeId,
    value: NonNull<()>,
}

thread_local! {
    /// Innermost last. They are not in the world, which may move to another thread meanwhile.
    static LOANS: RefCell<Vec<Outstanding>> = const { RefCell::new(Vec::new()) };
}

struct EndOfLoan;

impl Drop for EndOfLoan {
    fn drop(&mut self) {
        LOANS.with_borrow_mut(Vec::pop);
    }
}

impl World {
    /// Lends a value to the systems that take [`Lent<L>`](Lent), while `run` runs on this thread.
    pub fn lend<L: Loan, T>(
        &mut self,
        value: &mut L::Value<'_>,
        run: impl FnOnce(&mut World) -> T,
    ) -> T {
        let (world, loan, value) = (self.serial, TypeId::of::<L>(), NonNull::from(value).cast());
        LOANS.with_borrow_mut(|loans| loans.push(Outstanding { world, loan, value }));
        let _end = EndOfLoan;
        run(self)
    }
}

/// A value that the host has [lent](World::lend). While there is none the system is skipped, unless it
/// takes an `Option` of this.
pub struct Lent<'a, L> {
    value: NonNull<()>,
    borrow: PhantomData<(&'a mut (), *mut L)>,
}

impl<L: Loan> Lent<'_, L> {
    /// Calls a closure with the value.
    #[inline]
    pub fn with<T>(&mut self, using: impl for<'v> FnOnce(&mut L::Value<'v>) -> T) -> T {
        // SAFETY: the loan outlasts the system's run, and only this parameter claims it. The closure
        // works for any lifetime, so it can't tell that this is not the lender's.
        using(unsafe { self.value.cast().as_mut() })
    }
}

macro_rules! lent_param {
    ($param:ty, $item:ty, optional: $optional:literal, |$found:ident| $value:expr) => {
        impl<L: Loan> Sealed for $param {}

        impl<L: Loan> Param for $param {
            type Item<'a> = $item;
            type State = Found<()>;

            fn init(_: &mut World) -> Result<Found<()>> {
                Ok(Found::new(0))
            }

            fn needs(needs: &mut Needs) {
                let name = std::any::type_name::<L>();
                needs.claims.push(Claim::new::<Lent<'static, L>>("Lent", name, ""));
            }

            fn prepare(found: &mut Found<()>, world: &World) -> Result<bool> {
                let is_it =
                    |it: &&Outstanding| (it.world, it.loan) == (world.serial, TypeId::of::<L>());
                found.value = LOANS.with_borrow(|all| all.iter().rfind(is_it).map(|it| it.value));
                Ok(found.value.is_some() || $optional)
            }

            #[inline(always)]
            unsafe fn item<'a>($found: &'a Found<()>, _: &mut Context<'a>) -> $item {
                $value
            }
        }
    };
}

lent_param!(Lent<'_, L>, Lent<'a, L>, optional: false, |found| {
    Lent { value: found.get(), borrow: PhantomData }
});
lent_param!(Option<Lent<'_, L>>, Option<Lent<'a, L>>, optional: true, |found| {
    found.value.map(|value| Lent { value, borrow: PhantomData })
});
