//! What a rule answers with.

use super::RancherRules;
use crate::catalog::{Basis, Catalog, RuleSource, Strength};
use crate::finding::{Breach, Finding, Rule, Severity};

/// How much an objection weighs, the lightest first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Weight {
    #[default]
    Note,
    Warning,
    /// The catalog lacks what the rule needs.
    Unverified,
    /// A rule is broken in one of the two ways that a recovery allows.
    Waived,
    /// The search obeys it, and the verifier only warns.
    Advice,
    /// A hard or policy rule is broken.
    Broken,
}

impl Weight {
    pub fn stops_search(self) -> bool {
        self >= Self::Advice
    }
}

impl From<Strength> for Weight {
    fn from(strength: Strength) -> Self {
        if strength == Strength::Advice { Self::Advice } else { Self::Broken }
    }
}

impl From<Weight> for Severity {
    fn from(weight: Weight) -> Self {
        match weight {
            Weight::Note => Self::Note,
            Weight::Warning | Weight::Unverified | Weight::Waived | Weight::Advice => Self::Warning,
            Weight::Broken => Self::Error,
        }
    }
}

/// Why a cluster's state breaks a rule. That decides which changes may go ahead while it does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    /// The cluster is too old, and an upgrade of Rancher would widen the gap.
    Behind,
    /// The cluster is too new, and its own upgrade would widen the gap.
    Ahead,
    /// Something in the cluster has to be replaced or finished.
    Mismatch,
}

/// The rules that a cluster's state breaks.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Violations(pub(super) Vec<(Rule, Gap)>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Objection {
    pub weight: Weight,
    /// Whether it objects to a state, which steps may mend, and not to a step.
    pub is_of_state: bool,
    pub finding: Finding,
}

/// Collects the objections of rules. The search asks thousands of times, so text is made only if it will be read.
pub struct Objections<'a> {
    catalog: &'a Catalog,
    heaviest: Weight,
    violations: Violations,
    waived: Violations,
    worded: Option<Vec<Objection>>,
}

impl<'a> RancherRules<'a> {
    fn collect(&self, worded: Option<Vec<Objection>>, judge: impl FnOnce(&mut Objections)) -> Objections<'a> {
        let (heaviest, violations, waived) = Default::default();
        let mut objections = Objections { catalog: self.catalog, heaviest, violations, waived, worded };
        judge(&mut objections);
        objections
    }

    /// The weight of the heaviest objection.
    pub fn weigh(&self, judge: impl FnOnce(&mut Objections)) -> Weight {
        self.collect(None, judge).heaviest
    }

    /// Whether the search may go ahead.
    pub fn allows(&self, judge: impl FnOnce(&mut Objections)) -> bool {
        !self.weigh(judge).stops_search()
    }

    pub fn violations_in(&self, judge: impl FnOnce(&mut Objections)) -> Violations {
        self.collect(None, judge).violations
    }

    pub fn objections(&self, judge: impl FnOnce(&mut Objections)) -> Vec<Objection> {
        self.collect(Some(Vec::new()), judge).worded.unwrap_or_default()
    }

    /// The objections that stop the search, as errors.
    pub fn blockers(&self, judge: impl FnOnce(&mut Objections)) -> Vec<Finding> {
        let blocking = self.objections(judge).into_iter().filter(|it| it.weight.stops_search());
        blocking.map(|it| Finding { severity: Severity::Error, ..it.finding }).collect()
    }
}

impl Objections<'_> {
    /// Says that `rule` is broken. The weight is that of the rule's strength in the catalog.
    pub fn violation(&mut self, rule: Rule, basis: Option<&Basis>, text: impl FnOnce() -> String) {
        self.raise(self.weight_of(rule), rule, basis, text);
    }

    pub fn weight_of(&self, rule: Rule) -> Weight {
        self.catalog.strength(rule).into()
    }

    /// The same for advice that a plan cannot always follow. It has `weight`, unless an overlay enforces the rule.
    pub fn deviation(&mut self, weight: Weight, rule: Rule, basis: Option<&Basis>, text: impl FnOnce() -> String) {
        self.raise(if self.catalog.is_raised(rule) { Weight::Broken } else { weight }, rule, basis, text);
    }

    /// The same for a state of a cluster, which a recovery may waive.
    pub fn state_violation(&mut self, rule: Rule, gap: Gap, basis: Option<&Basis>, text: impl FnOnce() -> String) {
        self.violations.0.push((rule, gap));
        self.raise(if self.waived.cover(rule, gap) { Weight::Waived } else { self.weight_of(rule) }, rule, basis, text);
        self.last().into_iter().for_each(|last| last.is_of_state = true);
    }

    /// Objects with a weight that does not follow from the rule's strength. It cites `basis`, or else the rule's source.
    pub fn raise(&mut self, weight: Weight, rule: Rule, basis: Option<&Basis>, text: impl FnOnce() -> String) {
        let text = self.worded.is_some().then(text);
        self.record(weight, rule, basis, text);
    }

    fn record(&mut self, weight: Weight, rule: Rule, basis: Option<&Basis>, text: Option<String>) {
        let catalog = self.catalog;
        let weight = if weight == Weight::Advice && catalog.is_raised(rule) { Weight::Broken } else { weight };
        self.heaviest = self.heaviest.max(weight);
        let (Some(worded), Some(text)) = (&mut self.worded, text) else { return };
        let breach = match weight {
            Weight::Waived => Some(Breach::Unsupported),
            Weight::Broken => catalog.rule(rule).map(RuleSource::breach),
            _ => None,
        };
        let finding = catalog.cite(Finding::new(weight.into(), rule, text), catalog.grounds(rule, basis));
        worded.push(Objection { weight, is_of_state: false, finding: Finding { breach, ..finding } });
    }

    /// Says what comes of the last objection, where its rule has more than one outcome.
    pub(super) fn leads_to(&mut self, breach: Breach) {
        self.last().into_iter().for_each(|last| last.finding.breach = Some(breach));
    }

    fn last(&mut self) -> Option<&mut Objection> {
        self.worded.as_mut()?.last_mut()
    }

    /// Whether more objections would change nothing for the caller.
    pub(super) fn is_settled(&self) -> bool {
        self.worded.is_none() && self.heaviest.stops_search()
    }

    pub fn waiving(&mut self, violations: Violations, judge: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.waived, violations);
        judge(self);
        self.waived = outer;
    }
}
