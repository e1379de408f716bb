//! Enums with data, options, boxes, containers, opaque types and member attributes.

use motes_core::{Entity, Kind, Primitive, RangeKind, Reflect, Scalar, Type, Value, World};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

#[derive(Reflect, Debug, PartialEq)]
enum Order {
    Idle,
    Wait(f32),
    #[motes(former_name = "Hunt")]
    Chase {
        #[motes(follow)]
        who: Entity,
        #[motes(default = 3)]
        tries: u8,
        #[motes(skip)]
        token: Arc<()>,
    },
    Then(Box<Order>, Option<Box<Order>>),
}

fn entities<const N: usize>() -> [Entity; N] {
    let mut world = World::new();
    [(); N].map(|()| world.spawn(()).unwrap())
}

fn rust<T: 'static>(value: &Value) -> &T {
    value.as_ref().downcast().unwrap()
}

#[test]
fn a_variant_starts_from_its_defaults_and_keeps_its_data_when_chosen_again() {
    let ty = Type::of::<Order>();
    let mut value = Value::default_of(&ty).unwrap();
    assert_eq!(rust::<Order>(&value), &Order::Idle);
    assert!(value.as_mut().member("who").is_err());

    let ([ann], chase) = (entities(), ty.variant_index("Chase").unwrap());
    value.as_mut().set_variant(chase).unwrap();
    value.as_mut().member("who").unwrap().set_scalar(Scalar::Entity(ann)).unwrap();
    value.as_mut().set_variant(chase).unwrap();
    assert!(value.as_mut().set_variant(4).is_err());
    assert_eq!(rust::<Order>(&value), &Order::Chase { who: ann, tries: 3, token: Arc::default() });
    assert_eq!(ty.variants()[chase].former_names(), ["Hunt"]);
    assert!(ty.variants()[1].is_newtype() && !ty.variants()[3].is_newtype());
}

