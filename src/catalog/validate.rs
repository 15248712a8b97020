//! What a hand edit can get wrong and the parser cannot see.

use std::collections::HashSet;
use std::fmt::Display;

use strum::IntoEnumIterator;

use super::{AddonName, Catalog, Probe, Product, Range, RangeRole, Status};
use crate::action::Action;
use crate::date::Date;
use crate::finding::Rule;
use crate::templates;
use crate::version::{Distribution, Span, Version};

struct Problems(Vec<String>);

impl Problems {
    fn require(&mut self, holds: bool, row: &str, problem: impl Display) {
        self.0.extend((!holds).then(|| format!("{row}: {problem}")));
    }

    fn dates(&mut self, name: &str, dates: &[Option<Date>]) {
        self.require(dates.iter().flatten().is_sorted(), name, "its dates are out of order");
    }

    fn spans<'a>(&mut self, name: &str, spans: impl IntoIterator<Item = Option<&'a Span>>) {
        self.require(spans.into_iter().flatten().all(Span::is_in_order), name, "a range ends before it starts");
    }

    fn probe(&mut self, name: &str, probe: &Probe) {
        let is_jq = jaq_core::load::parse(&probe.filter, |parser| parser.term()).is_some();
        self.require(is_jq, name, "its probe's filter is not valid jq");
        let has_option = probe.name.as_deref().into_iter().chain(probe.resources()).any(|word| word.starts_with('-'));
        self.require(!has_option, name, "kubectl would take its probe's resource or name for an option");
        let is_path = |path: &String| path.starts_with('/') && !path.starts_with("//") && probe.resource.is_empty();
        let reads_one = probe.path.as_ref().map_or(!probe.resource.is_empty(), is_path);
        self.require(reads_one, name, "its probe needs either a `resource`, or a `path` that starts with one slash");
        self.require(probe.labels().is_some(), name, "its probe's selector has to be KEY=VALUE, with commas between");
    }

    fn template(&mut self, name: &str, path: &str) {
        self.require(templates::source(path).is_some(), name, format_args!("there is no template {path}"));
    }
}

impl Catalog {
    /// Everything that is wrong with the catalog, a line each.
    #[doc(hidden)]
    pub fn problems(&self) -> Vec<String> {
        let mut problems = Problems(self.row_problems.clone());
        self.check_rancher(&mut problems);
        self.check_ranges(&mut problems);
        self.check_coverage(&mut problems);
        self.check_distributions(&mut problems);
        self.check_windows(&mut problems);
        self.check_beside_kubernetes(&mut problems);
        self.check_systems(&mut problems);
        self.check_charts(&mut problems);
        self.check_rules(&mut problems);
        for (key, source) in &self.tables.sources {
            problems.require(source.has_address(), key, "its address cannot be opened");
        }
        self.check_words(&mut problems);
        problems.0
    }

    /// These end up in commands and in the names of files, without quotes.
    fn check_words(&self, problems: &mut Problems) {
        let tables = &self.tables;
        let of_addons = tables.addons.iter().flat_map(|row| [Some(&row.name), row.repository.as_ref()]);
        let of_lines = tables.addon_lines.iter().flat_map(|row| [row.chart.as_ref(), row.repository.as_ref()]);
        let of_windows = tables.windows_support.iter().map(|row| row.cni.as_ref());
        let tags = tables.windows_releases.iter().map(|row| row.image_tags.first());
        let ids = self.gates().map(|row| Some(&row.id));
        let flags = tables.removed_flags.iter().flat_map(|row| [Some(&row.component), Some(&row.name)]);
        let of_charts = tables.charts.iter().flat_map(|row| {
            [
                Some(&row.name),
                row.chart.as_ref(),
                row.crd_chart.as_ref(),
                row.repository.as_ref(),
                row.namespace.as_ref(),
            ]
        });
        let of_systems =
            tables.systems.iter().map(|row| &row.name).chain(tables.system_limits.iter().map(|row| &row.id));
        for word in of_addons
            .chain(of_lines)
            .chain(of_windows)
            .chain(tags)
            .chain(ids)
            .chain(flags)
            .chain(of_charts)
            .chain(of_systems.map(Some))
            .flatten()
        {
            let is_plain = word.starts_with(char::is_alphanumeric)
                && word.chars().all(|it| it.is_ascii_alphanumeric() || "-_./:".contains(it));
            problems.require(is_plain, word, "it may hold only letters, digits and -_./:");
        }
        let titles = tables.charts.iter().map(|row| &row.title).chain(tables.systems.iter().map(|row| &row.title));
        for title in tables.addons.iter().map(|row| &row.title).chain(titles) {
            let is_plain = title.chars().all(|it| it.is_alphanumeric() || " -.".contains(it));
            problems.require(is_plain, title, "it may hold only letters, digits, spaces and -.");
        }
    }

