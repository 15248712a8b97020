//! Maintenance windows.

use chrono::Datelike;
use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use ranchpath::{Action, Environment, Estate, NaiveDate, Plan, PlanOptions, Step};

use crate::support::{AS_OF, CATALOG, Json, for_each_in_parallel, plan, plan_of, ranchpath, text};

/// The date of each upgrade of a cluster.
fn dates(plan: &Json, cluster: &str) -> Vec<String> {
    let upgrades = plan.steps().iter().filter(|step| step["action"] == "upgrade-cluster" && step["cluster"] == cluster);
    let date =
        |window: u64| plan.0["schedule"]["windows"][window as usize - 1]["date"].as_str().unwrap()[5..].to_owned();
    upgrades.map(|step| date(step["window"].as_u64().unwrap())).collect()
}

const THREE: &str =
    "--cluster a=eks:1.34 --cluster b=eks:1.34 --cluster c=eks:1.34 --to-kubernetes 1.36 --start 2026-09-01";

#[test]
fn steps_fill_a_window_and_wait_out_the_soak() {
    let of = |flags| ["a", "b", "c"].map(|it| dates(&plan(&format!("{THREE} {flags}")), it).join(" "));
    assert_eq!(of(""), ["09-01 09-08", "09-01 09-08", "09-02 09-09"]);
    assert_eq!(of("--window 5h --soak 14"), ["09-01 09-15", "09-01 09-15", "09-01 09-15"]);
    assert_eq!(of("--minutes upgrade-cluster=300 --soak 3d"), ["09-01 09-04", "09-02 09-05", "09-03 09-06"]);
    assert_eq!(of("--soak 0"), ["09-01 09-02", "09-01 09-02", "09-03 09-04"]);
}

#[test]
fn work_that_is_longer_than_its_window_is_warned_of() {
    let with = |minutes| plan(&format!("{THREE} --minutes upgrade-cluster={minutes}"));
    assert!(with(240).findings("long-window").is_empty());
    with(241).assert_finds("warning", "long-window", "windows 1, 2, 3, 4, 5 and 1 more takes up to 5 hours");

    let pace = "[schedule]\nwaves = ['100%']\nparallel = 1\nminutes.upgrade-cluster = 120";
    let stores = (0..5).map(|it| format!("[[cluster]]\nname = 's{it}'\ndistribution = 'eks'\nversion = '1.34'\n"));
    let in_turns = plan_of(&(stores.collect::<String>() + pace), "- --to-kubernetes 1.35");
    in_turns.assert_finds(
        "warning",
        "long-window",
        "window 1 takes up to 10 hours and cannot be split, and a window has 4. Book more time, make the waves",
    );
}

#[test]
fn development_goes_before_staging_and_that_before_production() {
    let clusters = "--cluster a=eks:1.34 --cluster b=eks:1.34:environment=staging --cluster c=eks:1.34:environment=Dev";
    let plan = plan(&format!("{clusters} --to-kubernetes 1.36 --start 2026-09-01"));
    assert_eq!(["c", "b", "a"].map(|it| dates(&plan, it).join(" ")), ["09-01 09-08", "09-08 09-15", "09-15 09-22"]);
    assert_eq!(plan.steps()[0]["cluster"], "c");
}

#[test]
fn no_step_is_in_an_earlier_window_than_one_that_it_waits_for() {
    let plan = plan("assets/mixed-fleet.toml");
    let window = |id: &serde_json::Value| plan.steps()[id.as_u64().unwrap() as usize - 1]["window"].as_u64();
    assert!(
        plan.steps().iter().all(|step| step["after"]
            .as_array()
            .unwrap()
            .iter()
            .all(|id| window(id) <= window(&step["id"])))
    );
    let gate = plan.step("kubelet-restarts-containers");
    assert_eq!(gate["window"], plan.steps()[gate["id"].as_u64().unwrap() as usize]["window"]);
    let moved = &plan.step("migrate-workloads")["id"];
    assert!(plan.step("validate")["after"][0] == *moved && plan.step("validate")["window"].as_u64() > window(moved));
}

