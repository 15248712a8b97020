//! The order as a Mermaid flowchart. Clusters that do the same between two of Rancher's steps share a box.

use std::collections::BTreeMap;

use super::grouped;
use crate::action::Action;
use crate::plan::{Plan, Step};
use crate::text::{count, join, list};

/// More boxes than this side by side cannot be read on a page.
const MAX_WIDTH: usize = 4;

pub fn of(plan: &Plan, shows: impl Fn(&Step) -> bool) -> String {
    let local =
        plan.start.clusters.iter().filter(|cluster| cluster.local).map(|cluster| &*cluster.name).collect::<Vec<_>>();
    let steps: Vec<&Step> = plan.steps.iter().filter(|step| step.action != Action::Prepare && shows(step)).collect();
    let mut rows: Vec<Vec<String>> = Vec::new();
    for stretch in steps.chunk_by(|a, b| a.cluster.is_some() && b.cluster.is_some()) {
        if stretch[0].cluster.is_none() {
            rows.push(vec![label(&stretch[0].text)]);
            continue;
        }
        let by_cluster = grouped(stretch.iter().filter_map(|step| Some((step.cluster.as_deref()?, *step))));
        let (first, rest): (Vec<_>, Vec<_>) = by_cluster.into_iter().partition(|(name, _)| local.contains(name));
        rows.extend([first, rest].into_iter().filter(|row| !row.is_empty()).map(boxes));
    }
    let mut lines = vec!["flowchart TD".to_owned()];
    let ids = |row: usize| join((0..rows[row].len()).map(|place| format!("n{row}_{place}")), " & ");
    for (row, labels) in rows.iter().enumerate() {
        lines.extend(labels.iter().enumerate().map(|(place, label)| format!("  n{row}_{place}[\"{label}\"]")));
        lines.extend(row.checked_sub(1).map(|above| format!("  {} --> {}", ids(above), ids(row))));
    }
    lines.join("\n")
}

fn boxes(clusters: Vec<(&str, Vec<&Step>)>) -> Vec<String> {
    let mut groups = grouped(clusters.iter().map(|(name, steps)| (work(steps), *name)));
    groups.sort_by_key(|(_, names)| std::cmp::Reverse(names.len()));
    if groups.len() > MAX_WIDTH {
        let others = groups.split_off(MAX_WIDTH - 1).into_iter().flat_map(|(_, names)| names).collect();
        groups.push(("other steps".into(), others));
    }
    let who = |names: &[&str]| if names.len() > 2 { count(names.len(), "cluster") } else { list(names, "and") };
    groups.iter().map(|(work, names)| format!("{}<br>{}", label(&who(names)), label(work))).collect()
}

/// `to 1.22, move to RKE2`. Where a cluster starts is left out, so that more of them share a box.
fn work(steps: &[&Step]) -> String {
    let minor = |step: &Step| step.ends[1].line();
    let (mut parts, mut addons) = (Vec::<(Action, String)>::new(), BTreeMap::new());
    for step in steps {
        let part = match step.action {
            Action::UpgradeCluster => {
                parts.pop_if(|(action, _)| *action == step.action);
                format!("to {}", minor(step))
            }
            Action::ProvisionCluster => format!("new RKE2 {}", minor(step)),
            Action::RetireCluster => "retire RKE1".into(),
            Action::ReplaceWindowsNodes => format!("Windows {}", step.to),
            Action::UpgradeNodeOs => step.to.clone(),
            Action::RegisterCluster => "join the new Rancher".into(),
            _ => {
                addons.extend(step.change().component().map(|name| (name, &step.to)));
                continue;
            }
        };
        parts.push((step.action, part));
    }
    let addons = addons.into_iter().map(|(name, line)| format!("{name} {line}"));
    let parts: Vec<String> = parts.into_iter().map(|(_, part)| part).chain(addons).collect();
    if parts.is_empty() { steps[0].text.clone() } else { parts.join(", ") }
}

/// Mermaid reads `#60;` as that character, and as nothing else.
fn label(text: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || " ,.-".contains(it);
    text.chars().map(|it| if is_plain(it) { it.into() } else { format!("#{};", u32::from(it)) }).collect()
}
