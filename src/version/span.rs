use std::fmt;
use std::str::FromStr;

use super::{Minor, Version};
use crate::io::InputError;
use crate::text::serde_as_text;

/// An inclusive range of versions: `1.20..1.24`, `2.6.3..2.6`, `..2.4` or `1.22`.
///
/// An end without a patch includes its whole minor, and a missing end is open.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub first: Option<Version>,
    pub last: Option<Version>,
}

impl Span {
    /// Whether `version` is certainly older than the span.
    #[inline]
    pub fn starts_after(&self, version: &Version) -> bool {
        self.first.as_ref().is_some_and(|first| precedes(version, first))
    }

    /// Whether `version` is certainly newer than the span.
    #[inline]
    pub fn ends_before(&self, version: &Version) -> bool {
        self.last.as_ref().is_some_and(|last| precedes(last, version))
    }

    #[inline]
    pub fn contains(&self, version: &Version) -> bool {
        !self.starts_after(version) && !self.ends_before(version)
    }

    /// The same down to the revision. A version without a patch is taken as the newest of its minor.
    pub fn has_target(&self, version: &Version) -> bool {
        match version.patch() {
            Some(_) => self.has_release(version),
            None => {
                let is_cut = |last: &Version| last.minor() == version.minor() && last.patch().is_some();
                self.contains(version) && !self.last.as_ref().is_some_and(is_cut)
            }
        }
    }

    /// Whether `version` may be in the span, down to the revision.
    pub fn has_release(&self, version: &Version) -> bool {
        let by_revision = |end: &&Version| end.distribution().is_some() && end.distribution() == version.distribution();
        self.contains(version)
            && self.first.iter().filter(by_revision).all(|first| first <= &version.release())
            && self.last.iter().filter(by_revision).all(|last| &version.release() <= last)
    }

    /// Whether `version` is in the span, even if it is the oldest release that it could stand for.
    pub fn surely_has(&self, version: &Version) -> bool {
        let may_be_earlier = |first: &Version| first.patch() != Some(0) && version != first && version.could_be(first);
        self.has_release(version) && !self.first.as_ref().is_some_and(may_be_earlier)
    }

    pub fn first_minor(&self) -> Option<Minor> {
        self.first.as_ref().map(Version::minor)
    }

    pub fn last_minor(&self) -> Option<Minor> {
        self.last.as_ref().map(Version::minor)
    }

    #[inline]
    pub fn has_minor(&self, minor: Minor) -> bool {
        self.first.as_ref().is_none_or(|first| first.minor() <= minor)
            && self.last.as_ref().is_none_or(|last| minor <= last.minor())
    }

    /// The minors of a chart's constraint such as `>= 1.23.0-0 < 1.29.0-0`, unless it has any other form.
    pub fn of_constraint(text: &str) -> Option<Self> {
        let (mut span, text) = (Self::default(), text.replace('<', ";<").replace('>', ";>"));
        for bound in text.split(';').map(|it| it.trim_matches([' ', ','])).filter(|it| !it.is_empty()) {
            let (sign, version) = bound.split_at(bound.find(|it: char| it.is_ascii_digit())?);
            let version: Version = version.trim_end_matches("-0").parse().ok()?;
            let (minor, is_first_patch) = (version.minor(), version.patch().is_none_or(|patch| patch == 0));
            match sign.trim_end_matches([' ', 'v']) {
                ">=" | ">" => span.first = Some(minor.into()),
                "<" if is_first_patch => span.last = Some(Minor::new(minor.major, minor.number.checked_sub(1)?).into()),
                "<" | "<=" => span.last = Some(minor.into()),
                _ => return None,
            }
        }
        (span != Self::default() && span.is_in_order()).then_some(span)
    }

    /// The versions in both spans, if there are any.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let first = self.first.clone().max(other.first.clone());
        let last = self.last.iter().chain(&other.last).min_by_key(|end| upper_bound(end)).cloned();
        let both = Self { first, last };
        both.is_in_order().then_some(both)
    }

    /// The union of both spans, or `None` if a whole minor lies between them.
    pub fn joined_with(&self, other: &Self) -> Option<Self> {
        let reaches = |a: &Self, b: &Self| {
            a.last.as_ref().zip(b.first.as_ref()).is_none_or(|(end, start)| end.minor().next() >= start.minor())
        };
        let (firsts, lasts) =
            (self.first.as_ref().zip(other.first.as_ref()), self.last.as_ref().zip(other.last.as_ref()));
        let first = firsts.map(|(own, other)| if precedes(other, own) { other } else { own });
        let last = lasts.map(|(own, other)| if upper_bound(other) > upper_bound(own) { other } else { own });
        (reaches(self, other) && reaches(other, self)).then(|| Self { first: first.cloned(), last: last.cloned() })
    }

    pub fn is_in_order(&self) -> bool {
        self.first.as_ref().is_none_or(|first| !self.ends_before(first))
    }

    /// `1.20 to 1.24`, `2.6.5 or later`.
    pub fn in_words(&self) -> String {
        match (&self.first, &self.last) {
            (Some(first), Some(last)) if first == last => first.to_string(),
            (Some(first), Some(last)) => format!("{first} to {last}"),
            (Some(first), None) => format!("{first} or later"),
            (None, Some(last)) => format!("up to {last}"),
            (None, None) => "any".into(),
        }
    }
}

/// The last minor and patch that a span with this end includes.
fn upper_bound(end: &Version) -> (Minor, u16) {
    (end.minor(), end.patch().unwrap_or(u16::MAX))
}

#[inline]
fn precedes(earlier: &Version, later: &Version) -> bool {
    match (earlier.patch, later.patch) {
        (Some(earlier_patch), Some(later_patch)) if earlier.minor == later.minor => earlier_patch < later_patch,
        _ => earlier.minor < later.minor,
    }
}

impl FromStr for Span {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let dots = text.as_bytes().windows(2).position(|it| it == b"..");
        let (first, last) = dots.map_or((text, text), |place| (&text[..place], &text[place + 2..]));
        let end = |text: &str| (!text.is_empty()).then(|| text.parse()).transpose();
        Ok(Self { first: end(first)?, last: end(last)? })
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = |end: &Option<Version>| end.as_ref().map(Version::to_string).unwrap_or_default();
        write!(f, "{}..{}", end(&self.first), end(&self.last))
    }
}

serde_as_text!(Span);
