//! Calls of functions and methods.

use motes_core::{Kind, Primitive, Type};
use motes_syntax::Span;
use motes_syntax::tree::{self, ExprKind as Syntax, Item, List, Node};

use super::Checker;
use super::expression::Typed;
use super::names::parts;
use super::symbols::{Callable, Sym};
use crate::fault::{Outcome, fail};
use crate::program::{Call, Callee, Expr, ExprKind, Part};
use crate::{Function, types};

/// What stands before the parentheses.
enum Called {
    Function(Sym, Option<Typed>),
    Count(Typed),
}

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        callee: Node<tree::Expr>,
        arguments: List<Item>,
        hint: Option<&Type>,
        span: Span,
    ) -> Outcome<Typed> {
        let (sym, receiver) = match self.called(callee)? {
            Called::Function(sym, receiver) => (sym, receiver),
            Called::Count(_) if !self.tree[arguments].is_empty() => {
                return fail(span, "`count` takes no arguments");
            }
            Called::Count(of) => {
                return Ok(self.part(of, Part::Count, types::of(Primitive::I32), span));
            }
        };
        let (call, function) = self.call_of(sym, receiver, arguments, hint, span)?;
        let name = &self.tree[self.tree[callee].span];
        if function.is_async() {
            return fail(span, format!("`{name}` is async, so it needs `await`"));
        }
        let Some(ty) = call.result.clone() else {
            return fail(span, format!("`{name}` has no result"));
        };
        let constant = matches!(&call.callee, Callee::Direct(function) if function.is_pure())
            && call.arguments.iter().all(|(argument, _)| argument.constant().is_some());
        Ok(Typed::new(self.folded(ExprKind::Call(Box::new(call)), constant, span), ty))
    }

    /// The call after `await`.
    pub(super) fn awaited_call(&mut self, node: Node<tree::Expr>) -> Outcome<Call> {
        let tree::Expr { span, kind } = self.tree[node];
        if let Syntax::Call(callee, arguments) = kind
            && let Called::Function(sym, receiver) = self.called(callee)?
            && let (call, function) = self.call_of(sym, receiver, arguments, None, span)?
            && function.is_async()
        {
            return Ok(call);
        }
        fail(span, "`await` needs the call of an async function")
    }

    fn callable(&self, sym: Sym) -> Option<&Callable> {
        self.symbols.facts(sym)?.function.as_ref()
    }

    fn called(&mut self, callee: Node<tree::Expr>) -> Outcome<Called> {
        let tree = self.tree;
        let (of, path) = match tree[callee].kind {
            Syntax::Member(of, path) => (Some(self.expression(of, None)?), path),
            _ => (None, tree[callee].span),
        };
        let method = parts(tree, path).last().unwrap_or(path);
        let before = (method != path).then(|| Span { end: method.start - 1, ..path });
        let receiver = match (of, before) {
            (Some(of), _) => self.members(of, before)?,
            (None, _) => {
                let found = self.find(&tree[path]);
                if let Some(sym) = found.filter(|&sym| self.callable(sym).is_some()) {
                    return Ok(Called::Function(sym, None));
                }
                match before {
                    Some(before) => self.name(before, None)?,
                    None if found.is_none() => return Err(self.unknown(&tree[path], path)),
                    None => return fail(path, format!("`{}` is not a function", &tree[path])),
                }
            }
        };
        let receiver = self.unswizzle(receiver, None)?;
        self.method(receiver, method, path)
    }

    fn method(&mut self, receiver: Typed, name: Span, path: Span) -> Outcome<Called> {
        let (ty, text) = (receiver.ty.clone(), &self.tree[name]);
        let counts = types::element(&ty).is_some() || matches!(ty.kind(), Kind::Map { .. });
        if counts && text == "count" {
            return Ok(Called::Count(receiver));
        }
        for owner in std::iter::successors(Some(&ty), |ty| ty.base()) {
            let sym = self.at_path(owner.name()).and_then(|owner| self.child(owner, text));
            if let Some(sym) = sym.filter(|&sym| self.callable(sym).is_some()) {
                return Ok(Called::Function(sym, Some(receiver)));
            }
        }
        match receiver.symbol() {
            Some(_) if path != name => Err(self.unknown(&self.tree[path], path)),
            _ => fail(name, format!("{ty} has no method `{text}`")),
        }
    }

    fn call_of(
        &mut self,
        sym: Sym,
        receiver: Option<Typed>,
        items: List<Item>,
        hint: Option<&Type>,
        span: Span,
    ) -> Outcome<(Call, Function)> {
        let Some(Callable { function, direct, live }) = self.callable(sym).cloned() else {
            return fail(span, "this is not a function");
        };
        let (items, own) = (&self.tree[items], usize::from(receiver.is_some()));
        if let Err(problem) = function.check_count(own + items.len(), own) {
            let name = self.symbols[sym].name.as_deref().unwrap_or("the function");
            return fail(span, format!("`{name}` {problem}"));
        }
        let (arguments, vector) = self.arguments(&function, receiver, items, hint)?;
        let callee = match direct {
            _ if self.body.function == Some(sym) => Callee::Itself,
            true => Callee::Direct(function.clone()),
            false => Callee::Entity(self.reference(sym, span)?),
        };
        self.live |= live;
        self.body.asks_world |= !(matches!(callee, Callee::Itself) || direct && function.is_pure());
        let result = if function.has_vector_result() {
            Some(vector)
        } else {
            function.result_type().cloned()
        };
        Ok((Call { callee, arguments, result }, function))
    }

    /// The converted arguments, and the one type of those that may be any vector-like type.
    fn arguments(
        &mut self,
        function: &Function,
        receiver: Option<Typed>,
        items: &[Item],
        hint: Option<&Type>,
    ) -> Outcome<(Vec<(Expr, Type)>, Type)> {
        let params = function.params();
        let mut values: Vec<Typed> = receiver.into_iter().collect();
        let mut vector: Option<Type> = None;
        for (item, param) in items.iter().zip(&params[values.len()..]) {
            if let Some(key) =
                item.key.filter(|&key| &self.tree[self.tree[key].span] != param.name())
            {
                return fail(self.tree[key].span, format!("this argument is `{}`", param.name()));
            }
            if !param.is_vector() {
                values.push(self.expect_typed(item.value, param.ty())?);
                continue;
            }
            let shaped = hint.filter(|ty| function.has_vector_result() && !types::is_scalar(ty));
            let value = self.expression(item.value, vector.as_ref().or(shaped))?;
            let expected = vector.as_ref().unwrap_or(&value.ty);
            if !types::is_vector_like(&value.ty) {
                let message =
                    format!("expected a number or a struct of numbers, found {}", value.ty);
                return fail(value.expr.span, message);
            } else if value.ty != *expected && !value.is_literal() {
                let message = format!("expected {expected} as before, found {}", value.ty);
                return fail(value.expr.span, message);
            } else if !value.is_literal() {
                vector = Some(value.ty.clone());
            }
            values.push(value);
        }
        let vector = vector.unwrap_or_else(|| types::of(Primitive::F64));
        let converted = values.into_iter().zip(params).map(|(value, param)| {
            let typed =
                self.convert(value, if param.is_vector() { &vector } else { param.ty() })?;
            Ok((typed.expr, typed.ty))
        });
        Ok((converted.collect::<Outcome<_>>()?, vector))
    }
}
