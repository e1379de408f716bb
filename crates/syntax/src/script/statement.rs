//! Entities, components and control flow.

use super::{Breaks, Parser};
use crate::Span;
use crate::cursor::{Parsed, fail};
use crate::lexer::{Kind, line_end};
use crate::tree::{
    Branch, Catch, Entity, EntityForm, Expr, ExprKind, For, Item, List, Node, Stmt, StmtKind, With,
};

const UNNAMED: Entity = Entity {
    kind: None,
    label: None,
    bases: List::EMPTY,
    arguments: None,
    body: List::EMPTY,
    form: EntityForm::Bare,
};

impl Parser<'_> {
    /// `in_list` says that the statement before was a name and a comma.
    pub(super) fn statement(&mut self, in_list: bool) -> Parsed<StmtKind> {
        match self.cursor.token.kind {
            Kind::Name => match self.cursor.text() {
                "async" | "await" | "while" | "try" | "continue" | "auto_override" => {
                    self.soft_keyword(in_list)
                }
                _ => self.labelled(in_list),
            },
            Kind::String => self.labelled(in_list),
            Kind::Keyword => self.keyword(),
            Kind::OpenBrace => self.entity_body(UNNAMED).map(StmtKind::Entity),
            Kind::OpenParen => {
                let pair = self.pair()?;
                if self.at_block() {
                    return Ok(StmtKind::PairScope(pair, self.block()?));
                }
                self.after_id(pair, false)
            }
            Kind::At => self.annotation(),
            _ => self.cursor.expected("a statement"),
        }
    }

    pub(super) fn is_listed(&self, kind: StmtKind) -> bool {
        matches!(kind, StmtKind::Entity(entity) if self.tree[entity].form == EntityForm::Listed)
    }

    fn keyword(&mut self) -> Parsed<StmtKind> {
        match self.cursor.text() {
            "module" => {
                self.cursor.bump();
                Ok(StmtKind::Module(self.cursor.expect(Kind::Name, "the module's name")?))
            }
            "include" => self.include(),
            "using" => self.using(),
            "const" | "export" | "prop" | "mut" => self.variable(),
            "template" => self.template(),
            "fn" => self.function(),
            "with" => self.with(),
            "if" => self.if_chain(),
            "for" => self.for_loop(),
            _ => self.cursor.expected("a statement"),
        }
    }

    /// These words name entities in older files, so they are keywords only where they must be.
    fn soft_keyword(&mut self, in_list: bool) -> Parsed<StmtKind> {
        let next = self.cursor.peek();
        let block = self.cursor.past_newlines(next).kind == Kind::OpenBrace;
        let operand = matches!(
            next.kind,
            Kind::Name
                | Kind::Keyword
                | Kind::Number
                | Kind::Char
                | Kind::String
                | Kind::Bang
                | Kind::Minus
                | Kind::OpenParen
                | Kind::OpenBracket
        );
        let alone =
            matches!(next.kind, Kind::Newline | Kind::Semicolon | Kind::CloseBrace | Kind::End);
        match self.cursor.text() {
            "await" if operand => Ok(StmtKind::Await(self.value()?)),
            "try" if block => self.try_catch(),
            "async" if block => {
                self.cursor.bump();
                Ok(StmtKind::Async(self.block()?))
            }
            "while" if operand => {
                self.cursor.bump();
                Ok(StmtKind::While(self.expression()?, self.block()?))
            }
            "continue" if alone && !in_list => {
                self.cursor.bump();
                Ok(StmtKind::Continue)
            }
            "auto_override" if next.kind == Kind::Or => {
                self.cursor.bump();
                self.cursor.bump();
                let id = self.id()?;
                self.after_id(id, true)
            }
            _ => self.labelled(in_list),
        }
    }

    /// A statement that starts with a name or a string.
    fn labelled(&mut self, in_list: bool) -> Parsed<StmtKind> {
        let first = self.label()?;
        let named = Entity { label: Some(first), ..UNNAMED };
        if let Some(entity) = self.entity_after(first)? {
            return Ok(StmtKind::Entity(entity));
        }
        let entity = match self.cursor.token.kind {
            Kind::Equals if self.type_follows() => self.assigned_entity(named)?,
            Kind::OpenBracket if self.cursor.previous.kind == Kind::Name => {
                let id = self.index(first)?;
                return self.after_id(id, false);
            }
            Kind::Colon | Kind::Equals => return self.after_id(first, false),
            kind if kind == Kind::Comma || in_list => Entity { form: EntityForm::Listed, ..named },
            _ => return self.after_id(first, false),
        };
        Ok(StmtKind::Entity(self.tree.entities.add(entity)))
    }

    /// The entity statement after `new`.
    pub(super) fn new_entity(&mut self) -> Parsed<Node<Entity>> {
        if self.at_block() {
            return self.entity_body(UNNAMED);
        }
        let first = self.label()?;
        self.entity_after(first)?.map_or_else(|| self.cursor.expected("the new entity's `{`"), Ok)
    }

    /// The rest of an entity statement, if that is what `first` starts.
    #[inline]
    fn entity_after(&mut self, first: Node<Expr>) -> Parsed<Option<Node<Entity>>> {
        let is_name = self.cursor.previous.kind == Kind::Name;
        let mut entity = Entity { label: Some(first), ..UNNAMED };
        let next = self.cursor.token.kind;
        match next {
            Kind::Name | Kind::String | Kind::OpenParen if is_name => {
                entity.kind = Some(first);
                entity.label =
                    if self.cursor.at(Kind::OpenParen) { None } else { Some(self.label()?) };
                if self.cursor.at(Kind::Colon) {
                    entity.bases = self.bases()?;
                }
                entity.arguments = self.arguments()?;
            }
            Kind::Colon if self.base_follows(is_name) => entity.bases = self.bases()?,
            _ if self.at_block() => {}
            _ => return Ok(None),
        }
        self.entity_body(entity).map(Some)
    }

    #[inline]
    fn entity_body(&mut self, mut entity: Entity) -> Parsed<Node<Entity>> {
        if self.at_block() {
            (entity.body, entity.form) = (self.block()?, EntityForm::Block);
        }
        Ok(self.tree.entities.add(entity))
    }

    #[inline]
    fn base_follows(&self, after_name: bool) -> bool {
        let base = self.cursor.peek();
        if base.kind != Kind::Name || !after_name {
            return base.kind == Kind::Name;
        }
        let next = self.cursor.after(base);
        !self.tree[base.span].starts_with('$')
            && (next.kind == Kind::Comma || self.cursor.past_newlines(next).kind == Kind::OpenBrace)
    }

    fn bases(&mut self) -> Parsed<List<Span>> {
        self.cursor.bump();
        self.names("the name of a base")
    }

    fn names(&mut self, what: &str) -> Parsed<List<Span>> {
        let mark = self.tree.names.waiting.len();
        loop {
            self.tree.names.waiting.push(self.cursor.expect(Kind::Name, what)?);
            if !self.comma() {
                return Ok(self.tree.names.finish(mark));
            }
        }
    }

    /// Takes a comma, with the line breaks after it.
    #[inline]
    pub(super) fn comma(&mut self) -> bool {
        let found = self.cursor.eat(Kind::Comma);
        if found {
            self.cursor.skip_newlines();
        }
        found
    }

    fn arguments(&mut self) -> Parsed<Option<Node<Expr>>> {
        if !self.cursor.at(Kind::OpenParen) {
            return Ok(None);
        }
        let start = self.cursor.token.span;
        let items = self.items(Kind::CloseParen)?;
        Ok(Some(self.add(self.cursor.since(start), ExprKind::Initializer(items))))
    }

    /// Whether `NAME :` follows the present `=`.
    pub(super) fn type_follows(&self) -> bool {
        let name = self.cursor.peek();
        name.kind == Kind::Name && self.cursor.after(name).kind == Kind::Colon
    }

    fn assigned_entity(&mut self, named: Entity) -> Parsed<Entity> {
        self.cursor.bump();
        let start = self.cursor.token.span;
        let id = self.label()?;
        let kind = self.after_id(id, false)?;
        let mark = self.tree.stmts.waiting.len();
        self.tree.stmts.waiting.push(Stmt { span: self.cursor.since(start), kind });
        Ok(Entity { body: self.tree.stmts.finish(mark), form: EntityForm::Assigned, ..named })
    }

    #[inline]
    fn after_id(&mut self, id: Node<Expr>, auto_override: bool) -> Parsed<StmtKind> {
        if !auto_override && self.cursor.eat(Kind::Equals) {
            return Ok(StmtKind::Equals { left: id, value: self.values()? });
        }
        let value = if self.cursor.eat(Kind::Colon) { Some(self.value()?) } else { None };
        Ok(StmtKind::Component { id, value, auto_override })
    }

    /// One value, or several with commas between them.
    fn values(&mut self) -> Parsed<Node<Expr>> {
        let start = self.cursor.token.span;
        let mut value = self.value()?;
        if !self.cursor.at(Kind::Comma) {
            return Ok(value);
        }
        let mark = self.tree.items.waiting.len();
        loop {
            self.tree.items.waiting.push(Item { key: None, update: None, value });
            if !self.comma() {
                let items = self.tree.items.finish(mark);
                return Ok(self.add(self.cursor.since(start), ExprKind::Initializer(items)));
            }
            value = self.expression()?;
        }
    }

    #[inline]
    fn label(&mut self) -> Parsed<Node<Expr>> {
        if self.cursor.at(Kind::String) {
            return self.string();
        }
        let span = self.cursor.expect(Kind::Name, "a name")?;
        Ok(self.add(span, ExprKind::Name))
    }

    fn id(&mut self) -> Parsed<Node<Expr>> {
        if self.cursor.at(Kind::OpenParen) {
            return self.pair();
        }
        let label = self.label()?;
        if self.cursor.at(Kind::OpenBracket) { self.index(label) } else { Ok(label) }
    }

    fn pair(&mut self) -> Parsed<Node<Expr>> {
        let start = self.cursor.bump();
        let mut element = |closer, what| {
            self.cursor.skip_newlines();
            let label = self.label()?;
            self.cursor.skip_newlines();
            self.cursor.expect(closer, what).map(|_| label)
        };
        let first = element(Kind::Comma, "`,` between the elements of a pair")?;
        let second = element(Kind::CloseParen, "`)` after the pair")?;
        Ok(self.add(self.cursor.since(start), ExprKind::Pair(first, second)))
    }

    /// Takes the rest of the line after `head`, up to any of `stops`, and trims it.
    fn raw_text(&mut self, head: Span, stops: &[&str]) -> Span {
        let source = self.cursor.source;
        let line = &source[head.end as usize..line_end(source, head.end as usize)];
        let line = &line[..stops.iter().filter_map(|s| line.find(s)).min().unwrap_or(line.len())];
        let end = head.end as usize + line.trim_end().len();
        let text = Span::new(end - line.trim().len(), end);
        self.cursor.bump_over(Kind::String, text);
        text
    }

    fn annotation(&mut self) -> Parsed<StmtKind> {
        self.cursor.bump();
        if !self.cursor.at(Kind::Name) {
            return self.cursor.expected("the name of an annotation");
        }
        let name = self.cursor.token.span;
        Ok(StmtKind::Annotation { name, text: self.raw_text(name, &[]) })
    }

    fn include(&mut self) -> Parsed<StmtKind> {
        let keyword = self.cursor.token.span;
        let path = self.raw_text(keyword, &["//", "/*"]);
        if path.range().is_empty() {
            return fail(keyword, "expected a file name after `include`");
        }
        Ok(StmtKind::Include(path))
    }

    fn using(&mut self) -> Parsed<StmtKind> {
        self.cursor.bump();
        let mut path = self.cursor.expect(Kind::Name, "a name after `using`")?;
        let children = self.tree[path].ends_with('.') && self.cursor.eat(Kind::Star);
        path.end -= u32::from(children);
        Ok(StmtKind::Using { path, children })
    }

    fn with(&mut self) -> Parsed<StmtKind> {
        self.cursor.bump();
        let mark = self.tree.withs.waiting.len();
        loop {
            let item = With { id: self.id()?, arguments: self.arguments()? };
            self.tree.withs.waiting.push(item);
            if !self.comma() {
                return Ok(StmtKind::With(self.tree.withs.finish(mark), self.block()?));
            }
        }
    }

    /// Takes the word if it comes next, on this line or a later one.
    fn continues_with(&mut self, word: &str) -> bool {
        let mut ahead = self.cursor;
        ahead.skip_newlines();
        let found = ahead.eat_word(word);
        if found {
            self.cursor = ahead;
        }
        found
    }

    fn if_chain(&mut self) -> Parsed<StmtKind> {
        let mut branches = Vec::new();
        loop {
            let condition = if self.continues_with("if") { Some(self.expression()?) } else { None };
            branches.push(Branch { condition, body: self.block()? });
            if condition.is_none() || !self.continues_with("else") {
                return Ok(StmtKind::If(self.tree.branches.list(&branches)));
            }
        }
    }

    fn for_loop(&mut self) -> Parsed<StmtKind> {
        self.cursor.bump();
        let start = self.cursor.token.span;
        let variables = if self.cursor.eat(Kind::OpenParen) {
            self.cursor.skip_newlines();
            let names = self.names("the name of a loop variable")?;
            self.cursor.skip_newlines();
            self.cursor.expect(Kind::CloseParen, "`,` or `)`")?;
            names
        } else {
            self.tree
                .names
                .list(&[self.cursor.expect(Kind::Name, "the name of a loop variable")?])
        };
        if self.tree[variables].len() > 3 {
            return fail(self.cursor.since(start), "a loop has at most three variables");
        }
        if !self.cursor.eat_word("in") {
            return self.cursor.expected("`in`");
        }
        let start = self.cursor.token.span;
        let mut over = self.expression()?;
        if self.cursor.eat(Kind::DotDot) {
            let end = self.nested(Breaks::EndValue, Self::expression)?;
            over = self.add(self.cursor.since(start), ExprKind::Range(over, end));
        }
        let body = self.block()?;
        Ok(StmtKind::For(self.tree.loops.add(For { variables, over, body })))
    }

    fn try_catch(&mut self) -> Parsed<StmtKind> {
        self.cursor.bump();
        let body = self.block()?;
        let mut catches = Vec::new();
        while self.continues_with("catch") {
            let mut error = None;
            if self.cursor.eat(Kind::OpenParen) {
                error = Some(self.cursor.expect(Kind::Name, "the name of an error")?);
                self.cursor.expect(Kind::CloseParen, "`)`")?;
            }
            catches.push(Catch { error, body: self.block()? });
        }
        if catches.is_empty() {
            return self.cursor.expected("`catch`");
        }
        Ok(StmtKind::Try(body, self.tree.catches.list(&catches)))
    }
}
