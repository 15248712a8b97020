//! Changes the text of an estate file, and leaves its comments, order and spelling as they are.

mod comments;
mod diff;

use std::ops::Range;

use std::collections::BTreeMap;

use toml_edit::{Array, Document, DocumentMut, Item, TableLike, Value};

pub use self::comments::{Comment, Owner};
use super::fields::{Typed, values};
use super::file::{find, spelling};
use super::{Cluster, Estate, FORMAT, Goal, Intent, Key, Pace, Rancher, RawFields, RawValue, Route, Table};
use crate::io::InputError;

const MAX_ANSWERS_ON_A_LINE: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Edit {
    Rancher(Option<Rancher>),
    Goal(Goal),
    Route(Route),
    Schedule(Pace),
    Add(Cluster),
    Replace(usize, Cluster),
    Remove(usize),
    /// The estate after some steps are done, and a description of those steps.
    Progress(Box<Estate>, String),
    /// The estate with other answers on risks.
    Answers(Box<Estate>),
    /// The estate after an import, and the comments on its uncertain fields.
    Import(Box<Estate>, Vec<Comment>),
}

impl Edit {
    /// Applies the edit to the estate file `text`, whose parsed form is `estate`.
    pub fn apply(&self, text: &str, estate: &Estate) -> Result<String, InputError> {
        let parse = |text: &str| text.parse::<DocumentMut>().map_err(|error| InputError::new(error.message()));
        let (mut stamped, mut document) = (text.to_owned(), parse(text)?);
        if find(document.as_table(), "format").is_none() {
            stamped = with_format(text);
            document = parse(&stamped)?;
        }
        self.change(&mut document, estate).ok_or_else(|| InputError::new("the file no longer matches the estate"))?;
        let edited = document.to_string();
        // Removing a table with toml_edit drops every comment above it. Cutting its lines keeps unrelated comments.
        let values = |text: &str| text.parse::<toml::Table>().ok();
        let cut = self.removed(&stamped).map(|bytes| without_lines(&stamped, bytes));
        let edited = cut.filter(|cut| values(cut) == values(&edited)).unwrap_or(edited);
        Ok(if text.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
    }

    /// `the deletion of shop`.
    pub fn describe(&self, estate: &Estate) -> String {
        match self {
            Self::Rancher(_) => "the change to Rancher".into(),
            Self::Goal(_) => "the change of goal".into(),
            Self::Progress(_, steps) => format!("the marking of {steps}"),
            Self::Answers(_) => "the recording of the answers".into(),
            Self::Import(..) => "the import".into(),
            Self::Route(_) => "the change of route".into(),
            Self::Schedule(_) => "the change of schedule".into(),
            Self::Add(cluster) => format!("the addition of {}", cluster.name),
            Self::Replace(_, cluster) => format!("the change to {}", cluster.name),
            Self::Remove(index) => {
                format!("the deletion of {}", estate.clusters.get(*index).map_or("a cluster", |it| &it.name))
            }
        }
    }

    /// The byte range of the table that this edit removes, if any.
    fn removed(&self, text: &str) -> Option<Range<usize>> {
        let (table, index) = match *self {
            Self::Rancher(None) => ("rancher", None),
            Self::Remove(index) => ("cluster", Some(index)),
            _ => return None,
        };
        let document = Document::parse(text).ok()?;
        let item = find(document.as_table(), table)?;
        let item = index.map_or(Some(item), |index| item.get(index))?;
        Some(item.span()?.start..end_of(item)?)
    }

    fn change(&self, root: &mut toml_edit::Table, estate: &Estate) -> Option<()> {
        let intent = || estate.intent.clone();
        match self {
            Self::Rancher(new) => diff::rancher(root, "rancher", 0, &estate.rancher, new)?,
            Self::Goal(goal) => diff::intent(root, estate, &Intent { goal: Some(goal.clone()), ..intent() })?,
            &Self::Route(route) => diff::intent(root, estate, &Intent { route, ..intent() })?,
            Self::Schedule(pace) => update(diff::section(root, "schedule", isize::MAX)?, Some(&estate.pace), pace),
            Self::Add(cluster) => diff::add(root, cluster)?,
            Self::Replace(index, cluster) => {
                let old = estate.clusters.get(*index)?;
                let table = clusters(root).get_mut(*index)?.as_table_like_mut()?;
                update(table, Some(old), cluster);
                if cluster.successor.is_none() {
                    table.remove(&spelling(table, "successor"));
                }
            }
            Self::Progress(after, _) | Self::Answers(after) => diff::write(root, estate, after)?,
            Self::Import(after, comments) => {
                diff::write(root, estate, after)?;
                comments::write(root, after, comments);
            }
            Self::Remove(index) if *index >= estate.clusters.len() => return None,
            Self::Remove(index) => diff::remove(clusters(root), *index),
        }
        Some(())
    }
}

/// Puts a `format` line below the file's opening comment, so that the comment survives removing the first table.
fn with_format(text: &str) -> String {
    let heading: String = text.split_inclusive('\n').take_while(|line| is_comment(line)).collect();
    let rest = &text[heading.len()..];
    let gap = if rest.starts_with('[') { "\n" } else { "" };
    match heading.trim_end() {
        "" => format!("format = {FORMAT}\n{gap}{rest}"),
        heading => format!("{heading}\nformat = {FORMAT}\n{gap}{rest}"),
    }
}

fn clusters(root: &mut toml_edit::Table) -> &mut Item {
    tables(root, "cluster")
}

/// The `[[name]]` tables, unless they are an inline array.
fn tables<'a>(root: &'a mut toml_edit::Table, name: &str) -> &'a mut Item {
    let item = root.entry(&spelling(root, name)).or_insert(Item::None);
    if !item.is_array() && !item.is_array_of_tables() {
        *item = Item::ArrayOfTables(std::mem::take(item).into_table().into_iter().collect());
    }
    item
}

