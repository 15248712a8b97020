//! The lists that can be chosen from anywhere.

use super::cost::{self, Cost};
use super::{Item, Picker, forms};
use crate::estate::{EXAMPLES, Edit, Goal};
use crate::plan::{Plan, RouteSummary};
use crate::text::count;
use crate::tui::session::Session;
use crate::tui::view::{Context, Tab};

pub fn examples() -> Picker {
    let summary = |text: &'static str| text.lines().next().unwrap_or_default().trim_start_matches("# ");
    let items = EXAMPLES.map(|(name, text)| Item::new(name, summary(text))).into();
    let open = |index: usize, cx: &mut Context| {
        cx.session.adopt(EXAMPLES[index].1).unwrap_or_else(|error| cx.complain(error));
        cx.show(Tab::Plan);
    };
    Picker::new("Open an example", items, 0, Box::new(open))
}

pub fn goal(session: &Session) -> Picker {
    let now = session.estate().intent.goal.clone().unwrap_or_default();
    let within = if let Goal::Supported { within } = now { within } else { Goal::DEFAULT_WITHIN };
    let goals = [Goal::Latest, Goal::Supported { within }, Goal::LeaveRke1];
    let other = Item::new("other…", "named versions, or other days of support");
    let items = goals.iter().map(|goal| Item::new(goal, "")).chain([other]).collect();
    let selected = goals.iter().position(|goal| *goal == now).unwrap_or(goals.len());
    let costs = goals.iter().map(|goal| Cost::of(Edit::Goal(goal.clone()))).collect();
    let choose = move |index: usize, cx: &mut Context| match goals.get(index) {
        Some(goal) => cx.edit(Edit::Goal(goal.clone()), format!("The goal is now: {goal}.")),
        None => cx.open(forms::goal(&cx.session)),
    };
    Picker::new("Goal", items, selected, Box::new(choose)).with_costs(costs)
}

pub fn route(plan: &Plan) -> Picker {
    let item = |it: &RouteSummary| {
        Item::new(it.route, format!("{}, {}", cost::in_words(it), count(it.removals_at_once, "API")))
    };
    let routes: Vec<_> = plan.routes.iter().map(|summary| summary.route).collect();
    let selected = routes.iter().position(|&route| route == plan.route).unwrap_or_default();
    let choose = move |index: usize, cx: &mut Context| {
        cx.edit(Edit::Route(routes[index]), format!("The route is now {}.", routes[index]));
    };
    let items = plan.routes.iter().map(item).collect();
    Picker::new("Route, with the most APIs lost at once", items, selected, Box::new(choose))
}
