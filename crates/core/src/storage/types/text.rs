//! The `string` of scripts.

use std::fmt;
use std::sync::Arc;

/// A string that may be unset: `flecs.meta.string`, which is `null` in JSON until it is set.
///
/// Clones share their characters.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text(Option<Arc<str>>);

impl Text {
    /// The characters, unless the string is unset.
    pub fn get(&self) -> Option<&str> {
        self.0.as_deref()
    }
}

impl From<Option<&str>> for Text {
    fn from(text: Option<&str>) -> Self {
        Self(text.map(Arc::from))
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(Some(text.into()))
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(Some(text.into()))
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
