//! The `[schedule]` table: the days that are free, soak time, waves and step durations.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use chrono::{Datelike, NaiveDate, Weekday};
use itertools::Itertools;
use serde::Serialize;

use super::fields::{Shape, Table, optional, table, value, values};
use super::{FieldError, RawFields, RawValue};
use crate::action::Action;
use crate::date;
use crate::io::{InputError, choose};
use crate::text::{quoted, serde_as_text};

table! {
    /// The `[schedule]` table. Absent fields have defaults, which each plan states.
    #[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
    #[non_exhaustive]
    pub struct Pace {
        /// The first day that can have a maintenance window.
        start?: NaiveDate = optional(), START;
        /// The hours that a window lasts.
        window?: u16 = optional().read_by(|it| amount(it, "hours", 1..=24)), WINDOW;
        /// The days between a disruptive step and the next that depends on it.
        soak?: u16 = optional().read_by(|it| amount(it, "days", 0..=365)), SOAK;
        /// How long each kind of step takes, however many nodes there are.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        minutes: BTreeMap<Action, u16> = optional(), MINUTES;
        /// The days of the week that can have a window, such as `sat`.
        days?: Vec<Day> = optional(), DAYS;
        /// The days that can have none, such as `2027-12-15..2028-01-05`.
        freezes?: Vec<Freeze> = optional(), FREEZES;
        /// The sizes of the waves into which like clusters are split, such as `1` or `10%`. The last size repeats.
        waves?: Vec<Share> = optional(), WAVES;
        /// The days between the waves of one environment.
        wave_soak?: u16 = optional().read_by(|it| amount(it, "days", 0..=365)), WAVE_SOAK;
        /// How many clusters of a wave are upgraded at once.
        parallel?: u16 = optional().read_by(|it| amount(it, "clusters", 1..=10_000)), PARALLEL;
        /// How many clusters of a wave may fail before it stops, such as `2` or `5%`.
        tolerate?: Share = optional(), TOLERATE;
    }
}

impl Pace {
    /// A copy in which the fields that `raw` sets are replaced. Minutes and freezes are added.
    pub(crate) fn overridden_by(&self, raw: &RawFields) -> Result<Self, FieldError> {
        let (own, mut all) = (Self::read(raw)?, RawFields::from(self));
        Self::keys().filter_map(|key| Some((key, raw.value(key)?))).for_each(|(key, it)| all.put(key, it.clone()));
        let freezes = self.freezes.iter().chain(&own.freezes).flatten().copied().unique().collect_vec();
        let minutes = self.minutes.clone().into_iter().chain(own.minutes).collect();
        Ok(Self { minutes, freezes: Some(freezes).filter(|it| !it.is_empty()), ..Self::read(&all)? })
    }

    /// Whether its windows have dates. Days of the week and freezes mean nothing without them.
    pub(crate) fn is_dated(&self) -> bool {
        self.start.is_some() || self.days.is_some() || self.freezes.is_some()
    }

    pub(crate) fn is_free(&self, day: NaiveDate) -> bool {
        self.days.as_ref().is_none_or(|days| days.contains(&Day(day.weekday())))
            && !self.freezes.iter().flatten().any(|freeze| (freeze.first..=freeze.last).contains(&day))
    }
}

/// A day of the week.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Day(Weekday);

/// Days on which nothing may change. Both ends count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Freeze {
    pub(crate) first: NaiveDate,
    pub(crate) last: NaiveDate,
}

/// Some of the clusters of a fleet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Share {
    /// So many.
    Count(u16),
    /// So many in a hundred.
    Percent(u16),
}

impl Share {
    /// Rounded down.
    pub(crate) fn of(self, all: usize) -> usize {
        match self {
            Self::Count(count) => count.into(),
            Self::Percent(percent) => all * usize::from(percent) / 100,
        }
    }
}

impl FromStr for Day {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let unknown = |_| InputError::unknown("day", text, &["mon", "tue", "wed", "thu", "fri", "sat", "sun"]);
        text.trim().parse().map(Self).map_err(unknown)
    }
}

