//! Finding entities by their names, values and ids.

use super::inspect::{Field, listed_value};
use super::navigate::walk;
use super::{Arguments, Parameters, Table, list};
use motes_core::{Entity, Id, Reflect, Result, Text, World, builtin};
use motes_script::TextQuery;

pub(super) fn commands(world: &World) -> Result<Table> {
    let find = list(world, find)?.text("text", "A part of the name");
    let grep = |run| list(world, run).map(|grep| grep.text("text", "What to look for").scope());
    let query = list(world, query)?.text("expr", "The query; quote it if it has spaces");
    Ok(vec![
        ("find", find.brief("Lists the descendants of the scope whose names contain a text")),
        ("grep", grep(grep_exactly)?.brief("Searches the names, ids and values below a scope")),
        ("grep_i", grep(grep_ignoring_case)?.brief("Searches as grep does, ignoring case")),
        ("query", query.brief("Lists the matches of a query, with their values")),
    ])
}

fn find(world: &mut World, arguments: &Arguments<'_>) -> Result<Vec<Entity>> {
    let wanted = arguments.text(0);
    let entities = walk(world, arguments.scope).map(|node| node.entity);
    Ok(entities.filter(|&e| world.name(e).is_some_and(|name| name.contains(wanted))).collect())
}

/// Where a text was found.
#[derive(Reflect, Clone, Default)]
#[motes(path = "flecs.script.shell.grep_match")]
struct Hit {
    entity: Entity,
    /// None if it was in the name.
    id: Id,
    /// The whole name, id or value.
    text: Text,
}

fn grep_exactly(world: &mut World, arguments: &Arguments<'_>) -> Result<Vec<Hit>> {
    let wanted = arguments.text(0);
    grep(world, arguments.scope(world, 1)?, &|text| text.contains(wanted))
}

fn grep_ignoring_case(world: &mut World, arguments: &Arguments<'_>) -> Result<Vec<Hit>> {
    // Letter by letter: the lower case of a whole string depends on where its words end.
    let fold = |text: &str| text.chars().flat_map(char::to_uppercase).collect::<String>();
    let wanted = fold(arguments.text(0));
    grep(world, arguments.scope(world, 1)?, &|text| fold(text).contains(&wanted))
}

fn grep(world: &World, scope: Entity, matches: &dyn Fn(&str) -> bool) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for entity in walk(world, scope).map(|node| node.entity) {
        let mut offer = |id, text: &str| {
            matches(text).then(|| hits.push(Hit { entity, id, text: text.into() })).is_some()
        };
        if let Some(name) = world.name(entity) {
            offer(Id::NULL, name);
        }
        for id in world.ids(entity).into_iter().filter(|id| id.first() != builtin::CHILD_OF) {
            if !offer(id, &world.id_path(id))
                && let Some(value) = listed_value(world, entity, id)
            {
                offer(id, &motes_reflect::expression(world, value)?);
            }
        }
    }
    Ok(hits)
}

/// One match of a query.
#[derive(Reflect, Clone, Default)]
#[motes(path = "flecs.script.shell.query_row")]
struct Row {
    entity: Entity,
    /// The terms that matched a value.
    fields: Vec<Field>,
}

fn query(world: &mut World, arguments: &Arguments<'_>) -> Result<Vec<Row>> {
    let mut query = TextQuery::new(world, arguments.scope, arguments.text(0))?;
    let results = query.results(world)?;
    let rows = results.iter().map(|result| {
        let values = query.values(result).filter(|(_, value)| value.ty().is_reflected());
        let fields = values.map(|(id, value)| Field::new(world, id, value));
        Ok(Row { entity: result.entity(), fields: fields.collect::<Result<_>>()? })
    });
    rows.collect()
}
