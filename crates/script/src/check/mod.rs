//! The checker: turns a tree into a [`Code`], and finds what errors it can without running it.
//!
//! It leaves the world as it is, but for entities that a prop's default needs beforehand.

mod access;
mod call;
mod component;
mod control;
mod effort;
mod entity;
mod expression;
mod fill;
mod function;
mod id;
mod literal;
mod names;
mod operator;
mod ownership;
mod recent;
mod reference;
mod resolve;
mod symbols;
mod task;
mod template;
mod typedef;
mod variable;
mod with;

use foldhash::HashMap;
use motes_core::{Entity, Type, Value, World};
use motes_reflect::doc::Doc;
use motes_syntax::Span;
use motes_syntax::tree::{self, List, Node, StmtKind, Tree};

use self::effort::Effort;
use self::ownership::Ledger;
use self::recent::Recent;
use self::symbols::{ROOT, Sym, Symbols};
use self::template::Draft;
use self::variable::Variables;
use self::with::Applied;
use crate::Source;
use crate::budget::{Budget, Meter};
use crate::fault::{Outcome, fail};
use crate::program::{Code, Expr, Fill, Op, Place, Stmt, TaskCode};
use crate::unit::Unit;

pub(crate) struct Checker<'a> {
    pub(crate) world: &'a mut World,
    tree: &'a Tree,
    source: Source,
    symbols: Symbols<'a>,
    recent: Recent<'a>,
    variables: Variables<'a>,
    /// The script, template or function at hand, and those around it.
    body: Body,
    outer: Vec<Body>,
    context: Context,
    /// The entities whose children are in reach, outermost first. The root is not among them.
    scopes: Vec<Sym>,
    usings: Vec<Sym>,
    /// What `with` blocks and pair scopes give each entity.
    applied: Vec<Applied>,
    annotations: Vec<Annotation>,
    /// Whether an input was read since the statement at hand began.
    live: bool,
    /// The expression at hand is evaluated now, so the entities it names must exist now.
    eager: bool,
    /// The halves of a pair scope are being checked.
    in_scope_pair: bool,
    /// The entities that were created for such expressions.
    pub(crate) early: Vec<Entity>,
    /// Where constant expressions are evaluated.
    scratch: Unit,
    meter: Meter,
    effort: Effort,
}

/// What the result of an expression is to be.
pub(crate) enum Goal<'a> {
    Any,
    Type(&'a Type),
    Onto(Value),
}

/// A [`Code`] in the making.
#[derive(Default)]
struct Body {
    stmts: Vec<Stmt>,
    constants: Vec<Value>,
    /// Whether one of its statements was live when it was emitted.
    has_inputs: bool,
    /// How many slots the frame of each open level has so far.
    levels: Vec<u32>,
    tasks: Vec<TaskCode>,
    /// What it takes along from the body around it, as expressions of that body.
    captures: Vec<Expr>,
    captured: HashMap<Capture, u32>,
    captures_input: bool,
    /// It calls Rust or looks at names, so the time at which it runs matters.
    asks_world: bool,
    ledger: Ledger,
    template: Option<Draft>,
    function: Option<Sym>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Capture {
    Symbol(Sym),
    Variable(usize),
}

/// What the blocks around a statement mean for it.
#[derive(Clone, Copy, Default)]
struct Context {
    current: Current,
    /// The parent of the entities declared here.
    scope: Sym,
    /// What `a = 1, 2` and `a, b` give their entities.
    default_component: Option<Sym>,
    /// How many blocks lie between here and the script, template or function.
    depth: u32,
    /// The innermost loop's statement.
    in_loop: Option<u32>,
    in_task: bool,
    in_new: bool,
    /// Where the items of [`Checker::applied`] that count here begin.
    applied_from: usize,
}

#[derive(Clone, Copy, Default)]
enum Current {
    #[default]
    None,
    Entity(Sym),
    Singleton,
}

#[derive(Clone, Copy)]
struct Annotation {
    span: Span,
    doc: Option<(Doc, Span)>,
}

impl<'a> Checker<'a> {
    /// `script` is the managed script that the tree is the new code of, if any.
    pub(crate) fn new(
        world: &'a mut World,
        tree: &'a Tree,
        source: Source,
        script: Entity,
        budget: Budget,
    ) -> Self {
        Self {
            symbols: Symbols::new(script, tree.entity_count()),
            recent: Recent::default(),
            world,
            tree,
            source,
            variables: Variables::default(),
            body: Body {
                stmts: Vec::with_capacity(tree.statement_count()),
                constants: Vec::with_capacity(
                    tree.statement_count().saturating_sub(tree.entity_count()),
                ),
                ..Body::new()
            },
            outer: Vec::new(),
            context: Context::default(),
            scopes: Vec::new(),
            usings: Vec::new(),
            applied: Vec::new(),
            annotations: Vec::new(),
            live: false,
            eager: false,
            in_scope_pair: false,
            early: Vec::new(),
            scratch: Unit::default(),
            effort: Effort::new(budget, tree.source()),
            // Computing ahead is only a saving, so it gets a share of the budget that fits the text.
            meter: Meter::new(Budget {
                steps: budget.steps.min(1_000_000 + 8 * tree.source().len() as u64),
                bytes: budget.bytes / 4,
                ..budget
            }),
        }
    }

