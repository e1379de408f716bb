//! Options, enums with data, containers and opaque types in JSON, schemas, paths and conversions.

use crate::common::{dump, get, refused, root};
use motes_core::{Component, Entity, Reflect, Scalar, Type, Value, World};
use motes_reflect::meta::{DataEnum, MemberInfo, MemberRanges, Opaque, Optional};
use motes_reflect::{carry_over, convert, expression, json, part, part_mut};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::num::NonZeroU8;

#[derive(Component, Reflect, Debug, PartialEq, Eq, Hash)]
enum Order {
    Idle,
    Wait(u8),
    #[motes(former_name = "Hunt")]
    Chase {
        who: Entity,
        #[motes(former_name = "attempts", default = 3, range = 1..=9)]
        tries: u8,
    },
    Then(Box<Order>, Option<Box<Order>>),
}

#[derive(Component, Reflect, Debug, PartialEq)]
struct Unit {
    order: Order,
    shield: Option<f32>,
    friend: Option<Entity>,
    stock: HashMap<String, usize>,
    cells: HashMap<(i8, i8), Order>,
    seen: HashSet<Entity>,
    #[motes(opaque = u8, to = |n| n.get(), from = NonZeroU8::try_from, default = NonZeroU8::MIN)]
    level: NonZeroU8,
    #[motes(read_only)]
    serial: u32,
}

const FULL: &str = concat!(
    r#"{"order":{"Then":{"_0":{"Wait":2},"_1":{"Chase":{"who":"ann","tries":3}}}},"shield":0.5,"#,
    r#""friend":"ann","stock":{"gold":1,"ore \"x\"":2},"cells":{"{\"_0\":-1,\"_1\":2}":"Idle"},"#,
    r#""seen":["ann"],"level":4,"serial":7}"#
);

fn full() -> (World, Value) {
    let mut world = World::new();
    root(&mut world, "ann");
    let value = json::parse(&world, &Type::of::<Unit>(), FULL).unwrap();
    (world, value)
}

