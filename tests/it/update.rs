//! `ranchpath data update`, against a server of the test's own. Every document here is invented.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Output;
use std::sync::LazyLock;

use ranchpath::Catalog;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::overlay::data;
use crate::support::{data_files, json_of, plan, ranchpath, text};

const TODAY: &str = "2030-01-10";

/// As `helm repo index` writes it.
const INDEX: &str = r#"apiVersion: v1
entries:
  rancher:
  - {version: 2.17.0, created: "2030-01-03T10:00:00.5Z", kubeVersion: "< 1.40.0-0"}
  - {version: 2.15.9-rc1, created: "2030-01-02T10:00:00Z"}
  - {version: 2.15.8, created: "2030-01-02T10:00:00Z", kubeVersion: ">= 1.21.0-0 < 1.37.0-0", digest: 194137999e878294}
  - {version: 2.14.3, created: "2030-01-01T10:00:00Z", kubeVersion: "< 1.36.0-0"}
generated: "2030-01-09T00:00:00Z"
"#;

/// With an anchor that is defined twice, a merge key, a release candidate, and entries out of order.
const CHANNELS: &str = "releases:
  - version: v1.36.40+rke2r1
    <<: &bounds {minChannelServerVersion: v2.15.3-alpha1, maxChannelServerVersion: v2.15.99}
    serverArgs: &args {a: 1}
  - {version: v1.36.41-rc1+rke2r1, <<: *bounds, serverArgs: &args {a: 2}}
  - {version: v1.35.40+rke2r1, <<: *bounds}
  - {version: v1.36.1+rke2r1, minChannelServerVersion: v2.16.0, maxChannelServerVersion: v2.16.99}
";

fn product(name: &str) -> Value {
    let cycle = |name, released, eol| json!({ "name": name, "releaseDate": released, "isEol": false, "eolFrom": eol, "latest": null, "custom": null });
    let releases = match name {
        "rancher" => vec![cycle("2.15", "2026-08-30", "2031-02-28"), cycle("2.14", "2026-04-30", "2027-10-30")],
        "kubernetes" => vec![cycle("1.39", "2029-04-01", "2030-06-28"), cycle("1.34", "2025-08-27", "2026-11-11")],
        "amazon-eks" => vec![cycle("1.39", "2029-06-01", "2030-08-01")],
        "keda" => vec![
            json!({ "name": "2.40", "releaseDate": "2029-01-01", "custom": { "supportedKubernetesVersions": "1.37.3 - 1.39" } }),
        ],
        _ => vec![cycle("0.1", "2031-01-01", "2032-01-01")],
    };
    json!({ "generated_at": "2030-01-08T00:00:00+00:00", "result": { "name": name, "releases": releases } })
}

/// The first part of a path says how to answer.
fn answer(path: &str, stream: &mut impl Write) -> std::io::Result<()> {
    let (manner, rest) = path[1..].split_once('/').unwrap();
    let releases = |version| json!({ "releases": [{ "version": version, "minChannelServerVersion": "v2.15.0", "serverArgs": {} }] });
    let body = match (manner, rest) {
        ("html", _) => "<!DOCTYPE html><p>Sign in".into(),
        ("empty", "index.yaml") => "apiVersion: v1\nentries: {}".into(),
        ("empty", _) => {
            json!({ "result": { "name": "rancher", "releases": [] }, "rke2": { "releases": [] } }).to_string()
        }
        (_, "index.yaml") => INDEX.into(),
        (_, "release-v2.15/data.json") => {
            json!({ "rke2": releases("v1.36.40+rke2r1"), "k3s": releases("v1.36.40+k3s1") }).to_string()
        }
        _ if rest.ends_with("data.json") => json!({ "k3s": releases("v1.36.40+k3s1") }).to_string(),
        _ => product(rest).to_string(),
    };
    match manner {
        "404" | "500" => write!(stream, "HTTP/1.1 {manner} No\r\nContent-Length: 0\r\n\r\n"),
        "moved" => write!(
            stream,
            "HTTP/1.1 302 Found\r\nConnection: close\r\nLocation: /good/{rest}\r\nContent-Length: 0\r\n\r\n"
        ),
        "stall" => loop {
            std::thread::park();
        },
        "cut" => write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len() + 9),
        "huge" => write!(stream, "HTTP/1.0 200 OK\r\n\r\n")
            .and_then(|()| (0..).try_for_each(|_: u32| stream.write_all(&[b' '; 1 << 16]))),
        _ => write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len()),
    }
}

