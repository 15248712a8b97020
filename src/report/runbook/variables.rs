//! The values that commands need: quoted if the estate has them, and otherwise shell variables.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use strum::IntoEnumIterator;

use super::procedure::Value;
use crate::plan::Owner;

/// Longer names are cut, since they end up in the names of files and objects.
const MAX_STEM_LENGTH: usize = 30;

#[derive(Serialize)]
pub struct Variable {
    name: String,
    meaning: String,
}

pub struct Variables {
    stems: HashMap<Owner, String>,
    taken_stems: HashSet<String>,
    declared: Vec<Variable>,
    places: HashMap<(Owner, String), usize>,
    names: HashSet<String>,
    by_name: HashMap<String, usize>,
}

/// One word of the shell, which stands for exactly `text`.
pub fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Lower-case letters, digits and single hyphens, which any file, object or snapshot may be named with.
pub fn slug(text: &str) -> String {
    let parts: Vec<&str> = text.split(|it: char| !it.is_ascii_alphanumeric()).filter(|part| !part.is_empty()).collect();
    parts.join("-").to_ascii_lowercase()
}

/// `wanted`, or else the first of `wanted-2`, `wanted-3` and so on that is not taken.
pub fn claim(taken: &mut HashSet<String>, wanted: &str, separator: char) -> String {
    let numbered = (2..).map(|number| format!("{wanted}{separator}{number}"));
    [wanted.into()].into_iter().chain(numbered).find(|name| taken.insert(name.clone())).unwrap_or_default()
}

fn name_for(stem: &str, key: &str) -> String {
    slug(&format!("{stem} {key}")).replace('-', "_").to_uppercase()
}

impl Default for Variables {
    fn default() -> Self {
        let (stems, declared, places, by_name) = Default::default();
        let names = Value::iter().map(|value| value.name().into()).collect();
        Self { stems, taken_stems: HashSet::from_iter(["wave".into()]), declared, places, names, by_name }
    }
}

impl Variables {
    /// A slug for the owner that starts with a letter, and that no other owner has.
    pub fn stem(&mut self, owner: &Owner) -> &str {
        self.stems.entry(owner.clone()).or_insert_with(|| {
            let wanted = match owner {
                Owner::Rancher => "rancher".into(),
                Owner::NewRancher => "new-rancher".into(),
                Owner::Cluster(name) => match slug(&name.chars().take(MAX_STEM_LENGTH).collect::<String>()) {
                    own if own.starts_with(|first: char| first.is_ascii_alphabetic()) && !own.ends_with("rancher") => {
                        own
                    }
                    own => slug(&format!("cluster-{own}")),
                },
            };
            claim(&mut self.taken_stems, &wanted, '-')
        })
    }

    /// The word for a value. `meaning` tells the operator what to fill in, with `{}` for the owner.
    pub fn word(&mut self, known: Option<&String>, owner: &Owner, key: &str, meaning: &str) -> String {
        known.map_or_else(|| format!("\"${}\"", self.declare(owner, key, meaning)), |text| quote(text))
    }

    fn declare(&mut self, owner: &Owner, key: &str, meaning: &str) -> &str {
        let wanted = name_for(self.stem(owner), key);
        let place = *self.places.entry((owner.clone(), wanted)).or_insert_with_key(|(_, wanted)| {
            let whose = match owner {
                Owner::Rancher => "Rancher",
                Owner::NewRancher => "the new Rancher",
                Owner::Cluster(name) => name,
            };
            let name = claim(&mut self.names, wanted, '_');
            self.by_name.insert(name.clone(), self.declared.len());
            self.declared.push(Variable { name, meaning: meaning.replace("{}", whose) });
            self.declared.len() - 1
        });
        &self.declared[place].name
    }

    /// The variable for a value, if some step has needed one.
    pub fn declared(&self, owner: &Owner, key: &str) -> Option<&str> {
        let place = self.places.get(&(owner.clone(), name_for(self.stems.get(owner)?, key)))?;
        Some(&self.declared[*place].name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// Those that some block uses, by name.
    pub fn among(&self, words: &BTreeSet<String>) -> Vec<&Variable> {
        words.iter().filter_map(|word| Some(&self.declared[*self.by_name.get(word)?])).collect()
    }
}
