//! What names have lately led to. Siblings mostly use the same few, and so search for them once.

use super::symbols::Sym;

#[derive(Clone, Copy)]
struct Find<'a> {
    name: &'a str,
    /// The innermost scope that was searched.
    scope: Sym,
    found: Sym,
}

#[derive(Default)]
pub(super) struct Recent<'a>([Option<Find<'a>>; 32]);

#[inline]
fn bucket(name: &str) -> usize {
    let byte = |byte: Option<&u8>| usize::from(byte.copied().unwrap_or(0));
    (byte(name.as_bytes().first()) * 3 + byte(name.as_bytes().last()) + name.len() * 7) % 32
}

impl<'a> Recent<'a> {
    #[inline]
    pub(super) fn get(&self, name: &str, scope: Sym) -> Option<Sym> {
        let find = self.0[bucket(name)].as_ref()?;
        (find.scope == scope && find.name == name).then_some(find.found)
    }

    pub(super) fn note(&mut self, name: &'a str, scope: Sym, found: Sym) {
        self.0[bucket(name)] = Some(Find { name, scope, found });
    }

    /// An entity of this name has been declared, and may hide the one that was found.
    #[inline]
    pub(super) fn forget(&mut self, name: &str) {
        self.0[bucket(name)] = None;
    }
}
