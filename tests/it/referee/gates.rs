//! The gates around a step, as the comment at the top of `data/gates.toml` states them.

use toml::Value;

use super::{Cluster, Estate, Numbers, Referee, Step, has, numbers, within, word};

/// A gate that is due. A check is one of which the estate does not say whether it applies.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Due {
    pub id: String,
    pub is_check: bool,
    pub follows: bool,
    /// Whether it is only a note on the step.
    pub is_note: bool,
    pub is_step: bool,
    /// Whether it is in the step's list of risks.
    pub is_listed: bool,
}

/// One gate, at one step.
#[derive(Clone, Copy)]
struct Case<'a> {
    gate: &'a Value,
    estate: &'a Estate,
    cluster: Option<&'a Cluster>,
    removes_flags: bool,
}

impl Referee {
    /// In the catalog's order. `estate` is as it is before the step.
    pub fn gates(&self, estate: &Estate, step: &Step) -> Vec<Due> {
        let cluster = estate.clusters.iter().find(|it| Some(&it.name) == step.cluster.as_ref());
        let (from, to) = match (&*step.action, cluster) {
            ("upgrade-rancher", _) => (numbers(&estate.rancher), numbers(&step.to)),
            ("upgrade-cluster", Some(it)) => (numbers(&it.version), numbers(&step.to)),
            ("upgrade-nodes", Some(it)) => (vec![1, it.lag.unwrap()], numbers(&it.version)),
            ("upgrade-addon", Some(it)) => (numbers(&it.addons[step.addon.as_ref().unwrap()]), numbers(&step.to)),
            ("move-rancher", _) => (Vec::new(), numbers(&estate.rancher)),
            _ => (Vec::new(), numbers(&step.to)),
        };
        let is_removed =
            |row: &Value| from.len() > 1 && (from[1] + 1..=to[1]).contains(&numbers(word(row, "removed"))[1]);
        let removes_flags = self.rows("removed_flags").iter().any(is_removed);
        let cases = self.rows("gates").iter().chain(self.rows("risks")).map(|gate| Case {
            gate,
            estate,
            cluster,
            removes_flags,
        });
        cases.filter(|case| case.guards(step, &from, &to)).filter_map(|case| case.due()).collect()
    }
}

