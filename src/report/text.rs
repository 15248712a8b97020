//! A plan for the terminal.

use unicode_width::UnicodeWidthStr;

use super::outline::{self, Remark, Remarks, SKIP_IF_THERE};
use super::{Layout, Page, Sources};
use crate::finding::Severity;
use crate::plan::{Plan, Step};
use crate::text::{list, pad, printable, wrap};

/// Longer names push their own line aside, and not every line.
const WIDEST_NAME: usize = 24;

struct Writer<'a> {
    page: Page,
    layout: Layout,
    sources: Sources<'a>,
}

pub fn plan(plan: &Plan, layout: Layout) -> String {
    let remarks = Remarks::of(plan);
    let mut writer = Writer { page: Page::default(), layout, sources: Sources::default() };
    writer.page.line(format!("Goal: {}, as of {} (catalog of {})", plan.goal, plan.as_of, plan.catalog_date));
    writer.wrapped("Verdict: ", &format!("{}. {}", plan.verdict, outline::verdict_meaning(plan)));
    for overlap in &plan.overlaps {
        writer.wrapped("Overlap: ", &format!("{} {}", overlap.cluster, outline::overlap_in_words(overlap)));
    }
    let (notes, graver): (Vec<_>, Vec<_>) =
        remarks.general().iter().partition(|it| it.finding.severity == Severity::Note);
    writer.remarks(&graver);

    let name_width = plan.steps.iter().map(|step| step.subject().width()).max().unwrap_or_default().min(WIDEST_NAME);
    let id_width = plan.steps.len().to_string().len() + 2;
    for (heading, steps) in outline::by_line(plan) {
        writer.page.paragraph(heading);
        for step in steps {
            let subject = pad(&printable(step.subject()), name_width);
            let flag = if layout.is_brief && !remarks.on(step).is_empty() { "  (!)" } else { "" };
            writer.page.line(format!("{:id_width$}  {subject}  {}{flag}", step.id, step.text));
            writer.step(step, remarks.on(step), &" ".repeat(id_width + 2));
        }
    }
    writer.remarks(&notes);
    if layout.is_brief && !plan.steps.is_empty() {
        writer.page.paragraph("Leave out --brief for each step's reasons, and the warnings marked (!).");
    }
    writer.page.lines(writer.sources.numbered().next().map(|_| "\nSources"));
    writer.page.lines(writer.sources.numbered().map(|(number, source)| format!("  [{number}] {source}")));
    writer.page.0
}

impl<'a> Writer<'a> {
    fn wrapped(&mut self, lead: &str, text: &str) {
        self.page.lines(wrap(lead, &printable(text), self.layout.width));
    }

    fn cite(&mut self, source: Option<&'a str>) -> String {
        let source = source.filter(|_| !self.layout.is_brief);
        source.map(|source| format!(" [{}]", self.sources.number(source))).unwrap_or_default()
    }

    fn remarks(&mut self, remarks: &[&'a Remark]) {
        if !remarks.is_empty() {
            self.page.line("");
        }
        remarks.iter().for_each(|remark| self.remark(remark, ""));
    }

    fn remark(&mut self, Remark { finding, clusters }: &'a Remark, indent: &str) {
        let about = if clusters.is_empty() { String::new() } else { format!("{}: ", list(clusters, "and")) };
        let source = self.cite(finding.source.as_deref());
        let text = format!("{about}{}{}{source}", finding.text, outline::doubt(finding.confidence));
        self.wrapped(&format!("{indent}{}: ", finding.severity), &text);
    }

    fn step(&mut self, step: &'a Step, remarks: &'a [Remark], indent: &str) {
        if step.skip_if_there {
            self.wrapped(indent, SKIP_IF_THERE);
        }
        if self.layout.is_brief {
            return;
        }
        remarks.iter().for_each(|remark| self.remark(remark, indent));
        for reason in step.reasons.iter() {
            let source = self.cite(Some(&reason.source));
            self.wrapped(
                &format!("{indent}why: "),
                &format!("{}{}{source}", reason.text, outline::doubt(Some(reason.confidence))),
            );
        }
    }
}
