use crate::common::*;
use motes_core::{Component, Id, Reflect, Result, World, builtin};
use motes_reflect::doc::{self, Doc};
use motes_reflect::json::{self, EntityOptions, WorldOptions};
use serde_json::{Value, json};

#[derive(Component, Reflect)]
#[motes(traits(Inherit), path = "ship.Mass")]
struct Mass {
    value: f32,
}

fn harbour() -> Result<World> {
    let mut world = World::new();
    world.component::<Position>()?;
    world.component::<Mass>()?;
    let text = r#"{"results": [
        {"name": "Docked"}, {"name": "Escorts"}, {"name": "Ore"},
        {"name": "Freighter", "tags": ["Prefab"], "components": {"ship.Mass": {"value": 900}}},
        {"parent": "fleet", "name": "tern", "pairs": {"Escorts": "fleet.heron"}},
        {"parent": "fleet", "name": "heron", "tags": ["Docked", "auto_override|(Position,Ore)"],
         "pairs": {"IsA": "Freighter", "Escorts": ["fleet.tern", "Ore"]},
         "components": {"(Position,Ore)": {"x": 40}}}]}"#;
    json::load_world(&mut world, text)?;
    Ok(world)
}

fn heron(world: &World, change: impl FnOnce(&mut EntityOptions)) -> Value {
    let mut options = EntityOptions::default();
    change(&mut options);
    let text = json::entity(world, id(world, "fleet.heron").first(), &options).unwrap();
    serde_json::from_str(&text).unwrap()
}

#[test]
fn an_entity_lists_its_tags_pairs_and_components() -> Result<()> {
    let expected = json!({
        "parent": "fleet", "name": "heron", "tags": ["Docked", "auto_override|(Position,Ore)"],
        "pairs": {"flecs.core.IsA": "Freighter", "Escorts": ["fleet.tern", "Ore"]},
        "components": {"(Position,Ore)": {"x": 40, "y": 0}},
    });
    assert_eq!(heron(&harbour()?, |_| ()), expected);
    Ok(())
}

#[test]
fn options_add_and_leave_out_parts() -> Result<()> {
    let mut world = harbour()?;
    let entity = id(&world, "fleet.heron").first();
    doc::set(&mut world, entity, Doc::Color, "#3377ff")?;
    let full = heron(&world, |o| {
        (o.entity_id, o.doc, o.inherited, o.builtin, o.type_info) = (true, true, true, true, true);
        o.refs = Some(builtin::WILDCARD);
    });
    assert_eq!(
        (&full["id"], &full["doc"]),
        (&json!(entity.index()), &json!({"label": "heron", "color": "#3377ff"}))
    );
    assert_eq!(
        full["inherited"],
        json!({"Freighter": {"components": {"ship.Mass": {"value": 900}}}})
    );
    assert_eq!(
        full["components"]["(flecs.core.Identifier,flecs.core.Name)"],
        json!({"value": "heron"})
    );
    assert_eq!(full["type_info"]["ship.Mass"], json!({"value": ["float"]}));
    assert_eq!(full["type_info"]["Position"]["y"], json!(["float"]));
    assert_eq!(full["refs"], json!({"Escorts": ["fleet.tern"]}));

    let short = heron(&world, |o| (o.values, o.full_paths) = (false, false));
    assert_eq!(short["components"], json!({"(Position,Ore)": null, "(Description,Color)": null}));
    assert_eq!(short["pairs"]["Escorts"][0], "tern");
    Ok(())
}

#[test]
fn a_world_leaves_modules_out_unless_asked() -> Result<()> {
    let mut world = harbour()?;
    world.add(id(&world, "fleet").first(), Id::of(builtin::MODULE))?;
    let has = |modules, builtin| {
        let mut options = WorldOptions::default();
        (options.modules, options.builtin) = (modules, builtin);
        let text = json::world(&world, &options).unwrap();
        serde_json::from_str::<Value>(&text).unwrap();
        ["Freighter", "heron", "ChildOf"].map(|name| text.contains(&format!(r#""name":"{name}""#)))
    };
    assert_eq!([has(false, false), has(false, true)], [[true, false, false]; 2]);
    assert_eq!([has(true, false), has(true, true)], [[true, true, false], [true; 3]]);
    Ok(())
}

#[test]
fn one_entity_s_json_can_be_given_to_another() -> Result<()> {
    let mut world = harbour()?;
    let (text, twin) = (heron(&world, |_| ()), root(&mut world, "twin"));
    json::load_entity(&mut world, twin, &text.to_string())?;
    let copy: Value =
        serde_json::from_str(&json::entity(&world, twin, &Default::default())?).unwrap();
    for key in ["tags", "pairs", "components"] {
        assert_eq!(copy[key], text[key]);
    }
    world.despawn(twin)?;
    refused(json::load_entity(&mut world, twin, "{}"), "not alive");
    refused(json::entity(&world, twin, &Default::default()), "not alive");
    Ok(())
}

#[test]
fn a_document_starts_paths_at_their_last_unnamed_entity() -> Result<()> {
    let mut world = World::new();
    let text = r##"{"results": [{"parent": "fleet", "name": "#9"},
        {"parent": "#9", "name": "mast"},
        {"parent": "#9.mast", "name": "lamp", "components": {"entity": "#9.mast"}}]}"##;
    json::load_world(&mut world, text)?;
    let ship = world.children(world.lookup("fleet").unwrap()).next().unwrap();
    let lamp = world.lookup_from(ship, "mast.lamp").unwrap();
    let expected = format!(r#"{{"parent":"{ship}.mast","name":"lamp""#);
    assert!(json::world(&world, &WorldOptions::default())?.contains(&expected));
    let alone = json::entity(&world, lamp, &EntityOptions::default())?;
    assert!(alone.starts_with(&expected) && alone.ends_with(&format!(r#":"{ship}.mast"}}}}"#)));
    Ok(())
}
