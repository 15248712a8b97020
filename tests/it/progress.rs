//! Marking steps as done in the app, and going on after a restart.

use std::fs;

use crate::support::{CATALOG, for_each_in_parallel, plan_with};
use crate::user::User;

const DETAILED: &str = r#"
# Ours.
[rancher]
version = "2.5.9" # since 2021
context = "old"

[[cluster]]
name = "local"
distribution = "rke1"
version = "1.19"
local = true
addons = { cert-manager = { version = "1.5.1", release = "certs" } }

[[cluster]]
name = "shop"
distribution = "rke1"
version = "v1.19.16-rancher1-6"
new_context = "shop-2"
addons.kubecost = "1.93.2"

[[cluster.node]]
name = "linux"
version = "1.18"

[[cluster.node]]
name = "windows"
os = "20H2"

[[cluster]]
name = "edge"
distribution = "rke2"
version = "1.19"

[plan]
to_rancher = "2.7"
"#;

const LEAPING: &str = r#"
rancher.version = "2.6.14"
plan = { route = "new-rancher-newer", to_rancher = "2.9" }
cluster = [
  { name = "local", distribution = "k3s", version = "1.22", local = true },
  { name = "shop", distribution = "rke1", version = "1.22", addons = { longhorn = "1.2", keda = "2.8" } },
  { name = "edge", distribution = "rke2", version = "v1.24.17+rke2r1", managed = "imported", windows = 2019 },
]
"#;

/// The keys of the steps that are left. Once the old Rancher is gone, the new one is simply Rancher.
fn left(estate: &str) -> Vec<String> {
    plan_with(&CATALOG, estate).steps.iter().map(|step| step.key.replace("new-rancher/", "rancher/")).collect()
}

#[test]
fn after_each_step_and_a_restart_the_same_steps_remain() {
    let going_on = LEAPING.replace("new-rancher-newer", "new-rancher").replace("2.9", "2.7");
    let estates =
        [include_str!("../../assets/rke1-windows.toml"), DETAILED, LEAPING, &going_on, "rancher.version = '1.6.30'"];
    for_each_in_parallel(&estates, |estate| {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, estate).unwrap();
        let all = left(estate);
        for done in 1..=all.len() {
            // The plan may open on what is to be read first. A filter that every step passes selects the first step.
            User::new(Some(file.path())).press("/e<Enter> <C-s>");
            let saved = fs::read_to_string(&file).unwrap();
            assert_eq!(left(&saved), all[done..], "{saved}");
        }
        assert!(all.len() > 5);
    });
}

#[test]
fn a_half_finished_migration_is_written_down_and_what_the_user_wrote_stays() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, DETAILED).unwrap();
    let mut user = User::new(Some(file.path()));
    user.press("/e<Enter>");
    let moved = left(DETAILED).iter().position(|key| key == "shop/migrate-workloads").unwrap();
    let saved = |user: &mut User, steps: usize| {
        user.press(&" ".repeat(steps)).press("<C-s>");
        fs::read_to_string(&file).unwrap()
    };
    let half = saved(&mut user, moved + 1);
    assert!(
        ["# Ours.", "\"2.6.14\" # since 2021", "release = \"certs\"", "stage = \"moved\""]
            .iter()
            .all(|it| half.contains(it)),
        "{half}"
    );
    let retired = saved(&mut user, 2);
    assert!(
        retired.contains("\ncontext = \"shop-2\"")
            && !retired.contains("successor")
            && !retired.contains("cluster.node"),
        "{retired}"
    );
}

#[test]
fn a_step_cannot_be_marked_before_those_that_it_waits_for_and_a_mark_can_be_undone() {
    let mut user = User::example("rke1-windows");
    user.press("<Enter><Down><Down> ").sees("This has to be done first, for Rancher: Upgrade Rancher from 2.5.9");
    user.press("<Up> ").sees("Done 1 of 12").sees("✓ Rancher Upgrade Rancher from 2.5.9").sees("│ Upgrade K3s from");
    user.press("u").sees("Done 0 of 12").misses("✓ Rancher");
}

#[test]
fn the_plan_screen_shows_the_runbooks_own_text() {
    let screen = User::example("rke1-windows").resize(140, 80).press("<Enter><Down>d").screen();
    assert!(["Users notice", "rancher 2.5.17)", "Roll back"].iter().all(|words| screen.contains(words)), "{screen}");
}
