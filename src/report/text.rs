//! A plan for the terminal.

use foldhash::{HashMap, HashSet};
use unicode_width::UnicodeWidthStr;

use super::remarks::{Remark, Remarks, merged};
use super::{Layout, Page, Sources, outline};
use crate::check::Check;
use crate::finding::{Applies, Reason, Severity};
use crate::plan::{Plan, Step};
use crate::text::{join, list, pad, printable, wrap};

/// Longer names push their own line aside, and not every line.
const MAX_NAME_WIDTH: usize = 24;

const HOW_TO_CHECK: &str = "Each `check` is a known risk that may apply. The runbook (-o plan.md) says what happens, and has \
    commands that tell. Record an answer in the estate as `risks = { ID = false }`.";

pub(super) struct Writer {
    pub page: Page,
    layout: Layout,
    sources: Sources,
    /// Identical clusters have the same reasons, and wrapping is most of the work.
    wrapped: HashMap<(String, String), Vec<String>>,
    /// The risks that may apply and are shown already. What happens is said only the first time.
    risks: HashSet<String>,
}

pub fn plan(plan: &Plan, layout: Layout) -> String {
    let remarks = Remarks::of(&plan.findings);
    let mut writer = Writer::new(layout);
    writer.page.line(format!("Goal: {}, as of {} (releases known to {})", plan.goal, plan.as_of, plan.catalog_date));
    writer.wrapped("Verdict: ", &format!("{}. {}", plan.verdict, outline::verdict_with_risks(plan)));
    for overlap in &plan.overlaps {
        writer.wrapped("Overlap: ", &format!("{} {}", overlap.cluster, outline::overlap_in_words(overlap)));
    }
    let (notes, serious): (Vec<_>, Vec<_>) =
        remarks.general().iter().partition(|it| it.finding.severity == Severity::Note);
    writer.remarks(&serious);
    writer.routes(plan);

    let name_width = plan.steps.iter().map(|step| step.subject().width()).max().unwrap_or_default().min(MAX_NAME_WIDTH);
    let id_width = plan.steps.len().to_string().len() + 2;
    for (heading, steps) in outline::by_line(plan) {
        writer.page.paragraph(heading);
        for work in steps.chunk_by(|previous, step| step.goes_with(previous)) {
            let (step, indent) = (&work[0], " ".repeat(id_width + 2));
            let subject = pad(&printable(step.subject()), name_width);
            let [warnings, notes] = remarks.around(plan, step);
            let is_risky = step.risks.iter().any(|risk| risk.harm.is_serious() && !risk.has_step);
            let flag = if layout.is_brief && (is_risky || !warnings.is_empty()) { "  (!)" } else { "" };
            let date = plan.schedule.date_of(step).map(|date| format!("{date}  ")).unwrap_or_default();
            writer.page.line(format!("{:id_width$}  {date}{subject}  {}{flag}", step.id, outline::title_of_work(work)));
            match work {
                [_] => writer.step(step, &warnings, &notes, &indent),
                _ => writer.charts(plan, work, &remarks, &indent),
            }
        }
    }
    writer.remarks(&notes);
    if plan.risks.unchecked > 0 && !layout.is_brief {
        writer.page.line("");
        writer.wrapped("", HOW_TO_CHECK);
    }
    if layout.is_brief && !plan.steps.is_empty() {
        writer
            .page
            .paragraph("Leave out --brief for each step's reasons, and the warnings and serious risks marked (!).");
    }
    writer.finish()
}

pub fn check(check: &Check, layout: Layout) -> String {
    let remarks = Remarks::of(&check.findings);
    let mut writer = Writer::new(layout);
    writer.page.line(format!("Checked as of {} (releases known to {})", check.as_of, check.catalog_date));
    writer.page.line(outline::check_meaning(check));
    writer.remarks(&Vec::from_iter(remarks.general()));
    writer.page.line("");
    let id_width = check.steps.len().to_string().len() + 2;
    for step in &check.steps {
        let cluster =
            step.cluster.as_ref().filter(|_| step.line.is_none()).map(|name| format!("{name}: ")).unwrap_or_default();
        let line = format!("{:id_width$}  {cluster}{}{}", step.id, step.text, outline::reading(step));
        writer.page.line(printable(&line));
        for remark in merged(remarks.on(&check.findings, step.id), step.cluster.as_ref()) {
            writer.remark(&remark, &" ".repeat(id_width + 2));
        }
    }
    writer.finish()
}

impl Writer {
    pub fn new(layout: Layout) -> Self {
        let (page, sources, wrapped, risks) = Default::default();
        Self { page, layout, sources, wrapped, risks }
    }

