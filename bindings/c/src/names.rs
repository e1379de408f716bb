//! `Name` and the targets of relations, which the world does not keep as structs.
//!
//! Siblings' names differ in the world, and need not in C. An entity whose name is taken gets its index after
//! it, as in `goblin~17`, and C does not see that.

use crate::fatal::c_string;
use motes::{Entity, Result, World};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char};
use std::rc::Rc;

/// The structs that C's pointers lead to, by the index of the entity that each is about.
#[derive(Default)]
pub(crate) struct Views {
    targets: RefCell<HashMap<u32, Rc<Cell<u64>>>>,
    names: RefCell<HashMap<u32, Rc<NameView>>>,
}

struct NameView {
    value: Cell<*const c_char>,
    text: Option<CString>,
    /// The name in the world that `text` stands for.
    stored: RefCell<String>,
}

impl Views {
    pub(crate) fn target(&self, target: Entity) -> *mut u64 {
        let mut targets = self.targets.borrow_mut();
        let view = targets.entry(target.index()).or_default();
        view.set(target.to_bits());
        view.as_ptr()
    }

    /// The struct of an entity that has this name in the world. Its text stays while the name does.
    pub(crate) fn name(&self, entity: Entity, stored: &str) -> *mut *const c_char {
        let known = self.names.borrow().get(&entity.index()).cloned();
        let view = known.filter(|view| *view.stored.borrow() == stored);
        let view =
            view.unwrap_or_else(|| self.keep(entity, stored, shown(entity, stored).map(c_string)));
        view.value.set(view.text.as_deref().map_or(std::ptr::null(), CStr::as_ptr));
        view.value.as_ptr()
    }

    fn keep(&self, entity: Entity, stored: &str, text: Option<CString>) -> Rc<NameView> {
        let view =
            Rc::new(NameView { value: Cell::default(), text, stored: stored.to_owned().into() });
        self.names.borrow_mut().insert(entity.index(), view.clone());
        view
    }

    pub(crate) fn rename(
        &self,
        world: &mut World,
        entity: Entity,
        text: Option<CString>,
    ) -> Result<()> {
        let wanted = text.as_deref().map(CStr::to_string_lossy);
        let parent = world.parent(entity).unwrap_or_default();
        let stored = stored(world, entity, wanted.as_deref(), [parent; 2]);
        self.keep(entity, &stored, text);
        world.set_name(entity, &stored)
    }

    /// Gives an entity a name that is free where it is, and under its next parent too.
    pub(crate) fn prepare_move(&self, world: &mut World, entity: Entity, to: Entity) -> Result<()> {
        let is_taken = |name: &&str| world.child(to, name).is_some_and(|other| other != entity);
        let Some(old) = world.name(entity).filter(is_taken) else { return Ok(()) };
        let new = stored(
            world,
            entity,
            shown(entity, old),
            [world.parent(entity).unwrap_or_default(), to],
        );
        if let Some(view) =
            self.names.borrow().get(&entity.index()).filter(|it| *it.stored.borrow() == old)
        {
            view.stored.replace(new.clone());
        }
        world.set_name(entity, &new)
    }
}

/// The name in the world for C's text, or for NULL, among the children of these parents.
fn stored(world: &World, entity: Entity, text: Option<&str>, parents: [Entity; 2]) -> String {
    let index = entity.index();
    let is_free = |name: &str| {
        parents.iter().all(|&parent| world.child(parent, name).is_none_or(|it| it == entity))
    };
    let plain = text.filter(|&text| !text.is_empty() && shown(entity, text) == Some(text));
    // Zeroes get past a sibling that was given such a name on purpose.
    let numbered =
        (0..).map(|zeroes| format!("{}{index}", "0".repeat(zeroes))).map(|number| match text {
            Some(text) => format!("{text}~{number}"),
            None => format!("~{number}~"),
        });
    let mut names = plain.map(String::from).into_iter().chain(numbered);
    names.find(|name| is_free(name)).expect("there is no end of them")
}

fn shown(entity: Entity, stored: &str) -> Option<&str> {
    let is_index = |digits: &str| digits.parse() == Ok(entity.index());
    let between = stored.strip_prefix('~').and_then(|rest| rest.strip_suffix('~'));
    match stored.rsplit_once('~') {
        _ if between.is_some_and(is_index) => None,
        Some((text, digits)) if is_index(digits) => Some(text),
        _ => Some(stored),
    }
}
