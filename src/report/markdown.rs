//! A plan as a checklist.

use super::outline::{self, Change, Remark, Remarks, SKIP_IF_THERE};
use super::{Page, Sources};
use crate::finding::{Confidence, Severity};
use crate::plan::{Plan, Step};
use crate::text::{count, list, printable};

/// Text that stays text: nothing in it can start markup.
pub(super) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in printable(text).chars() {
        if r"\`*_[]<>|&~#$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// The user's own words go in a code span, where no host turns them into a link, a mention or an emoji.
fn code(text: &str) -> String {
    let text = printable(text);
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    let (fence, space) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}

const READING: &str = "Take the steps in order. One that names what it comes after can start as soon as that is done. \
    A fact marked *secondary* is a third party's report, and one marked *inferred* was worked out from others.";

/// Sources are linked by number and defined at the end, which keeps the text readable where it is not rendered.
#[derive(Default)]
struct Writer<'a> {
    page: Page,
    sources: Sources<'a>,
}

pub fn plan(plan: &Plan) -> String {
    let remarks = Remarks::of(plan);
    let mut writer = Writer::default();
    writer.page.line(format!("# Upgrade plan: {}", escape(&plan.goal.to_string())));
    writer.page.paragraph(format!("**Verdict: {}.** {}", plan.verdict, outline::verdict_meaning(plan)));
    let steps = count(plan.steps.len(), "step");
    writer.page.paragraph(format!("{steps}, as of {}, from ranchpath's catalog of {}.", plan.as_of, plan.catalog_date));
    writer.page.lines((!plan.steps.is_empty()).then_some(READING));

    writer.section("From and to", outline::changes(plan), |writer, Change { cluster, from, to }| {
        let to = to.map_or("stays".into(), |to| format!("→ {}", escape(&to)));
        writer.page.line(format!("- {}: {} {to}", cluster.map_or("Rancher".into(), code), escape(&from)));
    });
    writer.section("Leaving RKE1", &plan.overlaps, |writer, overlap| {
        writer.page.line(format!("- {} {}", code(&overlap.cluster), escape(&outline::overlap_in_words(overlap))));
    });
    writer.section("Read this first", remarks.general(), |writer, remark| writer.remark("", remark));
    for (heading, steps) in outline::by_line(plan) {
        writer.section(&heading, steps, |writer, step| writer.step(step, &remarks));
    }
    writer.finish()
}

/// Some items of the checklist, by themselves.
pub fn steps<'a>(steps: impl IntoIterator<Item = &'a Step>, remarks: &'a Remarks) -> String {
    let mut writer = Writer::default();
    steps.into_iter().for_each(|step| writer.step(step, remarks));
    writer.finish()
}

impl<'a> Writer<'a> {
    /// A section without items is left out.
    fn section<T>(&mut self, heading: &str, items: impl IntoIterator<Item = T>, write: impl Fn(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index == 0 {
                self.page.paragraph(format!("## {heading}"));
                self.page.line("");
            }
            write(self, item);
        }
    }

    fn cited(&mut self, lead: &str, text: &str, source: Option<&'a str>, confidence: Option<Confidence>) {
        let doubt = confidence.filter(|&it| it != Confidence::Primary).map(|it| format!(", {it}")).unwrap_or_default();
        let link =
            source.map(|source| format!(" ([source][{}]{doubt})", self.sources.number(source))).unwrap_or_default();
        self.page.line(format!("{lead}{}{link}", escape(text)));
    }

    fn remark(&mut self, indent: &str, Remark { finding, clusters }: &'a Remark) {
        let label = match finding.severity {
            Severity::Error => "**Error:** ",
            Severity::Warning => "**Warning:** ",
            Severity::Note => "",
        };
        let about =
            if clusters.is_empty() { String::new() } else { list(clusters.iter().map(|it| code(it)), "and") + ": " };
        self.cited(&format!("{indent}- {label}{about}"), &finding.text, finding.source.as_deref(), finding.confidence);
    }

    fn step(&mut self, step: &'a Step, remarks: &'a Remarks) {
        let cluster = step.cluster.as_deref().map(|name| code(name) + ": ").unwrap_or_default();
        self.page.line(format!("- [ ] **Step {}.** {cluster}{}", step.id, escape(&step.text)));
        self.page.lines(step.skip_if_there.then(|| format!("  - **{SKIP_IF_THERE}**")));
        remarks.on(step).iter().for_each(|remark| self.remark("  ", remark));
        for reason in step.reasons.iter() {
            self.cited("  - Why: ", &reason.text, Some(&reason.source), Some(reason.confidence));
        }
        if !step.after.is_empty() && step.after != [step.id - 1] {
            let steps = if step.after.len() == 1 { "step" } else { "steps" };
            self.page.line(format!("  - Comes after {steps} {}.", list(&step.after, "and")));
        }
    }

    fn finish(mut self) -> String {
        self.page.lines(self.sources.numbered().next().map(|_| ""));
        self.page.lines(self.sources.numbered().map(|(number, source)| format!("[{number}]: {source}")));
        self.page.0
    }
}
