//! What the catalog says of two things.

use chrono::NaiveDate;

use super::{Answer, Thing};
use crate::catalog::{Basis, Catalog, Chart, Phase, RangeRole, Status, SystemListing, SystemRelease};
use crate::conditions::Condition;
use crate::matrix::{self, Mark, Place};
use crate::text::list;
use crate::version::{Distribution, Minor, Version, WindowsRelease};

#[derive(Clone)]
pub struct Fact<'a> {
    pub answer: Answer,
    pub is_preview: bool,
    pub text: String,
    pub basis: Option<&'a Basis>,
    /// Where a matrix shows it.
    pub place: Option<Place>,
}

impl<'a> Fact<'a> {
    fn known(is_yes: bool, basis: &'a Basis, text: String) -> Self {
        Self {
            answer: if is_yes { Answer::Yes } else { Answer::No },
            is_preview: false,
            text,
            basis: Some(basis),
            place: None,
        }
    }

    pub fn unknown(text: String) -> Self {
        Self { answer: Answer::Unknown, is_preview: false, text, basis: None, place: None }
    }

    fn at(self, matrix: &str, row: impl ToString, patch: Option<String>, column: impl ToString) -> Self {
        let place = Place { matrix: matrix.into(), row: row.to_string(), patch, column: column.to_string() };
        Self { place: Some(place), ..self }
    }
}

/// One release of Rancher, if the question has a Rancher, and the words that stand for it.
pub struct Pairs<'a, 'r> {
    pub catalog: &'a Catalog,
    pub as_of: NaiveDate,
    pub rancher: Option<(&'r Version, &'r str)>,
}

