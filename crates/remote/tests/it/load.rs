//! Many clients, slow ones and greedy ones.

use crate::server::{Game, read};
use motes_remote::Remote;
use std::io::{Read, Write};
use std::time::Duration;

const SCRIPT: &str = "PUT /script/scene.flecs HTTP/1.1\r\nHost: localhost\r\n";

fn hasty() -> Remote {
    Remote::default().timeout(Duration::from_millis(300))
}

#[test]
fn eight_clients_beside_silent_connections_lose_no_write() {
    let mut game = Game::new(Remote::default().timeout(Duration::from_secs(600)));
    game.with(|client| {
        let _silent: Vec<_> = (0..100).map(|at| client.begin(["", "GET /ent"][at % 2])).collect();
        std::thread::scope(|scope| {
            for writer in 0..8 {
                scope.spawn(move || {
                    for at in 0..25 {
                        assert_eq!(
                            client.send(&format!("PUT /entity/all/w{writer}_{at}"), "").0,
                            200
                        );
                    }
                });
            }
        });
    });
    assert_eq!(game.world.children(game.world.lookup("all").unwrap()).count(), 200);
}

#[test]
fn a_large_body_is_refused_before_it_is_sent() {
    let game = Game::new(Remote::default().max_body(10));
    let announced = format!("{SCRIPT}Origin: http://localhost\r\nContent-Length: 11\r\n\r\n");
    let (status, text) = read(game.client().begin(&announced));
    assert!(status == 413 && text.contains("Allow-Origin"), "{text}");
    let chunked =
        format!("{SCRIPT}Transfer-Encoding: chunked\r\n\r\n6\r\na {{}} ;\r\n6\r\nb {{}} ;\r\n");
    assert_eq!(read(game.client().begin(&chunked)).0, 413);
    assert_eq!(game.client().send(&format!("GET /{}", "a".repeat(70_000)), "").0, 414);
    assert_eq!(read(game.client().begin("\u{1}nonsense\r\n\r\n")).0, 400);
}

#[test]
fn too_many_or_too_long_headers_are_refused() {
    let game = Game::new(Remote::default());
    for headers in ["X-Many: 1\r\n".repeat(100), format!("X-Long: {}\r\n", "x".repeat(200_000))] {
        assert_eq!(read(game.client().begin(&format!("{SCRIPT}{headers}\r\n"))).0, 431);
    }
}

#[test]
fn slow_senders_are_cut_off() {
    let mut game = Game::new(hasty());
    game.with(|client| {
        let half_a_body = format!("{SCRIPT}Content-Length: 100\r\n\r\na {{}}");
        let streams = ["", SCRIPT, &half_a_body].map(|text| client.begin(text));
        assert_eq!(streams.map(|stream| read(stream).0), [0, 0, 408]);
        let mut dripping = client.begin(&format!("{SCRIPT}X-Slow: "));
        let is_cut_off = (0..2000).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            dripping.write_all(b"x").is_err()
        });
        assert!(is_cut_off);
    });
    assert!(game.world.lookup("heron").is_some());
}

#[test]
fn a_slow_reader_is_cut_off() {
    const SIZE: usize = 24 << 20;
    let mut game = Game::new(hasty());
    let tern = game.world.lookup("tern").unwrap();
    game.world.set_name(tern, &"n".repeat(SIZE)).unwrap();
    let received = game.with(|client| {
        let request =
            format!("GET /entity/%23{} HTTP/1.1\r\nHost: localhost\r\n\r\n", tern.index());
        let (mut stream, mut bytes) = (client.begin(&request), vec![0; 12]);
        stream.read_exact(&mut bytes).unwrap();
        std::thread::sleep(Duration::from_secs(2));
        _ = stream.read_to_end(&mut bytes);
        bytes
    });
    assert!(received.starts_with(b"HTTP/1.1 200") && received.len() < SIZE);
}

#[test]
fn a_request_that_the_game_never_took_up_is_not_done_later() {
    let mut game = Game::new(hasty());
    assert_eq!(game.client().send("PUT /entity/late", "").0, 503);
    game.world.progress(0.1);
    assert_eq!(game.world.lookup("late"), None);
}

#[test]
fn a_write_counts_even_if_its_client_hangs_up() {
    let mut game = Game::new(Remote::default());
    let is_there = game.with(|client| {
        drop(client.begin("PUT /entity/hasty HTTP/1.1\r\nHost: localhost\r\n\r\n"));
        (0..1000).any(|_| client.send("GET /entity/hasty", "").0 == 200)
    });
    assert!(is_there);
}