fn end_of(item: &Item) -> Option<usize> {
    if let Some(tables) = item.as_array_of_tables() {
        return (0..tables.len()).filter_map(|index| end_of(item.get(index)?)).max();
    }
    let children = item.as_table_like().into_iter().flat_map(TableLike::iter).filter_map(|(_, child)| end_of(child));
    children.chain(item.span().map(|span| span.end)).max()
}

/// Cuts the lines that hold `bytes`, the blank line above them, and adjacent comments that touch no other table.
fn without_lines(text: &str, bytes: Range<usize>) -> String {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let line_of = |offset: usize| text[..offset].matches('\n').count();
    let (above, below) = (&lines[..line_of(bytes.start)], &lines[line_of(bytes.end) + 1..]);
    let above = &above[..above.len() - above.iter().rev().take_while(|line| is_comment(line)).count()];
    let after_comments = &below[below.iter().take_while(|line| is_comment(line)).count()..];
    let ends_block = after_comments.first().is_none_or(|line| line.trim().is_empty());
    match above {
        [above @ .., gap] if ends_block && gap.trim().is_empty() => [above, after_comments].concat().concat(),
        _ => [above, if ends_block { after_comments } else { below }].concat().concat(),
    }
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

/// Rewrites the fields that differ, and no others.
fn update<T: Table>(table: &mut dyn TableLike, old: Option<&T>, new: &T) {
    let (old, new) = (old.map(RawFields::from).unwrap_or_default(), RawFields::from(new));
    for key in T::keys().filter(|&key| old.get(key) != new.get(key)) {
        let word = spelling(table, key.name());
        match (new.value(key), table.get_mut(&word).and_then(Item::as_table_like_mut)) {
            (Some(RawValue { typed: Typed::Pairs(pairs), .. }), Some(entries)) => update_pairs(entries, pairs),
            (Some(RawValue { typed: Typed::Answers(answers), .. }), Some(entries)) => update_answers(entries, answers),
            (Some(RawValue { typed: Typed::Answers(answers), .. }), None) if answers.len() > MAX_ANSWERS_ON_A_LINE => {
                table.insert(&word, Item::Table(answers.iter().map(|(id, &applies)| (id, applies)).collect()));
            }
            (Some(raw), _) => set(table, &word, value(key, raw)),
            (None, _) => comments::remove_field(table, &word),
        }
    }
}

fn set(table: &mut dyn TableLike, word: &str, mut value: Value) {
    match table.get_mut(word).and_then(Item::as_value_mut) {
        Some(slot) => {
            *value.decor_mut() = slot.decor().clone();
            *slot = value;
        }
        None => drop(table.insert(word, Item::Value(value))),
    }
}

/// Sets the version of each add-on, and keeps the add-on's other fields.
fn update_pairs(entries: &mut dyn TableLike, pairs: &[(String, String)]) {
    let mut stale: Vec<String> = entries.iter().map(|(word, _)| word.into()).collect();
    for (name, version) in pairs {
        let index = stale.iter().position(|word| values::addon_name(word).is_ok_and(|own| own == *name));
        let word = index.map_or(name.into(), |index| stale.remove(index));
        match entries.get_mut(&word).and_then(Item::as_table_like_mut) {
            Some(fields) => {
                let key = spelling(fields, Key::VERSION.name());
                set(fields, &key, version.into());
            }
            None => set(entries, &word, version.into()),
        }
    }
    stale.iter().for_each(|word| drop(entries.remove(word)));
}

fn update_answers(entries: &mut dyn TableLike, answers: &BTreeMap<String, bool>) {
    let mut stale: Vec<String> = entries.iter().map(|(word, _)| word.into()).collect();
    for (id, &applies) in answers {
        let index = stale.iter().position(|word| values::risk_id(word).is_ok_and(|own| own == *id));
        set(entries, &index.map_or(id.into(), |index| stale.remove(index)), applies.into());
    }
    stale.iter().for_each(|word| drop(entries.remove(word)));
}

fn value(key: Key, raw: &RawValue) -> Value {
    match &raw.typed {
        Typed::Text => raw.text.as_str().into(),
        &Typed::Flag(flag) => flag.into(),
        &Typed::Number(number) => i64::from(number).into(),
        Typed::List(keys) if key == Key::DONE || key == Key::KEYS && keys.len() > 1 => one_on_each_line(keys).into(),
        Typed::List(items) => items.iter().collect(),
        Typed::Pairs(pairs) => pairs.iter().map(|(name, value)| (name, value)).collect(),
        Typed::Answers(answers) => answers.iter().map(|(id, &applies)| (id, applies)).collect(),
    }
}

fn one_on_each_line(texts: &[String]) -> Array {
    let mut array = Array::new();
    texts.iter().for_each(|text| array.push_formatted(Value::from(text).decorated("\n  ", "")));
    array.set_trailing("\n");
    array.set_trailing_comma(true);
    array
}

#[cfg(test)]
mod tests;
