//! The hierarchy as the checker sees it: the world's entities, and those the script will declare.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use motes_core::{Entity, Type};

use super::ownership::Pattern;
use crate::Function;
use crate::program::{Mutability, Place, TemplateShape};
use crate::val::Val;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Sym(u32);

pub(super) const ROOT: Sym = Sym(0);

/// Up to this many children are searched one by one.
const FEW: u32 = 6;

pub(super) struct Symbol<'a> {
    pub(super) parent: Sym,
    /// None if it is anonymous, or its name is computed.
    pub(super) name: Option<Cow<'a, str>>,
    /// The entity in the world now, if any.
    pub(super) entity: Entity,
    pub(super) declared: Option<Declared>,
    /// The script's last version made the entity, so it counts only once it is declared again.
    pub(super) provisional: bool,
    /// Its last child and the sibling before it. The root stands for none.
    last_child: Sym,
    previous: Sym,
    /// How many children it has, up to [`FEW`]. Past that, the number of their index.
    children: u32,
    pub(super) facts: Option<Box<Facts>>,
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
    /// The named children of each big family, with their hashes. One index for all would be read at
    /// random, while a family's stays in the cache as long as its block is checked.
    indices: Vec<HashTable<(Sym, u32)>>,
    pub(super) script: Entity,
}

#[inline]
fn hash(name: &str) -> u32 {
    (FixedState::default().hash_one(name) >> 32) as u32
}

fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<'a> Symbols<'a> {
    pub(super) fn new(script: Entity, expected: usize) -> Self {
        let all = Vec::with_capacity(expected + expected / 16 + 16);
        let mut symbols = Self { all, indices: Vec::new(), script };
        symbols.add(ROOT, None, Entity::NULL);
        symbols
    }

    #[inline]
    pub(super) fn add(&mut self, parent: Sym, name: Option<Cow<'a, str>>, entity: Entity) -> Sym {
        let sym = Sym(self.all.len() as u32);
        let previous = self.all.get(parent.0 as usize).map_or(ROOT, |parent| parent.last_child);
        let (declared, provisional, last_child, children, facts) = (None, false, ROOT, 0, None);
        self.all.push(Symbol {
            parent,
            name,
            entity,
            declared,
            provisional,
            last_child,
            previous,
            children,
            facts,
        });
        self[parent].last_child = sym;
        match self[parent].children {
            ..FEW => self[parent].children += 1,
            FEW => {
                self.indices.push(HashTable::with_capacity(FEW as usize * 4));
                self[parent].children += self.indices.len() as u32;
                self.children(parent).collect::<Vec<_>>().into_iter().for_each(|c| self.enter(c));
            }
            _ => self.enter(sym),
        }
        sym
    }

    #[inline]
    fn enter(&mut self, sym: Sym) {
        let Some(hash) = self[sym].name.as_deref().map(hash) else { return };
        let index = (self[self[sym].parent].children - FEW - 1) as usize;
        self.indices[index].insert_unique(widen(hash), (sym, hash), |entry| widen(entry.1));
    }

    #[inline]
    pub(super) fn find(&self, parent: Sym, name: &str) -> Option<Sym> {
        let is_it = |sym: Sym| self[sym].name.as_deref() == Some(name);
        let Some(index) = self[parent].children.checked_sub(FEW + 1) else {
            return self.children(parent).find(|&sym| is_it(sym));
        };
        let hash = hash(name);
        let matches = |&(sym, found): &(Sym, u32)| found == hash && is_it(sym);
        self.indices[index as usize].find(widen(hash), matches).map(|entry| entry.0)
    }

    /// The last comes first.
    #[inline]
    pub(super) fn children(&self, parent: Sym) -> impl Iterator<Item = Sym> {
        std::iter::successors(Some(self[parent].last_child), |&sym| Some(self[sym].previous))
            .take_while(|&sym| sym != ROOT)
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
