//! `helm list -A`, and Rancher's Apps.

use serde::Deserialize;

use super::shapes::Object;
use super::{Parsed, rows, version};
use crate::catalog::{Catalog, Chart, Edition};
use crate::estate::{Addon, Cni, Ingress, Install, Key};
use crate::import::claims::Trust;
use crate::import::observation::{Observation, Source};
use crate::io::InputError;
use crate::version::{Distribution, Span};

/// How the status of a release can start.
const STATUSES: [&str; 6] = ["deployed", "failed", "pending-", "superseded", "uninstall", "unknown"];

#[derive(Deserialize)]
pub struct Release {
    name: String,
    namespace: String,
    status: String,
    chart: String,
    #[serde(default)]
    app_version: String,
}

/// The date has spaces and the last cell can be empty, so a row is read outwards from its status.
pub fn read_table(text: &str, catalog: &Catalog, out: &mut Parsed) {
    let is_status = |word: &&str| STATUSES.iter().any(|it| word.to_lowercase().starts_with(it));
    let mut releases = Vec::new();
    for (line, words) in rows(text) {
        match (&words[..], words.iter().skip(3).position(is_status).map(|index| &words[3 + index..])) {
            (&[name, namespace, ..], Some(&[status, chart, ref rest @ ..])) => {
                let [name, namespace, status, chart] = [name, namespace, status, chart].map(String::from);
                releases.push(Release { name, namespace, status, chart, app_version: rest.join(" ") });
            }
            _ => {
                out.errors.push(InputError { line: Some(line), ..InputError::new("this is not a row of `helm list`") })
            }
        }
    }
    read(&releases, catalog, out);
}

pub fn read(releases: &[Release], catalog: &Catalog, out: &mut Parsed) {
    let mut cluster = Observation::of(Source::Releases);
    let is_harvester = releases.iter().any(|release| release.chart().0 == "harvester");
    if is_harvester {
        cluster.claims.make(Trust::Seen, Key::DISTRIBUTION, Distribution::Harvester.key());
    }
    // Harvester's embedded Rancher and Longhorn are upgraded with Harvester.
    for release in releases.iter().filter(|it| !is_harvester && !it.status.eq_ignore_ascii_case("uninstalled")) {
        match release.chart().0 {
            "rancher" | "rancher-prime" => release.read_rancher(&mut cluster, &mut out.errors),
            "rancher-webhook" => cluster.mark_under_rancher(),
            chart => {
                read_bundled(chart, &release.namespace, &mut cluster);
                release.read_addon(catalog, None, &mut cluster, &mut out.errors);
            }
        }
    }
    out.observations.push(cluster);
}

/// Rancher's record of a Helm release. Unlike `helm list`, it has the Kubernetes minors that the chart says it is for.
pub fn read_app(app: &Object, catalog: &Catalog, cluster: &mut Observation, errors: &mut Vec<InputError>) {
    let chart = &app.spec.chart.metadata;
    let release = Release {
        name: app.metadata.name.to_string(),
        namespace: app.metadata.namespace.to_string(),
        status: app.spec.info.status.to_string(),
        chart: format!("{}-{}", *chart.name, *chart.version),
        app_version: chart.app_version.to_string(),
    };
    let stated = chart.annotations.get("catalog.cattle.io/kube-version").map_or(&*chart.kube_version, |it| &**it);
    release.read_addon(catalog, Span::of_constraint(stated).filter(|span| span.last.is_some()), cluster, errors);
}

/// Infers the distribution, the CNI and the ingress controller from a chart.
fn read_bundled(chart: &str, namespace: &str, cluster: &mut Observation) {
    let claims = &mut cluster.claims;
    if chart.starts_with("rke2-") {
        claims.make(Trust::Recorded, Key::DISTRIBUTION, Distribution::Rke2.key());
    }
    match chart {
        "rke2-canal" => claims.make(Trust::Seen, Key::CNI, Cni::Canal),
        "rke2-flannel" => claims.make(Trust::Seen, Key::CNI, Cni::Flannel),
        "rke2-calico" | "tigera-operator" => claims.make(Trust::Seen, Key::CNI, Cni::Calico),
        "rke2-cilium" | "cilium" => claims.make(Trust::Seen, Key::CNI, Cni::Cilium),
        "rke2-ingress-nginx" => claims.make(Trust::Seen, Key::INGRESS, Ingress::Nginx),
        // Less trusted than ingress-nginx: if both run, ingress-nginx still has to be removed.
        "rke2-traefik" | "traefik" if namespace == "kube-system" => {
            claims.make(Trust::Recorded, Key::INGRESS, Ingress::Traefik);
        }
        _ => {}
    }
}

