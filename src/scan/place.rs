//! Shows where in a file a finding is, and what its fix would do there.

use std::ops::Range;

use diffy::{DiffOptions, Hunk, Line};

use super::edit::{Edit, Editor};
use super::manifests::File;
use super::objects::Object;
use super::rules::Issue;
use super::silence;
use super::tree::Node;
use crate::catalog::Catalog;
use crate::finding::Finding;
use crate::site::{Fix, Site};
use crate::text::printable;

/// How much of a line is shown on each side, since JSON may be all on one.
const MARGIN: usize = 200;

/// The lines that hold `range`, as far as the margin and `bounds` go.
fn lines_around(text: &str, range: Range<usize>, bounds: &Range<usize>) -> Range<usize> {
    let first = text.floor_char_boundary(range.start.saturating_sub(MARGIN).max(bounds.start).min(range.start));
    let last = text.ceil_char_boundary((range.end + MARGIN).min(bounds.end).max(range.end));
    let start = text[first..range.start].rfind('\n').map_or(first, |end| first + end + 1);
    start..text[range.end..last].find(['\r', '\n']).map_or(last, |end| range.end + end)
}

/// A finding, at a node of a file. Nothing outside `bounds` is shown.
pub fn at(file: &File, node: &Node, bounds: &Range<usize>, finding: Finding, site: Site) -> Finding {
    let (text, start) = (&file.contents.text, node.range().start);
    let line = lines_around(text, start..start, bounds);
    let end = node.range().end.clamp(start, line.end);
    let [before, own, after] = [line.start..start, start..end, end..line.end]
        .map(|part| printable(&text[part].replace('\t', " ")).into_owned());
    let excerpt = (format!("{before}{own}{after}"), before.len()..before.len() + own.len());
    let site = Site { file: file.name.clone(), column: node.column as usize + 1, excerpt, ..site };
    Finding { line: Some(node.line as usize), site: Some(Box::new(site)), ..finding }
}

pub fn of_issue(catalog: &Catalog, file: &File, object: Object, issue: Issue) -> Finding {
    let text = &file.contents.text;
    let silenced = silence::reason(text, object, &issue);
    // Its neighbour on the same line may be a Secret.
    let bounds = object.within.or(object.node.is_flow.then_some(object.node)).map_or(0..text.len(), Node::range);
    let fix = issue
        .fix
        .filter(|_| object.within.is_none())
        .and_then(|it| Some(Fix { safe: it.is_safe, diff: diff(text, &it.edits, &bounds)? }));
    let finding =
        catalog.cite(Finding::new(issue.severity, issue.rule, issue.text), catalog.grounds(issue.rule, issue.basis));
    at(
        file,
        object.within.unwrap_or(issue.at),
        &bounds,
        finding,
        Site { object: object.name(), help: issue.help, fix, silenced, ..Site::default() },
    )
}

fn diff(text: &str, edits: &[Edit], bounds: &Range<usize>) -> Option<String> {
    let start = edits.iter().map(|edit| edit.range.start).min()?;
    let lines = lines_around(text, start..edits.iter().map(|edit| edit.range.end).max()?, bounds);
    let (old, new) = (&text[lines.clone()], Editor(text).apply(lines, &Vec::from_iter(edits))?);
    let [old, new] = [old, &new].map(|it| it.lines().flat_map(|line| [line, "\n"]).collect::<String>());
    let patch = DiffOptions::new().set_context_len(old.len()).create_patch(&old, &new);
    let lines = patch.hunks().iter().flat_map(Hunk::lines).map(|line| match line {
        Line::Context(text) => (' ', text),
        Line::Delete(text) => ('-', text),
        Line::Insert(text) => ('+', text),
    });
    Some(lines.map(|(sign, text)| format!("{sign}{}\n", printable(text.trim_end_matches('\n')))).collect())
}
