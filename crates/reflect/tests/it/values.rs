use crate::common::*;
use motes_core::{Component, Entity, Id, Primitive, Reflect, Result, Text, Type, Value, World};
use motes_reflect::meta::{MemberRanges, ValueRange};
use motes_reflect::{MAX_VALUE_DEPTH, NAME, expression, json, units};

fn written(world: &World, value: impl Reflect) -> String {
    json::value(world, Value::reflect(value).as_ref()).unwrap()
}

fn read<T: Reflect>(text: &str) -> Result<T> {
    Ok(json::parse(&World::new(), &Type::of::<T>(), text)?.downcast().unwrap())
}

#[test]
fn scalars_have_the_spellings_of_the_remote_api() -> Result<()> {
    let mut world = World::new();
    let (ore, gone) = (root(&mut world, "iron.ore"), root(&mut world, "gone"));
    world.despawn(gone)?;
    let world = &world;
    assert_eq!(
        written(world, (u32::MAX, 1_i64 << 31, 5_u64, i64::MIN)),
        r#"{"_0":4294967295,"_1":"2147483648","_2":5,"_3":"-9223372036854775808"}"#
    );
    assert_eq!(
        written(world, [10.0, 0.1, -0.0, f32::NAN, f32::NEG_INFINITY]),
        r#"[10,0.1,-0.0,"NaN","-Inf"]"#
    );
    assert_eq!(written(world, [Text::default(), "\"\x1b".into()]), r#"[null,"\"\u001b"]"#);
    assert_eq!(written(world, [ore, gone, Entity::NULL]), r##"["iron\\.ore","#0","#0"]"##);
    assert_eq!(
        written(world, [Id::NULL, NAME]),
        r##"["#0",["flecs.core.Identifier","flecs.core.Name"]]"##
    );
    assert_eq!(written(world, [Gear(0), Gear(7)]), r#"[0,"Radar|Shield|Laser"]"#);
    assert_eq!(json::tagged_value(world, Value::new(30_i64).as_ref())?, r#"{"i64":30}"#);
    assert_eq!(json::tagged_value(world, Value::new(Mood::Wary).as_ref())?, r#"{"Mood":"Wary"}"#);
    Ok(())
}

#[test]
fn floats_are_read_in_any_notation_and_come_back_bit_for_bit() -> Result<()> {
    assert_eq!(
        read::<Vec<f64>>("\u{feff}[2.5E0,\r\n1e-7, -4.0e+3, \"Inf\"]")?,
        [2.5, 1e-7, -4e3, f64::INFINITY]
    );
    let world = &World::new();
    assert_eq!(read::<f64>(&written(world, 1.234e-12))?, 1.234e-12);
    // Rounded to an `f64` first, its digits would give its neighbour.
    let awkward: f32 = "7.038531e-26".parse().unwrap();
    assert_eq!(read::<f32>(&written(world, awkward))?, awkward);
    Ok(())
}

#[test]
fn assignment_is_a_patch() -> Result<()> {
    let mut world = World::new();
    let (route, e) = (world.component::<Route>()?, root(&mut world, "e"));
    json::assign(
        &mut world,
        e,
        route,
        r#"{"from": {"y": 2}, "tolls": [1, 2, 3], "stops": [{"x": 1}, {}]}"#,
    )?;
    json::assign(
        &mut world,
        e,
        route,
        r#"{"from.x": "9", "tolls": [7], "tolls[2]": 70, "stops": [{"y": 5}], "odd": [1], "guard": "e"}"#,
    )?;
    let expected = r#"{"from":{"x":9,"y":2},"tolls":[7,2,70],"stops":[{"x":1,"y":5}],"guard":"e","mood":"Calm"}"#;
    assert_eq!(get(&world, "e", "Route"), expected);

    for (bad, message) in [
        (r#"{"from.x": 1, "tolls": [300]}"#, "u8 can't hold 300 at line 1"),
        (r#"{"from": {"x": null}}"#, "f32 can't hold null"),
        (r#"{"tolls": [1, 2, 3, 4]}"#, "no element 3"),
        (r#"{"tolls[3]": 1}"#, "no element 3"),
        (r#"{"mood": "Sad"}"#, "no constant"),
        (r#"{"guard": "nobody"}"#, "no entity \"nobody\""),
        (r#"{"from": [1, 2]}"#, "expected a value of Position"),
        (r#"{"from.x": 1} x"#, "trailing"),
        (r#"{"from.x": 1"#, "EOF"),
    ] {
        refused(json::assign(&mut world, e, route, bad), message);
        assert_eq!(get(&world, "e", "Route"), expected);
    }
    refused(json::assign(&mut world, e, e, "{}"), "e is a tag");
    Ok(())
}

#[test]
fn the_name_is_a_component() -> Result<()> {
    let mut world = World::new();
    let (crane, _) = (root(&mut world, "crane"), root(&mut world, "taken"));
    json::assign(&mut world, crane, NAME, r#"{"value": "hoist"}"#)?;
    refused(json::assign(&mut world, crane, NAME, r#"{"value": "taken"}"#), "taken");
    let name = motes_reflect::get(&world, crane, NAME)?.unwrap();
    assert_eq!(
        json::tagged_value(&world, name.as_ref())?,
        r#"{"EcsIdentifier":{"value":"hoist"}}"#
    );
    Ok(())
}

#[test]
fn deep_values_are_refused_both_ways() {
    let tree = (0..MAX_VALUE_DEPTH).fold(Tree::default(), |tree, _| Tree { branches: vec![tree] });
    let (world, tree) = (&World::new(), Value::new(tree));
    refused(json::value(world, tree.as_ref()), "nested more than");
    refused(expression(world, tree.as_ref()), "nested more than");
    refused(read::<Tree>(&r#"{"branches":["#.repeat(100_000)).map(drop), "recursion limit");
}

#[test]
fn expressions_escape_what_a_script_would_interpret() -> Result<()> {
    let mut world = World::new();
    let (plain, odd) = (root(&mut world, "tug"), root(&mut world, "old tug"));
    let value = Value::reflect((
        Text::from("{$a}\n\""),
        '\'',
        [plain, odd],
        Gear(5),
        vec![0.5, 3.0, f64::NAN],
    ));
    assert_eq!(
        expression(&world, value.as_ref())?,
        r#"{_0: "\{\$a\}\n\"", _1: '\'', _2: [tug, "old tug"], _3: Radar|Laser, _4: [0.5, 3, "NaN"]}"#
    );
    Ok(())
}

#[test]
fn schemas_show_kinds_units_and_ranges() -> Result<()> {
    #[derive(Component, Reflect)]
    struct Load {
        #[motes(unit = "flecs.units.Mass.KiloGrams")]
        mass: f32,
        litres: u8,
    }
    let mut world = World::new();
    motes_reflect::import(&mut world)?;
    let load = world.component::<Load>()?;
    let (litres, css) = (id(&world, "Load.litres").first(), id(&world, "flecs.units.Color.Rgb"));
    world.set(
        litres,
        MemberRanges { error: ValueRange { min: 10.0, max: 99.5 }, ..Default::default() },
    )?;
    world.add(load, css)?;
    assert_eq!(
        json::schema(&world, &Load::descriptor())?,
        concat!(
            r#"{"mass":["float",{"unit":"flecs.units.Mass.KiloGrams","symbol":"kg","quantity":"flecs.units.Mass"}],"#,
            r#""litres":["int",{"error_range":[10,99.5]}],"#,
            r#""@self":[{"unit":"flecs.units.Color.Rgb","quantity":"flecs.units.Color"}]}"#
        )
    );
    let map = Type::map("M", &Type::of::<Mood>(), &Type::of::<[Tree; 2]>())?;
    let expected =
        r#"["map",["enum","Calm","Wary","Angry"],["array",{"branches":["vector",null]},2]]"#;
    assert_eq!(json::schema(&world, &map)?, expected);
    Ok(())
}

#[test]
fn a_vast_schema_is_refused() {
    let double = |ty: Type, _| {
        let list = Type::vector("V", &ty).unwrap();
        structure("S", &[("a", &list), ("b", &list)])
    };
    refused(
        json::schema(&World::new(), &(0..30).fold(Primitive::U8.ty().clone(), double)),
        "is over",
    );
}

#[test]
fn units_derive_their_symbols() -> Result<()> {
    let mut world = World::new();
    units::import(&mut world)?;
    units::import(&mut world)?;
    for (unit, symbol) in [
        ("Speed.KiloMetersPerHour", "km/h"),
        ("Acceleration", "m/s/s"),
        ("Duration.MicroSeconds", "μs"),
        ("Data.GibiBytes", "GiB"),
        ("DeciBel", "dB"),
    ] {
        let found = get(&world, &format!("flecs.units.{unit}"), "unit");
        assert!(found.starts_with(&format!(r#"{{"symbol":"{symbol}""#)), "{found}");
    }
    assert_eq!(get(&world, "flecs.units.Data.Bytes", "primitive"), r#"{"kind":"U64"}"#);
    Ok(())
}
