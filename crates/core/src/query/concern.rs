//! Which changes can bear on a query's results, and on whose.

use super::plan::{Ask, Half, Step, Subject, THIS};
use super::probe::{Hit, Probe};
use super::seek::ids_of_kit;
use super::term::{Operator, Quantity, Term, Test};
use crate::builtin::{CHILD_OF, DISABLED, IS_A, PREFAB, WILDCARD};
use crate::storage::{Store, TableFlags};
use crate::{Entity, Id};
use foldhash::fast::FixedState;
use std::collections::HashSet;

/// The ids whose coming and going bears on one step of a query, and how.
#[derive(Clone, Copy, Default)]
pub(crate) struct Concern {
    pub(crate) pattern: Id,
    /// What the step asks for. For a link, that is another id than `pattern`.
    pub(crate) asked: Id,
    /// They are the pairs along which the step looks.
    pub(crate) is_link: bool,
    /// Having them makes the query fail.
    pub(crate) is_negative: bool,
    pub(crate) is_filter: bool,
    pub(crate) takes_subtypes: bool,
    /// The step looks at their values.
    pub(crate) reads_value: bool,
    /// The field that shows what the step matched, if one does.
    pub(crate) field: Option<usize>,
    /// That field shows only one of several matches.
    is_loose: bool,
    whose: Whose,
    in_source: bool,
    /// The transitive relationship that it asks for.
    chain: Option<Entity>,
    inherits: bool,
    up: Option<Entity>,
}

/// Whom a step asks about.
#[derive(Clone, Copy, Default, PartialEq)]
enum Whose {
    #[default]
    This,
    Entity(Entity),
    /// A variable, and a relationship that leads from `$this` to its value.
    Variable(usize, Option<Entity>),
    Anyone,
}

impl Concern {
    /// Whether entities other than its owner can see an id, so that losing one may uncover another.
    pub(crate) fn looks_further(&self) -> bool {
        self.inherits || self.up.is_some()
    }

    /// The step's source, if that is one fixed entity.
    pub(crate) fn fixed(&self) -> Option<Entity> {
        if let Whose::Entity(entity) = self.whose { Some(entity) } else { None }
    }

    fn subject(&self, hit: &Hit) -> Entity {
        match self.whose {
            Whose::This => hit.entity(),
            Whose::Entity(entity) => entity,
            Whose::Variable(variable, _) => hit.values[variable],
            Whose::Anyone => Entity::NULL,
        }
    }

    /// Whether the step matches this id of this owner in a result.
    pub(crate) fn matches(&self, hit: &Hit, id: Id, owner: Entity) -> bool {
        self.field.and_then(|field| hit.fields[field]).is_some_and(|found| {
            (found.1 == owner && (self.reads_value || id.meets(found.0)))
                || (self.is_loose && self.in_source && self.subject(hit) == owner)
        })
    }

    /// What the step matched in a result, if it followed a link to find that.
    pub(crate) fn linked_match(&self, hit: &Hit) -> Option<(Id, Entity)> {
        let (id, owner) = hit.fields[self.field?]?;
        let is_linked =
            owner != self.subject(hit) || (self.chain.is_some() && id.target() != Some(owner));
        (is_linked && (self.takes_subtypes || self.reads_value || id.meets(self.asked)))
            .then_some((id, owner))
    }

    /// Whether a link to a base gives the step nothing to see.
    pub(crate) fn ignores(&self, store: &Store, link: Id) -> bool {
        let Some(base) = link.target().filter(|_| self.is_link && link.first() == IS_A) else {
            return false;
        };
        let is_one_id = !self.asked.is_pattern()
            && self.chain.is_none()
            && (!self.takes_subtypes || store.subtypes(self.asked.first()).is_empty());
        is_one_id && store.place(self.asked).is_none_or(|place| store.seen(base, place).is_none())
    }

    /// The entities whose results may depend on an owner's ids, and maybe more; or none if only a search
    /// can tell.
    pub(crate) fn dependents(&self, store: &Store, owner: Entity) -> Option<Vec<Entity>> {
        let mut seers = vec![owner];
        for along in [self.chain, self.inherits.then_some(IS_A), self.up].into_iter().flatten() {
            spread(store, along, &mut seers);
        }
        match self.whose {
            Whose::This => Some(seers),
            Whose::Entity(entity) if !seers.contains(&entity) => Some(Vec::new()),
            Whose::Variable(_, Some(by)) => {
                let (by, mut seen) = (store.info_of(by)?, HashSet::<_, FixedState>::default());
                let sources = seers.into_iter().flat_map(|seer| store.sources(seer, by));
                Some(sources.filter(|&source| seen.insert(source)).collect())
            }
            _ => None,
        }
    }
}

/// Adds all that reach one of the entities along a relationship.
fn spread(store: &Store, along: Entity, entities: &mut Vec<Entity>) {
    let Some(by) = store.info_of(along) else { return };
    if entities.iter().all(|&entity| store.sources(entity, by).next().is_none()) {
        return;
    }
    let (mut seen, mut next): (HashSet<_, FixedState>, _) = (entities.iter().copied().collect(), 0);
    while let Some(&entity) = entities.get(next) {
        entities.extend(store.sources(entity, by).filter(|&source| seen.insert(source)));
        next += 1;
    }
}

impl Probe {
    /// Those of each term, in order.
    pub(crate) fn concerns(&self, store: &Store) -> Vec<Concern> {
        let mut all = Vec::new();
        let mut outer = self.plan.outer.clone();
        outer.sort_by_key(|&clause| self.plan.clauses[clause].field);
        for clause in outer {
            let term = &self.description.terms[self.plan.clauses[clause].field];
            self.add_clause(store, (clause, term), false, &mut all);
        }
        all
    }

