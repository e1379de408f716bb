//! Variables, templates and functions.

use super::Parser;
use crate::cursor::{Parsed, fail};
use crate::lexer::Kind;
use crate::tree::{
    Expr, Function, List, Node, Param, Stmt, StmtKind, Template, TypeName, Variable, VariableKind,
};

impl Parser<'_> {
    pub(super) fn variable(&mut self) -> Parsed<StmtKind> {
        let exported = self.cursor.eat_word("export");
        let kind = match (exported, self.cursor.text()) {
            (false, "const") => VariableKind::Const,
            (false, "prop") => VariableKind::Prop,
            (false, "mut") => VariableKind::Mut,
            (true, "const") => VariableKind::ExportConst,
            (true, "mut") => VariableKind::ExportMut,
            _ => return self.cursor.expected("`const` or `mut` after `export`"),
        };
        self.cursor.bump();
        let name = self.cursor.expect(Kind::Name, "the variable's name")?;
        let (ty, has_value) = self.variable_type(kind == VariableKind::Prop)?;
        let value = if has_value { Some(self.value()?) } else { None };
        Ok(StmtKind::Variable(self.tree.variables.add(Variable { kind, name, ty, value })))
    }

    /// Takes all between a variable's name and its value, and says whether a value follows.
    fn variable_type(&mut self, is_prop: bool) -> Parsed<(Option<TypeName>, bool)> {
        if self.cursor.at(Kind::Equals) && self.type_follows() {
            self.cursor.bump();
            let ty = TypeName::Plain(self.cursor.bump());
            self.cursor.bump();
            return Ok((Some(ty), true));
        }
        if self.cursor.eat(Kind::Equals) {
            return Ok((None, true));
        }
        self.cursor.expect(Kind::Colon, "`=` or `:` after the variable's name")?;
        let is_type = self.cursor.at(Kind::Name)
            && match self.cursor.peek().kind {
                Kind::Equals => true,
                Kind::Newline | Kind::Semicolon | Kind::CloseBrace | Kind::End => is_prop,
                _ => false,
            };
        let ty = if is_type {
            TypeName::Plain(self.cursor.bump())
        } else if is_prop && self.cursor.eat_word("template") {
            self.template_type()?
        } else {
            return Ok((None, true));
        };
        Ok((Some(ty), self.cursor.eat(Kind::Equals)))
    }

    fn template_type(&mut self) -> Parsed<TypeName> {
        let name = self.cursor.expect(Kind::Name, "the name of a template or struct")?;
        if !self.cursor.eat(Kind::OpenBracket) {
            return Ok(TypeName::Template(name));
        }
        self.cursor.expect(Kind::CloseBracket, "`]`")?;
        Ok(TypeName::Templates(name))
    }

    pub(super) fn template(&mut self) -> Parsed<StmtKind> {
        self.cursor.bump();
        let name = self.cursor.at(Kind::Name).then(|| self.cursor.bump());
        let (mut base, mut parent) = (None, None);
        let mut more = name.is_some() && self.cursor.eat(Kind::Colon);
        while more {
            let constrains = self.cursor.at_word("parent") && self.cursor.peek().kind == Kind::Name;
            let (slot, what) = if constrains {
                self.cursor.bump();
                (&mut parent, "parent")
            } else {
                (&mut base, "base")
            };
            let related = self.cursor.expect(Kind::Name, "a base, or `parent` and a template")?;
            if slot.replace(related).is_some() {
                return fail(related, format!("a template has at most one {what}"));
            }
            more = self.comma();
        }
        let body = self.block()?;
        Ok(StmtKind::Template(self.tree.templates.add(Template { name, base, parent, body })))
    }

    pub(super) fn function(&mut self) -> Parsed<StmtKind> {
        self.cursor.bump();
        let name = self.cursor.expect(Kind::Name, "the function's name")?;
        let params = self.params()?;
        self.cursor.expect(Kind::Arrow, "`->` and the type of the result")?;
        let returns = self.cursor.expect(Kind::Name, "the type of the result")?;
        let (body, result) = self.braced(Self::function_body)?;
        let function = Function { name, params, returns, body, result };
        Ok(StmtKind::Function(self.tree.functions.add(function)))
    }

    fn params(&mut self) -> Parsed<List<Param>> {
        self.cursor.expect(Kind::OpenParen, "`(`")?;
        self.cursor.skip_newlines();
        let mut params = Vec::new();
        while !self.cursor.eat(Kind::CloseParen) {
            let name = self.cursor.expect(Kind::Name, "the name of a parameter")?;
            self.cursor.expect(Kind::Colon, "`:` and the parameter's type")?;
            params
                .push(Param { name, ty: self.cursor.expect(Kind::Name, "the parameter's type")? });
            self.end_item(Kind::CloseParen)?;
        }
        Ok(self.tree.params.list(&params))
    }

    fn function_body(&mut self) -> Parsed<(List<Stmt>, Node<Expr>)> {
        let mut constants = Vec::new();
        self.skip_separators();
        while self.cursor.at_word("const") {
            let start = self.cursor.token.span;
            let kind = self.variable()?;
            constants.push(Stmt { span: self.cursor.since(start), kind });
            self.end_statement()?;
            self.skip_separators();
        }
        let is_statement = self.cursor.at(Kind::Keyword)
            && !(self.cursor.at_word("match") || self.cursor.at_word("new"));
        if is_statement || self.cursor.at(Kind::CloseBrace) {
            return self.cursor.expected("a `const` or the function's result");
        }
        let result = self.expression()?;
        self.skip_separators();
        Ok((self.tree.stmts.list(&constants), result))
    }
}
