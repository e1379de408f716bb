use crate::server::Game;
use motes_core::World;
use motes_remote::{Remote, serve};
use std::net::Ipv4Addr;

/// Checks that each set of headers gets a status, and that only those with 200 have any effect.
#[track_caller]
fn check(remote: Remote, status: u16, all: &[&str], says: &str) {
    let mut game = Game::new(remote);
    for (at, headers) in all.iter().enumerate() {
        let reply = game.with(|client| client.send(&format!("PUT /entity/e{at}"), headers));
        assert!(reply.0 == status && reply.1.contains(says), "{headers}: {}", reply.1);
        assert_eq!(game.world.lookup(&format!("e{at}")).is_some(), status == 200, "{headers}");
        let origin = headers.lines().find_map(|line| line.strip_prefix("Origin: "));
        let echo = origin.filter(|_| status != 403).map(|it| format!("Allow-Origin: {it}\r\n"));
        assert_eq!(reply.1.contains("Allow-Origin"), echo.is_some(), "{headers}");
        assert!(reply.1.contains(&echo.unwrap_or_default()) && reply.1.contains("Vary: Origin"));
    }
}

#[test]
fn hosts() {
    let local = ["Host: localhost", "Host: LocalHost:1", "Host: 127.0.0.1:8", "Host: [::1]:80"];
    check(Remote::default(), 200, &local, "");
    let foreign = [
        "Host: a.invalid",
        "Host: localhost.a.invalid",
        "Host: localhost@a.invalid",
        "Host: a.invalid@localhost",
        "Host: localhost:x",
        "Host: localhost\nHost: a.invalid",
        "Host: ",
    ];
    check(Remote::default(), 403, &foreign, "--allow-host");
    let added = ["Host: a.invalid:9\nOrigin: http://a.invalid:9"];
    check(Remote::default().allow_host("A.invalid"), 200, &added, "");
}

#[test]
fn origins() {
    let hosted = ["Origin: https://www.flecs.dev", "Origin: https://flecs.dev"];
    let local =
        ["Origin: http://localhost", "Origin: https://[::1]:8000\nSec-Fetch-Site: cross-site"];
    check(Remote::default(), 200, &[hosted, local].concat(), "");
    let foreign = [
        "Origin: null",
        "Origin: http://flecs.dev",
        "Origin: https://flecs.dev:8443",
        "Origin: https://flecs.dev.a.invalid",
        "Origin: http://localhost.a.invalid",
        "Origin: http://localhost:80@a.invalid",
        "Origin: file://localhost",
        "Sec-Fetch-Site: cross-site",
    ];
    check(Remote::default(), 403, &foreign, "--allow-origin");
    check(Remote::default().without_hosted_explorer(), 403, &hosted, "--allow-origin");
    let added = || Remote::default().allow_origin("https://a.invalid/");
    check(added(), 200, &["Origin: https://a.invalid"], "");
    check(added(), 403, &["Origin: http://a.invalid"], "");
}

/// The address is on loopback, but is none of the hosts that are always allowed.
#[test]
#[cfg(target_os = "linux")]
fn the_servers_own_origin() {
    let remote = || Remote::default().address(Ipv4Addr::new(127, 0, 0, 2).into());
    let own = [
        "Host: 127.0.0.2:81\nOrigin: http://127.0.0.2:81",
        "Host: 127.0.0.2\nOrigin: http://127.0.0.2:80",
    ];
    check(remote(), 200, &own, "");
    let others = [
        "Host: 127.0.0.2:81\nOrigin: http://127.0.0.2:82",
        "Host: 127.0.0.2:81\nOrigin: https://127.0.0.2:81",
        "Host: localhost:81\nOrigin: http://127.0.0.2:81",
    ];
    check(remote(), 403, &others, "--allow-origin");
    // A page that has rebound its own name to the server has an origin equal to its host too.
    check(remote(), 403, &["Host: a.invalid:81\nOrigin: http://a.invalid:81"], "--allow-host");
}

#[test]
fn a_preflight_is_checked_but_needs_neither_the_token_nor_a_frame() {
    let game = Game::new(Remote::default().token("s3cret"));
    let (status, text) = game.client().send("OPTIONS /entity/a", "Origin: http://localhost:8000");
    assert!(status == 200 && text.contains("Allow-Methods: GET, PUT, DELETE, OPTIONS"), "{text}");
    assert!(text.contains("Allow-Private-Network: true") && text.contains("Max-Age: 600"));
    assert_eq!(game.client().send("OPTIONS /entity/a", "Origin: https://a.invalid").0, 403);
}

#[test]
fn tokens() {
    let remote = || Remote::default().token("s3cret");
    check(remote(), 200, &["Authorization: Bearer s3cret", "Authorization: bearer s3cret"], "");
    let wrong =
        ["Origin: http://localhost", "Authorization: Bearer s3cre", "Authorization: s3cret"];
    check(remote(), 401, &wrong, "Bearer");
}

/// Options are checked before any socket is opened.
#[test]
fn unsafe_or_malformed_options_are_refused() {
    let remote = || Remote::default().port(0);
    let wrong = [
        (remote().address(Ipv4Addr::UNSPECIFIED.into()), "--token"),
        (remote().token(""), "a token is"),
        (remote().allow_host("http://a.invalid"), "a host is"),
        (remote().allow_origin("*"), "an origin is"),
    ];
    for (remote, cause) in wrong {
        let error = serve(&mut World::new(), remote).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
