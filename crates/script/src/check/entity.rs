//! Entity statements.

use std::borrow::Cow;

use motes_core::{Entity, Primitive, builtin};
use motes_syntax::tree::{self, EntityForm, Node};
use motes_syntax::{Span, unescape_name};

use super::component::Origin;
use super::id::{CheckedId, Element};
use super::names::split_span;
use super::ownership::Pattern;
use super::symbols::{Declared, ROOT, Sym};
use super::{Annotation, Checker, Current};
use crate::fault::{Outcome, fail};
use crate::program::{Expr, Name, Op};
use crate::types;

/// An entity statement whose block is being checked.
pub(super) struct Opened {
    pub(super) sym: Sym,
    pub(super) stmt: u32,
    /// The entities that its path goes through.
    through: Vec<Sym>,
    continues: u32,
}

impl<'a> Checker<'a> {
    pub(super) fn entity(&mut self, entity: &tree::Entity, span: Span) -> Outcome<Option<Sym>> {
        let tree = self.tree;
        if entity.label.is_some_and(|label| &tree[tree[label].span] == "$") {
            return self.singleton(entity, span).map(|()| None);
        }
        if let Some(kind) = self.definition_kind(entity) {
            return self.define_type(kind, entity, span).map(Some);
        }
        let annotations = std::mem::take(&mut self.annotations);
        let kind = entity.kind.map(|kind| self.kind(kind)).transpose()?;
        let kind_is_live = std::mem::take(&mut self.live);
        let bases = tree[entity.bases].iter().map(|&base| self.element_named(base));
        let bases = bases.collect::<Outcome<Vec<_>>>()?;
        let bases_are_live = std::mem::take(&mut self.live);
        let listed = self.context.default_component.filter(|_| entity.form == EntityForm::Listed);

        let opened = self.open(entity.label, span)?;
        let current = Current::Entity(opened.sym);
        self.apply(opened.sym, span)?;
        let default_child = kind.as_ref().and_then(|kind| self.default_child(kind.first?));
        // A prefab must be one before it gets its base's children, and a value comes after the base's.
        let (tag, valued) = match kind {
            Some(kind) if kind.ty.is_none() && kind.reference.is_none() => (Some(kind), None),
            kind => (None, kind),
        };
        if let Some(tag) = tag {
            self.live = kind_is_live;
            self.assign_arguments(current, tag, entity.arguments, span)?;
        }
        for base in bases {
            self.live = bases_are_live;
            let id = self.pair_id(Element::known(builtin::IS_A), base);
            self.add(current, id, Origin::Implied, span)?;
        }
        if let Some(kind) = valued {
            self.live = kind_is_live;
            self.assign_arguments(current, kind, entity.arguments, span)?;
        }
        if let Some(component) = listed {
            let id = self.symbol_id(component, span)?;
            self.add(current, id, Origin::Implied, span)?;
        }
        self.annotate(opened.sym, &annotations)?;
        self.inside(opened, |checker| {
            checker.context.default_component = default_child;
            checker.statements(&tree[entity.body])
        })
        .map(Some)
    }

    fn singleton(&mut self, entity: &tree::Entity, span: Span) -> Outcome<()> {
        self.refuse_annotations()?;
        let tree = self.tree;
        if !tree[entity.bases].is_empty() {
            return fail(span, "`$` stands for several entities, so it can't have a base");
        }
        if let Some(kind) = entity.kind {
            let kind = self.kind(kind)?;
            self.assign_arguments(Current::Singleton, kind, entity.arguments, span)?;
        }
        self.scoped(|checker| {
            checker.context.current = Current::Singleton;
            checker.statements(&tree[entity.body])
        })
    }

    fn kind(&mut self, node: Node<tree::Expr>) -> Outcome<CheckedId> {
        let span = self.tree[node].span;
        let text = &self.tree[span];
        match text {
            "prefab" if !self.names_known_entity(text) => {
                Ok(self.plain_id(Element::known(builtin::PREFAB)))
            }
            "slot" if !self.names_known_entity(text) => {
                if self.context.scope == ROOT {
                    return fail(span, "a `slot` must be the child of a prefab");
                }
                let parent = self.symbol_element(self.context.scope, span)?;
                Ok(self.pair_id(Element::known(builtin::SLOT_OF), parent))
            }
            _ => self.id(node),
        }
    }

