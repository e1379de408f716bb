//! The world's types for C's structs.

use crate::fatal::{self, CText, Call, c_string};
use crate::state::State;
use motes::raw::Pinned;
use motes::{Entity, Reflect, Spawn, Text, Type, World, reflect};
use std::alloc::Layout;
use std::ffi::CString;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The alignment of a value that states none, if its size allows.
const DEFAULT_ALIGNMENT: usize = 16;

#[repr(C)]
pub struct StructDesc {
    name: CText,
    fields: CText,
    size: usize,
    align: usize,
}

/// A `char *` of the game's.
#[derive(Reflect, Clone, Copy, Default)]
#[motes(path = "siecs.string", opaque = Text, to = CharPointer::show, from = CharPointer::load)]
#[repr(transparent)]
struct CharPointer(usize);

/// The text that the members of loaded values point to.
static LOADED: Mutex<std::collections::BTreeSet<CString>> =
    Mutex::new(std::collections::BTreeSet::new());
static IS_LOADING: AtomicBool = AtomicBool::new(false);

impl CharPointer {
    fn show(&self) -> Text {
        // SAFETY: a `char *` in a reflected struct is null or a C string, as the documentation asks.
        unsafe { fatal::text(std::ptr::with_exposed_provenance(self.0)) }.as_deref().into()
    }

    /// Tools may not repoint a member, since the game may own what it points to.
    fn load(text: Text) -> Result<Self, &'static str> {
        if !IS_LOADING.load(Relaxed) {
            return Err("only the game can change a `char *`");
        }
        let Some(text) = text.get().map(c_string) else { return Ok(Self(0)) };
        let mut loaded = LOADED.lock().expect("nothing panics under the lock");
        loaded.insert(text.clone());
        Ok(Self(loaded.get(&text).map_or(0, |kept| kept.as_ptr().expose_provenance())))
    }
}

/// Lets `char *` members be given text while a save is loaded.
pub(crate) fn loading<T>(load: impl FnOnce() -> T) -> T {
    IS_LOADING.store(true, Relaxed);
    let result = load();
    IS_LOADING.store(false, Relaxed);
    result
}

pub(crate) fn free_loaded_text() {
    *LOADED.lock().expect("nothing panics under the lock") = Default::default();
}

/// `name` if no child of `parent` has it, and otherwise the first free `name_2`, `name_3` and so on.
pub(crate) fn free_name(world: &World, parent: Entity, name: &str) -> String {
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    let mut names = std::iter::once(name.to_owned()).chain(numbered);
    names.find(|name| world.child(parent, name).is_none()).expect("there is no end of them")
}

/// The same, as one step of a path.
pub(crate) fn free_path(world: &World, parent: Entity, name: &str) -> String {
    let mut path = String::new();
    motes::path::push_name(&mut path, &free_name(world, parent, name));
    path
}

/// The name in a descriptor, or one made of its kind and id.
pub(crate) fn name_or(name: &CText, kind: &str, id: u16) -> String {
    let name = name.lossy().filter(|name| !name.is_empty());
    name.map_or_else(|| format!("{kind}{id}"), String::from)
}

/// Spawns the entity of a component, relation or resource.
pub(crate) fn spawn(world: &mut World, parent: Entity, name: &str) -> motes::Result<Entity> {
    reflect::import(world)?;
    let name = free_name(world, parent, name);
    world.spawn_with(&Spawn::new().definition().parent(parent).name(name), ())
}

/// Gives such an entity the type of a struct, with its members if they are understood.
pub(crate) fn define(
    (call, state, world): (Call, &State, &mut World),
    entity: Entity,
    size: u64,
    desc: Option<&StructDesc>,
) -> Pinned {
    if size == 0 {
        return call.ok(world.pin(entity));
    }
    let fields = desc.and_then(|desc| desc.fields.lossy());
    let (path, size) = (world.path(entity), usize::try_from(size).unwrap_or(usize::MAX));
    let natural = DEFAULT_ALIGNMENT.min(1 << size.trailing_zeros());
    let align = desc.map(|desc| desc.align).filter(|&align| align != 0).unwrap_or(natural);
    let bytes = call.ok(Type::bytes(&path, size, align));

    let named = |name: &str| match name {
        "char*" => Some(Type::of::<CharPointer>()),
        _ => world.type_of(state.components.named(name)?.entity()).cloned(),
    };
    let parse = |layout: Layout| reflect::c_struct(&path, fields.as_deref()?, layout, &named).ok();
    let shown = parse(bytes.layout()).filter(Type::is_copy);
    if shown.is_none_or(|ty| reflect::define(world, entity, ty).is_err()) {
        call.ok(reflect::define(world, entity, bytes));
    }
    call.ok(world.pin(entity))
}
