//! Templates, with their props, muts, bases and parents.

use std::sync::Arc;

use motes_core::{Kind, Member, Primitive, StructBuilder, Type};
use motes_syntax::Span;
use motes_syntax::tree::{self, Node, StmtKind, TypeName, VariableKind};

use super::access::component;
use super::expression::Typed;
use super::symbols::{Declared, Sym};
use super::variable::Binding;
use super::{Annotation, Checker, Current};
use crate::fault::{At, Outcome, fail};
use crate::program::{
    Expr, ExprKind, Initial, Name, Op, Part, Place, THIS, TemplateCode, TemplateDefinition,
    TemplateShape,
};
use crate::types;
use crate::val::Val;

/// A template whose body is being checked.
pub(super) struct Draft {
    sym: Sym,
    /// The entity of its second component, if it has muts.
    mut_sym: Option<Sym>,
    parent: Option<String>,
    /// The two structs, until the last prop or mut has been seen.
    builders: Option<(StructBuilder, StructBuilder)>,
    /// The base's props that can still be given a new default.
    inherited: Vec<(String, Type)>,
    props: Vec<Place>,
    muts: Vec<Place>,
    initial: Vec<Initial>,
    /// The statements at the top of the body that compute constants.
    pub(super) constants: Vec<u32>,
    reads_constant: bool,
}

impl Draft {
    pub(super) fn note_read(&mut self, slot: Place) {
        self.reads_constant |=
            slot != THIS && !self.props.contains(&slot) && !self.muts.contains(&slot);
    }
}

/// What a template derives from.
#[derive(Default)]
struct Base {
    sym: Option<Sym>,
    props: Option<Type>,
    muts: Option<Type>,
    parent: Option<String>,
}

