//! The files that an update changes, and the rule by which it may.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use chrono::NaiveDate;
use toml::{Table, Value};
use toml_edit::{DocumentMut, InlineTable};

use super::fact::{Batch, Fact, Feed, Force};
use crate::catalog::{Catalog, NOTHING, Rows, UPDATES, key_fields, key_of, read_layers};
use crate::date::Date;
use crate::error::InputError;
use crate::files;
use crate::finding::Confidence;
use crate::text::join;
use crate::version::{Minor, Version};

const NEW_FILE: &str =
    "# `ranchpath data update` writes this file. Put your own rows in another, beside it.\nformat = 1\n";

/// In each table, those that are there have to ascend.
const DATES: [&str; 11] = [
    "first_release",
    "ga",
    "released",
    "available",
    "available_by",
    "maintenance_end",
    "active_end",
    "mainstream_end",
    "standard_end",
    "eol",
    "extended_end",
];

pub struct Store {
    /// Each with the text that it had.
    files: Vec<(PathBuf, String, DocumentMut)>,
    /// Whether they are the catalog's own, and not one file over the built-in ones.
    is_whole: bool,
    /// The rows and the date of the catalog that its maintainers vouch for.
    base: (Rows, NaiveDate),
    rows: Rows,
    catalog: Catalog,
    pub report: Report,
}

#[derive(Default)]
pub struct Report {
    pub added: Vec<String>,
    pub changed: Vec<String>,
    /// Where a source differs and is not believed.
    pub kept: BTreeSet<String>,
    pub notes: BTreeSet<String>,
}

impl Store {
    /// The user's file of updates in `folder`, which need not exist yet.
    pub fn of_user(folder: &Path) -> Result<Self, InputError> {
        let path = folder.join(UPDATES);
        let text = if path.exists() { files::read(&path)? } else { NEW_FILE.into() };
        let (base, catalog) = (Rows::of(Catalog::FILES)?, Catalog::embedded());
        let mut store = Self::new(vec![(path.display().to_string(), text)], false, base, catalog)?;
        // One that lies on an older catalog would go on yielding to this one.
        let (date, document) = (store.base.1.to_string(), &mut store.files[0].2);
        if document.get("refreshed").and_then(|it| it.as_str()).is_some_and(|own| *own < *date) {
            store
                .report
                .notes
                .insert("The earlier updates lay on an older catalog. Only what this one lacks is kept.".into());
            store.keep_only_gaps();
        }
        let (_, text, document) = &mut store.files[0];
        document["refreshed"] = toml_edit::value(date);
        // A file with nothing in it is not worth writing.
        if text == NEW_FILE {
            *text = document.to_string();
        }
        store.reload().map(|()| store)
    }

    /// The catalog's own files, in a checkout's `data/`.
    pub fn of_maintainer(folder: &Path) -> Result<Self, InputError> {
        let layers = read_layers(&[folder])?;
        let files = || layers.iter().map(|(name, text)| (name.as_str(), text.as_str()));
        let mut store = Self::new(layers.clone(), true, Rows::of(files())?, Catalog::from_files(files())?)?;
        store.reload().map(|()| store)
    }

    fn new(files: Vec<(String, String)>, is_whole: bool, base: Rows, catalog: Catalog) -> Result<Self, InputError> {
        let file = |(name, text): (String, String)| {
            let document =
                text.parse().map_err(|error: toml_edit::TomlError| InputError::new(error.message()).origin(&name))?;
            Ok((name.into(), text, document))
        };
        let files = files.into_iter().map(file).collect::<Result<_, InputError>>()?;
        Ok(Self {
            files,
            is_whole,
            base: (base, catalog.date()),
            rows: Rows::default(),
            catalog,
            report: Report::default(),
        })
    }

    fn keep_only_gaps(&mut self) {
        let (base, document) = (&self.base.0, &mut self.files[0].2);
        for (table, rows) in
            document.iter_mut().filter_map(|(name, item)| Some((name.get().to_owned(), item.as_array_mut()?)))
        {
            let is_fact =
                |field: &str| !key_fields(&table).contains(&field) && !["source", "confidence"].contains(&field);
            for row in rows.iter_mut().filter_map(toml_edit::Value::as_inline_table_mut) {
                if let Some(known) = base.get(&table, &key_in(&table, row)) {
                    row.retain(|field, value| {
                        !is_fact(field) || !known.contains_key(field) && value.as_str() != Some(NOTHING)
                    });
                    if !row.iter().any(|(field, _)| is_fact(field)) {
                        row.clear();
                    }
                }
            }
            rows.retain(|row| row.as_inline_table().is_none_or(|row| !row.is_empty()));
        }
    }

