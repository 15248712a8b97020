//! Times the catalog's load, plans, imports, scans and keys: `cargo bench`, or `cargo bench -- scans`.

#![expect(clippy::disallowed_methods, reason = "the program's own sort is private")]

mod app;

use std::hint::black_box;
use std::process::{Command, ExitCode, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use itertools::Itertools;
use ranchpath::{Catalog, NaiveDate};
use serde_json::json;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::embedded);

/// With this in its environment, the benchmark acts as the program.
const AS_PROGRAM: &str = "RANCHPATH_BENCH_AS_PROGRAM";

const AS_OF: NaiveDate = NaiveDate::from_ymd_opt(2026, 8, 15).unwrap();

/// The median of as many runs as fit in a second, and of at least five.
fn time<T>(mut work: impl FnMut() -> T) -> Duration {
    let (start, mut runs) = (Instant::now(), Vec::new());
    while runs.len() < 5 || start.elapsed() < Duration::from_secs(1) {
        let run = Instant::now();
        black_box(work());
        runs.push(run.elapsed());
    }
    runs.sort();
    runs[runs.len() / 2]
}

/// Rancher 2.7.10 over clusters that cycle through six distributions, four minors, ten patches and both roles.
fn estate(clusters: usize) -> String {
    let cluster = |index: usize| {
        let distribution = ["rke2", "rke1", "k3s", "eks", "aks", "gke"][index % 6];
        let (minor, patch) = (23 + index / 6 % 4, 10 + index / 24 % 10);
        let managed = ["imported", "provisioned"][index / 240 % 2];
        let role = if index == 0 { "local = true".into() } else { format!("managed = '{managed}'") };
        format!(
            "[[cluster]]\nname = 'cluster-{index}'\ndistribution = '{distribution}'\nversion = '1.{minor}.{patch}'\n{role}\n"
        )
    };
    format!("[rancher]\nversion = '2.7.10'\n{}", (0..clusters).map(cluster).collect::<String>())
}

fn plans() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, estate(10)).unwrap();
    let (own, memory) = process(&["plan", file.path().to_str().unwrap(), "--as-of", &AS_OF.to_string()]);
    let (mut kubectl, mut measured) = (Command::new("kubectl"), Command::new("time"));
    let peak = measured.args(["-f", "%M", "kubectl", "version", "--client"]).output().ok();
    let peak = peak.and_then(|it| String::from_utf8_lossy(&it.stderr).trim().parse::<f64>().ok());
    let beside = match kubectl.args(["version", "--client"]).output() {
        Ok(_) => format!("or {:.2} times kubectl's", own.div_duration_f64(time(|| kubectl.output()))),
        Err(_) => "and there is no kubectl to set beside it".into(),
    };
    let memory = memory.zip(peak).map(|(own, peak)| format!("; {own:.0} MiB to its {:.0}", peak / 1024.0));
    println!("plan, 10 clusters      {own:>9.2?}   {beside}{}", memory.unwrap_or_default());
    std::fs::write(&file, estate(5_000)).unwrap();
    let mut measured = Command::new("time");
    measured.args(["-f", "%U %S %M"]).arg(std::env::current_exe().unwrap()).env(AS_PROGRAM, "").stdout(Stdio::null());
    measured.args(["plan", "--format", "markdown", "--as-of", &AS_OF.to_string()]).arg(file.path());
    let mut run = || {
        let said = String::from_utf8(measured.output().ok()?.stderr).ok()?;
        let (user, system, peak) = said.lines().last()?.split(' ').flat_map(str::parse::<f64>).collect_tuple()?;
        Some((user + system, peak / 1024.0))
    };
    if let Some((seconds, peak)) = (0..5).filter_map(|_| run()).sorted_by(|a, b| a.0.total_cmp(&b.0)).nth(2) {
        println!("runbook, 5,000 clusters {seconds:>7.2}s   of CPU time, in {peak:.0} MiB");
    }
    for format in ["text", "markdown", "json"] {
        scaling(&format!("plan, as {format}"), &["plan", "--format", format, "--as-of", &AS_OF.to_string()], estate);
    }
}

