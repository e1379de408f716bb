//! Finding what differs between two simulations, entity by entity.

use foldhash::HashMap;
use motes_core::persist::format::{Column, Contents, Group, Subject};
use motes_core::{Entity, Id};

/// Something that can be said of an entity.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Aspect {
    Alive,
    Name,
    Alias,
    Has(Id),
    Off(Id),
}

/// An aspect's packed value with its form, if it has one.
pub(crate) type Cell<'a> = Option<(u32, &'a [u8])>;

/// An aspect as it was and as it is. It is absent on at most one side.
pub(crate) struct Change<'a> {
    pub(crate) entity: Entity,
    pub(crate) aspect: Aspect,
    pub(crate) old: Option<Cell<'a>>,
    pub(crate) new: Option<Cell<'a>>,
}

fn aspects(group: &Group) -> Vec<(Aspect, Option<&Column>)> {
    let held = group.subject.ids().iter().map(|&id| (Aspect::Has(id), group.column(id)));
    match group.subject {
        Subject::Table(_) => held.chain([(Aspect::Alive, None)]).collect(),
        Subject::Holders(_) | Subject::Definitions(_) => held.collect(),
        Subject::Off(id) => vec![(Aspect::Off(id), None)],
        Subject::Names => vec![(Aspect::Name, group.column(Id::NULL))],
        Subject::Aliases => vec![(Aspect::Alias, group.column(Id::NULL))],
        Subject::Targets(..) | Subject::Free(_) => Vec::new(),
    }
}

/// The groups of both sides, paired by subject.
pub(crate) fn paired<'a>(
    old: &'a Contents,
    new: &'a Contents,
) -> impl Iterator<Item = [Option<&'a Group>; 2]> {
    let (mut old, mut new) = (old.groups.iter().peekable(), new.groups.iter().peekable());
    std::iter::from_fn(move || {
        let least = old.peek().into_iter().chain(new.peek()).map(|&group| &group.subject).min()?;
        Some([old.next_if(|it| it.subject == *least), new.next_if(|it| it.subject == *least)])
    })
}

/// Visits each change once, in no particular order. Of the entities that only `new` has, it tells no
/// more than that they are alive, unless they are `wanted`.
pub(crate) fn compare<'a>(
    old: &'a Contents,
    new: &'a Contents,
    wanted: impl Fn(Entity) -> bool,
    mut visit: impl FnMut(Change<'a>),
) {
    let mut agreement = HashMap::default();
    let mut agree = |a: u32, b: u32| {
        *agreement.entry((a, b)).or_insert_with(|| old.schema.agrees(a, &new.schema, b))
    };
    let are_equal = |agree: bool, (a, was): (u32, &[u8]), (b, is): (u32, &[u8])| match agree {
        true => was == is,
        false => {
            matches!((old.schema.unpack(a, was), new.schema.unpack(b, is)), (Ok(was), Ok(is)) if was == is)
        }
    };
    // What is not in the same row of the same group on both sides.
    let (mut left, mut arrived) = (HashMap::default(), Vec::new());
    for [before, after] in paired(old, new) {
        let [was, is] = [before, after].map(|group| group.map_or(&[][..], |group| &group.entities));
        let is_same = was == is;
        if is_same
            && after.is_some_and(|it| it.columns.is_empty())
            && before.is_some_and(|it| it.columns.is_empty())
        {
            continue;
        }
        let [old_aspects, new_aspects] =
            [before, after].map(|group| group.map(aspects).unwrap_or_default());
        for at in 0..old_aspects.len().max(new_aspects.len()) {
            let (then, now) = (old_aspects.get(at), new_aspects.get(at));
            let aspect = then.or(now).expect("one side has it").0;
            let (then, now) = (then.and_then(|it| it.1), now.and_then(|it| it.1));
            let agrees =
                then.zip(now).is_none_or(|(a, b)| a.id == Id::NULL || agree(a.form, b.form));
            if is_same && agrees && then.map(|it| &it.rows) == now.map(|it| &it.rows) {
                continue;
            }
            for row in 0..was.len().max(is.len()) {
                let cell =
                    |column: Option<&'a Column>| column.map(|it| (it.form, it.rows.row(row)));
                match (was.get(row), is.get(row)) {
                    (Some(&entity), Some(&same)) if entity == same => match (cell(then), cell(now))
                    {
                        (None, None) => {}
                        (Some(a), Some(b)) if are_equal(agrees, a, b) => {}
                        (a, b) => visit(Change { entity, aspect, old: Some(a), new: Some(b) }),
                    },
                    (gone, come) => {
                        left.extend(gone.map(|&entity| ((entity, aspect), cell(then))));
                        let come =
                            come.filter(|&&entity| aspect == Aspect::Alive || wanted(entity));
                        arrived.extend(come.map(|&entity| (entity, aspect, cell(now))));
                    }
                }
            }
        }
    }
    for (entity, aspect, cell) in arrived {
        let is_text = matches!(aspect, Aspect::Name | Aspect::Alias);
        match (left.remove(&(entity, aspect)), cell) {
            (Some(None), None) => {}
            (Some(Some(a)), Some(b)) if are_equal(is_text || agree(a.0, b.0), a, b) => {}
            (old, new) => visit(Change { entity, aspect, old, new: Some(new) }),
        }
    }
    left.into_iter().for_each(|((entity, aspect), old)| {
        visit(Change { entity, aspect, old: Some(old), new: None })
    });
}

/// The parent and name of each `wanted` entity that has either.
pub(crate) fn places(
    contents: &Contents,
    wanted: impl Fn(Entity) -> bool,
) -> HashMap<Entity, (Entity, &str)> {
    let mut places: HashMap<_, (Entity, &str)> = HashMap::default();
    for group in &contents.groups {
        let rows = group.entities.iter().copied().enumerate().filter(|&(_, entity)| wanted(entity));
        match (&group.subject, group.columns.first()) {
            (Subject::Holders(id), _)
                if id.first() == *crate::document::CHILD_OF && !id.is_auto_override() =>
            {
                rows.for_each(|(_, child)| {
                    places.entry(child).or_default().0 = id.target().unwrap_or_default()
                });
            }
            (Subject::Names, Some(names)) => {
                rows.for_each(|(row, it)| {
                    places.entry(it).or_default().1 =
                        str::from_utf8(names.rows.row(row)).unwrap_or("\u{fffd}")
                });
            }
            _ => {}
        }
    }
    places
}
