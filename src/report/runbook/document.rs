//! Writes some work as one file that is whole in itself. Each reason, warning, risk and procedure stands in it once.

use std::collections::BTreeMap;

use foldhash::HashMap;
use itertools::Itertools;
use minijinja::context;
use minijinja::value::Serde;
use serde::Serialize;

use super::blocks::{self, Pasting, Usage};
use super::instructions::{Instruction, Instructions, Work};
use super::links::Links;
use super::procedure::{Value, Values, filled_code};
use super::sharing::{Shared, Sharing};
use super::{Item, functions};
use crate::finding::Severity;
use crate::io::InputError;
use crate::plan::{Fold, Step, short_name};
use crate::report::markdown::{code, escape, names};
use crate::report::remarks::Remarks;
use crate::report::{Sources, outline};
use crate::sorting::SortIterator;
use crate::templates;
use crate::text::{count, grouped, list};

const MAX_NAMES: usize = 6;

/// Like work, with all that is said of it.
#[derive(Serialize)]
struct Section {
    id: usize,
    has_heading: bool,
    subject: Option<String>,
    title: String,
    cautions: Vec<String>,
    lacks_apps: bool,
    warnings: Vec<Item>,
    reasons: Vec<String>,
    /// The link to the step at which its reasons stand, if it has no new one.
    same_reason: Option<String>,
    notes: Vec<Item>,
    risks: Vec<RiskItem>,
    /// What holds here too and stands at an earlier step, by the link to that step.
    repeated: Vec<(String, String)>,
    entries: Vec<Entry>,
}

#[derive(Serialize)]
struct RiskItem {
    id: String,
    label: String,
    title: String,
    /// Absent if the risk has a step of its own.
    text: Option<String>,
    afterwards: Option<String>,
    source: String,
}

/// What one cluster or wave does.
#[derive(Serialize)]
struct Entry {
    id: usize,
    short_name: String,
    subject: String,
    wave: Option<u16>,
    window: usize,
    date: Option<chrono::NaiveDate>,
    minutes: u32,
    after: Option<String>,
    nodes: String,
    commands: Vec<Commands>,
}

/// Procedures in place, or else the numbers of shared ones with the values for them.
#[derive(Default, Serialize)]
struct Commands {
    /// The step that they are for, in a piece of work that has several.
    title: Option<String>,
    text: String,
    procedures: Vec<(usize, String)>,
    values: String,
    #[serde(skip)]
    given: (usize, Values),
}

pub struct Document<'d, 'a> {
    all: &'d Instructions<'a>,
    remarks: &'d Remarks,
    links: &'d Links<'a>,
    work: &'d [&'d Work<'a>],
    pub sources: Sources,
    usage: Usage,
    /// The heading under which each thing was first said.
    said: HashMap<(&'static str, String), usize>,
    /// The functions that adapt the values of Helm releases, by name.
    adaptations: BTreeMap<String, String>,
}

impl<'d, 'a> Document<'d, 'a> {
    pub fn new(
        all: &'d Instructions<'a>,
        remarks: &'d Remarks,
        links: &'d Links<'a>,
        work: &'d [&'d Work<'a>],
    ) -> Self {
        let (sources, usage, said, adaptations) = Default::default();
        Self { all, remarks, links, work, sources, usage, said, adaptations }
    }

    /// `own` is what the template has besides the steps, their procedures and their setup.
    pub fn write(mut self, template: &str, own: minijinja::Value) -> Result<String, InputError> {
        let (all, work) = (self.all, self.work);
        let firsts = all.of_first_clusters(work);
        let (sharing, mut steps) = (Sharing::of(&firsts), String::new());
        for under in work.chunk_by(|a, b| outline::is_under_one_line(a.first(), b.first())) {
            steps += &format!("\n## {}\n", outline::heading(under[0].first()));
            for like in under.chunk_by(|a, b| a.fold == b.fold) {
                let section = self.section(like, &sharing);
                steps += &templates::render("step.md", context! { step => Serde(section) })?;
            }
        }
        let procedures = sharing.all().map(|(number, it)| self.shared(number, it)).collect_vec();

        let checks = || firsts.iter().map(|(_, it)| &it.checks);
        let on_cluster = checks().flat_map(|it| &it.on_cluster).ordered_set();
        // The cluster that Rancher runs on gets both lists, so neither repeats the other.
        let on_rancher = checks().flat_map(|it| &it.on_rancher).filter(|it| !on_cluster.contains(it)).ordered_set();
        let of_risks = checks().flat_map(|it| &it.of_risks).ordered_set();
        let [on_cluster, on_rancher, probes] = [on_cluster, on_rancher, of_risks]
            .map(|places| Serde(places.into_iter().map(|&it| all.probes.get(it)).collect_vec()));
        let health = templates::render("parts/health.md", context! { on_cluster, on_rancher })?;
        let health = blocks::guarded(&health, Pasting::default(), &all.variables, &mut self.usage);

        let waves = all.waves.setup(work.iter().flat_map(|it| it.steps()), &self.usage.words, &all.variables);
        let has_waves = work.iter().any(|it| it.first().wave.is_some());
        let (waves, adaptations) = (Serde(waves), Serde(Vec::from_iter(&self.adaptations)));
        let own_functions =
            templates::render("parts/own-functions.sh", context! { probes, has_waves, waves, adaptations })?;
        self.usage.note(&own_functions);
        let Usage { mut words, links } = self.usage;
        let (variables, functions) = (Serde(all.variables.among(&words)), functions::named_in(&mut words));
        let mirrors = work.iter().map(|it| it.first()).filter(|it| !it.covers.is_empty()).map(|it| it.id).collect_vec();
        let mirrors = mirrors.first().map(|_| self.links.steps(mirrors.iter().copied()));
        let is_closed = all.plan.steps.iter().any(|step| !step.covers.is_empty());
        let shared = context! {
            steps => steps.trim(), health => health.trim(), words => Serde(words), links => Serde(links), procedures,
            variables, functions, own_functions => own_functions.trim(), has_waves, mirrors, is_closed
        };
        let text = templates::render(template, context! { ..own, ..shared })?;
        Ok(blocks::tidy(&format!("{text}\n\n{}", self.sources.definitions())))
    }

