//! What is kept of each managed script.

use std::collections::{BTreeMap, VecDeque};

use motes_core::{Entity, Id, Text, World};

use super::Runtime;
use crate::fault::{Fault, Missing};
use crate::unit::UnitId;
use crate::{Script, Source};

#[derive(Default)]
pub(crate) struct Managed {
    pub(crate) scripts: BTreeMap<Entity, State>,
    /// Kept apart from the component, which any script or command can set.
    pub(crate) files: BTreeMap<Entity, String>,
    /// Goes up when what a script's statements without inputs own may have changed.
    pub(crate) revision: u64,
}

pub(crate) struct State {
    pub(crate) standing: Standing,
    pub(crate) earlier: VecDeque<Text>,
    /// The code as last loaded or saved.
    pub(crate) saved: Text,
    /// The files that the last code which parsed includes.
    pub(crate) includes: Vec<String>,
    /// The latest text did not parse.
    pub(crate) is_unparsed: bool,
}

/// What play can change about a script, since one that waits may come to run.
#[derive(Clone)]
pub(crate) struct Standing {
    pub(crate) unit: UnitId,
    /// The last code that worked, which is what the world shows.
    pub(crate) good: Option<Source>,
    /// The stored error is about the latest code, so no reaction of the last good code clears it.
    pub(crate) is_broken: bool,
    pub(crate) missing: Option<Missing>,
}

impl Managed {
    pub(crate) fn forget(&mut self, script: Entity) -> Option<UnitId> {
        self.revision += 1;
        self.files.remove(&script);
        self.scripts.remove(&script).map(|state| state.standing.unit)
    }

    pub(crate) fn standings(&self) -> impl Iterator<Item = (Entity, &Standing)> {
        self.scripts.iter().map(|(&script, state)| (script, &state.standing))
    }

    pub(crate) fn waits_for(&self, entity: Entity, id: Id) -> bool {
        self.standings().any(|(_, standing)| {
            matches!(standing.missing, Some(Missing::Component(e, i)) if (e, i) == (entity, id))
        })
    }
}

pub(crate) fn state(world: &mut World, script: Entity) -> Option<&mut State> {
    Runtime::of(world).managed.scripts.get_mut(&script)
}

pub(crate) fn is_script(world: &mut World, script: Entity, unit: UnitId) -> bool {
    state(world, script).is_some_and(|state| state.standing.unit == unit)
}

pub(crate) fn store_error(world: &mut World, script: Entity, fault: Option<&Fault>) {
    let error = fault.map(|fault| fault.to_error().to_string());
    let Some(own) = world.get::<Script>(script).filter(|own| own.error() != error.as_deref())
    else {
        return;
    };
    let own = Script { error: error.as_deref().into(), ..own.clone() };
    if let Err(error) = world.set(script, own) {
        world.report(error);
    }
}

pub(crate) fn store_update_error(world: &mut World, script: Entity, fault: Option<&Fault>) {
    if state(world, script).is_some_and(|state| !state.standing.is_broken) {
        store_error(world, script, fault);
    }
}
