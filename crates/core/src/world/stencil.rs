//! All that a clone takes from its originals, apart from any world.

use super::{Cloning, World};
use crate::builtin::{self, CHILD_OF, COMPONENT, IS_A, LOCAL};
use crate::storage::{Store, Traits};
use crate::{Entity, Error, ErrorKind, Id, Result, Value};
use foldhash::fast::FixedState;
use std::collections::HashMap;

/// One id of an original.
pub(super) struct Part {
    pub(super) id: Id,
    pub(super) value: Option<Value>,
    /// Whether it is on, if it can be switched.
    switch: Option<bool>,
}

/// One original.
pub(super) struct Node {
    /// Its parent's place in the list. The root has none.
    pub(super) parent: Option<usize>,
    pub(super) name: String,
    pub(super) is_local: bool,
    pub(super) parts: Vec<Part>,
}

impl Node {
    pub(super) fn switches(&self) -> impl Iterator<Item = (Id, bool)> {
        self.parts.iter().filter_map(|part| Some((part.id, part.switch?)))
    }
}

/// What a handle in the stencil stands for.
#[derive(Clone, Copy)]
enum Referent {
    Node(usize),
    /// An entity of the other world, or none if it is null.
    Match(Entity),
}

pub(super) struct Stencil {
    /// A parent comes before its children.
    pub(super) nodes: Vec<Node>,
    /// A handle that is not here stands for itself.
    referents: HashMap<Entity, Referent, FixedState>,
}

impl Stencil {
    pub(super) fn cut(world: &World, how: &Cloning) -> Result<Self> {
        let root = how.original;
        world.check_alive(root)?;
        if world.is_definition(root) {
            let message = format!("{} is a definition, and can't be cloned", world.path(root));
            return Err(Error::new(ErrorKind::Forbidden, message));
        }
        let (mut originals, mut next) = (vec![(root, None)], 0);
        while let Some(&(parent, _)) = originals.get(next).filter(|_| how.has_descendants) {
            let children = world.store.linked_to(parent, Store::HIERARCHY);
            let is_taken =
                |it: &Entity| it.is_local() == root.is_local() && !world.is_definition(*it);
            originals.extend(children.filter(is_taken).map(|child| (child, Some(next))));
            next += 1;
        }
        let referents = originals.iter().enumerate().map(|(at, it)| (it.0, Referent::Node(at)));
        let mut stencil = Self { nodes: Vec::new(), referents: referents.collect() };
        for (original, parent) in originals {
            let (name, is_local) = (world.name(original).unwrap_or_default(), original.is_local());
            let parts = stencil.parts_of(world, original)?;
            stencil.nodes.push(Node { parent, name: name.into(), is_local, parts });
        }
        Ok(stencil)
    }

    fn parts_of(&self, world: &World, original: Entity) -> Result<Vec<Part>> {
        let mut ids = Vec::new();
        world.store.list_ids(original, &mut ids);
        ids.retain(|&(id, _)| id.is_auto_override() || self.takes(world, id));
        let part = |(id, place): (Id, _)| {
            let value = world.store.owned(original, place).and_then(|held| held.value());
            let value = value.map(|value| value.to_value()).transpose().map_err(|error| {
                Error::new(
                    error.kind(),
                    format!("{} can't be cloned: {error}", world.path(original)),
                )
            })?;
            let toggles = world.store.traits_of(id.first()).contains(Traits::CAN_TOGGLE);
            Ok(Part { id, value, switch: toggles.then(|| !world.store.is_off(original, place)) })
        };
        ids.into_iter().map(part).collect()
    }

    fn takes(&self, world: &World, id: Id) -> bool {
        let traits = world.store.traits_of(id.first());
        // The clone would take the original's partner, or claim its child.
        let is_claimed =
            traits.contains(Traits::SYMMETRIC | Traits::EXCLUSIVE) || world.is_slot_pair(id);
        !matches!(id.first(), CHILD_OF | LOCAL | COMPONENT)
            && !traits.intersects(Traits::LOCAL | Traits::SINGLETON)
            && id.target().is_none_or(|target| !is_claimed || self.referents.contains_key(&target))
    }

