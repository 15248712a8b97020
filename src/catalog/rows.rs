//! The catalog's rows before they are typed, which is where one file is laid over another.

use std::collections::{BTreeMap, HashMap, HashSet};

use toml::{Table, Value};

use super::tables::TableSpec;
use super::{Catalog, EMBEDDED, FORMAT, IS_VALID, Tables};
use crate::io::InputError;
use crate::sorting::SortSlice;
use crate::text::{is_disruptive, join, quoted};
use crate::version::{Span, Version};

/// The value that takes a field away.
pub const NOTHING: &str = "";

#[derive(Default, Clone)]
pub struct Rows {
    /// All that is not a table of rows.
    head: Table,
    tables: BTreeMap<String, Vec<Table>>,
    places: HashMap<(String, String), usize>,
    /// The tables and keys that the files beneath every layer have twice.
    repeated: Vec<String>,
    layers: i64,
    /// The date beneath every layer.
    date: Option<Value>,
}

pub fn key_fields(table: &str) -> &'static [&'static str] {
    TableSpec::of(table).map_or(&[], |spec| spec.key)
}

/// A row's key, in one spelling: `eks 1.34`.
pub fn key_of(table: &str, row: &Table) -> String {
    fn word(value: &Value) -> String {
        match value {
            Value::String(text) => text.parse::<Version>().map_or(text.to_lowercase(), |it| it.to_string()),
            Value::Array(values) => join(values.iter().map(word), ","),
            Value::Boolean(false) => String::new(),
            other => other.to_string(),
        }
    }
    join(key_fields(table).iter().filter_map(|&field| row.get(field)).map(word).filter(|it| !it.is_empty()), " ")
}

fn parse(text: &str) -> Result<Table, InputError> {
    let mut file: Table =
        toml::from_str(text).map_err(|it| InputError::in_toml(it.message()).at(text, it.span().map(|it| it.start)))?;
    match file.remove("format").and_then(|it| it.as_integer()) {
        Some(format) if format == i64::from(FORMAT) => Ok(file),
        Some(newer) if newer > i64::from(FORMAT) => Err(InputError::newer_format(newer)),
        _ => Err(InputError::new(format!("it must start with `format = {FORMAT}`"))),
    }
}

/// The value with its dates in quotes, unless a text in it could act on a terminal.
fn plain(value: Value) -> Result<Value, InputError> {
    match value {
        Value::Datetime(date) => Ok(date.to_string().into()),
        Value::Float(number) => {
            Err(InputError::new(format!("TOML reads a version without quotes as a number, here {number}"))
                .help("put it in quotes"))
        }
        Value::String(text) if text.contains(is_disruptive) => {
            Err(InputError::new(format!("{} holds a control character", quoted(&text))))
        }
        Value::Array(values) => values.into_iter().map(plain).collect::<Result<_, _>>().map(Value::Array),
        Value::Table(table) => {
            table.into_iter().map(|(key, it)| Ok((key, plain(it)?))).collect::<Result<_, _>>().map(Value::Table)
        }
        other => Ok(other),
    }
}

fn typed(fields: impl IntoIterator<Item = (String, Value)>) -> Result<Tables, InputError> {
    Tables::from_json(&serde_json::to_string(&Table::from_iter(fields)).unwrap_or_default())
}

impl Rows {
    /// The rows of files that have no key in common.
    pub fn of<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self, InputError> {
        let files = files.into_iter().map(|(name, text)| parse(text).map_err(|error| error.origin(name)));
        Ok(Self::gather(files.collect::<Result<Vec<_>, _>>()?))
    }

    pub fn embedded() -> Self {
        Self::gather(EMBEDDED.iter().map(|json| serde_json::from_str(json).expect(IS_VALID)))
    }

