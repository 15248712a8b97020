//! The answer to `supports`, in a few lines.

use itertools::Itertools;

use super::markdown::escape;
use super::text::Writer;
use super::{Format, Layout, Page, Sources, outline};
use crate::supports::{Match, Supports};
use crate::text::list;
use crate::version::Minor;

/// On one line of text.
const MAX_SOURCES: usize = 3;

/// A sentence, and the matches that it rests on.
pub type Statement<'s> = (String, Vec<&'s Match>);

pub fn heading(supports: &Supports) -> String {
    match supports.answer {
        Some(answer) => format!("{answer}: {}", supports.title),
        None => format!("What goes with {}", supports.title),
    }
}

/// One for each fact. A list has one for each product, and one for all the add-ons or node systems of a cluster.
pub fn statements<'s>(supports: &'s Supports) -> Vec<Statement<'s>> {
    if supports.answer.is_some() {
        return supports
            .matches
            .iter()
            .map(|it| (it.text.clone() + &outline::doubt(Some(it.confidence)), vec![it]))
            .collect();
    }
    let products = supports.matches.chunk_by(|a, b| a.listed.0 == b.listed.0).collect_vec();
    let statement = |line: &[&'s [Match]]| {
        let (text, all) = (
            line.iter().map(|own| format!("{} {}", own[0].listed.0, runs(own))).join("; "),
            line.iter().copied().flatten(),
        );
        let weakest = all.clone().map(|it| it.confidence).min();
        let doubt = outline::doubt(weakest)
            .replace('(', if all.clone().all(|it| Some(it.confidence) == weakest) { "(" } else { "(partly " });
        (text + &doubt, all.collect())
    };
    products.chunk_by(|a, b| a[0].kind.is_some() && a[0].kind == b[0].kind).map(statement).collect()
}

/// `1.27 to 1.30 and 1.32`.
fn runs(matches: &[Match]) -> String {
    let minor = |it: &Match| it.listed.1.parse::<Minor>().ok().filter(|minor| minor.to_string() == it.listed.1);
    let runs = matches.chunk_by(|a, b| minor(a).is_some_and(|it| Some(it.next()) == minor(b)));
    let words = runs.flat_map(|run| match run {
        [first, _, .., last] => vec![format!("{} to {}", first.listed.1, last.listed.1)],
        _ => run.iter().map(|it| it.listed.1.clone()).collect(),
    });
    list(words, "and")
}

pub fn render(supports: &Supports, format: Format, layout: Layout) -> String {
    match format {
        Format::Json => super::json(supports),
        Format::Text => {
            let mut writer = Writer::new(layout);
            writer.page.line(heading(supports));
            for (text, matches) in statements(supports) {
                let sources = matches.iter().map(|it| &it.source).unique().collect_vec();
                let cited = match sources.len() {
                    ..=MAX_SOURCES => sources.into_iter().map(|it| writer.cite(Some(it))).join(""),
                    many => format!(" ({many} sources, in --format json)"),
                };
                writer.wrapped("  ", &(text + &cited));
            }
            supports.notes.iter().chain(&supports.stale).for_each(|note| writer.wrapped("  ", note));
            writer.finish()
        }
        Format::Markdown => {
            let (mut page, mut sources) = (Page::default(), Sources::default());
            page.line(format!("# {}\n", escape(&heading(supports))));
            for (text, matches) in statements(supports) {
                let links =
                    matches.iter().map(|it| &it.source).unique().map(|it| sources.link(Some(it), None)).join("");
                page.line(format!("- {}{links}", escape(&text)));
            }
            page.lines(supports.notes.iter().chain(&supports.stale).map(|note| format!("- {}", escape(note))));
            page.paragraph(sources.definitions());
            page.0
        }
    }
}
