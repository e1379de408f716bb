//! Components from descriptors, for bindings whose language has no structs of its own.

use crate::c_struct::{Dialect, parse};
use crate::type_entity;
use motes_core::{Entity, Error, ErrorKind, Kind, Member, Primitive, Result, Type, World};

/// Declares a component from a descriptor, laid out as a C compiler would, and gives its entity. If
/// there is a struct with the same members at that path, it is that one. Anything else there is an error.
///
/// A descriptor is a field list as [`c_struct`](crate::c_struct) takes it, with these differences. A type
/// may be a [primitive's name](Primitive::name), that of a type at the root of the world, or members
/// in bare braces. Counts may follow the type. `char *` is a `string`, and there are no other pointers.
///
/// ```
/// let mut world = motes_core::World::new();
/// let lamp = motes_reflect::define_struct(&mut world, "Lamp", "{ u8 on; f32[3] colour; }")?;
/// assert_eq!(world.type_of(lamp).unwrap().layout().size(), 16);
/// # Ok::<(), motes_core::Error>(())
/// ```
pub fn define_struct(world: &mut World, path: &str, descriptor: &str) -> Result<Entity> {
    let ty = parse(path, descriptor, Dialect::Descriptor, &|name| named(world, name))?;
    let Some(entity) = world.lookup_from(Entity::NULL, path) else {
        return type_entity(world, &ty);
    };
    let problem = match world.declared_type(entity) {
        Some(known) if same_layout(known, &ty) => return Ok(entity),
        Some(known) if !known.members().is_empty() => {
            let (old, new) = (known.members(), ty.members());
            let same = old.iter().zip(new).take_while(|(a, b)| same_member(a, b)).count();
            let member = new.get(same).or(old.get(same)).map_or("", Member::name);
            format!("is declared already, and differs at the member `{member}`")
        }
        _ => "exists, and is not a struct".to_owned(),
    };
    Err(Error::new(ErrorKind::NameTaken, format!("{path} {problem}")))
}

fn same_layout(a: &Type, b: &Type) -> bool {
    a == b
        || match (a.kind(), b.kind()) {
            (Kind::Primitive(a), Kind::Primitive(b)) => a == b,
            (Kind::Struct { members: a, .. }, Kind::Struct { members: b, .. }) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_member(a, b))
            }
            (Kind::Array { element: a, count: n }, Kind::Array { element: b, count: m }) => {
                n == m && same_layout(a, b)
            }
            _ => false,
        }
}

fn same_member(a: &Member, b: &Member) -> bool {
    a.name() == b.name() && same_layout(a.ty(), b.ty())
}

fn named(world: &World, name: &str) -> Option<Type> {
    let name = if name == "char*" { "string" } else { name };
    let primitive = Primitive::ALL.into_iter().find(|primitive| primitive.name() == name);
    primitive
        .map(Primitive::ty)
        .or_else(|| world.type_of(world.child(Entity::NULL, name)?))
        .cloned()
}
