//! Runs kubectl or Helm, and names what went wrong. What they say of it is never repeated: it can hold a token.

use std::io::{ErrorKind, Read};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use crate::error::InputError;
use crate::files;
use crate::import::LARGEST_INPUT_MIB;

const GLANCE: Duration = Duration::from_millis(5);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Trouble {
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

/// The first that the program's complaint has a sign of.
const SIGNS: [(Trouble, &[&str]); 7] = [
    (Trouble::NoContext, &["context was not found", "no context exists", "current-context", "\" does not exist"]),
    (Trouble::NoSignInProgram, &["credential plugin that is not installed", "executable file not found"]),
    (
        Trouble::SignedOut,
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
    (Trouble::Forbidden, &["forbidden"]),
    (Trouble::Untrusted, &["x509"]),
    (Trouble::Unreachable, &["refused", "unable to connect", "unreachable", "serviceunavailable", "dial tcp"]),
    (Trouble::Absent, &["doesn't have a resource type", "(notfound)", "could not find the requested resource"]),
];

impl Trouble {
    fn of(complaint: &str) -> Self {
        // Log lines about other API groups come first, and what ended the program last.
        let lines = complaint.lines().rev().map(str::to_lowercase);
        let mut troubles =
            lines.filter_map(|line| SIGNS.into_iter().find(|(_, signs)| signs.iter().any(|sign| line.contains(sign))));
        troubles.next().map_or(Self::Other, |(trouble, _)| trouble)
    }
}

/// How long a program may take, and whether it is still wanted.
#[derive(Clone, Copy)]
pub struct Leash<'l> {
    pub limit: Duration,
    pub is_cancelled: &'l AtomicBool,
}

impl Leash<'_> {
    /// What the program prints. It cannot ask for anything.
    pub fn capture(self, command: &mut Command) -> Result<String, Trouble> {
        self.run(command.stdin(Stdio::null()).stderr(Stdio::piped()))
    }

    /// The same, with standard input and error as `command` has them.
    pub fn run(self, command: &mut Command) -> Result<String, Trouble> {
        let mut child = command.stdout(Stdio::piped()).spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => Trouble::NotInstalled,
            _ => Trouble::Other,
        })?;
        let (output, complaint) = (collect(child.stdout.take()), collect(child.stderr.take()));
        let start = Instant::now();
        let outcome = (|| {
            let output = self.until(start, || output.try_recv().ok())?.map_err(Trouble::Unreadable)?;
            if self.until(start, || child.try_wait().transpose())?.is_ok_and(|status| status.success()) {
                return Ok(output);
            }
            Err(Trouble::of(&self.until(start, || complaint.try_recv().ok())?.unwrap_or_default()))
        })();
        // Both fail only if it has ended already.
        let _ = (child.kill(), child.wait());
        outcome
    }

    fn until<T>(self, start: Instant, mut ready: impl FnMut() -> Option<T>) -> Result<T, Trouble> {
        loop {
            match ready() {
                Some(value) => return Ok(value),
                None if self.is_cancelled.load(Ordering::Relaxed) => return Err(Trouble::Cancelled),
                None if start.elapsed() > self.limit => return Err(Trouble::TimedOut),
                None => thread::sleep(GLANCE),
            }
        }
    }
}

/// Nothing joins the thread, since a sign-in program can outlive kubectl and hold the pipe open.
fn collect(pipe: Option<impl Read + Send + 'static>) -> mpsc::Receiver<Result<String, InputError>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(pipe.map_or(Ok(String::new()), |it| files::read_within(LARGEST_INPUT_MIB, it))));
    receiver
}
