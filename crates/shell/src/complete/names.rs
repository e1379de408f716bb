//! Completing the last name of a path.

use super::{Candidate, Completions, Context, MAX_CANDIDATES};
use motes_core::path::push_name;
use motes_core::{Entity, World, builtin};
use motes_reflect::doc::{self, Doc};
use motes_script::Script;
use motes_syntax::printable;
use std::borrow::Cow;

/// The entities that an argument is meant for. Their ancestors are offered too, as the way there.
#[derive(Clone, Copy)]
pub(super) enum Wanted {
    Any,
    /// Any, and the path goes on.
    Parents,
    Types,
    Prefabs,
    Scripts,
    HeldBy(Entity),
}

impl Wanted {
    /// Those that are wanted and their ancestors, sorted. There is no list of any.
    fn list(self, world: &World) -> Option<Vec<Entity>> {
        let mut entities = match self {
            Self::Any | Self::Parents => return None,
            Self::Types => world.owners(builtin::COMPONENT),
            Self::Prefabs => world.owners(builtin::PREFAB),
            Self::Scripts => world.owners(motes_core::id::<Script>()),
            Self::HeldBy(owner) => {
                let holders = world.ancestors(owner, builtin::IS_A).chain([owner]);
                let ids = holders.flat_map(|holder| world.ids(holder));
                ids.filter(|&id| !id.is_pair() && world.has(owner, id))
                    .map(|id| id.first())
                    .collect()
            }
        };
        let above = entities.iter().flat_map(|&entity| world.ancestors(entity, builtin::CHILD_OF));
        entities.extend(above.collect::<Vec<_>>());
        entities.sort_unstable();
        Some(entities)
    }
}

/// Whether a text is one word as it stands.
pub(super) fn is_bare(text: &str) -> bool {
    is_printable(text) && !text.contains(|c: char| c.is_whitespace() || ";\"`()[]{}".contains(c))
}

fn is_printable(text: &str) -> bool {
    matches!(printable(text), Cow::Borrowed(_))
}

/// A path whose last name is being typed.
struct Partial<'a> {
    /// All before that name, with the separator.
    head: &'a str,
    tail: &'a str,
    separator: char,
}

impl<'a> Partial<'a> {
    fn of(path: &'a str) -> Self {
        let is_relative = path.starts_with("./") || path.starts_with("../");
        let mut tail = path;
        if is_relative {
            tail = path.rsplit('/').next().unwrap_or_default();
        }
        while let Some(rest) = motes_syntax::split_path(tail).1.filter(|_| !is_relative) {
            tail = rest;
        }
        let separator = if is_relative { '/' } else { '.' };
        Self { head: &path[..path.len() - tail.len()], tail, separator }
    }

    /// A name that would steer a terminal can't be typed, but its entity's number can.
    fn with(&self, entity: Entity, name: &str) -> String {
        let mut path = self.head.to_owned();
        match is_printable(name) {
            true if self.separator == '/' => path += name,
            true => push_name(&mut path, name),
            false => path += &entity.to_string(),
        }
        path
    }
}

impl Context<'_> {
    /// For a path that is a whole argument.
    pub(super) fn path(&self, word: &str, wanted: Wanted) -> Completions {
        if word == "." || word == ".." {
            return Completions::at_end(word, word.len(), vec![Candidate::new(word, "/", None)]);
        }
        let quoted = word.strip_prefix('"').map(|inside| {
            let inside = inside.strip_suffix('"').unwrap_or(inside);
            inside.replace("\\\"", "\"").replace("\\\\", "\\")
        });
        self.paths(quoted.as_deref().unwrap_or(word), wanted, &|path, is_leaf| {
            let after = if is_leaf && !matches!(wanted, Wanted::Parents) { " " } else { "" };
            match quoted.is_none() && is_bare(&path) {
                true => path + after,
                false => format!("\"{}\"{after}", path.replace('\\', "\\\\").replace('"', "\\\"")),
            }
        })
    }

    /// For a path within an expression.
    pub(super) fn inner_path(&self, text: &str) -> Completions {
        self.paths(text, Wanted::Any, &|path, _| path)
    }

    /// `spell` gets each path, and whether nothing is below it.
    fn paths(
        &self,
        typed: &str,
        wanted: Wanted,
        spell: &dyn Fn(String, bool) -> String,
    ) -> Completions {
        let (world, partial, list) = (self.world, Partial::of(typed), wanted.list(self.world));
        let fits = |entity: &Entity| list.as_ref().is_none_or(|l| l.binary_search(entity).is_ok());
        let is_leaf = |entity| !world.children(entity).any(|c| fits(&c) && world.name(c).is_some());
        let prefix = motes_syntax::unescape_name(partial.tail);
        let children = self.parents(&partial).into_iter().flat_map(|parent| world.children(parent));
        let named = children.filter(fits).filter_map(|child| Some((world.name(child)?, child)));
        let mut found: Vec<_> = named.filter(|(name, _)| name.starts_with(&*prefix)).collect();
        // The sort is stable, so the nearest of one name stays.
        found.sort_by_key(|&(name, _)| name);
        found.dedup_by_key(|&mut (name, _)| name);
        if let [(name, entity)] = found[..]
            && name == prefix
            && !is_leaf(entity)
        {
            let below = format!("{}{}", partial.with(entity, name), partial.separator);
            // A name that holds the separator leads elsewhere.
            if self.parents(&Partial::of(&below)) == [entity] {
                return self.paths(&below, wanted, spell);
            }
        }
        let more = found.len() > MAX_CANDIDATES;
        if more {
            found.drain(MAX_CANDIDATES - 1..found.len() - 1);
        }
        let candidate = |(name, entity): (&str, Entity)| Candidate {
            text: spell(partial.with(entity, name), is_leaf(entity)),
            label: name.to_owned(),
            brief: doc::get(world, entity, Doc::Brief).unwrap_or_default().to_owned(),
        };
        Completions { start: 0, candidates: found.into_iter().map(candidate).collect(), more }
    }

    /// Where the last name may be, nearest first.
    fn parents(&self, partial: &Partial<'_>) -> Vec<Entity> {
        if let Some(head) = partial.head.strip_suffix(partial.separator) {
            return self.entity(head).into_iter().collect();
        }
        let mut scopes = vec![self.scope];
        // Without a first letter, all that is in reach would bury what is at hand.
        if !partial.tail.is_empty() || self.world.children(self.scope).next().is_none() {
            scopes.extend(self.world.ancestors(self.scope, builtin::CHILD_OF));
            scopes.extend((!self.scope.is_null()).then_some(Entity::NULL));
        }
        if !partial.tail.is_empty() {
            scopes.extend(["flecs.core", "flecs.meta"].iter().filter_map(|p| self.world.lookup(p)));
        }
        scopes
    }
}
