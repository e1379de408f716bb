//! The query language as nested loops over all entities, from left to right.

use motes_core::builtin::{
    ANY, DISABLED, INHERIT, IS_A, ON_INSTANTIATE, PREFAB, REFLEXIVE, TRANSITIVE, WILDCARD,
};
use motes_core::{Entity, Id, Operand, Term, World, var};
use std::collections::BTreeMap;

pub(super) const NAMES: [&str; 3] = ["this", "x", "y"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ref {
    /// Wildcards too.
    Fixed(Entity),
    Var(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Has {
    pub(super) source: Ref,
    pub(super) first: Ref,
    pub(super) target: Option<Ref>,
    pub(super) own: bool,
    pub(super) up: Option<Entity>,
    pub(super) exact: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Ask {
    /// Alternatives, all with one source.
    Any(Vec<Has>),
    Not(Has),
    Optional(Has),
    Equal(usize, Ref, bool),
    Scope(Vec<Ask>),
}

impl Ref {
    fn operand(self) -> Operand {
        match self {
            Self::Fixed(entity) => entity.into(),
            Self::Var(at) => var(NAMES[at]),
        }
    }
}

impl Has {
    fn term(&self) -> Term {
        let term = match self.target {
            Some(target) => Term::pair(self.first.operand(), target.operand()),
            None => Term::component(self.first.operand()),
        };
        let term = term.source(self.source.operand());
        let term = if self.own { term.own() } else { term };
        let term = if self.exact { term.exact().direct() } else { term };
        self.up.into_iter().fold(term, Term::up)
    }

    fn refs(&self) -> Vec<Ref> {
        [self.source, self.first].into_iter().chain(self.target).collect()
    }
}

impl Ask {
    pub(super) fn term(&self) -> Term {
        match self {
            Self::Any(all) => all.iter().map(Has::term).reduce(Term::or).unwrap(),
            Self::Not(has) => has.term().not(),
            Self::Optional(has) => has.term().optional(),
            Self::Equal(left, right, true) => Term::equal(var(NAMES[*left]), right.operand()),
            Self::Equal(left, right, false) => {
                Term::equal(var(NAMES[*left]), right.operand()).not()
            }
            Self::Scope(inner) => Term::none_of(inner.iter().map(Self::term)),
        }
    }

    fn refs(&self) -> Vec<Ref> {
        match self {
            Self::Any(all) => all.iter().flat_map(Has::refs).collect(),
            Self::Not(has) | Self::Optional(has) => has.refs(),
            Self::Equal(left, right, _) => vec![Ref::Var(*left), *right],
            Self::Scope(inner) => inner.iter().flat_map(Self::refs).collect(),
        }
    }
}

/// For each variable: free, knowingly unbound (null), or bound.
pub(super) type Values = [Option<Entity>; 3];
/// An id and its owner.
pub(super) type Hit = (Id, Entity);
pub(super) type Answer = (Values, Vec<Option<Hit>>);

pub(super) struct Naive<'w> {
    world: &'w World,
    /// The ids that each entity owns and has not switched off.
    active: BTreeMap<Entity, Vec<Id>>,
    /// How many more questions it answers before it gives up.
    patience: std::cell::Cell<usize>,
}

impl<'w> Naive<'w> {
    pub(super) fn new(world: &'w World) -> Self {
        let on =
            |entity| world.ids(entity).into_iter().filter(|&id| world.is_on(entity, id)).collect();
        let active = world.entities().map(|entity| (entity, on(entity))).collect();
        Self { world, active, patience: 0.into() }
    }

    /// None if there are too many results to work out.
    pub(super) fn answers(&self, asks: &[Ask]) -> Option<Vec<Answer>> {
        self.patience.set(1500);
        let answers = self.solve(asks, [None; 3], true);
        (self.patience.get() > 0).then_some(answers)
    }

    fn solve(&self, asks: &[Ask], values: Values, is_outer: bool) -> Vec<Answer> {
        let Some((ask, rest)) = asks.split_first() else { return vec![(values, Vec::new())] };
        self.patience.set(self.patience.get().saturating_sub(1));
        let mut answers = Vec::new();
        for (values, hit) in self.outcomes(ask, values, is_outer) {
            if self.patience.get() == 0 {
                break;
            }
            for (values, mut hits) in self.solve(rest, values, is_outer) {
                hits.insert(0, hit);
                answers.push((values, hits));
            }
        }
        answers
    }

    fn outcomes(&self, ask: &Ask, values: Values, is_outer: bool) -> Vec<(Values, Option<Hit>)> {
        let refs = ask.refs();
        let variables =
            || refs.iter().filter_map(|it| if let Ref::Var(at) = it { Some(*at) } else { None });
        let closed = |mut values: Values| {
            variables().for_each(|at| _ = values[at].get_or_insert_default());
            values
        };
        let is_skipped = variables().any(|at| values[at] == Some(Entity::NULL));
        let source = match ask {
            Ask::Scope(inner) if is_skipped || self.solve(inner, values, false).is_empty() => {
                return vec![(values, None)];
            }
            Ask::Scope(_) => return Vec::new(),
            Ask::Not(_) if is_skipped => {
                let Ref::Var(at) = refs[0] else { return vec![(values, None)] };
                let mut values = values;
                values[at].get_or_insert_default();
                return vec![(values, None)];
            }
            _ if is_skipped => return vec![(closed(values), None)],
            _ => refs[0],
        };
        let mut outcomes = Vec::new();
        let was_free = matches!(source, Ref::Var(at) if values[at].is_none());
        let skips_hidden =
            is_outer && source == Ref::Var(0) && !matches!(ask, Ask::Equal(_, _, true));
        for values in self.bindings(source, values, skips_hidden) {
            self.patience.set(self.patience.get().saturating_sub(1));
            let matches = |has| self.matches(has, values, was_free, matches!(ask, Ask::Not(_)));
            let found: Vec<_> = match ask {
                Ask::Any(all) => {
                    all.iter().map(matches).find(|it| !it.is_empty()).unwrap_or_default()
                }
                Ask::Not(has) | Ask::Optional(has) => matches(has),
                Ask::Equal(left, right, _) => {
                    let (left, right) = (values[*left].unwrap(), value(*right, values).unwrap());
                    let is_equal = left == right && self.world.is_alive(left);
                    is_equal.then_some((values, (Id::of(right), left))).into_iter().collect()
                }
                Ask::Scope(_) => unreachable!(),
            };
            match ask {
                Ask::Not(_) | Ask::Equal(_, _, false) => {
                    outcomes.extend(found.is_empty().then_some((values, None)))
                }
                Ask::Optional(_) if found.is_empty() => outcomes.push((closed(values), None)),
                _ => outcomes
                    .extend(found.into_iter().map(|(values, hit)| (closed(values), Some(hit)))),
            }
        }
        outcomes
    }

    fn bindings(&self, source: Ref, values: Values, skips_hidden: bool) -> Vec<Values> {
        let Ref::Var(at) = source else { return vec![values] };
        if values[at].is_some() {
            return vec![values];
        }
        let is_hidden =
            |entity| self.world.owns(entity, PREFAB) || self.world.owns(entity, DISABLED);
        let entities = self.active.keys().filter(|&&entity| !(skips_hidden && is_hidden(entity)));
        entities
            .map(|&entity| std::array::from_fn(|it| values[it].or((it == at).then_some(entity))))
            .collect()
    }

    fn targets(&self, entity: Entity, by: Entity) -> Vec<Entity> {
        let ids = self.active.get(&entity).into_iter().flatten();
        ids.filter(|id| id.first() == by).filter_map(|id| id.target()).collect()
    }

    /// Nearest first.
    fn ancestors(&self, entity: Entity, by: Entity) -> Vec<Entity> {
        let (mut found, mut next) = (vec![entity], 0);
        while let Some(&entity) = found.get(next) {
            for target in self.targets(entity, by) {
                found.extend((!found.contains(&target)).then_some(target));
            }
            next += 1;
        }
        found.split_off(1)
    }

    fn is_inherited(&self, first: Entity) -> bool {
        self.world.owns(first, (ON_INSTANTIATE, INHERIT))
    }

    fn matches(
        &self,
        has: &Has,
        values: Values,
        was_free: bool,
        is_negated: bool,
    ) -> Vec<(Values, Hit)> {
        let source = value(has.source, values).unwrap();
        let mut found = if has.source == Ref::Fixed(ANY) {
            let all = self.active.keys().flat_map(|&owner| self.owned(has, values, owner, false));
            all.map(|(values, (id, _))| (values, (id, WILDCARD))).collect()
        } else {
            let mut places = self.places(has, source).into_iter();
            let nearest = places.find_map(|(owner, is_base)| {
                Some(self.owned(has, values, owner, is_base)).filter(|it| !it.is_empty())
            });
            nearest.unwrap_or_default()
        };
        if let (Ref::Fixed(first), Some(target)) = (has.first, has.target)
            && self.follows_chains(has)
            && self.world.owns(first, REFLEXIVE)
            && self.world.is_alive(source)
        {
            let is_target_free = (target == has.source && was_free)
                || target == Ref::Fixed(WILDCARD)
                || value(target, values).is_none();
            if !(is_target_free
                && (is_negated || (was_free && self.targets(source, first).is_empty())))
            {
                let id = Id::pair(first, source);
                found.extend(unify(target, source, values).map(|values| (values, (id, source))));
            }
        }
        found.sort();
        found.dedup();
        found
    }

    fn follows_chains(&self, has: &Has) -> bool {
        matches!(has.first, Ref::Fixed(first) if self.world.owns(first, TRANSITIVE))
            && has.target.is_some_and(|target| target != Ref::Fixed(ANY))
            && (!has.exact && has.source != Ref::Fixed(ANY))
    }

    /// Where to look, in order, and whether each place is a base.
    fn places(&self, has: &Has, source: Entity) -> Vec<(Entity, bool)> {
        let inherits = match has.first {
            Ref::Fixed(first) if first != WILDCARD && first != ANY => self.is_inherited(first),
            _ => has.up.is_some(),
        };
        let bases = |entity| {
            self.ancestors(entity, IS_A).into_iter().filter(|_| inherits).map(|it| (it, true))
        };
        let mut places = Vec::from_iter((has.own || has.up.is_none()).then_some((source, false)));
        match has.up {
            None if has.own => {}
            None | Some(IS_A) => places.extend(bases(source)),
            Some(by) => {
                for above in self.ancestors(source, by) {
                    places.extend([(above, false)].into_iter().chain(bases(above)));
                }
            }
        }
        places
    }

    fn owned(&self, has: &Has, values: Values, owner: Entity, is_base: bool) -> Vec<(Values, Hit)> {
        let mut ids = self.active.get(&owner).cloned().unwrap_or_default();
        if let (Ref::Fixed(first), true) = (has.first, self.follows_chains(has)) {
            ids.extend(self.ancestors(owner, first).into_iter().map(|it| Id::pair(first, it)));
        }
        let shown = |written, entity| if written == Ref::Fixed(ANY) { WILDCARD } else { entity };
        let fit = |id: Id| {
            let is_subtype = matches!(has.first, Ref::Fixed(base) if !has.exact && self.ancestors(id.first(), IS_A).contains(&base));
            let values = if is_subtype { values } else { unify(has.first, id.first(), values)? };
            let first = shown(has.first, id.first());
            match (has.target, id.target()) {
                (None, None) => Some((values, (Id::of(first), owner))),
                (Some(written), Some(target)) => Some((
                    unify(written, target, values)?,
                    (Id::pair(first, shown(written, target)), owner),
                )),
                _ => None,
            }
        };
        ids.into_iter()
            .filter(|id| !is_base || self.is_inherited(id.first()))
            .filter_map(fit)
            .collect()
    }
}

fn value(written: Ref, values: Values) -> Option<Entity> {
    match written {
        Ref::Fixed(entity) => Some(entity),
        Ref::Var(at) => values[at],
    }
}

fn unify(written: Ref, entity: Entity, mut values: Values) -> Option<Values> {
    let fits = match written {
        Ref::Fixed(fixed) => [WILDCARD, ANY, entity].contains(&fixed),
        Ref::Var(at) => *values[at].get_or_insert(entity) == entity,
    };
    fits.then_some(values)
}
