//! Reads the estate file. No message repeats a line of it, since the wrong file may hold credentials.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use toml_edit::{Document, Item, TableLike, Value};

use super::fields::{is_spelling_of, values};
use super::{
    Addon, Cluster, ClusterSet, Estate, FORMAT, Field, FieldError, Finished, Key, MAX_NODES, Node, RawFields, RawValue,
    Shape, Silence, Successor, Table, addon_name,
};
use crate::catalog::Catalog;
use crate::io::InputError;
use crate::text::quoted;
use crate::version::Distribution;

type Span = Option<Range<usize>>;

pub fn parse(text: &str, catalog: &Catalog) -> Result<Estate, InputError> {
    let reader = Reader { text, catalog };
    let document = Document::parse(text).map_err(|error| {
        let cause = InputError::new(format!("not valid TOML: {}", InputError::in_toml(error.message())));
        let before = error.span().and_then(|span| text.get(..span.start));
        let line = before.and_then(|before| text.lines().nth(before.matches('\n').count()));
        reader.at(error.span(), cause.help(syntax_help(text, line.unwrap_or_default())))
    })?;
    reader.estate(document.as_table())
}

/// Curly quotes and non-breaking spaces pasted from a document are hard to see, so the help names them.
fn syntax_help(text: &str, line: &str) -> String {
    match line.chars().find(|&it| "“”‘’".contains(it) || it.is_whitespace() && !it.is_ascii()) {
        Some(pasted) => format!("type a plain space or quote in place of the character U+{:04X}", u32::from(pasted)),
        None if line.trim_start().starts_with("```") => "remove the Markdown fence".into(),
        None if !line.contains('=') && !text.lines().any(|it| it.trim_start().starts_with('[')) => {
            "this looks like no estate; `ranchpath import` makes one from a spreadsheet or a tool's output".into()
        }
        None => r#"write each key once, with its value in quotes: version = "1.30.4""#.into(),
    }
}

/// How `table` spells the key `name`: keys may be in any letter case.
pub(super) fn spelling(table: &dyn TableLike, name: &str) -> String {
    table.iter().map(|(word, _)| word).find(|word| is_spelling_of(word, name)).unwrap_or(name).into()
}

pub(super) fn find<'a>(table: &'a dyn TableLike, name: &str) -> Option<&'a Item> {
    table.iter().find(|(word, _)| is_spelling_of(word, name)).map(|(_, item)| item)
}

struct Reader<'a> {
    text: &'a str,
    catalog: &'a Catalog,
}

fn names(fields: &[Field]) -> Vec<&'static str> {
    fields.iter().map(|field| field.key.name()).collect()
}

