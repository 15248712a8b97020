//! Replays steps against the rules. It knows nothing of how they were found.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::aim::Aim;
use super::step::{Effect, Step};
use super::{Member, Verdict};
use crate::finding::{Finding, Rule};
use crate::rules::{Move, Objection, Objections, Rules, State, Weight};
use crate::text::{list, some_of};
use crate::version::{Minor, Version};

/// Rules that judge a state repeat themselves for as long as it lasts.
const SAID_ONCE: [Rule; 3] = [Rule::KubernetesRange, Rule::ListedRelease, Rule::WindowsSupport];

pub struct Verifier<'a> {
    rules: Rules<'a>,
    clusters: Vec<Member<'a>>,
    indices: HashMap<&'a str, usize>,
    /// What was said of each move under the present Rancher. Like clusters make the same moves.
    judged: HashMap<(State, Move), Vec<Objection>>,
    record: Record<'a>,
    /// What the steps have passed through after its end of life.
    ended_lines: BTreeSet<Minor>,
    ended_minors: BTreeSet<Minor>,
}

#[derive(Default)]
struct Record<'a> {
    findings: Vec<Finding>,
    said: HashSet<(&'a str, String)>,
    /// The places in `findings` of what could not be checked.
    unverified: Vec<usize>,
    first_break: Option<Finding>,
}

impl<'a> Record<'a> {
    fn add(&mut self, objections: &[Objection], cluster: Option<&'a str>, step: Option<usize>) {
        for Objection { weight, finding } in objections {
            if let Some(cluster) = cluster
                && SAID_ONCE.iter().any(|&rule| finding.is(rule))
                && !self.said.insert((cluster, finding.text.clone()))
            {
                continue;
            }
            let finding = finding.clone().about(cluster, step);
            self.unverified.extend((*weight == Weight::Unverified).then_some(self.findings.len()));
            if *weight == Weight::Broken && self.first_break.is_none() {
                self.first_break = Some(finding.clone());
            }
            self.findings.push(finding);
        }
    }

    /// What could not be checked comes first. If that is about steps, the plan says so before them too.
    fn into_findings(self) -> Vec<Finding> {
        let (unverified, others): (Vec<_>, Vec<_>) =
            self.findings.into_iter().enumerate().partition(|(place, _)| self.unverified.binary_search(place).is_ok());
        let on_steps = || unverified.iter().filter_map(|(_, finding)| Some((finding.step?, finding)));
        let ids: Vec<String> =
            on_steps().map(|(id, _)| id).collect::<BTreeSet<_>>().iter().map(usize::to_string).collect();
        let summary = on_steps().next().map(|(id, first)| {
            let text = match ids.len() {
                1 => format!("Do not rely on step {id}. {}", first.text),
                _ => format!("Do not rely on steps {}. At step {id}: {}", some_of(&ids, 8), first.text),
            };
            Finding { text, ..first.clone().about(None, None) }
        });
        summary.into_iter().chain(unverified.into_iter().chain(others).map(|(_, finding)| finding)).collect()
    }

    /// Judges every cluster, and clusters in the same state only once.
    fn add_each(
        &mut self,
        rules: &Rules,
        clusters: &[Member<'a>],
        step: Option<usize>,
        judge: impl Fn(&Rules, &State, &mut Objections),
    ) {
        let mut judged = HashMap::new();
        for Member { name, state } in clusters {
            let objections = judged
                .entry(state)
                .or_insert_with(|| Objections::worded(rules.catalog, |out| judge(rules, state, out)));
            self.add(objections, Some(name), step);
        }
    }
}

impl<'a> Verifier<'a> {
    /// Judges the estate as it is found.
    pub fn start(rules: Rules<'a>, clusters: Vec<Member<'a>>) -> Self {
        let mut record = Record::default();
        record.add(&Objections::worded(rules.catalog, |out| rules.judge_rancher(out)), None, None);
        record.add_each(&rules, &clusters, None, |rules, state, out| rules.judge_start(state, out));
        let indices = clusters.iter().enumerate().map(|(index, cluster)| (cluster.name, index)).collect();
        let (judged, ended_lines, ended_minors) = Default::default();
        Self { rules, clusters, indices, judged, record, ended_lines, ended_minors }
    }

    /// The first broken hard or policy rule.
    pub fn first_break(&self) -> Option<&Finding> {
        self.record.first_break.as_ref()
    }

    pub fn replay(&mut self, step: &Step) {
        match (&step.effect, step.cluster.as_deref().and_then(|name| self.indices.get(name))) {
            (Effect::Rancher(target), _) => self.hop(target, step.id),
            (Effect::Cluster(action, ..), Some(&index)) => self.advance(index, action, step.id),
            _ => {}
        }
    }

    fn hop(&mut self, target: &Version, id: usize) {
        let catalog = self.rules.catalog;
        self.record.add(&Objections::worded(catalog, |out| self.rules.judge_hop(target, out)), None, Some(id));
        let line = self.rules.rancher.as_ref().map(Version::minor).filter(|&line| line < target.minor());
        self.ended_lines.extend(line.filter(|&line| catalog.rancher_lifetime(line).has_ended(self.rules.as_of)));
        self.rules = self.rules.under(target);
        self.judged.clear();
        self.record
            .add_each(&self.rules, &self.clusters, Some(id), |rules, state, out| rules.judge_passenger(state, out));
    }

    fn advance(&mut self, index: usize, step: &Move, id: usize) {
        let (rules, Member { name, state }) = (&self.rules, &mut self.clusters[index]);
        let after = state.after(step);
        let before = std::mem::replace(state, after);
        let objections = self.judged.entry((before, step.clone())).or_insert_with_key(|(before, step)| {
            if before.minor() < state.minor() && rules.minor_ending(before).lifetime.has_ended(rules.as_of) {
                self.ended_minors.insert(before.minor());
            }
            Objections::worded(rules.catalog, |out| rules.judge_move(before, step, out))
        });
        self.record.add(objections, Some(name), Some(id));
    }

