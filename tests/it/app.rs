//! What the app does.

use std::fs;
use std::path::PathBuf;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use ranchpath::App;
use ratatui::style::Color;
use tempfile::TempDir;
use unicode_width::UnicodeWidthStr;

use crate::support::{AS_OF, CATALOG, plan, plan_of};
use crate::user::{ENTER_WINDOWS_SHOP, User, keys};

const BY_HAND: &str = "\
format = 1
# Ours
[[cluster]]
version = '1.30'  # since May
name = 'edge'
distribution = 'k3s'
";

pub fn with_file(contents: &str) -> (User, PathBuf, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("estate.toml");
    fs::write(&path, contents).unwrap();
    (User::new(Some(&path)), path, folder)
}

fn read(path: &PathBuf) -> String {
    fs::read_to_string(path).unwrap()
}

#[test]
fn what_is_entered_saves_as_an_estate_with_the_same_plan() {
    let folder = tempfile::tempdir().unwrap();
    let (estate, json) = (folder.path().join("estate.toml"), folder.path().join("plan.json"));
    let mut user = User::new(None);
    user.press(ENTER_WINDOWS_SHOP)
        .press("<C-s>")
        .paste(estate.display())
        .press("<Enter>e")
        .paste(json.display())
        .press("<Enter>q");

    assert!(user.app.has_quit());
    let (saved, typed) =
        (plan_of(&read(&estate), "-"), "--rancher 2.5.9 --cluster shop=rke1:1.19:windows=2019 --goal leave-rke1");
    assert_eq!(saved.steps(), plan(typed).steps());
    assert_eq!(read(&json).parse::<serde_json::Value>().unwrap(), saved.0);
}

#[test]
fn saving_keeps_comments_and_order() {
    let (mut user, path, _folder) = with_file(BY_HAND);
    user.press("2<Down><Enter><Tab><Tab>1.31<Enter><C-s>").sees("Saved");
    assert_eq!(read(&path), BY_HAND.replace("'1.30'", "\"1.31\""));
}

#[test]
fn a_file_that_changed_on_disk_is_replaced_only_after_a_yes() {
    let (mut user, path, _folder) = with_file(BY_HAND);
    fs::write(&path, "# theirs").unwrap();
    user.press("2<Down>x<C-s>").sees("Replace the file?").press("<Enter>n");
    assert_eq!(read(&path), "# theirs");
    user.press("u<C-s>y");
    assert_eq!(read(&path), BY_HAND);
}

#[test]
fn a_file_with_an_error_is_shown_kept_and_can_be_read_again() {
    let broken = BY_HAND.replace("'1.30'", "1.30");
    let (mut user, path, _folder) = with_file(&broken);
    user.sees("estate.toml:4:").press("a<Tab>eks<Tab>1.33<Enter><C-s>").sees("Replace the file?").press("<Esc>");
    assert_eq!(read(&path), broken);
    fs::write(&path, BY_HAND).unwrap();
    user.press("<C-r>y").sees("edge").misses("estate.toml:4:");
}

#[test]
fn undo_does_not_reach_back_over_someone_elses_edit() {
    let (mut user, path, _folder) = with_file(BY_HAND);
    let theirs = BY_HAND.replace("edge", "theirs");
    fs::write(&path, &theirs).unwrap();
    user.press("<C-r>u").sees("nothing to undo").press("<C-s>");
    assert_eq!(read(&path), theirs);
}

#[test]
fn a_cluster_named_local_has_to_say_whether_it_is() {
    let mut user = User::new(None);
    user.press("n2.7.9<Enter>local<Tab>rke1<Tab>1.25<Enter>").sees("not marked so");
    user.press("y<Enter>3/backup<Enter>").sees("Move Rancher");
    user.press("2<End><Enter><Tab><Tab><Tab><Tab>no<Enter>").sees("provisioned");
}

#[test]
fn a_version_that_the_catalog_lacks_is_not_called_supported() {
    User::new(None).press("n2.79<Enter><Esc>").sees("? unknown").misses("in support");
}

#[test]
fn a_failed_save_loses_nothing() {
    let (mut user, _, folder) = with_file(BY_HAND);
    let elsewhere = tempfile::tempdir().unwrap();
    folder.close().unwrap();
    user.press("2<Down>c<Enter>qy").sees("cannot be written");
    assert!(!user.app.has_quit());
    let path = elsewhere.path().join("rescued.toml");
    user.paste(path.display()).press("<Enter>");
    assert!(user.app.has_quit() && read(&path).starts_with(BY_HAND) && read(&path).contains("edge-2"));
}

