//! The text of a script, and the name that its errors give.

use std::sync::Arc;

use motes_syntax::tree::Tree;

use crate::fault::{Fault, Outcome};

/// The code of a script with its name. It is cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    name: Arc<str>,
    code: Arc<str>,
    is_file: bool,
}

impl Source {
    /// Code that belongs to no file. Errors call it by `name`.
    pub fn new(name: &str, code: impl Into<Arc<str>>) -> Self {
        Self { name: name.into(), code: code.into(), is_file: false }
    }

    /// The code of a file. What it includes is found beside `path`.
    pub fn file(path: &str, code: impl Into<Arc<str>>) -> Self {
        Self { is_file: true, ..Self::new(path, code) }
    }

    /// The name or path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The code.
    pub fn code(&self) -> &str {
        &self.code
    }

    pub(crate) fn filename(&self) -> Option<&str> {
        self.is_file.then_some(&self.name)
    }

    pub(crate) fn parse(&self) -> Outcome<Tree> {
        let (tree, errors) = motes_syntax::parse_script(self.code.clone());
        if errors.is_empty() { Ok(tree) } else { Err(Fault::syntax(self, &errors)) }
    }
}
