//! The plan as rows: an outline by Rancher line, which unfolds into steps, and like steps into their clusters.

use std::collections::HashSet;
use std::sync::Arc;

use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::contents::{Contents, Phase};
use crate::action::Action;
use crate::finding::Severity;
use crate::plan::{Plan, Step};
use crate::preflight::Readiness;
use crate::report::remarks::Remarks;
use crate::report::wordings::wordings;
use crate::text::{count, pad};
use crate::tui::view::Context;
use crate::tui::{theme, widgets};

/// With less, most sentences would not fit, and a mix of long and short rows is hard to scan.
const ROOM_FOR_SENTENCES: usize = 62;
/// The same for the refs, after the sentences.
const ROOM_FOR_REFS: usize = 74;
/// A step's indent and sign, and the space after its name.
const GAPS: usize = 5;
pub const DONE: &str = "Done";

/// Steps are named by their index in the plan, and the others by that in the contents.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Row {
    /// The findings that are about no step.
    Remarks,
    Routes,
    Done {
        is_open: bool,
    },
    Finished(usize),
    Phase {
        index: usize,
        is_open: bool,
    },
    Step(usize),
    Fold {
        steps: Arc<[usize]>,
        is_open: bool,
    },
    /// One step of an open fold.
    Member(usize),
}

impl Row {
    pub fn steps(&self) -> &[usize] {
        match self {
            Self::Step(index) | Self::Member(index) => std::slice::from_ref(index),
            Self::Fold { steps, .. } => steps,
            _ => &[],
        }
    }

    pub fn first_step<'p>(&self, plan: &'p Plan) -> Option<&'p Step> {
        self.steps().first().map(|&index| &plan.steps[index])
    }

    pub fn depth(&self) -> usize {
        match self {
            Self::Remarks | Self::Routes | Self::Done { .. } | Self::Phase { .. } => 0,
            Self::Finished(_) | Self::Step(_) | Self::Fold { .. } => 1,
            Self::Member(_) => 2,
        }
    }

    /// `None` if it does not unfold.
    pub fn is_open(&self) -> Option<bool> {
        match *self {
            Self::Done { is_open } | Self::Phase { is_open, .. } | Self::Fold { is_open, .. } => Some(is_open),
            _ => None,
        }
    }

    /// What it is known by from one plan to the next.
    pub fn name<'c>(&self, contents: &'c Contents) -> &'c str {
        match *self {
            Self::Remarks => "Read first",
            Self::Routes => "Routes",
            Self::Done { .. } => DONE,
            Self::Finished(index) => &contents.finished[index].text,
            Self::Phase { index, .. } => &contents.phases[index].heading,
            _ => &contents.plan.steps[self.steps()[0]].key,
        }
    }
}

/// `open` holds the names of the rows that are unfolded. A filter shows all that it finds.
pub fn of(contents: &Contents, open: &HashSet<String>) -> Vec<Row> {
    let mut rows = vec![Row::Remarks];
    rows.extend(contents.plan.routes.first().map(|_| Row::Routes));
    let is_open = contents.is_filtered || open.contains(DONE);
    rows.extend(contents.finished.first().map(|_| Row::Done { is_open }));
    rows.extend((0..contents.finished.len()).filter(|_| is_open).map(Row::Finished));
    for (index, phase) in contents.phases.iter().enumerate() {
        let is_open = contents.is_filtered || open.contains(&phase.heading);
        rows.push(Row::Phase { index, is_open });
        for like in phase.like.iter().filter(|_| is_open) {
            if let [only] = like[..] {
                rows.push(Row::Step(only));
                continue;
            }
            let is_open = open.contains(&contents.plan.steps[like[0]].key);
            rows.push(Row::Fold { steps: Arc::clone(like), is_open });
            rows.extend(like.iter().copied().filter(|_| is_open).map(Row::Member));
        }
    }
    rows
}

/// What the live estate says of a row's steps, if it says anything. A later step is never called ready.
pub fn readiness(row: &Row, plan: &Plan, cx: &Context) -> Option<Readiness> {
    let states = &cx.readiness.as_ref()?.results.steps;
    let keys: HashSet<&str> = row.steps().iter().map(|&index| &*plan.steps[index].key).collect();
    let own = states.iter().filter(|it| (it.judged || it.state != Readiness::Ready) && keys.contains(&*it.key));
    own.map(|it| it.state).max()
}

