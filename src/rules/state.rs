//! All that the rules need to know of a cluster.

use std::borrow::Cow;

use serde::Serialize;

use super::RancherRules;
use super::facts::StatedFacts;
use crate::catalog::RangeRole;
use crate::estate::{Cluster, Datastore, Install, Managed, MigrationStage, Route, Side, Successor};
use crate::version::{Distribution, Minor, Stage, Version, WindowsRelease};

/// A cluster without its name. Clusters in the same state get the same path.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ClusterState {
    pub distribution: Distribution,
    pub version: Version,
    pub role: Role,
    pub side: Side,
    pub windows: Vec<WindowsRelease>,
    pub hold: Option<Minor>,
    pub has_etcd: bool,
    pub facts: StatedFacts,
    /// Whether it is imported only because this Rancher cannot have provisioned it. A later Rancher could have.
    pub is_presumed_imported: bool,
    /// The minor of its oldest node, if that is behind the control plane.
    pub lag: Option<Minor>,
    /// The version of its newest node, if that is ahead of the oldest API server.
    pub lead: Option<Version>,
    pub bounds: ComponentBounds,
    pub route: Route,
    /// The minor at which it was told to leave RKE1.
    pub overlap: Option<Minor>,
    pub successor: Option<Successor>,
}

/// What a cluster's components ask of its path.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct ComponentBounds {
    /// The lowest minor that the lines which they have to reach will take.
    pub floor: Option<Minor>,
    /// The name and line of the component whose limits stop the cluster first.
    pub cap: Option<(String, Minor)>,
}

/// What a cluster is to Rancher.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Local,
    Provisioned,
    Imported,
    Standalone,
}

/// Why a cluster has no state.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LeftOut {
    /// It moves with Rancher's Docker image.
    Embedded,
    Because(&'static str),
}

impl ClusterState {
    /// A Linux cluster of which nothing else is said.
    pub fn plain(distribution: Distribution, version: Version, role: Role) -> Self {
        let (side, windows, hold, facts, lag, lead, bounds, route, overlap, successor) = Default::default();
        let (has_etcd, is_presumed_imported) = (true, false);
        Self {
            distribution,
            version,
            role,
            side,
            windows,
            hold,
            has_etcd,
            facts,
            is_presumed_imported,
            lag,
            lead,
            bounds,
            route,
            overlap,
            successor,
        }
    }

    /// `rules` are those of the cluster's own Rancher.
    pub fn of(cluster: &Cluster, rules: &RancherRules) -> Result<Self, LeftOut> {
        if cluster.local && rules.install == Install::Docker {
            return Err(LeftOut::Embedded);
        }
        if rules.is_rancher_unknown {
            return Err(LeftOut::Because("the version of its Rancher is unknown"));
        }
        let distribution = cluster.distribution.ok_or(LeftOut::Because("its distribution is unknown"))?;
        let version = cluster.version.as_ref().ok_or(LeftOut::Because("its version is unknown"))?;
        let (role, is_rke1) = (role(cluster, distribution, version, rules), distribution == Distribution::Rke1);
        let claims_provisioned = role == Role::Imported
            && cluster.managed == Some(Managed::Provisioned)
            && rules.can_provision(distribution);
        let state = Self {
            side: cluster.rancher,
            hold: cluster.hold,
            facts: StatedFacts::of(rules.catalog, cluster, claims_provisioned),
            ..Self::plain(distribution, version.clone(), role)
        };
        if state.is_harvester() {
            return Ok(state);
        }
        let windows = cluster.all_windows().or((!is_rke1).then(Vec::new));
        let exact = |distribution, version: &Version| {
            let mut matching = rules.catalog.releases_matching(distribution, version);
            match (matching.next(), matching.next(), version.patch(), version.stage()) {
                (Some(only), None, Some(_), Stage::Released) => only.version.clone(),
                _ => version.clone(),
            }
        };
        let route = route(cluster, &state, rules);
        let overlap =
            cluster.overlap.or(rules.overlap).filter(|&it| is_rke1 && !route.is_newer() && it >= state.minor());
        Ok(Self {
            version: exact(distribution, version),
            windows: windows
                .ok_or(LeftOut::Because("its overlap depends on whether it has Windows nodes, and that is unknown"))?,
            has_etcd: cluster.datastore.is_none_or(|datastore| datastore == Datastore::Etcd),
            is_presumed_imported: role == Role::Imported
                && cluster.managed != Some(Managed::Imported)
                && cluster.rancher != Side::None
                && !rules.is_first_generation(),
            lag: cluster.nodes_behind().filter_map(|node| Some(node.version.as_ref()?.minor())).min(),
            lead: cluster.nodes_ahead().filter_map(|node| node.version.clone()).max(),
            route,
            overlap,
            successor: (cluster.successor.clone())
                .map(|successor| Successor { version: exact(Distribution::Rke2, &successor.version), ..successor }),
            ..state
        })
    }

    pub fn minor(&self) -> Minor {
        self.version.minor()
    }

    pub fn has_windows(&self) -> bool {
        !self.windows.is_empty()
    }

