//! What the commands print, and where.

use std::fs;
use std::process::{Command, Stdio};

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use crate::support::{AS_OF, plan, plan_of, ranchpath, text, undated};

fn printed(arguments: &str) -> String {
    text(&ranchpath(&format!("{arguments} --as-of {AS_OF}")).assert().success().get_output().stdout)
}

#[test]
fn the_json_has_the_documented_names() {
    let plan = plan("assets/rke1-windows.toml").0;
    for (key, value) in [
        ("format", json!(1)),
        ("kind", json!("plan")),
        ("as_of", json!(AS_OF)),
        ("goal", json!("leave-rke1")),
        ("route", json!("in-place")),
    ] {
        assert_eq!(plan[key], value);
    }
    assert_eq!(
        plan["start"]["rancher"],
        json!({ "version": "2.5.9", "edition": "community", "install": "helm", "airgap": false })
    );
    let overlap = json!({ "cluster": "shop", "minor": "1.22", "rke1": "v1.22.10-rancher1-1", "rke2": "v1.22.10+rke2r2", "alternatives": [] });
    assert_eq!(plan["overlaps"], json!([overlap]));
    let step = plan["steps"].as_array().unwrap().iter().find(|step| step["key"] == "shop/provision-cluster").unwrap();
    assert_eq!(
        [&step["action"], &step["cluster"], &step["from"], &step["to"]],
        ["provision-cluster", "shop", "v1.22.10-rancher1-1", "v1.22.10+rke2r2"]
    );
    assert_eq!([&step["after"], &step["breaks"]], [&json!([step["id"].as_u64().unwrap() - 1]), &json!([])]);
    assert_eq!(step["reasons"][0]["rule"], "rke1-overlap");
}

#[test]
fn flags_override_the_files_goal() {
    assert_eq!(plan("assets/rke1-windows.toml --to-rancher 2.5").path(), ["2.5.17"]);
    assert_eq!(plan("assets/mixed-fleet.toml --within 5").0["within"], 5);
}

#[test]
fn every_example_has_a_plan() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/assets")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if name.ends_with(".toml") {
            assert!(!plan(&format!("assets/{name}")).steps().is_empty(), "{name}");
        }
    }
}

#[test]
fn the_layout_of_text() {
    insta::assert_snapshot!("plan_text", undated(&printed("plan assets/rke1-windows.toml")));
}

#[test]
fn the_markdown_has_a_box_for_each_step_and_a_link_for_each_reason() {
    let markdown = printed("plan assets/mixed-fleet.toml --format markdown");
    let count = |test: fn(&Event) -> bool| Parser::new_ext(&markdown, Options::all()).filter(test).count();
    let plan = plan("assets/mixed-fleet.toml");
    assert_eq!(count(|event| *event == Event::TaskListMarker(false)), plan.steps().len());
    let reasons: usize = plan.steps().iter().map(|step| step["reasons"].as_array().unwrap().len()).sum();
    assert!(count(|event| matches!(event, Event::Start(Tag::Link { .. }))) >= reasons);
}