/// The median time and the peak memory of a whole process. It is this program again, since only a process can ask
/// for its own peak without `unsafe`. The memory is known on Linux alone.
fn process(arguments: &[&str]) -> (Duration, Option<f64>) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(arguments).env(AS_PROGRAM, "").stdout(Stdio::null());
    let output = command.output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));
    (time(|| command.output().unwrap()), peak_memory(&output.stderr))
}

fn peak_memory(status: &[u8]) -> Option<f64> {
    let peak = |line: &str| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok();
    String::from_utf8_lossy(status).lines().find_map(peak).map(|it| it / 1024.0)
}

/// Runs `command` on an input of 500 things, and on one of 5,000.
fn scaling(what: &str, command: &[&str], input: impl Fn(usize) -> String) {
    let [(few, small), (many, large)] = [500, 5_000].map(|size| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, input(size)).unwrap();
        process(&[command, &[file.path().to_str().unwrap()]].concat())
    });
    let memory = small
        .zip(large)
        .map(|(small, large)| format!("; {small:.0} and {large:.0} MiB, or {:.1} times", large / small));
    let ratio = many.as_secs_f64() / few.as_secs_f64();
    println!(
        "{what:22} {few:>9.2?}   for 500; {many:.2?} for 5,000, or {ratio:.1} times{}",
        memory.unwrap_or_default()
    );
}

fn imports() {
    let row = |index| {
        format!(
            "node-{index}   Ready   worker   {index}m   v1.30.4+rke2r1   192.0.2.1   <none>   Ubuntu 24.04 LTS   6.8.0   containerd://1.7\n"
        )
    };
    scaling("import, nodes' table", &["import"], |nodes| (0..nodes).map(row).collect());
    let node = |index| {
        let images: Vec<_> =
            (0..20).map(|it| json!({ "names": [format!("registry.example/image-{it}@sha256:{index:064}")] })).collect();
        let info =
            json!({ "kubeletVersion": "v1.30.4+rke2r1", "operatingSystem": "linux", "osImage": "Ubuntu 24.04 LTS" });
        json!({ "apiVersion": "v1", "kind": "Node", "metadata": { "name": format!("node-{index}") }, "status": { "nodeInfo": info, "images": images } })
    };
    scaling("import, nodes' JSON", &["import"], |nodes| {
        format!("{:#}", json!({ "kind": "List", "items": (0..nodes).map(node).collect::<Vec<_>>() }))
    });
    scaling("import, nodes' YAML", &["import"], |nodes| {
        format!(
            "apiVersion: v1\nkind: List\nitems:\n{}",
            (0..nodes).map(|it| format!("- {}\n", node(it))).collect::<String>()
        )
    });
}

/// About 2 kB, as a chart renders it. One in ten has something to find.
fn manifest(index: usize) -> String {
    let variables: String = (0..20)
        .map(|it| format!("        - name: SETTING_{it}\n          value: \"a value for number {index}\"\n"))
        .collect();
    let (api, labels) =
        (if index.is_multiple_of(10) { "v1beta2" } else { "v1" }, format!("app.kubernetes.io/name: shop-{index}"));
    format!(
        "# Source: shop/templates/deployment.yaml\napiVersion: apps/{api}\nkind: Deployment\nmetadata:\n  name: shop-{index}\n  \
         labels:\n    {labels}\nspec:\n  replicas: 2\n  selector:\n    matchLabels:\n      {labels}\n  template:\n    metadata:\n      \
         labels:\n        {labels}\n    spec:\n      nodeSelector:\n        kubernetes.io/os: windows\n      containers:\n      \
         - name: web\n        image: registry.example/shop:1.{index}\n        ports:\n        - containerPort: 8080\n        \
         resources:\n          limits: {{cpu: 500m, memory: 256Mi}}\n        env:\n{variables}"
    )
}

