//! Reads the value of one field.

use super::UNKNOWN;
use crate::catalog::Catalog;
use crate::error::InputError;
use crate::text::{is_disruptive, quoted};
use crate::version::{Distribution, Minor, Stage, Version, WindowsRelease};

/// That of a Kubernetes object's name.
const LONGEST_NAME: usize = 253;
const KUBERNETES_MAJOR: u16 = 1;

pub fn or_unknown<T>(
    read: impl FnOnce(&str) -> Result<T, InputError>,
) -> impl FnOnce(&str) -> Result<Option<T>, InputError> {
    |text| (!text.eq_ignore_ascii_case(UNKNOWN)).then(|| read(text)).transpose()
}

pub fn name(text: &str) -> Result<String, InputError> {
    if text.contains(is_disruptive) {
        return Err(InputError::new(format!("the name {} holds a control character", quoted(text))).help("remove it"));
    }
    if text.chars().count() > LONGEST_NAME {
        return Err(InputError::new(format!("the name is longer than the limit of {LONGEST_NAME} characters")));
    }
    Ok(text.into())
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

pub fn windows(text: &str) -> Result<Vec<WindowsRelease>, InputError> {
    if text.eq_ignore_ascii_case("none") || yes_or_no(text) == Ok(false) {
        return Ok(Vec::new());
    }
    WindowsRelease::parse_list(text)
}

pub fn rancher_version(text: &str) -> Result<Version, InputError> {
    let version: Version = text.parse()?;
    let minor = version.minor();
    if matches!(version.stage(), Stage::Harvester(_)) {
        let error = InputError::new(format!("{version} is the Rancher inside Harvester, and moves with Harvester"));
        return Err(error.help("write the version of the Rancher that manages your clusters"));
    }
    // The first Rancher's lines had one digit, so 1.28 is Kubernetes in the wrong field.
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

fn require_kubernetes(minor: Minor) -> Result<(), InputError> {
    if minor.major == KUBERNETES_MAJOR {
        return Ok(());
    }
    Err(InputError::new(format!("{minor} is not a version of Kubernetes")).help("write one like 1.30"))
}

pub fn cluster_version(
    text: &str,
    distribution: Option<Distribution>,
    catalog: &Catalog,
) -> Result<Version, InputError> {
    let version: Version = text.parse()?;
    let Some(distribution) = distribution.filter(|&it| it != Distribution::Harvester) else { return Ok(version) };
    if let Some(named) = version.distribution().filter(|&named| named != distribution) {
        let error = InputError::new(format!("{version} is a release of {named}, not of {distribution}"));
        return Err(error.help(format!("write the distribution `{}`, or correct the version", named.key())));
    }
    let minor = version.minor();
    require_kubernetes(minor)?;
    match catalog.minors(distribution).first() {
        Some(&first) if minor < first => {
            let error = InputError::new(format!("there is no {distribution} {minor}: the oldest known is {first}"));
            let with_zero = Minor::new(minor.major, minor.number.saturating_mul(10));
            Err(error.help(match catalog.kubernetes(with_zero) {
                Some(_) => format!("did you mean {with_zero}?"),
                None => "write the version that `kubectl version` gives for the server".into(),
            }))
        }
        _ => Ok(version),
    }
}

pub fn hold(text: &str, version: Option<&Version>) -> Result<Minor, InputError> {
    let hold: Minor = text.parse()?;
    match version.map(Version::minor) {
        Some(minor) if hold < minor => Err(InputError::new(format!("the cluster is already past its hold at {hold}"))
            .help(format!("write {minor} or later, or leave it out"))),
        _ => Ok(hold),
    }
}
