//! The bytes that turn one simulation into another.
//!
//! A list is sent as pieces: runs to copy from the base's list, and new items. Rows follow their entities,
//! so one that only moved costs nothing.

use crate::binary::{self, list};
use crate::header::Holds;
use foldhash::HashMap;
use motes_core::persist::Plain;
use motes_core::persist::format::{Column, Contents, Group, Packed, Reader, Writer, damaged};
use motes_core::{Error, ErrorKind, Result};

/// Writes a list of which `origins` says where each item is in the base, if anywhere. `write_new` gets
/// each run of the others.
fn write_pieces(
    origins: &[Option<usize>],
    out: &mut Vec<u8>,
    mut write_new: impl FnMut(std::ops::Range<usize>, &mut Vec<u8>) -> Result<()>,
) -> Result<()> {
    let mut at = 0;
    for run in origins.chunk_by(|a, b| a.map(|a| a + 1) == *b) {
        match run[0] {
            Some(start) => [start + 2, run.len()].into_iter().for_each(|number| out.size(number)),
            None => {
                out.push(1);
                write_new(at..at + run.len(), out)?;
            }
        }
        at += run.len();
    }
    out.push(0);
    Ok(())
}

/// Reads such a list, with the origin of each item.
fn read_pieces<T: Clone>(
    base: &[T],
    from: &mut Reader<'_>,
    mut read_new: impl FnMut(&mut Reader<'_>) -> Result<Vec<T>>,
) -> Result<(Vec<T>, Vec<Option<usize>>)> {
    let (mut items, mut origins, mut copied) = (Vec::new(), Vec::new(), vec![false; base.len()]);
    loop {
        match from.uint::<usize>()? {
            0 => return Ok((items, origins)),
            1 => items.extend(read_new(from)?),
            start => {
                let run = start - 2..(start - 2).saturating_add(from.uint()?);
                // Copying nothing twice keeps a small delta from filling memory.
                let fresh = copied.get_mut(run.clone()).filter(|run| !run.contains(&true));
                fresh.ok_or_else(|| damaged("it copies what its base lacks"))?.fill(true);
                items.extend_from_slice(&base[run.clone()]);
                origins.extend(run.map(Some));
            }
        }
        origins.resize(items.len(), None);
    }
}

/// Where each item is in the base.
fn origins<T: std::hash::Hash + Eq>(base: &[T], items: &[T]) -> Vec<Option<usize>> {
    if base == items {
        return (0..items.len()).map(Some).collect();
    }
    let mut places: HashMap<_, _> = base.iter().zip(0..).collect();
    items.iter().map(|item| places.remove(item)).collect()
}

fn write_group(base: Option<&Group>, group: &Group, out: &mut Vec<u8>) -> Result<()> {
    binary::write_subject(&group.subject, out);
    let origins = origins(base.map_or(&[][..], |base| &base.entities), &group.entities);
    write_pieces(&origins, out, |new, out| {
        binary::write_entities(&group.entities[new], out);
        Ok(())
    })?;
    list(out, &group.columns, |out, column| {
        binary::write_heading(&group.subject, column, out);
        let old = base.and_then(|base| base.column(column.id));
        let (mut changed, mut rows) = (Vec::new(), Packed::default());
        for (at, (row, origin)) in column.rows.iter().zip(&origins).enumerate() {
            if old.zip(*origin).is_none_or(|(old, origin)| old.rows.row(origin) != row) {
                changed.push(at);
                rows.push(row);
            }
        }
        // For each changed row, how many unchanged ones come before it.
        let mut next = 0;
        list(out, changed, |out, at| out.size(at - std::mem::replace(&mut next, at + 1)));
        binary::write_rows(&rows, out);
    });
    Ok(())
}

fn read_group(base: &Contents, from: &mut Reader<'_>) -> Result<Group> {
    let subject = binary::read_subject(from)?;
    let base = base.group(&subject);
    let (entities, origins) =
        read_pieces(base.map_or(&[][..], |base| &base.entities), from, binary::read_entities)?;
    let mut last = None;
    let columns = from.list(|from| {
        let ((id, form), mut next) = (binary::read_heading(&subject, from)?, 0usize);
        if last.replace(id) >= Some(id) {
            return Err(damaged("its columns are out of order"));
        }
        let changed = from.list(|from| {
            next = next.saturating_add(from.uint()?).saturating_add(1);
            Ok(next - 1)
        })?;
        let (new, old) =
            (binary::read_rows(changed.len(), from)?, base.and_then(|base| base.column(id)));
        let (mut new, mut rows) =
            (changed.into_iter().zip(new.iter()).peekable(), Packed::default());
        for (at, origin) in origins.iter().enumerate() {
            let row = new
                .next_if(|it| it.0 == at)
                .map(|it| it.1)
                .or_else(|| Some(old?.rows.row((*origin)?)));
            rows.push(row.ok_or_else(|| damaged("a value is missing"))?);
        }
        Ok(Column { id, form, rows })
    })?;
    Ok(Group { subject, entities, columns })
}

/// A state as pieces of bytes. The cuts are between its entries, so most pieces outlast a change.
fn cut(state: &Plain, depth: usize, pieces: &mut Vec<Vec<u8>>) -> Result<()> {
    let mut bytes = Vec::new();
    state.pack(&mut bytes)?;
    let mut parts: Vec<(&str, Vec<&Plain>)> = match state {
        _ if bytes.len() < 256 || depth == 4 => Vec::new(),
        Plain::List(items) => items.iter().map(|item| ("", vec![item])).collect(),
        Plain::Map(entries) => entries.iter().map(|(key, value)| ("", vec![key, value])).collect(),
        Plain::Record(fields) => {
            fields.iter().map(|(name, value)| (&**name, vec![value])).collect()
        }
        _ => Vec::new(),
    };
    if !parts.is_empty() {
        bytes.truncate(1);
        bytes.size(parts.len());
    }
    pieces.push(bytes);
    parts.sort_by_key(|part| part.0);
    for (name, values) in parts {
        if matches!(state, Plain::Record(_)) {
            let mut key = Vec::new();
            key.blob(name.as_bytes());
            pieces.push(key);
        }
        values.into_iter().try_for_each(|value| cut(value, depth + 1, pieces))?;
    }
    Ok(())
}

/// All but the groups, as pieces.
fn rest(contents: &Contents) -> Result<Vec<Vec<u8>>> {
    let mut pieces = vec![Vec::new(); 3];
    binary::write_schema(&contents.schema, &mut pieces[0]);
    binary::write_definitions(&contents.definitions, &mut pieces[1]);
    binary::write_pools(&contents.pools, &mut pieces[2]);
    pieces[2].size(contents.states.len());
    for (name, (version, state)) in &contents.states {
        let mut heading = Vec::new();
        heading.blob(name.as_bytes());
        heading.uint((*version).into());
        pieces.push(heading);
        cut(state, 0, &mut pieces)?;
    }
    Ok(pieces)
}

/// As [`origins`], for lists in which an item may recur: each prefers the place after the one before.
fn origins_of_pieces(base: &[Vec<u8>], pieces: &[Vec<u8>]) -> Vec<Option<usize>> {
    let mut places: HashMap<_, std::collections::BTreeSet<usize>> = HashMap::default();
    base.iter().zip(0..).for_each(|(piece, at)| _ = places.entry(piece).or_default().insert(at));
    let mut next = 0;
    let find = |piece: &Vec<u8>| {
        let found = places.get_mut(piece).and_then(|places| {
            // A short piece is no sign that the lists have shifted.
            let at =
                if places.contains(&next) || piece.len() < 8 { next } else { *places.first()? };
            places.remove(&at).then_some(at)
        });
        next = found.unwrap_or(next) + 1;
        found
    };
    pieces.iter().map(find).collect()
}

pub(crate) fn between(base: &Contents, base_digest: u64, to: &Contents) -> Result<Vec<u8>> {
    binary::seal(Holds::Delta, |out| {
        out.extend(base_digest.to_le_bytes());
        let pieces = rest(to)?;
        let origins = origins_of_pieces(&rest(base)?, &pieces);
        write_pieces(&origins, out, |new, out| {
            out.blob(&pieces[new].concat());
            Ok(())
        })?;
        let place =
            |group: &Group| base.groups.binary_search_by(|it| it.subject.cmp(&group.subject)).ok();
        let origins: Vec<_> = to
            .groups
            .iter()
            .map(|group| place(group).filter(|&at| base.groups[at] == *group))
            .collect();
        write_pieces(&origins, out, |new, out| {
            out.size(new.len());
            to.groups[new]
                .iter()
                .try_for_each(|group| write_group(base.group(&group.subject), group, out))
        })
    })
}

pub(crate) fn apply(base: &Contents, base_digest: u64, delta: &[u8]) -> Result<Contents> {
    binary::open(delta, Holds::Delta, |from| {
        let wanted = u64::from_le_bytes(from.array()?);
        if wanted != base_digest {
            let message =
                format!("the delta is for the base {wanted:016x}, not for {base_digest:016x}");
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        let bytes =
            read_pieces(&rest(base)?, from, |from| Ok(vec![from.blob()?.to_vec()]))?.0.concat();
        let mut seen = std::collections::BTreeSet::new();
        let mut group = |from: &mut Reader<'_>| {
            let group = read_group(base, from)?;
            seen.insert(group.subject.clone())
                .then_some(group)
                .ok_or_else(|| damaged("it has a group twice"))
        };
        let groups = read_pieces(&base.groups, from, |from| from.list(&mut group))?.0;
        let rest = &mut Reader(&bytes);
        let (schema, definitions, pools) = (
            binary::read_schema(rest)?,
            binary::read_definitions(rest)?,
            binary::read_pools(rest)?,
        );
        Ok(Contents { schema, definitions, pools, groups, states: binary::read_states(rest)? })
    })
}
