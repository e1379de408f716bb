//! A slow and obvious ECS, made of ordered maps.

use super::operation::Operation;
use super::schema::*;
use motes_core::Trait;
use std::collections::{BTreeMap, BTreeSet};

/// A wildcard, in either half.
pub(crate) const ANY: Key = Key::MAX;

/// The model's form of an id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Item {
    pub(crate) first: Key,
    pub(crate) target: Option<Key>,
    pub(crate) is_auto_override: bool,
}

impl Item {
    pub(crate) fn of(first: Key) -> Self {
        Self { first, target: None, is_auto_override: false }
    }

    pub(crate) fn pair(first: Key, target: Key) -> Self {
        Self { target: Some(target), ..Self::of(first) }
    }

    pub(crate) fn halves(self) -> impl Iterator<Item = Key> {
        std::iter::once(self.first).chain(self.target)
    }

    /// The half whose type its value has.
    pub(crate) fn ty(self) -> Option<Key> {
        self.halves().find(|&half| has_data(half) && !self.is_auto_override)
    }

    pub(crate) fn fits(self, pattern: Self) -> bool {
        (self.target.is_some(), self.is_auto_override)
            == (pattern.target.is_some(), pattern.is_auto_override)
            && self.halves().zip(pattern.halves()).all(|(a, b)| a == b || b == ANY)
    }

    pub(crate) fn is(self, name: Trait) -> bool {
        !self.is_auto_override && is(self.first, name)
    }
}