    /// What else can make an entity start or stop matching: being hidden, and being moved.
    pub(crate) fn side_concerns(&self) -> Vec<Concern> {
        let of = |id| Concern { pattern: id, asked: id, is_negative: true, ..Concern::default() };
        let tags = [(TableFlags::PREFAB, PREFAB), (TableFlags::DISABLED, DISABLED)].into_iter();
        let hiding = tags.filter(|tag| self.plan.hidden.contains(tag.0));
        let moves = Concern { whose: Whose::Anyone, ..of(Id::pair(CHILD_OF, WILDCARD)) };
        hiding.map(|tag| of(Id::of(tag.1))).chain(self.reads_names().then_some(moves)).collect()
    }

    /// Whether renaming or moving an entity can change the results.
    pub(crate) fn reads_names(&self) -> bool {
        self.plan.steps.iter().any(|step| matches!(step.ask, Ask::AtPath(_) | Ask::Named { .. }))
            || self.plan.variables.iter().any(|variable| variable.below.is_some())
    }

    /// Whether an entity must be in some id to match, so that it can't come or go unheard.
    pub(crate) fn needs_an_id(&self) -> bool {
        let needs = |step: &Step| {
            let is_this = step.subject == Subject::Variable(THIS)
                || step.halves().any(|half| half == Half::Variable(THIS));
            let asks = matches!(
                step.ask,
                Ask::Id | Ask::Member(_) | Ask::OwnsFrom(Quantity::All | Quantity::Any)
            );
            is_this && asks && step.operator == Operator::And
        };
        let mut clauses = self.plan.outer.iter().map(|&clause| self.plan.steps_of(clause));
        !self.is_about_entities() || clauses.any(|it| !it.is_empty() && it.iter().all(needs))
    }

    /// Whether owning an id that fits its one term is all it takes to match.
    pub(crate) fn is_plain(&self) -> bool {
        let [step] = &self.plan.steps[..] else { return false };
        (step.ask == Ask::Id && step.operator == Operator::And && step.is_certain)
            && matches!(step.subject, Subject::Variable(THIS) | Subject::Entity(_))
            && (step.in_source && !step.is_transitive && step.id_variables() == 0)
            && self.plan.outputs.is_empty()
    }

    fn add_clause(
        &self,
        store: &Store,
        (at, term): (usize, &Term),
        is_negated: bool,
        all: &mut Vec<Concern>,
    ) {
        let (clause, steps) = (&self.plan.clauses[at], self.plan.steps_of(at));
        let terms = match &term.test {
            Test::Scope { terms, .. } | Test::Either(terms) => &terms[..],
            _ => std::slice::from_ref(term),
        };
        for (&inner, term) in clause.inner.iter().zip(terms) {
            self.add_clause(store, (inner, term), !is_negated, all);
        }
        for (step, term) in steps.iter().zip(terms) {
            let is_not = step.operator == Operator::Not;
            let is_shown = step.field < self.plan.fields && step.subject != Subject::Anyone;
            let is_loose = steps.len() > 1 || step.is_once;
            let concern = Concern {
                pattern: step.id,
                asked: step.id,
                is_link: false,
                is_negative: is_negated != is_not,
                is_filter: term.is_filter,
                takes_subtypes: step.takes_subtypes && step.id.first() != WILDCARD,
                reads_value: matches!(step.ask, Ask::Member(_)),
                field: (is_shown && !is_not).then_some(step.field),
                is_loose: is_loose && step.id_variables() == 0,
                whose: self.whose(step),
                in_source: step.in_source,
                chain: step.is_transitive.then_some(step.id.first()),
                inherits: step.is_inherited && (step.in_bases || step.up.is_some()),
                up: step.up.map(|up| store.id_of(up).first()),
            };
            add_step(store, step, concern, all);
        }
    }

    fn whose(&self, step: &Step) -> Whose {
        match step.subject {
            Subject::Variable(THIS) => Whose::This,
            Subject::Entity(entity) => Whose::Entity(entity),
            Subject::Nothing | Subject::Anyone => Whose::Anyone,
            Subject::Variable(variable) => {
                let leads_there = |from: &&Step| {
                    (from.stays_in_row() && from.operator == Operator::And && !from.is_transitive)
                        && matches!(from.first, Half::Entity(_))
                        && from.subtypes.is_empty()
                        && from.target == Some(Half::Variable(variable))
                };
                let by = self.plan.steps.iter().find(leads_there).map(|from| from.id.first());
                Whose::Variable(variable.into(), by)
            }
        }
    }
}

fn add_step(store: &Store, step: &Step, concern: Concern, all: &mut Vec<Concern>) {
    match (&step.ask, step.first) {
        _ if step.subject == Subject::Nothing || step.id.is_auto_override() => {}
        (&Ask::OwnsFrom(quantity), Half::Entity(kit)) => {
            let is_negative = concern.is_negative != (quantity == Quantity::None);
            let of = |id| Concern { pattern: id, asked: id, is_negative, field: None, ..concern };
            all.extend(ids_of_kit(store, kit).into_iter().map(|(id, _)| of(id)));
        }
        (Ask::Id | Ask::Member(_), _) => {
            all.push(concern);
            let mut links = vec![concern.chain, concern.inherits.then_some(IS_A), concern.up];
            links.dedup();
            all.extend(links.into_iter().flatten().map(|along| Concern {
                pattern: Id::pair(along, WILDCARD),
                is_link: true,
                ..concern
            }));
        }
        _ => {}
    }
}
