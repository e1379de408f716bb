//! The tree of a script.
//!
//! Nodes live in arenas and refer to each other by [`Node`] and [`List`], which index the
//! [`Tree`]. A name is just its [`Span`], and `tree[span]` is its text. Chains of operators and of
//! `else if` are flat, so no walk of a tree recurses deeper than [`MAX_DEPTH`](crate::MAX_DEPTH).

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::Index;
use std::sync::Arc;

use crate::Span;

/// One node of a [`Tree`].
pub struct Node<T>(NonZeroU32, PhantomData<fn() -> T>);

/// Consecutive nodes of a [`Tree`].
pub struct List<T> {
    start: u32,
    len: u32,
    nodes: PhantomData<fn() -> T>,
}

impl<T> List<T> {
    /// The list without nodes.
    pub const EMPTY: Self = Self { start: 0, len: 0, nodes: PhantomData };
}

macro_rules! handles {
    ($($handle:ident),*) => {$(
        impl<T> Copy for $handle<T> {}

        impl<T> Clone for $handle<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> fmt::Debug for $handle<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(stringify!($handle))
            }
        }
    )*};
}
handles!(Node, List);

/// The nodes of one type. Those of unfinished lists wait apart, since lists nest.
pub(crate) struct Arena<T> {
    nodes: Vec<T>,
    pub(crate) waiting: Vec<T>,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { nodes: Vec::new(), waiting: Vec::new() }
    }
}

impl<T: Copy> Arena<T> {
    /// Makes room for one node in so many bytes of source, since growing means copying them all.
    pub(crate) fn expect(&mut self, source: &str, bytes_each: usize) {
        self.nodes.reserve((source.len() / bytes_each).min(1 << 22));
    }

    #[inline]
    pub(crate) fn add(&mut self, node: T) -> Node<T> {
        let index = NonZeroU32::MIN.saturating_add(self.nodes.len() as u32);
        self.nodes.push(node);
        Node(index, PhantomData)
    }

    pub(crate) fn list(&mut self, nodes: &[T]) -> List<T> {
        let mark = self.waiting.len();
        self.waiting.extend_from_slice(nodes);
        self.finish(mark)
    }

    /// Makes a list of the waiting nodes from `mark` on.
    #[inline]
    pub(crate) fn finish(&mut self, mark: usize) -> List<T> {
        let (start, len) = (self.nodes.len() as u32, (self.waiting.len() - mark) as u32);
        self.nodes.extend_from_slice(&self.waiting[mark..]);
        self.waiting.truncate(mark);
        List { start, len, nodes: PhantomData }
    }
}

macro_rules! arenas {
    ($($field:ident: $node:ty),*) => {
        /// A parsed script or expression, with its source.
        #[derive(Default)]
        pub struct Tree {
            pub(crate) source: Arc<str>,
            pub(crate) root: Option<List<Stmt>>,
            /// The text of all strings, with their escapes resolved.
            pub(crate) strings: String,
            $(pub(crate) $field: Arena<$node>,)*
        }

        $(impl Index<Node<$node>> for Tree {
            type Output = $node;

            #[inline]
            fn index(&self, node: Node<$node>) -> &$node {
                &self.$field.nodes[node.0.get() as usize - 1]
            }
        }

        impl Index<List<$node>> for Tree {
            type Output = [$node];

            #[inline]
            fn index(&self, list: List<$node>) -> &[$node] {
                &self.$field.nodes[list.start as usize..][..list.len as usize]
            }
        })*
    };
}
arenas!(stmts: Stmt, exprs: Expr, items: Item, operands: Operand, parts: Part, formats: Format,
    names: Span, entities: Entity, variables: Variable, withs: With, branches: Branch,
    loops: For, templates: Template, functions: Function, params: Param, catches: Catch);

impl Tree {
    /// The text that was parsed.
    pub fn source(&self) -> &Arc<str> {
        &self.source
    }

    /// How many statements it has, at any depth.
    pub fn statement_count(&self) -> usize {
        self.stmts.nodes.len()
    }

    /// How many of them are entity statements.
    pub fn entity_count(&self) -> usize {
        self.entities.nodes.len()
    }

    /// The statements at the top of the script.
    pub fn root(&self) -> &[Stmt] {
        &self[self.root.unwrap_or(List::EMPTY)]
    }
}

impl Index<Span> for Tree {
    type Output = str;

    #[inline]
    fn index(&self, span: Span) -> &str {
        &self.source[span.range()]
    }
}

impl Index<Text> for Tree {
    type Output = str;

    #[inline]
    fn index(&self, text: Text) -> &str {
        &self.strings[text.0.range()]
    }
}

/// A statement.
#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    /// From its first token to its last.
    pub span: Span,
    /// What it says.
    pub kind: StmtKind,
}

