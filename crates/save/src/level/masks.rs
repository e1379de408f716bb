//! Which parts of a module's state were changed, and merging by that.
//!
//! A mask is `true` for a value that was changed whole, or else a record or map of the masks of its parts.

use foldhash::HashMap;
use motes_core::persist::Plain;

type Parts<'a> = Vec<(Plain, &'a Plain)>;

/// The parts of a record or map by key, and whether it is a map. Null has none, and passes for either.
fn parts(value: &Plain) -> Option<(Parts<'_>, Option<bool>)> {
    match value {
        Plain::Null => Some((Vec::new(), None)),
        Plain::Record(fields) => Some((
            fields.iter().map(|(name, it)| (Plain::from(&**name), it)).collect(),
            Some(false),
        )),
        Plain::Map(entries) => {
            Some((entries.iter().map(|(key, it)| (key.clone(), it)).collect(), Some(true)))
        }
        _ => None,
    }
}

fn whole(entries: Vec<(Plain, Plain)>, is_map: bool) -> Plain {
    let field = |(key, value): (Plain, _)| (key.to::<String>().unwrap_or_default().into(), value);
    if is_map {
        Plain::Map(entries)
    } else {
        Plain::Record(entries.into_iter().map(field).collect())
    }
}

fn bytes(key: &Plain) -> Vec<u8> {
    let mut bytes = Vec::new();
    _ = key.pack(&mut bytes);
    bytes
}

fn by_key<'a>(parts: &[(Plain, &'a Plain)]) -> HashMap<Vec<u8>, &'a Plain> {
    parts.iter().map(|(key, value)| (bytes(key), *value)).collect()
}

/// None if nothing was changed.
pub(super) fn mask(was: &Plain, is: &Plain) -> Option<Plain> {
    if was == is {
        return None;
    }
    let alike = parts(was).zip(parts(is)).filter(|(a, b)| a.1.zip(b.1).is_none_or(|(a, b)| a == b));
    let Some(((was, kind), (is, other))) = alike else { return Some(true.into()) };
    let (mut before, mut masks) = (by_key(&was), Vec::new());
    for (key, value) in is {
        let mask = before.remove(&bytes(&key)).map_or(Some(true.into()), |was| mask(was, value));
        masks.extend(mask.map(|mask| (key, mask)));
    }
    masks.extend(
        was.iter()
            .filter(|it| before.contains_key(&bytes(&it.0)))
            .map(|it| (it.0.clone(), true.into())),
    );
    Some(whole(masks, kind.or(other) == Some(true)))
}

/// The level's value with the saved one's changed parts.
pub(super) fn merge(level: &Plain, saved: &Plain, mask: &Plain) -> Plain {
    let (Some((changed, Some(is_map))), Some(new), Some(old)) =
        (parts(mask), parts(level), parts(saved))
    else {
        return saved.clone();
    };
    if [new.1, old.1].contains(&Some(!is_map)) {
        return saved.clone();
    }
    let (changed, mut unseen, mut merged) = (by_key(&changed), by_key(&new.0), Vec::new());
    for (key, value) in old.0 {
        let value = match (changed.get(&bytes(&key)), unseen.remove(&bytes(&key))) {
            (Some(mask), Some(level)) => Some(merge(level, value, mask)),
            (Some(_), None) => Some(value.clone()),
            (None, Some(level)) => Some(level.clone()),
            // The level may have no such state at all, but a record needs its fields.
            (None, None) if new.1.is_none() && !is_map => Some(if matches!(value, Plain::Map(_)) {
                Plain::Map(Vec::new())
            } else {
                value.clone()
            }),
            (None, None) => None,
        };
        merged.extend(value.map(|value| (key, value)));
    }
    let is_new =
        |key: &Plain| unseen.contains_key(&bytes(key)) && !changed.contains_key(&bytes(key));
    merged.extend(
        new.0.iter().filter(|it| is_new(&it.0)).map(|(key, value)| (key.clone(), (*value).clone())),
    );
    if merged.is_empty() && saved.is_null() { Plain::Null } else { whole(merged, is_map) }
}
