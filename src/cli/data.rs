//! `ranchpath data`, and the folders that every command lays over the catalog.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Subcommand};

use super::output::{Destination, Output};
use super::{Answer, AsOf, Failure, say};
use crate::catalog::{Catalog, UPDATES, read_layers};
use crate::io::{InputError, files};
use crate::refresh::{self, Fetcher, Origin, Origins, Report, Store, UpdateError};
use crate::report;
use crate::text::printable;

#[derive(Args)]
pub struct Folders {
    /// A folder of your own TOML, to lay over the catalog and over the folder in RANCHPATH_DATA or your user folder
    #[arg(long, value_name = "DIR", global = true)]
    data: Option<PathBuf>,
}

impl Folders {
    fn of_user() -> Option<PathBuf> {
        std::env::var_os("RANCHPATH_DATA").map(PathBuf::from).or_else(|| Some(dirs::data_dir()?.join("ranchpath")))
    }

    fn all(&self) -> Vec<PathBuf> {
        let is_other =
            |own: &PathBuf| own.is_dir() && self.data.as_ref().is_none_or(|data| !files::are_same(own, data));
        Self::of_user().filter(is_other).into_iter().chain(self.data.clone()).collect()
    }

    pub fn catalog(&self) -> Result<Catalog, InputError> {
        Catalog::with_overlays(&self.all())
    }
}

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true, after_help = "Examples:\n  ranchpath data\n  ranchpath data update")]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    as_of: AsOf,
    #[command(flatten)]
    output: Output,
}

#[derive(Subcommand)]
enum Command {
    /// Merge what is new in the public sources into your user folder, or that of --data
    Update(Update),
}

#[derive(Args)]
#[command(after_help = "\
A SOURCE is a file, a folder, or the address of a mirror. If none is given, the public addresses are read.

Examples:
  ranchpath data update
  ranchpath data update --kdm release-v2.14/data.json --helm index.yaml --endoflife products/
  ranchpath data update --kdm https://mirror.example/kontainer-driver-metadata --dry-run")]
struct Update {
    /// Rancher's Kontainer Driver Metadata; it repeats, as the next three do
    #[arg(long, value_name = "SOURCE")]
    kdm: Vec<String>,
    /// The index of Rancher's Helm repository
    #[arg(long, value_name = "SOURCE")]
    helm: Vec<String>,
    /// The products of endoflife.date
    #[arg(long, value_name = "SOURCE")]
    endoflife: Vec<String>,
    /// The index of Rancher's own charts
    #[arg(long, value_name = "SOURCE")]
    charts: Vec<String>,
    /// Show what is new, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Also list each value that a source has otherwise and that stays
    #[arg(long)]
    verbose: bool,
    /// How long each request may take
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u16).range(1..))]
    timeout: u16,
    /// For maintainers: edit the catalog's own files, in this folder
    #[arg(long, value_name = "DIR", conflicts_with = "data")]
    maintain: Option<PathBuf>,
    #[command(flatten)]
    as_of: AsOf,
}

pub fn run(Arguments { command, as_of, output }: &Arguments, folders: &Folders) -> Result<Answer, Failure> {
    match command {
        Some(Command::Update(update)) => update.run(folders)?,
        None => {
            let catalog = &folders.catalog()?;
            let result = report::data::render(catalog, as_of.day()?, output.format()?, output.prose_layout());
            output.destination(&[], catalog)?.write(&result)?;
        }
    }
    Ok(Answer::Done)
}

impl Update {
    fn origins(&self) -> Origins {
        let [kdm, helm_index, endoflife, charts] = [&self.kdm, &self.helm, &self.endoflife, &self.charts]
            .map(|all| all.iter().map(|it| Origin::from(it.as_str())).collect::<Vec<_>>());
        if kdm.is_empty() && helm_index.is_empty() && endoflife.is_empty() && charts.is_empty() {
            Origins::public()
        } else {
            Origins { helm_index, endoflife, kdm, charts }
        }
    }

    fn run(&self, folders: &Folders) -> Result<(), Failure> {
        let no_folder = || InputError::new("there is no user folder").help("give --data DIR");
        let folder = folders.data.clone().or_else(Folders::of_user).ok_or_else(no_folder)?;
        let mut store = self.maintain.as_deref().map_or_else(|| Store::of_user(&folder), Store::of_maintainer)?;
        let fetcher = Fetcher {
            limit: Duration::from_secs(self.timeout.into()),
            progress: &|name| say(&format!("Reading {name}")),
        };
        refresh::update(&mut store, &self.origins(), &fetcher, self.as_of.day()?).map_err(|error| match error {
            UpdateError::Input(error) => Failure::Input(error),
            UpdateError::Network(error) => Failure::Unfinished(format!("{error}. Nothing was changed.")),
        })?;
        if self.maintain.is_none() {
            require_fit(&store, folders, &folder)?;
        }
        Destination::StandardOutput.write(&self.in_words(&store.report))?;
        if !self.dry_run {
            let written =
                store.save().map_err(|error| Failure::Unfinished(format!("cannot write the update: {error}")))?;
            written.iter().for_each(|path| say(&format!("Wrote {}", path.display())));
        }
        Ok(())
    }

    fn in_words(&self, Report { added, changed, kept, notes }: &Report) -> String {
        let mut lines: Vec<String> = added.iter().map(|it| format!("new      {it}")).collect();
        lines.extend(changed.iter().map(|it| format!("changed  {it}")));
        lines.extend(kept.iter().filter(|_| self.verbose).map(|it| format!("kept     {it}")));
        lines.extend(notes.iter().cloned());
        let hint = if self.verbose || kept.is_empty() { "" } else { " (--verbose lists them)" };
        let [added, changed, kept] = [added.len(), changed.len(), kept.len()];
        lines.push(format!("{added} new, {changed} changed, {kept} kept from a stronger or later source{hint}."));
        lines.iter().map(|line| format!("{}\n", printable(line))).collect()
    }
}

/// The user's own files have to load over the update too.
fn require_fit(store: &Store, folders: &Folders, folder: &Path) -> Result<(), InputError> {
    let existing: Vec<PathBuf> = folders.all().into_iter().filter(|it| it.is_dir()).collect();
    let own = read_layers(&existing)?.into_iter().filter(|(name, _)| Path::new(name) != folder.join(UPDATES));
    Catalog::layered(&store.layers().into_iter().chain(own).collect::<Vec<_>>())?.require_valid()
}
