//! Choosing an entity's handle, so that several machines can agree on it.

use super::World;
use crate::storage::{Allocator, Bundle, Origin};
use crate::{Entity, Error, ErrorKind, Result, Spawn};
use std::ops::Range;

/// Where id ranges, and claims of unused indices, must end. A world keeps 12 bytes for each index up to
/// the highest that it has used, so one handle from the network must not be able to name any.
pub const MAX_CHOSEN_INDEX: u32 = 1 << 24;

/// Which handle a new entity gets.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Choice {
    Exactly(Entity),
    Within(Range<u32>),
}

impl Choice {
    /// Takes the handle from the simulation's allocator.
    #[cold]
    pub(crate) fn take(&self, from: &mut Allocator) -> Result<(Entity, Origin)> {
        let refuse = |kind, message| Err(Error::new(kind, message));
        let handle = match self {
            Self::Exactly(handle) => *handle,
            Self::Within(range) if !from.has_range(range) => {
                return refuse(ErrorKind::Missing, format!("there is no id range {range:?}"));
            }
            Self::Within(range) => match from.next_in_range(range.start) {
                Some(handle) => handle,
                None => return refuse(ErrorKind::Limit, format!("the id range {range:?} is full")),
            },
        };
        if !(1..crate::entity::LOCAL_BIT).contains(&handle.index()) {
            return refuse(ErrorKind::Invalid, format!("{handle} is no handle of the simulation"));
        }
        match from.claim(handle) {
            Some(Origin::Unused) if handle.index() >= MAX_CHOSEN_INDEX => {
                from.put_back(handle, Origin::Unused);
                let message =
                    format!("{handle} can't be claimed: the limit is #{MAX_CHOSEN_INDEX}");
                refuse(ErrorKind::Limit, message)
            }
            Some(origin) => Ok((handle, origin)),
            None => refuse(ErrorKind::Conflict, format!("the index of {handle} is not free")),
        }
    }
}

impl Spawn<'_> {
    /// Gives it exactly this handle, such as the one that a server gave it. The spawn fails unless the
    /// index is free. Whoever claims an older generation than the index has had revives its stale handles.
    pub fn claim(mut self, handle: Entity) -> Self {
        self.choice = Some(Choice::Exactly(handle));
        self
    }

    /// Gives it the next handle of an [id range](World::add_id_range). The spawn fails if that is full.
    pub fn in_range(mut self, indices: Range<u32>) -> Self {
        self.choice = Some(Choice::Within(indices));
        self
    }
}

impl World {
    /// Sets some indices aside for [`Spawn::in_range`] and [`Spawn::claim`], with a free list of their
    /// own. Ranges are part of the simulation. Adding one again does nothing.
    ///
    /// Fails if one of the indices has been used, or is in another range.
    pub fn add_id_range(&mut self, indices: Range<u32>) -> Result<()> {
        let allocator = &mut self.allocators[0];
        let (kind, why) = if indices.is_empty() || indices.start == 0 {
            (ErrorKind::Invalid, "it needs at least one index, and 0 is none".into())
        } else if indices.end > MAX_CHOSEN_INDEX {
            (ErrorKind::Limit, format!("ranges end by {MAX_CHOSEN_INDEX}"))
        } else if allocator.has_range(&indices) || allocator.add_range(indices.clone()) {
            return Ok(());
        } else {
            (ErrorKind::Conflict, "some of its indices are used, or in another range".into())
        };
        Err(Error::new(kind, format!("{indices:?} can't be an id range: {why}")))
    }

    /// Spawns under a chosen handle, which a command may have reserved.
    #[cold]
    pub(super) fn spawn_chosen<B: Bundle>(
        &mut self,
        (how, choice): (&Spawn<'_>, &Choice),
        bundle: B,
        reserved: Option<Entity>,
    ) -> Result<Entity> {
        if how.is_local(&self.store) {
            let message = "only a simulated entity can claim a handle, or take one from a range";
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        let mut plain = how.clone();
        plain.choice = None;
        if reserved.is_some() {
            return self.spawn_as(&plain, bundle, reserved);
        }
        let (handle, origin) = choice.take(&mut self.allocators[0])?;
        let spawn = |world: &mut Self| world.spawn_as(&plain, bundle, Some(handle));
        // What the spawn causes waits, so that an error here is its own refusal.
        let (serial, spawned) = (self.serial, self.without_draining(spawn));
        if spawned.is_err() && self.serial == serial && !self.is_alive(handle) {
            self.allocators[0].put_back(handle, origin);
        }
        self.settled(spawned)
    }
}