/// Kubernetes 1.34 ends on 2026-10-27, and the extended support of EKS 1.31 on 2026-11-26.
#[test]
fn a_deadline_that_comes_before_its_step_is_warned_of() {
    let from = |cluster, start| plan(&format!("--cluster {cluster} --start {start}"));
    assert!(from("k3s:v1.34.10+k3s1", "2026-10-27").findings("deadline").is_empty());
    from("k3s:v1.34.10+k3s1", "2026-10-28").assert_finds(
        "warning",
        "deadline",
        "1.34 ends on 2026-10-27, and this step is not until 2026-10-28",
    );
    from("k3s:v1.34.10+k3s1 --to-kubernetes 1.35", "2027-03-01").assert_finds(
        "warning",
        "deadline",
        "1.35 ends on 2027-02-28. The plan ends there, and its schedule runs until 2027-03-01",
    );
    from("eks:1.31", "2026-12-01").assert_finds("warning", "deadline", "by force after 2026-11-26");
}

#[test]
fn the_file_holds_a_schedule_which_flags_override_and_which_never_starts_in_the_past() {
    let estate = "schedule = { start = 2026-01-05, soak = 10, minutes.upgrade-cluster = 45 }\ncluster = [{ name = 'a', distribution = 'eks', version = '1.34' }]";
    assert_eq!(dates(&plan_of(estate, "-"), "a"), ["08-15", "08-25"]);
    assert_eq!(dates(&plan_of(estate, "- --start 2026-09-01"), "a"), ["09-01", "09-11"]);
}

#[test]
fn an_amount_that_cannot_be_meant_is_refused() {
    for (flag, cause) in [
        ("--window 90m", "1 to 24"),
        ("--soak 2w", "0 to 365"),
        ("--minutes valid=5", "did you mean `validate`"),
        ("--days sunny", "unknown day `sunny`"),
        ("--days ,", "leaves no day"),
        ("--freeze 2028-01-05..2027-12-15", "ends before it starts"),
        ("--days sat --freeze 2026-01-01..2099-01-01", "leaves no day free"),
        ("--start 01/02/2027", "no date"),
    ] {
        let output = ranchpath(&format!("plan --cluster eks:1.34 {flag}")).output().unwrap();
        assert!(output.status.code() == Some(2) && text(&output.stderr).contains(cause), "{}", text(&output.stderr));
    }
}

#[test]
fn days_are_read_as_people_write_them() {
    let on = |days: &str| {
        dates(&plan(&format!("--cluster a=eks:1.34 --to-kubernetes 1.36 --start 2026-09-01 {days}")), "a").join(" ")
    };
    assert_eq!(["--days sat,sun", "--days Saturday-Sunday", "--days sat-mon"].map(on), ["09-05 09-12"; 3]);
    assert_eq!(on("--freeze 2026-08-30..2026/09/02 --freeze 2026-09-10"), "09-03 09-11");
}

#[test]
fn a_clusters_time_follows_its_nodes_unless_the_estate_says_how_long() {
    let minutes = |nodes: usize, flags: &str| {
        let nodes = (0..nodes).map(|it| format!("{{ name = 'n{it}' }}")).join(", ");
        let estate = format!("cluster = [{{ name = 'a', distribution = 'eks', version = '1.35', node = [{nodes}] }}]");
        plan_of(&estate, &format!("- --to-kubernetes 1.36 {flags}")).0["schedule"]["windows"][0]["minutes"].clone()
    };
    assert_eq!(
        [minutes(0, ""), minutes(10, ""), minutes(25, ""), minutes(25, "--minutes upgrade-cluster=20")],
        [90, 90, 180, 20]
    );
}