static SERVER: LazyLock<String> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://user:secret@{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            std::thread::spawn(move || {
                let head: Vec<String> =
                    BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
                answer(head[0].split(' ').nth(1).unwrap(), &mut stream)
            });
        }
    });
    address
});

fn run(flags: &str) -> Output {
    let output = ranchpath(&format!("data update --as-of {TODAY} --verbose {flags}"))
        .env("NO_PROXY", "127.0.0.1")
        .output()
        .unwrap();
    assert!(!text(&output.stderr).contains("secret"));
    output
}

/// What it prints.
#[track_caller]
fn update(flags: &str) -> String {
    let output = run(flags);
    assert!(output.status.success(), "{}", text(&output.stderr));
    text(&output.stdout)
}

fn mirror([helm, endoflife, kdm]: [&str; 3]) -> String {
    format!("--helm {0}/{helm} --endoflife {0}/{endoflife} --kdm {0}/{kdm}", *SERVER)
}

fn stored(folder: &TempDir) -> String {
    fs::read_to_string(folder.path().join("updates.toml")).unwrap()
}

#[test]
fn what_is_new_is_shown_merged_and_planned_with() {
    let folder = tempfile::tempdir().unwrap();
    let flags = format!("{} {}", mirror(["moved", "good", "good"]), data(&folder));
    let shown = update(&format!("{flags} --dry-run"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    assert_eq!(update(&flags), shown);
    for line in [
        "new      rancher_releases: 2.15.8",
        "new      cloud_minors: eks 1.39",
        "new      addon_lines: keda 2.40",
        "changed  rancher_lines, 2.14: eol 2027-10-10 → 2027-10-30",
        "kept     kubernetes, 1.34: eol stays 2026-10-27, and endoflife.date has 2026-11-11",
        "The catalog now dates from 2030-01-08",
    ] {
        assert!(shown.contains(line), "{line} in\n{shown}");
    }
    assert!(
        !shown.contains("2.15.9")
            && !shown.contains("2.14.3")
            && stored(&folder).contains(r#"kubernetes = "1.37..1.39""#)
    );

    let latest = plan(&format!("--rancher 2.15.2 --cluster rke2:v1.36.2+rke2r1 --as-of {TODAY} {}", data(&folder)));
    assert_eq!((latest.verdict(), latest.path()), ("supported", vec!["2.15.8", "v1.36.40+rke2r1"]));
    assert!(latest.findings("stale-catalog").is_empty() && latest.findings("overlay").len() == 1);
    let before = stored(&folder);
    assert!(update(&flags).contains("0 new, 0 changed") && stored(&folder) == before);
}

#[test]
fn the_last_good_data_survives_every_failure() {
    let folder = tempfile::tempdir().unwrap();
    update(&format!("--endoflife {}/good/rancher {}", *SERVER, data(&folder)));
    let good = stored(&folder);
    for (manner, cause) in [
        ("404", "status 404"),
        ("500", "status 500"),
        ("stall", "no answer within 2 s"),
        ("cut", "cannot be read"),
        ("html", "a web page"),
        ("empty", "lists no release"),
        ("huge", "larger than the limit of 64 MiB"),
    ] {
        let limit = if manner == "stall" { "--timeout 2" } else { "" };
        // Each source fails alone, and the last after the first has had something new.
        for sources in [
            format!("--helm {}/{manner}", *SERVER),
            format!("--endoflife {}/{manner}", *SERVER),
            format!("--helm {0}/good --kdm {0}/{manner}", *SERVER),
        ] {
            let output = run(&format!("{sources} {limit} {}", data(&folder)));
            assert!(
                output.status.code() == Some(3) && text(&output.stderr).contains(cause),
                "{sources}: {}",
                text(&output.stderr)
            );
            assert_eq!(stored(&folder), good);
        }
    }
}

#[test]
fn a_proxy_is_used_if_one_is_set() {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", proxy.local_addr().unwrap());
    let asked = std::thread::spawn(move || BufReader::new(proxy.accept().unwrap().0).lines().next().unwrap().unwrap());
    let folder = tempfile::tempdir().unwrap();
    let mut command = ranchpath(&format!("data update --helm https://mirror.invalid {}", data(&folder)));
    command.env_clear().env("HTTPS_PROXY", address).assert().code(3);
    assert!(asked.join().unwrap().starts_with("CONNECT mirror.invalid:443"));
}

#[test]
fn a_branch_is_judged_by_its_own_line_and_a_development_one_gives_no_target() {
    let read = |branch: &str| {
        let (sources, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        fs::create_dir(sources.path().join(branch)).unwrap();
        fs::write(sources.path().join(branch).join("channels-rke2.yaml"), CHANNELS).unwrap();
        update(&format!("--kdm {} {}", sources.path().display(), data(&folder)));
        stored(&folder)
    };
    let released = read("release-v2.15");
    assert!(released.contains(r#"{ version = "v1.36.40+rke2r1", rancher = "2.15.3..2.15", source"#), "{released}");
    assert!(released.contains(r#""v1.35.40+rke2r1", rancher = "2.15.3..2.15", imported_only = true"#));
    assert!(!released.contains("rc1") && !released.contains("v1.36.1+"));
    assert_eq!(read("copy").matches("primary").count(), 0);
    assert_eq!(read("dev-v2.15").matches(r#"status = "planned""#).count(), 2);
}

/// Rancher's metadata for 2.5 ends all of RKE1 1.16 at 2.5.7. A release's own bounds have no end.
#[test]
fn a_release_without_an_end_of_its_own_keeps_that_of_its_minor() {
    for (release, own) in
        [("v1.16.15-rancher1-4", json!({ "minRancherVersion": "2.4.4-rc0" })), ("v1.16.1-rancher1-1", json!({}))]
    {
        let (sources, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let branch = sources.path().join("release-v2.5");
        let bounds = json!({ "v1.16": { "maxRancherVersion": "2.5.7" }, release: own });
        let k3s = json!({ "releases": [{ "version": "v1.20.15+k3s1", "minChannelServerVersion": "v2.5.6", "maxChannelServerVersion": "v2.5.99" }] });
        let metadata = json!({ "k3s": k3s, "K8sVersionRKESystemImages": { release: {} }, "K8sVersionInfo": bounds });
        fs::create_dir(&branch).unwrap();
        fs::write(branch.join("data.json"), metadata.to_string()).unwrap();
        let shown = update(&format!("--kdm {} {}", branch.display(), data(&folder)));
        assert!(shown.contains("0 new, 0 changed"), "{shown}");
    }
}

#[test]
fn an_update_yields_to_a_later_built_in_catalog() {
    let folder = tempfile::tempdir().unwrap();
    let row = "{ line = '2.14', eol = '2029-01-01', source = ['endoflife'], confidence = 'secondary' }";
    let gap = "{ version = '2.14.3', avoid = 'it is kept', source = ['endoflife'], confidence = 'secondary' }";
    fs::write(
        folder.path().join("updates.toml"),
        format!("format = 1\nrefreshed = '2020-01-01'\nrancher_lines = [{row}]\nrancher_releases = [{gap}]"),
    )
    .unwrap();
    let until = || {
        json_of("rancher.version = '2.14.3'", &format!("status - {}", data(&folder))).1.0["items"][0]["until"].clone()
    };
    assert_eq!(until(), "2027-10-10");
    update(&format!("--endoflife {}/good/keda {}", *SERVER, data(&folder)));
    assert_eq!(until(), "2027-10-10");
    assert!(stored(&folder).contains("it is kept"));
}

#[test]
fn a_partial_update_does_not_date_the_catalog() {
    for sources in [["good", "good/keda", "good"], ["good", "good", "good/release-v2.14/data.json"]] {
        let folder = tempfile::tempdir().unwrap();
        assert!(!update(&format!("{} {}", mirror(sources), data(&folder))).contains("now dates from"));
    }
}

#[test]
fn a_new_index_of_old_releases_does_not_date_them() {
    for (newest, known_to) in [("2.9.3", None), ("2.14.3", None), ("2.15.8", Some("2030-01-09"))] {
        let (index, folder) = (tempfile::NamedTempFile::new().unwrap(), tempfile::tempdir().unwrap());
        fs::write(&index, format!("entries: {{rancher: [{{version: {newest}}}]}}\ngenerated: '2030-01-09T00:00:00Z'"))
            .unwrap();
        update(&format!("--helm {} {}", index.path().display(), data(&folder)));
        let found = plan(&format!("--rancher 2.15.3 --as-of {TODAY} {}", data(&folder)));
        assert_eq!(found.0["catalog_date"].as_str().filter(|day| day.starts_with("2030")), known_to, "{newest}");
    }
}

#[test]
fn a_release_in_the_communitys_index_is_not_for_prime_only() {
    let (index, folder) = (tempfile::NamedTempFile::new().unwrap(), tempfile::tempdir().unwrap());
    fs::write(&index, INDEX.replace("2.14.3", "2.15.4")).unwrap();
    let shown = update(&format!("--helm {} {}", index.path().display(), data(&folder)));
    assert!(
        shown.contains("2.15.4: editions prime-only → (none)") && !stored(&folder).contains("prime-only"),
        "{shown}"
    );
}

#[test]
fn a_maintainer_gets_the_same_rows_in_the_catalogs_own_files() {
    let folder = tempfile::tempdir().unwrap();
    data_files().iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    update(&format!("{} --maintain {}", mirror(["good"; 3]), folder.path().display()));
    assert!(
        update(&format!("{} --maintain {}", mirror(["good"; 3]), folder.path().display())).contains("0 new, 0 changed")
    );
    let files: Vec<_> = data_files()
        .into_iter()
        .map(|(name, _)| (name, fs::read_to_string(folder.path().join(name)).unwrap()))
        .collect();
    let catalog = Catalog::from_files(files.iter().map(|(name, text)| (*name, text.as_str()))).unwrap();
    assert_eq!((catalog.problems(), catalog.date().to_string()), (Vec::new(), "2030-01-08".into()));
    let (before, after) =
        (include_str!("../../data/k3s.toml"), fs::read_to_string(folder.path().join("k3s.toml")).unwrap());
    let added: Vec<&str> = after.lines().filter(|line| !before.contains(line)).collect();
    assert!(added.len() == 1 && added[0].starts_with(r#"  { version = "v1.36.40+k3s1""#), "{added:?}");
}

#[test]
fn the_index_of_ranchers_charts_fills_a_hole_and_endoflife_moves_a_systems_date() {
    let (folder, sources) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let entry = |version, kubernetes| {
        let ranges = json!({ "catalog.cattle.io/kube-version": kubernetes, "catalog.cattle.io/rancher-version": ">= 2.10.0-0 < 2.11.0-0" });
        json!({ "version": version, "annotations": ranges })
    };
    let entries = [
        entry("105.0.1+up2.8.4", ">=1.18.0-0 < 1.32.0-0"),
        entry("105.0.0+up2.8.3", ">= 1.18.0-0 < 1.30.0-0"),
        entry("105.1.0-rc.1+up2.9.0", "< 1.40.0-0"),
    ];
    let ubuntu = json!({ "name": "ubuntu", "releases": [{ "name": "24.04", "releaseDate": "2024-04-25", "eolFrom": "2031-01-31" }, { "name": "25.10", "releaseDate": "2025-10-09" }] });
    let [index, dates] = ["index.yaml", "ubuntu.json"].map(|name| sources.path().join(name));
    fs::write(&index, json!({ "entries": { "neuvector": entries, "other": [] } }).to_string()).unwrap();
    fs::write(&dates, json!({ "generated_at": "2030-01-08T00:00:00+00:00", "result": ubuntu }).to_string()).unwrap();
    let shown = update(&format!("--charts {} --endoflife {} {}", index.display(), dates.display(), data(&folder)));
    assert!(shown.contains("eol 2029-05-31 → 2031-01-31") && !shown.contains("25.10"), "{shown}");

    let plan = |flags| {
        plan(&format!(
            "--rancher 2.10.3 --cluster rke2:v1.29.15+rke2r1:addons=neuvector=105.0.0 --to-kubernetes 1.31 {flags}"
        ))
    };
    assert_eq!(
        (plan(data(&folder)).targets("upgrade-addon"), plan(String::new()).targets("upgrade-addon")),
        (vec!["105"], vec![])
    );
    assert!(stored(&folder).contains(r#"kubernetes = "1.18..1.31""#));
}
