//! Quick answers: `supports`, and the commands that take their input from words alone.

use serde_json::Value;

use crate::support::{AS_OF, ranchpath, text};
use crate::user::User;

fn run(arguments: &str) -> (Option<i32>, String) {
    let output = ranchpath(&format!("{arguments} --as-of {AS_OF}")).output().unwrap();
    (output.status.code(), text(&output.stdout) + &text(&output.stderr))
}

fn json(arguments: &str) -> (Option<i32>, Value) {
    let (status, printed) = run(&format!("{arguments} --format json"));
    (status, serde_json::from_str(&printed).unwrap_or_else(|_| panic!("{arguments}: {printed}")))
}

fn things(question: &str, product: &str) -> Vec<String> {
    let (_, result) = json(&format!("supports {question}"));
    let all = result["matches"].as_array().unwrap().iter();
    all.filter_map(|it| Some(it["thing"].as_str()?.strip_prefix(product)?.to_owned())).collect()
}

#[test]
fn several_things_get_yes_no_or_unknown_with_a_source() {
    for (question, answer) in [
        ("rancher:2.9 rke2:1.30", "yes"),
        ("rancher:2.9 rke2:1.31", "no"),
        ("rancher:2.8 rke2:1.28", "yes"),
        ("rancher:2.8.0 rke2:1.28", "no"),
        ("rancher:2.12 rke1:1.31", "no"),
        ("rancher:2.99 rke2:1.30", "unknown"),
        ("rancher:2.9 rke2:1.30 k3s:1.25", "no"),
        ("rke2:1.30 windows:2022", "yes"),
        ("rke1:1.25 windows:2019", "no"),
        ("rancher:2.5 windows:2022", "no"),
        ("aks:1.15 windows:2022", "unknown"),
        ("aks:1.34 windows:2022", "yes"),
        ("longhorn:1.6 k3s:1.28", "yes"),
        ("longhorn:1.6 rke2:1.20", "no"),
        ("longhorn:9.9 rke2:1.30", "unknown"),
        ("docker:24.0 rke1:1.28", "yes"),
        ("docker:24.0 eks:1.33", "unknown"),
        ("ubuntu:20.04 rke2:1.35", "no"),
        ("rancher:2.9 rancher-monitoring:104", "yes"),
        ("rancher:2.9 rancher-monitoring:107", "no"),
        ("rke2:1.30 eks:1.30", "unknown"),
    ] {
        let (status, result) = json(&format!("supports {question}"));
        assert_eq!(
            (result["answer"].as_str(), status),
            (Some(answer), Some((answer != "yes").into())),
            "{question}: {result}"
        );
        let has_source = result["matches"][0]["source"].as_str().is_some_and(|it| it.starts_with("https://"));
        assert!(has_source || answer == "unknown", "{question}");
    }
}

#[test]
fn one_thing_gets_what_goes_with_it_in_a_few_lines() {
    assert_eq!(things("rke2:1.30", "rancher:"), ["2.9", "2.10", "2.11"]);
    assert_eq!(things("rancher:2.9", "rke2:"), ["1.27", "1.28", "1.29", "1.30"]);
    let (status, printed) = run("supports rancher:2.9");
    assert!(status == Some(0) && printed.contains("RKE2 1.27 to 1.30") && printed.lines().count() < 25, "{printed}");
    assert!(json("supports rancher:2.9").1.get("answer").is_none());
    assert_eq!(run("supports longhorn:9.9").0, Some(1));
}

#[test]
fn a_thing_is_read_as_people_type_it_and_a_wrong_one_is_named() {
    let clean = json("supports rancher:2.9 rke2:1.30 sles:15-sp5");
    for typed in ["Rancher v2.9, RKE2 v1.30, SLES 15 SP5", "rancher-2.9 rke2=1.30 sles:15.5"] {
        assert_eq!(json(&format!("supports {typed}")), clean, "{typed}");
    }
    for (question, cause) in [
        ("rke2", "has no version"),
        ("1.30", "has no name"),
        ("longhron:1.6", "longhorn"),
        ("rke2:1.3", "1.30"),
        ("rancher:2.9 rancher:2.10", "two Ranchers"),
    ] {
        let (status, printed) = run(&format!("supports {question}"));
        assert!(status == Some(2) && printed.contains(cause), "{question}: {printed}");
    }
}

#[test]
fn in_the_app_a_question_goes_to_its_cell_from_any_screen() {
    for screen in ["1", "2", "3", "4", "5", "6"] {
        let mut user = User::example("mixed-fleet");
        user.press(screen)
            .press("sk3s 1.31 rancher 2.9<Enter>")
            .sees("No. Rancher 2.9 does not take K3s 1.31")
            .sees("K3s under Rancher");
        user.press("<Enter>").sees("Rancher 2.9: K3s 1.31 as a downstream cluster is out of range.");
    }
}

#[test]
fn status_and_check_take_an_estate_and_steps_from_flags() {
    let flags = "--rancher 2.9.3 --cluster shop=rke2:v1.28.15+rke2r1";
    let (status, printed) = run(&format!("status {flags}"));
    assert!(status == Some(1) && printed.contains("Rancher 2.9") && printed.contains("shop"), "{printed}");
    let check = |step: &str| {
        ranchpath(&format!("check {flags} --as-of {AS_OF} --step")).arg(step).output().unwrap().status.code()
    };
    assert_eq!(["rancher 2.10.3", "rancher 2.11.3", "shoop 1.29"].map(check), [Some(0), Some(1), Some(2)]);
    assert_eq!(run(&format!("check {flags} a.toml b.txt")).0, Some(2));
}

#[test]
fn a_matrix_takes_the_apps_filter_words() {
    let (_, matrix) = json("matrix rke2 2.9 1.30 1.31 --rancher 2.9.3 --cluster shop=rke2:1.30");
    let [row] = &matrix["rows"].as_array().unwrap()[..] else { panic!("{matrix}") };
    assert_eq!(matrix["columns"], serde_json::json!(["1.30", "1.31"]));
    assert!(
        row["label"] == "2.9" && row["cells"][0]["clusters"][0] == "shop" && row["cells"][1]["status"] == "unsupported"
    );
    assert_eq!(run("matrix rke2 9.9").0, Some(2));
}