#[test]
fn values_and_worlds_come_back_from_json() {
    #[derive(Component, Reflect)]
    struct Maybe(#[motes(default = Some(1))] Option<u8>);

    let (mut world, value) = full();
    assert_eq!(json::value(&world, value.as_ref()).unwrap(), FULL);
    let bob = root(&mut world, "bob");
    world.set(bob, value.downcast::<Unit>().unwrap()).unwrap();
    world.set(bob, Maybe(None)).unwrap();

    let mut copy = World::new();
    root(&mut copy, "first");
    copy.component::<Unit>().and(copy.component::<Maybe>()).unwrap();
    json::load_world(&mut copy, &dump(&world)).unwrap();
    assert_eq!([get(&copy, "bob", "Unit"), get(&copy, "bob", "Maybe")], [FULL, "null"]);
}

#[test]
fn a_patch_keeps_what_it_leaves_out_and_a_refused_one_changes_nothing() {
    let (world, mut value) = full();
    for (patch, problem) in [
        (r#"{"shield":null,"order":"Nap"}"#, "no variant `Nap` (it has Idle, Wait, Chase, Then)"),
        (r#"{"order":{}}"#, "exactly one variant"),
        (r#"{"order":{"Wait":1,"Idle":null}}"#, "exactly one variant"),
        (r#"{"order":{"Chase":3}}"#, "an object with the members"),
        (r#"{"order":1}"#, "can't hold 1"),
        (r#"{"level":0}"#, "refuses the value"),
        (r#"{"serial":8}"#, "`serial` is read-only"),
        (r#"{"order.Wait":1}"#, "is `Then`, not `Wait`"),
    ] {
        refused(json::patch(&world, value.as_mut(), patch), problem);
        assert_eq!(json::value(&world, value.as_ref()).unwrap(), FULL);
    }
    let patch = r#"{"order":{"Then":{"_1":{"Hunt":{"attempts":5}}}},"order.Then._0.Wait":9,
        "shield":null,"friend":null,"cells":{},"stock[gold]":6,"serial":7}"#;
    json::patch(&world, value.as_mut(), patch).unwrap();
    assert_eq!(
        expression(&world, value.as_ref()).unwrap(),
        "{order: {Then: {_0: {Wait: 9}, _1: {Chase: {who: ann, tries: 5}}}}, shield: None, \
         friend: #0, stock: [\"gold\": 6, \"ore \\\"x\\\"\": 2], cells: [], seen: [ann], level: 4}"
    );
}

#[test]
fn an_option_of_itself_does_not_swallow_the_stack() {
    #[derive(Reflect)]
    struct Chain(Option<Box<Chain>>);
    let (world, ty) = (World::new(), Type::of::<Chain>());
    refused(json::parse(&world, &ty, "1"), "within more than 8 options");
    refused(convert(&world, Value::new(1u8).as_ref(), &ty), "nested more than");
}

#[test]
fn paths_go_through_variants_options_and_string_keys() {
    let (_, mut value) = full();
    let tries = "order.Then._1.Chase.tries";
    part_mut(value.as_mut(), tries).unwrap().set_scalar(Scalar::Int(8)).unwrap();
    assert_eq!(part(value.as_ref(), tries).unwrap().scalar(), Some(Scalar::Int(8)));
    assert_eq!(part(value.as_ref(), "stock[gold]").unwrap().scalar(), Some(Scalar::Int(1)));
    refused(part(value.as_ref(), "seen[0]"), "only read and written whole");
    refused(part_mut(value.as_mut(), "serial"), "read-only");
}

#[test]
fn schemas_and_entities_describe_them() {
    let mut world = World::new();
    motes_reflect::import(&mut world).unwrap();
    world.component::<Unit>().unwrap();
    let order = r#"["variants",{"Idle":{},"Wait":["int"],"Chase":{"who":["entity"],"tries":["int",{"range":[1,9]}]},"Then":"#;
    assert!(json::schema(&world, &Type::of::<Order>()).unwrap().starts_with(order));
    let schema = json::schema(&world, &Type::of::<Unit>()).unwrap();
    assert!(schema.contains(r#""shield":["option",["float"]],"friend":["entity"]"#), "{schema}");
    assert!(schema.contains(r#""seen":["vector",["entity"]],"level":["int"]"#), "{schema}");

    let at = |path| world.lookup(path).unwrap();
    let type_of = |path| world.get::<MemberInfo>(at(path)).unwrap().r#type;
    assert_eq!(world.get::<DataEnum>(at("Order")).unwrap().variants[2], at("Order.Chase"));
    assert_eq!(world.get::<MemberRanges>(at("Order.Chase.tries")).unwrap().value.max, 9.0);
    assert_eq!(world.get::<Optional>(type_of("Unit.shield")).unwrap().r#type, at("flecs.meta.f32"));
    assert_eq!(world.get::<Opaque>(type_of("Unit.level")).unwrap().as_type, at("flecs.meta.u8"));
}

#[test]
fn values_convert_into_and_out_of_their_wrappers() {
    fn to<T: Reflect>(value: impl Reflect) -> motes_core::Result<T> {
        let converted = convert(&World::new(), Value::reflect(value).as_ref(), &Type::of::<T>());
        Ok(converted?.downcast().unwrap())
    }
    assert_eq!(to(2u8), Ok(Some(2.0f32)));
    assert_eq!(to(Some(2.5f32)), Ok(2u8));
    assert_eq!(to(None::<u8>), Ok(None::<f32>));
    assert_eq!(to(Order::Wait(1)), Ok(Box::new(Order::Wait(1))));
    assert_eq!(to(Box::new((1u8, 2u8))), Ok((1u8, 2u8)));
    assert_eq!(to("Idle".to_owned()), Ok(Order::Idle));
    assert_eq!(to(vec![2u8, 1, 2]), Ok(HashSet::from([1i32, 2])));
    assert_eq!(to(HashMap::from([(1u8, 2u8)])), Ok(BTreeMap::from([("1".to_owned(), 2.0f32)])));
    refused(to::<u8>(None::<u8>), "`None` does not convert to u8");
}

#[test]
fn old_values_carry_over_by_former_names() {
    #[derive(Reflect)]
    enum Earlier {
        Hunt { attempts: Option<f32> },
    }
    let old = Value::reflect(Earlier::Hunt { attempts: Some(5.0) });
    let new = carry_over(&World::new(), old.as_ref(), &Type::of::<Order>()).unwrap();
    assert_eq!(new.downcast::<Order>().unwrap(), Order::Chase { who: Entity::NULL, tries: 5 });
}
