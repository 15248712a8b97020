//! What has to hold of each parser for any text. The property tests and the fuzzer share these.

use std::sync::LazyLock;

use ranchpath::{
    Catalog, Estate, Manifests, NaiveDate, Order, PlanError, PlanOptions, Platform, Scan, Version, testing,
};

static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::embedded);
const DAY: NaiveDate = NaiveDate::from_ymd_opt(2026, 8, 15).unwrap();

/// A name, texts that it reads, and the check.
pub type Target = (&'static str, &'static [&'static str], fn(&str));

pub const TARGETS: [Target; 6] = [
    (
        "version",
        &["v1.22.17-rancher1-2", "v1.30.4-rc1+rke2r1", "rancher-2.7.9 (abc)", "v1.27.9-eks-5e0fdde", "25+"],
        version,
    ),
    (
        "cluster",
        &["a=rke1:1.19:windows=2019,20H2:hold=1.22", "rke2:v1.27.16+rke2r2:addons=longhorn=1.4.4", "aks:1.30"],
        cluster,
    ),
    ("steps", &[STEPS], steps),
    (
        "paste",
        &[
            include_str!("../../samples/nodes-rke2-half-upgraded-paste.txt"),
            include_str!("../../samples/nodes-rke1-windows-wide.txt"),
            include_str!("../../samples/helm-list.txt"),
            include_str!("../../samples/rke1-cluster.yml"),
            "name,distribution,version,local,windows,rancher\nlocal,k3s,v1.27.16+k3s1,yes,,2.8.5\nshop,rke1,v1.26,no,2019,2.8.5\n",
        ],
        paste,
    ),
    ("compose", &[include_str!("../../compose/shop/docker-compose.yml")], compose),
    ("fixer", &[MANIFESTS, include_str!("../../samples/rke1-cluster.yml")], fixer),
];

const STEPS: &str = "1. rancher 2.5.17\nshop 1.20\nprepare shop weave\nwindows shop 2022\nmigrate shop 1.22\nnodes local\n\
                     addon shop longhorn 1.5\nnew-rancher 2.11\ndetach local\nregister local\nretire-rancher\n";

const MANIFESTS: &str = r#"apiVersion: batch/v1beta1
kind: CronJob
spec:
  # why
  nodeSelector: {'beta.kubernetes.io/arch': amd64}
  tolerations:
  - key: cattle.io/os
    operator: Exists
  containers: [{image: a}]
---
{"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [{"image": "mcr.microsoft.com/windows:1809"}]}}
"#;

fn version(text: &str) {
    match text.parse::<Version>() {
        Ok(version) => assert_eq!(version.to_string().parse().ok(), Some(version)),
        Err(error) => assert!(!error.to_string().contains(char::is_control)),
    }
}

fn cluster(text: &str) {
    let Ok(cluster) = testing::cluster(&CATALOG, text) else { return };
    let mut estate = Estate::default();
    estate.clusters.push(cluster);
    let plan = ranchpath::plan(&CATALOG, &estate, &PlanOptions::new(DAY));
    assert!(!matches!(plan, Err(PlanError::Unsound(_))), "{plan:?}");
}

fn steps(text: &str) {
    static ESTATE: LazyLock<Estate> =
        LazyLock::new(|| Estate::parse(include_str!("../../../assets/rke1-windows.toml"), &CATALOG).unwrap());
    if let Ok(check) = Order::parse(text, &CATALOG).and_then(|order| ranchpath::check(&CATALOG, &ESTATE, &order, DAY)) {
        assert!(check.findings.iter().filter_map(|it| it.step).all(|id| check.steps.iter().any(|step| step.id == id)));
    }
}

fn paste(text: &str) {
    if let Some(Ok(estate)) = testing::imported(&CATALOG, text) {
        Estate::parse(&estate, &CATALOG).unwrap();
        assert!(!estate.contains(|it: char| it.is_control() && it != '\n'));
    }
}

fn platforms() -> [Platform; 2] {
    ["rke1:1.22:windows=2019", "rke2:1.25:windows=2022"].map(|spec| Platform::parse(spec, &CATALOG).unwrap())
}

fn scan(text: &str) -> Scan {
    let (mut manifests, [from, to]) = (Manifests::default(), platforms());
    manifests.add("text", text.into());
    ranchpath::scan(&CATALOG, &manifests, Some(&from), &to)
}

/// Each workload that is written can be read again.
fn compose(text: &str) {
    let translations = scan(text).findings.into_iter().filter_map(|it| it.site?.translation);
    for workload in translations.filter(|it| it.yaml.starts_with("apiVersion")) {
        let again = scan(&workload.yaml);
        assert!(
            again.objects == 1 && again.findings.iter().all(|it| it.rule != "invalid-affinity"),
            "{}",
            workload.yaml
        );
    }
}

fn fixer(text: &str) {
    let [from, to] = platforms();
    let before = scan(text);
    let Some(fixed) = testing::fixed(&CATALOG, text, &from, &to) else { return };
    let after = scan(&fixed);
    assert_eq!((after.objects, after.unread.len()), (before.objects, before.unread.len()));
    assert_eq!(testing::fixed(&CATALOG, &fixed, &from, &to), Some(fixed));
}
