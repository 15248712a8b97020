//! Events of whole days, for a calendar.

use chrono::{Days, NaiveDate};
use ics::parameters::Value;
use ics::properties::{Description, DtEnd, DtStart, Summary, Transp};
use ics::{Event, ICalendar, escape_text};
use itertools::Itertools;

use crate::text::printable;

pub struct Calendar {
    all: ICalendar<'static>,
    as_of: NaiveDate,
}

impl Calendar {
    pub fn new(command: &str, as_of: NaiveDate) -> Self {
        Self { all: ICalendar::new("2.0", format!("-//ranchpath//{command}//EN")), as_of }
    }

    /// A calendar that reads the same `id` again moves the event, and adds none.
    pub fn add(&mut self, id: &str, day: NaiveDate, title: &str, lines: impl IntoIterator<Item = String>) {
        let written = |day: NaiveDate| day.format("%Y%m%d").to_string();
        let mut event = Event::new(format!("{id}@ranchpath"), format!("{}T000000Z", written(self.as_of)));
        let (mut start, mut end) = (DtStart::new(written(day)), DtEnd::new(written(day + Days::new(1))));
        start.add(Value::DATE);
        end.add(Value::DATE);
        event.push(start);
        event.push(end);
        event.push(Summary::new(escape_text(printable(title).into_owned())));
        event.push(Description::new(escape_text(lines.into_iter().map(|it| printable(&it).into_owned()).join("\n"))));
        event.push(Transp::transparent());
        self.all.add_event(event);
    }

    pub fn finish(self) -> String {
        self.all.to_string()
    }
}
