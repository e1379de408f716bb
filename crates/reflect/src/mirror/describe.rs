//! Describing each type on its entity.

use super::{type_entity, units};
use crate::description::{self, Description, Doc};
use crate::meta::{
    Array, Bitmask, ConstantTag, Constants, DataEnum, Enum, Map, MemberInfo, MemberRanges,
    NamedConstant, Opaque, Optional, PrimitiveInfo, Struct, StructMember, TypeInfo, TypeKind,
    Vector,
};
use motes_core::{
    Component, Constant, Entity, Id, Kind, Member, On, Primitive, Result, Scalar, Spawn, Type,
    Value, World, builtin,
};

/// The components that only the mirror writes.
fn components() -> [Type; 14] {
    [
        TypeInfo::descriptor(),
        PrimitiveInfo::descriptor(),
        Struct::descriptor(),
        MemberInfo::descriptor(),
        Enum::descriptor(),
        Bitmask::descriptor(),
        Constants::descriptor(),
        ConstantTag::descriptor(),
        Array::descriptor(),
        Vector::descriptor(),
        Map::descriptor(),
        Opaque::descriptor(),
        Optional::descriptor(),
        DataEnum::descriptor(),
    ]
}

/// The entities of the components that follow from descriptors.
pub(crate) fn mirrored_ids(world: &World) -> Vec<Entity> {
    components()
        .iter()
        .filter_map(|ty| world.entity_of_type(ty))
        .chain([builtin::COMPONENT])
        .collect()
}

pub(super) fn register(world: &mut World) -> Result<()> {
    world.component::<TypeInfo>()?;
    world.component::<PrimitiveInfo>()?;
    world.component::<Struct>()?;
    world.component::<MemberInfo>()?;
    world.component::<Enum>()?;
    world.component::<Bitmask>()?;
    world.component::<Constants>()?;
    world.component::<ConstantTag>()?;
    world.component::<Array>()?;
    world.component::<Vector>()?;
    world.component::<Opaque>()?;
    world.component::<Optional>()?;
    world.component::<DataEnum>()?;
    world.component::<Map>().map(drop)
}

/// The type that each entity's description is of.
#[derive(Default)]
struct Described(foldhash::HashMap<Entity, Type>);

/// Describes the types there are, and arranges for those to come.
pub(super) fn follow_types(world: &mut World) -> Result<()> {
    let observer = world.observer(On::Set, builtin::COMPONENT).on(On::Remove).including_hidden();
    let observer = observer.name("flecs.meta.DescribeTypes").run(|event| {
        let entity = event.entity();
        match event.kind() {
            On::Remove => _ = event.state_mut::<Described>().0.remove(&entity),
            _ => event.commands().run(move |world| describe(world, entity)),
        }
    })?;
    world.make_permanent(observer)?;
    world.owners(builtin::COMPONENT).into_iter().try_for_each(|entity| describe(world, entity))
}

fn definition_in(world: &mut World, parent: Entity, name: &str) -> Result<Entity> {
    match world.child(parent, name) {
        Some(child) => Ok(child),
        None => world.spawn_with(&Spawn::new().parent(parent).name(name).definition(), ()),
    }
}

/// The types that the description of a type refers to.
pub(super) fn mentioned(ty: &Type) -> Vec<&Type> {
    match ty.kind() {
        Kind::Struct { members, base } => {
            members.iter().map(|m| counted(m).0).chain(base).collect()
        }
        Kind::Array { element, .. } | Kind::Vector { element } => vec![element],
        Kind::Map { key, value } => vec![key, value],
        Kind::Option { content } | Kind::Opaque { repr: content } => vec![content],
        Kind::DataEnum { variants } => {
            variants.iter().flat_map(|variant| variant.members()).map(|m| counted(m).0).collect()
        }
        _ => Vec::new(),
    }
}

/// A member's `type` and `count`.
fn counted(member: &Member) -> (&Type, usize) {
    member.inline_array().unwrap_or((member.ty(), 0))
}