/// The forms of statement. An *id* is a name, string, pair or `name[index]` expression.
#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    /// `module port.cranes`
    Module(Span),
    /// `include parts/hull`
    Include(Span),
    /// `using port`, or `using port.*`
    Using {
        /// The path, without `.*`.
        path: Span,
        /// Whether `.*` follows.
        children: bool,
    },
    /// `@brief Some text`
    Annotation {
        /// The name after `@`.
        name: Span,
        /// The rest of the line, trimmed.
        text: Span,
    },
    /// `Boat tug : Base(1, 2) { ... }`, and its shorter forms.
    Entity(Node<Entity>),
    /// `Docked`, or `Size: {1, 2}`
    Component {
        /// The id to add or set.
        id: Node<Expr>,
        /// The whole value.
        value: Option<Node<Expr>>,
        /// Whether `auto_override |` comes first.
        auto_override: bool,
    },
    /// `a = b`, whose meaning depends on its place and on what `a` names.
    Equals {
        /// The id, variable, member or entity.
        left: Node<Expr>,
        /// The right side. `1, 2` is given as the initializer `{1, 2}`.
        value: Node<Expr>,
    },
    /// `(MooredAt, quay) { ... }`
    PairScope(Node<Expr>, List<Stmt>),
    /// `with Docked, Fuel(5) { ... }`
    With(List<With>, List<Stmt>),
    /// `const`, `prop`, `mut` and `export`
    Variable(Node<Variable>),
    /// An `if` with each `else if` and its `else`.
    If(List<Branch>),
    /// `for i in 0..3 { ... }`
    For(Node<For>),
    /// `continue`
    Continue,
    /// `template Pier { ... }`
    Template(Node<Template>),
    /// `fn twice(n: i32) -> i32 { n * 2 }`
    Function(Node<Function>),
    /// `async { ... }`
    Async(List<Stmt>),
    /// `await f(x)`; the node is an [`ExprKind::Await`].
    Await(Node<Expr>),
    /// `while open { ... }`
    While(Node<Expr>, List<Stmt>),
    /// `try { ... } catch { ... }`
    Try(List<Stmt>, List<Catch>),
}

/// The statement that declares or opens an entity.
#[derive(Clone, Copy, Debug)]
pub struct Entity {
    /// The name before its own.
    pub kind: Option<Node<Expr>>,
    /// A name or a string. `_` is kept as written.
    pub label: Option<Node<Expr>>,
    /// The names after `:`.
    pub bases: List<Span>,
    /// The kind's value in parentheses, as an initializer.
    pub arguments: Option<Node<Expr>>,
    /// The statements of its block.
    pub body: List<Stmt>,
    /// How it is written.
    pub form: EntityForm,
}

/// How an [`Entity`] statement ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntityForm {
    /// With a block, whose `}` is the statement's last byte.
    Block,
    /// Without a block: `Boat tug`.
    Bare,
    /// As a lone name in a list: `a, b, c`.
    Listed,
    /// With one assignment, which is its body: `tug = Size: {1, 2}`.
    Assigned,
}

/// One item of a `with`.
#[derive(Clone, Copy, Debug)]
pub struct With {
    /// The id.
    pub id: Node<Expr>,
    /// Its value in parentheses, as an initializer.
    pub arguments: Option<Node<Expr>>,
}

/// The declaration of a variable.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// Its keywords.
    pub kind: VariableKind,
    /// Its name.
    pub name: Span,
    /// Its stated type.
    pub ty: Option<TypeName>,
    /// Its value. Only a prop can lack one.
    pub value: Option<Node<Expr>>,
}

/// The keywords that declare a [`Variable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    /// `const`
    Const,
    /// `prop`
    Prop,
    /// `mut`
    Mut,
    /// `export const`
    ExportConst,
    /// `export mut`
    ExportMut,
}

/// The stated type of a [`Variable`].
#[derive(Clone, Copy, Debug)]
pub enum TypeName {
    /// `Size`. In a prop without a value this may turn out to name the default instead.
    Plain(Span),
    /// `template Roof`
    Template(Span),
    /// `template Roof[]`
    Templates(Span),
}

/// One branch of an `if`.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    /// None for the final `else`.
    pub condition: Option<Node<Expr>>,
    /// Its block.
    pub body: List<Stmt>,
}

/// A `for` loop.
#[derive(Clone, Copy, Debug)]
pub struct For {
    /// One to three names.
    pub variables: List<Span>,
    /// A collection or an [`ExprKind::Range`].
    pub over: Node<Expr>,
    /// Its block.
    pub body: List<Stmt>,
}

/// The definition of a template.
#[derive(Clone, Copy, Debug)]
pub struct Template {
    /// None if the enclosing entity is the template.
    pub name: Option<Span>,
    /// The template or struct that it derives from.
    pub base: Option<Span>,
    /// The template after `parent`.
    pub parent: Option<Span>,
    /// Its block.
    pub body: List<Stmt>,
}

