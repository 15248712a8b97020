//! What the templates know of a Rancher, a cluster and an add-on. Each name is one word of the shell.

use serde::Serialize;

use super::variables::{Variables, quote};
use crate::catalog::{AddonProcedure, Catalog, Edition};
use crate::estate::{
    ClusterAccess, Datastore, Estate, Install, MigrationStage, Rancher, RancherAccess, Side, UpgradeWith,
};
use crate::plan::{EstateState, Owner, PlannedCluster};
use crate::report::Sources;
use crate::report::markdown::escape_around_code;
use crate::rules::{ClusterState, Role};
use crate::text::{join, list};
use crate::version::{Distribution, Minor, Version};

#[derive(Serialize)]
pub struct RancherFacts<'a> {
    context: String,
    release: String,
    namespace: String,
    container: String,
    docker_options: String,
    image: String,
    prime_registry: String,
    registry: String,
    hostname: String,
    /// Its version, as it reports it.
    running: Option<String>,
    line: Option<Minor>,
    is_exact: bool,
    edition: Edition,
    install: Install,
    is_airgapped: bool,
    is_first_generation: bool,
    has_windows: bool,
    quirks: Vec<&'a str>,
}

#[derive(Serialize)]
pub struct ClusterFacts<'a> {
    context: String,
    id: String,
    new_name: String,
    rke_config: String,
    cloud_name: String,
    region: String,
    resource_group: String,
    project: String,
    registry: String,
    distribution: Distribution,
    title: String,
    role: Role,
    pub method: UpgradeWith,
    pub is_method_assumed: bool,
    /// The part of Rancher's management object that holds its version, unless a provisioning object does.
    config: Option<String>,
    /// Its version and its minor, as its API server reports them.
    running: String,
    minor: String,
    /// The target of a step whose start has no patch. A cluster that is past it must not take the step.
    at_most: Option<String>,
    datastore: Option<Datastore>,
    is_hosted: bool,
    is_airgapped: bool,
    /// Whether some nodes are ahead of the control plane, and whether none is on another minor.
    is_uneven: bool,
    is_level: bool,
    has_windows: bool,
    has_own_windows_step: bool,
    addon_templates: Vec<String>,
    addon_titles: String,
    quirks: Vec<&'a str>,
    rancher: Option<RancherFacts<'a>>,
}

#[derive(Serialize)]
pub struct AddonFacts<'a> {
    release: String,
    namespace: String,
    name: &'a str,
    title: &'a str,
    /// The line that runs now.
    line: Minor,
    running_chart: Option<&'a str>,
    chart: Option<&'a str>,
    repository: Option<String>,
    /// The chart with its CRDs, if Rancher's chart of it is installed.
    ranchers_crd_chart: Option<&'a str>,
    is_fresh: bool,
    procedure: ProcedureFacts,
}

/// The template of an add-on that has no checks of its own.
const PLAIN_ADDON: &str = "addons/plain.md";

#[derive(Default, Serialize)]
struct ProcedureFacts {
    notice: Option<String>,
    first: Option<String>,
    then: Option<String>,
    source: String,
    has_crd_chart: bool,
    /// One word of the shell, with `$version` in it.
    image_list: Option<String>,
    template: String,
}

impl ProcedureFacts {
    fn of(catalog: &Catalog, row: &AddonProcedure, sources: &mut Sources) -> Self {
        let [notice, first, then] =
            [&row.notice, &row.first, &row.then].map(|it| it.as_deref().map(escape_around_code));
        let source =
            first.as_ref().map(|_| sources.link(Some(&catalog.address(&row.basis)), Some(row.basis.confidence)));
        Self {
            notice,
            first,
            then,
            source: source.unwrap_or_default(),
            has_crd_chart: row.has_crd_chart,
            image_list: row
                .image_list
                .as_ref()
                .map(|address| join(address.split("{version}").map(quote), "\"$version\"")),
            template: row.template_path().unwrap_or(PLAIN_ADDON.into()),
        }
    }
}

/// A version as the software reports it, as far as that can be foreseen.
pub fn reported(distribution: Distribution, version: &Version) -> String {
    match version.distribution() {
        Some(Distribution::Rke2 | Distribution::K3s) => version.to_string(),
        _ if distribution.is_hosted() => format!("v{}", version.minor()),
        _ => format!("v{}", version.bare()),
    }
}

