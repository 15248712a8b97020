//! Gates, add-ons, lagging nodes and a second Rancher, on the real catalog and against the referee.

use std::collections::BTreeSet;
use std::sync::{LazyLock, Mutex};

use itertools::iproduct;
use ranchpath::{Applies, Plan, PlanOptions, Verdict};

use crate::referee::{Cluster, Estate, Referee, Step, TwoRanchers, moves, word};
use crate::support::{AS_OF, CATALOG, data_files, for_each_in_parallel, plan_with};

static REFEREE: LazyLock<Referee> = LazyLock::new(|| Referee::new(data_files().into_iter().map(|it| it.1), AS_OF));

/// Each Rancher with a minor that it takes.
const STARTS: [(&str, &str); 4] = [("2.4.18", "1.18"), ("2.6.14", "1.22"), ("2.8.5", "1.26"), ("2.11.3", "1.31")];

/// One cluster of each distribution and role under each of `STARTS`, where the referee admits it.
fn starts() -> impl Iterator<Item = Estate> {
    let all = iproduct!(STARTS, ["rke1", "rke2", "k3s", "eks", "aks", "gke"], ["local", "provisioned", "imported"]);
    all.map(|((rancher, minor), distribution, role)| {
        Estate::new(rancher, [Cluster::new("a", distribution, minor, role)])
    })
    .filter(is_admitted)
}

fn is_admitted(estate: &Estate) -> bool {
    estate.clusters.iter().all(|cluster| REFEREE.admits(&estate.rancher, cluster))
}

fn changed(estate: &Estate, change: impl FnOnce(&mut Cluster)) -> Estate {
    let mut estate = estate.clone();
    change(&mut estate.clusters[0]);
    estate
}

/// The estate after a step, whether or not the rules allow it.
fn after(mut estate: Estate, step: &Step) -> Estate {
    match (&*step.action, estate.clusters.first_mut()) {
        ("upgrade-rancher", _) => estate.rancher.clone_from(&step.to),
        ("upgrade-addon", Some(cluster)) => drop(cluster.addons.insert(step.addon.clone().unwrap(), step.to.clone())),
        ("upgrade-cluster" | "upgrade-nodes", Some(cluster)) => {
            (cluster.version, cluster.lag) = (step.to.clone(), None)
        }
        ("retire-cluster", Some(cluster)) => *cluster = cluster.successor(&step.to),
        _ => {}
    }
    estate
}

/// Asserts that the plan's steps for gates are the referee's, and returns the ids of the gates that were due.
fn compare_gates(start: &Estate, plan: &Plan) -> Vec<String> {
    let (mut estate, mut expected, mut ids) = (start.clone(), Vec::new(), Vec::new());
    let (mirrors, others): (Vec<_>, Vec<_>) =
        plan.steps.iter().partition(|step| step.rule.as_deref() == Some("mirror"));
    let mirrors =
        Vec::from_iter(mirrors.iter().map(|it| (it.id, serde_json::to_value(it).unwrap()["covers"].to_string())));
    for step in plan.steps.iter().filter(|step| step.rule.is_none()) {
        let due = REFEREE.gates(&estate, &step.into());
        let tasks = |follows| due.iter().filter(move |it| it.is_step && it.follows == follows);
        let listed = BTreeSet::from_iter(due.iter().filter(|it| it.is_listed).map(|it| (&it.id, it.is_check)));
        let risks = step.risks.iter().map(|it| (&it.id, it.applies == Applies::Unknown));
        assert_eq!(BTreeSet::from_iter(risks), listed, "at {}: {start:?}", step.key);
        let (mirrored, others): (Vec<_>, Vec<_>) = tasks(false).partition(|it| it.id.starts_with("airgap-"));
        let is_covered =
            |id: &String| mirrors.iter().any(|(earlier, keys)| *earlier < step.id && keys.contains(&format!("/{id}/")));
        assert!(mirrored.iter().all(|it| is_covered(&it.id)), "at {}: {start:?}", step.key);
        expected.extend(others.into_iter().map(|it| (it.id.clone(), it.is_check)));
        expected.push((step.key.clone(), false));
        expected.extend(tasks(true).map(|it| (it.id.clone(), it.is_check)));
        let is_noted = |id: &String| plan.findings.iter().any(|it| it.rule == *id && it.step == Some(step.id));
        assert!(due.iter().all(|it| it.is_note == is_noted(&it.id)), "{due:?} at {}: {start:?}", step.key);
        ids.extend(due.into_iter().map(|it| it.id));
        estate = after(estate, &step.into());
    }
    let found = others.iter().map(|step| (step.rule.clone().unwrap_or(step.key.clone()), step.check));
    assert_eq!(Vec::from_iter(found), expected, "{start:?}");
    ids
}

