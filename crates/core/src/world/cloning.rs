//! Cloning an entity or a subtree, within a world or from another.

use super::World;
use super::events::Notice;
use super::insert::Change;
use super::stencil::{Node, Stencil};
use crate::builtin::{CHILD_OF, LOCAL, PREFAB};
use crate::storage::{Origin, Traits};
use crate::{Commands, Entity, Error, ErrorKind, Id, Result};
use std::collections::{BTreeMap, BTreeSet};

/// What to clone and where to, for [`World::clone_entity`] and [`World::clone_from_world`]. An
/// [`Entity`] converts to that of itself alone.
///
/// A clone gets the ids that the original owns, with their values and switches. It does not get the name,
/// `Local` components, local children, or a symmetric exclusive pair with an entity outside the copy.
/// Pairs and entity members that refer to something in the copy refer to its clone.
///
/// ```
/// # use motes_core::{Cloning, Spawn, World};
/// let mut world = World::new();
/// let argo = world.spawn_with(&Spawn::new().name("argo"), ())?;
/// world.spawn_with(&Spawn::new().parent(argo).name("mast"), ())?;
/// world.clone_entity(Cloning::of(argo).with_descendants().name("twin"))?;
/// assert!(world.lookup("twin.mast").is_some());
/// # Ok::<(), motes_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Cloning {
    pub(super) original: Entity,
    pub(super) has_descendants: bool,
    onto: Option<Entity>,
    parent: Option<Entity>,
    name: String,
}

impl Cloning {
    /// A new, unnamed entity like this one. It has the same parent, or in another world none.
    pub fn of(original: Entity) -> Self {
        Self { original, ..Self::default() }
    }

    /// Clones its descendants too, with their names and order.
    pub fn with_descendants(self) -> Self {
        Self { has_descendants: true, ..self }
    }

    /// Makes no new entity, but overwrites and adds to this one, which keeps its name and parent. So do its
    /// descendants that have the names of the original's.
    pub fn onto(self, entity: Entity) -> Self {
        Self { onto: Some(entity), ..self }
    }

    /// Gives the new entity this parent. The null entity is the root.
    pub fn parent(self, parent: Entity) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// Gives the new entity a name.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }
}

impl From<Entity> for Cloning {
    fn from(original: Entity) -> Self {
        Self::of(original)
    }
}

/// The entity that a node becomes.
#[derive(Clone, Copy)]
struct Twin {
    entity: Entity,
    /// For a new one, its parent, which may be null.
    new_below: Option<Entity>,
}

impl World {
    /// Clones an entity, and returns the clone. All of the copy is in place before its first event.
    ///
    /// Fails if the original is dead or a definition, if one of its types is not `Clone`, or if the clone
    /// may not have one of the ids.
    pub fn clone_entity(&mut self, how: impl Into<Cloning>) -> Result<Entity> {
        let how = how.into();
        let stencil = Stencil::cut(self, &how)?;
        let parent = how.parent.or(self.parent(how.original)).unwrap_or_default();
        self.print(stencil, &how, parent)
    }

    /// The same, for an original in another world.
    ///
    /// What it refers to outside the copy is matched by path, and Rust types are registered if need be.
    /// This fails if a component, relationship or base has no match. A pair whose target has none is left
    /// out, and such a member becomes null.
    pub fn clone_from_world(&mut self, source: &World, how: impl Into<Cloning>) -> Result<Entity> {
        let how = how.into();
        let mut stencil = Stencil::cut(source, &how)?;
        stencil.translate(source, self)?;
        self.print(stencil, &how, how.parent.unwrap_or_default())
    }

    fn print(&mut self, mut stencil: Stencil, how: &Cloning, parent: Entity) -> Result<Entity> {
        match how.onto {
            Some(entity) => self.check_alive(entity)?,
            None if parent.is_null() => self.check_name_free(parent, &how.name, Entity::NULL)?,
            None => {
                self.check_alive(parent)?;
                self.check_name_free(parent, &how.name, Entity::NULL)?;
            }
        }
        stencil.nodes[0].name.clone_from(&how.name);
        let twins = self.find_or_spawn_twins(&stencil.nodes, how.onto, parent);
        stencil.follow(|node| twins[node].entity);

        let is_in_prefab = self.is_prefab(how.onto.unwrap_or(parent));
        let plan = |(node, &twin)| self.plan_twin(node, twin, is_in_prefab);
        let changes: Result<Vec<_>> = stencil.nodes.iter_mut().zip(&twins).map(plan).collect();
        let changes = changes.and_then(|changes| match how.onto {
            Some(_) => self.check_no_joint_cycle(&changes).map(|()| changes),
            None => Ok(changes),
        });
        let changes = changes.inspect_err(|_| self.unspawn(&twins))?;

        let (mut notices, mut switches) = (Vec::new(), Vec::new());
        for ((node, twin), change) in stencil.nodes.iter().zip(&twins).zip(changes) {
            self.commit_late(change, &mut notices);
            for (id, is_on) in node.switches() {
                match self.store.place(id).filter(|_| twin.new_below.is_some()) {
                    Some(place) if !is_on => self.store.toggle(twin.entity, place, false),
                    Some(_) => {}
                    None => switches.push((twin.entity, id, is_on)),
                }
            }
            if twin.new_below.is_some() && !node.name.is_empty() {
                self.store.set_name(twin.entity, &node.name);
            }
        }
        self.announce(&mut notices);
        self.without_draining(|world| {
            switches.into_iter().for_each(|(entity, id, on)| _ = world.toggle(entity, id, on));
        });
        self.settled(Ok(twins[0].entity))
    }

