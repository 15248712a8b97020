//! Keeps slow work off the thread that draws. For a small estate the same work is done at once.

use std::any::Any;
use std::marker::PhantomData;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::revision::Revision;
use super::view::Context;

type Boxed = Box<dyn Any + Send>;

/// A thread that makes a `T`. Its work and its result are boxed, so that the start of a thread is compiled once.
pub struct Worker<T>(JoinHandle<Boxed>, PhantomData<T>);

impl<T: Send + 'static> Worker<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let work: Box<dyn FnOnce() -> Boxed + Send> = Box::new(|| Box::new(work()));
        Self(thread::spawn(work), PhantomData)
    }

    pub fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    pub fn join(self) -> T {
        *self.0.join().unwrap_or_else(|panic| resume_unwind(panic)).downcast().expect("`start` boxed a `T`")
    }

    /// Joins it, and drops its result or its panic.
    pub fn wait(self) {
        drop(self.0.join());
    }
}

/// Freeing a large plan takes longer than a frame.
pub fn discard(value: impl Send + 'static) {
    Worker::start(move || drop(value));
}

/// A value that follows from a revision and a key. The last one stays until the next is made. Only one is made at a
/// time, so all the changes that come meanwhile lead to one more.
pub struct Derived<K, T> {
    made: Option<((u64, K), T)>,
    worker: Option<((u64, K), Worker<T>)>,
}

impl<K, T> Default for Derived<K, T> {
    fn default() -> Self {
        Self { made: None, worker: None }
    }
}

impl<K: Clone + PartialEq + Send + 'static, T: Send + 'static> Derived<K, T> {
    pub fn get(&self) -> Option<&T> {
        self.made.as_ref().map(|(_, value)| value)
    }

    pub fn is_stale(&self) -> bool {
        self.worker.is_some()
    }

    /// The key that the value was made for, if it is of this revision.
    pub fn key_at(&self, revision: &Revision) -> Option<&K> {
        self.made.as_ref().filter(|((number, _), _)| *number == revision.number).map(|((_, key), _)| key)
    }

    /// Takes a value that is ready, starts on the next if one is needed, and says whether the value has changed.
    pub fn renew(
        &mut self,
        revision: &Arc<Revision>,
        key: K,
        make: impl FnOnce(&Revision, K) -> T + Send + 'static,
    ) -> bool {
        let ready = self.worker.take_if(|(_, thread)| thread.is_finished());
        let is_new = ready.is_some();
        if let Some((key, thread)) = ready {
            discard(self.made.replace((key, thread.join())));
        }
        let wanted = (revision.number, key.clone());
        if self.made.as_ref().is_some_and(|(own, _)| *own == wanted) {
            self.worker = None;
        } else if revision.is_small() {
            (self.made, self.worker) = (Some((wanted, make(revision, key))), None);
            return true;
        } else if self.worker.is_none() {
            let revision = Arc::clone(revision);
            self.worker = Some((wanted, Worker::start(move || make(&revision, key))));
        }
        is_new
    }
}

/// Work that a key has started.
pub struct Job {
    /// `Writing the plan`.
    pub doing: &'static str,
    /// Whether later keys wait for it, since they may rest on its result.
    pub holds_keys: bool,
    thread: Box<dyn Pending>,
}

trait Pending {
    fn is_finished(&self) -> bool;

    fn finish(self: Box<Self>, cx: &mut Context);
}

impl<T: Send + 'static, F: FnOnce(T, &mut Context)> Pending for (Worker<T>, F) {
    fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    fn finish(self: Box<Self>, cx: &mut Context) {
        (self.1)(self.0.join(), cx);
    }
}

impl Context {
    /// Does `work`, and `then` with its result. Later keys wait for both.
    pub fn work<T: Send + 'static>(
        &mut self,
        doing: &'static str,
        work: impl FnOnce(&Revision) -> T + Send + 'static,
        then: impl FnOnce(T, &mut Self) + 'static,
    ) {
        let revision = Arc::clone(self.session.revision());
        if revision.is_small() {
            return then(work(&revision), self);
        }
        self.jobs.push(Job {
            doing,
            holds_keys: true,
            thread: Box::new((Worker::start(move || work(&revision)), then)),
        });
    }

    /// The same, while the user goes on.
    pub fn work_aside<T: Send + 'static>(
        &mut self,
        doing: &'static str,
        work: impl FnOnce(&Revision) -> T + Send + 'static,
        then: impl FnOnce(T, &mut Self) + 'static,
    ) {
        let earlier = self.jobs.len();
        self.work(doing, work, then);
        self.jobs.iter_mut().skip(earlier).for_each(|job| job.holds_keys = false);
    }

    pub(super) fn finish_jobs(&mut self) {
        let finished = Vec::from_iter(self.jobs.extract_if(.., |job| job.thread.is_finished()));
        finished.into_iter().for_each(|job| job.thread.finish(self));
    }
}
