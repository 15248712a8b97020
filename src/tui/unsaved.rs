//! Keeps a copy of unsaved edits on disk, so that they outlast a terminal that is closed.

use std::fs::{self, DirBuilder};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::io::files;

/// An estate's text, as it was edited.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edits {
    pub text: String,
    /// What its file held then. Saving asks first if the file has changed since.
    pub on_disk: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    format: u32,
    /// The estate's file, or the working folder if it has none.
    place: String,
    edits: Edits,
}

/// This run's copy. Each run has its own, so that two on one estate do not replace each other's.
pub struct Unsaved {
    folder: PathBuf,
    file: PathBuf,
    written: Option<Edits>,
}

fn place_of(estate: Option<&Path>) -> String {
    let path = estate.unwrap_or(Path::new("."));
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_default().display().to_string()
}

impl Unsaved {
    pub fn of_user() -> Option<Self> {
        let folder = files::state_folder()?.join("unsaved");
        let started = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
        Some(Self { file: folder.join(format!("{started}-{}.json", std::process::id())), folder, written: None })
    }

    /// The newest edits that another run left for this estate, and the file that holds them.
    pub fn left_for(&self, estate: Option<&Path>) -> Option<(PathBuf, Edits)> {
        let place = place_of(estate);
        let read = |file: PathBuf| {
            let entry: Entry = serde_json::from_slice(&fs::read(&file).ok()?).ok()?;
            (entry.place == place).then_some((file, entry.edits))
        };
        fs::read_dir(&self.folder).ok()?.flatten().filter_map(|it| read(it.path())).max_by(|a, b| a.0.cmp(&b.0))
    }

    /// Brings the copy up to date, or removes it if there are no `edits`. A failure is told once for each change.
    pub fn keep(&mut self, estate: Option<&Path>, edits: Option<Edits>) -> io::Result<()> {
        if edits == self.written {
            return Ok(());
        }
        self.written.clone_from(&edits);
        let Some(edits) = edits else {
            let _ = fs::remove_file(&self.file);
            return Ok(());
        };
        let mut folder = DirBuilder::new();
        // An estate names clusters and accounts, so the copy is for its owner alone.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.folder)?;
        files::write(&self.file, serde_json::to_vec(&Entry { format: 1, place: place_of(estate), edits })?)
    }
}
