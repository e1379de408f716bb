//! The README and the pages under `docs/`, so that their Rust examples run as tests. Each is an
//! empty module with the page as its documentation.

#[doc = include_str!("../../../docs/reflection.md")]
mod reflection {}

#[cfg(feature = "remote")]
#[doc = include_str!("../../../docs/tutorial.md")]
mod tutorial {}

#[doc = include_str!("../../../docs/coming-from.md")]
mod coming_from {}

#[doc = include_str!("../../../docs/guide.md")]
mod guide {}

#[doc = include_str!("../../../docs/entities.md")]
mod entities {}

#[doc = include_str!("../../../docs/observers.md")]
mod observers {}

#[doc = include_str!("../../../docs/queries.md")]
mod queries {}

#[doc = include_str!("../../../docs/changes.md")]
mod changes {}

#[doc = include_str!("../../../docs/systems.md")]
mod systems {}

#[doc = include_str!("../../../docs/modules.md")]
mod modules {}

#[doc = include_str!("../../../docs/saves.md")]
mod saves {}

#[doc = include_str!("../../../docs/determinism.md")]
mod determinism {}

#[doc = include_str!("../../../docs/shell.md")]
mod shell {}

#[cfg(feature = "remote")]
#[doc = include_str!("../../../docs/remote.md")]
mod remote {}

#[cfg(feature = "remote")]
#[doc = include_str!("../../../docs/statistics.md")]
mod statistics {}

#[doc = include_str!("../../../docs/editing.md")]
mod editing {}

#[doc = include_str!("../../../docs/script.md")]
mod script {}

#[doc = include_str!("../../../README.md")]
mod readme {}