#[test]
fn an_export_asks_before_it_replaces_a_file_and_never_replaces_the_estate() {
    let (mut user, estate, folder) = with_file(BY_HAND);
    let path = folder.path().join("plan.md");
    fs::write(&path, "notes").unwrap();
    let link = folder.path().join("link.md");
    fs::hard_link(&estate, &link).unwrap();
    user.press("e").paste(estate.display()).press("<Enter>").sees("the estate's own file");
    user.press("<Esc>e").paste(path.with_extension("pdf").display()).press("<Enter>").sees("cannot be written as .pdf");
    user.press("<Esc>e")
        .paste(format!("{}/windows/", folder.path().display()))
        .press("<Enter>")
        .sees("Wrote README.md");
    user.press("e").paste(link.display()).press("<Enter>").sees("it holds an estate");
    user.paste(path.display()).press("<Enter>n");
    assert_eq!([read(&estate), read(&path)], [BY_HAND, "notes"]);
    user.press("e").paste(path.display()).press("<Enter>y");
    assert!(read(&path).starts_with("# Upgrade plan"));
}

#[test]
fn an_example_never_takes_the_place_of_the_users_estate() {
    let (mut user, ..) = with_file(BY_HAND);
    user.press("o").misses("mixed-fleet");
    User::new(None).press(ENTER_WINDOWS_SHOP).press("o").misses("mixed-fleet");
    assert!(User::new(None).press("o<Enter>").sees("shop").press(":q").app.has_quit());
}

#[test]
fn every_change_can_be_undone() {
    let mut user = User::example("mixed-fleet");
    let before = user.press("2").screen();
    user.press("<Down><Down>x").misses("billing  ").press("c<Enter>").sees("intranet-2").press("3pg<Up><Enter>2");
    user.press("uuuuu").sees("nothing to undo").press("<Up><Up><Up><Up><Up><Up><Up>");
    assert_eq!(user.screen(), before);
}

#[test]
fn goal_edition_and_date_replan_at_once() {
    let mut user = User::new(None);
    user.press("n2.8.2<Enter><Esc>3g<End><Enter>2.9<Enter>").sees("2.8.2 → 2.9.3");
    user.press("p").sees("2.8.2 → 2.9.12");
    user.press("t2024-10-30<Enter>").sees("→ 2.9.3");
    user.press("g<End><Enter>2.7<Enter>").sees("lies behind");
}

#[test]
fn fields_complete_from_the_catalog() {
    let mut user = User::example("mixed-fleet");
    user.press("2a<Tab>k<Tab>").sees("Distribution  k3s");
    user.press("1.28.1<Right>")
        .sees("Version       v1.28.15+k3s1")
        .press("<Right>")
        .sees("Version       v1.28.14+k3s1");
    user.press("<Enter>").sees("cluster-1").sees("v1.28.14+k3s1");
}

#[test]
fn a_cell_starts_a_cluster() {
    let mut user = User::new(None);
    user.press("bmoverlap-windows<Enter>a")
        .sees("Distribution  rke1")
        .sees("Version       1.22")
        .sees("Windows nodes 2019");
}

#[test]
fn headers_stay_while_the_grid_scrolls() {
    let mut user = User::new(None);
    user.press("b").sees("1.35").misses("1.18").press("<End> <End>").press(&"h".repeat(30));
    user.sees("Rancher  ").sees("1.18").misses("1.35").sees("2.5.0").misses("2.14");
}

#[test]
fn the_estate_sorts_and_filters() {
    let place = |user: &User, name| user.screen().find(name).unwrap();
    let mut user = User::example("mixed-fleet");
    user.press("2N");
    assert!(place(&user, "analytics") < place(&user, "billing"));
    user.press("N");
    assert!(place(&user, "analytics") > place(&user, "billing"));
    user.press("/K3S south<Enter>")
        .sees("store-south")
        .misses("store-north")
        .press("x<Esc>")
        .sees("store-north")
        .misses("store-south");
}

#[test]
fn like_steps_fold_into_a_row_that_opens() {
    let mut user = User::example("mixed-fleet");
    user.press("/store-<Enter>").sees("▸ 2 clusters").misses("└ store");
    user.press("<Right>").sees("└ store").press("<Down><Left>").misses("└ store");
}

#[test]
fn a_fold_hides_no_warning() {
    let cluster = |name: &str, more: &str| {
        format!("[[cluster]]\nname = '{name}'\ndistribution = 'rke2'\nversion = '1.28.15'\n{more}\n")
    };
    let clusters =
        [cluster("a", ""), cluster("b", ""), cluster("windows", "managed = 'imported'\nwindows = 2019")].concat();
    let (mut user, ..) = with_file(&format!("rancher.version = '2.9.3'\nplan.to_kubernetes = '1.29'\n{clusters}"));
    user.sees("▸ 2 clusters").press("<End>").sees("Rancher does not upgrade the");
}

#[test]
fn a_step_is_copied_through_the_terminal() {
    let mut user = User::example("rke1-windows");
    // The Base64 of its two headings.
    assert!(user.press("<Enter><Down>c").written.starts_with(b"\x1b]52;c;IyMgT24gUmFuY2hlciAyLjUKCiMjIyBTdGVwIDEK"));
}

#[test]
fn the_mouse_selects_and_scrolls() {
    let mut user = User::example("rke1-windows");
    user.resize(80, 40).click("On Rancher 2.6").click("▸ On Rancher 2.6").click("Move the workloads").sees("Why step");
    user.mouse(MouseEventKind::ScrollDown, 5, 5).sees("│ Validate the workloads");
    user.click("Estate").click("shop").click("shop").sees("Edit the cluster");
}

