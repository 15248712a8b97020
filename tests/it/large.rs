//! The app on an estate that is planned off the drawing thread, with keys that come before the plan does.

use std::fs;

use crossterm::event::Event;

use crate::app::with_file;
use crate::schedule::fleet;
use crate::user::{User, keys};

/// Gives the app no turn between the keys.
fn type_ahead(user: &mut User, script: &str) {
    for key in keys(script) {
        let effects = user.app.handle(&Event::Key(key)).unwrap_or_default();
        effects.into_iter().for_each(|effect| user.app.perform(effect, &mut user.written));
    }
}

#[test]
fn keys_that_are_typed_ahead_do_what_they_would_do_one_by_one() {
    for (script, clusters, ticks) in
        [("xxx<C-s>", 37, 0), ("xjxNNjx/-017<Enter>x<C-s>", 36, 0), ("xu3p   <C-s>", 40, 2)]
    {
        let [slow, quick] = [false, true].map(|is_ahead| {
            let (mut user, path, _folder) = with_file(&fleet([0, 0, 39]));
            user.press("2<Down><Down>");
            match is_ahead {
                true => type_ahead(&mut user, script),
                false => _ = user.press(script),
            }
            user.resize(80, 24);
            fs::read_to_string(path).unwrap()
        });
        assert_eq!(slow, quick);
        assert_eq!(
            [slow.matches("[[cluster]]").count(), slow.matches("[[finished]]").count()],
            [clusters, ticks],
            "{slow}"
        );
    }
}

#[test]
fn a_plan_from_before_a_change_is_marked_and_no_step_of_it_is_copied() {
    let (mut user, _, _folder) = with_file(&fleet([0, 0, 39]));
    user.press("<Enter><Down>").misses("out of date");
    type_ahead(&mut user, "t2026-01-01<Enter>");
    user.sees("out of date");
    type_ahead(&mut user, "d");
    user.misses("From the runbook").resize(80, 24).misses("out of date");
}

#[test]
fn ctrl_c_drops_the_keys_that_wait_and_does_not_quit() {
    let (mut user, _, _folder) = with_file(&fleet([0, 0, 39]));
    user.press("2<Down><Down>");
    type_ahead(&mut user, "xxx<C-c>");
    assert!(!user.resize(80, 24).sees("40 clusters").app.has_quit());
}
