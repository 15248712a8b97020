//! The single things that the app asks for.

use std::path::PathBuf;

use super::Reader;
use super::prompt::Prompt;
use crate::estate::{Estate, valid_name};
use crate::io::InputError;
use crate::tui::effect::Effect;
use crate::tui::session::{Session, USUAL_FILE};
use crate::tui::view::Context;
use crate::tui::{theme, widgets};
use crate::{date, report, supports};

/// No shell stands between the field and the file, so `~/` is ours to expand.
fn path(text: &str) -> Result<PathBuf, InputError> {
    if text.is_empty() {
        return Err(InputError::new("a file name is needed"));
    }
    Ok(text.strip_prefix("~/").zip(std::env::home_dir()).map_or_else(|| text.into(), |(rest, home)| home.join(rest)))
}

pub fn export() -> Prompt {
    let names = ["upgrade-plan.md", "upgrade-plan/", "upgrade-plan.json"].map(String::from).into();
    let help = "A Markdown runbook, a folder with a file for each window, or else .json, .txt, .csv or .ics.";
    Prompt::new("Export the plan", help, names, |text, cx| {
        path(text).map(|path| cx.run(Effect::Export { path, may_replace: false }))
    })
}

/// The answer stands over the cell that shows it.
pub fn supports() -> Prompt {
    let help = "One thing for what goes with it, or more for yes or no: rke2 1.30, or rancher 2.9 ubuntu 24.04.";
    Prompt::new("What supports what?", help, Vec::new(), |text, cx| {
        let result = supports::supports(cx.session.catalog, text, cx.session.as_of())?;
        result.matches.iter().find_map(|it| it.place.clone()).into_iter().for_each(|place| cx.go_to(place));
        let (heading, statements) = (report::supports::heading(&result), report::supports::statements(&result));
        let texts = Vec::from_iter(statements.into_iter().map(|(text, _)| text).chain(result.notes.clone()));
        match result.answer {
            Some(answer) => cx.say(format!("{answer}. {}", texts.join(" "))),
            None => cx.open(Reader::new(heading, move |width, _| {
                texts.iter().flat_map(|text| widgets::led("• ".into(), text, theme::PLAIN, width)).collect()
            })),
        }
        Ok(())
    })
}

/// Saves the estate to its file, or asks for one.
pub fn save(then_quit: bool, cx: &mut Context) {
    match cx.session.path() {
        Some(path) => cx.run(Effect::Save { path: path.into(), may_replace: false, then_quit }),
        None => cx.open(save_as(then_quit)),
    }
}

pub fn save_as(then_quit: bool) -> Prompt {
    Prompt::new("Save the estate", "Open it again with: ranchpath FILE", vec![USUAL_FILE.into()], move |text, cx| {
        let path = path(text)?;
        report::format_named_by(&path, &["toml"])?;
        cx.run(Effect::Save { path, may_replace: false, then_quit });
        Ok(())
    })
}

pub fn date(session: &Session) -> Prompt {
    let mut days = vec![session.as_of().to_string(), session.first_day.to_string()];
    days.dedup();
    Prompt::new("As of", "Later releases are hidden, and end of life is judged on this day.", days, |text, cx| {
        cx.session.set_as_of(date::parse(text)?);
        Ok(())
    })
}

pub fn import() -> Prompt {
    let help = "The output of kubectl or Helm, a cluster.yml, Rancher's objects or a CSV.";
    Prompt::new("Import a file", help, Vec::new(), |text, cx| path(text).map(|path| cx.run(Effect::Import(path))))
}

pub fn contexts() -> Prompt {
    let help = "Kube contexts with commas between them, or nothing for the current one. It only reads.";
    Prompt::new("Read clusters with kubectl", help, Vec::new(), |text, cx| {
        let contexts = text.split(',').map(str::trim).filter(|it| !it.is_empty());
        cx.run(Effect::ReadClusters(contexts.map(Into::into).collect()));
        Ok(())
    })
}

pub fn cluster_name(estate: &Estate, likeliest: Option<usize>, then: impl Fn(&str, &mut Context) + 'static) -> Prompt {
    let free = estate.first_free_name((1..).map(|number| format!("cluster-{number}")));
    let mut names: Vec<String> = estate.clusters.iter().map(|cluster| cluster.name.clone()).chain(free).collect();
    names.rotate_left(likeliest.unwrap_or(estate.clusters.len()));
    let help = "A new name adds a cluster. One of the estate's brings that up to date.";
    Prompt::new("Which cluster is this from?", help, names, move |text, cx| match text {
        "" => Err(InputError::new("a name is needed")),
        _ => valid_name(text).map(|name| then(&name, cx)),
    })
}
