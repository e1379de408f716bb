//! Turning terms into a plan. Terms mean what they mean from left to right; this works out which
//! variables each one binds there, and how far the planner may move it.

use super::changes::tracked_writes;
use super::check::{blame, invalid};
use super::description::Description;
use super::plan::{
    Ask, Cascade, Clause, Half, Output, Plan, Reflexive, Step, Subject, THIS, Var, Variable, Vars,
    each_of, only,
};
use super::term::{Named, Operand, Operator, Order, Source, Term, Test, Yield};
use crate::builtin::{ANY, DISABLED, PREFAB, WILDCARD};
use crate::storage::{TableFlags, Traits};
use crate::{Entity, Error, ErrorKind, Id, Kind, Primitive, Result, World};
use std::borrow::Cow;

/// The most terms that one query may have, counting its fields and the terms in chains and scopes.
pub const MAX_TERMS: usize = 64;

/// The most variables that one query may have, counting `$this` and each use of a local one.
pub const MAX_VARIABLES: usize = Vars::BITS as usize;

struct Lowering<'w> {
    world: &'w World,
    plan: Plan,
    /// The variables that names refer to here.
    visible: Vars,
    /// Those that an earlier term mentions.
    bound: Vars,
    /// Those that only the term which first mentions them may bind.
    reserved: Vars,
    /// Those that such a term may leave unbound.
    unsure: Vars,
    in_scope: bool,
    terms: usize,
    /// The hidden entities that a term asks about.
    shown: TableFlags,
    has_cascade: bool,
}

/// The plan for the traits that the world has now. The terms must be registered.
pub(super) fn lower(world: &World, description: &Description) -> Result<Plan> {
    let terms = &description.terms;
    let mut lowering = Lowering::new(world, terms.len());
    for (name, entity) in &description.inputs {
        let variable = lowering.variable(name.clone(), false)?;
        lowering.plan.inputs.push((variable, *entity));
        lowering.bound |= only(variable);
    }
    if terms.is_empty() {
        lowering.search_for_this();
        lowering.visible |= only(THIS);
    }
    // The fields that read from variables follow the terms that bind those.
    let is_late = |term: &Term| term.yields != Yield::Nothing && term.has_variable_source();
    for late in [false, true] {
        for (field, term) in terms.iter().enumerate().filter(|(_, term)| is_late(term) == late) {
            if !matches!(term.test, Test::Value) {
                let clause = lowering.clause(term, field)?;
                lowering.plan.outer.push(clause);
            }
        }
    }
    for (field, term) in terms.iter().enumerate() {
        lowering.output(term, field)?;
    }
    lowering.finish()
}

impl Term {
    fn has_variable_source(&self) -> bool {
        matches!(self.source, Source::Given(Operand(Named::Variable(_))))
    }
}

impl<'w> Lowering<'w> {
    fn new(world: &'w World, fields: usize) -> Self {
        let variables = vec![Variable { name: "this".into(), below: None }];
        Self {
            world,
            plan: Plan { fields, variables, ..Plan::default() },
            visible: 0,
            bound: 0,
            reserved: 0,
            unsure: 0,
            in_scope: false,
            terms: 0,
            shown: TableFlags::empty(),
            has_cascade: false,
        }
    }

    fn finish(mut self) -> Result<Plan> {
        self.plan.reported = self.visible;
        self.plan.hidden -= self.shown;
        self.plan.update(&self.world.store);
        self.plan.find_overlaps();
        self.plan.tracked = tracked_writes(&self.plan, &self.world.store);
        for &(write, other) in &self.plan.overlaps {
            let (write, other) = (&self.plan.steps[write], &self.plan.steps[other]);
            let asked = |step: &Step| (step.subject, step.first, step.target);
            if asked(write) == asked(other) && other.in_source {
                let id = self.world.id_path(write.id);
                let message = format!("a query that writes {id} can't ask for it twice");
                return Err(Error::new(ErrorKind::Conflict, message));
            }
        }
        Ok(self.plan)
    }

    fn search_for_this(&mut self) {
        if self.bound & only(THIS) == 0 {
            self.plan.hidden = TableFlags::PREFAB | TableFlags::DISABLED;
        }
    }

    fn count_term(&mut self) -> Result<()> {
        self.terms += 1;
        match self.terms > MAX_TERMS {
            true => Err(limit(MAX_TERMS, "terms")),
            false => Ok(()),
        }
    }

    fn find(&self, name: &str) -> Option<Var> {
        each_of(self.visible).find(|&variable| self.plan.variables[variable as usize].name == name)
    }

    fn bound_variable(&self, name: &str) -> Result<Var> {
        match self.find(name).filter(|&variable| self.bound & only(variable) != 0) {
            Some(variable) => Ok(variable),
            None => invalid(format!("no earlier term binds ${name}")),
        }
    }

