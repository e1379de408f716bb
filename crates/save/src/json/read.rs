//! A save from JSON.

use super::handles::{self, Paths};
use super::{Json, types, values};
use crate::document::{Fact, Record};
use crate::save::Played;
use crate::{Document, Save};
use motes_core::persist::format::{Pool, Schema, damaged};
use motes_core::{Entity, Error, ErrorKind, Id, Result};
use std::collections::BTreeMap;

pub(crate) fn read_save(json: &Json) -> Result<Save> {
    read_document(json).map_err(damaged)?.into_save()
}

fn read_document(json: &Json) -> Result<Document> {
    json.only(&[
        "format",
        "version",
        "game_version",
        "types",
        "components",
        "pools",
        "entities",
        "definitions",
        "order",
        "states",
        "level",
    ])?;
    let (schema, places) = json.read("types", types::read)?;
    let paths = &mut Paths::new();
    let forms = json.read("components", |it| {
        it.each_field(|id, name| Ok((handles::id(id, &mut Paths::new())?, places.of(name)?)))
    })?;
    let run = |run: &Json| Ok(run.pair()?[0].number()?..run.pair()?[1].number()?);
    let pools = json.read("pools", |pools| {
        pools.each(|it| {
            let pool = Pool {
                indices: it.read("indices", run)?,
                unused: it.read("unused", |runs| runs.each(run))?,
            };
            Ok((pool, it.read("free", |free| handles::entities(free, paths))?))
        })
    })?;
    let mut records = BTreeMap::new();
    for section in ["entities", "definitions"] {
        json.read(section, |all| {
            all.each_field::<_, ()>(|key, it| {
                let entity = if section == "entities" {
                    handle(key, it)?
                } else {
                    handles::entity(key, paths)?
                };
                let is_new = records.insert(entity, record(it, &schema, &forms, paths)?).is_none();
                is_new
                    .then_some(())
                    .ok_or_else(|| Error::new(ErrorKind::Invalid, "it occurs twice"))
            })
        })?;
    }
    let (tables, sources, targets) = json.read("order", |order| {
        let table =
            |it: &Json| Ok((ids(it.get("ids"), paths)?, handles::entities(it.get("rows"), paths)?));
        let tables = order.read("tables", |tables| tables.each(table))?;
        Ok((
            tables,
            order.read("sources", |it| lists(it, paths))?,
            order.read("targets", |it| lists(it, paths))?,
        ))
    })?;
    let state = |name: &str, it: &Json| {
        Ok((
            name.to_owned(),
            (it.read("version", Json::number)?, values::read_tagged(it.get("value"), paths)?),
        ))
    };
    let states = json.read("states", |states| states.each_field(state))?;
    let played = json
        .read("level", |it| (!matches!(it, Json::Null)).then(|| played(it, paths)).transpose())?;
    let (game_version, definitions) =
        (json.read("game_version", Json::number)?, std::mem::take(paths));
    Ok(Document {
        records,
        schema,
        definitions,
        pools,
        tables,
        sources,
        targets,
        states,
        game_version,
        played,
        ..Document::default()
    })
}

fn handle(index: &str, record: &Json) -> Result<Entity> {
    let generation = record
        .read("generation", |it| if matches!(it, Json::Null) { Ok(0u32) } else { it.number() })?;
    let bits = index.parse::<u32>().map(|index| u64::from(generation) << 32 | u64::from(index));
    let entity =
        bits.ok().map(Entity::from_bits).filter(|entity| !entity.is_null() && !entity.is_local());
    entity.ok_or_else(|| Error::new(ErrorKind::Invalid, "no entity has this index and generation"))
}

fn ids(list: &Json, paths: &mut Paths) -> Result<Vec<Id>> {
    list.each(|id| handles::id(id.text()?, paths))
}

fn lists(json: &Json, paths: &mut Paths) -> Result<BTreeMap<Id, Vec<Entity>>> {
    json.each_field(|id, list| Ok((handles::id(id, paths)?, handles::entities(list, paths)?)))
}

fn record(
    json: &Json,
    schema: &Schema,
    forms: &BTreeMap<Id, u32>,
    paths: &mut Paths,
) -> Result<Record> {
    json.only(&["path", "generation", "name", "alias", "tags", "values", "off"])?;
    let refuse = |problem: &str| Error::new(ErrorKind::Invalid, problem);
    let mut held: Vec<_> = json.read("values", |all| {
        all.each_field(|id, value| {
            let id = handles::id(id, paths)?;
            let form = *forms
                .get(&id)
                .or_else(|| forms.get(&Id::of(id.first())))
                .ok_or_else(|| refuse("it is not among the components"))?;
            let value = Some(values::read_typed(schema, form, value, paths, 0)?);
            Ok((id, Fact { value, form: Some(form), is_off: false }))
        })
    })?;
    held.extend(
        json.read("tags", |tags| ids(tags, paths))?.into_iter().map(|id| (id, Fact::default())),
    );
    let (count, mut facts) = (held.len(), BTreeMap::from_iter(held));
    if facts.len() < count {
        return Err(refuse("it has an id twice"));
    }
    for id in json.read("off", |off| ids(off, paths))? {
        facts
            .get_mut(&id)
            .ok_or_else(|| refuse("it has switched off an id that it lacks"))?
            .is_off = true;
    }
    let text = |key| json.read(key, Json::text).map(str::to_owned);
    Ok(Record { name: text("name")?, alias: text("alias")?, facts })
}

fn played(json: &Json, paths: &mut Paths) -> Result<Played> {
    let origin = |entity: &str, origin: &Json| {
        let [parent, name] = origin.pair()?;
        Ok((
            handles::entity(entity, paths)?,
            (handles::entity(parent.text()?, paths)?, name.text()?.to_owned()),
        ))
    };
    Ok(Played {
        level: json.read("digest", super::digest)?,
        origins: json.read("origins", |origins| origins.each_field(origin))?,
        born: json.read("born", |born| handles::entities(born, paths))?,
        changed: json.read("changed", |changed| lists(changed, paths))?,
        reordered: json.read("reordered", |reordered| ids(reordered, paths))?,
        states: json.read("states", |it| {
            it.each_field(|name, mask| Ok((name.to_owned(), values::read_tagged(mask, paths)?)))
        })?,
    })
}
