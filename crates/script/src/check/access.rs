//! Names in expressions, and the way to members, elements and components.

use motes_core::{Kind, Primitive, Type};
use motes_syntax::tree::{self, Node};
use motes_syntax::{Span, split_path, unescape_name};

use super::Checker;
use super::expression::{Form, Typed};
use super::id::CheckedId;
use super::names::{parts, split_span};
use crate::fault::{At, Outcome, fail, suggestion};
use crate::program::{Access, Expr, ExprKind, Fill, Part, Ref, Root};
use crate::types;
use crate::val::Val;

impl Checker<'_> {
    /// A name or a path: a variable, a constant of `hint` or an entity, and then members.
    pub(super) fn name(&mut self, path: Span, hint: Option<&Type>) -> Outcome<Typed> {
        let text = &self.tree[path];
        if let Ok(truth) = text.parse() {
            return Ok(Typed::of(ExprKind::Const(Val::Bool(truth)), Primitive::Bool, path));
        }
        let (variable, rest) = self.variable_in(path);
        if text.starts_with('$') {
            let Some(variable) = variable else { return self.exported_variable(path) };
            let value = self.read_variable(variable, path)?;
            return self.members(value, rest);
        }
        if let (None, Some(ty)) = (variable, hint)
            && let Some(constant) = self.constant_of(ty, text, path)
        {
            return Ok(constant);
        }
        let left = |rest: Option<Span>| rest.map_or(0, |rest| rest.range().len() + 1);
        let entity =
            if variable.is_some() && rest.is_none() { None } else { self.find_prefix(text) };
        let entity = entity.map(|(sym, rest)| (sym, rest.map(|rest| suffix(path, rest))));
        let is_longer = |&(sym, after): &(_, _)| {
            variable.is_none() || (left(after) < left(rest) && self.symbols[sym].is_visible())
        };
        match (entity.filter(is_longer), variable) {
            (Some((sym, rest)), _) => {
                let exported = self.symbols.facts(sym).and_then(|facts| facts.exported.as_ref());
                let holds_value = exported.is_some_and(|exported| {
                    let wants_entity = rest.is_none() && hint.is_some_and(types::is_handle);
                    !wants_entity || types::is_handle(&exported.ty)
                });
                match (holds_value, rest) {
                    (true, _) => self.symbol_value(sym, path).and_then(|v| self.members(v, rest)),
                    (false, None) => self.entity_value(sym, path),
                    (false, Some(_)) => Err(self.unknown(text, path)),
                }
            }
            (None, Some(variable)) => {
                let value = self.read_variable(variable, path)?;
                self.members(value, rest)
            }
            (None, None) => match hint.filter(|ty| !types::constants(ty).is_empty()) {
                Some(ty) => {
                    let names: Vec<_> = types::constants(ty).iter().map(|c| c.name()).collect();
                    let names = names[..names.len().min(20)].join(", ");
                    fail(path, format!("{ty} has no constant `{text}` (it has {names})"))
                }
                None => Err(self.unknown(text, path)),
            },
        }
    }

    /// The variable that a path starts with, and the rest of the path.
    pub(super) fn variable_in(&self, path: Span) -> (Option<usize>, Option<Span>) {
        let start = path.start + u32::from(self.tree[path].starts_with('$'));
        let (first, rest) = split_span(self.tree, Span { start, ..path });
        if let (Some(rest), "parent") = (rest, &self.tree[first]) {
            let (second, rest) = split_span(self.tree, rest);
            if let Some(variable) = self.variables.find(&self.tree[first.to(second)]) {
                return (Some(variable), rest);
            }
        }
        (self.variables.find(&self.tree[first]), rest)
    }

    /// `$name`, where no variable of this script has the name.
    fn exported_variable(&mut self, path: Span) -> Outcome<Typed> {
        let text = &self.tree[path][1..];
        let found = self.find_prefix(text);
        let is_variable =
            |sym| self.symbols.facts(sym).is_some_and(|facts| facts.exported.is_some());
        if let Some((sym, rest)) = found.filter(|found| is_variable(found.0)) {
            let value = self.symbol_value(sym, path)?;
            return self.members(value, rest.map(|rest| suffix(path, rest)));
        }
        match split_path(text).0 {
            "" => fail(path, "`$` has no meaning here"),
            name => {
                let hint = suggestion(name, self.variables.names());
                Err(self.unknown(text, path).reworded(format!("unknown variable `{name}`{hint}")))
            }
        }
    }

    /// `Ahead` or `Gear.Ahead`, where a `Gear` is expected.
    fn constant_of(&mut self, ty: &Type, path: &str, span: Span) -> Option<Typed> {
        let constants = Some(types::constants(ty)).filter(|all| !all.is_empty())?;
        self.effort.spend(constants.len() / 4);
        let (owner, name) = path.rsplit_once('.').map_or((None, path), |(a, b)| (Some(a), b));
        let constant = constants.iter().find(|constant| constant.name() == unescape_name(name))?;
        if let Some(owner) = owner {
            self.find(owner).filter(|&sym| self.symbols.ty(sym) == Some(ty))?;
        }
        let kind = ExprKind::Const(Val::Int(constant.value()));
        Some(Typed::new(Expr { kind, span }, ty.clone()))
    }

    pub(super) fn member_of(&mut self, of: Node<tree::Expr>, path: Span) -> Outcome<Typed> {
        let value = self.expression(of, None)?;
        self.members(value, Some(path))
    }

    pub(super) fn members(&mut self, mut value: Typed, path: Option<Span>) -> Outcome<Typed> {
        let tree = self.tree;
        for part in path.into_iter().flat_map(|path| parts(tree, path)) {
            value = self.unswizzle(value, None)?;
            let name = unescape_name(&tree[part]);
            value = match (value.ty.member_index(&name), swizzle(&value.ty, &name)) {
                (Err(_), Some(letters)) => Typed { form: Form::Swizzle(letters), ..value },
                (index, _) => {
                    let index = index.at(part)?;
                    let ty = value.ty.members()[index].ty().clone();
                    self.part(value, Part::Member(index), ty, part)
                }
            };
        }
        Ok(value)
    }

    /// Makes a value of the hinted type from a swizzle.
    #[inline]
    pub(super) fn unswizzle(&mut self, typed: Typed, hint: Option<&Type>) -> Outcome<Typed> {
        let Form::Swizzle(letters) = &typed.form else { return Ok(typed) };
        let (span, count) = (typed.expr.span, letters.len());
        let Some(ty) = hint else { return fail(span, "a swizzle needs an expected type") };
        if ty.members().len() != count {
            return fail(span, format!("expected {ty}, found a swizzle of {count} members"));
        }
        let fill = self.spread(typed, ty, 0)?;
        self.build(ty.clone(), fill, span)
    }

    /// Spreads a swizzle over the members of a struct from `first` on.
    pub(super) fn spread(&mut self, typed: Typed, ty: &Type, first: usize) -> Outcome<Fill> {
        let Form::Swizzle(letters) = typed.form else { return Ok(Fill::Value(typed.expr)) };
        let members = ty.members().get(first..first + letters.len());
        if !members.is_some_and(|members| members.iter().all(|m| types::is_number(m.ty()))) {
            let message = format!("{ty} has no {} numbers here for this swizzle", letters.len());
            return fail(typed.expr.span, message);
        }
        Ok(Fill::Spread(typed.expr, letters.into_iter().zip(first..).collect()))
    }

    pub(super) fn part(&mut self, of: Typed, part: Part, ty: Type, end: Span) -> Typed {
        let span = of.expr.span.to(end);
        let known = match &part {
            Part::Element(index) | Part::Entry(index, _) => index.constant().is_some(),
            Part::Member(_) | Part::Count => true,
        };
        let constant = known && of.expr.constant().is_some();
        let mut access = match of.expr.kind {
            ExprKind::Access(access) => access,
            _ => Box::new(Access { root: Root::Value(of.expr), path: Vec::new() }),
        };
        access.path.push(part);
        Typed::new(self.folded(ExprKind::Access(access), constant, span), ty)
    }

    pub(super) fn index(
        &mut self,
        of: Node<tree::Expr>,
        index: Node<tree::Expr>,
        span: Span,
    ) -> Outcome<Typed> {
        let of = self.subject(of)?;
        let of = match of {
            Some(of) if !types::is(&of.ty, Primitive::Entity) => of,
            entity => {
                let (entity, id) = self.entity_and_id(entity, index, span)?;
                let ty = self.value_type(&id, self.tree[index].span)?;
                return Ok(component(entity, id, ty, span));
            }
        };
        let (part, ty) = match (of.ty.kind(), types::element(&of.ty)) {
            (Kind::Map { key, value }, _) => {
                (Part::Entry(self.expect(index, key)?, key.clone()), value.clone())
            }
            (_, Some(element)) => {
                (Part::Element(self.expect(index, &types::of(Primitive::I64))?), element.clone())
            }
            _ => return fail(span, format!("a value of type {} has no elements", of.ty)),
        };
        Ok(self.part(of, part, ty, span))
    }

    pub(super) fn has(
        &mut self,
        entity: Node<tree::Expr>,
        id: Node<tree::Expr>,
        span: Span,
    ) -> Outcome<Typed> {
        let entity = self.subject(entity)?;
        let (entity, id) = self.entity_and_id(entity, id, span)?;
        Ok(Typed::of(ExprKind::Has(entity, Box::new(id.id)), Primitive::Bool, span))
    }

    /// What stands before `[`. None for `$`, the singleton.
    fn subject(&mut self, node: Node<tree::Expr>) -> Outcome<Option<Typed>> {
        if &self.tree[self.tree[node].span] == "$" {
            return Ok(None);
        }
        self.expression(node, None).map(Some)
    }

    fn entity_and_id(
        &mut self,
        entity: Option<Typed>,
        id: Node<tree::Expr>,
        span: Span,
    ) -> Outcome<(Ref, CheckedId)> {
        let id = self.id(id)?;
        if id.value.is_some() || id.reference.is_some() {
            return fail(span, "expected a tag, a component or a pair between the brackets");
        }
        self.live = true;
        let entity = match entity {
            Some(typed) => self.convert(typed, &types::of(Primitive::Entity))?.expr.into(),
            None => id.id.first.clone(),
        };
        Ok((entity, id))
    }
}

/// The span of the text that a path ends with.
fn suffix(path: Span, rest: &str) -> Span {
    Span { start: path.end - rest.len() as u32, ..path }
}

/// The value of an entity's component.
pub(super) fn component(entity: Ref, id: CheckedId, ty: Type, span: Span) -> Typed {
    let access = Access { root: Root::Component(entity, id.id, ty.clone()), path: Vec::new() };
    Typed::new(Expr { kind: ExprKind::Access(Box::new(access)), span }, ty)
}

/// The members that the letters of a name stand for, if the type can be swizzled.
fn swizzle(ty: &Type, name: &str) -> Option<Vec<usize>> {
    types::member_number(ty)?;
    let members = ty.members();
    if name.is_empty() || members.iter().any(|member| member.name().chars().count() != 1) {
        return None;
    }
    name.chars().map(|c| members.iter().position(|member| member.name().starts_with(c))).collect()
}