/// Alone, the cluster at 1.25 would leave RKE1 one Rancher later than the one at 1.24.
#[test]
fn production_is_not_the_first_to_leave_rke1_and_a_change_that_cannot_soak_is_named() {
    let both = plan(
        "--rancher 2.7.9 --cluster dev=rke1:1.25.13:environment=dev --cluster prod=rke1:1.24.17 --as-of 2026-12-29",
    );
    let moves = both.steps().iter().filter(|step| step["action"] == "migrate-workloads");
    let (order, windows): (Vec<_>, Vec<_>) =
        moves.map(|it| (it["cluster"].as_str().unwrap(), it["window"].as_u64())).unzip();
    assert!(order == ["dev", "prod"] && windows[0] < windows[1] && both.findings("soak").is_empty(), "{order:?}");
    plan("--rancher 2.11.3 --cluster dev=rke2:1.31:environment=dev --cluster prod=rke2:1.31:addons=longhorn=1.7")
        .assert_finds("warning", "soak", "in prod (Upgrade Longhorn");
}

/// As many stores as `sizes` says in development, staging and production.
pub fn fleet(sizes: [usize; 3]) -> String {
    let environments =
        ["development", "staging", "production"].into_iter().zip(sizes).flat_map(|(it, size)| vec![it; size]);
    let versions = ["v1.30.13+k3s1", "v1.31.9+k3s1", "v1.30.6+k3s1"].into_iter().cycle();
    let stores = (0..).zip(environments.zip(versions)).map(|(number, (environment, version))| {
        format!(
            "[[cluster]]\nname = 'store-{number:03}'\ndistribution = 'k3s'\nversion = '{version}'\nmanaged = 'imported'\n\
             datastore = 'sqlite'\nupgrade_with = 'gitops'\nenvironment = '{environment}'\ningress = 'traefik'\ncloud_provider = 'none'\n"
        )
    });
    let local = "[[cluster]]\nname = 'local'\ndistribution = 'rke2'\nversion = 'v1.31.9+rke2r1'\nlocal = true\n";
    format!("[rancher]\nversion = '2.11.3'\n{local}{}", stores.format(""))
}

#[test]
fn a_fleet_goes_in_waves_of_one_a_tenth_and_the_rest_and_ends_within_a_year() {
    let waves = |settings: &str| {
        let plan = plan_of(&format!("{}[schedule]\n{settings}", fleet([5, 30, 265])), "- --as-of 2026-12-29");
        let last = plan.steps().iter().filter(|step| step["to"] == plan.steps().last().unwrap()["to"]).skip(35);
        let windows = last.map(|step| step["window"].as_u64().unwrap() as usize).dedup_with_count().collect_vec();
        let minutes = plan.0["schedule"]["windows"][windows.last().unwrap().1 - 1]["minutes"].as_u64().unwrap();
        (windows.iter().map(|it| it.0).collect_vec(), minutes, plan.0["schedule"]["end"].as_str().unwrap().to_owned())
    };
    let (sizes, minutes, end) = waves("");
    assert!(sizes == [1, 26, 238] && minutes == 90 && &*end < "2027-12-29", "{sizes:?} {minutes} {end}");
    let (sizes, minutes, _) = waves("waves = [5, '50%']\nparallel = 50");
    assert_eq!((sizes, minutes), (vec![5, 132, 128], 3 * 90));
}

#[derive(Debug, Clone)]
struct Settings {
    days: Vec<u32>,
    freeze: [NaiveDate; 2],
    window: u32,
    soak: i64,
    wave_soak: i64,
}

