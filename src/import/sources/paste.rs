//! Cuts a copy of a terminal into the outputs of its commands.

use super::node_table;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Nodes,
    Releases,
    Settings,
    Versions,
    Other,
}

pub struct Section<'t> {
    pub kind: Kind,
    /// How many lines come before it.
    pub start: usize,
    pub text: String,
    /// The kube context that its command names.
    pub context: Option<&'t str>,
}

impl Kind {
    pub fn of_header(words: &[&str]) -> Option<Self> {
        let starts = |names: &[&str]| {
            words.len() >= names.len() && names.iter().zip(words).all(|(name, word)| word.eq_ignore_ascii_case(name))
        };
        let headers: [(Self, &[&str]); 3] = [
            (Self::Nodes, &["name", "status", "roles", "age", "version"]),
            (Self::Releases, &["name", "namespace", "revision"]),
            (Self::Settings, &["name", "value"]),
        ];
        headers.into_iter().find(|(_, names)| starts(names)).map(|(kind, _)| kind)
    }

    /// The kind of section that a line opens, after lines of the kind `before`.
    fn opened_by(line: &str, before: Self) -> Option<Self> {
        let words: Vec<&str> = line.split_whitespace().take(5).collect();
        let says = |side: &str| matches!(words[..], [first, second, ..] if first.eq_ignore_ascii_case(side) && second.eq_ignore_ascii_case("version:"));
        let is_bare_row = before == Self::Other && node_table::is_row(&words);
        let is_document = before != Self::Other && (line.starts_with(['{', '[']) || line.starts_with("apiVersion:"));
        Self::of_header(&words)
            .or((says("client") || says("server") && before != Self::Versions).then_some(Self::Versions))
            .or(is_bare_row.then_some(Self::Nodes))
            .or(is_document.then_some(Self::Other))
    }
}

pub fn sections(text: &str) -> Vec<Section<'_>> {
    let margin = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let indent = text.lines().filter(|line| !line.trim().is_empty()).map(margin).min().unwrap_or_default();
    let new = |kind, start, context| Section { kind, start, text: String::new(), context };
    let (mut done, mut open) = (Vec::new(), new(Kind::Other, 0, None));
    for (before, line) in text.lines().map(|line| line.get(indent..).unwrap_or_default()).enumerate() {
        if let Some(command) = command(line) {
            done.push(std::mem::replace(&mut open, new(Kind::Other, before + 1, context(command))));
            continue;
        }
        if let Some(kind) = Kind::opened_by(line, open.kind) {
            let context = open.context;
            done.push(std::mem::replace(&mut open, new(kind, before, context)));
        }
        open.text.extend([if is_noise(line) { "" } else { line }, "\n"]);
    }
    done.push(open);
    done
}

/// What was typed, if the line is a prompt.
fn command(line: &str) -> Option<&str> {
    if ["kubectl ", "helm "].iter().any(|program| line.starts_with(program)) {
        return Some(line);
    }
    let (prompt, typed) = line.split_once(['$', '#', '%', '>', '❯', '➜'])?;
    let is_data = line.starts_with([' ', '\t', '#', '-', '{', '"'])
        || ["[{", ": ", "   ", "<"].iter().any(|sign| prompt.contains(sign));
    (!is_data).then_some(typed)
}

fn context(command: &str) -> Option<&str> {
    let (_, rest) = command.split_once("--context").or_else(|| command.split_once("--kube-context"))?;
    let name = rest.trim_start_matches(['=', ' ']).split(' ').next()?.trim_matches(['"', '\'']);
    (!name.contains(['$', '`'])).then_some(name)
}

/// Whether it is one of the warnings that the tools mix into their output, or a Markdown fence.
fn is_noise(line: &str) -> bool {
    let is_logged = matches!(line.as_bytes(), [b'I' | b'W' | b'E', a, b, c, d, b' ', ..] if [a, b, c, d].iter().all(|it| it.is_ascii_digit()));
    is_logged || ["WARNING:", "Warning:", "```"].iter().any(|start| line.starts_with(start))
}
