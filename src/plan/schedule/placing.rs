//! Gives each piece of work the first day that its order, its soak and its team allow.

use chrono::{Days, NaiveDate};
use foldhash::HashMap;
use itertools::Itertools;

use super::Schedule;
use super::calendar::Calendar;
use super::soak::Soaks;
use super::ticked::Ticked;
use crate::action::Action;
use crate::catalog::Catalog;
use crate::estate::{Cluster, Environment, Share, UpgradeWith};
use crate::io::InputError;
use crate::plan::{Fold, Plan, Step};
use crate::version::{Distribution, Version};

/// Fewer like clusters than this go one by one, unless the estate asks for waves.
const FLEET: usize = 5;
const WAVES: [Share; 3] = [Share::Count(1), Share::Percent(10), Share::Percent(100)];
const WAVE_SOAK_DAYS: u16 = 1;

/// Steps that are taken in one go: a change with the tasks that prepare it, for one cluster or for a wave.
pub struct Placed {
    pub ids: Vec<usize>,
    pub day: NaiveDate,
    pub team: Option<String>,
    pub minutes: u32,
    pub wave: Option<u16>,
    pub is_held: bool,
}

/// When a step is taken and by whom, and the day by which it and all before it have soaked.
#[derive(Clone, Copy, Default)]
struct Taken<'p> {
    day: NaiveDate,
    team: Option<&'p str>,
    soaked: NaiveDate,
}

type Kind<'p> = (bool, Option<Distribution>, Option<UpgradeWith>, Environment, Option<u16>, Option<&'p str>);

fn kind(it: &Cluster) -> Kind<'_> {
    (it.local, it.distribution, it.upgrade_with, it.stage().0, it.wave, it.team.as_deref())
}

struct Placer<'p> {
    plan: &'p Plan,
    /// How many clusters of each kind run each release at the start.
    running: std::collections::HashMap<(Kind<'p>, &'p Version), usize>,
    clusters: HashMap<&'p str, &'p Cluster>,
    /// The team of the cluster that Rancher runs on takes Rancher's steps too.
    ranchers_team: Option<&'p str>,
    start: NaiveDate,
    soak: Days,
    wave_soak: Days,
    calendar: Calendar<'p>,
    soaks: Soaks<'p>,
    ticked: Ticked<'p>,
    taken: Vec<Taken<'p>>,
    /// Each cluster's last disruptive step.
    last_changes: HashMap<&'p str, (Action, NaiveDate)>,
    placed: Vec<Placed>,
    unsoaked: Vec<usize>,
}

/// Also returns the steps in production whose change no earlier environment takes first.
pub fn place(catalog: &Catalog, plan: &Plan, schedule: &Schedule) -> Result<(Vec<Placed>, Vec<usize>), InputError> {
    let pace = &plan.start.pace;
    let [soak, wave_soak] =
        [schedule.soak_days, pace.wave_soak.unwrap_or(WAVE_SOAK_DAYS)].map(|it| Days::new(it.into()));
    let clusters = plan.clusters_by_name();
    let mut placer = Placer {
        plan,
        ticked: Ticked::of(catalog, plan, &clusters, soak),
        running: plan.start.clusters.iter().filter_map(|it| Some((kind(it), it.version.as_ref()?))).counts(),
        clusters,
        ranchers_team: plan.start.clusters.iter().find(|it| it.local).and_then(|it| it.team.as_deref()),
        // What is left of a schedule that has begun starts now.
        start: pace.start.map_or(plan.as_of, |start| start.max(plan.as_of)),
        soak,
        wave_soak,
        calendar: Calendar::new(pace, schedule.window_hours),
        soaks: Soaks::new(soak, wave_soak),
        taken: vec![Taken::default(); plan.steps.len()],
        last_changes: HashMap::default(),
        placed: Vec::new(),
        unsoaked: Vec::new(),
    };
    plan.folds().into_iter().try_for_each(|fold| placer.fold(fold))?;
    Ok((placer.placed, placer.unsoaked))
}

fn is_one_go(previous: &Step, step: &Step) -> bool {
    previous.prepares() && previous.is_automated == step.is_automated || step.goes_with(previous)
}

/// Whether the step waits for the soak days of the disruptive steps before it.
fn needs_soak(step: &Step) -> bool {
    let judges = matches!(step.action, Action::Validate | Action::RetireCluster | Action::RetireRancher);
    !step.follows && (step.action.is_disruptive() || judges || step.irreversible)
}

