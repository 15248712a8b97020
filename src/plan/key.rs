//! The key of a step, such as `shop/upgrade-addon/longhorn/1.6`. It stays the same from one plan to the next.

use std::fmt;
use std::sync::Arc;

use crate::action::Action;
use crate::catalog::Catalog;
use crate::estate::Cluster;
use crate::finding::Rule;
use crate::rules::components::{Component, Kind};
use crate::version::{Version, WindowsRelease};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct StepKey {
    pub owner: Owner,
    pub name: StepName,
}

/// Whose step it is.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Owner {
    Rancher,
    NewRancher,
    Cluster(Arc<str>),
}

/// What tells a step from the others of its owner.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct StepName {
    pub action: Action,
    pub cause: Option<TaskCause>,
    pub component: Option<String>,
    pub target: Option<Endpoint>,
}

/// What asks for a task, which is a step that changes no version.
#[derive(Debug, Clone, PartialEq, Eq, Hash, strum::Display)]
pub enum TaskCause {
    #[strum(to_string = "{0}")]
    Gate(String),
    #[strum(to_string = "{0}")]
    Rule(Rule),
}

/// What a step starts from or leads to.
#[derive(Debug, Clone, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Endpoint {
    #[strum(to_string = "{0}")]
    Version(Version),
    #[strum(to_string = "{0}")]
    Windows(WindowsRelease),
    /// A line of a chart, or a system with its line.
    #[strum(to_string = "{0}")]
    Named(String),
    None,
    Unknown,
}

impl From<Option<&Version>> for Endpoint {
    fn from(version: Option<&Version>) -> Self {
        version.cloned().map_or(Self::Unknown, Self::Version)
    }
}

impl Endpoint {
    /// A component's line, or the exact version that `cluster` states of it.
    pub fn of(catalog: &Catalog, component: &dyn Component, cluster: Option<&Cluster>) -> Self {
        let version = component.version_in(catalog, cluster);
        match component.kind() {
            Kind::Addon => version.parse().map_or(Self::Unknown, Self::Version),
            Kind::Chart => Self::Named(version),
            Kind::System => Self::Named(format!("{} {version}", component.name()).to_lowercase().replace(' ', "-")),
        }
    }

    pub fn version(&self) -> Option<&Version> {
        if let Self::Version(version) = self { Some(version) } else { None }
    }

    pub fn windows(&self) -> Option<&WindowsRelease> {
        if let Self::Windows(release) = self { Some(release) } else { None }
    }

    /// The same without a patch.
    pub fn line(&self) -> Self {
        self.version().map_or(self.clone(), |version| Self::Version(version.minor().into()))
    }
}

impl From<&str> for TaskCause {
    fn from(id: &str) -> Self {
        id.parse().map_or_else(|_| Self::Gate(id.into()), Self::Rule)
    }
}

impl StepName {
    /// That of a task, whichever step it is for.
    pub fn task(cause: TaskCause) -> Self {
        Self { action: Action::Prepare, cause: Some(cause), component: None, target: None }
    }

    /// Reads a key without its owner.
    pub fn parse(text: &str, catalog: &Catalog) -> Option<Self> {
        let (action, rest) = text.split_once('/').unwrap_or((text, ""));
        // An overlay's id may hold a slash.
        let ids = catalog.gates().map(|gate| &*gate.id).chain(Rule::TASKS.map(Into::into));
        let is_named = |id: &&str| rest.strip_prefix(id).is_some_and(|more| more.is_empty() || more.starts_with('/'));
        let action: Action = action.parse().ok()?;
        let id = ids.filter(|_| action != Action::UpgradeAddon).filter(is_named).max_by_key(|id| id.len());
        let mut parts: Vec<&str> = rest[id.map_or(0, str::len)..].split('/').filter(|it| !it.is_empty()).collect();
        let endpoint = |text: &&str| text.parse().map(Endpoint::Windows).or(text.parse().map(Endpoint::Version)).ok();
        let target = parts.last().and_then(endpoint).inspect(|_| parts.truncate(parts.len() - 1));
        let component = parts.pop().map(String::from);
        parts.is_empty().then(|| Self { action, cause: id.map(Into::into), component, target })
    }

    /// Whether only a Rancher has such a step. That tells its keys from those of a cluster named `rancher`.
    fn is_of_rancher(&self, catalog: &Catalog) -> bool {
        let Some(TaskCause::Gate(id)) = &self.cause else {
            return self.action.is_of_rancher()
                || matches!(self.cause, Some(TaskCause::Rule(Rule::CattleScheduling | Rule::Mirror)));
        };
        catalog.gate(id).is_some_and(|gate| {
            let version = self.target.as_ref().and_then(Endpoint::version).or(gate.at.as_ref());
            let mut guards = gate.guards.iter().map(|action| action.is_of_rancher());
            guards.clone().all(|it| it) || guards.any(|it| it) && version.is_none_or(|it| it.minor().major > 1)
        })
    }
}

impl StepKey {
    /// Reads an entry of `done`. A cluster's name may hold a slash, so `has_cluster` says where the name ends.
    pub fn parse(text: &str, catalog: &Catalog, has_cluster: impl Fn(&str) -> bool) -> Option<Self> {
        text.match_indices('/').find_map(|(end, _)| {
            let (word, name) = (&text[..end], StepName::parse(&text[end + 1..], catalog)?);
            let rancher = [Owner::Rancher, Owner::NewRancher].into_iter().find(|it| it.word() == word);
            let rancher = rancher.filter(|_| !has_cluster(word) || name.is_of_rancher(catalog));
            Some(Self { owner: rancher.or_else(|| has_cluster(word).then(|| Owner::Cluster(word.into())))?, name })
        })
    }

    pub fn with_target(&self, target: Option<Endpoint>) -> Self {
        Self { name: StepName { target, ..self.name.clone() }, ..self.clone() }
    }

    /// The same for any patch of its line.
    pub fn of_line(&self) -> Self {
        self.with_target(self.name.target.as_ref().map(Endpoint::line))
    }

    /// The key of a task, without what says which step the task is for.
    pub fn of_any_step(&self) -> Self {
        Self { name: StepName { component: None, target: None, ..self.name.clone() }, ..self.clone() }
    }

    /// Whether this is `key`, with or without its last parts.
    pub fn covers(&self, key: &Self) -> bool {
        self == key || *self == key.with_target(None) || *self == key.of_any_step()
    }
}

/// Eight consonants that stand for a key, so that they spell no word and no spreadsheet takes them for a number.
pub fn short_name(key: &str) -> String {
    const LETTERS: &[u8; 20] = b"bcdfghjklmnpqrstvwxz";
    // FNV-1a, which unlike the library's hashers is the same in every release.
    let hash = key
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    (0..8).map(|place| char::from(LETTERS[(hash / 20_u64.pow(place) % 20) as usize])).collect()
}

impl Owner {
    pub fn word(&self) -> &str {
        match self {
            Self::Rancher => "rancher",
            Self::NewRancher => "new-rancher",
            Self::Cluster(name) => name,
        }
    }
}

impl fmt::Display for StepKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let StepName { action, cause, component, target } = &self.name;
        write!(f, "{}/{action}", self.owner.word())?;
        cause.iter().try_for_each(|cause| write!(f, "/{cause}"))?;
        component.iter().try_for_each(|component| write!(f, "/{component}"))?;
        target.iter().try_for_each(|target| write!(f, "/{target}"))
    }
}
