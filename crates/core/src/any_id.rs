//! Naming entities and ids by Rust types as well as by handles.

use crate::storage::InfoIdx;
use crate::{Component, Entity, Id, Result, World};
use std::any::TypeId;

/// The entity of a Rust type, wherever an entity or an id is asked for.
///
/// ```
/// # use motes_core::{Component, World, id};
/// #[derive(Component)]
/// struct Likes;
///
/// let mut world = World::new();
/// let (ann, bob) = (world.spawn(())?, world.spawn(())?);
/// world.add(ann, (id::<Likes>(), bob))?;
/// assert_eq!(world.target(ann, id::<Likes>()), Some(bob));
/// # Ok::<(), motes_core::Error>(())
/// ```
#[inline]
pub fn id<C: Component>() -> AnyEntity {
    AnyEntity(Named::Type(TypeId::of::<C>(), World::component::<C>))
}

/// An [`Entity`], or the entity of a Rust type as [`id`] gives it.
#[derive(Clone, Copy, Debug)]
pub struct AnyEntity(Named);

#[derive(Clone, Copy, Debug)]
enum Named {
    Handle(Entity),
    Type(TypeId, fn(&mut World) -> Result<Entity>),
}

impl AnyEntity {
    /// The null entity for a type that the world has never seen.
    #[inline]
    pub(crate) fn find(self, world: &World) -> Entity {
        match self.0 {
            Named::Handle(entity) => entity,
            Named::Type(ty, _) => world.registered(ty).map_or(Entity::NULL, |known| known.entity),
        }
    }

    /// None if it has never served as an id.
    #[inline(always)]
    pub(crate) fn info(self, world: &World) -> Option<InfoIdx> {
        match self.0 {
            Named::Handle(entity) => world.store.info_of(entity),
            Named::Type(ty, _) => world.registered(ty).map(|known| known.info),
        }
    }

    #[inline]
    pub(crate) fn register(self, world: &mut World) -> Result<Entity> {
        match self.0 {
            Named::Handle(entity) => Ok(entity),
            Named::Type(ty, register) => match world.registered(ty) {
                Some(known) => Ok(known.entity),
                None => register(world),
            },
        }
    }

    #[inline]
    fn map(self, f: impl FnOnce(Entity) -> Entity) -> Self {
        match self.0 {
            Named::Handle(entity) => f(entity).into(),
            Named::Type(..) => self,
        }
    }
}

impl From<Entity> for AnyEntity {
    #[inline]
    fn from(entity: Entity) -> Self {
        Self(Named::Handle(entity))
    }
}

/// An [`Id`] whose halves may be Rust types. It converts from an `Id`, an [`Entity`], the result of
/// [`id`], and a tuple of two of the latter, which is a pair.
#[derive(Clone, Copy, Debug)]
pub struct AnyId {
    first: AnyEntity,
    target: Option<AnyEntity>,
    is_auto_override: bool,
}

impl AnyId {
    /// `auto_override | id`: on a base, it makes instances own the id.
    pub fn auto_override(id: impl Into<Self>) -> Self {
        Self { is_auto_override: true, ..id.into() }
    }

    /// Its halves, and whether it is an auto-override.
    #[inline]
    pub(crate) fn parts(self) -> (AnyEntity, Option<AnyEntity>, bool) {
        (self.first, self.target, self.is_auto_override)
    }

    /// The info of its first half, and its target. None for an auto-override, or if a half has yet to be registered.
    #[inline(always)]
    pub(crate) fn known(self, world: &World) -> Option<(InfoIdx, Option<Entity>)> {
        let target = match self.target.map(|target| target.0) {
            Some(Named::Type(ty, _)) => Some(world.registered(ty)?.entity),
            Some(Named::Handle(entity)) => Some(entity),
            None => None,
        };
        Some((self.first.info(world).filter(|_| !self.is_auto_override)?, target))
    }

    #[inline]
    fn join(self, first: Entity, target: Option<Entity>) -> Id {
        let id = target.map_or(Id::of(first), |target| Id::pair(first, target));
        if self.is_auto_override { id.auto_override() } else { id }
    }

    #[inline]
    pub(crate) fn find(self, world: &World) -> Id {
        self.join(self.first.find(world), self.target.map(|target| target.find(world)))
    }

    #[inline]
    pub(crate) fn register(self, world: &mut World) -> Result<Id> {
        let first = self.first.register(world)?;
        Ok(self.join(first, self.target.map(|target| target.register(world)).transpose()?))
    }

    /// The same id with each handle replaced.
    #[inline]
    pub(crate) fn map(self, f: impl Fn(Entity) -> Entity) -> Self {
        Self { first: self.first.map(&f), target: self.target.map(|t| t.map(&f)), ..self }
    }
}

impl From<AnyEntity> for AnyId {
    #[inline]
    fn from(first: AnyEntity) -> Self {
        Self { first, target: None, is_auto_override: false }
    }
}

impl From<Entity> for AnyId {
    #[inline]
    fn from(entity: Entity) -> Self {
        AnyEntity::from(entity).into()
    }
}

impl From<Id> for AnyId {
    #[inline]
    fn from(id: Id) -> Self {
        let (first, target) = (id.first().into(), id.target().map(AnyEntity::from));
        Self { first, target, is_auto_override: id.is_auto_override() }
    }
}

impl<R: Into<AnyEntity>, T: Into<AnyEntity>> From<(R, T)> for AnyId {
    #[inline]
    fn from((relationship, target): (R, T)) -> Self {
        Self { first: relationship.into(), target: Some(target.into()), is_auto_override: false }
    }
}