#[test]
fn what_changes_nothing_draws_nothing() {
    let mut app = User::new(None).app;
    let moved = MouseEvent { kind: MouseEventKind::Moved, column: 3, row: 3, modifiers: KeyModifiers::NONE };
    assert_eq!([app.handle(&Event::Mouse(moved)), app.handle(&Event::FocusGained)], [None, None]);
}

#[test]
fn no_name_disturbs_the_screen() {
    let mut user = User::example("rke1-windows");
    user.press("2a").paste(format!("\x1b[2J\u{202e}{}\n\tx", "東京".repeat(30))).press("<Tab>rke1<Tab>1.19<Enter>");
    for script in ["", "d", "<Esc>3<End>", "e", "<Esc>1]"] {
        let screen = user.press(script).press("<Left>").screen();
        assert!(!screen.contains(['\x1b', '\u{202e}', '\t']));
        let boxed = screen.lines().filter(|line| line.starts_with('│'));
        assert!(
            boxed.map(|line| (line.width(), line.chars().last())).all(|end| matches!(end, (80, Some('│' | '╮' | '╯')))),
            "{screen}"
        );
    }
}

#[test]
fn without_colour_nothing_is_lost() {
    let open = |has_colour| {
        let mut user = User::of(App::new(&CATALOG, None, AS_OF.parse().unwrap(), has_colour));
        user.press("o<Enter>");
        (user.screen(), user.buffer().content.iter().any(|cell| cell.fg != Color::Reset || cell.bg != Color::Reset))
    };
    let (coloured, plain) = (open(true), open(false));
    assert_eq!((coloured.0, coloured.1, plain.1), (plain.0, true, false));
}

fn events() -> impl Strategy<Value = Vec<Event>> {
    use KeyCode::*;
    use MouseEventKind::{ScrollDown, ScrollLeft, ScrollRight, ScrollUp};
    let codes = select(vec![
        Enter, Enter, Esc, Esc, Esc, Tab, BackTab, Up, Down, Down, Left, Right, Home, End, PageUp, PageDown, Backspace,
        Delete,
    ]);
    let letters = select("123/?[] acdegjkmnopqtuvxyNKVS.é東".chars().map(Char).collect::<Vec<_>>());
    let chord =
        select(vec!['c', 'r', 's', 'u', 'w']).prop_map(|letter| KeyEvent::new(Char(letter), KeyModifiers::CONTROL));
    let words = select(vec![
        "rke1",
        "aks",
        "1.19",
        "1.65535",
        "2.5.9",
        "2.65535.1",
        "2019",
        "unknown",
        "yes",
        "2020-01-01",
        "9999-12-31",
    ]);
    let kinds = select(vec![
        MouseEventKind::Down(MouseButton::Left),
        MouseEventKind::Down(MouseButton::Left),
        ScrollUp,
        ScrollDown,
        ScrollLeft,
        ScrollRight,
    ]);
    let mouse = (kinds, 0..140u16, 0..40u16).prop_map(|(kind, column, row)| MouseEvent {
        kind,
        column,
        row,
        modifiers: KeyModifiers::NONE,
    });
    let size = prop_oneof![1 => Just((1, 1)), 1 => (1..64u16, 1..18u16), 2 => (60..64u16, 16..19u16), 6 => (60..210u16, 16..64u16)];
    let one = prop_oneof![
        24 => prop_oneof![codes, letters].prop_map(|code| Event::Key(code.into())),
        1 => chord.prop_map(Event::Key),
        2 => words.prop_map(|word| Event::Paste(word.into())),
        1 => any::<Vec<char>>().prop_map(|text| Event::Paste(text.into_iter().collect())),
        4 => mouse.prop_map(Event::Mouse),
        3 => size.prop_map(|(width, height)| Event::Resize(width, height)),
    ];
    let entry = (select(vec!["rke1", "rke2", "aks"]), select(vec!["1.19", "1.28", "1.33", "1.65535", "unknown"]))
        .prop_map(|(distribution, version)| {
            keys(&format!("<Esc>2a<Tab>{distribution}<Tab>{version}<Enter>3")).into_iter().map(Event::Key).collect()
        });
    prop::collection::vec(prop_oneof![60 => one.prop_map(|event| vec![event]), 1 => entry], 400)
        .prop_map(|runs| runs.concat())
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    /// Effects are dropped, so that no random file is written.
    #[test]
    fn no_keys_pastes_or_sizes_cause_a_panic(start in select(vec!["", "o<Enter>", "o<Down><Enter>", "o<End><Enter>"]), events in events()) {
        let mut user = User::new(None);
        user.press(start);
        for event in events {
            match event {
                Event::Resize(width, height) => _ = user.resize(width, height),
                event => _ = user.app.handle(&event),
            }
            let buffer = user.buffer();
            prop_assert!(buffer.content.iter().all(|cell| !cell.symbol().contains(char::is_control)));
        }
    }
}
