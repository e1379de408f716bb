//! The pairs of one relationship, in both directions and in the order they were made.

use super::column::{Caught, Fate, Held, Incoming, Values};
use super::types::Type;
use crate::Result;
use crate::collections::{Bits, Paged};

/// One end of a link.
#[derive(Clone, Copy, Default)]
pub(super) enum End {
    #[default]
    Source,
    Target,
}

/// A link's place in the pool, from 1. It depends on history, so it never decides an order.
pub(super) type LinkIdx = u32;
const NONE: LinkIdx = 0;

/// A member of two rings: the links of its source, and the links of its target.
#[derive(Clone, Copy, Default)]
struct Link {
    ends: [u32; 2],
    next: [LinkIdx; 2],
    previous: [LinkIdx; 2],
}

#[derive(Default)]
pub(super) struct Links {
    pool: Vec<Link>,
    /// The latest freed link, whose `next[0]` is the one before.
    free: LinkIdx,
    len: usize,
    /// The oldest link of each source, and of each target.
    heads: [Paged<LinkIdx>; 2],
    /// By link. Each is on its own, because a pair may take its type from its target.
    values: Vec<Option<Values>>,
    /// The links that are switched off.
    pub(super) off: Bits,
}

impl Links {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The indices of the entities that have a link, in order.
    pub(super) fn sources(&self) -> impl Iterator<Item = u32> {
        self.heads[End::Source as usize].iter().map(|(source, _)| source)
    }

    /// The indices of the entities that are linked to, in order.
    pub(super) fn targets(&self) -> impl Iterator<Item = u32> {
        self.heads[End::Target as usize].iter().map(|(target, _)| target)
    }

    /// Moves a link to the end of one of its rings.
    pub(super) fn make_last(&mut self, link: LinkIdx, end: End) {
        let (end, Link { ends, next, previous }) = (end as usize, self.pool[link as usize]);
        let head = self.heads[end].get_mut(ends[end]);
        if *head == link {
            return *head = next[end];
        }
        self.pool[next[end] as usize].previous[end] = previous[end];
        self.pool[previous[end] as usize].next[end] = next[end];
        let last = std::mem::replace(&mut self.pool[*head as usize].previous[end], link);
        self.pool[last as usize].next[end] = link;
        let moved = &mut self.pool[link as usize];
        (moved.next[end], moved.previous[end]) = (*head, last);
    }

    /// The oldest link that has this entity at that end.
    #[inline]
    pub(super) fn first(&self, end: End, index: u32) -> Option<LinkIdx> {
        Some(self.heads[end as usize].get(index)).filter(|&link| link != NONE)
    }

