//! Reading a whole file that a user has named, which may be vast or have no end.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

/// As much as a script's text may have.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// A pipe or a device does not tell its length beforehand.
const MAX_STREAM_BYTES: u64 = 64 << 20;

/// Like [`std::fs::read`], but refuses a file of more than 1 GiB, and more than 64 MiB from a pipe or
/// a device. It suits a world's script reader.
pub fn read_file(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    read_up_to(path.as_ref(), MAX_FILE_BYTES)
}

/// The same, with another limit for a file whose length is known.
pub(crate) fn read_up_to(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let too_large =
        |most| io::Error::new(ErrorKind::FileTooLarge, format!("it has more than {most} bytes"));
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > most {
        return Err(too_large(most));
    }
    let (most, mut bytes) = (length.max(MAX_STREAM_BYTES), Vec::new());
    bytes.try_reserve_exact(length.try_into().unwrap_or(usize::MAX))?;
    file.take(most + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most { Err(too_large(most)) } else { Ok(bytes) }
}
