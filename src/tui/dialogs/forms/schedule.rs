//! The form for the schedule.

use super::words;
use crate::estate::{Edit, FieldError, Key, Pace, RawFields, Table};
use crate::tui::dialogs::form::{Form, Subject};
use crate::tui::session::Session;
use crate::tui::view::Context;

pub struct ScheduleForm;

pub fn schedule(session: &Session) -> Form<ScheduleForm> {
    Form::new("The schedule", ScheduleForm, RawFields::from(&session.estate().pace))
}

impl Subject for ScheduleForm {
    type Value = Pace;

    const FIELDS: &[(Key, &str, &str)] = &[
        (Key::START, "First day", "today"),
        (Key::DAYS, "Days", "any (or sat, sun)"),
        (Key::FREEZES, "Freezes", "none (or 2027-12-15..2028-01-05, with commas)"),
        (Key::WINDOW, "Window", "4 hours"),
        (Key::SOAK, "Soak", "7 days after a disruptive step"),
        (Key::WAVES, "Waves", "1, 10%, 100% of many like clusters"),
        (Key::WAVE_SOAK, "Between waves", "1 day"),
        (Key::PARALLEL, "At once", "a whole wave"),
        (Key::TOLERATE, "May fail", "none of a wave (or 2, or 5%)"),
    ];

    fn choices(&self, key: Key, _: &RawFields, _: &Session) -> Vec<String> {
        if key == Key::DAYS { words(["sat, sun", "mon-thu", "mon-fri"]) } else { Vec::new() }
    }

    fn read(&self, raw: &RawFields, _: &Session) -> Result<Pace, FieldError> {
        Pace::read(raw)
    }

    fn costed(&self, pace: Pace) -> Option<Edit> {
        Some(Edit::Schedule(pace))
    }

    fn submit(&self, pace: Pace, cx: &mut Context) {
        if pace != cx.session.estate().pace {
            cx.edit(Edit::Schedule(pace), "Changed the schedule.");
        }
    }
}
