//! What the live estate says, as text and Markdown. The app shows the same sections.

use foldhash::HashMap;
use itertools::Itertools;

use super::markdown::{code, escape, names};
use super::text::Writer;
use super::{Format, Layout, Page, Sources};
use crate::preflight::{CheckResult, Outcome, Preflight, Readiness, StepState};
use crate::sorting::SortSlice;
use crate::text::{count, grouped, list, some_of};

const MAX_NAMES: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
pub enum Section {
    #[strum(to_string = "In the way")]
    InTheWay,
    #[strum(to_string = "What is wrong")]
    Wrong,
    #[strum(to_string = "Could not tell")]
    Unknown,
    #[strum(to_string = "In the way of a later step")]
    Later,
    #[strum(to_string = "To check by hand")]
    Manual,
    #[strum(to_string = "Worth knowing")]
    Advice,
}

/// The results that say the same of several clusters, or of several checks that could not be made.
pub struct Entry<'p> {
    pub first: &'p CheckResult,
    pub clusters: Vec<String>,
    /// The number of the step, if that is a later one.
    pub step: Option<usize>,
    rules: Vec<String>,
}

impl Entry<'_> {
    /// All but the names, which the user or the cluster chose.
    pub fn sentence(&self) -> String {
        let step = self
            .step
            .map(|id| format!("{}at step {id}, ", if self.clusters.len() > 1 { "first " } else { "" }))
            .unwrap_or_default();
        format!("{step}{}", self.first.text.trim_end_matches('.'))
    }

    pub fn remedy(&self) -> String {
        match (self.first.result, &*self.first.remedy) {
            (Outcome::Unknown, help) if !help.is_empty() => format!("To mend that, {help}."),
            (_, remedy) => remedy.into(),
        }
    }

    pub fn rules(&self) -> String {
        some_of(&self.rules, 3)
    }

    pub fn line(&self, most: usize) -> String {
        let objects = self.first.objects.first().map(|_| format!(": {}", some_of(&self.first.objects, most)));
        format!(
            "{}: {}{} ({})",
            some_of(&self.clusters, most),
            self.sentence(),
            objects.unwrap_or_default(),
            self.rules()
        )
    }
}

pub fn sections(preflight: &Preflight) -> Vec<(Section, Vec<Entry<'_>>)> {
    let steps: HashMap<&str, &StepState> = preflight.steps.iter().map(|step| (&*step.key, step)).collect();
    let keyed = preflight.results.iter().enumerate().filter_map(|(index, result)| {
        let step = steps.get(&*result.step)?;
        let section = match result.result {
            Outcome::Pass => return None,
            Outcome::Unknown => Section::Unknown,
            Outcome::Manual => Section::Manual,
            Outcome::Fail if !result.blocks => Section::Advice,
            Outcome::Fail if preflight.after => Section::Wrong,
            Outcome::Fail if step.judged => Section::InTheWay,
            Outcome::Fail => Section::Later,
        };
        let rule = (section != Section::Unknown).then_some(&result.rule);
        Some(((section, rule, &result.text, &result.objects, &result.remedy), index))
    });
    let entry = |section, indices: Vec<usize>| {
        let (all, first) = (indices.iter().map(|&it| &preflight.results[it]), &preflight.results[indices[0]]);
        let step = steps[&*first.step];
        Entry {
            first,
            clusters: all
                .clone()
                .map(|it| it.cluster.as_deref().unwrap_or("Rancher"))
                .unique()
                .map(Into::into)
                .collect(),
            step: step.id.filter(|_| !step.judged && section != Section::Unknown),
            rules: all.map(|it| &it.rule).unique().cloned().collect(),
        }
    };
    let entries = grouped(keyed).into_iter().map(|((section, ..), indices)| (section, entry(section, indices)));
    let mut sections = Vec::from_iter(entries.into_group_map());
    sections.order_by_key(|(section, _)| *section);
    sections
}

pub fn state_in_words(state: Readiness, is_after: bool) -> &'static str {
    match state {
        Readiness::Ready if is_after => "It worked",
        Readiness::NotReady if is_after => "It did not work",
        Readiness::Ready => "Ready",
        Readiness::NotReady => "Not ready",
        Readiness::Unknown => "Could not tell",
        Readiness::Reading => "Reading",
    }
}

/// A line of the answer: the like steps of several clusters that are in one state.
pub struct Verdict {
    pub state: Readiness,
    pub clusters: Vec<String>,
    pub text: String,
}