    pub fn is_rke1(&self) -> bool {
        self.distribution == Distribution::Rke1
    }

    /// Whether an RKE2 cluster may take over from it. Plans replace only RKE1, but Rancher may also leave K3s.
    pub fn can_be_replaced(&self) -> bool {
        self.is_rke1() || self.role == Role::Local && self.distribution == Distribution::K3s
    }

    pub fn is_harvester(&self) -> bool {
        self.distribution == Distribution::Harvester
    }

    /// Whether it is an RKE1 cluster whose successor a new Rancher is to manage.
    pub fn needs_new_rancher(&self) -> bool {
        self.is_rke1() && self.route.has_new_rancher()
    }

    /// Whether it is an imported cluster that goes along to a new Rancher, if there is one.
    pub fn follows_rancher(&self) -> bool {
        !self.is_rke1() && self.route.has_new_rancher()
    }

    /// The same cluster, with every node at `version`.
    pub fn at(&self, version: &Version) -> Self {
        Self { version: version.clone(), lag: None, lead: None, ..self.clone() }
    }

    pub fn successor_side(&self) -> Side {
        if self.needs_new_rancher() { Side::New } else { self.side }
    }

    /// The RKE2 cluster that would take over from this one.
    pub fn as_rke2(&self, version: &Version, windows: &[WindowsRelease]) -> Self {
        let (distribution, side, windows) = (Distribution::Rke2, self.successor_side(), windows.to_vec());
        let facts = self.facts.of_successor();
        Self { distribution, side, windows, facts, has_etcd: true, overlap: None, successor: None, ..self.at(version) }
    }

    pub fn successor_state(&self) -> Option<Self> {
        self.successor.as_ref().map(|successor| self.as_rke2(&successor.version, &successor.windows))
    }

    /// The minor on which components are installed: its successor's, once it has one.
    pub fn newest_minor(&self) -> Minor {
        self.successor.as_ref().map_or(self.minor(), |successor| successor.version.minor())
    }

    /// The cluster that its workloads run on: its successor, once they have moved.
    pub fn serving(&self) -> Cow<'_, Self> {
        let has_moved = self.successor.as_ref().is_some_and(|it| it.stage != MigrationStage::Provisioned);
        if has_moved { self.newest() } else { Cow::Borrowed(self) }
    }

    /// Its successor if it has one, or else itself.
    pub fn newest(&self) -> Cow<'_, Self> {
        self.successor_state().map_or(Cow::Borrowed(self), Cow::Owned)
    }

    /// The minor that its workloads run on.
    pub fn serving_minor(&self) -> Minor {
        let moved_to = self.successor.as_ref().filter(|successor| successor.stage != MigrationStage::Provisioned);
        moved_to.map_or(self.minor(), |successor| successor.version.minor())
    }
}

impl RancherRules<'_> {
    pub(super) fn can_provision(&self, distribution: Distribution) -> bool {
        let range = self.rancher.as_ref().and_then(|it| self.catalog.range(it, RangeRole::Downstream, distribution));
        match self.is_first_generation() {
            true => distribution == Distribution::Rke1,
            false => range.is_none_or(|range| !range.imported_only),
        }
    }

    /// Whether this Rancher can have provisioned a cluster that runs `version`.
    pub(super) fn can_have_provisioned(&self, distribution: Distribution, version: &Version) -> bool {
        let has_only_imports = |version: &Version| {
            let mut listed = self.catalog.releases_matching(distribution, version).filter(|it| it.listing().is_some());
            listed.next().is_some_and(|first| first.imported_only) && listed.all(|it| it.imported_only)
        };
        self.can_provision(distribution) && !has_only_imports(version) && !has_only_imports(&version.minor().into())
    }
}

fn role(cluster: &Cluster, distribution: Distribution, version: &Version, rules: &RancherRules) -> Role {
    match (cluster.local, cluster.managed, cluster.rancher) {
        _ if rules.rancher.is_none() => Role::Standalone,
        _ if distribution == Distribution::Harvester => Role::Imported,
        (true, ..) => Role::Local,
        (_, _, Side::None) => Role::Imported,
        (_, None | Some(Managed::Provisioned), _) if rules.can_have_provisioned(distribution, version) => {
            Role::Provisioned
        }
        _ => Role::Imported,
    }
}

/// As much of the chosen route as can apply to this cluster.
fn route(cluster: &Cluster, state: &ClusterState, rules: &RancherRules) -> Route {
    let chosen = cluster.route.unwrap_or(rules.route);
    let is_under_way_in_place = cluster.successor.is_some() && !rules.has_new_rancher;
    let keeps_its_rancher = state.role == Role::Standalone || state.side != Side::Old || is_under_way_in_place;
    match state.role {
        Role::Local => Route::InPlace,
        _ if rules.is_first_generation() => Route::NewRancherNewer,
        Role::Provisioned | Role::Standalone if !state.is_rke1() => Route::InPlace,
        _ if keeps_its_rancher => chosen.with_new_rancher(false),
        _ => chosen,
    }
}
