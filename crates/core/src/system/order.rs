//! The order of phases, and of the systems in each.

use super::schedule::{ByEntity, Phase, Schedule};
use crate::builtin::{ON_START, PHASE};
use crate::{Entity, Error, ErrorKind, Result, World};
use std::ops::Range;

/// One part of a frame.
#[derive(Clone)]
pub(super) enum Stage {
    /// A phase that has systems.
    Phase { entity: Entity, is_fixed: bool, systems: Range<usize> },
    /// Begins a tick or, if none is left, goes on after the stage `end`.
    Tick { end: usize },
    /// Goes back to the stage `start`.
    EndOfTick { start: usize },
}

impl Schedule {
    /// The phases in running order: the fixed ones together, where the first of them is.
    fn running_phases(&self) -> Vec<&Phase> {
        let first_fixed = self.phases.iter().position(|phase| phase.is_fixed).unwrap_or(0);
        let mut phases: Vec<_> = self.phases.iter().collect();
        phases[first_fixed..].sort_by_key(|phase| !phase.is_fixed);
        phases
    }

    /// Puts the systems in running order, unless a pass is using their places.
    #[inline]
    pub(super) fn sort(&mut self) {
        if self.is_stale && self.depth == 0 && self.open_frame.is_none() {
            self.sort_systems();
            self.list_stages();
            self.is_stale = false;
        }
    }

    #[cold]
    fn sort_systems(&mut self) {
        self.systems.retain(|system| !system.entity.is_null());
        self.systems.sort_by_key(|system| system.about.birth);
        self.number_systems();
        let turns = self.turns();
        let ranks: ByEntity<_> =
            self.running_phases().iter().enumerate().map(|(at, it)| (it.entity, at)).collect();
        let rank = |phase| ranks.get(&phase).copied().unwrap_or(usize::MAX);
        (self.systems)
            .sort_by_cached_key(|it| (rank(it.about.phase), turns[self.slots[&it.entity]]));
        self.number_systems();
    }

    fn number_systems(&mut self) {
        self.slots.extend(self.systems.iter().enumerate().map(|(at, it)| (it.entity, at)));
    }

    /// Each system's turn: oldest first, but right after those of its phase that it waits for.
    fn turns(&self) -> Vec<usize> {
        let mut awaited = vec![Vec::new(); self.systems.len()];
        for (first, then) in self.edges.iter().map(|(a, b)| (self.slots[a], self.slots[b])) {
            if self.systems[first].about.phase == self.systems[then].about.phase {
                awaited[then].push(first);
            }
        }
        awaited.iter_mut().for_each(|all| all.sort_unstable_by(|a, b| b.cmp(a)));
        let (mut turns, mut next) = (vec![0; awaited.len()], 1..);
        let mut waiting: Vec<_> = (0..awaited.len()).rev().collect();
        while let Some(&at) = waiting.last() {
            if let Some(first) = awaited[at].pop() {
                waiting.push(first);
                continue;
            }
            if turns[at] == 0 {
                turns[at] = next.next().unwrap_or_default();
            }
            waiting.pop();
        }
        turns
    }

    fn list_stages(&mut self) {
        let (mut stages, mut start) = (Vec::new(), 0);
        for group in self.running_phases().chunk_by(|a, b| a.is_fixed == b.is_fixed) {
            let (tick, is_fixed) = (stages.len(), group[0].is_fixed);
            stages.extend(is_fixed.then_some(Stage::Tick { end: 0 }));
            for &&Phase { entity, .. } in group {
                let len =
                    self.systems[start..].iter().take_while(|it| it.about.phase == entity).count();
                let systems = start..start + len;
                stages.extend((len > 0).then_some(Stage::Phase { entity, is_fixed, systems }));
                start += len;
            }
            if is_fixed {
                stages[tick] = Stage::Tick { end: stages.len() };
                stages.push(Stage::EndOfTick { start: tick });
            }
        }
        self.stages = stages;
    }
}

/// A system that is to get a place in the order. One that is yet to be made has the null handle.
pub(super) struct Placed<'a> {
    pub(super) entity: Entity,
    pub(super) path: &'a str,
    pub(super) phase: Entity,
    pub(super) before: &'a [Entity],
    pub(super) after: &'a [Entity],
}

impl Placed<'_> {
    pub(super) fn edges(&self) -> impl Iterator<Item = (Entity, Entity)> {
        let before = self.before.iter().map(|&other| (self.entity, other));
        before.chain(self.after.iter().map(|&other| (other, self.entity)))
    }
}

