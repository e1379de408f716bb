//! The spelling of entities and ids: `#12`, `#12v3`, `game.Hull`, `(Tows,#7)`, `auto_override|Hull`.

use super::Json;
use motes_core::path::{Segment, push_name, segments};
use motes_core::persist::format::definition_handle;
use motes_core::{Entity, Error, ErrorKind, Id, Result};
use std::collections::BTreeMap;

const AUTO_OVERRIDE: &str = "auto_override|";

/// The paths of definitions.
pub(crate) type Paths = BTreeMap<Entity, String>;

fn handle(text: &str) -> Option<Entity> {
    let digits = text.strip_prefix('#')?;
    let (index, generation) = digits.split_once('v').unwrap_or((digits, "0"));
    let (index, generation) = (index.parse::<u32>().ok()?, generation.parse::<u32>().ok()?);
    let bits = u64::from(generation) << 32 | u64::from(index);
    Some(Entity::from_bits(bits)).filter(|entity| entity.to_bits() == bits && !entity.is_local())
}

pub(crate) fn spell(entity: Entity, paths: &Paths) -> String {
    match paths.get(&entity) {
        Some(path) if handle(path).is_some() => format!("\\{path}"),
        Some(path) => path.clone(),
        None if entity.is_local() => Entity::NULL.to_string(),
        None if entity.generation() == 0 => entity.to_string(),
        None => format!("{entity}v{}", entity.generation()),
    }
}

pub(crate) fn spell_all(entities: &[Entity], paths: &Paths) -> Json {
    Json::array(entities.iter().map(|&entity| spell(entity, paths)))
}

pub(crate) fn spell_id(id: Id, paths: &Paths) -> String {
    let half =
        |entity| spell(entity, paths).replace(',', "\\,").replace('(', "\\(").replace('|', "\\|");
    let flag = if id.is_auto_override() { AUTO_OVERRIDE } else { "" };
    match id.target() {
        Some(target) => format!("{flag}({},{})", half(id.first()), half(target)),
        None => format!("{flag}{}", half(id.first())),
    }
}

/// Reads an entity, and notes its path if it is a definition.
pub(crate) fn entity(text: &str, paths: &mut Paths) -> Result<Entity> {
    if let Some(entity) = handle(text) {
        return Ok(entity);
    }
    let (mut path, mut ends_in_name) = (String::new(), false);
    for step in segments(text) {
        path.push_str(if path.is_empty() { "" } else { "." });
        ends_in_name = matches!(&step, Segment::Name(name) if !name.is_empty());
        match step {
            Segment::Name(name) => push_name(&mut path, &name),
            Segment::Index(index) => path.push_str(&format!("#{index}")),
        }
    }
    if !ends_in_name {
        return Err(Error::new(
            ErrorKind::Invalid,
            format!("{text:?} is neither a handle nor a path"),
        ));
    }
    let handle = definition_handle(&path);
    paths.entry(handle).or_insert(path);
    Ok(handle)
}

pub(crate) fn entities(list: &Json, paths: &mut Paths) -> Result<Vec<Entity>> {
    list.each(|item| entity(item.text()?, paths))
}

pub(crate) fn id(text: &str, paths: &mut Paths) -> Result<Id> {
    let plain = text.strip_prefix(AUTO_OVERRIDE).unwrap_or(text);
    let id = match plain.strip_prefix('(') {
        None => Id::of(entity(plain, paths)?),
        Some(halves) => {
            let mut is_escaped = false;
            let is_comma = |letter| {
                let was_escaped = is_escaped;
                is_escaped = !was_escaped && letter == '\\';
                !was_escaped && letter == ','
            };
            let halves = halves.strip_suffix(')').and_then(|halves| halves.split_once(is_comma));
            let (first, target) = halves
                .ok_or_else(|| Error::new(ErrorKind::Invalid, format!("{text:?} is not a pair")))?;
            Id::pair(entity(first, paths)?, entity(target, paths)?)
        }
    };
    Ok(if plain.len() < text.len() { id.auto_override() } else { id })
}
