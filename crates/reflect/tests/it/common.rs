use motes_core::{
    Component, Constant, Entity, Id, Member, Primitive, Reflect, Result, Spawn, StructBuilder,
    Type, World,
};
use motes_reflect::{define, json, lookup_id};

/// A place.
#[derive(Component, Reflect, Debug, PartialEq)]
pub(crate) struct Position {
    /// East.
    pub(crate) x: f32,
    pub(crate) y: f32,
}

#[derive(Component, Reflect, Debug, PartialEq)]
pub(crate) enum Mood {
    Calm,
    Wary,
    Angry,
}

#[derive(Component, Reflect)]
#[motes(bitmask(Radar = 1, Shield = 2, Laser = 4, Both = 3))]
pub(crate) struct Gear(pub(crate) u32);

#[derive(Component, Reflect)]
pub(crate) struct Route {
    pub(crate) from: Position,
    pub(crate) tolls: [u8; 3],
    pub(crate) stops: Vec<Position>,
    pub(crate) guard: Entity,
    pub(crate) mood: Mood,
}

#[derive(Component, Reflect, Default)]
pub(crate) struct Tree {
    pub(crate) branches: Vec<Tree>,
}

pub(crate) fn spawn(world: &mut World, parent: Entity, name: &str) -> Entity {
    world.spawn_with(&Spawn::new().parent(parent).name(name), ()).unwrap()
}

pub(crate) fn root(world: &mut World, name: &str) -> Entity {
    spawn(world, Entity::NULL, name)
}

pub(crate) fn structure(name: &str, members: &[(&str, &Type)]) -> Type {
    let mut builder = StructBuilder::new(name);
    members.iter().for_each(|&(name, ty)| builder.member(Member::new(name, ty.clone())).unwrap());
    builder.build().unwrap()
}

pub(crate) fn enumeration(name: &str, underlying: Primitive, constants: &[(&str, i128)]) -> Type {
    let constants = constants.iter().map(|&(name, value)| Constant::new(name, value));
    Type::enumeration(name, underlying, constants.collect()).unwrap()
}

/// Defines a type at the root, as a script would.
pub(crate) fn declare(world: &mut World, ty: Type) -> Result<Type> {
    let entity = match world.lookup(ty.name()) {
        Some(entity) => entity,
        None => world.spawn_with(&Spawn::new().name(ty.name()).definition(), ())?,
    };
    define(world, entity, ty)
}

pub(crate) fn id(world: &World, text: &str) -> Id {
    lookup_id(world, text).unwrap()
}

/// The JSON of a component, with both given by path.
pub(crate) fn get(world: &World, entity: &str, component: &str) -> String {
    let value = motes_reflect::get(world, id(world, entity).first(), id(world, component));
    json::value(world, value.unwrap().expect(component).as_ref()).unwrap()
}

pub(crate) fn dump(world: &World) -> String {
    json::world(world, &Default::default()).unwrap()
}

#[track_caller]
pub(crate) fn refused<T: std::fmt::Debug>(result: Result<T>, expected: &str) {
    let message = result.expect_err(expected).to_string();
    assert!(message.contains(expected), "expected {expected:?} in: {message}");
}
