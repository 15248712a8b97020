//! The runbook as a document, and its commands as far as they can be judged without a cluster.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use itertools::Itertools;
use pulldown_cmark::Event;
use serde_json::Value;

use crate::document::{Runbook, events};
use crate::overlay::{data, overlay};
use crate::support::{assert_current, has, plan_of, ranchpath, text, undated};

const WINDOWS_EXAMPLE: &str = include_str!("../../assets/rke1-windows.toml");

fn estate(rancher: &str, clusters: &[String]) -> String {
    let tables = (1..)
        .zip(clusters)
        .map(|(number, fields)| format!("[[cluster]]\nname = 'c{number}'\n{}\n", fields.replace("; ", "\n")));
    let rancher =
        if rancher.is_empty() { String::new() } else { format!("[rancher]\n{}\n", rancher.replace("; ", "\n")) };
    rancher + &tables.collect::<String>()
}

fn cluster(distribution: &str, version: &str, more: &str) -> String {
    format!("distribution = '{distribution}'; version = '{version}'; {more}")
}

/// The same clusters again, under other names.
fn twins(clusters: &[String]) -> String {
    estate("", clusters).replace("name = 'c", "name = 'Twin of c")
}

/// Estates and their flags, which between them have every action, upgrade method and gate with commands.
fn tour() -> Vec<(String, &'static str)> {
    let mut every_kind = vec![cluster("harvester", "1.2.2", "")];
    for distribution in ["rke1", "rke2", "k3s", "eks", "aks", "gke"] {
        let windows = if distribution == "rke2" { "windows = 2019" } else { "" };
        let version = if distribution == "k3s" { "v1.27.16+k3s1" } else { "1.27" };
        for method in ["rancher", "rke", "manual", "system-upgrade-controller", "cloud-cli", "terraform", "gitops"] {
            every_kind.extend(["provisioned", "imported"].map(|managed| {
                cluster(distribution, version, &format!("managed = '{managed}'; upgrade_with = '{method}'; node = [{{ name = 'n', version = '1.25' }}]; {windows}"))
            }));
        }
    }
    let addons = "addons = { agones = '1.25', calico = '3.24', cert-manager = '1.5', cilium = '1.12', ingress-nginx = '1.3', \
                  istio = '1.15', keda = '2.8', kubecost = '1.93', kyverno = '1.8', longhorn = '1.2', argo-cd = '2.6' }";
    let old = [
        cluster("rke1", "1.17", "local = true; addons.cert-manager = '1.5'"),
        cluster("rke1", "1.17", "windows = 2019"),
        cluster("k3s", "1.17", "managed = 'imported'"),
    ];
    let leaping = [
        cluster("rke1", "1.22", "windows = '20H2'; addons.longhorn = '1.2'; cloud_provider = 'aws'"),
        cluster("eks", "1.22", "managed = 'imported'"),
    ];
    let alone = [
        cluster("rke2", "v1.22.17+rke2r1", &format!("windows = 2019; upgrade_with = 'gitops'; {addons}")),
        cluster("rke2", "1.34", "windows = 2019"),
        cluster("k3s", "1.34", "datastore = 'external'"),
        cluster("rke1", "1.28", ""),
        cluster("aks", "1.32", "windows = 2019"),
    ];
    let systems = ["rhel 7.9", "centos 7", "rocky 8", "ubuntu 18.04", "sles 15 SP4", "debian 10"];
    let mut components = Vec::from_iter(systems.map(|it| cluster("rke2", "1.28", &format!("node_os = '{it}'"))));
    let charts = "addons = { rancher-monitoring = '103.1.0', rancher-istio = '103.1.0+up1.19.6', rancher-cis-benchmark = '5.1.0', \
                  longhorn = '103.2.1+up1.5.3', traefik = '27.0.2' }";
    components.extend([
        cluster("rke1", "1.26", "managed = 'imported'; node = [{ name = 'n', runtime = 'docker://18.3.1' }]"),
        cluster("rke1", "1.26", &format!("route = 'in-place-newer'; {charts}")),
        cluster("k3s", "1.28", charts),
        cluster("eks", "1.28", "node_os = 'amazon-linux 2'"),
    ]);
    let named = [cluster("k3s", "1.30", "node_os = ['sle-micro 5.4', 'rhel 9']; addons.traefik = '27.0.2'")];
    let mut tour = vec![(estate("", &alone), ""), (estate("", &alone.map(|it| it + "; airgap = true")), "")];
    tour.push((estate("", &[cluster("harvester", "1.0.3", ""), cluster("rke2", "1.36", "")]), "--as-of 2026-12-25"));
    tour.push((
        estate("version = '2.8.5'", &every_kind) + "[schedule]\nwaves = [1, '100%']\n" + &twins(&every_kind),
        "--to-rancher 2.10",
    ));
    for airgap in [false, true] {
        let rancher = |fields| format!("{fields}; airgap = {airgap}");
        tour.extend([
            (estate(&rancher("version = '2.8.5'"), &components), ""),
            (
                estate(&rancher("version = '2.11.3'"), &named),
                "--to-os sle-micro=6.1 --to-os rhel=10 --to-addon traefik=30.0",
            ),
            (estate(&rancher("version = '2.8.5'"), &every_kind), "--to-rancher 2.10 --start 2026-09-01"),
            (estate(&rancher("version = '2.4.18'; edition = 'prime'"), &old), ""),
            (estate(&rancher("version = '2.6.6'"), &leaping), "--route new-rancher-newer"),
            (estate(&rancher("version = '2.6.6'; install = 'docker'"), &leaping), "--route new-rancher"),
            (estate(&rancher("version = '2.12.1'; install = 'docker'; edition = 'prime'"), &[]), ""),
            (estate(&rancher("version = '2.13.1'; edition = 'prime'"), &[]), "--as-of 2026-12-25"),
            (estate(&rancher("version = '2.7'"), &[cluster("rke1", "1.24", "local = true")]), "--goal leave-rke1"),
            (estate(&rancher("version = '2.8.5'"), &[cluster("k3s", "1.22", "hold = '1.23'")]), ""),
            (estate(&rancher("version = '2.5.9'"), &[]), "--to-rancher 2.8"),
            (estate(&rancher("version = '1.6.30'"), &[]), ""),
        ]);
    }
    tour
}