    fn check_systems(&self, problems: &mut Problems) {
        let tables = &self.tables;
        for row in &tables.system_lines {
            let name = &format!("{} {}", row.system, row.line);
            problems.dates(name, &[row.released, row.eol, row.extended_end]);
            problems.require(self.system(&row.system).is_some(), name, "it is not in `systems`");
            problems.require(row.to.iter().all(|to| to.order > row.line.order), name, "`to` has to be later");
            row.how.iter().for_each(|how| problems.template(name, &format!("systems/{how}.md")));
        }
        for row in &tables.system_limits {
            problems.spans(&row.id, row.affects.iter().map(Some));
            row.lighter.iter().for_each(|how| problems.template(&row.id, &format!("systems/{how}.md")));
            for name in row.systems.iter().chain(&row.except).chain(&row.lighter_for) {
                let is_known = tables.system_lines.iter().any(|line| self.is_among(line, std::slice::from_ref(name)));
                problems.require(is_known, &row.id, format_args!("there is no line {name}"));
            }
        }
        for name in tables.system_listings.iter().flat_map(|row| row.systems.iter().chain(&row.imported_only)) {
            problems.require(
                self.read_system(name).is_some_and(|it| it.line.is_some()),
                name,
                "it is not a known line",
            );
        }
    }

    fn check_charts(&self, problems: &mut Problems) {
        for row in &self.tables.chart_lines {
            let name = &format!("{} {}", row.chart, row.line);
            problems.spans(name, [row.rancher.as_ref(), row.kubernetes.as_ref(), row.app.as_ref()]);
            let is_placed = self.chart(&row.chart).map(|chart| chart.is_ranchers() == row.rancher.is_some());
            problems.require(is_placed.is_some(), name, "it is not in `charts`");
            problems.require(
                is_placed != Some(false),
                name,
                "a line has `rancher` if, and only if, its chart is Rancher's",
            );
        }
        for row in &self.tables.charts {
            let has_successor = row.successor.as_ref().is_none_or(|name| self.chart(name).is_some());
            problems.require(has_successor, &row.name, "its successor is not known");
        }
    }

    fn check_rancher(&self, problems: &mut Problems) {
        for row in &self.tables.rancher_lines {
            let name = &format!("Rancher line {}", row.line);
            problems.dates(name, &[Some(row.first_release), row.ga, row.maintenance_end, row.eol]);
            // A later catalog may date a release that an overlay has, and that must not stop the overlay from loading.
            if self.overlay.is_some() {
                continue;
            }
            let dates: Vec<_> = self.rancher_releases(row.line).iter().map(|release| release.date()).collect();
            let agrees = dates.first() == Some(&Some(row.first_release));
            problems.require(agrees, name, "its first release has another date");
            problems.require(dates.is_sorted(), name, "its patches' dates are missing or out of order");
        }
        for row in &self.tables.rancher_releases {
            let name = &format!("Rancher {}", row.version);
            problems.require(row.version.patch().is_some(), name, "it has no patch number");
            problems.require(row.date().is_some(), name, "it has neither `released` nor `seen`");
            let has_line = self.rancher_line(row.version.minor()).is_some();
            let is_built_in = self.beneath().is_some_and(|it| it.rancher_release(&row.version).is_some());
            problems.require(has_line || row.unconfirmed || is_built_in, name, "its line is missing");
        }
    }

