//! The user's Rancher and clusters.

mod access;
mod addon;
mod cluster;
mod cluster_set;
mod edit;
mod facts;
mod fields;
mod file;
mod finished;
mod goal;
mod names;
mod node;
mod pace;
mod silence;
mod spec;
mod systems;

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use strum::{Display, EnumString, VariantNames};

pub use self::access::{ClusterAccess, RancherAccess};
pub use self::addon::Addon;
pub use self::cluster::{Cluster, Managed, MigrationStage, Successor};
pub(crate) use self::cluster_set::{ClusterSet, MAX_CLUSTERS, MAX_NODES};
pub(crate) use self::edit::{Comment, Edit, Owner};
pub use self::facts::{CloudProvider, Cni, Datastore, Environment, Ingress, InstalledFrom, Profile, UpgradeWith};
pub(crate) use self::fields::values::{
    addon_name, kubernetes_minor, name as valid_name, plausible_minor, rancher_version, require_release, yes_or_no,
};
pub(crate) use self::fields::{Field, FieldError, Key, RawFields, RawValue, Shape, Table};
use self::fields::{Flattened, fact, optional, required, table, word_enums, word_value};
pub use self::finished::Finished;
pub(crate) use self::goal::GoalName;
pub use self::goal::{Goal, Route, Targets};
pub use self::names::Names;
pub use self::node::{Node, NodeOs, NodeRole, Promotion};
pub use self::pace::{Day, Freeze, Pace, Share};
pub use self::silence::Silence;
pub use self::systems::SystemNames;
use crate::catalog::{Catalog, Edition, Product};
use crate::io::{InputError, files};
use crate::sorting::SortIterator;
use crate::version::{Minor, Version};

/// The version of the estate file's format.
const FORMAT: i64 = 1;

/// The example estates, by name. The first line of each describes it.
pub(crate) const EXAMPLES: [(&str, &str); 3] = [
    ("rke1-windows", include_str!("../../assets/rke1-windows.toml")),
    ("mixed-fleet", include_str!("../../assets/mixed-fleet.toml")),
    ("no-rancher", include_str!("../../assets/no-rancher.toml")),
];

/// The value of a distribution, version or `windows` field that nobody has looked up.
pub(crate) const UNKNOWN: &str = "unknown";

table! {
    /// One optional Rancher and any number of clusters.
    #[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
    #[non_exhaustive]
    pub struct Estate {
        /// Absent if no Rancher manages the clusters.
        rancher?: Rancher = Shape::Table(Rancher::fields);
        /// The Rancher that is taking over, once it is installed.
        new_rancher?: Rancher = Shape::Table(Rancher::fields);
        /// In the order of the file.
        clusters as "cluster": Vec<Cluster> = Shape::Tables(Cluster::fields);
        /// The `[plan]` table.
        intent as "plan": Intent = Shape::Table(Intent::fields);
        /// The `[schedule]` table.
        pace as "schedule": Pace = Shape::Table(Pace::fields);
        /// The `[[silence]]` tables.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        silences as "silence": Vec<Silence> = Shape::Tables(Silence::fields);
        /// The `[[finished]]` tables.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        finished: Vec<Finished> = Shape::Tables(Finished::fields);
    }
}

table! {
    /// A Rancher server.
    #[derive(Debug, Clone, PartialEq, Eq, Serialize)]
    #[non_exhaustive]
    pub struct Rancher {
        /// The release that it runs, or its line. While it is `None`, for unknown, nothing can be planned.
        #[serde(serialize_with = "cluster::or_unknown")]
        version: Option<Version> = required("2.9.3").or_unknown().read_by(rancher_version);
        /// Which patches it can have.
        edition: Edition = optional(), EDITION;
        /// How it was installed.
        install: Install = optional(), INSTALL;
        /// Whether it is in a closed network.
        airgap: bool = optional();
        /// All the sign-in providers that are on, by the names of their AuthConfigs, such as `azuread`.
        sign_in?: Names = fact(), SIGN_IN;
        /// By the id of a risk or a gate: whether it applies. A cluster's own answer comes first.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        risks: BTreeMap<String, bool> = optional();
        /// The names by which commands reach it.
        #[serde(flatten)]
        access: RancherAccess = Flattened;
    }
}

/// One of two Ranchers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Display, EnumString, VariantNames)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Side {
    /// The one in `[rancher]`.
    #[default]
    Old,
    /// The one in `[new_rancher]`.
    New,
    /// Neither: the cluster has left the old one, and has yet to join the new.
    None,
}

word_enums! {
    /// How Rancher was installed.
    #[derive(Default)]
    pub enum Install {
        /// On a local cluster of its own.
        #[default]
        Helm,
        /// As one container, whose embedded cluster is upgraded with the image.
        Docker,
    }
}

table! {
    /// The `[plan]` table: the user's goal and route, and the steps already done.
    #[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
    #[non_exhaustive]
    pub struct Intent {
        /// Where plans end unless they are asked for something else.
        #[serde(flatten)]
        goal: Option<Goal> = Flattened;
        /// The way off RKE1.
        route: Route = optional();
        /// The minor at which clusters are to leave RKE1, in place of the lowest that will do.
        overlap?: Minor = optional().read_by(kubernetes_minor);
        /// The keys of finished steps that changed no version.
        done: Vec<String> = optional(), DONE;
    }
}

impl Rancher {
    /// Where Rancher runs, unless the estate says otherwise.
    pub(crate) const NAMESPACE: &str = "cattle-system";
}

word_value!(Side: implied Side::Old);