impl<'p> Placer<'p> {
    fn cluster(&self, step: &Step) -> Option<&'p Cluster> {
        Some(self.clusters[step.cluster.as_deref()?])
    }

    fn fold(&mut self, fold: Fold<'p>) -> Result<(), InputError> {
        let (pace, all) = (&self.plan.start.pace, fold.ways.len());
        let stated = self.cluster(&fold.first()[0]).and_then(|it| it.wave);
        let fleet = all + self.ahead(fold.first(), 0);
        if all < 2 || fleet < if stated.is_some() || pace.waves.is_some() { 2 } else { FLEET } {
            let goes = |way: &'p [Step]| way.chunk_by(|a, b| b.goes_with(a) || a.prepares());
            return fold.ways.into_iter().flat_map(goes).try_for_each(|work| self.work(&[work], None, None).map(drop));
        }
        let sizes = if stated.is_some() { &[Share::Percent(100)] } else { pace.waves.as_deref().unwrap_or(&WAVES) };
        let way = fold.first();
        for work in fold.split(is_one_go) {
            let (mut left, mut previous) = (&work.ways[..], None);
            if !work.first()[0].is_automated {
                left.iter().try_for_each(|&way| self.work(&[way], None, None).map(drop))?;
                continue;
            }
            let mut ahead = self.ahead(way, work.first()[0].id);
            let fleet = all + ahead;
            for (number, size) in (stated.unwrap_or(1)..).zip(sizes.iter().chain(sizes.last().into_iter().cycle())) {
                let size = size.of(fleet).max(1);
                let done = size.min(ahead);
                ahead -= done;
                match left.split_off(..(size - done).min(left.len())) {
                    Some(wave @ [_, ..]) => previous = Some(self.work(wave, Some(number), previous)?),
                    _ if left.is_empty() => break,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// How many like clusters run a release that `way` leads to, from the step `first` on. They count as the first waves,
    /// or else every new plan would start again with a single cluster.
    fn ahead(&self, way: &[Step], first: usize) -> usize {
        let Some(own) = self.cluster(&way[0]) else { return 0 };
        let upgrades = way.iter().filter(|step| step.id >= first && step.action == Action::UpgradeCluster);
        let targets = upgrades.filter_map(Step::target_version).filter(|&it| own.version.as_ref() != Some(it));
        targets.filter_map(|target| self.running.get(&(kind(own), target))).sum()
    }

    /// `earlier_wave` is the day of the wave before this one.
    fn work(
        &mut self,
        ways: &[&'p [Step]],
        wave: Option<u16>,
        earlier_wave: Option<NaiveDate>,
    ) -> Result<NaiveDate, InputError> {
        let (own, all) = (ways[0], || ways.iter().copied().flatten());
        let cluster = self.cluster(&own[0]);
        let team = cluster.map_or(self.ranchers_team, |it| it.team.as_deref());
        let changes = || own.iter().filter(|step| step.action.is_disruptive());
        let stage = cluster.filter(|it| !it.local).map(Cluster::stage);
        let (is_final, waits) = (own.iter().any(|step| step.irreversible), own.iter().any(needs_soak));

        let before = ways.iter().flat_map(|way| &way[0].after).map(|&id| self.taken[id - 1]);
        let ticked = all().filter_map(|step| self.ticked.soaked_for(step, self.cluster(step)));
        let soaked = before.clone().map(|it| it.soaked).chain(ticked).fold(self.start, NaiveDate::max);
        // Windows of one day run side by side, and what cannot be undone never shares one with the check that it rests on.
        let ordered = before.map(|it| it.day + Days::new((is_final || it.team != team).into()));
        let staged =
            stage.into_iter().flat_map(|stage| changes().filter(|it| !it.follows).map(move |step| (step, stage)));
        let held = staged.filter_map(|(step, stage)| self.soaks.earliest(step, stage));
        let held = held.chain(earlier_wave.map(|day| day + self.wave_soak)).max();
        // A change of the nodes' system has its cluster to itself, even without soak days.
        let apart = all().filter(|step| step.action.is_disruptive()).filter_map(|step| {
            let &(last, day) = self.last_changes.get(step.cluster.as_deref()?)?;
            [last, step.action].contains(&Action::UpgradeNodeOs).then(|| day + Days::new(1))
        });
        let earliest = ordered.chain(held).chain(apart).chain(waits.then_some(soaked)).fold(self.start, NaiveDate::max);

        let at_once = self.plan.start.pace.parallel.map_or(ways.len(), usize::from);
        let longest = |turn: &[&[Step]]| turn.iter().map(|way| way.iter().map(|it| it.minutes).sum::<u32>()).max();
        let minutes = ways.chunks(at_once).filter_map(longest).sum();
        let day = self.calendar.book(team, earliest, minutes)?;

        let soaked = if changes().next().is_some() { soaked.max(day + self.soak) } else { soaked };
        all().for_each(|step| self.taken[step.id - 1] = Taken { day, team, soaked });
        let changed = all().filter(|step| step.action.is_disruptive());
        self.last_changes.extend(changed.filter_map(|step| Some((step.cluster.as_deref()?, (step.action, day)))));
        for (step, stage) in changes().filter_map(|step| Some((step, stage?))) {
            let is_unsoaked =
                stage.0 == Environment::Production && !step.follows && !self.soaks.has_soaked(step, stage.0);
            self.unsoaked.extend(is_unsoaked.then_some(step.id));
            self.soaks.note(step, stage, day);
        }
        let (ids, team) = (all().map(|step| step.id).collect(), team.map(String::from));
        self.placed.push(Placed { ids, day, team, minutes, wave, is_held: held.is_some() });
        Ok(day)
    }
}
