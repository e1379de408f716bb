//! What the remote API says about a query itself: its fields, types, terms and plan.

use super::TextQuery;
use super::json::{ResultOptions, label, object, string};
use super::lower::{Lowering, Shape};
use motes_core::{Entity, Id, Result, World, builtin};
use motes_reflect::json;
use motes_syntax::query::{Access, Comparison, Item, Operand, Operator, Ref, RefKind, Term, Test};
use serde_json::{Value, json};

/// The Explorer takes the start of each of a plan's lines for a colour.
const PLAIN_COLOUR: &str = "[[0;49m";

/// What one field was written as.
#[derive(Clone, Copy)]
enum Written<'a> {
    /// One term, or the alternatives of a chain.
    Terms(&'a [Term]),
    Open {
        is_negated: bool,
    },
    Close,
}

fn flatten<'a>(items: &'a [Item], fields: &mut Vec<Written<'a>>) {
    for item in items {
        match item {
            Item::Term(term) => fields.push(Written::Terms(std::slice::from_ref(term))),
            Item::Or(terms) => fields.push(Written::Terms(terms)),
            Item::Not(inner) | Item::Scope(inner) => {
                fields.push(Written::Open { is_negated: matches!(item, Item::Not(_)) });
                flatten(inner, fields);
                fields.push(Written::Close);
            }
        }
    }
}

/// The members of the reply that the options ask for, beside `results`.
pub(super) fn members(
    query: &mut TextQuery,
    world: &World,
    options: &ResultOptions,
) -> Result<Vec<String>> {
    let (mut members, mut written) = (Vec::new(), Vec::new());
    if options.query_plan {
        let plan = query.plan(world)?;
        let lines = plan.lines().enumerate();
        let plan: String = lines.map(|(at, op)| format!("{PLAIN_COLOUR}{at:2}. {op}\n")).collect();
        members.push(format!("\"query_plan\":{}", string(&plan)));
    }
    flatten(&query.items, &mut written);
    let names = Lowering { world, scope: query.scope, text: "" };
    let describer = Describer { names, full_paths: options.entity.full_paths };
    let fields = || written.iter().copied().zip(&query.shapes);
    if options.entity.type_info {
        let schemas = query.shapes.iter().filter_map(|shape| describer.schema(shape).transpose());
        let schemas = schemas.map(|it| it.map(|(ty, schema)| format!("{ty}:{schema}")));
        let mut schemas = schemas.collect::<Result<Vec<_>>>()?;
        schemas.sort();
        schemas.dedup();
        members.push(format!("\"type_info\":{}", object(&schemas)));
    }
    if options.field_info {
        let infos = fields().map(|(field, shape)| describer.field(field, shape));
        members.push(format!("\"field_info\":[{}]", infos.collect::<Result<Vec<_>>>()?.join(",")));
    }
    if options.query_info {
        let terms: Vec<_> = fields().flat_map(|(it, shape)| describer.terms(it, shape)).collect();
        let info = json!({"vars": query.variables().collect::<Vec<_>>(), "terms": terms});
        members.push(format!("\"query_info\":{info}"));
    }
    Ok(members)
}

struct Describer<'a> {
    names: Lowering<'a>,
    full_paths: bool,
}

