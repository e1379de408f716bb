//! Files in a browser. The facade has none for wasm, but emscripten gives a page a file system of its own.

use motes::save::{Encoding, Report, Save, Saves};
use motes::{Error, ErrorKind, Result, World};
use std::{fs, io};

/// Only the page's own code sends commands, so any name will do.
pub(crate) struct Files;

impl motes::shell::Files for Files {
    fn locate(&self, name: &str) -> io::Result<String> {
        Ok(name.to_owned())
    }

    fn replace(&self, path: &str, contents: &[u8]) -> io::Result<()> {
        fs::write(path, contents)
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        fs::read(path)
    }
}

/// Stands in for the facade's trait.
pub(crate) trait SaveFiles {
    fn save_file(&self, path: &str) -> Result<()>;
    fn load_file(&mut self, path: &str) -> Result<Report>;
}

fn about(path: &str, problem: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Other, format!("{path}: {problem}"))
}

impl SaveFiles for World {
    fn save_file(&self, path: &str) -> Result<()> {
        let bytes = self.save()?.to_bytes(Encoding::of_file(path).unwrap_or(Encoding::Binary))?;
        fs::write(path, bytes).map_err(|error| about(path, error))
    }

    fn load_file(&mut self, path: &str) -> Result<Report> {
        let bytes = fs::read(path).map_err(|error| about(path, error))?;
        Save::from_bytes(&bytes)
            .and_then(|save| self.load(&save))
            .map_err(|error| about(path, error))
    }
}