#[test]
fn an_output_file_takes_the_format_of_its_extension_and_never_replaces_the_estate() {
    let folder = tempfile::tempdir().unwrap();
    let estate = include_str!("../../assets/no-rancher.toml");
    fs::write(folder.path().join("estate.toml"), estate).unwrap();
    let run = |output: &str| ranchpath(&format!("plan estate.toml -o {output}")).current_dir(&folder).assert();
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();

    run("plan.md").success().stdout("");
    run("plan.JSON").success();
    run("./estate.toml").code(2);
    run("no/such/folder.md").code(3);

    assert!(read("plan.md").starts_with("# Upgrade plan") && read("plan.JSON").starts_with('{'));
    assert_eq!(read("estate.toml"), estate);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    for arguments in [&["plan", "--rancher", "2.5.9"][..], &["matrix", "rke2"], &["--help"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = Command::new(env!("CARGO_BIN_EXE_ranchpath"))
            .args(arguments)
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!((output.status.code(), text(&output.stderr)), (Some(0), String::new()));
    }
}

fn matrix(arguments: &str) -> Value {
    serde_json::from_str(&printed(&format!("matrix {arguments} --format json"))).unwrap()
}

/// The cell of a row, or of one of its patches, under a column.
fn cell(matrix: &Value, row: &str, column: &str) -> Value {
    let column = matrix["columns"].as_array().unwrap().iter().position(|it| it == column).unwrap();
    let mut rows = matrix["rows"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|row| [row].into_iter().chain(row["patches"].as_array().unwrap()));
    rows.find(|it| it["label"] == row).unwrap()["cells"][column].clone()
}

#[test]
fn cells_say_what_their_sources_say() {
    for (name, row, column, status) in [
        ("rke2", "2.14", "1.35", "supported"),
        ("rke2", "2.14", "1.33", "ended"),
        ("rke2", "2.14", "1.36", "unsupported"),
        ("rke2", "2.6.4", "1.21", "preview"),
        ("rke2-local", "2.5.9", "1.19", "unknown"),
        ("rke1", "2.12", "1.32", "unsupported"),
        ("overlap-windows", "2.6.5", "1.22", "overlap"),
        ("overlap-windows", "2.6.4", "1.22", "rke1-only"),
        ("overlap-windows", "2.6.14", "1.23", "rke2-only"),
        ("overlap-linux", "2.6.14", "1.23", "overlap"),
        ("windows", "20H2", "Time left", "ended"),
        ("windows-images", "2025", "2022", "supported"),
        ("windows-images", "2019", "2022", "unsupported"),
        ("clouds", "1.33", "EKS", "extended"),
        ("clouds", "1.29", "EKS", "ended"),
    ] {
        assert_eq!(cell(&matrix(&format!("{name} --patches")), row, column)["status"], status, "{name} {row} {column}");
    }
}

#[test]
fn the_users_clusters_are_marked() {
    let matrix = matrix("rke1 --estate assets/rke1-windows.toml");
    assert_eq!(
        [&cell(&matrix, "2.5", "1.19")["clusters"], &cell(&matrix, "2.6", "1.19")["clusters"]],
        [&json!(["shop"]), &json!([])]
    );
}

#[test]
fn every_listed_matrix_prints_as_a_markdown_table_of_its_own_size() {
    for name in printed("matrix").lines().map(|line| line.split(' ').next().unwrap()) {
        let markdown = printed(&format!("matrix {name} --format markdown"));
        let rows =
            Parser::new_ext(&markdown, Options::all()).filter(|event| *event == Event::Start(Tag::TableRow)).count();
        assert!(rows > 0 && rows == matrix(name)["rows"].as_array().unwrap().len(), "{name}");
    }
}

#[test]
fn the_readmes_plan_is_what_its_command_prints() {
    let (_, example) = include_str!("../../README.md").split_once("$ ranchpath ").unwrap();
    let mut lines = example.lines().take_while(|line| *line != "```");
    let output = text(&ranchpath(lines.next().unwrap()).assert().success().get_output().stdout);
    let mut printed = output.lines();
    for shown in lines.filter(|line| *line != "…") {
        assert!(printed.any(|line| line == shown), "{shown}");
    }
}

#[test]
fn the_manuals_estate_has_a_plan() {
    let example = include_str!("../../docs/estate.md").split("```").nth(1).unwrap().strip_prefix("toml").unwrap();
    let plan = plan_of(example, "-");
    assert_eq!((plan.verdict(), plan.overlap(0)[1]), ("supported", "v1.22.10+rke2r2"));
}

#[test]
fn the_completions_know_the_words_and_the_man_page_has_the_examples() {
    let printed = |arguments| text(&ranchpath(arguments).assert().success().get_output().stdout);
    let completions = printed("completions bash");
    assert!(["leave-rke1", "new-rancher-newer", "overlap-windows", "sarif"].iter().all(|it| completions.contains(it)));
    assert!(printed("man plan").contains(".SH EXAMPLES\n.nf\n  ranchpath plan estate.toml \\-o"));
}
