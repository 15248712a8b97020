//! A step in a row of a list.

use super::outline;
use crate::action::Action;
use crate::plan::{Fold, Step};

/// What a step does, as a sentence and in short. Like steps may start from different patches.
pub fn wordings(step: &Step, is_like: bool) -> [String; 2] {
    let [bare_from, bare_to] =
        step.ends.each_ref().map(|end| end.version().map_or(end.to_string(), |it| it.bare().to_string()));
    let (from, to) = (&step.from, &step.to);
    let short = match step.action {
        _ if step.rule.is_some() => return [outline::title(step), step.text.clone()],
        Action::UpgradeCluster if is_like => {
            return [format!("Upgrade to {to}"), format!("→ {}", to.trim_start_matches('v'))];
        }
        Action::UpgradeCluster if bare_from == bare_to => format!("→ {}", to.trim_start_matches('v')),
        Action::UpgradeCluster | Action::UpgradeRancher => format!("{bare_from} → {bare_to}"),
        Action::ReplaceWindowsNodes => format!("Windows {from} → {to}"),
        Action::ProvisionCluster => format!("new RKE2 {bare_to}"),
        Action::MigrateWorkloads => "move workloads".into(),
        Action::MoveRancher => "move Rancher".into(),
        Action::Validate => "validate".into(),
        Action::RetireCluster => "retire RKE1".into(),
        Action::InstallRancher => format!("install {to}"),
        Action::RetireRancher => "retire the old one".into(),
        Action::UpgradeNodes => format!("nodes → {bare_to}"),
        Action::UpgradeAddon => format!("{} → {to}", step.addon.as_deref().unwrap_or_default()),
        Action::UpgradeNodeOs => format!("nodes → {to}"),
        Action::DetachCluster => "leave old Rancher".into(),
        Action::RegisterCluster => "join new Rancher".into(),
        Action::Prepare => step.text.clone(),
    };
    [step.text.clone(), short]
}

/// `shop: 1.29.15 → 1.30.14`, or the same for `12 clusters`.
pub fn in_short(fold: &Fold) -> String {
    let [_, short] = wordings(&fold.first()[0], fold.ways.len() > 1);
    format!("{}: {short}", outline::subject_of(fold))
}
