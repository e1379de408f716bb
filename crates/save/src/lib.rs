//! Saves that outlast an edited level, deltas, recordings and rollback, for worlds of Motes.
//!
//! Start at [`Saves`]. Nothing here touches a file or a socket.

#![forbid(unsafe_code)]

mod api;
mod binary;
mod compare;
mod delta;
mod diff;
mod document;
mod encoding;
mod frames;
mod header;
mod json;
mod level;
mod load;
mod migrate;
mod recording;
mod remap;
#[cfg(feature = "ggrs")]
mod rollback;
mod save;
mod sync_test;

pub use api::Saves;
pub use diff::Difference;
pub use document::Document;
pub use encoding::Encoding;
pub use frames::MAX_KEPT_FRAMES;
#[cfg(feature = "ggrs")]
pub use ggrs;
pub use header::FORMAT_VERSION;
pub use level::Report;
pub use migrate::Migrations;
pub use recording::Recording;
pub use remap::{Remapped, Roster};
#[cfg(feature = "ggrs")]
pub use rollback::{Rollback, SavedFrame};
pub use save::Save;
pub use sync_test::{Desync, SyncTest};
