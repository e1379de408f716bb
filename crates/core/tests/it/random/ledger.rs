//! A second copy of a world's contents, kept up by hooks and observers alone.

use super::schema::*;
use motes_core::{Entity, Event, Id, On, Term, World, builtin};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

/// Who was told of an id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Listener {
    Hook(Key),
    Observer(Key),
}

pub(crate) type Entries = BTreeMap<(Listener, Entity, Id), Option<i32>>;

#[derive(Clone, Default)]
pub(crate) struct Ledger(Arc<Mutex<Entries>>);

impl Ledger {
    /// The last of the definitions that it listens to.
    pub(crate) const LAST: Key = DISABLED;

    pub(crate) fn attach(world: &mut World, definitions: &[Entity]) -> Self {
        let ledger = Self::default();
        for (key, &entity) in (0..=Self::LAST).zip(definitions) {
            if key <= GUARDS {
                let mut config = world.configure(entity).unwrap();
                config.on_add(ledger.keeper(Listener::Hook(key))).unwrap();
                config.on_set(ledger.keeper(Listener::Hook(key))).unwrap();
                config.on_remove(ledger.keeper(Listener::Hook(key))).unwrap();
            }
            for id in [Id::of(entity), Id::pair(entity, builtin::WILDCARD)] {
                let own = Term::new(id).own().exact().direct();
                let observer = world.observer(On::Add, own).on(On::Set).on(On::Remove);
                observer.including_hidden().run(ledger.keeper(Listener::Observer(key))).unwrap();
            }
        }
        ledger
    }

    pub(crate) fn entries(&self) -> Entries {
        self.0.lock().unwrap().clone()
    }

    fn keeper(&self, listener: Listener) -> impl FnMut(&mut Event<'_>) + Send + use<> {
        let entries = self.0.clone();
        move |event| {
            let (entity, id, kind) = (event.entity(), event.id(), event.kind());
            if entity.is_local() {
                return;
            }
            assert!(event.owns(entity, id), "{listener:?} got {kind:?} of absent {id:?}");
            let value = event.get_value(entity, id).map(read_value);
            let mut entries = entries.lock().unwrap();
            let earlier = match kind {
                On::Remove => entries.remove(&(listener, entity, id)),
                _ => entries.insert((listener, entity, id), value),
            };
            drop(entries);
            assert_eq!(earlier.is_none(), kind == On::Add, "{listener:?} {kind:?} {entity} {id:?}");
        }
    }
}
