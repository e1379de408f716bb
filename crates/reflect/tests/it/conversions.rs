use crate::common::*;
use motes_core::{Entity, Id, Primitive, Reflect, Result, StructBuilder, Text, Type, Value, World};
use motes_reflect::{carry_over, convert, expression, json, part, part_mut, text};

fn to<T: Reflect>(world: &World, value: impl Reflect) -> Result<T> {
    Ok(convert(world, Value::reflect(value).as_ref(), &Type::of::<T>())?.downcast().unwrap())
}

#[test]
fn numbers_lose_fractions_but_never_wrap() -> Result<()> {
    let world = &World::new();
    assert_eq!(
        (to::<i8>(world, -2.9)?, to::<u8>(world, true)?, to::<f32>(world, 3_u64)?),
        (-2, 1, 3.0)
    );
    assert_eq!((to::<bool>(world, 0.5)?, to::<bool>(world, Entity::NULL)?), (true, false));
    refused(to::<u8>(world, 300), "u8 can't hold 300");
    refused(to::<u64>(world, -1), "can't hold -1");
    refused(to::<i64>(world, f64::NAN), "can't hold NaN");
    refused(to::<i64>(world, 1e19), "can't hold");
    Ok(())
}

#[test]
fn constants_chars_and_handles_convert_with_integers() -> Result<()> {
    let world = &World::new();
    assert_eq!((to::<Mood>(world, 2)?, to::<u8>(world, Mood::Wary)?), (Mood::Angry, 1));
    assert_eq!((to::<char>(world, 97)?, to::<i32>(world, 'a')?), ('a', 97));
    assert_eq!((to::<Entity>(world, 0)?, to::<Id>(world, 0)?), (Entity::NULL, Id::NULL));
    refused(to::<Mood>(world, 3), "Mood can't hold 3");
    refused(to::<Mood>(world, Gear(1)), "Gear does not convert to Mood");
    refused(to::<Entity>(world, 5), "entity can't hold 5");
    Ok(())
}

#[test]
fn strings_are_parsed_and_printed() -> Result<()> {
    let mut world = World::new();
    let tug = root(&mut world, "tug");
    let (world, s) = (&world, Text::from);
    assert_eq!((to::<i32>(world, s("-12"))?, to::<f64>(world, s("2e3"))?), (-12, 2000.0));
    assert_eq!(
        (to::<Mood>(world, s("Wary"))?, to::<Gear>(world, s("Laser | Radar"))?.0),
        (Mood::Wary, 5)
    );
    assert_eq!(
        (to::<Entity>(world, s("tug"))?, to::<Id>(world, s("(tug, tug)"))?),
        (tug, Id::pair(tug, tug))
    );
    refused(to::<char>(world, s("ab")), "can't hold \"ab\"");
    refused(to::<Mood>(world, s("Sad")), "no constant \"Sad\" (it has Calm, Wary, Angry)");
    refused(to::<Entity>(world, s("barge")), "no entity \"barge\"");

    let printed =
        [to::<String>(world, 2.5)?, to(world, tug)?, to(world, Gear(13))?, to(world, s("a"))?];
    assert_eq!(printed, ["2.500000", "tug", "Radar|Laser|8", "a"]);
    refused(text(world, Value::new(Tree::default()).as_ref()), "Tree does not convert");
    Ok(())
}

#[test]
fn a_struct_converts_only_to_its_base() -> Result<()> {
    let (world, float) = (&World::new(), Primitive::F32.ty());
    let derived = StructBuilder::extending("Derived", &Type::of::<Position>())?.build()?;
    let value = json::parse(world, &derived, r#"{"y": 2}"#)?;
    let base = convert(world, value.as_ref(), &Type::of::<Position>())?;
    assert_eq!(base.as_ref().downcast(), Some(&Position { x: 0.0, y: 2.0 }));
    refused(convert(world, base.as_ref(), &derived), "does not convert");
    refused(
        convert(world, base.as_ref(), &structure("Twin", &[("x", float), ("y", float)])),
        "to Twin",
    );
    assert_eq!(to::<Vec<u8>>(world, [1.5, 2.0])?, [1, 2]);
    refused(to::<[u8; 3]>(world, vec![1]), "has 3 elements, not 1");
    Ok(())
}

#[test]
fn a_changed_type_keeps_what_still_fits() -> Result<()> {
    let world = &World::new();
    let old = r#"{"from": {"x": 1.5, "y": 300}, "tolls": [1, 2, 3], "mood": "Angry"}"#;
    let old = json::parse(world, &Type::of::<Route>(), old)?;
    let byte = Primitive::U8.ty();
    let from = structure("Cell", &[("y", byte), ("x", byte), ("z", byte)]);
    let mood = enumeration("Mood", Primitive::U8, &[("Calm", 0), ("Angry", 1)]);
    let new = structure(
        "Route",
        &[("mood", &mood), ("from", &from), ("tolls", &Type::inline_array(byte, 2)?)],
    );
    let carried = expression(world, carry_over(world, old.as_ref(), &new)?.as_ref())?;
    assert_eq!(carried, "{mood: Angry, from: {y: 0, x: 1, z: 0}, tolls: [1, 2]}");
    Ok(())
}

#[test]
fn a_path_reaches_members_elements_and_keys() -> Result<()> {
    let map = Type::map("Routes", &Type::of::<Mood>(), &Type::of::<Route>())?;
    let mut value = json::parse(&World::new(), &map, r#"{"Wary": {"stops": [{}, {"x": 4}]}}"#)?;
    assert_eq!(part(value.as_ref(), "[Wary].stops[1].x")?.downcast(), Some(&4.0_f32));
    part_mut(value.as_mut(), "[Wary].tolls[2]")?.replace(Value::new(9_u8))?;
    assert_eq!(part(value.as_ref(), "[Wary].tolls")?.downcast(), Some(&[0_u8, 0, 9]));

    refused(part_mut(value.as_mut(), "[Calm].tolls"), "no key");
    refused(part(value.as_ref(), "[Wary].stops[2]"), "no element 2 (it has 2)");
    refused(part(value.as_ref(), "[Wary].from.z"), "no member `z` (it has x, y)");
    for malformed in ["[Wary", "[Wary]from", "[Wary].", "[Wary].tolls[-1]", "[Wary]..from"] {
        refused(part(value.as_ref(), malformed), "is not a path");
    }
    assert_eq!(value.as_ref().len(), 1);
    Ok(())
}
