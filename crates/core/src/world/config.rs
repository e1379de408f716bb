//! Giving a component its traits and hooks.

use super::events::Callback;
use super::{Event, World};
use crate::storage::Listened;
use crate::{AnyId, Component, Entity, Id, Result, builtin};

/// A trait of a component or relationship. Each is an id from [`builtin`] on its entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trait {
    /// See [`builtin::SPARSE`].
    Sparse,
    /// See [`builtin::DONT_FRAGMENT`].
    DontFragment,
    /// See [`builtin::PARTITION`].
    Partition,
    /// See [`builtin::LOCAL`].
    Local,
    /// See [`builtin::SINGLETON`].
    Singleton,
    /// See [`builtin::EXCLUSIVE`].
    Exclusive,
    /// See [`builtin::SYMMETRIC`].
    Symmetric,
    /// See [`builtin::ACYCLIC`].
    Acyclic,
    /// See [`builtin::TRAVERSABLE`].
    Traversable,
    /// See [`builtin::TRANSITIVE`].
    Transitive,
    /// See [`builtin::REFLEXIVE`].
    Reflexive,
    /// See [`builtin::PAIR_IS_TAG`].
    PairIsTag,
    /// See [`builtin::CAN_TOGGLE`].
    CanToggle,
    /// See [`builtin::FINAL`].
    Final,
    /// See [`builtin::RELATIONSHIP`].
    Relationship,
    /// See [`builtin::TARGET`].
    Target,
    /// See [`builtin::FOLLOW_COPY`].
    FollowCopy,
    /// `(OnInstantiate, Inherit)`: instances share their base's value.
    Inherit,
    /// `(OnInstantiate, DontInherit)`: instances get nothing.
    DontInherit,
    /// `(OnDeleteTarget, Delete)`: deleting a target deletes its sources.
    DeleteWithTarget,
}

impl Trait {
    fn id(self) -> Id {
        Id::of(match self {
            Self::Sparse => builtin::SPARSE,
            Self::DontFragment => builtin::DONT_FRAGMENT,
            Self::Partition => builtin::PARTITION,
            Self::Local => builtin::LOCAL,
            Self::Singleton => builtin::SINGLETON,
            Self::Exclusive => builtin::EXCLUSIVE,
            Self::Symmetric => builtin::SYMMETRIC,
            Self::Acyclic => builtin::ACYCLIC,
            Self::Traversable => builtin::TRAVERSABLE,
            Self::Transitive => builtin::TRANSITIVE,
            Self::Reflexive => builtin::REFLEXIVE,
            Self::PairIsTag => builtin::PAIR_IS_TAG,
            Self::CanToggle => builtin::CAN_TOGGLE,
            Self::Final => builtin::FINAL,
            Self::Relationship => builtin::RELATIONSHIP,
            Self::Target => builtin::TARGET,
            Self::FollowCopy => builtin::FOLLOW_COPY,
            Self::Inherit => return Id::pair(builtin::ON_INSTANTIATE, builtin::INHERIT),
            Self::DontInherit => return Id::pair(builtin::ON_INSTANTIATE, builtin::DONT_INHERIT),
            Self::DeleteWithTarget => return Id::pair(builtin::ON_DELETE_TARGET, builtin::DELETE),
        })
    }
}

/// Sets the traits and hooks of one component, tag or relationship, before it is in use.
///
/// A hook runs before the observers of the same event, for prefabs and disabled entities too. A
/// relationship's hooks serve all its pairs, and a type's hooks also serve the pairs that have it.
pub struct ComponentConfig<'w> {
    world: &'w mut World,
    entity: Entity,
}

impl<'w> ComponentConfig<'w> {
    pub(super) fn new(world: &'w mut World, entity: Entity) -> Self {
        Self { world, entity }
    }

    /// Adds an id to the component's entity.
    pub fn add(&mut self, id: impl Into<AnyId>) -> Result<()> {
        self.world.add(self.entity, id)
    }

    /// Adds a trait.
    pub fn add_trait(&mut self, name: Trait) -> Result<()> {
        self.add(name.id())
    }

    /// Makes whoever gets this component get a default `C` too, unless they own one.
    pub fn require<C: Component>(&mut self) -> Result<()> {
        self.add((builtin::WITH, crate::id::<C>()))
    }

    /// Runs after an entity got the id.
    pub fn on_add(&mut self, hook: impl FnMut(&mut Event<'_>) + Send + 'static) -> Result<()> {
        self.hook(Listened::ADD, Callback::from_fn(hook))
    }

    /// Runs after a value was set, or reported with [`World::modified`].
    pub fn on_set(&mut self, hook: impl FnMut(&mut Event<'_>) + Send + 'static) -> Result<()> {
        self.hook(Listened::SET, Callback::from_fn(hook))
    }

    /// Runs before an entity loses the id, while the value can still be read.
    pub fn on_remove(&mut self, hook: impl FnMut(&mut Event<'_>) + Send + 'static) -> Result<()> {
        self.hook(Listened::REMOVE, Callback::from_fn(hook))
    }

    /// Runs before a set overwrites [`Event::value`] with [`Event::incoming`].
    pub fn on_replace(&mut self, hook: impl FnMut(&mut Event<'_>) + Send + 'static) -> Result<()> {
        self.hook(Listened::REPLACE, Callback::from_fn(hook))
    }

    /// Runs after a value was set. If it returns `false`, the value stays but `OnSet` is not sent.
    pub fn on_validate(
        &mut self,
        hook: impl FnMut(&mut Event<'_>) -> bool + Send + 'static,
    ) -> Result<()> {
        self.hook(Listened::VALIDATE, Callback::new(hook))
    }

    fn hook(&mut self, event: Listened, callback: Callback) -> Result<()> {
        self.world.add_hook(self.entity, event, callback)
    }
}
