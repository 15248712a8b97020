//! The estate that a command is given, as a file or as flags.

use std::path::Path;

use clap::Args;

use super::input::read_estate;
use super::{bad_flag, in_flag};
use crate::catalog::Catalog;
use crate::estate::{ClusterSet, Estate, Key, Rancher, RawFields, Table};
use crate::io::{InputError, choose};
use crate::text::quoted;

#[derive(Args)]
#[command(next_help_heading = "The estate, without a file")]
pub struct EstateFlags {
    /// The Rancher that runs now
    #[arg(long, value_name = "VERSION")]
    rancher: Option<String>,
    /// community or prime; it also overrides the file's [default: community]
    #[arg(long)]
    edition: Option<String>,
    /// helm or docker [default: helm]
    #[arg(long, requires = "rancher")]
    install: Option<String>,
    /// The cluster that Rancher runs on
    #[arg(long, value_name = "SPEC")]
    local: Option<String>,
    /// A cluster, as [NAME=]DISTRIBUTION:VERSION[:KEY=VALUE]...; it repeats
    #[arg(long, value_name = "SPEC")]
    cluster: Vec<String>,
}

impl EstateFlags {
    /// The flags that cannot go with a file.
    pub const IDS: [&str; 4] = ["rancher", "install", "local", "cluster"];

    pub fn describe_one(&self) -> bool {
        self.rancher.is_some() || self.local.is_some() || !self.cluster.is_empty()
    }

    /// The estate in the file at `path`, or else the one that the flags describe.
    pub fn or_file(&self, path: Option<&Path>, catalog: &Catalog) -> Result<Estate, InputError> {
        let mut estate = match path {
            Some(path) => read_estate(path, catalog)?,
            None => self.estate(catalog)?,
        };
        if estate.is_empty() {
            let error = InputError::new("there is no Rancher and no cluster");
            return Err(match path {
                Some(path) => error.help("add a [rancher] or a [[cluster]] table").origin(path.display()),
                None => error.help("name an estate file, or give --rancher and --cluster"),
            });
        }
        if let Some(word) = &self.edition {
            let no_rancher = bad_flag("--edition", "there is no Rancher to have an edition", "give its version");
            let rancher = estate.rancher.as_mut().ok_or(no_rancher)?;
            rancher.edition = choose("edition", word).map_err(|error| error.origin("--edition"))?;
        }
        Ok(estate)
    }

    fn estate(&self, catalog: &Catalog) -> Result<Estate, InputError> {
        let raw =
            |version| RawFields::default().with(Key::VERSION, Some(version)).with(Key::INSTALL, self.install.as_ref());
        let rancher = self.rancher.as_ref().map(|version| Rancher::read(&raw(version))).transpose().map_err(in_flag)?;
        let estate = Estate { rancher, ..Estate::default() };
        let mut cluster_set = ClusterSet::new(&estate);
        let local = self.local.iter().map(|spec| ("--local", spec, "local".into()));
        let others = (1..).zip(&self.cluster).map(|(number, spec)| ("--cluster", spec, format!("cluster-{number}")));
        let clusters = local.chain(others).map(|(flag, spec, default_name): (_, _, String)| {
            let in_spec = |error: InputError| error.origin(format!("{flag} {}", quoted(spec)));
            let mut raw = RawFields::from_spec(spec).map_err(in_spec)?;
            if raw.get(Key::NAME).is_none() {
                raw.set(Key::NAME, &default_name);
            }
            if flag == "--local" {
                raw.set(Key::LOCAL, "true");
            }
            cluster_set.enter(&raw, catalog).map_err(|error| in_spec(error.error))
        });
        Ok(Estate { clusters: clusters.collect::<Result<_, _>>()?, ..estate })
    }
}
