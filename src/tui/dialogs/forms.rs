//! The forms for Rancher, a cluster and the goal.

use strum::VariantNames;

use super::form::{Form, Subject};
use crate::catalog::{Channel, Edition};
use crate::error::{InputError, choose};
use crate::estate::{
    Cluster, Datastore, Draft, Edit, Environment, Estate, FieldError, GoalName, Install, Key, Managed, Rancher, Roster,
    UpgradeWith,
};
use crate::finding::{Finding, Severity};
use crate::goal::Goal;
use crate::plan::{Roll, require_ahead};
use crate::rules::{Objections, Rules};
use crate::tui::context::Context;
use crate::tui::screens;
use crate::tui::session::Session;
use crate::version::{Distribution, Minor, Version};

fn words(items: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

fn gravest(session: &Session, judge: impl FnOnce(&mut Objections)) -> Option<Finding> {
    Objections::worded(session.catalog, judge).into_iter().map(|it| it.finding).min_by_key(|finding| finding.severity)
}

fn rancher_releases(session: &Session) -> impl Iterator<Item = &Version> {
    let releases = session.catalog.tables.rancher_releases.iter().rev();
    releases
        .filter(|release| release.is_out_by(session.as_of()) && !release.unconfirmed)
        .map(|release| &release.version)
}

fn kubernetes_minors(session: &Session) -> Vec<Minor> {
    session.catalog.tables.kubernetes.iter().filter(|row| !row.planned).map(|row| row.minor).collect()
}

fn harvesters(session: &Session) -> Vec<String> {
    words(session.ranchers().old.harvesters().rev().map(|release| &release.version))
}

pub struct RancherForm;

pub fn rancher(session: &Session) -> Form<RancherForm> {
    Form::new(RancherForm, &session.estate().rancher.as_ref().map(Draft::from).unwrap_or_default())
}

impl Subject for RancherForm {
    type Value = Option<Rancher>;

    const FIELDS: &[(Key, &str, &str)] = &[
        (Key::Version, "Version", "leave empty if no Rancher manages the clusters"),
        (Key::Edition, "Edition", "community"),
        (Key::Install, "Installed by", "helm"),
        (Key::Airgap, "Air-gapped", "no"),
    ];

    fn title(&self) -> &'static str {
        "The Rancher that you run"
    }

    fn choices(&self, key: Key, _: &Draft, session: &Session) -> Vec<String> {
        match key {
            Key::Version => words(rancher_releases(session)),
            Key::Edition => words(Edition::VARIANTS),
            Key::Install => words(Install::VARIANTS),
            _ => words(["yes", "no"]),
        }
    }

    fn read(&self, draft: &Draft, session: &Session) -> Result<Option<Rancher>, FieldError> {
        if draft.get(Key::Version).is_none() && !session.estate().clusters.iter().any(|cluster| cluster.local) {
            return Ok(None);
        }
        draft.rancher().map(Some)
    }

    fn advice(&self, rancher: &Option<Rancher>, session: &Session) -> Option<Finding> {
        let alone = Estate { rancher: rancher.clone(), ..Estate::default() };
        let gravest = gravest(session, |out| Rules::new(session.catalog, &alone, session.as_of()).judge_rancher(out));
        gravest.filter(|finding| finding.severity != Severity::Note)
    }

    fn submit(&self, rancher: Option<Rancher>, cx: &mut Context) {
        let is_first = cx.session.estate().is_empty();
        if rancher != cx.session.estate().rancher {
            let next = if is_first { "Now add its clusters, the local one too." } else { "Changed Rancher." };
            cx.edit(&Edit::Rancher(rancher), next);
        }
        if is_first {
            cx.show(screens::estate::NAME);
            cx.open(new_cluster(Draft::default(), &cx.session));
        }
    }
}

pub struct ClusterForm {
    /// The index of the cluster to change, unless it is a new one.
    index: Option<usize>,
    /// The cluster whose details it keeps.
    model: Option<Cluster>,
}

pub fn cluster(index: usize, cluster: &Cluster) -> Form<ClusterForm> {
    Form::new(ClusterForm { index: Some(index), model: Some(cluster.clone()) }, &cluster.into())
}

