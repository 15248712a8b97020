//! A cluster in one word: `[NAME=]DISTRIBUTION:VERSION[:KEY=VALUE]...`.

use super::{Cluster, Key, RawFields, RawValue, Table};
use crate::io::InputError;
use crate::text::{nearest, quoted};
use crate::version::Version;

impl RawFields {
    pub fn from_spec(spec: &str) -> Result<Self, InputError> {
        let help = "write [NAME=]DISTRIBUTION:VERSION[:KEY=VALUE], as in shop=rke1:1.19:windows=2019";
        let lacks = |text: &str, what| InputError::new(format!("{} has no {what}", quoted(text))).help(help);
        let mut parts = spec.split(':');
        let (Some(head), Some(version)) = (parts.next(), parts.next()) else {
            return Err(lacks(spec, "`:` before a version"));
        };
        let (name, distribution) = head.rsplit_once('=').unwrap_or(("", head));
        let mut raw = Self::default();
        raw.set(Key::NAME, name);
        raw.set(Key::DISTRIBUTION, distribution);
        raw.set(Key::VERSION, version);
        for part in parts.filter(|part| !part.trim().is_empty()) {
            let (word, value) = part.split_once('=').ok_or_else(|| lacks(part, "`=`"))?;
            let key = Cluster::key(word).map_err(|error| with_advice_on_addon(error, word, value))?;
            if raw.get(key).is_some() {
                let error = InputError::new(format!("`{key}` is given twice"));
                return Err(error.help("give it once, with commas for a list"));
            }
            raw.put(key, if key == Key::MANIFESTS { RawValue::list(value.split(',')) } else { RawValue::text(value) });
        }
        Ok(raw)
    }
}

/// An unknown key that has a version, and is no misspelling, is most likely an add-on.
fn with_advice_on_addon(error: InputError, word: &str, value: &str) -> InputError {
    let keys = Vec::from_iter(Cluster::keys().map(Key::name));
    if nearest(word, &keys).is_some() || value.parse::<Version>().is_err() {
        return error;
    }
    error.help(format!("if it is an add-on, write {}", quoted(&format!("{}={word}={value}", Key::ADDONS))))
}
