//! From names to symbols.

use motes_core::{Entity, Type, builtin};
use motes_syntax::tree::Tree;
use motes_syntax::{Span, split_path, unescape_name};

use super::Checker;
use super::symbols::{ROOT, Sym, Symbol};
use crate::fault::{Fault, Missing, Outcome, fail, suggestion};
use crate::program::{Expr, ExprKind, Ref};

/// What it costs to keep a scope in a list, which takes memory.
const KEPT_SCOPE: usize = 16;

/// The names between the dots of a path.
pub(super) fn parts(tree: &Tree, path: Span) -> impl Iterator<Item = Span> {
    let mut rest = Some(path);
    std::iter::from_fn(move || {
        let (first, after) = split_span(tree, rest?);
        rest = after;
        Some(first)
    })
}

/// The first name of a path, and the rest.
#[inline]
pub(super) fn split_span(tree: &Tree, path: Span) -> (Span, Option<Span>) {
    let (first, rest) = split_path(&tree[path]);
    let end = path.start + first.len() as u32;
    (Span { end, ..path }, rest.map(|_| Span { start: end + 1, ..path }))
}

impl<'a> Checker<'a> {
    pub(super) fn enter_world_scope(&mut self, scope: Entity) {
        if self.world.is_alive(scope) {
            self.context.scope = self.symbol_of(scope);
            self.scopes = self.symbols.lineage(self.context.scope).collect();
            self.scopes.reverse();
        }
    }

