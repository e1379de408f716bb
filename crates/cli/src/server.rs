//! The options that `motes serve` and `motes demo` share.

use crate::terminal::Outcome;
use clap::Args;
use motes::World;
use motes::remote::{self, Remote};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

#[derive(Args)]
#[command(next_help_heading = "Server")]
pub(crate) struct Server {
    /// The port to listen on; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = Remote::DEFAULT_PORT)]
    port: u16,
    /// The address to listen on; any but loopback needs --token
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    address: IpAddr,
    /// Answer only requests that carry this token
    #[arg(long, env = "MOTES_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Accept requests to this host name too; may be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Accept the pages of this origin too; may be repeated
    #[arg(long, value_name = "URL")]
    allow_origin: Vec<String>,
    /// Refuse the pages of flecs.dev
    #[arg(long)]
    no_hosted_explorer: bool,
}

impl Server {
    pub(crate) fn start(self, world: &mut World) -> Outcome<SocketAddr> {
        let remote = Remote::default().port(self.port).address(self.address);
        let remote = self.token.into_iter().fold(remote, Remote::token);
        let remote = self.allow_host.into_iter().fold(remote, Remote::allow_host);
        let remote = self.allow_origin.into_iter().fold(remote, Remote::allow_origin);
        let refuses = self.no_hosted_explorer;
        let remote = if refuses { remote.without_hosted_explorer() } else { remote };
        world.set_clock(motes::system_clock());
        Ok(remote::serve(world, remote)?)
    }
}
