//! Writes a runbook as a folder. It replaces the files of an earlier export, and no others.

use std::path::{Path, PathBuf};
use std::{fs, io};

use foldhash::HashSet;

use crate::io::{InputError, files};
use crate::report::runbook::FOLDER_MARK;
use crate::text::count;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Taken(InputError),
    #[error("cannot write {}: {}", .0.display(), .1)]
    Unwritable(PathBuf, io::Error),
}

/// Whether a path stands for a folder, which may not exist yet.
pub fn is_named_by(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

/// The mark stands under a file's title.
fn is_ours(file: &Path) -> bool {
    let is_regular = file.symlink_metadata().is_ok_and(|it| it.is_file());
    is_regular && files::read_head(4, file).is_ok_and(|head| head.lines().take(3).any(|line| line == FOLDER_MARK))
}

fn is_of_a_window(name: &str) -> bool {
    name.strip_prefix("window-").and_then(|it| it.strip_suffix(".md")).is_some_and(|it| it.parse::<u32>().is_ok())
}

/// Nothing is written if one of the names is that of somebody else's file. It says what it wrote.
pub fn write(folder: &Path, all: Vec<(String, String)>) -> Result<String, Error> {
    let paths = || all.iter().map(|(name, _)| folder.join(name));
    if let Some(taken) = paths().find(|path| path.symlink_metadata().is_ok() && !is_ours(path)) {
        let error = InputError::new("ranchpath did not write this file").help("name another folder, or move the file");
        return Err(Error::Taken(error.origin(taken.display())));
    }
    let failed = |path: &Path, error| Error::Unwritable(path.into(), error);
    fs::create_dir_all(folder).map_err(|error| failed(folder, error))?;
    for (path, (_, text)) in paths().zip(&all) {
        files::write(&path, text).map_err(|error| failed(&path, error))?;
    }
    let names: HashSet<&str> = all.iter().map(|(name, _)| &**name).collect();
    for entry in fs::read_dir(folder).map_err(|error| failed(folder, error))?.flatten() {
        let is_stale = entry.file_name().to_str().is_some_and(|name| is_of_a_window(name) && !names.contains(name));
        if is_stale && is_ours(&entry.path()) {
            fs::remove_file(entry.path()).map_err(|error| failed(&entry.path(), error))?;
        }
    }
    Ok(format!("Wrote README.md and {} into {}", count(all.len() - 1, "window"), folder.display()))
}
