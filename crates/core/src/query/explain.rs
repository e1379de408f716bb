//! A program as text.

use super::plan::{Ask, Half, Plan, Step, Subject, Var, each_of};
use super::planner::{Index, Op, Program};
use super::term::{Operator, Quantity};
use crate::World;

/// One line for each operation, indented within scopes.
pub(super) fn explain(world: &World, plan: &Plan, program: &Program) -> String {
    let (printer, mut text, mut depth) = (Printer { world, plan }, String::new(), 0);
    for op in &program.ops {
        depth -= usize::from(matches!(op, Op::Refute { .. }));
        text += &format!("{}{}\n", "  ".repeat(depth), printer.op(op));
        depth += usize::from(matches!(op, Op::Enter { .. }));
    }
    text
}

struct Printer<'a> {
    world: &'a World,
    plan: &'a Plan,
}

impl Printer<'_> {
    fn op(&self, op: &Op) -> String {
        match *op {
            Op::Scan { variable, index, by_depth } => {
                let index = match index {
                    Index::Tables => "the matching tables".into(),
                    Index::Everything => "all entities".into(),
                    Index::Clause(clause, _) => format!("the index of {}", self.clause(clause)),
                };
                let order = if by_depth { ", by depth" } else { "" };
                format!("scan {} from {index}{order}", self.variable(variable))
            }
            Op::Lookup(variable) => format!("look up {}", self.variable(variable)),
            Op::Visible => "test that $this is not hidden".into(),
            Op::Skip { clause, .. } => {
                let unsure = each_of(self.plan.clauses[clause].unsure);
                let unsure: Vec<_> = unsure.map(|variable| self.variable(variable)).collect();
                format!("skip the next term if {} is unbound", unsure.join(" or "))
            }
            Op::Follow(step, _) => format!("follow {}", self.step(&self.plan.steps[step])),
            Op::Probe(step) | Op::Recall(step, _) => {
                format!("test {}", self.step(&self.plan.steps[step]))
            }
            Op::Reached(step) => format!("note {}", self.step(&self.plan.steps[step])),
            Op::Match(clause, _) => format!("match {}", self.clause(clause)),
            Op::Enter { .. } => "unless {".into(),
            Op::Refute { .. } => "}".into(),
        }
    }

    fn variable(&self, variable: Var) -> String {
        format!("${}", self.plan.variables[variable as usize].name)
    }

    fn half(&self, half: Half) -> String {
        match half {
            Half::Entity(entity) => self.world.path(entity),
            Half::Variable(variable) => self.variable(variable),
            Half::All => "*".into(),
            Half::Any => "_".into(),
        }
    }

    fn clause(&self, clause: usize) -> String {
        let steps: Vec<_> = self.plan.steps_of(clause).iter().map(|it| self.step(it)).collect();
        steps.join(" || ")
    }

    fn step(&self, step: &Step) -> String {
        let source = match step.subject {
            Subject::Nothing => String::new(),
            Subject::Anyone => "_".into(),
            Subject::Entity(entity) => self.world.path(entity),
            Subject::Variable(variable) => self.variable(variable),
        };
        let (operator, equals) = match step.operator {
            Operator::And => ("", "=="),
            Operator::Not => ("!", "!="),
            Operator::Optional => ("?", "=="),
        };
        let first = self.half(step.first);
        match &step.ask {
            Ask::Id | Ask::Member(_) => {
                let target = step.target.map(|it| format!(", {}", self.half(it)));
                let (flags, target) = (self.flags(step), target.unwrap_or_default());
                format!("{operator}{first}({source}{flags}{target})")
            }
            Ask::OwnsFrom(Quantity::All) => format!("{operator}and|{first}({source})"),
            Ask::OwnsFrom(Quantity::Any) => format!("{operator}or|{first}({source})"),
            Ask::OwnsFrom(Quantity::None) => format!("{operator}not|{first}({source})"),
            Ask::Equal => format!("{source} {equals} {first}"),
            Ask::AtPath(path) => format!("{source} {equals} {path:?}"),
            Ask::Named { part, contains: true } => format!("{operator}{source} ~= {part:?}"),
            Ask::Named { part, .. } => format!("{operator}{source} ~= {:?}", format!("!{part}")),
        }
    }

    fn flags(&self, step: &Step) -> String {
        match step.up.map(|by| self.world.path(self.world.store.id_of(by).first())) {
            Some(by) if step.in_source => format!("|self|up {by}"),
            Some(by) => format!("|up {by}"),
            None if step.reads_own_bases() => "|self|up IsA".into(),
            None => String::new(),
        }
    }
}
