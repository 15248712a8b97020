//! What was stored or printed in format 1 still holds. Files in `tests/format-1/` may be added, and never changed.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use ranchpath::Estate;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{CATALOG, has, json_of, ranchpath, text};

const FOLDER: &str = "tests/format-1";

/// Each kind of JSON, and the command that printed its fixture. `@` is the folder.
const OUTPUTS: [(&str, &str); 9] = [
    ("plan", "plan @/small.toml --as-of 2026-08-15"),
    ("check", "check @/small.toml @/steps.txt --as-of 2026-08-15"),
    ("import", "import shop=tests/samples/rke1-cluster.yml"),
    ("status", "status @/small.toml --as-of 2026-08-15"),
    ("common", "common eks aks gke --as-of 2020-02-10"),
    ("scan", "scan @/k8s --from rke1:1.15:windows=2019 --to rke2:1.22:windows=2022"),
    ("data", "data --as-of 2026-08-15 --data @/overlay"),
    ("matrix", "matrix scheduling --as-of 2026-08-15"),
    ("matrices", "matrix"),
];

/// Wording, guesses, and what moves with the catalog. Of these, only the type is promised.
const UNSTABLE: &str =
    "window windows text help title details note diff changes holes source sources confidence catalog_date";

fn printed(command: &str) -> Value {
    json_of("", &command.replace('@', FOLDER)).1.0
}

/// Whether all that `old` says, `new` says too.
fn keeps(new: &Value, old: &Value, is_exact: bool) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => old.iter().all(|(key, old)| {
            new.get(key).is_some_and(|new| keeps(new, old, is_exact && !UNSTABLE.split(' ').any(|it| it == key)))
        }),
        (Value::Array(new), Value::Array(old)) if is_exact => {
            let mut rest = new.iter();
            old.iter().all(|old| rest.any(|new| keeps(new, old, true)))
        }
        (Value::Array(new), Value::Array(old)) => old.iter().all(|old| new.iter().any(|new| keeps(new, old, false))),
        (Value::String(_), Value::String(_)) | (Value::Number(_), Value::Number(_)) if !is_exact => true,
        _ => new == old,
    }
}

/// A plan with keys for its ids, which move when the catalog adds a step. `after` gets all that a step waits for.
fn by_keys(mut plan: Value) -> Value {
    let steps = plan["steps"].as_array().unwrap().clone();
    let key = |id: usize| steps[id - 1]["key"].clone();
    let ids = |list: &Value| Vec::<usize>::deserialize(list).unwrap();
    let mut earlier: Vec<BTreeSet<usize>> = Vec::new();
    for (id, step) in (1..).zip(plan["steps"].as_array_mut().unwrap()) {
        assert_eq!(step["id"], id);
        earlier.push(ids(&step["after"]).into_iter().flat_map(|it| &earlier[it - 1] | &[it].into()).collect());
        (step["id"], step["after"]) = (key(id), earlier[id - 1].iter().map(|&it| key(it)).collect());
    }
    for window in plan["schedule"]["windows"].as_array_mut().unwrap() {
        window["steps"] = ids(&window["steps"]).into_iter().map(key).collect();
    }
    for id in plan["findings"].as_array_mut().unwrap().iter_mut().filter_map(|it| it.get_mut("step")) {
        *id = key(id.as_u64().unwrap() as usize);
    }
    plan
}

/// The order of the matrices means nothing to a program.
fn by_names(mut list: Value) -> Value {
    list["matrices"].as_array_mut().unwrap().sort_by_key(|it| it["name"].to_string());
    list
}

#[test]
fn a_changed_number_or_order_is_not_kept() {
    let old = json!({ "after": [1, 2] });
    assert!(keeps(&json!({ "after": [1, 5, 2], "more": 0 }), &old, true));
    assert!(!keeps(&json!({ "after": [1, 3] }), &old, true) && !keeps(&json!({ "after": [2, 1] }), &old, true));
}

#[test]
fn each_output_keeps_what_it_said() {
    for (kind, command) in OUTPUTS {
        let old = serde_json::from_str(&fs::read_to_string(format!("{FOLDER}/{kind}.json")).unwrap()).unwrap();
        let [new, old] = [printed(command), old].map(|it| match kind {
            "plan" => by_keys(it),
            "matrices" => by_names(it),
            _ => it,
        });
        assert!(new["format"] == 1 && keeps(&new, &old, true), "{kind}: {new:#}");
    }
}

#[test]
fn a_stored_estate_opens_whole_and_a_stored_plan_still_holds() {
    let path = format!("{FOLDER}/every-key.toml");
    let written: Value = toml::from_str(&fs::read_to_string(&path).unwrap()).unwrap();
    let mut read = serde_json::to_value(Estate::load(path, &CATALOG).unwrap()).unwrap();
    read["format"] = 1.into();
    assert!(keeps(&read, &written, true) && read["schedule"] == written["schedule"], "{read:#}");
    assert_eq!(printed("check @/plan.json --as-of 2026-08-15")["holds"], true);
}

#[test]
fn the_schemas_name_every_field_of_real_output() {
    if !has(Command::new("check-jsonschema").arg("--version").output().is_ok(), "check-jsonschema") {
        return;
    }
    let more = [
        "plan @/every-key.toml",
        "plan assets/mixed-fleet.toml --goal supported --start 2026-09-01",
        "plan --rancher 2.8.5 --cluster rke2:1.26:hold=1.26 --cluster k3s:unknown --to-rancher 2.11",
        "import tests/samples/clusters-management.yaml tests/samples/nodes-management.yaml",
        "plan tests/estates/bank.toml --days sat",
        "next assets/mixed-fleet.toml",
        "diff @/plan.json assets/mixed-fleet.toml",
        "status assets/mixed-fleet.toml",
        "common rke1 eks",
        "scan tests/samples tests/compose missing.yaml --to 1.30",
        "matrix rke2 --patches --estate assets/mixed-fleet.toml",
    ];
    let documents: Vec<Value> = OUTPUTS.iter().map(|(_, command)| *command).chain(more).map(printed).collect();
    let folder = tempfile::tempdir().unwrap();
    let validate = |kind: &str, files: &[String]| {
        let schema = folder.path().join("schema.json");
        fs::write(&schema, ranchpath(&format!("schema {kind} --strict")).output().unwrap().stdout).unwrap();
        let output = Command::new("check-jsonschema").arg("--schemafile").arg(schema).args(files).output().unwrap();
        output.status.success().then_some(()).ok_or(text(&output.stdout) + &text(&output.stderr))
    };
    let saved = |(number, document): (usize, &Value)| {
        let path = folder.path().join(format!("{number}.json"));
        fs::write(&path, document.to_string()).unwrap();
        path.display().to_string()
    };
    for kind in OUTPUTS.map(|(kind, _)| kind).into_iter().chain(["next", "diff"]) {
        let own = documents.iter().filter(|it| it["kind"] == kind).enumerate().map(saved);
        let released = OUTPUTS.iter().find(|it| it.0 == kind).map(|_| format!("{FOLDER}/{kind}.json"));
        assert_eq!(validate(kind, &own.chain(released).collect::<Vec<_>>()), Ok(()));
    }
    let estates = ["tests/format-1/every-key", "assets/mixed-fleet", "assets/rke1-windows", "assets/no-rancher"];
    assert_eq!(validate("estate", &estates.map(|name| format!("{name}.toml"))), Ok(()));
    assert!(validate("estate", &["rustfmt.toml".into()]).is_err());
}