    fn shared(&mut self, number: usize, shared: &Shared) -> minijinja::Value {
        let Shared { procedure, known, steps } = shared;
        let pasting =
            Pasting { procedure: shared.variables().next().map(|_| number), is_for_wave: procedure.is_for_wave };
        let text = blocks::guarded(&procedure.filled(known), pasting, &self.all.variables, &mut self.usage);
        context! { number, title => escape(&procedure.title), steps => self.links.steps(steps.iter().copied()), text }
    }

    /// The heading under which something stands already, if that is not this one.
    fn said_at(&mut self, kind: &'static str, text: String, heading: usize) -> Option<usize> {
        Some(*self.said.entry((kind, text)).or_insert(heading)).filter(|&first| first != heading)
    }

    fn section(&mut self, like: &[&Work<'a>], sharing: &Sharing<'d>) -> Section {
        let (plan, first) = (self.all.plan, like[0].first());
        let fold = Fold { ways: like.iter().flat_map(|work| &work.ways).copied().collect() };
        let (mut repeated, mut items) = (Vec::new(), [Vec::new(), Vec::new()]);
        for remark in self.remarks.of_fold(plan, &fold) {
            let (finding, is_note) = (&remark.finding, remark.finding.severity == Severity::Note);
            let is_plain = finding.nodes.is_empty() && finding.site.is_none() && remark.clusters.is_empty();
            match self.said_at("remark", finding.text.clone(), first.id).filter(|_| is_plain) {
                Some(heading) if is_note => repeated.push((heading, format!("the note {}", code(&finding.rule)))),
                Some(heading) => repeated.push((heading, format!("**the warning {}**", code(&finding.rule)))),
                None => items[usize::from(is_note)].push(Item::of(&remark, &mut self.sources)),
            }
        }
        let mut risks = Vec::new();
        for risk in fold.steps().flat_map(|step| &step.risks).unique_by(|risk| (&risk.id, risk.applies)) {
            let text = (!risk.has_step).then(|| risk.before_its_step());
            if text.is_none() && risk.afterwards.is_none() {
                continue;
            }
            let (label, then) =
                (outline::risk_label(risk), if risk.afterwards.is_some() { ", with work afterwards" } else { "" });
            match self.said_at("risk", format!("{} {label} {text:?}", risk.id), first.id) {
                Some(heading) => repeated.push((heading, format!("{} ({}{then})", code(&risk.id), risk.harm))),
                None => risks.push(RiskItem {
                    id: code(&risk.id),
                    label,
                    title: escape(&risk.title),
                    text: text.as_deref().map(escape),
                    afterwards: risk.afterwards.as_deref().map(escape),
                    source: self.sources.link(Some(&risk.source), Some(risk.confidence)),
                }),
            }
        }
        let (mut reasons, mut same_reason) = (Vec::new(), None);
        for reason in fold.first().iter().flat_map(|step| step.reasons.iter()).unique_by(|it| &it.text) {
            match self.said_at("reason", reason.text.clone(), first.id) {
                Some(heading) => same_reason = same_reason.or(Some(heading)),
                None => reasons
                    .push(escape(&reason.text) + &self.sources.link(Some(&reason.source), Some(reason.confidence))),
            }
        }
        let same_reason = same_reason.filter(|_| reasons.is_empty()).map(|heading| self.links.to(heading));
        let [warnings, notes] = items;
        Section {
            id: first.id,
            has_heading: self.links.heading(first.id) == Some(first.id),
            subject: first.cluster.as_ref().map(|_| names(fold.ways.iter().map(|way| way[0].subject()), MAX_NAMES)),
            title: escape(&outline::title_of_fold(&fold)),
            cautions: fold.steps().flat_map(outline::cautions).unique().collect(),
            lacks_apps: self.all.by_step[&first.id].checks.lacks_apps,
            warnings,
            reasons,
            same_reason,
            notes,
            risks,
            repeated: grouped(repeated).into_iter().map(|(id, all)| (self.links.to(id), list(all, "and"))).collect(),
            entries: like.iter().map(|work| self.entry(work, sharing)).collect(),
        }
    }

    fn entry(&mut self, work: &Work<'a>, sharing: &Sharing<'d>) -> Entry {
        const MAX_AFTER: usize = 6;
        let (all, first, own) = (self.all, work.first(), work.ways[0]);
        let after = work.ways.iter().flat_map(|way| &way[0].after).copied().collect_vec();
        let after = match (self.links.numbers(after.iter().copied(), MAX_AFTER), &after[..]) {
            (_, []) => None,
            (_, &[id]) if self.links.heading(id).is_none() => {
                Some(format!("step {id} (of {})", whose(&all.plan.steps[id - 1])))
            }
            ((..=MAX_AFTER, _), _) => Some(self.links.steps(after)),
            _ => Some("every step before it".into()),
        };
        let mut commands = Vec::<Commands>::new();
        for step in own {
            let new = self.commands(step, &all.by_step[&step.id], sharing);
            let agrees = |last: &&mut Commands| {
                let is_same = |(value, word)| last.given.1.get(value).is_none_or(|own| own == word);
                !last.procedures.is_empty() && !new.procedures.is_empty() && new.given.1.iter().all(is_same)
            };
            match commands.last_mut().filter(agrees) {
                Some(last) => {
                    last.procedures.extend(new.procedures);
                    last.given.1.extend(new.given.1);
                }
                None => commands.push(Commands { title: (own.len() > 1).then(|| escape(&step.text)), ..new }),
            }
        }
        for it in commands.iter_mut().filter(|it| !it.given.1.is_empty()) {
            it.values = assignments(it.given.0, &it.procedures, &it.given.1);
            self.usage.note(&it.values);
        }
        let turns = all.plan.start.pace.parallel.map_or(1, |at_once| work.ways.len().div_ceil(at_once.into()));
        Entry {
            id: first.id,
            short_name: first.short_name.clone(),
            subject: if work.ways.len() > 1 { count(work.ways.len(), "cluster") } else { whose(first) },
            wave: first.wave,
            window: first.window,
            date: all.plan.schedule.date_of(first),
            minutes: own.iter().map(|step| step.minutes).sum::<u32>() * turns as u32,
            after,
            nodes: names(&first.nodes, usize::MAX),
            commands,
        }
    }

    fn commands(&mut self, step: &Step, instruction: &'d Instruction, sharing: &Sharing<'d>) -> Commands {
        let Some(shared) = sharing.of_step(instruction) else {
            let text = instruction.procedures.iter().map(|it| it.filled(&instruction.values)).join("\n");
            let pasting = Pasting { procedure: None, is_for_wave: step.wave.is_some() };
            return Commands {
                text: blocks::guarded(&text, pasting, &self.all.variables, &mut self.usage),
                ..Commands::default()
            };
        };
        let mut word = |value, known| match (value, &instruction.values[&value]) {
            (Value::AdaptValues, code) => self.function_for(filled_code(code, known)),
            (_, word) => word.clone(),
        };
        let given = shared.iter().flat_map(|(_, it)| it.variables().map(|value| (value, &it.known)));
        Commands {
            given: (step.id, given.map(|(value, known)| (value, word(value, known))).collect()),
            procedures: shared.iter().map(|(number, it)| (*number, escape(&it.procedure.title))).collect(),
            ..Commands::default()
        }
    }

    /// The name follows from the code, so that the setup of another file cannot stand in for it.
    fn function_for(&mut self, code: String) -> String {
        if code.is_empty() {
            return "true".into();
        }
        let name = format!("adapt_{}", short_name(&code));
        self.adaptations.insert(name.clone(), code);
        name
    }
}

fn whose(step: &Step) -> String {
    step.cluster.as_deref().map_or("Rancher".into(), code)
}

/// The block that gives a step's values to its procedures.
fn assignments(id: usize, procedures: &[(usize, String)], values: &Values) -> String {
    const WIDTH: usize = 140;
    let mut lines = vec![format!("STEP={id} PROCEDURES={}", procedures.iter().map(|(number, _)| number).join(","))];
    for (&value, word) in values {
        let (name, last) = (value.name(), lines.len() - 1);
        match lines[last].len() + name.len() + word.len() < WIDTH {
            true => lines[last] += &format!(" {name}={word}"),
            false => lines.push(format!("{name}={word}")),
        }
    }
    lines.join("\n")
}
