//! The inspector's files. They hold nothing of the game, so the server's own thread hands them out.

use crate::Response;
use hyper::Method;

/// The page runs its own files, talks to its own server, and turns no string into markup.
pub(super) const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'";

pub(super) const PATH: &str = "/inspector/";

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../inspector/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = embed![
    "index.html",
    "style.css",
    "icon.svg",
    "main.js",
    "app.js",
    "api.js",
    "dom.js",
    "tree.js",
    "tree-model.js",
    "entity.js",
    "fields.js",
    "query.js",
    "shell.js",
    "script.js",
    "editor.js",
    "stats.js",
    "timeline.js",
    "changes.js",
    "map.js",
];

/// The file that a request is for, if it is for one.
pub(super) fn file(method: &Method, path: &str) -> Option<Response> {
    if method != Method::GET {
        return None;
    }
    if path == PATH.trim_end_matches('/') {
        return Some(Response::empty().with_status(308));
    }
    let name = Some(path.strip_prefix(PATH)?).filter(|it| !it.is_empty()).unwrap_or("index.html");
    let (_, text) = FILES.iter().find(|file| file.0 == name)?;
    let content_type = match name.rsplit('.').next()? {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some(Response::new(content_type, text.as_bytes().to_vec()))
}
