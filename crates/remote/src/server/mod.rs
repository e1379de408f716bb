//! The HTTP server. Its thread talks to clients, and the game's thread answers between frames.

mod connection;
mod guard;
mod options;
mod page;
mod queue;

pub use options::Remote;

use connection::Shared;
use guard::Guard;
use motes_core::{Error, ErrorKind, Result, World};
use queue::Queue;
use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread::JoinHandle;
use tokio::sync::oneshot;

/// Starts a server, and returns its address. It runs until the world is dropped.
///
/// Requests are answered at the end of each [`World::progress`], paused or not, and by
/// [`World::run_services`]. Fails if the port is taken, or if an address other than loopback has
/// no token.
#[doc(hidden)]
pub fn serve(world: &mut World, remote: Remote) -> Result<SocketAddr> {
    let guard = Guard::new(&remote)?;
    let wanted = SocketAddr::new(remote.address, remote.port);
    let failure = |error: io::Error| {
        let option = match error.kind() {
            io::ErrorKind::AddrNotAvailable => "address with `Remote::address` or --address",
            _ => "port with `Remote::port` or --port",
        };
        let message = format!("can't listen on {wanted}: {error}; choose another {option}");
        Error::new(ErrorKind::Other, message)
    };
    let listener = TcpListener::bind(wanted).map_err(failure)?;
    let address = listener.local_addr().map_err(failure)?;
    crate::import(world, remote.limits)?;
    let queue = Arc::new(Queue::default());
    let shared = Shared::new(guard, queue.clone(), &remote);
    let running = Running::start(listener, shared).map_err(failure)?;
    let path = format!("flecs.rest.Server {}", address.to_string().replace('.', "\\."));
    let service = world.add_service(&path, move |world: &mut World| {
        let _kept_alive = &running;
        queue.answer(world);
    })?;
    world.make_permanent(service)?;
    if !address.ip().is_loopback() {
        eprintln!(
            "motes: warning: {address} is open to the network without encryption, and whoever \
             has the token can change the game and its scripts"
        );
    }
    Ok(address)
}

/// Dropping it closes the port.
struct Running {
    thread: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
    process: u32,
}

impl Running {
    fn start(listener: TcpListener, shared: Shared) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        listener.set_nonblocking(true)?;
        let listener = {
            let _inside = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        let (stop, stopped) = oneshot::channel();
        let work = move || runtime.block_on(connection::accept(listener, shared, stopped));
        let thread = std::thread::Builder::new().name("motes-remote".into()).spawn(work)?;
        Ok(Self { thread: Some((stop, thread)), process: std::process::id() })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        match self.thread.take() {
            Some((stop, thread)) if self.process == std::process::id() => {
                drop(stop);
                _ = thread.join();
            }
            // The child of a fork has no such thread to wake or to wait for.
            inherited => std::mem::forget(inherited),
        }
    }
}
