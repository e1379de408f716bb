//! Where a script declares what.

use motes_core::{Entity, Id, World, id};
use motes_syntax::tree::{ExprKind, Stmt, StmtKind, Tree, VariableKind};
use motes_syntax::{Span, split_path, unescape_name};

use super::State;
use crate::run::Claimed;
use crate::runtime::{Runtime, UnitId};

/// The first statement that declares an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// The managed script that has the statement.
    pub script: Entity,
    /// The template whose body holds it, or the null entity.
    pub template: Entity,
    /// Where it starts, in bytes.
    pub offset: usize,
}

/// Whether the statements declare this name in their own scope.
pub(super) fn declares(tree: &Tree, stmts: &[Stmt], name: &str) -> bool {
    let is_it = |path: Span| unescape_name(split_path(&tree[path]).0) == name;
    let names = |label| match tree[label] {
        motes_syntax::tree::Expr { span, kind: ExprKind::Name } => is_it(span),
        other => tree[other.span].trim_matches(['"', '`']) == name,
    };
    stmts.iter().any(|stmt| match stmt.kind {
        StmtKind::Module(path) => is_it(path),
        StmtKind::Entity(entity) => tree[entity].label.is_some_and(names),
        StmtKind::Equals { left, .. } => names(left),
        StmtKind::Template(template) => tree[template].name.is_some_and(is_it),
        StmtKind::Function(function) => is_it(tree[function].name),
        StmtKind::Variable(variable) => match tree[variable].value.map(|value| tree[value].kind) {
            Some(ExprKind::New(entity)) if tree[entity].label.is_some_and(names) => true,
            _ => tree[variable].kind != VariableKind::Const && is_it(tree[variable].name),
        },
        StmtKind::PairScope(pair, body) => {
            matches!(tree[pair].kind, ExprKind::Pair(a, b) if names(a) || names(b))
                || declares(tree, &tree[body], name)
        }
        StmtKind::With(_, body) => declares(tree, &tree[body], name),
        StmtKind::For(each) => declares(tree, &tree[tree[each].body], name),
        StmtKind::If(branches) => {
            tree[branches].iter().any(|b| declares(tree, &tree[b.body], name))
        }
        _ => false,
    })
}

pub(crate) fn entities(world: &World, script: Entity) -> Option<Vec<(usize, Entity)>> {
    let runtime = world.state::<Runtime>()?;
    let claims = runtime.unit(runtime.managed.scripts.get(&script)?.standing.unit)?.claims_under(0);
    let written = claims.filter(|c| c.id == Id::NULL && c.is_written && world.is_alive(c.entity));
    let mut entities: Vec<_> = written.map(|claim| (claim.at as usize, claim.entity)).collect();
    entities.sort_by_key(|&(offset, _)| offset);
    Some(entities)
}

pub(crate) fn declaration(world: &World, entity: Entity) -> Option<Declaration> {
    let runtime = world.state::<Runtime>()?;
    let find = |unit: UnitId| {
        let claims = runtime.unit(unit)?.claims_under(0);
        let declaring = claims.filter(|c| c.entity == entity && c.id == Id::NULL && c.is_written);
        declaring.min_by_key(|claim| (claim.layer, claim.at)).copied()
    };
    let scripts = runtime.managed.scripts.iter();
    let in_scripts = scripts
        .filter_map(|(&script, state)| Some((script, Entity::NULL, find(state.standing.unit)?)));
    let instances = world.ancestors(entity, motes_core::builtin::CHILD_OF).flat_map(|instance| {
        world
            .ids(instance)
            .into_iter()
            .filter_map(move |id| runtime.instances.get(&(instance, id.first())))
    });
    let in_templates = instances.filter_map(|&unit| {
        let claim = find(unit)?;
        let template = runtime.unit(unit)?.template_of(claim.layer)?;
        let defines = |state: &State| {
            let id = world.find_id(id::<crate::definitions::Template>());
            runtime.unit(state.standing.unit).is_some_and(|unit| {
                unit.claims_under(0).any(|c| (c.entity, c.id) == (template, id))
            })
        };
        Some((
            *runtime.managed.scripts.iter().find(|(_, state)| defines(state))?.0,
            template,
            claim,
        ))
    });
    // The statement that created it comes before those that only open it.
    let (script, template, claim) =
        in_scripts.chain(in_templates).min_by_key(|found| found.2.what == Claimed::Opened)?;
    Some(Declaration { script, template, offset: claim.at as usize })
}
