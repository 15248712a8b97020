//! A plan for the terminal: its outline, and then its steps.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::remarks::Remarks;
use super::text::Writer;
use super::{Layout, outline, overview};
use crate::estate::Cluster;
use crate::finding::{Applies, Risk, Severity};
use crate::plan::{Fold, Plan};
use crate::sorting::SortIterator;
use crate::text::{count, list, pad, printable, some_of};

/// Longer names push their own line aside, and not every line.
const MAX_NAME_WIDTH: usize = 24;
const MAX_NAMES: usize = 6;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    Outline,
    /// A line for each step.
    Brief,
    /// With the warnings, and the risks that apply.
    #[default]
    Usual,
    /// With every reason, risk, note and source.
    Verbose,
}

struct PlanWriter<'p> {
    writer: Writer,
    plan: &'p Plan,
    detail: Detail,
    remarks: Remarks,
    clusters: HashMap<&'p str, &'p Cluster>,
    /// The warnings and risks that have been said in full.
    said: HashSet<String>,
}

pub fn plan(plan: &Plan, layout: Layout, detail: Detail) -> String {
    let writer = Writer::new(Layout { is_brief: detail < Detail::Verbose, ..layout });
    let (remarks, clusters) = (Remarks::of(&plan.findings), plan.clusters_by_name());
    let mut own = PlanWriter { writer, plan, detail, remarks, clusters, said: HashSet::default() };
    own.outline();
    own.general(|it| it == Severity::Error || it == Severity::Warning && detail > Detail::Outline);
    if detail > Detail::Outline {
        own.routes();
        own.steps();
    }
    own.general(|it| {
        it == Severity::Note && (detail == Detail::Verbose || plan.steps.is_empty() && detail > Detail::Outline)
    });
    own.what_is_left_out();
    own.writer.finish()
}

impl<'p> PlanWriter<'p> {
    fn outline(&mut self) {
        let (plan, writer) = (self.plan, &mut self.writer);
        writer
            .page
            .line(format!("Goal: {}, as of {} (releases known to {})", plan.goal, plan.as_of, plan.catalog_date));
        writer.wrapped("Verdict: ", &format!("{}. {}", plan.verdict, outline::verdict_with_risks(plan)));
        let Some(first) = plan.first_steps().into_iter().next() else { return };
        writer.wrapped("Ends at: ", &overview::ends(plan));
        overview::overlaps(plan).inspect(|overlaps| writer.wrapped("Overlap: ", overlaps));
        writer.wrapped("Work:    ", &overview::effort(plan));
        let risks = plan.steps.iter().flat_map(|step| &step.risks).filter(|risk| risk.applies == Applies::Yes);
        let risks = risks
            .ordered_by_key(|risk| risk.harm)
            .unique_by(|risk| &risk.id)
            .map(|it| format!("{} ({})", it.id, it.harm));
        let risks = risks.collect_vec();
        risks.first().inspect(|_| writer.wrapped("Risks:   ", &some_of(&risks, MAX_NAMES)));
        if self.detail == Detail::Outline {
            writer.wrapped(
                "Next:    ",
                &format!("{}{}", first.cluster.iter().map(|it| format!("{it}: ")).join(""), first.text),
            );
        }
        let phases = overview::phases(plan, &str::to_owned);
        let width = phases.iter().map(|it| it.heading.len()).max().unwrap_or_default();
        writer.page.line("");
        phases
            .iter()
            .for_each(|it| writer.wrapped(&format!("{}  until {}  ", pad(&it.heading, width), it.until), &it.work));
    }

    fn general(&mut self, is_shown: impl Fn(Severity) -> bool) {
        self.writer.remarks(&self.remarks.general().iter().filter(|it| is_shown(it.finding.severity)).collect_vec());
    }

    fn routes(&mut self) {
        let mark = |[name, a, b, c, d, e]: [String; 6], mark| [format!("{mark} {name}"), a, b, c, d, e];
        let rows = self
            .plan
            .routes
            .iter()
            .map(|it| mark(outline::route_cells(it), if it.route == self.plan.route { '*' } else { ' ' }));
        let rows = [mark(outline::ROUTE_HEADINGS.map(String::from), ' ')].into_iter().chain(rows).collect_vec();
        self.plan.routes.first().inspect(|_| self.writer.table(&rows));
    }

    fn subject(&self, fold: &Fold) -> String {
        match (fold.ways.len(), fold.first()[0].subject()) {
            (1, name) => printable(name).into(),
            (all, name) => self.clusters[name].environment.map_or(count(all, "cluster"), |it| format!("{all} in {it}")),
        }
    }

    fn steps(&mut self) {
        let (plan, work) = (self.plan, self.plan.work());
        let name_width =
            work.iter().map(|fold| self.subject(fold).width()).max().unwrap_or_default().min(MAX_NAME_WIDTH);
        let id_width = plan.steps.len().to_string().len() + 2;
        let (indent, mut named) = (" ".repeat(id_width + 2), HashSet::default());
        for (place, under) in work.chunk_by(|a, b| outline::is_under_one_line(&a.first()[0], &b.first()[0])).enumerate()
        {
            self.writer.page.lines((place == 0 || self.detail == Detail::Verbose).then_some(""));
            self.writer.page.line(outline::heading(&under[0].first()[0]));
            for fold in under {
                let (step, subject) = (&fold.first()[0], pad(&self.subject(fold), name_width));
                let date = plan.schedule.date_of(step).map(|date| format!("{date}  ")).unwrap_or_default();
                let title = outline::title_of_fold(fold);
                self.writer.page.line(format!("{:id_width$}  {date}{subject}  {title}{}", step.id, self.marks(fold)));
                let names = fold.ways.iter().map(|way| way[0].subject().to_owned()).collect_vec();
                if names.len() > 1 && named.insert(names.clone()) {
                    let most = if self.detail == Detail::Verbose { usize::MAX } else { MAX_NAMES };
                    self.writer.wrapped(&format!("{indent}in: "), &some_of(&names, most));
                }
                self.details(fold, &indent);
            }
        }
    }

