use crate::run_time::structure;
use motes_core::{Component, Primitive, Reflect, Result, Scalar, Type, Value};
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[test]
fn integers_take_exactly_their_range() {
    for primitive in Primitive::ALL {
        let Some((min, max)) = primitive.integer_range().map(|range| range.into_inner()) else {
            continue;
        };
        let mut value = Value::default_of(primitive.ty()).unwrap();
        for (fits, outside) in [(min, min - 1), (max, max + 1)] {
            value.as_mut().set_scalar(Scalar::Int(fits)).unwrap();
            assert!(value.as_mut().set_scalar(Scalar::Int(outside)).is_err());
            assert_eq!(value.as_ref().scalar(), Some(Scalar::Int(fits)), "{primitive:?}");
        }
    }
}

#[test]
fn no_write_makes_an_invalid_value() {
    assert!(Value::from_scalar(&Type::of::<bool>(), Scalar::Int(2)).is_err());
    assert!(Value::from_scalar(&Type::of::<char>(), Scalar::Int(0xD800)).is_err());
    assert!(Value::from_scalar(Primitive::Char.ty(), Scalar::Char('字')).is_err());
    assert!(Value::new(1_u32).as_mut().replace(Value::new(1.0_f32)).is_err());
    assert!(Value::new('a').as_mut().assign(Value::new(0xD800_u32).as_ref()).is_err());
    assert!(Value::reflect(vec![true]).as_mut().push(Value::new(2_u8)).is_err());
    assert!(Value::reflect([1_u8]).as_mut().element(1).is_err());
    assert!(Value::new(1_u8).downcast::<bool>().is_err());
}

#[test]
fn floats_are_equal_by_their_bits() {
    let equals =
        |a: f32, b: f32| Value::reflect(vec![a]).as_ref().equals(Value::reflect(vec![b]).as_ref());
    assert_eq!((equals(f32::NAN, f32::NAN), equals(0.0, -0.0)), (Some(true), Some(false)));
}

#[test]
fn values_keep_any_alignment() -> Result<()> {
    #[derive(Component, Reflect)]
    #[repr(align(256))]
    struct Wide(u8);
    #[derive(Component, Reflect)]
    #[repr(align(128))]
    struct Empty;

    let mut vector = Value::default_of(&Type::vector("V", &Wide::descriptor())?)?;
    (0..5).try_for_each(|n| vector.as_mut().push(Value::new(Wide(n))))?;
    for (n, element) in (0..).zip(vector.as_ref().to_value()?.as_ref().elements()) {
        let wide: &Wide = element.downcast().unwrap();
        assert!(std::ptr::from_ref(wide).is_aligned() && wide.0 == n);
    }
    assert!(
        std::ptr::from_ref(Value::new(Empty).as_ref().downcast::<Empty>().unwrap()).is_aligned()
    );
    Ok(())
}

thread_local! {
    static ALIVE: Cell<isize> = const { Cell::new(0) };
    /// How many more makes and drops succeed.
    static FUSE: Cell<usize> = const { Cell::new(usize::MAX) };
}

fn burn() {
    if FUSE.replace(FUSE.get().wrapping_sub(1)) == 0 {
        std::panic::resume_unwind(Box::new("the fuse is out"));
    }
}

#[derive(Reflect)]
struct Tracked {
    text: String,
}

impl Default for Tracked {
    fn default() -> Self {
        burn();
        ALIVE.set(ALIVE.get() + 1);
        Self { text: "on the heap".into() }
    }
}

impl Clone for Tracked {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        ALIVE.set(ALIVE.get() - 1);
        burn();
    }
}

#[test]
fn each_value_is_dropped_once_wherever_a_panic_strikes() -> Result<()> {
    #[derive(Reflect)]
    struct Host {
        pair: [Tracked; 2],
        list: Vec<Tracked>,
    }
    let (host, list) = (Type::of::<Host>(), Type::vector("V", &Type::of::<Tracked>())?);
    let ty = structure("S", &[("a", &host), ("list", &list), ("b", &Type::array("A", &host, 2)?)])?;
    let work = || -> Result<()> {
        let mut value = Value::default_of(&ty)?;
        value.as_mut().member("list")?.resize(3)?;
        value.as_mut().member("a")?.member("list")?.resize(2)?;
        let copy = value.as_ref().to_value()?;
        value.as_mut().member("list")?.resize(1)?;
        value.as_mut().assign(copy.as_ref())
    };
    for fuse in 0.. {
        FUSE.set(fuse);
        let finished = catch_unwind(AssertUnwindSafe(work));
        assert_eq!(ALIVE.get(), 0, "with a panic at step {fuse}");
        if let Ok(result) = finished {
            assert!(fuse > 60);
            return result;
        }
    }
    unreachable!()
}
