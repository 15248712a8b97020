//! Where each step stands, in one file or in a folder.

use itertools::Itertools;

use super::instructions::{Instructions, Work};
use super::sharing::Sharing;
use crate::plan::Plan;
use crate::report::outline::is_under_one_line;

pub struct Links<'a> {
    plan: &'a Plan,
    /// In the order of the plan's steps, for those that are shown.
    places: Vec<Option<Place>>,
    is_folder: bool,
}

/// The ids of the first steps of a step's heading, and of the like work that it is part of.
#[derive(Clone, Copy)]
struct Place {
    heading: usize,
    like: usize,
}

impl<'a> Links<'a> {
    /// Each of `documents` is the work of one file. Like work has one heading. Work without commands of its own shares
    /// that with such work before it, if that is for the same clusters or does the same.
    pub fn of<'w>(
        all: &Instructions<'a>,
        documents: impl IntoIterator<Item = &'w [&'w Work<'a>]>,
        is_folder: bool,
    ) -> Self
    where
        'a: 'w,
    {
        let mut places = vec![None; all.plan.steps.len()];
        for work in documents {
            let sharing = Sharing::of(&all.of_first_clusters(work));
            let is_short = |like: &[&Work<'a>]| {
                let is_shared = |(_, it)| sharing.of_step(it).is_some();
                like[0].first().cluster.is_some() && all.of_first_clusters(like).into_iter().all(is_shared)
            };
            let goes_on = |before: &&[&Work<'a>], like: &&[&Work<'a>]| {
                let (one, other) = (before[0].first(), like[0].first());
                let clusters =
                    |like: &[&Work<'a>]| like.iter().flat_map(|it| &it.ways).map(|way| &way[0].cluster).collect_vec();
                let is_same = (one.action, &one.addon, &one.to, &one.rule)
                    == (other.action, &other.addon, &other.to, &other.rule);
                (is_same || clusters(before) == clusters(like))
                    && is_under_one_line(one, other)
                    && is_short(before)
                    && is_short(like)
            };
            for run in work.chunk_by(|a, b| a.fold == b.fold).collect_vec().chunk_by(goes_on) {
                for like in run {
                    let place = Place { heading: run[0][0].first().id, like: like[0].first().id };
                    like.iter().flat_map(|work| work.steps()).for_each(|step| places[step.id - 1] = Some(place));
                }
            }
        }
        Self { plan: all.plan, places, is_folder }
    }

    pub fn heading(&self, id: usize) -> Option<usize> {
        self.places[id - 1].map(|place| place.heading)
    }

    /// The file of a window, if it has one. The names sort in order.
    pub fn file(&self, window: usize) -> Option<String> {
        let width = self.plan.schedule.windows.len().to_string().len().max(2);
        self.is_folder.then(|| format!("window-{window:0width$}.md"))
    }

    /// The number of a step, as a link if it is shown.
    pub fn to(&self, id: usize) -> String {
        let file = || self.file(self.plan.steps[id - 1].window).unwrap_or_default();
        self.heading(id).map_or(id.to_string(), |heading| format!("[{id}]({}#step-{heading})", file()))
    }

    /// `4, 9 and 3 more`. Like steps that stand together count as one.
    pub fn numbers(&self, ids: impl IntoIterator<Item = usize>, most: usize) -> (usize, String) {
        let ids = ids.into_iter().unique_by(|&id| self.places[id - 1].map_or(id, |place| place.like)).collect_vec();
        let more = ids.get(most).map(|_| format!(" and {} more", ids.len() - most)).unwrap_or_default();
        (ids.len(), ids.iter().take(most).map(|&id| self.to(id)).join(", ") + &more)
    }

    /// `steps 4, 9 and 3 more`.
    pub fn steps(&self, ids: impl IntoIterator<Item = usize>) -> String {
        const MAX_LINKS: usize = 8;
        let (count, numbers) = self.numbers(ids, MAX_LINKS);
        format!("step{} {numbers}", if count > 1 { "s" } else { "" })
    }
}
