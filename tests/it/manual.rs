//! The manual's commands run, its links lead somewhere, and its generated page is current.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{assert_current, ranchpath, text};

const OPENING: &str = "\
# Rules and gates

This page is generated from `data/rules.toml` and `data/gates.toml`, as `ranchpath matrix rules` is. Every reason and
finding names one of these ids, and they are stable.

A rule is `hard` (software refuses, or something breaks), `policy` (unsupported, but nothing stops it) or `advice`.
`your own` rests on the estate or the goal, and has no source.
";

#[test]
fn the_manual_lists_every_rule_and_gate() {
    let matrix: Value =
        serde_json::from_slice(&ranchpath("matrix rules --format json").output().unwrap().stdout).unwrap();
    let (mut rules, mut gates) = (String::new(), String::new());
    for row in matrix["rows"].as_array().unwrap() {
        let [id, kind, when, says] =
            [&row["label"], &row["cells"][0]["text"], &row["cells"][1]["text"], &row["cells"][0]["details"][0]]
                .map(|value| value.as_str().unwrap().replace('_', r"\_"));
        let fact = &row["cells"][0]["facts"][0];
        let source = fact["confidence"]
            .as_str()
            .zip(fact["source"].as_str())
            .map(|(confidence, url)| format!("[{confidence}]({url})"));
        let source = source.unwrap_or_default();
        match &*when {
            "always" => rules += &format!("| `{id}` | {kind} | {says} | {source} |\n"),
            _ => gates += &format!("| `{id}` | {kind} | {when} | {says} | {source} |\n"),
        }
    }
    let page = format!(
        "{OPENING}\n## Rules\n\n| Id | Kind | What it says | Source |\n| --- | --- | --- | --- |\n{rules}\n\
         ## Gates\n\n| Id | Kind | When | What it says | Source |\n| --- | --- | --- | --- | --- |\n{gates}"
    );
    assert_current("docs/rules.md", &page);
}

#[test]
fn the_manual_lists_every_key_of_the_app() {
    let opening = "# The app's keys\n\nThis page is generated from the app's own bindings, which `?` shows too.";
    assert_current("docs/keys.md", &format!("{opening}\n\n{}", ranchpath::testing::keys()));
}

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let paths = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path()).chain(["README.md".into()]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for (path, page) in pages() {
        let links = page.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let is_it = |heading: &str| {
                heading.to_lowercase().replace(' ', "-").replace(|it: char| !it.is_alphanumeric() && it != '-', "")
                    == anchor
            };
            let has_anchor = || {
                fs::read_to_string(&target).unwrap().lines().filter_map(|it| it.split_once("# ")).any(|it| is_it(it.1))
            };
            assert!(target.exists() && (anchor.is_empty() || has_anchor()), "{}: {link}", path.display());
        }
    }
}

/// The files and programs that the manual's commands take for granted.
const SETTING: &str = r#"
set -e
ranchpath example > estate.toml
printf 'rancher 2.5.17\n' > steps.txt
printf 'name,version\nedge,v1.30.1+k3s1\n' > clusters.csv
printf 'entries: {rancher: [{version: 2.14.3}]}' > index.yaml
mkdir bin products release-v2.14
printf '{"result": {"name": "kubernetes", "releases": [{"name": "1.30"}]}}' > products/kubernetes.json
printf '{"k3s": {"releases": [{"minChannelServerVersion": "v2.14.0"}]}}' > release-v2.14/data.json
cp "$TESTS/samples/nodes-rke1-windows-wide.txt" nodes.txt
cp "$TESTS/samples/helm-list.txt" helm.txt
cp -r "$TESTS/format-1/k8s" .
ranchpath plan estate.toml -o plan.json
printf '#!/bin/sh\ncase "$*" in *wide) cat nodes.txt;; *) exit 1;; esac' > bin/kubectl
printf '#!/bin/sh\ncat k8s/*' > bin/helm
chmod +x bin/*
"#;

#[cfg(unix)]
#[test]
fn every_command_in_the_manual_and_the_help_runs() {
    let help = |command: &str| text(&ranchpath(&format!("{command} --help")).output().unwrap().stdout);
    let commands = "plan,next,diff,check,preflight,import,supports,matrix,scan,status,common,data,data update,example,schema,completions,man,";
    let examples = commands
        .split(',')
        .map(|it| help(it).split_once("Examples:").expect(it).1.replace("\n  ranchpath", "\nranchpath"));
    let blocks = pages().flat_map(|(_, page)| {
        page.split("```sh\n").skip(1).map(|it| it.split("```").next().unwrap().to_owned()).collect::<Vec<_>>()
    });
    let shown: String = blocks.chain(examples).collect();
    let mut lines: Vec<&str> =
        shown.lines().filter(|it| it.starts_with("ranchpath ") || it.contains("| ranchpath")).collect();
    lines.sort_by_key(|line| !line.contains("> example.toml"));
    assert!(lines.len() > 50);

    let (folder, program) =
        (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_BIN_EXE_ranchpath")).parent().unwrap());
    // Nothing listens there once it is dropped, so no command gets past the proxy.
    let nobody = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let run = |line: &str| {
        let mut shell = std::process::Command::new("bash");
        shell.args(["-c", line]).current_dir(&folder).env_clear().env("HOME", folder.path());
        shell
            .env("PATH", format!("bin:{}:/usr/bin:/bin", program.display()))
            .env("HTTPS_PROXY", format!("http://{nobody}"));
        shell.env("TESTS", concat!(env!("CARGO_MANIFEST_DIR"), "/tests")).output().unwrap()
    };
    assert!(run(SETTING).status.success());
    for line in lines {
        let output = run(line);
        let needs_network = line.contains("--live")
            || line.contains("preflight")
            || line.contains("update") && (line.contains("https:") || !line.contains("--helm"));
        let expected = if needs_network { 3..=3 } else { 0..=1 };
        assert!(output.status.code().is_some_and(|it| expected.contains(&it)), "{line}: {}", text(&output.stderr));
    }
}
