//! The estate as rows: Rancher, then each cluster.

use chrono::NaiveDate;
use foldhash::HashMap;
use itertools::Itertools;
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use crate::estate::{Cluster, Successor, UNKNOWN};
use crate::finding::{Finding, Rule, Severity};
use crate::lifecycle::Period;
use crate::matrix::Mark;
use crate::plan::{Start, findings_at_start};
use crate::report::overview;
use crate::rules::{ClusterState, LeftOut, RancherRules, Role};
use crate::sorting::SortSlice;
use crate::status::promotion;
use crate::text::join;
use crate::tui::revision::Revision;
use crate::tui::theme;
use crate::tui::view::passes;
use crate::version::{Distribution, Version};

/// A narrow table drops the last ones.
pub const HEADINGS: [&str; 12] = [
    "Name",
    "Kind",
    "Version",
    "Support",
    "Target",
    "Environment",
    "Unknown",
    "Node system",
    "Role",
    "Windows",
    "Hold",
    "Add-ons",
];
pub const SUPPORT: usize = 3;
pub const TARGET: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Name,
    Kind,
    Version,
    Support,
}

#[derive(Clone)]
pub struct Entry {
    /// Its place among the estate's clusters, or `None` for Rancher.
    pub cluster: Option<usize>,
    pub cells: [String; HEADINGS.len()],
    pub support_style: Style,
    /// Sentences, mainly on when its support ends.
    pub facts: Vec<String>,
    pub findings: Vec<Finding>,
    version: Option<Version>,
    /// Those outside the rules have the earliest of all.
    deadline: NaiveDate,
}

/// A key sorts, then reverses, then goes back to the order of the file.
pub type Sorting = Option<(Order, bool)>;

pub struct Table {
    pub entries: Vec<Entry>,
    /// What each column needs, or 0 if it is empty.
    pub widths: [usize; HEADINGS.len()],
    pub clusters: usize,
}

impl Table {
    pub fn of(revision: &Revision, (sorting, filter): (Sorting, String)) -> Self {
        let mut entries = entries(revision);
        if let Some((order, is_reversed)) = sorting {
            sort(&mut entries, order, is_reversed);
        }
        entries.retain(|entry| passes(&filter, || entry.cells.join(" ")));
        let widths =
            std::array::from_fn(|column| entries.iter().map(|it| it.cells[column].width()).max().unwrap_or_default());
        Self { entries, widths, clusters: revision.estate().clusters.len() }
    }
}

/// Where the plan takes Rancher, under `None`, and each cluster that moves.
pub fn targets(revision: &Revision, (): ()) -> HashMap<Option<usize>, String> {
    let Ok(plan) = revision.plan() else { return HashMap::default() };
    let (ends, rancher) = (overview::targets(plan), overview::last_rancher(plan.steps.iter()));
    let clusters = plan.start.clusters.iter().enumerate().filter_map(|(index, cluster)| {
        let end = ends.get(&*cluster.name)?;
        let kind = end.distribution().filter(|&it| Some(it) != cluster.distribution).map(|it| format!("{it} "));
        Some((Some(index), format!("{}{}", kind.unwrap_or_default(), end.minor())))
    });
    clusters.chain(rancher.map(|version| (None, version.to_string()))).collect()
}

fn entries(revision: &Revision) -> Vec<Entry> {
    let start = Start::of(revision.catalog, revision.estate(), revision.as_of).estate;
    let ranchers = &start.ranchers;
    let mut findings = findings_at_start(&start).into_iter().into_group_map_by(|it| it.cluster.clone());
    let mut findings_of = |name: Option<&String>| findings.remove(&name.cloned()).unwrap_or_default();
    let mut first = rancher(&ranchers.old, findings_of(None));
    let clusters = revision.estate().clusters.iter().enumerate();
    let clusters = clusters.map(|(index, it)| cluster(ranchers.of(it.rancher), index, it, findings_of(Some(&it.name))));
    first
        .facts
        .extend(ranchers.new.stated_rancher.as_ref().map(|new| format!("A new Rancher, at {new}, is taking over.")));
    [first].into_iter().chain(clusters).collect()
}

/// Rancher stays first.
fn sort(entries: &mut [Entry], order: Order, is_reversed: bool) {
    let clusters = &mut entries[1..];
    match order {
        Order::Name => clusters.order_by_cached_key(|entry| entry.cells[0].to_lowercase()),
        Order::Kind => clusters.order_by(|a, b| a.cells[1].cmp(&b.cells[1])),
        Order::Version => clusters.order_by(|a, b| a.version.cmp(&b.version)),
        Order::Support => clusters.order_by_key(|entry| entry.deadline),
    }
    if is_reversed {
        clusters.reverse();
    }
}

fn rancher(rules: &RancherRules, findings: Vec<Finding>) -> Entry {
    let cells = |kind: &str, version: &str, role: &str| {
        ["Rancher", kind, version, "", "", "", "", "", role, "", "", ""].map(String::from)
    };
    let Some(version) = &rules.stated_rancher else {
        let cells = cells("", if rules.is_rancher_unknown { UNKNOWN } else { "none" }, "");
        return Entry { cells, ..Entry::judged(rules, Vec::new(), findings, Default::default()) };
    };
    let cells = cells(&rules.edition.to_string(), &version.to_string(), &format!("by {}", rules.install));
    Entry::judged(rules, rules.rancher_period().into_iter().collect(), findings, cells)
}