    /// Checks some of the statements at the top of the script.
    pub(crate) fn top(&mut self, stmts: &[tree::Stmt]) -> Outcome<()> {
        // An include may have changed the world.
        self.recent = Recent::default();
        self.statements(stmts)?;
        self.check_ownership()
    }

    /// Gives up the code that has been checked so far, so that it can run.
    pub(crate) fn take_code(&mut self) -> Code {
        Code {
            source: self.source.clone(),
            stmts: std::mem::take(&mut self.body.stmts),
            constants: std::mem::take(&mut self.body.constants),
            slots: self.body.levels[0],
            tasks: std::mem::take(&mut self.body.tasks),
            span: Span { start: 0, end: self.source.code().len() as u32 },
            fingerprint: Default::default(),
        }
    }

    /// Takes the code back, to go on with the statements after an `include`.
    pub(crate) fn resume(&mut self, code: Code) {
        (self.body.stmts, self.body.tasks) = (code.stmts, code.tasks);
        self.body.constants = code.constants;
    }

    /// Checks a lone expression that sees `scope` and its ancestors.
    pub(crate) fn lone(
        &mut self,
        scope: Entity,
        node: Node<tree::Expr>,
        goal: &Goal<'_>,
    ) -> Outcome<(Fill, Type)> {
        self.enter_world_scope(scope);
        let typed = match goal {
            Goal::Onto(value) => return Ok((self.fill(node, value.ty())?, value.ty().clone())),
            Goal::Type(ty) => self.expect_typed(node, ty)?,
            Goal::Any => self.expression(node, None)?,
        };
        Ok((Fill::Value(typed.expr), typed.ty))
    }

    fn statements(&mut self, stmts: &[tree::Stmt]) -> Outcome<()> {
        for stmt in stmts {
            self.statement(stmt)?;
            self.effort.check(stmt.span)?;
        }
        self.refuse_annotations()
    }

    fn refuse_annotations(&self) -> Outcome<()> {
        match self.annotations.last() {
            Some(last) => fail(last.span, "an entity or a template must follow this annotation"),
            None => Ok(()),
        }
    }

    /// Checks something in a scope of its own for variables, `using` and the context.
    #[inline]
    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let (context, variables) = (self.context, self.variables.open());
        let lengths = (self.scopes.len(), self.usings.len(), self.applied.len());
        self.context.depth += 1;
        let checked = check(self);
        self.context = context;
        self.variables.close(variables);
        self.scopes.truncate(lengths.0);
        if self.usings.len() > lengths.1 {
            self.usings.truncate(lengths.1);
            self.recent = Recent::default();
        }
        self.applied.truncate(lengths.2);
        checked
    }

    fn block(&mut self, body: List<tree::Stmt>) -> Outcome<()> {
        let tree = self.tree;
        self.scoped(|checker| checker.statements(&tree[body]))
    }

