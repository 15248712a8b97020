//! The plan as rows: grouped by Rancher line, with the like steps of many clusters folded into one.

use std::collections::HashSet;

use ratatui::text::{Line, Span};

use crate::action::Action;
use crate::finding::Severity;
use crate::plan::{Fold, Plan, Step};
use crate::preflight::Readiness;
use crate::report::outline;
use crate::report::remarks::Remarks;
use crate::text::count;
use crate::tui::view::Context;
use crate::tui::{theme, widgets};

/// With less, most sentences would not fit, and a mix of long and short rows is hard to scan.
const ROOM_FOR_SENTENCES: usize = 60;

/// Steps are named by their index in the plan.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Row {
    /// The findings that are about no step.
    Remarks,
    Routes,
    Heading(String),
    Step(usize),
    Fold {
        steps: Vec<usize>,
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
            Self::Remarks | Self::Routes | Self::Heading(_) => &[],
        }
    }

    pub fn first_step<'p>(&self, plan: &'p Plan) -> Option<&'p Step> {
        self.steps().first().map(|&index| &plan.steps[index])
    }
}

/// `open` holds the key of the first step of each fold that is open.
pub fn of(plan: &Plan, open: &HashSet<String>, cx: &Context) -> Vec<Row> {
    let mut rows = vec![Row::Remarks];
    rows.extend(plan.routes.first().map(|_| Row::Routes));
    let like: Vec<Fold> = plan.folds().into_iter().flat_map(|fold| fold.split(|_, _| false)).collect();
    for under in like.chunk_by(|a, b| outline::is_under_one_line(&a.first()[0], &b.first()[0])) {
        let start = rows.len();
        for fold in under {
            let shown = fold.steps().filter(|step| cx.passes_filter(|| format!("{} {}", step.subject(), step.text)));
            let like: Vec<usize> = shown.map(|step| step.id - 1).collect();
            match like[..] {
                [] => {}
                [only] => rows.push(Row::Step(only)),
                [first, ..] => {
                    let is_open = open.contains(&plan.steps[first].key);
                    rows.push(Row::Fold { steps: like.clone(), is_open });
                    rows.extend(like.into_iter().filter(|_| is_open).map(Row::Member));
                }
            }
        }
        if rows.len() > start {
            rows.insert(start, Row::Heading(outline::heading(&under[0].first()[0])));
        }
    }
    rows
}

/// The widths of the first two columns.
#[derive(Debug, Clone, Copy, Default)]
pub struct Columns {
    id: usize,
    subject: usize,
}

/// A step's sign, and the spaces after its first two columns.
const GAPS: usize = 4;

impl Columns {
    /// Names give way, so that no version is cut.
    pub fn new(plan: &Plan, widest_name: usize, width: usize) -> Self {
        let id = plan.steps.len().to_string().len();
        let spare = width.saturating_sub(id + GAPS + "1.21.13 > 1.22.10".len());
        Self { id, subject: widest_name.min(spare).min(width / 2) }
    }
}

/// What the live estate says of a row's steps, if it says anything. A later step is never called ready.
pub fn readiness(row: &Row, plan: &Plan, cx: &Context) -> Option<Readiness> {
    let states = &cx.readiness.as_ref()?.results.steps;
    let keys: HashSet<&str> = row.steps().iter().map(|&index| &*plan.steps[index].key).collect();
    let own = states.iter().filter(|it| (it.judged || it.state != Readiness::Ready) && keys.contains(&*it.key));
    own.map(|it| it.state).max()
}

