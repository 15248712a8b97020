//! `ranchpath common`.

use clap::Args;

use super::output::Output;
use super::{Answer, AsOf, Failure};
use crate::catalog::Catalog;
use crate::common::Provider;
use crate::estate::plausible_minor;
use crate::io::InputError;
use crate::report::{self, Format};

#[derive(Args)]
#[command(after_help = "\
Examples:
  ranchpath common eks aks gke
  ranchpath common eks k3s rancher-2.14
  ranchpath common eks aks gke --from 1.33 -o adoption.md")]
pub struct Arguments {
    /// eks, aks, gke, rke2, k3s, rke1, or a line like rancher-2.14
    #[arg(required = true, value_name = "PROVIDER", value_delimiter = ',')]
    providers: Vec<String>,
    /// Write the checklist for a project that is at this minor, in Markdown
    #[arg(long, value_name = "MINOR")]
    from: Option<String>,
    #[command(flatten)]
    as_of: AsOf,
    #[command(flatten)]
    output: Output,
}

pub fn run(Arguments { providers, from, as_of, output }: &Arguments, catalog: &Catalog) -> Result<Answer, Failure> {
    let words = providers.iter().filter(|word| !word.trim().is_empty());
    let providers: Vec<Provider> = words.map(|word| word.parse()).collect::<Result<_, _>>()?;
    let minor = |text| plausible_minor(text, catalog).map_err(|error| error.origin("--from"));
    let from = from.as_deref().map(minor).transpose()?;
    let common = crate::common(catalog, &providers, as_of.day()?)?;
    let result = match (from, output.format_or(if from.is_some() { Format::Markdown } else { Format::Text })?) {
        (None, format) => report::common::render(catalog, &common, format, output.prose_layout()),
        (Some(from), Format::Markdown) => report::common::adoption(catalog, &common, from)?,
        (Some(_), _) => {
            return Err(InputError::new("the checklist is written only in Markdown").origin("--from").into());
        }
    };
    output.destination(&[], catalog)?.write(&result)?;
    Ok(if common.recommended.is_some() { Answer::Done } else { Answer::No })
}
