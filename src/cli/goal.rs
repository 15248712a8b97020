//! The flags that say where a plan ends, and by which way.

use clap::Args;

use super::in_flag;
use crate::error::{InputError, choose};
use crate::estate::{Cluster, Draft, Estate, Key, kubernetes_minor, overlap};
use crate::goal::Goal;
use crate::text::quoted;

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
    pub fn over(&self, stored: Option<&Goal>) -> Result<Option<Goal>, InputError> {
        let mut draft = Draft::default();
        for (key, values) in [
            (Key::Goal, self.goal.as_slice()),
            (Key::ToRancher, self.to_rancher.as_slice()),
            (Key::ToKubernetes, self.to_kubernetes.as_slice()),
            (Key::ToWindows, self.to_windows.as_slice()),
            (Key::ToHarvester, self.to_harvester.as_slice()),
            (Key::ToAddon, &self.to_addon),
        ] {
            // An unset shell variable must not turn a modest goal into `latest`.
            if values.iter().any(|text| text.trim().is_empty()) {
                return Err(in_flag(
                    key.fault(InputError::new("it is empty").help("give it a value, or leave it out")),
                ));
            }
            draft.set(key, &values.join("\n"));
        }
        if draft == Draft::default() {
            draft = stored.map(Draft::from).unwrap_or_default();
        }
        if let Some(days) = &self.within {
            draft.set(Key::Within, days);
        }
        draft.goal().map_err(in_flag)
    }

    pub fn choose_routes(&self, estate: &mut Estate) -> Result<(), InputError> {
        let route = |word: &str| choose("route", word);
        let for_all = |estate: &mut Estate, word: &str| route(word).map(|route| *estate = estate.on_route(route));
        let for_one = |cluster: &mut Cluster, word: &str| route(word).map(|route| cluster.route = Some(route));
        apply(&self.route, estate, for_all, for_one).map_err(|error| error.origin("--route"))?;

        let for_all = |estate: &mut Estate, text: &str| {
            estate.clusters.iter_mut().for_each(|cluster| cluster.overlap = None);
            kubernetes_minor(text).map(|minor| estate.intent.overlap = Some(minor))
        };
        let for_one = |cluster: &mut Cluster, text: &str| {
            overlap(text, cluster.distribution, cluster.version.as_ref()).map(|minor| cluster.overlap = Some(minor))
        };
        apply(&self.overlap, estate, for_all, for_one).map_err(|error| error.origin("--overlap"))
    }
}

/// Applies flags of the form `[CLUSTER=]VALUE`. One that names a cluster wins over one that names none.
fn apply(
    flags: &[String],
    estate: &mut Estate,
    for_all: impl Fn(&mut Estate, &str) -> Result<(), InputError>,
    for_one: impl Fn(&mut Cluster, &str) -> Result<(), InputError>,
) -> Result<(), InputError> {
    let read = |flag: &'_ String| match flag.rsplit_once('=') {
        Some((name, value)) => Ok((Some(estate.cluster_named(name)?), value.to_owned())),
        None => Ok((None, flag.clone())),
    };
    let mut choices: Vec<(Option<usize>, String)> = flags.iter().map(read).collect::<Result<_, InputError>>()?;
    choices.sort();
    choices.dedup();
    if let Some([(_, one), (_, other)]) = choices.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(InputError::new(format!("it is both {} and {}", quoted(one), quoted(other))).help("keep one"));
    }
    choices.iter().try_for_each(|(place, value)| match *place {
        Some(place) => for_one(&mut estate.clusters[place], value),
        None => for_all(estate, value),
    })
}
