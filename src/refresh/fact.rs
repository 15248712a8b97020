//! What a source says, in the catalog's terms.

use chrono::NaiveDate;
use toml::Value;

use crate::catalog::NOTHING;
use crate::finding::Confidence;
use crate::version::Minor;

/// What one document says.
pub struct Batch {
    pub feed: &'static Feed,
    /// The product or the branch that it is about.
    pub subject: String,
    pub confidence: Confidence,
    /// The day that it is of, if it says.
    pub day: Option<NaiveDate>,
    pub facts: Vec<Fact>,
    /// The Rancher line whose offered releases it lists in full.
    pub lists_for: Option<Minor>,
    /// What it holds that cannot be used.
    pub notes: Vec<String>,
}

/// A source: its name in the catalog's `feeds`, and its entry in `sources`.
pub struct Feed {
    pub name: &'static str,
    pub source: &'static str,
    pub title: &'static str,
    pub url: &'static str,
}

impl Batch {
    pub fn new(feed: &'static Feed, subject: &str, confidence: Confidence, day: Option<NaiveDate>) -> Self {
        Self { feed, subject: subject.into(), confidence, day, facts: Vec::new(), lists_for: None, notes: Vec::new() }
    }
}

/// When a value is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Force {
    /// Only into a row that is new.
    IfNew,
    /// Into a gap, or over what a weaker or older source said.
    IfStronger,
    /// Always, since it adds to what is known and contradicts none of it.
    Always,
}

/// Some fields of one row, its key among them.
pub struct Fact {
    pub table: &'static str,
    pub fields: Vec<(&'static str, Value, Force)>,
    /// For what is worked out from the source, and not stated by it.
    pub is_inferred: bool,
}

impl Fact {
    pub fn about<const N: usize>(table: &'static str, key: [(&'static str, String); N]) -> Self {
        Self { table, fields: key.map(|(field, text)| (field, text.into(), Force::IfNew)).into(), is_inferred: false }
    }

    pub fn with(mut self, force: Force, field: &'static str, value: Option<impl Into<Value>>) -> Self {
        self.fields.extend(value.map(|value| (field, value.into(), force)));
        self
    }

    pub fn says(self, field: &'static str, value: Option<impl ToString>) -> Self {
        self.with(Force::IfStronger, field, value.map(|it| it.to_string()))
    }

    pub fn if_new(self, field: &'static str, value: Option<impl ToString>) -> Self {
        self.with(Force::IfNew, field, value.map(|it| it.to_string()))
    }

    /// Takes away a mark which says that something was not seen to have happened.
    pub fn lifts(self, field: &'static str, has_happened: bool) -> Self {
        self.with(Force::Always, field, has_happened.then_some(NOTHING))
    }
}
