//! Edits of a manifest's text. Each edit also records its intended change to the tree, so the result can be checked.

use std::ops::Range;

use serde_json::Value as Json;

use super::tree::{Node, Value};
use crate::sorting::SortIterator;

#[derive(Debug, Clone)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
    /// `changed a to b`.
    pub summary: String,
    node: u32,
    intent: Intent,
}

#[derive(Debug, Clone)]
enum Intent {
    Replace(Json),
    Add(String, Json),
    Remove,
}

/// Builds edits for one file. A node shared through a YAML anchor gets no edit, since other places would change too.
#[derive(Clone, Copy)]
pub struct Editor<'t>(pub &'t str);

impl Editor<'_> {
    fn line_start(self, place: usize) -> usize {
        self.0[..place].rfind('\n').map_or(0, |end| end + 1)
    }

    /// Replaces the text of a key or a scalar, and keeps its quotes.
    pub fn replace_text(self, node: &Node, words: &str) -> Option<Edit> {
        let start = node.range().start + self.0.get(node.range())?.find(node.text()).filter(|_| !node.is_shared)?;
        Some(Edit {
            range: start..start + node.text().len(),
            text: words.into(),
            summary: format!("changed {} to {words}", node.text()),
            node: node.id,
            intent: Intent::Replace(words.into()),
        })
    }

    /// Adds `label: value` to the map under `key`. Creates the map if it is missing.
    pub fn add_label(self, parent: &Node, key: &str, label: &str, value: &str) -> Option<Edit> {
        let edit = self.label(parent, key, label, value)?;
        Some(Edit { summary: format!("added {label}: {value} to {key}"), ..edit })
    }

    fn label(self, parent: &Node, key: &str, label: &str, value: &str) -> Option<Edit> {
        let labels = Json::from_iter([(label, value)]);
        let Some((own, map)) = parent.entry(key) else {
            return self.add(parent, key, labels, &format!(":\n  {label}: {value}"));
        };
        if map.entries().next().is_some() {
            return self.add(map, label, value.into(), &format!(": {value}"));
        }
        let is_written =
            ["{", "null", "~"].iter().any(|it| self.0.get(map.range()).is_some_and(|text| text.starts_with(it)));
        let colon = own.range().end + self.0[own.range().end..].find(':')? + 1;
        let (range, gap) = if is_written { (map.range(), "") } else { (colon..colon, " ") };
        (!map.is_shared).then(|| Edit {
            range,
            text: format!("{gap}{labels}"),
            summary: String::new(),
            node: map.id,
            intent: Intent::Replace(labels),
        })
    }

    /// Inserts the entry at the top of the map, since the start of an entry is easier to find than its end.
    fn add(self, map: &Node, key: &str, value: Json, in_block: &str) -> Option<Edit> {
        let first =
            map.entries().map(|(key, _)| key).find(|it| !it.is_shared).filter(|_| !map.is_shared)?.range().start;
        let (place, text) = if map.is_flow {
            let gap = &self.0[self.0[..first].trim_end().len()..first];
            (first, format!("{}: {value},{}", Json::from(key), if gap.is_empty() { " " } else { gap }))
        } else {
            let mut start = self.line_start(first);
            let (indent, end) = (&self.0[start..first], if self.0[..start].ends_with("\r\n") { "\r\n" } else { "\n" });
            // A comment stays with the entry below it.
            while start > 0 && self.0[self.line_start(start - 1)..].trim_start_matches(' ').starts_with('#') {
                start = self.line_start(start - 1);
            }
            (start, format!("{key}{in_block}").lines().map(|line| format!("{indent}{line}{end}")).collect())
        };
        Some(Edit {
            range: place..place,
            text,
            summary: String::new(),
            node: map.id,
            intent: Intent::Add(key.into(), value),
        })
    }

    /// Removes an item from the list under `key`. Removing the only item removes the key too.
    pub fn remove_item(self, parent: &Node, key: &str, item: &Node) -> Option<Edit> {
        let (own, list) = parent.entry(key).filter(|(_, list)| !list.is_shared && !item.is_shared)?;
        let (owner, removed, parts): (_, _, Vec<Range<usize>>) = match list.items() {
            [_] => (parent, own, parent.entries().map(|(key, value)| key.range().start..value.range().end).collect()),
            items => (list, item, items.iter().map(Node::range).collect()),
        };
        let place = parts.iter().position(|it| it.start == removed.range().start)?;
        let Range { start, end } = parts[place];
        let range = match (owner.is_flow, parts.get(place + 1)) {
            (true, Some(next)) => start..next.start,
            (true, None) => parts.get(place.checked_sub(1)?)?.end..end,
            (false, _) => self.line_start(start)..self.0[end..].find('\n').map_or(self.0.len(), |it| end + it + 1),
        };
        let summary = format!("removed {} from {key}", item.text_of("key"));
        Some(Edit { range, text: String::new(), summary, node: removed.id, intent: Intent::Remove })
    }

    /// The text with the edits applied. Edits must not overlap.
    pub fn apply(self, edits: &[Edit]) -> Option<String> {
        let (mut result, mut place) = (String::new(), 0);
        for edit in edits.iter().ordered_by_key(|edit| edit.range.start) {
            result.extend([self.0.get(place..edit.range.start)?, &edit.text]);
            place = edit.range.end;
        }
        Some(result + self.0.get(place..)?)
    }
}

/// The values that the tree should have after `edits`.
pub fn values(node: &Node, edits: &[Edit]) -> Json {
    let intent = |node: &Node| edits.iter().find(|edit| edit.node == node.id).map(|edit| &edit.intent);
    let stays = |node: &Node| !matches!(intent(node), Some(Intent::Remove));
    match (&node.value, intent(node)) {
        (_, Some(Intent::Replace(value))) => value.clone(),
        (Value::Null, _) => Json::Null,
        (Value::Text(text), _) => text.as_ref().into(),
        (Value::List(items), _) => items.iter().filter(|it| stays(it)).map(|it| values(it, edits)).collect(),
        (Value::Map(_), own) => {
            let entry =
                |(key, value)| (values(key, edits).as_str().unwrap_or_default().to_owned(), values(value, edits));
            let added = if let Some(Intent::Add(key, value)) = own { Some((key.clone(), value.clone())) } else { None };
            node.entries().filter(|(key, _)| stays(key)).map(entry).chain(added).collect()
        }
    }
}
