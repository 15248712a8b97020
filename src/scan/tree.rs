//! YAML and JSON as a tree that knows where each part stands in its file.
//!
//! It is built from the parser's events, which is twice as fast as deserializing, and lets a list's items go one by one.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, Span, StructureStyle};

const DEEPEST: usize = 200;
/// How many nodes a document's aliases may stand for.
const MOST_REPEATED: usize = 500_000;

#[derive(Debug, Clone)]
pub struct Node<'t> {
    /// Unique in its document.
    pub id: u32,
    pub line: u32,
    pub column: u32,
    pub start: u32,
    pub end: u32,
    /// Whether it has or is under an anchor or an alias, so that editing it would change other places too.
    pub is_shared: bool,
    /// Whether it is in brackets or braces.
    pub is_flow: bool,
    pub value: Value<'t>,
}

#[derive(Debug, Clone)]
pub enum Value<'t> {
    Null,
    Text(Cow<'t, str>),
    List(Vec<Node<'t>>),
    /// Keys and values, in turn.
    Map(Vec<Node<'t>>),
}

/// A line of the file, and what is wrong there.
pub type Fault = (usize, String);

/// A document's text, and what comes before it in its file.
#[derive(Clone, Copy)]
pub struct Chunk<'t> {
    pub text: &'t str,
    pub offset: usize,
    pub lines: usize,
}

impl<'t> Node<'t> {
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Empty for anything but a scalar.
    pub fn text(&self) -> &str {
        if let Value::Text(text) = &self.value { text } else { "" }
    }

    pub fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (&Self, &Self)> + Clone {
        let parts = if let Value::Map(parts) = &self.value { &parts[..] } else { &[] };
        parts.chunks_exact(2).map(|pair| (&pair[0], &pair[1]))
    }

    pub fn entry(&self, key: &str) -> Option<(&Self, &Self)> {
        self.entries().find(|(own, _)| own.text() == key)
    }

    /// The value of a key, unless it is null.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entry(key).map(|(_, value)| value).filter(|value| !matches!(value.value, Value::Null))
    }

    pub fn at(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |node, key| node.get(key))
    }

    pub fn text_of(&self, key: &str) -> &str {
        self.get(key).map_or("", Self::text)
    }

    pub fn items_of(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::items)
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    /// Marks it and all below it as shared, and counts them. `None` if that would nest too deep.
    fn share(&mut self, room: usize) -> Option<usize> {
        self.is_shared = true;
        match &mut self.value {
            Value::List(parts) | Value::Map(parts) => {
                parts.iter_mut().try_fold(1, |sum, it| Some(sum + it.share(room.checked_sub(1)?)?))
            }
            _ => Some(1),
        }
    }
}

/// Cuts a text at its `---` lines, so that one broken document spoils no other. `indent` is that of those lines.
pub fn chunks(whole: Chunk<'_>, indent: usize) -> Vec<Chunk<'_>> {
    let (mut chunks, mut start, mut lines, mut place) = (Vec::new(), 0, 0, 0);
    let chunk = |range: Range<usize>, lines| Chunk {
        offset: whole.offset + range.start,
        text: &whole.text[range],
        lines: whole.lines + lines,
    };
    for (number, line) in whole.text.split_inclusive('\n').enumerate() {
        let (margin, rest) = line.split_at_checked(indent).unwrap_or_default();
        if rest.strip_prefix("---").is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace))
            && margin.trim().is_empty()
        {
            chunks.push(chunk(start..place, lines));
            (start, lines) = (place + indent + "---".len(), number);
        }
        place += line.len();
    }
    chunks.push(chunk(start..place, lines));
    chunks
        .retain(|it| it.text.lines().any(|line| !line.trim().is_empty() && !line.trim_start().starts_with(['#', '%'])));
    chunks
}

struct Open<'t> {
    node: Node<'t>,
    anchor: usize,
    /// Whether it is the document, a list's `items`, or one of those.
    is_listing: bool,
}

struct Builder<'t, 'v> {
    chunk: Chunk<'t>,
    open: Vec<Open<'t>>,
    roots: Vec<Node<'t>>,
    anchors: HashMap<usize, (Node<'t>, usize)>,
    count: u32,
    repeated: usize,
    /// Takes an item of a list, or leaves it in the list.
    take: &'v mut dyn FnMut(&Node<'t>) -> bool,
}