pub fn new_cluster(draft: Draft, session: &Session) -> Form<ClusterForm> {
    Form::new(ClusterForm { index: None, model: None }, &with_free_name(draft, session))
}

/// The form for a cluster like this one, with nodes of its own.
pub fn copy(cluster: &Cluster, session: &Session) -> Form<ClusterForm> {
    let model = Cluster {
        local: false,
        access: Default::default(),
        windows: cluster.all_windows(),
        nodes: Vec::new(),
        successor: None,
        ..cluster.clone()
    };
    let draft = with_free_name(Draft::from(&model).with(Key::Local, None::<&str>), session);
    Form::new(ClusterForm { index: None, model: Some(model) }, &draft)
}

fn with_free_name(draft: Draft, session: &Session) -> Draft {
    let is_free =
        |name: &String| !session.estate().clusters.iter().any(|it| it.name.to_lowercase() == name.to_lowercase());
    let stem = draft.get(Key::Name).or(draft.get(Key::Local).map(|_| "local"));
    let base = stem.map_or("cluster", |name| {
        name.rsplit_once('-').filter(|(_, end)| end.parse::<u32>().is_ok()).map_or(name, |it| it.0)
    });
    let numbered = (1 + usize::from(stem.is_some())..).map(|number| format!("{base}-{number}"));
    let name = stem.map(String::from).into_iter().chain(numbered).find(is_free);
    draft.with(Key::Name, name)
}

impl Subject for ClusterForm {
    type Value = Cluster;

    const FIELDS: &[(Key, &str, &str)] = &[
        (Key::Name, "Name", ""),
        (Key::Distribution, "Distribution", "needed"),
        (Key::Version, "Version", "needed: the minor, or better the exact release"),
        (Key::Windows, "Windows nodes", "none"),
        (Key::Local, "Local", "no (yes if Rancher itself runs on it)"),
        (Key::Managed, "Managed as", "provisioned"),
        (Key::Hold, "Hold at", "none (or a minor that it must not pass)"),
        (Key::Addons, "Add-ons", "none (or longhorn=1.5.3, cert-manager=1.12)"),
        (Key::Datastore, "Datastore", "etcd"),
        (Key::Environment, "Environment", "production"),
        (Key::UpgradeWith, "Upgraded with", "the usual way for its kind"),
        (Key::Context, "Kube context", "a variable in the runbook"),
    ];

    fn title(&self) -> &'static str {
        if self.index.is_some() { "Edit the cluster" } else { "Add a cluster" }
    }

    fn choices(&self, key: Key, draft: &Draft, session: &Session) -> Vec<String> {
        let catalog = session.catalog;
        let distribution: Option<Distribution> = draft.get(Key::Distribution).and_then(|word| choose("", word).ok());
        let minors =
            || distribution.map_or_else(|| kubernetes_minors(session), |it| catalog.minors(it)).into_iter().rev();
        match key {
            Key::Distribution => words(Distribution::VARIANTS),
            Key::Version if distribution == Some(Distribution::Harvester) => harvesters(session),
            Key::Version => {
                let releases = minors()
                    .flat_map(|minor| distribution.map_or(&[][..], |it| catalog.releases(it, minor)).iter().rev());
                [words(minors()), words(releases.map(|release| &release.version))].concat()
            }
            Key::Windows => words(catalog.tables.windows_releases.iter().rev().map(|server| &server.release)),
            Key::Local => words(["yes", "no"]),
            Key::Managed => words(Managed::VARIANTS),
            Key::Hold => words(minors()),
            Key::Environment => words(Environment::VARIANTS),
            Key::UpgradeWith => words(UpgradeWith::VARIANTS),
            Key::Datastore => words(Datastore::VARIANTS),
            _ => Vec::new(),
        }
    }

    fn read(&self, draft: &Draft, session: &Session) -> Result<Cluster, FieldError> {
        let estate = session.estate();
        let mut roster = Roster::new(estate);
        let mut others =
            estate.clusters.iter().enumerate().filter(|&(index, _)| Some(index) != self.index).map(|(_, other)| other);
        others.try_for_each(|other| roster.admit(other))?;
        let mut cluster = roster.enter(draft, session.catalog)?;
        if let Some(old) = &self.model {
            cluster.keep_details_of(old);
        }
        Ok(cluster)
    }

    fn advice(&self, cluster: &Cluster, session: &Session) -> Option<Finding> {
        let Estate { rancher, new_rancher, .. } = session.estate();
        let alone = Estate {
            rancher: rancher.clone(),
            new_rancher: new_rancher.clone(),
            clusters: vec![cluster.clone()],
            ..Estate::default()
        };
        let Roll { start, remarks, .. } = Roll::call(session.catalog, &alone, session.as_of());
        let state = &start.members.first()?.state;
        let own = gravest(session, |out| start.ranchers.over(state).judge_start(state, out));
        own.into_iter().chain(remarks.into_iter().filter(|it| it.cluster.is_some())).min_by_key(|it| it.severity)
    }

    fn submit(&self, cluster: Cluster, cx: &mut Context) {
        let name = cluster.name.clone();
        match self.index {
            Some(index) => cx.edit(&Edit::Replace(index, cluster), format!("Changed {name}.")),
            None => cx.edit(&Edit::Add(cluster), format!("Added {name}. Press a to add another, or 3 for the plan.")),
        }
    }
}

