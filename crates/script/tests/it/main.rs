//! Scripts in, worlds out, through the public API.

mod common;
mod errors;
mod expressions;
mod functions;
mod limits;
mod manual;
mod model;
mod reactivity;
mod reload;
mod rollback;
mod saves;
mod statements;
mod tasks;
mod templates;
