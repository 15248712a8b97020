//! The words and commands for a kind of step, with gaps for what differs from one step to the next.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Serialize, Serializer};
use strum::{EnumIter, EnumString, IntoStaticStr};

use crate::templates::{Quoting, VALUE_END, VALUE_START};

/// What a step gives to its procedure. Where steps differ in it, it is a variable of the shell with this name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Value {
    /// The stem of the names of its files.
    Cluster,
    Context,
    ClusterId,
    RkeConfig,
    CloudName,
    Region,
    ResourceGroup,
    CloudProject,
    NewContext,
    NewId,
    NewName,
    Release,
    Namespace,
    From,
    To,
    /// `To`, as a name may hold it.
    Tag,
    /// `To`, as the API server will report it.
    Target,
    Running,
    Minor,
    /// The line of its add-on that runs now.
    Line,
    Rancher,
    Repository,
    /// The clusters of its wave.
    Wave,
    /// The names of its probes.
    Risks,
    /// Commands, with gaps of their own. Where steps differ in them, the variable names a function of the setup.
    AdaptValues,
}

/// Each is a word of the shell.
pub type Values = BTreeMap<Value, String>;

impl Value {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether each cluster of a wave has its own.
    pub fn is_of_cluster(self) -> bool {
        self <= Self::CloudProject
    }
}

/// The gap for it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{VALUE_START}{} {}{VALUE_END}", Quoting::Word, self.name())
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

pub struct Procedure {
    pub title: String,
    pub is_for_wave: bool,
    text: String,
    pub used: BTreeSet<Value>,
    /// Those that stand where no shell would fill them in, such as in a commit. Only steps that agree in them share it.
    pub fixed: BTreeSet<Value>,
}

/// A gap, and the text after it.
fn gap(piece: &str) -> Option<(Quoting, Value, &str)> {
    let (gap, rest) = piece.split_once(VALUE_END)?;
    let (quoting, name) = gap.split_once(' ')?;
    Some((quoting.parse().ok()?, name.parse().ok()?, rest))
}

/// Each line, with the language of the fenced block that it is in.
fn lines(text: &str) -> impl Iterator<Item = (Option<&str>, &str)> {
    text.lines().scan(None, |language: &mut Option<&str>, line| {
        if let Some(fence) = line.strip_prefix("```") {
            *language = language.xor(Some(fence));
        }
        Some((*language, line))
    })
}

impl Procedure {
    pub fn new(title: String, is_for_wave: bool, text: String) -> Self {
        let (mut used, mut fixed) = (BTreeSet::new(), BTreeSet::new());
        for (language, line) in lines(&text) {
            for (_, value, _) in line.split(VALUE_START).skip(1).filter_map(gap) {
                used.insert(value);
                fixed.extend(language.filter(|&it| it != "sh").map(|_| value));
            }
        }
        Self { title, is_for_wave, text, used, fixed }
    }

    /// The text with `known` written into it, and variables in its other gaps.
    pub fn filled(&self, known: &Values) -> String {
        fill(lines(&self.text), known)
    }
}

pub fn filled_code(code: &str, known: &Values) -> String {
    fill(code.lines().map(|line| (Some("sh"), line)), known).trim_end().into()
}

fn fill<'t>(lines: impl Iterator<Item = (Option<&'t str>, &'t str)>, known: &Values) -> String {
    let mut out = String::new();
    for (language, line) in lines {
        let (start, mut pieces) = (out.len(), line.split(VALUE_START));
        out += pieces.next().unwrap_or_default();
        for (quoting, value, rest) in pieces.filter_map(gap) {
            let (name, is_in_code) = (value.name(), out[start..].matches('`').count() % 2 == 1);
            out += &match (known.get(&value), quoting) {
                (Some(code), _) if value == Value::AdaptValues => filled_code(code, known),
                (Some(word), Quoting::Url) => word.replace('+', "%2B"),
                (Some(word), _) => word.clone(),
                _ if language.is_none() && is_in_code => format!("${name}"),
                _ if language.is_none() => format!("`${name}`"),
                (_, Quoting::Word) => format!(r#""${name}""#),
                (_, Quoting::Single) => format!(r#"'"${name}"'"#),
                (_, Quoting::Double) => format!("${{{name}}}"),
                (_, Quoting::Url) => format!("${{{name}/+/%2B}}"),
            };
            out += rest;
        }
        // Commands that a step does not need leave no empty line.
        if line.is_empty() || out.len() > start {
            out.push('\n');
        }
    }
    out
}
