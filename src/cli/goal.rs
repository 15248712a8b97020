//! The flags that say where a plan ends, and by which way.

use clap::Args;

use super::{AsOf, Failure, bad_flag, in_flag};
use crate::action::Action;
use crate::catalog::Catalog;
use crate::estate::{Cluster, Estate, Goal, Key, Managed, RawFields, RawValue, Route, Table, kubernetes_minor};
use crate::io::{InputError, choose};
use crate::plan::{Plan, PlanError, PlanOptions, Verdict};
use crate::sorting::SortSlice;
use crate::text::quoted;

type Planner = fn(&Catalog, &Estate, &PlanOptions) -> Result<Plan, PlanError>;

#[derive(Args)]
#[command(next_help_heading = "The goal")]
pub struct GoalFlags {
    /// latest, supported or leave-rke1 [default: the file's, or else latest]
    #[arg(long)]
    goal: Option<String>,
    /// A Rancher line or release to reach
    #[arg(long, value_name = "VERSION")]
    to_rancher: Option<String>,
    /// A Kubernetes minor for every cluster to reach
    #[arg(long, value_name = "MINOR")]
    to_kubernetes: Option<String>,
    /// A Windows Server release for every Windows node to reach
    #[arg(long, value_name = "RELEASE")]
    to_windows: Option<String>,
    /// A Harvester line or release to reach
    #[arg(long, value_name = "VERSION")]
    to_harvester: Option<String>,
    /// A line for an add-on to reach, as in longhorn=1.6; it repeats
    #[arg(long, value_name = "NAME=LINE")]
    to_addon: Vec<String>,
    /// A line for the nodes' operating system to reach, as in rhel=9; it repeats
    #[arg(long, value_name = "NAME=LINE")]
    to_os: Vec<String>,
    /// How many days the goal `supported` looks ahead [default: 90]
    #[arg(long, value_name = "DAYS")]
    within: Option<String>,
    /// The way off RKE1: in-place, in-place-newer, new-rancher or new-rancher-newer; it repeats
    #[arg(long, value_name = "[CLUSTER=]ROUTE")]
    route: Vec<String>,
    /// The minor at which to leave RKE1; it repeats [default: the lowest that will do]
    #[arg(long, value_name = "[CLUSTER=]MINOR")]
    overlap: Vec<String>,
}

impl GoalFlags {
    /// The goal that the flags name, or else `stored`. `--within` applies to either.
    fn over(&self, stored: Option<&Goal>) -> Result<Option<Goal>, InputError> {
        let mut raw = RawFields::default();
        for (key, values) in [
            (Key::GOAL, self.goal.as_slice()),
            (Key::TO_RANCHER, self.to_rancher.as_slice()),
            (Key::TO_KUBERNETES, self.to_kubernetes.as_slice()),
            (Key::TO_WINDOWS, self.to_windows.as_slice()),
            (Key::TO_HARVESTER, self.to_harvester.as_slice()),
            (Key::TO_ADDON, &self.to_addon),
            (Key::TO_OS, &self.to_os),
        ] {
            // An unset shell variable must not turn a modest goal into `latest`.
            if values.iter().any(|text| text.trim().is_empty()) {
                let error = InputError::new("it is empty").help("give it a value, or leave it out");
                return Err(in_flag(key.error(error)));
            }
            raw.put(key, RawValue::list(values));
        }
        if raw == RawFields::default() {
            raw = RawFields::from(&stored.cloned());
        }
        if let Some(days) = &self.within {
            raw.set(Key::WITHIN, days);
        }
        Option::read(&raw).map_err(in_flag)
    }

    /// The plan that `make` finds for these flags' goal.
    pub fn plan(&self, make: Planner, catalog: &Catalog, estate: &Estate, as_of: &AsOf) -> Result<Plan, Failure> {
        let options = PlanOptions { goal: self.over(estate.intent.goal.as_ref())?, ..PlanOptions::new(as_of.day()?) };
        let plan = make(catalog, estate, &options)?;
        self.require_effect(&plan)?;
        Ok(plan)
    }

