//! The checked program: what the checker makes of a tree, and what runs.
//!
//! Names are gone. Entities are handles or slots, members are positions, and `with` blocks, kinds
//! and pair scopes have become the plain statements that they stand for.

pub(crate) mod function;

use std::hash::Hasher;
use std::sync::{Arc, OnceLock};

use motes_core::{Entity, Type, Value};
use motes_reflect::doc::Doc;
use motes_syntax::Span;
use motes_syntax::tree::{Operator, Style};

use self::function::Function;
use crate::Source;
use crate::types::Number;
use crate::val::Val;

/// A slot of a frame. A body's own frame has level 0, and each loop around a statement adds one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) level: u32,
    pub(crate) slot: u32,
}

/// In a template's body, the slot of the instance.
pub(crate) const THIS: Place = Place { level: 0, slot: 0 };

/// The statements of a script, template or function.
pub(crate) struct Code {
    pub(crate) source: Source,
    /// In source order, each followed by those of its block.
    pub(crate) stmts: Vec<Stmt>,
    pub(crate) constants: Vec<Value>,
    /// The size of the frame at level 0.
    pub(crate) slots: u32,
    pub(crate) tasks: Vec<TaskCode>,
    /// Its part of the source.
    pub(crate) span: Span,
    pub(crate) fingerprint: OnceLock<u64>,
}

impl Code {
    /// The same in every process for code whose records fit each other. Layout doesn't count.
    pub(crate) fn fingerprint(&self) -> u64 {
        *self.fingerprint.get_or_init(|| {
            let mut hasher = twox_hash::XxHash3_64::new();
            let text = self.source.code()[self.span.range()].trim_start_matches('\u{feff}');
            text.split_ascii_whitespace().for_each(|word| hasher.write(word.as_bytes()));
            let stmts = self.stmts.iter().map(|stmt| stmt.end << 1 | u32::from(stmt.live));
            stmts.chain([self.slots]).for_each(|shape| hasher.write(&shape.to_le_bytes()));
            hasher.finish()
        })
    }
}

pub(crate) struct Stmt {
    pub(crate) op: Op,
    pub(crate) span: Span,
    /// The index after the last statement of its block.
    pub(crate) end: u32,
    /// It reads an input, so each of its runs is recorded and can be repeated alone.
    pub(crate) live: bool,
    /// Other statements write the same component, and one of them can run again.
    pub(crate) contested: bool,
}

pub(crate) enum Op {
    /// Finds or creates an entity, then runs its block.
    Declare {
        slot: Place,
        parent: Ref,
        name: Name,
        definition: bool,
        /// It is a statement of the source that stands for this one entity.
        is_written: bool,
    },
    Add(Target),
    Set(Box<(Target, Expr, Type)>),
    /// Sets a component of the entity in the slot to one of [`Code::constants`].
    Put(Place, Ref, u32),
    Patch(Box<(Target, Patch)>),
    /// Instantiates the template that a prop refers to.
    Instantiate(Ref, Box<Instantiate>),
    /// Tags an entity as a module, which no script owns.
    Module(Ref),
    Doc(Ref, Doc, Span),
    Let(Place, Box<Expr>),
    Export(Ref, Box<Expr>, Type, Mutability),
    Block,
    /// Its block holds the branches.
    If,
    Branch(Option<Box<Expr>>),
    For(Box<Loop>),
    Continue,
    DefineType(Ref, Type),
    DefineFunction(Ref, Arc<FunctionCode>, Box<[Expr]>),
    DefineTemplate(Ref, Box<TemplateDefinition>),
    StartTask(u32),
    /// Holds the statement of a `new`, which runs only when its expression does.
    Deferred,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mutability {
    Const,
    Mut,
}

pub(crate) enum Name {
    Anonymous,
    /// The text of this span.
    Written(Span),
    Computed(Box<Expr>),
    /// A computed name, which is created only if none of these scopes has it.
    Sought(Box<(Expr, Box<[Ref]>)>),
}

/// An expression that gives an entity, with its common forms kept small.
#[derive(Clone)]
pub(crate) enum Ref {
    Known(Entity),
    Slot(Place),
    Computed(Box<Expr>),
}

#[derive(Clone)]
pub(crate) struct IdRef {
    /// Alone, it may also give a whole id.
    pub(crate) first: Ref,
    pub(crate) second: Option<Ref>,
}

/// A component of an entity.
#[derive(Clone)]
pub(crate) struct Target {
    /// None for a singleton.
    pub(crate) entity: Option<Place>,
    pub(crate) id: IdRef,
    pub(crate) auto_override: bool,
}

pub(crate) struct Patch {
    pub(crate) ty: Type,
    pub(crate) fill: Fill,
    /// An absent component starts from its default instead of being an error.
    pub(crate) from_default: bool,
}

pub(crate) struct Instantiate {
    pub(crate) reference: Expr,
    pub(crate) interface: Type,
    pub(crate) fill: Option<Fill>,
}

pub(crate) struct Loop {
    pub(crate) over: Sequence,
    /// Which parts of a round go in the first slots of its frame.
    pub(crate) parts: &'static [RoundPart],
    pub(crate) slots: u32,
}

pub(crate) enum Sequence {
    Range(Expr, Expr),
    Collection(Expr),
}

#[derive(Clone, Copy)]
pub(crate) enum RoundPart {
    Key,
    Index,
    Value,
}

#[derive(Clone)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) span: Span,
}

