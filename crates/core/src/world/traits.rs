//! Reading an entity's traits off its ids, and guarding changes to them.

use super::World;
use crate::builtin::{self, *};
use crate::storage::Traits;
use crate::{Entity, Error, ErrorKind, Id, Result};

/// These may change while the id is in use, since nothing stored depends on them.
const ALWAYS_CHANGEABLE: Traits = Traits::FINAL
    .union(Traits::TRAIT)
    .union(Traits::DELETES_HOLDERS)
    .union(Traits::KEPT_BY_HOLDERS)
    .union(Traits::DELETES_SOURCES)
    .union(Traits::KEEPS_TARGETS);

/// What holding an id says about the holder.
pub(crate) fn traits_from(id: Id) -> Traits {
    match (id.first(), id.target()) {
        _ if id.is_auto_override() => Traits::empty(),
        (SPARSE | DONT_FRAGMENT, None) => Traits::SPARSE,
        (PARTITION, None) => Traits::PARTITION,
        (LOCAL, None) => Traits::LOCAL,
        (CAN_TOGGLE, None) => Traits::CAN_TOGGLE,
        (SINGLETON, None) => Traits::SINGLETON,
        (EXCLUSIVE, None) => Traits::EXCLUSIVE,
        (SYMMETRIC, None) => Traits::SYMMETRIC,
        (ACYCLIC, None) => Traits::ACYCLIC,
        (TRAVERSABLE, None) => Traits::TRAVERSABLE | Traits::ACYCLIC,
        (TRANSITIVE, None) => Traits::TRANSITIVE | Traits::TRAVERSABLE | Traits::ACYCLIC,
        (REFLEXIVE, None) => Traits::REFLEXIVE,
        (PAIR_IS_TAG, None) => Traits::PAIR_IS_TAG,
        (FINAL, None) => Traits::FINAL,
        (RELATIONSHIP, None) => Traits::RELATIONSHIP,
        (TARGET, None) => Traits::TARGET,
        (TRAIT, None) => Traits::TRAIT,
        (FOLLOW_COPY, None) => Traits::FOLLOW_COPY,
        (WITH, Some(_)) => Traits::WITH,
        (ONE_OF, _) => Traits::ONE_OF,
        (ON_INSTANTIATE, Some(INHERIT)) => Traits::INHERIT,
        (ON_INSTANTIATE, Some(DONT_INHERIT)) => Traits::DONT_INHERIT,
        (ON_DELETE, Some(DELETE)) => Traits::DELETES_HOLDERS,
        (ON_DELETE, Some(PANIC)) => Traits::KEPT_BY_HOLDERS,
        (ON_DELETE_TARGET, Some(DELETE)) => Traits::DELETES_SOURCES,
        (ON_DELETE_TARGET, Some(PANIC)) => Traits::KEEPS_TARGETS,
        _ => Traits::empty(),
    }
}

impl World {
    /// Brings an entity's info in line with its ids.
    pub(super) fn refresh_traits(&mut self, entity: Entity) {
        let ids = self.ids(entity);
        let intrinsic = self.store.traits_of(entity) & Traits::INTRINSIC;
        let traits = ids.iter().fold(intrinsic, |traits, &id| traits | traits_from(id));
        let with = ids.iter().filter(|&&id| traits_from(id) == Traits::WITH);
        let one_of = ids.iter().rfind(|&&id| traits_from(id) == Traits::ONE_OF);
        let one_of = one_of.map_or(Entity::NULL, |id| id.target().unwrap_or(entity));
        // Particles are `Local` by the thousand, and never become ids.
        if traits == Traits::LOCAL && self.store.info_of(entity).is_none() {
            return;
        }
        let info = self.store.ensure_info(entity);
        let is_type = self.store.info(info).declared().is_some();
        self.types.simulated_changes += u64::from(is_type && !entity.is_local());
        self.store.set_traits(info, traits, with.filter_map(|id| id.target()).collect(), one_of);
        self.rewire_observers_of(entity);
    }

    /// Checks that a live entity may gain or lose an id that gives it a trait.
    pub(super) fn check_trait_change(&self, entity: Entity, id: Id) -> Result<()> {
        let replaced = id.target().and_then(|_| self.target(entity, id.first()));
        let replaced = replaced.map(|target| traits_from(Id::pair(id.first(), target)));
        let changed = traits_from(id) | replaced.unwrap_or_default();
        let is_in_use = self.store.info_of(entity).is_some_and(|info| self.store.is_in_use(info));
        let why = if builtin::is_builtin(entity) {
            "it is built in"
        } else if is_in_use && !ALWAYS_CHANGEABLE.contains(changed) {
            "it is in use"
        } else if changed == Traits::LOCAL && entity.is_local() {
            // From then on the simulation could not refer to it, or would have lost sight of it.
            if !self.has_simulated_sources(entity) {
                return Ok(());
            }
            "the simulation refers to it"
        } else {
            return Ok(());
        };
        let (id, entity) = (self.id_path(id), self.path(entity));
        let message = format!("the trait {id} of {entity} can't be changed: {why}");
        Err(Error::new(ErrorKind::Forbidden, message))
    }

    fn has_simulated_sources(&self, entity: Entity) -> bool {
        let mut mentions = Vec::new();
        self.store.mentions(entity, u32::MAX, &mut mentions);
        mentions
            .iter()
            .any(|&(source, id, _)| !source.is_local() && !self.is_marked_local(id.first()))
    }

    /// Whether the entity has the tag `Local`.
    #[inline]
    pub(crate) fn is_marked_local(&self, entity: Entity) -> bool {
        self.store.is(entity, crate::storage::TableFlags::MARKED_LOCAL)
    }

    /// Whether the entity is a type, module, system or the like: outside the simulation, but known
    /// to it by its path.
    #[inline]
    pub fn is_definition(&self, entity: Entity) -> bool {
        entity.is_local() && self.is_alive(entity) && !self.is_marked_local(entity)
    }

    /// Protects an entity from being deleted, renamed or moved, as built-in ones and Rust's types are.
    pub fn make_permanent(&mut self, entity: Entity) -> Result<()> {
        self.check_alive(entity)?;
        let info = self.store.ensure_info(entity);
        self.store.add_intrinsic_trait(info, Traits::PERMANENT);
        Ok(())
    }

    pub(crate) fn check_not_permanent(&self, entity: Entity, action: &str) -> Result<()> {
        if !self.is_permanent(entity) {
            return Ok(());
        }
        let message = format!("{} is built in, and can't be {action}", self.path(entity));
        Err(Error::new(ErrorKind::Forbidden, message))
    }
}
