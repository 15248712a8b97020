//! The Workloads screen: what breaks in the manifests, by step and file.

use ratatui::Frame;
use ratatui::layout::Constraint::Fill;
use ratatui::layout::{Layout, Position, Rect};
use ratatui::text::{Line, Span};

use crate::finding::{Finding, Rule};
use crate::report::outline;
use crate::sorting::SortSlice;
use crate::text::count;
use crate::tui::background::Derived;
use crate::tui::dialogs::Reader;
use crate::tui::keys::Press::Char;
use crate::tui::keys::{Binding, ENTER, Motion, bind};
use crate::tui::revision::Revision;
use crate::tui::theme;
use crate::tui::view::{Context, Keyed, View, passes};
use crate::tui::widgets::{self, Cursor, Lines};

enum Row {
    Step(String),
    Finding(Box<Finding>),
}

#[derive(Default)]
pub struct Workloads {
    /// By the filter.
    rows: Derived<String, Vec<Row>>,
    cursor: Cursor,
    details: Lines,
    list_area: Rect,
    details_area: Rect,
}

impl Workloads {
    fn rows(&self) -> &[Row] {
        self.rows.get().map_or(&[], |rows| rows)
    }

    fn selected(&self) -> Option<&Finding> {
        let mut rest = self.rows().iter().skip(self.cursor.index);
        rest.find_map(|row| if let Row::Finding(it) = row { Some(&**it) } else { None })
    }
}

fn list(revision: &Revision, filter: String) -> Vec<Row> {
    let mut rows = Vec::new();
    let Some(Ok(plan)) = revision.has_manifests().then(|| revision.whole_plan()) else { return rows };
    let is_shown = |it: &&Finding| (it.site.is_some() || it.is(Rule::Unread)) && passes(&filter, || summary(it));
    let mut findings: Vec<&Finding> = plan.findings.iter().filter(is_shown).collect();
    findings.order_by_key(|it| (it.step, it.site.as_ref().map(|site| &site.file), it.line));
    for group in findings.chunk_by(|a, b| a.step == b.step) {
        let step = group[0].step.and_then(|id| plan.steps.get(id - 1));
        rows.push(Row::Step(step.map_or("At no step".into(), |it| format!("Before {}: {}", it.subject(), it.text))));
        rows.extend(group.iter().map(|&finding| Row::Finding(Box::new(finding.clone()))));
    }
    rows
}

fn summary(finding: &Finding) -> String {
    let Some(site) = &finding.site else { return finding.text.clone() };
    format!("{}  {}  {}", finding.rule, site.object, outline::place(finding, site))
}

fn details(finding: &Finding, width: u16, with_source: bool) -> Lines {
    let mut lines = widgets::finding(finding, "", width, with_source);
    let Some(site) = &finding.site else { return lines };
    lines.extend(widgets::led("  ".into(), &site.help, theme::STRONG, width));
    lines.extend(site.fix.iter().flat_map(|fix| widgets::wrapped(outline::safety(fix), theme::FAINT, width)));
    let listing =
        site.fix.iter().map(|it| &it.diff).chain(site.translation.iter().map(|it| &it.yaml)).flat_map(|it| it.lines());
    lines.extend(listing.map(|line| {
        let style = match line.chars().next().filter(|_| site.fix.is_some()) {
            Some('+') => theme::GOOD,
            Some('-') => theme::BAD,
            _ => theme::PLAIN,
        };
        Line::styled(widgets::fit(line, width.into()), style)
    }));
    lines
}

impl Keyed for Workloads {
    type Action = ();
    const BINDINGS: &[Binding<()>] = &[bind(&[ENTER, Char('d')], (), "open", "the whole finding")];

    fn act(&mut self, (): (), cx: &mut Context) {
        if let Some(finding) = self.selected().cloned() {
            cx.open(Reader::new(finding.rule.clone(), move |width, _| details(&finding, width, true)));
        }
    }
}

impl View for Workloads {
    fn arrange(&mut self, area: Rect, cx: &Context) {
        self.rows.renew(cx.session.revision(), cx.filter.clone(), list);
        [self.list_area, self.details_area] =
            Layout::vertical([Fill(if self.rows().is_empty() { 0 } else { 2 }), Fill(3)]).areas(area);
        let inside = widgets::inside(self.details_area);
        self.cursor.arrange(self.rows().len(), widgets::inside(self.list_area));
        let advice = match cx.session.revision().has_manifests() {
            true if self.is_stale() => "Scanning…",
            true => "No step of this plan breaks a manifest that matches. Ctrl-R reads them again.",
            false => {
                "Give a cluster its manifests in its form on the Estate screen, and they are scanned along its path."
            }
        };
        self.details = self.selected().map_or_else(
            || widgets::wrapped(advice, theme::PLAIN, inside.width),
            |it| details(it, inside.width, false),
        );
    }

    fn draw(&self, frame: &mut Frame, _: &Context) {
        let title = count(self.rows().iter().filter(|row| matches!(row, Row::Finding(_))).count(), "finding");
        frame.render_widget(widgets::pane(title).title_bottom(self.cursor.position()), self.list_area);
        let width = usize::from(widgets::inside(self.list_area).width);
        self.cursor.draw(frame, &|index| match &self.rows()[index] {
            Row::Step(text) => Line::styled(widgets::fit(text, width), theme::STRONG),
            Row::Finding(it) => theme::severity(it.severity) + Span::raw(widgets::fit(&summary(it), width - 2)),
        });
        let title = self.selected().and_then(|it| Some(outline::place(it, it.site.as_ref()?)));
        widgets::draw_text(frame, self.details_area, title.as_deref().unwrap_or("Workloads"), &self.details, "d");
    }

    fn is_stale(&self) -> bool {
        self.rows.is_stale()
    }

    fn step(&mut self, motion: Motion, _: &mut Context) {
        self.cursor.step(motion);
    }

    fn click(&mut self, at: Position, cx: &mut Context) {
        if self.cursor.click(at) == Some(true) {
            self.act((), cx);
        }
    }
}
