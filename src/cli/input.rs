//! Reads the files that a command names, where `-` is standard input.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::catalog::Catalog;
use crate::estate::Estate;
use crate::io::{InputError, files};

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// A fault in the text names the file.
pub fn read_input<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T, InputError>) -> Result<T, InputError> {
    parse(&read_text(files::MAX_INPUT_MIB, path)?).map_err(|error| in_input(error, path))
}

pub fn read_text(mebibytes: u64, path: &Path) -> Result<String, InputError> {
    open(path).and_then(|input| files::read_within(mebibytes, input)).map_err(|error| in_input(error, path))
}

pub fn open(path: &Path) -> Result<Box<dyn Read>, InputError> {
    Ok(if is_standard_stream(path) { Box::new(io::stdin()) } else { Box::new(files::open(path)?) })
}

pub fn input_name(path: &Path) -> String {
    if is_standard_stream(path) { "standard input".into() } else { path.display().to_string() }
}

pub fn in_input(error: InputError, path: &Path) -> InputError {
    error.origin(input_name(path))
}

pub fn read_estate(path: &Path, catalog: &Catalog) -> Result<Estate, InputError> {
    read_input(path, |text| Estate::parse(text, catalog))
}

pub fn require_one_stream<'p>(paths: impl IntoIterator<Item = &'p PathBuf>) -> Result<(), InputError> {
    match paths.into_iter().filter(|path| is_standard_stream(path)).count() {
        0 | 1 => Ok(()),
        _ => Err(InputError::new("standard input can be only one of the two files")),
    }
}
