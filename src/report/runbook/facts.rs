//! What the templates know of a Rancher, a cluster and an add-on. Each name is one word of the shell, or the gap for one.

use serde::Serialize;

use super::procedure::{Value, Values};
use super::variables::{Variables, quote};
use crate::catalog::{AddonProcedure, Catalog, Edition};
use crate::estate::{
    ClusterAccess, Datastore, Estate, Install, MigrationStage, Rancher, RancherAccess, Side, UpgradeWith,
};
use crate::plan::{EstateState, Owner, Plan, PlannedCluster};
use crate::report::markdown::escape_around_code;
use crate::report::outline;
use crate::rules::{ClusterState, Role};
use crate::text::{join, list};
use crate::version::{Distribution, Minor, Version};

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct RancherFacts<'a> {
    pub context: String,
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
    /// Its version, if the patch is known.
    exact: Option<Version>,
    edition: Edition,
    install: Install,
    is_airgapped: bool,
    is_first_generation: bool,
    has_windows: bool,
    quirks: Vec<&'a str>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct ClusterFacts<'a> {
    context: Value,
    id: Value,
    new_name: Value,
    rke_config: Value,
    cloud_name: Value,
    region: Value,
    resource_group: Value,
    project: Value,
    registry: String,
    distribution: Distribution,
    title: String,
    role: Role,
    method: UpgradeWith,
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

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct AddonFacts<'a> {
    release: Value,
    namespace: Value,
    name: &'a str,
    title: &'a str,
    /// The line that runs now.
    line: String,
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

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize)]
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
    fn of(catalog: &Catalog, row: &AddonProcedure) -> Self {
        let [notice, first, then] =
            [&row.notice, &row.first, &row.then].map(|it| it.as_deref().map(escape_around_code));
        let source = first.as_ref().map(|_| {
            format!(" ([source]({})){}", catalog.address(&row.basis), outline::doubt(Some(row.basis.confidence)))
        });
        Self {
            notice,
            first,
            then,
            source: source.unwrap_or_default(),
            has_crd_chart: row.has_crd_chart,
            image_list: row
                .image_list
                .as_ref()
                .map(|address| join(address.split("{version}").map(quote), "\"${version:?}\"")),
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
    /// The values of the gaps that it has handed out, but for the names of the cluster.
    pub values: Values,
    /// Whether versions are gaps too. Some templates compute with them.
    pub has_version_gaps: bool,
}

impl<'w, 'a> FactLookup<'w, 'a> {
    pub fn new(plan: &'a Plan, estate: &'w EstateState<'a>, variables: &'w mut Variables) -> Self {
        Self { spec: &plan.start, estate, variables, values: Values::new(), has_version_gaps: false }
    }

    /// The gap for a version. One that the step starts from or leads to has that gap, so that a step has few values.
    pub fn version(&mut self, value: Value, version: &str) -> String {
        if !self.has_version_gaps {
            return version.into();
        }
        let has_it = |own: &Value| self.values.get(own).is_some_and(|it| it == version);
        let value = [Value::From, Value::To, Value::Running]
            .into_iter()
            .find(has_it)
            .filter(|_| value != Value::Line)
            .unwrap_or(value);
        match self.values.entry(value).or_insert_with(|| version.into()) {
            known if known == version => value.to_string(),
            _ => version.into(),
        }
    }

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
        let running = rules.stated_rancher.as_ref().map(|it| self.version(Value::Rancher, &format!("v{}", it.bare())));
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
            running,
            line: rules.rancher.as_ref().map(Version::minor),
            exact: rules.stated_rancher.as_ref().filter(|version| version.patch().is_some()).map(Version::bare),
            edition: rules.edition,
            install: rules.install,
            is_airgapped: rules.is_airgapped,
            is_first_generation: rules.is_first_generation(),
            has_windows: self.estate.has_windows,
            quirks: rules.rancher.as_ref().map(|version| rules.catalog.quirks(None, version)).unwrap_or_default(),
        }
    }

    pub fn registry(&mut self) -> String {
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

    /// The word for one of a cluster's names.
    pub fn name(&mut self, cluster: &PlannedCluster, value: Value) -> String {
        let (spec, state, owner) = (cluster.spec, &cluster.state, Owner::Cluster(cluster.name().into()));
        let ClusterAccess { id, new_id, rke_config, cloud_name, region, resource_group, project, .. } = &spec.access;
        let (known, key, meaning) = match value {
            Value::Context => return self.context(cluster, is_replaced(cluster, state)),
            Value::NewContext => return self.context(cluster, true),
            Value::ClusterId | Value::NewId if state.role == Role::Local => return "local".into(),
            Value::ClusterId if !is_renamed(cluster) => {
                (id, "id", "Rancher's id for {}, such as c-m-abc123, as in the address of its page")
            }
            Value::ClusterId | Value::NewId => {
                (new_id, "new id", "The id that Rancher gives {} once it is rebuilt or registered again")
            }
            Value::NewName => (&None, "new name", "A name for the RKE2 cluster that replaces {}: a to z, digits and -"),
            Value::RkeConfig => (rke_config, "rke config", "The path of the cluster.yml of {}, beside its .rkestate"),
            Value::CloudName => (cloud_name, "cloud name", "The name of {} in its cloud"),
            Value::Region => (region, "region", "The region or zone of {}"),
            Value::ResourceGroup => (resource_group, "resource group", "The resource group of {}"),
            Value::CloudProject => (project, "project", "The Google Cloud project of {}"),
            _ => return String::new(),
        };
        self.variables.word(known.as_ref(), &owner, key, meaning)
    }

    /// `state` is the cluster's own, or its successor's. `version` is what it is known to run.
    pub fn cluster(
        &mut self,
        cluster: &PlannedCluster<'a>,
        state: &ClusterState,
        version: &Version,
    ) -> ClusterFacts<'a> {
        let (spec, rules) = (cluster.spec, self.estate.ranchers.of(state.side));
        let is_successor = state.distribution != cluster.state.distribution;
        let procedures = spec.addons.keys().filter_map(|name| rules.catalog.addon_procedure(name));
        let running = if is_successor { Value::Target } else { Value::Running };
        ClusterFacts {
            context: if is_successor { Value::NewContext } else { Value::Context },
            id: if is_successor { Value::NewId } else { Value::ClusterId },
            registry: self.registry(),
            rancher: state.has_rancher().then(|| self.rancher(state.side)),
            new_name: Value::NewName,
            rke_config: Value::RkeConfig,
            cloud_name: Value::CloudName,
            region: Value::Region,
            resource_group: Value::ResourceGroup,
            project: Value::CloudProject,
            distribution: state.distribution,
            title: state.distribution.to_string(),
            role: state.role,
            method: state.method(),
            config: match (state.distribution, state.role) {
                (Distribution::Rke1, _) => Some("rancherKubernetesEngineConfig".into()),
                (Distribution::Rke2 | Distribution::K3s, Role::Provisioned) => None,
                (other, _) => Some(format!("{}Config", other.key())),
            },
            running: self.version(running, &reported(state.distribution, version)),
            minor: self.version(Value::Minor, &format!("v{}", state.minor())),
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

    /// Gives the values `Release` and `Namespace`.
    pub fn helm_release(&mut self, cluster: &PlannedCluster, name: &str, title: &str, known: [Option<&String>; 2]) {
        let owner = Owner::Cluster(cluster.name().into());
        for ((value, key), known) in
            [(Value::Release, "release"), (Value::Namespace, "namespace")].into_iter().zip(known)
        {
            let meaning = format!("The Helm {key} of {title} in {{}}: see helm list -A");
            self.values.insert(value, self.variables.word(known, &owner, &format!("{name} {key}"), &meaning));
        }
    }

    /// The add-on `name` of a cluster, with the chart of its line `to`.
    pub fn addon(&mut self, cluster: &PlannedCluster<'a>, name: &'a str, to: Minor) -> Option<AddonFacts<'a>> {
        let catalog = self.estate.catalog();
        let (own, addon, next) = (cluster.spec.addons.get(name)?, catalog.addon(name)?, catalog.addon_line(name, to)?);
        let now = catalog.addon_line(name, cluster.component(name)?.line())?;
        let rancher = self.estate.ranchers.of(cluster.state.newest().side).rancher.as_ref().map(Version::minor);
        let of_rancher = catalog.chart(name).filter(|_| own.is_ranchers() && rancher.is_some());
        let procedure = catalog.addon_procedure(name).map(|row| ProcedureFacts::of(catalog, row));
        self.helm_release(cluster, name, &addon.title, [own.release.as_ref(), own.namespace.as_ref()]);
        Some(AddonFacts {
            release: Value::Release,
            namespace: Value::Namespace,
            name,
            title: &addon.title,
            line: self.version(Value::Line, &now.line.to_string()),
            running_chart: now.chart.as_deref(),
            chart: next.chart.as_deref(),
            repository: of_rancher
                .and_then(|it| it.repository_for(rancher))
                .or(next.repository.clone())
                .or(addon.repository.clone())
                .map(|it| self.version(Value::Repository, &it)),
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

/// Whether it no longer has the id that the estate started with.
pub fn is_renamed(cluster: &PlannedCluster) -> bool {
    is_replaced(cluster, &cluster.state) || cluster.state.side != cluster.spec.rancher
}
