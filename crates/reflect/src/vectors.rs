//! The vector types that scripts make on demand.

use motes_core::path::{Segment, push_name, segments};
use motes_core::{Result, Type, World};
use std::cell::RefCell;

/// The vector types of a world, by element type.
#[derive(Default)]
pub(crate) struct Vectors(RefCell<foldhash::HashMap<Type, Type>>);

/// The type `flecs.script.typecache.vector<NAME>`. In a world that has [`import`](crate::import)ed
/// reflection, it is the same for each call with one element type.
#[doc(hidden)]
pub fn vector_of(world: &World, element: &Type) -> Result<Type> {
    let cache = world.state::<Vectors>().map(|vectors| &vectors.0);
    if let Some(known) = cache.and_then(|cache| cache.borrow().get(element).cloned()) {
        return Ok(known);
    }
    let mut path = String::from("flecs.script.typecache.");
    if let Some(Segment::Name(name)) = segments(element.name()).last() {
        push_name(&mut path, &format!("vector<{name}>"));
    } else {
        path.push_str("vector<>");
    }
    let vector = Type::vector(&path, element)?;
    if let Some(cache) = cache {
        cache.borrow_mut().insert(element.clone(), vector.clone());
    }
    Ok(vector)
}
