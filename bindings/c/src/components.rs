//! Registering components and relations.

use crate::events;
use crate::fatal::{CText, Call};
use crate::state::components::{ABSTRACT, CHILD_OF, DISABLED, Hooks, Kind, NAME};
use crate::state::{State, enter};
use crate::types::{self, StructDesc};
use motes::{Trait, World, builtin};
use std::sync::atomic::AtomicU16;

const RELATION: u32 = 1;
const CASCADE_DELETE: u32 = 4;

#[repr(C)]
pub struct ComponentDesc<'a> {
    name: CText,
    size: u64,
    hooks: Hooks,
    relation_flags: u32,
    struct_desc: Option<&'a StructDesc>,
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
    call.next_id("components", all.len() + usize::from(is_relation));
    let name = types::name_or(&desc.name, "Component", all.len() as u16 + 1);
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
pub unsafe extern "C" fn ecs_component_init(desc: Option<&ComponentDesc<'_>>) -> u16 {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_component_init") };
    let desc = call.required("the descriptor", desc);
    state.events.defining(world, |world| register(call, state, world, desc))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_component_register(
    id: *mut u16,
    desc: Option<&ComponentDesc<'_>>,
) -> u16 {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_component_register") };
    let desc = call.required("the descriptor", desc);
    let make = || state.events.defining(world, |world| register(call, state, world, desc));
    // SAFETY: the variable lasts until the world ends, as the header asks.
    let id = unsafe { state.fill_once(call, id, make) };
    state.components.get(call, id).id
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_with(component: u16, require: u16) {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_with") };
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
