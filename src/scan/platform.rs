//! A cluster as a pod sees it: one node of each kind, with the labels and the taint that its distribution sets.

use std::collections::BTreeMap;
use std::fmt;

use crate::catalog::{Catalog, Duty, LinuxTaint};
use crate::estate::{Cluster, Key, Managed, RawFields, plausible_minor};
use crate::io::InputError;
use crate::text::join;
use crate::version::{Distribution, Minor, Version, WindowsRelease};

pub const BUILD_LABEL: &str = "node.kubernetes.io/windows-build";
pub const OS_LABELS: [&str; 2] = ["kubernetes.io/os", "beta.kubernetes.io/os"];

/// What workloads run on.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Platform {
    /// If `None`, nothing is assumed about the nodes' role labels.
    pub distribution: Option<Distribution>,
    /// The Kubernetes minor version.
    pub minor: Minor,
    /// The releases of its Windows nodes.
    pub windows: Vec<WindowsRelease>,
    /// Whether Rancher provisioned it.
    pub is_provisioned: bool,
    /// The line of each add-on that is known.
    pub addons: BTreeMap<String, Minor>,
}

impl Platform {
    /// Reads a minor, or a cluster such as `rke2:1.30:windows=2022`.
    pub fn parse(spec: &str, catalog: &Catalog) -> Result<Self, InputError> {
        if !spec.contains(':') {
            let minor = plausible_minor(&spec.parse::<Version>()?.minor().to_string(), catalog)?;
            let (windows, addons) = Default::default();
            return Ok(Self { distribution: None, minor, windows, is_provisioned: true, addons });
        }
        let fields = RawFields::from_spec(spec)?.with(Key::NAME, Some("scanned"));
        Self::of(&fields.cluster(catalog).map_err(|error| error.error)?)
    }

    /// The inverse of `parse`.
    pub(super) fn spec(&self) -> String {
        let Some(distribution) = self.distribution else { return self.minor.to_string() };
        let windows = self.windows.first().map(|_| format!(":windows={}", join(&self.windows, ",")));
        let managed = if self.is_provisioned { "" } else { ":managed=imported" };
        format!("{}:{}{}{managed}", distribution.key(), self.minor, windows.unwrap_or_default())
    }

    pub(super) fn of(cluster: &Cluster) -> Result<Self, InputError> {
        let unknown =
            |what| InputError::new(format!("a scan needs its {what}")).help("write it like rke2:1.30:windows=2022");
        let addons = cluster.addons.iter().filter_map(|(name, it)| Some((name.clone(), it.application()?.minor())));
        Ok(Self {
            distribution: cluster.distribution,
            minor: cluster.minor().ok_or_else(|| unknown("Kubernetes version"))?,
            windows: cluster.all_windows().ok_or_else(|| unknown("Windows releases"))?,
            is_provisioned: !cluster.local && cluster.managed != Some(Managed::Imported),
            addons: addons.collect(),
        })
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.distribution.map_or("Kubernetes".into(), |it| it.to_string()), self.minor)
    }
}

pub struct Host<'c> {
    pub duty: Duty,
    pub windows: Option<WindowsRelease>,
    pub taint: Option<&'c LinuxTaint>,
    labels: Vec<(&'c str, String)>,
}

pub struct Hosts<'c> {
    pub platform: Platform,
    pub all: Vec<Host<'c>>,
    /// The labels for which the catalog knows which nodes have them.
    known: Vec<&'c str>,
}

impl<'c> Hosts<'c> {
    pub fn of(catalog: &'c Catalog, platform: &Platform) -> Self {
        let (tables, distribution) = (&catalog.tables, platform.distribution);
        let taint =
            tables.linux_taints.iter().find(|it| Some(it.distribution) == distribution && !platform.windows.is_empty());
        let host = |duty, windows: Option<&WindowsRelease>| {
            let roles = tables.role_labels.iter().filter(|row| {
                distribution.is_some_and(|own| row.distributions.contains(&own))
                    && row.on == duty
                    && row.kubernetes.has_minor(platform.minor)
                    && (platform.is_provisioned || !row.provisioned)
            });
            let system = OS_LABELS.map(|label| (label, if windows.is_some() { "windows" } else { "linux" }.into()));
            let build =
                windows.and_then(|it| catalog.windows_server(it)).map(|it| (BUILD_LABEL, format!("10.0.{}", it.build)));
            let labels = roles.map(|row| (&*row.label, "true".into())).chain(system).chain(build).collect();
            Host { duty, windows: windows.cloned(), taint: taint.filter(|_| windows.is_none()), labels }
        };
        let servers = (!distribution.is_some_and(Distribution::is_hosted)).then(|| host(Duty::ControlPlane, None));
        let workers =
            [None].into_iter().chain(platform.windows.iter().map(Some)).map(|windows| host(Duty::Worker, windows));
        let roles = tables.role_labels.iter().map(|row| &*row.label).filter(|_| distribution.is_some());
        Self {
            platform: platform.clone(),
            all: servers.into_iter().chain(workers).collect(),
            known: roles.chain(OS_LABELS).chain([BUILD_LABEL]).collect(),
        }
    }

    pub fn knows(&self, label: &str) -> bool {
        self.known.contains(&label)
    }

    pub fn has(&self, label: &str) -> bool {
        self.all.iter().any(|host| host.label(label).is_some())
    }

    pub fn taint(&self) -> Option<&'c LinuxTaint> {
        self.all.iter().find_map(|host| host.taint)
    }
}

impl Host<'_> {
    pub fn label(&self, name: &str) -> Option<&str> {
        self.labels.iter().find(|(own, _)| *own == name).map(|(_, value)| &**value)
    }
}

impl fmt::Display for Host<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.windows, self.duty) {
            (Some(release), _) => write!(f, "Windows {release} workers"),
            (None, Duty::ControlPlane) => f.write_str("the control plane"),
            (None, Duty::Worker) => f.write_str("Linux workers"),
        }
    }
}