impl Estate {
    /// Writes whether risks apply, each for a cluster or else for the Rancher of a side. `None` takes an answer back.
    /// Returns how many answers have changed.
    pub(crate) fn answer<'a>(
        &mut self,
        all: impl Iterator<Item = (Option<&'a str>, Side, &'a str, Option<bool>)>,
    ) -> usize {
        let Self { rancher, new_rancher, clusters, .. } = self;
        let mut clusters: foldhash::HashMap<_, _> = clusters.iter_mut().map(|it| (&*it.name, &mut it.risks)).collect();
        let write = |(cluster, side, id, applies): (Option<&str>, Side, &str, Option<bool>)| {
            let risks = match cluster {
                Some(name) => &mut **clusters.get_mut(name)?,
                None => &mut if side == Side::New { new_rancher.as_mut() } else { rancher.as_mut() }?.risks,
            };
            let before = if let Some(applies) = applies { risks.insert(id.into(), applies) } else { risks.remove(id) };
            (before != applies).then_some(())
        };
        all.filter_map(write).count()
    }

    /// The first of `names` that no cluster has.
    pub(crate) fn first_free_name(&self, mut names: impl Iterator<Item = String>) -> Option<String> {
        let taken: foldhash::HashSet<String> = self.clusters.iter().map(|it| it.name.to_lowercase()).collect();
        names.find(|name| !taken.contains(&name.to_lowercase()))
    }

    /// Reads the text of an estate file. The catalog tells which versions cannot exist.
    pub fn parse(text: &str, catalog: &Catalog) -> Result<Self, InputError> {
        file::parse(text, catalog)
    }

    /// Reads an estate file.
    pub fn load(path: impl AsRef<Path>, catalog: &Catalog) -> Result<Self, InputError> {
        let path = path.as_ref();
        Self::parse(&files::read(path)?, catalog).map_err(|error| error.origin(path.display()))
    }

    /// Refuses an estate file that is too large to be read back.
    pub(crate) fn require_readable(text: &str) -> Result<(), InputError> {
        files::require_within(files::MAX_INPUT_MIB, text.len() as u64).map_err(|error| {
            InputError::new(format!("the estate would be {}", error.cause)).help("split it, or leave out its nodes")
        })
    }

    /// A detached cluster counts as the new Rancher's, which it is about to join.
    pub(crate) fn rancher_of(&self, side: Side) -> Option<&Rancher> {
        if side == Side::Old { self.rancher.as_ref() } else { self.new_rancher.as_ref() }
    }

    pub(crate) fn cluster_named(&self, name: &str) -> Result<usize, InputError> {
        let names = || self.clusters.iter().map(|cluster| cluster.name.as_str());
        let index = names().position(|own| own.to_lowercase() == name.trim().to_lowercase());
        index.ok_or_else(|| InputError::unknown("cluster", name, &Vec::from_iter(names())))
    }

    /// The route of clusters that name none. If there is a new Rancher that no route asks for, all clusters go to it.
    pub(crate) fn default_route(&self) -> Route {
        let is_asked_for = || self.clusters.iter().any(|cluster| cluster.route.is_some_and(Route::has_new_rancher));
        let route = self.intent.route;
        if self.new_rancher.is_some() && !is_asked_for() { route.with_new_rancher(true) } else { route }
    }

    /// Whether choosing `route` for every cluster makes a difference, or is the default.
    pub(crate) fn can_take(&self, route: Route) -> bool {
        let is_first_generation = |it: &Rancher| it.version.as_ref().is_some_and(|version| version.minor().major == 1);
        route == Route::InPlace
            || self.new_rancher.is_some()
            || self.rancher.as_ref().is_some_and(is_first_generation)
            || self.clusters.iter().any(|cluster| self.can_leave_by(cluster, route))
            || route == Route::NewRancher && self.can_register_again()
    }

    /// Whether a new Rancher could take over by registering every downstream cluster.
    pub(crate) fn can_register_again(&self) -> bool {
        let mut downstream = self.clusters.iter().filter(|it| !it.local).peekable();
        self.rancher.is_some()
            && downstream.peek().is_some()
            && downstream.all(|it| it.managed == Some(Managed::Imported))
    }

    /// Whether the cluster may be RKE1, and can leave it by `route`. The local cluster always leaves in place.
    pub(crate) fn can_leave_by(&self, cluster: &Cluster, route: Route) -> bool {
        let can_change_rancher = self.rancher.is_some() && (cluster.successor.is_none() || self.new_rancher.is_some());
        cluster.may_be_rke1()
            && (route == Route::InPlace || !cluster.local)
            && (can_change_rancher || !route.has_new_rancher())
    }

    /// The same estate, with every cluster on one route.
    pub(crate) fn on_route(&self, route: Route) -> Self {
        let mut estate = self.clone();
        estate.intent.route = route;
        estate.clusters.iter_mut().for_each(|cluster| cluster.route = None);
        estate
    }

    /// The distinct products in the estate.
    pub(crate) fn products(&self) -> Vec<Product<'_>> {
        let of_clusters = self.clusters.iter().flat_map(|cluster| {
            let addons = cluster.addons.keys().map(|name| Product::Addon(name));
            addons.chain(cluster.distribution.map(Product::Distribution))
        });
        self.rancher.iter().map(|_| Product::Rancher).chain(of_clusters).ordered_set()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rancher.is_none() && self.clusters.is_empty()
    }

    pub(crate) fn edition(&self) -> Edition {
        self.rancher.as_ref().map(|rancher| rancher.edition).unwrap_or_default()
    }
}
