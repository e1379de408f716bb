//! Records from a plain value, with the code that the world has.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use motes_core::persist::{Plain, Reading};
use motes_core::{Entity, Error, ErrorKind, Result, World};

use super::records::Records;
use super::units::Stored;
use super::values::Reader;
use super::{damaged, nth, variables};
use crate::definitions::{Capturing, Closure, Template};
use crate::fault::Missing;
use crate::future::FIRST_LOCAL;
use crate::program::function::Body;
use crate::runtime::{Lag, Runtime};
use crate::unit::{Owner, Unit, UnitId};
use crate::{Function, Script};

/// What tells a unit from the others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Owned(Entity, Entity),
    Unmanaged(u32),
}

/// A unit of the save, or of the edited level that it is merged with.
struct Entry<'p> {
    key: Key,
    plain: &'p Plain,
    missing: &'p Plain,
    unit: Unit,
    /// The world has its code, and `unit` is filled.
    fits: bool,
}

pub(super) fn records(plain: &Plain, reading: &mut Reading<'_>) -> Result<Records> {
    let part = |name| if plain.is_null() { Ok(&[][..]) } else { plain.field(name)?.entries() };
    let (stored, is_exact) = (part("units")?, reading.is_exact);
    let runtime = Runtime::of(reading.world);
    let count = stored.len() + runtime.managed.standings().count();
    let mut blanks: Vec<_> = (0..count).map(|_| runtime.new_unit(Owner::Nobody)).collect();
    blanks.reverse();

    let world = &*reading.world;
    let future_count = if plain.is_null() { 0 } else { plain.field("futures")?.to()? };
    if future_count >= FIRST_LOCAL / 2 {
        return Err(damaged());
    }
    let mut reader = Reader::new(world, future_count);
    let capturing = Arc::new(captures(part("captures")?, &mut reader, is_exact)?);
    let mut records = Records { capturing, is_loaded: true, ..Records::default() };
    records.variable_types = if is_exact { Vec::new() } else { variables::types(world) };
    for (key, generators) in part("generators")? {
        let [entity, component] = key.tuple()?;
        records.holders.push((entity.to()?, component.to()?, reader.generators(generators)?));
    }
    let entries = stored.iter().zip(std::iter::from_fn(|| blanks.pop()));
    let entries =
        entries.map(|(stored, unit)| entry(stored, unit, &records, &mut reader, is_exact));
    let entries = entries.collect::<Result<Vec<_>>>()?;
    let mut missing = HashMap::default();
    let ids = keep(entries, &mut records, &mut missing, world, is_exact, reading.notes)?;
    standings(&mut records, &missing, blanks, world, is_exact)?;

    records.ready = match plain.field("ready") {
        Ok(ready) if is_exact => {
            let ready = ready.items()?.iter().map(|at| nth(&ids, at).copied());
            ready.filter_map(Result::transpose).collect::<Result<_>>()?
        }
        _ => ids.into_iter().flatten().collect(),
    };
    reader.finish(&mut records);
    Ok(records)
}

fn captures(
    stored: &[(Plain, Plain)],
    reader: &mut Reader<'_>,
    is_exact: bool,
) -> Result<BTreeMap<Entity, Capturing>> {
    let mut all = BTreeMap::new();
    for (key, layers) in stored {
        let [entity, code] = key.tuple()?;
        let (entity, world, code) = (entity.to()?, reader.world, code.to::<u64>()?);
        let definition =
            match (world.get::<Template>(entity), world.get(entity).map(Function::body)) {
                (Some(Template(closure)), _) if closure.fingerprint() == code => {
                    with_captures(closure, layers.items()?, reader).map(Capturing::Template)
                }
                (_, Some(Body::Script(own, _))) if own.code.fingerprint() == code => {
                    let values = reader.values(&layers.tuple::<1>()?[0]);
                    values.map(|values| Capturing::Function(own.clone(), values.into()))
                }
                _ => continue,
            };
        match definition {
            Err(error) if is_exact => return Err(error),
            definition => all.extend(definition.ok().map(|definition| (entity, definition))),
        }
    }
    Ok(all)
}

