//! A request, and the entities and parameters that it names.

use crate::response::{Failure, Outcome};
use motes_core::{Entity, Id, World, path};
use std::borrow::Cow;

/// What a client asks.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// Such as `GET`.
    pub method: &'a str,
    /// The path and the query string, as they are in a URL: `/query?expr=Ship%2C+Hull`.
    pub target: &'a str,
    /// A script's code, or a line for the shell.
    pub body: &'a [u8],
}

impl<'a> Request<'a> {
    /// A request without a body.
    pub fn new(method: &'a str, target: &'a str) -> Self {
        Self { method, target, body: &[] }
    }

    /// Gives it a body.
    pub fn body(self, body: &'a [u8]) -> Self {
        Self { body, ..self }
    }
}

/// A request, decoded.
pub(crate) struct Asked<'a> {
    /// The path's first step, such as `entity`.
    pub(crate) route: String,
    /// What follows that and its `/`.
    pub(crate) rest: String,
    params: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    body: &'a [u8],
}

impl<'a> Asked<'a> {
    pub(crate) fn new(request: &Request<'a>) -> Outcome<Self> {
        let (path, query) = request.target.split_once('?').unwrap_or((request.target, ""));
        // The parameters' parser would mend bad UTF-8, and so store what nobody sent.
        decoded(query)?;
        let path = decoded(path)?;
        let path = path.strip_prefix('/').unwrap_or(&path);
        let (route, rest) = path.split_once('/').unwrap_or((path, ""));
        let params = form_urlencoded::parse(query.as_bytes()).collect();
        Ok(Self { route: route.into(), rest: rest.into(), params, body: request.body })
    }

    pub(crate) fn param(&self, name: &str) -> Option<&str> {
        self.params.iter().find(|param| param.0 == name).map(|param| &*param.1)
    }

    pub(crate) fn required(&self, name: &str) -> Outcome<&str> {
        self.param(name).ok_or_else(|| Failure::bad(format!("the parameter `{name}` is missing")))
    }

    /// A flag that is off by default.
    pub(crate) fn is_on(&self, name: &str) -> bool {
        self.param(name) == Some("true")
    }

    /// A flag that is on by default.
    pub(crate) fn stays_on(&self, name: &str) -> bool {
        self.param(name).is_none_or(|value| value == "true")
    }

    pub(crate) fn count(&self, name: &str) -> Outcome<Option<usize>> {
        let refusal = |text| Failure::bad(format!("`{name}` is a count from 0 up, not {text:?}"));
        self.param(name).map(|text| text.parse().map_err(|_| refusal(text))).transpose()
    }

    /// `offset` and `limit`, if either is there. A limit of 0 is none.
    pub(crate) fn page(&self, usual_limit: usize) -> Outcome<Option<Page>> {
        Ok(match (self.count("offset")?, self.count("limit")?) {
            (None, None) => None,
            (offset, limit) => Some(Page {
                offset: offset.unwrap_or(0),
                limit: limit.map_or(usual_limit, |it| if it == 0 { usize::MAX } else { it }),
            }),
        })
    }

    pub(crate) fn text(&self) -> Outcome<&'a str> {
        str::from_utf8(self.body).map_err(|error| Failure::bad(format!("the body has {error}")))
    }

    /// The rest of the URL's path, spelled as the world spells paths.
    pub(crate) fn dotted_path(&self) -> String {
        let (mut dotted, mut name, mut is_literal) = (String::new(), String::new(), false);
        let mut chars = self.rest.chars();
        loop {
            match chars.next() {
                Some('\\') => {
                    is_literal = true;
                    name.push(chars.next().unwrap_or('\\'));
                }
                Some(next) if next != '/' => name.push(next),
                end => {
                    let digits = name.strip_prefix('#').filter(|_| !is_literal);
                    match digits.is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_digit())) {
                        true => dotted.push_str(&name),
                        false => path::push_name(&mut dotted, &name),
                    }
                    if end.is_none() {
                        return dotted;
                    }
                    dotted.push('.');
                    (name, is_literal) = (String::new(), false);
                }
            }
        }
    }

    /// The entity in the URL's path.
    pub(crate) fn entity(&self, world: &World) -> Outcome<Entity> {
        find(world, &self.dotted_path())
    }

    /// The id in the parameter `component`.
    pub(crate) fn component(&self, world: &World) -> Outcome<Id> {
        let text = self.required("component")?;
        let id = motes_reflect::lookup_id(world, text)?;
        match id.target().into_iter().chain([id.first()]).all(|half| world.is_alive(half)) {
            true => Ok(id),
            false => Err(Failure::bad(format!("{text} is not an id"))),
        }
    }
}

/// The entity at a dotted path.
pub(crate) fn find(world: &World, path: &str) -> Outcome<Entity> {
    let found = motes_reflect::lookup(world, path).ok().filter(|entity| !entity.is_null());
    found.ok_or_else(|| Failure::not_found(format!("there is no entity {path:?}")))
}

fn decoded(text: &str) -> Outcome<String> {
    let spaced = text.replace('+', " ");
    let decoded = percent_encoding::percent_decode_str(&spaced).decode_utf8();
    decoded.map(String::from).map_err(|error| Failure::bad(format!("the URL has {error}")))
}

/// A part of a list.
#[derive(Clone, Copy)]
pub(crate) struct Page {
    pub(crate) offset: usize,
    pub(crate) limit: usize,
}

impl Page {
    /// The part, and whether more follows it.
    pub(crate) fn of<T>(self, items: impl IntoIterator<Item = T>) -> (Vec<T>, bool) {
        let mut rest = items.into_iter().skip(self.offset);
        (rest.by_ref().take(self.limit).collect(), rest.next().is_some())
    }
}