fn drawn() -> impl Strategy<Value = (String, Settings)> {
    let start: NaiveDate = AS_OF.parse().unwrap();
    let settings = (subsequence((0..7).collect_vec(), 1..=7), 0..90_u64, 0..40_u64, 1..=8_u32, 0..10_i64, 0..3_i64);
    let settings = settings.prop_map(move |(days, first, length, window, soak, wave_soak)| Settings {
        days,
        freeze: [first, first + length].map(|it| start + chrono::Days::new(it)),
        window,
        soak,
        wave_soak,
    });
    let kind = select(vec![
        "distribution = 'rke1'\nversion = '1.28'",
        "distribution = 'rke2'\nversion = '1.28'\naddons = { longhorn = '1.6', rancher-monitoring = '104.1.0' }",
        "distribution = 'rke2'\nversion = '1.29'\nnode_os = 'rhel 7.9'",
        "distribution = 'k3s'\nversion = '1.28'\nmanaged = 'imported'",
        "distribution = 'eks'\nversion = '1.30'",
    ]);
    let place = ["", "environment = 'dev'", "environment = 'staging'", "wave = 1", "wave = 2"];
    let group = (kind, select(place.to_vec()), select(vec!["", "team = 'a'", "team = 'b'"]), select(vec![1, 1, 2, 12]));
    (prop::collection::vec(group, 1..5), any::<bool>(), settings).prop_map(|(groups, airgap, it)| {
        let all = groups.into_iter().flat_map(|(kind, place, team, size)| vec![format!("{kind}\n{place}\n{team}\n"); size]);
        let clusters = (0..).zip(all).map(|(number, fields)| format!("[[cluster]]\nname = 'c{number}'\n{fields}")).join("");
        let days = it.days.iter().map(|&day| ["mon", "tue", "wed", "thu", "fri", "sat", "sun"][day as usize]).collect_vec();
        let Settings { freeze: [first, last], window, soak, wave_soak, .. } = it;
        let schedule = format!("days = {days:?}\nfreezes = ['{first}..{last}']\nwindow = {window}\nsoak = {soak}\nwave_soak = {wave_soak}");
        (format!("rancher = {{ version = '2.9.3', airgap = {airgap} }}\nplan.to_rancher = '2.12'\n[schedule]\n{schedule}\n{clusters}"), it)
    })
}

/// Works from the public fields of a plan alone.
fn assert_kept(plan: &Plan, settings: &Settings) {
    let windows = &plan.schedule.windows;
    let (day, team) =
        (|step: &Step| windows[step.window - 1].date.unwrap(), |step: &Step| &windows[step.window - 1].team);
    let apart = |earlier: &Step, later: &Step| (day(later) - day(earlier)).num_days();
    let cluster = |step: &Step| plan.start.clusters.iter().find(|it| Some(&it.name) == step.cluster.as_ref());
    assert!(windows.iter().map(|it| (it.date, &it.team)).all_unique(), "a team has two windows on a day");
    assert!(windows.iter().flat_map(|it| &it.steps).sorted().copied().eq(1..=plan.steps.len()));
    for window in windows {
        let (date, steps) = (window.date.unwrap(), window.steps.iter().map(|&id| &plan.steps[id - 1]));
        assert!(settings.days.contains(&date.weekday().num_days_from_monday()));
        assert!(!(settings.freeze[0]..=settings.freeze[1]).contains(&date));
        let alone: u32 = steps.clone().filter(|it| it.wave.is_none()).map(|it| it.minutes).sum();
        let changes = steps.clone().filter(|it| it.rule.is_none());
        let pieces = changes.map(|it| {
            (it.wave.is_none().then_some(&it.cluster), it.wave, it.action, it.addon.is_none().then_some(&it.to))
        });
        assert!(
            alone <= window.minutes && (window.minutes <= 60 * settings.window || pieces.unique().count() <= 1),
            "{window:?}"
        );
        assert!(steps.clone().all(|step| cluster(step).and_then(|it| it.team.as_ref()) == window.team.as_ref()));
    }
    // For each step, the last disruptive step that it waits for.
    let mut last_change = Vec::<Option<&Step>>::new();
    for step in &plan.steps {
        let before = step.after.iter().map(|&id| &plan.steps[id - 1]);
        for earlier in before.clone() {
            let is_apart = team(earlier) != team(step) || step.irreversible && earlier.rule.is_none();
            assert!(apart(earlier, step) >= is_apart.into(), "{} before {}", step.key, earlier.key);
        }
        let changes = before.filter_map(|it| if it.action.is_disruptive() { Some(it) } else { last_change[it.id - 1] });
        last_change.push(changes.max_by_key(|it| day(it)));
        if let Some(earlier) = last_change[step.id - 1].filter(|_| step.action.is_disruptive() && step.rule.is_none()) {
            let are_charts = [earlier, step].iter().all(|it| it.addon.as_deref() == Some("rancher-monitoring"));
            assert!(
                apart(earlier, step) >= settings.soak || are_charts,
                "{} does not soak before {}",
                earlier.key,
                step.key
            );
        }
    }
    let changes = plan.steps.iter().filter(|it| it.action.is_disruptive() && it.rule.is_none() && it.cluster.is_some());
    let like = changes
        .into_group_map_by(|it| (it.action, &it.addon, (it.action != Action::MigrateWorkloads).then_some(&it.to)));
    for (one, other) in like.values().flat_map(|steps| steps.iter().cartesian_product(steps)) {
        let [first, second] = [one, other].map(|it| cluster(it).unwrap());
        let [early, late] = [first, second].map(|it| it.environment.unwrap_or(Environment::Production));
        let is_lower = first.wave.is_some() && first.wave < second.wave.or(Some(u16::MAX));
        let least =
            if early < late { Some(settings.soak) } else { (early == late && is_lower).then_some(settings.wave_soak) };
        if let Some(least) = least.filter(|_| one.on_rancher == other.on_rancher) {
            assert!(apart(one, other) >= least, "{} has not soaked in {}", other.key, one.key);
        }
    }
}

