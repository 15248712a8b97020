//! The days on which each team still has room.

use chrono::NaiveDate;
use foldhash::HashMap;

use crate::estate::Pace;
use crate::io::InputError;

/// A longer wait for a free day can only be a mistake in the settings.
const MAX_WAIT_YEARS: usize = 2;

type Team<'p> = Option<&'p str>;

/// A team works through its window one piece of work at a time.
pub struct Calendar<'p> {
    pace: &'p Pace,
    length: u32,
    booked: HashMap<(Team<'p>, NaiveDate), u32>,
    /// For a length of work and a day without room for it, a later day to try.
    full: HashMap<(Team<'p>, u32, NaiveDate), NaiveDate>,
}

impl<'p> Calendar<'p> {
    pub fn new(pace: &'p Pace, window_hours: u16) -> Self {
        Self { pace, length: 60 * u32::from(window_hours), booked: HashMap::default(), full: HashMap::default() }
    }

    /// Work that is longer than a window gets one to itself.
    pub fn book(&mut self, team: Team<'p>, earliest: NaiveDate, minutes: u32) -> Result<NaiveDate, InputError> {
        let (mut day, mut passed) = (self.free_day(earliest, 0)?, Vec::new());
        while self.booked.get(&(team, day)).is_some_and(|booked| booked + minutes > self.length) {
            passed.push(day);
            day = self.full.get(&(team, minutes, day)).map_or_else(|| self.free_day(day, 1), |&later| Ok(later))?;
        }
        self.full.extend(passed.into_iter().map(|full| ((team, minutes, full), day)));
        *self.booked.entry((team, day)).or_default() += minutes;
        Ok(day)
    }

    fn free_day(&self, from: NaiveDate, skipped: usize) -> Result<NaiveDate, InputError> {
        from.iter_days().skip(skipped).take(366 * MAX_WAIT_YEARS).find(|&day| self.pace.is_free(day)).ok_or_else(|| {
            InputError::new(format!("the schedule leaves no day free in the {MAX_WAIT_YEARS} years from {from}"))
                .help("shorten a freeze, or allow more days of the week")
        })
    }
}
