//! Terms in the query language.

use super::term::{Named, Operand, Operator, Order, Quantity, Source, Term, Test};
use crate::{AnyEntity, World, builtin};

/// A text that reads back as terms with the same matches.
pub(crate) fn spell(world: &World, terms: &[Term]) -> String {
    Speller(world).all(terms, ", ")
}

struct Speller<'w>(&'w World);

impl Speller<'_> {
    fn all(&self, terms: &[Term], separator: &str) -> String {
        terms.iter().filter_map(|term| self.term(term)).collect::<Vec<_>>().join(separator)
    }

    fn entity(&self, entity: AnyEntity) -> String {
        let (world, entity) = (self.0, entity.find(self.0));
        if builtin::is_wildcard(entity) {
            return world.name(entity).unwrap_or_default().into();
        }
        let mut names = Vec::new();
        for step in std::iter::successors(Some(entity), |&step| world.parent(step)) {
            names.push(world.name(step).map_or_else(|| step.to_string(), escaped));
            if world.name(step).is_none() {
                break;
            }
        }
        names.reverse();
        names.join(".")
    }

    fn operand(&self, operand: &Operand) -> String {
        match &operand.0 {
            Named::Entity(entity) => self.entity(*entity),
            Named::Variable(name) => format!("${name}"),
        }
    }

    /// What stands first between a term's parentheses.
    fn source(&self, term: &Term) -> String {
        let mut text = match &term.source {
            Source::Nothing => return String::new(),
            Source::Default => String::from("$this"),
            Source::Given(source) => self.operand(source),
        };
        text.extend(term.own.then_some("|self"));
        if let Some(up) = term.up {
            let walk = match term.order {
                Order::Any => "up",
                Order::AncestorsFirst => "cascade",
                Order::AncestorsLast => "cascade|desc",
            };
            text += &format!("|{walk} {}", self.entity(up));
        }
        text
    }

    fn id(&self, term: &Term, first: &Operand, target: Option<&Operand>) -> String {
        let (world, mut text) = (self.0, self.operand(first));
        let named = if let Named::Entity(it) = first.0 { Some(it.find(world)) } else { None };
        text.extend(term.member.as_ref().map(|member| format!(".{}", escaped(member))));
        // `|self` is written only where it makes a difference.
        let has_subtypes = |it| world.sources(it, builtin::IS_A).next().is_some();
        text.extend((term.is_exact && named.is_some_and(has_subtypes)).then_some("|self"));
        let is_direct =
            term.is_direct && named.is_some_and(|it| world.owns(it, builtin::TRANSITIVE));
        let flag = if is_direct { "|self" } else { "" };
        let target = target.map(|target| format!("{}{flag}", self.operand(target)));
        let is_plain = matches!(term.source, Source::Default) && !term.own && term.up.is_none();
        match (target, is_plain) {
            (None, true) => text,
            (None, false) => format!("{text}({})", self.source(term)),
            (Some(target), true) => format!("({text}, {target})"),
            (Some(target), false) if matches!(term.source, Source::Nothing) => {
                format!("{text}(#0, {target})")
            }
            (Some(target), false) => format!("{text}({}, {target})", self.source(term)),
        }
    }

    fn term(&self, term: &Term) -> Option<String> {
        let (prefix, equals) = match term.operator {
            Operator::And => ("", "=="),
            Operator::Not => ("!", "!="),
            Operator::Optional => ("?", "=="),
        };
        let source = self.source(term);
        Some(match &term.test {
            Test::Has { first, target, .. } => {
                format!("{prefix}{}", self.id(term, first, target.as_ref()))
            }
            Test::OwnsFrom(quantity, kit) => {
                let word = match quantity {
                    Quantity::All => "and",
                    Quantity::Any => "or",
                    Quantity::None => "not",
                };
                format!("{word}|{}({source})", self.entity(*kit))
            }
            Test::Equal(other) => format!("{source} {equals} {}", self.operand(other)),
            Test::AtPath(path) => format!("{source} {equals} {path:?}"),
            Test::Named { part, contains: true } => format!("{source} ~= {part:?}"),
            Test::Named { part, .. } => format!("{source} ~= {:?}", format!("!{part}")),
            Test::Either(terms) => self.all(terms, " || "),
            Test::Scope { terms, .. } => format!("!{{ {} }}", self.all(terms, ", ")),
            _ => return None,
        })
    }
}

/// A name with a backslash before each character that could end it or mean something else.
fn escaped(name: &str) -> String {
    let mut text = String::new();
    for (at, c) in name.char_indices() {
        let is_plain =
            c.is_alphabetic() || c == '_' && name.len() > 1 || c.is_ascii_digit() && at > 0;
        text.extend((!is_plain).then_some('\\').into_iter().chain([c]));
    }
    text
}
