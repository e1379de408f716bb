//! The buffer that JSON is written to.

use crate::names;
use motes_core::{Entity, World};

/// JSON under construction. Commas between items are put in as needed.
#[derive(Default)]
pub(super) struct Output {
    bytes: Vec<u8>,
    /// In an entity or a world, as in Flecs, a path starts at its last unnamed entity.
    short_paths: bool,
}

impl Output {
    /// For an entity or a world.
    pub(super) fn document() -> Self {
        Self { bytes: Vec::new(), short_paths: true }
    }

    /// How this buffer spells an entity.
    pub(super) fn path(&self, world: &World, entity: Entity) -> String {
        if self.short_paths { names::short_path(world, entity) } else { names::path(world, entity) }
    }

    pub(super) fn len(&self) -> usize {
        self.bytes.len()
    }

    pub(super) fn finish(self) -> String {
        String::from_utf8(self.bytes).expect("JSON is made of strings")
    }

    /// The buffer, ready for the next item.
    #[inline]
    fn item(&mut self) -> &mut Vec<u8> {
        if !matches!(self.bytes.last(), None | Some(b'{' | b'[' | b':')) {
            self.bytes.push(b',');
        }
        &mut self.bytes
    }

    /// Text that is JSON already: an item, the start of one, or a key with its colon.
    #[inline]
    pub(super) fn raw(&mut self, json: &str) {
        self.item().extend_from_slice(json.as_bytes());
    }

    /// Ends an object or array.
    #[inline]
    pub(super) fn close(&mut self, bracket: u8) {
        self.bytes.push(bracket);
    }

    /// A string, number or array of them.
    #[inline]
    pub(super) fn plain(&mut self, item: impl serde::Serialize) {
        serde_json::to_writer(self.item(), &item).expect("writing to memory succeeds");
    }

    /// Text that needs no comma before it.
    #[inline]
    pub(super) fn append(&mut self, json: &str) {
        self.bytes.extend_from_slice(json.as_bytes());
    }

    /// Like [`Output::plain`], and quicker for the short plain names that most strings are.
    #[inline]
    pub(super) fn string(&mut self, text: &str) {
        if text
            .bytes()
            .fold(false, |any, byte| any | (byte < b' ' || byte == b'"' || byte == b'\\'))
        {
            return self.plain(text);
        }
        self.item().push(b'"');
        self.append(text);
        self.bytes.push(b'"');
    }

    #[inline(always)]
    pub(super) fn whole(&mut self, number: i64) {
        match u8::try_from(number) {
            Ok(digit @ 0..10) => self.item().push(b'0' + digit),
            _ => self.raw(itoa::Buffer::new().format(number)),
        }
    }

    #[inline]
    pub(super) fn key(&mut self, key: &str) {
        self.string(key);
        self.bytes.push(b':');
    }

    /// A key and a string, if there is one.
    pub(super) fn optional(&mut self, key: &str, text: Option<&str>) {
        if let Some(text) = text {
            self.key(key);
            self.plain(text);
        }
    }
}
