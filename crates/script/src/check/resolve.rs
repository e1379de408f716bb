//! Between symbols and the world: what the checker learns of an entity, and how a run gets at one.

use motes_core::{Entity, Id, Spawn, builtin};
use motes_syntax::Span;

use super::symbols::{Callable, Exported, Facts, ROOT, Sym};
use super::{Capture, Checker};
use crate::definitions::{self, DefaultChildComponent, Template};
use crate::fault::{At, Outcome, fail};
use crate::generator::has_generator;
use crate::program::{Expr, ExprKind, Mutability, Op, Ref};
use crate::{Function, Script, types};

/// How many bases deep the checker looks for a child that an instance will get.
const MAX_BASES: usize = 64;

impl Checker<'_> {
    /// The child in the table or the world, visible or not.
    #[inline]
    pub(super) fn any_child(&mut self, parent: Sym, name: &str) -> Option<Sym> {
        self.effort.spend(1);
        if let Some(sym) = self.symbols.find(parent, name) {
            return Some(sym);
        }
        let scope = self.symbols[parent].entity;
        if scope.is_null() && parent != ROOT {
            return None;
        }
        let entity = self.world.child(scope, name)?;
        Some(self.import(parent, Some(name), entity))
    }

    #[inline]
    pub(super) fn child(&mut self, parent: Sym, name: &str) -> Option<Sym> {
        self.any_child(parent, name).filter(|&sym| self.symbols[sym].is_visible())
    }

    /// The symbol of an entity of the world.
    pub(super) fn symbol_of(&mut self, entity: Entity) -> Sym {
        let live = Some(entity).filter(|entity| !entity.is_null());
        let chain: Vec<_> = std::iter::successors(live, |&e| self.world.parent(e)).collect();
        chain.into_iter().rev().fold(ROOT, |parent, entity| {
            let name = self.world.name(entity).map(str::to_owned);
            let known = name.as_deref().and_then(|name| self.symbols.find(parent, name));
            known.unwrap_or_else(|| self.import(parent, name.as_deref(), entity))
        })
    }

    fn import(&mut self, parent: Sym, name: Option<&str>, entity: Entity) -> Sym {
        let sym = self.symbols.add(parent, name.map(|name| name.to_owned().into()), entity);
        let script = self.symbols.script;
        if !script.is_null() && Script::created(self.world, script, entity) {
            self.symbols[sym].provisional = true;
            return sym;
        }
        let world = &*self.world;
        let function = world.get::<Function>(entity);
        let facts = Facts {
            ty: world.declared_type(entity).cloned(),
            template: world.get::<Template>(entity).map(|template| template.0.code.shape.clone()),
            function: function.map(|function| Callable {
                direct: function.is_native(),
                live: function.reads_inputs(),
                function: function.clone(),
            }),
            exported: definitions::exported(world, entity).map(|(variable, mutability)| Exported {
                ty: variable.ty.clone(),
                mutability,
                constant: (mutability == Mutability::Const && !has_generator(&variable.ty))
                    .then(|| variable.value.clone()),
            }),
            pair_is_tag: world.has(entity, builtin::PAIR_IS_TAG),
            one_of: world.has(entity, builtin::ONE_OF).then_some(sym),
            ..Facts::default()
        };
        self.symbols[sym].facts = Some(Box::new(facts));
        sym
    }

    /// The entity among whose children the targets of a relationship are sought first.
    pub(super) fn one_of(&mut self, relationship: Sym) -> Option<Sym> {
        if let Some(parent) = self.symbols.facts(relationship)?.one_of {
            return Some(parent);
        }
        let parent = self.world.target(self.symbols[relationship].entity, builtin::ONE_OF)?;
        Some(self.symbol_of(parent))
    }

    pub(super) fn default_child(&mut self, kind: Sym) -> Option<Sym> {
        if let Some(component) = self.symbols.facts(kind)?.default_child {
            return Some(component);
        }
        let default = self.world.get::<DefaultChildComponent>(self.symbols[kind].entity)?;
        let component = Some(default.component).filter(|&id| id != Id::NULL && !id.is_pair())?;
        Some(self.symbol_of(component.first()))
    }

    /// Whether the run may give the entity a child of this name that the checker has not seen.
    pub(super) fn may_get_child(&mut self, sym: Sym, name: &str) -> bool {
        let mut pending = vec![sym];
        for _ in 0..MAX_BASES {
            let Some(next) = pending.pop() else { return false };
            let symbol = &self.symbols[next];
            let unseen = next != ROOT && symbol.declared.is_none() && symbol.entity.is_null();
            if unseen || (next != sym && self.child(next, name).is_some()) {
                return true;
            }
            // A copy of a prefab's child has the children of its original.
            let parent = self.symbols.facts(self.symbols[next].parent);
            let may_be_copy = parent.is_some_and(|parent| !parent.bases.is_empty());
            if may_be_copy && self.has_original_with(next, name) {
                return true;
            }
            let Some(facts) = self.symbols.facts(next) else { continue };
            let pattern = |&child: &Sym| self.symbols.facts(child)?.pattern.as_ref();
            let parts = facts.ty.as_ref().map(|ty| ty.members().len() + types::constants(ty).len());
            self.effort.spend(1 + parts.unwrap_or(0) + facts.patterns.len() + facts.bases.len());
            let in_type = facts.ty.as_ref().is_some_and(|ty| {
                ty.members().iter().any(|member| member.name() == name)
                    || types::constants(ty).iter().any(|constant| constant.name() == name)
            });
            if facts.is_instance
                || in_type
                || facts.patterns.iter().filter_map(pattern).any(|pattern| pattern.allows(name))
            {
                return true;
            }
            pending.extend(&facts.bases);
        }
        true
    }

    fn has_original_with(&mut self, copy: Sym, name: &str) -> bool {
        let Some(own_name) = self.symbols[copy].name.clone() else { return false };
        let bases = self.symbols.facts_mut(self.symbols[copy].parent).bases.clone();
        bases.into_iter().any(|base| {
            self.child(base, &own_name).is_some_and(|original| self.child(original, name).is_some())
        })
    }

    /// A child that only the run can find.
    pub(super) fn unseen_child(&mut self, parent: Sym, name: &str) -> Sym {
        let known = self.symbols.find(parent, name);
        known
            .unwrap_or_else(|| self.symbols.add(parent, Some(name.to_owned().into()), Entity::NULL))
    }

    /// Has the entity take its id from the local range, if the script creates it.
    pub(super) fn mark_definition(&mut self, sym: Sym) {
        self.symbols.facts_mut(sym).is_definition = true;
        let declared = self.symbols[sym].declared.filter(|d| d.body as usize == self.outer.len());
        if let Some(stmt) = declared.and_then(|declared| declared.stmt)
            && let Op::Declare { definition, .. } = &mut self.body.stmts[stmt as usize].op
        {
            *definition = true;
        }
    }

    /// How the statement at hand gets at an entity.
    #[inline(always)]
    pub(super) fn reference(&mut self, sym: Sym, span: Span) -> Outcome<Ref> {
        let symbol = &self.symbols[sym];
        if sym == ROOT || (!symbol.entity.is_null() && !symbol.provisional) {
            return Ok(Ref::Known(symbol.entity));
        }
        match symbol.declared.filter(|at| at.body as usize == self.outer.len() && !self.eager) {
            Some(declared) => Ok(Ref::Slot(declared.slot)),
            None => self.far_reference(sym, span),
        }
    }

    fn far_reference(&mut self, sym: Sym, span: Span) -> Outcome<Ref> {
        match self.symbols[sym].declared {
            _ if self.eager => self.create_early(sym, span).map(Ref::Known),
            Some(declared) => {
                let value = Expr { kind: ExprKind::Var(declared.slot), span };
                Ok(self.capture(Capture::Symbol(sym), declared.body as usize, value).into())
            }
            None => self.unseen_reference(sym, span),
        }
    }

    fn unseen_reference(&mut self, sym: Sym, span: Span) -> Outcome<Ref> {
        let is_unseen = |sym: &Sym| !self.symbols[*sym].is_visible();
        let unseen: Vec<_> = self.symbols.lineage(sym).take_while(is_unseen).collect();
        let scope = unseen.last().map_or(ROOT, |&first| self.symbols[first].parent);
        let mut path = String::new();
        for &part in unseen.iter().rev() {
            path += if path.is_empty() { "" } else { "." };
            motes_core::path::push_name(
                &mut path,
                self.symbols[part].name.as_deref().unwrap_or(""),
            );
        }
        self.body.asks_world = true;
        let name = Box::new(Expr::text(&path, span));
        let kind = ExprKind::Lookup(name, [self.reference(scope, span)?].into());
        Ok(Expr { kind, span }.into())
    }

    /// Creates a declared entity ahead of its statement, for a value that goes into a type.
    fn create_early(&mut self, sym: Sym, span: Span) -> Outcome<Entity> {
        let mut entity = Entity::NULL;
        for part in self.symbols.lineage(sym).collect::<Vec<_>>().into_iter().rev() {
            let symbol = &self.symbols[part];
            let parent = std::mem::replace(&mut entity, symbol.entity);
            if !entity.is_null() {
                continue;
            }
            let (Some(name), Some(_)) = (&symbol.name, symbol.declared) else {
                return fail(span, "this entity is not known until the script runs");
            };
            let mut spawn = Spawn::new().parent(parent).name(&**name);
            if self.symbols.facts(part).is_some_and(|facts| facts.is_definition) {
                spawn = spawn.definition();
            }
            entity = self.world.spawn_with(&spawn, ()).at(span)?;
            self.early.push(entity);
            (self.symbols[part].entity, self.symbols[part].provisional) = (entity, true);
        }
        Ok(entity)
    }

    /// Passes a value of an outer body down to the one at hand.
    pub(super) fn capture(&mut self, key: Capture, from: usize, mut value: Expr) -> Expr {
        let is_input = matches!(value.kind, ExprKind::LiveVar(_));
        for body in self.outer[from + 1..].iter_mut().chain([&mut self.body]) {
            let span = value.span;
            let index = *body.captured.entry(key).or_insert_with(|| {
                body.captures.push(value);
                body.captures.len() as u32 - 1
            });
            body.captures_input |= is_input;
            value = Expr { kind: ExprKind::Captured(index), span };
        }
        value
    }
}
