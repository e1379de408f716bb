//! The binary encoding. `docs/save-format.md` describes it.

use crate::Save;
use crate::header::{FORMAT_VERSION, Holds};
use crate::save::Played;
use motes_core::persist::Plain;
use motes_core::persist::format::{
    Column, Contents, Form, Group, Members, Packed, Pool, Reader, Schema, Subject, Writer, damaged,
    definition_handle,
};
use motes_core::{Entity, Id, Primitive, Result};
use std::collections::BTreeMap;
use twox_hash::XxHash3_64;

const MAGIC: &[u8] = b"\x89MOTES";
/// The magic, what the file holds, the version, and the file's length.
const HEADER: usize = 16;

pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    bytes.first() == MAGIC.first()
}

/// What a binary file says that it holds.
pub(crate) fn holds(bytes: &[u8]) -> Option<Holds> {
    let letter = *bytes.strip_prefix(MAGIC)?.first()?;
    Holds::ALL.into_iter().find(|&holds| holds as u8 == letter)
}

/// Puts a header before a body, and a checksum after it.
pub(crate) fn seal(holds: Holds, body: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<Vec<u8>> {
    let mut out = [MAGIC, &[holds as u8, FORMAT_VERSION], &[0; 8]].concat();
    body(&mut out)?;
    let length = out.len() as u64 + 8;
    out[8..HEADER].copy_from_slice(&length.to_le_bytes());
    out.extend(XxHash3_64::oneshot(&out).to_le_bytes());
    Ok(out)
}

pub(crate) fn open<T>(
    bytes: &[u8],
    wanted: Holds,
    body: impl FnOnce(&mut Reader<'_>) -> Result<T>,
) -> Result<T> {
    let has = bytes.len() as u64;
    if bytes.len() < HEADER + 8 && bytes.iter().zip(MAGIC).all(|(a, b)| a == b) {
        return Err(wanted.cut_off(format_args!("it has only {has} bytes")));
    }
    wanted.expect(holds(bytes), bytes.get(7).map_or(0, |&version| version.into()))?;
    let length = u64::from_le_bytes(Reader(&bytes[8..]).array()?);
    let (sealed, checksum) = bytes.split_at(bytes.len() - 8);
    if has < length {
        return Err(wanted.cut_off(format_args!("it has {has} of {length} bytes")));
    } else if has > length {
        return Err(damaged(format_args!("it has {has} bytes instead of {length}")));
    } else if XxHash3_64::oneshot(sealed).to_le_bytes() != checksum {
        return Err(damaged("its checksum is wrong"));
    }
    let mut reader = Reader(&sealed[HEADER..]);
    body(&mut reader).and_then(|read| reader.finish().map(|()| read))
}

/// Writes a count, and the items.
pub(crate) fn list<T>(
    out: &mut Vec<u8>,
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    mut item: impl FnMut(&mut Vec<u8>, T),
) {
    let items = items.into_iter();
    out.size(items.len());
    items.for_each(|it| item(out, it));
}

pub(crate) fn write_save(save: &Save, out: &mut Vec<u8>) -> Result<()> {
    let contents = &save.contents;
    let size = |group: &Group| {
        group.entities.len() * 3
            + group.columns.iter().map(|it| it.rows.bytes().len()).sum::<usize>()
            + 24
    };
    out.reserve(contents.groups.iter().map(size).sum::<usize>() + 4096);
    out.uint(save.game_version.into());
    write_schema(&contents.schema, out);
    write_definitions(&contents.definitions, out);
    write_pools(&contents.pools, out);
    list(out, &contents.groups, |out, group| {
        write_subject(&group.subject, out);
        write_entities(&group.entities, out);
        list(out, &group.columns, |out, column| {
            write_heading(&group.subject, column, out);
            write_rows(&column.rows, out);
        });
    });
    out.size(contents.states.len());
    for (name, (version, value)) in &contents.states {
        out.blob(name.as_bytes());
        out.uint((*version).into());
        value.pack(out)?;
    }
    out.push(save.played.is_some().into());
    save.played.as_ref().map_or(Ok(()), |played| write_played(played, out))
}

pub(crate) fn read_save(from: &mut Reader<'_>) -> Result<Save> {
    let (game_version, schema) = (from.uint()?, read_schema(from)?);
    let (definitions, pools) = (read_definitions(from)?, read_pools(from)?);
    let groups = from.list(|from| {
        let (subject, entities) = (read_subject(from)?, read_entities(from)?);
        let columns = from.list(|from| {
            let (id, form) = read_heading(&subject, from)?;
            Ok(Column { id, form, rows: read_rows(entities.len(), from)? })
        })?;
        Ok(Group { subject, entities, columns })
    })?;
    let contents = Contents { schema, definitions, pools, groups, states: read_states(from)? };
    let played = from.flag()?.then(|| read_played(from)).transpose()?;
    Ok(Save { contents, game_version, played })
}

pub(crate) fn read_states(from: &mut Reader<'_>) -> Result<BTreeMap<String, (u32, Plain)>> {
    let states =
        from.list(|from| Ok((from.text()?.to_owned(), (from.uint()?, Plain::unpack(from)?))))?;
    Ok(states.into_iter().collect())
}

pub(crate) fn write_definitions(definitions: &BTreeMap<Entity, String>, out: &mut Vec<u8>) {
    list(out, definitions.values(), |out, path| out.blob(path.as_bytes()));
}

pub(crate) fn read_definitions(from: &mut Reader<'_>) -> Result<BTreeMap<Entity, String>> {
    Ok(from
        .list(Reader::text)?
        .into_iter()
        .map(|path| (definition_handle(path), path.to_owned()))
        .collect())
}

pub(crate) fn write_pools(pools: &[Pool], out: &mut Vec<u8>) {
    let run = |out: &mut Vec<u8>, run: &std::ops::Range<u32>| {
        [run.start, run.end].into_iter().for_each(|it| out.uint(it.into()))
    };
    list(out, pools, |out, pool| {
        run(out, &pool.indices);
        list(out, &pool.unused, run);
    });
}

pub(crate) fn read_pools(from: &mut Reader<'_>) -> Result<Vec<Pool>> {
    let run = |from: &mut Reader<'_>| Ok(from.uint()?..from.uint()?);
    from.list(|from| Ok(Pool { indices: run(from)?, unused: from.list(run)? }))
}

pub(crate) fn write_subject(subject: &Subject, out: &mut Vec<u8>) {
    let mut tagged = |tag, id: Id| {
        out.push(tag);
        out.id(id);
    };
    match subject {
        Subject::Table(ids) => {
            out.push(0);
            list(out, ids, |out, &id| out.id(id));
        }
        Subject::Holders(id) => tagged(1, *id),
        Subject::Definitions(id) => tagged(2, *id),
        Subject::Off(id) => tagged(3, *id),
        Subject::Targets(by, source) => tagged(4, Id::pair(*by, *source)),
        Subject::Names => out.push(5),
        Subject::Aliases => out.push(6),
        Subject::Free(pool) => {
            out.push(7);
            out.uint((*pool).into());
        }
    }
}

pub(crate) fn read_subject(from: &mut Reader<'_>) -> Result<Subject> {
    Ok(match from.byte()? {
        0 => Subject::Table(from.list(Reader::id)?),
        1 => Subject::Holders(from.id()?),
        2 => Subject::Definitions(from.id()?),
        3 => Subject::Off(from.id()?),
        4 => from.id().map(|id| Subject::Targets(id.first(), id.target().unwrap_or_default()))?,
        5 => Subject::Names,
        6 => Subject::Aliases,
        7 => Subject::Free(from.uint()?),
        tag => return Err(damaged(format_args!("{tag} is no kind of group"))),
    })
}

/// Each is the step from the index before, and a generation where that is another. Most take one byte.
pub(crate) fn write_entities(entities: &[Entity], out: &mut Vec<u8>) {
    let mut last = Entity::NULL;
    list(out, entities, |out, &entity| {
        let step = i64::from(entity.index()) - i64::from(last.index());
        let is_other = entity.generation() != last.generation();
        out.uint(((step << 1 ^ step >> 63) as u64) << 1 | u64::from(is_other));
        if is_other {
            out.uint(entity.generation().into());
        }
        last = entity;
    });
}

pub(crate) fn read_entities(from: &mut Reader<'_>) -> Result<Vec<Entity>> {
    let count = from.count()?;
    let (mut entities, mut index, mut generation) = (Vec::with_capacity(count), 0u32, 0u32);
    for _ in 0..count {
        let word: u64 = from.uint()?;
        index = index.wrapping_add(((word >> 2) as i64 ^ -((word >> 1 & 1) as i64)) as u32);
        if word & 1 != 0 {
            generation = from.uint()?;
        }
        entities.push(Entity::from_bits(u64::from(generation) << 32 | u64::from(index)));
    }
    Ok(entities)
}

pub(crate) fn write_heading(subject: &Subject, column: &Column, out: &mut Vec<u8>) {
    out.size(subject.ids().partition_point(|&id| id < column.id));
    out.uint(column.form.into());
}

pub(crate) fn read_heading(subject: &Subject, from: &mut Reader<'_>) -> Result<(Id, u32)> {
    let id =
        subject.ids().get(from.uint::<usize>()?).ok_or_else(|| damaged("a column has no id"))?;
    Ok((*id, from.uint()?))
}

pub(crate) fn write_rows(rows: &Packed, out: &mut Vec<u8>) {
    out.size(rows.width().unwrap_or(0));
    if rows.width().is_none() {
        rows.iter().for_each(|row| out.size(row.len()));
    }
    out.extend_from_slice(rows.bytes());
}

pub(crate) fn read_rows(count: usize, from: &mut Reader<'_>) -> Result<Packed> {
    let width: usize = from.uint()?;
    if width != 0 {
        return Ok(Packed::uniform(from.take(width.saturating_mul(count))?.to_vec(), width));
    }
    let (mut lengths, mut rows) = (Reader(from.0), Packed::default());
    (0..count).try_for_each(|_| from.uint::<usize>().map(drop))?;
    (0..count).try_for_each(|_| from.take(lengths.uint()?).map(|row| rows.push(row)))?;
    Ok(rows)
}

pub(crate) fn primitive_named(name: &str) -> Result<Primitive> {
    let found = Primitive::ALL.into_iter().find(|primitive| primitive.name() == name);
    found.ok_or_else(|| damaged(format_args!("`{name}` is no primitive type")))
}

pub(crate) fn write_schema(schema: &Schema, out: &mut Vec<u8>) {
    let members = |out: &mut Vec<u8>, members: &Members| {
        list(out, members, |out, (name, form)| {
            out.blob(name.as_bytes());
            out.uint((*form).into());
        });
    };
    list(out, &schema.0, |out, (name, form)| {
        out.blob(name.as_bytes());
        let mut open = |tag, numbers: &[u64]| {
            out.push(tag);
            numbers.iter().for_each(|&number| out.uint(number));
        };
        match *form {
            Form::Primitive(primitive) => {
                open(0, &[]);
                out.blob(primitive.name().as_bytes());
            }
            Form::Struct(ref all) => {
                open(1, &[]);
                members(out, all);
            }
            Form::Enum(primitive, ref constants) | Form::Bitmask(primitive, ref constants) => {
                open(if matches!(form, Form::Enum(..)) { 2 } else { 3 }, &[]);
                out.blob(primitive.name().as_bytes());
                list(out, constants, |out, (name, value)| {
                    out.blob(name.as_bytes());
                    out.int(*value);
                });
            }
            Form::Array(element, count) => open(4, &[element.into(), count as u64]),
            Form::Vector(element) => open(5, &[element.into()]),
            Form::Map(key, value) => open(6, &[key.into(), value.into()]),
            Form::Option(content) => open(7, &[content.into()]),
            Form::Variants(ref variants) => {
                open(8, &[]);
                list(out, variants, |out, (name, all)| {
                    out.blob(name.as_bytes());
                    members(out, all);
                });
            }
            Form::Coded(ref name, version) => {
                open(9, &[version.into()]);
                out.blob(name.as_bytes());
            }
            Form::Any => open(10, &[]),
        }
    });
}

pub(crate) fn read_schema(from: &mut Reader<'_>) -> Result<Schema> {
    let name = |from: &mut Reader<'_>| from.text().map(str::to_owned);
    let members = |from: &mut Reader<'_>| from.list(|from| Ok((name(from)?, from.uint()?)));
    let constants = |from: &mut Reader<'_>| from.list(|from| Ok((name(from)?, from.int()?)));
    let form = |from: &mut Reader<'_>| {
        Ok(match from.byte()? {
            0 => Form::Primitive(primitive_named(from.text()?)?),
            1 => Form::Struct(members(from)?),
            2 => Form::Enum(primitive_named(from.text()?)?, constants(from)?),
            3 => Form::Bitmask(primitive_named(from.text()?)?, constants(from)?),
            4 => Form::Array(from.uint()?, from.uint()?),
            5 => Form::Vector(from.uint()?),
            6 => Form::Map(from.uint()?, from.uint()?),
            7 => Form::Option(from.uint()?),
            8 => Form::Variants(from.list(|from| Ok((name(from)?, members(from)?)))?),
            9 => from.uint().and_then(|version| Ok(Form::Coded(name(from)?, version)))?,
            10 => Form::Any,
            tag => return Err(damaged(format_args!("{tag} is no kind of type"))),
        })
    };
    let forms = from.list(|from| Ok((name(from)?, form(from)?)))?;
    // JSON refers to a type by its name.
    let mut names = foldhash::HashSet::default();
    if let Some((name, _)) = forms.iter().find(|named| !names.insert(&named.0)) {
        return Err(damaged(format_args!("two types have the name `{name}`")));
    }
    Ok(Schema(forms))
}

fn write_played(played: &Played, out: &mut Vec<u8>) -> Result<()> {
    out.extend(played.level.to_le_bytes());
    write_entities(&played.born, out);
    list(out, &played.changed, |out, (&id, entities)| {
        out.id(id);
        write_entities(entities, out);
    });
    list(out, &played.origins, |out, (&entity, (parent, name))| {
        out.entity(entity);
        out.entity(*parent);
        out.blob(name.as_bytes());
    });
    list(out, &played.reordered, |out, &id| out.id(id));
    out.size(played.states.len());
    played.states.iter().try_for_each(|(name, mask)| {
        out.blob(name.as_bytes());
        mask.pack(out)
    })
}

fn read_played(from: &mut Reader<'_>) -> Result<Played> {
    let origin =
        |from: &mut Reader<'_>| Ok((from.entity()?, (from.entity()?, from.text()?.to_owned())));
    Ok(Played {
        level: u64::from_le_bytes(from.array()?),
        born: read_entities(from)?,
        changed: from.list(|from| Ok((from.id()?, read_entities(from)?)))?.into_iter().collect(),
        origins: from.list(origin)?.into_iter().collect(),
        reordered: from.list(Reader::id)?,
        states: from
            .list(|from| Ok((from.text()?.to_owned(), Plain::unpack(from)?)))?
            .into_iter()
            .collect(),
    })
}