    fn reload(&mut self) -> Result<(), InputError> {
        let layers = self.layers();
        let files = || layers.iter().map(|(name, text)| (name.as_str(), text.as_str()));
        if self.is_whole {
            (self.rows, self.catalog) = (Rows::of(files())?, Catalog::from_files(files())?);
            return Ok(());
        }
        self.rows = self.base.0.clone();
        files().try_for_each(|(name, text)| self.rows.lay(text).map_err(|error| error.origin(name)))?;
        self.catalog = Catalog::over(self.rows.clone(), &layers)?;
        Ok(())
    }

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    pub(super) fn merge(&mut self, batch: Batch) -> Result<(), InputError> {
        let count = |report: &Report| report.added.len() + report.changed.len();
        let (before, feed) = (count(&self.report), batch.feed);
        batch.facts.iter().for_each(|fact| self.merge_fact(fact, &batch));
        self.report.notes.extend(batch.notes);
        if count(&self.report) > before && self.catalog.source(feed.source).is_none() {
            let sources = self.file_with("sources", None).entry("sources").or_insert(toml_edit::table());
            sources[feed.source] = toml_edit::value(InlineTable::from_iter([("title", feed.title), ("url", feed.url)]));
        }
        if let Some(day) = batch.day.filter(|&day| Some(day) > self.last_read(feed.name)) {
            self.write("feeds", vec![("name", feed.name.into()), ("as_of", day.to_string().into())]);
        }
        let is_next = |line: &Minor| {
            !self.catalog.has_listings_for(&(*line).into())
                && self.catalog.has_listings_for(&Minor::new(line.major, line.number.saturating_sub(1)).into())
        };
        if let Some(line) = batch.lists_for.filter(is_next) {
            self.file_with("listings_through", None)["listings_through"] = toml_edit::value(line.to_string());
            self.report.changed.push(format!("The releases that Rancher {line} offers are known."));
        }
        if count(&self.report) > before { self.reload() } else { Ok(()) }
    }

    fn last_read(&self, feed: &str) -> Option<NaiveDate> {
        self.catalog.tables.feeds.iter().find(|it| it.name == feed).map(|it| it.as_of.day)
    }

    fn merge_fact(&mut self, fact: &Fact, batch: &Batch) {
        let (table, confidence) = (fact.table, if fact.is_inferred { Confidence::Inferred } else { batch.confidence });
        let key =
            key_of(table, &fact.fields.iter().map(|(field, value, _)| ((*field).into(), value.clone())).collect());
        let old = self.rows.get(table, &key).cloned();
        let mut row = old.clone().unwrap_or_default();
        let (mut taken, mut changes) = (Vec::new(), Vec::new());
        for (field, value, force) in &fact.fields {
            let now = row.get(*field);
            let is_taken = match (now, force) {
                _ if now.map_or(value.as_str() == Some(NOTHING), |now| agree(now, value)) => false,
                (_, Force::IfNew) => old.is_none(),
                (None, _) | (_, Force::Always) => true,
                (Some(now), Force::IfStronger) => {
                    let yields = self.yields(table, &key, field, confidence, batch);
                    if !yields {
                        self.report.kept.insert(format!(
                            "{table}, {key}: {field} stays {}, and {} has {}",
                            word(now),
                            batch.feed.title,
                            word(value)
                        ));
                    }
                    yields
                }
            };
            if is_taken {
                changes.push(format!(
                    "{field} {}{}",
                    now.map(|now| format!("{} → ", word(now))).unwrap_or_default(),
                    word(value)
                ));
                row.insert((*field).into(), value.clone());
                taken.push((*field, value.clone()));
            }
        }
        if taken.is_empty() {
            return;
        }
        if !DATES.iter().filter_map(|&field| row.get(field)?.as_str()?.parse::<Date>().ok()).is_sorted() {
            self.report.kept.insert(format!(
                "{table}, {key}: it stays, since {} would put its dates out of order",
                batch.feed.title
            ));
            return;
        }
        // In the catalog's own files a row has one confidence, which this would lower for good.
        if self.is_whole && confidence_of(&row).is_some_and(|own| own > confidence) {
            let changes = join(changes, ", ");
            self.report
                .notes
                .insert(format!("To confirm and write by hand, from {}: {table}, {key}: {changes}", batch.feed.title));
            return;
        }
        let mut sources = row.get("source").and_then(Value::as_array).cloned().unwrap_or_default();
        sources.extend(Some(batch.feed.source.into()).filter(|own| !sources.contains(own)));
        let weakest = confidence_of(&row).map_or(confidence, |own| own.min(confidence));
        let own_key = fact.fields.iter().filter(|(field, ..)| old.is_some() && key_fields(table).contains(field));
        let fields = own_key.map(|(field, value, _)| (*field, value.clone())).chain(taken);
        self.write(
            table,
            fields.chain([("source", sources.into()), ("confidence", weakest.to_string().into())]).collect(),
        );
        match old {
            None => self.report.added.push(format!("{table}: {key}")),
            Some(_) => self.report.changed.push(format!("{table}, {key}: {}", join(changes, ", "))),
        }
    }

