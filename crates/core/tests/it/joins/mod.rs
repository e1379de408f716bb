//! The query language, apart from its text.

mod forms;
mod naive;
mod random;