#[derive(Clone)]
pub(crate) enum ExprKind {
    Const(Val),
    Var(Place),
    /// A variable that can change, and so is an input.
    LiveVar(Place),
    /// A value that a template or function took along from where it was defined.
    Captured(u32),
    Exported(Ref, Type, Mutability),
    /// An entity that only the run can find: the first of these scopes that has the name.
    Lookup(Box<Expr>, Box<[Ref]>),
    /// The parent of the instance, which must be an instance of this template.
    Parent(Ref),
    Pair(Box<IdRef>),
    Has(Ref, Box<IdRef>),
    Access(Box<Access>),
    /// From the first type to the second.
    Convert(Box<Expr>, Type, Type),
    Not(Box<Expr>),
    Negate(Box<Expr>, Number),
    Chain(Box<Expr>, Vec<Step>),
    Build(Type, Box<Fill>),
    Range(Box<[Expr; 2]>, Type),
    Interpolate(Box<[Piece]>),
    Match(Box<Match>),
    Call(Box<Call>),
    /// Runs the block of the [`Op::Deferred`] at this index, which fills the slot.
    New(u32, Place),
    /// A value of a prop that refers to a template.
    Reference(Box<Reference>),
}

/// A part of a value, reached without copying what lies on the way.
#[derive(Clone)]
pub(crate) struct Access {
    pub(crate) root: Root,
    pub(crate) path: Vec<Part>,
}

#[derive(Clone)]
pub(crate) enum Root {
    Value(Expr),
    Component(Ref, IdRef, Type),
}

#[derive(Clone)]
pub(crate) enum Part {
    Member(usize),
    Element(Expr),
    Entry(Expr, Type),
    Count,
}

#[derive(Clone)]
pub(crate) struct Step {
    pub(crate) operator: Operator,
    pub(crate) operands: Operands,
    pub(crate) right: Expr,
    pub(crate) span: Span,
}

/// How the two sides of an operator are taken.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Operands {
    Numbers(Number),
    /// A struct on the left, member by member.
    Members(Number),
    Truths,
    Strings,
    Handles,
}

/// Writes into an existing value, leaving the rest as it is.
#[derive(Clone)]
pub(crate) enum Fill {
    Value(Expr),
    Members(Vec<(usize, Fill)>),
    /// Members of the same struct, each from a member of this value.
    Spread(Expr, Vec<(usize, usize)>),
    /// `w += 1`
    Update(Step),
    Elements(Vec<Fill>),
    Entries(Vec<(Expr, Fill)>),
    /// The members of this variant; or else an option's content, or what stands for an opaque value.
    Within(Option<usize>, Box<Fill>),
}

#[derive(Clone)]
pub(crate) enum Piece {
    Text(Box<str>),
    Value(Expr, Type),
    Number(Expr, Box<Format>),
}

#[derive(Clone)]
pub(crate) struct Format {
    pub(crate) style: Style,
    pub(crate) width: Option<Expr>,
    pub(crate) precision: Option<Expr>,
}

#[derive(Clone)]
pub(crate) struct Match {
    pub(crate) input: Expr,
    /// Each comparison with the input, and its value.
    pub(crate) cases: Vec<(Step, Expr)>,
    pub(crate) otherwise: Option<Expr>,
}

#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) callee: Callee,
    /// Each with the type that the callee was found to take.
    pub(crate) arguments: Vec<(Expr, Type)>,
    pub(crate) result: Option<Type>,
}

#[derive(Clone)]
pub(crate) enum Callee {
    Direct(Function),
    /// Whichever function the entity holds when the call runs.
    Entity(Ref),
    /// The function that is running.
    Itself,
}

#[derive(Clone)]
pub(crate) struct Reference {
    pub(crate) template: Ref,
    pub(crate) arguments: Option<Expr>,
    pub(crate) ty: Type,
}