    pub(super) fn using(&mut self, path: Span, children: bool) -> Outcome<()> {
        let sym = self.entity_named(path)?;
        self.recent = Default::default();
        if !children {
            self.usings.push(sym);
            return Ok(());
        }
        let entity = self.symbols[sym].entity;
        if !entity.is_null() {
            for child in self.world.children(entity).collect::<Vec<_>>() {
                self.symbol_of(child);
            }
        }
        let (symbols, first) = (&self.symbols, self.usings.len());
        // What an unnamed entity of a template or a loop holds is gone outside of that.
        let lasts = |child: &Symbol<'_>| {
            child.name.is_some() || child.declared.is_none_or(|at| at.body + at.slot.level == 0)
        };
        let is_in_reach = |&child: &Sym| symbols[child].is_visible() && lasts(&symbols[child]);
        self.usings.extend(symbols.children(sym).filter(is_in_reach));
        self.usings[first..].reverse();
        self.effort.spend(KEPT_SCOPE * (self.usings.len() - first));
        Ok(())
    }

    /// Every scope in which a name is sought, in order.
    fn search_order(&mut self) -> Vec<Sym> {
        let mut order: Vec<_> = self.scopes.iter().rev().chain(&self.usings).copied().collect();
        order.extend([ROOT, self.symbol_of(builtin::CORE)]);
        order.extend(self.at_path("flecs.meta"));
        self.effort.spend(order.len());
        order
    }

    /// What the first name of a path stands for. `skip` passes over that many finds.
    #[inline]
    fn find_first(&mut self, name: &str, mut skip: usize) -> Option<Sym> {
        let mut take = |found: Option<Sym>| {
            let wanted = found.filter(|_| skip == 0);
            skip -= usize::from(found != wanted);
            wanted
        };
        for index in (0..self.scopes.len()).rev() {
            if let Some(sym) = take(self.child(self.scopes[index], name)) {
                return Some(sym);
            }
        }
        let at_root = self.child(ROOT, name);
        let is_own = at_root.is_some_and(|sym| self.symbols[sym].declared.is_some());
        if is_own && take(at_root).is_some() {
            return at_root;
        }
        for index in 0..if self.effort.is_spent() { 0 } else { self.usings.len() } {
            if let Some(sym) = take(self.child(self.usings[index], name)) {
                return Some(sym);
            }
        }
        if !is_own && take(at_root).is_some() {
            return at_root;
        }
        ["flecs.core", "flecs.meta"].into_iter().find_map(|path| {
            let scope = self.at_path(path)?;
            take(self.child(scope, name))
        })
    }

    /// The symbol at a full path.
    pub(super) fn at_path(&mut self, path: &str) -> Option<Sym> {
        let (first, rest) = split_path(path);
        let first = self.child(ROOT, &unescape_name(first))?;
        let (sym, rest) = self.descend(first, rest, false);
        rest.is_none().then_some(sym)
    }

    /// Follows a path as far as it names entities.
    #[inline]
    fn descend<'p>(
        &mut self,
        mut sym: Sym,
        mut rest: Option<&'p str>,
        unseen: bool,
    ) -> (Sym, Option<&'p str>) {
        while let Some(path) = rest {
            let (name, after) = split_path(path);
            let name = unescape_name(name);
            sym = match self.child(sym, &name) {
                Some(child) => child,
                None if unseen && self.may_get_child(sym, &name) => self.unseen_child(sym, &name),
                None => break,
            };
            rest = after;
        }
        (sym, rest)
    }

    /// The longest prefix of a path that names an entity, and the rest.
    #[inline]
    pub(super) fn find_prefix<'p>(&mut self, path: &'p str) -> Option<(Sym, Option<&'p str>)> {
        let (first, rest) = split_path(path);
        if let Some(index) = first.strip_prefix('#').and_then(|digits| digits.parse().ok()) {
            let entity = if index == 0 { Entity::NULL } else { self.world.entity_at(index)? };
            let sym = self.symbol_of(entity);
            return Some(if index == 0 { (sym, rest) } else { self.descend(sym, rest, true) });
        }
        let name = unescape_name(first);
        let mut best: Option<(Sym, Option<&str>)> = None;
        let left = |found: &(Sym, Option<&str>)| found.1.map_or(0, |rest| rest.len() + 1);
        // An inner entity with the first name does not hide an outer one that has the whole path.
        for skip in 0.. {
            let Some(start) = self.find_first(&name, skip) else { break };
            let found = self.descend(start, rest, false);
            if found.1.is_none() {
                return Some(found);
            }
            best = best.filter(|best| left(best) <= left(&found)).or(Some(found));
        }
        let (start, rest) = best.or_else(|| Some((self.find_unseen(&name)?, rest)))?;
        Some(self.descend(start, rest, true))
    }

    fn find_unseen(&mut self, name: &str) -> Option<Sym> {
        let scope = self.search_order().into_iter().find(|&s| self.may_get_child(s, name))?;
        Some(self.unseen_child(scope, name))
    }

    #[inline]
    pub(super) fn find(&mut self, path: &str) -> Option<Sym> {
        self.find_prefix(path).filter(|found| found.1.is_none()).map(|found| found.0)
    }

    /// The same, for a name in an entity's block. It is quick for those that a sibling has used.
    #[inline]
    pub(super) fn find_in_block(&mut self, path: &'a str) -> Option<Sym> {
        let Some((&own, around)) = self.scopes.split_last() else { return self.find(path) };
        let outer = around.last().copied().unwrap_or(ROOT);
        let is_bare =
            self.symbols.children(own).next().is_none() && self.symbols[own].entity.is_null();
        if let Some(found) = self.recent.get(path, outer).filter(|_| is_bare) {
            return Some(found);
        }
        let found = self.find(path)?;
        if is_bare && self.symbols[found].is_visible() && !path.contains(['.', '\\', '#']) {
            self.recent.note(path, outer, found);
        }
        Some(found)
    }

    /// What a string names: an entity with that very name, or else a path.
    pub(super) fn find_string(&mut self, text: &str) -> Option<Sym> {
        self.find_first(text, 0).or_else(|| self.find(text))
    }

    pub(super) fn entity_named(&mut self, path: Span) -> Outcome<Sym> {
        let text = &self.tree[path];
        self.find(text).ok_or_else(|| self.unknown(text, path))
    }

    pub(super) fn type_named(&mut self, path: Span) -> Outcome<Type> {
        let sym = self.entity_named(path)?;
        match self.symbols.ty(sym) {
            Some(ty) => Ok(ty.clone()),
            None => fail(path, format!("`{}` is not a type", &self.tree[path])),
        }
    }

    /// The entity of a type, for using one of its values as a component.
    pub(super) fn symbol_of_type(&mut self, ty: &Type) -> Option<Sym> {
        self.at_path(ty.name()).filter(|&sym| self.symbols.ty(sym) == Some(ty))
    }

    /// A search for a computed name, through the scopes that are in reach here.
    pub(super) fn lookup(&mut self, name: Expr) -> Outcome<Ref> {
        let span = name.span;
        self.effort.spend(KEPT_SCOPE * self.usings.len());
        self.effort.check(span)?;
        let scopes = self.search_order().into_iter().map(|scope| self.reference(scope, span));
        let kind = ExprKind::Lookup(Box::new(name), scopes.collect::<Outcome<_>>()?);
        Ok(Expr { kind, span }.into())
    }

    #[cold]
    pub(super) fn unknown(&mut self, path: &str, span: Span) -> Fault {
        if let Err(gave_up) = self.effort.check(span) {
            return gave_up;
        }
        let order = self.search_order();
        let (scopes, wrong, problem) = match self.find_prefix(path) {
            Some((sym, Some(rest))) => {
                let (known, wrong) = (&path[..path.len() - rest.len() - 1], split_path(rest).0);
                (vec![sym], wrong, format!("unknown name `{path}`: `{known}` has no `{wrong}`"))
            }
            _ => (order.clone(), split_path(path).0, format!("unknown name `{path}`")),
        };
        let mut known: Vec<&str> = self.variables.names().collect();
        for scope in scopes {
            let visible = self.symbols.children(scope).filter(|&s| self.symbols[s].is_visible());
            known.extend(visible.filter_map(|child| self.symbols[child].name.as_deref()));
            let entity = self.symbols[scope].entity;
            if scope == ROOT || !entity.is_null() {
                known.extend(self.world.children(entity).filter_map(|e| self.world.name(e)));
            }
        }
        let has_it = |library: &&str| self.world.lookup(&format!("{library}.{path}")).is_some();
        let message = match ["flecs.script.math", "flecs.script"].into_iter().find(has_it) {
            Some(library) => format!("{problem}; add `using {library}`"),
            None => problem + &suggestion(wrong, known.into_iter()),
        };
        let paths = order.into_iter().filter_map(|scope| self.symbols.path(scope));
        let paths =
            paths.map(|at| if at.is_empty() { path.into() } else { format!("{at}.{path}") });
        Fault::missing(span, message, Missing::Name(paths.collect()))
    }
}