fn with_captures(
    closure: &Arc<Closure>,
    layers: &[Plain],
    reader: &mut Reader<'_>,
) -> Result<Arc<Closure>> {
    let (chain, mut base): (Vec<_>, _) = (closure.chain().collect(), None);
    for (at, layer) in chain.iter().enumerate().rev() {
        let captures = reader.values(layers.get(at).ok_or_else(damaged)?)?.into();
        let Closure { entity, muts, .. } = ***layer;
        base = Some(Arc::new(Closure { entity, code: layer.code.clone(), captures, base, muts }));
    }
    base.ok_or_else(damaged)
}

fn entry<'p>(
    (key, value): &'p (Plain, Plain),
    mut unit: Unit,
    records: &Records,
    reader: &mut Reader<'_>,
    is_exact: bool,
) -> Result<Entry<'p>> {
    let ([owner, detail, code], [plain, missing]) = (key.tuple()?, value.tuple()?);
    let key;
    (unit.owner, key) = match (owner, detail) {
        (Plain::Null, _) => (Owner::Nobody, Key::Unmanaged(detail.to()?)),
        (_, Plain::Null) => (Owner::Script(owner.to()?), Key::Owned(owner.to()?, Entity::NULL)),
        _ => {
            let (entity, template) = (owner.to()?, detail.to()?);
            (Owner::Instance { entity, template }, Key::Owned(entity, template))
        }
    };
    let code = find_code(reader.world, records, unit.owner, code.to()?);
    let mut filled = unit.clone();
    Ok(match code.map(|code| filled.read(plain, code, reader)) {
        Some(Ok(())) => Entry { key, plain, missing, unit: filled, fits: true },
        Some(Err(error)) if is_exact => return Err(error),
        _ => Entry { key, plain, missing, unit, fits: false },
    })
}

fn present_unit(world: &World, script: Entity) -> Option<&Unit> {
    let runtime = world.state::<Runtime>()?;
    runtime.unit(runtime.managed.standings().find(|own| own.0 == script)?.1.unit)
}

fn find_code(world: &World, records: &Records, owner: Owner, fingerprint: u64) -> Option<Stored> {
    let runtime = world.state::<Runtime>()?;
    match owner {
        Owner::Instance { entity, template } => {
            let latest = match records.capturing.get(&template) {
                Some(Capturing::Template(closure)) => Some(closure),
                _ => world.get::<Template>(template).map(|template| &template.0),
            };
            // An update leaves the instances that others made with the old code.
            let unit = runtime.instances.get(&(entity, template)).and_then(|&id| runtime.unit(id));
            let mut known = latest.into_iter().chain(unit.and_then(Unit::closure));
            known.find(|code| code.fingerprint() == fingerprint).cloned().map(Stored::Instance)
        }
        Owner::Script(script) if fingerprint == 0 => {
            present_unit(world, script).map(|_| Stored::Nothing)
        }
        Owner::Script(script) => {
            let code = present_unit(world, script)?.script_code()?;
            (code.fingerprint() == fingerprint).then(|| Stored::Script(code.clone()))
        }
        _ => runtime.unmanaged.get(&fingerprint).cloned().map(Stored::Script),
    }
}

fn other_code(world: &World, script: Entity) -> Error {
    let message = format!("the save was made with other code of the script {}", world.path(script));
    Error::new(ErrorKind::Invalid, message)
}