    /// Each column is as wide as its widest cell.
    pub fn table<const N: usize>(&mut self, rows: &[[String; N]]) {
        let widths: [usize; N] =
            std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or_default());
        self.page.line("");
        self.page.lines(
            rows.iter().map(|row| join(row.iter().zip(widths).map(|(cell, width)| pad(&printable(cell), width)), "  ")),
        );
    }

    pub fn finish(mut self) -> String {
        self.page.lines(self.sources.numbered().next().map(|_| "\nSources"));
        self.page.lines(self.sources.numbered().map(|(number, source)| format!("  [{number}] {source}")));
        self.page.0
    }

    fn routes(&mut self, plan: &Plan) {
        let row = |mark, cells: [String; 5]| {
            let widths = [17, 10, 5, 10, 0];
            format!("{mark} {}", join(cells.iter().zip(widths).map(|(cell, width)| pad(cell, width)), "  "))
        };
        if !plan.routes.is_empty() {
            self.page.paragraph(row(' ', outline::ROUTE_HEADINGS.map(String::from)));
        }
        self.page.lines(
            plan.routes.iter().map(|it| row(if it.route == plan.route { '*' } else { ' ' }, outline::route_cells(it))),
        );
    }

    pub fn wrapped(&mut self, lead: &str, text: &str) {
        let known = self.wrapped.entry((lead.into(), text.into()));
        self.page.lines(known.or_insert_with(|| wrap(lead, &printable(text), self.layout.width)));
    }

    fn cite(&mut self, source: Option<&str>) -> String {
        let source = source.filter(|_| !self.layout.is_brief);
        source.map(|source| format!(" [{}]", self.sources.number(source))).unwrap_or_default()
    }

    pub fn remarks(&mut self, remarks: &[&Remark]) {
        if !remarks.is_empty() {
            self.page.line("");
        }
        remarks.iter().for_each(|remark| self.remark(remark, ""));
    }

    fn remark(&mut self, Remark { finding, clusters }: &Remark, indent: &str) {
        let about = if clusters.is_empty() { String::new() } else { format!("{}: ", list(clusters, "and")) };
        let source = self.cite(finding.source.as_deref());
        let text = format!("{about}{}{}{source}", finding.text, outline::doubt(finding.confidence));
        let (lead, below) = (format!("{indent}{}: ", finding.severity), format!("{indent}  "));
        self.wrapped(&lead, &format!("{}{text}", finding.breach.map(|it| format!("({it}) ")).unwrap_or_default()));
        self.nodes(&finding.nodes, &below);
        finding.remedies.iter().for_each(|remedy| self.wrapped(&format!("{below}to lift it: "), &remedy.text));
    }

    fn nodes(&mut self, names: &[String], indent: &str) {
        if !names.is_empty() {
            self.wrapped(&format!("{indent}nodes: "), &join(names, ", "));
        }
    }

    /// Their reasons differ only in the chart, so the first chart's stands for all.
    fn charts(&mut self, plan: &Plan, work: &[Step], remarks: &Remarks, indent: &str) {
        self.wrapped(indent, &outline::extent_of_work(plan, work));
        if !self.layout.is_brief {
            work.iter().flat_map(|step| remarks.around(plan, step)).flatten().for_each(|it| self.remark(&it, indent));
            work[0].reasons.iter().take(1).for_each(|reason| self.reason(reason, indent));
        }
    }

    fn reason(&mut self, reason: &Reason, indent: &str) {
        let source = self.cite(Some(&reason.source));
        let text = format!("{}{}{source}", reason.text, outline::doubt(Some(reason.confidence)));
        self.wrapped(&format!("{indent}why: "), &text);
    }

    fn step(&mut self, step: &Step, warnings: &[Remark], notes: &[Remark], indent: &str) {
        outline::cautions(step).for_each(|caution| self.wrapped(indent, &caution));
        self.nodes(&step.nodes, indent);
        if self.layout.is_brief {
            return;
        }
        warnings.iter().for_each(|remark| self.remark(remark, indent));
        step.reasons.iter().for_each(|reason| self.reason(reason, indent));
        for (risk, text) in step.risks.iter().filter_map(|risk| Some((risk, outline::risk_in_short(risk)?))) {
            let is_repeated = risk.applies == Applies::Unknown && !self.risks.insert(risk.id.clone());
            let avoidance = risk.avoidance.as_ref().filter(|_| is_repeated && risk.harm.is_serious());
            let text = avoidance.map_or(text, |avoidance| format!("{}. {avoidance}", risk.title));
            let (doubt, source) = (outline::doubt(Some(risk.confidence)), self.cite(Some(&risk.source)));
            let lead = format!("{indent}{}: ", if risk.applies == Applies::Yes { "risk" } else { "check" });
            self.wrapped(&lead, &format!("{} ({}): {text}{doubt}{source}", risk.id, risk.harm));
        }
        notes.iter().for_each(|remark| self.remark(remark, indent));
    }
}
