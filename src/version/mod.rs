//! Minors, releases with vendor suffixes, and spans of both.

mod distribution;
mod line;
mod minor;
mod parse;
mod span;
mod windows;

use std::fmt;
use std::sync::Arc;

use crate::text::serde_as_text;

pub use distribution::Distribution;
pub use line::LineName;
pub use minor::Minor;
pub use span::Span;
pub use windows::WindowsRelease;

/// A version of Kubernetes, Rancher or a component, as exact as its source was.
///
/// Vendor revisions are compared as numbers. A version without a patch or a revision sorts before every version that it
/// could stand for.
///
/// ```
/// # use ranchpath::Version;
/// let version = |text: &str| text.parse::<Version>().unwrap();
/// assert!(version("v1.21.11+rke2r2") < version("v1.21.11+rke2r10"));
/// assert_eq!(version("1.22.17-RKE2R1").to_string(), "v1.22.17+rke2r1");
/// ```
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    minor: Minor,
    patch: Option<u16>,
    build: Build,
    stage: Stage,
}

/// One pointer wide, unlike `Arc<str>`: the search copies versions all the time, and few have a label.
type Label = Arc<String>;

/// A distribution's packaging of one Kubernetes patch.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Build {
    Unstated,
    /// Image tags leave out the second number.
    Rke1(u16, Option<u16>),
    Rke2(u16),
    K3s(u16),
    /// A commit, whose order means nothing: hosted clusters are compared by minor.
    Eks(Label),
    Gke(u32),
}

/// Whether a build is a pre-release, the release itself, or built on top of the release.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Stage {
    Development(Label),
    Alpha(u16),
    Beta(u16),
    Candidate(u16),
    Released,
    /// `-ent`: a commercial build of the release.
    Commercial,
    /// A hotfix, patch or debug build on top of the release.
    Support(Label),
    /// The Rancher inside Harvester.
    Harvester(u16),
}

impl Version {
    /// The minor, or for Rancher the line.
    pub fn minor(&self) -> Minor {
        self.minor
    }

    /// The patch number, if it was given.
    pub fn patch(&self) -> Option<u16> {
        self.patch
    }

    /// The distribution that the suffix names, if there is one.
    pub fn distribution(&self) -> Option<Distribution> {
        match self.build {
            Build::Unstated => None,
            Build::Rke1(..) => Some(Distribution::Rke1),
            Build::Rke2(_) => Some(Distribution::Rke2),
            Build::K3s(_) => Some(Distribution::K3s),
            Build::Eks(_) => Some(Distribution::Eks),
            Build::Gke(_) => Some(Distribution::Gke),
        }
    }

    pub(crate) fn stage(&self) -> &Stage {
        &self.stage
    }

    /// The release that this build precedes or was built on.
    pub(crate) fn release(&self) -> Self {
        Self { stage: Stage::Released, ..self.clone() }
    }

    /// The numbers alone: `1.22.10` for `v1.22.10+rke2r2`.
    pub(crate) fn bare(&self) -> Self {
        Self { minor: self.minor, patch: self.patch, build: Build::Unstated, stage: Stage::Released }
    }

    /// Whether this version is `exact`, or a less exact spelling of `exact`.
    #[inline]
    pub(crate) fn could_be(&self, exact: &Self) -> bool {
        let same_build = || match (&self.build, &exact.build) {
            (Build::Unstated, _) => true,
            (Build::Rke1(own, None), Build::Rke1(other, _)) => own == other,
            (own, other) => own == other,
        };
        self.minor == exact.minor && (self.patch.is_none() || self.patch == exact.patch && same_build())
    }
}

impl From<Minor> for Version {
    fn from(minor: Minor) -> Self {
        Self { minor, patch: None, build: Build::Unstated, stage: Stage::Released }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Minor { major, number } = self.minor;
        match (self.patch, &self.build) {
            (None, _) => write!(f, "{major}.{number}")?,
            (Some(patch), Build::Unstated) => write!(f, "{major}.{number}.{patch}")?,
            (Some(patch), _) => write!(f, "v{major}.{number}.{patch}")?,
        }
        match &self.stage {
            Stage::Released => {}
            Stage::Alpha(number) => write!(f, "-alpha{number}")?,
            Stage::Beta(number) => write!(f, "-beta{number}")?,
            Stage::Candidate(number) => write!(f, "-rc{number}")?,
            Stage::Commercial => f.write_str("-ent")?,
            Stage::Harvester(number) => write!(f, "-harvester{number}")?,
            Stage::Development(label) | Stage::Support(label) => f.write_str(label)?,
        }
        match &self.build {
            Build::Unstated => Ok(()),
            Build::Rke1(image, None) => write!(f, "-rancher{image}"),
            Build::Rke1(image, Some(revision)) => write!(f, "-rancher{image}-{revision}"),
            Build::Rke2(revision) => write!(f, "+rke2r{revision}"),
            Build::K3s(revision) => write!(f, "+k3s{revision}"),
            Build::Eks(commit) => write!(f, "-eks-{commit}"),
            Build::Gke(build) => write!(f, "-gke.{build}"),
        }
    }
}

serde_as_text!(Version);

#[cfg(test)]
mod tests;
