//! A plan as a checklist.

use super::outline::{self, Change, Remark, Remarks, Subject};
use super::{Page, Sources};
use crate::check::Check;
use crate::estate::Side;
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

    writer.section("From and to", outline::changes(plan), |writer, Change { subject, from, to }| {
        let to = to.map_or("stays".into(), |to| format!("→ {}", escape(&to)));
        let subject = match subject {
            Subject::Rancher(Side::New) => "- The new Rancher".into(),
            Subject::Rancher(_) => "- Rancher".into(),
            Subject::Cluster(name) => format!("- {}", code(name)),
            Subject::Addon(_, name) => format!("  - {}", code(name)),
        };
        writer.page.line(format!("{subject}: {} {to}", escape(&from)));
    });
    writer.section("Leaving RKE1", &plan.overlaps, |writer, overlap| {
        writer.page.line(format!("- {} {}", code(&overlap.cluster), escape(&outline::overlap_in_words(overlap))));
    });
    writer.section("Read this first", remarks.general(), |writer, remark| writer.remark("", remark));
    let head = [outline::ROUTE_HEADINGS, ["---"; 5]].map(|cells| cells.map(String::from));
    let routes = plan.routes.iter().map(|it| {
        outline::route_cells(it).map(|cell| if it.route == plan.route { format!("**{cell}**") } else { cell })
    });
    let table = head.into_iter().filter(|_| !plan.routes.is_empty()).chain(routes);
    writer.section("Routes off RKE1", table, |writer, cells| writer.page.line(format!("| {} |", cells.join(" | "))));
    for (heading, steps) in outline::by_line(plan) {
        writer.section(&heading, steps, |writer, step| writer.step(step, &remarks));
    }
    writer.finish()
}

pub fn check(check: &Check) -> String {
    let remarks = Remarks::of_check(check);
    let mut writer = Writer::default();
    writer.page.line("# Check of an upgrade order");
    let (meaning, as_of, date) = (outline::check_meaning(check), check.as_of, check.catalog_date);
    writer.page.paragraph(format!("**{meaning}** As of {as_of}, by ranchpath's catalog of {date}."));
    writer.section("In general", remarks.general(), |writer, remark| writer.remark("", remark));
    writer.section("Steps", &check.steps, |writer, step| {
        let cluster =
            step.cluster.as_deref().filter(|_| step.line.is_none()).map(|name| code(name) + ": ").unwrap_or_default();
        writer.page.line(format!(
            "- **Step {}.** {cluster}{}{}",
            step.id,
            code(&step.text),
            escape(&outline::reading(step))
        ));
        remarks.on(step.id).iter().for_each(|remark| writer.remark("  ", remark));
    });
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
        let breach = finding.breach.map(|it| format!(", {it}")).unwrap_or_default();
        let label = match finding.severity {
            Severity::Error => format!("**Error{breach}:** "),
            Severity::Warning => format!("**Warning{breach}:** "),
            Severity::Note => String::new(),
        };
        let about =
            if clusters.is_empty() { String::new() } else { list(clusters.iter().map(|it| code(it)), "and") + ": " };
        self.cited(&format!("{indent}- {label}{about}"), &finding.text, finding.source.as_deref(), finding.confidence);
        self.nodes(&format!("{indent}  "), &finding.nodes);
        self.page
            .lines(finding.remedies.iter().map(|remedy| format!("{indent}  - To lift it: {}", escape(&remedy.text))));
    }

    fn nodes(&mut self, indent: &str, names: &[String]) {
        self.page.lines(
            names.first().map(|_| format!("{indent}- Nodes: {}.", list(names.iter().map(|it| code(it)), "and"))),
        );
    }

    fn step(&mut self, step: &'a Step, remarks: &'a Remarks) {
        let cluster = step.cluster.as_deref().map(|name| code(name) + ": ").unwrap_or_default();
        self.page.line(format!("- [ ] **Step {}.** {cluster}{}", step.id, escape(&outline::title(step))));
        self.page.lines(outline::cautions(step).map(|caution| format!("  - **{caution}**")));
        self.nodes("  ", &step.nodes);
        let (warnings, notes) = remarks.around(step.id);
        warnings.iter().for_each(|remark| self.remark("  ", remark));
        for reason in step.reasons.iter() {
            self.cited("  - Why: ", &reason.text, Some(&reason.source), Some(reason.confidence));
        }
        notes.iter().for_each(|remark| self.remark("  ", remark));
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