#[test]
fn clones_reach_hidden_fields_and_each_is_dropped_once() {
    let token = Arc::new(());
    let chase = Order::Chase { who: Entity::NULL, tries: 1, token: token.clone() };
    let mut value = Value::reflect(Order::Then(Box::new(Order::Wait(2.0)), Some(Box::new(chase))));
    let copy = value.as_ref().to_value().unwrap();
    assert_eq!((Arc::strong_count(&token), copy.as_ref().equals(value.as_ref())), (3, Some(true)));

    value.as_mut().member("_1").unwrap().set_option(None).unwrap();
    assert_eq!((Arc::strong_count(&token), copy.as_ref().equals(value.as_ref())), (2, Some(false)));
    drop(copy);
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn a_type_whose_default_would_never_end_has_none() {
    #[derive(Reflect)]
    enum Sum {
        Negated(Box<Sum>),
        Number(f32),
    }
    assert!(Value::default_of(&Type::of::<Sum>()).is_err());
    let mut value = Value::reflect(Sum::Number(1.0));
    assert!(value.as_mut().set_variant(0).is_err());
    assert!(value.as_ref().to_value().is_ok());
}

#[test]
fn a_box_looks_like_its_content_and_an_optional_entity_like_an_entity() {
    let mut list = Value::reflect(Box::new(Box::new(vec![Box::new(1u8)])));
    list.as_mut().resize(2).unwrap();
    list.as_mut().element(1).unwrap().set_scalar(Scalar::Int(7)).unwrap();
    assert_eq!(format!("{list:?}"), "[1, 7]");

    let ([ann], mut target) = (entities(), Value::reflect(None::<Entity>));
    assert!(matches!(target.ty().kind(), Kind::Primitive(Primitive::Entity)));
    target.as_mut().set_scalar(Scalar::Entity(ann)).unwrap();
    assert_eq!(rust::<Option<Entity>>(&target), &Some(ann));
    target.as_mut().map_entities(&mut |_| Entity::NULL);
    assert_eq!(rust::<Option<Entity>>(&target), &None);
    assert!(Type::of::<Option<f32>>().is_copy() && !Type::of::<Option<String>>().is_copy());
}

#[test]
fn hashed_containers_are_visited_in_key_order() {
    let cells = || (-9..9).flat_map(|x| (0..4u8).map(move |y| (x, y.to_string())));
    let hashed = Value::reflect(cells().map(|cell| (cell, 1)).collect::<HashMap<_, i32>>());
    let ordered = Value::reflect(cells().map(|cell| (cell, 1)).collect::<BTreeMap<_, i32>>());
    assert_eq!(format!("{hashed:?}"), format!("{ordered:?}"));

    let set = Value::reflect(cells().collect::<HashSet<_>>());
    let shown = set.as_ref().to_repr().unwrap();
    assert_eq!(rust::<Vec<(i32, String)>>(&shown), &cells().collect::<Vec<_>>());
}

#[test]
fn entities_are_found_and_rewritten_at_any_depth_and_followers_only_where_marked() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Leader(#[motes(follow)] Entity);
    #[derive(Reflect, Debug, PartialEq)]
    struct Squad {
        orders: HashMap<Entity, Option<Order>>,
        #[motes(follow)]
        members: HashSet<Entity>,
        leader: Box<Leader>,
    }
    let squad = |key, marked| Squad {
        orders: [(key, Some(Order::Chase { who: marked, tries: 0, token: Arc::default() }))].into(),
        members: [marked].into(),
        leader: Box::new(Leader(marked)),
    };
    let [old, copy, new] = entities();
    let (mut value, mut found) = (Value::reflect(squad(old, old)), Vec::new());
    value.as_mut().map_followers(&mut |_| copy);
    assert_eq!(rust::<Squad>(&value), &squad(old, copy));
    value.as_ref().for_each_entity(&mut |entity| found.push(entity));
    assert_eq!(found, [old, copy, copy, copy]);
    value.as_mut().map_entities(&mut |_| new);
    assert_eq!(rust::<Squad>(&value), &squad(new, new));
    assert!(!Type::of::<Vec<Entity>>().has_followers());
}

#[test]
fn an_opaque_value_that_refuses_a_write_stays_as_it_was() {
    #[derive(Reflect, Clone, Default, Debug, PartialEq)]
    #[motes(opaque = u32, to = |even| even.0 * 2, from = Even::new)]
    struct Even(u32);
    impl Even {
        fn new(number: u32) -> Result<Self, &'static str> {
            if number.is_multiple_of(2) { Ok(Self(number / 2)) } else { Err("it is odd") }
        }
    }
    let mut value = Value::reflect(Even(1));
    let error = value.as_mut().set_repr(Value::new(3u32)).unwrap_err();
    assert_eq!(error.to_string(), "Even refuses the value: it is odd");
    assert!(value.as_mut().set_repr(Value::new(4u8)).is_err());
    assert_eq!(format!("{value:?}"), "2");
    value.as_mut().set_repr(Value::new(8u32)).unwrap();
    assert_eq!(rust::<Even>(&value), &Even(4));
}

#[test]
fn member_attributes_reach_the_descriptor() {
    use std::net::Ipv4Addr;
    #[derive(Reflect)]
    struct Server {
        #[motes(default = 50, range = 0..=100, warning_range = -1.5..=80, read_only)]
        #[motes(former_name = "busy", former_name = "used")]
        load: i32,
        #[motes(opaque = String, to = |ip| ip.to_string(), from = |text| text.parse())]
        #[motes(default = Ipv4Addr::BROADCAST)]
        address: Ipv4Addr,
        #[motes(skip, default = std::cmp::Ordering::Less)]
        trend: std::cmp::Ordering,
    }
    let ty = Type::of::<Server>();
    let value = Value::default_of(&ty).unwrap().as_ref().to_value().unwrap();
    assert_eq!(format!("{value:?}"), r#"Server { load: 50, address: "255.255.255.255" }"#);
    assert!(rust::<Server>(&value).trend.is_lt());
    let load = &ty.members()[0];
    assert!(load.is_read_only() && load.former_names() == ["busy", "used"]);
    let ranges = [RangeKind::Value, RangeKind::Warning, RangeKind::Error].map(|k| load.range(k));
    assert_eq!(ranges, [Some(0.0..=100.0), Some(-1.5..=80.0), None]);
}
