//! The state of one script or one instance of a template. It is plain data.

mod claim;
mod frames;
mod sites;

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use motes_core::{Entity, Id};

pub(crate) use self::claim::{Claim, Claimed};
use self::frames::Frames;
pub(crate) use self::sites::{Input, Sense, Site, SiteId};
use crate::definitions::Closure;
use crate::future::Wait;
use crate::program::{Code, THIS};
use crate::val::Val;

/// Ids sort by age, which a save keeps. It keeps neither of their numbers.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct UnitId {
    /// No unit has 0.
    pub(crate) serial: u32,
    pub(crate) index: u32,
    /// It is an instance on a `Local` entity, and so no part of the simulation.
    pub(crate) is_local: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Unit {
    pub(crate) id: UnitId,
    pub(crate) owner: Owner,
    /// A script has one. An instance has one for each template of its chain, the base first.
    pub(crate) layers: Vec<Layer>,
    pub(crate) frames: Frames,
    /// The first is the record of the whole body.
    pub(crate) sites: Vec<Site>,
    /// What a script's statements without inputs own. Only an update changes it, so it is kept apart
    /// from the first site, and copies of the unit share it.
    pub(crate) fixed: Option<Arc<Vec<Claim>>>,
    pub(crate) free_sites: Vec<u32>,
    pub(crate) stamps: u32,
    /// Frame, slot, and a site that read it.
    pub(crate) readers: BTreeSet<(u32, u32, u32)>,
    /// Entity, id, and a site that competes for it with others.
    pub(crate) rivals: BTreeSet<(Entity, Id, u32)>,
    /// The anonymous children that its instances got from their prefabs.
    pub(crate) copies: Vec<Entity>,
    pub(crate) tasks: Vec<Task>,
    pub(crate) pending: Option<Box<Pending>>,
}

/// What a unit has only while it is being updated, or after an update failed.
#[derive(Clone, Default)]
pub(crate) struct Pending {
    /// The sites to run again, under their places in source order.
    pub(crate) dirty: BTreeSet<(Vec<u32>, SiteId)>,
    pub(crate) failed: Vec<SiteId>,
    /// By layer and offset, the anonymous entities that a site made when it last ran.
    pub(crate) anonymous: HashMap<(u16, u32), Entity>,
    /// While new code runs: what only the old code has declared so far. An entity has the null id.
    pub(crate) stale: Option<HashSet<(Entity, Id)>>,
    /// The named entities that the sites of this reaction have dropped, and the ids they gave them.
    /// They go at its end, since a later site may declare them.
    pub(crate) dropped: Vec<Claim>,
    /// A site is running again.
    pub(crate) is_repeat: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Owner {
    /// A script that runs once.
    #[default]
    Nobody,
    /// A lone expression, whose record serves only to undo it if it fails.
    Expression,
    Script(Entity),
    Instance {
        entity: Entity,
        template: Entity,
    },
}

#[derive(Clone)]
pub(crate) struct Layer {
    pub(crate) body: Body,
    pub(crate) frame: u32,
}

#[derive(Clone)]
pub(crate) enum Body {
    /// The code is there once its first run is over, and only if some of it can run again.
    Script(Option<Arc<Code>>),
    Template(Arc<Closure>),
}

/// The position of a task that has ended.
pub(crate) const ENDED: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(crate) struct Task {
    pub(crate) layer: u16,
    pub(crate) code: u32,
    pub(crate) frame: u32,
    pub(crate) next: u32,
    pub(crate) awaits: Option<Wait>,
}

impl Body {
    pub(crate) fn parts(&self) -> Option<(&Code, &[Val])> {
        match self {
            Self::Script(code) => Some((code.as_ref()?, &[])),
            Self::Template(closure) => Some((&closure.code.code, &closure.captures)),
        }
    }
}

impl Unit {
    pub(crate) fn new(id: UnitId, owner: Owner) -> Self {
        Self { id, owner, ..Self::default() }
    }

    /// Whether a statement failed, and has not run well since.
    pub(crate) fn has_failed(&self) -> bool {
        self.pending.as_ref().is_some_and(|pending| !pending.failed.is_empty())
    }

    /// The template whose body is this layer.
    pub(crate) fn template_of(&self, layer: u16) -> Option<Entity> {
        match &self.layers.get(usize::from(layer))?.body {
            Body::Template(closure) => Some(closure.entity),
            Body::Script(_) => None,
        }
    }

    #[inline]
    pub(crate) fn is_tracked(&self) -> bool {
        self.owner != Owner::Nobody
    }

    pub(crate) fn pending(&mut self) -> &mut Pending {
        self.pending.get_or_insert_default()
    }

    #[inline]
    pub(crate) fn stale(&mut self) -> Option<&mut HashSet<(Entity, Id)>> {
        self.pending.as_mut()?.stale.as_mut()
    }

    /// Whether only the old code has declared this so far.
    #[inline]
    pub(crate) fn is_stale(&mut self, entity: Entity, id: Id) -> bool {
        self.stale().is_some_and(|stale| stale.contains(&(entity, id)))
    }

    pub(crate) fn push_layer(&mut self, body: Body, slots: u32) {
        let frame = self.frames.open(None, slots);
        self.layers.push(Layer { body, frame });
    }

    /// Makes room for the slots of the statements after an `include`.
    pub(crate) fn grow_script(&mut self, slots: u32) {
        self.frames.grow(self.layers[0].frame, slots);
    }

    /// The code of a script, if some of it can run again.
    pub(crate) fn script_code(&self) -> Option<&Arc<Code>> {
        match &self.layers.first()?.body {
            Body::Script(code) => code.as_ref(),
            Body::Template(_) => None,
        }
    }

    pub(crate) fn closure(&self) -> Option<&Arc<Closure>> {
        match &self.layers.last()?.body {
            Body::Template(closure) => Some(closure),
            Body::Script(_) => None,
        }
    }

    /// Gives the instance a layer for the template and each of its bases.
    pub(crate) fn push_chain(&mut self, closure: &Arc<Closure>, entity: Entity) {
        self.layers.reserve_exact(1);
        for layer in closure.chain() {
            self.push_layer(Body::Template(layer.clone()), layer.code.code.slots);
            *self.frames.slot(self.layers[self.layers.len() - 1].frame, THIS.slot) =
                Val::Entity(entity);
        }
        self.layers.reverse();
    }

    pub(crate) fn has_running_tasks(&self) -> bool {
        self.tasks.iter().any(|task| task.next != ENDED)
    }

    pub(crate) fn waits(&self) -> impl Iterator<Item = Wait> {
        self.tasks.iter().filter_map(|task| task.awaits)
    }

    /// Ends the update of a script, by moving the claims of its first site to [`Unit::fixed`].
    pub(crate) fn seal(&mut self) {
        if let (None, Some(root)) = (&self.fixed, self.sites.first_mut()) {
            self.fixed = Some(Arc::new(std::mem::take(&mut root.claims)));
        }
    }
}
