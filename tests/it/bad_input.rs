//! Bad input gets exit status 2, its place, its cause and what to write. Untidy input gets the same plan as tidy.

use crate::support::{plan, plan_of, ranchpath, text};

const TIDY: &str = r#"[rancher]
version = "2.8.5"
edition = "prime"

[[cluster]]
name = "shop"
distribution = "rke2"
version = "v1.26.15+rke2r1"
windows = ["2019"]
local = true

[[cluster]]
name = "edge"
distribution = "k3s"
version = "1.27"
"#;

#[track_caller]
fn refusal(arguments: &str, input: &str) -> String {
    let output = ranchpath(arguments).write_stdin(input).output().unwrap();
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(2), String::new()), "{}", text(&output.stderr));
    text(&output.stderr)
}

#[test]
fn a_fault_in_a_file_is_placed_and_explained() {
    for (from, to, message) in [
        ("edition", "editon", ":3: unknown key `editon`; did you mean `edition`?"),
        ("[[cluster]]", "[[clusters]]", ":5: unknown key `clusters`; did you mean `cluster`?"),
        ("\"k3s\"", "\"k3d\"", ":14: unknown distribution `k3d`; did you mean `k3s`?"),
        ("v1.26.15+rke2r1", "1.3", ":8: there is no RKE2 1.3: the oldest known is 1.18; did you mean 1.30?"),
        ("\"1.27\"", "1.30", ":15: without quotes, TOML reads `1.30` as the number 1.3; write `version = \"1.30\"`"),
        ("\"1.27\"", "1.27.3", ":15: not valid TOML"),
        ("\"1.27\"", "\"1.27\"\nlocal = true", ":16: `shop` and `edge` are both local"),
        ("\"edge\"", "\"SHOP\"", ":13: two clusters are named `SHOP`; rename one"),
        ("\"1.27\"", "\"v1.27.3+rke2r1\"", ":15: v1.27.3+rke2r1 is a release of RKE2, not of K3s"),
        ("\"1.27\"", "\"2.8.5\"", ":15: 2.8 is not a version of Kubernetes"),
        ("\"2.8.5\"", "\"1.28\"", ":2: 1.28 is not a version of Rancher"),
        ("version = \"1.27\"", "", ":12: `version` is missing"),
        ("[\"2019\"]", "true", ":9: `true` is not a Windows Server release; write it like 2019 or 20H2"),
        ("local = true", "hold = \"1.25\"", ":10: the cluster is already past its hold at 1.25"),
        ("local = true", "Name = \"x\"", ":10: `name` is there in two spellings"),
        ("\"edge\"", "\"a\\u001b[2J\"", r":13: `a\u{1b}[2J` holds a control character"),
        ("[rancher]", "format = 2\nlater = 1\n[rancher]", ":1: format 2 is newer than this program; upgrade ranchpath"),
    ] {
        let found = refusal("plan -", &TIDY.replacen(from, to, 1));
        assert!(found.starts_with(&format!("error: standard input{message}")), "{found}");
    }
}

#[test]
fn what_a_paste_leaves_behind_is_named() {
    for (pasted, help) in [
        (TIDY.replacen(" = ", "\u{a0}= ", 1), "U+00A0"),
        (TIDY.replace("\"prime\"", "“prime”"), "U+201C"),
        (format!("```toml\n{TIDY}```"), "Markdown fence"),
    ] {
        assert!(refusal("plan -", &pasted).contains(help), "{help}");
    }
}

