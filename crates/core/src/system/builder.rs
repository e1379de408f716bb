//! Making and replacing systems. The methods that take their functions are in `fetch`.

use super::order::Placed;
use super::schedule::{About, System};
use super::{Condition, Runner, SystemKind, Timer};
use crate::builtin::{DEPENDS_ON, ON_UPDATE, QUERY, SYSTEM, WILDCARD};
use crate::{AnyId, Entity, Error, ErrorKind, Result, Term, Type, Value, World};

/// Describes a system. [`World::system`] starts one.
///
/// The methods that take the function make the system, and return its entity. They fail if the path is
/// taken, if two parameters could reach a value that one of them writes, or if the order has a cycle.
#[must_use = "a system exists only once it is given its function"]
pub struct SystemBuilder<'w> {
    pub(crate) world: &'w mut World,
    path: String,
    phase: Entity,
    pub(crate) terms: Vec<Term>,
    before: Vec<Entity>,
    after: Vec<Entity>,
    pub(crate) conditions: Vec<Result<Condition>>,
    timing: Option<Timing>,
    is_local: bool,
    runs_while_paused: bool,
    replaces: bool,
    /// The readers of changes from this one on are its parameters'.
    first_reader: u64,
}

/// What the schedule has to know of a system's parameters.
#[derive(Default)]
pub(crate) struct Uses {
    /// Those of the first query.
    pub(crate) terms: Option<Vec<Term>>,
    pub(crate) private: Vec<Type>,
    /// The types of the messages that it reads.
    pub(crate) reads: Vec<Type>,
}

#[derive(Clone, Copy)]
enum Timing {
    Own(Timer),
    Shared(Entity),
}

impl World {
    /// Starts a system, whose entity has this path, or a numbered name if that is empty. Disable that
    /// entity to pause the system, and delete it to end it. Within a phase, systems run oldest first.
    ///
    /// ```
    /// # use motes_core::{Commands, Component, Entity, Time, World};
    /// #[derive(Component)]
    /// struct Fuse(f32);
    ///
    /// let mut world = World::new();
    /// world.system("Burn").each(|(bomb, fuse): (Entity, &mut Fuse), time: Time, mut commands: Commands| {
    ///     fuse.0 -= time.dt;
    ///     if fuse.0 <= 0.0 {
    ///         commands.despawn(bomb);
    ///     }
    /// })?;
    /// let bomb = world.spawn(Fuse(1.5))?;
    /// world.progress(1.0);
    /// assert!(world.is_alive(bomb));
    /// world.progress(1.0);
    /// assert!(!world.is_alive(bomb));
    /// # Ok::<(), motes_core::Error>(())
    /// ```
    pub fn system(&mut self, path: impl Into<String>) -> SystemBuilder<'_> {
        SystemBuilder {
            first_reader: self.store.next_reader(),
            world: self,
            path: path.into(),
            phase: ON_UPDATE,
            terms: Vec::new(),
            before: Vec::new(),
            after: Vec::new(),
            conditions: Vec::new(),
            timing: None,
            is_local: false,
            runs_while_paused: false,
            replaces: false,
        }
    }
}

