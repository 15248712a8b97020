//! The one list of what to mirror under each line of Rancher. What an earlier list has is left out.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use itertools::Itertools;
use minijinja::context;
use minijinja::value::Serde;
use serde::Serialize;

use super::facts::FactLookup;
use super::step_context::StepContext;
use crate::io::InputError;
use crate::plan::{Plan, Step};
use crate::templates;

#[derive(Default, Serialize)]
struct List {
    /// Where its images are saved.
    folder: String,
    registry: String,
    /// Each is one line: a command outside the closed network, a command inside it, or a sentence.
    gather: Vec<String>,
    load: Vec<String>,
    notes: IndexSet<String>,
}

pub struct Mirrors<'a> {
    /// By the id of the step that each would have come before: the tasks, with the step that stands for them.
    tasks: HashMap<usize, Vec<(&'a Step, &'a Step)>>,
    lists: BTreeMap<usize, List>,
    asked: HashSet<(usize, StepContext<'a>)>,
    commands: HashSet<String>,
}

impl<'a> Mirrors<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let all = plan.steps.iter().flat_map(|step| step.covers.iter().map(move |task| (task.id, (task, step))));
        let (lists, asked, commands) = Default::default();
        Self { tasks: all.into_group_map().into_iter().collect(), lists, asked, commands }
    }

    /// Adds what the step that is about to be taken needs.
    pub fn gather(&mut self, lookup: &mut FactLookup<'_, 'a>, next: &Step) -> Result<(), InputError> {
        for (task, step) in self.tasks.remove(&next.id).into_iter().flatten() {
            let gate = task.rule.as_ref().and_then(|id| lookup.estate.catalog().gate(id));
            let (template, own) =
                (gate.and_then(|it| it.template_paths()[1].take()), StepContext::of(lookup, task, &[task]));
            let new = || List {
                folder: format!("images-{}", step.short_name),
                registry: lookup.registry(),
                ..List::default()
            };
            let list = self.lists.entry(step.id).or_insert_with(new);
            if !self.asked.insert((step.id, own.clone())) {
                continue;
            }
            let lines = |part: &str| -> Result<Vec<String>, InputError> {
                let text =
                    templates::render(template.as_deref().unwrap_or_default(), context! { step => Serde(&own), part })?;
                Ok(text.lines().filter(|line| !line.is_empty()).map(String::from).collect())
            };
            list.gather.extend(lines("gather")?.into_iter().filter(|it| self.commands.insert(it.clone())));
            list.load.extend(lines("load")?.into_iter().filter(|it| self.commands.insert(it.clone())));
            list.notes.extend(lines("notes")?);
        }
        Ok(())
    }

    /// The text of each step that mirrors, by its id.
    pub fn finish(self) -> Result<Vec<(usize, String)>, InputError> {
        let text = |(id, list)| Ok((id, templates::render("steps/mirror.md", context! { list => Serde(list) })?));
        self.lists.into_iter().map(text).collect()
    }
}
