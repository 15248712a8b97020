//! Reads files within a size limit, and writes them atomically.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::io::InputError;

/// Room for some 30,000 nodes.
pub const MAX_INPUT_MIB: u64 = 8;
pub const DAMAGED: char = char::REPLACEMENT_CHARACTER;

/// Reads a text file.
pub fn read(path: &Path) -> Result<String, InputError> {
    open_encoded(MAX_INPUT_MIB, path).map(|it| it.text)
}

/// Reads text in UTF-8, or in UTF-16 with a byte-order mark.
pub fn read_within(mebibytes: u64, reader: impl Read) -> Result<String, InputError> {
    decode(mebibytes, &mut { reader }).map(|it| it.text)
}

/// A text, and the byte-order mark that its file started with.
pub struct Encoded {
    pub text: String,
    bom: Option<&'static Encoding>,
}

impl From<String> for Encoded {
    fn from(text: String) -> Self {
        Self { text, bom: None }
    }
}

impl Encoded {
    /// Encodes `text` as the original file was encoded.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let marked = format!("\u{feff}{text}");
        match self.bom {
            None => text.into(),
            Some(it) if it == UTF_16LE => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(it) if it == UTF_16BE => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Some(_) => marked.into(),
        }
    }
}

pub fn open_encoded(mebibytes: u64, path: &Path) -> Result<Encoded, InputError> {
    open(path).and_then(|file| decode(mebibytes, &mut { file })).map_err(|error| error.origin(path.display()))
}

/// Reads text that is never written back. A byte that is not UTF-8 becomes [`DAMAGED`], so that callers can reject
/// only the values that they use.
pub fn read_lossy(mebibytes: u64, reader: impl Read) -> Result<String, InputError> {
    Ok(UTF_8.decode(&bytes_within(mebibytes, &mut { reader })?).0.into_owned())
}

pub fn read_head(kibibytes: u64, path: &Path) -> Result<String, InputError> {
    read_lossy(MAX_INPUT_MIB, open(path)?.take(kibibytes << 10))
}

pub fn open(path: &Path) -> Result<File, InputError> {
    File::open(path).map_err(unreadable)
}

fn bytes_within(mebibytes: u64, reader: &mut dyn Read) -> Result<Vec<u8>, InputError> {
    let mut bytes = Vec::new();
    reader.take((mebibytes << 20) + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    require_within(mebibytes, bytes.len() as u64).map(|()| bytes)
}

pub fn require_within(mebibytes: u64, bytes: u64) -> Result<(), InputError> {
    match bytes > mebibytes << 20 {
        true => Err(InputError::new(format!("larger than the limit of {mebibytes} MiB"))),
        false => Ok(()),
    }
}

fn decode(mebibytes: u64, reader: &mut dyn Read) -> Result<Encoded, InputError> {
    let bytes = bytes_within(mebibytes, reader)?;
    match UTF_8.decode(&bytes) {
        (text, _, false) => Ok(Encoded { text: text.into_owned(), bom: Encoding::for_bom(&bytes).map(|(it, _)| it) }),
        _ => Err(InputError::new("not UTF-8 text").help("save it as UTF-8")),
    }
}

pub fn unreadable(error: impl Display) -> InputError {
    InputError::new(format!("cannot be read: {error}"))
}

/// Whether both paths lead to one file that exists.
pub fn are_same(one: &Path, other: &Path) -> bool {
    fs::canonicalize(one).is_ok_and(|one| fs::canonicalize(other).is_ok_and(|other| one == other))
}

/// Writes a temporary file beside `path` and renames it, so that a failure leaves the old contents intact.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    // Renaming over a symlink or a device would replace it instead of writing to it.
    let path = target_of(path)?;
    let existing = fs::metadata(&path).ok();
    if let Some(existing) = &existing {
        if !existing.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        // A rename needs only the folder's permission, so check the file's too. Root could open a read-only file.
        if existing.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "Permission denied: it is read-only"));
        }
        File::options().write(true).open(&path)?;
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut temporary =
        tempfile::Builder::new().prefix(".ranchpath-").make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        // Keep the owner when root writes another user's file. For other users this can fail, which is harmless.
        #[cfg(unix)]
        let _ = {
            use std::os::unix::fs::{MetadataExt, fchown};
            fchown(temporary.as_file(), Some(existing.uid()), Some(existing.gid()))
        };
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    temporary.write_all(contents.as_ref())?;
    temporary.as_file().sync_all()?;
    temporary.persist(&path)?;
    Ok(())
}

/// Where ranchpath keeps what it remembers from one run to the next.
pub fn state_folder() -> Option<std::path::PathBuf> {
    Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("ranchpath"))
}

/// Whether `path` is a pipe, a terminal, `/dev/null` or an open descriptor. These are written to, never replaced.
pub fn is_stream(path: &Path) -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::FileTypeExt;
        ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|it| path.starts_with(it))
            || path.metadata().is_ok_and(|it| it.file_type().is_fifo() || it.file_type().is_char_device())
    }
    #[cfg(not(unix))]
    path.as_os_str().eq_ignore_ascii_case("nul")
}

/// Resolves symlinks, even if their target does not exist yet.
fn target_of(path: &Path) -> io::Result<PathBuf> {
    match (fs::canonicalize(path), fs::read_link(path)) {
        (Err(error), Ok(link)) if error.kind() == io::ErrorKind::NotFound => target_of(&path.with_file_name(link)),
        (Err(error), _) if error.kind() == io::ErrorKind::NotFound => Ok(path.into()),
        (real, _) => real,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endless_input_is_refused() {
        let error = read_within(MAX_INPUT_MIB, io::repeat(b'#')).unwrap_err();
        assert_eq!(error.cause, "larger than the limit of 8 MiB");
    }

    #[test]
    fn a_byte_order_mark_picks_the_encoding() {
        assert_eq!(read_within(MAX_INPUT_MIB, &b"\xef\xbb\xbfa"[..]).unwrap(), "a");
        assert_eq!(read_within(MAX_INPUT_MIB, &b"\xff\xfea\0"[..]).unwrap(), "a");
        assert_eq!(read_within(MAX_INPUT_MIB, &b"caf\xe9"[..]).unwrap_err().cause, "not UTF-8 text");
    }

    #[cfg(unix)]
    #[test]
    fn writing_keeps_the_symlink_and_the_mode_and_leaves_nothing_behind() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        symlink("file", &link).unwrap();
        write(&link, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();

        write(&link, "new").unwrap();

        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
        assert!(link.is_symlink());
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