    /// The links that have this entity at that end, oldest first.
    #[inline]
    pub(super) fn ring(&self, end: End, index: u32) -> Ring<'_> {
        let first = self.heads[end as usize].get(index);
        Ring { pool: &self.pool, end, first, next: first }
    }

    /// The entities at the other ends of those links.
    #[inline]
    pub(super) fn neighbours(&self, end: End, index: u32) -> Neighbours<'_> {
        Neighbours(self.ring(end, index))
    }

    #[inline]
    pub(super) fn end(&self, link: LinkIdx, end: End) -> u32 {
        self.pool[link as usize].ends[end as usize]
    }

    /// Walks both rings in step, so it costs no more than the shorter one.
    #[inline(always)]
    pub(super) fn find(&self, source: u32, target: u32) -> Option<LinkIdx> {
        let mut incoming = None;
        for link in self.ring(End::Source, source) {
            if self.end(link, End::Target) == target {
                return Some(link);
            }
            let link = incoming.get_or_insert_with(|| self.ring(End::Target, target)).next()?;
            if self.end(link, End::Source) == source {
                return Some(link);
            }
        }
        None
    }

    #[inline]
    pub(super) fn held(&self, link: LinkIdx) -> Held<'_> {
        match self.values.get(link as usize) {
            Some(Some(value)) => value.held(0),
            _ => Held::TAG,
        }
    }

    #[inline]
    pub(super) fn insert(&mut self, source: u32, target: u32) -> LinkIdx {
        let link = match self.free {
            NONE => self.pool.len().max(1) as LinkIdx,
            freed => {
                self.free = self.pool[freed as usize].next[0];
                freed
            }
        };
        let mut new = Link { ends: [source, target], next: [link; 2], previous: [link; 2] };
        for end in 0..2 {
            let head = self.heads[end].get_mut(new.ends[end]);
            if *head == NONE {
                *head = link;
            } else {
                let last = std::mem::replace(&mut self.pool[*head as usize].previous[end], link);
                self.pool[last as usize].next[end] = link;
                (new.next[end], new.previous[end]) = (*head, last);
            }
        }
        match self.pool.get_mut(link as usize) {
            Some(slot) => *slot = new,
            None if link == 1 => self.pool.extend([Link::default(), new]),
            None => self.pool.push(new),
        }
        self.len += 1;
        link
    }

    /// Moves a link before another of its target's, or behind all of them.
    pub(super) fn move_before(&mut self, link: LinkIdx, other: Option<LinkIdx>) {
        const END: usize = End::Target as usize;
        let Link { ends, next, previous } = self.pool[link as usize];
        let head = self.heads[END].get_mut(ends[END]);
        if next[END] == link || other == Some(link) {
            return;
        }
        self.pool[next[END] as usize].previous[END] = previous[END];
        self.pool[previous[END] as usize].next[END] = next[END];
        let first = if *head == link { next[END] } else { *head };
        *head = if other == Some(first) { link } else { first };
        let after = other.unwrap_or(first);
        let before = std::mem::replace(&mut self.pool[after as usize].previous[END], link);
        self.pool[before as usize].next[END] = link;
        let moved = &mut self.pool[link as usize];
        (moved.next[END], moved.previous[END]) = (after, before);
    }

    pub(super) fn give_value(&mut self, link: LinkIdx, ty: &Type, value: impl Incoming) {
        let mut values = Values::new(ty.clone());
        values.push(value);
        self.values.resize_with(self.values.len().max(link as usize + 1), || None);
        self.values[link as usize] = Some(values);
    }

    #[inline]
    pub(super) fn remove(&mut self, link: LinkIdx, fate: &mut Fate<'_>) {
        let Link { ends, next, previous } = self.pool[link as usize];
        for end in 0..2 {
            self.pool[next[end] as usize].previous[end] = previous[end];
            self.pool[previous[end] as usize].next[end] = next[end];
            let head = self.heads[end].get_mut(ends[end]);
            if *head == link {
                *head = if next[end] == link { NONE } else { next[end] };
            }
        }
        self.release(link, fate);
    }

    /// Removes an entity's one link, and forgets those to it. All links of both rings must go the same way.
    #[inline]
    pub(super) fn abandon(&mut self, index: u32, fate: &mut Fate<'_>) {
        let [link, _] = self.heads.each_mut().map(|it| it.existing_mut(index).map(std::mem::take));
        link.into_iter().filter(|&link| link != NONE).for_each(|link| self.release(link, fate));
    }

    /// Completes the [abandoning](Links::abandon) of all links to an entity that stays.
    pub(super) fn forget_sources_of(&mut self, index: u32) {
        *self.heads[End::Target as usize].get_mut(index) = NONE;
    }

    #[inline]
    fn release(&mut self, link: LinkIdx, fate: &mut Fate<'_>) {
        let freed = &mut self.pool[link as usize];
        (freed.ends, freed.next[0]) = ([0; 2], std::mem::replace(&mut self.free, link));
        self.len -= 1;
        self.off.remove(link);
        if let Some(mut value) = self.values.get_mut(link as usize).and_then(Option::take) {
            value.swap_remove(0, fate);
        }
    }

    /// The source and target of each link in no particular order, among any number of zeroes.
    #[inline]
    pub(super) fn pooled_ends(&self) -> impl Iterator<Item = [u32; 2]> {
        self.pool.iter().map(|link| link.ends)
    }

    /// All links, by the index of their source.
    pub(super) fn all(&self) -> impl Iterator<Item = LinkIdx> {
        let sources = self.heads[End::Source as usize].iter();
        sources.flat_map(|(source, _)| self.ring(End::Source, source))
    }

    /// The indices of the targets that are outside the simulation.
    pub(super) fn local_targets(&self) -> impl Iterator<Item = u32> {
        self.heads[End::Target as usize].iter_local().map(|(target, _)| target)
    }

    pub(super) fn is_flat(&self) -> bool {
        self.types().all(Type::is_copy)
    }

    /// The type of each link that has a value.
    pub(super) fn types(&self) -> impl Iterator<Item = &Type> {
        self.values.iter().flatten().map(Values::ty)
    }

    pub(super) fn copy_from(&mut self, other: &Self) -> Result<()> {
        self.values.resize_with(other.values.len(), || None);
        for pair in self.values.iter_mut().zip(&other.values) {
            match pair {
                (Some(ours), Some(theirs)) => ours.copy_from(theirs)?,
                (ours, theirs) => *ours = theirs.as_ref().map(Values::try_clone).transpose()?,
            }
        }
        self.pool.clone_from(&other.pool);
        (self.free, self.len) = (other.free, other.len);
        self.heads.iter_mut().zip(&other.heads).for_each(|(ours, theirs)| ours.copy_from(theirs));
        self.off.copy_from(&other.off);
        Ok(())
    }

    pub(super) fn discard(self, caught: &mut Caught) {
        self.values.into_iter().flatten().for_each(|mut value| value.clear(caught));
    }
}

#[derive(Default)]
pub(super) struct Ring<'a> {
    pool: &'a [Link],
    end: End,
    first: LinkIdx,
    next: LinkIdx,
}

impl Iterator for Ring<'_> {
    type Item = LinkIdx;

    #[inline]
    fn next(&mut self) -> Option<LinkIdx> {
        let link = Some(self.next).filter(|&link| link != NONE)?;
        let next = self.pool[link as usize].next[self.end as usize];
        self.next = if next == self.first { NONE } else { next };
        Some(link)
    }
}

#[derive(Default)]
pub(super) struct Neighbours<'a>(Ring<'a>);

impl Iterator for Neighbours<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        let link = self.0.next()?;
        Some(self.0.pool[link as usize].ends[1 - self.0.end as usize])
    }
}
