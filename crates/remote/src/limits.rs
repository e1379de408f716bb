//! What a request may cost.

use motes_core::World;
use motes_script::TextQuery;

/// What one request may cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The most bytes in a reply. By default, 64 MiB.
    pub reply_bytes: usize,
    /// The most entities that a world may have for `GET /world`. By default, 250,000.
    pub world_entities: usize,
    /// The [steps](motes_core::QueryBuilder::budget) of `GET /query`. By default, 10 million.
    pub query_steps: u64,
    /// How many shell sessions clients may have open. By default, 64.
    pub sessions: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            reply_bytes: 64 << 20,
            world_entities: 250_000,
            query_steps: TextQuery::DEFAULT_BUDGET,
            sessions: 64,
        }
    }
}

pub(crate) fn limits(world: &World) -> Limits {
    world.state().copied().unwrap_or_default()
}
