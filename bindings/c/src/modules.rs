//! Modules.

use crate::fatal::CText;
use crate::state::{State, begin, enter};
use crate::systems::switch;
use crate::types;
use motes::{Entity, World};
use std::ffi::c_void;

#[repr(C)]
pub struct ModuleDesc {
    name: CText,
    id: *mut u16,
    import: Option<unsafe extern "C" fn(*const c_void)>,
    desc: *const c_void,
    desc_size: u32,
    disabled: bool,
}

/// # Safety
/// `id` is null, or a variable.
unsafe fn imported(state: &State, id: *const u16) -> Option<u16> {
    // SAFETY: the caller's promise.
    unsafe { id.as_ref() }.copied().filter(|&id| state.modules.all.get(id).is_some())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_module_init(desc: Option<&ModuleDesc>) -> u16 {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_module_init") };
    let &ModuleDesc { ref name, id: variable, import, desc, disabled, .. } =
        call.required("the descriptor", desc);
    let (modules, import) = (&state.modules, call.required("the import callback", import));
    // SAFETY: the header's terms.
    if let Some(id) = unsafe { imported(state, variable) } {
        return id;
    }
    let id = call.next_id("modules", modules.all.len());
    let path = types::free_path(world, Entity::NULL, &types::name_or(name, "Module", id));
    let set_up = |world: &mut World, module| {
        modules.all.push(module);
        let outer = modules.importing.replace(module);
        // SAFETY: the header's terms. The callback is the game's, for these settings.
        unsafe {
            if !variable.is_null() {
                state.fill(variable, id);
            }
            state.lend(world, || import(desc));
        }
        modules.importing.set(outer);
        Ok(())
    };
    let module = call.ok(state.events.defining(world, |world| world.import_with(&path, set_up)));
    if disabled {
        switch((call, state, world), module, false);
    }
    id
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_module_find(id: *const u16) -> u16 {
    // SAFETY: the header's terms.
    unsafe { imported(begin("ecs_module_find").1, id) }.unwrap_or(0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_module_enable(id: u16) {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_module_enable") };
    switch((call, state, world), state.modules.find(call, id), true);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_module_disable(id: u16) {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_module_disable") };
    switch((call, state, world), state.modules.find(call, id), false);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_module_is_enabled(id: u16) -> bool {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_module_is_enabled") };
    world.is_enabled(state.modules.find(call, id))
}
