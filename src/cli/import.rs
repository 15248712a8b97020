//! `ranchpath import`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use clap::Args;

use super::input::{in_input, input_name, is_standard_stream, open, read_input};
use super::output::Destination;
use super::{Answer, Failure, say};
use crate::catalog::Catalog;
use crate::estate::{Estate, Key, Rancher, RawFields, Table, UNKNOWN, valid_name};
use crate::finding::Severity;
use crate::import::live::Live;
use crate::import::{Importer, MAX_INPUT_MIB, Message};
use crate::io::{InputError, files};
use crate::report::{self, format_named_by};

const FORMATS: [&str; 2] = ["toml", "json"];

#[derive(Args)]
#[command(after_help = "\
It reads `kubectl get nodes`, `kubectl version`, `helm list -A`, RKE1's cluster.yml, Rancher's objects and CSV.

Examples:
  ranchpath import --live -o estate.toml
  ranchpath import --live --context rancher --context shop --into estate.toml
  kubectl get nodes -o wide | ranchpath import --name shop --rancher 2.8.5
  ranchpath import clusters.csv shop=nodes.txt shop=helm.txt")]
pub struct Arguments {
    /// A file, or - for standard input; NAME says which cluster it is from
    #[arg(value_name = "[NAME=]FILE")]
    files: Vec<PathBuf>,
    /// Bring this estate file up to date, and keep what you added to it
    #[arg(long, value_name = "ESTATE")]
    into: Option<PathBuf>,
    /// Write to this file, or to standard output for -, and leave that of --into as it is
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// toml for the estate file, or json for the estate with the messages [default: by the output file's extension, or else toml]
    #[arg(long, value_parser = FORMATS, ignore_case = true)]
    format: Option<String>,
    #[command(flatten)]
    live: LiveFlags,
    #[command(flatten)]
    facts: Facts,
}

#[derive(Args)]
#[command(next_help_heading = "From the cluster")]
struct LiveFlags {
    /// Ask your kubectl and helm; on the cluster that Rancher runs on, that reads the whole estate
    #[arg(long)]
    live: bool,
    /// A kube context to read, in place of the current one; it repeats
    #[arg(long, requires = "live", value_name = "NAME")]
    context: Vec<String>,
    /// How long each command may take [default: 60]
    #[arg(long, requires = "live", value_name = "SECONDS", value_parser = clap::value_parser!(u16).range(1..))]
    timeout: Option<u16>,
    /// Do not run helm, which needs the right to list secrets
    #[arg(long, requires = "live")]
    no_helm: bool,
}

#[derive(Args)]
#[command(next_help_heading = "What the inputs do not say")]
struct Facts {
    /// The cluster that the files are from, where they name none
    #[arg(long)]
    name: Option<String>,
    /// The Rancher that manages the clusters
    #[arg(long, value_name = "VERSION")]
    rancher: Option<String>,
    /// community or prime
    #[arg(long)]
    edition: Option<String>,
    /// A cluster's distribution; it repeats, as the next three do
    #[arg(long, value_name = "[CLUSTER=]VALUE")]
    distribution: Vec<String>,
    /// That of its control plane, or Harvester's own
    #[arg(long, value_name = "[CLUSTER=]VALUE")]
    version: Vec<String>,
    /// The releases of its Windows nodes, or none
    #[arg(long, value_name = "[CLUSTER=]VALUE")]
    windows: Vec<String>,
    /// provisioned or imported
    #[arg(long, value_name = "[CLUSTER=]VALUE")]
    managed: Vec<String>,
}