static TOUR: LazyLock<Vec<Runbook>> =
    LazyLock::new(|| tour().iter().map(|(estate, flags)| Runbook::of(estate, flags)).collect());

fn blocks(language: &str) -> BTreeSet<&'static str> {
    TOUR.iter()
        .flat_map(|runbook| &runbook.blocks)
        .filter(|block| block.language == language)
        .map(|block| &*block.code)
        .collect()
}

#[test]
fn the_tour_has_every_action_gate_and_method() {
    let plans: Vec<_> = tour().iter().map(|(estate, flags)| plan_of(estate, &format!("- {flags}"))).collect();
    let all_of =
        |field| BTreeSet::from_iter(plans.iter().flat_map(|it| it.steps()).filter_map(|it| it[field].as_str()));
    assert_eq!(all_of("action").len(), <ranchpath::Action as strum::VariantNames>::VARIANTS.len());
    let gates: toml::Table = include_str!("../../data/gates.toml").parse().unwrap();
    let has_commands = |gate: &&toml::Value| {
        gate.get("quiet").is_none() && ["probe", "template", "mirror"].iter().any(|it| gate.get(it).is_some())
    };
    let ids = gates["gates"].as_array().unwrap().iter().filter(has_commands).map(|gate| gate["id"].as_str().unwrap());
    let covered: String = plans.iter().flat_map(|it| it.steps()).map(|step| step["covers"].to_string()).collect();
    let unlisted =
        ids.filter(|id| plans.iter().all(|plan| plan.risk(id).is_none()) && !covered.contains(&format!("/{id}/")));
    assert_eq!(&BTreeSet::from_iter(unlisted) - &all_of("rule"), BTreeSet::new());
    let all: String = TOUR.iter().map(|runbook| &*runbook.text).collect();
    for command in [
        "patch clusters.provisioning.cattle.io",
        "\"rancherKubernetesEngineConfig\":",
        "\"rke2Config\":{",
        "\"k3sConfig\":{",
        "\"aksConfig\":",
        "\"gkeConfig\":",
        "rke up",
        "get.rke2.io",
        "kind: Plan",
        "aws eks update-cluster-version",
        "az aks upgrade",
        "gcloud container clusters upgrade",
        "kind: Upgrade",
        "rancher2_cluster_v2",
        "`aws_eks_cluster`",
        "server-charts/latest",
        "server-charts/prime",
        "docker run -d",
        "Start-Service rke2",
        "upgrade-to=",
        "for each cluster that passed",
    ] {
        assert!(all.contains(command), "{command}");
    }
}

