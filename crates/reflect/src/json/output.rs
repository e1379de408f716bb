//! The buffer that JSON is written to.

/// JSON under construction. Commas between items are put in as needed.
#[derive(Default)]
pub(super) struct Output(Vec<u8>);

impl Output {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn finish(self) -> String {
        String::from_utf8(self.0).expect("JSON is made of strings")
    }

    /// The buffer, ready for the next item.
    #[inline]
    fn item(&mut self) -> &mut Vec<u8> {
        if !matches!(self.0.last(), None | Some(b'{' | b'[' | b':')) {
            self.0.push(b',');
        }
        &mut self.0
    }

    /// Text that is JSON already: an item, the start of one, or a key with its colon.
    #[inline]
    pub(super) fn raw(&mut self, json: &str) {
        self.item().extend_from_slice(json.as_bytes());
    }

    /// Ends an object or array.
    #[inline]
    pub(super) fn close(&mut self, bracket: u8) {
        self.0.push(bracket);
    }

    /// A string, number or array of them.
    #[inline]
    pub(super) fn plain(&mut self, item: impl serde::Serialize) {
        serde_json::to_writer(self.item(), &item).expect("writing to memory succeeds");
    }

    #[inline]
    pub(super) fn key(&mut self, key: &str) {
        self.plain(key);
        self.0.push(b':');
    }

    /// A key and a string, if there is one.
    pub(super) fn optional(&mut self, key: &str, text: Option<&str>) {
        if let Some(text) = text {
            self.key(key);
            self.plain(text);
        }
    }
}
