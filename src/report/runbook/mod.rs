//! A plan as the document that is approved and then followed. The words and commands are in `assets/templates`.
//!
//! The templates are given none of the user's text as it is: each piece is escaped for Markdown, or quoted for the
//! shell, before they see it.

mod blocks;
mod components;
mod facts;
mod functions;
mod gate;
mod health;
mod picture;
mod step_context;
mod summary;
mod timetable;
mod variables;

use minijinja::context;
use minijinja::value::Serde;
use serde::Serialize;

use self::blocks::Usage;
use self::health::SharedChecks;
use self::step_context::StepContext;
use self::variables::Variables;
use super::Sources;
use super::markdown::{escape, escape_around_code, label, names};
use super::remarks::{Remark, Remarks};
use crate::catalog::Catalog;
use crate::estate::Estate;
use crate::finding::Rule;
use crate::io::InputError;
use crate::plan::{Gates, Plan, Step};
use crate::templates;
use crate::text::grouped;

/// In a cell of a table, or a line of the summary.
const MAX_NAMES: usize = 4;

/// One team's share of a plan: some clusters, or Rancher as `None`.
pub struct Part(pub Vec<Option<String>>);

impl Part {
    pub fn named(names: &[String], estate: &Estate) -> Result<Self, InputError> {
        let owner = |name: &String| match estate.cluster_named(name) {
            Err(_) if name.trim().eq_ignore_ascii_case("rancher") && estate.rancher.is_some() => Ok(None),
            place => place.map(|place| Some(estate.clusters[place].name.clone())),
        };
        names.iter().map(owner).collect::<Result<_, _>>().map(Self)
    }

    fn has(&self, cluster: Option<&str>) -> bool {
        self.0.iter().any(|owner| owner.as_deref() == cluster)
    }
}

/// The whole runbook, or one part of it.
pub fn whole(catalog: &Catalog, plan: &Plan, part: Option<&Part>) -> Result<String, InputError> {
    let mut writer =
        RunbookWriter::new(catalog, plan, &|step| part.is_none_or(|part| part.has(step.cluster.as_deref())));
    let body = writer.body()?;
    let (summary, schedule) = (summary::of(&mut writer, part, &body.methods), timetable::of(&writer));
    let front = context! { summary => Serde(summary), schedule => Serde(schedule), mirrors => Serde(&body.mirrors) };
    writer.finish("runbook.md", &body, front)
}

/// Some steps, with the procedures and the setup that they refer to.
pub fn excerpt(catalog: &Catalog, plan: &Plan, ids: &[usize]) -> Result<String, InputError> {
    let mut writer = RunbookWriter::new(catalog, plan, &|step| ids.contains(&step.id));
    let body = writer.body()?;
    writer.finish("excerpt.md", &body, context! {})
}

struct RunbookWriter<'a> {
    catalog: &'a Catalog,
    plan: &'a Plan,
    remarks: Remarks,
    /// By the step's place in the plan.
    is_shown: Vec<bool>,
    gates: Gates<'a>,
    checks: SharedChecks<'a>,
    sources: Sources,
    variables: Variables,
}

/// The steps, and what was learnt in writing them.
#[derive(Default)]
struct Body<'a> {
    text: String,
    /// The checks of health that they share.
    health: String,
    usage: Usage,
    mirrors: Vec<StepContext<'a>>,
    /// The clusters whose upgrade method was assumed, each with that method.
    methods: Vec<(&'a str, String)>,
}

/// A finding, in Markdown.
#[derive(Serialize)]
struct Item {
    label: Option<String>,
    about: String,
    text: String,
    source: String,
    nodes: String,
    remedies: Vec<String>,
    /// The fix of a manifest, indented to stand inside the item.
    listing: Option<String>,
}

impl<'a> RunbookWriter<'a> {
    fn new(catalog: &'a Catalog, plan: &'a Plan, shows: &dyn Fn(&Step) -> bool) -> Self {
        let (remarks, is_shown) = (Remarks::of(&plan.findings), plan.steps.iter().map(shows).collect());
        let (gates, checks, sources, variables) = Default::default();
        Self { catalog, plan, remarks, is_shown, gates, checks, sources, variables }
    }

    fn shown(&self) -> impl Iterator<Item = &'a Step> {
        self.plan.steps.iter().filter(|step| self.is_shown[step.id - 1])
    }

    fn body(&mut self) -> Result<Body<'a>, InputError> {
        let (plan, mut body) = (self.plan, Body::default());
        let mut estate = plan.initial_state(self.catalog);
        for (heading, steps) in super::outline::by_line(plan) {
            if steps.iter().any(|step| self.is_shown[step.id - 1]) {
                body.text += &format!("\n## {heading}\n");
            }
            for step in steps {
                let is_shown = self.is_shown[step.id - 1];
                let own =
                    estate.replay(&step.operation, |before| is_shown.then(|| StepContext::of(self, before, step)));
                let Some(own) = own else { continue };
                let text = templates::render("step.md", context! { step => Serde(&own) })
                    .map_err(|error| error.origin(&step.key).help("check the overlay that names its template"))?;
                body.text.push('\n');
                blocks::guard(&text, &self.variables, &mut body.usage, &mut body.text);
                body.methods.extend(step.cluster.as_deref().zip(own.assumed_method()));
                body.mirrors.extend(own.is_mirror().then_some(own));
            }
        }
        let checks = std::mem::take(&mut self.checks).finish();
        let health = templates::render("parts/health.md", context! { checks => Serde(checks) })?;
        blocks::guard(&health, &self.variables, &mut body.usage, &mut body.health);
        Ok(body)
    }

    fn finish(&self, template: &str, body: &Body, own: minijinja::Value) -> Result<String, InputError> {
        let Usage { words, links } = &body.usage;
        let variables = Serde(self.variables.among(words));
        let mut words = words.clone();
        let functions = functions::named_in(&mut words);
        let shared = context! { steps => body.text.trim(), health => body.health.trim(), words => Serde(words), links => Serde(links), variables, functions };
        let text = templates::render(template, context! { ..own, ..shared })?;
        Ok(blocks::tidy(&format!("{text}\n\n{}", self.sources.definitions())))
    }
}

impl Item {
    fn of(Remark { finding, clusters }: &Remark, sources: &mut Sources) -> Self {
        const MAX_CLUSTERS: usize = 6;
        let escape_text = if finding.is(Rule::StaleCatalog) { escape_around_code } else { escape };
        Self {
            label: label(finding),
            about: names(clusters, MAX_CLUSTERS),
            text: escape_text(&finding.text),
            source: sources.link(finding.source.as_deref(), finding.confidence),
            nodes: names(&finding.nodes, usize::MAX),
            listing: finding.site.as_deref().and_then(super::scan::listing).map(|it| textwrap::indent(&it, "  ")),
            remedies: finding.remedies.iter().map(|remedy| escape(&remedy.text)).collect(),
        }
    }
}