    fn variable(&mut self, name: Cow<'static, str>, is_local: bool) -> Result<Var> {
        if let Some(known) = self.find(&name) {
            return Ok(known);
        }
        if name.split('.').any(str::is_empty) {
            return invalid(format!("`${name}` is not a variable, such as `$x` or `$x.child`"));
        }
        let below = name.split_once('.').map(|(base, _)| self.bound_variable(base)).transpose()?;
        let variable = if name == "this" && !is_local && !self.in_scope {
            THIS
        } else {
            self.add_variable(Variable { name, below })?
        };
        self.visible |= only(variable);
        Ok(variable)
    }

    fn add_variable(&mut self, variable: Variable) -> Result<Var> {
        if self.plan.variables.len() == MAX_VARIABLES {
            return Err(limit(MAX_VARIABLES, "variables"));
        }
        self.plan.variables.push(variable);
        Ok((self.plan.variables.len() - 1) as Var)
    }

    fn half(&mut self, operand: &Operand, is_local: bool) -> Result<Half> {
        Ok(match &operand.0 {
            Named::Variable(name) => Half::Variable(self.variable(name.clone(), is_local)?),
            Named::Entity(entity) => match entity.find(self.world) {
                WILDCARD => Half::All,
                ANY => Half::Any,
                entity => Half::Entity(entity),
            },
        })
    }

    fn subject(&mut self, term: &Term) -> Result<Subject> {
        let source = match (&term.source, &term.test) {
            (Source::Nothing, _) => return Ok(Subject::Nothing),
            (Source::Given(source), _) => self.half(source, false)?,
            (_, Test::Has { first: Operand(Named::Entity(first)), .. })
                if term.up.is_none()
                    && self.traits_of(first.find(self.world)).contains(Traits::SINGLETON) =>
            {
                Half::Entity(first.find(self.world))
            }
            _ => Half::Variable(self.variable("this".into(), false)?),
        };
        Ok(match source {
            Half::Entity(entity) => Subject::Entity(entity),
            Half::Variable(variable) => Subject::Variable(variable),
            Half::Any if matches!(term.test, Test::Has { .. }) => Subject::Anyone,
            Half::All if term.operator == Operator::Not && term.up.is_none() => Subject::Anyone,
            Half::Any | Half::All => {
                let variable = self.add_variable(Variable { name: "_".into(), below: None })?;
                self.visible |= only(variable);
                Subject::Variable(variable)
            }
        })
    }

    fn traits_of(&self, entity: Entity) -> Traits {
        self.world.store.traits_of(entity)
    }

    fn clause(&mut self, term: &Term, field: usize) -> Result<usize> {
        let clause = match &term.test {
            Test::Scope { terms, .. } => self.scope(terms, field)?,
            Test::Either(terms) => self.alternatives(terms, field)?,
            _ => self.alternatives(std::slice::from_ref(term), field)?,
        };
        self.order_by(term, &clause).map_err(|error| blame(term, error))?;
        self.plan.clauses.push(clause);
        Ok(self.plan.clauses.len() - 1)
    }

    fn scope(&mut self, terms: &[Term], field: usize) -> Result<Clause> {
        let outside = (self.visible, self.bound, self.in_scope);
        self.in_scope = true;
        let inner = terms.iter().map(|term| self.clause(term, self.plan.fields));
        let inner: Vec<_> = inner.collect::<Result<_>>()?;
        (self.visible, self.bound, self.in_scope) = outside;
        let mentions = inner.iter().fold(0, |all, &at| all | self.plan.clauses[at].mentions);
        let mentions = mentions & self.bound;
        Ok(Clause {
            steps: 0..0,
            inner,
            operator: Operator::Not,
            field,
            mentions,
            fresh: 0,
            needs: mentions,
            unsure: mentions & self.unsure,
            lookups: 0,
        })
    }

    fn alternatives(&mut self, terms: &[Term], field: usize) -> Result<Clause> {
        let start = self.plan.steps.len();
        for term in terms {
            let step = self.step(term, field).map_err(|error| blame(term, error))?;
            if self.plan.steps.get(start).is_some_and(|first| first.subject != step.subject) {
                let error = invalid("the terms of a `||` chain must have the same source");
                return error.map_err(|error| blame(term, error));
            }
            self.plan.steps.push(step);
        }
        let clause = self.bind(start, field);
        let is_certain = terms.len() == 1 && !self.in_scope && clause.unsure == 0;
        self.plan.steps[start].is_certain = is_certain;
        Ok(clause)
    }

