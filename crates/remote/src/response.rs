//! Replies, and the failures that become replies.

use motes_core::Error;
use serde_json::json;
use std::borrow::Cow;
use std::time::Duration;

/// The answer to a [`Request`](crate::Request).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// The body's media type.
    pub content_type: Cow<'static, str>,
    /// The body. That of a failure is `{"error": "..."}`.
    pub body: Vec<u8>,
    /// How long the game's thread took over it, if a server has timed that.
    pub(crate) took: Option<Duration>,
}

impl Response {
    pub(crate) fn new(content_type: impl Into<Cow<'static, str>>, body: Vec<u8>) -> Self {
        Self { status: 200, content_type: content_type.into(), body, took: None }
    }

    pub(crate) fn json(json: impl ToString) -> Self {
        Self::new("application/json", json.to_string().into_bytes())
    }

    pub(crate) fn empty() -> Self {
        Self::json("")
    }

    pub(crate) fn with_status(self, status: u16) -> Self {
        Self { status, ..self }
    }
}

pub(crate) type Outcome<T = Response> = Result<T, Failure>;

pub(crate) struct Failure {
    pub(crate) status: u16,
    message: String,
}

impl Failure {
    pub(crate) fn new(status: u16, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub(crate) fn bad(message: impl Into<String>) -> Self {
        Self::new(400, message)
    }

    pub(crate) fn not_found(message: impl Into<String>) -> Self {
        Self::new(404, message)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::bad(error.to_string())
    }
}

impl From<Failure> for Response {
    fn from(Failure { status, message }: Failure) -> Self {
        Self::json(json!({"error": message})).with_status(status)
    }
}

/// Adds a member to the text of a JSON object.
pub(crate) fn add_member(object: &mut String, key: &str, json: impl std::fmt::Display) {
    object.pop();
    let comma = if object.ends_with('{') { "" } else { "," };
    *object += &format!("{comma}\"{key}\":{json}}}");
}