#[test]
fn no_schedule_breaks_an_order_a_soak_a_day_a_freeze_or_a_teams_window() {
    let (strategy, mut runner) = (drawn(), TestRunner::deterministic());
    let cases = (0..300).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect_vec();
    for_each_in_parallel(&cases, |(text, settings)| {
        let estate = Estate::parse(text, &CATALOG).unwrap();
        let plan = ranchpath::plan(&CATALOG, &estate, &PlanOptions::new(AS_OF.parse().unwrap())).unwrap();
        assert!(std::panic::catch_unwind(|| assert_kept(&plan, settings)).is_ok() && !plan.steps.is_empty(), "{text}");
    });
}

#[test]
fn a_team_is_the_same_in_any_letter_case() {
    let windows = |teams: [&str; 2]| {
        let cluster = |(name, team)| {
            format!("[[cluster]]\nname = '{name}'\ndistribution = 'k3s'\nversion = '1.30'\nteam = '{team}'\n")
        };
        plan_of(&["a", "b"].into_iter().zip(teams).map(cluster).join(""), "-").0["schedule"]["windows"].clone()
    };
    assert_eq!(windows(["Shop", "shop"]), windows(["Shop", "Shop"]));
    assert_ne!(windows(["Shop", "bank"]), windows(["Shop", "Shop"]));
}

#[test]
fn a_step_that_was_ticked_soaks_from_its_day() {
    let cluster = |name, version, environment| {
        format!(
            "[[cluster]]\nname = '{name}'\ndistribution = 'k3s'\nversion = '{version}'\nenvironment = '{environment}'\n"
        )
    };
    let clusters = cluster("dev", "v1.30.14+k3s2", "development") + &cluster("shop", "v1.29.15+k3s1", "production");
    let first_day = |goal: &str, on: &str| {
        let ticked = format!(
            "[[finished]]\non = '{on}'\nsubject = 'dev'\ntext = 'Upgrade'\nkeys = ['dev/upgrade-cluster/v1.30.14+k3s2']"
        );
        let plan = plan_of(
            &format!("schedule.days = 'weekdays'\n{clusters}{ticked}"),
            &format!("- --as-of 2026-08-17 --to-kubernetes {goal}"),
        );
        plan.0["schedule"]["windows"][0]["date"].as_str().unwrap().to_owned()
    };
    // For 1.30, production waits for the same change. For 1.31, development waits for its own last step too.
    for goal in ["1.30", "1.31"] {
        assert_eq!(
            ["2026-08-03", "2026-08-13", "2026-08-15"].map(|on| first_day(goal, on)),
            ["2026-08-17", "2026-08-20", "2026-08-24"]
        );
    }
}
