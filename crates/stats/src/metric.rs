//! Metrics: entities whose children follow a number for each of some other entities.

use crate::member::{Member, is_wildcard, resolve};
use crate::module::{Watcher, Watchers, define, fixture, module, watch};
use motes_core::{AnyId, Component, Entity, Error, ErrorKind, Id, Query, Reflect, Result};
use motes_core::{Spawn, World, builtin};
use motes_reflect::doc::{self, Doc};
use std::collections::BTreeMap;

/// Describes a metric, for [`Statistics::add_metric`](crate::Statistics::add_metric).
///
/// A member is a path to a number, such as `litres` or `tanks[1].litres`; it is empty for a
/// component that is itself a number. Prefabs and disabled entities are left out.
#[derive(Clone, Debug)]
#[must_use]
pub struct Metric {
    kind: Kind,
    id: AnyId,
    member: Option<String>,
    by_target: bool,
    brief: Option<String>,
}

/// The names are those of the entities in `flecs.metrics.Metric`.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Gauge,
    Counter,
    CounterIncrement,
    CounterId,
}

/// The number of a metric's instance, of a count, or the seconds that an alert has been raised.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[motes(path = "flecs.metrics.Value", traits(DontInherit))]
#[non_exhaustive]
pub struct MetricValue {
    /// The number.
    pub value: f64,
}

/// What an instance of a metric or an alert is about.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[motes(path = "flecs.metrics.Source", traits(DontInherit))]
#[non_exhaustive]
pub struct MetricSource {
    /// The entity that is followed. In a count by target, that is the target.
    pub entity: Entity,
    /// The target of the pair that is timed, or the null entity.
    pub target: Entity,
}

#[derive(Component, Clone, Copy, Default)]
#[motes(path = "flecs.metrics.Instance", traits(DontInherit))]
struct Instance;

impl Metric {
    fn new(kind: Kind, id: impl Into<AnyId>, member: Option<&str>) -> Self {
        Self {
            kind,
            id: id.into(),
            member: member.map(String::from),
            by_target: false,
            brief: None,
        }
    }

    /// For each holder of a component, the value of a member that goes up and down.
    pub fn gauge(id: impl Into<AnyId>, member: &str) -> Self {
        Self::new(Kind::Gauge, id, Some(member))
    }

    /// The same, for a member that is a running total.
    pub fn counter(id: impl Into<AnyId>, member: &str) -> Self {
        Self::new(Kind::Counter, id, Some(member))
    }

    /// For each holder, the sum of a member over time: a speed gives a distance.
    pub fn counter_increment(id: impl Into<AnyId>, member: &str) -> Self {
        Self::new(Kind::CounterIncrement, id, Some(member))
    }

    /// For each holder of an id, the seconds since it got it. A pair's target may be a wildcard.
    pub fn time_held(id: impl Into<AnyId>) -> Self {
        Self::new(Kind::Counter, id, None)
    }

    /// How many entities hold an id. A pair's target may be a wildcard.
    pub fn count(id: impl Into<AnyId>) -> Self {
        Self::new(Kind::CounterId, id, None)
    }

    /// Times or counts each target of `(Relationship, *)` on its own.
    pub fn by_target(self) -> Self {
        Self { by_target: true, ..self }
    }

    /// Describes it for tools.
    pub fn brief(self, brief: &str) -> Self {
        Self { brief: Some(brief.into()), ..self }
    }
}

pub(crate) fn import(world: &mut World) -> Result<()> {
    module(world, "flecs.metrics")?;
    for kind in [Kind::Gauge, Kind::Counter, Kind::CounterIncrement, Kind::CounterId] {
        kind_pair(world, kind)?;
    }
    world.component::<MetricValue>()?;
    world.component::<MetricSource>()?;
    world.component::<Instance>().map(drop)
}

fn kind_pair(world: &mut World, kind: Kind) -> Result<Id> {
    let metric = fixture(world, "flecs.metrics.Metric")?;
    Ok(Id::pair(metric, fixture(world, &format!("flecs.metrics.Metric.{kind:?}"))?))
}

/// A source and a target.
type Key = (Entity, Entity);

struct Tracker {
    entity: Entity,
    kind: Kind,
    member: Option<Member>,
    /// The relationship whose targets are told apart.
    split: Option<Entity>,
    holders: Query<Entity>,
    /// Each instance's entity and value.
    instances: BTreeMap<Key, (Entity, f64)>,
}