pub fn run(arguments: &Arguments, catalog: &Catalog) -> Result<Answer, Failure> {
    let Arguments { files, into, output, format, live, facts } = arguments;
    let format = match (format, output) {
        (None, Some(output)) => format_named_by(output, &FORMATS).map_err(|error| in_input(error, output))?,
        _ => format.as_deref(),
    };
    let (is_json, inputs) = (format.is_some_and(|it| it.eq_ignore_ascii_case("json")), inputs(files, live.live)?);
    let paths: Vec<&Path> = inputs.iter().map(|(_, path)| *path).chain(into.as_deref()).collect();
    if paths.iter().filter(|path| is_standard_stream(path)).count() > 1 {
        return Err(InputError::new("standard input can be read only once").into());
    }
    let mut importer = Importer::default();
    facts.state(&mut importer, catalog)?;
    for &(name, path) in &inputs {
        match open(path).and_then(|input| files::read_lossy(MAX_INPUT_MIB, input)) {
            Ok(text) => importer.read(&input_name(path), name.map(valid_name).transpose()?.as_deref(), &text, catalog),
            Err(error) => importer.fail(&in_input(error, path)),
        }
    }
    if let Some(name) = &facts.name {
        importer.name(name);
    }
    live.read(&mut importer, catalog);
    let failure = if importer.is_unfinished() { Answer::Unfinished } else { Answer::BadInput };
    if importer.is_empty() {
        importer.messages().iter().for_each(tell);
        return Ok(failure);
    }

    // It is read last, so that an edit made in the meantime is kept.
    let read = |path| read_input(path, |text| Ok((text.to_owned(), Estate::parse(text, catalog)?)));
    let (text, estate) = into.as_deref().map(read).transpose()?.unwrap_or_default();
    let import = importer.merge(&text, &estate, catalog)?;
    import.messages.iter().for_each(tell);
    if into.is_some() {
        import.changes.iter().for_each(|change| say(change));
        if import.changes.is_empty() {
            say("Nothing has changed.");
        }
    }
    let (output, into) = (output.as_deref(), into.as_deref());
    let checked = |file| Destination::checked(file, &paths, catalog);
    let own = into.filter(|&into| !is_standard_stream(into) && output.is_none_or(|it| files::are_same(it, into)));
    let holds_it = |path: &Path| path.is_file() && files::read(path).is_ok_and(|old| old == import.text);
    match own {
        _ if is_json => checked(output)?.write(&report::json(&import))?,
        _ if own.or(output).is_some_and(holds_it) => {}
        Some(into) => Destination::File(into).write(&import.text)?,
        None => checked(output)?.write(&import.text)?,
    }
    Ok(if import.messages.iter().any(|it| it.severity == Severity::Error) { failure } else { Answer::Done })
}

fn tell(message: &Message) {
    say(&format!("{}: {}", message.severity, message.in_words()));
}

/// Each file with the name before it. A file that has `=` in its own name is taken whole.
fn inputs(files: &[PathBuf], is_live: bool) -> Result<Vec<(Option<&str>, &Path)>, InputError> {
    if files.is_empty() && !is_live {
        let error = InputError::new("there is nothing to import").help("name files, pipe output in, or give --live");
        return if io::stdin().is_terminal() { Err(error) } else { Ok(vec![(None, Path::new("-"))]) };
    }
    let named = files.iter().map(|file| match file.to_str().and_then(|text| text.split_once('=')) {
        Some((name, path)) if !file.exists() => (Some(name), Path::new(path)),
        _ => (None, file.as_path()),
    });
    Ok(named.collect())
}

impl LiveFlags {
    fn read(&self, importer: &mut Importer, catalog: &Catalog) {
        let limit = self.timeout.map_or(crate::kube::DEFAULT_LIMIT, |seconds| Duration::from_secs(seconds.into()));
        let may_ask = io::stdin().is_terminal() && io::stderr().is_terminal();
        if self.live {
            let live = Live { contexts: self.context.clone(), limit, uses_helm: !self.no_helm, may_ask };
            live.read(importer, catalog, &|stage| say(&stage), &AtomicBool::new(false));
        }
    }
}

impl Facts {
    fn state(&self, importer: &mut Importer, catalog: &Catalog) -> Result<(), InputError> {
        self.name.as_deref().map(valid_name).transpose().map_err(|error| error.origin("--name"))?;
        let blank = RawFields::default().with(Key::NAME, Some("blank")).with(Key::DISTRIBUTION, Some(UNKNOWN));
        let blank = blank.with(Key::VERSION, Some(UNKNOWN));
        for (key, value) in [(Key::VERSION, &self.rancher), (Key::EDITION, &self.edition)] {
            let Some(value) = value else { continue };
            Rancher::read(&blank.clone().with(key, Some(value))).map_err(super::in_flag)?;
            importer.add_rancher_flag(key, value);
        }
        let flags = [
            (Key::DISTRIBUTION, &self.distribution),
            (Key::VERSION, &self.version),
            (Key::WINDOWS, &self.windows),
            (Key::MANAGED, &self.managed),
        ];
        for (key, flag) in flags.into_iter().flat_map(|(key, flags)| flags.iter().map(move |flag| (key, flag))) {
            let (cluster, value) = flag.rsplit_once('=').map_or((None, &**flag), |(name, value)| (Some(name), value));
            blank.clone().with(key, Some(value)).cluster(catalog).map_err(|it| it.error.origin(format!("--{key}")))?;
            importer.add_cluster_flag(cluster, key, value);
        }
        Ok(())
    }
}