pub(crate) struct FunctionCode {
    pub(crate) params: Vec<(String, Type)>,
    pub(crate) returns: Type,
    pub(crate) code: Code,
    pub(crate) result: Expr,
    /// A call reads inputs.
    pub(crate) live: bool,
    /// A call depends on its arguments alone, so the checker may make it.
    pub(crate) is_pure: bool,
}

pub(crate) struct TemplateDefinition {
    pub(crate) code: Arc<TemplateCode>,
    pub(crate) captures: Box<[Expr]>,
    pub(crate) base: Option<Ref>,
    pub(crate) muts: Option<Ref>,
}

pub(crate) struct TemplateCode {
    pub(crate) shape: TemplateShape,
    pub(crate) code: Code,
    /// The slot of each prop, those of the base first.
    pub(crate) props: Vec<Place>,
    pub(crate) muts: Vec<Place>,
    /// The first values of its own muts, which are the last of `muts`.
    pub(crate) initial: Vec<Initial>,
}

pub(crate) struct Initial {
    /// The statements that give the constants it may read.
    pub(crate) constants: Vec<u32>,
    pub(crate) value: Expr,
}

/// What a template looks like from outside.
#[derive(Clone)]
pub(crate) struct TemplateShape {
    pub(crate) props: Type,
    pub(crate) muts: Option<Type>,
    /// The path of the template that an instance's parent must have.
    pub(crate) parent: Option<String>,
    /// The props' defaults, if the component is a Rust struct and so has others of its own.
    pub(crate) defaults: Vec<(usize, Val)>,
}

/// An `async` block as jumps, so that a task is only a position and a frame.
pub(crate) struct TaskCode {
    pub(crate) ops: Vec<TaskOp>,
    pub(crate) span: Span,
    pub(crate) slots: u32,
}

pub(crate) enum TaskOp {
    Let(Place, Expr),
    Assign(Assignee, Expr),
    Await {
        call: Call,
        span: Span,
        result: Option<Place>,
        handlers: Vec<Handler>,
    },
    Jump(usize),
    Unless(Expr, usize),
    /// Stores what a loop goes over in the three slots from this one.
    Begin(Place, Sequence),
    /// Takes the loop's next round, or jumps to `exit`.
    Next {
        state: Place,
        parts: &'static [RoundPart],
        variables: Place,
        exit: usize,
    },
}

#[derive(Clone)]
pub(crate) struct Handler {
    pub(crate) error: Option<Ref>,
    pub(crate) start: usize,
}

#[derive(Clone)]
pub(crate) enum Assignee {
    Exported(Ref),
    /// A member of the `mut` component of an instance.
    Mut {
        instance: Place,
        component: Ref,
        member: usize,
    },
}

impl Expr {
    pub(crate) fn text(text: &str, span: Span) -> Self {
        Self { kind: ExprKind::Const(Val::text(text)), span }
    }

    pub(crate) fn constant(&self) -> Option<&Val> {
        match &self.kind {
            ExprKind::Const(value) => Some(value),
            _ => None,
        }
    }
}

impl From<Expr> for Ref {
    fn from(expr: Expr) -> Self {
        match expr.kind {
            ExprKind::Const(Val::Entity(entity)) => Self::Known(entity),
            ExprKind::Var(place) => Self::Slot(place),
            _ => Self::Computed(Box::new(expr)),
        }
    }
}

impl Ref {
    pub(crate) fn into_expr(self, span: Span) -> Expr {
        match self {
            Self::Known(entity) => Expr { kind: ExprKind::Const(Val::Entity(entity)), span },
            Self::Slot(place) => Expr { kind: ExprKind::Var(place), span },
            Self::Computed(expr) => *expr,
        }
    }
}

impl Fill {
    pub(crate) fn is_constant(&self) -> bool {
        match self {
            Self::Value(value) | Self::Spread(value, _) => value.constant().is_some(),
            Self::Members(members) => members.iter().all(|(_, fill)| fill.is_constant()),
            Self::Within(_, fill) => fill.is_constant(),
            Self::Update(step) => step.right.constant().is_some(),
            Self::Elements(elements) => elements.iter().all(Self::is_constant),
            Self::Entries(entries) => {
                entries.iter().all(|(key, fill)| key.constant().is_some() && fill.is_constant())
            }
        }
    }

    /// Whether it reads the value that it writes into.
    pub(crate) fn updates(&self) -> bool {
        match self {
            Self::Members(members) => members.iter().any(|(_, fill)| fill.updates()),
            Self::Within(_, fill) => fill.updates(),
            other => matches!(other, Self::Update(_)),
        }
    }
}