impl Checker<'_> {
    pub(super) fn template(&mut self, template: &tree::Template, span: Span) -> Outcome<()> {
        if !self.outer.is_empty() {
            return fail(span, "a template can't be defined inside another");
        }
        let annotations = std::mem::take(&mut self.annotations);
        let (sym, base) = self.template_head(template, span)?;
        let path = self.definition_path(sym, span)?;
        let stmts = &self.tree[template.body];
        let has_muts =
            base.muts.is_some() || stmts.iter().any(|s| self.declares(s, VariableKind::Mut));
        let mut_sym = has_muts.then(|| self.declare_muts(sym, span)).transpose()?;
        let builder = |name: &str, base: &Option<Type>| match base {
            Some(base) => StructBuilder::extending(name, base).at(span),
            None => Ok(StructBuilder::new(name)),
        };
        let draft = Draft {
            sym,
            mut_sym,
            parent: self.constraint(template, &base)?,
            builders: Some((
                builder(&path, &base.props)?,
                builder(&format!("{path}.mut"), &base.muts)?,
            )),
            inherited: Vec::new(),
            props: Vec::new(),
            muts: Vec::new(),
            initial: Vec::new(),
            constants: Vec::new(),
            reads_constant: false,
        };
        let (shape, code, body) = self.nested_body(span, |checker| {
            checker.body.template = Some(draft);
            checker.template_body(stmts, &base, &annotations, span)
        })?;
        let Some(Draft { props, muts, initial, .. }) = body.template else { return Ok(()) };
        let base = base.sym.filter(|&base| self.symbols.template(base).is_some());
        let definition = TemplateDefinition {
            code: Arc::new(TemplateCode { shape, code, props, muts, initial }),
            captures: body.captures.into(),
            base: base.map(|base| self.reference(base, span)).transpose()?,
            muts: mut_sym.map(|sym| self.reference(sym, span)).transpose()?,
        };
        let entity = self.reference(sym, span)?;
        self.emit(Op::DefineTemplate(entity, Box::new(definition)), span);
        Ok(())
    }

    /// The template's entity and base.
    fn template_head(&mut self, template: &tree::Template, span: Span) -> Outcome<(Sym, Base)> {
        let (sym, base) = match (template.name, self.context.current) {
            (Some(name), _) => {
                let base = template.base.map(|base| self.entity_named(base)).transpose()?;
                let opened = self.open_path(name, span)?;
                (self.inside(opened, |_| Ok(()))?, base)
            }
            (None, Current::Entity(sym)) => match self.symbols.facts_mut(sym).bases[..] {
                [] => (sym, None),
                [base] => (sym, Some(base)),
                _ => return fail(span, "a template has at most one base"),
            },
            _ => return fail(span, "a template without a name must stand in an entity's block"),
        };
        let Some(base) = base else { return Ok((sym, Base::default())) };
        let props = self.symbols.ty(base).filter(|ty| matches!(ty.kind(), Kind::Struct { .. }));
        if props.is_none() || base == sym {
            let message = "the base of a template must be another template or a struct";
            return fail(template.base.unwrap_or(span), message);
        }
        let shape = self.symbols.template(base).cloned();
        let (muts, parent) = shape.map_or((None, None), |shape| (shape.muts, shape.parent));
        Ok((sym, Base { sym: Some(base), props: props.cloned(), muts, parent }))
    }

    fn declare_muts(&mut self, template: Sym, span: Span) -> Outcome<Sym> {
        let name = Name::Computed(Box::new(Expr::text("mut", span)));
        let sym = self.open_child(template, "mut".into(), name, span)?.sym;
        self.mark_definition(sym);
        Ok(sym)
    }

    /// The path of the template that the parent must be an instance of.
    fn constraint(&mut self, template: &tree::Template, base: &Base) -> Outcome<Option<String>> {
        let Some(name) = template.parent else { return Ok(base.parent.clone()) };
        let sym = self.entity_named(name)?;
        match (self.symbols.template(sym).and(self.symbols.path(sym)), &base.parent) {
            (None, _) => fail(name, format!("`{}` is not a template", &self.tree[name])),
            (Some(path), Some(inherited)) if path != *inherited => {
                fail(name, format!("the base already needs its parent to be a `{inherited}`"))
            }
            (path, _) => Ok(path),
        }
    }

    fn declares(&self, stmt: &tree::Stmt, kind: VariableKind) -> bool {
        matches!(stmt.kind, StmtKind::Variable(variable) if self.tree[variable].kind == kind)
    }

    fn template_body(
        &mut self,
        stmts: &[tree::Stmt],
        base: &Base,
        annotations: &[Annotation],
        span: Span,
    ) -> Outcome<TemplateShape> {
        let this = self.symbols.add(Sym::default(), None, motes_core::Entity::NULL);
        let declared = Declared { body: self.body_index(), slot: self.new_slot(0), stmt: None };
        self.symbols[this].declared = Some(declared);
        // Another body of the chain may declare children that this one names.
        self.symbols.facts_mut(this).is_instance =
            base.sym.is_some_and(|base| self.symbols.template(base).is_some());
        self.scopes.push(this);
        (self.context.current, self.context.scope) = (Current::Entity(this), this);
        self.bind("this", types::of(Primitive::Entity), Binding::Slot(THIS));
        self.bind_parent(span)?;
        self.annotate(this, annotations)?;

        let outer = self.variables.open();
        self.bind_inherited(base);
        let is_member = |stmt| {
            self.declares(stmt, VariableKind::Prop) || self.declares(stmt, VariableKind::Mut)
        };
        let (head, rest) = stmts.split_at(stmts.iter().rposition(is_member).map_or(0, |at| at + 1));
        self.statements(head)?;
        let shape = self.finish_types(span)?;
        self.statements(rest)?;
        self.variables.close(outer);
        self.check_ownership()?;
        Ok(shape)
    }

    fn draft(&mut self, span: Span) -> Outcome<&mut Draft> {
        match self.body.template.as_mut().filter(|_| self.context.depth == 0) {
            Some(draft) => Ok(draft),
            None => fail(span, "`prop` and `mut` belong directly in the body of a template"),
        }
    }

    /// Makes the props and muts of the parent variables, each under two names.
    fn bind_parent(&mut self, span: Span) -> Outcome<()> {
        let Some(path) = self.draft(span)?.parent.clone() else { return Ok(()) };
        let Some(template) = self.at_path(&path) else { return Err(self.unknown(&path, span)) };
        let (slot, kind) = (self.new_slot(0), ExprKind::Parent(self.reference(template, span)?));
        self.live = true;
        let stmt = self.emit(Op::Let(slot, Box::new(Expr { kind, span })), span);
        self.draft(span)?.constants.push(stmt);
        self.bind("parent", types::of(Primitive::Entity), Binding::Live(slot, None));
        let muts = self.child(template, "mut");
        for sym in [template].into_iter().chain(muts) {
            let Some(ty) = self.symbols.ty(sym).cloned() else { continue };
            for (index, member) in ty.members().iter().enumerate() {
                let parent = Expr { kind: ExprKind::LiveVar(slot), span }.into();
                let whole = component(parent, self.symbol_id(sym, span)?, ty.clone(), span);
                let value = self.part(whole, Part::Member(index), member.ty().clone(), span);
                self.live = true;
                let mut binding = self.store(value, span);
                if let (Binding::Live(_, assignable), true) = (&mut binding, sym != template) {
                    *assignable = Some((slot, sym, index));
                }
                self.bind(member.name().to_owned(), member.ty().clone(), binding.clone());
                self.bind(format!("parent.{}", member.name()), member.ty().clone(), binding);
            }
        }
        Ok(())
    }

    fn bind_inherited(&mut self, base: &Base) {
        for member in base.props.iter().flat_map(Type::members) {
            self.bind_member(member.name(), member.ty(), false);
            if let Some(draft) = &mut self.body.template {
                draft.inherited.push((member.name().to_owned(), member.ty().clone()));
            }
        }
        for member in base.muts.iter().flat_map(Type::members) {
            self.bind_member(member.name(), member.ty(), true);
        }
    }

    fn bind_member(&mut self, name: &str, ty: &Type, is_mut: bool) {
        let slot = self.new_slot(0);
        let Some(draft) = &mut self.body.template else { return };
        let assignable = draft.mut_sym.filter(|_| is_mut).map(|sym| (THIS, sym, draft.muts.len()));
        if is_mut { &mut draft.muts } else { &mut draft.props }.push(slot);
        self.bind(name.to_owned(), ty.clone(), Binding::Live(slot, assignable));
    }

    fn finish_types(&mut self, span: Span) -> Outcome<TemplateShape> {
        let draft = self.draft(span)?;
        let (sym, mut_sym, parent) = (draft.sym, draft.mut_sym, draft.parent.clone());
        let Some((props, muts)) = draft.builders.take() else { return fail(span, "no props") };
        let declared = props.build().at(span)?;
        let props = self.declare_type(sym, declared.clone(), span)?;
        let defaults = self.follow_host(&declared, &props, span)?;
        let muts = mut_sym.map(|sym| self.declare_type(sym, muts.build().at(span)?, span));
        let shape = TemplateShape { props, muts: muts.transpose()?, parent, defaults };
        self.symbols.facts_mut(sym).template = Some(shape.clone());
        Ok(shape)
    }

    /// A Rust struct has an order and defaults of its own. Adopts the one, and returns the
    /// script's replacements for the other.
    fn follow_host(
        &mut self,
        declared: &Type,
        host: &Type,
        span: Span,
    ) -> Outcome<Vec<(usize, Val)>> {
        let (draft, mut defaults) = (self.draft(span)?, Vec::new());
        let slots = draft.props.clone();
        for (member, slot) in declared.members().iter().zip(slots).filter(|_| host.is_host()) {
            let index = host.member_index(member.name()).at(span)?;
            draft.props[index] = slot;
            if let Some(value) = member.default_value() {
                defaults.push((index, Val::read(value.as_ref()).at(span)?));
            }
        }
        Ok(defaults)
    }

    pub(super) fn prop(&mut self, variable: &tree::Variable, span: Span) -> Outcome<()> {
        let name = &self.tree[variable.name];
        let inherited = &mut self.draft(span)?.inherited;
        let inherited =
            inherited.iter().position(|prop| prop.0 == name).map(|at| inherited.remove(at).1);
        if inherited.is_none() {
            self.new_name(variable.name)?;
        }
        let (default, ty) = self.prop_default(variable, inherited.as_ref())?;
        let default = default.map(|value| value.into_value(&ty)).transpose().at(span)?;
        let Some((props, _)) = &mut self.draft(span)?.builders else { return Ok(()) };
        match (inherited, default) {
            (Some(base), _) if base != ty => {
                fail(span, format!("in the base, `{name}` has the type {base}, not {ty}"))
            }
            (Some(_), Some(default)) => props.override_default(name, default).at(span),
            (Some(_), None) => Ok(()),
            (None, default) => {
                let member =
                    default.into_iter().fold(Member::new(name, ty.clone()), Member::with_default);
                props.member(member).at(span)?;
                self.bind_member(name, &ty, false);
                Ok(())
            }
        }
    }

    fn prop_default(
        &mut self,
        variable: &tree::Variable,
        inherited: Option<&Type>,
    ) -> Outcome<(Option<Val>, Type)> {
        let known = |found: (Val, Type)| (Some(found.0), found.1);
        let ty = match (variable.ty, variable.value) {
            (Some(TypeName::Plain(name)), None) if !self.names_type(name) => {
                return self.known_now(|checker| checker.name(name, inherited)).map(known);
            }
            (Some(TypeName::Plain(name)), _) => Some(self.type_named(name)?),
            (Some(TypeName::Template(name)), None) => {
                let ty = self.reference_type(name)?;
                return self
                    .known_now(|checker| checker.reference_to(name, None, &ty, name))
                    .map(known);
            }
            (Some(TypeName::Template(name)), _) => Some(self.reference_type(name)?),
            (Some(TypeName::Templates(name)), _) => {
                let element = self.reference_type(name)?;
                Some(self.vector_of(&element, name)?)
            }
            (None, _) => inherited.cloned(),
        };
        match (ty, variable.value) {
            (Some(ty), None) => Ok((None, ty)),
            (Some(ty), Some(value)) => self.known_now(|c| c.expect_typed(value, &ty)).map(known),
            (None, Some(value)) => self.known_now(|c| c.expression(value, None)).map(known),
            (None, None) => fail(variable.name, "a prop needs a type or a default"),
        }
    }

    fn names_type(&mut self, name: Span) -> bool {
        self.find(&self.tree[name]).is_some_and(|sym| self.symbols.ty(sym).is_some())
    }

    pub(super) fn mut_variable(
        &mut self,
        variable: &tree::Variable,
        value: Node<tree::Expr>,
        span: Span,
    ) -> Outcome<()> {
        let name = self.new_name(variable.name)?;
        self.draft(span)?.reads_constant = false;
        let Typed { expr, ty, .. } = self.initializer(variable, value)?;
        let draft = self.draft(span)?;
        let constants = if draft.reads_constant { draft.constants.clone() } else { Vec::new() };
        draft.initial.push(Initial { constants, value: expr });
        if let Some((_, muts)) = &mut draft.builders {
            muts.member(Member::new(name, ty.clone())).at(span)?;
        }
        self.bind_member(name, &ty, true);
        Ok(())
    }
}
