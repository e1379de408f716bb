//! The hierarchy as the checker sees it: the world's entities, and those the script will declare.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use motes_core::{Entity, Id, Spawn, Type, builtin};
use motes_syntax::Span;

use super::ownership::Pattern;
use super::{Capture, Checker};
use crate::definitions::{self, DefaultChildComponent, Template};
use crate::fault::{At, Outcome, fail};
use crate::library::random::has_generator;
use crate::program::{Expr, ExprKind, Mutability, Op, Place, Ref, TemplateShape};
use crate::val::Val;
use crate::{Function, Script, types};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Sym(u32);

pub(super) const ROOT: Sym = Sym(0);

/// How many bases deep the checker looks for a child that an instance will get.
const MAX_BASES: usize = 64;

pub(super) struct Symbol<'a> {
    pub(super) parent: Sym,
    /// None if it is anonymous, or its name is computed.
    pub(super) name: Option<Cow<'a, str>>,
    /// The entity in the world now, if any.
    pub(super) entity: Entity,
    pub(super) declared: Option<Declared>,
    /// The script's last version made the entity, so it counts only once it is declared again.
    provisional: bool,
    /// Whether the table has children of it.
    has_children: bool,
    facts: Option<Box<Facts>>,
}

#[derive(Clone, Copy)]
pub(super) struct Declared {
    /// How many templates and functions are around the declaration.
    pub(super) body: u32,
    pub(super) slot: Place,
    /// The first statement that declares it.
    pub(super) stmt: Option<u32>,
}

/// What is known of the few entities that are more than a name.
#[derive(Default)]
pub(super) struct Facts {
    pub(super) ty: Option<Type>,
    pub(super) template: Option<TemplateShape>,
    pub(super) function: Option<Callable>,
    pub(super) exported: Option<Exported>,
    pub(super) one_of: Option<Sym>,
    pub(super) pair_is_tag: bool,
    pub(super) default_child: Option<Sym>,
    pub(super) bases: Vec<Sym>,
    /// The computed names of its children.
    pub(super) patterns: Vec<Sym>,
    pub(super) pattern: Option<Pattern>,
    /// A template may give it any child.
    pub(super) is_instance: bool,
    pub(super) is_definition: bool,
}

#[derive(Clone)]
pub(super) struct Callable {
    pub(super) function: Function,
    /// Whether `function` is all there is to it, so that it can be called without its entity.
    pub(super) direct: bool,
    pub(super) live: bool,
}

#[derive(Clone)]
pub(super) struct Exported {
    pub(super) ty: Type,
    pub(super) mutability: Mutability,
    pub(super) constant: Option<Val>,
}

pub(super) struct Symbols<'a> {
    all: Vec<Symbol<'a>>,
    /// Each named symbol, with half of the hash of its parent and name.
    by_name: HashTable<(Sym, u32)>,
    script: Entity,
}

#[inline]
fn hash(parent: Sym, name: &str) -> u32 {
    (FixedState::default().hash_one((parent.0, name)) >> 32) as u32
}

fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<'a> Symbols<'a> {
    pub(super) fn new(script: Entity) -> Self {
        let mut symbols = Self { all: Vec::new(), by_name: HashTable::new(), script };
        symbols.add(ROOT, None, Entity::NULL);
        symbols
    }

    pub(super) fn add(&mut self, parent: Sym, name: Option<Cow<'a, str>>, entity: Entity) -> Sym {
        let sym = Sym(self.all.len() as u32);
        if let Some(name) = &name {
            let hash = hash(parent, name);
            self.by_name.insert_unique(widen(hash), (sym, hash), |entry| widen(entry.1));
            self[parent].has_children = true;
        }
        let (declared, provisional, has_children, facts) = (None, false, false, None);
        self.all.push(Symbol { parent, name, entity, declared, provisional, has_children, facts });
        sym
    }

    #[inline]
    pub(super) fn find(&self, parent: Sym, name: &str) -> Option<Sym> {
        if !self[parent].has_children {
            return None;
        }
        let hash = hash(parent, name);
        let matches = |&(sym, found): &(Sym, u32)| {
            found == hash && self[sym].parent == parent && self[sym].name.as_deref() == Some(name)
        };
        self.by_name.find(widen(hash), matches).map(|entry| entry.0)
    }

    pub(super) fn children(&self, parent: Sym) -> impl Iterator<Item = Sym> {
        (1..self.all.len() as u32).map(Sym).filter(move |&sym| self[sym].parent == parent)
    }

    #[inline]
    pub(super) fn facts(&self, sym: Sym) -> Option<&Facts> {
        self[sym].facts.as_deref()
    }

    pub(super) fn facts_mut(&mut self, sym: Sym) -> &mut Facts {
        self[sym].facts.get_or_insert_default()
    }

    #[inline]
    pub(super) fn ty(&self, sym: Sym) -> Option<&Type> {
        self.facts(sym)?.ty.as_ref()
    }

    pub(super) fn template(&self, sym: Sym) -> Option<&TemplateShape> {
        self.facts(sym)?.template.as_ref()
    }

    /// The symbol and its ancestors, without the root.
    pub(super) fn lineage(&self, sym: Sym) -> impl Iterator<Item = Sym> {
        std::iter::successors(Some(sym), |&sym| Some(self[sym].parent)).take_while(|&s| s != ROOT)
    }

    /// The full path, unless a part of it is anonymous or computed.
    pub(super) fn path(&self, sym: Sym) -> Option<String> {
        let mut path = String::new();
        for part in self.lineage(sym).collect::<Vec<_>>().into_iter().rev() {
            if !path.is_empty() {
                path.push('.');
            }
            motes_core::path::push_name(&mut path, self[part].name.as_deref()?);
        }
        Some(path)
    }
}

impl<'a> std::ops::Index<Sym> for Symbols<'a> {
    type Output = Symbol<'a>;

    #[inline]
    fn index(&self, sym: Sym) -> &Symbol<'a> {
        &self.all[sym.0 as usize]
    }
}

impl std::ops::IndexMut<Sym> for Symbols<'_> {
    #[inline]
    fn index_mut(&mut self, sym: Sym) -> &mut Self::Output {
        &mut self.all[sym.0 as usize]
    }
}

impl Symbol<'_> {
    /// Whether a name can lead to it.
    #[inline]
    pub(super) fn is_visible(&self) -> bool {
        self.declared.is_some() || (!self.entity.is_null() && !self.provisional)
    }
}

impl<'a> Checker<'a> {
    /// The child in the table or the world, visible or not.
    #[inline]
    pub(super) fn any_child(&mut self, parent: Sym, name: &str) -> Option<Sym> {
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
    #[inline]
    pub(super) fn reference(&mut self, sym: Sym, span: Span) -> Outcome<Ref> {
        let symbol = &self.symbols[sym];
        if sym == ROOT || (!symbol.entity.is_null() && !symbol.provisional) {
            return Ok(Ref::Known(symbol.entity));
        }
        if self.eager {
            return self.create_early(sym, span).map(Ref::Known);
        }
        match symbol.declared {
            Some(declared) if declared.body as usize == self.outer.len() => {
                Ok(Ref::Slot(declared.slot))
            }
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
