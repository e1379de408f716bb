//! Queries written as text, lowered to the core's terms.

use motes_core::{
    Entity, Error, ErrorKind, Id, Match, Query, Result, Term, ValueRef, World, builtin, path,
};
use motes_reflect::lookup_in;
use motes_reflect::meta::MemberInfo;
use motes_syntax::query::{self, Access, Element, Item, Operator, Ref, RefKind, Source, Test};
use motes_syntax::{Span, split_path, unescape_name};

/// A query in Flecs' query language.
///
/// It takes `,`, `!`, `?`, pairs, wildcards, fixed sources, `self`, `up` and `cascade`. Whatever
/// would need a join is refused: variables, `||`, scopes, comparisons, members, and chains of
/// transitive pairs or of inherited components.
///
/// ```
/// # use motes_core::{Entity, World};
/// # use motes_script::{Scripts, Source, TextQuery};
/// let mut world = World::new();
/// world.run_script(&Source::new("port", "Ship {}\nDocked {}\ntug { Ship }"))?;
/// let mut query = TextQuery::new(&mut world, Entity::NULL, "Ship, !Docked")?;
/// assert_eq!(world.path(query.results(&world)?[0].entity()), "tug");
/// # Ok::<(), motes_core::Error>(())
/// ```
pub struct TextQuery {
    query: Query<()>,
    /// One for each term.
    accesses: Vec<Access>,
}

impl TextQuery {
    /// Names are sought in `scope` and its ancestors first. An error names the column at fault.
    pub fn new(world: &mut World, scope: Entity, text: &str) -> Result<Self> {
        let items = query::parse(text)
            .map_err(|error| located(text, error.span, ErrorKind::Invalid, &error.message))?;
        let lowering = Lowering { world, scope, text };
        let terms = items.iter().map(|item| lowering.item(item)).collect::<Result<Vec<_>>>()?;
        let accesses = terms.iter().map(|(written, _)| written.access).collect();
        let mut build = |count: usize| {
            terms[..count].iter().fold(world.query(), |query, &(_, term)| query.term(term)).build()
        };
        let query = build(terms.len()).map_err(|error| {
            let culprit = (1..terms.len()).take_while(|&count| build(count).is_ok()).count();
            located(text, terms[culprit].0.span, error.kind(), &error.to_string())
        })?;
        Ok(Self { query, accesses })
    }

    /// The results, with one field for each term.
    pub fn results<'w>(&mut self, world: &'w World) -> Result<Vec<Match<'w>>> {
        self.query.results(world)
    }

    /// The values in one of the results, with their ids. Terms marked `[none]` give none.
    pub fn values<'w>(&self, result: &Match<'w>) -> impl Iterator<Item = (Id, ValueRef<'w>)> {
        let wanted = result.fields().zip(&self.accesses).filter(|field| *field.1 != Access::None);
        wanted.filter_map(|(field, _)| Some((field?.id(), field?.value()?)))
    }
}

fn located(text: &str, span: Span, kind: ErrorKind, message: &str) -> Error {
    let at = span.position(text);
    let line = if at.line > 1 { format!("line {}, ", at.line) } else { String::new() };
    Error::new(kind, format!("{line}column {} of the query: {message}", at.column))
}

struct Lowering<'a> {
    world: &'a World,
    scope: Entity,
    text: &'a str,
}

