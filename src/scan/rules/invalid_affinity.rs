//! An affinity that the API server refuses, or of which it drops a part.

use super::Issue;
use crate::finding::{Rule, Severity};
use crate::scan::pod::{PREFERRED, Pod, REQUIRED};
use crate::scan::tree::Node;
use crate::text::quoted;

const REFUSED: &str = "The API server refuses the object.";
const DROPPED: &str = "Strict validation refuses that, and otherwise it is dropped in silence, with the rule in it.";
const SHAPE: &str = "Write a rule that has to hold as required…: {nodeSelectorTerms: [{matchExpressions: […]}]}, and a wish as \
                     preferred…: [{weight: 1, preference: {matchExpressions: […]}}].";

pub fn judge(pod: Pod<'_>) -> Vec<Issue<'_>> {
    let mut issues = Vec::new();
    let mut fault =
        |at, text: String, help| issues.push(Issue::new(Rule::InvalidAffinity, Severity::Error, at, text, help));
    let stranger =
        |node, known: &[&str]| Node::entries(node).map(|(key, _)| key).find(|key| !known.contains(&key.text()));
    let Some(affinity) = pod.spec.get("affinity") else { return Vec::new() };
    let mut strangers = vec![stranger(affinity, &["nodeAffinity", "podAffinity", "podAntiAffinity"])];
    for (kind, rules) in affinity.entries() {
        strangers.push(stranger(rules, &[REQUIRED, PREFERRED]).filter(|_| kind.text().ends_with("Affinity")));
        for (key, value) in
            [REQUIRED, PREFERRED].into_iter().filter(|it| rules.get(it).is_some()).filter_map(|it| rules.entry(it))
        {
            let is_selector = kind.text() == "nodeAffinity" && key.text() == REQUIRED;
            if is_selector && !value.is_map() {
                fault(key, format!("A required node affinity is a map, and not a list. {REFUSED}"), SHAPE);
            } else if is_selector && value.items_of("nodeSelectorTerms").is_empty() {
                fault(key, format!("A required node affinity needs a list of nodeSelectorTerms. {REFUSED}"), SHAPE);
            } else if is_selector {
                strangers.push(stranger(value, &["nodeSelectorTerms"]));
                strangers.extend(pod.terms().iter().map(|term| stranger(term, &["matchExpressions", "matchFields"])));
            } else if !value.is_list() {
                fault(key, format!("This has to be a list. {REFUSED}"), "Start each of its entries with a dash.");
            } else if kind.text() == "nodeAffinity" {
                strangers.extend(value.items().iter().map(|wish| stranger(wish, &["weight", "preference"])));
            }
        }
    }
    for key in strangers.into_iter().flatten() {
        fault(key, format!("{} is no field here. {DROPPED}", quoted(key.text())), SHAPE);
    }
    issues
}
