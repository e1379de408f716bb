//! Props that refer to templates, and their values.

use motes_core::{Kind, Type};
use motes_syntax::Span;
use motes_syntax::tree::{self, ExprKind as Syntax, Node};

use super::Checker;
use super::expression::Typed;
use crate::fault::{At, Outcome, fail};
use crate::program::{Expr, ExprKind, Reference};
use crate::references;

impl Checker<'_> {
    /// The type of a prop that refers to this template or struct, or to a template derived from it.
    pub(super) fn reference_type(&mut self, interface: Span) -> Outcome<Type> {
        let ty = self.type_named(interface)?;
        if !matches!(ty.kind(), Kind::Struct { .. }) {
            return fail(interface, format!("{ty} is neither a template nor a struct"));
        }
        references::reference_type(self.world, &ty).at(interface)
    }

    #[inline]
    pub(super) fn interface_of(&self, ty: &Type) -> Option<Type> {
        references::interface_of(self.world, ty)
    }

    /// `Gable` or `Gable(pitch: 30)`, where a reference to a template is expected.
    #[inline]
    pub(super) fn template_reference(
        &mut self,
        node: Node<tree::Expr>,
        ty: &Type,
    ) -> Outcome<Option<Typed>> {
        let tree::Expr { span, kind } = self.tree[node];
        let (name, arguments) = match kind {
            Syntax::Name => (span, None),
            Syntax::Call(callee, arguments) => {
                (self.tree[callee].span, Some(&self.tree[arguments]))
            }
            _ => return Ok(None),
        };
        if self.interface_of(ty).is_none() || self.variable_in(name).0.is_some() {
            return Ok(None);
        }
        self.reference_to(name, arguments, ty, span).map(Some)
    }

    pub(super) fn reference_to(
        &mut self,
        name: Span,
        arguments: Option<&[tree::Item]>,
        ty: &Type,
        span: Span,
    ) -> Outcome<Typed> {
        let sym = self.entity_named(name)?;
        let interface = self.interface_of(ty).unwrap_or_else(|| ty.clone());
        let is_template = self.symbols.template(sym).is_some();
        let fits = |own: &&Type| **own == interface || (is_template && own.extends(&interface));
        let Some(own) = self.symbols.ty(sym).filter(fits).cloned() else {
            let name = &self.tree[name];
            return fail(
                span,
                format!("`{name}` is not {interface}, nor a template derived from it"),
            );
        };
        let arguments = arguments.map(|items| {
            let fill = self.fill_members(items, &own)?;
            Outcome::Ok(self.build(own.clone(), fill, span)?.expr)
        });
        let arguments = arguments.transpose()?;
        let reference =
            Reference { template: self.reference(sym, span)?, arguments, ty: ty.clone() };
        Ok(Typed::new(Expr { kind: ExprKind::Reference(Box::new(reference)), span }, ty.clone()))
    }
}