impl Lowering<'_> {
    fn refuse<T>(&self, span: Span, message: &str) -> Result<T> {
        Err(located(self.text, span, ErrorKind::Invalid, message))
    }

    fn item<'i>(&self, item: &'i Item) -> Result<(&'i query::Term, Term)> {
        match item {
            Item::Term(written) => Ok((written, self.term(written)?)),
            Item::Or(_) => self.refuse(start_of(item), "`||` is not supported"),
            Item::Not(_) => self.refuse(start_of(item), "`!{ ... }` is not supported"),
        }
    }

    fn term(&self, written: &query::Term) -> Result<Term> {
        let Test::Has { first, source, second } = &written.test else {
            return self.refuse(written.span, "comparisons are not supported");
        };
        let component = self.component(first)?;
        let asks_for_root = component == builtin::CHILD_OF
            && second.as_ref().is_some_and(|target| target.name.kind == RefKind::Nothing);
        let term = Term::new(match second {
            None => Id::of(component),
            Some(_) if asks_for_root => Id::pair(component, builtin::ANY),
            Some(target) => Id::pair(component, self.target(component, target, source)?),
        });
        let term = match (written.operator, asks_for_root) {
            (Operator::And, false) | (Operator::Not, true) => term,
            (Operator::Not, false) | (Operator::And, true) => term.not(),
            (Operator::Optional, _) => term.optional(),
            _ => return self.refuse(written.span, "`and|`, `or|` and `not|` are not supported"),
        };
        self.with_source(term, component, source)
    }

    fn component(&self, Element { name, only_self }: &Element) -> Result<Entity> {
        let (world, component) = (self.world, self.entity(name, self.scope)?);
        if world.get::<MemberInfo>(component).is_some() {
            return self.refuse(name.span, "members are not supported as terms");
        }
        let is_held = |kind| world.count(kind) + world.count((kind, builtin::WILDCARD)) > 0;
        let mut kinds = world.descendants(component, builtin::IS_A);
        match kinds.find(|&kind| !only_self && is_held(kind)) {
            Some(kind) => {
                let (kind, base) = (world.path(kind), &self.text[name.span.range()]);
                let problem = format!("matching {kind} as a kind of {base} is not supported");
                self.refuse(name.span, &format!("{problem}; `{base}|self` leaves it out"))
            }
            None => Ok(component),
        }
    }

    fn target(&self, relationship: Entity, written: &Element, source: &Source) -> Result<Entity> {
        let (world, name) = (self.world, &written.name);
        let choices = world.target(relationship, builtin::ONE_OF);
        let choices = choices.or(world.owns(relationship, builtin::ONE_OF).then_some(relationship));
        let choice = choices.and_then(|parent| self.entity(name, parent).ok());
        let target = match choice.filter(|&choice| world.parent(choice) == choices) {
            Some(choice) => choice,
            None => self.entity(name, self.scope)?,
        };
        let text = &self.text[name.span.range()];
        if let (Some(parent), RefKind::Name(_)) = (choices, &name.kind)
            && world.parent(target) != choices
        {
            let message = format!("{text} is not a child of {}", world.path(parent));
            return self.refuse(name.span, &message);
        }
        if !written.only_self && self.has_indirect_matches(relationship, target, source) {
            let problem = format!("following {} transitively", world.path(relationship));
            let hint = format!("`{text}|self` matches the direct pairs");
            return self.refuse(name.span, &format!("{problem} is not supported; {hint}"));
        }
        Ok(target)
    }

    /// Whether the direct pairs might be only a part of the answer.
    fn has_indirect_matches(&self, relationship: Entity, target: Entity, source: &Source) -> bool {
        let world = self.world;
        if !world.owns(relationship, builtin::TRANSITIVE) || target == builtin::ANY {
            return false;
        }
        let is_hidden = world.owns(target, builtin::PREFAB) || !world.is_enabled(target);
        let is_searched_for = source.entity.as_ref().is_none_or(is_this);
        let has_sources = |entity| world.sources(entity, relationship).next().is_some();
        target == builtin::WILDCARD
            || (world.owns(relationship, builtin::REFLEXIVE) && !(is_hidden && is_searched_for))
            || world.sources(target, relationship).any(has_sources)
    }

    fn with_source(&self, mut term: Term, component: Entity, source: &Source) -> Result<Term> {
        match &source.entity {
            None => {}
            Some(this) if is_this(this) && self.world.owns(component, builtin::SINGLETON) => {
                return self.refuse(this.span, "`$this` is not supported as a singleton's source");
            }
            Some(this) if is_this(this) => {}
            Some(name @ Ref { kind: RefKind::Name(_) | RefKind::Variable(_), .. }) => {
                term = term.source(self.entity(name, self.scope)?);
            }
            Some(other) => return self.refuse(other.span, "a source must be `$this` or a name"),
        }
        let along = source.relationship.as_ref().map(|name| self.entity(name, self.scope));
        let along = along.transpose()?.unwrap_or(builtin::CHILD_OF);
        let term = if source.own { term.own() } else { term };
        Ok(match source {
            Source { descending: true, .. } => term.cascade_descending(along),
            Source { cascade: true, .. } => term.cascade(along),
            Source { up: true, .. } => term.up(along),
            _ => term,
        })
    }

    fn entity(&self, Ref { span, kind }: &Ref, scope: Entity) -> Result<Entity> {
        match kind {
            RefKind::Name(name) => {
                lookup_in(self.world, scope, &core_path(name)).map_err(|error| {
                    located(self.text, *span, error.kind(), &format!("unknown name `{name}`"))
                })
            }
            RefKind::Wildcard => Ok(builtin::WILDCARD),
            RefKind::Any => Ok(builtin::ANY),
            RefKind::Nothing => self.refuse(*span, "`#0` can only be the target of ChildOf"),
            RefKind::Variable(_) => {
                self.refuse(*span, "variables are not supported, apart from `$this` as the source")
            }
        }
    }
}

fn is_this(name: &Ref) -> bool {
    matches!(&name.kind, RefKind::Variable(name) if name == "this")
}

/// Where an item's first term is written.
fn start_of(item: &Item) -> Span {
    match item {
        Item::Term(term) => term.span,
        Item::Or(terms) => terms.first().map_or_else(Span::default, |term| term.span),
        Item::Not(items) => items.first().map_or_else(Span::default, start_of),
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