pub fn line(row: &Row, plan: &Plan, remarks: &Remarks, columns: Columns, width: usize) -> Line<'static> {
    let Some(step) = row.first_step(plan) else {
        return match row {
            Row::Heading(heading) => Line::styled(heading.clone(), theme::ACCENT),
            Row::Routes => Line::from(format!("⇄ Route: {}, of {}", plan.route, plan.routes.len())),
            _ => tally(remarks, width),
        };
    };
    let subject = match row {
        Row::Fold { steps, is_open } => {
            format!("{} {}", if *is_open { "▾" } else { "▸" }, count(steps.len(), "cluster"))
        }
        Row::Member(_) => format!("└ {}", step.subject()),
        _ => step.subject().into(),
    };
    let like = || row.steps().iter().map(|&index| &plan.steps[index]);
    let worst = like().filter_map(|it| remarks.on(&plan.findings, it.id).next()).map(|it| it.severity).min();
    let is_risky = || like().flat_map(|it| &it.risks).any(|risk| risk.stands_out());
    let worst = worst.filter(|&it| it != Severity::Note).or_else(|| is_risky().then_some(Severity::Warning));
    let room = width.saturating_sub(columns.id + columns.subject + GAPS);
    let [full, short] = wordings(step, matches!(row, Row::Fold { .. }));
    let summary = if room >= ROOM_FOR_SENTENCES && full.len() <= room { full } else { short };
    let style = match step.action {
        Action::UpgradeRancher | Action::InstallRancher => theme::STRONG,
        Action::Prepare if step.check => theme::FAINT,
        Action::ProvisionCluster => theme::OVERLAP,
        _ => theme::PLAIN,
    };
    Line::from(vec![
        worst.map_or("  ".into(), theme::severity),
        Span::styled(format!("{:>1$} ", step.id, columns.id), theme::FAINT),
        Span::styled(widgets::fit_name(&subject, columns.subject) + " ", style),
        Span::styled(widgets::fit(&summary, room), style),
    ])
}

/// What a step does, as a sentence and in short. Like steps may start from different patches.
fn wordings(step: &Step, is_like: bool) -> [String; 2] {
    let [bare_from, bare_to] =
        step.ends.each_ref().map(|end| end.version().map_or(end.to_string(), |it| it.bare().to_string()));
    let (from, to) = (&step.from, &step.to);
    let short = match step.action {
        _ if step.rule.is_some() => return [outline::title(step), step.text.clone()],
        Action::UpgradeCluster if is_like => {
            return [format!("Upgrade to {to}"), format!("→ {}", to.trim_start_matches('v'))];
        }
        Action::UpgradeCluster if bare_from == bare_to => format!("→ {}", to.trim_start_matches('v')),
        Action::UpgradeCluster | Action::UpgradeRancher => format!("{bare_from} → {bare_to}"),
        Action::ReplaceWindowsNodes => format!("Windows {from} → {to}"),
        Action::ProvisionCluster => format!("new RKE2 {bare_to}"),
        Action::MigrateWorkloads => "move workloads".into(),
        Action::MoveRancher => "move Rancher".into(),
        Action::Validate => "validate".into(),
        Action::RetireCluster => "retire RKE1".into(),
        Action::InstallRancher => format!("install {to}"),
        Action::RetireRancher => "retire the old one".into(),
        Action::UpgradeNodes => format!("nodes → {bare_to}"),
        Action::UpgradeAddon => format!("{} → {to}", step.addon.as_deref().unwrap_or_default()),
        Action::UpgradeNodeOs => format!("nodes → {to}"),
        Action::DetachCluster => "leave old Rancher".into(),
        Action::RegisterCluster => "join new Rancher".into(),
        Action::Prepare => step.text.clone(),
    };
    [step.text.clone(), short]
}

/// `! Read first: 3 warnings, 1 note`.
fn tally(remarks: &Remarks, width: usize) -> Line<'static> {
    let runs = remarks.general().chunk_by(|a, b| a.finding.severity == b.finding.severity);
    let counts: Vec<String> = runs.map(|run| count(run.len(), &run[0].finding.severity.to_string())).collect();
    let Some(worst) = remarks.general().first() else { return Line::from("Nothing to warn of") };
    let text = widgets::fit(&format!("Read first: {}", counts.join(", ")), width.saturating_sub(2));
    theme::severity(worst.finding.severity) + Span::raw(text)
}