pub struct GoalForm;

pub fn goal(session: &Session) -> Form<GoalForm> {
    let stored = session.estate().intent.goal.as_ref().filter(|goal| matches!(goal, Goal::Versions(_)));
    Form::new(GoalForm, &stored.map(Draft::from).unwrap_or_default())
}

impl Subject for GoalForm {
    type Value = Goal;

    const FIELDS: &[(Key, &str, &str)] = &[
        (Key::ToRancher, "Rancher", "a line or a release to reach"),
        (Key::ToKubernetes, "Kubernetes", "a minor for every cluster to reach"),
        (Key::ToWindows, "Windows", "a release for every Windows node"),
        (Key::ToHarvester, "Harvester", "a line or a release to reach"),
        (Key::ToAddon, "Add-ons", "lines to reach, as in longhorn=1.6"),
        (Key::Within, "Or days", "how long everything has to stay in support"),
    ];

    fn title(&self) -> &'static str {
        "Goal"
    }

    fn choices(&self, key: Key, _: &Draft, session: &Session) -> Vec<String> {
        let mut choices = match key {
            Key::ToRancher => words(rancher_releases(session).map(Version::minor)),
            Key::ToKubernetes => words(kubernetes_minors(session).iter().rev()),
            Key::ToWindows => words(
                session
                    .catalog
                    .tables
                    .windows_releases
                    .iter()
                    .rev()
                    .filter(|it| it.channel == Channel::Ltsc)
                    .map(|server| &server.release),
            ),
            Key::ToHarvester => harvesters(session),
            _ => Vec::new(),
        };
        choices.dedup();
        choices
    }

    fn read(&self, draft: &Draft, session: &Session) -> Result<Goal, FieldError> {
        let named = Key::TARGETS.iter().copied().find(|&key| draft.get(key).is_some());
        if draft.get(Key::Within).is_some() && named.is_some() {
            return Err(Key::Within.fault(InputError::new("name either versions or days")));
        }
        let goal = draft.clone().with(Key::Goal, draft.get(Key::Within).map(|_| GoalName::Supported)).goal()?;
        let goal = goal.ok_or_else(|| Key::ToRancher.fault(InputError::new("fill in one of the fields")))?;
        let start = Roll::call(session.catalog, session.estate(), session.as_of()).start;
        let Err(error) = require_ahead(&start, session.estate(), &goal) else { return Ok(goal) };
        let is_to_blame = |&key: &Key| {
            let alone = Draft::default().with(key, draft.get(key)).goal().ok().flatten();
            alone.is_some_and(|goal| require_ahead(&start, session.estate(), &goal).as_ref() == Err(&error))
        };
        Err(Key::TARGETS.iter().copied().find(is_to_blame).or(named).unwrap_or(Key::Within).fault(error))
    }

    fn submit(&self, goal: Goal, cx: &mut Context) {
        cx.edit(&Edit::Goal(goal.clone()), format!("The goal is now: {goal}."));
    }
}
