//! The components in an entity's statement, and writing their values.

use super::{Place, SPACES, Splice, line_start, starts_line, with_newlines_of};
use crate::fail;
use motes_core::{Entity, ErrorKind, Id, Kind, Result, Scalar, Value, ValueRef, World};
use motes_reflect::expression;
use motes_syntax::tree::{self, EntityForm, Expr, ExprKind, Node, StmtKind};

/// How much deeper than its entity the first statement of a block is put.
const INDENT: &str = "    ";

/// Where an entity's statement names a component.
#[derive(Clone, Copy)]
pub(crate) struct Mention<'t> {
    /// A statement in the entity's block or, for its kind, the entity's own.
    pub(crate) place: Place<'t>,
    pub(crate) id: Node<Expr>,
    pub(crate) value: Option<Node<Expr>>,
}

/// The kind, and then the statements of the block that always run, in order.
pub(crate) fn mentions(place: Place<'_>) -> Vec<Mention<'_>> {
    let Some(entity) = place.entity() else { return Vec::new() };
    let mut found =
        Vec::from_iter(entity.kind.map(|id| Mention { place, id, value: entity.arguments }));
    let block = |body| Place::each(place.tree, &place.tree[body]).rev();
    let mut pending: Vec<_> = block(entity.body).collect();
    while let Some(place) = pending.pop() {
        match place.stmt().kind {
            StmtKind::Component { id, value, .. } => found.push(Mention { place, id, value }),
            StmtKind::Equals { left: id, value } => {
                found.push(Mention { place, id, value: Some(value) });
            }
            StmtKind::With(_, body) | StmtKind::PairScope(_, body) => pending.extend(block(body)),
            _ => {}
        }
    }
    found
}

impl Mention<'_> {
    pub(crate) fn is_kind(self) -> bool {
        self.place.entity().is_some()
    }

    /// The value as an expression that can stand alone.
    pub(crate) fn expression(self) -> Option<String> {
        let tree = self.place.tree;
        let text = &tree[tree[self.value?].span];
        Some(if self.is_kind() { format!("{{{}}}", &text[1..text.len() - 1]) } else { text.into() })
    }

    /// Puts a value in the place of the old one, in its style.
    pub(crate) fn write(self, world: &World, value: ValueRef<'_>) -> Result<Splice> {
        let (tree, old) = (self.place.tree, self.value.map(|old| self.place.tree[old]));
        let by_name = matches!(old, Some(Expr { kind: ExprKind::Initializer(items), .. })
            if tree[items].iter().any(|item| item.key.is_some()));
        let mut text = value_code(world, value, by_name)?;
        let mut end = self.place.stmt().span.range().end;
        if let Some(entity) = self.place.entity() {
            let items = text.strip_prefix('{').and_then(|text| text.strip_suffix('}'));
            text = format!("({})", items.unwrap_or(&text));
            let name = tree[entity.label.unwrap_or(self.id)].span;
            end = tree[entity.bases].last().unwrap_or(&name).range().end;
        } else if old.is_none() {
            text.insert_str(0, ": ");
        }
        Ok(Splice::new(old.map_or(end..end, |old| old.span.range()), text))
    }
}