impl<'a> Pairs<'a, '_> {
    /// `None` for a thing that depends only on its cluster.
    pub fn under_rancher(&self, thing: &Thing<'a>) -> Option<Fact<'a>> {
        let ((rancher, who), what) = (self.rancher?, thing.in_words(self.catalog));
        let unknown = || Fact::unknown(format!("The catalog does not say whether {who} goes with {what}."));
        match *thing {
            Thing::Cluster(distribution, ref version) => {
                Some(self.range(rancher, who, distribution, version, &what).unwrap_or_else(unknown))
            }
            Thing::Harvester(ref version) => {
                let mut releases =
                    self.catalog.tables.harvester_releases.iter().filter(|it| version.could_be(&it.version));
                let first = releases.clone().find(|it| it.rancher.as_ref().is_some_and(|span| span.contains(rancher)));
                let fact = first.or_else(|| releases.next_back()).and_then(|release| {
                    let span = release.rancher.as_ref()?;
                    let text = format!("Harvester {} goes with Rancher {}.", release.version, span.in_words());
                    let fact = Fact::known(span.contains(rancher), &release.basis, text);
                    // A span with an open end vouches only for the lines next to its other end.
                    let is_far = span.contains(rancher)
                        && match (span.first_minor(), span.last_minor()) {
                            (Some(first), None) => first.next() < rancher.minor(),
                            (None, last) => last > Some(rancher.minor().next()),
                            _ => false,
                        };
                    (!is_far).then(|| fact.at("harvester", &release.version, None, "Rancher"))
                });
                Some(fact.unwrap_or_else(unknown))
            }
            Thing::Chart(chart, ref version) if chart.is_ranchers() => {
                let row = self.catalog.chart_lines(&chart.name).iter().rfind(|row| row.has(version));
                let fact = row.and_then(|row| {
                    let span = row.rancher.as_ref()?;
                    let text = format!("{what} is offered by Rancher {}.", span.in_words());
                    Some(Fact::known(span.has_minor(rancher.minor()), &row.basis, text))
                });
                Some(fact.unwrap_or_else(unknown).at("charts", &chart.name, None, rancher.minor()))
            }
            _ => None,
        }
    }

    fn range(
        &self,
        rancher: &Version,
        who: &str,
        distribution: Option<Distribution>,
        version: &Version,
        what: &str,
    ) -> Option<Fact<'a>> {
        let role = if distribution.is_some() { RangeRole::Downstream } else { RangeRole::Imported };
        let range = self.catalog.range(rancher, role, distribution.unwrap_or(Distribution::Rke2))?;
        let release = self.catalog.release(version).filter(|_| self.catalog.has_listings_for(rancher));
        let unlisted = release.and_then(|it| Some((it, it.listing().filter(|span| !span.contains(rancher))?)));
        let is_preview = range.status_of(version.minor()) == Status::Preview;
        let how = match (is_preview, distribution.is_none() || range.imported_only) {
            (true, _) => " as a preview",
            (_, true) => " as an imported cluster",
            _ => "",
        };
        let fact = match (range.takes(version.minor()), unlisted, &range.kubernetes) {
            (true, Some((release, span)), _) => {
                let text = format!(
                    "{who} takes {}, but {what} is listed only by Rancher {}.",
                    version.minor(),
                    span.in_words()
                );
                Fact::known(false, &release.basis, text)
            }
            (true, ..) => Fact { is_preview, ..Fact::known(true, &range.basis, format!("{who} takes {what}{how}.")) },
            (false, _, span) => {
                let own = span.as_ref().map(|it| format!(" The range of {rancher} is {}.", it.in_words()));
                Fact::known(false, &range.basis, format!("{who} does not take {what}.{}", own.unwrap_or_default()))
            }
        };
        Some(fact.at(distribution.map_or("imported", Distribution::key), rancher.minor(), None, version.minor()))
    }

    /// `None` for a thing that does not run on a cluster.
    pub fn on_cluster(
        &self,
        thing: &Thing<'a>,
        distribution: Option<Distribution>,
        version: &Version,
    ) -> Option<Fact<'a>> {
        let (what, minor) = (thing.in_words(self.catalog), version.minor());
        let cluster = Thing::Cluster(distribution, version.clone()).in_words(self.catalog);
        let fact = match (thing, distribution) {
            (Thing::Rancher(_) | Thing::Cluster(..) | Thing::Harvester(_), _) => return None,
            (&Thing::Addon(name, line), _) => self.addon(name, line, minor),
            (Thing::Chart(chart, own), _) => self.chart(chart, own, minor, &what),
            (Thing::Windows(release), Some(distribution)) => self.windows(release, distribution, minor, &cluster),
            (Thing::Docker(release), Some(Distribution::Rke1)) => self.docker(release, minor),
            (Thing::System(release), Some(distribution)) => self.system(release, distribution, version, &cluster),
            _ => None,
        };
        let under = self.rancher.filter(|_| matches!(thing, Thing::System(_))).map(|(_, who)| format!(" under {who}"));
        let text =
            || format!("The catalog does not say whether {what} goes with {cluster}{}.", under.unwrap_or_default());
        Some(fact.unwrap_or_else(|| Fact::unknown(text())))
    }

    fn addon(&self, name: &str, line: Minor, minor: Minor) -> Option<Fact<'a>> {
        let row = self.catalog.addon_line(name, line)?;
        let (mark, sentences) = matrix::addon_on(self.catalog, row, minor);
        let fact = match mark {
            Mark::Unknown => Fact::unknown(sentences.join(" ")),
            _ => Fact::known(mark == Mark::Supported, &row.basis, sentences.join(" ")),
        };
        Some(fact.at("addons", name, Some(line.to_string()), minor))
    }

    fn chart(&self, chart: &Chart, version: &Version, minor: Minor, what: &str) -> Option<Fact<'a>> {
        let row = self.catalog.chart_lines(&chart.name).iter().rfind(|row| row.has(version))?;
        let early = version.patch().and_then(|_| self.catalog.chart_release(&chart.name, version));
        let span = early.map(|it| &it.kubernetes).or(row.kubernetes.as_ref())?;
        Some(Fact::known(span.has_minor(minor), &row.basis, format!("{what} is for Kubernetes {}.", span.in_words())))
    }

    fn windows(
        &self,
        release: &WindowsRelease,
        distribution: Distribution,
        minor: Minor,
        cluster: &str,
    ) -> Option<Fact<'a>> {
        // A row's span may be open at either end, and says nothing of a minor that is not offered.
        let phase = self.catalog.cloud_minor(distribution, minor).map(|row| self.catalog.phase(row, self.as_of));
        if !matches!(phase, Some(Phase::Standard | Phase::Extended { .. }))
            && self.catalog.releases(distribution, minor).is_empty()
        {
            return None;
        }
        let rows = Vec::from_iter(self.catalog.windows_support(distribution, release));
        let fact = match self.catalog.windows_admission(distribution, release, self.rancher.map(|it| it.0), minor) {
            Some(row) => {
                let is_preview = row.status == Status::Preview;
                let text = format!(
                    "{cluster} takes Windows {release} nodes{}.",
                    if is_preview { ", as a preview" } else { "" }
                );
                Fact { is_preview, ..Fact::known(true, &row.basis, text) }
            }
            None => {
                let bounds = Vec::from_iter(
                    rows.iter().filter(|it| it.status != Status::Unsupported).map(|it| it.bounds_in_words()),
                );
                let text = match bounds.is_empty() {
                    true => format!("{distribution} takes no Windows {release} nodes."),
                    false => format!("{distribution} takes Windows {release} nodes only with {}.", list(bounds, "or")),
                };
                Fact::known(false, &rows.first()?.basis, text)
            }
        };
        Some(fact.at("windows-nodes", release, None, distribution))
    }

    fn docker(&self, release: &SystemRelease, minor: Minor) -> Option<Fact<'a>> {
        let (line, row) = (&release.line?.line, self.catalog.docker_list(self.rancher.map(|it| it.0.minor()), minor)?);
        let verb = if row.docker.contains(line) { "takes" } else { "refuses" };
        let fact =
            Fact::known(row.docker.contains(line), &row.basis, format!("On {minor}, rke up {verb} Docker {line}."));
        Some(fact.at("docker", line, None, minor))
    }

    /// SUSE lists systems for each release of Rancher. Without a Rancher, any that takes the cluster will do.
    fn system(
        &self,
        release: &SystemRelease,
        distribution: Distribution,
        version: &Version,
        cluster: &str,
    ) -> Option<Fact<'a>> {
        let catalog = self.catalog;
        let limits = catalog.tables.system_limits.iter().filter(|it| it.covers(distribution, version));
        let limits = limits.filter(|it| release.line.is_some_and(|row| it.excludes(catalog, row, None)));
        let is_sure = |when: &Condition| matches!(when, Condition::All(parts) if parts.is_empty());
        if let Some(limit) = limits.min_by_key(|it| !is_sure(&it.when)) {
            let how = if is_sure(&limit.when) { "cannot" } else { "may not" };
            let fact =
                Fact::known(false, &limit.basis, format!("Nodes on {release} {how} run {cluster}. {}", limit.text));
            return Some(Fact { answer: if is_sure(&limit.when) { Answer::No } else { Answer::Unknown }, ..fact });
        }
        let has_it =
            |page: &&SystemListing| matrix::system_on(catalog, page, release, distribution).0 != Mark::Unsupported;
        let page = match self.rancher {
            Some((rancher, _)) => catalog.system_listing(rancher, distribution)?,
            None => {
                let range = |page: &SystemListing| catalog.range(&page.rancher, RangeRole::Downstream, distribution);
                let pages = catalog.tables.system_listings.iter().filter(|it| it.distributions.contains(&distribution));
                pages.filter(|page| range(page).is_some_and(|it| it.takes(version.minor()))).rfind(has_it)?
            }
        };
        let (mark, text) = matrix::system_on(catalog, page, release, distribution);
        Some(Fact::known(mark != Mark::Unsupported, &page.basis, text).at(
            &format!("systems-{}", distribution.key()),
            release,
            None,
            &page.rancher,
        ))
    }
}
