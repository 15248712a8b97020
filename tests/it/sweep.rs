//! Every supported start with one cluster, on the real catalog.

use ranchpath::{Catalog, Verdict};

use crate::referee::{Cluster, Estate, Referee, Step, numbers, word};
use crate::support::{AS_OF, CATALOG, plan_with};

/// Each Rancher patch from 2.5.0 to 2.13 with each distribution, role and minor that it admits, with Windows or not.
fn starts(referee: &Referee) -> Vec<Estate> {
    let mut starts = Vec::new();
    for release in referee.rows("rancher_releases") {
        let rancher = word(release, "version");
        if !(5..=13).contains(&numbers(rancher)[1]) || !("0"..=AS_OF).contains(&word(release, "released")) {
            continue;
        }
        for distribution in ["rke1", "rke2", "k3s", "eks", "aks", "gke"] {
            for (role, has_windows) in
                ["local", "provisioned", "imported"].into_iter().flat_map(|role| [(role, false), (role, true)])
            {
                let clusters = (16..=34).map(|minor| {
                    let (name, distribution, version) = ("one".into(), distribution.into(), format!("1.{minor}"));
                    Cluster { name, distribution, version, role, has_windows, hold: None, migration: None }
                });
                let can_have_windows = distribution.starts_with("rke") && role != "local";
                let admitted =
                    clusters.filter(|cluster| (can_have_windows || !has_windows) && referee.admits(rancher, cluster));
                let is_prime = word(release, "editions") == "prime-only";
                starts.extend(admitted.map(|cluster| Estate {
                    rancher: rancher.into(),
                    is_prime,
                    clusters: vec![cluster],
                }));
            }
        }
    }
    starts
}

fn check(referee: &Referee, start: &Estate) {
    let plan = plan_with(&CATALOG, &start.file("to_rancher = '2.14'\nto_kubernetes = '1.35'"));
    let passes_retired_minor = plan
        .findings
        .iter()
        .any(|it| it.rule == "cloud-calendar" && it.step.is_some() && !it.text.contains("extended support"));
    let expected = if passes_retired_minor { Verdict::Unverified } else { Verdict::Supported };
    assert_eq!(plan.verdict, expected, "{start:?}: {:#?}", plan.findings);
    assert!(
        plan.steps
            .iter()
            .all(|step| !step.reasons.is_empty() && step.reasons.iter().all(|it| it.source.starts_with("https://")))
    );

    let steps: Vec<Step> = plan.steps.iter().map(Step::from).collect();
    let end = referee.replay(start, &steps).unwrap_or_else(|fault| panic!("{start:?}: {fault}"));
    assert_eq!(
        (end.rancher.as_str(), end.clusters[0].minor()),
        (if start.is_prime { "2.14.4" } else { "2.14.3" }, 35),
        "{start:?}"
    );
}

#[test]
fn every_supported_start_reaches_rancher_2_14_and_kubernetes_1_35() {
    let referee = Referee::new(Catalog::FILES.map(|(_, text)| text), AS_OF);
    let starts = starts(&referee);
    assert!(starts.len() > 6_000, "{}", starts.len());
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        for thread in 0..threads {
            let (referee, share) = (&referee, starts.iter().skip(thread).step_by(threads));
            scope.spawn(move || share.for_each(|start| check(referee, start)));
        }
    });
}
