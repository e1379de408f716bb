//! What differs between two simulations, down to the member.

use crate::Save;
use crate::compare::{Aspect, Cell, compare, paired, places};
use crate::document::{SHOWN_DEPTH, path_of};
use foldhash::HashMap;
use motes_core::persist::Plain;
use motes_core::persist::format::{Contents, Subject};
use motes_core::{Entity, Id, Result};
use std::fmt;

/// The entity under which differences are listed that belong to none, such as that of time.
const WORLD: &str = "flecs.core.World";

/// One thing that differs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The entity's path.
    pub entity: String,
    /// The component, tag or pair, or the name of a module's state. None if it is the entity itself.
    pub id: Option<String>,
    /// The way to the part that differs, such as `slots[2].x`. None if it is the whole.
    pub member: Option<String>,
    /// The first side's value, unless it has none. That of a tag is `{}`.
    pub before: Option<String>,
    /// The second side's.
    pub after: Option<String>,
}

impl Difference {
    pub(crate) fn of_world(
        id: &str,
        member: Option<String>,
        [before, after]: [Option<String>; 2],
    ) -> Self {
        Self { entity: WORLD.to_owned(), id: Some(id.to_owned()), member, before, after }
    }
}

/// `goblin Position.x: 3 -> 4`.
impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.entity)?;
        self.id.iter().try_for_each(|id| write!(f, " {id}"))?;
        self.member
            .iter()
            .try_for_each(|it| write!(f, "{}{it}", if it.starts_with('[') { "" } else { "." }))?;
        let [before, after] =
            [&self.before, &self.after].map(|side| side.as_deref().unwrap_or("(absent)"));
        write!(f, ": {before} -> {after}")
    }
}

impl Save {
    /// What differs from here to another save, by entity. Entities are matched by handle. The order of
    /// rows and the free list count only if nothing else differs.
    pub fn diff(&self, other: &Save) -> Result<Vec<Difference>> {
        diff(&self.contents, &other.contents)
    }
}

/// Writes the things of one side.
pub(crate) struct Speller<'a> {
    contents: &'a Contents,
    places: HashMap<Entity, (Entity, &'a str)>,
}

impl<'a> Speller<'a> {
    pub(crate) fn new(contents: &'a Contents) -> Self {
        Self { contents, places: places(contents, |_| true) }
    }

    fn path(&self, entity: Entity) -> String {
        path_of(entity, SHOWN_DEPTH, &self.contents.definitions, |at| self.places.get(&at).copied())
    }

    fn id(&self, id: Id) -> String {
        let flag = if id.is_auto_override() { "auto_override|" } else { "" };
        match id.target() {
            Some(target) => format!("{flag}({},{})", self.path(id.first()), self.path(target)),
            None => format!("{flag}{}", self.path(id.first())),
        }
    }

    pub(crate) fn value(&self, value: &Plain) -> String {
        let join = |parts: &mut dyn Iterator<Item = String>| parts.collect::<Vec<_>>().join(", ");
        match value {
            Plain::Null => "null".to_owned(),
            Plain::Bool(truth) => truth.to_string(),
            Plain::Int(number) => number.to_string(),
            Plain::Float(number) if f64::from(*number as f32) == *number => {
                (*number as f32).to_string()
            }
            Plain::Float(number) => number.to_string(),
            Plain::Text(text) => format!("{text:?}"),
            Plain::Bytes(bytes) => hex::encode(bytes),
            Plain::Entity(entity)
                if entity.generation() > 0
                    && !entity.is_local()
                    && !self.places.contains_key(entity) =>
            {
                format!("{entity:?}")
            }
            Plain::Entity(entity) => self.path(*entity),
            Plain::Id(id) => self.id(*id),
            Plain::List(items) => format!("[{}]", join(&mut items.iter().map(|it| self.value(it)))),
            Plain::Record(all) => format!(
                "{{{}}}",
                join(&mut all.iter().map(|(name, it)| format!("{name}: {}", self.value(it))))
            ),
            Plain::Map(all) => format!(
                "[{}]",
                join(&mut all.iter().map(|(key, it)| format!(
                    "{}: {}",
                    self.value(key),
                    self.value(it)
                )))
            ),
            Plain::Named(named) => match &named.1 {
                Plain::Int(_) if !named.0.contains('@') => named.0.clone(),
                Plain::Record(fields) if fields.is_empty() => named.0.clone(),
                data => format!("{{{}: {}}}", named.0, self.value(data)),
            },
        }
    }

    fn plain(&self, aspect: Aspect, cell: Cell<'_>) -> Result<Plain> {
        match (aspect, cell) {
            (Aspect::Has(_), Some((form, row))) => self.contents.schema.unpack(form, row),
            (_, Some((_, text))) => Ok(String::from_utf8_lossy(text).into_owned().into()),
            (Aspect::Alive, _) => Ok(Plain::named("alive", Plain::record([]))),
            (Aspect::Off(_), _) => Ok(Plain::named("off", Plain::record([]))),
            _ => Ok(Plain::record([])),
        }
    }

