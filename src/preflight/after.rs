//! The questions after a step. Its key says all that they need, so the estate may already have been brought up to date.

use serde_json::Value;

use super::StepState;
use super::questions::{Place, Question, Questions, is_on_successor, running, version_pattern};
use crate::action::Action;
use crate::catalog::{Catalog, Moment, Probe};
use crate::estate::Side;
use crate::io::InputError;
use crate::plan::{EstateState, Owner, Plan, StepKind};
use crate::text::quoted;
use crate::version::Version;

/// The step that a key names, and the last part of the key.
fn taken<'s, 'a>(now: &'s EstateState<'a>, key: &'s str) -> Option<(StepKind<'s, 'a>, &'s str)> {
    key.match_indices('/').find_map(|(end, _)| {
        let (owner, parts) = (&key[..end], Vec::from_iter(key[end + 1..].split('/')));
        let action: Action = parts[0].parse().ok()?;
        let cluster = now.cluster(owner).filter(|_| !action.is_of_rancher());
        let mut ranchers = [(Owner::Rancher, Side::Old), (Owner::NewRancher, Side::New)].into_iter();
        let side = cluster.map(|it| it.state.side).or_else(|| Some(ranchers.find(|it| it.0.word() == owner)?.1))?;
        let addon = parts.get(1).copied().filter(|_| action == Action::UpgradeAddon);
        (cluster.is_some() || action.is_of_rancher() || action == Action::Prepare)
            .then_some((StepKind { action, side, cluster, addon }, parts[parts.len() - 1]))
    })
}

pub fn questions<'a>(catalog: &'a Catalog, plan: &'a Plan, key: &str) -> Result<Questions<'a>, InputError> {
    let (now, named) = (plan.initial_state(catalog), plan.step_named(key));
    let key = named.as_ref().ok().filter(|step| step.short_name == key).map_or(key, |step| &step.key);
    if key.parse::<usize>().is_ok() {
        let help =
            named.map_or("write its key".into(), |step| format!("if you took {}, write that", quoted(&step.key)));
        return Err(InputError::new("a step's number changes once the estate is brought up to date").help(help));
    }
    let unknown = || named.clone().err().unwrap_or_else(|| InputError::new("that step is of no cluster of the estate"));
    let (kind, target) = taken(&now, key).ok_or_else(unknown)?;
    if kind.action == Action::Prepare {
        return Err(InputError::new("that step changes no version").help("check it with --step"));
    }
    let moves = matches!(kind.action, Action::UpgradeRancher | Action::UpgradeCluster | Action::UpgradeNodes);
    let version: Option<Version> = moves.then(|| target.parse().map_err(|_| unknown())).transpose()?;
    let words = component_words(catalog, kind, target).ok_or_else(unknown)?;

    let mut questions = Questions::default();
    questions.steps.push(named.map_or_else(
        |_| StepState::past(key, kind.cluster.map(|it| it.name())),
        |step| StepState::of(plan, step, true),
    ));
    questions.steps[0].waits_for.clear();
    for check in kind.checks(&now, Moment::After) {
        let fill = |place: Place<'a>, probe: &Probe| {
            let is_own = kind.cluster.is_none() || !matches!(place, Place::Rancher(_));
            let distribution =
                kind.cluster.filter(|_| is_own && !is_on_successor(kind.action)).map(|it| it.state.distribution);
            let version = version.clone().filter(|_| is_own).or_else(|| Some(running(&now, place)?.bare()));
            let version = version.map(|it| ("{version}", version_pattern(&it, distribution)));
            Some(
                words
                    .iter()
                    .chain(&version)
                    .fold(probe.filter.clone(), |filter, (word, value)| filter.replace(word, value)),
            )
        };
        let own = questions.of_check(&now, kind, check, fill);
        questions.all.extend(own.into_iter().map(|it| Question { step: Some(0), ..it }));
    }
    Ok(questions)
}

/// What is filled into the filters after the step of an add-on or a system, unless `target` is not a line of one.
fn component_words(catalog: &Catalog, kind: StepKind, target: &str) -> Option<Vec<(&'static str, String)>> {
    let text = |text: &str| Value::from(text).to_string();
    match (kind.action, kind.addon) {
        (Action::UpgradeNodeOs, _) => {
            let new = catalog.read_system(target)?.line?;
            let is_own = |system: &String| {
                *system == new.system
                    || catalog.system(system).is_some_and(|it| it.successor.as_ref() == Some(&new.system))
            };
            let older =
                catalog.tables.system_lines.iter().filter(|row| is_own(&row.system) && row.line.order < new.line.order);
            let patterns = Vec::from_iter(older.map(|row| catalog.system_pattern(row)));
            (!patterns.is_empty()).then(|| vec![("{older}", text(&patterns.join("|")))])
        }
        (_, Some(name)) => {
            let of_addon = || catalog.addon_lines(name).iter().rev().find_map(|row| row.chart.as_deref());
            let chart = catalog.chart(name).map(|it| it.chart()).or_else(of_addon).unwrap_or(name);
            let line = format!("^v?{}[.]", target.replace('.', "[.]"));
            let is_line = target.split('.').all(|part| part.parse::<u16>().is_ok());
            is_line.then(|| vec![("{chart}", text(chart)), ("{line}", text(&line))])
        }
        _ => Some(Vec::new()),
    }
}
