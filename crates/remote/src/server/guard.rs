//! Deciding from a request's headers whether it may be answered.

use super::Remote;
use crate::response::{Failure, Outcome};
use hyper::Method;
use hyper::header::{AUTHORIZATION, HOST, HeaderMap, HeaderValue, ORIGIN};
use hyper::http::request::Parts;
use hyper::http::uri::Authority;
use motes_core::{Error, ErrorKind, Result};
use std::net::IpAddr;

const LOCAL_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];
const HOSTED_EXPLORER: [&str; 2] = ["https://www.flecs.dev", "https://flecs.dev"];

#[derive(PartialEq)]
struct Origin {
    is_secure: bool,
    host: String,
    port: u16,
}

/// The host in lower case, and the port if there is one.
fn host_and_port(text: &str) -> Option<(String, Option<u16>)> {
    let authority: Authority = text.parse().ok()?;
    let host = authority.host();
    // The parser also takes `user@host`, and any text for a port.
    let port = match text.strip_prefix(host)? {
        "" => None,
        rest => Some(rest.strip_prefix(':')?.parse().ok()?),
    };
    Some((host.to_ascii_lowercase(), port)).filter(|_| !host.is_empty())
}

impl Origin {
    fn parse(text: &str) -> Option<Self> {
        let (is_secure, usual_port, rest) = match text.split_once("://")? {
            ("http", rest) => (false, 80, rest),
            ("https", rest) => (true, 443, rest),
            _ => return None,
        };
        let (host, port) = host_and_port(rest)?;
        Some(Self { is_secure, host, port: port.unwrap_or(usual_port) })
    }
}

pub(super) struct Guard {
    hosts: Vec<String>,
    origins: Vec<Origin>,
    address: IpAddr,
    token: Option<String>,
}

/// A header's text. One that is there twice, or is not text, passes no check.
fn text(headers: &HeaderMap, name: impl hyper::header::AsHeaderName) -> Option<&str> {
    let mut all = headers.get_all(name).into_iter();
    let first = all.next()?.to_str().ok();
    Some(first.filter(|_| all.next().is_none()).unwrap_or(""))
}

impl Guard {
    pub(super) fn new(remote: &Remote) -> Result<Self> {
        let refusal = |message: String| Error::new(ErrorKind::Invalid, message);
        let (address, token) = (remote.address, remote.token.clone());
        if token.is_none() && !address.is_loopback() {
            let advice = "give one with `Remote::token` or --token";
            return Err(refusal(format!("serving on {address} needs a token; {advice}")));
        }
        let is_sendable = |it: &String| !it.is_empty() && it.bytes().all(|b| b.is_ascii_graphic());
        if !token.iter().all(is_sendable) {
            return Err(refusal("a token is some ASCII characters, without spaces".into()));
        }
        let hosts = LOCAL_HOSTS.into_iter().chain(remote.hosts.iter().map(String::as_str));
        let hosts = hosts.map(|host| match host_and_port(host) {
            Some((host, None)) => Ok(host),
            _ => Err(refusal(format!("a host is a name such as `studio.lan`, not {host:?}"))),
        });
        let hosted = HOSTED_EXPLORER.into_iter().filter(|_| remote.hosted_explorer);
        let origins = hosted.chain(remote.origins.iter().map(String::as_str)).map(|origin| {
            let wrong =
                || refusal(format!("an origin is like `https://studio.lan`, not {origin:?}"));
            Origin::parse(origin.trim_end_matches('/')).ok_or_else(wrong)
        });
        let (hosts, origins) = (hosts.collect::<Result<_>>()?, origins.collect::<Result<_>>()?);
        Ok(Self { hosts, origins, address, token })
    }

    /// The request's origin, if it has one whose pages may read the reply.
    pub(super) fn allowed_origin(&self, headers: &HeaderMap) -> Option<HeaderValue> {
        let origin = Origin::parse(text(headers, ORIGIN)?)?;
        // The inspector has the server's own origin, at whichever address it was reached.
        let host = text(headers, HOST).filter(|host| self.allows_host(host));
        let own = host.and_then(|host| Origin::parse(&format!("http://{host}")));
        let is_allowed = own.as_ref() == Some(&origin)
            || self.hosts.contains(&origin.host)
            || self.origins.contains(&origin);
        headers.get(ORIGIN).filter(|_| is_allowed).cloned()
    }

    /// Rebinding needs a name, so the server's own address is always a safe host.
    fn allows_host(&self, text: &str) -> bool {
        let Some((host, _)) = host_and_port(text) else { return false };
        let is_own = |it: IpAddr| it == self.address || self.address.is_unspecified();
        self.hosts.contains(&host) || host.trim_matches(['[', ']']).parse().is_ok_and(is_own)
    }

    /// The inspector's files need no token, and another site may link to them.
    pub(super) fn check(
        &self,
        Parts { method, uri, headers, .. }: &Parts,
        is_file: bool,
    ) -> Outcome<()> {
        let forbidden = |what: String, option: &str| {
            Err(Failure::new(403, format!("{what}; the game can allow it with {option}")))
        };
        let hosts = [text(headers, HOST).unwrap_or_default()].into_iter();
        let mut hosts = hosts.chain(uri.authority().map(Authority::as_str));
        if let Some(host) = hosts.find(|host| !self.allows_host(host)) {
            let what = format!("the host {host:?} is not allowed");
            return forbidden(what, "`Remote::allow_host` or --allow-host");
        }
        let option = "`Remote::allow_origin` or --allow-origin";
        let is_foreign = text(headers, "sec-fetch-site") == Some("cross-site");
        match text(headers, ORIGIN) {
            Some(origin) if self.allowed_origin(headers).is_none() => {
                return forbidden(format!("the origin {origin:?} is not allowed"), option);
            }
            None if is_foreign && !is_file && uri.path() != "/" => {
                return forbidden("another site's page must send its origin".into(), option);
            }
            _ => {}
        }
        // A browser's preflight never has the token, and does nothing.
        match self.token.as_ref().filter(|_| method != Method::OPTIONS && !is_file) {
            Some(token) if !has_token(headers, token) => Err(Failure::new(
                401,
                "this game needs its token, as `Authorization: Bearer TOKEN`",
            )),
            _ => Ok(()),
        }
    }
}

fn has_token(headers: &HeaderMap, token: &str) -> bool {
    text(headers, AUTHORIZATION).and_then(|it| it.split_once(' ')).is_some_and(|(scheme, given)| {
        scheme.eq_ignore_ascii_case("bearer")
            && constant_time_eq::constant_time_eq(given.trim().as_bytes(), token.as_bytes())
    })
}