#[test]
fn a_fault_in_a_flag_names_the_flag() {
    for (arguments, message) in [
        ("plan", "name an estate file, or give --rancher and --cluster"),
        ("plan missing.toml", "missing.toml: cannot be read"),
        ("plan --cluster rke2", "--cluster `rke2`: `rke2` has no `:` before a version"),
        ("plan --cluster rke2:1.30:windos=2019", "unknown key `windos`; did you mean `windows`?"),
        ("plan --cluster rke2:1.30:hodl=1.31", "unknown key `hodl`; did you mean `hold`?"),
        ("plan --cluster rke2:1.30:longhorn=1.6", "if it is an add-on, write `addons=longhorn=1.6`"),
        ("matrix Longhorn", "did you mean `ranchpath matrix addons longhorn`?"),
        ("matrix rhel", "did you mean `ranchpath matrix systems rhel`?"),
        ("plan --rancher 2.7.9 --cluster local=rke1:1.25", "set `local` to true, or to false"),
        ("plan --local rke2:1.30", "there is no Rancher"),
        ("plan --cluster a=rke2:1.30 --cluster a=k3s:1.30", "two clusters are named `a`"),
        ("plan --rancher 2.9.3 --to-rancher 2.8", "the goal, Rancher 2.8, lies behind: Rancher is at 2.9.3"),
        ("plan --cluster rke2:1.30 --to-kubernetes 1.29", "lies behind: the oldest cluster is at 1.30"),
        ("plan --cluster rke2:1.30 --to-kubernetes 1.31.2", "--to-kubernetes: `1.31.2` is a release"),
        ("plan --cluster rke2:1.30 --to-rancher 2.9", "the estate has no Rancher"),
        ("plan --rancher 2.9.3 --to-rancher 2.10.1-rc1", "never a target"),
        ("plan --rancher 2.9.3 --to-rancher=", "--to-rancher: it is empty"),
        ("plan --rancher 2.9.3 --goal latest --to-rancher 2.11", "exclude each other"),
        ("plan --rancher 2.9.3 --goal lastest", "--goal: unknown goal `lastest`; did you mean `latest`?"),
        ("plan --rancher 2.9.3 --within 30", "--within: `within` belongs to the goal `supported`"),
        ("plan --rancher 2.9.3 --as-of 03/04/2026", "--as-of: `03/04/2026` is no date, or could be read as two"),
        ("plan assets/no-rancher.toml --rancher 2.9.3", "cannot be used with"),
        ("paln estate.toml", "unknown command `paln`; did you mean `plan`?"),
        ("stauts", "did you mean `status`?"),
        ("--as-of 2026-01-01 plan estate.toml", "put the flags after it"),
        ("scan . --to 1.30 --format srif", "did you mean `sarif`?"),
        ("scan assets/no-rancher.toml --to 1.30", "this is an estate"),
        ("scan . --to 1.3", "--to: there is no Kubernetes 1.3: the oldest known is 1.10; did you mean 1.30?"),
        ("common eks aks --from 1.3", "did you mean 1.30?"),
        ("plan tests/samples/rke1-cluster.yml", "`ranchpath import` makes one"),
        ("plan tests/samples/nodes-eks.txt", "`ranchpath import` makes one"),
        ("check README.md assets/no-rancher.toml", "no-rancher.toml: this is an estate; name it first"),
        ("check assets/rke1-windows.toml assets/rke1-windows.md", "this is a runbook; give the plan's JSON"),
        ("matrix window", "did you mean `windows`?"),
        ("", "run `ranchpath plan`"),
    ] {
        let found = refusal(arguments, "");
        assert!(found.contains(message), "{arguments}: {found}");
    }
}

#[test]
fn a_goal_that_only_some_are_past_is_fine() {
    let plan = plan("--cluster eks:1.34 --cluster gke:1.36 --to-kubernetes 1.35");
    assert_eq!(plan.path(), ["1.35"]);
}

#[test]
fn a_result_that_is_empty_for_want_of_facts_says_so() {
    for (arguments, input, words) in [
        ("scan - --to 1.99", "apiVersion: v1\nkind: Namespace", "Kubernetes 1.99 is newer than the catalog"),
        ("status - --format ics --as-of 2026-08-15", "rancher.version = '2.5.9'", "The calendar is empty"),
    ] {
        let said = text(&ranchpath(arguments).write_stdin(input).output().unwrap().stderr);
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn the_wrong_file_is_not_quoted_back() {
    for secrets in ["users:\n- token: hunter2\n", "token = \"hunter2\"\n", "[rancher]\npassword = \"hunter2\"\n"] {
        assert!(!refusal("plan -", secrets).contains("hunter2"));
    }
}

#[test]
fn no_argument_reaches_the_terminal_as_a_control_code() {
    for arguments in ["plan --\x1b[2Jx", "plan \x1b[2J.toml", "plan --cluster \x1b[2J:1", "matrix \x1b[2J"] {
        assert!(!refusal(arguments, "").contains('\x1b'), "{arguments:?}");
    }
}

#[test]
fn an_untidy_file_gives_the_same_plan() {
    let tidy = plan_of(TIDY, "-").0;
    let shouted = TIDY.to_uppercase().replace("TRUE", "true").replace("SHOP", "shop").replace("EDGE", "edge");
    for untidy in [
        format!("\u{feff}{}", TIDY.replace('\n', "\r\n")),
        shouted,
        TIDY.replace("\"2.8.5\"", "' v2.8.5 '").replace("v1.26.15+", "1.26.15-"),
        TIDY.replace("[\"2019\"]", "2019").replace("true", "\"yes\""),
        TIDY.replace("[\"2019\"]", "\"Windows Server 2019\""),
    ] {
        assert_eq!(plan_of(&untidy, "-").0, tidy, "{untidy}");
    }
    let flags =
        "--rancher V2.8.5 --edition Prime --local shop=RKE2:1.26.15+RKE2R1:Windows=ltsc2019 --cluster edge=K3S:v1.27";
    assert_eq!(plan(flags).0, tidy);
}