/// What would make its plan surer.
fn unknowns(cluster: &Cluster, has_system: bool) -> String {
    let has_own_nodes = cluster.distribution.is_none_or(|it| Distribution::SELF_HOSTED.contains(&it));
    let all = [
        ("kind", cluster.distribution.is_none()),
        ("version", cluster.version.is_none()),
        ("patch", has_own_nodes && cluster.version.as_ref().is_some_and(|it| it.patch().is_none())),
        ("Windows", cluster.windows.is_none()),
        ("system", has_own_nodes && !has_system),
    ];
    join(all.iter().filter(|(_, is_unknown)| *is_unknown).map(|(what, _)| what), ", ")
}

fn cluster(rules: &RancherRules, index: usize, cluster: &Cluster, findings: Vec<Finding>) -> Entry {
    let state = ClusterState::of(cluster, rules);
    let role = match state.as_ref().map(|state| state.role) {
        _ if cluster.local => "local",
        _ if cluster.successor.is_some() => "migrating",
        Ok(Role::Imported) => "imported",
        Ok(Role::Provisioned) => "provisioned",
        _ => "",
    };
    let systems = join(cluster.systems(rules.catalog).iter().map(ToString::to_string).unique(), ", ");
    let known = |text: Option<String>| text.unwrap_or(UNKNOWN.into());
    let cells = [
        cluster.name.clone(),
        known(cluster.distribution.map(|it| it.to_string())),
        known(cluster.version.as_ref().map(Version::to_string)),
        String::new(),
        String::new(),
        if cluster.local { String::new() } else { cluster.stage().0.to_string() },
        unknowns(cluster, !systems.is_empty()),
        systems,
        role.into(),
        join(cluster.all_windows().into_iter().flatten(), ","),
        cluster.hold.map(|hold| hold.to_string()).unwrap_or_default(),
        join(cluster.addons.iter().map(|(name, addon)| format!("{name} {}", addon.whole_version())), ", "),
    ];
    let mut entry = match state {
        Ok(state) => Entry::judged(rules, rules.periods(&state), findings, cells),
        Err(left_out) => {
            let why = match left_out {
                LeftOut::Embedded => "It moves with Rancher's Docker image.".into(),
                LeftOut::Because(cause) => format!("It is not planned, because {cause}."),
            };
            Entry { facts: vec![why], ..Entry::judged(rules, Vec::new(), findings, cells) }
        }
    };
    entry.findings.extend(promotion::findings(rules.catalog, cluster));
    let migration = |it: &Successor| format!("Its successor, RKE2 {}, is at the stage `{}`.", it.version, it.stage);
    entry.facts.splice(..0, cluster.successor.as_ref().map(migration));
    Entry { cluster: Some(index), version: cluster.version.clone(), ..entry }
}

impl Entry {
    /// All its fields in one line, since a narrow table drops the last columns.
    pub fn in_words(&self, target: &str) -> String {
        let [_, kind, version, _, _, environment, unknown, systems, role, windows, hold, addons] =
            self.cells.each_ref().map(String::as_str);
        let running = format!("{kind} {version}");
        let parts = [
            ("", &*running),
            ("to ", target),
            ("", role),
            ("", environment),
            ("", systems),
            ("Windows ", windows),
            ("held at ", hold),
            ("", addons),
            ("unknown: ", unknown),
        ];
        join(parts.iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("{name}{value}")), " · ")
    }

    fn judged(
        rules: &RancherRules,
        periods: Vec<Period>,
        findings: Vec<Finding>,
        mut cells: [String; HEADINGS.len()],
    ) -> Self {
        let is_unknown = findings.iter().any(|it| it.is(Rule::UnknownVersion) && it.severity == Severity::Warning);
        let first_end = periods.iter().filter_map(|period| period.lifetime.end()).min();
        let any = |is_over| periods.iter().any(|period| period.lifetime.is_over(rules.as_of) == is_over);
        let (mark, words) = match first_end {
            Some(end) if any(Some(true)) => (Mark::Ended, format!("ended {end}")),
            None if any(Some(true)) => (Mark::Ended, "ended".into()),
            _ if is_unknown || periods.is_empty() || any(None) => (Mark::Unknown, UNKNOWN.into()),
            Some(end) => (Mark::Supported, format!("until {end}")),
            None => (Mark::Supported, "in support".into()),
        };
        let (support, support_style, deadline) = if findings.iter().any(|finding| finding.severity == Severity::Error) {
            ("✗ breaks a rule".into(), theme::BAD, NaiveDate::MIN)
        } else {
            let style = if mark == Mark::Ended { theme::CAUTION } else { theme::mark(Some(mark)) };
            (format!("{} {words}", mark.symbol()), style, first_end.map_or(NaiveDate::MAX, |end| end.day))
        };
        cells[SUPPORT] = support;
        let facts = periods.iter().map(|period| period.describe(rules.as_of) + ".").collect();
        Self { cluster: None, cells, support_style, facts, findings, version: None, deadline }
    }
}