/// The definition of a function.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    /// Its name.
    pub name: Span,
    /// Its parameters.
    pub params: List<Param>,
    /// The type after `->`.
    pub returns: Span,
    /// The `const` statements before the result.
    pub body: List<Stmt>,
    /// The last expression.
    pub result: Node<Expr>,
}

/// A parameter of a [`Function`].
#[derive(Clone, Copy, Debug)]
pub struct Param {
    /// Its name.
    pub name: Span,
    /// Its type.
    pub ty: Span,
}

/// A `catch` clause.
#[derive(Clone, Copy, Debug)]
pub struct Catch {
    /// The error entity that it handles; none for all.
    pub error: Option<Span>,
    /// Its block.
    pub body: List<Stmt>,
}

/// An expression.
#[derive(Clone, Copy, Debug)]
pub struct Expr {
    /// From its first token to its last.
    pub span: Span,
    /// What it says.
    pub kind: ExprKind,
}

/// The forms of expression.
#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// `42`, `0x2A` or `0b101`
    Integer(u64),
    /// `1.5` or `2e3`
    Float(f64),
    /// `'x'`
    Char(char),
    /// A string, in its parts.
    String(List<Part>),
    /// A name or path, which is the text of the span. It may be `$`, `$x`, `#12`, `_` or `true`.
    Name,
    /// `(a)`
    Group(Node<Expr>),
    /// `(Tows, barge)`, which stands only where an id does.
    Pair(Node<Expr>, Node<Expr>),
    /// `!a`
    Not(Node<Expr>),
    /// `-a`
    Negate(Node<Expr>),
    /// `a * b + c`: the operands are applied from left to right.
    Chain(Node<Expr>, List<Operand>),
    /// `f().a.b`: the span is the path after the first dot.
    Member(Node<Expr>, Span),
    /// `f(a)`: the callee is a name or a member.
    Call(Node<Expr>, List<Item>),
    /// `a[i]`
    Index(Node<Expr>, Node<Expr>),
    /// `e?[Docked]`
    Has(Node<Expr>, Node<Expr>),
    /// `{1, h: 2}`
    Initializer(List<Item>),
    /// `[1, 2]` or `[1: "rope"]`
    Collection(List<Item>),
    /// `[a..b]`, or `a..b` in a `for`
    Range(Node<Expr>, Node<Expr>),
    /// `match a { 1: 2; _: 3 }`: every item has a key.
    Match(Node<Expr>, List<Item>),
    /// `new buoy {}`
    New(Node<Entity>),
    /// `await f(x)`, which stands only as a statement or as its whole value.
    Await(Node<Expr>),
}

/// An item between brackets, or a case of a `match`.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    /// What comes before the colon.
    pub key: Option<Node<Expr>>,
    /// The operator of `w += 1` or `w *= 2`.
    pub update: Option<Operator>,
    /// The value.
    pub value: Node<Expr>,
}

/// An operator with its right side.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    /// The operator.
    pub operator: Operator,
    /// Where the operator is.
    pub span: Span,
    /// Its right side.
    pub value: Node<Expr>,
}

macro_rules! operators {
    ($($name:ident $text:literal $binding:literal,)*) => {
        /// A binary operator.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Operator {
            $(#[doc = concat!("`", $text, "`")] $name,)*
        }

        impl Operator {
            /// How it is written.
            pub fn symbol(self) -> &'static str {
                match self { $(Self::$name => $text,)* }
            }

            /// Higher binds tighter.
            pub(crate) fn binding(self) -> u8 {
                match self { $(Self::$name => $binding,)* }
            }
        }
    };
}
operators! {
    Multiply "*" 9, Divide "/" 9, Remainder "%" 9, Add "+" 8, Subtract "-" 8,
    ShiftLeft "<<" 7, ShiftRight ">>" 7, Less "<" 6, AtMost "<=" 6, Greater ">" 6, AtLeast ">=" 6,
    Equal "==" 5, Unequal "!=" 5, BitAnd "&" 4, BitOr "|" 3, And "&&" 2, Or "||" 1,
}

/// Literal text of a string, with its escapes resolved. It indexes the [`Tree`].
#[derive(Clone, Copy, Debug)]
pub struct Text(pub(crate) Span);

/// A part of a string.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    /// Literal text.
    Text(Text),
    /// `$name`, `{expr}` or `{expr:format}`
    Value(Node<Expr>, Option<Node<Format>>),
}

/// How a number is written into a string.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// All but the width and precision.
    pub style: Style,
    /// The least number of characters.
    pub width: Option<Node<Expr>>,
    /// The number of decimals.
    pub precision: Option<Node<Expr>>,
}

/// The flags of a [`Format`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    /// What pads the number to its width.
    pub fill: char,
    /// Where the number goes in its width.
    pub align: fmt::Alignment,
    /// `+`: positive numbers have a sign too.
    pub sign: bool,
    /// `0`: zeroes after the sign do the padding.
    pub zeroes: bool,
    /// `e` or `E`, for scientific notation.
    pub exponent: Option<char>,
}
