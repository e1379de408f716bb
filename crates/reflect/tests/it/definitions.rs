use crate::common::*;
use motes_core::{Component, Member, Primitive, Reflect, Result, StructBuilder, Type, World};
use motes_reflect::doc::{self, Doc};
use motes_reflect::{import, json, type_code, type_entity, vector_of};

fn size(members: &[&str]) -> Type {
    structure("Size", &members.iter().map(|&name| (name, Primitive::F32.ty())).collect::<Vec<_>>())
}

#[test]
fn rust_types_are_described_whether_they_come_before_or_after_the_import() -> Result<()> {
    let mut world = World::new();
    world.component::<Position>()?;
    import(&mut world)?;
    world.component::<Route>()?;
    world.component::<Tree>()?;
    let before = dump(&world);
    import(&mut world)?;
    assert_eq!(dump(&world), before);

    assert_eq!(get(&world, "Position", "type"), r#"{"kind":"StructType"}"#);
    assert_eq!(
        get(&world, "Position.y", "member"),
        r##"{"type":"flecs.meta.f32","count":0,"unit":"#0","offset":4}"##
    );
    assert!(
        get(&world, "Route.tolls", "member").starts_with(r#"{"type":"flecs.meta.u8","count":3"#)
    );
    assert_eq!(get(&world, "Mood.Angry", "(constant,i32)"), "2");
    assert_eq!(get(&world, "flecs.meta.Vec<Tree>", "vector"), r#"{"type":"Tree"}"#);
    let [position, x] = ["Position", "Position.x"].map(|path| id(&world, path).first());
    assert_eq!(
        [position, x].map(|e| doc::get(&world, e, Doc::Brief)),
        [Some("A place."), Some("East.")]
    );
    assert!(x.is_local());
    Ok(())
}

#[test]
fn importing_and_defining_leave_the_simulation_s_handles_alone() -> Result<()> {
    let (mut plain, mut inspected) = (World::new(), World::new());
    motes_reflect::units::import(&mut inspected)?;
    inspected.component::<Route>()?;
    declare(&mut inspected, size(&["w"]))?;
    assert_eq!(root(&mut plain, "a"), root(&mut inspected, "a"));
    Ok(())
}

#[test]
fn restoring_an_older_snapshot_keeps_the_descriptions() -> Result<()> {
    let mut world = World::new();
    let snapshot = world.snapshot()?;
    motes_reflect::units::import(&mut world)?;
    world.component::<Route>()?;
    let mut options = json::WorldOptions::default();
    (options.modules, options.builtin) = (true, true);
    let before = json::world(&world, &options)?;
    world.restore(&snapshot)?;
    assert!(json::world(&world, &options)? == before);
    Ok(())
}

#[test]
fn a_member_that_is_a_component_is_registered_with_its_traits() -> Result<()> {
    #[derive(Component, Reflect)]
    #[motes(traits(Inherit))]
    struct Inner(u8);
    #[derive(Component, Reflect)]
    struct Outer(Inner, u8);

    let mut world = World::new();
    import(&mut world)?;
    world.component::<Outer>()?;
    let inner = id(&world, "Inner").first();
    assert!(world.has(inner, id(&world, "(OnInstantiate,Inherit)")));
    assert_eq!(world.component::<Inner>()?, inner);
    Ok(())
}

#[test]
fn an_enum_is_an_exclusive_relationship_to_its_constants() -> Result<()> {
    let mut world = World::new();
    let e = root(&mut world, "e");
    let calm = motes_reflect::constant_pair(&mut world, Mood::Calm)?;
    let angry = motes_reflect::constant_pair(&mut world, Mood::Angry)?;
    assert_eq!(angry, id(&world, "(Mood,Mood.Angry)"));
    world.add(e, calm)?;
    world.add(e, angry)?;
    assert!(!world.has(e, calm) && world.type_of(angry).is_none());
    assert_eq!(motes_reflect::constant_of(&world, e), Some(Mood::Angry));
    assert!(world.add(e, id(&world, "(Mood,e)")).is_err());
    Ok(())
}

#[test]
fn the_same_definition_again_changes_nothing() -> Result<()> {
    let mut world = World::new();
    let first = declare(&mut world, size(&["w", "h"]))?;
    let (e, size_id) = (root(&mut world, "e"), id(&world, "Size"));
    json::assign(&mut world, e, size_id, r#"{"h": 2}"#)?;
    let before = dump(&world);
    assert_eq!(declare(&mut world, size(&["w", "h"]))?, first);
    refused(declare(&mut world, size(&["h", "w"])), "Size");
    assert_eq!(dump(&world), before);
    Ok(())
}

#[test]
fn an_unused_type_can_be_replaced() -> Result<()> {
    let mut world = World::new();
    let old = declare(&mut world, size(&["w", "h"]))?;
    let kept = world.lookup("Size.h");
    refused(declare(&mut world, structure("Size", &[("inner", &old)])), "can't contain itself");
    declare(&mut world, size(&["h", "d"]))?;
    assert_eq!((world.lookup("Size.w"), world.lookup("Size.h")), (None, kept));
    assert!(get(&world, "Size.d", "member").ends_with(r#""offset":4}"#));
    declare(&mut world, enumeration("Size", Primitive::U8, &[("Small", 0)]))?;
    assert!(!world.has(id(&world, "Size").first(), id(&world, "struct")));
    Ok(())
}

#[test]
fn declaring_a_rust_type_matches_members_by_name_and_type() -> Result<()> {
    #[derive(Component, Reflect)]
    struct Ship {
        crew: u8,
        name: String,
        depths: Vec<f64>,
    }
    let mut world = World::new();
    world.component::<Ship>()?;
    let depths = Type::vector("Depths", Primitive::F64.ty())?;
    let [name, depths, crew] =
        [("name", Primitive::String.ty()), ("depths", &depths), ("crew", Primitive::U8.ty())];
    let mut again = |members: &[_]| declare(&mut world, structure("Ship", members));
    assert_eq!(again(&[name, depths, crew])?, Ship::descriptor());
    refused(again(&[name, depths]), "Ship is a Rust type, and also has the member `crew`");
    refused(again(&[name, depths, ("crew", Primitive::I8.ty())]), "`crew` is u8, not i8");
    refused(again(&[name, depths, crew, ("age", crew.1)]), "has no member `age`");
    Ok(())
}

#[test]
fn vector_types_are_made_once_and_never_share_a_path() -> Result<()> {
    let mut world = World::new();
    import(&mut world)?;
    let numbers = vector_of(&world, Primitive::I64.ty())?;
    assert_eq!(
        (numbers.name(), &numbers),
        ("flecs.script.typecache.vector<i64>", &vector_of(&world, Primitive::I64.ty())?)
    );
    let [a, b] = ["a.Size", "b.Size"].map(|name| vector_of(&world, &structure(name, &[])).unwrap());
    assert_ne!(type_entity(&mut world, &a)?, type_entity(&mut world, &b)?);
    Ok(())
}

#[test]
fn a_type_is_written_after_those_it_depends_on() -> Result<()> {
    let mut world = World::new();
    let gear = enumeration("nav.deck.Gear", Primitive::I8, &[("Astern", -1), ("Stop", 0)]);
    let mut leg = StructBuilder::extending("Leg", &Type::of::<Position>())?;
    let gears = Member::new("gears", Type::inline_array(&gear, 2)?);
    leg.member(gears.with_unit("flecs.units.Bel"))?;
    leg.member(Member::new("stock", Type::map("Stock", &gear, &Type::of::<String>())?))?;
    let leg = declare(&mut world, leg.build()?)?;
    let expected = "\
struct Position(x: f32, y: f32)
nav {
  deck {
    enum Gear(Astern: -1, Stop: 0, {underlying_type: i8})
  }
}
map Stock(key_type: nav.deck.Gear, type: string)
struct Leg : Position(gears: {nav.deck.Gear, count: 2, unit: flecs.units.Bel}, stock: Stock)
";
    assert_eq!(type_code(&world, &leg)?, expected);
    assert!(world.has(id(&world, "Leg").first(), id(&world, "(IsA,Position)")));
    assert_eq!(world.children(id(&world, "Leg").first()).count(), 2);
    refused(type_code(&world, Primitive::F32.ty()), "is a primitive");
    refused(type_code(&world, &Type::of::<Tree>()), "contains itself");
    Ok(())
}

#[test]
fn docs_are_set_and_removed_one_by_one() -> Result<()> {
    let mut world = World::new();
    let e = root(&mut world, "e");
    assert_eq!(doc::get(&world, e, Doc::Link), None);
    Doc::ALL.iter().try_for_each(|&piece| doc::set(&mut world, e, piece, piece.annotation()))?;
    doc::set(&mut world, e, Doc::Link, None)?;
    let found: Vec<_> =
        Doc::ALL.iter().map(|&piece| doc::get(&world, e, piece).unwrap_or("-")).collect();
    assert_eq!(found, ["name", "brief", "detail", "-", "color", "uuid"]);
    assert_eq!(get(&world, "e", "(flecs.doc.Description,flecs.core.Name)"), r#"{"value":"name"}"#);
    Ok(())
}

#[test]
fn the_deepest_type_is_defined_written_and_loaded() -> Result<()> {
    let nest = |ty: Type, depth| structure(&format!("T{depth}"), &[("inner", &ty)]);
    let deepest = (0..Type::MAX_DEPTH).fold(Type::of::<u8>(), nest);
    let (mut world, mut copy) = (World::new(), World::new());
    let (ty, e) = (declare(&mut world, deepest)?, root(&mut world, "e"));
    world.add(e, id(&world, ty.name()))?;
    assert_eq!(type_code(&world, &ty)?.lines().count(), Type::MAX_DEPTH);
    json::load_world(&mut copy, &dump(&world))?;
    assert_eq!(get(&copy, "e", ty.name()), get(&world, "e", ty.name()));
    Ok(())
}