    /// Matches all that it refers to in one world with its like in another.
    pub(super) fn translate(&mut self, from: &World, to: &mut World) -> Result<()> {
        let mut mentioned = Vec::new();
        for part in self.nodes.iter().flat_map(|node| &node.parts) {
            mentioned.extend(part.id.halves());
            let values = part.value.iter().map(Value::as_ref);
            values.for_each(|value| value.for_each_entity(&mut |it| mentioned.push(it)));
        }
        for entity in mentioned {
            if let std::collections::hash_map::Entry::Vacant(vacant) = self.referents.entry(entity)
            {
                vacant.insert(Referent::Match(to.match_of(from, entity)?));
            }
        }
        let matched = |entity| match self.referents.get(&entity) {
            Some(&Referent::Match(like)) => Some(like),
            _ => None,
        };
        let is_lost = |entity| matched(entity) == Some(Entity::NULL);
        for node in &mut self.nodes {
            for Part { id, value, .. } in &mut node.parts {
                let needs_target = id.first() == IS_A
                    || id.target().is_some_and(|target| {
                        from.store.typed_by(*id) == from.store.info_of(target) && value.is_some()
                    });
                let needed = id.target().filter(|_| needs_target).into_iter().chain([id.first()]);
                if let Some(lost) = needed.into_iter().find(|&half| is_lost(half)) {
                    let message =
                        format!("the clone needs {}, which this world lacks", from.path(lost));
                    return Err(Error::new(ErrorKind::Missing, message));
                }
                // Each world has its own copy of a type that a script declared.
                let ty = to.type_of(id.map(|half| matched(half).unwrap_or_default()));
                if let Some((value, ty)) = value.as_mut().zip(ty).filter(|(it, ty)| it.ty() != *ty)
                {
                    *value = to.from_plain(&from.to_plain(value.as_ref())?, ty)?;
                }
            }
            node.parts.retain(|part| !part.id.target().is_some_and(is_lost));
        }
        Ok(())
    }

    /// Replaces each handle with what it stands for, given the twin of each node.
    pub(super) fn follow(&mut self, twin: impl Fn(usize) -> Entity) {
        let follow = |entity| match self.referents.get(&entity) {
            Some(&Referent::Node(at)) => twin(at),
            Some(&Referent::Match(like)) => like,
            None => entity,
        };
        for part in self.nodes.iter_mut().flat_map(|node| &mut node.parts) {
            part.id = part.id.map(follow);
            part.value.iter_mut().for_each(|value| value.as_mut().map_entities(&mut { follow }));
        }
    }
}

impl World {
    /// The entity here that is like one of another world, or the null entity.
    fn match_of(&mut self, other: &World, entity: Entity) -> Result<Entity> {
        if builtin::is_builtin(entity) {
            return Ok(entity);
        }
        if let Some(known) = other.declared_type(entity).and_then(|ty| self.entity_of_type(ty)) {
            return Ok(known);
        }
        if let Some(register) = other.registrar_of(entity) {
            return register(self);
        }
        let path = other.names_below(Entity::NULL, entity);
        Ok(path.and_then(|path| self.at_names(Entity::NULL, &path)).unwrap_or_default())
    }

    /// The names on the way from an ancestor, or the root, down to an entity; if each step has one.
    pub(super) fn names_below(&self, ancestor: Entity, entity: Entity) -> Option<Vec<&str>> {
        let (mut names, mut at) = (Vec::new(), entity);
        while at != ancestor {
            names.push(self.name(at)?);
            at = self.store.parent(at);
        }
        names.reverse();
        Some(names)
    }

    pub(super) fn at_names(&self, start: Entity, names: &[&str]) -> Option<Entity> {
        names.iter().try_fold(start, |parent, name| self.child(parent, name))
    }
}
