//! The requests that wait for the game's thread.

use crate::response::{Failure, Outcome};
use crate::{Request, Response, respond};
use hyper::body::Bytes;
use hyper::http::request::Parts;
use motes_core::World;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use tokio::sync::oneshot;

/// Once requests have taken this long between two frames, the others wait for the next gap.
const TIME_PER_FRAME: Duration = Duration::from_millis(8);

struct Waiting {
    number: u64,
    head: Parts,
    body: Bytes,
    reply: oneshot::Sender<Response>,
}

#[derive(Default)]
pub(super) struct Queue {
    waiting: Mutex<VecDeque<Waiting>>,
    numbers: AtomicU64,
}

impl Queue {
    fn lock(&self) -> MutexGuard<'_, VecDeque<Waiting>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for the game's answer. A request that the game has not begun in time is never done.
    pub(super) async fn ask(&self, head: Parts, body: Bytes, patience: Duration) -> Outcome {
        let (reply, mut answer) = oneshot::channel();
        let number = self.numbers.fetch_add(1, Ordering::Relaxed);
        self.lock().push_back(Waiting { number, head, body, reply });
        let answer = match tokio::time::timeout(patience, &mut answer).await {
            Ok(answer) => answer,
            Err(_) => {
                self.lock().retain(|waiting| waiting.number != number);
                answer.await
            }
        };
        answer.map_err(|_| Failure::new(503, "the game is not running frames, so nothing was done"))
    }

    /// Answers in order of arrival. What arrives meanwhile waits, so that a frame comes between a
    /// client's requests.
    pub(super) fn answer(&self, world: &mut World) {
        let (count, mut start) = (self.lock().len(), None);
        for _ in 0..count {
            let Some(Waiting { head, body, reply, .. }) = self.lock().pop_front() else { return };
            let target = head.uri.path_and_query().map_or("/", |it| it.as_str());
            let begun = Instant::now();
            let response = respond(world, &Request::new(head.method.as_str(), target).body(&body));
            // The client may have left, and what it asked for counts all the same.
            _ = reply.send(Response { took: Some(begun.elapsed()), ..response });
            if start.get_or_insert(begun).elapsed() > TIME_PER_FRAME {
                return;
            }
        }
    }
}
