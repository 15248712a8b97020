//! Reads versions as tools print them and people type them.

use std::str::FromStr;

use super::{Build, Label, Minor, Stage, Version};
use crate::io::InputError;
use crate::text::quoted;

impl FromStr for Version {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let lowered = text.trim().to_ascii_lowercase();
        read(strip_decoration(&lowered)).ok_or_else(|| match lowered.as_str() {
            "dev" | "head" | "master-head" | "main-head" => {
                InputError::new(format!("{} is a development build of no known version", quoted(text)))
                    .help("write the release that it was built from")
            }
            _ => InputError::new(format!("{} is not a version", quoted(text)))
                .help("write it like 1.30, 2.9.3 or v1.30.4+rke2r1"),
        })
    }
}

/// Extracts the version from a chart name, a log line or a repackaged chart's version.
fn strip_decoration(text: &str) -> &str {
    let text = text.split_once('(').and_then(|(version, _commit)| version.strip_suffix(' ')).unwrap_or(text);
    let text = text.rmatch_indices('+').find_map(|(place, _)| text[place..].strip_prefix("+up")).unwrap_or(text);
    let text =
        ["rancher-", "rancher ", "server version: "].iter().find_map(|label| text.strip_prefix(label)).unwrap_or(text);
    text.strip_prefix('v').unwrap_or(text)
}

fn read(text: &str) -> Option<Version> {
    let (numbers, suffix) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    let mut numbers = numbers.split('.');
    let (minor, patch) = match (numbers.next()?, numbers.next(), numbers.next(), numbers.next()) {
        // EKS reports its minor alone, as `25+`.
        (minor, None, ..) if suffix == "+" => (Minor::new(1, minor.parse().ok()?), None),
        (major, Some(minor), patch, None) => {
            let patch = patch.filter(|&patch| patch != "x").map(str::parse).transpose().ok()?;
            (Minor::new(major.parse().ok()?, minor.parse().ok()?), patch)
        }
        _ => return None,
    };
    let (stage, build) = split_build(suffix)?;
    let is_coherent = patch.is_some() || build == Build::Unstated;
    is_coherent.then_some(Version { minor, patch, build, stage: read_stage(stage)? })
}

fn split_build(suffix: &str) -> Option<(&str, Build)> {
    // Image tags cannot hold a `+`, so they write `-`.
    let around = |marker: &str| {
        let mut signs = suffix.match_indices(['-', '+']);
        signs.find_map(|(place, _)| Some((&suffix[..place], suffix[place + 1..].strip_prefix(marker)?)))
    };
    Some(if let Some((stage, revision)) = around("rke2r") {
        (stage, Build::Rke2(revision.parse().ok()?))
    } else if let Some((stage, revision)) = around("k3s") {
        (stage, Build::K3s(revision.trim_start_matches('.').parse().ok()?))
    } else if let Some((stage, numbers)) = around("rancher") {
        let build = match numbers.split_once('-') {
            Some((image, revision)) => Build::Rke1(image.parse().ok()?, Some(revision.parse().ok()?)),
            None => Build::Rke1(numbers.parse().ok()?, None),
        };
        (stage, build)
    } else if let Some((stage, commit)) = around("eks-") {
        (stage, Build::Eks(label(commit)?))
    } else if let Some((stage, build)) = around("gke.") {
        (stage, Build::Gke(build.parse().ok()?))
    } else {
        (suffix, Build::Unstated)
    })
}

fn read_stage(suffix: &str) -> Option<Stage> {
    let numbered = |word: &str| suffix.strip_prefix(word)?.trim_start_matches('.').parse().ok();
    let is_support = ["-hotfix", "-patch", "-debug"].iter().any(|word| suffix.starts_with(word));
    match suffix {
        "" | "+" => Some(Stage::Released),
        "-ent" => Some(Stage::Commercial),
        _ if is_support => Some(Stage::Support(label(suffix)?)),
        _ if suffix.ends_with("-head") || suffix.starts_with("+dev") => Some(Stage::Development(label(suffix)?)),
        _ => (numbered("-rc").map(Stage::Candidate))
            .or_else(|| numbered("-alpha").map(Stage::Alpha))
            .or_else(|| numbered("-beta").map(Stage::Beta))
            .or_else(|| numbered("-harvester").map(Stage::Harvester)),
    }
}

/// Free text in a version ends up in runbook commands, so only the characters of a tag are allowed.
fn label(text: &str) -> Option<Label> {
    let is_tag = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-+".contains(&byte));
    (is_tag && (1..=80).contains(&text.len())).then(|| Label::new(text.into()))
}
