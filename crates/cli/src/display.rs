//! How results and resources reach the user.

use crate::terminal::{self, Outcome, Stop};
use clap::Args;
use motes::shell::{Layout, Resource, Row, Style};
use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

/// The endings for content types. A game may be another's, so it does not get to choose freely.
const EXTENSIONS: [(&str, &str); 7] = [
    ("image/png", "png"),
    ("image/jpeg", "jpg"),
    ("image/gif", "gif"),
    ("audio/wav", "wav"),
    ("application/json", "json"),
    ("text/csv", "csv"),
    ("text/plain", "txt"),
];

#[derive(Args)]
pub(crate) struct Display {
    /// Copy each resource, such as a screenshot, into this folder
    #[arg(long, value_name = "FOLDER", value_hint = clap::ValueHint::DirPath)]
    resources: Option<PathBuf>,
    /// At the prompt, cut lists after so many items; 0 shows all
    #[arg(long, value_name = "N", default_value_t = Layout::default().max_items)]
    limit: usize,
    /// Whether the session goes on after a line.
    #[arg(skip)]
    is_lasting: bool,
}

impl Display {
    /// For a prompt, or for lines from a pipe.
    pub(crate) fn lasting(self) -> Self {
        Self { is_lasting: true, ..self }
    }

    /// A label says which of several games it is from.
    pub(crate) fn result(&self, label: Option<&str>, type_path: &str, json: &str) -> Outcome {
        if !self.is_lasting || !io::stdout().is_terminal() {
            return match label.map(serde_json::Value::from) {
                Some(game) => {
                    terminal::print_json(&format!(r#"{{"game":{game},"result":{json}}}"#))
                }
                None => terminal::print_json(json),
            };
        }
        let mut layout = Layout::default();
        let width = terminal_size::terminal_size().map(|(width, _)| width.0.into());
        layout.width = width.unwrap_or(layout.width);
        layout.max_items = if self.limit == 0 { usize::MAX } else { self.limit };
        let heading = label.map(|label| format!("{label}:")).unwrap_or_default();
        terminal::print_rows(Row::lines(Style::Note, &heading).chain(layout.rows(type_path, json)))
    }

    /// The name in a result that is a resource.
    pub(crate) fn resource_name(type_path: &str, json: &str) -> Option<String> {
        let json = Some(json).filter(|_| type_path == Resource::TYPE_PATH)?;
        let resource: serde_json::Value = serde_json::from_str(json).ok()?;
        Some(resource["name"].as_str()?.parse::<u64>().ok()?.to_string())
    }

    pub(crate) fn keeps_resources(&self) -> bool {
        self.resources.is_some()
    }

    /// Says where a resource is that will go with its session.
    pub(crate) fn passing_resource(&self, location: Option<String>) {
        match location {
            Some(location) if self.is_lasting => terminal::print_note(&location),
            _ if io::stderr().is_terminal() => {
                terminal::print_note(
                    "It ends with the program; `--resources FOLDER` keeps a copy.",
                );
            }
            _ => {}
        }
    }

    /// Writes a new file in the folder for resources, or else in the working directory.
    pub(crate) fn keep_resource(&self, label: Option<&str>, kind: &str, bytes: &[u8]) -> Outcome {
        let folder = self.resources.as_deref().unwrap_or(Path::new("."));
        let known = EXTENSIONS.iter().find(|(known, _)| kind.split(';').next() == Some(known));
        let path =
            write_new(folder, known.map_or("bin", |known| known.1), bytes).map_err(|error| {
                Stop::failure(format!("can't save a resource in {}: {error}", folder.display()))
            })?;
        let from = label.map(|label| format!("{label}: ")).unwrap_or_default();
        terminal::print_note(&format!("{from}saved as {}", path.display()));
        Ok(())
    }
}

fn write_new(folder: &Path, extension: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let mut number = 0u64;
    loop {
        number += 1;
        let path = folder.join(format!("resource-{number}.{extension}"));
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            file => return file?.write_all(bytes).map(|()| path),
        }
    }
}
