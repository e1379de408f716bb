//! Names, and the index from a parent and a name to an entity. It holds no pointers.

use crate::collections::{Bits, Paged};
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use std::hash::BuildHasher;

#[derive(Clone, Copy, Default, PartialEq)]
struct Entry {
    start: usize,
    /// 0 for no name.
    len: u32,
    parent: u32,
}

/// The names of one range of entities, all given by index.
#[derive(Default)]
pub(super) struct Names {
    text: String,
    /// How much of `text` is no longer anyone's name.
    garbage: usize,
    entries: Paged<Entry>,
    /// Each named entity, with the hash that placed it.
    index: HashTable<(u32, u32)>,
    /// The named entities that have no parent.
    pub(super) roots: Bits,
    /// Raised by each change.
    pub(super) version: u64,
}

fn hash(parent: u32, name: &str) -> u32 {
    FixedState::default().hash_one((parent, name)) as u32
}

/// The table takes its tags from the top bits.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Names {
    fn text_of(&self, entry: Entry) -> &str {
        &self.text[entry.start..entry.start + entry.len as usize]
    }

    #[inline]
    pub(super) fn get(&self, entity: u32) -> Option<&str> {
        Some(self.entries.get(entity)).filter(|entry| entry.len != 0).map(|e| self.text_of(e))
    }

    pub(super) fn find(&self, parent: u32, name: &str) -> Option<u32> {
        let wanted = hash(parent, name);
        let is_it = |&(entity, hash): &(u32, u32)| {
            hash == wanted && {
                let entry = self.entries.get(entity);
                entry.parent == parent && self.text_of(entry) == name
            }
        };
        self.index.find(spread(wanted), is_it).map(|found| found.0)
    }

    /// Names an entity that has no name.
    pub(super) fn insert(&mut self, entity: u32, parent: u32, name: &str) {
        let entry = Entry { start: self.text.len(), len: name.len() as u32, parent };
        self.text.push_str(name);
        self.enter(entity, entry);
    }

    /// The same, unless a sibling has the name. Returns whether it did.
    pub(super) fn insert_new(&mut self, entity: u32, parent: u32, name: &str) -> bool {
        self.find(parent, name).is_none().then(|| self.insert(entity, parent, name)).is_some()
    }

    pub(super) fn reserve(&mut self, names: usize) {
        self.index.reserve(names, |&(_, hash)| spread(hash));
    }

    fn enter(&mut self, entity: u32, entry: Entry) {
        let hash = hash(entry.parent, self.text_of(entry));
        *self.entries.get_mut(entity) = entry;
        if entry.parent == 0 {
            self.roots.insert(entity);
        }
        self.version += 1;
        self.index.insert_unique(spread(hash), (entity, hash), |&(_, hash)| spread(hash));
    }

    fn withdraw(&mut self, entity: u32) -> Option<Entry> {
        let entry = Some(self.entries.get(entity)).filter(|entry| entry.len != 0)?;
        let hash = spread(hash(entry.parent, self.text_of(entry)));
        self.index.find_entry(hash, |found| found.0 == entity).ok()?.remove();
        if entry.parent == 0 {
            self.roots.remove(entity);
        }
        self.version += 1;
        Some(std::mem::take(self.entries.get_mut(entity)))
    }

    pub(super) fn reparent(&mut self, entity: u32, parent: u32) {
        if let Some(entry) = self.withdraw(entity) {
            self.enter(entity, Entry { parent, ..entry });
        }
    }

    pub(super) fn remove(&mut self, entity: u32) {
        self.garbage += self.withdraw(entity).map_or(0, |entry| entry.len as usize);
        // Compacting visits every bucket, so it waits for at least as much garbage.
        if self.garbage > (self.text.len() / 2).max(self.index.capacity()).max(4096) {
            self.compact();
        }
    }

    fn compact(&mut self) {
        let mut text = String::with_capacity(self.text.len() - self.garbage);
        for &(entity, _) in &self.index {
            let entry = self.entries.get_mut(entity);
            let start = std::mem::replace(&mut entry.start, text.len());
            text.push_str(&self.text[start..start + entry.len as usize]);
        }
        (self.text, self.garbage) = (text, 0);
    }

    /// Each named entity with its name, by index.
    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, &str)> {
        self.entries.iter().map(|(entity, entry)| (entity, self.text_of(entry)))
    }

    /// The entities here whose names `other` also has, under the same parent.
    pub(super) fn shared_with(&self, other: &Self) -> Vec<u32> {
        let entries = self.entries.iter();
        let shared = entries.filter(|&(_, e)| other.find(e.parent, self.text_of(e)).is_some());
        shared.map(|(entity, _)| entity).collect()
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.text.clone_from(&other.text);
        (self.garbage, self.version) = (other.garbage, self.version + 1);
        self.entries.copy_from(&other.entries);
        self.roots.copy_from(&other.roots);
        self.index.clone_from(&other.index);
    }
}