/// Looks facts up at one point of a plan.
pub struct FactLookup<'w, 'a> {
    pub spec: &'a Estate,
    pub estate: &'w EstateState<'a>,
    pub variables: &'w mut Variables,
    pub sources: &'w mut Sources,
}

impl<'a> FactLookup<'_, 'a> {
    fn access(&self, side: Side) -> Option<&'a RancherAccess> {
        self.spec.rancher_of(side).map(|rancher| &rancher.access)
    }

    pub fn rancher(&mut self, side: Side) -> RancherFacts<'a> {
        let (rules, owner) =
            (self.estate.ranchers.of(side), if side == Side::Old { Owner::Rancher } else { Owner::NewRancher });
        let RancherAccess { context, release, namespace, container, .. } =
            self.access(side).cloned().unwrap_or_default();
        let context = match self.estate.local(side) {
            Some(local) => {
                let has_moved = local.state.successor.as_ref().is_some_and(|it| it.stage >= MigrationStage::Moved);
                self.context(local, has_moved || is_replaced(local, &local.state))
            }
            None => {
                let local = self.spec.clusters.iter().find(|cluster| cluster.local && cluster.rancher == side);
                let known = context.as_ref().or(local.and_then(|local| local.access.context.as_ref()));
                self.variables.word(known, &owner, "context", "The kube context of the cluster that {} runs on")
            }
        };
        let registry = self.registry();
        let mut word = |known: Option<String>, key, meaning| self.variables.word(known.as_ref(), &owner, key, meaning);
        RancherFacts {
            context,
            registry,
            release: word(release, "release", "The Helm release of {}, usually rancher: see helm list -A"),
            namespace: namespace.as_deref().map_or(Rancher::NAMESPACE.into(), quote),
            container: word(container, "container", "The name of the Docker container of {}"),
            docker_options: word(
                None,
                "docker options",
                "Every option that {} was run with but -d, -v, --name, --restart and --privileged, with no space in a value",
            ),
            image: word(None, "image", "The Prime image of {}, without its tag"),
            prime_registry: word(None, "prime registry", "The registry that SUSE named for the Prime images of {}"),
            hostname: word(None, "hostname", "The hostname of {}"),
            running: rules.stated_rancher.as_ref().map(|version| format!("v{}", version.bare())),
            line: rules.rancher.as_ref().map(Version::minor),
            is_exact: rules.stated_rancher.as_ref().is_some_and(|version| version.patch().is_some()),
            edition: rules.edition,
            install: rules.install,
            is_airgapped: rules.is_airgapped,
            is_first_generation: rules.is_first_generation(),
            has_windows: self.estate.has_windows,
            quirks: rules.rancher.as_ref().map(|version| rules.catalog.quirks(None, version)).unwrap_or_default(),
        }
    }

    fn registry(&mut self) -> String {
        let known = [Side::Old, Side::New].into_iter().find_map(|side| self.access(side)?.registry.as_ref());
        self.variables.word(known, &Owner::Rancher, "registry", "The registry inside the closed network, as host:port")
    }

    fn context(&mut self, cluster: &PlannedCluster, is_successor: bool) -> String {
        let (owner, access) = (Owner::Cluster(cluster.name().into()), &cluster.spec.access);
        if is_successor {
            let meaning = "The kube context of the RKE2 cluster that takes over from {}, once it is built";
            return self.variables.word(access.new_context.as_ref(), &owner, "new context", meaning);
        }
        let of_rancher =
            self.access(cluster.spec.rancher).and_then(|it| it.context.as_ref()).filter(|_| cluster.is_local());
        self.variables.word(access.context.as_ref().or(of_rancher), &owner, "context", "The kube context of {}")
    }

    /// `state` is the cluster's own, or its successor's.
    pub fn cluster(&mut self, cluster: &PlannedCluster<'a>, state: &ClusterState) -> ClusterFacts<'a> {
        let (spec, owner, rules) =
            (cluster.spec, Owner::Cluster(cluster.name().into()), self.estate.ranchers.of(state.side));
        let ClusterAccess { id, new_id, rke_config, cloud_name, region, resource_group, project, .. } = &spec.access;
        let (context, registry) = (self.context(cluster, is_replaced(cluster, state)), self.registry());
        let procedures = spec.addons.keys().filter_map(|name| rules.catalog.addon_procedure(name));
        let rancher = state.has_rancher().then(|| self.rancher(state.side));
        let mut word = |known: &Option<String>, key, meaning| self.variables.word(known.as_ref(), &owner, key, meaning);
        ClusterFacts {
            context,
            registry,
            rancher,
            id: match state.role {
                Role::Local => "local".into(),
                _ if is_replaced(cluster, state) || state.side != spec.rancher => {
                    word(new_id, "new id", "The id that Rancher gives {} once it is rebuilt or registered again")
                }
                _ => word(id, "id", "Rancher's id for {}, such as c-m-abc123, as in the address of its page"),
            },
            new_name: word(&None, "new name", "A name for the RKE2 cluster that replaces {}: a to z, digits and -"),
            rke_config: word(rke_config, "rke config", "The path of the cluster.yml of {}, beside its .rkestate"),
            cloud_name: word(cloud_name, "cloud name", "The name of {} in its cloud"),
            region: word(region, "region", "The region or zone of {}"),
            resource_group: word(resource_group, "resource group", "The resource group of {}"),
            project: word(project, "project", "The Google Cloud project of {}"),
            distribution: state.distribution,
            title: state.distribution.to_string(),
            role: state.role,
            method: state.method(),
            is_method_assumed: state.stated_method().is_none() && !state.is_harvester(),
            config: match (state.distribution, state.role) {
                (Distribution::Rke1, _) => Some("rancherKubernetesEngineConfig".into()),
                (Distribution::Rke2 | Distribution::K3s, Role::Provisioned) => None,
                (other, _) => Some(format!("{}Config", other.key())),
            },
            running: reported(state.distribution, &state.version),
            minor: format!("v{}", state.minor()),
            at_most: None,
            datastore: spec.datastore.filter(|_| !is_replaced(cluster, state)),
            is_hosted: state.distribution.is_hosted(),
            is_airgapped: spec.airgap || rules.is_airgapped,
            is_uneven: state.lead.is_some(),
            is_level: state.lead.is_none() && state.lag.is_none(),
            quirks: rules.catalog.quirks(None, &state.version),
            has_windows: state.has_windows(),
            has_own_windows_step: state.has_windows()
                && state.role == Role::Imported
                && state.has_rancher()
                && state.distribution == Distribution::Rke2,
            addon_templates: procedures.filter_map(AddonProcedure::template_path).collect(),
            addon_titles: list(spec.addons.keys().map(|name| rules.catalog.addon_title(name)), "and"),
        }
    }

    /// The add-on `name` of a cluster, with the chart of its line `to`.
    pub fn addon(&mut self, cluster: &PlannedCluster<'a>, name: &'a str, to: Minor) -> Option<AddonFacts<'a>> {
        let (catalog, owner) = (self.estate.ranchers.old.catalog, Owner::Cluster(cluster.name().into()));
        let (own, addon, next) = (cluster.spec.addons.get(name)?, catalog.addon(name)?, catalog.addon_line(name, to)?);
        let now = catalog.addon_line(name, cluster.component(name)?.line())?;
        let rancher = self.estate.ranchers.of(cluster.state.newest().side).rancher.as_ref().map(Version::minor);
        let of_rancher = catalog.chart(name).filter(|_| own.is_ranchers() && rancher.is_some());
        let procedure = catalog.addon_procedure(name).map(|row| ProcedureFacts::of(catalog, row, self.sources));
        let mut word = |known: &Option<String>, key| {
            let meaning = format!("The Helm {key} of {} in {{}}: see helm list -A", addon.title);
            self.variables.word(known.as_ref(), &owner, &format!("{name} {key}"), &meaning)
        };
        Some(AddonFacts {
            release: word(&own.release, "release"),
            namespace: word(&own.namespace, "namespace"),
            name,
            title: &addon.title,
            line: now.line,
            running_chart: now.chart.as_deref(),
            chart: next.chart.as_deref(),
            repository: of_rancher
                .and_then(|it| it.repository_for(rancher))
                .or(next.repository.clone())
                .or(addon.repository.clone()),
            ranchers_crd_chart: of_rancher.and_then(|it| it.crd_chart.as_deref()),
            procedure: procedure
                .unwrap_or(ProcedureFacts { template: PLAIN_ADDON.into(), ..ProcedureFacts::default() }),
            is_fresh: cluster.state.successor.is_some(),
        })
    }
}

impl ClusterFacts<'_> {
    pub fn at_most(self, version: Option<String>) -> Self {
        Self { at_most: version, ..self }
    }
}

fn is_replaced(cluster: &PlannedCluster, state: &ClusterState) -> bool {
    cluster.spec.distribution != Some(state.distribution)
}
