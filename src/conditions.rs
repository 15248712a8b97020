//! Conditions over the facts of an estate. Each is true, false, or unknown if the estate does not say.

use serde::Deserialize;
use serde_json::Value;

/// In this order, "and" is the minimum and "or" the maximum.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Truth {
    No,
    Unknown,
    Yes,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl From<Option<bool>> for Truth {
    fn from(holds: Option<bool>) -> Self {
        holds.map_or(Self::Unknown, Self::from)
    }
}

/// `data/gates.toml` says how it is written.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Value")]
pub enum Condition {
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    /// Some cluster of the Rancher meets the condition.
    Cluster(Box<Self>),
    Test(FactTest),
}

/// A test of one fact. A fact that is yes or no needs no words.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FactTest {
    pub fact: Fact,
    #[serde(default)]
    is: Vec<String>,
    #[serde(default)]
    is_not: Vec<String>,
}

/// `rules/facts.rs` looks them up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fact {
    Helm,
    Prime,
    Airgap,
    Terraform,
    Local,
    Provisioned,
    Unprovisioned,
    Imported,
    Windows,
    ImportedWindows,
    Leaping,
    PodSecurityPolicy,
    Cni,
    CloudProvider,
    Ingress,
    OsImage,
    Runtime,
    Rpm,
    KnownSystems,
    KnownCgroups,
    Distribution,
    Datastore,
    Profile,
    Flag,
    RemovedFlag,
    Volume,
    Namespace,
    SignIn,
}

/// The condition that always holds.
impl Default for Condition {
    fn default() -> Self {
        Self::All(Vec::new())
    }
}

impl std::ops::Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        if self == Self::Unknown { self } else { (self == Self::No).into() }
    }
}

impl TryFrom<Value> for Condition {
    type Error = serde_json::Error;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let each = |parts: &[Value]| parts.iter().cloned().map(Self::try_from).collect::<Result<_, _>>();
        let only_field = value.as_object().filter(|fields| fields.len() == 1).and_then(|fields| fields.iter().next());
        match (&value, only_field.map(|(key, part)| (key.as_str(), part))) {
            (Value::Array(parts), _) => each(parts).map(Self::All),
            (_, Some(("any", Value::Array(parts)))) => each(parts).map(Self::Any),
            (_, Some(("not", part))) => Ok(Self::Not(Box::new(part.clone().try_into()?))),
            (_, Some(("cluster", part))) => Ok(Self::Cluster(Box::new(part.clone().try_into()?))),
            (Value::String(_), _) => serde_json::json!({ "fact": value }).try_into(),
            _ => serde_json::from_value(value).map(Self::Test),
        }
    }
}

impl FactTest {
    /// Whether the test holds for a value of its fact. With `is_not`, a value in neither list is unknown.
    pub fn holds_for(&self, value: Option<impl ToString>) -> Truth {
        let Some(value) = value.map(|it| it.to_string()) else { return Truth::Unknown };
        // Amazon Linux 2023 is not Amazon Linux 2.
        let starts_with = |word: &String| {
            let (word, is_open) = word.strip_suffix('*').map_or((&**word, false), |start| (start, true));
            value.split_at_checked(word.len()).is_some_and(|(start, rest)| {
                start.eq_ignore_ascii_case(word)
                    && (is_open || !rest.starts_with(|next: char| next.is_alphanumeric() || next == '-'))
            })
        };
        match self.is.iter().any(starts_with) {
            false if !self.is_not.is_empty() && !self.is_not.iter().any(starts_with) => Truth::Unknown,
            is => is.into(),
        }
    }

    /// Whether the test holds for any value of a list, if the list is known.
    pub fn holds_for_any(&self, values: Option<impl IntoIterator<Item = impl ToString>>) -> Truth {
        let Some(values) = values else { return Truth::Unknown };
        values.into_iter().map(|value| self.holds_for(Some(value))).max().unwrap_or(Truth::No)
    }
}
