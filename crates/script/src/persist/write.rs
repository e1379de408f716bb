//! Records as a plain value.
//!
//! The key of a unit or a definition ends in the fingerprint of its code. So a load into a level
//! with other code gets two entries, the saved one and the level's, and can make use of both.

use foldhash::HashMap;
use motes_core::persist::Plain;
use motes_core::{Entity, Result, World};

use super::records::Records;
use super::values::Writer;
use super::{write_entity, write_id};
use crate::definitions::Capturing;
use crate::fault::Missing;
use crate::unit::Owner;

pub(super) fn records(records: &Records, world: &World) -> Result<Plain> {
    let mut writer = Writer::new(world, records);
    let captures = captures(records, &mut writer)?;
    let holders = records.holders.iter().map(|(entity, component, generators)| {
        writer.enter(*entity, *component);
        (Plain::list([*entity, *component]), writer.generators(generators))
    });
    let holders: Vec<_> = holders.collect();

    let mut all: Vec<_> = records.units.iter().collect();
    all.sort_by_key(|unit| unit.id);
    let (mut units, mut places, mut unmanaged) = (Vec::new(), HashMap::default(), 0u32);
    for unit in all {
        let code = unit.script_code().map_or(0, |code| code.fingerprint());
        let (owner, detail, code, missing) = match unit.owner {
            Owner::Instance { entity, template } => {
                writer.enter(entity, template);
                let code = unit.closure().map_or(0, |closure| closure.fingerprint());
                (entity.into(), template.into(), code, None)
            }
            Owner::Script(script) => {
                let own = records.scripts.iter().find(|own| own.0 == script);
                let missing = own.and_then(|own| own.1.missing.as_ref());
                if missing.is_none() && !unit.has_records() {
                    continue;
                }
                writer.enter(script, Entity::NULL);
                (script.into(), Plain::Null, code, missing)
            }
            Owner::Nobody | Owner::Expression => {
                unmanaged += 1;
                (Plain::Null, unmanaged.into(), code, None)
            }
        };
        places.insert(unit.id, units.len());
        let missing = missing.map(|missing| write_missing(world, missing));
        let value = Plain::list([unit.write(&mut writer)?, missing.into()]);
        units.push((Plain::List(vec![owner, detail, code.into()]), value));
    }
    if units.is_empty() && captures.is_empty() && holders.is_empty() && records.future_count == 0 {
        return Ok(Plain::Null);
    }
    Ok(Plain::record([
        ("captures", Plain::Map(captures)),
        ("generators", Plain::Map(holders)),
        ("units", Plain::Map(units)),
        ("futures", records.future_count.into()),
        ("ready", Plain::list(records.ready.iter().filter_map(|id| places.get(id).copied()))),
    ]))
}

fn captures(records: &Records, writer: &mut Writer<'_>) -> Result<Vec<(Plain, Plain)>> {
    let world = writer.world;
    let mut all: Vec<_> = records.capturing.iter().collect();
    all.retain(|&(&entity, _)| world.is_definition(entity));
    all.sort_by_cached_key(|&(&entity, _)| world.saved_path(entity));
    let entries = all.into_iter().map(|(&entity, definition)| {
        writer.enter(entity, entity);
        let (code, layers): (_, Vec<&[_]>) = match definition {
            Capturing::Function(code, captures) => (code.code.fingerprint(), vec![captures]),
            Capturing::Template(closure) => {
                (closure.fingerprint(), closure.chain().map(|layer| &*layer.captures).collect())
            }
        };
        let layers = layers.into_iter().map(|layer| writer.values(layer)).collect::<Result<_>>()?;
        Ok((Plain::List(vec![entity.into(), code.into()]), Plain::List(layers)))
    });
    entries.collect()
}

fn write_missing(world: &World, missing: &Missing) -> Plain {
    match *missing {
        Missing::Name(ref paths) => Plain::list(paths.iter().map(String::as_str)),
        Missing::Component(entity, id) => {
            let id = write_id(world, id).unwrap_or(motes_core::Id::NULL.into());
            Plain::list([write_entity(world, entity), id])
        }
    }
}
