//! Runs `preflight` on a thread of its own, and takes its results as they come.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::background::Worker;
use super::view::Context;
use crate::kube;
use crate::plan::Plan;
use crate::preflight::baseline::Baseline;
use crate::preflight::{self, Preflight, Progress, Request, Scope};

/// Making the results takes a pass over all the questions, which is too much to do for each of 5,000 clusters.
const UPDATE_INTERVAL: Duration = Duration::from_millis(200);
const FEW_CLUSTERS: usize = 100;

/// The results so far.
pub struct Update {
    pub results: Preflight,
    pub read: usize,
    pub clusters: usize,
}

pub struct Asking {
    updates: mpsc::Receiver<Update>,
    is_cancelled: Arc<AtomicBool>,
    thread: Option<Worker<()>>,
}

pub fn start(cx: &mut Context) {
    cx.work_aside(
        "Planning",
        |revision| revision.plan().clone(),
        |plan, cx| match plan {
            Ok(plan) => ask(plan, cx),
            Err(_) => cx.say("There is no plan yet."),
        },
    );
}

fn ask(plan: Arc<Plan>, cx: &mut Context) {
    let ((sender, updates), is_cancelled) = (mpsc::channel(), Arc::<AtomicBool>::default());
    let (catalog, flag, baseline) =
        (cx.session.catalog, Arc::clone(&is_cancelled), cx.session.path().and_then(Baseline::of));
    let thread = Worker::start(move || {
        let request = Request { scope: Scope::Now, context: None, limit: kube::DEFAULT_LIMIT, may_ask: false };
        let mut last = None::<Instant>;
        let mut send = |Progress { read, clusters, so_far }: Progress| {
            if read == clusters || clusters <= FEW_CLUSTERS || last.is_none_or(|it| it.elapsed() > UPDATE_INTERVAL) {
                drop(sender.send(Update { results: so_far(), read, clusters }));
                last = Some(Instant::now());
            }
        };
        let results = preflight::run(catalog, &plan, &request, &flag, &mut send).ok();
        // If it cannot be kept, `--after` says that it has nothing to compare with.
        drop(baseline.zip(results).filter(|_| !flag.load(Ordering::Relaxed)).map(|(it, results)| it.keep(&results)));
    });
    (cx.asking, cx.readiness) = (Some(Asking { updates, is_cancelled, thread: Some(thread) }), None);
    cx.readiness_revision += 1;
}

pub fn poll(cx: &mut Context) {
    let Some(asking) = &cx.asking else { return };
    let has_ended = asking.thread.as_ref().is_none_or(Worker::is_finished);
    let update = asking.updates.try_iter().last();
    let has_news = has_ended || update.is_some();
    cx.readiness = update.or(cx.readiness.take());
    cx.readiness_revision += u64::from(has_news);
    cx.asking.take_if(|_| has_ended);
}

/// It waits, so that kubectl is stopped before the app ends.
impl Drop for Asking {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
        self.thread.take().into_iter().for_each(Worker::wait);
    }
}
