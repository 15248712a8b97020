//! A version that the catalog lacks is unknown, which is neither supported nor wrong.

use super::{Objections, Rules, State, Weight};
use crate::date::relative;
use crate::finding::Rule;
use crate::version::Stage;

fn not_in_catalog(rules: &Rules, what: String) -> String {
    let date = rules.catalog.date();
    let age = if date < rules.as_of { format!(" ({})", relative(date, rules.as_of)) } else { String::new() };
    format!("{what} is unknown to the catalog, which dates from {date}{age}.")
}

pub fn rancher(rules: &Rules, out: &mut Objections) {
    let Some(version) = &rules.rancher else { return };
    let has_line = !rules.catalog.rancher_releases(version.minor()).is_empty();
    if has_line && version.patch().is_none() {
        out.raise(Weight::Note, Rule::UnknownVersion, None, || {
            format!("Rancher {version} names no patch, so the plan assumes the oldest that suits each cluster.")
        });
    } else if rules.catalog.rancher_release(version).is_none() {
        out.raise(Weight::Unverified, Rule::UnknownVersion, None, || {
            not_in_catalog(rules, format!("Rancher {version}"))
        });
    }
}

pub fn cluster(rules: &Rules, state: &State, out: &mut Objections) {
    let (catalog, distribution, version) = (rules.catalog, state.distribution, &state.version);
    let unknown = || not_in_catalog(rules, format!("{distribution} {version}"));
    if catalog.releases(distribution, state.minor()).is_empty()
        && catalog.cloud_minor(distribution, state.minor()).is_none()
    {
        out.raise(Weight::Unverified, Rule::UnknownVersion, None, unknown);
    } else if !distribution.is_hosted() && catalog.releases_matching(distribution, version).next().is_none() {
        out.raise(Weight::Note, Rule::UnknownVersion, None, || unknown() + " It is judged by its minor.");
    }
    if *version.stage() != Stage::Released {
        out.raise(Weight::Warning, Rule::UnknownVersion, None, || {
            format!("{version} is not a published release. It is judged as {}.", version.release())
        });
    }
}