    fn marks(&self, fold: &Fold) -> String {
        let risks = || fold.steps().flat_map(|step| &step.risks);
        let waves = fold.steps().filter_map(|step| step.wave).unique().count();
        let is_warned = fold
            .steps()
            .flat_map(|it| self.remarks.on(&self.plan.findings, it.id))
            .any(|it| it.severity != Severity::Note);
        let is_risky = is_warned || risks().any(|risk| risk.harm.is_serious() && !risk.has_step);
        let unchecked = risks().filter(|risk| risk.applies == Applies::Unknown).map(|risk| &risk.id).unique().count();
        let marks = [
            (waves > 1).then(|| format!("{waves} waves")),
            (self.detail == Detail::Usual && unchecked > 0).then(|| format!("{unchecked} to check")),
            (self.detail == Detail::Brief && is_risky).then(|| "!".into()),
        ];
        marks.iter().flatten().next().map(|_| format!("  ({})", marks.iter().flatten().join(", "))).unwrap_or_default()
    }

    fn details(&mut self, fold: &Fold, indent: &str) {
        let is_verbose = self.detail == Detail::Verbose;
        fold.steps().flat_map(outline::cautions).unique().for_each(|caution| self.writer.wrapped(indent, &caution));
        self.writer.nodes(&fold.steps().flat_map(|step| &step.nodes).cloned().collect_vec(), indent);
        if self.detail == Detail::Brief {
            return;
        }
        let (warnings, notes): (Vec<_>, Vec<_>) =
            self.remarks.of_fold(self.plan, fold).into_iter().partition(|it| it.finding.severity != Severity::Note);
        let (new, repeated): (Vec<_>, Vec<_>) =
            warnings.into_iter().partition(|it| self.said.insert(it.finding.text.clone()) || is_verbose);
        new.iter().for_each(|remark| self.writer.remark(remark, indent));
        if !repeated.is_empty() {
            let rules = list(repeated.iter().map(|it| &it.finding.rule).unique(), "and");
            self.writer.wrapped(&format!("{indent}warning: "), &format!("{rules}, as above."));
        }
        for reason in
            fold.first().iter().flat_map(|step| step.reasons.iter()).unique_by(|it| &it.text).filter(|_| is_verbose)
        {
            let source = self.writer.cite(Some(&reason.source));
            let text = format!("{}{}{source}", reason.text, outline::doubt(Some(reason.confidence)));
            self.writer.wrapped(&format!("{indent}why: "), &text);
        }
        let risks = fold.steps().flat_map(|step| &step.risks).unique_by(|risk| (&risk.id, risk.applies));
        risks.filter(|risk| is_verbose || risk.applies == Applies::Yes).for_each(|risk| self.risk(risk, indent));
        notes.iter().filter(|_| is_verbose).for_each(|remark| self.writer.remark(remark, indent));
    }

    fn risk(&mut self, risk: &Risk, indent: &str) {
        let Some(text) = outline::risk_in_short(risk) else { return };
        let is_repeated = !self.said.insert(risk.id.clone());
        let text = match risk.avoidance.as_ref().filter(|_| risk.harm.is_serious()) {
            _ if self.detail < Detail::Verbose => format!("{}.", risk.title),
            Some(avoidance) if is_repeated && risk.applies == Applies::Unknown => {
                format!("{}. {avoidance}", risk.title)
            }
            _ => text,
        };
        let (doubt, source) = (outline::doubt(Some(risk.confidence)), self.writer.cite(Some(&risk.source)));
        let lead = format!("{indent}{}: ", if risk.applies == Applies::Yes { "risk" } else { "check" });
        self.writer.wrapped(&lead, &format!("{} ({}): {text}{doubt}{source}", risk.id, risk.harm));
    }

    fn what_is_left_out(&mut self) {
        let tally = |severity| self.remarks.general().iter().filter(|it| it.finding.severity == severity).count();
        let hint = match self.detail {
            Detail::Outline if tally(Severity::Warning) > 0 => {
                format!(
                    "Leave out --outline for the steps, and {} to read first.",
                    count(tally(Severity::Warning), "warning")
                )
            }
            _ if self.plan.steps.is_empty() => return,
            Detail::Outline => "Leave out --outline for the steps.".into(),
            Detail::Brief => "Leave out --brief for the warnings and risks of the steps marked (!).".into(),
            Detail::Usual => format!(
                "--verbose has the reasons, the risks to check and {}. -o plan.md has the commands.",
                count(tally(Severity::Note), "note")
            ),
            Detail::Verbose if self.plan.risks.unchecked == 0 => return,
            Detail::Verbose => {
                "Each `check` is a known risk that may apply. `ranchpath preflight --record` settles most of them. \
                Record any other answer in the estate as `risks = { ID = false }`."
                    .into()
            }
        };
        self.writer.page.line("");
        self.writer.wrapped("", &hint);
    }
}