pub(crate) fn add(world: &mut World, path: &str, metric: Metric) -> Result<Entity> {
    let named = |error: Error| Error::new(error.kind(), format!("metric `{path}`: {error}"));
    import(world)?;
    let id = resolve(world, metric.id).map_err(named)?;
    let has_any_target = id.target().is_some_and(is_wildcard);
    if is_wildcard(id.first()) || (metric.by_target && !has_any_target) {
        let wanted = if metric.by_target { "a pair (Relationship, *)" } else { "a named id" };
        let message = format!("it needs {wanted}, not {}", world.id_path(id));
        return Err(named(Error::new(ErrorKind::Invalid, message)));
    }
    let member = metric.member.map(|member| Member::new(world, metric.id, member));
    let member = member.transpose().map_err(named)?;
    let once = if has_any_target { Id::pair(id.first(), builtin::ANY) } else { id };
    let holders = world.query().with(once).build().map_err(named)?;
    let (entity, pair) = (define(world, path)?, kind_pair(world, metric.kind)?);
    world.add(entity, pair.first())?;
    world.add(entity, pair)?;
    doc::set(world, entity, Doc::Brief, metric.brief.as_deref())?;
    if metric.kind == Kind::CounterId {
        world.set(entity, MetricValue::default())?;
    }
    let (kind, split) = (metric.kind, metric.by_target.then_some(id.first()));
    let tracker = Tracker { entity, kind, member, split, holders, instances: BTreeMap::new() };
    watch(world, "flecs.metrics.Update", tracker).map(|()| entity)
}

impl Tracker {
    /// The new value of each instance.
    fn measure(&self, world: &World, holders: &[Entity], lap: f64) -> BTreeMap<Key, f64> {
        let mut values = BTreeMap::new();
        let mut measure = |source, target| {
            let before = self.instances.get(&(source, target)).map_or(0.0, |it| it.1);
            let read = self.member.as_ref().map(|member| member.read(world, source));
            match (self.kind, read) {
                (Kind::CounterId, _) => *values.entry((target, Entity::NULL)).or_default() += 1.0,
                (_, None) => _ = values.insert((source, target), before + lap),
                (_, Some(None)) => {}
                (Kind::CounterIncrement, Some(Some(rate))) => {
                    values.insert((source, target), before + rate * lap);
                }
                (_, Some(Some(value))) => _ = values.insert((source, target), value),
            }
        };
        for &holder in holders {
            let Some(split) = self.split else {
                measure(holder, Entity::NULL);
                continue;
            };
            let any = (split, builtin::WILDCARD);
            let owner = world.nearest_owner(holder, builtin::IS_A, any).unwrap_or(holder);
            world.targets(owner, split).for_each(|target| measure(holder, target));
        }
        values
    }
}

impl Watcher for Tracker {
    fn entity(&self) -> Entity {
        self.entity
    }

    fn update(&mut self, world: &mut World, lap: f64) -> Result<()> {
        let rows = self.holders.rows(world)?;
        let is_total = self.kind == Kind::CounterId && self.split.is_none();
        let (count, holders) =
            (rows.len(), if is_total { Vec::new() } else { rows.iter().collect() });
        if self.kind == Kind::CounterId {
            world.set(self.entity, MetricValue { value: count as f64 })?;
        }
        let values = self.measure(world, &holders, lap);
        let gone = self.instances.extract_if(.., |key, _| !values.contains_key(key));
        let gone: Vec<_> = gone.map(|(_, (instance, _))| instance).collect();
        gone.into_iter().try_for_each(|instance| world.despawn(instance))?;
        for ((entity, target), value) in values {
            let known = self.instances.entry((entity, target)).or_default();
            match world.is_alive(known.0) {
                true if known.1 == value => {}
                true => world.set(known.0, MetricValue { value })?,
                false => {
                    let parts = (Instance, MetricSource { entity, target }, MetricValue { value });
                    known.0 = world.spawn_with(&Spawn::new().parent(self.entity).local(), parts)?;
                }
            }
            known.1 = value;
        }
        Ok(())
    }
}

pub(crate) fn value(world: &World, metric: Entity, source: Entity) -> Option<f64> {
    if source.is_null() || !world.is_alive(metric) {
        return world.get::<MetricValue>(metric).map(|total| total.value);
    }
    let trackers = &world.state::<Watchers<Tracker>>()?.0;
    let instances = &trackers.iter().find(|tracker| tracker.entity == metric)?.instances;
    let of_source = instances.range((source, Entity::NULL)..).take_while(|it| it.0.0 == source);
    of_source.map(|(_, &(_, value))| value).reduce(|sum, value| sum + value)
}