    pub(super) fn names_known_entity(&mut self, path: &str) -> bool {
        self.find(path).is_some_and(|sym| self.symbols[sym].is_visible())
    }

    pub(super) fn annotate(&mut self, sym: Sym, annotations: &[Annotation]) -> Outcome<()> {
        for annotation in annotations {
            if let Some((field, text)) = annotation.doc {
                let entity = self.reference(sym, annotation.span)?;
                self.emit(Op::Doc(entity, field, text), annotation.span);
            }
        }
        Ok(())
    }

    /// Declares the entity of a statement. [`Checker::inside`] must follow.
    pub(super) fn open(&mut self, label: Option<Node<tree::Expr>>, span: Span) -> Outcome<Opened> {
        let Some(label) = label else { return self.open_unnamed(None, span) };
        let tree::Expr { span: path, kind } = self.tree[label];
        if matches!(kind, tree::ExprKind::Name) {
            return self.open_path(path, span);
        }
        let name = self.expect(label, &types::of(Primitive::String))?;
        match name.constant().map(|text| text.str().to_owned()) {
            Some(text) if text.is_empty() => fail(path, "a name can't be empty"),
            Some(text) => {
                let name = Name::Computed(Box::new(name));
                self.open_child(self.context.scope, text.into(), name, span)
            }
            None => self.open_unnamed(Some(name), span),
        }
    }

    pub(super) fn open_path(&mut self, path: Span, span: Span) -> Outcome<Opened> {
        if &self.tree[path] == "_" {
            return self.open_unnamed(None, span);
        }
        let (mut parent, mut through) = (self.context.scope, Vec::new());
        let (mut part, mut rest) = split_span(self.tree, path);
        while let Some(path) = rest {
            parent = self.declare_part(parent, part)?;
            through.push(parent);
            (part, rest) = split_span(self.tree, path);
        }
        Ok(Opened { through, ..self.open_part(parent, part, span)? })
    }

    /// Finds or creates a child, and nothing more.
    pub(super) fn declare_part(&mut self, parent: Sym, name: Span) -> Outcome<Sym> {
        let opened = self.open_part(parent, name, name)?;
        if let Op::Declare { is_written, .. } = &mut self.body.stmts[opened.stmt as usize].op {
            *is_written = false;
        }
        Ok(opened.sym)
    }

