//! Refusing the terms that make no sense, whatever stands around them.

use super::term::{MAX_SCOPE_DEPTH, Named, Operand, Operator, Order, Source, Term, Test, Yield};
use crate::builtin::{self, IS_A};
use crate::storage::Traits;
use crate::{AnyEntity, Entity, Error, ErrorKind, Result, World};

pub(super) fn invalid<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::new(ErrorKind::Invalid, message))
}

/// Makes an error start with the label of the term that caused it.
pub(super) fn blame(term: &Term, error: Error) -> Error {
    match &term.label {
        Some(label) => Error::new(error.kind(), format!("{label}: {error}")),
        None => error,
    }
}

/// Gives the Rust types in a term their entities, and checks it.
pub(super) fn register(world: &mut World, term: &Term) -> Result<()> {
    for entity in entities(term) {
        let entity = entity.register(world)?;
        world.check_alive(entity).map_err(|error| blame(term, error))?;
    }
    check(world, term).map_err(|error| blame(term, error))?;
    match &term.test {
        Test::Either(terms) | Test::Scope { terms, .. } => {
            if terms.iter().any(|term| term.yields != Yield::Nothing) {
                return invalid("a field can't be in a scope or a chain");
            }
            terms.iter().try_for_each(|term| register(world, term))
        }
        _ => Ok(()),
    }
}

fn entity_of(operand: &Operand) -> Option<AnyEntity> {
    if let Named::Entity(entity) = operand.0 { Some(entity) } else { None }
}

fn entities(term: &Term) -> impl Iterator<Item = AnyEntity> {
    let [first, target] = match &term.test {
        Test::Has { first, target, .. } => [entity_of(first), target.as_ref().and_then(entity_of)],
        Test::OwnsFrom(_, kit) => [Some(*kit), None],
        Test::Equal(other) => [entity_of(other), None],
        _ => [None, None],
    };
    let source = if let Source::Given(source) = &term.source { entity_of(source) } else { None };
    [first, target, source, term.up].into_iter().flatten()
}

/// The entity that an operand names, unless it is a variable or a wildcard.
fn fixed(world: &World, operand: &Operand) -> Option<Entity> {
    Some(entity_of(operand)?.find(world)).filter(|&entity| !builtin::is_wildcard(entity))
}

fn check(world: &World, term: &Term) -> Result<()> {
    let is_bare = term.operator == Operator::And && !term.has_modifiers();
    match &term.test {
        Test::Has { first, target, .. } => {
            let first = fixed(world, first);
            check_walk(world, term, first)?;
            match first.zip(target.as_ref()) {
                Some((first, target)) if term.member.is_none() => {
                    check_pair(world, term, first, target)
                }
                _ => Ok(()),
            }
        }
        Test::OwnsFrom(_, kit) if builtin::is_wildcard(kit.find(world)) || term.up.is_some() => {
            invalid("`and|`, `or|` and `not|` take one named entity, and don't look upwards")
        }
        Test::Equal(_) | Test::AtPath(_) | Test::Named { .. } => check_comparison(world, term),
        Test::Either(_) if !is_bare => invalid("a `||` chain takes no operator or flag as a whole"),
        Test::Either(terms) => terms.iter().try_for_each(check_alternative),
        Test::Scope { depth, .. } if *depth > MAX_SCOPE_DEPTH => {
            Err(Error::new(ErrorKind::Limit, format!("scopes nest at most {MAX_SCOPE_DEPTH} deep")))
        }
        Test::Scope { terms, .. } if terms.is_empty() => invalid("a scope needs a term"),
        Test::Scope { .. } if !is_bare => invalid("a scope takes no other operator or flag"),
        _ => Ok(()),
    }
}

fn check_alternative(term: &Term) -> Result<()> {
    let why = match term.test {
        _ if term.operator != Operator::And => "a term in `||` can't have `!`, `?` or `!=`",
        _ if term.order != Order::Any => "a term in `||` can't have `cascade`",
        _ if matches!(term.source, Source::Nothing) => "a term in `||` needs a source",
        Test::Scope { .. } | Test::Either(_) => "a scope or a modified chain can't be in `||`",
        _ => return Ok(()),
    };
    invalid(why).map_err(|error| blame(term, error))
}

fn check_comparison(world: &World, term: &Term) -> Result<()> {
    let Source::Given(Operand(Named::Variable(left))) = &term.source else {
        return invalid("the left side of a comparison must be a variable");
    };
    match &term.test {
        _ if term.operator == Operator::Optional || term.has_flags() => {
            invalid("a comparison can't be optional, and takes no flags")
        }
        Test::Equal(Operand(Named::Variable(right))) if left == right => {
            invalid(format!("${left} is compared with itself"))
        }
        Test::Equal(right @ Operand(Named::Entity(_))) if fixed(world, right).is_none() => {
            invalid("a wildcard can't be compared")
        }
        _ => Ok(()),
    }
}

fn check_walk(world: &World, term: &Term, first: Option<Entity>) -> Result<()> {
    let has = |entity, name| world.store.traits_of(entity).contains(name);
    match (term.up.map(|up| up.find(world)), first) {
        (Some(up), _) if !has(up, Traits::TRAVERSABLE) => {
            invalid(format!("{} is not Traversable, so it can't be walked up", world.path(up)))
        }
        (Some(IS_A), Some(first)) if !has(first, Traits::INHERIT) => invalid(format!(
            "{} is not marked Inherit, so it can't be sought in bases",
            world.path(first)
        )),
        _ => Ok(()),
    }
}

fn check_pair(world: &World, term: &Term, relationship: Entity, target: &Operand) -> Result<()> {
    let Some(info) = world.store.info_of(relationship).map(|info| world.store.info(info)) else {
        return Ok(());
    };
    let is_loop = match (&term.source, &target.0) {
        (Source::Default, Named::Variable(target)) => target == "this",
        (Source::Given(Operand(Named::Variable(source))), Named::Variable(to)) => source == to,
        (Source::Given(source), _) => {
            fixed(world, source).is_some_and(|source| Some(source) == fixed(world, target))
        }
        _ => false,
    };
    let name = || world.path(relationship);
    if is_loop && info.has(Traits::ACYCLIC) && !info.has(Traits::REFLEXIVE) {
        return invalid(format!("{} is Acyclic, so no entity is its own target", name()));
    }
    match fixed(world, target).filter(|_| info.has(Traits::ONE_OF)) {
        Some(target) if world.store.parent(target) != info.one_of => invalid(format!(
            "the targets of {} are the children of {}, and {} is not one",
            name(),
            world.path(info.one_of),
            world.path(target)
        )),
        _ => Ok(()),
    }
}
