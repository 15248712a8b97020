//! Every screen and dialog, as it looks.

use crate::support::undated;
use crate::user::User;

/// Each a name, an example or a file to open, and the keys that lead there.
pub const SCENES: &[(&str, &str, &str)] = &[
    ("welcome", "", ""),
    ("matrices", "", "b"),
    ("matrices_patches", "rke1-windows", "1 "),
    ("matrices_overlap", "rke1-windows", "1moverlap-windows<Enter><Up><Right><Right><Right>"),
    ("matrices_windows_dates", "rke1-windows", "1mserver<Enter>"),
    ("matrices_windows_images", "rke1-windows", "1mimage<Enter>"),
    ("matrices_clouds", "mixed-fleet", "1mclouds<Enter>"),
    ("matrices_picker", "", "bm"),
    ("matrices_details", "", "b<Enter>"),
    ("matrices_filter", "", "b/2.8 1.27 1.28"),
    ("supports_list", "", "srke2 1.30<Enter>"),
    ("supports_answer", "", "srancher 2.9 rke2 1.31<Enter>"),
    ("estate", "mixed-fleet", "2<Down>"),
    ("estate_empty", "", "2"),
    ("estate_sorted", "mixed-fleet", "2S"),
    ("estate_describe", "mixed-fleet", "2<End>d"),
    ("form_rancher", "", "n2.8."),
    ("form_cluster", "mixed-fleet", "2a<Tab>rke2<Tab>1.24"),
    ("form_cluster_faults", "mixed-fleet", "2abilling<Tab>rke2<Tab>1.3<Tab>true"),
    ("form_goal", "mixed-fleet", "g<End><Enter>2.1"),
    ("form_schedule", "mixed-fleet", "W2026-09-05<Tab>sat, sun"),
    ("picker_route", "rke1-windows", "r"),
    ("picker_examples", "", "o"),
    ("picker_goal", "rke1-windows", "g"),
    ("plan_outline", "mixed-fleet", ""),
    ("plan", "rke1-windows", "j<Enter>jjj"),
    ("plan_ticked", "rke1-windows", "    "),
    ("plan_risks", "rke1-windows", "j<Enter>jjjan"),
    ("plan_timeline", "mixed-fleet", "W2026-09-05<Tab>sat, sun<Tab>2026-12-15..2027-01-05<Enter>wjjj"),
    ("plan_empty", "", "3"),
    ("plan_folded", "mixed-fleet", "/store-<Enter><Enter>"),
    ("plan_picture", "rke1-windows", "g<Up><Up><Enter>v"),
    ("plan_details", "rke1-windows", "j<Enter>jjjd"),
    ("plan_blocked", "", "n2.8.0<Enter><Tab>rke2<Tab>1.24<Enter>3"),
    ("plan_without_rancher", "no-rancher", ""),
    ("calendar", "mixed-fleet", "4"),
    ("calendar_empty", "", "4"),
    ("workloads_empty", "rke1-windows", "5"),
    ("workloads", "tests/estates/with-manifests.toml", "5"),
    ("readiness_empty", "rke1-windows", "6"),
    ("prompt_export", "rke1-windows", "e"),
    ("prompt_date", "rke1-windows", "t1/2/2026<Enter>"),
    ("prompt_save", "", "o<Enter><C-s>"),
    ("question_quit", "rke1-windows", "pq"),
    ("question_reload", "rke1-windows", "p<C-r>"),
    ("question_replace", "rke1-windows", "eCargo.toml<Enter>"),
    ("help", "rke1-windows", "?"),
];

/// Each screen, and each dialog that fills one.
pub const WIDE: [&str; 9] = [
    "welcome",
    "matrices_overlap",
    "estate",
    "plan",
    "plan_outline",
    "plan_folded",
    "plan_timeline",
    "calendar",
    "workloads",
];

pub fn scene(example: &str) -> User {
    match example {
        "" => User::new(None),
        _ if example.ends_with(".toml") => User::new(Some(example.as_ref())),
        _ => User::example(example),
    }
}

#[test]
fn at_80_by_24() {
    for (name, example, keys) in SCENES {
        insta::assert_snapshot!(*name, undated(&scene(example).press(keys).screen()));
    }
}

#[test]
fn at_200_by_60() {
    for (name, example, keys) in SCENES.iter().filter(|(name, ..)| WIDE.contains(name)) {
        insta::assert_snapshot!(format!("{name}_wide"), undated(&scene(example).resize(200, 60).press(keys).screen()));
    }
}

#[test]
fn with_too_little_room() {
    insta::assert_snapshot!("too_small", User::new(None).resize(30, 4).screen());
}

#[test]
fn with_an_error_in_the_file() {
    // The path is relative so that it is the same everywhere. Tests start in the crate's folder.
    insta::assert_snapshot!("estate_error", undated(&User::new(Some("rustfmt.toml".as_ref())).screen()));
}