impl Case<'_> {
    fn guards(&self, step: &Step, from: &Numbers, to: &Numbers) -> bool {
        let &Self { gate, estate, cluster, .. } = self;
        let (at, addon) = (numbers(word(gate, "at")), word(gate, "addon"));
        let is_first = match word(gate, "each") {
            "step" => true,
            "line" => from.get(..2) != to.get(..2),
            _ => at.is_empty() || *from < at,
        };
        let distribution =
            cluster.map_or("", |it| if step.action == "provision-cluster" { "rke2" } else { &it.distribution });
        let has_addon = match (&step.addon, cluster) {
            (Some(upgraded), _) => upgraded == addon,
            (_, cluster) => cluster.is_none_or(|it| it.addons.contains_key(addon)),
        };
        has(gate, "guards", &step.action)
            && is_first
            && (gate.get("affects").is_none() || meets(gate, from, to))
            && at <= *to
            && ["", &estate.rancher].contains(&word(gate, "leaving"))
            && (gate.get("distributions").is_none() || has(gate, "distributions", distribution))
            && (addon.is_empty() || has_addon)
    }

    fn due(&self) -> Option<Due> {
        let (gate, flag) = (self.gate, |key| self.gate.get(key).is_some());
        let local = self.estate.clusters.iter().find(|it| it.role == "local");
        let line = local.and_then(|it| it.addons.get(word(gate, "addon")));
        let is_met = flag("needs") && line.is_some_and(|line| numbers(line) >= numbers(word(gate, "needs")));
        let applies = match gate.get("when") {
            Some(condition) => self.holds(condition),
            None if is_met => Some(false),
            None => flag("certain").then_some(true),
        };
        let applies = all([gate.get("only").map_or(Some(true), |it| self.holds(it)), applies]);
        let (id, is_check) = (word(gate, "id").into(), applies.is_none());
        let (follows, is_note) = (flag("after"), is_check && flag("quiet") && !flag("harm"));
        let is_step = if is_check { follows && !is_note } else { !(flag("quiet") && flag("harm")) };
        let is_listed = !follows && !is_note && (is_check || flag("harm"));
        (applies != Some(false)).then_some(Due { id, is_check, follows, is_note, is_step, is_listed })
    }

    /// `None` is unknown.
    fn holds(&self, condition: &Value) -> Option<bool> {
        let role = self.cluster.map_or("local", |it| it.role);
        let stated = |fact: &str| match fact {
            "namespace" => Some("cattle-system"),
            "distribution" => Some(&*self.cluster?.distribution),
            _ => self.cluster?.facts.get(&*fact.replace('-', "_")).copied(),
        };
        let not = |it: Option<bool>| it.map(|holds| !holds);
        Some(match (condition, condition.as_str().unwrap_or(word(condition, "fact"))) {
            (Value::Array(parts), _) => all(parts.iter().map(|it| self.holds(it)))?,
            (_, "") if condition.get("not").is_some() => !self.holds(&condition["not"])?,
            (_, "") if condition.get("cluster").is_some() => {
                let clusters = &self.estate.clusters;
                let has_local = clusters.iter().any(|it| it.role == "local");
                let candidates = clusters.iter().map(Some).chain((!has_local).then_some(None));
                let lacks = all(candidates.map(|cluster| not(Self { cluster, ..*self }.holds(&condition["cluster"]))))?;
                (!lacks || clusters.len() > usize::from(has_local)).then_some(!lacks)?
            }
            (_, "") => !all(condition["any"].as_array().unwrap().iter().map(|it| not(self.holds(it))))?,
            (_, "helm") => true,
            (_, "known-systems" | "known-cgroups") => false,
            (_, "prime") => self.estate.is_prime,
            (_, "airgap") => self.estate.is_airgapped,
            (_, "terraform") => {
                self.estate.clusters.iter().any(|it| it.facts.get("upgrade_with") == Some(&"terraform"))
            }
            (_, wanted @ ("local" | "provisioned" | "imported")) => role == wanted,
            (_, "windows") => self.cluster.is_some_and(|it| it.has_windows),
            (_, "removed-flag") => (!self.removes_flags).then_some(false)?,
            (_, "unprovisioned") => role != "provisioned",
            (_, "imported-windows") => role == "imported" && self.cluster?.has_windows,
            (_, "leaping") => numbers(&self.cluster?.version) < numbers(word(self.gate, "at")),
            (Value::String(_), fact) => stated(fact)? == "true",
            (_, fact) if has(condition, "is", stated(fact)?) => true,
            (_, fact) => {
                (condition.get("is_not").is_none() || has(condition, "is_not", stated(fact)?)).then_some(false)?
            }
        })
    }
}

/// Whether a step meets a risk. A start without a patch is the oldest of its minor, and such a target is the newest.
pub fn meets(risk: &Value, from: &[u32], to: &[u32]) -> bool {
    let is_in = |key, version: &[u32]| risk[key].as_array().unwrap().iter().any(|span| within(Some(span), version));
    let [oldest, newest] = [(from, 0), (to, u32::MAX)].map(|(it, filler)| [it, &[filler; 3]].concat());
    let newest = if to.len() == 2 { &newest } else { to };
    is_in("affects", newest)
        && (risk.get("from").is_none() || !from.is_empty() && is_in("from", from))
        && (risk.get("bug").is_some() || from.is_empty() || !is_in("affects", &oldest))
}

fn all(parts: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let parts = Vec::from_iter(parts);
    if parts.contains(&Some(false)) { Some(false) } else { (!parts.contains(&None)).then_some(true) }
}
