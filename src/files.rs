//! The one way to read a file, and the one way to write one.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use crate::error::InputError;

/// Room for some 60,000 clusters.
pub const LARGEST_INPUT_MIB: u64 = 8;

/// Reads a text file.
pub fn read(path: &Path) -> Result<String, InputError> {
    read_file_within(LARGEST_INPUT_MIB, path)
}

pub fn read_file_within(mebibytes: u64, path: &Path) -> Result<String, InputError> {
    let text = File::open(path).map_err(unreadable).and_then(|file| read_within(mebibytes, file));
    text.map_err(|error| error.origin(path.display()))
}

/// Reads text in UTF-8, or in UTF-16 with a byte-order mark.
pub fn read_within(mebibytes: u64, reader: impl Read) -> Result<String, InputError> {
    let limit = mebibytes << 20;
    let mut bytes = Vec::new();
    reader.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > limit {
        return Err(InputError::new(format!("larger than the limit of {mebibytes} MiB")));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(InputError::new("not UTF-8 text").help("save it as UTF-8")),
    }
}

pub fn unreadable(error: io::Error) -> InputError {
    InputError::new(format!("cannot be read: {error}"))
}

/// Whether both paths lead to one file that exists.
pub fn are_same(one: &Path, other: &Path) -> bool {
    fs::canonicalize(one).is_ok_and(|one| fs::canonicalize(other).is_ok_and(|other| one == other))
}

/// Writes beside `path` and renames, so that a failure leaves the old contents whole.
pub fn write(path: &Path, contents: &str) -> io::Result<()> {
    // Renaming over a symlink or a device would replace it instead of writing to it.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let existing = fs::metadata(&path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("not a regular file"));
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut draft = tempfile::Builder::new().prefix(".ranchpath-").make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.write_all(contents.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endless_input_is_refused() {
        let error = read_within(LARGEST_INPUT_MIB, io::repeat(b'#')).unwrap_err();
        assert_eq!(error.cause, "larger than the limit of 8 MiB");
    }

    #[test]
    fn a_byte_order_mark_picks_the_encoding() {
        assert_eq!(read_within(LARGEST_INPUT_MIB, &b"\xef\xbb\xbfa"[..]).unwrap(), "a");
        assert_eq!(read_within(LARGEST_INPUT_MIB, &b"\xff\xfea\0"[..]).unwrap(), "a");
        assert_eq!(read_within(LARGEST_INPUT_MIB, &b"caf\xe9"[..]).unwrap_err().cause, "not UTF-8 text");
    }

    #[cfg(unix)]
    #[test]
    fn writing_keeps_the_symlink_and_the_mode_and_leaves_nothing_behind() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();

        write(&link, "new").unwrap();

        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
        assert!(link.is_symlink());
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