impl SystemBuilder<'_> {
    /// Runs it in a phase other than [`ON_UPDATE`].
    pub fn phase(mut self, phase: Entity) -> Self {
        self.phase = phase;
        self
    }

    /// Runs it before another system.
    pub fn before(mut self, system: Entity) -> Self {
        self.before.push(system);
        self
    }

    /// Runs it after another system.
    pub fn after(mut self, system: Entity) -> Self {
        self.after.push(system);
        self
    }

    /// Runs it only when a timer of its own fires. [`World::timer_mut`] finds that under the system.
    pub fn timer(mut self, timer: Timer) -> Self {
        self.timing = Some(Timing::Own(timer));
        self
    }

    /// Runs it only when a [shared timer](World::add_timer), or another system's, fires.
    pub fn follow(mut self, timer: Entity) -> Self {
        self.timing = Some(Timing::Shared(timer));
        self
    }

    /// Keeps it out of the simulation: its switch, timer and private state are in no snapshot, save or
    /// digest, and no message is kept there for its sake. What it writes to the simulation still counts.
    pub fn local(mut self) -> Self {
        self.is_local = true;
        self
    }

    /// Runs it in a [pause](World::pause) too, with a `dt` of 0, as a system that draws should.
    pub fn while_paused(mut self) -> Self {
        self.runs_while_paused = true;
        self
    }

    /// If a system has the path, gives that the new function, phase, conditions and timer. It keeps its
    /// entity, switch and place in the order, and the private state and unread messages that it still takes.
    pub fn replace(mut self) -> Self {
        self.replaces = true;
        self
    }

    /// Keeps the rows that have an id.
    pub fn with(self, id: impl Into<AnyId>) -> Self {
        self.term(Term::new(id))
    }

    /// Keeps the rows that lack an id.
    pub fn without(self, id: impl Into<AnyId>) -> Self {
        self.term(Term::new(id).not())
    }

    /// Adds any term to the query of its rows.
    pub fn term(self, term: Term) -> Self {
        self.terms([term])
    }

    /// Adds several terms, such as those of a query's text.
    pub fn terms(mut self, terms: impl IntoIterator<Item = Term>) -> Self {
        self.terms.extend(terms);
        self
    }

    pub(crate) fn finish(
        mut self,
        kind: SystemKind,
        uses: Uses,
        runner: Result<Runner>,
    ) -> Result<Entity> {
        let made = runner.and_then(|runner| self.install(kind, uses, runner));
        made.map_err(|error| Error::new(error.kind(), format!("system `{}`: {error}", self.path)))
    }

    fn install(&mut self, kind: SystemKind, uses: Uses, runner: Runner) -> Result<Entity> {
        let conditions = self.conditions.drain(..).collect::<Result<Vec<_>>>()?;
        let values = uses.private.iter().map(Value::default_of).collect::<Result<_>>()?;
        let entity = self.find_or_make_entity()?;
        self.world.adopt_readers(self.first_reader, entity)?;

        let schedule = &mut self.world.schedule;
        let birth = schedule.about(entity).map_or(schedule.births, |old| old.birth);
        let (phase, runs_while_paused) = (self.phase, self.runs_while_paused);
        let about = Box::new(About { phase, birth, kind, terms: uses.terms, runs_while_paused });
        let system = System {
            runner: Some(runner),
            entity,
            is_free_at: super::schedule::NEVER,
            own_dt: None,
            about,
        };
        let old = match schedule.slots.get(&entity) {
            Some(&at) => Some(std::mem::replace(&mut schedule.systems[at], system)),
            None => {
                schedule.slots.insert(entity, schedule.systems.len());
                schedule.systems.push(system);
                None
            }
        };
        (schedule.births, schedule.is_stale) = (schedule.births + 1, true);
        let placed = Placed { entity, path: "", phase, before: &self.before, after: &self.after };
        schedule.edges.extend(placed.edges());
        let old_conditions = schedule.conditions.remove(&entity);
        schedule.conditions.extend((!conditions.is_empty()).then_some((entity, conditions)));
        let timer = self.timing.map(|timing| match timing {
            Timing::Shared(timer) => timer,
            Timing::Own(timer) => {
                schedule.timers.insert(entity, timer);
                entity
            }
        });
        schedule.timers.follow(entity, timer);
        let old_values = schedule.private.keep_only(entity, &uses.private);
        schedule.private.offer(entity, values);
        schedule.channels.subscribe(entity, &uses.reads);
        drop((old, old_conditions, old_values));
        Ok(entity)
    }

    /// Checks all that can be refused, and only then changes the world.
    fn find_or_make_entity(&mut self) -> Result<Entity> {
        let Self { world, path, phase, before, after, .. } = self;
        let old = world.lookup_from(world.scope_of(path), path).filter(|_| !path.is_empty());
        let old = old.filter(|&old| self.replaces && world.system_kind(old).is_some());
        let placed = Placed { entity: old.unwrap_or_default(), path, phase: *phase, before, after };
        world.check_place(&placed)?;
        match self.timing {
            Some(Timing::Own(timer)) => world.check_timer(&timer)?,
            Some(Timing::Shared(timer)) => world.check_is_timer(timer)?,
            None => {}
        }
        if old.is_some_and(|old| world.is_marked_local(old) != self.is_local) {
            let why = "it and the system that it replaces must both be local, or neither";
            return Err(Error::new(ErrorKind::Invalid, why));
        }
        let entity = old.map_or_else(|| world.define_member(path, SYSTEM, self.is_local), Ok)?;
        world.remove(entity, (DEPENDS_ON, WILDCARD))?;
        world.add(entity, (DEPENDS_ON, *phase))?;
        world.add(entity, QUERY)?;
        // Observers have run, and may have deleted any of these.
        world.check_alive(entity)?;
        world.check_place(&placed).map(|()| entity)
    }
}
