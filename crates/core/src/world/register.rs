//! Types as components: registering Rust's, and defining others.

use super::{ComponentConfig, World};
use crate::builtin::{COMPONENT, EXCLUSIVE, ON_DELETE, ONE_OF, PAIR_IS_TAG, PANIC};
use crate::collections::TypeMap;
use crate::storage::types::{Component, Kind, Type, Value, ValueRef};
use crate::storage::{InfoIdx, Ties, Traits};
use crate::{AnyEntity, AnyId, Entity, Error, ErrorKind, Id, Result, Spawn};
use foldhash::fast::FixedState;
use std::any::TypeId;
use std::collections::HashMap;

/// The component `flecs.core.Component`, which each type's entity has. It mirrors the [`Type`];
/// writing it changes no layout.
#[derive(crate::Component, crate::Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ComponentLayout {
    /// The size of a value, in bytes.
    pub size: i32,
    /// The alignment of a value, in bytes.
    pub alignment: i32,
}

impl ComponentLayout {
    pub(super) fn of(ty: &Type) -> Self {
        let clamped = |bytes: usize| bytes.try_into().unwrap_or(i32::MAX);
        Self { size: clamped(ty.layout().size()), alignment: clamped(ty.layout().align()) }
    }
}

/// The component of a Rust type.
#[derive(Clone, Copy)]
pub(crate) struct Registered {
    pub(crate) entity: Entity,
    pub(crate) info: InfoIdx,
}

type Registrar = fn(&mut World) -> Result<Entity>;

#[derive(Default)]
pub(crate) struct Types {
    rust: TypeMap<Registered>,
    entities: HashMap<Type, Entity, FixedState>,
    /// The other way of `rust`, for when a module takes its types along.
    rust_of: HashMap<Entity, TypeId, FixedState>,
    /// Why a type's own configuration was refused. With half its traits, it is of no use.
    refused: TypeMap<Error>,
    /// How to register each Rust type that is at its own path, in another world.
    registrars: HashMap<Entity, Registrar, FixedState>,
    /// Counts changes to types whose entities are simulated. Snapshots can't take those back.
    pub(crate) simulated_changes: u64,
}

impl Types {
    #[inline]
    pub(super) fn registered(&self, ty: TypeId) -> Option<Registered> {
        self.rust.get(ty).copied()
    }
}

impl World {
    #[inline]
    pub(crate) fn registered(&self, ty: TypeId) -> Option<Registered> {
        self.types.registered(ty)
    }

    /// The entity of a Rust type, which is registered on first use.
    ///
    /// Fails if another type has its path, or if its own configuration is refused.
    #[inline]
    pub fn component<C: Component>(&mut self) -> Result<Entity> {
        Ok(self.register::<C>()?.entity)
    }

    #[inline]
    pub(crate) fn register<C: Component>(&mut self) -> Result<Registered> {
        match self.registered(TypeId::of::<C>()) {
            Some(known) => Ok(known),
            None => self.register_new::<C>(None),
        }
    }

    /// Registers a Rust type as a child of a module, with which it is [unloaded](World::unload). A path
    /// with dots that its derive gives it stays as it is.
    ///
    /// Fails if the type was used before under another path, since saves know it by that.
    pub fn component_in<C: Component>(&mut self, module: Entity) -> Result<Entity> {
        self.check_alive(module)?;
        let path = match C::path() {
            path if crate::path::segments(&path).nth(1).is_some() => path.into_owned(),
            name => format!("{}.{name}", self.path(module)),
        };
        match self.entity_of_type(&C::descriptor()) {
            None => Ok(self.register_new::<C>(Some(&path))?.entity),
            Some(known) if self.lookup_from(Entity::NULL, &path) == Some(known) => {
                self.component::<C>()
            }
            Some(known) => {
                let known = self.path(known);
                let message = format!(
                    "{known} can't become {path}, as it was used before; register it in its module first"
                );
                Err(Error::new(ErrorKind::Forbidden, message))
            }
        }
    }

    #[cold]
    fn register_new<C: Component>(&mut self, path: Option<&str>) -> Result<Registered> {
        if let Some(error) = self.types.refused.get(TypeId::of::<C>()) {
            return Err(error.clone());
        }
        let (ty, own_path) = (Type::of_component::<C>()?, C::path());
        let path = path.unwrap_or(&own_path);
        // Queries lend references to tags, of which no value is ever made. So there must be one.
        if ty.is_tag() {
            Value::default_of(&ty)?;
        }
        // What a type's registration causes must be done before its first use.
        let bind = |world: &mut Self| world.bind(TypeId::of::<C>(), ty, path, C::configure);
        let known = self.outside_modules(|world| world.immediately(bind))?;
        if self.lookup_from(Entity::NULL, &own_path) == Some(known.entity) {
            self.types.registrars.insert(known.entity, Self::component::<C>);
        }
        Ok(known)
    }

