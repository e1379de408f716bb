//! Registering components and relations, and what each id stands for in the world.

use crate::events;
use crate::fatal::{CText, Call};
use crate::state::{Numbered, State, enter};
use crate::types::{self, StructDesc};
use motes::raw::Pinned;
use motes::{Entity, Trait, World, builtin};
use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::sync::atomic::AtomicU16;

const RELATION: u32 = 1;
const CASCADE_DELETE: u32 = 4;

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

#[repr(C)]
pub struct ComponentDesc<'a> {
    name: CText,
    size: u64,
    hooks: Hooks,
    relation_flags: u32,
    struct_desc: Option<&'a StructDesc>,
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
    /// The world tells [`events`] what happens to it.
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

    pub(crate) fn all(&self) -> impl Iterator<Item = &Component> {
        self.0.iter()
    }

    /// The latest struct that has this name in C.
    pub(crate) fn named(&self, name: &str) -> Option<Pinned> {
        self.0.iter().rev().filter(|it| it.name == name).find_map(Component::stored)
    }

    fn add(&self, name: &str, kind: Kind, hooks: Hooks) -> &Component {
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

    fn add_relation(&self, name: &str, relationship: Entity, hooks: Hooks) -> &Component {
        let relation = self.add(name, Kind::Relation(relationship), hooks);
        self.add(&format!("ecs_source({name})"), Kind::Source(relationship), Hooks::default());
        relation
    }

    /// Whether one component is the other, or requires it at any depth.
    fn leads_to(&self, from: u16, to: u16) -> bool {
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
        state: &State,
        world: &mut World,
        entity: Entity,
    ) -> Option<*mut c_void> {
        Some(match self.kind {
            Kind::Stored(stored) => world.get_raw(entity, stored)?.cast(),
            Kind::Relation(by) => state.views.target(world.target(entity, by)?).cast(),
            Kind::Source(_) => self.is_on(world, entity).then_some(std::ptr::null_mut())?,
            Kind::Name => state.views.name(entity, world.name(entity)?).cast(),
        })
    }
}

/// Lets the descriptors of the built-in components be statics. Nothing reads them.
#[repr(transparent)]
pub struct Unread(ComponentDesc<'static>);

// SAFETY: its pointers are null.
unsafe impl Sync for Unread {}

macro_rules! builtins {
    ($($id:ident = $variable:ident $desc:ident,)*) => {
        $(
            #[unsafe(no_mangle)]
            pub static $variable: AtomicU16 = AtomicU16::new(0);
            #[unsafe(no_mangle)]
            pub static $desc: Unread = Unread(ComponentDesc {
                name: CText::NULL,
                size: 0,
                hooks: Hooks { on_set: None, on_remove: None, on_add: None },
                relation_flags: 0,
                struct_desc: None,
            });
        )*

        fn fill_builtin_ids(state: &State) {
            // SAFETY: statics last.
            $(unsafe { state.fill($variable.as_ptr(), $id) };)*
        }
    };
}

builtins! {
    CHILD_OF = siecs_id_ChildOf siecs_desc_ChildOf,
    NAME = siecs_id_Name siecs_desc_Name,
    DISABLED = siecs_id_Disabled siecs_desc_Disabled,
    ABSTRACT = siecs_id_Abstract siecs_desc_Abstract,
}

pub(crate) fn register_builtins(state: &State, world: &mut World) -> motes::Result<()> {
    let (all, none) = (&state.components, Hooks::default());
    all.add_relation("ChildOf", builtin::CHILD_OF, none);
    all.add("Name", Kind::Name, none);
    all.add("Disabled", Kind::Stored(world.pin(builtin::DISABLED)?), none);
    all.add("Abstract", Kind::Stored(world.pin(builtin::PREFAB)?), none);
    fill_builtin_ids(state);
    Ok(())
}

fn register(call: Call, state: &State, world: &mut World, desc: &ComponentDesc<'_>) -> u16 {
    let (all, is_relation) = (&state.components, desc.relation_flags & RELATION != 0);
    call.next_id("components", all.0.len() + usize::from(is_relation));
    let name = types::name_or(&desc.name, "Component", all.0.len() as u16 + 1);
    if is_relation && ![0, size_of::<u64>() as u64].contains(&desc.size) {
        call.fatal(format_args!(
            "the relation {name} has size {}, not that of its target",
            desc.size
        ));
    }
    let entity = call.ok(types::spawn(world, state.modules.importing(), &name));
    let component = if is_relation {
        let cascade =
            (desc.relation_flags & CASCADE_DELETE != 0).then_some(Trait::DeleteWithTarget);
        for name in
            [Trait::Exclusive, Trait::PairIsTag, Trait::DontInherit].into_iter().chain(cascade)
        {
            call.ok(world.configure(entity).and_then(|mut it| it.add_trait(name)));
        }
        call.ok(world.pin(entity));
        all.add_relation(&name, entity, desc.hooks)
    } else {
        call.ok(world.add(entity, (builtin::ON_INSTANTIATE, builtin::INHERIT)));
        let stored = types::define((call, state, world), entity, desc.size, desc.struct_desc);
        all.add(&name, Kind::Stored(stored), desc.hooks)
    };
    let Hooks { on_set, on_remove, on_add } = desc.hooks;
    let has_hooks = on_set.is_some() || on_remove.is_some() || on_add.is_some();
    if state.observers.adopt(component.id) || has_hooks {
        call.ok(events::hear(state, world, component));
    }
    component.id
}

#[unsafe(no_mangle)]
pub extern "C" fn ecs_component_init(desc: Option<&ComponentDesc<'_>>) -> u16 {
    let (call, state, world) = enter("ecs_component_init");
    let desc = call.required("the descriptor", desc);
    state.events.defining(world, |world| register(call, state, world, desc))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_component_register(
    id: *mut u16,
    desc: Option<&ComponentDesc<'_>>,
) -> u16 {
    let (call, state, world) = enter("ecs_component_register");
    let desc = call.required("the descriptor", desc);
    let make = || state.events.defining(world, |world| register(call, state, world, desc));
    // SAFETY: the variable lasts until the world ends, as the header asks.
    let id = unsafe { state.fill_once(call, id, make) };
    state.components.get(call, id).id
}

#[unsafe(no_mangle)]
pub extern "C" fn ecs_with(component: u16, require: u16) {
    let (call, state, world) = enter("ecs_with");
    let [component, required] = [component, require].map(|id| state.components.get(call, id));
    let (name, other) = (&component.name, &required.name);
    if state.components.leads_to(required.id, component.id) {
        call.fatal(format_args!("{name} can't require {other}: that closes a cycle"));
    }
    if matches!(required.kind, Kind::Relation(_) | Kind::Source(_)) {
        call.fatal(format_args!("{name} can't require {other}, which needs another entity"));
    }
    if !component.requires.borrow().contains(&require) {
        component.requires.borrow_mut().push(require);
    }
    call.ok(state.events.defining(world, |world| events::hear(state, world, component)));
}
