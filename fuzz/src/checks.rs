//! Promises that several targets check.

use motes_core::World;
use motes_save::{Encoding, Save, Saves};

/// One for each input, since both would halve the rate.
pub(crate) fn encoding_for(input: &[u8]) -> Encoding {
    if input.len().is_multiple_of(2) { Encoding::Binary } else { Encoding::Json }
}

/// If the world can be saved, the file restores it exactly.
#[track_caller]
pub(crate) fn survives_saving(world: &mut World, encoding: Encoding) {
    let Ok(save) = world.save() else { return };
    let digest = world.digest().expect("what can be saved has a digest");
    let bytes = save.to_bytes(encoding).expect("a save can be written");
    let read = Save::from_bytes(&bytes).expect("a save can be read");
    world.restore_save(&read).expect("a world takes its own save");
    let is_same = world.digest() == Ok(digest);
    assert!(is_same, "a save restores another world: {:?}", world.diff(&save));
}

#[track_caller]
pub(crate) fn is_json(text: &[u8]) {
    let read = serde_json::from_slice::<&serde_json::value::RawValue>(text);
    assert!(read.is_ok(), "this is not JSON: {}", String::from_utf8_lossy(text));
}

/// A message says something, and can't steer a terminal.
#[track_caller]
pub(crate) fn is_printable(message: &str) {
    let steers = |letter: char| letter.is_control() && letter != '\n';
    assert!(!message.is_empty() && !message.contains(steers), "unprintable: {message:?}");
}
