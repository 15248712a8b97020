//! Fields as they were typed. The estate file, the flags and the app's forms are all read through here.

use std::collections::BTreeMap;

use strum::{Display, EnumString, IntoStaticStr, VariantNames};

use super::values::{
    cluster_version, days, hold, kubernetes_minor, name, or_unknown, rancher_target, rancher_version, windows,
    yes_or_no,
};
use super::{Cluster, Intent, Managed, Rancher, Successor, UNKNOWN};
use crate::catalog::Catalog;
use crate::error::{InputError, choose};
use crate::goal::{Goal, Targets};
use crate::text::join;
use crate::version::{Distribution, Version};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Key {
    Name,
    Distribution,
    Version,
    Edition,
    Install,
    Local,
    Managed,
    Windows,
    Hold,
    Datastore,
    Stage,
    Goal,
    ToRancher,
    ToKubernetes,
    Within,
    Route,
    Done,
}

impl Key {
    pub const RANCHER: &[Self] = &[Self::Version, Self::Edition, Self::Install];
    pub const CLUSTER: &[Self] = &[
        Self::Name,
        Self::Distribution,
        Self::Version,
        Self::Local,
        Self::Managed,
        Self::Windows,
        Self::Hold,
        Self::Datastore,
    ];
    pub const SUCCESSOR: &[Self] = &[Self::Version, Self::Windows, Self::Stage];
    pub const GOAL: &[Self] = &[Self::Goal, Self::ToRancher, Self::ToKubernetes, Self::Within];
    pub const PLAN: &[Self] = &[Self::Goal, Self::ToRancher, Self::ToKubernetes, Self::Within, Self::Route, Self::Done];

    /// Whether `word` spells this key, in any letter case and with `-` for `_`.
    pub fn is(self, word: &str) -> bool {
        word.trim().replace('-', "_").eq_ignore_ascii_case(self.into())
    }

    pub fn among(keys: &[Self], word: &str) -> Result<Self, InputError> {
        keys.iter().copied().find(|key| key.is(word)).ok_or_else(|| {
            let names: Vec<&str> = keys.iter().map(Into::into).collect();
            InputError::unknown("key", word, &names)
        })
    }

    pub fn fault(self, error: InputError) -> FieldError {
        FieldError { key: self, error }
    }
}

/// Bad input, and the field that holds it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FieldError {
    pub key: Key,
    pub error: InputError,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum GoalName {
    Latest,
    Supported,
    LeaveRke1,
}

/// The text of each field of one table. An empty field is an absent one.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Draft(BTreeMap<Key, String>);

impl Draft {
    pub fn get(&self, key: Key) -> Option<&str> {
        self.0.get(&key).map(String::as_str)
    }

    pub fn set(&mut self, key: Key, text: &str) {
        match text.trim() {
            "" => self.0.remove(&key),
            text => self.0.insert(key, text.into()),
        };
    }

    pub fn with(mut self, key: Key, value: Option<impl ToString>) -> Self {
        self.set(key, &value.map(|value| value.to_string()).unwrap_or_default());
        self
    }

    pub fn optional<T>(
        &self,
        key: Key,
        read: impl FnOnce(&str) -> Result<T, InputError>,
    ) -> Result<Option<T>, FieldError> {
        self.get(key).map(read).transpose().map_err(|error| key.fault(error))
    }

    fn required<T>(
        &self,
        key: Key,
        example: &str,
        read: impl FnOnce(&str) -> Result<T, InputError>,
    ) -> Result<T, FieldError> {
        let missing = || InputError::new(format!("`{key}` is missing")).help(format!("write one, such as {example}"));
        self.optional(key, read)?.ok_or_else(|| key.fault(missing()))
    }

    fn word<T: std::str::FromStr + VariantNames>(&self, key: Key) -> Result<Option<T>, FieldError> {
        self.optional(key, |word| choose(&format!("{key} value"), word))
    }

    pub fn rancher(&self) -> Result<Rancher, FieldError> {
        Ok(Rancher {
            version: self.required(Key::Version, "2.9.3", rancher_version)?,
            edition: self.word(Key::Edition)?.unwrap_or_default(),
            install: self.word(Key::Install)?.unwrap_or_default(),
        })
    }