/// Gives an entity a type, in place of any it had.
pub(super) fn redefine(world: &mut World, entity: Entity, ty: &Type) -> Result<()> {
    world.define_type(entity, ty.clone())?;
    describe(world, entity)
}

fn part_names(ty: &Type) -> Vec<&str> {
    match ty.kind() {
        Kind::Enum { constants, .. } | Kind::Bitmask { constants, .. } => {
            constants.iter().map(Constant::name).collect()
        }
        _ => own_members(ty).iter().map(Member::name).collect(),
    }
}

/// The members that a struct does not have from its base.
pub(crate) fn own_members(ty: &Type) -> &[Member] {
    &ty.members()[ty.base().map_or(0, |base| base.members().len())..]
}

/// Removes the description of `old`. Children that `new` has too keep their handles and their docs.
fn erase(world: &mut World, entity: Entity, old: &Type, new: &Type) -> Result<()> {
    let mut mirrored = mirrored_ids(world);
    mirrored.retain(|&id| id != builtin::COMPONENT);
    let kept: std::collections::HashSet<_> = part_names(new).into_iter().collect();
    let mut holders = vec![entity];
    for name in part_names(old) {
        match world.child(entity, name) {
            Some(child) if kept.contains(name) => holders.push(child),
            Some(child) => world.despawn(child)?,
            None => {}
        }
    }
    for holder in holders {
        let ids: Vec<_> =
            world.ids(holder).into_iter().filter(|id| mirrored.contains(&id.first())).collect();
        ids.into_iter().try_for_each(|id| world.remove(holder, id))?;
    }
    if let Some(base) = old.base().and_then(|base| world.entity_of_type(base)) {
        world.remove(entity, Id::pair(builtin::IS_A, base))?;
    }
    if matches!(old.kind(), Kind::Enum { .. }) && !matches!(new.kind(), Kind::Enum { .. }) {
        let traits = [builtin::EXCLUSIVE, builtin::ONE_OF, builtin::PAIR_IS_TAG];
        traits.into_iter().try_for_each(|id| world.remove(entity, id))?;
    }
    Ok(())
}

/// Describes an entity's type, unless that is done or under way.
fn describe(world: &mut World, entity: Entity) -> Result<()> {
    let Some(ty) = world.declared_type(entity).cloned() else { return Ok(()) };
    match world.state_mut::<Described>().0.insert(entity, ty.clone()) {
        Some(old) if old == ty => return Ok(()),
        Some(old) => erase(world, entity, &old, &ty)?,
        None => {}
    }
    // On its own entity, a description would be a singleton, which is part of the simulation.
    set_brief(world, entity, ty.brief().filter(|_| !ty.is::<Description>()))?;
    let kind = match ty.kind() {
        // A Rust struct without fields is a tag, like any entity.
        Kind::Struct { members: [], .. } if ty.is_host() => return Ok(()),
        Kind::Primitive(_) => TypeKind::Primitive,
        Kind::Struct { .. } => TypeKind::Struct,
        Kind::Enum { .. } => TypeKind::Enum,
        Kind::Bitmask { .. } => TypeKind::Bitmask,
        Kind::Array { .. } => TypeKind::Array,
        Kind::Vector { .. } => TypeKind::Vector,
        Kind::Map { .. } => TypeKind::Map,
        Kind::Opaque { .. } => TypeKind::Opaque,
        Kind::Option { .. } => TypeKind::Optional,
        Kind::DataEnum { .. } => TypeKind::DataEnum,
        _ => return Ok(()),
    };
    world.set(entity, TypeInfo { kind })?;
    // A schema can't import the unit of a newtype.
    ty.newtype_member().map(|member| unit_of(world, member)).transpose()?;
    describe_contents(world, entity, &ty)
}

