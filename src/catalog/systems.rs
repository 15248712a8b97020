//! The operating systems of Linux nodes, and RKE1's Docker: their lines, their limits, and who lists them.

use std::cmp::Ordering;
use std::fmt;

use serde::Deserialize;

use super::{Basis, Catalog, Lifetime, run};
use crate::conditions::Condition;
use crate::date::Date;
use crate::version::{Distribution, LineName, Minor, Span, Version};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct System {
    pub name: String,
    pub title: String,
    #[serde(default)]
    pub spellings: Vec<String>,
    #[serde(default)]
    pub by_major: bool,
    pub family: Option<String>,
    pub successor: Option<String>,
    pub feed: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SystemLine {
    pub system: String,
    pub line: LineName,
    pub released: Option<Date>,
    pub eol: Option<Date>,
    pub extended_end: Option<Date>,
    pub kernel: Option<Minor>,
    pub cgroup: Option<Cgroup>,
    #[serde(default)]
    pub to: Vec<LineName>,
    pub how: Option<String>,
    #[serde(flatten)]
    pub basis: Basis,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Cgroup {
    V1,
    V2,
}

/// Lines that some releases of a cluster cannot run on.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SystemLimit {
    pub id: String,
    pub distributions: Vec<Distribution>,
    pub affects: Vec<Span>,
    #[serde(default)]
    pub when: Condition,
    #[serde(default)]
    pub systems: Vec<String>,
    pub cgroup: Option<Cgroup>,
    pub kernel_below: Option<Minor>,
    #[serde(default)]
    pub except: Vec<String>,
    #[serde(default)]
    pub on_upgrade: bool,
    pub lighter: Option<String>,
    #[serde(default)]
    pub lighter_for: Vec<String>,
    pub text: String,
    #[serde(flatten)]
    pub basis: Basis,
}

/// One table of one page of SUSE's support matrix.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SystemListing {
    pub rancher: Version,
    pub distributions: Vec<Distribution>,
    pub systems: Vec<String>,
    #[serde(default)]
    pub imported_only: Vec<String>,
    #[serde(flatten)]
    pub basis: Basis,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DockerList {
    pub rancher: Option<Minor>,
    pub kubernetes: Span,
    pub docker: Vec<LineName>,
    #[serde(flatten)]
    pub basis: Basis,
}

/// A system with as much of its version as a node or a person gives.
#[derive(Debug, Clone, Copy)]
pub struct SystemRelease<'a> {
    pub system: &'a System,
    /// The major, and the minor or service pack.
    pub version: Option<(u16, Option<u16>)>,
    pub line: Option<&'a SystemLine>,
}

impl System {
    pub const DOCKER: &str = "docker";
}

impl SystemRelease<'_> {
    /// Whether a list that has `self` has `other`. A release without a minor stands for all of them.
    pub fn covers(&self, other: &Self) -> bool {
        let is_alike =
            |((major, minor), (other, its))| major == other && Option::zip(minor, its).is_none_or(|(a, b)| a == b);
        self.system.name == other.system.name && self.version.zip(other.version).is_some_and(is_alike)
    }

    /// Its version alone: `8.8`, `15 SP4`.
    pub fn number(&self) -> String {
        match (self.version, self.line) {
            (_, Some(row)) if !self.system.by_major => row.line.to_string(),
            (Some((major, Some(minor))), _) => format!("{major}.{minor}"),
            (version, _) => version.map(|(major, _)| major.to_string()).unwrap_or_default(),
        }
    }
}

impl fmt::Display for SystemRelease<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{} {}", self.system.title, self.number()).trim())
    }
}

impl SystemLine {
    pub fn lifetime(&self) -> Lifetime<'_> {
        self.eol.map_or(Lifetime::Between(None, None), |eol| Lifetime::Ends(eol, &self.basis))
    }
}

impl SystemLimit {
    pub fn covers(&self, distribution: Distribution, version: &Version) -> bool {
        self.distributions.contains(&distribution) && self.affects.iter().any(|span| span.has_target(version))
    }

    /// `kernel` is what the nodes report, which beats the line's own.
    pub fn excludes(&self, catalog: &Catalog, row: &SystemLine, kernel: Option<Minor>) -> bool {
        let has_old_kernel = kernel.or(row.kernel).zip(self.kernel_below).is_some_and(|(own, least)| own < least);
        let has_cgroup = self.cgroup.is_some() && self.cgroup == row.cgroup && row.system != System::DOCKER;
        (has_old_kernel || has_cgroup || catalog.is_among(row, &self.systems)) && !catalog.is_among(row, &self.except)
    }
}