    fn statement(&mut self, stmt: &tree::Stmt) -> Outcome<()> {
        let (tree, span) = (self.tree, stmt.span);
        if !matches!(
            stmt.kind,
            StmtKind::Entity(_)
                | StmtKind::Template(_)
                | StmtKind::Function(_)
                | StmtKind::Annotation { .. }
                | StmtKind::Equals { .. }
        ) {
            self.refuse_annotations()?;
        }
        self.live = false;
        match stmt.kind {
            StmtKind::Entity(entity) => self.entity(&tree[entity], span).map(drop),
            StmtKind::Component { id, value, auto_override } => {
                self.component(id, value, auto_override, span)
            }
            StmtKind::Equals { left, value } => self.equals(left, value, span),
            StmtKind::Annotation { name, text } => self.annotation(name, text, span),
            StmtKind::PairScope(pair, body) => self.pair_scope(pair, body),
            StmtKind::With(items, body) => self.with(&tree[items], body),
            StmtKind::Variable(variable) => self.variable(&tree[variable], span),
            StmtKind::If(branches) => self.if_chain(&tree[branches], span),
            StmtKind::For(node) => self.for_loop(&tree[node], span),
            StmtKind::Continue => self.continue_loop(span),
            StmtKind::Module(path) => self.module(path, span),
            StmtKind::Using { path, children } => self.using(path, children),
            StmtKind::Template(template) => self.template(&tree[template], span),
            StmtKind::Function(function) => self.function(&tree[function], span),
            StmtKind::Async(body) => self.task(body, span),
            StmtKind::Include(_) => fail(span, "`include` can only stand at the top level"),
            StmtKind::Await(_) | StmtKind::While(..) | StmtKind::Try(..) => {
                fail(span, "this statement can only stand in an `async` block")
            }
        }
    }

    fn annotation(&mut self, name: Span, text: Span, span: Span) -> Outcome<()> {
        let doc = Doc::ALL.iter().copied().find(|doc| doc.annotation() == &self.tree[name]);
        let field = match (&self.tree[name], &self.tree[text]) {
            _ if doc.is_some() => doc,
            ("tree", "Parent" | "ChildOf") => None,
            ("tree", _) => return fail(span, "`@tree` takes `Parent` or `ChildOf`"),
            (other, _) => {
                let known = "name, brief, detail, link, color, uuid and tree";
                return fail(name, format!("unknown annotation `@{other}` (there are {known})"));
            }
        };
        self.annotations.push(Annotation { span, doc: field.map(|field| (field, text)) });
        Ok(())
    }

    /// Appends a statement, which is live if an input was read for it.
    #[inline(always)]
    fn emit(&mut self, op: Op, span: Span) -> u32 {
        let index = self.body.stmts.len() as u32;
        let live = std::mem::take(&mut self.live);
        self.body.has_inputs |= live;
        self.body.stmts.push(Stmt { op, span, end: index + 1, live, contested: false });
        index
    }

    /// Makes the statements since this one its block.
    fn close(&mut self, index: u32) {
        self.body.stmts[index as usize].end = self.body.stmts.len() as u32;
    }

    fn level(&self) -> u32 {
        self.body.levels.len() as u32 - 1
    }

    fn new_slot(&mut self, level: u32) -> Place {
        let slots = &mut self.body.levels[level as usize];
        *slots += 1;
        Place { level, slot: *slots - 1 }
    }

    /// Checks a template's or function's body, and gives its code and what it captured.
    fn nested_body<T>(
        &mut self,
        span: Span,
        check: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<(T, Code, Body)> {
        self.outer.push(std::mem::replace(&mut self.body, Body::new()));
        let checked = self.scoped(|checker| {
            checker.context = Context { applied_from: checker.applied.len(), ..Context::default() };
            check(checker)
        })?;
        let code = Code { span, ..self.take_code() };
        let around = self.outer.pop().unwrap_or_default();
        let body = std::mem::replace(&mut self.body, around);
        self.live = body.captures_input;
        Ok((checked, code, body))
    }

    fn at_top(&self) -> bool {
        self.outer.is_empty() && self.context.depth == 0
    }

    fn module(&mut self, path: Span, span: Span) -> Outcome<()> {
        if !self.at_top() {
            return fail(span, "`module` can only stand at the top level");
        }
        self.scopes.clear();
        let mut scope = ROOT;
        for part in names::parts(self.tree, path) {
            scope = self.declare_part(scope, part)?;
            self.mark_definition(scope);
            let module = self.reference(scope, path)?;
            self.emit(Op::Module(module), span);
            self.scopes.push(scope);
        }
        self.context.scope = scope;
        Ok(())
    }
}

impl Body {
    fn new() -> Self {
        Self { levels: vec![0], ..Self::default() }
    }
}
