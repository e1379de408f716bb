//! The operations of the random tests, and choosing one.

use super::model::{ANY, Item, Model};
use super::schema::*;
use crate::support::Random;

/// One of a few bundle types, with the number that all its values have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kit(pub(crate) usize, pub(crate) i32);

impl Kit {
    const PARTS: [&[Key]; 6] =
        [&[], &[MASS], &[MASS, LOAD], &[LOAD, FLAG, TINT], &[CREW, TINT], &[PREFAB, TINT, LOAD]];

    pub(crate) fn parts(self) -> impl Iterator<Item = (Item, Option<i32>)> {
        Self::PARTS[self.0].iter().map(move |&key| (Item::of(key), has_data(key).then_some(self.1)))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Operation {
    Spawn {
        bundle: Kit,
        parent: Option<Key>,
        name: &'static str,
        base: Option<Key>,
        with: Option<Item>,
    },
    SpawnBatch(Kit, usize),
    Despawn(Key),
    DespawnAll(Item),
    Add(Key, Item),
    Set(Key, Item, i32),
    SetBundle(Key, Kit),
    /// Writes `Tint` through a reference, and calls `modified`.
    Write(Key, i32),
    Remove(Key, Item),
    RemoveAll(Item),
    /// Takes out `Load`.
    Take(Key),
    Clear(Key),
    Toggle(Key, Item, bool),
    Move(Key, Option<Key>, &'static str),
    Shrink,
}

impl Operation {
    /// The entity that must be alive.
    pub(crate) fn subject(self) -> Option<Key> {
        use Operation::*;
        match self {
            Add(key, _) | Set(key, ..) | SetBundle(key, _) | Write(key, _) | Remove(key, _) => {
                Some(key)
            }
            Take(key) | Clear(key) | Toggle(key, ..) | Move(key, ..) => Some(key),
            _ => None,
        }
    }
}

/// Above this many entities, most operations delete.
const CROWD: usize = 28;

/// Chooses among the entities whose handles are known, and now and then a dead one.
pub(crate) struct Chooser<'a> {
    pub(crate) random: &'a mut Random,
    pub(crate) model: &'a Model,
    pub(crate) known: Vec<Key>,
}

impl Chooser<'_> {
    pub(crate) fn operation(&mut self) -> Operation {
        if self.known.iter().filter(|&&key| self.model.is_alive(key)).count() < 3 {
            return Operation::SpawnBatch(self.kit(), 3);
        }
        let (key, number) = (self.key(), self.number());
        if self.model.things.len() > CROWD && !self.random.one_in(3) {
            return Operation::Despawn(key);
        }
        match self.random.below(100) {
            0..16 => Operation::Spawn {
                bundle: self.kit(),
                parent: self.maybe_key(2),
                name: self.name(),
                base: self.maybe_key(3),
                with: self.random.one_in(4).then(|| self.tag()),
            },
            16..18 => Operation::SpawnBatch(self.kit(), self.random.below(5)),
            18..24 => Operation::Despawn(key),
            24 => Operation::DespawnAll(self.pattern(key)),
            25..52 => Operation::Add(key, self.item()),
            52..66 => Operation::Set(key, self.valued(), number),
            66..70 => Operation::SetBundle(key, self.kit()),
            70..72 => Operation::Write(key, number),
            72..82 => Operation::Remove(key, self.pattern(key)),
            82 => Operation::RemoveAll(self.pattern(key)),
            83..85 => Operation::Take(key),
            85 => Operation::Clear(key),
            86..93 => Operation::Toggle(key, self.owned_item(key), self.random.one_in(3)),
            93..99 => Operation::Move(key, self.maybe_key(2), self.name()),
            _ => Operation::Shrink,
        }
    }

    pub(crate) fn key(&mut self) -> Key {
        let live: Vec<_> = self.known.iter().copied().filter(|&k| self.model.is_alive(k)).collect();
        let may_be_dead = self.random.one_in(20);
        self.random.pick(if may_be_dead { &self.known } else { &live })
    }

    fn maybe_key(&mut self, chances: usize) -> Option<Key> {
        self.random.one_in(chances).then(|| self.key())
    }

    fn number(&mut self) -> i32 {
        self.random.below(1000) as i32
    }

    fn name(&mut self) -> &'static str {
        self.random.pick(&["", "", "", "a", "b", "c.d", "#1"])
    }

    fn kit(&mut self) -> Kit {
        Kit(self.random.below(Kit::PARTS.len()), self.number())
    }

    /// An id without a value that is none of the hierarchy's business.
    fn tag(&mut self) -> Item {
        match self.random.below(8) {
            0 => Item::of(self.random.pick(&[FLAG, FLAG, PREFAB, DISABLED])),
            1 => Item::of(self.key()),
            2 => Item::pair(self.key(), self.key()),
            _ => {
                let by = self.random.pick(&[LIKES, LIKES, WEDS, WEDS, KNOWS, NEEDS, NEEDS, GUARDS]);
                Item::pair(by, self.key())
            }
        }
    }

    fn valued(&mut self) -> Item {
        match self.random.below(10) {
            0..5 => Item::of(self.random.pick(&[MASS, LOAD, TINT, CREW])),
            5..8 => Item::pair(self.random.pick(&[OWES, AIMS]), self.key()),
            8 => Item::pair(LIKES, self.random.pick(&[MASS, LOAD])),
            _ => Item::pair(self.key(), self.random.pick(&[MASS, LOAD, FLAG])),
        }
    }

    fn item(&mut self) -> Item {
        match self.random.below(16) {
            0..7 => self.tag(),
            7..10 => self.valued(),
            10..13 => Item::pair(self.random.pick(&[CHILD_OF, IS_A]), self.key()),
            13 => {
                let event = self.random.pick(&[ON_DELETE, ON_DELETE_TARGET]);
                Item::pair(event, self.random.pick(&[DELETE, DELETE, PANIC]))
            }
            _ => {
                let choices = [Item::of(TINT), Item::of(CREW), Item::pair(GUARDS, self.key())];
                Item { is_auto_override: true, ..self.random.pick(&choices) }
            }
        }
    }

    fn owned_item(&mut self, key: Key) -> Item {
        let mut items = self.model.items(key);
        items.retain(|item| item.halves().all(|k| k < FIRST_SPAWNED || self.known.contains(&k)));
        items.push(self.item());
        self.random.pick(&items)
    }

    /// An id, perhaps with a wildcard, that no definition has.
    pub(crate) fn pattern(&mut self, key: Key) -> Item {
        let item = self.owned_item(key);
        match (item.first, item.target) {
            (ON_DELETE | ON_DELETE_TARGET, _) => Item::of(FLAG),
            (first, Some(_)) if first != CHILD_OF && self.random.one_in(4) => {
                Item { target: Some(ANY), ..item }
            }
            (_, Some(FIRST_SPAWNED..)) if self.random.one_in(4) => Item { first: ANY, ..item },
            _ => item,
        }
    }
}
