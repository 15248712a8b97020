use std::fmt;
use std::str::FromStr;

use super::Minor;
use crate::io::InputError;
use crate::text::{quoted, serde_as_text};

/// A line of an operating system or a chart, as its makers spell it: `9`, `20.04` or `15 SP4`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LineName {
    /// Its numbers, for comparing. A missing second number is 0.
    pub order: Minor,
    text: String,
}

impl LineName {
    /// The major that a text starts with, and the minor or service pack after it.
    pub fn numbers(text: &str) -> Option<(u16, Option<u16>)> {
        fn number(text: &str) -> Option<(u16, &str)> {
            let (digits, rest) = text.split_at(text.find(|it: char| !it.is_ascii_digit()).unwrap_or(text.len()));
            Some((digits.parse().ok()?, rest))
        }
        let text = text.to_lowercase();
        let (major, rest) = number(text.trim_start_matches('v'))?;
        let rest = rest.strip_prefix('.').or(rest.trim_start_matches([' ', '-']).strip_prefix("sp"));
        Some((major, rest.and_then(number).map(|(minor, _)| minor)))
    }

    pub fn is_major(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_digit())
    }
}

impl From<u16> for LineName {
    fn from(major: u16) -> Self {
        Self { order: Minor::new(major, 0), text: major.to_string() }
    }
}

impl FromStr for LineName {
    type Err = InputError;

    /// It ends up in commands without quotes, so it may hold little besides its numbers.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_plain = text.replacen(" SP", ".", 1).bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let error = || InputError::new(format!("{} is not a line", quoted(text))).help("write it like 9 or 20.04");
        let (major, minor) = Self::numbers(text).filter(|_| is_plain).ok_or_else(error)?;
        Ok(Self { order: Minor::new(major, minor.unwrap_or_default()), text: text.into() })
    }
}

impl fmt::Display for LineName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

serde_as_text!(LineName);
