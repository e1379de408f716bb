//! Alerts: a message for each entity that matches a query, or has a member out of range.

use crate::member::{Member, resolve};
use crate::message::Message;
use crate::module::{Watcher, Watchers, define, fixture, module, watch};
use crate::{MetricSource, MetricValue, metric};
use motes_core::{AnyId, Component, Entity, Error, ErrorKind, Id, Match, Query, Reflect, Result};
use motes_core::{Spawn, Term, World, id};
use motes_reflect::doc::{self, Doc};
use motes_reflect::meta::{MemberRanges, ValueRange};
use std::collections::BTreeMap;

/// How grave an alert is. Each is an entity in `flecs.alerts`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// Worth knowing.
    Info,
    /// Probably wrong.
    Warning,
    /// Wrong.
    Error,
}

impl Severity {
    const ALL: [Self; 3] = [Self::Info, Self::Warning, Self::Error];

    /// Its name, which is that of its entity.
    pub fn name(self) -> &'static str {
        ["Info", "Warning", "Error"][self as usize]
    }
}

/// Describes an alert, for [`Statistics::add_alert`](crate::Statistics::add_alert).
#[derive(Clone, Debug)]
#[must_use]
pub struct Alert {
    terms: Vec<Term>,
    member: Option<(AnyId, String)>,
    message: Option<String>,
    severity: Option<Severity>,
    raises: Vec<(AnyId, Severity)>,
    retain: f64,
    brief: Option<String>,
}

/// One entity's alert.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActiveAlert {
    /// The alert's entity.
    pub alert: Entity,
    /// The entity that it is about.
    pub source: Entity,
    /// The message, with its variables filled in.
    pub message: String,
    /// How grave it is.
    pub severity: Severity,
    /// For how many seconds the source has matched.
    pub duration: f64,
}

/// Held by the child that an alert has for each entity that it is raised for.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[motes(path = "flecs.alerts.Instance", traits(DontInherit))]
#[non_exhaustive]
pub struct AlertInstance {
    /// The message, with its variables filled in.
    pub message: String,
}

/// Held by an entity while it has alerts.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[motes(path = "flecs.alerts.AlertsActive", traits(Local, DontInherit))]
#[non_exhaustive]
pub struct AlertsActive {
    /// How many are [`Severity::Info`].
    pub info_count: u32,
    /// How many are [`Severity::Warning`].
    pub warning_count: u32,
    /// How many are [`Severity::Error`].
    pub error_count: u32,
}

#[derive(Component, Clone, Copy, Default)]
#[motes(path = "flecs.alerts.Alert", traits(DontInherit, Exclusive))]
struct AlertTag;

impl Alert {
    /// An alert for each entity that matches these terms. Its severity is [`Severity::Error`].
    pub fn matching(terms: impl IntoIterator<Item = Term>) -> Self {
        let (terms, raises) = (terms.into_iter().collect(), Vec::new());
        Self {
            terms,
            raises,
            member: None,
            message: None,
            severity: None,
            retain: 0.0,
            brief: None,
        }
    }

    /// An alert for each entity whose member is outside its warning range or its error range,
    /// with that severity. A value that is not a number is outside any range.
    pub fn out_of_range(id: impl Into<AnyId>, member: &str) -> Self {
        let id = id.into();
        Self { member: Some((id, member.into())), ..Self::matching([Term::new(id)]) }
    }

    /// Asks more of the entities.
    pub fn terms(mut self, terms: impl IntoIterator<Item = Term>) -> Self {
        self.terms.extend(terms);
        self
    }

    /// What it says: `$this has no Hull`. `$name` or `${name}` is the path of one of the query's
    /// variables, `$value` a member's value, and `$$` a dollar sign.
    pub fn message(self, message: &str) -> Self {
        Self { message: Some(message.into()), ..self }
    }

    /// How grave it is at least.
    pub fn severity(self, severity: Severity) -> Self {
        Self { severity: Some(severity), ..self }
    }

    /// Makes it at least this grave for the entities that have an id.
    pub fn raise_with(mut self, id: impl Into<AnyId>, severity: Severity) -> Self {
        self.raises.push((id.into(), severity));
        self
    }

    /// Keeps an entity's alert for this many seconds after it stops matching, instead of none.
    pub fn retain(self, seconds: f64) -> Self {
        Self { retain: seconds, ..self }
    }

    /// Describes it for tools.
    pub fn brief(self, brief: &str) -> Self {
        Self { brief: Some(brief.into()), ..self }
    }
}

