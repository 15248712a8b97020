//! The findings of `preflight` that the user has accepted.

use serde::Serialize;

use super::fields::{optional, required, table, values};
use super::{FieldError, Key, RawFields, Table};
use crate::catalog::Catalog;
use crate::io::InputError;

table! {
    /// Objects that a check of `preflight` finds, and that do not stand in the way.
    #[derive(Debug, Clone, PartialEq, Eq, Serialize)]
    #[non_exhaustive]
    pub struct Silence {
        /// The id of the check, gate or risk.
        rule: String = required("budget-blocks-drain").read_as(values::risk_id), RULE;
        /// A pattern for the objects' names, in which `*` stands for any text.
        names: String = required("shop/*");
        /// A pattern for the clusters' names. Without it, every cluster counts, and Rancher too.
        cluster?: String = optional();
        /// Why they do not matter.
        reason: String = required("the owners drain it by hand").read_as(values::line);
    }
}

impl Silence {
    /// Refuses a rule that would silence nothing.
    pub(super) fn of(raw: &RawFields, catalog: &Catalog) -> Result<Self, FieldError> {
        let silence = Self::read(raw)?;
        let probed = catalog.gates().filter(|gate| gate.probe.is_some()).map(|gate| &*gate.id);
        let ids = Vec::from_iter(catalog.tables.checks.iter().map(|check| &*check.id).chain(probed));
        match ids.contains(&&*silence.rule) {
            true => Ok(silence),
            false => Err(Key::RULE.error(InputError::unknown("check", &silence.rule, &ids))),
        }
    }

    pub(crate) fn covers(&self, rule: &str, cluster: Option<&str>, object: &str) -> bool {
        let is_own = |pattern: &String| cluster.is_some_and(|name| matches(pattern, name));
        self.rule == rule && self.cluster.as_ref().is_none_or(is_own) && matches(&self.names, object)
    }
}

/// Letter case makes no difference.
fn matches(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (pattern.to_lowercase(), name.to_lowercase());
    let parts: Vec<&str> = pattern.split('*').collect();
    let [first, middle @ .., last] = parts.as_slice() else { return pattern == name };
    let inner = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner.and_then(|inner| middle.iter().try_fold(inner, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

#[test]
fn a_star_stands_for_any_text_and_nothing_else_does() {
    let patterns = ["shop/db", "Shop/*", "*/db", "*", "s*p*b", "shop", "shop/d?", "*db*db", "shop/db*b"];
    assert_eq!(patterns.map(|it| matches(it, "shop/db")), [true, true, true, true, true, false, false, false, false]);
}
