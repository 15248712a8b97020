//! The parts of the manual that are generated.

use serde_json::Value;

use crate::support::{assert_current, ranchpath};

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