    /// Notes what the steps from `start` on do to their variables.
    fn bind(&mut self, start: usize, field: usize) -> Clause {
        let steps = &self.plan.steps[start..];
        let (operator, is_chain) = (steps[0].operator, steps.len() > 1);
        let subject = steps[0].subject_variable();
        let in_ids = steps.iter().fold(0, |all, step| all | step.id_variables());
        let in_each = steps.iter().fold(in_ids, |all, step| all & step.id_variables());
        let (mut lookups, mut bases) = (0, 0);
        for variable in each_of(subject | in_ids) {
            if let Some(base) = self.plan.variables[variable as usize].below {
                (lookups, bases) = (lookups | only(variable), bases | only(base));
            }
        }
        let mentions = (subject | in_ids) & !lookups | bases;
        let (fresh, unsure) = (mentions & !self.bound, mentions & self.unsure);

        // Which ancestor is nearest, or which alternative first, depends on what is bound.
        let is_rigid = operator != Operator::And
            || is_chain
            || steps[0].ask == Ask::Equal
            || steps[0].up.is_some()
            || steps[0].reads_own_bases();
        let rigid = match (unsure, is_rigid) {
            (1.., _) => mentions,
            (0, true) => in_ids & !subject & !lookups,
            (0, false) => 0,
        };
        let needs = rigid & self.bound | mentions & self.reserved | bases;
        let searches = !steps.iter().all(|step| matches!(step.ask, Ask::Equal | Ask::AtPath(_)));
        if subject == only(THIS) && (searches || operator == Operator::Not) {
            self.search_for_this();
        }
        self.reserved |= rigid & fresh;
        let is_sure = operator == Operator::And && unsure == 0;
        self.unsure |= rigid & fresh & !(if is_sure { in_each } else { 0 });
        self.bound |= mentions;
        if operator == Operator::Not {
            self.visible &= !(fresh & !subject);
        }
        let (steps, inner) = (start..self.plan.steps.len(), Vec::new());
        Clause { steps, inner, operator, field, mentions, fresh, needs, unsure, lookups }
    }

    fn step(&mut self, term: &Term, field: usize) -> Result<Step> {
        self.count_term()?;
        if term.change.is_some() {
            return invalid("only a query or system asks for changes, and outside any scope");
        }
        let subject = self.subject(term)?;
        let in_place = term.up.is_none() || subject == Subject::Anyone;
        let mut step = Step {
            id: Id::NULL,
            operator: term.operator,
            yields: term.yields,
            is_guarded: term.is_guarded,
            field,
            ask: Ask::Id,
            subject,
            first: Half::Any,
            target: None,
            is_certain: false,
            is_once: term.is_once,
            in_source: term.own || in_place,
            in_bases: false,
            is_inherited: false,
            up: (term.up.filter(|_| !in_place))
                .and_then(|up| self.world.store.info_of(up.find(self.world))),
            is_exclusive: false,
            is_transitive: false,
            reflexive: Reflexive::Never,
            takes_subtypes: false,
            subtypes: Vec::new(),
            place: None,
        };
        match &term.test {
            // Its variables are never bound, so it must not be what introduces them.
            _ if subject == Subject::Nothing => {}
            Test::Has { first, target, is_auto_override } => {
                let is_local = term.operator == Operator::Not;
                step.first = self.half(first, is_local)?;
                step.target = target.as_ref().map(|to| self.half(to, is_local)).transpose()?;
                self.ask_for_id(term, &mut step, *is_auto_override)?;
            }
            Test::OwnsFrom(quantity, kit) => {
                step.ask = Ask::OwnsFrom(*quantity);
                step.first = Half::Entity(kit.find(self.world));
            }
            Test::Equal(other) => {
                if let Named::Variable(name) = &other.0 {
                    self.bound_variable(name.split_once('.').map_or(name, |(base, _)| base))?;
                }
                (step.ask, step.first) = (Ask::Equal, self.half(other, false)?);
            }
            Test::AtPath(path) => step.ask = Ask::AtPath(path.clone()),
            Test::Named { part, contains } => {
                step.ask = Ask::Named { part: part.clone(), contains: *contains };
            }
            Test::Either(_) | Test::Scope { .. } | Test::Value => {
                unreachable!("these are not alternatives")
            }
        }
        Ok(step)
    }

