//! Wrapped text for the terminal, with its findings and sources.

use foldhash::HashMap;
use unicode_width::UnicodeWidthStr;

use super::remarks::{Remark, Remarks, merged};
use super::{Layout, Page, Sources, outline};
use crate::check::Check;
use crate::text::{join, pad, printable, some_of, wrap};

pub(super) struct Writer {
    pub page: Page,
    layout: Layout,
    sources: Sources,
    /// Identical clusters have the same reasons, and wrapping is most of the work.
    wrapped: HashMap<(String, String), Vec<String>>,
}

pub fn check(check: &Check, layout: Layout) -> String {
    let remarks = Remarks::of(&check.findings);
    let mut writer = Writer::new(layout);
    writer.page.line(format!("Checked as of {} (releases known to {})", check.as_of, check.catalog_date));
    writer.page.line(outline::check_meaning(check));
    let (above, below) = remarks.around_steps(check.holds);
    writer.remarks(&Vec::from_iter(above));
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
    writer.remarks(&Vec::from_iter(below));
    writer.finish()
}

impl Writer {
    pub fn new(layout: Layout) -> Self {
        let (page, sources, wrapped) = Default::default();
        Self { page, layout, sources, wrapped }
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

    pub fn wrapped(&mut self, lead: &str, text: &str) {
        let known = self.wrapped.entry((lead.into(), text.into()));
        self.page.lines(known.or_insert_with(|| wrap(lead, &printable(text), self.layout.width)));
    }

    pub fn cite(&mut self, source: Option<&str>) -> String {
        let source = source.filter(|_| !self.layout.is_brief);
        source.map(|source| format!(" [{}]", self.sources.number(source))).unwrap_or_default()
    }

    pub fn remarks(&mut self, remarks: &[&Remark]) {
        if !remarks.is_empty() {
            self.page.line("");
        }
        remarks.iter().for_each(|remark| self.remark(remark, ""));
    }

    pub fn remark(&mut self, Remark { finding, clusters }: &Remark, indent: &str) {
        let most = if self.layout.is_brief { 4 } else { usize::MAX };
        let about = if clusters.is_empty() { String::new() } else { format!("{}: ", some_of(clusters, most)) };
        let source = self.cite(finding.source.as_deref());
        let text = format!("{about}{}{}{source}", finding.text, outline::doubt(finding.confidence));
        let (lead, below) = (format!("{indent}{}: ", finding.severity), format!("{indent}  "));
        self.wrapped(&lead, &format!("{}{text}", finding.breach.map(|it| format!("({it}) ")).unwrap_or_default()));
        self.nodes(&finding.nodes, &below);
        finding.remedies.iter().for_each(|remedy| self.wrapped(&format!("{below}to lift it: "), &remedy.text));
    }

    pub fn nodes(&mut self, names: &[String], indent: &str) {
        if !names.is_empty() {
            self.wrapped(&format!("{indent}nodes: "), &join(names, ", "));
        }
    }
}
