//! The counts and sizes at which the server waits, refuses or forgets.

use crate::server::{Game, read};
use crate::{ok, refused, scene, send};
use motes_core::{Commands, Entity, Spawn};
use motes_remote::{Limits, Remote, import};
use motes_script::{Function, Scripts};
use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// The server's own thread answers it, so it needs no frame.
const PREFLIGHT: &str = "OPTIONS / HTTP/1.1\r\nHost: localhost\r\n\r\n";

/// A server that cuts nobody off while a test runs.
fn patient() -> Game {
    Game::new(Remote::default().timeout(Duration::MAX))
}

fn announcing(bytes: usize) -> String {
    let headers = format!("Host: localhost\r\nExpect: 100-continue\r\nContent-Length: {bytes}");
    format!("PUT /script/scene.flecs HTTP/1.1\r\n{headers}\r\n\r\n")
}

/// The status that comes first, which is 100 once the server is ready for a body.
fn first_status(mut stream: &TcpStream) -> String {
    let mut start = [0; "HTTP/1.1 100".len()];
    stream.read_exact(&mut start).unwrap();
    String::from_utf8_lossy(&start[9..]).into_owned()
}

/// A slow machine can only make a server that has no limit look as if it had.
fn is_kept_waiting(stream: &TcpStream) -> bool {
    let patience = stream.read_timeout().unwrap();
    stream.set_read_timeout(Some(Duration::from_millis(300))).unwrap();
    let is_silent = stream.peek(&mut [0]).is_err();
    stream.set_read_timeout(patience).unwrap();
    is_silent
}

#[test]
#[cfg(unix)]
fn one_connection_too_many_waits_for_a_place() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    // Both ends of each connection are in this process.
    let files = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: files.current.map(|it| it.max(2048)), ..files })
        .unwrap();

    let game = patient();
    let _silent: Vec<_> = (0..511).map(|_| game.client().begin("")).collect();
    let (mut last, extra) = (game.client().begin(""), game.client().begin(PREFLIGHT));
    assert!(is_kept_waiting(&extra));
    last.write_all(PREFLIGHT.as_bytes()).unwrap();
    assert_eq!([last, extra].map(|stream| read(stream).0), [200, 200]);
}

#[test]
fn a_fifth_large_body_waits_and_a_small_one_does_not() {
    let (game, small) = (patient(), 256 << 10);
    let mut large: Vec<_> = (0..4).map(|_| game.client().begin(&announcing(small + 1))).collect();
    large.iter().for_each(|stream| assert_eq!(first_status(stream), "100"));
    let fifth = game.client().begin(&announcing(small + 1));
    assert_eq!(first_status(&game.client().begin(&announcing(small))), "100");
    assert!(is_kept_waiting(&fifth));
    large.pop();
    assert_eq!(first_status(&fifth), "100");
}

#[test]
fn a_url_and_a_body_may_reach_their_limits_and_no_more() {
    let game = patient();
    let with_url =
        |bytes: usize| game.client().send(&format!("OPTIONS {}", "/".repeat(bytes)), "").0;
    assert_eq!([65_534, 65_535].map(with_url), [200, 414]);
    let with_body = |bytes| first_status(&game.client().begin(&announcing(bytes)));
    assert_eq!([16 << 20, (16 << 20) + 1].map(with_body), ["100", "413"]);
}

#[test]
fn a_frame_comes_between_slow_requests() {
    let (mut game, calls) = (patient(), Arc::new(AtomicU64::new(0)));
    let counter = calls.clone();
    let dawdle = Function::new(move |_, _| {
        counter.fetch_add(1, Relaxed);
        std::thread::sleep(Duration::from_millis(9));
        Ok(None)
    });
    game.world.define_function(Entity::NULL, "dawdle", dawdle).unwrap();
    let request = "GET /call/dawdle HTTP/1.1\r\nHost: localhost\r\n\r\n";
    let streams = [request; 3].map(|text| game.client().begin(text));
    assert!(is_kept_waiting(&streams[2]));
    for _ in (0..60_000).take_while(|_| calls.load(Relaxed) < 3) {
        let before = calls.load(Relaxed);
        game.world.run_services();
        assert!(calls.load(Relaxed) <= before + 1);
        std::thread::sleep(Duration::from_millis(1));
    }
    assert_eq!(streams.map(|stream| read(stream).0), [200; 3]);
}

#[test]
fn a_capture_keeps_the_first_commands_of_a_frame() {
    let world = &mut scene();
    let [tern, docked] = ["tern", "Docked"].map(|it| world.lookup(it).unwrap());
    let flood = move |mut commands: Commands| {
        (0..20_000).for_each(|_| commands.remove(tern, docked));
        commands.add(tern, docked);
    };
    world.system("Flood").run(flood).unwrap();
    ok(world, "GET /commands/capture");
    world.progress(0.1);
    let capture = ok(world, "GET /commands/frame/1");
    assert_eq!(capture["syncs"][0]["commands"].as_array().unwrap().len(), 20_000);
    assert!(world.has(tern, docked));
}

#[test]
fn captures_are_kept_for_16_frames_and_a_minute() {
    let (world, seconds) = (&mut scene(), Arc::new(AtomicU64::new(0)));
    let clock = seconds.clone();
    world.set_clock(move || Duration::from_secs(clock.load(Relaxed)));
    for _ in 0..17 {
        ok(world, "GET /commands/capture");
        world.progress(0.1);
    }
    seconds.store(59, Relaxed);
    refused(world, "GET /commands/frame/1", 404, "no capture");
    ok(world, "GET /commands/frame/2");
    seconds.store(60, Relaxed);
    refused(world, "GET /commands/frame/17", 404, "no capture");
}

#[test]
fn a_result_that_is_too_large_for_a_reply_is_cut() {
    let (world, mut limits) = (&mut scene(), Limits::default());
    limits.reply_bytes = 20_000;
    import(world, limits).unwrap();
    let below = Spawn::new().parent(world.lookup("tern").unwrap());
    (0..3000).for_each(|_| _ = world.spawn_with(&below, ()).unwrap());
    let request = format!("PUT /shell/session/{}", ok(world, "PUT /shell/session")["session"]);
    let (_, reply) = send(world, &request, "ls tern; tree tern");
    let [cut, dropped] = [0, 1].map(|at| &reply["results"][at]);
    assert_eq!(cut["result"].as_array().unwrap().len(), 1000);
    assert!(cut["more"] == true && dropped["more"] == true && dropped["result"].is_null());
}

#[test]
fn the_way_to_an_entity_has_at_most_256_steps() {
    let world = &mut scene();
    let mut deepest = world.spawn(()).unwrap();
    for depth in 2..=257 {
        deepest = world.spawn_with(&Spawn::new().parent(deepest), ()).unwrap();
        let request = format!("GET /tree/place?entity=%23{}", deepest.index());
        match depth {
            256 => assert_eq!(ok(world, &request).as_array().unwrap().len(), 256),
            257 => refused(world, &request, 400, "more than 256 levels deep"),
            _ => {}
        }
    }
}
