//! Evaluating expressions.

use std::sync::Arc;

use motes_core::builtin::CHILD_OF;
use motes_core::{Entity, Id, Kind, Scalar, Type, Value, ValueMut, ValueRef};
use motes_syntax::Span;

use super::{Runner, arithmetic, convert};
use crate::definitions::{self, MutVar};
use crate::fault::{At, Fault, Missing, Outcome, fail};
use crate::program::{
    Access, Expr, ExprKind, Fill, IdRef, Match, Mutability, Part, Place, Ref, Reference, Root,
    Step, THIS,
};
use crate::references;
use crate::unit::Sense;
use crate::val::{Val, weight};

#[cold]
fn undeclared<T>(span: Span) -> Outcome<T> {
    fail(span, "this does not exist: the statement that declares it has not run")
}

impl Runner<'_> {
    #[inline]
    pub(crate) fn eval(&mut self, expr: &Expr) -> Outcome<Val> {
        match &expr.kind {
            ExprKind::Const(value) => Ok(value.clone()),
            ExprKind::Var(place) => self.variable(*place, expr.span),
            _ => {
                let meter = self.meter;
                meter.steps(1, expr.span)?;
                meter.nested(1, expr.span, || self.compute(expr))
            }
        }
    }

    #[inline]
    fn variable(&mut self, place: Place, span: Span) -> Outcome<Val> {
        match self.slot(place) {
            Val::Unset => undeclared(span),
            value => Ok(value.clone()),
        }
    }

    fn compute(&mut self, expr: &Expr) -> Outcome<Val> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Chain(first, steps) => self.chain(first, steps),
            ExprKind::Access(access) => self.access(access, span),
            ExprKind::Convert(value, from, to) => self.converted(value, from, to),
            ExprKind::Build(ty, fill) => self.build(ty, fill, span),
            ExprKind::Match(cases) => self.choose(cases, span),
            ExprKind::Call(call) => self.call(call, span),
            ExprKind::Interpolate(pieces) => self.interpolate(pieces, span),
            _ => self.compute_other(expr),
        }
    }

    #[inline(never)]
    fn compute_other(&mut self, expr: &Expr) -> Outcome<Val> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::LiveVar(place) => {
                self.read_variable(*place);
                self.variable(*place, span)
            }
            ExprKind::Captured(index) => match self.captures.get(*index as usize) {
                None | Some(Val::Unset) => undeclared(span),
                Some(value) => Ok(value.clone()),
            },
            ExprKind::Exported(entity, ty, how) => self.exported(entity, ty, *how, span),
            ExprKind::Lookup(name, scopes) => self.look_up(name, scopes).map(Val::Entity),
            ExprKind::Parent(template) => self.parent(template, span).map(Val::Entity),
            ExprKind::Pair(id) => self.id(id, span).map(Val::Id),
            ExprKind::Has(entity, id) => self.has(entity, id, span).map(Val::Bool),
            ExprKind::Not(operand) => self.eval(operand).map(|value| Val::Bool(!value.truth())),
            ExprKind::Negate(operand, number) => {
                arithmetic::negate(&self.eval(operand)?, *number).at(span)
            }
            ExprKind::Range(ends, ty) => self.range(ends, ty, span),
            ExprKind::New(stmt, slot) => {
                let Some(code) = self.code else { return undeclared(span) };
                self.block(code, *stmt)?;
                self.variable(*slot, span)
            }
            ExprKind::Reference(reference) => self.reference(reference, span),
            _ => self.eval(expr),
        }
    }

    fn converted(&mut self, value: &Expr, from: &Type, to: &Type) -> Outcome<Val> {
        let (span, value) = (value.span, self.eval(value)?);
        if let Some(data) = value.data() {
            self.meter.copies(weight(data) * 8, span)?;
        }
        convert(self.world, value, from, to, span)
    }

    fn chain(&mut self, first: &Expr, steps: &[Step]) -> Outcome<Val> {
        let first = self.eval(first)?;
        steps.iter().try_fold(first, |left, step| self.step(left, step))
    }

    #[inline]
    fn step(&mut self, left: Val, step: &Step) -> Outcome<Val> {
        self.meter.steps(1 + left.str().len() as u64 / 64, step.span)?;
        if let Some(decided) = arithmetic::short_circuit(&left, step.operator) {
            return Ok(Val::Bool(decided));
        }
        let right = self.eval(&step.right)?;
        arithmetic::apply(&left, step.operator, step.operands, &right).at(step.span)
    }

    #[inline]
    pub(super) fn entity(&mut self, entity: &Ref, span: Span) -> Outcome<Entity> {
        let id = self.element(entity, span)?;
        if id.is_pair() { fail(span, "expected an entity, found a pair") } else { Ok(id.first()) }
    }

    #[inline]
    fn element(&mut self, element: &Ref, span: Span) -> Outcome<Id> {
        match element {
            Ref::Known(entity) => Ok((*entity).into()),
            Ref::Slot(place) => match self.slot(*place) {
                Val::Unset => undeclared(span),
                value => Ok(value.id()),
            },
            Ref::Computed(expr) => self.eval(expr).map(|value| value.id()),
        }
    }

    #[inline]
    pub(super) fn id(&mut self, id: &IdRef, span: Span) -> Outcome<Id> {
        match &id.second {
            Some(second) => Ok(Id::pair(self.entity(&id.first, span)?, self.entity(second, span)?)),
            None => self.element(&id.first, span),
        }
    }

    pub(super) fn seek(
        &mut self,
        name: &str,
        scopes: &[Ref],
        span: Span,
    ) -> Outcome<Option<Entity>> {
        for scope in scopes {
            self.meter.steps(4 + name.len() as u64 / 16, span)?;
            let scope = self.entity(scope, span)?;
            let found =
                self.world.child(scope, name).or_else(|| self.world.lookup_from(scope, name));
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn look_up(&mut self, name: &Expr, scopes: &[Ref]) -> Outcome<Entity> {
        let (span, name) = (name.span, self.eval(name)?);
        let name = name.str();
        if let Some(found) = self.seek(name, scopes, span)? {
            return Ok(found);
        }
        let mut paths = Vec::new();
        for scope in scopes {
            let scope = self.entity(scope, span)?;
            paths.push(if scope.is_null() {
                name.into()
            } else {
                format!("{}.{name}", self.world.path(scope))
            });
        }
        let shown = if let [only] = &paths[..] { only } else { name };
        Err(Fault::missing(span, format!("unknown name `{shown}`"), Missing::Name(paths)))
    }

    fn parent(&mut self, template: &Ref, span: Span) -> Outcome<Entity> {
        let (template, this) = (self.entity(template, span)?, self.slot(THIS).id().first());
        let parent = self.world.parent(this);
        let sense = if parent.is_some() { Sense::Departure } else { Sense::Arrival };
        self.read_world(this, CHILD_OF.into(), sense, span)?;
        if let Some(parent) = parent {
            let id = definitions::component_or_derived(self.world, parent, template.into());
            self.read_world(parent, id.unwrap_or(template.into()), Sense::Presence, span)?;
            if id.is_some() {
                return Ok(parent);
            }
        }
        let (this, template) = (self.world.path(this), self.world.path(template));
        fail(span, format!("`{this}` must be the child of an instance of `{template}`"))
    }

    fn has(&mut self, entity: &Ref, id: &IdRef, span: Span) -> Outcome<bool> {
        let (entity, id) = (self.entity(entity, span)?, self.id(id, span)?);
        self.read_world(entity, id, Sense::Presence, span)?;
        Ok(self.world.has(entity, id))
    }

    fn exported(&mut self, entity: &Ref, ty: &Type, how: Mutability, span: Span) -> Outcome<Val> {
        let entity = self.entity(entity, span)?;
        if how == Mutability::Mut {
            self.read_world(
                entity,
                self.world.find_id(motes_core::id::<MutVar>()),
                Sense::Value,
                span,
            )?;
        }
        let Some((variable, _)) = definitions::exported(self.world, entity) else {
            return undeclared(span);
        };
        match variable.value.data() {
            _ if variable.ty == *ty => Ok(variable.value.clone()),
            Some(data) => motes_reflect::carry_over(self.world, data, ty).map(Val::take).at(span),
            None => convert(self.world, variable.value.clone(), &variable.ty, ty, span),
        }
    }

    /// Copies a part of a value, at the budget's cost.
    #[inline]
    pub(super) fn copy(&self, value: ValueRef<'_>, span: Span) -> Outcome<Val> {
        self.meter.copies(weight(value), span)?;
        Val::read(value).at(span)
    }

    fn access(&mut self, access: &Access, span: Span) -> Outcome<Val> {
        let mut root = match &access.root {
            Root::Value(value) => self.eval(value)?,
            Root::Component(..) => Val::Unset,
        };
        let mut keys = Vec::new();
        for part in &access.path {
            if let Part::Element(key) | Part::Entry(key, _) = part {
                keys.push(self.eval(key)?);
            }
        }
        if let Root::Component(entity, id, ty) = &access.root {
            let (entity, wanted) = (self.entity(entity, span)?, self.id(id, span)?);
            let id =
                definitions::component_or_derived(self.world, entity, wanted).unwrap_or(wanted);
            self.read_world(entity, id, Sense::Value, span)?;
            let Some(value) = self.world.get_value(entity, id) else {
                return Err(self.lacks(entity, id, span));
            };
            match value.upcast(ty) {
                Some(value) => return self.follow(value, &access.path, keys, span),
                None => {
                    root = Val::take(motes_reflect::carry_over(self.world, value, ty).at(span)?)
                }
            }
        }
        match root.data() {
            Some(data) => self.follow(data, &access.path, keys, span),
            None => Ok(root),
        }
    }

    fn follow(
        &self,
        mut value: ValueRef<'_>,
        path: &[Part],
        keys: Vec<Val>,
        span: Span,
    ) -> Outcome<Val> {
        let mut keys = keys.into_iter();
        for part in path {
            value = match part {
                Part::Member(index) => value.member_at(*index).at(span)?,
                Part::Count => return Ok(Val::Int(value.len() as i128)),
                Part::Element(key) => {
                    let (index, count) = (keys.next().unwrap_or_default().integer(), value.len());
                    match usize::try_from(index).ok().filter(|&index| index < count) {
                        Some(index) => value.element(index).at(span)?,
                        None => {
                            return fail(
                                key.span,
                                format!(
                                    "index {index} is out of range: there are {count} elements"
                                ),
                            );
                        }
                    }
                }
                Part::Entry(key, ty) => {
                    let wanted = keys.next().unwrap_or_default().into_value(ty).at(span)?;
                    match value.entry(wanted.as_ref()).at(span)? {
                        Some(found) => found,
                        None => return fail(key.span, format!("the map has no key {wanted:?}")),
                    }
                }
            };
        }
        self.copy(value, span)
    }

    #[inline]
    fn build(&mut self, ty: &Type, fill: &Fill, span: Span) -> Outcome<Val> {
        self.meter.copies(ty.layout().size(), span)?;
        let mut value = Value::default_of(ty).at(span)?;
        self.fill(fill, value.as_mut(), span)?;
        Ok(Val::take(value))
    }

    pub(crate) fn fill(&mut self, fill: &Fill, mut value: ValueMut<'_>, span: Span) -> Outcome<()> {
        match fill {
            Fill::Value(expr) => {
                let part = self.eval(expr)?;
                self.meter.copies(part.data().map_or(part.str().len(), weight), span)?;
                part.write(&mut value).at(expr.span)
            }
            Fill::Members(members) => members.iter().try_for_each(|(index, fill)| match fill {
                Fill::Spread(..) => self.fill(fill, value.reborrow(), span),
                Fill::Value(_) => {
                    self.fill(fill, value.reborrow().member_at(*index).at(span)?, span)
                }
                _ => self.fill_nested(fill, value.reborrow().member_at(*index).at(span)?, span),
            }),
            _ => self.fill_other(fill, value, span),
        }
    }

    fn fill_nested(&mut self, fill: &Fill, value: ValueMut<'_>, span: Span) -> Outcome<()> {
        let meter = self.meter;
        meter.steps(1, span)?;
        meter.nested(1, span, || self.fill(fill, value, span))
    }

    #[inline(never)]
    fn fill_other(&mut self, fill: &Fill, mut value: ValueMut<'_>, span: Span) -> Outcome<()> {
        match fill {
            Fill::Spread(source, moves) => {
                let (span, source) = (source.span, self.eval(source)?);
                let Some(source) = source.data() else { return Ok(()) };
                moves
                    .iter()
                    .try_for_each(|&(from, to)| {
                        let member = value.reborrow().member_at(to)?;
                        motes_reflect::assign(self.world, member, source.member_at(from)?)
                    })
                    .at(span)
            }
            Fill::Update(step) => {
                let new = self.step(self.copy(value.as_ref(), span)?, step)?;
                match new.scalar() {
                    Some(number) => motes_reflect::assign_scalar(self.world, value, number),
                    None => new.write(&mut value),
                }
                .at(step.span)
            }
            Fill::Elements(elements) => {
                if let Kind::Vector { element } = value.ty().kind() {
                    self.meter
                        .copies(elements.len().saturating_mul(element.layout().size()), span)?;
                    value.resize(0).and_then(|()| value.resize(elements.len())).at(span)?;
                }
                elements.iter().enumerate().try_for_each(|(index, fill)| {
                    self.fill_nested(fill, value.reborrow().element(index).at(span)?, span)
                })
            }
            Fill::Within(Some(variant), fill) => {
                value.set_variant(*variant).at(span)?;
                self.fill_nested(fill, value, span)
            }
            Fill::Within(None, fill) if matches!(value.ty().kind(), Kind::Option { .. }) => {
                self.fill_nested(fill, value.some().at(span)?, span)
            }
            Fill::Within(None, fill) => {
                let mut repr = value.as_ref().to_repr().at(span)?;
                self.fill_nested(fill, repr.as_mut(), span)?;
                value.set_repr(repr).at(span)
            }
            Fill::Entries(entries) => self.fill_entries(entries, value, span),
            Fill::Value(_) | Fill::Members(_) => self.fill(fill, value, span),
        }
    }

    fn fill_entries(
        &mut self,
        entries: &[(Expr, Fill)],
        mut map: ValueMut<'_>,
        span: Span,
    ) -> Outcome<()> {
        let Kind::Map { key: key_type, value: value_type } = map.ty().kind() else { return Ok(()) };
        map.clear_entries();
        self.meter.copies(entries.len().saturating_mul(value_type.layout().size()), span)?;
        entries.iter().try_for_each(|(key, fill)| {
            let key = self.eval(key)?.into_value(key_type).at(span)?;
            self.fill_nested(fill, map.reborrow().entry(key.as_ref()).at(span)?, span)
        })
    }

    fn range(&mut self, [from, to]: &[Expr; 2], ty: &Type, span: Span) -> Outcome<Val> {
        let (from, to) = (self.eval(from)?.integer(), self.eval(to)?.integer());
        let count = usize::try_from(to - from).unwrap_or(0);
        self.meter.steps(count as u64, span)?;
        self.meter.copies(count.saturating_mul(4), span)?;
        let mut vector = Value::default_of(ty).at(span)?;
        vector.as_mut().resize(count).at(span)?;
        for (index, number) in (from..to).enumerate() {
            vector
                .as_mut()
                .element(index)
                .and_then(|mut e| e.set_scalar(Scalar::Int(number)))
                .at(span)?;
        }
        Ok(Val::Data(Arc::new(vector)))
    }

    fn choose(&mut self, cases: &Match, span: Span) -> Outcome<Val> {
        let input = self.eval(&cases.input)?;
        for (test, value) in &cases.cases {
            if self.step(input.clone(), test)?.truth() {
                return self.eval(value);
            }
        }
        match (&cases.otherwise, input.scalar()) {
            (Some(value), _) => self.eval(value),
            (None, Some(input)) => fail(span, format!("no case matches {input}")),
            (None, None) => fail(span, "no case matches"),
        }
    }

    fn reference(&mut self, reference: &Reference, span: Span) -> Outcome<Val> {
        let template = self.entity(&reference.template, span)?;
        let arguments = reference.arguments.as_ref().map(|value| self.eval(value)).transpose()?;
        let arguments = arguments.as_ref().and_then(Val::data);
        references::make_reference(self.world, &reference.ty, template, arguments)
            .map(Val::take)
            .at(span)
    }
}