#[test]
fn every_shell_block_passes_shellcheck() {
    if !has(Command::new("shellcheck").arg("--version").output().is_ok(), "shellcheck") {
        return;
    }
    // Most blocks differ only in their names and versions.
    let shapes: std::collections::BTreeMap<String, &str> =
        blocks("bash").into_iter().map(|it| (it.replace(char::is_numeric, ""), it)).collect();
    let folder = tempfile::tempdir().unwrap();
    let files = (0..).zip(shapes.values()).map(|(number, code): (u32, _)| {
        let file = folder.path().join(number.to_string());
        fs::write(&file, code).map(|()| file).unwrap()
    });
    let files = Vec::from_iter(files);
    let check = |flags: &str| {
        Command::new("shellcheck").args(["--shell", "bash"]).args(flags.split(' ')).args(&files).output().unwrap()
    };
    // These cannot follow a function that is called by its name, and a variable that another block sets.
    let output = check("--exclude SC2317,SC2329,SC2153 --format json");
    let findings: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    assert!(shapes.len() > 100 && !findings.is_empty());
    for finding in findings {
        let code = fs::read_to_string(finding["file"].as_str().unwrap()).unwrap();
        let place = |line: &str, column: &str| {
            let number = |key| finding[key].as_u64().unwrap() as usize - 1;
            code.split_inclusive('\n').take(number(line)).map(str::len).sum::<usize>() + number(column)
        };
        // A variable between single quotes has to be one of jq's, and those are in lower case.
        let quoted = &code[place("line", "column")..place("endLine", "endColumn").min(code.len())];
        let is_of_jq =
            quoted.split('$').skip(1).all(|rest| !rest.trim_start_matches('{').starts_with(char::is_uppercase));
        let is_for_a_child = ["$ID $VERSION_ID", "$GRUB_CMDLINE_LINUX"].iter().any(|it| quoted.contains(it));
        assert!(finding["code"] == 2016 && (is_of_jq || is_for_a_child), "{}: {quoted}\n{code}", finding["message"]);
    }
}

#[test]
fn every_powershell_block_parses() {
    const QUIET: [(&str, &str); 2] = [("POWERSHELL_TELEMETRY_OPTOUT", "1"), ("POWERSHELL_UPDATECHECK", "Off")];
    if !has(Command::new("pwsh").arg("-Version").envs(QUIET).output().is_ok(), "PowerShell") {
        return;
    }
    let (folder, mut all) = (tempfile::tempdir().unwrap(), Vec::from_iter(blocks("powershell")));
    assert!(all.iter().any(|it| it.contains("-ArtifactPath")) && all.iter().any(|it| it.contains("-Version")));
    all.insert(0, "& { if ($true { } }");
    all.iter()
        .enumerate()
        .for_each(|(number, code)| fs::write(folder.path().join(format!("{number}.ps1")), code).unwrap());
    let parse = "Get-ChildItem *.ps1 | ForEach-Object { $errors = $null
        $null = [System.Management.Automation.Language.Parser]::ParseFile($_.FullName, [ref]$null, [ref]$errors)
        if ($errors) { $_.Name } }";
    let mut pwsh = Command::new("pwsh");
    pwsh.args(["-NoProfile", "-Command", parse]).current_dir(&folder).env("HOME", folder.path());
    assert_eq!(text(&pwsh.envs(QUIET).output().unwrap().stdout), "0.ps1\n", "only the first is broken on purpose");
}

