//! An object in an API that its add-on has stopped serving.

use super::{Issue, Transition};
use crate::catalog::AddonApiRemoval;
use crate::finding::{Rule, Severity};
use crate::rules::Component;
use crate::scan::objects::Object;
use crate::text::join;

pub fn judge<'i>(transition: &'i Transition, object: Object<'i>) -> Option<Issue<'i>> {
    let (catalog, to) = (transition.catalog, &transition.to.platform);
    let row_of = |api: &str| transition.addon_removals.get(&(api, object.kind)).copied();
    let own = row_of(object.api_version)?;
    let (title, removed, line) = (catalog.addon_title(&own.addon), own.removed, to.addons.get(&own.addon));
    let serving = || catalog.addon_lines(&own.addon).iter().filter(|row| row.line < removed);
    let (severity, why) = match line {
        Some(&line) if line < removed => return None,
        Some(line) => (Severity::Error, format!("The cluster is to have {line}.")),
        None if serving().any(|row| row.suits(catalog, &to.minor.into())) => {
            (Severity::Warning, format!("To judge your own line, add :addons={}=VERSION to --to.", own.addon))
        }
        None => (Severity::Error, format!("No earlier line is known to run on {}.", to.minor)),
    };
    // The replacement API may have been removed too.
    let next = |row: &&AddonApiRemoval| {
        row_of(row.replacement.as_deref()?).filter(|next| line.is_none_or(|&line| next.removed <= line))
    };
    let chain: Vec<_> = std::iter::successors(Some(own), next).take(transition.addon_removals.len()).collect();
    let changes = join(chain.iter().filter_map(|row| row.changes.as_ref()), " ");
    let help = match &chain.last()?.replacement {
        Some(replacement) => format!("Move it to {replacement}. {changes}"),
        None => format!("No API replaces it. {changes}"),
    };
    let deprecated = own.deprecated.map(|line| format!("deprecated in {line}, and ")).unwrap_or_default();
    let text =
        format!("{} in {} is {deprecated}not served from {title} {removed} on. {why}", own.kind, own.api_version);
    let at = object.node.get("apiVersion").unwrap_or(object.node);
    Some(Issue::new(Rule::RemovedApi, severity, at, text, help.trim()).citing(&own.basis))
}