/// What an entity holds of an id.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fact {
    pub(crate) value: Option<i32>,
    pub(crate) is_on: bool,
    /// When it came, and when its value was last set.
    pub(crate) since: u32,
    pub(crate) written: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Thing {
    pub(crate) name: &'static str,
    pub(crate) facts: BTreeMap<Item, Fact>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Refusal {
    /// The world must refuse it too.
    Wrong,
    /// The outcome is left open, so the operation is not tried.
    Open,
}

type Outcome<T = ()> = Result<T, Refusal>;

fn require(condition: bool) -> Outcome {
    if condition { Ok(()) } else { Err(Refusal::Wrong) }
}

#[derive(Clone, Default)]
pub(crate) struct Model {
    pub(crate) things: BTreeMap<Key, Thing>,
    spawned: Key,
    pub(crate) clock: u32,
}

impl Model {
    pub(crate) fn next_key(&self) -> Key {
        FIRST_SPAWNED + self.spawned
    }

    pub(crate) fn is_alive(&self, key: Key) -> bool {
        key < FIRST_SPAWNED || self.things.contains_key(&key)
    }

    pub(crate) fn owned(&self, key: Key, item: Item) -> Option<Fact> {
        self.things.get(&key)?.facts.get(&item).copied()
    }

    /// What the entity owns or inherits, and from whom.
    pub(crate) fn seen(&self, key: Key, item: Item) -> Option<(Key, Fact)> {
        let holders =
            if is(item.first, Trait::Inherit) { self.lineage(key, IS_A) } else { vec![key] };
        holders.into_iter().find_map(|holder| Some((holder, self.owned(holder, item)?)))
    }

    /// The entity, its first target, the first target of that, and so on.
    pub(crate) fn lineage(&self, key: Key, by: Key) -> Vec<Key> {
        std::iter::successors(Some(key), |&key| self.target(key, by)).collect()
    }

    /// The ids of an entity, oldest first.
    pub(crate) fn items(&self, key: Key) -> Vec<Item> {
        let mut facts: Vec<_> = self.things.get(&key).iter().flat_map(|t| &t.facts).collect();
        facts.sort_by_key(|(_, fact)| fact.since);
        facts.into_iter().map(|(&item, _)| item).collect()
    }

    pub(crate) fn targets(&self, key: Key, by: Key) -> Vec<Key> {
        let pairs = self.items(key).into_iter().filter(|item| item.fits(Item::pair(by, ANY)));
        pairs.filter_map(|item| item.target).collect()
    }

    pub(crate) fn target(&self, key: Key, by: Key) -> Option<Key> {
        let mut items = self.things.get(&key)?.facts.keys();
        items.find(|item| item.fits(Item::pair(by, ANY)))?.target
    }

    /// Each entity with each id of its own that fits a pattern, oldest first.
    pub(crate) fn owners(&self, pattern: Item) -> Vec<(Key, Item)> {
        let mut found: Vec<_> = self.facts().filter(|(_, item, _)| item.fits(pattern)).collect();
        found.sort_by_key(|(.., fact)| fact.since);
        found.into_iter().map(|(key, item, _)| (key, item)).collect()
    }

    pub(crate) fn sources(&self, target: Key, by: Key) -> Vec<Key> {
        self.owners(Item::pair(by, target)).into_iter().map(|(key, _)| key).collect()
    }

    pub(crate) fn facts(&self) -> impl Iterator<Item = (Key, Item, Fact)> {
        let things = self.things.iter();
        things.flat_map(|(&key, thing)| thing.facts.iter().map(move |(&i, &fact)| (key, i, fact)))
    }

    /// Changes nothing unless it succeeds.
    pub(crate) fn apply(&mut self, operation: Operation) -> Outcome {
        let mut changed = self.clone();
        changed.attempt(operation)?;
        let mut paths = BTreeSet::new();
        let mut named = changed.things.iter().filter(|(_, thing)| !thing.name.is_empty());
        require(named.all(|(&key, t)| paths.insert((changed.target(key, CHILD_OF), t.name))))?;
        *self = changed;
        Ok(())
    }

    fn attempt(&mut self, operation: Operation) -> Outcome {
        if let Some(key) = operation.subject() {
            require(self.is_alive(key))?;
        }
        match operation {
            Operation::Spawn { bundle, parent, name, base, with } => {
                let key = self.spawn(name);
                let parent = parent.map(|parent| Item::pair(CHILD_OF, parent));
                let base = base.map(|base| Item::pair(IS_A, base));
                let bare = [parent, base, with].into_iter().flatten().map(|item| (item, None));
                self.change(key, bundle.parts().chain(bare).collect())?;
            }
            Operation::SpawnBatch(bundle, count) => {
                for _ in 0..count {
                    let key = self.spawn("");
                    self.change(key, bundle.parts().collect())?;
                }
            }
            Operation::Despawn(key) => self.despawn(vec![key])?,
            Operation::DespawnAll(pattern) => {
                self.despawn(self.owners(pattern).into_iter().map(|(key, _)| key).collect())?;
            }
            Operation::Add(key, item) => self.change(key, vec![(item, None)])?,
            Operation::Set(key, item, number) => {
                require(item.ty().is_some())?;
                self.change(key, vec![(item, Some(number))])?;
            }
            Operation::SetBundle(key, bundle) => self.change(key, bundle.parts().collect())?,
            Operation::Write(key, number) => self.fact(key, Item::of(TINT))?.value = Some(number),
            Operation::Remove(key, pattern) => self.remove_where(key, |item| item.fits(pattern)),
            Operation::RemoveAll(pattern) => {
                self.owners(pattern).into_iter().for_each(|(key, item)| self.remove(key, item));
            }
            Operation::Take(key) => self.remove(key, Item::of(LOAD)),
            Operation::Clear(key) => self.remove_where(key, |item| item.first != CHILD_OF),
            Operation::Toggle(key, item, on) => {
                require(is(item.first, Trait::CanToggle))?;
                self.fact(key, item)?.is_on = on;
            }
            Operation::Move(key, parent, name) => {
                self.things.entry(key).or_default().name = name;
                match parent {
                    Some(parent) => self.change(key, vec![(Item::pair(CHILD_OF, parent), None)])?,
                    None => self.remove_where(key, |item| item.first == CHILD_OF),
                }
            }
            Operation::Shrink => {}
        }
        Ok(())
    }

    pub(crate) fn fact(&mut self, key: Key, item: Item) -> Outcome<&mut Fact> {
        self.things.get_mut(&key).and_then(|t| t.facts.get_mut(&item)).ok_or(Refusal::Wrong)
    }

    fn spawn(&mut self, name: &'static str) -> Key {
        let key = self.next_key();
        self.spawned += 1;
        self.things.insert(key, Thing { name, ..Thing::default() });
        key
    }

    /// Gives ids to an entity, then what a new base and `With` bring.
    fn change(&mut self, key: Key, given: Vec<(Item, Option<i32>)>) -> Outcome {
        let before = given.iter().any(|(item, _)| item.first == IS_A).then(|| self.clone());
        let start = self.clock;
        given.iter().try_for_each(|&(item, value)| self.give(key, item, value))?;
        let bases = self.targets(key, IS_A);
        let before = before.filter(|before| bases != before.targets(key, IS_A));
        let new_base = bases.last().filter(|_| before.is_some());
        if let Some((&base, before)) = new_base.zip(before) {
            let mirrored = given.iter().filter(|(item, _)| item.is(Trait::Symmetric));
            let mut changed = mirrored.filter_map(|(item, _)| item.target);
            let changes_original = changed.any(|key| self.lineage(key, CHILD_OF).contains(&base));
            if bases.len() > 1 || changes_original {
                return Err(Refusal::Open);
            }
            self.copy_from_base(key, base, &before)?;
        }
        self.complete(key, start)?;
        new_base.map_or(Ok(()), |&base| self.copy_descendants(key, base))
    }

    fn give(&mut self, key: Key, item: Item, value: Option<i32>) -> Outcome {
        require(item.halves().all(|half| self.is_alive(half)))?;
        self.clock += 1;
        let now = self.clock;
        if let Ok(fact) = self.fact(key, item) {
            (fact.value, fact.written) =
                value.map_or((fact.value, fact.written), |it| (Some(it), now));
            return Ok(());
        }
        if let Some(target) = item.target.filter(|_| item.is(Trait::Traversable)) {
            require(!self.reaches(target, item.first, key))?;
        }
        let inherited = self.seen(key, item).and_then(|(_, fact)| fact.value);
        if item.is(Trait::Exclusive) {
            self.remove_where(key, |old| old.fits(Item::pair(item.first, ANY)));
        }
        let value = item.ty().map(|_| value.or(inherited).unwrap_or(0));
        let fact = Fact { value, is_on: true, since: now, written: now };
        self.things.entry(key).or_default().facts.insert(item, fact);
        match item.target {
            Some(target) if item.is(Trait::Symmetric) => {
                self.give(target, Item::pair(item.first, key), None)
            }
            Some(parent) if item.first == CHILD_OF && self.is_prefab(parent) => {
                self.give(key, Item::of(PREFAB), None)
            }
            _ => Ok(()),
        }
    }

    fn is_prefab(&self, key: Key) -> bool {
        self.owned(key, Item::of(PREFAB)).is_some()
    }

    fn reaches(&self, from: Key, by: Key, to: Key) -> bool {
        from == to || self.targets(from, by).into_iter().any(|next| self.reaches(next, by, to))
    }

    /// Adds what `With` asks for along with the ids that came after `start`.
    fn complete(&mut self, key: Key, start: u32) -> Outcome {
        for item in self.items(key) {
            let is_new = self.owned(key, item).is_some_and(|fact| fact.since > start);
            let with = WITH.iter().find(|with| with.0 == item.first && !item.is_auto_override);
            if let Some(&(_, first)) = with.filter(|_| is_new) {
                self.give(key, Item { first, ..item }, None)?;
            }
        }
        Ok(())
    }

    fn copy_from_base(&mut self, key: Key, base: Key, before: &Self) -> Outcome {
        let holders = self.lineage(base, IS_A);
        let items = holders.into_iter().flat_map(|holder| before.items(holder));
        let copied = items.filter(|item| !item.is(Trait::Inherit) && !item.is(Trait::DontInherit));
        copied.collect::<Vec<_>>().into_iter().try_for_each(|item| self.copy(base, item, key))
    }

    /// Copies the nearest value of an id, unless the entity has its own.
    fn copy(&mut self, from: Key, item: Item, to: Key) -> Outcome {
        let item = Item { is_auto_override: false, ..item };
        let has_target = item.is(Trait::Exclusive) && self.target(to, item.first).is_some();
        if has_target || self.owned(to, item).is_some() {
            return Ok(());
        }
        let nearest = self.lineage(from, IS_A).into_iter().find_map(|key| self.owned(key, item));
        self.give(to, item, nearest.and_then(|fact| fact.value))
    }

    fn copy_descendants(&mut self, instance: Key, base: Key) -> Outcome {
        if !self.is_prefab(base) {
            return Ok(());
        }
        let mut originals = vec![base];
        let mut next = 0;
        while let Some(&parent) = originals.get(next) {
            require(parent != instance)?;
            originals.extend(self.sources(parent, CHILD_OF));
            next += 1;
        }
        let mut copies = BTreeMap::from([(base, instance)]);
        for &original in &originals[1..] {
            let parent = copies[&self.target(original, CHILD_OF).unwrap()];
            let name = self.things[&original].name;
            let mut siblings = self.sources(parent, CHILD_OF).into_iter();
            let namesake = siblings.find(|key| !name.is_empty() && self.things[key].name == name);
            let has_base = self.target(original, IS_A).is_some();
            if namesake.is_some_and(|key| has_base || originals.contains(&key)) {
                return Err(Refusal::Open);
            }
            let copy = namesake.unwrap_or_else(|| self.spawn(name));
            self.give(copy, Item::pair(CHILD_OF, parent), None)?;
            copies.insert(original, copy);
        }
        for &original in &originals[1..] {
            let start = self.clock;
            for item in self.items(original) {
                if item.first == IS_A || !item.is(Trait::DontInherit) {
                    self.copy(original, item, copies[&original]).map_err(|_| Refusal::Open)?;
                }
            }
            self.complete(copies[&original], start)?;
        }
        Ok(())
    }

    fn remove(&mut self, key: Key, item: Item) {
        let removed = self.things.get_mut(&key).and_then(|thing| thing.facts.remove(&item));
        if let Some(target) = item.target.filter(|_| removed.is_some() && item.is(Trait::Symmetric))
        {
            self.remove(target, Item::pair(item.first, key));
        }
    }

    fn remove_where(&mut self, key: Key, goes: impl Fn(Item) -> bool) {
        self.items(key).into_iter().filter(|&i| goes(i)).for_each(|item| self.remove(key, item));
    }

    /// `DELETE` or `PANIC`, if deleting an entity does that to the holders of this id.
    fn policy(&self, item: Item, deleted: Key) -> Option<Key> {
        match item.first {
            _ if item.is_auto_override || !item.halves().any(|half| half == deleted) => None,
            first if first == deleted => self.target(first, ON_DELETE),
            GUARDS => Some(PANIC),
            _ if item.is(Trait::DeleteWithTarget) => Some(DELETE),
            first => self.target(first, ON_DELETE_TARGET),
        }
    }

    pub(crate) fn despawn(&mut self, mut waiting: Vec<Key>) -> Outcome {
        let (mut doomed, mut objectors) = (BTreeSet::new(), BTreeSet::new());
        while let Some(deleted) = waiting.pop() {
            if doomed.insert(deleted) {
                for (holder, item, _) in self.facts() {
                    match self.policy(item, deleted) {
                        Some(DELETE) => waiting.push(holder),
                        Some(_) => _ = objectors.insert(holder),
                        None => {}
                    }
                }
            }
        }
        require(objectors.is_subset(&doomed))?;
        self.things.retain(|key, _| !doomed.contains(key));
        for thing in self.things.values_mut() {
            thing.facts.retain(|item, _| !item.halves().any(|half| doomed.contains(&half)));
        }
        Ok(())
    }
}
