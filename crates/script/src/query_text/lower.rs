//! From a query's syntax to the core's terms. The core checks whatever needs no text.

use crate::fault::suggestion;
use motes_core::builtin::{self, ANY, CHILD_OF, WILDCARD};
use motes_core::{Entity, Error, ErrorKind, Operand, Result, Term, Type, World, path, var};
use motes_reflect::lookup_in;
use motes_reflect::meta::MemberInfo;
use motes_syntax::query::{
    self, Access, Comparison, Element, Item, Operator, Ref, RefKind, Source, Test,
};
use motes_syntax::{Span, printable, split_path, unescape_name};

/// How many simulated entities, and how many local ones, are weighed as the name that was meant.
const MAX_SUGGESTIONS: usize = 10_000;

/// What the text decides about how one field is shown.
#[derive(Clone, Default)]
pub(super) struct Shape {
    /// Which of a match's fields it is. Braces, and what a negated scope holds, have none.
    pub(super) slot: Option<usize>,
    pub(super) can_be_unset: bool,
    /// It holds without matching anything, and yet counts as set.
    pub(super) is_always_set: bool,
    pub(super) shows_id: bool,
    pub(super) shows_source: bool,
    /// The type of its values, if the text tells.
    pub(super) ty: Option<Type>,
    /// It is marked `[none]`.
    pub(super) is_muted: bool,
}

/// A query's text, as written and as the core takes it.
#[derive(Default)]
pub(super) struct Lowered {
    pub(super) items: Vec<Item>,
    pub(super) terms: Vec<Term>,
    /// One for each field.
    pub(super) shapes: Vec<Shape>,
}

pub(super) struct Lowering<'a> {
    pub(super) world: &'a World,
    pub(super) scope: Entity,
    pub(super) text: &'a str,
}

/// A half of an id, and the entity that it names if it is neither a variable nor a wildcard.
pub(super) type Half = (Operand, Option<Entity>);

