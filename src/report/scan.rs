//! A scan as a compiler would put it, and as Markdown, JSON and SARIF.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::markdown::{code, escape, fenced};
use super::{Format, Page, Sources, outline};
use crate::finding::{Finding, Severity, Site};
use crate::scan::Scan;
use crate::sorting::SortIterator;
use crate::text::{count, join, printable, wrap};

const WIDTH: usize = 100;

pub fn render(scan: &Scan, format: Format) -> String {
    let (mut page, mut sources) = (Page::default(), Sources::default());
    match format {
        Format::Json => return super::json(scan),
        Format::Text => {
            page.lines(sited(&scan.findings).flat_map(|(finding, site)| [annotated(finding, site), String::new()]));
            page.lines(
                scan.unread.iter().map(|it| printable(&format!("unread: {}: {}", it.place(), it.cause)).into_owned()),
            );
            page.lines(wrap("", &tally(scan), WIDTH));
        }
        Format::Markdown => {
            page.line(format!("# Scan of the workloads\n\n{}", escape(&tally(scan))));
            for (finding, site) in sited(&scan.findings) {
                page.paragraph(format!("## {}: {}", code(&outline::place(finding, site)), finding.rule));
                let source = sources.link(finding.source.as_deref(), finding.confidence);
                let (text, help) = (escape(&finding.text), escape(&site.help));
                page.paragraph(format!("**{}** in {}. {text} {help}{source}", finding.severity, code(&site.object)));
                listing(site).into_iter().for_each(|listing| page.paragraph(listing));
            }
            page.lines(scan.unread.iter().take(1).flat_map(|_| ["", "## Not read", ""]));
            page.lines(scan.unread.iter().map(|it| format!("- {}: {}", code(&it.place()), escape(&it.cause))));
            page.paragraph(sources.definitions());
        }
    }
    page.0
}

/// Its fix or its translation, in Markdown.
pub(super) fn listing(site: &Site) -> Option<String> {
    let fix = site.fix.as_ref().map(|fix| format!("{}\n\n{}", outline::safety(fix), fenced("diff", &fix.diff)));
    fix.or(site.translation.as_ref().filter(|it| !it.yaml.is_empty()).map(|it| fenced("yaml", &it.yaml)))
}

fn sited(findings: &[Finding]) -> impl Iterator<Item = (&Finding, &Site)> {
    findings.iter().filter_map(|finding| Some((finding, finding.site.as_deref()?)))
}

fn annotated(finding: &Finding, site: &Site) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let folded = |text: &str| join(wrap("", &printable(text), WIDTH - 12), "\n");
    let ((line, range), number) = (&site.excerpt, finding.line.unwrap_or(1));
    // The excerpt of a long line does not start where the line does.
    let is_cut = line[..range.start].chars().count() + 1 != site.column;
    let snippet = Snippet::source(line).path((!is_cut).then(|| printable(&site.file))).line_start(number);
    let origin = Origin::path(printable(&site.file)).line(number).char_column(site.column);
    let yaml = site.translation.iter().flat_map(|it| it.yaml.lines()).map(|line| format!("\n  {}", printable(line)));
    let group =
        (level.primary_title(&site.object).id(&finding.rule))
            .elements(is_cut.then_some(origin))
            .element(snippet.annotation(AnnotationKind::Primary.span(range.clone())))
            .element(Level::NOTE.no_name().message(folded(&finding.text)))
            .element(Level::HELP.message(folded(&site.help) + &join(yaml, "")))
            .elements(site.fix.iter().map(|fix| {
                Level::NOTE.no_name().message(format!("{}\n{}", outline::safety(fix), fix.diff.trim_end()))
            }));
    // The renderer heads an excerpt without a path with an empty location.
    join(Renderer::plain().render(&[group]).lines().filter(|line| line.trim() != ":::"), "\n")
}

fn tally(scan: &Scan) -> String {
    let found = [Severity::Error, Severity::Warning, Severity::Note].map(|it| count(scan.count(it), &it.to_string()));
    let safe = sited(&scan.findings).filter(|(_, site)| site.fix.as_ref().is_some_and(|fix| fix.safe)).count();
    let more = [
        (safe, "with a safe fix"),
        (scan.silenced.len(), "silenced"),
        (scan.unread.len(), "unread"),
        (scan.passed_over, "passed over as no manifest"),
    ];
    let more = more.into_iter().filter(|&(number, _)| number > 0).map(|(number, what)| format!("; {number} {what}"));
    let (objects, files) = (count(scan.objects, "object"), count(scan.files, "file"));
    format!("{objects} in {files}: {}{}.", found.join(", "), join(more, ""))
}

/// SARIF 2.1.0.
pub fn sarif(scan: &Scan) -> String {
    let location = |file: &str, region: Value| {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
        let uri = utf8_percent_encode(&file.trim_start_matches("./").replace('\\', "/"), ESCAPED).to_string();
        json!([{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } }])
    };
    let result = |(finding, site): (&Finding, &Site)| {
        json!({
            "ruleId": finding.rule,
            "level": finding.severity,
            "message": { "text": format!("{}: {} {}", site.object, finding.text, site.help) },
            "locations": location(&site.file, json!({ "startLine": finding.line, "startColumn": site.column })),
            "suppressions": Value::from_iter(site.silenced.iter().map(|it| json!({ "kind": "inSource", "justification": it }))),
        })
    };
    let all = || sited(&scan.findings).chain(sited(&scan.silenced));
    let rules = all().map(|(finding, _)| &finding.rule).ordered_set().into_iter().map(|id| json!({ "id": id }));
    let unread = scan.unread.iter().map(|it| {
        json!({ "level": "error", "message": { "text": it.cause }, "locations": location(&it.file, json!({ "startLine": it.line.unwrap_or(1) })) })
    });
    let run = json!({
        "tool": { "driver": { "name": "ranchpath", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules) } },
        "invocations": [{ "executionSuccessful": scan.unread.is_empty(), "toolExecutionNotifications": Value::from_iter(unread) }],
        "columnKind": "unicodeCodePoints",
        "results": Value::from_iter(all().map(result)),
    });
    super::json(
        &json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run] }),
    )
}
