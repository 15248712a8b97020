//! Answers whether some things go together, and what goes with one.

mod pairs;
mod partners;
mod thing;

use std::cmp::Reverse;

use chrono::NaiveDate;
use itertools::Itertools;
use serde::Serialize;
use strum::Display;

use self::pairs::{Fact, Pairs};
pub use self::thing::Thing;
use crate::catalog::{Catalog, RangeRole};
use crate::finding::Confidence;
use crate::io::InputError;
use crate::io::json::FORMAT;
use crate::matrix::Place;
use crate::sorting::SortSlice;
use crate::text::list;
use crate::version::{Distribution, Minor, Version};

const MAX_THINGS: usize = 12;

/// The worst comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Display)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    No,
    Unknown,
    Yes,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename = "supports")]
pub struct Supports {
    format: u32,
    pub as_of: NaiveDate,
    /// The things that were named.
    pub things: Vec<String>,
    /// Whether they all go together. It is absent for one thing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Answer>,
    /// For one thing, each that goes with it. For more, each that the catalog has a fact on.
    pub matches: Vec<Match>,
    /// What is assumed or not known, and what has left its support.
    pub notes: Vec<String>,
    /// A warning, if there are likely to be releases that the catalog lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stale: Option<String>,
    #[serde(skip)]
    pub title: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Match {
    /// As `supports` takes it.
    pub thing: String,
    /// The fact, in a sentence.
    pub text: String,
    pub source: String,
    pub confidence: Confidence,
    /// The product and the versions, as a list shows them.
    #[serde(skip)]
    pub listed: (String, String),
    /// Those of one kind share a line.
    #[serde(skip)]
    pub kind: Option<Kind>,
    #[serde(skip)]
    pub place: Option<Place>,
}

/// What a cluster has many products of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    System,
    Addon,
}

/// What holds for some things at once.
struct Verdict<'a> {
    answer: Answer,
    facts: Vec<(Thing<'a>, Fact<'a>)>,
    /// The cluster that it is for, if the question named none.
    assumed: Option<Thing<'a>>,
    /// The releases of Rancher that the answer is for, unless it is for all of those named.
    releases: Option<String>,
}

impl Verdict<'_> {
    fn is_preview(&self) -> bool {
        self.answer == Answer::Yes && self.facts.iter().any(|(_, fact)| fact.is_preview)
    }
}

#[derive(Clone, Copy)]
struct Question<'a> {
    catalog: &'a Catalog,
    as_of: NaiveDate,
}

/// `text` names the things.
pub fn supports(catalog: &Catalog, text: &str, as_of: NaiveDate) -> Result<Supports, InputError> {
    let (things, question) = (Thing::all_in(text, catalog)?, Question { catalog, as_of });
    if things.len() > MAX_THINGS {
        return Err(InputError::new(format!("more things than the limit of {MAX_THINGS}")).help("ask in parts"));
    } else if things.iter().filter(|it| matches!(it, Thing::Rancher(_))).count() > 1 {
        return Err(InputError::new("two Ranchers are named").help("ask about one at a time"));
    }
    let (mut matches, mut notes) = (Vec::new(), Vec::new());
    let (answer, facts) = match &things[..] {
        [thing] => (None, question.partners(thing)),
        _ => {
            let Verdict { answer, facts, assumed, .. } = question.judge(&things);
            let why = |it: Thing| {
                format!("No cluster is named, so this is for {}. No other does better.", it.in_words(catalog))
            };
            notes.extend(assumed.map(why));
            (Some(answer), facts.into_iter().map(|(thing, fact)| (thing, fact, None)).collect())
        }
    };
    for (thing, Fact { text, basis, place, .. }, versions) in facts {
        let Some(basis) = basis else {
            notes.push(text);
            continue;
        };
        let listed = (thing.product(catalog).1, versions.unwrap_or_else(|| thing.version()));
        let (source, confidence) = (catalog.address(basis), basis.confidence);
        let kind = match thing {
            Thing::System(_) => Some(Kind::System),
            Thing::Addon(..) => Some(Kind::Addon),
            _ => None,
        };
        matches.push(Match { thing: thing.key(catalog), text, source, confidence, listed, kind, place });
    }
    notes.extend(things.iter().filter_map(|thing| question.age(thing)));
    let products = things.iter().filter_map(Thing::released_as).collect_vec();
    let stale = catalog.staleness(&products, as_of).map(|finding| finding.text);
    let title = list(things.iter().map(|it| it.in_words(catalog)), "and");
    Ok(Supports {
        format: FORMAT,
        as_of,
        things: things.iter().map(|it| it.key(catalog)).collect(),
        answer,
        matches,
        notes,
        stale,
        title,
    })
}

impl<'a> Question<'a> {
    fn age(self, thing: &Thing<'a>) -> Option<String> {
        let (name, own) = (thing.in_words(self.catalog), thing.lifetime(self.catalog)?);
        if let Thing::Cluster(Some(distribution), _) = *thing
            && let Some(end) = self.catalog.distribution_end(distribution, false).filter(|it| it.eol.day < self.as_of)
        {
            return Some(format!("Support for {distribution} ended {}.", end.eol.when()));
        }
        let when = own.end().map(|end| format!(" {}", end.when())).unwrap_or_default();
        own.has_ended(self.as_of).then(|| format!("Support for {name} ended{when}."))
    }

