//! The state of one script or one instance of a template. It is plain data.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use motes_core::{Entity, Id, World};

use super::Claim;
use super::sites::{Site, SiteId};
use super::task::Task;
use crate::definitions::Closure;
use crate::program::Code;
use crate::runtime::{Runtime, UnitId};
use crate::val::Val;

#[derive(Clone, Default)]
pub(crate) struct Unit {
    pub(crate) id: UnitId,
    pub(crate) owner: Owner,
    /// A script has one. An instance has one for each template of its chain, the base first.
    pub(super) layers: Vec<Layer>,
    pub(super) frames: Frames,
    /// The first is the record of the whole body.
    pub(super) sites: Vec<Site>,
    /// What a script's statements without inputs own. Only an update changes it, so it is kept apart
    /// from the first site, and copies of the unit share it.
    pub(crate) fixed: Option<Arc<Vec<Claim>>>,
    pub(super) free_sites: Vec<u32>,
    pub(super) stamps: u32,
    /// Frame, slot, and a site that read it.
    pub(super) readers: BTreeSet<(u32, u32, u32)>,
    /// Entity, id, and a site that competes for it with others.
    pub(super) rivals: BTreeSet<(Entity, Id, u32)>,
    /// The anonymous children that its instances got from their prefabs.
    pub(super) copies: Vec<Entity>,
    pub(super) tasks: Vec<Task>,
    pub(super) pending: Option<Box<Pending>>,
}

/// What a unit has only while it is being updated, or after an update failed.
#[derive(Clone, Default)]
pub(super) struct Pending {
    /// The sites to run again, under their places in source order.
    pub(super) dirty: BTreeSet<(Vec<u32>, SiteId)>,
    pub(super) failed: Vec<SiteId>,
    /// By layer and offset, the anonymous entities that a site made when it last ran.
    pub(super) anonymous: HashMap<(u16, u32), Entity>,
    /// While new code runs: what only the old code has declared so far. An entity has the null id.
    pub(super) stale: Option<HashSet<(Entity, Id)>>,
    /// The named entities that the sites of this reaction have dropped, and the ids they gave them.
    /// They go at its end, since a later site may declare them.
    pub(super) dropped: Vec<Claim>,
    /// A site is running again.
    pub(super) is_repeat: bool,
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
pub(super) struct Layer {
    pub(super) body: Body,
    pub(super) frame: u32,
}

#[derive(Clone)]
pub(crate) enum Body {
    /// The code is there once its first run is over, and only if some of it can run again.
    Script(Option<Arc<Code>>),
    Template(Arc<Closure>),
}

impl Body {
    pub(super) fn parts(&self) -> Option<(&Code, &[Val])> {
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

    pub(super) fn pending(&mut self) -> &mut Pending {
        self.pending.get_or_insert_default()
    }

    #[inline]
    pub(super) fn stale(&mut self) -> Option<&mut HashSet<(Entity, Id)>> {
        self.pending.as_mut()?.stale.as_mut()
    }

    /// Whether only the old code has declared this so far.
    #[inline]
    pub(super) fn is_stale(&mut self, entity: Entity, id: Id) -> bool {
        self.stale().is_some_and(|stale| stale.contains(&(entity, id)))
    }

    pub(crate) fn push_layer(&mut self, body: Body, slots: u32) {
        let frame = self.frames.open(None, slots);
        self.layers.push(Layer { body, frame });
    }

    /// Makes room for the slots of the statements after an `include`.
    pub(crate) fn grow_script(&mut self, slots: u32) {
        self.frames.all[self.layers[0].frame as usize].slots.resize(slots as usize, Val::Unset);
    }

    /// Ends a script's run. One without inputs or tasks keeps only the list of what it owns.
    pub(crate) fn keep_code(&mut self, world: &mut World, code: Code) {
        if self.sites.len() == 1 && self.tasks.is_empty() {
            (self.layers, self.frames) = Default::default();
            return;
        }
        let code = Arc::new(code);
        if !self.is_tracked() {
            Runtime::of(world).unmanaged.insert(code.fingerprint(), code.clone());
        }
        self.layers[0].body = Body::Script(Some(code));
    }

    /// The code of a script, if some of it can run again.
    pub(crate) fn script_code(&self) -> Option<&Arc<Code>> {
        match &self.layers.first()?.body {
            Body::Script(code) => code.as_ref(),
            Body::Template(_) => None,
        }
    }

    /// Ends the update of a script, by moving the claims of its first site to [`Unit::fixed`].
    pub(crate) fn seal(&mut self) {
        if let (None, Some(root)) = (&self.fixed, self.sites.first_mut()) {
            self.fixed = Some(Arc::new(std::mem::take(&mut root.claims)));
        }
    }
}

/// The variables of a body, a round of a loop, a call or a task.
#[derive(Clone)]
struct Frame {
    outer: u32,
    level: u32,
    slots: Vec<Val>,
}

#[derive(Clone, Default)]
pub(super) struct Frames {
    all: Vec<Frame>,
    free: Vec<u32>,
}

impl Frames {
    #[inline]
    pub(super) fn open(&mut self, outer: Option<u32>, slots: u32) -> u32 {
        let level = outer.map_or(0, |outer| self.level(outer) + 1);
        let index = self.free.pop().unwrap_or_else(|| {
            self.all.reserve_exact(usize::from(self.all.is_empty()));
            self.all.push(Frame { outer: 0, level, slots: Vec::with_capacity(slots as usize) });
            self.all.len() as u32 - 1
        });
        let frame = &mut self.all[index as usize];
        (frame.outer, frame.level) = (outer.unwrap_or(index), level);
        frame.slots.resize(slots as usize, Val::Unset);
        index
    }

    #[inline]
    pub(super) fn close(&mut self, frame: u32) {
        self.all[frame as usize].slots.clear();
        self.free.push(frame);
    }

    #[inline]
    pub(super) fn level(&self, frame: u32) -> u32 {
        self.all[frame as usize].level
    }

    /// The frame of this level, of those around `frame`.
    #[inline]
    pub(super) fn at_level(&self, mut frame: u32, level: u32) -> u32 {
        while self.level(frame) > level {
            frame = self.all[frame as usize].outer;
        }
        frame
    }

    #[inline]
    pub(super) fn slot(&mut self, frame: u32, slot: u32) -> &mut Val {
        let slots = &mut self.all[frame as usize].slots;
        // A frame from a save has only the slots that were set.
        if slot as usize >= slots.len() {
            slots.resize(slot as usize + 1, Val::Unset);
        }
        &mut slots[slot as usize]
    }

    pub(super) fn outer(&self, frame: u32) -> u32 {
        self.all[frame as usize].outer
    }

    pub(super) fn values(&self, frame: u32) -> &[Val] {
        &self.all[frame as usize].slots
    }
}
