//! Where a server listens, and whom it lets in.

use crate::Limits;
use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

/// How to serve a world.
///
/// By default that is on 127.0.0.1:27750, for programs and pages on this machine and for the Flecs
/// Explorer at flecs.dev.
#[derive(Clone)]
#[must_use]
pub struct Remote {
    pub(super) address: IpAddr,
    pub(super) port: u16,
    pub(super) token: Option<String>,
    pub(super) hosts: Vec<String>,
    pub(super) origins: Vec<String>,
    pub(super) hosted_explorer: bool,
    pub(super) body_bytes: usize,
    pub(super) timeout: Duration,
    pub(super) limits: Limits,
}

impl Default for Remote {
    fn default() -> Self {
        Self {
            address: Ipv4Addr::LOCALHOST.into(),
            port: Self::DEFAULT_PORT,
            token: None,
            hosts: Vec::new(),
            origins: Vec::new(),
            hosted_explorer: true,
            body_bytes: 16 << 20,
            timeout: Duration::from_secs(10),
            limits: Limits::default(),
        }
    }
}

impl Remote {
    /// The port on which the Flecs Explorer looks for a game.
    pub const DEFAULT_PORT: u16 = 27750;

    /// Listens on another port. With 0, the system picks a free one.
    pub fn port(self, port: u16) -> Self {
        Self { port, ..self }
    }

    /// Listens on another address. One that is not loopback needs a [token](Remote::token), and
    /// prints a warning.
    pub fn address(self, address: IpAddr) -> Self {
        Self { address, ..self }
    }

    /// Answers only requests with the header `Authorization: Bearer TOKEN`.
    pub fn token(self, token: impl Into<String>) -> Self {
        Self { token: Some(token.into()), ..self }
    }

    /// Accepts another name in the header `Host`, with any port, and the pages of that host.
    pub fn allow_host(mut self, host: impl Into<String>) -> Self {
        self.hosts.push(host.into());
        self
    }

    /// Accepts the pages of exactly this origin, such as `https://tools.example:8443`.
    pub fn allow_origin(mut self, origin: impl Into<String>) -> Self {
        self.origins.push(origin.into());
        self
    }

    /// Refuses the pages of flecs.dev, and so whatever that site runs.
    pub fn without_hosted_explorer(self) -> Self {
        Self { hosted_explorer: false, ..self }
    }

    /// Refuses larger bodies than this, instead of 16 MiB.
    pub fn max_body(self, bytes: usize) -> Self {
        Self { body_bytes: bytes, ..self }
    }

    /// How long a client has for each of sending its headers, sending its body and reading the
    /// reply, instead of 10 seconds. The game has three times as long to take a request up.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: timeout.min(Duration::from_secs(86_400)), ..self }
    }

    /// Replaces the default limits.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }
}