/// Keeps one unit for each owner. Gives each entry's id, if it is the one.
fn keep(
    entries: Vec<Entry<'_>>,
    records: &mut Records,
    missing: &mut HashMap<Entity, Option<Missing>>,
    world: &World,
    is_exact: bool,
    notes: &mut Vec<String>,
) -> Result<Vec<Option<UnitId>>> {
    let (mut chosen, mut leftovers) = (HashMap::default(), HashMap::<_, Vec<_>>::default());
    for (at, entry) in entries.iter().enumerate() {
        let known = chosen.entry(entry.key).or_insert(at);
        *known = if entry.fits && !entries[*known].fits { at } else { *known };
    }
    for (_, entry) in entries.iter().enumerate().filter(|(at, entry)| chosen[&entry.key] != *at) {
        leftovers.entry(entry.key).or_default().extend(Unit::read_claims(entry.plain, true)?);
    }
    let (mut ids, mut lagging) = (Vec::new(), Vec::new());
    for (at, Entry { key, plain, missing: awaited, mut unit, fits }) in
        entries.into_iter().enumerate()
    {
        let is_kept = match unit.owner {
            _ if chosen[&key] != at => false,
            Owner::Script(script) if fits => {
                missing.insert(script, read_missing(awaited)?);
                true
            }
            // One that still waits here runs from the top once the save has brought what it lacks.
            Owner::Script(script) if is_waiting(world, script) => true,
            Owner::Script(script) if is_exact => return Err(other_code(world, script)),
            Owner::Script(script) => present_unit(world, script).is_some_and(|u| !u.has_records()),
            Owner::Instance { entity, template } => !entity.is_null() && world.is_alive(template),
            _ if fits => true,
            _ => {
                notes.push("the tasks of a script that has not been run here are lost".to_owned());
                false
            }
        };
        if is_kept && !fits {
            unit.inherit(Unit::read_claims(plain, false)?);
        }
        if let Owner::Script(script) = unit.owner {
            unit.fixed = present_unit(world, script).and_then(|present| present.fixed.clone());
        }
        let id = is_kept.then(|| records.units.add(unit));
        let lags = id.filter(|_| !is_exact || !fits);
        lagging.extend(
            lags.map(|unit| Lag { unit, leftovers: leftovers.remove(&key).unwrap_or_default() }),
        );
        ids.push(id);
    }
    records.lagging = Arc::new(lagging);
    Ok(ids)
}

fn is_waiting(world: &World, script: Entity) -> bool {
    let mut scripts = world.state::<Runtime>().into_iter().flat_map(|r| r.managed.standings());
    scripts.any(|(own, standing)| own == script && standing.missing.is_some())
}

fn read_missing(plain: &Plain) -> Result<Option<Missing>> {
    Ok(match plain.tuple() {
        _ if plain.is_null() => None,
        Ok([Plain::Entity(entity), id]) => Some(Missing::Component(*entity, id.to()?)),
        _ => Some(Missing::Name(plain.items()?.iter().map(Plain::to).collect::<Result<_>>()?)),
    })
}

/// Gives each managed script of the world its unit, or an empty one if the save has none.
fn standings(
    records: &mut Records,
    missing: &HashMap<Entity, Option<Missing>>,
    mut blanks: Vec<Unit>,
    world: &World,
    is_exact: bool,
) -> Result<()> {
    let scripts = world.state::<Runtime>().into_iter().flat_map(|r| r.managed.standings());
    for (script, present) in scripts {
        let (mut standing, own) = (present.clone(), present_unit(world, script));
        let mut error = world.get::<Script>(script).and_then(Script::error).map(str::to_owned);
        let stored = records.units.iter().find(|unit| unit.owner == Owner::Script(script));
        standing.unit = match (stored.map(|unit| unit.id), own) {
            (Some(id), _) => id,
            (None, Some(own)) if is_exact && own.script_code().is_some() => {
                return Err(other_code(world, script));
            }
            (None, _) => {
                let mut unit = blanks.pop().unwrap_or_default();
                (unit.owner, unit.fixed) =
                    (Owner::Script(script), own.and_then(|u| u.fixed.clone()));
                records.units.add(unit)
            }
        };
        let unit = records.units.get(standing.unit);
        match missing.get(&script) {
            Some(Some(awaited)) if !standing.is_broken => {
                (standing.missing, standing.is_broken) = (Some(awaited.clone()), true);
                standing.good.take_if(|_| !unit.is_some_and(Unit::has_records));
                error = Some(format!("{} waits for a name or a component", world.path(script)));
            }
            _ if !standing.is_broken && !unit.is_some_and(Unit::has_failed) => error = None,
            _ => {}
        }
        records.scripts.push((script, standing, error));
    }
    Ok(())
}