    /// A value yields to a stronger source, and to one as strong that is no older.
    fn yields(&self, table: &str, key: &str, field: &str, confidence: Confidence, batch: &Batch) -> bool {
        let row = self.rows.get(table, key);
        let (holder, since) = match self.base.0.get(table, key) {
            Some(base) if base.get(field) == row.and_then(|row| row.get(field)) => {
                (Some(base), self.date_of(base, batch.feed))
            }
            _ => (row, self.last_read(batch.feed.name)),
        };
        let held = holder.and_then(confidence_of);
        Some(confidence) > held || Some(confidence) == held && batch.day >= since
    }

    /// A built-in row from this feed alone is as old as the feed's last reading. Any other may be as new as the catalog.
    fn date_of(&self, row: &Table, feed: &Feed) -> Option<NaiveDate> {
        let mut sources = row.get("source").and_then(Value::as_array).into_iter().flatten();
        if !sources.all(|source| source.as_str().is_some_and(|it| it.starts_with(feed.name))) {
            return Some(self.base.1);
        }
        Some(self.base.0.get("feeds", feed.name)?.get("as_of")?.as_str()?.parse::<Date>().ok()?.day)
    }

    /// The file that has a table. Each distribution has its own for its releases.
    fn file_with(&mut self, table: &str, distribution: Option<&str>) -> &mut DocumentMut {
        let fits = |(path, _, document): &(PathBuf, _, DocumentMut)| {
            document.contains_key(table)
                && distribution.is_none_or(|name| path.file_stem().is_some_and(|stem| stem == name))
        };
        let place = self.files.iter().position(fits).unwrap_or_default();
        &mut self.files[place].2
    }

    fn write(&mut self, table: &str, fields: Vec<(&str, Value)>) {
        let new: Table = fields.iter().map(|(field, value)| ((*field).into(), value.clone())).collect();
        let (key, is_whole) = (key_of(table, &new), self.is_whole);
        let distribution = key.parse::<Version>().ok().and_then(|version| version.distribution());
        let item = self
            .file_with(table, distribution.map(|it| it.key()))
            .entry(table)
            .or_insert(toml_edit::value(toml_edit::Array::new()));
        let Some(rows) = item.as_array_mut() else { return };
        let has_key = |row: &toml_edit::Value| row.as_inline_table().is_some_and(|row| key_in(table, row) == key);
        let place = rows.iter().position(has_key).unwrap_or(rows.len());
        if place == rows.len() {
            rows.push_formatted(toml_edit::Value::from(InlineTable::new()).decorated("\n  ", ""));
            rows.set_trailing("\n");
            rows.set_trailing_comma(true);
        }
        let Some(row) = rows.get_mut(place).and_then(toml_edit::Value::as_inline_table_mut) else { return };
        for (field, value) in fields {
            match value.to_string().parse() {
                Ok(_) if is_whole && value.as_str() == Some(NOTHING) => drop(row.remove(field)),
                Ok(value) => drop(row.insert(field, value)),
                Err(_) => {}
            }
        }
        row.fmt();
    }

    /// Dates the catalog, if `day` is later, and checks the whole of it.
    pub(super) fn finish(&mut self, day: Option<NaiveDate>) -> Result<(), InputError> {
        if let Some(day) = day.filter(|&day| day > self.catalog.date()) {
            self.file_with("date", None)["date"] = toml_edit::value(day.to_string());
            self.report.changed.push(format!("The catalog now dates from {day}."));
            self.reload()?;
        }
        let unsound = |error: InputError| InputError::new(format!("the catalog would not be sound: {}", error.cause));
        self.catalog.require_sound().map_err(unsound)
    }

    /// The name and text of each file, as it would be written.
    pub fn layers(&self) -> Vec<(String, String)> {
        self.files.iter().map(|(path, _, document)| (path.display().to_string(), document.to_string())).collect()
    }

    /// Gives back the files that changed.
    pub fn save(&self) -> io::Result<Vec<&Path>> {
        let changed = self.files.iter().filter(|(_, old, document)| document.to_string() != *old);
        changed
            .map(|(path, _, document)| {
                path.parent().map(fs::create_dir_all).transpose()?;
                files::write(path, &document.to_string()).map(|()| path.as_path())
            })
            .collect()
    }
}

fn key_in(table: &str, row: &InlineTable) -> String {
    let field = |&field: &&str| Some((field.into(), row.get(field)?.to_string().trim().parse().ok()?));
    key_of(table, &key_fields(table).iter().filter_map(field).collect())
}

fn confidence_of(row: &Table) -> Option<Confidence> {
    row.get("confidence")?.clone().try_into().ok()
}

fn word(value: &Value) -> String {
    match value.as_str() {
        Some(NOTHING) => "(none)".into(),
        text => text.map_or_else(|| value.to_string(), Into::into),
    }
}

fn agree(one: &Value, other: &Value) -> bool {
    let date = |value: &Value| value.as_str()?.parse::<Date>().ok();
    one == other || date(one).zip(date(other)).is_some_and(|(one, other)| one.agrees_with(other))
}
