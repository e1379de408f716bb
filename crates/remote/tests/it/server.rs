//! A game with a server, for the other tests; and its start and end.

use crate::scene;
use motes_core::World;
use motes_remote::{Remote, serve};
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Game {
    pub(crate) world: World,
    address: SocketAddr,
}

#[derive(Clone, Copy)]
pub(crate) struct Client(SocketAddr);

/// A reply's status, and all its text.
pub(crate) type Reply = (u16, String);

impl Game {
    pub(crate) fn new(remote: Remote) -> Self {
        let mut world = scene();
        let address = serve(&mut world, remote.port(0)).unwrap();
        Self { world, address }
    }

    pub(crate) fn client(&self) -> Client {
        Client(self.address)
    }

    /// Runs frames for as long as a client works.
    pub(crate) fn with<T: Send>(&mut self, work: impl FnOnce(Client) -> T + Send) -> T {
        let (client, start) = (self.client(), Instant::now());
        std::thread::scope(|scope| {
            let worker = scope.spawn(move || work(client));
            while !worker.is_finished() && start.elapsed() < PATIENCE {
                self.world.progress(0.01);
                std::thread::sleep(Duration::from_millis(1));
            }
            worker.join().unwrap()
        })
    }
}

impl Client {
    pub(crate) fn begin(self, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(self.0).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    }

    /// The headers are lines, to which a `Host` is added unless they start with one.
    pub(crate) fn send(self, request: &str, headers: &str) -> Reply {
        let host = if headers.starts_with("Host") { "" } else { "Host: localhost\n" };
        let lines = host.lines().chain(headers.lines()).flat_map(|line| [line, "\r\n"]);
        read(self.begin(&format!("{request} HTTP/1.1\r\n{}\r\n", lines.collect::<String>())))
    }
}

/// The status is 0 if the server hangs up without a word.
pub(crate) fn read(mut stream: TcpStream) -> Reply {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    (text.split(' ').nth(1).map_or(0, |status| status.parse().unwrap()), text)
}

#[test]
fn a_paused_game_answers() {
    let mut game = Game::new(Remote::default());
    game.world.pause();
    assert!(game.address.ip().is_loopback());
    assert_eq!(game.with(|client| client.send("PUT /entity/skua", "")).0, 200);
    assert!(game.world.lookup("skua").is_some() && game.world.time().frame == 0);
}

#[test]
fn a_busy_port_names_the_option() {
    let game = Game::new(Remote::default());
    let error = serve(&mut World::new(), Remote::default().port(game.address.port())).unwrap_err();
    assert!(error.to_string().contains("--port"), "{error}");
}

#[test]
fn no_request_ends_the_server() {
    let mut game = Game::new(Remote::default());
    let rest = game.world.lookup("flecs.rest").unwrap();
    let services: Vec<_> = game.world.children(rest).chain([rest]).map(|it| it.index()).collect();
    let status = game.with(|client| {
        for service in services {
            assert_eq!(client.send(&format!("DELETE /entity/%23{service}"), "").0, 400);
            client.send(&format!("PUT /toggle/%23{service}?enable=false"), "");
        }
        client.send("GET /", "").0
    });
    assert_eq!(status, 200);
}

#[test]
fn the_last_reply_is_sent_before_the_world_ends() {
    let mut game = Game::new(Remote::default());
    let stream = game.client().begin("PUT /entity/last HTTP/1.1\r\nHost: localhost\r\n\r\n");
    let start = Instant::now();
    while game.world.lookup("last").is_none() && start.elapsed() < PATIENCE {
        game.world.run_services();
        std::thread::yield_now();
    }
    drop(game);
    assert_eq!(read(stream).0, 200);
}
