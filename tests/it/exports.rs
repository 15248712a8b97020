//! A plan in the size of its job: as text, as one file, as a folder, and for a spreadsheet or a calendar.

use std::fs;

use itertools::Itertools;

use crate::document::Runbook;
use crate::schedule::fleet;
use crate::support::{AS_OF, plan_of, ranchpath, text};

const BANK: &str = include_str!("../estates/bank.toml");
const HOMELAB: &str = include_str!("../estates/homelab-k3s.toml");

fn printed(estate: &str, flags: &str) -> String {
    text(
        &ranchpath(&format!("plan - --as-of {AS_OF} {flags}"))
            .write_stdin(estate)
            .assert()
            .success()
            .get_output()
            .stdout,
    )
}

#[test]
fn outlines_and_texts_are_short_and_a_runbook_still_has_every_risk_and_step() {
    let edge = fleet([5, 30, 265]);
    for (estate, flags, most) in [
        (HOMELAB, "--outline", 20),
        (HOMELAB, "", 70),
        (BANK, "--outline", 40),
        (BANK, "--format markdown", 8_000),
        (&edge, "", 120),
        (&edge, "--format markdown", 3_000),
    ] {
        let text = printed(estate, flags);
        assert!(text.lines().count() <= most, "{} lines with `{flags}`", text.lines().count());
    }
    for estate in [HOMELAB, BANK, &edge] {
        let (plan, runbook, verbose) = (plan_of(estate, "-"), Runbook::of(estate, ""), printed(estate, "--verbose"));
        let risks = plan.steps().iter().flat_map(|step| step["risks"].as_array().into_iter().flatten());
        for risk in risks.filter(|risk| risk["applies"] == "unknown").map(|risk| risk["id"].as_str().unwrap()).unique()
        {
            assert!(runbook.text.contains(&format!("The risk `{risk}`")) && verbose.contains(risk), "{risk}");
        }
        let alone = plan.steps().iter().filter(|step| step["wave"].is_null() && step["addon"].is_null());
        assert!(alone.into_iter().all(|step| runbook.text.contains(step["ref"].as_str().unwrap())));
    }
}

#[test]
fn like_clusters_are_folded_but_never_across_environments() {
    let text = printed(&fleet([6, 6, 6]), "--to-kubernetes 1.32");
    let lines = text
        .lines()
        .filter(|line| line.contains("to v1.32"))
        .map(|line| line.split("  ").map(str::trim).filter(|it| !it.is_empty()).nth(1));
    assert_eq!(lines.flatten().filter(|it| *it != "local").unique().count(), 6, "{text}");
    assert!(text.contains("4 in staging") && !text.contains("clusters  "), "{text}");
}

#[test]
fn each_file_of_a_folder_is_whole_and_has_only_what_it_uses() {
    let (files, plan) = (Runbook::folder(BANK, ""), plan_of(BANK, "-"));
    assert_eq!(files.len(), 1 + plan.0["schedule"]["windows"].as_array().unwrap().len());
    let lengths = files.values().skip(1).map(|it| it.text.lines().count()).sorted().collect_vec();
    assert!(files["README.md"].text.lines().count() <= 250 && lengths[lengths.len() / 2] <= 400, "{lengths:?}");
    for (name, file) in &files {
        for link in file.links.iter().filter(|it| !it.starts_with("https://")) {
            let (other, anchor) = link.split_once('#').unwrap_or((link, ""));
            let anchors = &files[if other.is_empty() { name } else { other }].anchors;
            assert!(anchor.is_empty() || anchors.iter().any(|it| it == anchor), "{name}: {link}");
        }
        let setup = file.setup();
        let functions = setup.lines().filter_map(|line| Some(line.split_once("() ")?.0)).filter(|it| !it.contains(' '));
        let variables = setup.lines().filter_map(|line| Some(line.strip_prefix("export ")?.split_once("='")?.0));
        assert_eq!(functions.chain(variables).find(|word| file.text.matches(word).count() < 2), None, "{name}");
    }
}

#[test]
fn exporting_again_replaces_our_files_and_no_others() {
    let folder = tempfile::tempdir().unwrap();
    let export = |goal: &str| {
        let mut command = ranchpath(&format!("plan - --as-of {AS_OF} {goal} -o new/"));
        command.current_dir(&folder).write_stdin(HOMELAB).output().unwrap()
    };
    let (path, read) = (|name: &str| folder.path().join("new").join(name), |path| fs::read_to_string(path).unwrap());
    assert!(export("").status.success() && path("window-12.md").exists());
    fs::copy(path("window-12.md"), path("kept.md")).unwrap();
    ["notes.md", "window-13.md"].into_iter().for_each(|name| fs::write(path(name), "mine").unwrap());
    assert!(export("--to-rancher 2.10").status.success());
    assert!(
        !path("window-12.md").exists() && path("kept.md").exists() && read(path("README.md")).contains("Rancher 2.10")
    );
    assert_eq!([read(path("notes.md")), read(path("window-13.md"))], ["mine"; 2]);

    let refused = export("");
    assert!(
        refused.status.code() == Some(2) && text(&refused.stderr).contains("window-13.md: ranchpath did not write")
    );
    assert!(read(path("window-13.md")) == "mine" && !path("window-12.md").exists());
}

#[test]
fn a_spreadsheet_gets_a_row_for_each_step_and_takes_no_name_for_a_formula_or_a_number() {
    let names = ["=1+1", "@a", "007", "Mar 1", "true", "a,\"b\"", "marble"];
    let cluster =
        |name| format!("[[cluster]]\nname = '{name}'\nteam = '+ops'\ndistribution = 'eks'\nversion = '1.35'\n");
    let folder = tempfile::tempdir().unwrap();
    for _ in 0..2 {
        let mut command = ranchpath(&format!("plan - --as-of {AS_OF} --to-kubernetes 1.36 -o steps.csv"));
        command.current_dir(&folder).write_stdin(names.map(cluster).concat()).assert().success();
    }
    let mut rows = csv::Reader::from_path(folder.path().join("steps.csv")).unwrap();
    let rows: Vec<std::collections::HashMap<String, String>> = rows.deserialize().map(Result::unwrap).collect();
    assert!(
        rows.iter().map(|row| &row["cluster"]).eq(["'=1+1", "'@a", "'007", "'Mar 1", "'true", "a,\"b\"", "marble"])
    );
    assert!(
        rows.iter().all(|row| row["team"] == "'+ops"
            && !row["key"].starts_with(['=', '@'])
            && row["step"].parse::<u8>().is_ok())
    );
}

#[test]
fn a_calendar_gets_an_event_for_each_window() {
    let flags = "--start 2026-09-01 --days sat";
    let (calendar, plan) =
        (printed(HOMELAB, &format!("{flags} --format ics")), plan_of(HOMELAB, &format!("- {flags}")));
    let days = plan.0["schedule"]["windows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["date"].as_str().unwrap().replace('-', ""));
    assert!(calendar.lines().filter_map(|line| line.strip_prefix("DTSTART;VALUE=DATE:")).eq(days));
    assert!(calendar.lines().filter(|line| line.starts_with("UID:")).all_unique() && calendar.contains("20260905"));
}
