//! Cached queries that follow a pair, and ask about its target.

use crate::random::compare::sorted;
use crate::random::model::{ANY, Item};
use crate::random::question::{Operator, Question, answer};
use crate::random::run::{Run, Script};
use crate::random::schema::*;
use crate::support::Random;
use motes::{Entity, Of, Query, Term, Var, Variable, World, var};

struct Other;

impl Variable for Other {
    const NAME: &str = "other";
}

/// An entity, its target, and the target's `Mass`.
type Asked = (Entity, Var<Other>, Option<Of<&'static Mass, Other>>);
type Row = (Entity, Entity, Option<i32>);

/// `(by, $other), question($other), ?Mass($other)`
pub(crate) struct Join {
    by: Key,
    question: Question,
    query: Query<Asked>,
}

impl Join {
    pub(crate) fn new(run: &mut Run, random: &mut Random) -> Self {
        let by = LIKES + random.below((IS_A - LIKES + 1) as usize) as Key;
        let items = [LOAD, TINT, FLAG].map(Item::of).into_iter();
        let items: Vec<_> =
            items.chain([LIKES, AIMS, NEEDS].map(|it| Item::pair(it, ANY))).collect();
        let question = Question {
            operator: random.pick(&[Operator::And, Operator::Not, Operator::Optional]),
            own: random.one_in(3),
            ..Question::of(random.pick(&items))
        };
        let pair = Term::pair(run.script.handles.of(by), var(Other::NAME)).own().exact().direct();
        let about_target = question.term(&run.script.handles).source(var(Other::NAME));
        let query = run.world.query().terms([pair, about_target]).build().unwrap();
        Self { by, question, query }
    }

    /// The cached results, which are those of a new search.
    pub(crate) fn read(&mut self, world: &World) -> Vec<Row> {
        let rows = self.query.rows(world).unwrap();
        let rows: Vec<_> = rows.iter().map(|it| (it.0, *it.1, it.2.map(|mass| mass.0))).collect();
        let searched = self.query.matches(world).unwrap().map(|found| found.unwrap());
        let searched = searched.map(|found| (found.entity(), found.variable(Other::NAME).unwrap()));
        assert_eq!(sorted(rows.iter().map(|row| (row.0, row.1))), sorted(searched));
        rows
    }

    pub(crate) fn compare(&mut self, run: &Run) {
        let Script { model, handles, .. } = &run.script;
        let (pair, mut expected) = (Question::of(Item::pair(self.by, ANY)), Vec::new());
        for (key, answers) in answer(model, &[Question { own: true, ..pair }]) {
            let other = answers[0].unwrap().1.target.unwrap();
            let mass = model.owned(other, Item::of(MASS)).filter(|fact| fact.is_on);
            let row = (handles.of(key), handles.of(other), mass.and_then(|fact| fact.value));
            expected.extend(self.question.answers(model, other).iter().map(|_| row));
        }
        let found = self.read(&run.world).into_iter().filter(|row| run.is_modelled(row.0));
        assert_eq!(sorted(found), sorted(expected), "{} and {:?}", self.by, self.question);
    }
}
