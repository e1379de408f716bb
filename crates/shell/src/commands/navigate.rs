//! Moving through the hierarchy.

use super::{Arguments, Parameters, Table, list, single};
use crate::session;
use motes_core::{Entity, Reflect, Result, Type, World, builtin};

pub(super) fn commands(world: &World) -> Result<Table> {
    let cd =
        single(cd).optional("scope", Type::of::<Entity>(), "The new scope, instead of the root");
    Ok(vec![
        ("pwd", single(|_, arguments| Ok(arguments.scope)).brief("Shows the current scope")),
        ("cd", cd.brief("Changes the current scope")),
        ("ls", list(world, ls)?.scope().brief("Lists the children of a scope")),
        ("tree", list(world, tree)?.scope().brief("Lists the descendants of a scope")),
    ])
}

fn cd(world: &mut World, arguments: &Arguments<'_>) -> Result<Entity> {
    let scope = if arguments.has(0) { arguments.scope(world, 0)? } else { Entity::NULL };
    session::get_mut(world, arguments.session)?.scope = scope;
    Ok(scope)
}

fn ls(world: &mut World, arguments: &Arguments<'_>) -> Result<Vec<Entity>> {
    Ok(world.children(arguments.scope(world, 0)?).collect())
}

fn tree(world: &mut World, arguments: &Arguments<'_>) -> Result<Vec<Node>> {
    Ok(walk(world, arguments.scope(world, 0)?).collect())
}

/// A descendant of a scope.
#[derive(Reflect, Clone, Copy, Default)]
#[motes(path = "flecs.script.shell.tree_node")]
pub(super) struct Node {
    pub(super) entity: Entity,
    /// 0 for a child of the scope.
    depth: u32,
}

/// The descendants of a scope, each before its children. From the root it does not enter `flecs`.
pub(super) fn walk(world: &World, scope: Entity) -> impl Iterator<Item = Node> {
    let push_children = |pending: &mut Vec<Node>, parent, depth| {
        let first = pending.len();
        pending.extend(world.children(parent).map(|entity| Node { entity, depth }));
        pending[first..].reverse();
    };
    let mut pending = Vec::new();
    push_children(&mut pending, scope, 0);
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        if node.entity != builtin::FLECS {
            push_children(&mut pending, node.entity, node.depth + 1);
        }
        Some(node)
    })
}
