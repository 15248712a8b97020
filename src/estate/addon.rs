//! An add-on or a chart that is installed in a cluster.

use std::collections::BTreeMap;

use serde::Serialize;

use super::access::argument;
use super::cluster::or_unknown;
use super::fields::{Shape, Table, optional, required, table, value, values};
use super::{FieldError, Key, RawFields, RawValue, UNKNOWN};
use crate::catalog::Chart;
use crate::io::InputError;
use crate::version::{Span, Version};

table! {
    /// An add-on that is installed in a cluster.
    #[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
    #[non_exhaustive]
    pub struct Addon {
        /// That of the application, or of the chart for one that is planned by its chart. `None` if unknown.
        #[serde(serialize_with = "or_unknown")]
        version: Option<Version> = required("1.5.1").or_unknown();
        /// In one of Rancher's charts, the version after `+up`.
        upstream?: Version = optional(), UPSTREAM;
        /// The Kubernetes minors that the installed chart itself says it is for.
        kubernetes?: Span = optional();
        /// The name of its Helm release.
        release?: String = argument();
        /// The namespace of that release.
        namespace?: String = argument();
    }
}

value!(Span, Shape::Text, |_, raw| raw.text.parse(), |it| RawValue::text(it));
value!(
    BTreeMap<String, Addon>,
    Shape::Pairs(&Shape::Versioned(Addon::fields)),
    |_, raw| values::pairs(raw, "longhorn=1.5.3", values::addon_name, Addon::at),
    |addons| RawValue::pairs(addons.iter().map(|(name, addon)| (name, addon.whole_version())))
);

impl Addon {
    pub(crate) fn at(version: &str) -> Result<Self, InputError> {
        Self::of(&RawFields::default().with(Key::VERSION, Some(version))).map_err(|it| it.error)
    }

    /// Reads its fields. The version may be one of Rancher's, such as `103.1.0+up45.31.1`, in which Helm's labels and OCI
    /// tags have `_` for `+`.
    pub(crate) fn of(raw: &RawFields) -> Result<Self, FieldError> {
        let whole = raw.get(Key::VERSION).unwrap_or_default().to_lowercase();
        let Some((own, upstream)) = whole.split_once("+up").or(whole.split_once("_up")) else { return Self::read(raw) };
        Self::read(&raw.clone().with(Key::VERSION, Some(own)).with(Key::UPSTREAM, upstream.split('-').next()))
    }

    pub(crate) fn whole_version(&self) -> String {
        let upstream = self.upstream.as_ref().map(|it| format!("+up{it}")).unwrap_or_default();
        self.version.as_ref().map_or(UNKNOWN.into(), |version| format!("{version}{upstream}"))
    }

    /// Whether its version is that of a chart in Rancher's repository.
    pub(crate) fn is_ranchers(&self) -> bool {
        self.version.as_ref().is_some_and(|it| it.minor().major >= Chart::FIRST_MAJOR_OF_RANCHER)
    }

    /// The version of the application, for an add-on that is planned by that.
    pub(crate) fn application(&self) -> Option<&Version> {
        if self.is_ranchers() { self.upstream.as_ref() } else { self.version.as_ref() }
    }
}
