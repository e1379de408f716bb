//! Expressions: their types, their conversions, and computing those that are constant.

use motes_core::{Primitive, Type};
use motes_syntax::Span;
use motes_syntax::tree::{self, ExprKind as Syntax, List, Node, Operator, Part};

use super::Checker;
use super::symbols::Sym;
use crate::fault::{Outcome, fail};
use crate::program::{Expr, ExprKind, Fill, Format, Match, Op, Piece};
use crate::run::Runner;
use crate::types;
use crate::val::Val;

#[derive(Clone)]
pub(super) struct Typed {
    pub(super) expr: Expr,
    pub(super) ty: Type,
    pub(super) form: Form,
}

#[derive(Clone)]
pub(super) enum Form {
    Plain,
    /// A number as it was written, which yields to the type of the other operand.
    Literal,
    Entity(Sym),
    /// These members of the value, to be spread over those of another.
    Swizzle(Vec<usize>),
}

impl Typed {
    pub(super) fn new(expr: Expr, ty: Type) -> Self {
        Self { expr, ty, form: Form::Plain }
    }

    pub(super) fn of(kind: ExprKind, primitive: Primitive, span: Span) -> Self {
        Self::new(Expr { kind, span }, types::of(primitive))
    }

    pub(super) fn literal(value: Val, span: Span) -> Self {
        let primitive = match value {
            Val::Int(number) if number > i64::MAX.into() => Primitive::U64,
            Val::Int(_) => Primitive::I64,
            _ => Primitive::F64,
        };
        Self { form: Form::Literal, ..Self::of(ExprKind::Const(value), primitive, span) }
    }

    pub(super) fn is_literal(&self) -> bool {
        matches!(self.form, Form::Literal)
    }

    pub(super) fn symbol(&self) -> Option<Sym> {
        match self.form {
            Form::Entity(sym) => Some(sym),
            _ => None,
        }
    }
}

