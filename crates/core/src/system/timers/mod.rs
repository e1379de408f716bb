//! A world's timers, and the systems that follow them.

mod timer;

pub use timer::Timer;

use super::schedule::ByEntity;
use super::time::Beat;
use crate::builtin::TIMER;
use crate::persist::{Plain, Reading, State};
use crate::persist::{by_path, misfit};
use crate::{Entity, Result, World};

struct Entry {
    entity: Entity,
    timer: Timer,
    /// What a snapshot from before its making puts back.
    as_made: Timer,
}

/// What a system that follows a timer has coming.
#[derive(Clone, Copy, Default, PartialEq)]
struct Wait {
    has_fired: bool,
    seconds: f64,
}

#[derive(Default)]
pub(super) struct Timers {
    /// Oldest first, so a source comes before the timers that count it.
    all: Vec<Entry>,
    places: ByEntity<usize>,
    /// Each system's timer.
    followers: ByEntity<(Entity, Wait)>,
}

impl Timers {
    pub(super) fn entities(&self) -> impl Iterator<Item = Entity> {
        self.all.iter().map(|entry| entry.entity)
    }

    fn get(&self, entity: Entity) -> Option<&Timer> {
        Some(&self.all[*self.places.get(&entity)?].timer)
    }

    /// Makes an entity a timer. One that was made the same before goes on from where it is.
    pub(super) fn insert(&mut self, entity: Entity, timer: Timer) {
        let entry = Entry { entity, timer, as_made: timer };
        match self.places.get(&entity) {
            Some(&at) if self.all[at].as_made == timer => {}
            Some(&at) => self.all[at] = entry,
            None => {
                self.places.insert(entity, self.all.len());
                self.all.push(entry);
            }
        }
    }

    pub(super) fn follow(&mut self, system: Entity, timer: Option<Entity>) {
        if timer != Some(system) {
            self.remove(system);
        }
        let wait = self.followers.remove(&system).map(|old| old.1).unwrap_or_default();
        self.followers.extend(timer.map(|timer| (system, (timer, wait))));
    }

    pub(super) fn forget(&mut self, entity: Entity) {
        self.follow(entity, None);
    }

    fn remove(&mut self, entity: Entity) {
        if let Some(gone) = self.places.remove(&entity) {
            self.all.remove(gone);
            self.places.values_mut().filter(|at| **at > gone).for_each(|at| *at -= 1);
        }
    }

    /// Whether a system's timer has fired since its last turn; none if it follows none.
    #[inline]
    pub(super) fn take_firing(&mut self, system: Entity) -> Option<bool> {
        Some(std::mem::take(&mut self.followers.get_mut(&system)?.1.has_fired))
    }

    pub(super) fn take_time_waited(&mut self, system: Entity) -> Option<f32> {
        Some(std::mem::take(&mut self.followers.get_mut(&system)?.1.seconds) as f32)
    }
}

impl World {
    /// Makes a timer that systems can [follow](crate::SystemBuilder::follow). It counts ticks if the
    /// world has a fixed step and the timer's entity is not `Local`, and otherwise frames.
    ///
    /// Fails if the path is taken, the period makes no sense, or its source is no timer.
    pub fn add_timer(&mut self, path: &str, timer: Timer) -> Result<Entity> {
        self.check_timer(&timer)?;
        let entity = self.define_member(path, TIMER, false)?;
        self.schedule.timers.insert(entity, timer);
        Ok(entity)
    }

    /// A shared timer, or a system's own.
    pub fn timer(&self, entity: Entity) -> Option<&Timer> {
        self.schedule.timers.get(entity)
    }

    /// The same, to stop, start, reset or replace.
    pub fn timer_mut(&mut self, entity: Entity) -> Option<&mut Timer> {
        let timers = &mut self.schedule.timers;
        Some(&mut timers.all[*timers.places.get(&entity)?].timer)
    }

    pub(super) fn check_timer(&self, timer: &Timer) -> Result<()> {
        timer.check()?;
        timer.source().map_or(Ok(()), |source| self.check_is_timer(source))
    }

    pub(super) fn check_is_timer(&self, entity: Entity) -> Result<()> {
        self.check_alive(entity)?;
        self.timer(entity).map(drop).ok_or_else(|| self.is_not(entity, "a timer"))
    }

