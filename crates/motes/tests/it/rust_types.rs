//! Real Rust types in scripts and the shell, and the features `serde`, `glam` and `mint`.

use motes::prelude::*;
use motes::reflect::{self, json};
use motes::script::{Scripts, Source};
use std::collections::{BTreeSet, HashMap};

#[derive(Component, Reflect, Debug, PartialEq)]
enum Order {
    Idle,
    Wait(f32),
    Chase { who: Entity, tries: Option<u8> },
}

#[derive(Component, Reflect, Debug, PartialEq)]
struct Scout {
    order: Option<Box<Order>>,
    range: Option<f32>,
    friend: Option<Entity>,
    stock: HashMap<String, isize>,
    zones: BTreeSet<u8>,
    #[motes(read_only)]
    serial: u32,
}

/// The JSON of what a script gives `it`, which must also come back from its expression.
fn assigned<C: Component>(code: &str) -> motes::Result<String> {
    let mut world = World::new();
    let component = world.component::<C>()?;
    let name = world.path(component);
    let mut run = |code: &str| {
        world.run_script(&Source::new("test", format!("ann {{}}\n{code}")))?;
        let it = world.lookup("it").unwrap();
        let value = world.get_value(it, component).unwrap();
        let both = (json::value(&world, value)?, reflect::expression(&world, value)?);
        world.despawn(it).map(|()| both)
    };
    let (json, expression) = run(code)?;
    assert_eq!(run(&format!("it {{ {name}: {expression} }}"))?.0, json);
    Ok(json)
}

#[test]
fn scripts_assign_variants() {
    for (code, json) in [
        ("it { Order: Idle }", r#""Idle""#),
        ("it { Order: {Idle} }", r#""Idle""#),
        ("const t = 2\nit { Order: {Wait: t + 1} }", r#"{"Wait":3}"#),
        ("it { Order: {Chase: {ann}} }", r#"{"Chase":{"who":"ann","tries":null}}"#),
        ("it { Order: {Chase: {tries: 2}} }", r##"{"Chase":{"who":"#0","tries":2}}"##),
        ("it { Order: match 1 {\n 0: Idle\n 1: {Wait: 4}\n} }", r#"{"Wait":4}"#),
    ] {
        assert_eq!(assigned::<Order>(code).as_deref(), Ok(json), "{code}");
    }
}

#[test]
fn scripts_assign_options_and_containers() {
    let code = r#"it { Scout: {{Wait: 1}, 2 * 3, ann, ["ore": -2, "gold": 1], [3, 1, 3]} }"#;
    assert_eq!(
        assigned::<Scout>(code).unwrap(),
        r#"{"order":{"Wait":1},"range":6,"friend":"ann","stock":{"gold":1,"ore":-2},"zones":[1,3],"serial":0}"#
    );
    assert_eq!(
        assigned::<Scout>("it { Scout: {order: Idle, range: None, friend: None} }").unwrap(),
        r##"{"order":"Idle","range":null,"friend":"#0","stock":{},"zones":[],"serial":0}"##
    );
    for (value, problem) in [
        ("{order: {Nap: 1}}", "no variant `Nap` (it has Idle, Wait, Chase)"),
        ("{order: {Wait: 1, Idle: 2}}", "takes one variant"),
        ("{order: {Chase: {whom: ann}}}", "Order>.Chase has no member `whom`"),
        ("{range: ann}", "expected Option<f32>"),
        ("{serial: 1}", "`serial` of Scout is read-only"),
    ] {
        let error = assigned::<Scout>(&format!("it {{ Scout: {value} }}")).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
}

#[test]
fn a_plain_number_does_not_get_into_a_read_only_member() {
    #[derive(Component, Reflect)]
    struct Badge {
        #[motes(read_only)]
        serial: u32,
    }
    let error = assigned::<Badge>("it { Badge: {7} }").unwrap_err().to_string();
    assert!(error.contains("`serial` of Badge is read-only"), "{error}");
}

#[cfg(feature = "glam")]
#[test]
fn scripts_compute_with_glam_vectors() {
    #[derive(Component, Reflect)]
    struct Pose {
        at: glam::Vec3A,
        turn: glam::Quat,
        skew: glam::Mat2,
    }
    let code = "it { Pose: {at: {1, 2, 3}} }\nconst at = it[Pose].at\n\
        it { Pose: {at: at * 2 + at, skew: {y_axis: {5, 6}}} }";
    assert_eq!(
        assigned::<Pose>(code).unwrap(),
        r#"{"at":{"x":3,"y":6,"z":9},"turn":{"x":0,"y":0,"z":0,"w":1},"skew":{"x_axis":{"x":1,"y":0},"y_axis":{"x":5,"y":6}}}"#
    );
}

#[cfg(feature = "mint")]
#[test]
fn mint_quaternions_are_flat_and_matrices_go_by_column() {
    let turn = mint::Quaternion::from([1, 2, 3, 4]);
    let value = motes::Value::reflect((turn, mint::RowMatrix2::from([[1, 2], [3, 4]])));
    assert_eq!(
        json::value(&World::new(), value.as_ref()).unwrap(),
        r#"{"_0":{"x":1,"y":2,"z":3,"w":4},"_1":{"x":{"x":1,"y":3},"y":{"x":2,"y":4}}}"#
    );
}

#[cfg(feature = "serde")]
#[test]
fn reflected_values_come_back_from_text_and_binary_formats() {
    use serde::de::DeserializeSeed;
    #[derive(Reflect)]
    struct State {
        scout: Scout,
        orders: Vec<Order>,
        held: [motes::Id; 1],
        #[motes(serde)]
        foreign: HashMap<(u8, u8), std::ops::Range<f32>>,
    }
    let mut world = World::new();
    let ann = world.spawn(()).unwrap();
    let (stock, zones) = ([("ore".to_owned(), -2)].into(), [1, 3].into());
    let order = Some(Box::new(Order::Chase { who: ann, tries: Some(2) }));
    let value = motes::Value::reflect(State {
        scout: Scout { order, range: None, friend: Some(ann), stock, zones, serial: 9 },
        orders: vec![Order::Idle, Order::Wait(0.1)],
        held: [motes::Id::pair(ann, ann).auto_override()],
        foreign: [((1, 2), 0.1..f32::INFINITY)].into(),
    });
    let (text, bytes) =
        (serde_json::to_string(&value).unwrap(), postcard::to_allocvec(&value).unwrap());
    assert!(text.contains(r#""orders":["Idle",{"Wait":0.1}]"#) && text.contains("inf"), "{text}");
    let from_bytes = |bytes| value.ty().deserialize(&mut postcard::Deserializer::from_bytes(bytes));
    let from_text = value.ty().deserialize(&mut serde_json::Deserializer::from_str(&text));
    for copy in [from_text.unwrap(), from_bytes(&bytes).unwrap()] {
        assert_eq!(copy.as_ref().equals(value.as_ref()), Some(true));
    }
    assert!((0..bytes.len()).all(|len| from_bytes(&bytes[..len]).is_err()));
    assert!(serde_json::from_str::<Entity>(&u64::MAX.to_string()).is_err());
}
