//! What tools ask about a world's insides: its tables, its memory, its queries and its commands.

mod queries;
mod storage;

pub use crate::storage::types::Numbers;
pub use crate::storage::{MemoryUsage, TableUsage};
pub use crate::world::{CommandKind, LoggedCommand};
pub use queries::Matched;
pub use storage::ComponentUsage;
