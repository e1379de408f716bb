//! Listing the named roots first. The Explorer's tree shows one page of roots, which a game's
//! bullets would otherwise fill before its scripts and types were reached.

use super::TextQuery;
use motes_core::{Entity, Match, Query, Term, World};
use motes_syntax::query::{Item, Operator, RefKind, Test};

/// With more named roots than this, the query's own order stands.
const MAX_NAMED: usize = 2000;

fn asks_for_root(item: &Item) -> bool {
    let Item::Term(term) = item else { return false };
    let Test::Has { source, second: Some(target), .. } = &term.test else { return false };
    term.operator == Operator::And
        && source.entity.is_none()
        && target.name.kind == RefKind::Nothing
}

/// The query for a given `$this`, if it has the term `(ChildOf, #0)`. All roots share the budget.
pub(super) fn query_of_one(
    world: &mut World,
    items: &[Item],
    terms: &[Term],
    budget: u64,
) -> Option<Query<()>> {
    items.iter().find(|item| asks_for_root(item))?;
    let query = world.query().terms(terms.iter().cloned()).bind("this", Entity::NULL);
    query.budget(budget / MAX_NAMED as u64).build().ok()
}

/// The results about named roots, or at least `most` of them. None if they are not to go first.
pub(super) fn named<'w>(
    text: &mut TextQuery,
    world: &'w World,
    most: usize,
) -> Option<Vec<Match<'w>>> {
    let of_one = text.of_one_root.as_mut()?;
    let roots: Vec<_> = world.named_roots().take(MAX_NAMED + 1).collect();
    if roots.len() > MAX_NAMED {
        return None;
    }
    let mut results = Vec::new();
    for root in roots {
        if results.len() < most && text.query.has_result(world, root) {
            of_one.bind("this", root).ok()?;
            results.extend(of_one.results(world).ok()?);
        }
    }
    Some(results)
}
