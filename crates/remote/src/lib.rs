//! The Flecs remote API for Motes, which the Flecs Explorer and `motes shell --connect` speak.
//!
//! [`respond`] answers one request, and needs no socket. The feature `server` puts it on HTTP.
//!
//! ```
//! use motes_core::World;
//! use motes_remote::{Request, respond};
//!
//! let mut world = World::new();
//! respond(&mut world, &Request::new("PUT", "/entity/fleet/argo"));
//! let reply = respond(&mut world, &Request::new("GET", "/entity/fleet/argo"));
//! assert_eq!(reply.body, br#"{"parent":"fleet","name":"argo"}"#);
//! ```

#![forbid(unsafe_code)]

mod answer;
mod limits;
mod module;
mod request;
mod response;
mod routes;
#[cfg(all(feature = "server", not(target_family = "wasm")))]
mod server;

pub use answer::respond;
pub use limits::Limits;
pub use module::import;
pub use request::Request;
pub use response::Response;
#[cfg(all(feature = "server", not(target_family = "wasm")))]
pub use server::{Remote, serve};
