//! The names of a managed script: its entity's, and the one that saves know it by.

use motes_core::path::push_name;
use motes_core::{Entity, World};
use motes_syntax::tree::{ExprKind, Stmt, StmtKind, Tree, VariableKind};
use motes_syntax::{Span, split_path, unescape_name};

use super::files::tidy;

/// How [`Scripts::add_script`](crate::Scripts::add_script) names the script's entity. Saves and digests
/// know it by its file's name in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Naming {
    /// `scene` for `levels/scene.flecs`, unless that is taken or the script declares it.
    Stem,
    /// `scene.flecs`. If that is taken, it keeps as many of its folders as it needs.
    WithoutFolder,
    /// `levels/scene.flecs`.
    File,
}

impl Naming {
    pub(super) fn name<'f>(self, world: &World, file: &'f str, tree: Option<&Tree>) -> &'f str {
        let base = without_folder(file);
        let stem = base.rsplit_once('.').map_or(base, |(stem, _)| stem);
        let is_declared = tree.is_some_and(|tree| declares(tree, tree.root(), stem));
        let is_free = !stem.is_empty() && !is_declared && world.child(Entity::NULL, stem).is_none();
        match self {
            Self::Stem if is_free => stem,
            Self::WithoutFolder => free_name(world, file, base.len()),
            _ => file,
        }
    }
}

pub(super) fn without_folder(file: &str) -> &str {
    file.rsplit(['/', '\\']).next().unwrap_or(file)
}

/// The last parts of a path, at least so many bytes of them, and as few as make a name that is free.
fn free_ending(file: &str, least: usize, is_free: impl Fn(&str) -> bool) -> Option<&str> {
    let endings = file.rmatch_indices(['/', '\\']).map(|(at, _)| &file[at + 1..]);
    endings.chain([file]).find(|name| name.len() >= least.min(file.len()).max(1) && is_free(name))
}

pub(super) fn free_name<'f>(world: &World, file: &'f str, least: usize) -> &'f str {
    free_ending(file, least, |name| world.child(Entity::NULL, name).is_none()).unwrap_or(file)
}

/// Makes saves and digests know a script by the end of its file's path, of at least so many bytes.
pub(super) fn name_for_saves(world: &mut World, script: Entity, file: &str, least: usize) {
    let file = tidy(&file.replace('\\', "/"));
    let is_free = |name: &str| {
        let mut path = String::new();
        push_name(&mut path, name);
        world.at_saved_path(&path).is_none_or(|holder| holder == script)
    };
    // One file can be loaded twice.
    let numbered = || (2..).map(|copy| format!("{file} {copy}")).find(|name| is_free(name));
    if let Some(name) = free_ending(&file, least, is_free).map(str::to_owned).or_else(numbered) {
        world.set_saved_name(script, &name);
    }
}

/// Whether the statements declare this name in their own scope.
fn declares(tree: &Tree, stmts: &[Stmt], name: &str) -> bool {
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
