//! Serving a world to tools.

use crate::remote::Remote;
use crate::shell::Sessions;
use crate::{Result, RootFolder, World};
use std::net::SocketAddr;

/// Lets a [`World`] answer the Flecs Explorer, `motes shell --connect` and other HTTP clients.
pub trait Serve: motes_core::OnlyWorld {
    /// Starts a server that lasts as long as the world, and returns its
    /// address. Each [`World::progress`] ends by answering its requests, even in a pause.
    ///
    /// A world without a clock gets the system's, and a shell without files gets the working
    /// directory. Fails if the port is taken, or if an address other than loopback has no token.
    fn serve(&mut self, remote: Remote) -> Result<SocketAddr>;
}

impl Serve for World {
    fn serve(&mut self, remote: Remote) -> Result<SocketAddr> {
        if self.now().is_none() {
            self.set_clock(crate::system_clock());
        }
        let address = crate::remote::serve(self, remote)?;
        if self.shell_files().is_none() {
            self.set_shell_files(RootFolder::new("."));
        }
        Ok(address)
    }
}
