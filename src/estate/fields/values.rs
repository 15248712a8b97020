//! Reads the value of one field.

use std::collections::BTreeMap;
use std::fmt::Display;

use itertools::Itertools;

use super::{RawValue, Typed};
use crate::catalog::Catalog;
use crate::io::InputError;
use crate::sorting::SortIterator;
use crate::text::{is_disruptive, quoted};
use crate::version::{Distribution, Minor, Stage, Version, WindowsRelease};

/// The limit for a Kubernetes object's name.
const MAX_NAME_LENGTH: usize = 253;
const KUBERNETES_MAJOR: u16 = 1;

pub fn name(text: &str) -> Result<String, InputError> {
    if text.chars().count() > MAX_NAME_LENGTH {
        return Err(InputError::new(format!("the name is longer than the limit of {MAX_NAME_LENGTH} characters")));
    }
    line(text)
}

/// A path or a step's key, which may be longer than a name.
pub fn line(text: &str) -> Result<String, InputError> {
    match text.contains(is_disruptive) {
        true => Err(InputError::new(format!("{} holds a control character", quoted(text))).help("remove it")),
        false => Ok(text.into()),
    }
}

pub fn yes_or_no(text: &str) -> Result<bool, InputError> {
    match text.to_lowercase().as_str() {
        "true" | "yes" => Ok(true),
        "false" | "no" => Ok(false),
        _ => Err(InputError::new(format!("{} is neither true nor false", quoted(text))).help("write true or false")),
    }
}

pub fn days(text: &str) -> Result<u16, InputError> {
    text.parse().map_err(|_| {
        InputError::new(format!("{} is not a number of days", quoted(text))).help(format!("write 0 to {}", u16::MAX))
    })
}

pub fn windows(raw: &RawValue) -> Result<Vec<WindowsRelease>, InputError> {
    if raw.text.eq_ignore_ascii_case("none") || yes_or_no(&raw.text) == Ok(false) {
        return Ok(Vec::new());
    }
    let lists: Vec<_> = raw.items(&[]).map(WindowsRelease::parse_list).collect::<Result<_, _>>()?;
    Ok(lists.concat().into_iter().ordered_set())
}

pub fn rancher_version(text: &str) -> Result<Version, InputError> {
    let version: Version = text.parse()?;
    let minor = version.minor();
    if matches!(version.stage(), Stage::Harvester(_)) {
        let error = InputError::new(format!("{version} is the Rancher inside Harvester, and moves with Harvester"));
        return Err(error.help("write the version of the Rancher that manages your clusters"));
    }
    // Rancher 1 had single-digit minor versions, so 1.28 is a Kubernetes version in the wrong field.
    if version.distribution().is_some() || minor < Minor::new(1, 0) || minor.major == 1 && minor.number > 9 {
        return Err(InputError::new(format!("{version} is not a version of Rancher")).help("write one like 2.9.3"));
    }
    Ok(version)
}

pub fn rancher_target(text: &str) -> Result<Version, InputError> {
    let version = rancher_version(text)?;
    if *version.stage() != Stage::Released {
        let error = InputError::new(format!("{version} is not a published release, so it is never a target"));
        return Err(error.help(format!("write {}", version.release())));
    }
    Ok(version)
}

pub fn kubernetes_minor(text: &str) -> Result<Minor, InputError> {
    let minor = text.parse()?;
    require_kubernetes(minor).map(|()| minor)
}

/// Also refuses a minor version older than the catalog. Without a cluster to compare, 1.3 for 1.30 would pass.
pub fn plausible_minor(text: &str, catalog: &Catalog) -> Result<Minor, InputError> {
    let minor = kubernetes_minor(text)?;
    let oldest = catalog.tables.kubernetes.first().map(|row| row.minor);
    require_not_before(oldest, "Kubernetes", minor, catalog).map(|()| minor)
}

