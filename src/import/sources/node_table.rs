//! The table of `kubectl get nodes`. Rows are split into words, because pasting does not preserve column widths.

use std::time::Duration;

use super::nodes::{self, NodeReport};
use super::{Parsed, rows};
use crate::catalog::Catalog;
use crate::import::observation::{Observation, Source};
use crate::io::InputError;
use crate::sorting::SortSlice;

pub fn is_row(words: &[&str]) -> bool {
    let is_status = |word: &str| ["Ready", "NotReady", "Unknown"].iter().any(|it| has(word, it));
    matches!(words, [_, status, _, age, ..] if is_status(status) && (age.starts_with('<') || age_of(age).is_some()))
}

pub fn read(text: &str, catalog: &Catalog, out: &mut Parsed) {
    let (mut reports, mut observation) = (Vec::new(), Observation::of(Source::Nodes));
    for (line, words) in rows(text) {
        if is_row(&words) {
            reports.push((age_of(words[3]).unwrap_or_default(), report(&words)));
        } else {
            let error = InputError::new("this is not a row of `kubectl get nodes`");
            out.errors
                .push(InputError { line: Some(line), ..error.help("copy the table from a window in which it fits") });
            observation.lacks_nodes = true;
        }
    }
    reports.order_by_key(|&(age, _)| std::cmp::Reverse(age));
    for (_, report) in &reports {
        nodes::add(report, catalog, &mut observation, &mut out.errors);
    }
    out.observations.push(observation);
}

fn has(list: &str, word: &str) -> bool {
    list.split(',').any(|it| it.eq_ignore_ascii_case(word))
}

fn report<'t>(words: &[&'t str]) -> NodeReport<'t> {
    let known = |word: &'t str| if word.starts_with('<') { "" } else { word };
    let more = words.get(5..).unwrap_or_default();
    let mut report = NodeReport {
        // With more than one kind, kubectl puts the kind before each name.
        name: words[0].strip_prefix("node/").unwrap_or(words[0]),
        roles: words[2].split(',').collect(),
        version: words.get(4).copied().map(known).unwrap_or_default(),
        ready: Some(has(words[1], "Ready")),
        cordoned: has(words[1], "SchedulingDisabled"),
        labels: more.last().into_iter().flat_map(|it| it.split(',')).filter_map(|it| it.split_once('=')).collect(),
        ..NodeReport::default()
    };
    // `-o wide` adds two addresses, an OS image of any number of words, the kernel, and the runtime.
    let Some(runtime) = more.iter().position(|word| word.contains("://")) else { return report };
    let mut between: Vec<&str> = more[..runtime].iter().copied().skip_while(|word| !starts_os_image(word)).collect();
    let is_architecture = |word: &mut &str| word.starts_with('(');
    between.pop_if(is_architecture);
    let kernel = more[..runtime].iter().rev().find(|word| !word.starts_with('('));
    report.kernel = kernel.copied().map(known).unwrap_or_default();
    between.pop();
    report.os_image = between.join(" ");
    report.runtime = more[runtime];
    report
}

/// Whether a word can start an OS image. Addresses cannot, nor can the placeholders that hide them: `[hidden]`,
/// `x.x.x.x`, `REDACTED`.
fn starts_os_image(word: &str) -> bool {
    let is_word = word.starts_with(char::is_alphabetic) && !word.contains(|it| ".:[]<>()*".contains(it));
    let is_initials = word.len() <= 4 && !word.contains("XX") && !["IP", "NONE", "N/A"].contains(&word);
    let is_blank =
        ["hidden", "redacted", "removed", "masked", "private", "public", "none"].contains(&&*word.to_lowercase());
    is_word && !is_blank && word.contains(char::is_uppercase) && (word.contains(char::is_lowercase) || is_initials)
}

/// An age such as `2y41d`.
fn age_of(age: &str) -> Option<Duration> {
    const UNITS: [(&str, u64); 5] = [("s", 1), ("m", 60), ("h", 3_600), ("d", 86_400), ("y", 31_536_000)];
    let part = |part: &str| {
        let (number, unit) = part.split_at_checked(part.len() - 1)?;
        let (_, length) = UNITS.into_iter().find(|(name, _)| unit.eq_ignore_ascii_case(name))?;
        Some(Duration::from_secs(length) * number.parse::<u16>().ok()?.into())
    };
    age.split_inclusive(char::is_alphabetic).map(part).sum()
}