impl World {
    /// Makes a phase that runs right before another.
    pub fn add_phase_before(&mut self, path: &str, phase: Entity) -> Result<Entity> {
        self.add_phase(path, phase, 0)
    }

    /// Makes a phase that runs right after another.
    pub fn add_phase_after(&mut self, path: &str, phase: Entity) -> Result<Entity> {
        self.add_phase(path, phase, 1)
    }

    fn add_phase(&mut self, path: &str, neighbour: Entity, offset: usize) -> Result<Entity> {
        self.phase_position(neighbour)?;
        let entity = self.define_member(path, PHASE, false)?;
        let at = self.phase_position(neighbour)? + offset;
        self.schedule.phases.insert(at, Phase { entity, is_fixed: false });
        Ok(entity)
    }

    /// Puts a phase on the [fixed step](World::set_fixed_step), or takes it off. The fixed phases run
    /// as a group, at the place of the first, once for each tick that is due.
    pub fn set_fixed(&mut self, phase: Entity, is_fixed: bool) -> Result<()> {
        let at = self.phase_position(phase)?;
        if phase == ON_START && is_fixed {
            return Err(Error::new(ErrorKind::Invalid, "OnStart runs once, so it can't be fixed"));
        }
        let schedule = &mut self.schedule;
        (schedule.phases[at].is_fixed, schedule.is_stale) = (is_fixed, true);
        Ok(())
    }

    pub(super) fn phase_position(&self, phase: Entity) -> Result<usize> {
        self.check_alive(phase)?;
        let position = self.schedule.phases.iter().position(|known| known.entity == phase);
        position.ok_or_else(|| self.is_not(phase, "a phase"))
    }

    /// Makes one system run before another, from the next frame on.
    ///
    /// Fails if their phases run the other way round, or if it closes a cycle.
    pub fn order_systems(&mut self, first: Entity, then: Entity) -> Result<()> {
        let phase = self.schedule.systems[self.system_slot(first)?].about.phase;
        let path = &self.path(first);
        self.check_place(&Placed { entity: first, path, phase, before: &[then], after: &[] })?;
        self.schedule.edges.push((first, then));
        self.schedule.is_stale = true;
        Ok(())
    }

    pub(super) fn check_place(&self, placed: &Placed<'_>) -> Result<()> {
        self.phase_position(placed.phase)?;
        if placed.edges().next().is_none() {
            return Ok(());
        }
        for &other in placed.before.iter().chain(placed.after) {
            self.system_slot(other)?;
        }
        let name = |it| if it == placed.entity { placed.path.to_owned() } else { self.path(it) };
        let phase = |it| match self.schedule.about(it) {
            Some(about) if it != placed.entity => about.phase,
            _ => placed.phase,
        };
        let phases = self.schedule.running_phases();
        let rank = |it| phases.iter().position(|known| known.entity == phase(it));
        if let Some((first, then)) = placed.edges().find(|&(a, b)| rank(a) > rank(b)) {
            let [late, early] = [first, then].map(|it| self.path(phase(it)));
            let (first, then) = (name(first), name(then));
            let message = format!("{first} can't run before {then}, since {late} follows {early}");
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        let edges = self.schedule.edges.iter().copied().chain(placed.edges());
        let Some(cycle) = cycle_through(placed.entity, edges) else { return Ok(()) };
        let cycle = cycle.into_iter().map(name).collect::<Vec<_>>().join(" before ");
        Err(Error::new(ErrorKind::Cycle, format!("the order of systems has a cycle: {cycle}")))
    }
}

/// The shortest way along the edges from `start` back to it, with both ends.
fn cycle_through(
    start: Entity,
    edges: impl Iterator<Item = (Entity, Entity)>,
) -> Option<Vec<Entity>> {
    let mut successors = ByEntity::<Vec<Entity>>::default();
    edges.for_each(|(first, then)| successors.entry(first).or_default().push(then));
    let mut came_from = ByEntity::default();
    let mut frontier = std::collections::VecDeque::from([start]);
    while let Some(from) = frontier.pop_front() {
        for to in successors.remove(&from).unwrap_or_default() {
            came_from.entry(to).or_insert(from);
            frontier.push_back(to);
        }
    }
    let mut cycle = vec![start, *came_from.get(&start)?];
    while let Some(last) = cycle.last().filter(|&&last| last != start) {
        cycle.push(came_from[last]);
    }
    cycle.reverse();
    Some(cycle)
}
