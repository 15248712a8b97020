//! The operating systems that a cluster's Linux nodes run.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::fields::{Shape, value, values};
use super::{Cluster, Node, RawValue};
use crate::catalog::{Catalog, System, SystemRelease};
use crate::version::{Distribution, LineName, Minor};

/// Operating systems as people write them, such as `rhel 8.8`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct SystemNames(pub(crate) Vec<String>);

impl SystemNames {
    /// Whether it names none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

value!(
    SystemNames,
    Shape::List(&Shape::Text),
    |_, raw| {
        let names = raw.items(&[',', ';', '\n']).filter(|it| !it.eq_ignore_ascii_case(super::UNKNOWN));
        names.map(values::name).collect::<Result<_, _>>().map(SystemNames)
    },
    |names| RawValue::list(&names.0)
);
value!(
    BTreeMap<String, String>,
    Shape::Pairs(&Shape::TextOrNumber),
    |_, raw| values::pairs(raw, "rhel=9", values::addon_name, values::name),
    |lines| RawValue::pairs(lines)
);

impl Node {
    /// The major and minor of its kernel.
    pub(crate) fn kernel_line(&self) -> Option<Minor> {
        LineName::numbers(self.kernel.as_ref()?).and_then(|(major, minor)| Some(Minor::new(major, minor?)))
    }
}

impl Cluster {
    /// AKS, GKE and Harvester change their nodes' system themselves.
    pub(crate) fn has_own_systems(&self) -> bool {
        !matches!(self.distribution, Some(Distribution::Aks | Distribution::Gke | Distribution::Harvester))
    }

    pub(crate) fn linux_nodes(&self) -> impl Iterator<Item = &Node> {
        let is_windows = |node: &Node| node.os_image.as_ref().is_some_and(|it| it.starts_with("Windows"));
        self.nodes.iter().filter(move |node| node.windows().is_none() && !is_windows(node))
    }

    /// What `node_os` and the nodes say, each once.
    pub(crate) fn system_names(&self) -> impl Iterator<Item = &str> {
        let reported = self.linux_nodes().filter_map(|node| node.os_image.as_ref());
        self.node_os.0.iter().chain(reported).map(String::as_str).filter(|_| self.has_own_systems()).unique()
    }

    /// The systems that the catalog knows among those, and RKE1's Docker.
    pub(crate) fn systems<'a>(&self, catalog: &'a Catalog) -> Vec<SystemRelease<'a>> {
        let is_rke1 = self.distribution == Some(Distribution::Rke1);
        let runtimes = self.linux_nodes().filter_map(|node| node.runtime.as_deref()).filter(|_| is_rke1).unique();
        // Where every node reports its system, a line in `node_os` that they have left is out of date.
        let images: Option<Vec<_>> = self.linux_nodes().map(|node| node.os_image.as_deref()).unique().collect();
        let reported = Vec::from_iter(images.into_iter().flatten().filter_map(|text| catalog.read_system(text)));
        let is_current = |it: &SystemRelease| {
            let mut own = reported.iter().filter(|other| other.system.name == it.system.name).peekable();
            own.peek().is_none() || it.version.is_none() || own.any(|other| other.covers(it))
        };
        let known = self.system_names().chain(runtimes).filter_map(|text| catalog.read_system(text)).filter(is_current);
        known.filter(|it| is_rke1 || it.system.name != System::DOCKER).collect()
    }

    /// Whether every Linux node's system is stated and known, and has what `test` asks for.
    pub(crate) fn has_only_systems(&self, catalog: &Catalog, test: impl Fn(&SystemRelease) -> bool) -> bool {
        let names = self.system_names().map(|text| catalog.read_system(text));
        let systems = Vec::from_iter(names.filter(|it| it.is_none_or(|it| it.system.name != System::DOCKER)));
        let is_stated = !self.node_os.is_empty() || self.linux_nodes().all(|node| node.os_image.is_some());
        is_stated && !systems.is_empty() && systems.iter().all(|it| it.as_ref().is_some_and(&test))
    }
}
