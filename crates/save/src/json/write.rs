//! A document as JSON.

use super::handles::{Paths, spell, spell_all, spell_id};
use super::{Json, types, values};
use crate::Document;
use crate::document::{Record, path_of};
use crate::save::Played;
use motes_core::{Entity, Id, Result};
use std::collections::BTreeMap;

/// An entity that is deeper than this has its path from an ancestor, lest a long chain fill the file.
const PATH_DEPTH: usize = 16;

pub(crate) fn write_save(document: &Document) -> Result<Json> {
    let paths = &document.definitions;
    let run =
        |run: &std::ops::Range<u32>| Json::array([Json::whole(run.start), Json::whole(run.end)]);
    let pools = document.pools.iter().map(|(pool, free)| {
        let unused = Json::array(pool.unused.iter().map(run));
        Json::sparse([
            ("indices", run(&pool.indices)),
            ("unused", unused),
            ("free", spell_all(free, paths)),
        ])
    });
    let entities = document
        .by_index()
        .into_iter()
        .map(|(entity, it)| Ok((entity.index().to_string(), record(document, entity, it)?)));
    let definitions = document.records.iter().filter(|(entity, _)| entity.is_local());
    let definitions =
        definitions.map(|(&entity, it)| Ok((spell(entity, paths), record(document, entity, it)?)));
    let tables = document.tables.iter().map(|(ids, rows)| {
        Json::sparse([("ids", spell_ids(ids, paths)), ("rows", spell_all(rows, paths))])
    });
    let order = [
        ("tables", Json::array(tables)),
        ("sources", lists(&document.sources, paths)),
        ("targets", lists(&document.targets, paths)),
    ];
    let states = document.states.iter().map(|(name, (version, value))| {
        let fields = [
            ("version".to_owned(), Json::whole(*version)),
            ("value".to_owned(), values::tagged(value, paths)),
        ];
        (name.clone(), Json::Object(fields.into()))
    });
    Ok(Json::sparse([
        ("game_version", Json::whole(document.game_version)),
        ("types", types::write(&document.schema)),
        ("components", components(document)),
        ("pools", Json::array(pools)),
        ("entities", Json::Object(entities.collect::<Result<_>>()?)),
        ("definitions", Json::Object(definitions.collect::<Result<_>>()?)),
        ("order", Json::sparse(order)),
        ("states", Json::Object(states.collect())),
        ("level", document.played.as_ref().map_or(Json::Null, |it| played(it, paths))),
    ]))
}

fn spell_ids<'a>(ids: impl IntoIterator<Item = &'a Id>, paths: &Paths) -> Json {
    Json::array(ids.into_iter().map(|&id| spell_id(id, paths)))
}

fn lists(lists: &BTreeMap<Id, Vec<Entity>>, paths: &Paths) -> Json {
    Json::Object(
        lists.iter().map(|(&id, list)| (spell_id(id, paths), spell_all(list, paths))).collect(),
    )
}

/// The type of each id with values. A pair is left out if it has the type given for its relationship.
fn components(document: &Document) -> Json {
    let mut forms = BTreeMap::new();
    for (&id, fact) in document.records.values().flat_map(|record| &record.facts) {
        if let Some(form) = fact.form
            && *forms.entry(Id::of(id.first())).or_insert(form) != form
        {
            forms.insert(id, form);
        }
    }
    let entry =
        |(id, form)| (spell_id(id, &document.definitions), types::name_of(&document.schema, form));
    Json::Object(forms.into_iter().map(entry).collect())
}

fn record(document: &Document, entity: Entity, record: &Record) -> Result<Json> {
    let paths = &document.definitions;
    let ids = |wanted: fn(&crate::document::Fact) -> bool| {
        spell_ids(record.facts.iter().filter(|it| wanted(it.1)).map(|it| it.0), paths)
    };
    let values = record.facts.iter().filter_map(|(&id, fact)| {
        let value = values::typed(&document.schema, fact.form?, fact.value.as_ref()?, paths);
        Some(value.map(|value| (spell_id(id, paths), value)))
    });
    let is_placed = !entity.is_local() && (!record.name.is_empty() || !record.parent().is_null());
    let path =
        is_placed.then(|| path_of(entity, PATH_DEPTH, paths, |entity| document.place(entity)));
    let generation = Some(entity.generation()).filter(|&it| it != 0 && !entity.is_local());
    Ok(Json::sparse([
        ("path", path.unwrap_or_default().into()),
        ("generation", generation.map_or(Json::Null, Json::whole)),
        ("name", record.name.clone().into()),
        ("alias", record.alias.clone().into()),
        ("tags", ids(|fact| fact.value.is_none())),
        ("values", Json::Object(values.collect::<Result<_>>()?)),
        ("off", ids(|fact| fact.is_off)),
    ]))
}

fn played(played: &Played, paths: &Paths) -> Json {
    let origins = played.origins.iter().map(|(&entity, (parent, name))| {
        (spell(entity, paths), Json::array([spell(*parent, paths), name.clone()]))
    });
    let states =
        played.states.iter().map(|(name, mask)| (name.clone(), values::tagged(mask, paths)));
    Json::sparse([
        ("digest", format!("{:016x}", played.level).into()),
        ("born", spell_all(&played.born, paths)),
        ("changed", lists(&played.changed, paths)),
        ("origins", Json::Object(origins.collect())),
        ("reordered", spell_ids(&played.reordered, paths)),
        ("states", Json::Object(states.collect())),
    ])
}
