//! Talking to clients. Each connection carries one request, and each of its stages has a deadline.

use super::guard::Guard;
use super::queue::Queue;
use super::{Remote, page};
use crate::Response;
use crate::response::{Failure, Outcome};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Notify, Semaphore, oneshot};
use tokio::time::{sleep, timeout};

/// More connections wait to be accepted. This leaves the game some of its file descriptors.
const MAX_CONNECTIONS: usize = 512;
/// The most bytes in a request's line and headers.
const MAX_HEAD: usize = 96 << 10;
/// Only a few bodies over this size are in memory at once.
const SMALL_BODY: u64 = 256 << 10;
const MAX_LARGE_BODIES: usize = 4;
/// How long the server waits for a client to hang up, and for last replies when the game ends.
const GRACE: Duration = Duration::from_millis(500);

pub(super) struct Shared {
    guard: Guard,
    queue: Arc<Queue>,
    large_bodies: Semaphore,
    body_bytes: usize,
    timeout: Duration,
    /// Each reply that is being written holds one of [`MAX_CONNECTIONS`] permits.
    writing: Semaphore,
}

impl Shared {
    pub(super) fn new(guard: Guard, queue: Arc<Queue>, remote: &Remote) -> Self {
        let (large_bodies, writing) = (MAX_LARGE_BODIES, MAX_CONNECTIONS);
        let [large_bodies, writing] = [large_bodies, writing].map(Semaphore::new);
        let Remote { body_bytes, timeout, .. } = *remote;
        Self { guard, queue, large_bodies, body_bytes, timeout, writing }
    }
}

pub(super) async fn accept(listener: TcpListener, shared: Shared, stop: oneshot::Receiver<()>) {
    let (shared, places) = (Arc::new(shared), Arc::new(Semaphore::new(MAX_CONNECTIONS)));
    let accepting = async {
        while let Ok(place) = places.clone().acquire_owned().await {
            let Ok((stream, _)) = listener.accept().await else {
                // Probably out of file descriptors, which retrying at once would not mend.
                sleep(Duration::from_millis(50)).await;
                continue;
            };
            let shared = shared.clone();
            tokio::spawn(async move {
                converse(stream, &shared).await;
                drop(place);
            });
        }
    };
    tokio::select! {
        () = accepting => {}
        _ = stop => {}
    }
    // The reply to `quit` is still to be sent.
    sleep(Duration::from_millis(1)).await;
    _ = timeout(GRACE, shared.writing.acquire_many(MAX_CONNECTIONS as u32)).await;
}

async fn converse(mut stream: TcpStream, shared: &Shared) {
    let answered = Notify::new();
    let service = service_fn(|request| async {
        let reply = handle(request, shared).await;
        answered.notify_one();
        Ok::<_, Infallible>(reply)
    });
    _ = stream.set_nodelay(true);
    let exchange = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(shared.timeout)
        .max_buf_size(MAX_HEAD)
        .keep_alive(false)
        .half_close(true)
        .title_case_headers(true)
        .serve_connection(TokioIo::new(&mut stream), service);
    let slow_reader = async {
        answered.notified().await;
        let _writing = shared.writing.acquire().await;
        sleep(shared.timeout).await;
    };
    tokio::select! {
        _ = exchange => {}
        () = slow_reader => return,
    }
    // Closing with unread bytes would reset the connection, and could wipe out a refusal.
    _ = timeout(GRACE, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}

async fn handle(
    request: hyper::Request<Incoming>,
    shared: &Shared,
) -> hyper::Response<Full<Bytes>> {
    let origin = shared.guard.allowed_origin(request.headers());
    let is_preflight = request.method() == Method::OPTIONS;
    let file = page::file(request.method(), request.uri().path());
    // A resource can be any file, and must not run as one of this server's pages.
    let policy = if file.is_some() { page::POLICY } else { "sandbox" };
    let Response { status, content_type, body, took } =
        answer(request, file, shared).await.unwrap_or_else(Response::from);
    let mut reply = hyper::Response::new(Full::from(body));
    *reply.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let headers = reply.headers_mut();
    headers.extend(HeaderValue::from_str(&content_type).ok().map(|it| (header::CONTENT_TYPE, it)));
    headers.extend(origin.map(|origin| (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin)));
    let timing = took.map(|took| format!("game;dur={:.3}", took.as_secs_f64() * 1e3));
    if let Some(timing) = timing.and_then(|it| HeaderValue::try_from(it).ok()) {
        headers.insert("server-timing", timing);
    }
    let mut add = |name: &'static str, value| headers.insert(name, HeaderValue::from_static(value));
    add("vary", "Origin");
    add("cache-control", "no-store");
    add("x-content-type-options", "nosniff");
    add("content-security-policy", policy);
    if status == 308 {
        add("location", page::PATH);
    }
    if status == 401 {
        add("www-authenticate", "Bearer");
    }
    if is_preflight && status == 200 {
        add("access-control-allow-methods", "GET, PUT, DELETE, OPTIONS");
        add("access-control-allow-headers", "Authorization, Content-Type");
        add("access-control-allow-private-network", "true");
        add("access-control-max-age", "600");
    }
    reply
}

async fn answer(
    request: hyper::Request<Incoming>,
    file: Option<Response>,
    shared: &Shared,
) -> Outcome {
    let (head, body) = request.into_parts();
    shared.guard.check(&head, file.is_some())?;
    if let Some(file) = file {
        return Ok(file);
    }
    if head.method == Method::OPTIONS {
        return Ok(Response::empty());
    }
    let most = shared.body_bytes;
    let too_large = || Failure::new(413, format!("a body has at most {most} bytes"));
    if body.size_hint().lower() > most as u64 {
        return Err(too_large());
    }
    let is_small = body.size_hint().upper().is_some_and(|bytes| bytes <= SMALL_BODY);
    let reading = async {
        let place = if is_small { None } else { shared.large_bodies.acquire().await.ok() };
        (place, Limited::new(body, most).collect().await)
    };
    let too_slow = |_| Failure::new(408, "the body did not arrive in time");
    let (_place, body) = timeout(shared.timeout, reading).await.map_err(too_slow)?;
    let body = body.map_err(|error| match error.is::<LengthLimitError>() {
        true => too_large(),
        false => Failure::bad(format!("the body is broken: {error}")),
    })?;
    shared.queue.ask(head, body.to_bytes(), 3 * shared.timeout).await
}
