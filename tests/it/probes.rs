//! Each probe flags what it should and passes the rest, under the jq that operators run and inside `preflight`.

use std::process::Command;

use toml::{Table, Value};

use crate::support::{data_files, has, text};

/// The lines that a filter prints for an input.
fn printed(filter: &str, input: &Value) -> Vec<String> {
    let mut jq = assert_cmd::Command::new("jq");
    let json = serde_json::to_string(input).unwrap();
    let output = jq.args(["-r", filter]).write_stdin(json.clone()).output().unwrap();
    assert!(output.status.success(), "{filter}: {}", text(&output.stderr));
    let lines = Vec::from_iter(text(&output.stdout).lines().map(String::from));
    assert_eq!(ranchpath::testing::jq(filter, &json).as_ref(), Some(&lines), "preflight differs from jq on {filter}");
    lines
}

#[test]
fn every_probe_has_an_input_that_it_flags_and_one_that_it_passes() {
    if !has(Command::new("jq").arg("--version").output().is_ok(), "jq") {
        return;
    }
    let case_files = std::fs::read_dir("tests/probes").unwrap().map(|it| std::fs::read_to_string(it.unwrap().path()));
    let mut cases: Table = case_files.flat_map(|text| text.unwrap().parse::<Table>().unwrap()).collect();
    let files = data_files().into_iter().map(|(_, text)| text.parse::<Table>().unwrap());
    let gates = files.filter_map(|file| file.get("gates").or(file.get("risks"))?.as_array().cloned()).flatten();
    for (id, probe) in gates.filter_map(|gate| Some((gate["id"].as_str()?.to_owned(), gate.get("probe")?.clone()))) {
        let case = cases.remove(&id).expect(&id);
        let filter = &probe["filter"].as_str().unwrap().replace("{flags}", r#"["kubelet/pod-infra-container-image"]"#);
        assert_eq!(printed(filter, &case["flagged"]), [case["prints"].as_str().unwrap()], "{id}");
        assert_eq!(printed(filter, &case["passed"]), [""; 0], "{id}");
        // A cluster may have none of a kind, or objects with hardly any fields.
        for sparse in ["items = []", "items = [{ metadata.name = 'x' }]"]
            .iter()
            .filter(|_| probe.get("name").or(probe.get("path")).is_none())
        {
            printed(filter, &sparse.parse::<Table>().unwrap().into());
        }
    }
    assert!(cases.is_empty(), "these have no probe: {:?}", Vec::from_iter(cases.keys()));
}