struct Raised {
    instance: Entity,
    message: String,
    severity: Severity,
    duration: f64,
    /// The seconds since the source last matched.
    idle: f64,
}

struct Checker {
    entity: Entity,
    query: Query<()>,
    member: Option<Member>,
    message: Message,
    least: Severity,
    raises: Vec<(Id, Severity)>,
    retain: f64,
    /// `(Alert, severity)` for each severity.
    pairs: Vec<Id>,
    raised: BTreeMap<Entity, Raised>,
}

pub(crate) fn add(world: &mut World, path: &str, alert: Alert) -> Result<Entity> {
    let brief = alert.brief.clone();
    let named = |error: Error| Error::new(error.kind(), format!("alert `{path}`: {error}"));
    let (terms, checker) = (alert.terms.clone(), Checker::new(world, alert).map_err(named)?);
    let entity = define(world, path)?;
    world.set_query(entity, terms)?;
    world.set(entity, AlertTag)?;
    world.add(entity, checker.pairs[checker.least as usize])?;
    doc::set(world, entity, Doc::Brief, brief.as_deref())?;
    watch(world, "flecs.alerts.Update", Checker { entity, ..checker }).map(|()| entity)
}

/// Returns the pair of each severity.
fn import(world: &mut World) -> Result<Vec<Id>> {
    metric::import(world)?;
    module(world, "flecs.alerts")?;
    world.component::<AlertInstance>()?;
    world.component::<AlertsActive>()?;
    let tag = world.component::<AlertTag>()?;
    let paths = Severity::ALL.map(|severity| format!("flecs.alerts.{}", severity.name()));
    paths.iter().map(|path| Ok(Id::pair(tag, fixture(world, path)?))).collect()
}

fn breach(ranges: &MemberRanges, value: f64) -> Option<Severity> {
    let is_outside = |it: ValueRange| it.min != it.max && !(it.min..=it.max).contains(&value);
    let error = is_outside(ranges.error).then_some(Severity::Error);
    error.or(is_outside(ranges.warning).then_some(Severity::Warning))
}

impl Checker {
    fn new(world: &mut World, alert: Alert) -> Result<Self> {
        let refusal = |why: String| Err(Error::new(ErrorKind::Invalid, why));
        let pairs = import(world)?;
        let query = world.query().terms(alert.terms).build()?;
        let member = alert.member.map(|(id, path)| Member::new(world, id, path)).transpose()?;
        let mut variables: Vec<_> = query.variables().collect();
        if variables.first() != Some(&"this") {
            return refusal("no term is about $this".into());
        }
        if alert.retain.is_nan() || alert.retain < 0.0 {
            return refusal(format!("it can't be retained for {} seconds", alert.retain));
        }
        let (mut message, mut least) = (String::from("$this matches"), Severity::Error);
        if let Some(member) = &member {
            let is_set = |it: ValueRange| it.min != it.max;
            if !member.ranges(world).is_some_and(|it| is_set(it.warning) || is_set(it.error)) {
                return refusal(format!("`{member}` has neither a warning nor an error range"));
            }
            variables.push("value");
            let name = format!("{}.{member}", world.id_path(member.id)).replace('$', "$$");
            (message, least) = (format!("{name} of $this is $value"), Severity::Warning);
        }
        let message = Message::parse(&alert.message.unwrap_or(message), &variables)?;
        let raises = alert.raises.into_iter().map(|(id, to)| Ok((resolve(world, id)?, to)));
        Ok(Self {
            entity: Entity::NULL,
            raises: raises.collect::<Result<_>>()?,
            least: alert.severity.unwrap_or(least),
            retain: alert.retain,
            raised: BTreeMap::new(),
            query,
            member,
            message,
            pairs,
        })
    }