fn scans() {
    let (folder, list) = (tempfile::tempdir().unwrap(), tempfile::NamedTempFile::new().unwrap());
    let texts: Vec<String> = (0..10_000).map(manifest).collect();
    let paths: Vec<_> = (0..texts.len()).map(|it| folder.path().join(format!("{it}.yaml"))).collect();
    paths.iter().zip(&texts).for_each(|(path, text)| std::fs::write(path, text).unwrap());
    let items: String = texts.iter().map(|it| format!("- {}\n", it.replace('\n', "\n  "))).collect();
    std::fs::write(&list, format!("apiVersion: v1\nkind: List\nitems:\n{items}")).unwrap();

    let parsed = time(|| texts.iter().for_each(|it| drop(serde_saphyr::from_str::<serde_json::Value>(it).unwrap())));
    let megabytes = texts.iter().map(String::len).sum::<usize>() / 1_000_000;
    println!("YAML into values       {parsed:>9.2?}   for 10,000 manifests of {megabytes} MB in all, on one thread");
    for (what, path) in [("scan, as files", folder.path()), ("scan, as one List", list.path())] {
        let flags = ["--from", "rke1:1.15:windows=2019", "--to", "rke2:1.22:windows=2022"];
        let (scanned, memory) = process(&[&["scan", path.to_str().unwrap()], &flags[..]].concat());
        let memory = memory.map(|it| format!("; {it:.0} MiB")).unwrap_or_default();
        println!("{what:22} {scanned:>9.2?}   or {:.2} times that{memory}", scanned.div_duration_f64(parsed));
    }
}

/// One run, with a stand-in kubectl that answers each call after `delay` seconds, and has `pods` pods in each cluster.
fn preflight(clusters: usize, pods: usize, delay: f32) -> (Duration, Option<f64>) {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: String| std::fs::write(folder.path().join(name), text).unwrap();
    let pod = |index| {
        let status = json!({ "phase": "Running", "conditions": [{ "type": "Ready", "status": "True" }] });
        let metadata =
            json!({ "name": format!("web-{index}"), "namespace": "shop", "ownerReferences": [{ "controller": true }] });
        json!({ "metadata": metadata, "spec": { "containers": vec![json!({ "name": "web", "image": "web:1" }); 4] }, "status": status })
    };
    write("pods", format!("{:#}", json!({ "items": (0..pods).map(pod).collect::<Vec<_>>() })));
    let answers = r#"case "$*" in */version) echo '{"gitVersion": "v1.30"}';; *'get pods '*) cat "${0%/*}/pods";; *) echo '{"items": []}';; esac"#;
    write("kubectl", format!("#!/bin/sh\nsleep {delay}\n{answers}\n"));
    assert!(Command::new("chmod").arg("+x").arg(folder.path().join("kubectl")).status().unwrap().success());
    let with_context = |(index, part): (usize, &str)| format!("{part}context = 'context-{index}'\n");
    write(
        "estate.toml",
        itertools::join(estate(clusters).split("[[cluster]]").enumerate().map(with_context), "[[cluster]]"),
    );

    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["preflight", "estate.toml", "--as-of", &AS_OF.to_string()]).env(AS_PROGRAM, "").current_dir(&folder);
    command.env("PATH", format!("{}:/usr/bin:/bin", folder.path().display())).env("XDG_STATE_HOME", folder.path());
    let (start, output) = (Instant::now(), command.output().unwrap());
    assert!(String::from_utf8_lossy(&output.stdout).contains("checks passed"));
    (start.elapsed(), peak_memory(&output.stderr))
}

fn preflights() {
    println!("preflight, 100 clusters {:>8.2?}   at 200 ms a call", preflight(100, 100, 0.2).0);
    let [(few, small), (many, large)] = [5_000, 50_000].map(|pods| preflight(1, pods, 0.0));
    let memory = small
        .zip(large)
        .map(|(small, large)| format!("; {small:.0} and {large:.0} MiB, or {:.1} times", large / small));
    let ratio = many.div_duration_f64(few);
    println!(
        "preflight, one cluster {few:>9.2?}   for 5,000 pods; {many:.2?} for 50,000, or {ratio:.1} times{}",
        memory.unwrap_or_default()
    );
}

fn main() -> ExitCode {
    if std::env::var_os(AS_PROGRAM).is_some() {
        let status = ranchpath::main();
        eprintln!("{}", std::fs::read_to_string("/proc/self/status").unwrap_or_default());
        return status;
    }
    println!("catalog load           {:>9.2?}", time(Catalog::embedded));
    let wanted: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let parts = [
        ("plans", plans as fn()),
        ("replanning", app::replanning),
        ("keys", app::keys),
        ("imports", imports),
        ("scans", scans),
        ("preflights", preflights),
    ];
    parts
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name))
        .for_each(|(_, part)| part());
    ExitCode::SUCCESS
}