impl Lowering<'_> {
    pub(super) fn query(&self) -> Result<Lowered> {
        let items =
            query::parse(self.text).or_else(|error| self.refuse(error.span, &error.message))?;
        let mut lowered = Lowered::default();
        items.iter().try_for_each(|item| self.item(item, &mut lowered))?;
        Ok(Lowered { items, ..lowered })
    }

    fn place(&self, span: Span) -> String {
        let at = span.position(self.text);
        let line = if at.line > 1 { format!("line {}, ", at.line) } else { String::new() };
        format!("{line}column {} of the query", at.column)
    }

    fn error(&self, span: Span, kind: ErrorKind, message: &str) -> Error {
        Error::new(kind, format!("{}: {}", self.place(span), printable(message)))
    }

    fn refuse<T>(&self, span: Span, message: &str) -> Result<T> {
        Err(self.error(span, ErrorKind::Invalid, message))
    }

    fn item(&self, item: &Item, into: &mut Lowered) -> Result<()> {
        let label = self.place(start_of(item));
        let (term, shape) = match item {
            Item::Term(written) => self.term(written)?,
            Item::Or(terms) => {
                let terms = terms.iter().map(|term| self.term(term));
                let terms = terms.collect::<Result<Vec<_>>>()?.into_iter();
                let (chain, shape) = terms.reduce(either).expect("a chain has terms");
                (chain.labelled(&label), shape)
            }
            Item::Scope(items) => {
                let brace = Shape { is_always_set: true, ..Shape::default() };
                into.shapes.push(brace.clone());
                items.iter().try_for_each(|item| self.item(item, into))?;
                into.shapes.push(brace);
                return Ok(());
            }
            Item::Not(items) => {
                let mut inner = Lowered::default();
                items.iter().try_for_each(|item| self.item(item, &mut inner))?;
                into.terms.push(Term::none_of(inner.terms).labelled(&label));
                let unset = Shape { can_be_unset: true, ..Shape::default() };
                into.shapes.extend(std::iter::repeat_n(unset, inner.shapes.len() + 2));
                return Ok(());
            }
        };
        into.shapes.push(Shape { slot: Some(into.terms.len()), ..shape });
        into.terms.push(term);
        Ok(())
    }

    fn term(&self, written: &query::Term) -> Result<(Term, Shape)> {
        let (term, mut shape) = match (&written.test, written.operator) {
            (Test::Compare { left, comparison, right }, _) => {
                self.compare(left, *comparison, right)?
            }
            (
                Test::Has { first, source, second },
                Operator::And | Operator::Not | Operator::Optional,
            ) => self.has(written, first, source, second.as_ref())?,
            (Test::Has { first, source, second }, _) => {
                let term = self.owns_from(written, &first.name, second.is_some())?;
                (self.with_source(term, source)?, Shape { shows_source: true, ..Shape::default() })
            }
        };
        shape.is_muted = written.access == Access::None;
        shape.ty = shape.ty.filter(|_| !shape.is_muted && written.operator != Operator::Not);
        if let Test::Has { source: Source { entity: Some(source), .. }, .. } = &written.test
            && matches!(&source.kind, RefKind::Variable(name) if name.starts_with('_'))
            && shape.ty.is_some()
        {
            return self.refuse(source.span, "a variable that starts with `_` can't give a value");
        }
        let term = if written.access == Access::Filter { term.filter() } else { term };
        Ok((term.labelled(&self.place(written.span)), shape))
    }

    fn compare(
        &self,
        left: &Ref,
        how: Comparison,
        right: &query::Operand,
    ) -> Result<(Term, Shape)> {
        let left = self.half(left, self.scope)?.0;
        let (term, is_negated) = match (how, right) {
            (Comparison::Contains, query::Operand::Text(text)) => match text.strip_prefix('!') {
                Some(text) => (Term::name_lacks(left, text), true),
                None => (Term::name_contains(left, text), false),
            },
            (_, query::Operand::Text(path)) => (Term::at_path(left, path), false),
            (_, query::Operand::Ref(right)) => {
                (Term::equal(left, self.half(right, self.scope)?.0), false)
            }
        };
        let differs = how == Comparison::Unequal;
        let shape = Shape { can_be_unset: is_negated || differs, ..Shape::default() };
        Ok((if differs { term.not() } else { term }, shape))
    }

    fn owns_from(&self, written: &query::Term, kit: &Ref, is_pair: bool) -> Result<Term> {
        let Some(kit) = self.half(kit, self.scope)?.1.filter(|_| !is_pair) else {
            return self.refuse(written.span, "`and|`, `or|` and `not|` take one named entity");
        };
        if !matches!(written.access, Access::Default | Access::None) {
            return self.refuse(written.span, "`and|`, `or|` and `not|` have no value to access");
        }
        Ok(match written.operator {
            Operator::AndFrom => Term::all_from(kit),
            Operator::OrFrom => Term::any_from(kit),
            _ => Term::none_from(kit),
        })
    }

    fn has(
        &self,
        written: &query::Term,
        first: &Element,
        source: &Source,
        second: Option<&Element>,
    ) -> Result<(Term, Shape)> {
        let (operand, named) = self.half(&first.name, self.scope)?;
        let asks_for_root = named == Some(CHILD_OF)
            && second.is_some_and(|target| target.name.kind == RefKind::Nothing);
        let target = match second {
            Some(_) if asks_for_root => Some((ANY.into(), Some(Entity::NULL))),
            Some(target) => Some(self.target(named, &target.name)?),
            None => None,
        };
        let has_no_source = source.entity.as_ref().is_some_and(|it| it.kind == RefKind::Nothing);
        let mut shape = Shape {
            can_be_unset: written.operator != Operator::And,
            is_always_set: has_no_source || (asks_for_root && written.operator == Operator::And),
            shows_id: named.is_none() || target.as_ref().is_some_and(|target| target.1.is_none()),
            shows_source: true,
            ty: named.and_then(|first| self.type_of(first, target.as_ref())),
            ..Shape::default()
        };
        let term = match (named.and_then(|first| self.member(first)), target) {
            (Some((component, member)), Some((target, _))) => {
                shape.ty = None;
                Term::member(component, member, target)
            }
            (_, Some((target, _))) => Term::pair(operand, target),
            (_, None) => Term::component(operand),
        };
        let term = match (written.operator, asks_for_root) {
            (Operator::Not, false) | (Operator::And, true) => term.not(),
            (Operator::Optional, true) => {
                return self.refuse(written.span, "`#0` can't be optional");
            }
            (Operator::Optional, false) => term.optional(),
            _ => term,
        };
        let term = if first.only_self { term.exact() } else { term };
        let term = if second.is_some_and(|it| it.only_self) { term.direct() } else { term };
        Ok((self.with_source(term, source)?, shape))
    }

    fn type_of(&self, first: Entity, target: Option<&Half>) -> Option<Type> {
        match target {
            Some((_, target)) => self.world.type_of((first, target.unwrap_or(WILDCARD))).cloned(),
            None => self.world.type_of(first).cloned(),
        }
    }

    /// The component and name of an entity that stands for a member.
    fn member(&self, entity: Entity) -> Option<(Entity, &str)> {
        self.world.get::<MemberInfo>(entity)?;
        self.world.parent(entity).zip(self.world.name(entity))
    }

    /// A name is first sought among the choices of the trait `OneOf`.
    pub(super) fn target(&self, relationship: Option<Entity>, name: &Ref) -> Result<Half> {
        let world = self.world;
        let choices = relationship.and_then(|it| {
            world.target(it, builtin::ONE_OF).or(world.owns(it, builtin::ONE_OF).then_some(it))
        });
        let choice = choices.and_then(|parent| self.half(name, parent).ok());
        match choice.filter(|(_, named)| named.is_some_and(|it| world.parent(it) == choices)) {
            Some(choice) => Ok(choice),
            None => self.half(name, self.scope),
        }
    }

    fn with_source(&self, term: Term, source: &Source) -> Result<Term> {
        let term = match &source.entity {
            None => term,
            Some(Ref { kind: RefKind::Nothing, .. }) => term.without_source(),
            Some(name) => term.source(self.half(name, self.scope)?.0),
        };
        let along = match &source.relationship {
            Some(name) if !source.up && !source.cascade => {
                return self.refuse(name.span, "a relationship to walk needs `up` or `cascade`");
            }
            Some(name) => match self.half(name, self.scope)?.1 {
                Some(relationship) => relationship,
                None => return self.refuse(name.span, "the relationship to walk must be named"),
            },
            None => CHILD_OF,
        };
        let term = if source.own { term.own() } else { term };
        Ok(match source {
            Source { descending: true, .. } => term.cascade_descending(along),
            Source { cascade: true, .. } => term.cascade(along),
            Source { up: true, .. } => term.up(along),
            _ => term,
        })
    }

    pub(super) fn half(&self, Ref { span, kind }: &Ref, scope: Entity) -> Result<Half> {
        match kind {
            RefKind::Name(name) => match lookup_in(self.world, scope, &core_path(name)) {
                Ok(entity) => Ok((entity.into(), Some(entity))),
                Err(error) => {
                    let message = format!("unknown name `{name}`{}", self.nearest(name, scope));
                    Err(self.error(*span, error.kind(), &message))
                }
            },
            RefKind::Variable(name) => Ok((var(name.clone()), None)),
            RefKind::Wildcard => Ok((WILDCARD.into(), None)),
            RefKind::Any => Ok((ANY.into(), None)),
            RefKind::Nothing => self.refuse(*span, "`#0` can only be a source, or a parent"),
        }
    }

    /// Suggests the path of an entity that has just that name, or else a path that is spelled nearly so.
    fn nearest(&self, wrong: &str, scope: Entity) -> String {
        let world = self.world;
        // A query is sent at each keystroke, so most have an unknown name.
        let tables = world.tables();
        let is_local = |entities: &[Entity]| entities.first().is_some_and(|it| it.is_local());
        let of = |local| tables.iter().filter(move |table| is_local(table.entities) == local);
        let entities = |local| of(local).flat_map(|table| table.entities).take(MAX_SUGGESTIONS);
        let weighed = || entities(false).chain(entities(true)).copied();
        let named = || weighed().filter(|&entity| world.name(entity).is_some());
        if let Some(entity) = named().find(|&entity| world.name(entity) == Some(wrong)) {
            return format!("; did you mean `{}`?", world.path(entity));
        }
        let is_in_reach = |entity| {
            let parent = world.parent(entity).unwrap_or_default();
            [Entity::NULL, builtin::CORE, scope].contains(&parent)
        };
        let spellings: Vec<_> = match wrong.contains('.') {
            true => named().map(|entity| world.path(entity)).collect(),
            false => (named().filter(|&entity| is_in_reach(entity)))
                .filter_map(|entity| world.name(entity).map(String::from))
                .collect(),
        };
        suggestion(wrong, spellings.iter().map(String::as_str))
    }
}

fn either((a, of_a): (Term, Shape), (b, of_b): (Term, Shape)) -> (Term, Shape) {
    let ty = of_a.ty.filter(|ty| Some(ty) == of_b.ty.as_ref());
    let has_id = of_a.shows_source && of_b.shows_source;
    (a.or(b), Shape { ty, shows_id: has_id, shows_source: has_id, ..of_a })
}

/// Where an item's first term is written.
fn start_of(item: &Item) -> Span {
    match item {
        Item::Term(term) => term.span,
        Item::Or(terms) => terms.first().map_or_else(Span::default, |term| term.span),
        Item::Not(items) | Item::Scope(items) => items.first().map_or_else(Span::default, start_of),
    }
}

/// A written name as the world spells it, which is with an escape for each dot inside `<...>`.
fn core_path(name: &str) -> String {
    let (mut spelled, mut rest) = (String::new(), Some(name));
    while let Some((part, after)) = rest.map(split_path) {
        match part.contains('<') {
            true => path::push_name(&mut spelled, &unescape_name(part)),
            false => spelled.push_str(part),
        }
        spelled.extend(after.map(|_| '.'));
        rest = after;
    }
    spelled
}