    /// The parts of a value, each with the step that leads to it.
    fn parts<'v>(&self, value: &'v Plain) -> Vec<(String, &'v Plain)> {
        match value {
            Plain::List(items) => {
                items.iter().enumerate().map(|(at, it)| (format!("[{at}]"), it)).collect()
            }
            Plain::Record(fields) => {
                fields.iter().map(|(name, it)| (format!(".{name}"), it)).collect()
            }
            Plain::Map(entries) => {
                entries.iter().map(|(key, it)| (format!("[{}]", self.value(key)), it)).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// Appends the parts in which two values differ, as differences like `whole`.
pub(crate) fn members(
    sides: &[Speller<'_>; 2],
    values: [Option<&Plain>; 2],
    way: &str,
    whole: &Difference,
    found: &mut Vec<Difference>,
) {
    let count = found.len();
    match values {
        [before, after] if before == after => return,
        [Some(Plain::Named(a)), Some(Plain::Named(b))] if a.0 == b.0 => {
            members(sides, [Some(&a.1), Some(&b.1)], way, whole, found)
        }
        [Some(a), Some(b)] if std::mem::discriminant(a) == std::mem::discriminant(b) => {
            let (before, after) = (sides[0].parts(a), sides[1].parts(b));
            let mut unseen: HashMap<_, _> = after.iter().map(|(step, it)| (step, *it)).collect();
            for (step, part) in &before {
                members(
                    sides,
                    [Some(part), unseen.remove(step)],
                    &format!("{way}{step}"),
                    whole,
                    found,
                );
            }
            for (step, part) in after.iter().filter(|it| unseen.contains_key(&it.0)) {
                members(sides, [None, Some(part)], &format!("{way}{step}"), whole, found);
            }
        }
        _ => {}
    }
    if found.len() == count {
        let member =
            Some(way.strip_prefix('.').unwrap_or(way).to_owned()).filter(|way| !way.is_empty());
        let [before, after] = [0, 1].map(|side| values[side].map(|value| sides[side].value(value)));
        found.push(Difference { member, before, after, ..whole.clone() });
    }
}

pub(crate) fn diff(old: &Contents, new: &Contents) -> Result<Vec<Difference>> {
    let (sides, mut changes, mut found) =
        ([Speller::new(old), Speller::new(new)], Vec::new(), Vec::new());
    compare(old, new, |_| true, |change| changes.push(change));
    changes.sort_unstable_by_key(|it| (it.entity.index(), it.entity, it.aspect));
    for change in changes {
        let side = &sides[usize::from(change.new.is_some())];
        let (id, member) = match change.aspect {
            Aspect::Alive => (None, ""),
            Aspect::Name => (None, "name"),
            Aspect::Alias => (None, "alias"),
            Aspect::Has(id) | Aspect::Off(id) => (Some(side.id(id)), ""),
        };
        let whole = Difference {
            entity: side.path(change.entity),
            id,
            member: None,
            before: None,
            after: None,
        };
        let [before, after] = [(0, change.old), (1, change.new)]
            .map(|(side, cell)| cell.map(|it| sides[side].plain(change.aspect, it)).transpose());
        members(&sides, [before?.as_ref(), after?.as_ref()], member, &whole, &mut found);
    }
    for name in
        old.states.keys().chain(new.states.keys().filter(|&name| !old.states.contains_key(name)))
    {
        let values = [old, new].map(|it| it.states.get(name).map(|state| &state.1));
        members(&sides, values, "", &Difference::of_world(name, None, [None, None]), &mut found);
    }
    if found.is_empty() {
        found.extend(paired(old, new).filter_map(|groups| order(&sides, groups)));
        let pools = [old, new].map(|it| {
            Some(format!("{:?}", it.pools.iter().map(|pool| &pool.unused).collect::<Vec<_>>()))
        });
        found.extend(
            (old.pools != new.pools).then(|| Difference::of_world("unused indices", None, pools)),
        );
    }
    Ok(found)
}

/// The first place at which the entities of two groups differ.
fn order(
    sides: &[Speller<'_>; 2],
    groups: [Option<&motes_core::persist::format::Group>; 2],
) -> Option<Difference> {
    let lists = groups.map(|group| group.map_or(&[][..], |group| &group.entities));
    let at =
        (0..lists[0].len().max(lists[1].len())).find(|&at| lists[0].get(at) != lists[1].get(at))?;
    let side = &sides[usize::from(groups[0].is_none())];
    let what = match &groups[0].or(groups[1])?.subject {
        Subject::Free(_) => "free list".to_owned(),
        Subject::Targets(by, source) => {
            format!("order of the targets of {} for {}", side.path(*source), side.path(*by))
        }
        subject => format!(
            "order of [{}]",
            subject.ids().iter().map(|&id| side.id(id)).collect::<Vec<_>>().join(", ")
        ),
    };
    let entities =
        [0, 1].map(|side| lists[side].get(at).map(|&entity| sides[side].value(&entity.into())));
    Some(Difference::of_world(&what, Some(format!("[{at}]")), entities))
}