/// Adds an assignment at the end of an entity's block, which is made if need be.
pub(crate) fn addition(
    world: &World,
    place: Place<'_>,
    id: Id,
    value: ValueRef<'_>,
) -> Result<Splice> {
    let (tree, span) = (place.tree, place.stmt().span.range());
    let code = &**tree.source();
    let Some(entity) = place.entity().filter(|entity| entity.form != EntityForm::Listed) else {
        let text = &code[span];
        return fail(
            ErrorKind::Invalid,
            format!("`{text}` is written so that it can't get a block"),
        );
    };
    let new = format!("{}: {}", id_code(world, id)?, value_code(world, value, false)?);
    let (outer, body) = (indentation(code, span.start), &tree[entity.body]);
    let starts = body.iter().rev().map(|stmt| stmt.span.range().start);
    let neighbour = starts.filter(|&at| starts_line(code, at)).map(|at| indentation(code, at));
    let inner = neighbour.map(str::to_owned).next().unwrap_or_else(|| format!("{outer}{INDENT}"));
    let close = span.end - 1;
    let (range, text) = match (entity.form, body.last()) {
        (EntityForm::Block, _) if starts_line(code, close) => {
            let at = line_start(code, close);
            (at..at, format!("{inner}{new}\n"))
        }
        (EntityForm::Block, Some(last)) => {
            let at = last.span.range().end;
            (at..at, format!("; {new}"))
        }
        (EntityForm::Block, None) => {
            let at = code[..close].trim_end_matches(SPACES).len();
            (at..close, format!("\n{inner}{new}\n{outer}"))
        }
        (_, Some(only)) => (after_label(place, entity)..span.end, {
            format!(" {{ {}; {new} }}", &tree[only.span])
        }),
        (_, None) => (span.end..span.end, format!(" {{\n{inner}{new}\n{outer}}}")),
    };
    Ok(Splice::new(range, with_newlines_of(code, &text)))
}

/// Removes a statement from the block of the entity at `owner`.
pub(crate) fn subtraction(owner: Place<'_>, mention: Mention<'_>) -> Splice {
    match owner.entity().filter(|entity| entity.form == EntityForm::Assigned) {
        Some(entity) => {
            Splice::new(after_label(owner, entity)..owner.stmt().span.range().end, " {}")
        }
        None => super::removal(mention.place),
    }
}

fn after_label(place: Place<'_>, entity: &tree::Entity) -> usize {
    entity.label.map_or(place.stmt().span, |label| place.tree[label].span).range().end
}

fn indentation(code: &str, at: usize) -> &str {
    let line = &code[line_start(code, at)..];
    &line[..line.len() - line.trim_start_matches(SPACES).len()]
}

fn id_code(world: &World, id: Id) -> Result<String> {
    let code = |entity: Entity| value_code(world, Value::reflect(entity).as_ref(), false);
    match id.target() {
        Some(target) => Ok(format!("({}, {})", code(id.first())?, code(target)?)),
        None => code(id.first()),
    }
}

fn value_code(world: &World, value: ValueRef<'_>, by_name: bool) -> Result<String> {
    // This comes first, since it refuses what is nested too deep to walk.
    let named = expression(world, value)?;
    if let Some(entity) = unnamed_entity(world, value) {
        let message = format!("{} has no name that a script could know it by", world.path(entity));
        return fail(ErrorKind::Invalid, message);
    }
    if by_name { Ok(named) } else { by_position(world, value) }
}

fn by_position(world: &World, value: ValueRef<'_>) -> Result<String> {
    let join = |parts: Vec<ValueRef<'_>>| -> Result<String> {
        let parts = parts.into_iter().map(|part| by_position(world, part));
        Ok(parts.collect::<Result<Vec<_>>>()?.join(", "))
    };
    match value.ty().kind() {
        Kind::Struct { members, .. } if !members.iter().any(|member| member.is_read_only()) => {
            Ok(format!("{{{}}}", join(value.members().map(|m| m.1).collect())?))
        }
        Kind::Array { .. } | Kind::Vector { .. } => {
            Ok(format!("[{}]", join(value.elements().collect())?))
        }
        _ => expression(world, value),
    }
}

/// The number of an entity means another one in the next run.
fn unnamed_entity(world: &World, value: ValueRef<'_>) -> Option<Entity> {
    if let Some(Scalar::Entity(entity)) = value.scalar() {
        let mut path = std::iter::successors(Some(entity), |&entity| world.parent(entity));
        return path.find(|&entity| world.is_alive(entity) && world.name(entity).is_none());
    }
    let entries = value.entries().flat_map(|(key, value)| [key, value]);
    let mut parts = value.members().map(|m| m.1).chain(value.elements()).chain(entries);
    parts.find_map(|part| unnamed_entity(world, part))
}
