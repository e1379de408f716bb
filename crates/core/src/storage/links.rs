//! The pairs of one relationship, in both directions and in the order they were made.

use super::column::{Caught, Fate, Held, Incoming, Values};
use super::types::Type;
use crate::collections::{Bits, Paged};
use crate::{Entity, Result};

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

/// A link's neighbours in one of its two rings: the links of its source, and those of its target.
#[derive(Clone, Copy, Default)]
struct Seat {
    next: LinkIdx,
    previous: LinkIdx,
}

impl Seat {
    fn alone(link: LinkIdx) -> Self {
        Self { next: link, previous: link }
    }
}

#[derive(Clone, Copy, Default)]
struct Link {
    ends: [u32; 2],
    by_target: Seat,
}

impl Link {
    #[inline(always)]
    fn free(next: LinkIdx) -> Self {
        Self { ends: [0; 2], by_target: Seat { next, previous: NONE } }
    }
}

/// How many free links are made at once, at most.
const MAX_GROWTH: u32 = 256;

#[derive(Default)]
pub(super) struct Links {
    pool: Vec<Link>,
    /// Each link's seat by its source. Those beyond its end are alone, as most always are.
    by_source: Vec<Seat>,
    /// The latest freed link, whose `next` is the one before.
    free: LinkIdx,
    len: usize,
    /// The oldest link of each source, and of each target.
    heads: [Paged<LinkIdx>; 2],
    /// By link. Each is on its own, because a pair may take its type from its target.
    values: Vec<Option<Values>>,
    /// The links that are switched off.
    pub(super) off: Bits,
}

/// What holds a link's seat in one of its rings.
trait Seated {
    fn seat(&mut self) -> &mut Seat;
}

impl Seated for Seat {
    #[inline(always)]
    fn seat(&mut self) -> &mut Seat {
        self
    }
}

impl Seated for Link {
    #[inline(always)]
    fn seat(&mut self) -> &mut Seat {
        &mut self.by_target
    }
}

/// Makes a link that is alone the last of a ring.
#[inline(always)]
fn enter(seats: &mut [impl Seated], head: &mut LinkIdx, link: LinkIdx) {
    let next = *head;
    if next == NONE {
        return *head = link;
    }
    let previous = std::mem::replace(&mut seats[next as usize].seat().previous, link);
    seats[previous as usize].seat().next = link;
    *seats[link as usize].seat() = Seat { next, previous };
}

