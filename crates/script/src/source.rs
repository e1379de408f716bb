//! The text of a script, and the name that its errors give.

use std::sync::Arc;

use motes_core::{Error, ErrorKind, Result};
use motes_syntax::tree::Tree;

/// The code of a script with its name. It is cheap to clone.
#[derive(Clone)]
pub struct Source {
    name: Arc<str>,
    code: Arc<str>,
    is_file: bool,
    tree: Option<Arc<Tree>>,
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.code, self.is_file) == (&other.name, &other.code, other.is_file)
    }
}

impl Eq for Source {}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Source").field("name", &self.name).field("code", &self.code).finish()
    }
}

impl Source {
    /// Code that belongs to no file. Errors call it by `name`.
    pub fn new(name: &str, code: impl Into<Arc<str>>) -> Self {
        Self { name: name.into(), code: code.into(), is_file: false, tree: None }
    }

    /// The code of a file. What it includes is found beside `path`.
    pub fn file(path: &str, code: impl Into<Arc<str>>) -> Self {
        Self { is_file: true, ..Self::new(path, code) }
    }

    /// Parses the code once, for a script that is to run many times. Fails with its syntax errors.
    pub fn parsed(self) -> Result<Self> {
        Ok(Self { tree: Some(self.tree()?), ..self })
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

    pub(crate) fn tree(&self) -> Result<Arc<Tree>> {
        if let Some(tree) = &self.tree {
            return Ok(tree.clone());
        }
        let (tree, errors) = motes_syntax::parse_script(self.code.clone());
        if errors.is_empty() {
            return Ok(Arc::new(tree));
        }
        let shown: Vec<_> =
            errors.iter().map(|error| error.render(&self.name, &self.code)).collect();
        Err(Error::new(ErrorKind::Invalid, shown.join("\n")))
    }
}