#[test]
fn every_gate_is_where_the_referee_puts_it() {
    let facts: [&[(&str, &str)]; 4] = [
        &[],
        &[("cni", "weave"), ("cloud_provider", "aws"), ("ingress", "nginx"), ("pod_security_policy", "true")],
        &[("cloud_provider", "azure"), ("ingress", "traefik"), ("upgrade_with", "terraform")],
        &[("cni", "canal"), ("cloud_provider", "none"), ("ingress", "none"), ("pod_security_policy", "false")],
    ];
    let mut cases = Vec::new();
    for (start, facts, is_airgapped) in iproduct!(Vec::from_iter(starts()), facts, [false, true]) {
        let estate = Estate { is_airgapped, ..changed(&start, |it| it.facts.extend(facts.iter().copied())) };
        cases.extend([(estate.clone(), ""), (changed(&estate, |it| it.lag = Some(it.minor() - 1)), "")]);
    }
    let one =
        |rancher, distribution, version, role| Estate::new(rancher, [Cluster::new("a", distribution, version, role)]);
    let addons = [("cert-manager", "1.5"), ("longhorn", "1.2"), ("kubecost", "1.93"), ("kyverno", "1.8")];
    let with_addons = |it: &mut Cluster| it.addons.extend(addons.map(|(name, line)| (name.into(), line.into())));
    let leap = "route = 'in-place-newer'";
    cases.extend(
        [
            (changed(&one("2.6.14", "k3s", "1.22", "local"), with_addons), ""),
            (changed(&one("2.8.5", "rke2", "1.26", "imported"), |it| it.has_windows = true), ""),
            (Estate { is_prime: true, ..Estate::new("2.13.1", []) }, ""),
            (one("2.6.14", "harvester", "1.0.3", "imported"), ""),
            (one("2.15.3", "rke2", "1.36", "imported"), "to_rancher = '2.16'\nto_kubernetes = '1.37'"),
            (one("2.15.3", "rke1", "1.24", "provisioned"), leap),
        ]
        .map(|(estate, goal)| (Estate { is_airgapped: true, ..estate }, goal)),
    );
    let met = Mutex::new(BTreeSet::new());
    for_each_in_parallel(&cases, |(start, goal)| {
        let estate = ranchpath::Estate::parse(&start.file(goal), &CATALOG).unwrap();
        let plan = ranchpath::plan(&CATALOG, &estate, &PlanOptions::new(CATALOG.date())).unwrap();
        let ids = compare_gates(start, &plan);
        met.lock().unwrap().extend(ids);
    });
    let (met, all) = (met.into_inner().unwrap(), REFEREE.rows("gates").iter().map(|gate| word(gate, "id")));
    // No plan moves Rancher off K3s. `reports` has that gate.
    let all = all.filter(|&id| id != "local-cluster-object");
    assert_eq!(Vec::from_iter(all.filter(|&id| !met.contains(id))), [""; 0], "no case meets these gates");
}

#[test]
fn every_line_of_every_addon_moves_as_its_makers_allow_and_stays_in_range_or_says_so() {
    let names = REFEREE.rows("addons").iter().filter(|row| row.get("tool").is_none()).map(|row| word(row, "name"));
    let lines = names.flat_map(|name| REFEREE.addon_lines(name).into_iter().map(move |row| (name, word(row, "line"))));
    let with = |((name, line), (rancher, minor)): ((&str, &str), (&str, &str))| {
        let addons = [(name.into(), line.into())].into();
        Estate::new(rancher, [Cluster { addons, ..Cluster::new("a", "k3s", minor, "imported") }])
    };
    let starts: Vec<Estate> = iproduct!(lines, STARTS[1..].iter().copied()).map(with).filter(is_admitted).collect();
    let in_range = Mutex::new(0);
    for_each_in_parallel(&starts, |start| {
        let plan = plan_with(&CATALOG, &start.file(""));
        let (mut estate, mut stays_in_range) = (start.clone(), REFEREE.addons_are_supported(&start.clusters[0]));
        for step in moves(&plan.steps) {
            estate = REFEREE.take(&estate, &step).unwrap_or_else(|rule| panic!("{start:?}: {step:?} breaks: {rule}"));
            stays_in_range &= REFEREE.addons_are_supported(&estate.clusters[0]);
        }
        assert!(stays_in_range || plan.findings.iter().any(|it| it.rule == "addon-range"), "{start:?}");
        *in_range.lock().unwrap() +=
            usize::from(stays_in_range && estate.clusters[0].addons != start.clusters[0].addons);
    });
    assert!(starts.len() > 400 && *in_range.lock().unwrap() > 40, "{} {in_range:?}", starts.len());
}

#[test]
fn nodes_that_lag_never_fall_past_the_limit() {
    let mut levelled = 0;
    for (start, behind) in iproduct!(starts(), 1..=4) {
        let start = changed(&start, |it| it.lag = Some(it.minor() - behind));
        let plan = plan_with(&CATALOG, &start.file(""));
        assert_eq!(plan.verdict == Verdict::Recovery, !is_admitted(&start), "{start:?}");
        let end = REFEREE.replay(&start, &moves(&plan.steps)).unwrap_or_else(|error| panic!("{start:?}: {error}"));
        assert_eq!(end.clusters[0].lag, None, "{start:?}");
        levelled += usize::from(plan.steps.iter().any(|step| step.action == ranchpath::Action::UpgradeNodes));
    }
    assert!(levelled > 100, "{levelled}");
}

#[test]
fn a_new_rancher_takes_over_by_the_rules() {
    let mut retired = 0;
    for (other, route) in iproduct!(starts(), ["new-rancher", "new-rancher-newer"]) {
        let mut start = other.clone();
        start.clusters.push(Cluster::new("b", "rke1", &other.clusters[0].version, "provisioned"));
        let plan = plan_with(&CATALOG, &start.file(&format!("route = '{route}'")));
        let mut both = TwoRanchers { old: Some(start.clone()), ..TwoRanchers::default() };
        for step in moves(&plan.steps) {
            both.take(&REFEREE, &step).unwrap_or_else(|rule| panic!("{start:?} {route}: {step:?} breaks: {rule}"));
        }
        let has_moved = |new: &Estate| new.clusters.iter().any(|it| it.name == "b" && it.distribution == "rke2");
        assert!(both.detached.is_empty() && both.new.as_ref().is_some_and(has_moved), "{route} {start:?}: {both:?}");
        retired += usize::from(both.old.is_none());
    }
    assert!(retired > 40, "{retired}");
}
