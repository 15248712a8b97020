//! Words a gate or a risk for the step that it guards.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{GateContext, Gates};
use crate::catalog::{Gate, RemovedFlag};
use crate::conditions::Truth;
use crate::finding::{Applies, Risk};
use crate::rules::Upgrade;
use crate::sorting::SortSlice;
use crate::text::{list, some_of};
use crate::version::Version;

/// Thousands of steps can share one risk.
#[derive(Default)]
pub struct Worded<'a> {
    /// Those whose words follow from their id and their target.
    by_target: HashMap<(&'a str, Version), Arc<Risk>>,
    others: HashSet<Arc<Risk>>,
}

/// More would hide the rest of the sentence. The probe has them all.
const MAX_FLAGS: usize = 6;

impl<'a> Gates<'a> {
    /// The risks of a step, the worst first.
    pub fn risks(&mut self, context: &GateContext<'_, 'a>, listed: &[(&'a Gate, Truth)]) -> Vec<Arc<Risk>> {
        let word = |&(gate, applies): &(&'a Gate, Truth)| {
            let own = || Arc::new(context.risk(gate, applies));
            // These words also depend on the cluster, its Rancher or the add-on.
            if applies == Truth::Yes || gate.bug || gate.addon.is_none() && context.addon().is_some() {
                let new = own();
                let risk = Arc::clone(self.worded.others.get(&new).unwrap_or(&new));
                self.worded.others.insert(new);
                return risk;
            }
            Arc::clone(self.worded.by_target.entry((&gate.id, context.to.clone())).or_insert_with(own))
        };
        let mut risks: Vec<_> = listed.iter().map(word).collect();
        risks.order_by_key(|risk| (risk.applies, risk.harm));
        risks
    }
}

impl GateContext<'_, '_> {
    fn addon(&self) -> Option<&str> {
        self.operation.change.component().map(String::as_str)
    }

    pub fn risk(&self, gate: &Gate, applies: Truth) -> Risk {
        let (action, state) = (self.operation.change.action(), self.cluster.map(|cluster| &cluster.state));
        let step = Upgrade { action, state, addon: self.addon(), from: self.from.as_ref(), to: &self.to };
        let flag = gate.text.contains("{flags}").then(|| self.flags_at_stake().next()).flatten();
        let basis = flag.map_or(&gate.basis, |flag| &flag.basis);
        Risk {
            id: gate.id.clone(),
            applies: if applies == Truth::Yes { Applies::Yes } else { Applies::Unknown },
            harm: gate.harm(),
            title: self.filled(&gate.title),
            text: self.filled(&gate.text),
            action: self.filled(gate.action.as_ref().unwrap_or(&gate.title)),
            afterwards: gate.afterwards.as_ref().map(|text| self.filled(text)),
            avoidance: self.rules().avoidance(gate, step),
            source: self.estate.catalog().address(basis),
            confidence: basis.confidence,
            has_step: gate.is_step(applies),
        }
    }

    /// A text of a gate, with what it leaves open.
    pub(super) fn filled(&self, text: &str) -> String {
        if !text.contains('{') {
            return text.into();
        }
        let (catalog, line) = (self.estate.catalog(), self.to.minor());
        let companions = catalog.companions(line);
        let majors = |majors: &[u16]| match majors {
            [] => format!("the major for {line}"),
            _ => list(majors.iter().map(|major| format!("{major}.x")), "or"),
        };
        let most_flags = if self.stated_flags().next().is_some() { usize::MAX } else { MAX_FLAGS };
        let word = |name: &str| match name {
            "to" => self.to.to_string(),
            "line" => line.to_string(),
            "addon" => self.addon().map_or("", |name| catalog.addon_title(name)).into(),
            "charts" => majors(companions.map_or(&[], |row| &row.charts)),
            "terraform" => majors(companions.map_or(&[], |row| row.terraform.as_slice())),
            "flags" => some_of(&Vec::from_iter(self.flags_at_stake().map(RemovedFlag::path)), most_flags),
            _ => format!("{{{name}}}"),
        };
        let mut parts = text.split('{');
        let opening = parts.next().unwrap_or_default().to_owned();
        parts.fold(opening, |filled, part| match part.split_once('}') {
            Some((name, rest)) => filled + &word(name) + rest,
            None => filled + "{" + part,
        })
    }

    /// The removed flags that the cluster is known to have.
    fn stated_flags(&self) -> impl Iterator<Item = &RemovedFlag> {
        let stated = self.cluster.and_then(|cluster| cluster.state.facts.flags());
        self.removed_flags.iter().filter(move |row| stated.is_some_and(|flags| flags.has(&row.path())))
    }

    /// Those, or else all that the step removes.
    fn flags_at_stake(&self) -> impl Iterator<Item = &RemovedFlag> {
        let has_stated = self.stated_flags().next().is_some();
        self.stated_flags().chain(self.removed_flags.iter().filter(move |_| !has_stated))
    }

    /// A probe's filter, with the step's removed flags as a JSON list.
    pub fn filter(&self, filter: &str) -> String {
        let flags = serde_json::Value::from_iter(self.removed_flags.iter().map(RemovedFlag::path));
        filter.replace("{flags}", &flags.to_string())
    }
}