#[test]
fn every_yaml_block_and_here_document_parses() {
    let here = blocks("bash")
        .into_iter()
        .flat_map(|code| code.split("<<END\n").skip(1))
        .map(|rest| rest.split_once("\nEND\n").unwrap().0);
    let documents: Vec<&str> = blocks("yaml")
        .into_iter()
        .chain(here)
        .flat_map(|yaml| yaml.split("---\n"))
        .filter(|it| !it.is_empty())
        .collect();
    for yaml in &documents {
        assert!(serde_saphyr::from_str::<Value>(yaml).is_ok_and(|value| value.is_object()), "{yaml}");
    }
    assert!(documents.len() > 20);
}

#[test]
fn every_link_resolves_and_nothing_is_left_unfilled() {
    for runbook in TOUR.iter() {
        for anchor in runbook.links.iter().filter_map(|link| link.strip_prefix('#')) {
            assert_eq!(runbook.anchors.iter().filter(|it| *it == anchor).count(), 1, "#{anchor}");
        }
        assert!(runbook.links.iter().all(|link| link.starts_with('#') || link.starts_with("https://")));
        let prose: String = events(&runbook.text)
            .filter_map(|it| if let Event::Text(text) = it { Some(text.to_string()) } else { None })
            .collect();
        for leftover in ["[source]", "{%", "None", "**", "](#"] {
            assert!(
                !prose.replace("None is", "").contains(leftover),
                "{leftover}: {:?}",
                prose.split(leftover).next().unwrap().rsplit('.').next()
            );
        }
        assert!(!events(&runbook.text).any(|event| matches!(event, Event::Html(_) | Event::InlineHtml(_))));
    }
}