    /// Lets a frame or a tick of `dt` seconds pass for the timers and systems that count those.
    pub(super) fn advance_timers(&mut self, beat: Beat, dt: f32) {
        for at in 0..self.schedule.timers.all.len() {
            let timers = &self.schedule.timers;
            let Entry { entity, timer, .. } = timers.all[at];
            if self.beat_of_timer(entity) == beat {
                let source = timer.source().and_then(|source| timers.get(source));
                let (has_fired, is_on) =
                    (source.is_some_and(Timer::has_fired), self.is_active(entity));
                self.schedule.timers.all[at].timer.advance(dt, has_fired, !is_on);
            }
        }
        let mut followers = std::mem::take(&mut self.schedule.timers.followers);
        for (&system, (timer, wait)) in &mut followers {
            let has_fired = self.timer(*timer).is_some_and(Timer::has_fired);
            wait.has_fired |= has_fired && self.beat_of_timer(*timer) == beat;
            wait.seconds += if self.beat_of(system) == beat { dt.into() } else { 0.0 };
        }
        self.schedule.timers.followers = followers;
    }

    /// One that counts another's firings steps along with it.
    fn beat_of_timer(&self, timer: Entity) -> Beat {
        let sources = std::iter::successors(Some(timer), |&timer| self.timer(timer)?.source());
        // Timers that were replaced may count each other.
        self.beat_of(sources.take(self.schedule.timers.all.len()).last().unwrap_or(timer))
    }

    fn beat_of(&self, system_or_timer: Entity) -> Beat {
        let is_fixed = match self.schedule.about(system_or_timer) {
            Some(system) => self.schedule.is_fixed(system.phase),
            None => self.schedule.has_fixed_step() && self.is_definition(system_or_timer),
        };
        if is_fixed { Beat::Tick } else { Beat::Frame }
    }
}

/// The timers and waits that are not local, each sorted by entity.
#[derive(Default)]
pub(super) struct SimulatedTimers {
    timers: Vec<(Entity, Timer)>,
    waits: Vec<(Entity, Wait)>,
}

impl SimulatedTimers {
    fn sort(&mut self) {
        self.timers.sort_unstable_by_key(|entry| entry.0);
        self.waits.sort_unstable_by_key(|entry| entry.0);
    }
}

fn find<T: Copy>(sorted: &[(Entity, T)], entity: Entity) -> Option<T> {
    Some(sorted[sorted.binary_search_by_key(&entity, |entry| entry.0).ok()?].1)
}

impl State for SimulatedTimers {
    const NAME: &'static str = "motes.timers";

    fn capture(&mut self, world: &World) -> Result<()> {
        let live = &world.schedule.timers;
        let timers = live.all.iter().filter(|it| it.timer != it.as_made);
        let waits = live.followers.iter().filter(|it| it.1.1 != Wait::default());
        self.timers.clear();
        self.timers.extend(timers.map(|it| (it.entity, it.timer)));
        self.timers.retain(|it| world.is_definition(it.0));
        self.waits.clear();
        self.waits.extend(waits.map(|(&system, &(_, wait))| (system, wait)));
        self.waits.retain(|it| world.is_definition(it.0));
        self.sort();
        Ok(())
    }

    fn restore(&self, world: &mut World) {
        let mut live = std::mem::take(&mut world.schedule.timers);
        for entry in live.all.iter_mut().filter(|entry| world.is_definition(entry.entity)) {
            entry.timer = find(&self.timers, entry.entity).unwrap_or(entry.as_made);
        }
        for (&system, (_, wait)) in
            live.followers.iter_mut().filter(|it| world.is_definition(*it.0))
        {
            *wait = find(&self.waits, system).unwrap_or_default();
        }
        world.schedule.timers = live;
    }

    fn write(&self, world: &World) -> Result<Plain> {
        if self.timers.is_empty() && self.waits.is_empty() {
            return Ok(Plain::Null);
        }
        let wait = |wait: Wait| Plain::List(vec![wait.has_fired.into(), wait.seconds.into()]);
        Ok(Plain::record([
            ("timers", by_path(world, self.timers.iter().map(|it| (it.0, it.1.write())))),
            ("waits", by_path(world, self.waits.iter().map(|it| (it.0, wait(it.1))))),
        ]))
    }

    fn read(plain: &Plain, reading: &mut Reading<'_>) -> Result<Self> {
        let mut copy = Self::default();
        if plain.is_null() {
            return Ok(copy);
        }
        for (key, timer) in plain.field("timers")?.entries()? {
            let entity = key.to()?;
            match reading.world.timer(entity) {
                Some(_) => copy.timers.push((entity, Timer::read(timer)?)),
                None => misfit(reading, entity, "has no timer")?,
            }
        }
        for (key, wait) in plain.field("waits")?.entries()? {
            let (system, [has_fired, seconds]) = (key.to()?, wait.tuple()?);
            let wait = Wait { has_fired: has_fired.to()?, seconds: seconds.to()? };
            match reading.world.schedule.timers.followers.contains_key(&system) {
                true => copy.waits.push((system, wait)),
                false => misfit(reading, system, "follows no timer")?,
            }
        }
        copy.sort();
        Ok(copy)
    }
}