pub fn parse<'t>(chunk: Chunk<'t>, take: &mut dyn FnMut(&Node<'t>) -> bool) -> Result<Vec<Node<'t>>, Fault> {
    let (open, roots, anchors) = Default::default();
    let mut builder = Builder { chunk, open, roots, anchors, count: 0, repeated: 0, take };
    let explain = |line: usize, cause: String| {
        let is_template = chunk.text.contains("{{");
        (
            chunk.lines + line,
            if is_template { "this is a template: render the chart first, with `helm template`".into() } else { cause },
        )
    };
    for event in Parser::new_from_str(chunk.text) {
        let (event, span) =
            event.map_err(|error| explain(error.marker().line(), format!("not valid YAML: {}", error.info())))?;
        builder.handle(event, span).map_err(|cause| explain(span.start.line(), cause))?;
    }
    Ok(builder.roots)
}

impl<'t> Builder<'t, '_> {
    fn node(&mut self, span: Span, is_flow: bool, value: Value<'t>) -> Node<'t> {
        let Range { start, end } = span.byte_range().unwrap_or_default();
        // Files are far smaller than 4 GiB.
        let [line, start, end] =
            [self.chunk.lines + span.start.line(), self.chunk.offset + start, self.chunk.offset + end]
                .map(|it| it as u32);
        self.count += 1;
        Node { id: self.count, line, column: span.start.col() as u32, start, end, is_shared: false, is_flow, value }
    }

    fn handle(&mut self, event: Event<'t>, span: Span) -> Result<(), String> {
        match event {
            Event::Scalar { value, style, anchor_id, .. } => {
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                if !matches!(style, ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. })
                    && value.contains("{{")
                    && value.contains(".Values.")
                {
                    return Err(String::new());
                }
                let value =
                    if is_plain && matches!(&*value, "" | "~" | "null") { Value::Null } else { Value::Text(value) };
                let node = self.node(span, false, value);
                self.close(node, anchor_id)
            }
            Event::SequenceStart { style, anchor_id, .. } => {
                self.start(span, style, anchor_id, Value::List(Vec::new()))
            }
            Event::MappingStart { style, anchor_id, .. } => self.start(span, style, anchor_id, Value::Map(Vec::new())),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(Open { mut node, anchor, is_listing }) = self.open.pop() else { return Ok(()) };
                if node.is_flow {
                    node.end = self.node(span, true, Value::Null).end;
                }
                if let Value::Map(parts) = &mut node.value {
                    tidy(parts)?;
                }
                let is_item = is_listing && node.is_map() && !self.open.is_empty() && anchor == 0;
                if is_item && (self.take)(&node) { Ok(()) } else { self.close(node, anchor) }
            }
            Event::Alias { anchor_id, .. } => {
                let (node, size) = self.anchors.get(&anchor_id).ok_or("an alias is inside its own anchor")?;
                self.repeated += size;
                if self.repeated > MOST_REPEATED {
                    return Err(format!("its aliases stand for more than the limit of {MOST_REPEATED} values"));
                }
                self.close(node.clone(), 0)
            }
            _ => Ok(()),
        }
    }

    fn start(&mut self, span: Span, style: StructureStyle, anchor: usize, value: Value<'t>) -> Result<(), String> {
        if self.open.len() == DEEPEST {
            return Err(too_deep());
        }
        let is_listing = self.open.last().is_none_or(|parent| match &parent.node.value {
            Value::Map(parts) => {
                parent.is_listing
                    && matches!(value, Value::List(_))
                    && parts.last().is_some_and(|key| key.text() == "items")
            }
            _ => parent.is_listing,
        });
        let node = self.node(span, style == StructureStyle::Flow, value);
        self.open.push(Open { node, anchor, is_listing });
        Ok(())
    }

    fn close(&mut self, mut node: Node<'t>, anchor: usize) -> Result<(), String> {
        if anchor != 0 {
            let size = node.share(DEEPEST).ok_or_else(too_deep)?;
            self.repeated += size;
            self.anchors.insert(anchor, (node.clone(), size));
        }
        match self.open.last_mut().map(|parent| &mut parent.node) {
            Some(Node { value: Value::List(parts) | Value::Map(parts), end, .. }) => {
                *end = node.end.max(*end);
                parts.push(node);
            }
            _ => self.roots.push(node),
        }
        Ok(())
    }
}

fn too_deep() -> String {
    format!("it is nested past the limit of {DEEPEST}")
}

/// Checks a map's keys, and takes in what its `<<` stands for.
fn tidy(parts: &mut Vec<Node>) -> Result<(), String> {
    const FEW: usize = 32;
    let keys = || parts.iter().step_by(2);
    if keys().any(|key| key.is_list() || key.is_map()) {
        return Err("a key is not a word".into());
    }
    let is_repeated = parts.len() > FEW
        || keys().enumerate().any(|(place, key)| keys().take(place).any(|other| other.text() == key.text()));
    if is_repeated {
        keep_last(parts)?;
    }
    while let Some(place) = parts.iter().step_by(2).position(|key| key.text() == "<<") {
        let Some(merged) = parts.drain(2 * place..2 * place + 2).next_back() else { break };
        let mut own: HashSet<String> = parts.iter().step_by(2).map(|key| key.text().into()).collect();
        for (key, value) in merged.entries().chain(merged.items().iter().flat_map(Node::entries)) {
            if own.insert(key.text().into()) {
                parts.extend([key.clone(), value.clone()]);
            }
        }
    }
    Ok(())
}

/// Of two entries with one key the last counts, as it does for kubectl.
fn keep_last(parts: &mut Vec<Node>) -> Result<(), String> {
    let (mut seen, mut kept) = (HashSet::new(), Vec::new());
    while let Some((value, key)) = parts.pop().zip(parts.pop()) {
        match key.text() {
            name if seen.insert(name.to_owned()) || name == "<<" => kept.extend([value, key]),
            "apiVersion" => return Err("`apiVersion` is there twice, for want of a --- between two documents".into()),
            _ => {}
        }
    }
    parts.extend(kept.into_iter().rev());
    Ok(())
}
