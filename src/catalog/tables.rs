//! The one list of the catalog's tables.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::Deserialize;

use super::*;
use crate::sorting::SortSlice;

/// Declares each table with the type of its rows, its [`TableSpec`], and the order that its lookups need.
macro_rules! tables {
    ($($name:ident: $row:ty = $spec:expr $(, sorted by |$it:ident| $order:expr)?;)+) => {
        /// The facts that plans are made from.
        #[derive(Debug, Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub(crate) struct Tables {
            pub(super) date: Option<Date>,
            pub(super) listings_through: Option<Minor>,
            pub(super) sources: IndexMap<String, Source, RandomState>,
            $(pub $name: Vec<$row>,)+
        }

        const SPECS: &[(&str, TableSpec)] = &[$((stringify!($name), $spec)),+];

        impl Tables {
            pub(super) fn join(mut self, mut other: Self) -> Self {
                // Most tables are in one file, and need no copy.
                $(if self.$name.is_empty() { self.$name = other.$name } else { self.$name.append(&mut other.$name) })+
                self.sources.append(&mut other.sources);
                Self { date: self.date.or(other.date), listings_through: self.listings_through.or(other.listings_through), ..self }
            }

            /// No file has to keep its rows in order.
            pub(super) fn sort(&mut self) {
                self.sources.sort_unstable_keys();
                $($(self.$name.order_by(|a, b| Ord::cmp(&{ let $it = a; $order }, &{ let $it = b; $order }));)?)+
            }
        }
    };
}

tables! {
    addon_api_removals: AddonApiRemoval = key(&["api_version", "kind"]);
    addon_lines: AddonLine = key(&["addon", "line"]), sorted by |row| (&row.addon, row.line);
    addon_procedures: AddonProcedure = key(&["addon"]);
    addons: AddonName = key(&["name"]).unsourced();
    advisories: Advisory = key(&["id"]), sorted by |row| (row.severity, std::cmp::Reverse(row.published));
    api_removals: ApiRemoval = key(&["api_version", "kind"]), sorted by |row| row.removed;
    build_checks: BuildCheck = key(&["distribution"]);
    bundled: Bundled = key(&["name"]);
    chart_lines: ChartLine = key(&["chart", "line"]);
    chart_releases: ChartRelease = key(&["chart", "versions"]);
    charts: Chart = key(&["name"]);
    chart_values: ChartValues = key(&["id"]);
    checks: HealthCheck = key(&["id"]);
    cloud_minors: CloudMinor = key(&["provider", "minor"]).confirmed_by("available", "planned", None),
        sorted by |row| (row.provider, row.minor);
    cloud_prices: CloudPrice = key(&["provider"]);
    clouds: Cloud = key(&["provider"]);
    companions: Companions = key(&["line"]);
    dead_ends: DeadEnd = key(&["distribution", "kubernetes"]).with_optional_key();
    distribution_ends: DistributionEnd = key(&["distribution", "windows"]);
    distribution_lines: DistributionLine = key(&["distribution", "minor"]);
    docker_lists: DockerList = key(&["rancher", "kubernetes"]);
    etcd_stops: EtcdStop = key(&["before"]);
    feeds: Feed = key(&["name"]).unsourced();
    gates: Gate = key(&["id"]);
    harvester_releases: HarvesterRelease = key(&["version"]), sorted by |row| &row.version;
    known_releases: KnownReleases = key(&["product"]).unsourced();
    kubernetes: KubernetesMinor = key(&["minor"]).confirmed_by("released", "planned", None),
        sorted by |row| row.minor;
    linux_taints: LinuxTaint = key(&["distribution"]);
    moved_groups: MovedGroup = key(&["group"]);
    promotion_rules: Quirk = key(&["id"]);
    quirks: Quirk = key(&["id", "at"]);
    rancher_lines: RancherLine = key(&["line"]), sorted by |row| row.line;
    rancher_releases: RancherRelease = key(&["version"]).confirmed_by("released", "unconfirmed", None),
        sorted by |row| &row.version;
    ranges: Range = key(&["rancher", "role", "distributions"]).layered(), sorted by |row| &row.rancher.first;
    releases: Release = key(&["version"]).confirmed_by("date", "status", Some("planned")),
        sorted by |row| (row.key(), &row.version);
    removed_flags: RemovedFlag = key(&["component", "name"]), sorted by |row| row.removed;
    renamed_labels: RenamedLabel = key(&["label"]);
    risks: Gate = key(&["id"]);
    rke_binaries: RkeBinary = key(&["kubernetes"]);
    role_labels: RoleLabel = key(&["label", "distributions"]);
    rules: RuleSource = key(&["id"]);
    scheduling: Scheduling = key(&["need"]);
    skews: Skew = key(&["distributions", "kubernetes"]).layered();
    system_limits: SystemLimit = key(&["id"]);
    system_lines: SystemLine = key(&["system", "line"]), sorted by |row| (&row.system, row.line.order);
    system_listings: SystemListing = key(&["rancher", "distributions"]);
    systems: System = key(&["name"]).unsourced();
    undrained: Undrained = key(&["distributions", "provisioned"]);
    windows_images: WindowsImage = key(&["host", "image"]);
    windows_releases: WindowsServer = key(&["release"]), sorted by |row| (row.released, row.build);
    windows_support: WindowsSupport = key(&["distribution", "windows", "rancher", "cni"]);
}

/// How an overlay's rows are laid over a table.
#[derive(Clone, Copy)]
pub struct TableSpec {
    /// The fields that tell its rows apart.
    pub key: &'static [&'static str],
    /// Whether a row that leaves out part of the key changes the first row that has the rest.
    pub has_optional_key: bool,
    /// Whether rows can overlap without having the same key. The highest layer then counts.
    pub is_layered: bool,
    pub needs_source: bool,
    /// The field for the day on which a row came out, and the field (with its word) that marks the row as not seen to
    /// have come out. An overlay that gives the day takes the mark away.
    pub confirmation: Option<(&'static str, &'static str, Option<&'static str>)>,
}

const fn key(key: &'static [&'static str]) -> TableSpec {
    TableSpec { key, has_optional_key: false, is_layered: false, needs_source: true, confirmation: None }
}

impl TableSpec {
    pub fn of(table: &str) -> Option<Self> {
        SPECS.iter().find(|(name, _)| *name == table).map(|&(_, spec)| spec)
    }

    const fn with_optional_key(self) -> Self {
        Self { has_optional_key: true, ..self }
    }

    const fn layered(self) -> Self {
        Self { is_layered: true, ..self }
    }

    const fn unsourced(self) -> Self {
        Self { needs_source: false, ..self }
    }

    const fn confirmed_by(self, day: &'static str, mark: &'static str, word: Option<&'static str>) -> Self {
        Self { confirmation: Some((day, mark, word)), ..self }
    }
}

impl Tables {
    /// Every row is typed here and from JSON, since each further format would compile all the tables again.
    pub(super) fn from_json(json: &str) -> Result<Self, InputError> {
        serde_json::from_str(json).map_err(|error| {
            let place = format!(" at line {} column {}", error.line(), error.column());
            InputError::new(error.to_string().trim_end_matches(&place))
        })
    }
}
