//! What a Rust type can ask for when it is registered.

use crate::{Component, Id, Result};
use std::marker::PhantomData;

/// A trait that a component can declare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Trait {
    Sparse,
    DontFragment,
    Partition,
    Local,
    Singleton,
    Exclusive,
    Symmetric,
    Acyclic,
    Traversable,
    Transitive,
    Reflexive,
    PairIsTag,
    CanToggle,
    Final,
    Relationship,
    Target,
    Inherit,
    DontInherit,
    DeleteWithTarget,
}

/// What a hook is told.
pub struct Event<'a>(PhantomData<&'a ()>);

/// The entity of a component that is being registered.
pub struct ComponentConfig<'a>(PhantomData<&'a ()>);

#[allow(missing_docs)]
impl ComponentConfig<'_> {
    pub fn add(&mut self, _id: impl Into<Id>) -> Result<()> {
        Ok(())
    }
    pub fn require<T: Component>(&mut self) -> Result<()> {
        Ok(())
    }
    pub fn trait_(&mut self, _name: Trait) -> Result<()> {
        Ok(())
    }
    pub fn on_add(&mut self, _f: impl FnMut(&mut Event<'_>) + Send + 'static) -> Result<()> {
        Ok(())
    }
    pub fn on_set(&mut self, _f: impl FnMut(&mut Event<'_>) + Send + 'static) -> Result<()> {
        Ok(())
    }
    pub fn on_remove(&mut self, _f: impl FnMut(&mut Event<'_>) + Send + 'static) -> Result<()> {
        Ok(())
    }
    pub fn on_replace(&mut self, _f: impl FnMut(&mut Event<'_>) + Send + 'static) -> Result<()> {
        Ok(())
    }
    pub fn on_validate(
        &mut self,
        _f: impl FnMut(&mut Event<'_>) -> bool + Send + 'static,
    ) -> Result<()> {
        Ok(())
    }
}
