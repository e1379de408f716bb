use motes_core::{Component, Entity, Kind, Primitive, Reflect, Scalar, Type, Value};
use std::marker::PhantomData;
use std::sync::Mutex;
use std::time::Duration;

/// Where it is,
/// in metres.
///
/// More.
#[derive(Component, Reflect, Debug, PartialEq)]
#[motes(path = "game.Position", traits(Sparse), requires(Docked), on_add = |_| {})]
struct Position {
    /// East.
    #[motes(unit = "flecs.units.Length.Meters")]
    x: f32,
    #[motes(rename = "north")]
    y: f64,
    r#type: u8,
}

#[derive(Component)]
struct Docked;

fn default<T: Component>() -> T {
    Value::default_of(&T::descriptor()).unwrap().downcast().unwrap()
}

fn clone<T: Component>(value: T) -> T {
    Value::new(value).as_ref().to_value().unwrap().downcast().unwrap()
}

#[test]
fn a_struct_shows_its_members_with_their_real_offsets() {
    let ty = Position::descriptor();
    assert_eq!((ty.name(), ty.brief()), ("game.Position", Some("Where it is, in metres.")));
    assert_eq!(ty, Type::of::<Position>());
    let [x, y, kind] = ty.members() else { panic!("three members") };
    assert_eq!((x.unit(), x.brief()), (Some("flecs.units.Length.Meters"), Some("East.")));
    assert_eq!((y.name(), y.offset()), ("north", std::mem::offset_of!(Position, y)));
    assert_eq!((kind.name(), kind.ty()), ("type", Primitive::U8.ty()));
    assert!(ty.is_copy() && ty.is_host() && ty.is::<Position>() && !ty.is::<Docked>());
    assert_eq!(default::<Position>(), Position { x: 0.0, y: 0.0, r#type: 0 });
}

#[test]
fn component_alone_finds_what_the_type_implements() {
    #[derive(Component)]
    struct Bare(Mutex<u8>);
    #[derive(Component, Clone, Default)]
    struct Cloned(String);
    #[derive(Component, Clone, Copy)]
    struct Copied(u8);

    let facts = |ty: Type| (ty.has_default(), ty.has_clone(), ty.is_copy(), ty.is_reflected());
    assert_eq!(facts(Bare::descriptor()), (false, false, false, false));
    assert_eq!(facts(Cloned::descriptor()), (true, true, false, false));
    assert_eq!(facts(Copied::descriptor()), (false, true, true, false));
    assert!(Docked::descriptor().is_tag() && Docked::descriptor().is_copy());
    assert_eq!((clone(Cloned("a".into())).0.as_str(), clone(Copied(3)).0), ("a", 3));

    let bare = Value::new(Bare(Mutex::new(1)));
    *bare.as_ref().downcast::<Bare>().unwrap().0.lock().unwrap() = 2;
    assert!(bare.as_ref().to_value().unwrap_err().to_string().contains("Bare"));
    assert!(Value::default_of(bare.ty()).unwrap_err().to_string().contains("Bare"));
    assert_eq!(bare.as_ref().equals(bare.as_ref()), None);
}

#[test]
fn own_default_and_clone_win_also_inside_other_types() {
    #[derive(Reflect)]
    struct Counter {
        n: u32,
    }
    impl Default for Counter {
        fn default() -> Self {
            Self { n: 7 }
        }
    }
    impl Clone for Counter {
        fn clone(&self) -> Self {
            Self { n: self.n + 1 }
        }
    }
    #[derive(Component, Reflect)]
    struct Outer([Counter; 2], Vec<Counter>);

    assert_eq!(default::<Outer>().0[1].n, 7);
    let copy = clone(Outer(Default::default(), vec![Counter { n: 1 }]));
    assert_eq!((copy.0[0].n, copy.1[0].n), (8, 2));
}

#[test]
fn generic_instances_are_named_by_their_arguments() {
    #[derive(Component, Clone, Copy, Default)]
    struct Data<const N: usize>(f32);
    #[derive(Component, Reflect)]
    struct Pool<T, const N: usize> {
        items: [T; N],
    }
    #[derive(Component, Reflect)]
    struct Marker<T: Component>(PhantomData<T>);

    assert_eq!((Data::<3>::descriptor().name(), clone(Data::<3>(1.0)).0), ("Data<3>", 1.0));
    assert_ne!(Data::<3>::descriptor(), Data::<4>::descriptor());
    assert_eq!(Pool::<f32, 2>::path(), "Pool<f32,2>");
    assert_eq!(Pool::<Vec<Position>, 1>::descriptor().name(), "Pool<Vec<game::Position>,1>");
    assert!(Pool::<u8, 2>::descriptor().is_reflected());
    assert!(Marker::<Docked>::descriptor().is_tag());
    assert_eq!(Marker::<Docked>::path(), "Marker<Docked>");
}

#[test]
fn an_enum_takes_only_its_variants() {
    #[derive(Component, Reflect, Debug, PartialEq)]
    #[repr(i8)]
    enum Gear {
        Astern = -1,
        #[motes(rename = "Halt")]
        Stop,
        Ahead = 5,
    }

    let ty = Gear::descriptor();
    let Kind::Enum { underlying: Primitive::I8, constants } = ty.kind() else { panic!("an enum") };
    let constants: Vec<_> = constants.iter().map(|c| (c.name(), c.value())).collect();
    assert_eq!(constants, [("Astern", -1), ("Halt", 0), ("Ahead", 5)]);
    assert_eq!((default::<Gear>(), clone(Gear::Stop)), (Gear::Astern, Gear::Stop));

    let mut value = Value::new(Gear::Stop);
    assert!(value.as_mut().set_scalar(Scalar::Int(1)).is_err());
    value.as_mut().set_scalar(Scalar::Int(5)).unwrap();
    assert_eq!(value.downcast::<Gear>().unwrap(), Gear::Ahead);
}

#[test]
fn newtypes_look_like_their_content_or_like_flags() {
    #[derive(Component, Reflect)]
    struct Target(Entity);
    #[derive(Component, Reflect)]
    #[motes(bitmask(PORT, Mast = 1 << 2))]
    struct Lights(u8);
    impl Lights {
        const PORT: Self = Self(1);
    }

    assert!(matches!(Target::descriptor().kind(), Kind::Primitive(Primitive::Entity)));
    let ty = Lights::descriptor();
    let Kind::Bitmask { underlying: Primitive::U8, constants } = ty.kind() else { panic!("flags") };
    assert_eq!((constants[0].value(), constants[1].name(), constants[1].value()), (1, "Mast", 4));
    assert!(Value::from_scalar(&ty, Scalar::Int(256)).is_err());
}

#[test]
fn a_type_may_hold_a_vector_of_itself() {
    #[derive(Component, Reflect, Debug, PartialEq)]
    struct Node {
        label: (String, char),
        children: Vec<Node>,
    }
    #[derive(Component, Reflect)]
    struct Locked {
        children: Vec<Locked>,
        #[motes(skip)]
        _lock: Mutex<u8>,
    }

    let tree = || Node { label: ("a".into(), '字'), children: vec![default()] };
    assert_eq!(clone(tree()), tree());
    assert!(!Node::descriptor().has_entities());
    assert!(Locked::descriptor().has_default() && !Type::of::<Vec<Locked>>().has_clone());
}

#[test]
fn skipped_members_are_hidden_but_cloned() {
    #[derive(Component, Reflect)]
    struct Timer {
        ticks: u32,
        #[motes(skip)]
        left: Duration,
    }

    assert_eq!(Timer::descriptor().members().len(), 1);
    assert_eq!(clone(Timer { ticks: 1, left: Duration::MAX }).left, Duration::MAX);
    assert_eq!(default::<Timer>().left, Duration::ZERO);
}

#[test]
fn a_foreign_wrapper_borrows_the_abilities_of_its_content() {
    #[derive(Component)]
    #[motes(foreign)]
    struct Cooldown(Duration);

    assert!(Cooldown::descriptor().is_copy() && !Cooldown::descriptor().is_reflected());
    assert!(default::<Cooldown>().is_zero());
    assert_eq!(clone(Cooldown::from(Duration::from_secs(2))).as_secs(), 2);
}
