//! A session on one running game, over HTTP.

use motes::shell::Completions;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use std::time::Duration;
use ureq::Agent;
use ureq::http::{Method, Request, StatusCode, Uri};

/// How long a command may take, and how long anything else.
const PATIENCE: Duration = Duration::from_secs(60);
const SHORT_PATIENCE: Duration = Duration::from_secs(5);

const MAX_REPLY_BYTES: u64 = 1 << 30;

/// Why a game gave no usable answer.
pub(super) type Reached<T> = Result<T, String>;

/// Takes `http://host:port`, `host:port` or a port on this machine.
pub(crate) fn parse_url(text: &str) -> Result<String, String> {
    let url = match text.parse::<u16>() {
        Ok(port) => format!("http://127.0.0.1:{port}"),
        Err(_) if text.contains("://") => text.to_owned(),
        Err(_) => format!("http://{text}"),
    };
    match url.parse::<Uri>().map_err(|error| error.to_string())? {
        uri if uri.scheme_str() != Some("http") => Err("a game is served over http://".to_owned()),
        uri if uri.query().is_some() => Err("a game's URL has no `?`".to_owned()),
        _ => Ok(url.trim_end_matches('/').to_owned()),
    }
}

pub(super) struct Game {
    pub(super) url: String,
    token: Option<String>,
    agent: Agent,
    session: Option<u64>,
    /// As of the last line; none if the game did not answer then.
    pub(super) scope: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Reply {
    pub(super) results: Vec<Entry>,
    pub(super) errors: Vec<String>,
    /// The session was gone, so the line ran in a new one.
    #[serde(skip)]
    pub(super) is_reopened: bool,
}

#[derive(Deserialize)]
pub(super) struct Entry {
    pub(super) r#type: Option<String>,
    pub(super) result: Option<Box<RawValue>>,
    #[serde(default)]
    pub(super) more: bool,
}

struct Response {
    status: StatusCode,
    content_type: String,
    body: Vec<u8>,
}

impl Response {
    fn parse<T: DeserializeOwned>(&self) -> Reached<T> {
        serde_json::from_slice(&self.body).map_err(|_| self.complaint())
    }

    fn complaint(&self) -> String {
        let body: serde_json::Value = serde_json::from_slice(&self.body).unwrap_or_default();
        match body["error"].as_str() {
            Some(error) => format!("{error} ({})", self.status),
            None => format!("the answer ({}) is not that of a game with a shell", self.status),
        }
    }
}

impl Game {
    pub(super) fn new(url: &str, token: Option<&str>) -> Self {
        // The token goes to the address that was given, and nowhere else.
        let config = Agent::config_builder().proxy(None).max_redirects(0);
        let config = config.http_status_as_error(false).max_idle_connections(0);
        let agent = config.timeout_connect(Some(SHORT_PATIENCE)).build().into();
        let token = token.map(str::to_owned);
        Self { url: url.to_owned(), token, agent, session: None, scope: None }
    }

    fn send(
        &self,
        method: Method,
        path: &str,
        body: &str,
        patience: Duration,
    ) -> Reached<Response> {
        let exchange = || {
            let uri = format!("{}/shell/session{path}", self.url);
            let mut request = Request::builder().method(method).uri(uri);
            if let Some(token) = &self.token {
                request = request.header("Authorization", format!("Bearer {token}"));
            }
            let request = self.agent.configure_request(request.body(body)?);
            let mut response = self.agent.run(request.timeout_global(Some(patience)).build())?;
            if response.body().content_length().is_some_and(|bytes| bytes > MAX_REPLY_BYTES) {
                return Err(ureq::Error::BodyExceedsLimit(MAX_REPLY_BYTES));
            }
            let content_type = response.body().mime_type().unwrap_or_default().to_owned();
            let body = response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec()?;
            Ok(Response { status: response.status(), content_type, body })
        };
        exchange().map_err(|error| match error {
            ureq::Error::Io(error) => format!("can't reach the game: {error}"),
            ureq::Error::Timeout(_) => "the game did not answer in time".to_owned(),
            ureq::Error::BodyExceedsLimit(most) => {
                format!("the game's answer has more than {most} bytes")
            }
            other => format!("can't reach the game: {other}"),
        })
    }

    fn get(&self, path: &str, patience: Duration) -> Reached<Response> {
        let session = self.session.ok_or("there is no session")?;
        let response = self.send(Method::GET, &format!("/{session}{path}"), "", patience)?;
        if response.status.is_success() { Ok(response) } else { Err(response.complaint()) }
    }

    /// Opens a session, unless there is one.
    pub(super) fn open(&mut self) -> Reached<u64> {
        #[derive(Deserialize)]
        struct Opened {
            session: u64,
        }
        if let Some(session) = self.session {
            return Ok(session);
        }
        let Opened { session } = self.send(Method::PUT, "", "", SHORT_PATIENCE)?.parse()?;
        (self.session, self.scope) = (Some(session), Some("#0".to_owned()));
        Ok(session)
    }

    pub(super) fn run(&mut self, line: &str) -> Reached<Reply> {
        let send = |game: &mut Self| {
            let session = game.open()?;
            game.send(Method::PUT, &format!("/{session}"), line, PATIENCE)
        };
        let mut response = send(self).inspect_err(|_| self.scope = None)?;
        // The line has not run then, so it is safe to send again.
        let is_reopened = response.status == StatusCode::NOT_FOUND;
        if is_reopened {
            (self.session, self.scope) = (None, None);
            response = send(self)?;
        }
        Ok(Reply { is_reopened, ..response.parse()? })
    }

    pub(super) fn refresh_scope(&mut self) {
        let state = self.get("", SHORT_PATIENCE).and_then(|r| r.parse::<serde_json::Value>());
        self.scope = state.ok().and_then(|state| Some(state["scope"].as_str()?.to_owned()));
    }

    pub(super) fn complete(&self, typed: &str) -> Reached<Completions> {
        let line = percent_encoding::utf8_percent_encode(typed, percent_encoding::NON_ALPHANUMERIC);
        self.get(&format!("/complete?line={line}"), SHORT_PATIENCE)?.parse()
    }

    /// A resource's content type and bytes.
    pub(super) fn download(&self, name: &str) -> Reached<(String, Vec<u8>)> {
        let response = self.get(&format!("/resource/{name}"), PATIENCE)?;
        Ok((response.content_type, response.body))
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        if let Some(session) = self.session {
            _ = self.send(Method::DELETE, &format!("/{session}"), "", SHORT_PATIENCE);
        }
    }
}
