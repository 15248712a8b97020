//! Every version, range, date and gate, each with its source. The files in `data/` describe their own fields.

mod addons;
mod apis;
mod charts;
mod checks;
mod clouds;
mod commands;
mod freshness;
mod gate_places;
mod gates;
mod harvester;
mod holes;
mod lifetime;
mod overlay;
mod rancher;
mod ranges;
mod releases;
mod risks;
mod rows;
mod rules;
mod runs;
mod sources;
mod systems;
mod tables;
mod validate;
mod windows;
mod workloads;

use std::sync::OnceLock;
use std::thread;

use chrono::NaiveDate;
use serde::Deserialize;

pub use self::addons::*;
pub use self::apis::*;
pub use self::charts::*;
pub use self::checks::*;
pub use self::clouds::*;
pub use self::commands::*;
pub use self::freshness::*;
use self::gate_places::GatePlaces;
pub use self::gates::*;
pub use self::harvester::*;
pub use self::holes::*;
pub use self::lifetime::*;
use self::overlay::Overlay;
pub use self::overlay::{UPDATES, read_layers};
pub use self::rancher::*;
pub use self::ranges::*;
pub use self::releases::*;
pub use self::risks::*;
pub use self::rows::*;
pub use self::rules::*;
use self::runs::{Runs, run};
pub use self::sources::*;
pub use self::systems::*;
use self::tables::Tables;
pub use self::windows::*;
pub use self::workloads::*;
use crate::date::Date;
use crate::io::InputError;
use crate::version::{Distribution, Minor};

const FORMAT: u32 = 1;

/// The files of `data/`, as JSON.
const EMBEDDED: &[&str] = include!(concat!(env!("OUT_DIR"), "/catalog.rs"));
const FILES_PER_THREAD: usize = 8;
const IS_VALID: &str = "a test validates the embedded catalog, and names the row";

/// The support matrices, release lists and rules that plans are made from.
#[derive(Debug)]
pub struct Catalog {
    date: NaiveDate,
    pub(crate) tables: Tables,
    overlay: Option<Overlay>,
    /// What was wrong with its rows before they were typed.
    row_problems: Vec<String>,
    /// The search asks for these three in its innermost loop.
    releases_by_minor: Runs<(Option<Distribution>, Minor)>,
    range_places: RangePlaces,
    gate_places: GatePlaces,
    /// With those that are inferred. Most estates have no charts, so they are worked out on first use.
    chart_lines: OnceLock<Vec<ChartLine>>,
}

impl Catalog {
    /// Loads the catalog that is built into the program.
    pub fn embedded() -> Self {
        let read = |files: &[&str]| {
            files.iter().map(|json| Tables::from_json(json).expect(IS_VALID)).fold(Tables::default(), Tables::join)
        };
        // Not rayon: a caller that keeps the catalog in a `LazyLock` could block all of its workers.
        let tables = thread::scope(|scope| {
            let parts = Vec::from_iter(EMBEDDED.chunks(FILES_PER_THREAD).map(|files| scope.spawn(move || read(files))));
            parts.into_iter().map(|part| part.join().expect(IS_VALID)).fold(Tables::default(), Tables::join)
        });
        Self::of(tables).expect(IS_VALID)
    }

    /// Loads a catalog from the name and text of each of its files.
    #[doc(hidden)]
    pub fn from_files<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self, InputError> {
        Self::of_rows(&Rows::of(files)?)
    }

    fn of_rows(rows: &Rows) -> Result<Self, InputError> {
        let catalog = Self::of(rows.tables()?)?;
        Ok(Self { row_problems: rows.problems(&catalog), ..catalog })
    }

    fn of(mut tables: Tables) -> Result<Self, InputError> {
        tables.sort();
        let date = tables.date.ok_or_else(|| InputError::new("the catalog has no `date`"))?.day;
        let (releases_by_minor, range_places) =
            (Runs::of(&tables.releases, Release::key), range_places(&tables.ranges));
        let gate_places = GatePlaces::of(tables.gates.iter().chain(&tables.risks));
        Ok(Self {
            date,
            tables,
            overlay: None,
            row_problems: Vec::new(),
            releases_by_minor,
            range_places,
            gate_places,
            chart_lines: OnceLock::new(),
        })
    }

    /// The day on which it was last changed. The releases in it are known up to an earlier one.
    pub fn date(&self) -> NaiveDate {
        self.date
    }
}

/// A value, or the word `none` where the source says that there is no such thing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OrNone<T>(pub Option<T>);

impl<'de, T: std::str::FromStr<Err: std::fmt::Display>> Deserialize<'de> for OrNone<T> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        (text != "none").then(|| text.parse()).transpose().map(Self).map_err(serde::de::Error::custom)
    }
}
