//! What goes with one thing. Each candidate is judged as if it had been named too, so a list and an answer agree.

use itertools::Itertools;

use super::pairs::Fact;
use super::{Answer, Question, Thing};
use crate::rules::Component;
use crate::version::Distribution;

impl<'a> Question<'a> {
    /// Each with the fact, and with its versions as a list words them.
    pub(super) fn partners(self, thing: &Thing<'a>) -> Vec<(Thing<'a>, Fact<'a>, Option<String>)> {
        let judged = |other: Thing<'a>| {
            let verdict = self.judge(&[thing.clone(), other.clone()]);
            let preview = if verdict.is_preview() { " (a preview)" } else { "" };
            let (_, fact) = verdict.facts.into_iter().next_back().filter(|_| verdict.answer == Answer::Yes)?;
            let versions = match (verdict.releases, &other) {
                (Some(some), Thing::Rancher(_)) => some.replace(" or ", ", "),
                (Some(some), _) => format!("{} (with {some})", other.version()),
                (None, _) => other.version(),
            };
            Some((other, fact, Some(versions + preview)))
        };
        let mut all = self.candidates(thing).into_iter().filter_map(judged).collect_vec();
        if all.is_empty() {
            let text = format!("The catalog has nothing that goes with {}.", thing.in_words(self.catalog));
            all.push((thing.clone(), Fact::unknown(text), None));
        }
        all
    }

    fn candidates(self, thing: &Thing<'a>) -> Vec<Thing<'a>> {
        let (catalog, tables) = (self.catalog, &self.catalog.tables);
        let ranchers = || tables.rancher_lines.iter().map(|row| Thing::Rancher(row.line.into())).collect_vec();
        let minors = || {
            tables.kubernetes.iter().filter(|row| !row.planned && row.released.day <= self.as_of).map(|row| row.minor)
        };
        let clusters = |kinds: &[Distribution]| {
            let all = kinds.iter().flat_map(|&kind| catalog.minors(kind).into_iter().map(move |minor| (kind, minor)));
            all.filter(|(_, minor)| minors().contains(minor))
                .map(|(kind, minor)| Thing::Cluster(Some(kind), minor.into()))
                .collect_vec()
        };
        let all_clusters = || {
            let hosted = Distribution::HOSTED
                .into_iter()
                .flat_map(|kind| minors().map(move |it| Thing::Cluster(Some(kind), it.into())));
            clusters(&Distribution::SELF_HOSTED).into_iter().chain(hosted).collect_vec()
        };
        let kubernetes = || minors().map(|minor| Thing::Cluster(None, minor.into())).collect_vec();
        let windows = || tables.windows_releases.iter().map(|row| Thing::Windows(row.release.clone())).collect_vec();
        match thing {
            Thing::Rancher(_) => {
                let lines =
                    tables.harvester_releases.iter().filter(|it| it.is_out_by(self.as_of)).map(|it| it.version.minor());
                [all_clusters(), lines.dedup().map(|line| Thing::Harvester(line.into())).collect(), windows()].concat()
            }
            Thing::Cluster(..) => {
                let systems = tables.system_lines.iter().filter(|row| row.is_released(catalog, self.as_of));
                let names = catalog.addon_names();
                let addons = tables
                    .addon_lines
                    .iter()
                    .filter(|row| names.contains(&&*row.addon) && row.is_released(catalog, self.as_of));
                let systems = systems.map(|row| Thing::of_system(catalog.release_of(row))).collect();
                [ranchers(), windows(), systems, addons.map(|row| Thing::Addon(&row.addon, row.line)).collect()]
                    .concat()
            }
            Thing::Harvester(_) => ranchers(),
            Thing::Windows(_) | Thing::System(_) => [ranchers(), all_clusters()].concat(),
            Thing::Docker(_) => clusters(&[Distribution::Rke1]),
            Thing::Chart(chart, _) if chart.is_ranchers() => [ranchers(), kubernetes()].concat(),
            Thing::Addon(..) | Thing::Chart(..) => kubernetes(),
        }
    }
}