    fn ask_for_id(&mut self, term: &Term, step: &mut Step, is_auto_override: bool) -> Result<()> {
        let written = |half| if let Half::Entity(entity) = half { entity } else { WILDCARD };
        let first = written(step.first);
        let id = step.target.map_or(Id::of(first), |target| Id::pair(first, written(target)));
        step.id = if is_auto_override { id.auto_override() } else { id };
        if step.id == Id::of(PREFAB) {
            self.shown |= TableFlags::PREFAB;
        } else if step.id == Id::of(DISABLED) && step.in_source {
            self.shown |= TableFlags::DISABLED;
        }

        let (traits, walks) = (self.traits_of(first), step.subject != Subject::Anyone);
        let writes = matches!(term.yields, Yield::Write(_));
        step.in_bases = walks && !term.own && term.up.is_none() && !writes;
        step.is_inherited =
            traits.contains(Traits::INHERIT) || (first == WILDCARD && step.up.is_some());
        if let Some(member) = &term.member {
            step.ask = Ask::Member(self.member_index(first, member)?);
            step.id = Id::of(first);
            step.first = Half::Entity(self.world.child(first, member).unwrap_or(first));
            return Ok(());
        }
        step.is_exclusive = walks && !is_auto_override && traits.contains(Traits::EXCLUSIVE);
        step.takes_subtypes = !term.is_exact && !is_auto_override;
        step.is_transitive = traits.contains(Traits::TRANSITIVE)
            && step.target.is_some_and(|target| target != Half::Any)
            && (walks && !term.is_direct && !is_auto_override);
        if step.is_transitive && traits.contains(Traits::REFLEXIVE) && step.in_source {
            let is_free = |it: Var| {
                self.bound & only(it) == 0 && self.plan.variables[it as usize].below.is_none()
            };
            let is_open =
                |half| half == Half::All || matches!(half, Half::Variable(it) if is_free(it));
            step.reflexive = match (step.subject, step.target) {
                // Otherwise `!(IsA, *)` could never hold.
                (_, Some(target)) if step.operator == Operator::Not && is_open(target) => {
                    Reflexive::Never
                }
                (Subject::Variable(a), Some(Half::All)) if is_free(a) => Reflexive::IfSource,
                (Subject::Variable(a), Some(Half::Variable(b))) if is_free(a) && is_free(b) => {
                    Reflexive::IfSource
                }
                _ => Reflexive::Always,
            };
        }
        Ok(())
    }

    fn member_index(&self, component: Entity, name: &str) -> Result<usize> {
        let path = self.world.path(component);
        let Some(ty) = self.world.declared_type(component) else {
            return invalid(format!("{path} has no type, and so no member `{name}`"));
        };
        let index = ty.member_index(name)?;
        match ty.members()[index].ty().kind() {
            Kind::Primitive(Primitive::Entity) => Ok(index),
            _ => invalid(format!("{path}.{name} is not an entity, so it can't be matched")),
        }
    }

    fn order_by(&mut self, term: &Term, clause: &Clause) -> Result<()> {
        if term.order == Order::Any {
            return Ok(());
        }
        if std::mem::replace(&mut self.has_cascade, true) {
            return invalid("a query can have only one cascade term");
        }
        let step = &self.plan.steps[clause.steps.start];
        let (Subject::Variable(variable), Some(by)) = (step.subject, step.up) else {
            return Ok(());
        };
        if self.in_scope || (self.reserved | clause.lookups) & only(variable) != 0 {
            return invalid("cascade can't order by a variable that is local, optional or a path");
        }
        self.plan.cascade = Some(Cascade { variable, by, order: term.order });
        Ok(())
    }

    fn output(&mut self, term: &Term, field: usize) -> Result<()> {
        let output = match (term.yields, &term.source) {
            (Yield::Nothing, _) => return Ok(()),
            (Yield::Variable, Source::Given(Operand(Named::Variable(name)))) => {
                self.count_term()?;
                let unknown = || invalid(format!("a field asks for ${name}, which no term binds"));
                Output::Variable(self.find(name).map_or_else(unknown, Ok)?)
            }
            _ => self.typed_output(field)?,
        };
        self.plan.outputs.push(output);
        Ok(())
    }

    /// Typed loops rely on this: a field that is not optional is always set, to a value of its type.
    fn typed_output(&self, field: usize) -> Result<Output> {
        let step = self.plan.steps.iter().find(|step| step.field == field).expect("it is a term");
        let (store, id) = (&self.world.store, || self.world.id_path(step.id));
        if step.operator == Operator::And && !step.is_certain {
            return invalid(format!("a variable of {} may be unbound: make it an Option", id()));
        }
        let Some((ty, _)) = step.access() else {
            let is_target = step.yields == Yield::Target;
            return Ok(if is_target { Output::Target(field) } else { Output::Presence(field) });
        };
        let info = self.world.registered(ty).map(|known| known.info);
        if info.is_some_and(|info| store.info(info).data().is_some())
            && store.typed_by(step.id) != info
        {
            let message = format!("{} has no value of the type that its field asks for", id());
            return Err(Error::new(ErrorKind::Type, message));
        }
        Ok(Output::Cell { field, is_per_row: step.subject == Subject::Variable(THIS) })
    }
}

fn limit(most: usize, of: &str) -> Error {
    Error::new(ErrorKind::Limit, format!("a query has at most {most} {of}"))
}
