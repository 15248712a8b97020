//! The manifests in a release that Helm has stored in a Secret or a ConfigMap.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::read::GzDecoder;
use serde::{Deserialize, Serialize};

use super::manifests::MAX_FILE_MIB;
use super::tree::Node;
use crate::io::files;

/// The release's values hold secrets, so they are not read.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Release {
    pub name: String,
    pub manifest: String,
    pub namespace: String,
    /// Its revision.
    pub version: u32,
    pub info: Info,
    pub chart: Chart,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Chart {
    metadata: ChartMetadata,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct ChartMetadata {
    name: String,
    version: String,
    app_version: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Info {
    pub status: String,
}

/// If `object` stores a current Helm release: the key that holds it, and the release or why it cannot be read.
pub fn stored_in<'n>(kind: &str, object: &'n Node<'n>) -> Option<(&'n Node<'n>, Result<Release, String>)> {
    let label = |name| object.text_at(&["metadata", "labels", name]);
    let is_past = |status: &str| ["superseded", "uninstalled", "deleted"].contains(&&*status.to_lowercase());
    let is_helm_3 = object.text_of("type") == "helm.sh/release.v1" || label("owner") == "helm";
    let is_helm_2 = label("OWNER") == "TILLER";
    if !matches!(kind, "Secret" | "ConfigMap") || !(is_helm_3 || is_helm_2) {
        return None;
    }
    let stored = |field| Some((object.get(field)?.entry("release")?, field));
    let ((key, value), field) = stored("data").or_else(|| stored("stringData"))?;
    // A Secret's `data` is encoded once more.
    let layers = if kind == "Secret" && field == "data" { 2 } else { 1 };
    let release = match is_helm_2 {
        _ if is_past(label("status")) || is_past(label("STATUS")) => return None,
        true => Err("this is a release of Helm 2: scan the output of `helm get manifest`".into()),
        false => decode(value.text(), layers)
            .ok_or_else(|| format!("this Helm release is damaged, or larger than the limit of {MAX_FILE_MIB} MiB")),
    };
    (!release.as_ref().is_ok_and(|it| is_past(&it.info.status))).then_some((key, release))
}

/// `layers` is the number of times that it is encoded in base64.
pub fn decode(text: &str, layers: usize) -> Option<Release> {
    // Helm ignores line breaks in each layer of base64.
    let unwrap = |mut bytes: Vec<u8>, _| {
        bytes.retain(|byte| !byte.is_ascii_whitespace());
        BASE64_STANDARD.decode(bytes)
    };
    let packed = (0..layers).try_fold(text.as_bytes().to_vec(), unwrap).ok()?;
    serde_json::from_str(&files::read_within(MAX_FILE_MIB, GzDecoder::new(&packed[..])).ok()?).ok()
}
