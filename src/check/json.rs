//! Reads the JSON of a plan.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::{Order, ParsedChange, ParsedStep};
use crate::action::Action;
use crate::catalog::Catalog;
use crate::estate::{Estate, Goal, Key, Table, addon_name};
use crate::io::json::FORMAT;
use crate::io::{InputError, choose};
use crate::plan::{Change, StepName};
use crate::rules::ClusterChange;
use crate::version::{Version, WindowsRelease};

#[derive(Deserialize)]
struct Entry {
    action: Action,
    #[serde(default)]
    key: String,
    cluster: Option<String>,
    addon: Option<String>,
    rancher: Option<String>,
    rule: Option<String>,
    #[serde(default)]
    from: String,
    #[serde(default)]
    to: String,
    #[serde(default)]
    windows: Vec<WindowsRelease>,
    text: Option<String>,
}

/// Fields stay as text until they are needed, because a plan may have a million steps.
type Fields<'t> = HashMap<String, &'t RawValue>;

fn field<'t, T: Deserialize<'t>>(plan: &Fields<'t>, key: &str) -> Option<T> {
    serde_json::from_str(plan.get(key)?.get()).ok()
}

pub fn parse(text: &str, catalog: &Catalog) -> Result<Order, InputError> {
    let plan: Fields =
        serde_json::from_str(text).map_err(|error| InputError::new(format!("not valid JSON: {error}")))?;
    let not_a_plan = || InputError::new("this JSON is not a plan").help("make one with `ranchpath plan --format json`");
    let entries = field::<Vec<&RawValue>>(&plan, "steps").filter(|_| field(&plan, "kind") == Some("plan"));
    let entries = entries.ok_or_else(not_a_plan)?;
    if let Some(newer) = field::<u64>(&plan, "format").filter(|&format| format > FORMAT.into()) {
        return Err(InputError::newer_format(newer));
    }
    let within = |part: String| {
        move |error: InputError| InputError { cause: format!("{part}: {}", error.cause), line: None, ..error }
    };
    let steps =
        (1..).zip(entries).map(|(number, entry)| step(entry, catalog).map_err(within(format!("step {number}"))));
    let start = start(&plan, catalog).ok_or_else(not_a_plan)?.map_err(within("start".into()))?;
    Ok(Order { steps: steps.collect::<Result<_, _>>()?, start: Some(start), title: None })
}

/// `start` has the keys of an estate file, so it is parsed as one. The plan's goal replaces the estate's.
fn start(plan: &Fields, catalog: &Catalog) -> Option<Result<Estate, InputError>> {
    let mut start: Map<String, Value> = field(plan, "start")?;
    let intent = start.entry("plan").or_insert(Map::new().into()).as_object_mut()?;
    for key in Option::<Goal>::keys().map(Key::name) {
        intent.remove(key);
        intent.extend(field(plan, key).map(|value| (key.into(), value)));
    }
    Some(Estate::parse(&toml::to_string(&start).ok()?, catalog))
}

fn step(entry: &RawValue, catalog: &Catalog) -> Result<ParsedStep, InputError> {
    let Entry { action, key, cluster, addon, rancher, rule, from, to, windows, text } =
        serde_json::from_str(entry.get()).map_err(|error| InputError::new(error.to_string()))?;
    let version = || to.parse::<Version>();
    let change = match (action, rule) {
        (_, Some(rule)) => {
            let owner = cluster.as_ref().map_or(key.find('/'), |name| key.starts_with(name).then_some(name.len()));
            let name = owner.and_then(|end| StepName::parse(key.get(end + 1..)?, catalog));
            Change::Task(name.filter(|it| it.cause.is_some()).unwrap_or_else(|| StepName::task(rule.as_str().into())))
        }
        (Action::Prepare, None) => return Err(InputError::new("`rule` is missing")),
        (Action::UpgradeRancher | Action::InstallRancher, _) => Change::UpgradeRancher(version()?),
        (Action::RetireRancher, _) => Change::RetireRancher,
        _ if cluster.is_none() => return Err(InputError::new("`cluster` is missing")),
        (Action::UpgradeCluster, _) => Change::Cluster(ClusterChange::Upgrade(version()?)),
        (Action::ProvisionCluster, _) => Change::Cluster(ClusterChange::Provision { version: version()?, windows }),
        (Action::ReplaceWindowsNodes, _) => {
            Change::Cluster(ClusterChange::ReplaceWindows { from: from.parse()?, to: to.parse()? })
        }
        _ => match ClusterChange::PLAIN.into_iter().find(|it| it.action() == action) {
            Some(change) => Change::Cluster(change),
            None if action == Action::UpgradeNodeOs => super::resolve::system(catalog, &to)?,
            None => super::resolve::addon(catalog, addon_name(&addon.unwrap_or_default())?, &to)?,
        },
    };
    let side = rancher.map(|word| choose("rancher value", &word)).transpose()?.unwrap_or_default();
    let text = text.unwrap_or(format!("{action} {to}"));
    Ok(ParsedStep { line: None, text, cluster, side: Some(side), change: ParsedChange::One(change) })
}
