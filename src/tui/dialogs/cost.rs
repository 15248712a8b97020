//! What a choice would come to, before it is taken.

use std::sync::Arc;

use crate::estate::{Edit, Estate};
use crate::plan::{Plan, RouteSummary};
use crate::text::count;
use crate::tui::background::Derived;
use crate::tui::revision::Revision;

/// The plan of the estate after a change of goal or of schedule, in a few words.
#[derive(Default)]
pub struct Cost {
    pub edit: Option<Edit>,
    text: Derived<Option<Edit>, String>,
}

/// `supported, 29 steps, 34 h, until 2027-05-11`.
pub fn in_words(it: &RouteSummary) -> String {
    let end = it.end.map(|end| format!(", until {end}")).unwrap_or_default();
    format!("{}, {}, {} h{end}", it.verdict, count(it.steps, "step"), it.hours)
}

fn changed(estate: &Estate, edit: Edit) -> Estate {
    let mut estate = estate.clone();
    match edit {
        Edit::Goal(goal) => estate.intent.goal = Some(goal),
        Edit::Schedule(pace) => estate.pace = pace,
        _ => {}
    }
    estate
}

impl Cost {
    /// That of a usual text, so that a dialog keeps its size when the text comes.
    pub const WIDTH: usize = 46;

    pub fn of(edit: Edit) -> Self {
        Self { edit: Some(edit), ..Self::default() }
    }

    pub fn renew(&mut self, revision: &Arc<Revision>) -> &Self {
        self.text.renew(revision, self.edit.clone(), |revision, edit| {
            let edit = edit.filter(|_| !revision.estate().is_empty());
            let summary = |plan: Plan| in_words(&RouteSummary::of(plan.route, &plan));
            let plan = edit.map(|edit| revision.draft_of(&changed(revision.estate(), edit)));
            plan.map(|plan| plan.map_or_else(|error| error.to_string(), summary)).unwrap_or_default()
        });
        self
    }

    pub fn is_stale(&self) -> bool {
        self.text.is_stale()
    }

    pub fn text(&self) -> &str {
        self.text.get().filter(|_| !self.is_stale()).map_or("planning…", |text| text)
    }
}
