//! Makes a step's shell blocks safe to paste, and notes what the step refers to.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::procedure::Value;
use super::variables::Variables;
use crate::sorting::SortIterator;

/// In a wave's block, what comes before this line is done once.
const FOR_EACH: &str = "# For each cluster:";

/// What the steps need from the rest of the runbook.
#[derive(Default)]
pub struct Usage {
    /// Every word in their blocks that could name a program, a function or a variable.
    pub words: BTreeSet<String>,
    /// The headings that they link to.
    pub links: BTreeSet<String>,
}

impl Usage {
    pub fn note(&mut self, code: &str) {
        let new = words(code).filter(|&word| !self.words.contains(word)).map(String::from).collect_vec();
        self.words.extend(new);
    }
}

pub fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|it: char| !it.is_alphanumeric() && it != '_')
}

/// How the blocks of a text are pasted.
#[derive(Clone, Copy, Default)]
pub struct Pasting {
    /// The number of the procedure, if they need a step's values.
    pub procedure: Option<usize>,
    pub is_for_wave: bool,
}

/// Each `sh` block of `text` goes into a subshell, which its first failure ends without ending the operator's shell, and
/// which does nothing while one of its variables is empty.
pub fn guarded(text: &str, pasting: Pasting, variables: &Variables, usage: &mut Usage) -> String {
    let (mut lines, mut out) = (text.lines(), String::with_capacity(text.len()));
    while let Some(line) = lines.next() {
        if line != "```sh" {
            usage.links.extend(line.split("](#").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0.into())));
            out.extend([line, "\n"]);
            continue;
        }
        let mut body = lines.by_ref().take_while(|&line| line != "```").join("\n");
        let named = body.split('$').skip(1).filter_map(|rest| words(rest.trim_start_matches('{')).next());
        let needed = named.filter(|name| variables.has(name)).ordered_set().into_iter();
        let is_its_own = |name: &&str| pasting.is_for_wave && name.parse().is_ok_and(Value::is_of_cluster);
        let (of_cluster, needed): (Vec<_>, Vec<_>) = needed.partition(is_its_own);
        let refusal = needed.iter().map(|name| format!(r#" "${{{name}:?}}""#)).join("");
        let mut head = format!("( set -euo pipefail{}{refusal}\n", if refusal.is_empty() { "" } else { "; :" });
        if let Some(number) = pasting.procedure {
            let stop = "{ echo 'STOP: paste the values of your step first' >&2; false; }";
            head += &format!("[[ ,${{PROCEDURES-}}, == *,{number},* ]] || {stop}; echo \"For step $STEP\" >&2\n");
        }
        if !of_cluster.is_empty() {
            body = for_each_cluster(&body);
        }
        usage.note(&body);
        out += &format!("```bash\n{head}{body}\n)\n```\n");
    }
    out
}

/// The last line of a wave's block runs the function `one`, which this makes of the lines before it.
fn for_each_cluster(body: &str) -> String {
    let (once, rest) = body.split_once(&format!("{FOR_EACH}\n")).unwrap_or(("", body));
    let (each, last) = rest.rsplit_once('\n').unwrap_or_default();
    format!("{once}one() {{\n{each}\n}}\n{last}")
}

/// The text without the runs of empty lines that templates leave where a section is absent.
pub fn tidy(text: &str) -> String {
    let mut lines: Vec<&str> = text.trim().lines().map(str::trim_end).collect();
    lines.dedup_by(|line, before| line.is_empty() && before.is_empty());
    lines.join("\n") + "\n"
}
