//! Serving the requests of a GGRS session.

use crate::frames::{Lockstep, advance};
use ggrs::{Config, GgrsRequest, InputStatus};
use motes_core::{Error, ErrorKind, Result, Snapshot, World};
use std::sync::Arc;

/// The `State` of a [`ggrs::Config`] whose game is a world.
#[derive(Clone)]
pub struct SavedFrame(Arc<Snapshot>);

/// Connects a world to GGRS: it saves into reused snapshots, with the digest as the checksum, loads them,
/// and runs frames.
pub struct Rollback {
    dt: f32,
    /// One that the session no longer holds is taken again.
    snapshots: Vec<Arc<Snapshot>>,
    _lockstep: Lockstep,
}

impl Rollback {
    /// For frames of `dt` seconds. With a fixed step, each is one tick.
    pub fn new(world: &mut World, dt: f32) -> Self {
        Self { dt, snapshots: Vec::new(), _lockstep: Lockstep::of(world) }
    }

    /// Does what a session's `advance_frame` asks for. Before each frame, `set_inputs` puts the players'
    /// inputs into the world.
    ///
    /// After a failure the other requests are still served, since GGRS panics later if one is skipped.
    /// The first error is returned, and the world may then differ from its peers.
    pub fn handle<C: Config<State = SavedFrame>>(
        &mut self,
        world: &mut World,
        requests: Vec<GgrsRequest<C>>,
        mut set_inputs: impl FnMut(&mut World, &[(C::Input, InputStatus)]) -> Result<()>,
    ) -> Result<()> {
        let serve = |request: GgrsRequest<C>| match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                let (saved, digest) = (self.take(world), world.digest());
                cell.save(frame, saved.clone().ok(), digest.clone().ok().map(u128::from));
                saved.and(digest).map(drop)
            }
            GgrsRequest::LoadGameState { cell, frame } => {
                let missing =
                    || Error::new(ErrorKind::Missing, format!("frame {frame} was not saved"));
                world.restore(&cell.load().ok_or_else(missing)?.0)
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                set_inputs(world, &inputs).and(advance(world, self.dt))
            }
        };
        let errors: Vec<_> = requests.into_iter().map(serve).filter_map(Result::err).collect();
        errors.into_iter().next().map_or(Ok(()), Err)
    }

    fn take(&mut self, world: &World) -> Result<SavedFrame> {
        let spare = self.snapshots.iter().position(|snapshot| Arc::strong_count(snapshot) == 1);
        let mut snapshot = spare.map(|at| self.snapshots.swap_remove(at)).unwrap_or_default();
        world.snapshot_into(Arc::get_mut(&mut snapshot).expect("no one else holds it"))?;
        self.snapshots.push(snapshot.clone());
        Ok(SavedFrame(snapshot))
    }
}
