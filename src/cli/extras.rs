//! What comes with the program: examples, schemas, completions and the man page.

use clap::builder::PossibleValuesParser;
use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;

use super::output::deliver;
use super::{Answer, Cli, Failure};
use crate::error::InputError;
use crate::estate::EXAMPLES;
use crate::report::schema;

#[derive(Subcommand)]
pub enum Extra {
    /// Print an example of an estate file
    #[command(
        after_help = "Examples:\n  ranchpath example > example.toml\n  ranchpath example mixed-fleet | ranchpath plan - --brief"
    )]
    Example {
        /// Which one
        #[arg(default_value = EXAMPLES[0].0, value_parser = PossibleValuesParser::new(EXAMPLES.map(|(name, _)| name)))]
        name: String,
    },
    /// Print the JSON Schema of the estate file, or of a command's JSON
    #[command(after_help = "Examples:\n  ranchpath schema estate --strict > estate.schema.json")]
    Schema {
        /// The estate file, or the JSON's own kind
        #[arg(value_parser = schema::KINDS)]
        kind: String,
        /// Refuse the fields that this release does not know
        #[arg(long)]
        strict: bool,
    },
    /// Print the completions for a shell
    #[command(after_help = "Examples:\n  ranchpath completions bash > ranchpath.bash")]
    Completions {
        /// Which one
        shell: Shell,
    },
    /// Print the man page of the program, or of one command
    #[command(after_help = "Examples:\n  ranchpath man > ranchpath.1\n  ranchpath man plan > ranchpath-plan.1")]
    Man {
        /// A command, such as plan
        command: Vec<String>,
    },
}

pub fn run(extra: &Extra) -> Result<Answer, Failure> {
    let mut bytes = Vec::new();
    match extra {
        Extra::Example { name } => {
            bytes.extend(EXAMPLES.iter().filter(|(own, _)| own == name).flat_map(|(_, it)| it.bytes()))
        }
        Extra::Schema { kind, strict } => bytes = schema::of(kind, *strict)?.into(),
        Extra::Completions { shell } => clap_complete::generate(*shell, &mut Cli::command(), "ranchpath", &mut bytes),
        Extra::Man { command } => {
            let page = clap_mangen::Man::new(subcommand(command)?);
            page.render(&mut bytes).map_err(|error| Failure::Unfinished(error.to_string()))?;
        }
    }
    deliver(None, &String::from_utf8_lossy(&bytes), []).map(|()| Answer::Done)
}

fn subcommand(words: &[String]) -> Result<clap::Command, InputError> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    words.iter().try_fold(root, |parent, word| {
        let names: Vec<&str> = parent.get_subcommands().map(clap::Command::get_name).collect();
        parent.find_subcommand(word).cloned().ok_or_else(|| InputError::unknown("command", word, &names))
    })
}
