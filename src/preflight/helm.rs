//! Helm's releases in the shape of Rancher's Apps, so that one probe reads both. Their values are never read.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::io::yaml;
use crate::scan::helm_release::{Release, decode};
use crate::sorting::SortSlice;

pub const SELECTOR: &str = "--selector=owner=helm,status notin (superseded,uninstalled)";

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct Resource {
    api_version: String,
    kind: String,
}

/// `None` if a release cannot be read.
pub fn as_apps(secrets: &str) -> Option<String> {
    let list: Value = serde_json::from_str(secrets).ok()?;
    let stored = list["items"].as_array()?.iter().filter_map(|secret| secret["data"]["release"].as_str());
    let mut releases: Vec<Release> = stored.map(|text| decode(text, 2)).collect::<Option<_>>()?;
    releases.order_by(|a, b| (&a.namespace, &a.name, a.version).cmp(&(&b.namespace, &b.name, b.version)));
    let app = |revisions: &[Release]| {
        let last = revisions.last()?;
        // After a failed upgrade, Helm still starts from the revision that is deployed.
        let current = revisions.iter().rfind(|it| it.info.status == "deployed").unwrap_or(last);
        let resources: Vec<Option<Resource>> = yaml::documents(&current.manifest).ok()?;
        let spec = json!({ "info": { "status": last.info.status }, "chart": last.chart, "resources": resources });
        Some(json!({ "kind": "App", "metadata": { "name": last.name, "namespace": last.namespace }, "spec": spec }))
    };
    let apps = releases.chunk_by(|a, b| (&a.namespace, &a.name) == (&b.namespace, &b.name)).map(app);
    Some(json!({ "items": apps.collect::<Option<Vec<_>>>()? }).to_string())
}
