//! Tells the files that ranchpath reads from those that its output may replace.

use std::path::Path;

use strum::Display;

use crate::catalog::Catalog;
use crate::check::Order;
use crate::import::Importer;
use crate::io::files;
use crate::report::schedule::CSV_HEADER;
use crate::report::schema::KINDS;

/// Enough to tell a file's kind, however large it is.
const HEAD_KIB: u64 = 256;

/// A kind of file that someone wrote or collected, and that no command can make again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display)]
pub enum Input {
    #[strum(to_string = "an estate")]
    Estate,
    #[strum(to_string = "an overlay or other TOML")]
    Toml,
    #[strum(to_string = "manifests or other YAML")]
    Yaml,
    #[strum(to_string = "JSON that ranchpath did not write")]
    Json,
    #[strum(to_string = "something to import")]
    Import,
    #[strum(to_string = "steps to check")]
    Order,
    #[strum(to_string = "a key, or something other than text")]
    Other,
}

/// What the file holds, unless it is absent, empty, an earlier result or other prose. A syntax error does not hide it.
pub fn input_in(path: &Path, catalog: &Catalog) -> Option<Input> {
    let text = path.is_file().then(|| files::read_head(HEAD_KIB, path))?.unwrap_or_default();
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    // A copy keeps the extension inside its name, and so may a report on it.
    let (name, is_report) = (path.file_name()?.to_string_lossy().to_lowercase(), ["md", "txt"].contains(&&*extension));
    // A runbook has YAML of its own, in its fenced blocks.
    let unfenced = || text.lines().map(str::trim_end).take_while(|line| !line.starts_with("```"));
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    if path.metadata().is_ok_and(|it| it.len() == 0)
        || first.starts_with('{') && is_result(&text)
        || first == CSV_HEADER
    {
        None
    } else if unfenced().any(is_of_estate) {
        Some(Input::Estate)
    } else if extension == "toml" || first.split_once('=').is_some_and(|(key, _)| is_key(key.trim())) {
        Some(Input::Toml)
    } else if first.starts_with(['{', '[']) {
        Some(Input::Json)
    } else if name.split('.').skip(1).any(|it| ["yaml", "yml"].contains(&it)) && !is_report
        || unfenced().any(is_of_manifest)
    {
        Some(Input::Yaml)
    } else if ["csv", "tsv", "gz"].contains(&&*extension) || !Order::is_runbook(&text) && is_importable(&text, catalog)
    {
        Some(Input::Import)
    } else if text.contains('\0') || first.starts_with("-----BEGIN") {
        Some(Input::Other)
    } else {
        Order::parse(first, catalog).or_else(|_| Order::parse(&text, catalog)).ok().map(|_| Input::Order)
    }
}

fn is_key(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|it| it.is_ascii_alphanumeric() || "_-.".contains(it))
}

fn is_of_estate(line: &str) -> bool {
    let line = line.trim_start().to_lowercase();
    ["[rancher]", "[[cluster]", "[cluster]", "rancher.version", "cluster = ["].iter().any(|it| line.starts_with(it))
}

/// Kubernetes' objects, a Helm index, Rancher's metadata, or a Compose file.
fn is_of_manifest(line: &str) -> bool {
    ["apiVersion:", "- apiVersion:", "entries:", "releases:", "services:"].iter().any(|key| line.starts_with(key))
}

/// Whether it is our own JSON, or SARIF.
fn is_result(json: &str) -> bool {
    let json: String = json.split_whitespace().collect();
    let is_ours = KINDS.iter().any(|kind| json.contains(&format!(r#""kind":"{kind}""#)));
    is_ours && json.contains(r#""format":"#) || json.contains("/sarif-2.1.0.json\"")
}

fn is_importable(text: &str, catalog: &Catalog) -> bool {
    let mut importer = Importer::default();
    importer.read("", None, text, catalog);
    !importer.is_empty()
}
