//! Node systems and Rancher's charts, on generated estates and against the referee.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::{Itertools, iproduct};
use ranchpath::{Action, Verdict};

use crate::referee::{Referee, numbers, word};
use crate::support::{AS_OF, CATALOG, data_files, for_each_in_parallel, plan_with};

static REFEREE: LazyLock<Referee> = LazyLock::new(|| Referee::new(data_files().into_iter().map(|it| it.1), AS_OF));

#[test]
fn every_system_keeps_its_limits_and_its_path_and_moves_only_when_it_has_to() {
    let lines = REFEREE.rows("system_lines").iter().filter(|row| word(row, "system") != "docker");
    let starts = [
        "rke2 v1.23.16+rke2r1",
        "rke2 v1.30.4+rke2r1",
        "k3s v1.33.4+k3s1",
        "rke1 v1.23.16-rancher2-3",
        "rke1 v1.28.15-rancher1-1",
        "eks 1.31",
    ];
    let cases = iproduct!(lines, starts, ["canal", "cilium"]).collect_vec();
    let moved = AtomicUsize::new(0);
    for_each_in_parallel(&cases, |&(mut line, start, cni)| {
        let (mut distribution, version) = start.split_once(' ').unwrap();
        let broken =
            |line, distribution, version: &str| REFEREE.limits_broken(line, distribution, version, cni == "cilium");
        if !broken(line, distribution, version).is_empty() {
            return;
        }
        let fields = format!(
            "version = '{version}', cni = '{cni}', node_os = '{} {}'",
            word(line, "system"),
            word(line, "line")
        );
        let estate = format!("cluster = [{{ name = 'a', distribution = '{distribution}', {fields} }}]");
        let plan = plan_with(&CATALOG, &estate);
        let is_last = REFEREE.rows("system_lines").iter().rfind(|it| it["system"] == line["system"]) == Some(line);
        assert!(plan.verdict != Verdict::Blocked || is_last, "{estate}");
        // A new cluster's network plugin is not known. Where RKE2 has no packages yet, its step says to take the tarball.
        let provision = plan.steps.iter().find(|step| step.action == Action::ProvisionCluster);
        let has_tarball = provision.is_some_and(|step| step.reasons.iter().any(|it| it.text.contains("tarball")));
        let broken = |line, now, version: &str| {
            let mut limits = REFEREE.limits_broken(line, now, version, cni == "cilium" && start.starts_with(now));
            limits.retain(|id| !(has_tarball && id.starts_with("rke2-rpm")));
            limits
        };
        let (mut version, mut left) = (version.to_owned(), None);
        for step in plan.steps.iter().filter(|step| step.rule.is_none()) {
            match step.action {
                Action::UpgradeNodeOs => {
                    let to = REFEREE.system_line(&step.to);
                    assert!(REFEREE.is_on_its_path(line, to), "{}: {estate}", step.key);
                    (left, line) = (Some(line), to);
                    moved.fetch_add(1, Ordering::Relaxed);
                }
                Action::ProvisionCluster => {
                    (distribution, line, version) = ("rke2", REFEREE.system_line(&step.node_os[0]), step.to.clone());
                }
                Action::UpgradeCluster => {
                    let was_needed = left.take().is_none_or(|old| !broken(old, distribution, &step.to).is_empty());
                    assert!(was_needed, "the step before {} was not needed yet: {estate}", step.key);
                    version.clone_from(&step.to);
                }
                _ => {}
            }
            assert_eq!(broken(line, distribution, &version), [""; 0], "after {}: {estate}", step.key);
        }
        assert!(left.is_none(), "{estate}");
    });
    assert!(moved.into_inner() > 100);
}

#[test]
fn every_chart_is_one_that_its_rancher_offers_before_anything_else_changes() {
    let is_own = |row: &&toml::Value| row.get("repository").is_none() && word(row, "name") != "longhorn";
    let charts = REFEREE.rows("charts").iter().filter(is_own).map(|row| word(row, "name"));
    let starts = [("2.6.14", "1.22"), ("2.7.10", "1.25"), ("2.9.3", "1.28"), ("2.12.3", "1.32")];
    let has_row = |chart: &str, major: u32| {
        REFEREE.rows("chart_lines").iter().any(|it| word(it, "chart") == chart && numbers(word(it, "line")) == [major])
    };
    let moved = AtomicUsize::new(0);
    for_each_in_parallel(
        &iproduct!(charts, starts, ["rke2", "rke1", "gke"]).collect_vec(),
        |&(chart, (rancher, minor), distribution)| {
            let Some(mut major) =
                REFEREE.chart_majors(chart, rancher).into_iter().filter(|&it| has_row(chart, it)).max()
            else {
                return;
            };
            let cluster = format!(
                "name = 'a', distribution = '{distribution}', version = '{minor}', addons.{chart} = '{major}.0'"
            );
            let estate = format!("rancher.version = '{rancher}'\ncluster = [{{ {cluster} }}]");
            let (mut chart, mut rancher, mut kubernetes) = (chart.to_owned(), rancher.to_owned(), minor.to_owned());
            let is_current = |chart: &str, major, rancher: &str, kubernetes: &str| {
                let offered = REFEREE.chart_majors(chart, rancher);
                offered.contains(&major) || !offered.iter().any(|&it| REFEREE.chart_fits(chart, it, kubernetes))
            };
            for step in plan_with(&CATALOG, &estate).steps.iter().filter(|step| step.rule.is_none()) {
                if let Some(name) = &step.addon {
                    let to = numbers(&step.to)[0];
                    assert!(
                        to >= major && REFEREE.chart_majors(name, &rancher).contains(&to),
                        "{}: {estate}",
                        step.key
                    );
                    assert!(REFEREE.chart_fits(name, to, &kubernetes), "{}: {estate}", step.key);
                    (chart, major) = (name.clone(), to);
                    moved.fetch_add(1, Ordering::Relaxed);
                    continue;
                }
                assert!(is_current(&chart, major, &rancher, &kubernetes), "before {}: {estate}", step.key);
                *(if step.cluster.is_some() { &mut kubernetes } else { &mut rancher }) = step.to.clone();
            }
            assert!(is_current(&chart, major, &rancher, &kubernetes), "at the end: {estate}");
        },
    );
    assert!(moved.into_inner() > 500);
}