impl Reader<'_> {
    fn at(&self, span: Span, error: InputError) -> InputError {
        error.at(self.text, span.map(|span| span.start))
    }

    /// Reads a table's own fields with `read`, and points an error at its field.
    fn read<T: Table>(
        &self,
        table: &dyn TableLike,
        start: Span,
        read: impl FnOnce(&RawFields) -> Result<T, FieldError>,
    ) -> Result<T, InputError> {
        read(&self.raw_fields(table, T::fields())?)
            .map_err(|FieldError { key, error }| self.at(find(table, key.name()).and_then(Item::span).or(start), error))
    }

    fn estate(&self, root: &dyn TableLike) -> Result<Estate, InputError> {
        // The format comes first: a newer one may have keys that would otherwise be called unknown.
        if let Some(format) = find(root, "format") {
            self.format(format)?;
        }
        self.known_keys(root, &[&["format"], &names(Estate::fields())[..]].concat())?;
        let (rancher, new_rancher) = (self.section(root, "rancher")?, self.section(root, "new_rancher")?);
        let mut estate = Estate { rancher, new_rancher, ..Estate::default() };
        if let Some(item) = find(root, "new_rancher").filter(|_| estate.rancher.is_none()) {
            let error = InputError::new("there is a new Rancher and no old one");
            return Err(self.at(item.span(), error.help("once the old one is retired, call the new one [rancher]")));
        }
        let is_unknown = [&estate.rancher, &estate.new_rancher].into_iter().flatten().any(|it| it.version.is_none());
        if let Some(item) = find(root, "new_rancher").filter(|_| is_unknown) {
            let error = InputError::new("while there are two Ranchers, the version of each has to be known");
            return Err(self.at(item.span(), error.help("write it in place of `unknown`")));
        }
        if let Some(item) = find(root, "cluster") {
            let mut cluster_set = ClusterSet::new(&estate);
            for (table, start) in self.tables(item, "[[cluster]]")? {
                estate.clusters.push(self.cluster(table, start, &mut cluster_set)?);
            }
        }
        estate.intent = self.section(root, "plan")?.unwrap_or_default();
        estate.pace = self.section(root, "schedule")?.unwrap_or_default();
        if let Some(item) = find(root, "silence") {
            for (table, start) in self.tables(item, "[[silence]]")? {
                estate.silences.push(self.read(table, start, |raw| Silence::of(raw, self.catalog))?);
            }
        }
        if let Some(item) = find(root, "finished") {
            for (table, start) in self.tables(item, "[[finished]]")? {
                estate.finished.push(self.read(table, start, Finished::read)?);
            }
        }
        Ok(estate)
    }

    fn section<T: Table>(&self, root: &dyn TableLike, name: &str) -> Result<Option<T>, InputError> {
        let Some(item) = find(root, name) else { return Ok(None) };
        self.read(self.table(item, &format!("[{name}]"))?, item.span(), T::read).map(Some)
    }

    fn format(&self, item: &Item) -> Result<(), InputError> {
        let error = match item.as_integer().or_else(|| item.as_str()?.parse().ok()) {
            Some(FORMAT) => return Ok(()),
            Some(newer) if newer > FORMAT => InputError::newer_format(newer),
            _ => InputError::new("there is no such format").help(format!("write format = {FORMAT}")),
        };
        Err(self.at(item.span(), error))
    }

    fn cluster(&self, table: &dyn TableLike, start: Span, others: &mut ClusterSet) -> Result<Cluster, InputError> {
        let mut cluster = self.read(table, start, |raw| others.enter(raw, self.catalog))?;
        if let Some(item) = find(table, Key::SUCCESSOR.name()) {
            if cluster.distribution != Some(Distribution::Rke1) {
                let error = InputError::new("only an RKE1 cluster has a successor");
                return Err(self.at(item.span(), error.help("remove it once the old cluster is retired")));
            }
            cluster.successor = Some(self.read(self.table(item, "[cluster.successor]")?, item.span(), |raw| {
                let successor = Successor::read(raw)?;
                let fits = values::require_release(&successor.version, Distribution::Rke2, self.catalog);
                fits.map(|()| successor).map_err(|error| Key::VERSION.error(error))
            })?);
        }
        if let Some(addons) = find(table, Key::ADDONS.name()).and_then(Item::as_table_like) {
            cluster.addons = self.addons(addons)?;
        }
        if let Some(item) = find(table, Key::NODE.name()) {
            cluster.nodes = self.nodes(item, &cluster)?;
        }
        Ok(cluster)
    }

    /// Each add-on is a version, or a table with a version.
    fn addons(&self, table: &dyn TableLike) -> Result<BTreeMap<String, Addon>, InputError> {
        let mut addons = BTreeMap::new();
        for (word, item) in table.iter() {
            let here = |error| self.at(item.span(), error);
            let addon = match item.as_table_like() {
                Some(fields) => self.read(fields, item.span(), Addon::of)?,
                None => Addon::at(&self.one_value(word, item)?).map_err(here)?,
            };
            if addons.insert(addon_name(word).map_err(here)?, addon).is_some() {
                return Err(here(InputError::new(format!("{} is given twice", quoted(word))).help("give it once")));
            }
        }
        Ok(addons)
    }

    fn nodes(&self, item: &Item, cluster: &Cluster) -> Result<Vec<Node>, InputError> {
        let mut names = HashSet::new();
        let mut read = |raw: &RawFields| {
            let node = raw.node(cluster.distribution)?;
            let error = match names.insert(node.name.to_lowercase()) {
                _ if names.len() > MAX_NODES => InputError::new(format!("more nodes than the limit of {MAX_NODES}")),
                false => InputError::new(format!("two nodes are named {}", quoted(&node.name))).help("rename one"),
                true => return Ok(node),
            };
            Err(Key::NAME.error(error))
        };
        let tables = self.tables(item, "[[cluster.node]]")?;
        tables.into_iter().map(|(table, start)| self.read(table, start, &mut read)).collect()
    }

    fn table<'t>(&self, item: &'t Item, header: &str) -> Result<&'t dyn TableLike, InputError> {
        item.as_table_like().ok_or_else(|| self.not_a_table(item.span(), header))
    }

    fn tables<'t>(&self, item: &'t Item, header: &str) -> Result<Vec<(&'t dyn TableLike, Span)>, InputError> {
        let refuse = |span| self.not_a_table(span, header);
        match item {
            Item::ArrayOfTables(tables) => Ok(tables.iter().map(|table| (table as _, table.span())).collect()),
            Item::Value(Value::Array(values)) => (values.iter())
                .map(|value| Ok((value.as_inline_table().ok_or_else(|| refuse(value.span()))? as _, value.span())))
                .collect(),
            _ => Ok(vec![(self.table(item, header)?, item.span())]),
        }
    }

    fn not_a_table(&self, span: Span, header: &str) -> InputError {
        let help = format!("write {header} on a line of its own, with its keys below it");
        self.at(span, InputError::new(format!("a {header} table is needed here")).help(help))
    }

    /// Refuses a key that is not one of `names`, or that repeats another in a different spelling.
    fn known_keys(&self, table: &dyn TableLike, names: &[&str]) -> Result<(), InputError> {
        let mut seen = HashSet::new();
        for (word, _) in table.iter() {
            let error = match names.iter().find(|name| is_spelling_of(word, name)) {
                Some(name) if seen.insert(name) => continue,
                Some(name) => InputError::new(format!("`{name}` is there in two spellings")).help("spell it one way"),
                None => InputError::unknown("key", word, names),
            };
            return Err(self.at(table.key(word).and_then(toml_edit::Key::span), error));
        }
        Ok(())
    }

    fn raw_fields(&self, table: &dyn TableLike, fields: &[Field]) -> Result<RawFields, InputError> {
        self.known_keys(table, &names(fields))?;
        let mut raw = RawFields::default();
        for (word, item) in table.iter() {
            let Some(&Field { key, shape, .. }) = fields.iter().find(|field| field.key.is(word)) else { continue };
            let value = match (shape, item.as_array(), item.as_table_like()) {
                (Shape::Table(_) | Shape::Tables(_), ..) | (Shape::Pairs(Shape::Versioned(_)), _, Some(_)) => continue,
                (Shape::Pairs(_), _, Some(pairs)) => {
                    let pairs = pairs.iter().map(|(name, item)| Ok((name, self.one_value(name, item)?)));
                    RawValue::pairs(pairs.collect::<Result<Vec<_>, InputError>>()?)
                }
                (Shape::List(_) | Shape::Pairs(_), Some(items), _) => RawValue::list_or_none(
                    items.iter().map(|item| self.scalar(key.name(), item)).collect::<Result<Vec<_>, _>>()?,
                ),
                _ => RawValue::text(self.one_value(key.name(), item)?),
            };
            raw.put(key, value);
        }
        Ok(raw)
    }

    fn one_value(&self, key: &str, item: &Item) -> Result<String, InputError> {
        self.scalar(key, item.as_value().ok_or_else(|| self.not_a_scalar(key, item.span()))?)
    }

    fn scalar(&self, key: &str, value: &Value) -> Result<String, InputError> {
        let written = || value.span().and_then(|span| self.text.get(span)).unwrap_or_default();
        match value {
            Value::String(text) => Ok(text.value().clone()),
            Value::Integer(_) | Value::Boolean(_) | Value::Datetime(_) => Ok(written().into()),
            Value::Float(number) => {
                let cause =
                    format!("without quotes, TOML reads {} as the number {}", quoted(written()), number.value());
                let help = format!("write {}", quoted(&format!("{key} = \"{}\"", written())));
                Err(self.at(value.span(), InputError::new(cause).help(help)))
            }
            _ => Err(self.not_a_scalar(key, value.span())),
        }
    }

    fn not_a_scalar(&self, key: &str, span: Span) -> InputError {
        self.at(span, InputError::new(format!("{} takes one value", quoted(key))).help("write it in quotes"))
    }
}