fn describe_contents(world: &mut World, entity: Entity, ty: &Type) -> Result<()> {
    match ty.kind() {
        Kind::Primitive(primitive) => {
            let kind = format!("{primitive:?}").replace("ptr", "Ptr").into();
            world.set(entity, PrimitiveInfo { kind })
        }
        Kind::Enum { underlying, constants } => {
            let underlying_type = type_entity(world, underlying.ty())?;
            world.set(entity, Enum { underlying_type })?;
            describe_constants(world, entity, underlying, constants)
        }
        Kind::Bitmask { underlying, constants } => {
            world.set(entity, Bitmask)?;
            describe_constants(world, entity, underlying, constants)
        }
        Kind::Array { element, count } => {
            let r#type = type_entity(world, element)?;
            world.set(entity, Array { r#type, count: count as i32 })
        }
        Kind::Vector { element } => {
            let r#type = type_entity(world, element)?;
            world.set(entity, Vector { r#type })
        }
        Kind::Map { key, value } => {
            let (key_type, r#type) = (type_entity(world, key)?, type_entity(world, value)?);
            world.set(entity, Map { key_type, r#type })
        }
        Kind::Opaque { repr } => {
            let as_type = type_entity(world, repr)?;
            world.set(entity, Opaque { as_type })
        }
        Kind::Option { content } => {
            let r#type = type_entity(world, content)?;
            world.set(entity, Optional { r#type })
        }
        Kind::DataEnum { variants } => {
            let mut children = Vec::new();
            for variant in variants {
                let child = definition_in(world, entity, variant.name())?;
                set_brief(world, child, variant.brief())?;
                describe_members(world, child, variant.members())?;
                children.push(child);
            }
            world.set(entity, DataEnum { variants: children })
        }
        _ => describe_struct(world, entity, ty),
    }
}

fn describe_struct(world: &mut World, entity: Entity, ty: &Type) -> Result<()> {
    if let Some(base) = ty.base() {
        let base = type_entity(world, base)?;
        world.add(entity, (builtin::IS_A, base))?;
    }
    let members = describe_members(world, entity, own_members(ty))?;
    world.set(entity, Struct { members })
}

fn describe_members(
    world: &mut World,
    entity: Entity,
    own: &[Member],
) -> Result<Vec<StructMember>> {
    let mut members = Vec::new();
    for member in own {
        let (element, count) = counted(member);
        let (r#type, unit) = (type_entity(world, element)?, unit_of(world, member)?);
        let (count, offset) = (count as i32, member.offset() as i32);
        let child = definition_in(world, entity, member.name())?;
        world.set(child, MemberInfo { r#type, count, unit, offset })?;
        set_brief(world, child, member.brief())?;
        let ranges = MemberRanges::of(member);
        if ranges != MemberRanges::default() {
            world.set(child, ranges)?;
        }
        members.push(StructMember { name: member.name().into(), r#type, count, offset, unit });
    }
    Ok(members)
}

/// A unit that does not exist yet is looked for again when a schema is written.
fn unit_of(world: &mut World, member: &Member) -> Result<Entity> {
    let Some(path) = member.unit() else { return Ok(Entity::NULL) };
    if path.starts_with("flecs.units.") {
        units::import(world)?;
    }
    Ok(world.lookup(path).unwrap_or_default())
}

fn describe_constants(
    world: &mut World,
    entity: Entity,
    underlying: Primitive,
    constants: &[Constant],
) -> Result<()> {
    let (tag, storage) = (world.component::<ConstantTag>()?, type_entity(world, underlying.ty())?);
    for constant in constants {
        let child = definition_in(world, entity, constant.name())?;
        let value = Value::from_scalar(underlying.ty(), Scalar::Int(constant.value()))?;
        world.add(child, tag)?;
        world.set_value(child, Id::pair(tag, storage), value)?;
        set_brief(world, child, constant.brief())?;
    }
    let entry = |c: &Constant| NamedConstant { name: c.name().into(), value: c.value() as i64 };
    world.set(entity, Constants { constants: constants.iter().map(entry).collect() })
}

fn set_brief(world: &mut World, entity: Entity, brief: Option<&str>) -> Result<()> {
    match brief {
        Some(_) if description::get(world, entity, Doc::Brief).is_none() => {
            description::store(world, entity, Doc::Brief, brief)
        }
        _ => Ok(()),
    }
}
