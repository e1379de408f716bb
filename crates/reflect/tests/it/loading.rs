use crate::common::*;
use motes_core::{Entity, Id, Primitive, Result, World, builtin};
use motes_reflect::json::{self, load_world};

fn results(records: &str) -> String {
    format!(r#"{{"results": [{records}]}}"#)
}

#[test]
fn a_type_that_both_worlds_declare_is_the_same_one() -> Result<()> {
    let [mut a, mut b] = [World::new(), World::new()];
    let size = || structure("Size", &[("w", Primitive::F32.ty())]);
    declare(&mut a, size())?;
    let own = declare(&mut b, size())?;
    load_world(&mut a, &results(r#"{"name": "e", "components": {"Size": {"w": 3}}}"#))?;
    load_world(&mut b, &dump(&a))?;
    assert_eq!(
        (b.type_of(id(&b, "Size")), get(&b, "e", "Size").as_str()),
        (Some(&own), r#"{"w":3}"#)
    );
    Ok(())
}

#[test]
fn references_follow_unnamed_entities_and_never_hit_strangers() -> Result<()> {
    let mut world = World::new();
    let stranger = root(&mut world, "stranger").index();
    let text = results(&format!(
        r##"{{"name": "a", "components": {{"entity": "#900"}}}},
            {{"name": "b", "components": {{"entity": "#{stranger}"}}}},
            {{"name": "#900", "id": 900, "components": {{"f32": 7}}}},
            {{"name": "#5", "id": 901}}"##
    ));
    load_world(&mut world, &text)?;
    let target = |name| *world.get::<Entity>(id(&world, name).first()).unwrap();
    assert_eq!((world.get::<f32>(target("a")), target("b")), (Some(&7.0), Entity::NULL));
    assert!(world.child(Entity::NULL, "#5").is_some());
    Ok(())
}

#[test]
fn an_instance_gets_just_the_children_that_the_document_lists() -> Result<()> {
    let mut source = World::new();
    let [ship, base] = ["ship", "Base"].map(|name| root(&mut source, name));
    source.add(base, builtin::PREFAB)?;
    ["mast", "", "flag"].into_iter().for_each(|name| _ = spawn(&mut source, base, name));
    source.add(ship, Id::pair(builtin::IS_A, base))?;
    source.despawn(id(&source, "ship.flag").first())?;

    let mut with_base = World::new();
    load_world(
        &mut with_base,
        &results(r#"{"name": "Base", "tags": ["Prefab"]}, {"parent": "Base", "name": "flag"}"#),
    )?;
    for mut world in [World::new(), with_base] {
        load_world(&mut world, &dump(&source))?;
        let names: Vec<_> =
            world.children(id(&world, "ship").first()).map(|e| world.name(e)).collect();
        assert_eq!(names, [Some("mast"), None]);
    }
    Ok(())
}

#[test]
fn a_refused_document_changes_nothing() -> Result<()> {
    let mut world = World::new();
    world.component::<Position>()?;
    let start = r#"{"name": "On", "tags": ["Exclusive"]}, {"name": "desk"},
        {"name": "old", "pairs": {"On": "desk"}, "components": {"Position": {"x": 1}}}"#;
    load_world(&mut world, &results(start))?;
    let before = dump(&world);
    let good = r#"{"name": "new"},
        {"name": "old", "tags": ["desk"], "pairs": {"On": "new"}, "components": {"Position": {"x": 2}, "u8": 1}}"#;
    for (bad, message) in [
        (
            r#"{"name": "e", "components": {"Position": {"x": "far"}}}"#,
            r#"e: Position: f32 can't hold "far""#,
        ),
        (r#"{"name": "e", "components": {"Position": {"z": 1}}}"#, "no member `z`"),
        (r#"{"name": "e", "components": {"desk": {}}}"#, "is a tag"),
        (
            r#"{"parent": "p", "name": "e", "tags": ["Nothing"]}"#,
            r#"p.e: there is no entity "Nothing""#,
        ),
        (r##"{"name": "e", "pairs": {"On": "#77"}}"##, "#77"),
        (r#"{"name": 5}"#, "line"),
        (r#"{"parent": "a..b", "name": "e"}"#, "empty name"),
        (
            r#"{"name": "T", "components": {"flecs.meta.type": {}, "flecs.meta.vector": {"type": "T"}}}"#,
            "contain themselves",
        ),
        // These are for the world to refuse.
        (
            r#"{"name": "desk", "tags": ["OneOf"]}, {"name": "e", "tags": ["desk"], "pairs": {"desk": "e"}}"#,
            "desk",
        ),
        (r#"{"name": "a", "pairs": {"IsA": "b"}}, {"name": "b", "pairs": {"IsA": "a"}}"#, "cycle"),
        (r##"{"parent": "#2", "name": "#1"}, {"parent": "#1", "name": "#2"}"##, "cycle"),
        (r#"{"name": "R", "tags": ["OneOf"]}, {"name": "e", "pairs": {"R": "desk"}}"#, "desk"),
    ] {
        refused(load_world(&mut world, &results(&format!("{good}, {bad}"))), message);
        assert_eq!(dump(&world), before, "{bad}");
    }
    refused(load_world(&mut world, "{}"), "results");
    Ok(())
}

#[test]
fn a_deep_hierarchy_needs_no_deep_stack() -> Result<()> {
    let link = |n| format!(r##"{{"parent": "#{n}", "name": "#{}"}}"##, n + 1);
    let (mut world, chain) = (World::new(), (0..2000).map(link).collect::<Vec<_>>());
    load_world(&mut world, &results(&chain.join(",")))?;
    let written: serde_json::Value =
        serde_json::from_str(&json::world(&world, &Default::default())?).unwrap();
    assert_eq!(written["results"][1999]["parent"], written["results"][1998]["name"]);
    Ok(())
}

#[test]
fn numbers_load_alike_however_they_are_spaced() {
    #[derive(motes_core::Component, motes_core::Reflect)]
    struct Dial {
        level: f32,
        count: u8,
    }
    let load = |value: &str| {
        let mut world = World::new();
        world.component::<Dial>().unwrap();
        let document = format!(r#"{{"results":[{{"name":"a","components":{{"Dial":{value}}}}}]}}"#);
        json::load_world(&mut world, &document).map(|()| crate::common::get(&world, "a", "Dial"))
    };
    let numbers = ["7", "-0", "0.1", "2.5E0", "1e-7", "256", "16777217", "1e39", "true", r#""3""#];
    for (level, count) in numbers.iter().flat_map(|a| [(a, &"1"), (&"1", a)]) {
        let tight = format!(r#"{{"level":{level},"count":{count}}}"#);
        assert_eq!(load(&tight), load(&tight.replace(':', ": ")), "{tight}");
    }
    assert_eq!(load(r#"{"level":0.1,"count":7}"#).unwrap(), r#"{"level":0.1,"count":7}"#);
    assert!(load(r#"{"level":0,"count":7,"more":1}"#).is_err());
}

#[test]
fn an_entity_of_the_last_generation_is_found_like_any_other() -> Result<()> {
    let mut world = World::new();
    let last = Entity::from_bits(((1 << 30) - 1) << 32 | 2);
    world.spawn_with(&motes_core::Spawn::new().claim(last).name("old"), ())?;
    load_world(&mut world, &results(r#"{"name": "old", "tags": ["New"]}, {"name": "New"}"#))?;
    assert!(world.has(last, id(&world, "New")));
    Ok(())
}