impl Checker<'_> {
    /// Checks an expression. `hint` is the type that is wanted, but nothing is converted to it.
    #[inline]
    pub(super) fn expression(
        &mut self,
        node: Node<tree::Expr>,
        hint: Option<&Type>,
    ) -> Outcome<Typed> {
        let typed = self.expression_or_swizzle(node, hint)?;
        self.unswizzle(typed, hint)
    }

    pub(super) fn expression_or_swizzle(
        &mut self,
        node: Node<tree::Expr>,
        hint: Option<&Type>,
    ) -> Outcome<Typed> {
        if let Some(ty) = hint.filter(|ty| types::needs_rust_rules(ty))
            && let Some(typed) = self.rust_value(node, ty)?
        {
            return Ok(typed);
        }
        let tree::Expr { span, kind } = self.tree[node];
        self.effort.check(span)?;
        match kind {
            Syntax::Integer(number) => Ok(Typed::literal(Val::Int(number.into()), span)),
            Syntax::Float(number) => Ok(Typed::literal(Val::Float(number), span)),
            Syntax::Char(letter) => Ok(character(letter, span)),
            Syntax::String(parts) => self.string(parts, span),
            Syntax::Name => self.name(span, hint),
            Syntax::Group(inner) => self.expression_or_swizzle(inner, hint),
            Syntax::Pair(..) => self.pair_value(node, span),
            Syntax::Not(operand) => self.not(operand, span),
            Syntax::Negate(operand) => self.negate(operand, hint, span),
            Syntax::Chain(first, rest) => self.chain(first, rest, hint),
            Syntax::Member(of, path) => self.member_of(of, path),
            Syntax::Call(callee, arguments) => self.call(callee, arguments, hint, span),
            Syntax::Index(of, index) => self.index(of, index, span),
            Syntax::Has(entity, id) => self.has(entity, id, span),
            Syntax::Initializer(_) | Syntax::Collection(_) => self.composite(node, hint),
            Syntax::Range(from, to) => self.range(from, to, hint, span),
            Syntax::Match(input, cases) => self.match_cases(input, cases, hint, span),
            Syntax::New(entity) => self.new_entity(entity, span),
            Syntax::Await(_) => fail(span, "`await` can only stand in an `async` block"),
        }
    }

    /// Checks an expression and converts it to a type.
    pub(super) fn expect(&mut self, node: Node<tree::Expr>, ty: &Type) -> Outcome<Expr> {
        self.expect_typed(node, ty).map(|typed| typed.expr)
    }

    #[inline]
    pub(super) fn expect_typed(&mut self, node: Node<tree::Expr>, ty: &Type) -> Outcome<Typed> {
        if let Some(reference) = self.template_reference(node, ty)? {
            return Ok(reference);
        }
        let typed = self.expression(node, Some(ty))?;
        self.convert(typed, ty)
    }

    #[inline]
    pub(super) fn convert(&mut self, typed: Typed, ty: &Type) -> Outcome<Typed> {
        if typed.ty == *ty {
            return Ok(if typed.is_literal() { Typed::new(typed.expr, typed.ty) } else { typed });
        }
        let span = typed.expr.span;
        if !types::converts(&typed.ty, ty) {
            return fail(span, format!("expected {ty}, found a value of type {}", typed.ty));
        }
        if let (true, Some(value)) = (typed.is_literal(), typed.expr.constant()) {
            let value = crate::run::convert(self.world, value.clone(), &typed.ty, ty, span)?;
            return Ok(Typed::new(Expr { kind: ExprKind::Const(value), span }, ty.clone()));
        }
        // A name or a path is looked up when the statement runs, since the script may declare it.
        let is_text = |ty| types::is(ty, Primitive::String);
        let names =
            is_text(ty) && types::is_handle(&typed.ty) || is_text(&typed.ty) && ty.has_entities();
        self.body.asks_world |= names;
        let constant = typed.expr.constant().is_some() && !names;
        let kind = ExprKind::Convert(Box::new(typed.expr), typed.ty, ty.clone());
        Ok(Typed::new(self.folded(kind, constant, span), ty.clone()))
    }

    pub(super) fn truth(&mut self, typed: Typed) -> Outcome<Expr> {
        if types::numeric(&typed.ty).is_none() && !types::is_handle(&typed.ty) {
            let message = format!("a value of type {} is neither true nor false", typed.ty);
            return fail(typed.expr.span, message);
        }
        Ok(typed.expr)
    }

    /// The expression, computed already if its operands are `constant`. One that fails is left
    /// for the run, which may never reach it.
    #[inline]
    pub(super) fn folded(&mut self, kind: ExprKind, constant: bool, span: Span) -> Expr {
        let expr = Expr { kind, span };
        if !constant {
            return expr;
        }
        match Runner::new(self.world, &mut self.scratch, &self.meter).eval(&expr) {
            Ok(value) => Expr { kind: ExprKind::Const(value), span },
            Err(_) => expr,
        }
    }

    /// Checks and computes a value that must be known before the script runs.
    pub(super) fn known_now(
        &mut self,
        check: impl FnOnce(&mut Self) -> Outcome<Typed>,
    ) -> Outcome<(Val, Type)> {
        let outer = (std::mem::replace(&mut self.eager, true), self.live);
        let typed = check(self)?;
        (self.eager, self.live) = outer;
        let value = Runner::new(self.world, &mut self.scratch, &self.meter).eval(&typed.expr)?;
        Ok((value, typed.ty))
    }

    /// A new value of a type: its default, with something filled in.
    #[inline]
    pub(super) fn build(&mut self, ty: Type, fill: Fill, span: Span) -> Outcome<Typed> {
        if let Fill::Value(expr) = fill {
            return Ok(Typed::new(expr, ty));
        }
        let has_state = crate::generator::has_generator(&ty);
        self.body.asks_world |= has_state;
        let constant = fill.is_constant() && !has_state;
        Ok(Typed::new(self.folded(ExprKind::Build(ty.clone(), Box::new(fill)), constant, span), ty))
    }

    pub(super) fn entity_value(&mut self, sym: Sym, span: Span) -> Outcome<Typed> {
        let expr = self.reference(sym, span)?.into_expr(span);
        Ok(Typed { expr, ty: types::of(Primitive::Entity), form: Form::Entity(sym) })
    }

    fn pair_value(&mut self, node: Node<tree::Expr>, span: Span) -> Outcome<Typed> {
        let id = self.id(node)?.id;
        Ok(Typed::of(ExprKind::Pair(Box::new(id)), Primitive::Id, span))
    }

    fn string(&mut self, parts: List<Part>, span: Span) -> Outcome<Typed> {
        let tree = self.tree;
        let (mut pieces, mut constant) = (Vec::new(), true);
        for part in &tree[parts] {
            let (value, format) = match *part {
                Part::Text(text) => {
                    pieces.push(Piece::Text(tree[text].into()));
                    continue;
                }
                Part::Value(value, format) => (self.expression(value, None)?, format),
            };
            let Typed { expr, ty, .. } = value;
            self.body.asks_world |= types::is_handle(&ty);
            constant &= expr.constant().is_some() && !types::is_handle(&ty);
            pieces.push(match format {
                None if types::is_scalar(&ty) => Piece::Value(expr, ty),
                Some(format) if types::is_number(&ty) => {
                    let format = self.format(&tree[format])?;
                    let mut counts = format.width.iter().chain(&format.precision);
                    constant &= counts.all(|count| count.constant().is_some());
                    Piece::Number(expr, Box::new(format))
                }
                None => {
                    return fail(expr.span, format!("a string can't show a value of type {ty}"));
                }
                Some(_) => return fail(expr.span, format!("a format needs a number, not {ty}")),
            });
        }
        let expr = self.folded(ExprKind::Interpolate(pieces.into()), constant, span);
        Ok(Typed::new(expr, types::of(Primitive::String)))
    }

    fn format(&mut self, format: &tree::Format) -> Outcome<Format> {
        let integer = types::of(Primitive::I64);
        let mut count = |node: Option<_>| node.map(|node| self.expect(node, &integer)).transpose();
        let (width, precision) = (count(format.width)?, count(format.precision)?);
        Ok(Format { style: format.style, width, precision })
    }

    fn range(
        &mut self,
        from: Node<tree::Expr>,
        to: Node<tree::Expr>,
        hint: Option<&Type>,
        span: Span,
    ) -> Outcome<Typed> {
        let integer = types::of(Primitive::I32);
        let ends = [self.expect(from, &integer)?, self.expect(to, &integer)?];
        let ty = self.vector_of(&integer, span)?;
        let constant = ends.iter().all(|end| end.constant().is_some());
        let kind = ExprKind::Range(Box::new(ends), ty.clone());
        let typed = Typed::new(self.folded(kind, constant, span), ty);
        match hint.filter(|hint| types::element(hint).is_some()) {
            Some(hint) => self.convert(typed, hint),
            None => Ok(typed),
        }
    }

    fn match_cases(
        &mut self,
        input: Node<tree::Expr>,
        cases: List<tree::Item>,
        hint: Option<&Type>,
        span: Span,
    ) -> Outcome<Typed> {
        let tree = self.tree;
        let input = self.expression(input, None)?;
        let (mut tests, mut values) = (Vec::new(), Vec::new());
        for (key, value) in tree[cases].iter().filter_map(|case| Some((case.key?, case.value))) {
            if &tree[tree[key].span] != "_" {
                let key = self.expression(key, Some(&input.ty))?;
                let span = key.expr.span;
                tests.push(Some(self.step(&input, Operator::Equal, key, span)?.0));
            } else if tests.iter().any(Option::is_none) {
                return fail(tree[key].span, "this `match` already has a `_`");
            } else {
                tests.push(None);
            }
            values.push(match hint {
                Some(ty) => self.expect_typed(value, ty)?,
                None => self.expression(value, None)?,
            });
        }
        let Some(ty) = self.common_type(&values)? else {
            return fail(span, "a `match` needs at least one case");
        };
        let mut checked = Match { input: input.expr, cases: Vec::new(), otherwise: None };
        let mut constant = checked.input.constant().is_some();
        for (test, value) in tests.into_iter().zip(values) {
            let value = self.convert(value, &ty)?.expr;
            constant &= value.constant().is_some();
            constant &= test.as_ref().is_none_or(|test| test.right.constant().is_some());
            match test {
                Some(test) => checked.cases.push((test, value)),
                None => checked.otherwise = Some(value),
            }
        }
        Ok(Typed::new(self.folded(ExprKind::Match(Box::new(checked)), constant, span), ty))
    }

    fn new_entity(&mut self, entity: Node<tree::Entity>, span: Span) -> Outcome<Typed> {
        let (tree, live) = (self.tree, std::mem::take(&mut self.live));
        let annotations = std::mem::take(&mut self.annotations);
        let deferred = self.emit(Op::Deferred, span);
        let context = self.context;
        (self.context.in_loop, self.context.in_new) = (None, true);
        let sym = self.entity(&tree[entity], span)?;
        (self.context, self.annotations) = (context, annotations);
        self.close(deferred);
        let Some(declared) = sym.and_then(|sym| self.symbols[sym].declared) else {
            return fail(span, "`new` needs an entity, and `$` is none");
        };
        // If the name can change, so can the result: the statement around takes over its inputs.
        let stmts = &mut self.body.stmts[deferred as usize..];
        let is_own = |op: &Op| matches!(op, Op::Declare { slot, .. } if *slot == declared.slot);
        let own = stmts.iter_mut().find(|stmt| is_own(&stmt.op));
        self.live = own.is_some_and(|stmt| std::mem::take(&mut stmt.live)) | live;
        Ok(Typed::of(ExprKind::New(deferred, declared.slot), Primitive::Entity, span))
    }
}

/// A script's `char` is one byte, and Rust's takes the rest.
fn character(letter: char, span: Span) -> Typed {
    let ty =
        if u8::try_from(letter).is_ok() { types::of(Primitive::Char) } else { Type::of::<char>() };
    Typed::new(Expr { kind: ExprKind::Const(Val::Char(letter)), span }, ty)
}