/// Takes a link out of its ring, and leaves it alone.
#[inline(always)]
fn leave(seats: &mut [impl Seated], head: &mut LinkIdx, link: LinkIdx) {
    let Seat { next, previous } = *seats[link as usize].seat();
    if next == link {
        return *head = NONE;
    }
    *seats[link as usize].seat() = Seat::alone(link);
    seats[next as usize].seat().previous = previous;
    seats[previous as usize].seat().next = next;
    if *head == link {
        *head = next;
    }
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

    /// Makes a link the newest of its source's.
    pub(super) fn make_last(&mut self, link: LinkIdx) {
        let source = self.end(link, End::Source);
        let head = self.heads[End::Source as usize].get_mut(source);
        if (link as usize) < self.by_source.len() {
            leave(&mut self.by_source, head, link);
            enter(&mut self.by_source, head, link);
        }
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
        Ring { pool: &self.pool, by_source: &self.by_source, end, first, next: first }
    }

    /// The entities at the other ends of those links.
    #[inline]
    pub(super) fn neighbours(&self, end: End, index: u32) -> Neighbours<'_> {
        Neighbours(self.ring(end, index))
    }

    /// Appends the sources of a target, oldest link first.
    #[inline(always)]
    pub(super) fn list_sources(&self, target: u32, into: &mut Vec<u32>) {
        let Some(first) = self.first(End::Target, target) else { return };
        let (pool, mut next) = (&self.pool[..], first);
        loop {
            let link = pool[next as usize];
            into.push(link.ends[End::Source as usize]);
            next = link.by_target.next;
            if next == first {
                return;
            }
        }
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

    #[inline(always)]
    pub(super) fn insert(&mut self, source: u32, target: u32) -> LinkIdx {
        self.insert_first(source, target).unwrap_or_else(|| self.insert_any(source, target))
    }

    /// Gives a source its first link, if both ends are simulated and nothing has to grow. It calls nothing, and so
    /// leaves its caller the registers.
    #[inline(always)]
    pub(super) fn insert_first(&mut self, source: u32, target: u32) -> Option<LinkIdx> {
        let [mut of_sources, mut of_targets] = self.heads.each_mut().map(Paged::simulated);
        let (own, link) = (of_sources.get_mut(source).filter(|own| **own == NONE)?, self.free);
        let (head, pool) = (of_targets.get_mut(target)?, &mut self.pool[..]);
        let slot = pool.get_mut(link as usize).filter(|_| link != NONE)?;
        (self.free, self.len, *own) = (slot.by_target.next, self.len + 1, link);
        *slot = Link { ends: [source, target], by_target: Seat::alone(link) };
        enter(pool, head, link);
        Some(link)
    }

    /// Gives each of several sources its first link, to one target.
    #[inline]
    pub(super) fn insert_all(&mut self, sources: &[Entity], target: u32) {
        let mut left = sources.iter().map(|source| source.index());
        while let Some(source) = left.next() {
            let mut last = self.insert(source, target);
            let (mut of_sources, pool) =
                (self.heads[End::Source as usize].simulated(), &mut self.pool[..]);
            let (first, mut free) = (pool[last as usize].by_target.next, self.free);
            // The free links follow one another already.
            pool[last as usize].by_target.next = free;
            while let Some(source) = left.clone().next().filter(|_| free != NONE)
                && let Some(own) = of_sources.get_mut(source)
            {
                let link = &mut pool[free as usize];
                (link.ends, link.by_target.previous, *own) = ([source, target], last, free);
                (last, free, self.len) = (free, link.by_target.next, self.len + 1);
                left.next();
            }
            (pool[last as usize].by_target.next, self.free) = (first, free);
            pool[first as usize].by_target.previous = last;
        }
    }

    #[inline(never)]
    fn insert_any(&mut self, source: u32, target: u32) -> LinkIdx {
        if self.free == NONE {
            self.grow();
        }
        let (link, slot) = (self.free, &mut self.pool[self.free as usize]);
        (self.free, self.len) = (slot.by_target.next, self.len + 1);
        *slot = Link { ends: [source, target], by_target: Seat::alone(link) };
        let own = self.heads[End::Source as usize].get_mut(source);
        if *own != NONE {
            let unseated = self.by_source.len() as LinkIdx..self.pool.len() as LinkIdx;
            self.by_source.extend(unseated.map(Seat::alone));
        }
        enter(&mut self.by_source, own, link);
        enter(&mut self.pool, self.heads[End::Target as usize].get_mut(target), link);
        link
    }

    /// Adds some free links, since there is none.
    fn grow(&mut self) {
        self.pool.resize(self.pool.len().max(1), Link::default());
        self.free = self.pool.len() as LinkIdx;
        let end = self.free + self.free.min(MAX_GROWTH);
        self.pool.extend((self.free + 1..end).map(Link::free));
        self.pool.push(Link::free(NONE));
    }

    /// Moves a link before another of its target's, or behind all of them.
    pub(super) fn move_before(&mut self, link: LinkIdx, other: Option<LinkIdx>) {
        let target = self.end(link, End::Target);
        let head = self.heads[End::Target as usize].get_mut(target);
        if other == Some(link) {
            return;
        }
        leave(&mut self.pool, head, link);
        match other {
            None => enter(&mut self.pool, head, link),
            Some(mut other) => {
                // The end of a ring that starts at the other link is just before it.
                enter(&mut self.pool, &mut other, link);
                *head = if *head == other { link } else { *head };
            }
        }
    }

    pub(super) fn give_value(&mut self, link: LinkIdx, ty: &Type, value: impl Incoming) {
        let mut values = Values::new(ty.clone());
        values.push(value);
        self.values.resize_with(self.values.len().max(link as usize + 1), || None);
        self.values[link as usize] = Some(values);
    }

    pub(super) fn remove(&mut self, link: LinkIdx, fate: &mut Fate<'_>) {
        let ([source, target], [of_sources, of_targets]) =
            (self.pool[link as usize].ends, &mut self.heads);
        match of_sources.get_mut(source) {
            head if link as usize >= self.by_source.len() => *head = NONE,
            head => leave(&mut self.by_source, head, link),
        }
        leave(&mut self.pool, of_targets.get_mut(target), link);
        self.release(link, fate);
    }

    /// Whether a link may have a value or be switched off.
    #[inline(always)]
    pub(super) fn has_extras(&self) -> bool {
        !self.off.is_empty() || !self.values.is_empty()
    }

    /// Removes a source's only link if it has this target, both are simulated, and there are no
    /// [extras](Links::has_extras). Like [`Links::insert_first`], it calls nothing.
    #[inline(always)]
    pub(super) fn remove_only(&mut self, source: u32, target: u32) -> Option<()> {
        (!self.has_extras()).then_some(())?;
        let [mut of_sources, mut of_targets] = self.heads.each_mut().map(Paged::simulated);
        let (own, head) = (of_sources.get_mut(source)?, of_targets.get_mut(target)?);
        let (link, pool) = (*own, &mut self.pool[..]);
        // The place of no link has the null entity's ends.
        pool.get(link as usize).filter(|it| it.ends[End::Target as usize] == target)?;
        self.by_source.get(link as usize).is_none_or(|seat| seat.next == link).then_some(())?;
        *own = NONE;
        leave(pool, head, link);
        pool[link as usize] = Link::free(std::mem::replace(&mut self.free, link));
        self.len -= 1;
        Some(())
    }

    /// Removes all links to a simulated target. Each is its source's only one, and there are no
    /// [extras](Links::has_extras).
    #[inline]
    pub(super) fn remove_all_to(&mut self, target: u32) {
        let [mut of_sources, mut of_targets] = self.heads.each_mut().map(Paged::simulated);
        let first = of_targets.get_mut(target).map_or(NONE, std::mem::take);
        let (pool, mut link, mut len) = (&mut self.pool[..], first, self.len);
        if first == NONE {
            return;
        }
        // The ring, cut open, is the start of the free ones.
        loop {
            let Link { ends, by_target } = &mut pool[link as usize];
            of_sources.get_mut(std::mem::take(ends)[End::Source as usize]).map(std::mem::take);
            len -= 1;
            if by_target.next == first {
                by_target.next = std::mem::replace(&mut self.free, first);
                return self.len = len;
            }
            link = by_target.next;
        }
    }

    #[inline(always)]
    fn release(&mut self, link: LinkIdx, fate: &mut Fate<'_>) {
        self.pool[link as usize] = Link::free(std::mem::replace(&mut self.free, link));
        self.len -= 1;
        if self.has_extras() {
            self.release_extras(link, fate);
        }
    }

    #[inline(never)]
    fn release_extras(&mut self, link: LinkIdx, fate: &mut Fate<'_>) {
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
        self.by_source.clone_from(&other.by_source);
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
    by_source: &'a [Seat],
    end: End,
    first: LinkIdx,
    next: LinkIdx,
}

impl Iterator for Ring<'_> {
    type Item = LinkIdx;

    #[inline]
    fn next(&mut self) -> Option<LinkIdx> {
        let link = Some(self.next).filter(|&link| link != NONE)?;
        let next = match self.end {
            End::Source => self.by_source.get(link as usize).map_or(link, |seat| seat.next),
            End::Target => self.pool[link as usize].by_target.next,
        };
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
