//! What tools ask about a world's insides: its tables, its memory, its queries and its commands.

mod command_log;
mod queries;
mod storage;

pub use crate::storage::types::Numbers;
pub use crate::storage::{MemoryUsage, TableUsage};
pub use command_log::{CommandKind, LoggedCommand};
pub use queries::Matched;
pub use storage::ComponentUsage;