/// The characters that count in a system's name.
fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|it| !it.is_whitespace() && !"-_/:=".contains(*it)).map(|it| it.to_ascii_lowercase())
}

impl Catalog {
    pub(crate) fn system(&self, name: &str) -> Option<&System> {
        self.tables.systems.iter().find(|row| row.name == name)
    }

    /// A system's lines, oldest first.
    pub(crate) fn system_lines(&self, name: &str) -> &[SystemLine] {
        run(&self.tables.system_lines, Ordering::Equal, |row| row.system.as_str().cmp(name))
    }

    /// Reads a node's `osImage` or runtime, or what a person types. The name has to end where the version starts, so
    /// that `Ubuntu Core 22` is not taken for Ubuntu.
    pub(crate) fn read_system(&self, text: &str) -> Option<SystemRelease<'_>> {
        let version_after = |name: &String| {
            let mut rest = letters(text);
            let rest: String = letters(name).all(|it| rest.next() == Some(it)).then(|| rest.collect())?;
            if rest.is_empty() { Some(None) } else { LineName::numbers(&rest).map(Some) }
        };
        self.tables.systems.iter().find_map(|system| {
            let version = [&system.name, &system.title].into_iter().chain(&system.spellings).find_map(version_after)?;
            let order =
                version.map(|(major, minor)| Minor::new(major, minor.filter(|_| !system.by_major).unwrap_or(0)));
            let line = self.system_lines(&system.name).iter().find(|row| Some(row.line.order) == order);
            Some(SystemRelease { system, version, line })
        })
    }

    pub(crate) fn release_of<'a>(&'a self, row: &'a SystemLine) -> SystemRelease<'a> {
        let (system, order) =
            (self.system(&row.system).expect("validation finds a line without its system"), row.line.order);
        SystemRelease {
            system,
            version: Some((order.major, (!system.by_major).then_some(order.number))),
            line: Some(row),
        }
    }

    /// A regular expression for what a node on this line reports. The kubelet writes Docker 18.03 as 18.3.
    pub(crate) fn system_pattern(&self, row: &SystemLine) -> String {
        let (system, order) = (self.release_of(row).system, row.line.order);
        let literal = |name: &String| name.replace(|it: char| !it.is_ascii_alphanumeric() && it != ' ', ".");
        let names = [&system.title].into_iter().chain(system.spellings.iter().filter(|it| it.contains(' ')));
        let minor = if system.by_major { String::new() } else { format!("([.]0?| SP){}", order.number) };
        format!("^({})[ :/]+{}{minor}([^0-9]|$)", itertools::join(names.map(literal), "|"), order.major)
    }

    /// Whether one of `names`, such as `el 7` or `ubuntu 20.04`, is this line.
    pub(crate) fn is_among(&self, row: &SystemLine, names: &[String]) -> bool {
        let is_own =
            |name| name == row.system || self.system(&row.system).and_then(|it| it.family.as_deref()) == Some(name);
        let mut named = names.iter().filter_map(|it| it.split_once(' '));
        named.any(|(name, line)| is_own(name) && line.parse().as_ref().is_ok_and(|line: &LineName| *line == row.line))
    }

    pub(crate) fn system_listing(&self, rancher: &Version, distribution: Distribution) -> Option<&SystemListing> {
        self.tables.system_listings.iter().find(|it| it.rancher == *rancher && it.distributions.contains(&distribution))
    }

    /// The metadata of that line of Rancher counts if it is known, and otherwise the newest.
    pub(crate) fn docker_list(&self, rancher: Option<Minor>, minor: Minor) -> Option<&DockerList> {
        let rank =
            |list: &&DockerList| (rancher.is_some() && list.rancher == rancher, list.rancher.is_none(), list.rancher);
        self.tables.docker_lists.iter().filter(|list| list.kubernetes.has_minor(minor)).max_by_key(rank)
    }

    pub(crate) fn lists(&self, names: &[String], release: &SystemRelease) -> bool {
        names.iter().filter_map(|name| self.read_system(name)).any(|listed| listed.covers(release))
    }
}