    fn gather(files: impl IntoIterator<Item = Table>) -> Self {
        let mut rows = Self::default();
        for (table, value) in files.into_iter().flatten() {
            match value {
                Value::Array(values) => {
                    for row in values.into_iter().filter_map(into_table) {
                        let replaced = rows.put(&table, row);
                        rows.repeated.extend(replaced.map(|old| format!("{table}, {}", key_of(&table, &old))));
                    }
                }
                Value::Table(more) => match rows.head.get_mut(&table) {
                    Some(Value::Table(sources)) => sources.extend(more),
                    _ => drop(rows.head.insert(table, more.into())),
                },
                other => drop(rows.head.insert(table, other)),
            }
        }
        Self { date: rows.head.get("date").cloned(), ..rows }
    }

    pub fn get(&self, table: &str, key: &str) -> Option<&Table> {
        self.tables.get(table)?.get(*self.places.get(&(table.into(), key.into()))?)
    }

    /// Returns the row that it replaces.
    fn put(&mut self, table: &str, row: Table) -> Option<Table> {
        let rows = self.tables.entry(table.into()).or_default();
        let place = *self.places.entry((table.into(), key_of(table, &row))).or_insert(rows.len());
        rows.push(row);
        (place < rows.len() - 1).then(|| rows.swap_remove(place))
    }

    /// Lays a file over the rows, field by field. One that `data update` wrote on an older catalog only fills gaps.
    pub fn lay(&mut self, text: &str) -> Result<(), InputError> {
        let mut file = parse(text)?;
        let refreshed = file.remove("refreshed").map(plain).transpose()?;
        let yields = refreshed.as_ref().is_some_and(|day| day.as_str() < self.date.as_ref().and_then(Value::as_str));
        self.layers += 1;
        let layer = if refreshed.is_some() { -self.layers } else { self.layers };
        for (name, value) in file {
            match (plain(value).map_err(|error| within(&name, error))?, TableSpec::of(&name)) {
                (Value::Array(rows), Some(spec)) => {
                    let mut keys = Vec::new();
                    for row in rows {
                        let row = into_table(row)
                            .ok_or_else(|| InputError::new(format!("`{name}` holds something other than rows")))?;
                        keys.push(key_of(&name, &row));
                        let key = &keys[keys.len() - 1];
                        self.lay_row((&name, spec), key, row, layer, yields)
                            .map_err(|error| within(&format!("{name}, {key}"), error))?;
                    }
                    keys.order();
                    if let Some([key, _]) = keys.windows(2).find(|pair| pair[0] == pair[1]) {
                        return Err(InputError::new(format!("{name}, {key}: it is there twice")));
                    }
                }
                (other, _) => self.lay_head(name, other)?,
            }
        }
        Ok(())
    }

    fn lay_head(&mut self, name: String, value: Value) -> Result<(), InputError> {
        let (new, old) = (typed([(name.clone(), value.clone())])?, typed(self.head.clone())?);
        match (value, self.head.get_mut(&name)) {
            (Value::Table(sources), Some(Value::Table(known))) => known.extend(sources),
            (value, _) if new.date > old.date || new.listings_through > old.listings_through => {
                drop(self.head.insert(name, value))
            }
            _ => {}
        }
        Ok(())
    }

