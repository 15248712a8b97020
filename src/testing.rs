//! Ways in for the tests and the fuzzer, to what only the command line reaches otherwise.

use crate::catalog::Catalog;
use crate::estate::{Cluster, Estate, Key, RawFields};
use crate::import::Importer;
use crate::io::InputError;
use crate::kube::jq::{Filter, Json};
pub use crate::scan::landings;
use crate::scan::{self, Manifests, Platform};

/// What `--cluster SPEC` stands for.
pub fn cluster(catalog: &Catalog, spec: &str) -> Result<Cluster, InputError> {
    RawFields::from_spec(spec)?.with(Key::NAME, Some("flagged")).cluster(catalog).map_err(|error| error.error)
}

/// The estate file that `import` writes for a text.
pub fn imported(catalog: &Catalog, text: &str) -> Option<Result<String, InputError>> {
    let mut importer = Importer::default();
    importer.read("paste", None, text, catalog);
    (!importer.is_empty()).then(|| importer.merge("", &Estate::default(), catalog).map(|import| import.text))
}

/// What `scan --fix --unsafe` makes of a text, unless it refuses.
pub fn fixed(catalog: &Catalog, text: &str, from: &Platform, to: &Platform) -> Option<String> {
    let mut manifests = Manifests::default();
    manifests.add("text", text.into());
    scan::fixes(catalog, &manifests, Some(from), to, true)
        .pop()
        .map_or(Some(text.into()), |(_, fixed)| Some(fixed?.text))
}

/// Takes the terminal as the app does, and panics, which no input makes the app do.
pub fn panic_with_the_terminal() {
    let _open = crate::tui::terminal::open();
    panic!("on purpose");
}

/// The system and the line that a node's `osImage` stands for.
pub fn system(catalog: &Catalog, os_image: &str) -> Option<(String, Option<String>)> {
    let release = catalog.read_system(os_image)?;
    Some((release.system.name.clone(), release.line.map(|row| row.line.to_string())))
}

/// What `preflight` makes of a filter and some JSON, unless the filter fails.
pub fn jq(filter: &str, json: &str) -> Option<Vec<String>> {
    Filter::compile(filter)?.run(Json::parse(json)?)
}

/// The app's keys, as a table in Markdown.
pub fn keys() -> String {
    let rows = crate::tui::key_sections().into_iter().flat_map(|(place, labels)| {
        labels.into_iter().enumerate().map(move |(index, label)| {
            let keys = itertools::join(label.keys.iter().map(|key| format!("`{key}`")), " ");
            format!("| {} | {keys} | {} |\n", if index == 0 { place } else { "" }, label.help)
        })
    });
    format!("| Where | Key | What it does |\n| --- | --- | --- |\n{}", rows.collect::<String>())
}