fn arrow(is_open: bool) -> &'static str {
    if is_open { "▾" } else { "▸" }
}

pub fn line(row: &Row, contents: &Contents, width: usize) -> Line<'static> {
    // Names give way, so that no version is cut.
    let names = contents.widest_name.min(width.saturating_sub(GAPS + "1.21.13 > 1.22.10".len())).min(width / 2);
    let (plan, room) = (&contents.plan, width.saturating_sub(names + GAPS));
    match *row {
        Row::Remarks => tally(&contents.remarks, width),
        Row::Routes => Line::from(format!("⇄ Route: {}, of {}", plan.route, plan.routes.len())),
        Row::Done { is_open } => {
            let steps = contents.finished.iter().map(|it| it.keys.len()).sum();
            Line::styled(format!("{} {DONE}: {}", arrow(is_open), count(steps, "step")), theme::GOOD.bold())
        }
        Row::Finished(index) => {
            let it = &contents.finished[index];
            let text = format!("{} {}", widgets::fit_name(&it.subject, names), widgets::fit(&it.text, room));
            Span::raw("  ") + Span::styled("✓ ", theme::GOOD.bold()) + Span::styled(text, theme::FAINT)
        }
        Row::Phase { index, is_open } => {
            let Phase { heading, work, until, .. } = &contents.phases[index];
            let headings = contents.phases.iter().map(|it| it.heading.width()).max().unwrap_or_default();
            let heading = Span::styled(format!("{} {}  ", arrow(is_open), pad(heading, headings)), theme::ACCENT);
            let until = Span::styled(format!("  {until}"), theme::FAINT);
            let work =
                widgets::fit(if is_open { "" } else { work }, width.saturating_sub(heading.width() + until.width()));
            heading + Span::raw(work) + until
        }
        _ => step_line(row, contents, names, room),
    }
}

fn step_line(row: &Row, Contents { plan, remarks, .. }: &Contents, names: usize, room: usize) -> Line<'static> {
    let step = &plan.steps[row.steps()[0]];
    let subject = match row {
        Row::Fold { steps, is_open } => {
            format!("{} {}", arrow(*is_open), count(steps.len(), "cluster"))
        }
        Row::Member(_) => format!("└ {}", step.subject()),
        _ => step.subject().into(),
    };
    let like = || row.steps().iter().map(|&index| &plan.steps[index]);
    let worst = like().filter_map(|it| remarks.on(&plan.findings, it.id).next()).map(|it| it.severity).min();
    let is_risky = || like().flat_map(|it| &it.risks).any(|risk| risk.stands_out());
    let worst = worst.filter(|&it| it != Severity::Note).or_else(|| is_risky().then_some(Severity::Warning));
    let name = if room >= ROOM_FOR_REFS {
        format!(" {:8}", if row.steps().len() == 1 { &step.short_name } else { "" })
    } else {
        String::new()
    };
    let room = room - name.len();
    let [full, short] = wordings(step, matches!(row, Row::Fold { .. }));
    let summary = if room >= ROOM_FOR_SENTENCES && full.len() <= room { full } else { short };
    let style = match step.action {
        Action::UpgradeRancher | Action::InstallRancher => theme::STRONG,
        Action::Prepare if step.check => theme::FAINT,
        Action::ProvisionCluster => theme::OVERLAP,
        _ => theme::PLAIN,
    };
    Line::from(vec![
        "  ".into(),
        worst.map_or("  ".into(), theme::severity),
        Span::styled(widgets::fit_name(&subject, names) + " ", style),
        Span::styled(widgets::fit(&summary, room), style),
        Span::styled(name, theme::FAINT),
    ])
}

/// `! Read first: 3 warnings, 1 note`.
fn tally(remarks: &Remarks, width: usize) -> Line<'static> {
    let runs = remarks.general().chunk_by(|a, b| a.finding.severity == b.finding.severity);
    let counts: Vec<String> = runs.map(|run| count(run.len(), &run[0].finding.severity.to_string())).collect();
    let Some(worst) = remarks.general().first() else { return Line::from("Nothing to warn of") };
    let text = widgets::fit(&format!("Read first: {}", counts.join(", ")), width.saturating_sub(2));
    theme::severity(worst.finding.severity) + Span::raw(text)
}
