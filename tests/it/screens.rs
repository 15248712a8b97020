//! Every screen and dialog, as it looks.

use crate::support::undated;
use crate::user::User;

/// Each a name, an example to open, and the keys that lead there.
const SCENES: &[(&str, &str, &str)] = &[
    ("matrices_welcome", "", ""),
    ("matrices_patches", "rke1-windows", "1 "),
    ("matrices_overlap", "rke1-windows", "1moverlap-windows<Enter><Up><Right><Right><Right>"),
    ("matrices_windows_dates", "rke1-windows", "1mserver<Enter>"),
    ("matrices_windows_images", "rke1-windows", "1mimage<Enter>"),
    ("matrices_clouds", "mixed-fleet", "1mclouds<Enter>"),
    ("matrices_picker", "", "m"),
    ("matrices_details", "", "<Enter>"),
    ("matrices_filter", "", "/2.8 1.27 1.28"),
    ("estate", "mixed-fleet", "2<Down>"),
    ("estate_empty", "", "2"),
    ("estate_sorted", "mixed-fleet", "2S"),
    ("estate_describe", "mixed-fleet", "2<End>d"),
    ("form_rancher", "", "n2.8."),
    ("form_cluster", "mixed-fleet", "2a<Tab>rke2<Tab>1.24"),
    ("form_cluster_faults", "mixed-fleet", "2abilling<Tab>rke2<Tab>1.3<Tab>true"),
    ("form_goal", "mixed-fleet", "g<End><Enter>2.1"),
    ("picker_examples", "", "o"),
    ("picker_goal", "rke1-windows", "g"),
    ("plan", "rke1-windows", "jjjjjjj"),
    ("plan_empty", "", "3"),
    ("plan_folded", "mixed-fleet", "/store-<Enter><Down><Enter>"),
    ("plan_picture", "rke1-windows", "g<Up><Up><Enter>v"),
    ("plan_details", "rke1-windows", "jjjjjjd"),
    ("plan_blocked", "", "n2.8.0<Enter><Tab>rke2<Tab>1.24<Enter>3"),
    ("plan_without_rancher", "no-rancher", ""),
    ("calendar", "mixed-fleet", "4"),
    ("calendar_empty", "", "4"),
    ("workloads_empty", "rke1-windows", "5"),
    ("prompt_export", "rke1-windows", "e"),
    ("prompt_date", "rke1-windows", "t1/2/2026<Enter>"),
    ("prompt_save", "", "o<Enter><C-s>"),
    ("question_quit", "rke1-windows", "pq"),
    ("question_reload", "rke1-windows", "p<C-r>"),
    ("question_replace", "rke1-windows", "eCargo.toml<Enter>"),
    ("help", "rke1-windows", "?"),
];

const WIDE: [&str; 5] = ["calendar", "matrices_overlap", "estate", "plan", "plan_folded"];

fn scene(example: &str) -> User {
    if example.is_empty() { User::new(None) } else { User::example(example) }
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
