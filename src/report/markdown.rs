//! A plan as a checklist.

use super::Page;
use super::outline::{self, Change, Remark, Remarks, SKIP_IF_THERE};
use crate::finding::{Confidence, Reason, Severity};
use crate::plan::{Overlap, Plan, Step};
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

fn subject(cluster: Option<&str>) -> String {
    cluster.map_or("Rancher".into(), code)
}

fn citation(source: Option<&str>, confidence: Option<Confidence>) -> String {
    let doubt = confidence.filter(|&it| it != Confidence::Primary).map(|it| format!(", {it}")).unwrap_or_default();
    source.map(|source| format!(" ([source]({source}){doubt})")).unwrap_or_default()
}

fn remark(Remark { finding, clusters }: &Remark) -> String {
    let label = match finding.severity {
        Severity::Error => "**Error:** ",
        Severity::Warning => "**Warning:** ",
        Severity::Note => "",
    };
    let about =
        if clusters.is_empty() { String::new() } else { list(clusters.iter().map(|it| code(it)), "and") + ": " };
    format!("- {label}{about}{}{}", escape(&finding.text), citation(finding.source.as_deref(), finding.confidence))
}

pub fn plan(plan: &Plan) -> String {
    let (mut page, remarks) = (Page::default(), Remarks::of(plan));
    page.line(format!("# Upgrade plan: {}", escape(&plan.goal.to_string())));
    page.paragraph(format!("**Verdict: {}.** {}", plan.verdict, outline::verdict_meaning(plan)));
    let steps = count(plan.steps.len(), "step");
    page.paragraph(format!("{steps}, as of {}, from ranchpath's catalog of {}.", plan.as_of, plan.catalog_date));

    let mut section = |heading: &str, items: Vec<String>| {
        if !items.is_empty() {
            page.paragraph(format!("## {heading}"));
            page.line("");
            page.lines(items);
        }
    };
    let change = |Change { cluster, from, to }| {
        let to = to.map_or("stays".into(), |to| format!("→ {}", escape(&to)));
        format!("- {}: {} {to}", subject(cluster), escape(&from))
    };
    let overlap =
        |overlap: &Overlap| format!("- {} {}", code(&overlap.cluster), escape(&outline::overlap_in_words(overlap)));
    section("From and to", outline::changes(plan).into_iter().map(change).collect());
    section("Leaving RKE1", plan.overlaps.iter().map(overlap).collect());
    section("Read this first", remarks.general().iter().map(remark).collect());
    for (heading, steps) in outline::by_line(plan) {
        section(&heading, steps.iter().map(|it| step(it, remarks.on(it))).collect());
    }
    page.0
}

/// One item of the checklist.
pub fn step(step: &Step, remarks: &[Remark]) -> String {
    let mut page = Page::default();
    let cluster = step.cluster.as_deref().map(|name| code(name) + ": ").unwrap_or_default();
    page.line(format!("- [ ] **Step {}.** {cluster}{}", step.id, escape(&step.text)));
    page.lines(step.skip_if_there.then(|| format!("  - **{SKIP_IF_THERE}**")));
    page.lines(remarks.iter().map(|it| format!("  {}", remark(it))));
    let why = |it: &Reason| format!("  - Why: {}{}", escape(&it.text), citation(Some(&it.source), Some(it.confidence)));
    page.lines(step.reasons.iter().map(why));
    if !step.after.is_empty() && step.after != [step.id - 1] {
        page.line(format!(
            "  - Comes after {} {}.",
            if step.after.len() == 1 { "step" } else { "steps" },
            list(&step.after, "and")
        ));
    }
    page.0
}
