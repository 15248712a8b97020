//! Runs kubectl or Helm, and classifies failures. Their error output is never shown, because it can hold a token.

mod connection;
pub mod jq;

use std::io::{ErrorKind, Read};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

pub use self::connection::{Connection, Kubeconfig, LOCAL_ID};
use crate::io::{InputError, files};

pub const KUBECTL: &str = "kubectl";
pub const HELM: &str = "helm";
/// The time limit of each command, unless the user gives another.
pub const DEFAULT_LIMIT: Duration = Duration::from_secs(60);
/// How many clusters are read at once. Each kubectl takes some 50 MiB.
const MAX_AT_ONCE: usize = 16;

/// A node takes some 20 KiB as JSON, so this is room for 5,000.
pub const MAX_OUTPUT_MIB: u64 = 128;
const POLL_INTERVAL: Duration = Duration::from_millis(5);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CommandError {
    NotInstalled,
    NoContext,
    Unreachable,
    Untrusted,
    NoSignInProgram,
    SignedOut,
    Forbidden,
    /// The server has no such kind or object.
    Absent,
    TimedOut,
    Cancelled,
    Unreadable(InputError),
    Other,
}

/// The texts that identify each error in the program's stderr. The first match wins.
const PATTERNS: [(CommandError, &[&str]); 7] = [
    (CommandError::NoContext, &["context was not found", "no context exists", "current-context", "\" does not exist"]),
    (CommandError::NoSignInProgram, &["credential plugin that is not installed", "executable file not found"]),
    (
        CommandError::SignedOut,
        &[
            "unauthorized",
            "logged in",
            "credentials",
            "system:anonymous",
            "system:unauthenticated",
            "expired certificate",
            "error: eof",
        ],
    ),
    (CommandError::Forbidden, &["forbidden"]),
    (CommandError::Untrusted, &["x509"]),
    (CommandError::Unreachable, &["refused", "unable to connect", "unreachable", "serviceunavailable", "dial tcp"]),
    (CommandError::Absent, &["doesn't have a resource type", "(notfound)", "could not find the requested resource"]),
];

impl CommandError {
    fn of(stderr: &str) -> Self {
        // Log lines about other API groups come first, and the fatal error last.
        let lines = stderr.lines().rev().map(str::to_lowercase);
        let mut errors = lines
            .filter_map(|line| PATTERNS.into_iter().find(|(_, texts)| texts.iter().any(|text| line.contains(text))));
        // A kind looks absent if its group could not be listed. The groups of metrics often cannot, and have none of ours.
        let is_unlisted =
            |line: &str| line.contains("couldn't get resource list for") && !line.contains("metrics.k8s.io");
        match errors.next() {
            Some((Self::Absent, _)) if stderr.lines().any(is_unlisted) => Self::Other,
            error => error.map_or(Self::Other, |(error, _)| error),
        }
    }

    /// The error for a user, when `program` was to read `what`.
    pub fn explain(self, program: &str, what: &str, limit: Duration) -> InputError {
        use CommandError::*;
        let forbidden = &format!("reading {what} is forbidden");
        let (cause, help): (&str, _) = match self {
            NotInstalled => (&format!("{program} is not on the PATH"), "install it"),
            NoContext => ("kubectl has no such context", "name one of `kubectl config get-contexts`"),
            Unreachable => ("the server cannot be reached", "check the network, and its address in your kubeconfig"),
            Untrusted => ("the server's certificate is not trusted, or has expired", "get a new kubeconfig"),
            NoSignInProgram => ("the program that the kubeconfig signs in with is not installed", "install it"),
            SignedOut => ("the login has expired, or was refused", "sign in again, until `kubectl get nodes` works"),
            Forbidden if program == HELM => (forbidden, "Helm needs the right to list secrets; --no-helm skips Helm"),
            Forbidden => (forbidden, "the manual has the role that is needed"),
            TimedOut => (
                &format!("{program} took longer than {} s to read {what}", limit.as_secs()),
                "see that `kubectl get nodes` works and asks for nothing, or raise --timeout",
            ),
            Cancelled => ("the reading was stopped", "start it again"),
            Unreadable(error) => {
                return InputError::new(format!("what {program} printed for {what} is {}", error.cause));
            }
            Absent | Other => (&format!("{program} failed to read {what}"), "run it yourself to see why"),
        };
        InputError::new(cause).help(help)
    }
}

/// Runs a program with a time limit and a way to cancel it.
#[derive(Clone, Copy)]
pub struct Runner<'l> {
    pub limit: Duration,
    pub is_cancelled: &'l AtomicBool,
}

impl Runner<'_> {
    /// Returns the program's stdout. The program cannot prompt the user.
    pub fn capture(self, command: &mut Command) -> Result<String, CommandError> {
        self.run(command.stdin(Stdio::null()).stderr(Stdio::piped()))
    }

    /// Like `capture`, but leaves stdin and stderr as `command` has them.
    pub fn run(self, command: &mut Command) -> Result<String, CommandError> {
        let mut child = command.stdout(Stdio::piped()).spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => CommandError::NotInstalled,
            _ => CommandError::Other,
        })?;
        let (output, stderr) = (read_in_background(child.stdout.take()), read_in_background(child.stderr.take()));
        let start = Instant::now();
        let outcome = (|| {
            let output = self.poll(start, || output.try_recv().ok())?.map_err(CommandError::Unreadable)?;
            if self.poll(start, || child.try_wait().transpose())?.is_ok_and(|status| status.success()) {
                return Ok(output);
            }
            Err(CommandError::of(&self.poll(start, || stderr.try_recv().ok())?.unwrap_or_default()))
        })();
        // Both fail only if the program has already ended.
        let _ = (child.kill(), child.wait());
        outcome
    }

    fn poll<T>(self, start: Instant, mut ready: impl FnMut() -> Option<T>) -> Result<T, CommandError> {
        loop {
            match ready() {
                Some(value) => return Ok(value),
                None if self.is_cancelled.load(Ordering::Relaxed) => return Err(CommandError::Cancelled),
                None if start.elapsed() > self.limit => return Err(CommandError::TimedOut),
                None => thread::sleep(POLL_INTERVAL),
            }
        }
    }
}

/// Nothing joins the thread, since a sign-in program can outlive kubectl and hold the pipe open.
fn read_in_background(pipe: Option<impl Read + Send + 'static>) -> mpsc::Receiver<Result<String, InputError>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(pipe.map_or(Ok(String::new()), |it| files::read_within(MAX_OUTPUT_MIB, it))));
    receiver
}

/// Does `work` for several clusters at once, and gives `take` each result as soon as it is there.
pub fn side_by_side<T: Sync, R: Send>(clusters: &[T], work: impl Fn(&T) -> R + Sync, mut take: impl FnMut(&T, R)) {
    let ((sender, results), next) = (mpsc::channel(), AtomicUsize::new(0));
    thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, clusters.len().min(MAX_AT_ONCE)) {
            let (mine, work) = (std::iter::from_fn(|| clusters.get(next.fetch_add(1, Ordering::Relaxed))), &work);
            scope.spawn(move || mine.for_each(|cluster| drop(sender.send((cluster, work(cluster))))));
        }
        results.iter().for_each(|(cluster, result)| take(cluster, result));
    });
}