    fn lay_row(
        &mut self,
        (table, spec): (&str, TableSpec),
        key: &str,
        row: Table,
        layer: i64,
        yields: bool,
    ) -> Result<(), InputError> {
        let has_basis = row.contains_key("source") && row.contains_key("confidence");
        if !has_basis && spec.needs_source {
            return Err(InputError::new("a row needs a `source` and a `confidence` of its own"));
        }
        let agrees =
            |other: &&Table| spec.key.iter().all(|&it| row.get(it).is_none_or(|own| other.get(it) == Some(own)));
        let by_part = || self.tables.get(table).filter(|_| spec.has_optional_key)?.iter().find(agrees);
        let beneath = self.get(table, key).or_else(by_part).or_else(|| self.range_beneath(table, &row));
        let mut merged = beneath.cloned().unwrap_or_default();
        // An update lifts such a mark by itself, and its layer is below 0.
        if let Some((day, mark, word)) = spec.confirmation.filter(|_| layer > 0)
            && row.get(day).is_some_and(|it| it.as_str() != Some(NOTHING))
            && merged.get(mark).is_some_and(|it| it.as_str() == word)
        {
            merged.remove(mark);
        }
        for (field, value) in row {
            if yields && merged.contains_key(&field) {
                continue;
            }
            if value.as_str() == Some(NOTHING) {
                merged.remove(&field)
            } else {
                merged.insert(field, value)
            };
        }
        if spec.is_layered {
            merged.insert("layer".into(), layer.into());
        }
        typed([(table.into(), vec![merged.clone()].into())])?;
        self.put(table, merged);
        Ok(())
    }

    /// The range at which a row starts that gives no minors of its own. A later catalog may have split the one it names.
    fn range_beneath(&self, table: &str, row: &Table) -> Option<&Table> {
        let is_whole =
            row.contains_key("kubernetes") || row.get("status").and_then(Value::as_str) == Some("unsupported");
        let span = |row: &Table| row.get("rancher")?.as_str()?.parse::<Span>().ok();
        let kinds = |row: &'_ Table| row.get("distributions").and_then(Value::as_array).cloned().unwrap_or_default();
        let (own, kind) = (span(row).filter(|_| table == "ranges" && !is_whole)?, kinds(row).into_iter().next());
        self.tables.get(table)?.iter().find(|other| {
            other.get("role") == row.get("role")
                && kind.as_ref().is_none_or(|kind| kinds(other).contains(kind))
                && span(other).and_then(|it| it.intersection(&own)).is_some()
        })
    }

    /// Each row with its table and its name in messages.
    fn named(&self) -> impl Iterator<Item = (&String, &Table, impl Fn() -> String)> {
        let rows = self.tables.iter().flat_map(|(table, rows)| rows.iter().map(move |row| (table, row)));
        rows.map(|(table, row)| (table, row, || format!("{}, {}", *table, key_of(table, row))))
    }

    pub(super) fn tables(&self) -> Result<Tables, InputError> {
        let tables = self.tables.iter().map(|(name, rows)| (name.clone(), rows.clone().into()));
        typed(self.head.clone().into_iter().chain(tables)).map_err(|error| {
            let of_row = |(table, row, name): (&String, &Table, _)| {
                Some((name, typed([(table.clone(), vec![row.clone()].into())]).err()?))
            };
            self.named().find_map(of_row).map_or(error, |(name, error)| within(&name(), error))
        })
    }

    /// What a row of any table can get wrong: its key, or its sources.
    pub(super) fn problems(&self, catalog: &Catalog) -> Vec<String> {
        let mut problems: Vec<String> = self.repeated.iter().map(|name| format!("{name}: it is there twice")).collect();
        let mut cited = HashSet::new();
        for (row, name) in self.named().filter_map(|(_, row, name)| Some((row.get("source")?.as_array()?, name))) {
            problems.extend(row.is_empty().then(|| format!("{}: it has no source", name())));
            for key in row.iter().filter_map(Value::as_str).filter(|&key| cited.insert(key)) {
                if !catalog.source(key).is_some_and(|source| source.has_address()) {
                    problems.push(format!("{}: the source `{key}` is not defined", name()));
                }
            }
        }
        let uncited = catalog.tables.sources.keys().filter(|key| self.layers == 0 && !cited.contains(key.as_str()));
        problems.extend(uncited.map(|key| format!("{key}: no row cites this source")));
        problems
    }
}

fn into_table(value: Value) -> Option<Table> {
    if let Value::Table(table) = value { Some(table) } else { None }
}

fn within(place: &str, error: InputError) -> InputError {
    InputError { cause: format!("{place}: {}", error.cause), ..error }
}