    /// Judges where the steps have led.
    pub fn finish(mut self, aim: Aim) -> (Verdict, Vec<Finding>) {
        let (rules, record) = (&self.rules, &mut self.record);
        if record.first_break.is_some() {
            return (Verdict::Blocked, self.record.findings);
        }
        let last_words = Objections::worded(rules.catalog, |out| {
            rules.judge_last_rancher(aim.through, out);
            passing_through(&self.ended_lines, &self.ended_minors, out);
        });
        record.add(&last_words, None, None);
        record
            .add_each(rules, &self.clusters, None, |rules, state, out| rules.judge_last_state(state, aim.through, out));
        let is_short =
            aim.rancher_shortfall(rules) > 0 || self.clusters.iter().any(|it| aim.shortfall(rules, &it.state) > 0);
        let verdict = match (is_short && !aim.is_open_ended(), !record.unverified.is_empty()) {
            (true, _) => Verdict::Blocked,
            (false, true) => Verdict::Unverified,
            (false, false) => Verdict::Supported,
        };
        (verdict, self.record.into_findings())
    }
}

fn passing_through(lines: &BTreeSet<Minor>, minors: &BTreeSet<Minor>, out: &mut Objections) {
    let run = |product, set: &BTreeSet<Minor>| match (set.first()?, set.last()?) {
        (first, last) if first == last => Some(format!("{product} {first}")),
        (first, last) => Some(format!("{product} {first} to {last}")),
    };
    let runs: Vec<String> = [run("Rancher", lines), run("Kubernetes", minors)].into_iter().flatten().collect();
    if !runs.is_empty() {
        out.raise(Weight::Warning, Rule::EndOfLife, None, || {
            format!(
                "Do not linger on the way, which leads through releases past their end of life: {}.",
                list(&runs, "and")
            )
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Catalog;
    use crate::estate::Estate;
    use crate::finding::Severity;
    use crate::plan::{Action, members};

    /// Replays upgrades that the search would never make. Those to 2.x are Rancher's, and the rest the cluster's.
    fn errors(rancher: &str, cluster: &str, targets: &[&str]) -> Vec<(String, usize)> {
        let catalog = Catalog::embedded();
        let text = format!("rancher.version = '{rancher}'\ncluster = [{{ name = 'a', {cluster} }}]");
        let estate = Estate::parse(&text, &catalog).unwrap();
        let rules = Rules::new(&catalog, &estate, "2026-08-15".parse().unwrap());
        let mut verifier = Verifier::start(rules.clone(), members::enrol(&rules, &estate).0);
        for (id, target) in (1..).zip(targets) {
            let version: Version = target.parse().unwrap();
            let (cluster, effect) = match version.distribution() {
                Some(it) => (Some("a".into()), Effect::Cluster(Move::Upgrade(version.clone()), it, version.minor())),
                None => (None, Effect::Rancher(version)),
            };
            let step = Step::new(Action::UpgradeCluster, &"", target, String::new(), Vec::new());
            verifier.replay(&Step { id, cluster, effect, ..step });
        }
        let errors = verifier.record.findings.into_iter().filter(|it| it.severity == Severity::Error);
        errors.map(|finding| (finding.rule, finding.step.unwrap())).collect()
    }

    #[test]
    fn each_kind_of_wrong_step_is_caught_at_that_step() {
        let rke2 = |version: &str| format!("distribution = 'rke2', version = '{version}'");
        let windows = "distribution = 'rke1', version = '1.21', windows = 2019".to_owned();
        let rke1 = "distribution = 'rke1', version = '1.32', local = true".to_owned();
        for (rancher, cluster, targets, rule) in [
            ("2.9.3", rke2("1.27"), &["v1.29.15+rke2r1"][..], "one-minor"),
            ("2.9.3", rke2("v1.28.15+rke2r1"), &["v1.27.16+rke2r2"], "one-minor"),
            ("2.9.1", rke2("1.30"), &["2.10.3"], "rancher-order"),
            ("2.9.1", rke2("1.30"), &["2.9.3", "2.11.3"], "rancher-order"),
            ("2.9.3", rke2("1.27"), &["2.10.3"], "kubernetes-range"),
            ("2.9.3", rke2("1.30"), &["2.9.12"], "prime-only"),
            ("2.9.3", rke2("1.27") + ", hold = '1.27'", &["v1.28.15+rke2r1"], "hold"),
            ("2.9.3", rke2("1.27"), &["v1.28.99+rke2r1"], "published-release"),
            ("2.11.3", rke2("v1.31.7+rke2r1"), &["2.12.3"], "listed-release"),
            ("2.13.3", rke2("v1.33.6+rke2r1"), &["v1.33.11+rke2r1"], "etcd-stop"),
            ("2.6.14", windows, &["v1.22.17-rancher1-2"], "windows-node-images"),
            ("2.11.3", rke1, &["2.12.3"], "rke1-removed"),
        ] {
            assert_eq!(errors(rancher, &cluster, targets), [(rule.to_owned(), targets.len())], "{targets:?}");
        }
    }

    #[test]
    fn a_chart_is_refused_by_a_local_cluster_that_is_too_new_for_it() {
        let errors =
            errors("2.11.1", "distribution = 'rke2', version = '1.32', local = true", &["v1.33.1+rke2r1", "2.11.3"]);
        assert!(errors.contains(&("chart-ceiling".into(), 2)), "{errors:?}");
    }
}