    /// The releases that are out and confirmed, oldest first.
    fn releases(self, rancher: &Version) -> Vec<&'a Version> {
        let all = self
            .catalog
            .rancher_releases(rancher.minor())
            .iter()
            .filter(|it| it.is_out_by(self.as_of) && !it.unconfirmed);
        all.map(|it| &it.version).filter(|it| rancher.patch().is_none_or(|patch| it.patch() == Some(patch))).collect()
    }

    /// A line of Rancher goes with the others if one of its releases goes with them all.
    fn judge(self, things: &[Thing<'a>]) -> Verdict<'a> {
        let Some((named, rancher)) =
            things.iter().find_map(|it| if let Thing::Rancher(own) = it { Some((it, own)) } else { None })
        else {
            return self.under(None, things);
        };
        let releases = self.releases(rancher);
        let answers = releases
            .iter()
            .map(|&it| self.under(Some((it, "")), things))
            .map(|it| (it.answer, !it.is_preview()))
            .collect_vec();
        let best = answers.iter().positions(|it| Some(it) == answers.iter().max()).map(|it| releases[it]).collect_vec();
        let Some(&newest) = best.last() else {
            let fact = Fact::unknown(format!("As of {}, the catalog has no Rancher {rancher}.", self.as_of));
            return Verdict {
                answer: Answer::Unknown,
                assumed: None,
                facts: vec![(named.clone(), fact)],
                releases: None,
            };
        };
        let is_run = releases.windows(best.len()).any(|run| run == best);
        let some = match &best[..] {
            _ if best.len() == releases.len() => None,
            [first, _, .., last] if is_run => Some(format!("{first} to {last}")),
            _ => Some(list(&best, "or")),
        };
        let who = format!("Rancher {}", some.clone().unwrap_or(rancher.to_string()));
        Verdict { releases: some, ..self.under(Some((newest, &who)), things) }
    }

    /// Things that run on a cluster go together if they do on one version of it, so each is tried where none is named.
    fn under(self, rancher: Option<(&Version, &str)>, things: &[Thing<'a>]) -> Verdict<'a> {
        let (catalog, pairs) = (self.catalog, Pairs { catalog: self.catalog, as_of: self.as_of, rancher });
        let needs_cluster = |it: &Thing| match it {
            Thing::Chart(chart, _) => rancher.is_none() || !chart.is_ranchers(),
            _ => it.runs_on_a_cluster(),
        };
        if things.iter().any(|it| matches!(it, Thing::Cluster(..))) || !things.iter().any(needs_cluster) {
            return self.together(&pairs, things);
        }
        let has_docker = things.iter().any(|it| matches!(it, Thing::Docker(_)));
        let kinds =
            [Distribution::Rke2, Distribution::Rke1].into_iter().filter(|&it| !has_docker || it == Distribution::Rke1);
        let is_taken = |&(distribution, minor): &_| match rancher {
            Some((own, _)) => catalog.range(own, RangeRole::Downstream, distribution).is_some_and(|it| it.takes(minor)),
            None => catalog.kubernetes(minor).is_some_and(|row| row.released.day <= self.as_of),
        };
        let clusters = kinds.flat_map(|kind| catalog.minors(kind).into_iter().rev().map(move |minor| (kind, minor)));
        let with = |(kind, minor): (_, Minor)| {
            let cluster = Thing::Cluster(Some(kind), minor.into());
            Verdict { assumed: Some(cluster.clone()), ..self.together(&pairs, &[&[cluster], things].concat()) }
        };
        let verdicts =
            clusters.filter(is_taken).map(with).take_while_inclusive(|it| it.answer != Answer::Yes || it.is_preview());
        verdicts.min_by_key(|it| (Reverse(it.answer), it.is_preview())).unwrap_or_else(|| self.together(&pairs, things))
    }

    fn together(self, pairs: &Pairs<'a, '_>, things: &[Thing<'a>]) -> Verdict<'a> {
        let clusters =
            things.iter().filter_map(|it| if let Thing::Cluster(kind, own) = it { Some((*kind, own)) } else { None });
        let has_parts = things.iter().any(Thing::runs_on_a_cluster);
        let mut facts = Vec::new();
        for thing in things.iter().filter(|it| !matches!(it, Thing::Rancher(_))) {
            let on_clusters = clusters.clone().filter_map(|(kind, version)| pairs.on_cluster(thing, kind, version));
            let mut own = pairs.under_rancher(thing).into_iter().chain(on_clusters).collect_vec();
            if own.is_empty() && !(has_parts && matches!(thing, Thing::Cluster(..))) {
                own.push(Fact::unknown(format!(
                    "The catalog relates {} to none of the others.",
                    thing.in_words(self.catalog)
                )));
            }
            facts.extend(own.into_iter().map(|fact| (thing.clone(), fact)));
        }
        facts.order_by_key(|(_, fact)| fact.answer);
        let answer = facts.first().map_or(Answer::Unknown, |(_, fact)| fact.answer);
        Verdict { answer, facts, assumed: None, releases: None }
    }
}
