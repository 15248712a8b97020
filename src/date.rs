//! Days, as users type them and as sources give them.

use std::fmt;
use std::str::FromStr;

use chrono::{Datelike, NaiveDate};

use crate::io::InputError;
use crate::text::{count, quoted, serde_as_text};

pub const YEARS: std::ops::RangeInclusive<i32> = 2000..=9999;

/// Reads a day that starts with its year or names its month. `03/04/2026` could be either of two.
pub fn parse(text: &str) -> Result<NaiveDate, InputError> {
    const SPELLINGS: [&str; 7] = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%d %B %Y", "%B %d, %Y", "%d-%B-%Y"];
    SPELLINGS
        .iter()
        .filter_map(|spelling| NaiveDate::parse_from_str(text.trim(), spelling).ok())
        .find(|day| YEARS.contains(&day.year()))
        .ok_or_else(|| {
            InputError::new(format!("{} is no date, or could be read as two", quoted(text)))
                .help("write year, month and day, as in 2026-08-15")
        })
}

/// `in 3 months`, `2 years ago`.
pub fn relative(day: NaiveDate, today: NaiveDate) -> String {
    let days = (day - today).num_days();
    let length = match days.unsigned_abs() as usize {
        0 => return "today".into(),
        days @ ..90 => count(days, "day"),
        days @ ..730 => count(days * 12 / 365, "month"),
        days => count(days / 365, "year"),
    };
    if days > 0 { format!("in {length}") } else { format!("{length} ago") }
}

/// A date in the catalog. One known only to the month counts as that month's last day.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date {
    pub day: NaiveDate,
    pub month_only: bool,
}

impl Date {
    /// Whether the two can be the same day.
    pub fn agrees_with(self, other: Self) -> bool {
        self.day == other.day || (self.month_only || other.month_only) && self.day.with_day(1) == other.day.with_day(1)
    }

    /// `on 2026-07-30`, `in 2026-07`.
    pub fn when(self) -> String {
        format!("{} {self}", if self.month_only { "in" } else { "on" })
    }
}

impl From<NaiveDate> for Date {
    fn from(day: NaiveDate) -> Self {
        Self { day, month_only: false }
    }
}

impl FromStr for Date {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let month_only = text.len() <= "YYYY-MM".len();
        let mut numbers = text.splitn(if month_only { 2 } else { 3 }, '-').map(|part| part.trim().parse::<u16>().ok());
        let mut read = || {
            let first = NaiveDate::from_ymd_opt(numbers.next()??.into(), numbers.next()??.into(), 1)?;
            let day = if month_only { first.num_days_in_month().into() } else { numbers.next()?? };
            Some(Self { day: first.with_day(day.into())?, month_only })
        };
        read().ok_or_else(|| {
            InputError::new(format!("{} is no date", quoted(text))).help("write it like 2026-08-15 or 2026-08")
        })
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.day.format(if self.month_only { "%Y-%m" } else { "%Y-%m-%d" }).fmt(f)
    }
}

serde_as_text!(Date);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unambiguous_spelling_is_the_same_day() {
        for text in ["2026-08-05", "2026-8-5", "2026/08/05", "2026.08.05", "20260805", " 5 aug 2026", "August 5, 2026"]
        {
            assert_eq!(parse(text).ok(), NaiveDate::from_ymd_opt(2026, 8, 5), "{text}");
        }
    }

    #[test]
    fn ambiguous_and_impossible_days_are_refused() {
        for text in ["03/04/2026", "03-04-26", "26-08-15", "2026-02-30", "2026-08", ""] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_month_lasts_to_its_last_day() {
        let date: Date = "2028-02".parse().unwrap();
        assert_eq!((date.day.to_string(), date.to_string()), ("2028-02-29".into(), "2028-02".into()));
    }

    #[test]
    fn a_catalogs_date_has_to_be_a_real_day_or_month() {
        assert_eq!("2028-02-29".parse::<Date>().map(|it| it.day).ok(), NaiveDate::from_ymd_opt(2028, 2, 29));
        for text in
            ["2027-02-29", "2026-13", "2026", "2026-08-", "2026-08-15-1", "15-08-2026", "26-8-5", "2026-008", ""]
        {
            assert!(text.parse::<Date>().is_err(), "{text}");
        }
    }
}