    pub fn cluster(&self, catalog: &Catalog) -> Result<Cluster, FieldError> {
        let name = self.required(Key::Name, "shop", name)?;
        let distribution = self.required(Key::Distribution, "rke2", or_unknown(|word| choose("distribution", word)))?;
        let version =
            self.required(Key::Version, "1.30", or_unknown(|text| cluster_version(text, distribution, catalog)))?;
        let cluster = Cluster {
            name,
            distribution: distribution.or_else(|| version.as_ref()?.distribution()),
            local: self.optional(Key::Local, yes_or_no)?.unwrap_or_default(),
            managed: self.word(Key::Managed)?,
            windows: self.optional(Key::Windows, or_unknown(windows))?.unwrap_or(Some(Vec::new())),
            hold: self.optional(Key::Hold, |text| hold(text, version.as_ref()))?,
            datastore: self.word(Key::Datastore)?,
            successor: None,
            version,
        };
        if cluster.local && cluster.managed == Some(Managed::Provisioned) {
            let error = InputError::new("Rancher cannot have provisioned the cluster that it runs on");
            return Err(Key::Managed.fault(error.help("leave `managed` out")));
        }
        Ok(cluster)
    }

    pub fn successor(&self, catalog: &Catalog) -> Result<Successor, FieldError> {
        let version = |text: &str| cluster_version(text, Some(Distribution::Rke2), catalog);
        Ok(Successor {
            version: self.required(Key::Version, "v1.22.10+rke2r2", version)?,
            windows: self.optional(Key::Windows, windows)?.unwrap_or_default(),
            stage: self.word(Key::Stage)?.unwrap_or_default(),
        })
    }

    pub fn goal(&self) -> Result<Option<Goal>, FieldError> {
        let within = self.optional(Key::Within, days)?;
        let targets = Targets {
            rancher: self.optional(Key::ToRancher, rancher_target)?,
            kubernetes: self.optional(Key::ToKubernetes, kubernetes_minor)?,
        };
        let goal = match (self.optional(Key::Goal, |word| choose("goal", word))?, targets != Targets::default()) {
            (None, false) => None,
            (None, true) => Some(Goal::Versions(targets)),
            (Some(GoalName::Latest), false) => Some(Goal::Latest),
            (Some(GoalName::Supported), false) => {
                Some(Goal::Supported { within: within.unwrap_or(Goal::DEFAULT_WITHIN) })
            }
            (Some(GoalName::LeaveRke1), false) => Some(Goal::LeaveRke1),
            (Some(_), true) => {
                let error = InputError::new("a goal and versions to reach exclude each other");
                return Err(Key::Goal.fault(error.help("keep one of the two")));
            }
        };
        if within.is_some() && !matches!(goal, Some(Goal::Supported { .. })) {
            let error = InputError::new("`within` belongs to the goal `supported`");
            return Err(Key::Within.fault(error.help("set that goal, or leave it out")));
        }
        Ok(goal)
    }

    pub fn intent(&self) -> Result<Intent, FieldError> {
        let done = self.get(Key::Done).unwrap_or_default().lines().map(String::from).collect();
        Ok(Intent { goal: self.goal()?, route: self.word(Key::Route)?.unwrap_or_default(), done })
    }
}

impl From<&Rancher> for Draft {
    fn from(rancher: &Rancher) -> Self {
        (Self::default().with(Key::Version, Some(&rancher.version)))
            .with(Key::Edition, Some(rancher.edition))
            .with(Key::Install, Some(rancher.install))
    }
}

impl From<&Cluster> for Draft {
    fn from(cluster: &Cluster) -> Self {
        let windows = |releases: &Vec<_>| join(releases, ", ");
        (Self::default().with(Key::Name, Some(&cluster.name)))
            .with(Key::Distribution, Some(cluster.distribution.map_or(UNKNOWN, Distribution::key)))
            .with(Key::Version, Some(cluster.version.as_ref().map_or(UNKNOWN.into(), Version::to_string)))
            .with(Key::Local, if cluster.local { Some("yes") } else { cluster.is_named_local().then_some("no") })
            .with(Key::Managed, cluster.managed)
            .with(Key::Windows, Some(cluster.windows.as_ref().map_or(UNKNOWN.into(), windows)))
            .with(Key::Hold, cluster.hold)
            .with(Key::Datastore, cluster.datastore)
    }
}

impl From<&Goal> for Draft {
    fn from(goal: &Goal) -> Self {
        let named = |name| Self::default().with(Key::Goal, Some(name));
        match goal {
            Goal::Latest => named(GoalName::Latest),
            Goal::LeaveRke1 => named(GoalName::LeaveRke1),
            Goal::Supported { within } => {
                named(GoalName::Supported).with(Key::Within, Some(within).filter(|&&days| days != Goal::DEFAULT_WITHIN))
            }
            Goal::Versions(to) => {
                Self::default().with(Key::ToRancher, to.rancher.as_ref()).with(Key::ToKubernetes, to.kubernetes)
            }
        }
    }
}