    /// The message and severity of each entity that deserves the alert now.
    fn offenders(&mut self, world: &World) -> Result<BTreeMap<Entity, (String, Severity)>> {
        let ranges = self.member.as_ref().and_then(|member| member.ranges(world));
        let judge = |result: &Match<'_>| {
            let (source, mut severity, mut number) = (result.entity(), self.least, None);
            if let Some(member) = &self.member {
                number = member.read(world, source);
                severity = severity.max(breach(ranges.as_ref()?, number?)?);
            }
            let raises = self.raises.iter().filter(|&&(id, _)| world.has(source, id));
            let message = self.message.fill(|name| match (name, number) {
                ("this", _) => world.path(source),
                // An `f32` is shown with its own digits, and not those of its widened form.
                ("value", Some(it)) if f64::from(it as f32) == it => (it as f32).to_string(),
                ("value", Some(number)) => number.to_string(),
                _ => world.path(result.variable(name).unwrap_or_default()),
            });
            Some((message, raises.map(|raise| raise.1).fold(severity, Severity::max)))
        };
        let mut offenders = BTreeMap::new();
        for result in self.query.matches(world)? {
            let result = result?;
            if !offenders.contains_key(&result.entity()) {
                offenders.extend(judge(&result).map(|verdict| (result.entity(), verdict)));
            }
        }
        Ok(offenders)
    }

    /// Writes an entity's alert to its instance.
    fn show(&mut self, world: &mut World, source: Entity) -> Result<()> {
        let Some(raised) = self.raised.get_mut(&source) else { return Ok(()) };
        if !world.is_alive(raised.instance) {
            let about = MetricSource { entity: source, target: Entity::NULL };
            raised.instance = world.spawn_with(&Spawn::new().parent(self.entity).local(), about)?;
        }
        let shown = world.get::<AlertInstance>(raised.instance);
        let is_new = shown.is_none_or(|shown| shown.message != raised.message);
        world.add(raised.instance, self.pairs[raised.severity as usize])?;
        world.set(raised.instance, MetricValue { value: raised.duration })?;
        if is_new {
            world.set(raised.instance, AlertInstance { message: raised.message.clone() })?;
        }
        Ok(())
    }
}

/// Brings an entity's [`AlertsActive`] in line. `own` is from the checker that is out of the list.
fn recount(world: &mut World, source: Entity, own: Option<Severity>) -> Result<()> {
    let others = checkers(world).filter_map(|checker| checker.raised.get(&source));
    let mut counts = [0; 3];
    others.map(|raised| raised.severity).chain(own).for_each(|it| counts[it as usize] += 1);
    let [info_count, warning_count, error_count] = counts;
    let active = AlertsActive { info_count, warning_count, error_count };
    match world.get::<AlertsActive>(source) {
        _ if !world.is_alive(source) => Ok(()),
        Some(shown) if *shown == active => Ok(()),
        _ if counts == [0; 3] => world.remove(source, id::<AlertsActive>()),
        _ => world.set(source, active),
    }
}

impl Watcher for Checker {
    fn entity(&self) -> Entity {
        self.entity
    }

    fn update(&mut self, world: &mut World, lap: f64) -> Result<()> {
        let offenders = self.offenders(world)?;
        let cleared = self.raised.extract_if(.., |&source, raised| {
            raised.idle += lap;
            let is_over = raised.idle >= self.retain || !world.is_alive(source);
            is_over && !offenders.contains_key(&source)
        });
        for (source, raised) in cleared.collect::<Vec<_>>() {
            world.despawn(raised.instance)?;
            recount(world, source, None)?;
        }
        for (source, (message, severity)) in offenders {
            let before = self.raised.get(&source).map(|it| (it.instance, it.duration + lap));
            let (instance, duration) = before.unwrap_or_default();
            self.raised.insert(source, Raised { instance, message, severity, duration, idle: 0.0 });
            self.show(world, source)?;
            recount(world, source, Some(severity))?;
        }
        Ok(())
    }

    fn end(self, world: &mut World) -> Result<()> {
        self.raised.into_keys().try_for_each(|source| recount(world, source, None))
    }
}

fn checkers(world: &World) -> impl Iterator<Item = &Checker> {
    let all = world.state::<Watchers<Checker>>().into_iter().flat_map(|all| &all.0);
    all.filter(|checker| world.is_alive(checker.entity))
}

/// The alerts of one entity, or of all.
pub(crate) fn active(world: &World, of: Option<Entity>) -> Vec<ActiveAlert> {
    let mut active = Vec::new();
    for checker in checkers(world) {
        let raised = checker.raised.range(of.unwrap_or_default()..);
        let raised = raised.take_while(|(source, _)| of.is_none_or(|of| of == **source));
        let raised = raised.filter(|(source, _)| world.is_alive(**source));
        active.extend(raised.map(|(&source, raised)| ActiveAlert {
            alert: checker.entity,
            source,
            message: raised.message.clone(),
            severity: raised.severity,
            duration: raised.duration,
        }));
    }
    active.sort_by_key(|it| (std::cmp::Reverse(it.severity), it.alert, it.source));
    active
}
