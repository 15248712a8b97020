//! Reads an approved plan from its JSON.

use chrono::NaiveDate;
use serde::Deserialize;

use crate::catalog::Catalog;
use crate::check::{Order, with_routes_of};
use crate::estate::{Estate, RawFields};
use crate::io::InputError;
use crate::plan::{self, Plan, PlanError, PlanOptions};

/// What `diff` needs of a plan's JSON, besides its order.
#[derive(Deserialize)]
pub struct Record {
    pub verdict: String,
    /// A plan from before risks were known has none.
    pub risks: Option<serde::de::IgnoredAny>,
    pub steps: Vec<RecordedStep>,
    schedule: RecordedSchedule,
}

#[derive(Deserialize)]
pub struct RecordedStep {
    pub key: String,
    pub to: String,
    pub rule: Option<String>,
    #[serde(default)]
    pub covers: Vec<String>,
    #[serde(default)]
    pub risks: Vec<RecordedRisk>,
}

#[derive(Deserialize)]
pub struct RecordedRisk {
    pub id: String,
    pub applies: String,
}

#[derive(Deserialize)]
struct RecordedSchedule {
    end: Option<NaiveDate>,
    windows: Vec<RecordedWindow>,
}

#[derive(Deserialize)]
struct RecordedWindow {
    date: Option<NaiveDate>,
}

pub struct Approved {
    pub(super) order: Order,
    pub(super) record: Record,
}

impl Approved {
    pub fn parse(json: &str, catalog: &Catalog) -> Result<Self, InputError> {
        let not_a_plan =
            || InputError::new("this is not a plan's JSON").help("name the approved plan, and then the estate");
        let order = Order::is_json(json).then(|| Order::parse(json, catalog)).ok_or_else(not_a_plan)??;
        let record =
            serde_json::from_str(json).map_err(|error| InputError::new(format!("not a whole plan: {error}")))?;
        Ok(Self { order, record })
    }

    /// Today's plan has the approved goal and routes, and the approved schedule where the estate says nothing.
    pub(super) fn plan_again(&self, catalog: &Catalog, estate: &Estate, as_of: NaiveDate) -> Result<Plan, PlanError> {
        let planned = self.order.start().unwrap_or(estate);
        let mut estate = with_routes_of(estate, planned);
        estate.pace = planned.pace.overridden_by(&RawFields::from(&estate.pace)).map_err(|it| it.error)?;
        plan::draft(catalog, &estate, &PlanOptions { goal: planned.intent.goal.clone(), ..PlanOptions::new(as_of) })
    }

    /// The day of its last window, if its schedule has dates.
    pub(super) fn end(&self) -> Option<NaiveDate> {
        let schedule = &self.record.schedule;
        schedule.end.or(schedule.windows.last().and_then(|window| window.date))
    }
}