    fn open_part(&mut self, parent: Sym, name: Span, span: Span) -> Outcome<Opened> {
        let text = &self.tree[name];
        match text.as_bytes() {
            [] => return fail(name, "a name in this path is empty"),
            [b'$', ..] => {
                return fail(name, format!("a variable can't name an entity; write \"{text}\""));
            }
            [b'#', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => {
                return self.open_numbered(name, span);
            }
            _ => {}
        }
        let text = unescape_name(text);
        let name = match &text {
            Cow::Borrowed(_) => Name::Written(name),
            Cow::Owned(text) => Name::Computed(Box::new(Expr::text(text, name))),
        };
        self.open_child(parent, text, name, span)
    }

    /// `#12 { ... }` opens an entity that exists, wherever it is.
    fn open_numbered(&mut self, number: Span, span: Span) -> Outcome<Opened> {
        self.check_can_declare(span)?;
        let sym = self.entity_named(number)?;
        if sym == ROOT {
            return fail(number, "`#0` is no entity");
        }
        let slot = self.new_slot(0);
        let entity = self.reference(sym, number)?.into_expr(number);
        self.emit(Op::Let(slot, Box::new(entity)), span);
        let alias = self.symbols.add(self.symbols[sym].parent, None, self.symbols[sym].entity);
        self.symbols[alias].declared = Some(Declared { body: self.body_index(), slot, stmt: None });
        let stmt = self.emit(Op::Block, span);
        Ok(Opened { sym: alias, stmt, through: Vec::new(), continues: self.body.ledger.continues })
    }

    pub(super) fn open_child(
        &mut self,
        parent: Sym,
        text: Cow<'a, str>,
        name: Name,
        span: Span,
    ) -> Outcome<Opened> {
        self.recent.forget(&text);
        let sym = match self.any_child(parent, &text) {
            Some(sym) => sym,
            None => self.symbols.add(parent, Some(text), Entity::NULL),
        };
        // The slot lasts as long as the parent's, so that statements after a loop can use it.
        let here = |declared: &Declared| declared.body == self.body_index();
        let level =
            self.symbols[parent].declared.filter(here).map_or(0, |parent| parent.slot.level);
        self.declare(sym, level, name, span)
    }

    fn open_unnamed(&mut self, name: Option<Expr>, span: Span) -> Outcome<Opened> {
        let parent = self.context.scope;
        let sym = self.symbols.add(parent, None, Entity::NULL);
        if let Some(name) = &name {
            self.symbols.facts_mut(sym).pattern = Some(Pattern::of(name));
            self.symbols.facts_mut(parent).patterns.push(sym);
        }
        let name = name.map_or(Name::Anonymous, |name| Name::Computed(Box::new(name)));
        self.declare(sym, self.level(), name, span)
    }

    pub(super) fn body_index(&self) -> u32 {
        self.outer.len() as u32
    }

    #[inline]
    fn check_can_declare(&self, span: Span) -> Outcome<()> {
        if self.body.function.is_some() || self.context.in_task || self.eager {
            return fail(span, "no entity can be declared here");
        }
        Ok(())
    }

    #[inline]
    fn declare(&mut self, sym: Sym, level: u32, name: Name, span: Span) -> Outcome<Opened> {
        self.check_can_declare(span)?;
        let declared = match self.symbols[sym].declared {
            Some(declared) => declared,
            None => {
                let stmt = Some(self.body.stmts.len() as u32);
                Declared { body: self.body_index(), slot: self.new_slot(level), stmt }
            }
        };
        self.symbols[sym].declared = Some(declared);
        let parent = self.reference(self.symbols[sym].parent, span)?;
        let definition = self.symbols.facts(sym).is_some_and(|facts| facts.is_definition);

        let is_computed = matches!(&name, Name::Computed(name) if name.constant().is_none());
        let is_written =
            self.level() == 0 && !self.context.in_new && (self.outer.is_empty() || !is_computed);
        let op = Op::Declare { slot: declared.slot, parent, name, definition, is_written };
        let stmt = self.emit(op, span);
        Ok(Opened { sym, stmt, through: Vec::new(), continues: self.body.ledger.continues })
    }

    /// Checks the block of an entity statement, and ends the statement.
    pub(super) fn inside(
        &mut self,
        opened: Opened,
        check: impl FnOnce(&mut Self) -> Outcome<()>,
    ) -> Outcome<Sym> {
        let Opened { sym, stmt, through, continues } = opened;
        self.scoped(|checker| {
            checker.scopes.extend_from_slice(&through);
            checker.scopes.push(sym);
            checker.context.current = Current::Entity(sym);
            checker.context.scope = sym;
            checker.context.default_component = None;
            check(checker)
        })?;
        self.close_block(stmt, continues);
        Ok(sym)
    }

    /// `a = 1, 2`, where `a` is no component: an entity with the block's default component.
    pub(super) fn entity_with_default(
        &mut self,
        component: Sym,
        label: Node<tree::Expr>,
        value: Node<tree::Expr>,
        span: Span,
    ) -> Outcome<()> {
        let annotations = std::mem::take(&mut self.annotations);
        let opened = self.open(Some(label), span)?;
        self.apply(opened.sym, span)?;
        let id = self.symbol_id(component, span)?;
        self.assign_loosely(Current::Entity(opened.sym), id, value, span)?;
        self.annotate(opened.sym, &annotations)?;
        self.inside(opened, |_| Ok(())).map(drop)
    }
}
