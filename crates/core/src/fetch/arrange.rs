//! Putting a query's results in another order, and taking parts of them. No row moves.

use super::fields::Fields;
use super::rows::{Order, Rows};
use crate::Result;
use crate::query::Results;
use std::cmp::Ordering;
use std::ops::Range;

/// An entry of the results, and a row in it.
type At = (u32, u32);

impl<Q: Fields> Rows<'_, Q> {
    /// Orders the results by a key, within each group. Those with equal keys keep their order.
    ///
    /// ```
    /// # use motes_core::{Component, World};
    /// # #[derive(Component)] struct Hull(i32);
    /// # let mut world = World::new();
    /// world.spawn_batch([Hull(70), Hull(20), Hull(40)])?;
    /// let mut hulls = world.query::<&Hull>().build()?;
    /// let mut hulls = hulls.rows(&world)?;
    /// let weakest = hulls.sort_by_key(|hull| hull.0).page(0, 2);
    /// assert!(weakest.iter().map(|hull| hull.0).eq([20, 40]));
    /// # Ok::<(), motes_core::Error>(())
    /// ```
    pub fn sort_by_key<K: Ord>(&mut self, mut key: impl FnMut(&Q::Item<'_>) -> K) -> &mut Self {
        let mut keyed = self.keyed(&mut key);
        self.each_group(&mut keyed, |group| group.sort_by(|a, b| a.0.cmp(&b.0)));
        self.reorder(keyed.iter().map(|it| it.1), self.group_ends())
    }

    /// The same, by a comparison. Fails if two results could reach a value that one of them writes.
    pub fn sort_by(
        &mut self,
        mut compare: impl FnMut(&Q::Item<'_>, &Q::Item<'_>) -> Ordering,
    ) -> Result<&mut Self> {
        self.check_apart()?;
        let mut order: Vec<_> = self.places().collect();
        let compare = &mut |&a: &At, &b: &At| match a == b {
            true => Ordering::Equal,
            // SAFETY: distinct results don't overlap, and `self` is borrowed exclusively.
            false => unsafe { compare(&self.item_at(a), &self.item_at(b)) },
        };
        self.each_group(&mut order, |group| group.sort_by(&mut *compare));
        Ok(self.reorder(order.into_iter(), self.group_ends()))
    }

    /// Puts the results into groups by a key, ascending, in place of any that they were in. Within a group
    /// they keep their order.
    pub fn group_by_key(&mut self, mut key: impl FnMut(&Q::Item<'_>) -> u64) -> &mut Self {
        let mut keyed = self.keyed(&mut key);
        keyed.sort_by_key(|it| it.0);
        let groups = keyed.chunk_by(|a, b| a.0 == b.0).scan(0, |end, group| {
            *end += group.len();
            Some((group[0].0, *end))
        });
        self.reorder(keyed.iter().map(|it| it.1), groups.collect())
    }

    /// The keys of the groups that have results, in order. That of a
    /// [target](crate::QueryBuilder::group_by) is its [bits](crate::Entity::to_bits).
    pub fn groups(&self) -> Vec<u64> {
        self.group_ends().into_iter().map(|(key, _)| key).collect()
    }

    /// The results of one group, without looking at the others.
    pub fn group(&mut self, key: u64) -> Rows<'_, Q> {
        self.part(self.results().group(key).unwrap_or_default())
    }

    /// At most `limit` results, after the first `offset`.
    pub fn page(&mut self, offset: usize, limit: usize) -> Rows<'_, Q> {
        let start = self.range.start.saturating_add(offset);
        self.part(start..start.saturating_add(limit))
    }

    /// Calls a closure once for each two results, the earlier first. Fails if two could reach a value that
    /// one of them writes.
    pub fn each_pair(&mut self, mut visit: impl FnMut(Q::Item<'_>, Q::Item<'_>)) -> Result<()> {
        self.check_apart()?;
        let view = self.view();
        if self.len() > 1 {
            view.mark_writes(self.range.clone());
        }
        for (position, first) in self.range.clone().zip(self.places()) {
            // SAFETY: distinct results don't overlap, and each two are gone before the next.
            unsafe {
                let cursor = view.cursor::<Q>(first.0 as usize);
                let mut visit =
                    |second: Q::Item<'_>| visit(Q::item(cursor, first.1 as usize), second);
                super::loops::each::<Q, _>(view, position + 1..self.range.end, &mut visit);
            }
        }
        Ok(())
    }

    fn places(&self) -> impl Iterator<Item = At> {
        let parts = self.results().parts(self.range.clone());
        parts.flat_map(|(entry, rows)| rows.map(move |row| (entry as u32, row as u32)))
    }

    /// # Safety
    /// It is one of `places`, and what it writes is otherwise unused while the item lives.
    #[inline]
    unsafe fn item_at(&self, (entry, row): At) -> Q::Item<'_> {
        // SAFETY: the caller's promise.
        unsafe { Q::item(self.view().cursor::<Q>(entry as usize), row as usize) }
    }

    fn keyed<K>(&mut self, key: &mut impl FnMut(&Q::Item<'_>) -> K) -> Vec<(K, At)> {
        let mut keyed = Vec::with_capacity(self.len());
        // SAFETY: one result is lent at a time, and `self` is borrowed exclusively.
        self.places().for_each(|at| keyed.push((key(&unsafe { self.item_at(at) }), at)));
        keyed
    }

    /// Each group's key, and after how many of these results it ends.
    fn group_ends(&self) -> Vec<(u64, usize)> {
        let (groups, range) = (&self.results().groups, &self.range);
        let later = &groups[groups.partition_point(|group| group.1 <= range.start)..];
        let count = later.partition_point(|group| group.1 < range.end) + 1;
        let within = later.iter().take(if range.is_empty() { 0 } else { count });
        within.map(|&(key, end)| (key, end.min(range.end) - range.start)).collect()
    }

    fn each_group<T>(&self, all: &mut [T], mut visit: impl FnMut(&mut [T])) {
        let ends = self.group_ends().into_iter().map(|(_, end)| end).chain([all.len()]);
        ends.fold(0, |start, end| {
            visit(&mut all[start..end]);
            end
        });
    }

    fn reorder(&mut self, order: impl Iterator<Item = At>, groups: Vec<(u64, usize)>) -> &mut Self {
        let (mut view, mut groups) = (Box::<Results>::default(), groups.into_iter().peekable());
        let results = self.results();
        view.begin_view(results);
        for (entry, row) in order {
            view.push_rows(results, entry as usize, row as usize..row as usize + 1);
            if let Some((key, _)) = groups.next_if(|group| group.1 == view.len) {
                view.end_group(key);
            }
        }
        (self.range, self.order) = (0..view.len, Order::Own(view));
        self
    }

    fn part(&mut self, range: Range<usize>) -> Rows<'_, Q> {
        let clamped = |position: usize| position.clamp(self.range.start, self.range.end);
        let (range, order) =
            (clamped(range.start)..clamped(range.end), Order::Kept(self.results()));
        Rows { marker: self.marker, finder: self.finder, order, range, fields: self.fields }
    }
}