    fn check_ranges(&self, problems: &mut Problems) {
        for row in &self.tables.ranges {
            let name = &format!("range {} {} {}", row.rancher, row.role, crate::text::join(&row.distributions, ","));
            problems
                .spans(name, [Some(&row.rancher), row.kubernetes.as_ref(), row.metadata.as_ref(), row.matrix.as_ref()]);
            let is_release = |end: &Option<Version>| {
                end.as_ref().is_some_and(|end| self.rancher_release(end).is_some() && Some(end.minor()) == row.line())
            };
            let are_releases = is_release(&row.rancher.first) && is_release(&row.rancher.last);
            problems.require(are_releases, name, "its ends are not releases of one Rancher line");
            let is_known = |end: Option<_>| end.is_some_and(|minor| self.kubernetes(minor).is_some());
            let has_minors = is_known(row.floor()) && is_known(row.ceiling());
            let needs_minors = row.status != Status::Unsupported;
            problems.require(has_minors == needs_minors, name, "its Kubernetes minors are not known");
            let is_inside = row.experimental.is_none_or(|minor| row.status_of(minor) == Status::Preview);
            problems.require(is_inside, name, "its experimental minor is outside it");
        }
    }

    /// Once a distribution has a range in some role, every later Rancher release has exactly one, or is one to avoid.
    fn check_coverage(&self, problems: &mut Problems) {
        for role in [RangeRole::Local, RangeRole::Downstream, RangeRole::Imported] {
            for distribution in Distribution::SELF_HOSTED.into_iter().chain(Distribution::HOSTED) {
                let ranges: Vec<&Range> =
                    self.tables.ranges.iter().filter(|row| row.covers(role, distribution)).collect();
                let counts = self.tables.rancher_releases.iter().map(|release| {
                    let layers =
                        || ranges.iter().filter(|it| it.rancher.contains(&release.version)).map(|it| it.basis.layer);
                    (release, layers().filter(|&layer| Some(layer) == layers().max()).count())
                });
                for (release, count) in counts.skip_while(|&(_, count)| count == 0) {
                    let problem = format_args!("it has {count} {role} ranges for {distribution}");
                    let is_covered = count == 1 || count == 0 && release.avoid.is_some();
                    problems.require(is_covered, &format!("Rancher {}", release.version), problem);
                }
            }
        }
    }

    fn check_distributions(&self, problems: &mut Problems) {
        for row in &self.tables.releases {
            let name = &row.version.to_string();
            problems.spans(name, [row.listing()]);
            problems.require(row.version.distribution().is_some(), name, "its suffix names no distribution");
            problems.require(row.dated_by.is_none() || row.date.is_some(), name, "it has `dated_by` and no date");
            for end in row.listing().into_iter().flat_map(|span| span.first.iter().chain(&span.last)) {
                let is_known = !self.rancher_releases(end.minor()).is_empty();
                problems.require(is_known, name, format_args!("Rancher {end} is not known"));
            }
        }
        for row in &self.tables.kubernetes {
            let name = &format!("Kubernetes {}", row.minor);
            problems.dates(name, &[Some(row.released), row.active_end, row.eol]);
        }
        for row in &self.tables.distribution_lines {
            let name = &format!("{} {}", row.distribution, row.minor);
            problems.dates(name, &[row.first_release, row.upstream_eol]);
            problems.require(!self.releases(row.distribution, row.minor).is_empty(), name, "it has no releases");
        }
        for row in &self.tables.etcd_stops {
            let name = &format!("etcd stop before {}", row.before);
            problems.require(row.through.minor() < row.before, name, "it is not before that minor");
        }
        for row in &self.tables.cloud_minors {
            let name = &format!("{} {}", row.provider, row.minor);
            let extended_end = row.extended_end.as_ref().and_then(|end| end.0);
            problems.dates(name, &[row.available, row.available_by, row.standard_end, extended_end]);
            problems.require(self.kubernetes(row.minor).is_some(), name, "that Kubernetes minor is not known");
            problems.require(self.cloud(row.provider).is_some(), name, "its provider is not in `clouds`");
        }
    }

    fn check_windows(&self, problems: &mut Problems) {
        let is_known = |release| self.windows_server(release).is_some();
        for row in &self.tables.windows_releases {
            let dates = [Some(row.released), Some(row.mainstream_end), row.extended_end.0];
            problems.dates(&format!("Windows {}", row.release), &dates);
        }
        for row in &self.tables.windows_support {
            let name = &format!("Windows {} on {} under Rancher {}", row.windows, row.distribution, row.rancher);
            problems.spans(name, [Some(&row.kubernetes), Some(&row.rancher)]);
            problems.require(is_known(&row.windows), name, "that Windows release is not known");
        }
        for row in &self.tables.windows_images {
            let name = &format!("image {} on host {}", row.image, row.host);
            problems.require(is_known(&row.host) && is_known(&row.image), name, "a Windows release is not known");
        }
    }

