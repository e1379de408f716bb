//! `fn` definitions.

use std::sync::Arc;

use motes_syntax::{Span, tree};

use super::Checker;
use super::symbols::Callable;
use crate::Function;
use crate::fault::{Outcome, fail};
use crate::program::function::MAX_PARAMS;
use crate::program::{FunctionCode, Op};

impl Checker<'_> {
    pub(super) fn function(&mut self, function: &tree::Function, span: Span) -> Outcome<()> {
        let tree = self.tree;
        let declared = &tree[function.params];
        if let Some(surplus) = declared.get(MAX_PARAMS) {
            return fail(surplus.name, format!("a function has at most {MAX_PARAMS} parameters"));
        }
        let params = declared.iter().map(|p| Ok((tree[p.name].to_owned(), self.type_named(p.ty)?)));
        let params = params.collect::<Outcome<Vec<_>>>()?;
        let returns = self.type_named(function.returns)?;

        let annotations = std::mem::take(&mut self.annotations);
        let opened = self.open_path(function.name, span)?;
        let sym = self.inside(opened, |_| Ok(()))?;
        self.mark_definition(sym);
        self.annotate(sym, &annotations)?;
        let signature = Function::signature(&params, &returns);
        self.symbols.facts_mut(sym).function =
            Some(Callable { function: signature, direct: false, live: false });

        let ((result, reads), code, body) = self.nested_body(span, |checker| {
            checker.body.function = Some(sym);
            for (param, (_, ty)) in declared.iter().zip(&params) {
                checker.bind_slot(param.name, ty.clone())?;
            }
            checker.statements(&tree[function.body])?;
            Ok((checker.expect(function.result, &returns)?, checker.live))
        })?;
        let live = reads || body.captures_input || code.stmts.iter().any(|stmt| stmt.live);
        let is_pure = !live && !body.asks_world && body.captures.is_empty();
        let code = Arc::new(FunctionCode { params, returns, code, result, live, is_pure });
        let function = Function::scripted(code.clone(), Arc::new([]));
        let direct = body.captures.is_empty();
        self.symbols.facts_mut(sym).function = Some(Callable { function, direct, live });
        let entity = self.reference(sym, span)?;
        self.emit(Op::DefineFunction(entity, code, body.captures.into()), span);
        Ok(())
    }
}
