//! Text that stays text in Markdown, and a check as a list.

use super::remarks::{Remark, Remarks, merged};
use super::{Page, Sources, outline};
use crate::check::Check;
use crate::finding::{Confidence, Finding, Severity};
use crate::text::{join, printable, some_of};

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

/// The same for the catalog's and our own sentences, where a command may stand between backticks.
pub(super) fn escape_around_code(text: &str) -> String {
    let parts = text.split('`').zip([false, true].into_iter().cycle());
    parts.map(|(part, is_code)| if is_code && !part.is_empty() { code(part) } else { escape(part) }).collect()
}

/// The user's own words go in a code span, where no host turns them into a link, a mention or an emoji.
pub(super) fn code(text: &str) -> String {
    let text = printable(text);
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    let (fence, space) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}

/// In a table, a bar ends the cell even inside a code span.
pub(super) fn in_cell(markdown: &str) -> String {
    markdown.replace('|', r"\|")
}

/// A block that nothing in `text` can end.
pub(super) fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(text.split(|it| it != '`').map(str::len).max().unwrap_or_default().max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", join(text.lines().map(printable), "\n"))
}

/// The user's names, at most `most` of them.
pub(super) fn names(names: impl IntoIterator<Item = impl AsRef<str>>, most: usize) -> String {
    some_of(&names.into_iter().map(|name| code(name.as_ref())).collect::<Vec<_>>(), most)
}

/// `Warning, unsupported`. A note has none.
pub(super) fn label(finding: &Finding) -> Option<String> {
    let breach = finding.breach.map(|it| format!(", {it}")).unwrap_or_default();
    match finding.severity {
        Severity::Error => Some(format!("Error{breach}")),
        Severity::Warning => Some(format!("Warning{breach}")),
        Severity::Note => None,
    }
}

/// Sources are linked by number and defined at the end, which keeps the text readable where it is not rendered.
impl Sources {
    pub(super) fn link(&mut self, source: Option<&str>, confidence: Option<Confidence>) -> String {
        let doubt = confidence.filter(|&it| it != Confidence::Primary).map(|it| format!(", {it}")).unwrap_or_default();
        source.map(|source| format!(" ([source][{}]{doubt})", self.number(source))).unwrap_or_default()
    }

    /// A finding as an item of a list.
    pub(super) fn item(&mut self, Remark { finding, clusters }: &Remark) -> String {
        let label = label(finding).map(|label| format!("**{label}:** ")).unwrap_or_default();
        let about = if clusters.is_empty() { String::new() } else { names(clusters, usize::MAX) + ": " };
        let nodes = finding.nodes.first().map(|_| format!(" Nodes: {}.", names(&finding.nodes, usize::MAX)));
        let remedies = join(finding.remedies.iter().map(|remedy| format!("\n  - {}", escape(&remedy.text))), "");
        let source = self.link(finding.source.as_deref(), finding.confidence);
        format!("- {label}{about}{}{}{source}{remedies}", escape(&finding.text), nodes.unwrap_or_default())
    }

    pub(super) fn definitions(&self) -> String {
        self.numbered().map(|(number, source)| format!("[{number}]: {source}\n")).collect()
    }
}

pub fn check(check: &Check) -> String {
    let (remarks, mut page, mut sources) = (Remarks::of(&check.findings), Page::default(), Sources::default());
    let mut item = |remark: &Remark| sources.item(remark);
    page.line("# Check of an upgrade order");
    let (meaning, as_of, date) = (outline::check_meaning(check), check.as_of, check.catalog_date);
    page.paragraph(format!("**{meaning}** As of {as_of}. Releases are known up to {date}."));
    let (above, below) = remarks.around_steps(check.holds);
    page.lines(above.first().map(|_| ""));
    page.lines(above.iter().map(&mut item));
    page.paragraph("## Steps");
    page.line("");
    for step in &check.steps {
        let cluster =
            step.cluster.as_deref().filter(|_| step.line.is_none()).map(|name| code(name) + ": ").unwrap_or_default();
        page.line(format!("- **Step {}.** {cluster}{}{}", step.id, code(&step.text), escape(&outline::reading(step))));
        let own = merged(remarks.on(&check.findings, step.id), step.cluster.as_ref());
        page.lines(own.iter().map(|remark| format!("  {}", item(remark))));
    }
    page.lines(below.first().map(|_| ["", "## About the whole order", ""]).into_iter().flatten());
    page.lines(below.iter().map(&mut item));
    page.paragraph(sources.definitions());
    page.0
}