impl Describer<'_> {
    fn label(&self, entity: Option<Entity>) -> String {
        label(self.names.world, entity, self.full_paths)
    }

    /// The entity that a name stands for, which for a target may depend on its relationship.
    fn entity(&self, name: &Ref, relationship: Option<Entity>) -> Option<Entity> {
        match name.kind {
            RefKind::Nothing => Some(Entity::NULL),
            _ => self.names.target(relationship, name).ok()?.1,
        }
    }

    fn core(&self, name: &str) -> String {
        if self.full_paths { format!("flecs.core.{name}") } else { name.to_owned() }
    }

    /// The type of a field's values and its schema, both as JSON.
    fn schema(&self, shape: &Shape) -> Result<Option<(String, String)>> {
        let world = self.names.world;
        let Some(ty) = shape.ty.as_ref().filter(|ty| ty.is_reflected()) else { return Ok(None) };
        let name = world.entity_of_type(ty).map_or(ty.name().into(), |it| self.label(Some(it)));
        Ok(Some((string(&name), json::schema(world, ty)?)))
    }

    fn field(&self, field: Written<'_>, shape: &Shape) -> Result<String> {
        let (id, operator, first) = match field {
            Written::Open { is_negated } => (self.core("ScopeOpen"), negated_if(is_negated), None),
            Written::Close => (self.core("ScopeClose"), Operator::And, None),
            Written::Terms(terms) => match &terms[0].test {
                Test::Compare { comparison, .. } => {
                    (self.core(predicate(*comparison)), operator_of(&terms[0]), None)
                }
                Test::Has { first, second, .. } => {
                    let first = self.entity(&first.name, None);
                    let target = second.as_ref().map(|it| self.label(self.entity(&it.name, first)));
                    let id = self.label(first);
                    let id = target.map_or(id.clone(), |target| format!("({id},{target})"));
                    (id, terms[0].operator, first.filter(|_| second.is_some()))
                }
            },
        };
        let mut members = vec![format!("\"id\":{}", string(&id))];
        let is_exclusive = first.is_some_and(|it| self.names.world.owns(it, builtin::EXCLUSIVE));
        let flags = [
            ("optional", operator == Operator::Optional),
            ("not", operator == Operator::Not),
            ("exclusive", is_exclusive),
        ];
        members.extend(flags.iter().filter(|flag| flag.1).map(|it| format!("\"{}\":true", it.0)));
        let schema = self.schema(shape)?;
        members.extend(schema.map(|(ty, schema)| format!("\"type\":{ty},\"schema\":{schema}")));
        Ok(object(&members))
    }

    fn terms(&self, field: Written<'_>, shape: &Shape) -> Vec<Value> {
        let brace = |name, operator| {
            vec![json!({
                "oper": operator_name(operator), "inout": "none", "has_value": false,
                "src": {"entity": "#0"}, "first": {"entity": self.core(name)}, "flags": [],
            })]
        };
        match field {
            Written::Open { is_negated } => brace("ScopeOpen", negated_if(is_negated)),
            Written::Close => brace("ScopeClose", Operator::And),
            Written::Terms(terms) => {
                let mut all: Vec<_> = terms.iter().map(|term| self.term(term, shape)).collect();
                // Each but the last of a chain is joined to the next.
                all.iter_mut().rev().skip(1).for_each(|term| term["oper"] = "or".into());
                all
            }
        }
    }

    fn operand(&self, name: &Ref, relationship: Option<Entity>) -> Value {
        match &name.kind {
            RefKind::Variable(name) => json!({"var": name}),
            RefKind::Wildcard => json!({"var": "*"}),
            RefKind::Any => json!({"var": "_"}),
            _ => json!({"entity": self.label(self.entity(name, relationship))}),
        }
    }

    fn term(&self, term: &Term, shape: &Shape) -> Value {
        let mut info = json!({
            "oper": operator_name(operator_of(term)),
            "inout": access_name(term.access),
            "has_value": shape.ty.is_some(),
            "flags": ["self"],
        });
        let (first, source, second) = match &term.test {
            Test::Has { first, source, second } => (&first.name, source, second),
            Test::Compare { left, comparison, right } => {
                info["inout"] = "none".into();
                info["src"] = self.operand(left, None);
                info["first"] = json!({"entity": self.core(predicate(*comparison))});
                info["second"] = match right {
                    Operand::Text(text) if lacks(*comparison, right) => json!({"name": text[1..]}),
                    Operand::Text(text) => json!({"name": text}),
                    Operand::Ref(other) => self.operand(other, None),
                };
                return info;
            }
        };
        let (world, named) = (self.names.world, self.entity(first, None));
        let has = |id: Id| named.is_some_and(|it| world.owns(it, id));
        info["first"] = self.operand(first, None);
        info["src"] = match &source.entity {
            Some(name) => self.operand(name, None),
            None if has(Id::of(builtin::SINGLETON)) => info["first"].clone(),
            None => json!({"var": "this"}),
        };
        if let Some(second) = second {
            info["second"] = self.operand(&second.name, named);
        }
        let walks = source.up || source.cascade;
        let inherit = Id::pair(builtin::ON_INSTANTIATE, builtin::INHERIT);
        let inherits = !walks && !source.own && has(inherit);
        let flags = [
            ("self", source.own || !walks),
            ("up", (source.up && !source.cascade) || inherits),
            ("cascade", source.cascade),
            ("desc", source.descending),
        ];
        info["flags"] = flags.iter().filter(|flag| flag.1).map(|flag| flag.0).collect();
        if walks || inherits {
            let usual = if inherits { builtin::IS_A } else { builtin::CHILD_OF };
            let along = source.relationship.as_ref().and_then(|name| self.entity(name, None));
            info["trav"] = json!({"entity": self.label(along.or(Some(usual)))});
        }
        info
    }
}

fn negated_if(is_negated: bool) -> Operator {
    if is_negated { Operator::Not } else { Operator::And }
}

/// Whether it is `~= "!text"`.
fn lacks(comparison: Comparison, right: &Operand) -> bool {
    comparison == Comparison::Contains && matches!(right, Operand::Text(it) if it.starts_with('!'))
}

fn operator_of(term: &Term) -> Operator {
    match &term.test {
        Test::Compare { comparison, right, .. } => {
            negated_if(*comparison == Comparison::Unequal || lacks(*comparison, right))
        }
        Test::Has { .. } => term.operator,
    }
}

fn predicate(comparison: Comparison) -> &'static str {
    if comparison == Comparison::Contains { "PredMatch" } else { "PredEq" }
}

fn operator_name(operator: Operator) -> &'static str {
    match operator {
        Operator::And => "and",
        Operator::Not => "not",
        Operator::Optional => "optional",
        Operator::AndFrom => "andfrom",
        Operator::OrFrom => "orfrom",
        Operator::NotFrom => "notfrom",
    }
}

fn access_name(access: Access) -> &'static str {
    match access {
        Access::Default => "default",
        Access::In => "in",
        Access::Out => "out",
        Access::InOut => "inout",
        Access::None => "none",
        Access::Filter => "filter",
    }
}
