//! Making the built-in entities.

use super::{ChildOf, ComponentLayout, Disabled, IsA, Prefab, World};
use crate::builtin::{self, *};
use crate::storage::types::Value;
use crate::storage::{Store, Traits};
use crate::{Entity, Id};

const EXCLUSIVE_TAG: &[Entity] = &[RELATIONSHIP, PAIR_IS_TAG, EXCLUSIVE];

const TAGS: &[(Entity, &[Entity])] = &[
    (
        IS_A,
        &[RELATIONSHIP, PAIR_IS_TAG, TRAIT, PARTITION, TRANSITIVE, TRAVERSABLE, ACYCLIC, REFLEXIVE],
    ),
    (CHILD_OF, &[RELATIONSHIP, PAIR_IS_TAG, TRAIT, EXCLUSIVE, TRAVERSABLE, ACYCLIC]),
    (DEPENDS_ON, &[RELATIONSHIP, PAIR_IS_TAG, TRAVERSABLE, ACYCLIC]),
    (SLOT_OF, EXCLUSIVE_TAG),
    (ON_INSTANTIATE, EXCLUSIVE_TAG),
    (ON_DELETE, EXCLUSIVE_TAG),
    (ON_DELETE_TARGET, EXCLUSIVE_TAG),
    (WITH, &[RELATIONSHIP, PAIR_IS_TAG, TRAIT, ACYCLIC]),
    (ONE_OF, &[PAIR_IS_TAG, TRAIT, EXCLUSIVE]),
    (FLECS, &[MODULE]),
    (CORE, &[MODULE]),
    (SYSTEM_MODULE, &[MODULE]),
    (PIPELINE, &[MODULE]),
    (BUILTIN_PIPELINE, &[PIPELINE_TAG]),
];

const NOT_INHERITED: &[Entity] =
    &[COMPONENT, IDENTIFIER, MODULE, PREFAB, DISABLED, OBSERVER, CHILD_OF, IS_A, SYSTEM, PHASE];

impl World {
    /// Goes around the rules, which need these entities.
    pub(super) fn bootstrap(&mut self) {
        for Builtin { parent, name } in builtin::ALL {
            let entity = self.allocators[1].take();
            self.store.spawn_bare(entity);
            if entity == FLECS {
                self.store.ensure_info(CHILD_OF);
                self.store.ensure_info(IS_A);
            } else {
                self.store.link(entity, Store::HIERARCHY, *parent);
            }
            self.store.set_name(entity, name);
        }
        let markers = || builtin::between(SPARSE, ON_DELETE_TARGET).chain([LOCAL]);
        for marker in markers() {
            let info = self.store.ensure_info(marker);
            self.store.add_intrinsic_trait(info, Traits::MARKER);
        }
        for &(entity, tags) in TAGS {
            tags.iter().for_each(|&tag| self.put_builtin(entity, Id::of(tag)));
        }
        let not_inherited = || markers().chain(NOT_INHERITED.iter().copied());
        for entity in not_inherited().filter(|&entity| entity != ON_INSTANTIATE) {
            self.put_builtin(entity, Id::pair(ON_INSTANTIATE, DONT_INHERIT));
        }
        self.put_builtin(CHILD_OF, Id::pair(ON_DELETE_TARGET, DELETE));
        not_inherited().chain([DEPENDS_ON, SLOT_OF]).for_each(|entity| self.refresh_traits(entity));
        for phase in builtin::between(ON_START, POST_FRAME) {
            self.put_builtin(phase, Id::of(PHASE));
        }

        self.bind_builtin::<Prefab>(PREFAB);
        self.bind_builtin::<Disabled>(DISABLED);
        self.bind_builtin::<ChildOf>(CHILD_OF);
        self.bind_builtin::<IsA>(IS_A);
        let layout = ComponentLayout::of(&self.bind_builtin::<ComponentLayout>(COMPONENT));
        let place = self.store.make_place(Id::of(COMPONENT));
        self.store.attach(COMPONENT, place, Some(Value::new(layout)));
        self.simulate_schedule().expect("no state is registered yet");
    }

    fn put_builtin(&mut self, entity: Entity, id: Id) {
        let place = self.store.make_place(id);
        self.store.attach(entity, place, None::<Value>);
    }
}