    pub(super) fn registrar_of(&self, entity: Entity) -> Option<Registrar> {
        self.types.registrars.get(&entity).copied()
    }

    fn bind(
        &mut self,
        rust: TypeId,
        ty: Type,
        path: &str,
        configure: fn(&mut ComponentConfig<'_>) -> Result<()>,
    ) -> Result<Registered> {
        let entity = match self.entity_of_type(&ty) {
            Some(entity) => entity,
            None => self.ensure_path(Entity::NULL, path, &Spawn::new().definition())?,
        };
        self.give_type(entity, ty)?;
        let known = Registered { entity, info: self.store.ensure_info(entity) };
        self.types.rust.insert(rust, known);
        self.types.rust_of.insert(entity, rust);
        let (serial, configured) =
            (self.serial, configure(&mut ComponentConfig::new(self, entity)));
        self.check_same(serial)?;
        if let Err(error) = configured {
            self.types.rust.remove(rust);
            self.types.refused.insert(rust, error.clone());
            return Err(error);
        }
        self.show_type(entity).map(|()| known)
    }

    pub(super) fn bind_builtin<C: Component>(&mut self, entity: Entity) -> Type {
        let (ty, info) = (C::descriptor(), self.store.ensure_info(entity));
        self.store.set_type(info, ty.clone());
        self.types.entities.insert(ty.clone(), entity);
        self.types.rust.insert(TypeId::of::<C>(), Registered { entity, info });
        ty
    }

    /// Makes an entity a component of this type. The entity should be a
    /// [definition](Spawn::definition): if it is simulated, earlier snapshots become invalid.
    ///
    /// Fails if the entity has a Rust type, if it is in use with another layout, or if another
    /// entity has this type.
    pub fn define_type(&mut self, entity: Entity, ty: Type) -> Result<()> {
        self.give_type(entity, ty)?;
        self.show_type(entity)
    }

    /// Like [`World::define_type`], but the entity may be in use. `carry` makes each holder's new
    /// value from its old one; if there was none, or that fails, the holder gets the default.
    ///
    /// No hook or observer hears of the holders' values. If the type is refused, or `carry` panics,
    /// nothing has changed.
    #[doc(hidden)]
    pub fn migrate_type(
        &mut self,
        entity: Entity,
        ty: Type,
        carry: impl Fn(&World, ValueRef<'_>, &Type) -> Result<Value>,
    ) -> Result<()> {
        self.check_claim(entity, &ty)?;
        Value::default_of(&ty)?;
        let mut mentions = Vec::new();
        if self.declared_type(entity) != Some(&ty) && !crate::builtin::is_builtin(entity) {
            self.store.mentions(entity, Ties::STORES, &mut mentions);
        }
        mentions.retain(|&(_, id, _)| {
            !id.is_auto_override() && (id.first() == entity || self.is_typed_by(id, entity))
        });
        let mut seen = std::collections::HashSet::new();
        mentions.retain(|&(holder, id, _)| seen.insert((holder, id)));
        // The user's code runs while all values are still in place.
        let mut carried = Vec::new();
        for &(holder, id, _) in &mentions {
            let old = self
                .get_value(holder, id)
                .filter(|old| Some(old.ty()) == self.declared_type(entity));
            let new = old.and_then(|old| carry(self, old, &ty).ok()).filter(|new| *new.ty() == ty);
            carried.push(new.map_or_else(|| Value::default_of(&ty), Ok)?);
        }
        let mut held = Vec::new();
        for (holder, id, place) in mentions {
            let (mut value, is_on) = (None, self.is_on(holder, id));
            self.store.detach(holder, place, Some(&mut value));
            held.push((holder, id, value, is_on));
        }
        let given = self.give_type(entity, ty);
        // Old values are dropped last, when a panic can't leave a holder without its new one.
        for (&mut (holder, id, ref mut old, is_on), new) in held.iter_mut().zip(carried) {
            let value = self.store.data_of(id).map(|ty| match old.take_if(|old| old.ty() == ty) {
                Some(old) => Ok(old),
                None if new.ty() == ty => Ok(new),
                None => Value::default_of(ty),
            });
            let (value, place) = (value.transpose()?, self.resolve(id)?);
            self.store.attach(holder, place, value);
            if !is_on {
                self.toggle(holder, id, false)?;
            }
        }
        given.and_then(|()| self.show_type(entity))
    }

    fn refuse_type(&self, entity: Entity, ty: &Type, kind: ErrorKind, why: &str) -> Result<()> {
        let (path, name) = (self.path(entity), ty.name());
        Err(Error::new(kind, format!("{path} can't become the type {name}: {why}")))
    }

    /// Checks all that could keep an entity from becoming a type, apart from its being in use.
    fn check_claim(&self, entity: Entity, ty: &Type) -> Result<()> {
        self.check_alive(entity)?;
        let refuse = |kind, why: &str| self.refuse_type(entity, ty, kind, why);
        match self.entity_of_type(ty) {
            Some(owner) if owner == entity => Ok(()),
            Some(owner) => {
                refuse(ErrorKind::NameTaken, &format!("{} has that type", self.path(owner)))
            }
            None if self.declared_type(entity).is_some_and(Type::is_host) => {
                refuse(ErrorKind::NameTaken, "another Rust type has that path")
            }
            None if self.store.traits_of(entity).contains(Traits::PINNED) => {
                refuse(ErrorKind::Forbidden, "the host language holds its layout")
            }
            None if crate::builtin::is_builtin(entity) && entity != crate::builtin::IDENTIFIER => {
                refuse(ErrorKind::Forbidden, "it is built in")
            }
            None => Ok(()),
        }
    }

    fn give_type(&mut self, entity: Entity, ty: Type) -> Result<()> {
        self.check_claim(entity, &ty)?;
        if self.entity_of_type(&ty).is_some() {
            return Ok(());
        }
        let info = self.store.ensure_info(entity);
        let old = self.store.info(info).declared();
        let stays_tag = ty.is_tag() && old.is_none_or(Type::is_tag);
        if !stays_tag && (self.store.is_in_use(info) || self.types_any_pair(entity)) {
            return self.refuse_type(
                entity,
                &ty,
                ErrorKind::Forbidden,
                "it is in use with another layout",
            );
        }
        self.forget_type(entity);
        self.types.simulated_changes += u64::from(!entity.is_local());
        self.types.entities.insert(ty.clone(), entity);
        if ty.is_host() {
            self.make_permanent(entity)?;
        }
        let is_enum = matches!(ty.kind(), Kind::Enum { .. });
        self.store.set_type(info, ty);
        // An enum also serves as a relationship to its constants.
        let traits = if is_enum { &[EXCLUSIVE, ONE_OF, PAIR_IS_TAG][..] } else { &[] };
        traits.iter().try_for_each(|&name| self.put(entity, Id::of(name), None))
    }

    /// Whether it is the target of a pair whose relationship leaves the type to the target.
    fn types_any_pair(&self, entity: Entity) -> bool {
        let mut mentions = Vec::new();
        self.store.mentions(entity, Ties::STORES, &mut mentions);
        mentions.iter().any(|&(_, id, _)| self.is_typed_by(id, entity))
    }

    fn is_typed_by(&self, pair: Id, target: Entity) -> bool {
        pair.target() == Some(target)
            && !pair.is_auto_override()
            && !self.store.traits_of(pair.first()).contains(Traits::PAIR_IS_TAG)
            && self.store.data_of(Id::of(pair.first())).is_none()
    }

    /// Gives a type's entity the ids that tell tools and observers about it.
    fn show_type(&mut self, entity: Entity) -> Result<()> {
        let Some(ty) = self.declared_type(entity) else { return Ok(()) };
        let (layout, is_tag) = (ComponentLayout::of(ty), ty.is_tag());
        if !is_tag
            && self.target(entity, ON_DELETE).is_none()
            && !crate::builtin::is_builtin(entity)
        {
            self.add(entity, (ON_DELETE, PANIC))?;
        }
        self.set_id(entity, COMPONENT, layout)
    }

    pub(super) fn forget_type(&mut self, entity: Entity) {
        if let Some(ty) = self.declared_type(entity).cloned() {
            self.types.entities.remove(&ty);
            self.types
                .rust_of
                .remove(&entity)
                .into_iter()
                .for_each(|it| self.types.rust.remove(it));
            self.types.simulated_changes += u64::from(!entity.is_local());
        }
    }

    /// The type of an id's values; none for a tag. A pair has its relationship's type or else,
    /// unless that is marked `PairIsTag`, its target's.
    #[inline]
    pub fn type_of(&self, id: impl Into<AnyId>) -> Option<&Type> {
        self.store.data_of(id.into().find(self))
    }

    /// The type that an entity was given, even if that is a tag.
    #[doc(hidden)]
    pub fn declared_type(&self, entity: Entity) -> Option<&Type> {
        self.store.info(self.store.info_of(entity)?).declared()
    }

    /// The entity that has this type.
    pub fn entity_of_type(&self, ty: &Type) -> Option<Entity> {
        self.types.entities.get(ty).copied()
    }

    /// The handles behind an id. A type that was never registered is the null entity.
    pub fn find_id(&self, id: impl Into<AnyId>) -> Id {
        id.into().find(self)
    }

    /// Sets the traits and hooks of a component, tag or relationship.
    pub fn configure(&mut self, id: impl Into<AnyEntity>) -> Result<ComponentConfig<'_>> {
        let entity = id.into().register(self)?;
        self.check_alive(entity)?;
        Ok(ComponentConfig::new(self, entity))
    }
}