fn require_not_before(
    oldest: Option<Minor>,
    what: impl Display,
    minor: Minor,
    catalog: &Catalog,
) -> Result<(), InputError> {
    let Some(oldest) = oldest.filter(|&oldest| minor < oldest) else { return Ok(()) };
    let error = InputError::new(format!("there is no {what} {minor}: the oldest known is {oldest}"));
    let with_zero = Minor::new(minor.major, minor.number.saturating_mul(10));
    Err(error.help(match catalog.kubernetes(with_zero) {
        Some(_) => format!("did you mean {with_zero}?"),
        None => "write the version that `kubectl version` gives for the server".into(),
    }))
}

pub fn require_kubernetes(minor: Minor) -> Result<(), InputError> {
    if minor.major == KUBERNETES_MAJOR {
        return Ok(());
    }
    Err(InputError::new(format!("{minor} is not a version of Kubernetes")).help("write one like 1.30"))
}

/// Refuses a version that a cluster of this distribution cannot run.
pub fn require_release(version: &Version, distribution: Distribution, catalog: &Catalog) -> Result<(), InputError> {
    if distribution == Distribution::Harvester {
        return Ok(());
    } else if let Some(named) = version.distribution().filter(|&named| named != distribution) {
        let error = InputError::new(format!("{version} is a release of {named}, not of {distribution}"));
        return Err(error.help(format!("write the distribution `{}`, or correct the version", named.key())));
    }
    require_kubernetes(version.minor())?;
    require_not_before(catalog.minors(distribution).first().copied(), distribution, version.minor(), catalog)
}

pub fn one_windows(text: &str) -> Result<WindowsRelease, InputError> {
    let only = WindowsRelease::parse_list(text)?.into_iter().exactly_one();
    only.map_err(|_| InputError::new("the goal takes one Windows release").help("write it like 2022"))
}

pub fn harvester_target(text: &str) -> Result<Version, InputError> {
    let version: Version = text.parse()?;
    if version != version.bare() {
        return Err(InputError::new(format!("{version} is not a release of Harvester")).help("write one like 1.3.2"));
    }
    Ok(version)
}

/// The name as the catalog spells it. It goes into keys and commands, so only a chart name's characters are allowed.
pub fn addon_name(text: &str) -> Result<String, InputError> {
    let name = name(text.trim())?.to_lowercase().replace([' ', '_'], "-");
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte)) {
        let error = InputError::new(format!("{} is not an add-on's name", quoted(text)));
        return Err(error.help("write one like cert-manager"));
    }
    Ok(if name == "argocd" { "argo-cd".into() } else { name })
}

/// An overlay may have a risk that the built-in catalog lacks, so any id is taken here.
pub fn risk_id(text: &str) -> Result<String, InputError> {
    Ok(name(text.trim())?.to_lowercase().replace([' ', '_'], "-"))
}

/// Reads `NAME=VALUE`, with `:` or a space for `=`, any number of times.
pub fn pairs<T>(
    raw: &RawValue,
    example: &str,
    read_name: fn(&str) -> Result<String, InputError>,
    read: fn(&str) -> Result<T, InputError>,
) -> Result<BTreeMap<String, T>, InputError> {
    let items = raw.items(&[',', ';', '\n']).filter(|item| !item.eq_ignore_ascii_case("none"));
    let typed = items.map(|item| {
        let missing =
            || InputError::new(format!("{} has no value", quoted(item))).help(format!("write it like {example}"));
        item.split_once(['=', ':']).or_else(|| item.rsplit_once(' ')).ok_or_else(missing)
    });
    let given: Vec<(&str, &str)> = match &raw.typed {
        Typed::Pairs(pairs) => pairs.iter().map(|(name, value)| (&**name, &**value)).collect(),
        _ => typed.collect::<Result<_, _>>()?,
    };
    let mut pairs = BTreeMap::new();
    for (name, value) in given {
        if pairs.insert(read_name(name)?, read(value.trim())?).is_some() {
            return Err(InputError::new(format!("{} is given twice", quoted(name.trim()))).help("give it once"));
        }
    }
    Ok(pairs)
}