pub fn verdicts(preflight: &Preflight) -> Vec<Verdict> {
    let by_hand = preflight.results.iter().filter(|it| it.result == Outcome::Manual).counts_by(|it| &it.step);
    let judged = preflight.steps.iter().enumerate().filter(|(_, step)| step.judged);
    let like = judged.map(|(index, it)| ((it.state, &it.text, &it.waits_for, by_hand.get(&it.key)), index));
    let verdict = |((state, text, waits_for, by_hand), indices): ((_, _, &Vec<usize>, Option<&usize>), Vec<usize>)| {
        let steps = indices.iter().map(|&index| &preflight.steps[index]);
        let ids = Vec::from_iter(steps.clone().filter_map(|it| it.id).map(|id| id.to_string()));
        let ids = ids.first().map(|_| format!(" (step {})", some_of(&ids, MAX_NAMES))).unwrap_or_default();
        let waits = waits_for.first().map(|_| format!(" It waits for step {}.", list(waits_for, "and")));
        let by_hand = by_hand.map(|&number| format!(" Check {} by hand.", count(number, "thing")));
        Verdict {
            state,
            clusters: steps.map(|it| it.cluster.clone().unwrap_or("Rancher".into())).collect(),
            text: format!("{text}{ids}.{}{}", waits.unwrap_or_default(), by_hand.unwrap_or_default()),
        }
    };
    let mut verdicts = Vec::from_iter(grouped(like).into_iter().map(verdict));
    if verdicts.iter().all(|it| it.state < preflight.state()) {
        let unread = preflight.results.iter().filter(|it| it.result == Outcome::Unknown);
        let clusters = unread.map(|it| it.cluster.clone().unwrap_or("Rancher".into())).unique().collect();
        let text = "Some checks for later steps could not be made.".into();
        verdicts.extend(preflight.steps.first().map(|_| Verdict { state: Readiness::Unknown, clusters, text }));
    }
    verdicts.order_by_key(|it| std::cmp::Reverse(it.state));
    verdicts
}

/// The silenced objects, by their rule and the estate's reason.
fn silenced(preflight: &Preflight) -> Vec<((&String, &String), Vec<String>)> {
    let all = preflight.results.iter().flat_map(|it| {
        let place = it.cluster.as_deref().unwrap_or("Rancher");
        it.silenced.iter().map(move |own| ((&it.rule, &own.reason), format!("{} in {place}", own.object)))
    });
    grouped(all)
}

pub fn tally(preflight: &Preflight) -> String {
    let passed = preflight.results.iter().filter(|it| it.result == Outcome::Pass).count();
    match preflight {
        _ if preflight.steps.is_empty() => "There is no step to judge.".into(),
        Preflight { after: true, compared: false, .. } => {
            format!(
                "{} passed. No run from before the step is known, so all that fails counts.",
                count(passed, "check")
            )
        }
        _ => format!("{} passed.", count(passed, "check")),
    }
}

pub fn render(preflight: &Preflight, format: Format, layout: Layout) -> String {
    match format {
        Format::Json => super::json(preflight),
        Format::Text => text(preflight, layout),
        Format::Markdown => markdown(preflight),
    }
}

fn text(preflight: &Preflight, layout: Layout) -> String {
    let mut writer = Writer::new(layout);
    for Verdict { state, clusters, text } in verdicts(preflight) {
        let lead = format!("{}: ", state_in_words(state, preflight.after));
        writer.wrapped(&lead, &format!("{}: {text}", some_of(&clusters, MAX_NAMES)));
    }
    for (section, entries) in sections(preflight) {
        writer.page.paragraph(section.to_string());
        for entry in entries {
            writer.wrapped("  - ", &entry.line(MAX_NAMES));
            if !entry.first.remedy.is_empty() {
                writer.wrapped("    ", &entry.remedy());
            }
        }
    }
    let silenced = silenced(preflight);
    writer.page.lines(silenced.first().map(|_| "\nSilenced"));
    for ((rule, reason), objects) in silenced {
        writer.wrapped("  - ", &format!("{} ({rule}): {reason}", some_of(&objects, MAX_NAMES)));
    }
    writer.page.paragraph(tally(preflight));
    writer.finish().trim_start().into()
}

fn markdown(preflight: &Preflight) -> String {
    let (mut page, mut sources) = (Page::default(), Sources::default());
    page.line(format!("# Preflight of {}", preflight.as_of));
    page.line("");
    for Verdict { state, clusters, text } in verdicts(preflight) {
        let state = state_in_words(state, preflight.after);
        page.line(format!("- **{state}:** {}: {}", names(clusters, usize::MAX), escape(&text)));
    }
    for (section, entries) in sections(preflight) {
        page.paragraph(format!("## {section}"));
        page.line("");
        for entry in entries {
            let CheckResult { objects, source, confidence, result, .. } = entry.first;
            let objects = objects.first().map(|_| format!(": {}", names(objects, usize::MAX))).unwrap_or_default();
            let source = sources.link(Some(&**source).filter(|_| *result != Outcome::Unknown), Some(*confidence));
            let (about, sentence) = (names(&entry.clusters, usize::MAX), escape(&entry.sentence()));
            let (rules, remedy) = (names(&entry.rules, usize::MAX), escape(&entry.remedy()));
            page.line(format!("- [ ] {about}: {sentence}{objects} ({rules}). {remedy}{source}"));
        }
    }
    let silenced = silenced(preflight);
    page.lines(silenced.first().iter().flat_map(|_| ["", "## Silenced", ""]));
    for ((rule, reason), objects) in silenced {
        page.line(format!("- {} ({}): {}", names(objects, usize::MAX), code(rule), code(reason)));
    }
    page.paragraph(tally(preflight));
    page.paragraph(sources.definitions());
    page.0.trim_end().to_owned() + "\n"
}
