//! Asks the live estate whether a step can start, and whether it worked. It only reads.

mod after;
mod along;
pub mod baseline;
mod helm;
mod questions;
mod reach;
mod reader;
mod results;

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use foldhash::HashMap;
use itertools::Itertools;

use self::along::Unsettled;
use self::baseline::Failures;
use self::questions::Answer;
use self::reach::Ways;
use self::reader::Reader;
pub use self::results::{CheckResult, Outcome, Preflight, Readiness, StepState};
use crate::catalog::Catalog;
use crate::io::InputError;
use crate::kube::jq::Filter;
use crate::kube::{self, Runner};
use crate::plan::Plan;

/// Which steps to judge.
#[derive(Default)]
pub enum Scope {
    /// Those that can start now, with a look ahead along the plan.
    #[default]
    Now,
    /// The same for these clusters alone. `None` stands for Rancher.
    Only(BTreeSet<Option<String>>),
    /// The step with this key.
    Step(String),
    /// Whether the step with this key worked, given what failed before it.
    After(String, Option<Failures>),
}

pub struct Request {
    pub scope: Scope,
    /// The kube context of Rancher, or of an estate's only cluster, in place of the estate's own.
    pub context: Option<String>,
    /// The time limit of each command.
    pub limit: Duration,
    /// Whether kubectl may use the terminal to sign in.
    pub may_ask: bool,
}

/// How far the reading has come.
pub struct Progress<'p> {
    pub read: usize,
    pub clusters: usize,
    /// Makes the results so far, which takes a pass over all the questions.
    pub so_far: &'p dyn Fn() -> Preflight,
}

/// An error is in the request. What could not be read is among the results.
pub fn run(
    catalog: &Catalog,
    plan: &Plan,
    request: &Request,
    is_cancelled: &AtomicBool,
    progress: &mut dyn FnMut(Progress),
) -> Result<Preflight, InputError> {
    let unsettled = Unsettled::of(&plan.start);
    let questions = match &request.scope {
        Scope::After(key, _) => after::questions(catalog, plan, key)?,
        scope => along::questions(catalog, plan, &unsettled, scope)?,
    };
    let runner = Runner { limit: request.limit, is_cancelled };
    let ways = Ways::find(&plan.start, &questions, request, runner);
    let (mut answers, mut by_connection) = (vec![None; questions.readings.len()], Vec::new());
    for (index, reading) in questions.readings.iter().enumerate() {
        match ways.to(reading.place) {
            Ok(connection) => by_connection.push((connection, index)),
            Err(error) => answers[index] = Some(Err(error)),
        }
    }
    let clusters = crate::text::grouped(by_connection);
    let filters: HashMap<&str, Option<Filter>> =
        questions.readings.iter().map(|it| &*it.filter).unique().map(|code| (code, Filter::compile(code))).collect();

    let judged = |answers: &[Option<Answer>]| results::judge(catalog, plan, &questions, answers, &ways, &request.scope);
    progress(Progress { read: 0, clusters: clusters.len(), so_far: &|| judged(&answers) });
    let mut read = 0;
    kube::side_by_side(
        &clusters,
        |(connection, indices)| {
            let own = Vec::from_iter(indices.iter().map(|&index| (index, &questions.readings[index])));
            Reader::new(connection, runner, ways.read_already(connection)).answer(own, &filters)
        },
        |_, own| {
            own.into_iter().for_each(|(index, answer)| answers[index] = Some(answer));
            read += 1;
            progress(Progress { read, clusters: clusters.len(), so_far: &|| judged(&answers) });
        },
    );
    Ok(judged(&answers))
}