impl FromStr for Freeze {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let (first, last) = text.split_once("..").or(text.split_once(" to ")).unwrap_or((text, text));
        let with_example = |error: InputError| error.help("write a freeze as 2027-12-15..2028-01-05");
        match (date::parse(first).map_err(with_example)?, date::parse(last).map_err(with_example)?) {
            (first, last) if first <= last => Ok(Self { first, last }),
            _ => Err(InputError::new(format!("{} ends before it starts", quoted(text))).help("check its years")),
        }
    }
}

impl FromStr for Share {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        match text.strip_suffix('%') {
            Some(number) => amount(number.trim(), "percent", 0..=100).map(Self::Percent),
            None => amount(text, "clusters", 0..=10_000).map(Self::Count),
        }
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.to_string().to_lowercase())
    }
}

impl fmt::Display for Freeze {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.first, self.last)
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(count) => write!(f, "{count}"),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

serde_as_text!(Day, Freeze, Share);

value!(BTreeMap<Action, u16>, Shape::Pairs(&Shape::Number), |_, raw| minutes(raw), |it| RawValue::pairs(it));
value!(Vec<Day>, Shape::List(&Shape::Text), |_, raw| days(raw), |it| RawValue::list(it));
value!(Vec<Freeze>, Shape::List(&Shape::Text), |_, raw| freezes(raw), |it| RawValue::list(it));
value!(Vec<Share>, Shape::List(&Shape::TextOrNumber), |_, raw| waves(raw), |it| RawValue::list(it));
value!(Share, Shape::TextOrNumber, |_, raw| raw.text.parse(), |it| RawValue::text(it));

/// A whole number, with or without the start of its `unit`: `4`, `4h`, `4 hours`.
pub(super) fn amount(text: &str, unit: &str, allowed: std::ops::RangeInclusive<u16>) -> Result<u16, InputError> {
    let (number, rest) = text.split_at(text.find(|it: char| !it.is_ascii_digit()).unwrap_or(text.len()));
    let number = number.parse().ok().filter(|it| allowed.contains(it) && unit.starts_with(&rest.trim().to_lowercase()));
    let error = || InputError::new(format!("{} is not a number of {unit} that can be used", quoted(text)));
    number.ok_or_else(|| error().help(format!("write {} to {}", allowed.start(), allowed.end())))
}

fn minutes(raw: &RawValue) -> Result<BTreeMap<Action, u16>, InputError> {
    let pairs =
        values::pairs(raw, "upgrade-cluster=120", values::addon_name, |text| amount(text, "minutes", 1..=1440))?;
    pairs.into_iter().map(|(word, minutes)| Ok((choose("action", &word)?, minutes))).collect()
}

/// Each is a day, or a run of days such as `mon-fri` or `weekends`.
fn days(raw: &RawValue) -> Result<Vec<Day>, InputError> {
    let run = |text: &str| {
        let text = match text.to_lowercase().trim_end_matches('s') {
            "weekend" => "sat-sun",
            "weekday" => "mon-fri",
            _ => text,
        };
        let (first, last) = text.split_once('-').or(text.split_once("..")).unwrap_or((text, text));
        let (Day(first), Day(last)) = (first.parse()?, last.parse()?);
        let week = std::iter::successors(Some(first), |day| Some(day.succ()));
        Ok(week.take_while_inclusive(move |&day| day != last).map(Day))
    };
    let days: Vec<Day> = raw.items(&[',', ';', '/']).map(run).flatten_ok().collect::<Result<_, InputError>>()?;
    let no_day = || InputError::new("that leaves no day for a window").help("name a day, or leave `days` out");
    days.first().ok_or_else(no_day)?;
    Ok(days.into_iter().unique().collect())
}

fn freezes(raw: &RawValue) -> Result<Vec<Freeze>, InputError> {
    // A comma can also be part of a date.
    let parts =
        |text: &'_ str| text.split(|it| it == ',' && text.matches("..").count() > 1).map(str::parse).collect_vec();
    raw.items(&[';', '\n']).flat_map(parts).collect()
}

fn waves(raw: &RawValue) -> Result<Vec<Share>, InputError> {
    let sizes: Vec<Share> = raw.items(&[',', ';']).map(str::parse).collect::<Result<_, _>>()?;
    match sizes.iter().all(|size| size.of(100) > 0) && !sizes.is_empty() {
        true => Ok(sizes),
        false => Err(InputError::new("a wave needs a cluster").help(r#"write sizes such as ["1", "10%", "100%"]"#)),
    }
}