    /// Refuses a way off RKE1 for a plan in which no cluster leaves it.
    fn require_effect(&self, plan: &Plan) -> Result<(), InputError> {
        let route = |flag: &String| choose("route", flag.rsplit('=').next()?).ok();
        let has_route = self.route.iter().any(|flag| route(flag) != Some(Route::InPlace));
        let flag = has_route.then_some("--route").or(self.overlap.first().map(|_| "--overlap"));
        let may_leave = plan.verdict == Verdict::Blocked
            || !plan.not_planned.is_empty()
            || plan.start.new_rancher.is_some()
            || plan.steps.iter().any(|it| matches!(it.action, Action::RetireCluster | Action::InstallRancher));
        let Some(flag) = flag.filter(|_| !may_leave) else { return Ok(()) };
        Err(match plan.start.clusters.iter().any(Cluster::may_be_rke1) {
            true => {
                let cause = "no cluster leaves RKE1 on the way to this goal";
                bad_flag(flag, cause, "leave the flag out, or give --goal leave-rke1")
            }
            false => bad_flag(flag, "a new Rancher would skip too few lines to be worth it", "leave the flag out"),
        })
    }

    pub fn choose_routes(&self, estate: &mut Estate) -> Result<(), InputError> {
        let require = |is_usable: bool, cause: String| {
            if is_usable { Ok(()) } else { Err(InputError::new(cause).help("leave the flag out")) }
        };
        let for_all = |estate: &mut Estate, word: &str| {
            let route = choose("route", word)?;
            *estate = estate.on_route(route);
            require(
                estate.can_take(route),
                format!("{route} is a way off RKE1 or for imported clusters, and no cluster here can take it"),
            )
        };
        let mut named = Vec::new();
        let for_one = |estate: &mut Estate, place: usize, word: &str| {
            choose("route", word).map(|route| {
                estate.clusters[place].route = Some(route);
                named.push((place, route));
            })
        };
        apply(&self.route, estate, for_all, for_one).map_err(|error| error.origin("--route"))?;
        let has_new_rancher = estate.new_rancher.is_some()
            || estate.clusters.iter().any(|it| {
                let route = it.route.unwrap_or(estate.intent.route);
                route.has_new_rancher() && estate.can_leave_by(it, route)
            });
        for (cluster, route) in named.into_iter().map(|(place, route)| (&estate.clusters[place], route)) {
            let goes_along = has_new_rancher && route.has_new_rancher() && cluster.managed == Some(Managed::Imported);
            let is_usable = route == Route::InPlace || estate.can_leave_by(cluster, route) || goes_along;
            require(is_usable, format!("{} cannot take the route {route}", quoted(&cluster.name)))
                .map_err(|error| error.origin("--route"))?;
        }

        let no_rke1 = "it is the minor at which to leave RKE1, and there is no RKE1 here";
        let for_all = |estate: &mut Estate, text: &str| {
            estate.clusters.iter_mut().for_each(|cluster| cluster.overlap = None);
            estate.intent.overlap = Some(kubernetes_minor(text)?);
            require(estate.clusters.iter().any(Cluster::may_be_rke1), no_rke1.into())
        };
        let for_one = |estate: &mut Estate, place: usize, text: &str| {
            let cluster = &mut estate.clusters[place];
            cluster.overlap = Some(kubernetes_minor(text)?);
            cluster.require_limits_ahead().map_err(|it| it.error)?;
            require(cluster.may_be_rke1(), format!("{} is not RKE1", quoted(&cluster.name)))
        };
        apply(&self.overlap, estate, for_all, for_one).map_err(|error| error.origin("--overlap"))
    }
}

/// Applies flags of the form `[CLUSTER=]VALUE`. One that names a cluster wins over one that names none.
fn apply(
    flags: &[String],
    estate: &mut Estate,
    for_all: impl Fn(&mut Estate, &str) -> Result<(), InputError>,
    mut for_one: impl FnMut(&mut Estate, usize, &str) -> Result<(), InputError>,
) -> Result<(), InputError> {
    let read = |flag: &'_ String| match flag.rsplit_once('=') {
        Some((name, value)) => Ok((Some(estate.cluster_named(name)?), value.to_owned())),
        None => Ok((None, flag.clone())),
    };
    let mut choices: Vec<(Option<usize>, String)> = flags.iter().map(read).collect::<Result<_, InputError>>()?;
    choices.order();
    choices.dedup();
    if let Some([(_, one), (_, other)]) = choices.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(InputError::new(format!("it is both {} and {}", quoted(one), quoted(other))).help("keep one"));
    }
    choices.iter().try_for_each(|(place, value)| match *place {
        Some(place) => for_one(estate, place, value),
        None => for_all(estate, value),
    })
}