    /// The new ones are bare, and not linked yet.
    fn find_or_spawn_twins(
        &mut self,
        nodes: &[Node],
        onto: Option<Entity>,
        parent: Entity,
    ) -> Vec<Twin> {
        let mut twins: Vec<Twin> = Vec::new();
        for node in nodes {
            let (parent, existing) = match node.parent.map(|at| twins[at].entity) {
                Some(parent) => (parent, self.child(parent, &node.name)),
                None => (parent, onto),
            };
            twins.push(existing.map(|entity| Twin { entity, new_below: None }).unwrap_or_else(
                || {
                    let is_new_parent = node.parent.is_some_and(|at| twins[at].new_below.is_some());
                    let is_below_local =
                        self.is_marked_local(parent) || is_new_parent && parent.is_local();
                    let entity =
                        self.allocators[usize::from(node.is_local || is_below_local)].take();
                    self.store.spawn_bare(entity);
                    Twin { entity, new_below: Some(parent) }
                },
            ));
        }
        twins
    }

    /// Leaves no trace of the new ones, not even in the handles that come next.
    fn unspawn(&mut self, twins: &[Twin]) {
        for &Twin { entity, .. } in twins.iter().rev().filter(|twin| twin.new_below.is_some()) {
            self.store.destroy(entity);
            let freed = Origin::Free(usize::MAX, entity);
            let origin = if entity.generation() == 0 { Origin::Unused } else { freed };
            self.allocators[usize::from(entity.is_local())].put_back(entity, origin);
        }
    }

    fn plan_twin(&mut self, node: &mut Node, twin: Twin, is_in_prefab: bool) -> Result<Change> {
        let mut change = Change::to(twin.entity);
        if let Some(parent) = twin.new_below {
            let link = (!parent.is_null()).then_some(Id::pair(CHILD_OF, parent));
            let marks = [(twin.entity.is_local(), LOCAL), (is_in_prefab, PREFAB)].into_iter();
            let mut ids = link.into_iter().chain(marks.filter(|it| it.0).map(|it| Id::of(it.1)));
            ids.try_for_each(|id| self.plan(&mut change, id, None))?;
        }
        for part in &mut node.parts {
            self.plan(&mut change, part.id, part.value.take())?;
        }
        self.check_values(&change).map(|()| change)
    }

    /// Each change was checked alone. Those to entities that exist may close a cycle together.
    fn check_no_joint_cycle(&self, changes: &[Change]) -> Result<()> {
        let mut planned = BTreeMap::<_, Vec<_>>::new();
        for change in changes {
            for id in change.additions.iter().map(|it| it.id).filter(|id| !id.is_auto_override()) {
                if self.store.traits_of(id.first()).contains(Traits::ACYCLIC) {
                    planned.entry((id.first(), change.to.entity)).or_default().extend(id.target());
                }
            }
        }
        // A depth-first search. An entity is on the stack a second time to be left again.
        let (mut open, mut left) = (BTreeSet::new(), BTreeSet::new());
        let mut stack: Vec<_> = planned.keys().map(|&start| (start, false)).collect();
        while let Some((at @ (by, entity), is_leaving)) = stack.pop() {
            if is_leaving {
                open.remove(&at);
                left.insert(at);
            } else if !left.contains(&at) {
                if !open.insert(at) {
                    let (entity, by) = (self.path(entity), self.path(by));
                    let message = format!("the clone would close a cycle of {by} at {entity}");
                    return Err(Error::new(ErrorKind::Cycle, message));
                }
                stack.push((at, true));
                let new = planned.get(&at).into_iter().flatten().copied();
                stack.extend(self.targets(entity, by).chain(new).map(|next| ((by, next), false)));
            }
        }
        Ok(())
    }

    /// Stores a change that was planned before others were stored, whose symmetric pairs may have brought
    /// some of its ids along.
    pub(super) fn commit_late(&mut self, mut change: Change, notices: &mut Vec<Notice>) {
        let entity = change.to.entity;
        change.additions.retain_mut(|addition| {
            let is_there = self.store.owned(entity, addition.place).is_some();
            if let Some(value) = addition.value.take_if(|_| is_there) {
                self.store.overwrite(entity, addition.place, value);
                notices.push(Notice::set(entity, addition.id));
            }
            !is_there
        });
        self.commit(&mut change, notices);
    }
}

impl Commands<'_> {
    /// Queues [`World::clone_entity`]. To know the clone's handle, spawn an entity and clone
    /// [onto](Cloning::onto) that.
    pub fn clone_entity(&mut self, how: impl Into<Cloning>) {
        let mut how = how.into();
        self.push(how.original, move |world, original| {
            let resolve = |entity| world.flush.pending.resolve(entity);
            (how.onto, how.parent) = (how.onto.map(resolve), how.parent.map(resolve));
            world.clone_entity(Cloning { original, ..how }).map(drop)
        });
    }
}