impl Release {
    /// The chart's name and version. Both can hold hyphens.
    fn chart(&self) -> (&str, &str) {
        let is_version = |rest: &str| {
            rest.trim_start_matches('v').split_once('.').is_some_and(|(major, _)| major.parse::<u32>().is_ok())
        };
        let mut cuts = self.chart.match_indices('-').map(|(index, _)| (&self.chart[..index], &self.chart[index + 1..]));
        cuts.find(|(_, rest)| is_version(rest)).unwrap_or((&self.chart, ""))
    }

    fn version(&self) -> &str {
        if self.app_version.is_empty() { self.chart().1 } else { &self.app_version }
    }

    /// Why the release's version may not be the one that runs.
    fn doubt(&self) -> Option<String> {
        let Self { name, status, .. } = self;
        (!status.eq_ignore_ascii_case("deployed")).then(|| {
            format!(
                "The last revision of the release {name}, at {}, has the status {status}, so the version that runs is \
                 uncertain. `helm history` and the images of its pods show it.",
                self.version()
            )
        })
    }

    fn read_rancher(&self, cluster: &mut Observation, errors: &mut Vec<InputError>) {
        let rancher = &mut cluster.rancher;
        match (self.doubt(), version(self.version(), errors)) {
            (Some(doubt), _) => rancher.unknown(Key::VERSION, doubt),
            (None, Some(version)) => rancher.make(Trust::Recorded, Key::VERSION, version),
            (None, None) => {}
        }
        rancher.make(Trust::Seen, Key::INSTALL, Install::Helm);
        rancher.make(Trust::Seen, Key::RELEASE, &self.name);
        rancher.make(Trust::Seen, Key::NAMESPACE, &self.namespace);
        if self.chart().0 == "rancher-prime" {
            rancher.make(Trust::Seen, Key::EDITION, Edition::Prime);
        }
        cluster.mark_as_local();
    }

    /// The catalog's name for it, and the version by which it is planned.
    fn addon<'c>(&self, catalog: &'c Catalog) -> Option<(&'c str, &str)> {
        let (chart, version) = self.chart();
        let is_ranchers = Addon::at(version).is_ok_and(|it| it.is_ranchers());
        if let Some(line) = catalog.tables.addon_lines.iter().find(|line| line.chart.as_deref() == Some(chart)) {
            return Some((&line.addon, if is_ranchers { version } else { self.version() }));
        }
        // RKE2 and K3s bundle some charts of the same names, in kube-system and with versions of their own.
        let is_bundled =
            |it: &Chart| self.namespace == "kube-system" && !is_ranchers && (it.is_ranchers() || chart == "traefik");
        Some((&catalog.tables.charts.iter().find(|it| it.chart() == chart && !is_bundled(it))?.name, version))
    }

    /// `kubernetes` is the range that the installed chart states.
    fn read_addon(
        &self,
        catalog: &Catalog,
        kubernetes: Option<Span>,
        cluster: &mut Observation,
        errors: &mut Vec<InputError>,
    ) {
        let Some((addon, text)) = self.addon(catalog) else { return };
        let doubt = self.doubt();
        let known = Addon::at(text).ok().filter(|it| it.upstream.is_some());
        let known = known.unwrap_or_else(|| Addon { version: version(text, errors), ..Addon::default() });
        let known = if doubt.is_none() { Addon { kubernetes, ..known } } else { Addon::default() };
        if let Some(doubt) = doubt {
            cluster.claims.warn(Key::ADDONS, doubt);
        }
        let own = Addon { release: Some(self.name.clone()), namespace: Some(self.namespace.clone()), ..known };
        if let Some(other) = cluster.addons.get(addon) {
            let text = format!(
                "There are several releases of {addon}. Only the oldest is planned. Upgrade the others with it."
            );
            cluster.claims.warn(Key::ADDONS, text);
            if other.version <= own.version {
                return;
            }
        }
        cluster.addons.insert(addon.into(), own);
    }
}
