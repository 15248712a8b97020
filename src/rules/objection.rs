//! What a rule answers with.

use crate::catalog::{Basis, Catalog};
use crate::finding::{Finding, Rule, Severity};

/// How much an objection weighs, the lightest first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Weight {
    #[default]
    Note,
    Warning,
    /// The catalog lacks what the rule needs.
    Unverified,
    /// The search obeys it, and the verifier only warns.
    Advice,
    /// A hard or policy rule is broken.
    Broken,
}

impl Weight {
    /// The heaviest objection, found without wording any.
    pub fn of(judge: impl FnOnce(&mut Objections)) -> Self {
        let mut objections = Objections { heaviest: Self::Note, worded: None };
        judge(&mut objections);
        objections.heaviest
    }

    pub fn stops_search(self) -> bool {
        self >= Self::Advice
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Objection {
    pub weight: Weight,
    pub finding: Finding,
}

/// Takes the objections of rules. The search asks thousands of times, so text is made only if it will be read.
pub struct Objections<'a> {
    heaviest: Weight,
    worded: Option<(&'a Catalog, Vec<Objection>)>,
}

impl<'a> Objections<'a> {
    pub fn worded(catalog: &'a Catalog, judge: impl FnOnce(&mut Objections)) -> Vec<Objection> {
        let mut objections = Objections { heaviest: Weight::Note, worded: Some((catalog, Vec::new())) };
        judge(&mut objections);
        objections.worded.map(|(_, worded)| worded).unwrap_or_default()
    }

    /// The objections that the search obeys, in words.
    pub fn barring(catalog: &'a Catalog, judge: impl FnOnce(&mut Objections)) -> impl Iterator<Item = Finding> {
        Self::worded(catalog, judge).into_iter().filter(|it| it.weight.stops_search()).map(|it| it.finding)
    }

    /// Objects on the strength of `basis`, or else of the rule's own source.
    pub fn raise(&mut self, weight: Weight, rule: Rule, basis: Option<&Basis>, text: impl FnOnce() -> String) {
        let grounds = self.worded.as_ref().and_then(|&(catalog, _)| catalog.grounds(rule, basis));
        self.raise_as(weight, rule.into(), grounds, text);
    }

    pub(super) fn raise_as(&mut self, weight: Weight, id: &str, basis: Option<&Basis>, text: impl FnOnce() -> String) {
        self.heaviest = self.heaviest.max(weight);
        let Some((catalog, worded)) = &mut self.worded else { return };
        let severity = match weight {
            Weight::Note => Severity::Note,
            Weight::Warning | Weight::Unverified | Weight::Advice => Severity::Warning,
            Weight::Broken => Severity::Error,
        };
        worded.push(Objection { weight, finding: catalog.cite(Finding::new(severity, id, text()), basis) });
    }
}
