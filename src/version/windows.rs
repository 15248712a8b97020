use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use crate::io::InputError;
use crate::sorting::SortSlice;
use crate::text::{quoted, serde_as_text};

/// A release of Windows Server, such as `2019` or `20H2`. Releases sort alphabetically, not by age.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WindowsRelease(Arc<str>);

impl WindowsRelease {
    /// Parses a list of releases with any common separator, with or without the words "Windows Server".
    pub(crate) fn parse_list(text: &str) -> Result<Vec<Self>, InputError> {
        const PADDING: [&str; 7] = ["", "and", "windows", "server", "ltsc", "datacenter", "standard"];
        let mut releases = (text.split([',', ';', ' ', '\n']))
            .filter(|word| !PADDING.iter().any(|padding| word.eq_ignore_ascii_case(padding)))
            .map(str::parse)
            .collect::<Result<Vec<Self>, _>>()?;
        if releases.is_empty() && !text.trim().is_empty() {
            return Err(not_a_release(text));
        }
        releases.order();
        releases.dedup();
        Ok(releases)
    }
}

impl FromStr for WindowsRelease {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let upper = text.trim().to_ascii_uppercase();
        let name = upper.strip_prefix("LTSC").unwrap_or(&upper);
        match name.as_bytes() {
            [b'1' | b'2', b'0'..=b'9', b'0'..=b'9' | b'H', b'0'..=b'9'] => Ok(Self(name.into())),
            _ => Err(not_a_release(text)),
        }
    }
}

fn not_a_release(text: &str) -> InputError {
    InputError::new(format!("{} is not a Windows Server release", quoted(text))).help("write it like 2019 or 20H2")
}

impl fmt::Display for WindowsRelease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

serde_as_text!(WindowsRelease);
