//! What each of C's component ids stands for in the world.

use crate::fatal::Call;
use crate::names::Views;
use crate::numbered::Numbered;
use motes::raw::Pinned;
use motes::{Entity, World};
use std::cell::{Cell, RefCell};
use std::ffi::c_void;

pub(crate) const CHILD_OF: u16 = 1;
pub(crate) const NAME: u16 = 3;
pub(crate) const DISABLED: u16 = 4;
pub(crate) const ABSTRACT: u16 = 5;

pub(crate) type Hook = unsafe extern "C" fn(u64, u16, *mut c_void);

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub(crate) struct Hooks {
    pub(crate) on_set: Option<unsafe extern "C" fn(u64, u16, *const c_void, *mut c_void)>,
    pub(crate) on_remove: Option<Hook>,
    pub(crate) on_add: Option<Hook>,
}

/// What a component is in the world.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// A component or tag.
    Stored(Pinned),
    /// The pair of an exclusive relationship.
    Relation(Entity),
    /// Being the target of such a pair.
    Source(Entity),
    /// The entity's name.
    Name,
}

pub(crate) struct Component {
    /// The stored component, while giving and taking it concerns no hook, observer or `ecs_with`.
    pub(crate) plain: Cell<Option<Pinned>>,
    pub(crate) kind: Kind,
    pub(crate) id: u16,
    pub(crate) name: String,
    pub(crate) hooks: Hooks,
    /// A value that is all zeroes.
    pub(crate) zeroes: Box<[u8]>,
    pub(crate) requires: RefCell<Vec<u16>>,
    /// The world tells C what happens to it.
    pub(crate) is_heard: Cell<bool>,
}

#[derive(Default)]
pub(crate) struct Components(Numbered<Component>);

impl Components {
    #[inline(always)]
    pub(crate) fn get(&self, call: Call, id: u16) -> &Component {
        self.0.get(id).unwrap_or_else(|| unknown(call, id))
    }

    #[inline(always)]
    pub(crate) fn stored(&self, id: u16) -> Option<Pinned> {
        self.0.get(id)?.stored()
    }

    /// One whose id has been checked.
    pub(crate) fn known(&self, id: u16) -> &Component {
        self.0.get(id).expect("components stay registered")
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Component> {
        self.0.iter()
    }

    /// The latest struct that has this name in C.
    pub(crate) fn named(&self, name: &str) -> Option<Pinned> {
        self.0.iter().rev().filter(|it| it.name == name).find_map(Component::stored)
    }

    pub(crate) fn add(&self, name: &str, kind: Kind, hooks: Hooks) -> &Component {
        let stored = if let Kind::Stored(stored) = kind { Some(stored) } else { None };
        self.0.push(Component {
            plain: Cell::new(stored),
            kind,
            id: self.0.len() as u16 + 1,
            name: name.to_owned(),
            hooks,
            zeroes: vec![0; stored.map_or(size_of::<u64>(), Pinned::size)].into(),
            requires: RefCell::default(),
            is_heard: Cell::new(false),
        })
    }

    pub(crate) fn add_relation(
        &self,
        name: &str,
        relationship: Entity,
        hooks: Hooks,
    ) -> &Component {
        let relation = self.add(name, Kind::Relation(relationship), hooks);
        self.add(&format!("ecs_source({name})"), Kind::Source(relationship), Hooks::default());
        relation
    }

    /// Whether one component is the other, or requires it at any depth.
    pub(crate) fn leads_to(&self, from: u16, to: u16) -> bool {
        let (mut open, mut seen) = (vec![from], std::collections::HashSet::from([from]));
        while let Some(id) = open.pop() {
            open.extend(self.known(id).requires.borrow().iter().filter(|&&next| seen.insert(next)));
        }
        seen.contains(&to)
    }
}

#[cold]
fn unknown(call: Call, id: u16) -> ! {
    let advice = if id == 0 { "; is ECS_COMPONENT_REGISTER missing?" } else { "" };
    call.fatal(format_args!("component {id} is not registered{advice}"))
}

impl Component {
    #[inline(always)]
    pub(crate) fn stored(&self) -> Option<Pinned> {
        if let Kind::Stored(stored) = self.kind { Some(stored) } else { None }
    }

    /// Whether the entity owns or inherits it.
    pub(crate) fn is_on(&self, world: &World, entity: Entity) -> bool {
        match self.kind {
            Kind::Stored(stored) => world.has(entity, stored.entity()),
            _ => self.is_owned_by(world, entity),
        }
    }

    pub(crate) fn is_owned_by(&self, world: &World, entity: Entity) -> bool {
        match self.kind {
            Kind::Stored(stored) => world.owns(entity, stored.entity()),
            Kind::Relation(by) => world.target(entity, by).is_some(),
            Kind::Source(by) => world.sources(entity, by).next().is_some(),
            Kind::Name => world.name(entity).is_some(),
        }
    }

    /// The value that the entity owns or inherits. That of a tag is null.
    pub(crate) fn value(
        &self,
        views: &Views,
        world: &mut World,
        entity: Entity,
    ) -> Option<*mut c_void> {
        Some(match self.kind {
            Kind::Stored(stored) => world.get_raw(entity, stored)?.cast(),
            Kind::Relation(by) => views.target(world.target(entity, by)?).cast(),
            Kind::Source(_) => self.is_on(world, entity).then_some(std::ptr::null_mut())?,
            Kind::Name => views.name(entity, world.name(entity)?).cast(),
        })
    }
}