#[test]
fn every_function_and_variable_that_a_block_uses_is_in_the_setup() {
    let defined = |setup: &str| {
        setup.lines().filter_map(|line| Some(line.split_once("() ")?.0.to_owned())).collect::<BTreeSet<_>>()
    };
    let functions: BTreeSet<String> = TOUR.iter().flat_map(|runbook| defined(&runbook.setup())).collect();
    for runbook in TOUR.iter() {
        let (setup, own) = (runbook.setup(), defined(&runbook.setup()));
        for block in
            runbook.followed.iter().filter(|block| block.language == "bash" && block.under.starts_with("step-"))
        {
            let (first_line, given) = (block.code.lines().next().unwrap(), format!("{} {setup}", block.values));
            let needed = first_line.split("${").skip(1).map(|it| it.split(':').next().unwrap());
            assert!(
                needed
                    .into_iter()
                    .all(|name| given.contains(&format!(" {name}=")) || given.contains(&format!("\n{name}="))),
                "{first_line}"
            );
            assert!(
                block.code.split([' ', '\n', '(']).all(|word| own.contains(word) || !functions.contains(word)),
                "{}",
                block.code
            );
            let names = block
                .code
                .split('$')
                .skip(1)
                .filter_map(|rest| rest.split(|it: char| !it.is_alphanumeric() && it != '_').next());
            let is_of_a_step =
                |name: &str| block.values.contains(&format!("{name}=")) || block.code.contains("\none() {");
            let is_ours = |name: &&str| !["VERSION_ID", "GRUB_CMDLINE_LINUX"].contains(name) && !is_of_a_step(name);
            for name in names.filter(|name| name.contains('_') && name.starts_with(char::is_uppercase)).filter(is_ours)
            {
                assert!(
                    first_line.contains(&format!("${{{name}:?}}")) && setup.contains(&format!("export {name}=''")),
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn each_step_has_a_box_a_source_and_a_word_on_rolling_back() {
    let of_runbook = |runbook: &'static Runbook| {
        let headings = runbook.anchors.iter().filter_map(|it| it.strip_prefix("step-"));
        headings.map(|it| runbook.whole_step(it.parse().unwrap()))
    };
    for step in TOUR.iter().flat_map(of_runbook) {
        let has_way_back =
            ["oll back", "olled back", "oll it back", "not taken back"].iter().any(|words| step.contains(words));
        let has_reason = step.contains("- Why: ") && step.contains("([source][") || step.contains("Why: see step [");
        assert!(step.contains("- [ ] ") && has_reason && has_way_back, "{step}");
        assert!(!step.contains("Retire the") || step.contains("destroys"), "{step}");
    }
}

/// What an interactive shell prints after the setup and a block, with a `kubectl` and `helm` that only tell of their arguments.
fn paste(runbook: &Runbook, block: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let stand_in = "kubectl() { printf '<%s>\\n' \"$@\" >>calls; return 1; }; helm() { kubectl \"$@\"; }";
    let input = format!("{}\n{stand_in}\n{block}\necho \"open: $?\"; ls; cat calls\n", runbook.setup());
    let mut shell = assert_cmd::Command::new("bash");
    text(
        &shell
            .args(["--norc", "--noediting", "-i"])
            .env("HISTFILE", "")
            .current_dir(&folder)
            .write_stdin(input)
            .output()
            .unwrap()
            .stdout,
    )
}

#[test]
fn a_block_does_nothing_without_its_variables_and_no_failure_closes_the_shell() {
    let block = |fields| {
        let runbook = Runbook::of(&estate(&format!("version = '2.9.3'; {fields}"), &[]), "--to-rancher 2.10");
        paste(&runbook, runbook.shell("Upgrade Rancher")[0])
    };
    assert_eq!(block("context = 'main'"), "open: 1\n");
    let failed_check = block("context = 'main'; release = 'rancher'");
    assert!(
        failed_check.starts_with("open: 1\ncalls\n<--kube-context>\n<main>\n") && !failed_check.contains("<nodes>"),
        "{failed_check}"
    );
}

const HOSTILE: [&str; 10] = [
    "a|b",
    "`a``b`",
    "it's \"x\"",
    "$(touch made) !!",
    "<img src=x>",
    "[x](http://e.example)",
    "**a** _b_ \\",
    "```",
    "東京 @all",
    "rancher",
];

#[test]
fn a_name_stays_text_in_markdown_mermaid_and_the_shell() {
    let named = |name: &str| {
        let (name, context) = (Value::from(name), Value::from(name));
        let fields = format!("name = {name}\ncontext = {context}\nnode = [{{ name = {name}, version = '1.26' }}]");
        Runbook::of(
            &format!("rancher.version = '2.8.5'\n[[cluster]]\n{fields}\ndistribution = 'rke1'\nversion = '1.27'"),
            "--to-rancher 2.12",
        )
    };
    let shape = |runbook: &Runbook| -> Vec<String> {
        events(&runbook.text)
            .filter(|event| !matches!(event, Event::Text(_) | Event::Code(_)))
            .map(|it| format!("{it:?}"))
            .collect()
    };
    let plain = shape(&named("plain"));
    for name in HOSTILE {
        let runbook = named(name);
        assert_eq!(shape(&runbook), plain, "{name}");
        let table = Runbook::read(
            runbook.text.lines().filter(|line| line.starts_with('|')).take(4).collect::<Vec<_>>().join("\n"),
        );
        assert!(events(&table.text).any(|event| event == Event::Code(name.into())), "{name}");

        let picture = &runbook.blocks.iter().find(|block| block.language == "mermaid").unwrap().code;
        assert!(!picture.contains(name) || name == "rancher", "{picture}");

        let printed = paste(&runbook, runbook.shell("Upgrade the nodes")[0]);
        assert!(printed.starts_with(&format!("open: 1\ncalls\n<--context>\n<{name}>\n")), "{printed}");
    }
}

#[test]
fn a_name_that_cannot_stay_text_is_refused_with_the_cause() {
    for (field, cause) in [("name = \"a\\nb\"", "control character"), ("name = 'a'\nid = '--all'", "for an option")] {
        let output = ranchpath("plan -")
            .write_stdin(format!("[[cluster]]\n{field}\ndistribution = 'k3s'\nversion = '1.30'"))
            .output()
            .unwrap();
        assert!(output.status.code() == Some(2) && text(&output.stderr).contains(cause), "{}", text(&output.stderr));
    }
}

#[test]
fn names_that_differ_only_in_punctuation_get_their_own_variables() {
    let cluster = |name| format!("[[cluster]]\nname = '{name}'\ndistribution = 'k3s'\nversion = '1.35'\n");
    let setup = Runbook::of(&["a-b", "a.b", "東", "西"].map(cluster).concat(), "").setup();
    assert_eq!(setup.lines().filter(|line| line.ends_with("_CONTEXT=''")).collect::<BTreeSet<_>>().len(), 4, "{setup}");
}

#[test]
fn the_windows_examples_runbook_is_current_and_the_same_each_time() {
    let [one, other] = [(); 2].map(|()| Runbook::of(WINDOWS_EXAMPLE, "--start 2026-09-01").text);
    assert_eq!(one, other);
    assert_current("assets/rke1-windows.md", &one);
    assert!(
        TOUR.iter().zip(tour()).take(4).all(|(first, (estate, flags))| first.text == Runbook::of(&estate, flags).text)
    );
}

#[test]
fn the_front_page_and_its_picture_stay_small_with_fifty_clusters() {
    let kinds = ["rke1", "rke2", "k3s", "eks", "aks", "gke"];
    let clusters: Vec<String> = (0..50).map(|it| cluster(kinds[it % 6], &format!("1.{}", 28 + it % 3), "")).collect();
    let runbook = Runbook::of(&estate("version = '2.10.3'", &clusters), "--to-rancher 2.13");
    let front = runbook.text.split_once("## Schedule").unwrap().0;
    let bars = front.lines().filter(|line| line.starts_with("  ") && line.contains(" :")).count();
    assert!(front.lines().count() < 130 && (6..=15).contains(&bars), "{bars} bars in\n{}", undated(front));
}

#[test]
fn one_teams_part_has_its_own_steps_and_names_what_it_waits_for() {
    let part = Runbook::of(WINDOWS_EXAMPLE, "--only SHOP");
    assert!(part.text.lines().filter(|line| line.starts_with("- [ ] ")).all(|line| line.contains("`shop`")));
    assert!(part.own_text(5).contains("step 4 (of Rancher)") && !part.text.contains("### Step 4\n"));
    assert!(
        part.links
            .iter()
            .filter_map(|link| link.strip_prefix('#'))
            .all(|anchor| part.anchors.iter().any(|it| it == anchor))
    );
    assert!(!Runbook::of(WINDOWS_EXAMPLE, "--only rancher").text.contains("SHOP_"));
    ranchpath("plan assets/rke1-windows.toml --only shpo").assert().code(2);
}

/// rancher/rancher#41643.
#[test]
fn an_eks_cluster_that_rancher_created_is_patched_through_rancher() {
    let runbook =
        Runbook::of(&estate("version = '2.14.3'", &[cluster("eks", "1.34", "id = 'c-abc'")]), "--to-kubernetes 1.35");
    let block = runbook.shell("Upgrade EKS")[0];
    assert!(
        block.contains("'c-abc' --type merge")
            && block.contains("\"eksConfig\":{\"kubernetesVersion\"")
            && block.contains("version=1.35")
    );
    assert!(!runbook.text.contains("aws eks update-cluster-version"));
}

/// rancher/rancher#45030.
#[test]
fn the_windows_nodes_of_an_imported_cluster_get_powershell() {
    let with = |managed| {
        let cluster = cluster("rke2", "v1.28.15+rke2r1", &format!("windows = 2019; managed = '{managed}'"));
        let runbook = Runbook::of(&estate("version = '2.9.3'", &[cluster]), "--to-kubernetes 1.29");
        runbook
            .blocks
            .iter()
            .filter(|block| block.language == "powershell" && block.code.contains("-Version 'v1.29.12+rke2r1'"))
            .count()
    };
    assert_eq!([with("imported"), with("provisioned")], [1, 0]);
}

/// rancher/rancher#46484.
#[test]
fn a_closed_network_mirrors_first_fetches_nothing_later_and_lists_it_all() {
    let runbook = Runbook::of(
        &estate("version = '2.11.3'; airgap = true", &[cluster("rke2", "v1.30.14+rke2r4", "windows = 2022")]),
        "--to-kubernetes 1.31",
    );
    assert!(runbook.step("Mirror all") < runbook.step("Upgrade RKE2"));
    let list = runbook.shell("Mirror all")[0];
    assert!(["release-v2.11/data.json", "rke2-images.windows-amd64.txt"].iter().all(|it| list.contains(it)), "{list}");
    assert!(runbook.section("Everything to carry in").contains("`kubectl`"));
    for closed in TOUR.iter().filter(|runbook| runbook.anchors.iter().any(|it| it == "everything-to-carry-in")) {
        let online = closed.followed.iter().filter(|it| it.under.starts_with("step-") && it.code.contains("https://"));
        assert!(online.clone().all(|it| it.code.contains("images=mirror/")));
        let things = online.flat_map(|it| it.code.lines()).filter(|line| line.starts_with("mirror_"));
        assert_eq!(things.duplicates().next(), None);
    }
}

/// Rancher's page on rollbacks.
#[test]
fn a_rollback_across_a_change_of_cluster_api_is_not_left_to_helm() {
    let rollback = |from, to| {
        let runbook = Runbook::of(&estate(&format!("version = '{from}'"), &[]), &format!("--to-rancher {to}"));
        runbook.shell("Upgrade Rancher").concat().contains("roll_back_rancher ")
    };
    assert_eq!([rollback("2.5.17", "2.6"), rollback("2.8.5", "2.9"), rollback("2.13.3", "2.14")], [false, true, false]);
}

#[test]
fn primes_ingress_is_deleted_only_once_rancher_is_backed_up() {
    let prime = estate("version = '2.13.1'; edition = 'prime'", &[]);
    for done in ["", "[plan]\ndone = ['rancher/prepare/prime-ingress']"] {
        let runbook = Runbook::of(&format!("{prime}{done}"), "--to-rancher 2.13");
        let (before, after) = runbook.text.split_once("delete ingress").unwrap();
        assert!(before.contains("\nback_up_rancher \"") && !after.contains("delete ingress"));
        assert_eq!(runbook.text.contains("prime-ingress.yaml"), done.is_empty());
    }
}

/// rancher/rancher#38160.
#[test]
fn each_way_of_taking_rke1_to_1_24_turns_cri_dockerd_on() {
    for (fields, words) in [
        ("upgrade_with = 'rancher'", r#""enableCriDockerd":true"#),
        ("upgrade_with = 'gitops'", "    enableCriDockerd: true"),
        ("upgrade_with = 'terraform'", "enable_cri_dockerd = true"),
        ("managed = 'imported'; upgrade_with = 'gitops'", "\nenable_cri_dockerd: true"),
        ("managed = 'imported'", "set enable_cri_dockerd to true"),
    ] {
        let runbook =
            Runbook::of(&estate("version = '2.7.10'", &[cluster("rke1", "1.23", fields)]), "--to-kubernetes 1.25");
        let has_it = |to| runbook.whole_step(runbook.step(to)).contains(words);
        assert_eq!(["to v1.23", "to v1.24", "to v1.25"].map(has_it), [false, true, true], "{fields}");
    }
}

#[test]
fn what_only_a_person_can_do_has_what_it_needs() {
    let closed = |edition| {
        Runbook::of(
            &estate(&format!("version = '2.13.3'; airgap = true; edition = '{edition}'"), &[]),
            "--to-rancher 2.14",
        )
    };
    let cleanup = closed("community");
    let procedure = cleanup.section("Rolling back Rancher by a cleanup");
    assert!(["Istio", "Gatekeeper", "CIS", "Elemental", "1. Look first"].iter().all(|it| procedure.contains(it)));
    assert!(cleanup.section("Everything to carry in").contains("rancher/rancher-cleanup:latest"));
    assert!(cleanup.setup().contains("restore_rancher() "));
    let scripts =
        |edition| closed(edition).shell("Mirror").iter().filter(|it| it.contains("--source-registry")).count();
    assert_eq!([scripts("prime"), scripts("community")], [2, 0]);

    let by_hand = |version, windows: &str| {
        Runbook::of(&estate("", &[cluster("rke2", version, &format!("airgap = true; {windows}"))]), "").text
    };
    let old = by_hand("v1.20.15+rke2r2", "");
    assert!(
        old.contains("--etcd-s3=false")
            && old.contains("etcd-snapshot --name")
            && old.contains("etcd-snapshot save --name")
    );
    for (release, archive) in [(2019, "1809"), (2022, "ltsc2022")] {
        assert!(
            by_hand("1.34", &format!("windows = {release}")).contains(&format!("rke2-windows-{archive}-amd64-images"))
        );
    }
}

/// No plan reaches these on the built-in catalog.
#[test]
fn commands_are_right_for_what_a_later_catalog_may_allow() {
    let folder = overlay(
        "windows_support = [{ distribution = 'rke2', windows = '2025', status = 'ga', kubernetes = '1.34..', OURS }]
        quirks = [{ id = 'cluster-status-apart', at = '2.11.0', OURS }]",
    );
    let windows = estate("", &[cluster("rke2", "1.34", "airgap = true; windows = 2025")]);
    assert!(Runbook::of(&windows, &data(&folder)).text.contains("rke2-windows-2025-amd64-images"));
    let has_subresource = |rancher| {
        let estate = estate(&format!("version = '{rancher}'"), &[cluster("rke1", "1.30", "local = true")]);
        Runbook::of(&estate, &format!("--goal leave-rke1 {}", data(&folder))).text.contains("--subresource status")
    };
    assert_eq!(["2.10.3", "2.11.3"].map(has_subresource), [false, true]);
}

#[test]
fn a_shared_procedure_does_nothing_without_the_values_of_one_of_its_steps() {
    let runbook =
        Runbook::of(&estate("", &[cluster("k3s", "v1.33.5+k3s1", "context = 'ours'")]), "--to-kubernetes 1.35");
    let mut checks = runbook.followed.iter().filter(|it| it.lead == "Check:" && !it.values.is_empty());
    let block = checks.next().unwrap();
    assert!(paste(&runbook, &format!("{}{}", block.values, block.code)).contains("<--context>\n<ours>\n"));
    let of_another = block.values.replace("PROCEDURES=", "PROCEDURES=99 IGNORED=");
    assert_eq!([paste(&runbook, &block.code), paste(&runbook, &(of_another + &block.code))], ["open: 1\n"; 2]);
}
