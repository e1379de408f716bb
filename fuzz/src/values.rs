//! JSON and C descriptors.

use crate::checks::{encoding_for, is_json, survives_saving};
use crate::game;
use motes_core::{Primitive, Type, Value, World};
use motes_reflect::json;
use std::alloc::Layout;

thread_local!(static GAME: World = game::new());

/// The primitives, and the game's own types.
pub(crate) fn types(world: &World) -> Vec<Type> {
    let declared = ["Position", "Color", "Gear", "Crew", "Mind", "Note"]
        .map(|name| world.type_of(world.lookup(name).unwrap()).unwrap());
    Primitive::ALL.map(Primitive::ty).into_iter().chain(declared).cloned().collect()
}

/// A byte that chooses a type, and a value of it.
pub fn json_value(input: &[u8]) {
    let Some((&choice, text)) = input.split_first() else { return };
    let text = String::from_utf8_lossy(text);
    GAME.with(|world| {
        let types = types(world);
        let ty = &types[usize::from(choice) % types.len()];
        let write = |value: &Value| json::value(world, value.as_ref());
        let mut value = Value::default_of(ty).unwrap();
        let before = write(&value);
        if json::patch(world, value.as_mut(), &text).is_err() {
            return assert_eq!(write(&value), before, "a refused patch changes the value");
        }
        let Ok(written) = write(&value) else { return };
        is_json(written.as_bytes());
        let read = json::parse(world, ty, &written).expect("what was written can be read");
        assert_eq!(write(&read).unwrap(), written, "a value reads as another");
    });
}

fn dump(world: &World) -> Option<String> {
    json::world(world, &Default::default()).ok()
}

/// A world's JSON, to add to a small world.
pub fn json_world(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    if serde_json::from_slice::<&serde_json::value::RawValue>(input).is_err() {
        thread_local!(static SPARE: std::cell::RefCell<World> = World::new().into());
        return SPARE.with_borrow_mut(|world| _ = json::load_world(world, &text));
    }
    let mut world = World::new();
    let first = r#"{"results":[{"name":"Docked"},{"name":"port"},
        {"parent":"port","name":"tug","tags":["Docked"]}]}"#;
    json::load_world(&mut world, first).unwrap();
    world.component::<game::Mind>().unwrap();
    world.component::<game::Note>().unwrap();
    let before = dump(&world);
    match json::load_world(&mut world, &text) {
        Ok(()) => dump(&world).iter().for_each(|json| is_json(json.as_bytes())),
        Err(_) => assert_eq!(dump(&world), before, "a refused document changes the world"),
    }
    survives_saving(&mut world, encoding_for(input));
}

/// The fields of a struct, as C and as a binding's descriptor.
pub fn c_descriptor(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let named = |name: &str| {
        Primitive::ALL.into_iter().find(|it| it.name() == name).map(|it| it.ty().clone())
    };
    let layout = Layout::new::<[f32; 2]>();
    if let Ok(ty) = motes_reflect::c_struct("Fields", &text, layout, &named) {
        assert_eq!(ty.layout(), layout);
    }
    // A world is kept until a descriptor has changed it.
    thread_local!(static SPARE: std::cell::Cell<Option<World>> = const { std::cell::Cell::new(None) });
    let mut world = SPARE.take().unwrap_or_default();
    let Ok(entity) = motes_reflect::define_struct(&mut world, "Fields", &text) else {
        assert_eq!(world.lookup("Fields"), None, "a refused descriptor leaves its entity");
        return SPARE.set(Some(world));
    };
    assert_eq!(motes_reflect::define_struct(&mut world, "Fields", &text), Ok(entity));
    let ty = world.type_of(entity).unwrap();
    for member in ty.members() {
        let layout = member.ty().layout();
        assert!(member.offset().is_multiple_of(layout.align()), "a member is misaligned");
        assert!(member.offset() + layout.size() <= ty.layout().size(), "a member sticks out");
    }
    if ty.layout().size() <= 1024 {
        json::schema(&world, ty).iter().for_each(|json| is_json(json.as_bytes()));
        let holder = world.spawn(()).unwrap();
        world.add(holder, entity).unwrap();
        survives_saving(&mut world, encoding_for(input));
    }
}