    fn check_rules(&self, problems: &mut Problems) {
        for rule in Rule::iter().filter(|rule| rule.own_text().is_none()) {
            problems.require(self.rule(rule).is_some(), &format!("rule {rule}"), "it has no row");
        }
        for row in &self.tables.chart_values {
            let name = &format!("chart values {}", row.id);
            let is_known = |product: &String| product == Product::Rancher.key() || self.addon(product).is_some();
            problems.require(row.product.as_ref().is_none_or(is_known), name, "that product is not known");
        }
        let mut ids = HashSet::new();
        for row in self.gates() {
            let name = &format!("gate {}", row.id);
            problems.require(ids.insert(&row.id), name, "a gate and a risk have this id");
            problems.spans(name, row.affects.iter().chain(&row.from).map(Some));
            problems.require(!row.bug || !row.affects.is_empty(), name, "a bug needs `affects`");
            let is_fixed = |version| row.affects.iter().all(|span| !span.surely_has(version));
            problems.require(row.fixed_in.iter().all(is_fixed), name, "a release in `fixed_in` is affected");
            problems.require(row.id.parse::<Rule>().is_err(), name, "a rule has the same id");
            row.template_paths().iter().flatten().for_each(|path| problems.template(name, path));
            row.probe.iter().for_each(|probe| problems.probe(name, probe));
            let has_releases = row.at.is_some() || row.each.is_some() || !row.affects.is_empty();
            problems.require(!row.guards.is_empty(), name, "it guards nothing");
            problems.require(has_releases, name, "it needs `at`, `each` or `affects`");
            let is_known = |addon: &String| self.addon(addon).is_some();
            problems.require(row.addon.as_ref().map_or(row.needs.is_none(), is_known), name, "its add-on is not known");
        }
        for row in &self.tables.checks {
            let name = &format!("check {}", row.id);
            problems.require(!ids.contains(&row.id), name, "a gate or a risk has this id");
            row.probe.iter().for_each(|probe| problems.probe(name, probe));
        }
        self.tables.undrained.iter().for_each(|row| problems.probe("a row of `undrained`", &row.probe));
    }

    fn check_beside_kubernetes(&self, problems: &mut Problems) {
        for row in &self.tables.risks {
            let name = &format!("risk {}", row.id);
            problems.require(row.harm.is_some() && row.action.is_some(), name, "it needs a `harm` and an `action`");
            // Harvester's versions look like those of Kubernetes.
            let has_product = !row.guards.contains(&Action::UpgradeCluster) || !row.distributions.is_empty();
            problems.require(has_product, name, "it needs `distributions`");
        }
        for row in &self.tables.addon_lines {
            let name = &format!("{} {}", row.addon, row.line);
            problems.dates(name, &[row.released, row.eol]);
            problems.spans(name, [row.kubernetes.as_ref(), row.enforced.as_ref()]);
            let addon = self.addon(&row.addon);
            problems.require(addon.is_some(), name, "it is not in `addons`");
            let has_chart = |it: &AddonName| {
                it.tool || row.chart.is_some() && it.repository.as_ref().or(row.repository.as_ref()).is_some()
            };
            problems.require(addon.is_none_or(has_chart), name, "it needs a `chart` and a `repository`");
        }
        for row in &self.tables.harvester_releases {
            let name = &format!("Harvester {}", row.version);
            for from in &row.from {
                let is_possible =
                    self.harvester(from).is_some() && *from < row.version && Some(from) >= row.minimum.as_ref();
                problems.require(is_possible, name, format_args!("it cannot be reached from {from}"));
            }
        }
        for row in &self.tables.api_removals {
            let name = &format!("{} {}", row.api_version, row.kind);
            let is_in_order = row.removed.is_none() || row.deprecated <= row.removed;
            problems.require(is_in_order, name, "it is removed before it is deprecated");
        }
        for row in &self.tables.addon_api_removals {
            let name = &format!("{} {}", row.api_version, row.kind);
            problems.require(self.addon(&row.addon).is_some(), name, "its add-on is not known");
        }
        for row in &self.tables.addon_procedures {
            let name = &format!("the procedure of {}", row.addon);
            problems.require(self.addon(&row.addon).is_some(), name, "its add-on is not known");
            row.template_path().iter().for_each(|path| problems.template(name, path));
        }
    }
}
