//! The form for a goal of named versions or days.

use itertools::Itertools;

use super::{harvesters, kubernetes_minors, rancher_releases, words};
use crate::catalog::Channel;
use crate::estate::{Edit, Estate, FieldError, Goal, GoalName, Key, RawFields, Table, Targets};
use crate::io::InputError;
use crate::plan::{Start, require_ahead};
use crate::tui::dialogs::form::{Form, Subject};
use crate::tui::session::Session;
use crate::tui::view::Context;
use crate::version::Version;

pub struct GoalForm;

pub fn goal(session: &Session) -> Form<GoalForm> {
    let stored = session.estate().intent.goal.as_ref().filter(|goal| matches!(goal, Goal::Versions(_)));
    Form::new("Goal", GoalForm, RawFields::from(&stored.cloned()))
}

/// A goal is checked at every key, and like clusters add nothing to that but time.
fn one_of_each_kind(estate: &Estate) -> Estate {
    let kinds = estate.clusters.iter().unique_by(|it| {
        let addons = Vec::from_iter(it.addons.iter().map(|(name, addon)| (name, &addon.version)));
        (
            it.distribution,
            it.minor(),
            it.local,
            it.hold,
            &it.windows,
            &it.node_os.0,
            addons,
            (!it.nodes.is_empty()).then_some(&it.name),
        )
    });
    let (rancher, new_rancher) = (estate.rancher.clone(), estate.new_rancher.clone());
    Estate { rancher, new_rancher, clusters: kinds.cloned().collect(), ..Estate::default() }
}

impl Subject for GoalForm {
    type Value = Goal;

    const FIELDS: &[(Key, &str, &str)] = &[
        (Key::TO_RANCHER, "Rancher", "a line or a release to reach"),
        (Key::TO_KUBERNETES, "Kubernetes", "a minor for every cluster to reach"),
        (Key::TO_WINDOWS, "Windows", "a release for every Windows node"),
        (Key::TO_HARVESTER, "Harvester", "a line or a release to reach"),
        (Key::TO_ADDON, "Add-ons", "lines to reach, as in longhorn=1.6"),
        (Key::TO_OS, "Node systems", "lines to reach, as in rhel=9"),
        (Key::WITHIN, "Or days", "how long everything has to stay in support"),
    ];

    fn choices(&self, key: Key, _: &RawFields, session: &Session) -> Vec<String> {
        let servers = session.catalog.tables.windows_releases.iter().rev();
        let mut choices = match key {
            Key::TO_RANCHER => words(rancher_releases(session).map(Version::minor)),
            Key::TO_KUBERNETES => words(kubernetes_minors(session).iter().rev()),
            Key::TO_WINDOWS => words(servers.filter(|it| it.channel == Channel::Ltsc).map(|server| &server.release)),
            Key::TO_HARVESTER => harvesters(session),
            _ => Vec::new(),
        };
        choices.dedup();
        choices
    }

    fn read(&self, raw: &RawFields, session: &Session) -> Result<Goal, FieldError> {
        let named = Targets::keys().find(|&key| raw.get(key).is_some());
        if raw.get(Key::WITHIN).is_some() && named.is_some() {
            return Err(Key::WITHIN.error(InputError::new("name either versions or days")));
        }
        let goal =
            Option::<Goal>::read(&raw.clone().with(Key::GOAL, raw.get(Key::WITHIN).map(|_| GoalName::Supported)))?;
        let goal = goal.ok_or_else(|| Key::TO_RANCHER.error(InputError::new("fill in one of the fields")))?;
        let estate = &one_of_each_kind(session.estate());
        let start = Start::of(session.catalog, estate, session.as_of()).estate;
        let Err(error) = require_ahead(&start, estate, &goal) else { return Ok(goal) };
        let is_to_blame = |&key: &Key| {
            let alone = Option::<Goal>::read(&RawFields::default().with(key, raw.get(key))).ok().flatten();
            alone.is_some_and(|goal| require_ahead(&start, estate, &goal).as_ref() == Err(&error))
        };
        Err(Targets::keys().find(is_to_blame).or(named).unwrap_or(Key::WITHIN).error(error))
    }

    fn costed(&self, goal: Goal) -> Option<Edit> {
        Some(Edit::Goal(goal))
    }

    fn submit(&self, goal: Goal, cx: &mut Context) {
        cx.edit(Edit::Goal(goal.clone()), format!("The goal is now: {goal}."));
    }
}
