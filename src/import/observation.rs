//! What the inputs show about one cluster, before any field is decided.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::claims::{Claims, Trust};
use super::sources::Flags;
use crate::estate::{Addon, Key, Node};
use crate::io::files::DAMAGED;
use crate::io::{InputError, choose};
use crate::text::quoted;
use crate::version::{Distribution, Version};

pub const UNKNOWN_RANCHER: &str = "Its version is unknown, so nothing can be planned. Give --rancher VERSION, or add \
    `kubectl get settings.management.cattle.io server-version` from the cluster that it runs on.";

/// A kind of input that describes one cluster, perhaps without naming it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Nodes,
    Server,
    Releases,
    Policies,
    Volumes,
    Apps,
    Setting,
    RkeConfig,
}

#[derive(Debug, Clone, Default)]
pub struct Observation {
    pub claims: Claims,
    /// Claims about the Rancher that runs on the cluster or manages it.
    pub rancher: Claims,
    /// The versions of the API servers.
    pub servers: Vec<Version>,
    /// The Harvester versions found.
    pub harvester: Vec<Version>,
    /// The version that the cluster's configuration, or Rancher's record, asks for.
    pub desired: Option<Version>,
    /// Oldest first.
    pub nodes: Vec<Node>,
    /// Nodes and node pools from a configuration. They are used only if no real node is known.
    pub planned_nodes: Vec<Node>,
    /// Whether the node list was filtered, or had an unreadable row.
    pub lacks_nodes: bool,
    /// Whether any node runs Windows.
    pub has_windows: bool,
    pub addons: BTreeMap<String, Addon>,
    /// From the arguments of the nodes.
    pub node_flags: Option<Flags>,
    /// Whether some node does not show its arguments.
    pub lacks_node_flags: bool,
    /// From the cluster's configuration.
    pub configured_flags: Option<Flags>,
    pub sources: BTreeSet<Source>,
    pub is_in_ranchers_list: bool,
    /// Whether `UPGRADE_SETTING` decides who upgrades the cluster.
    pub follows_upgrade_setting: bool,
    /// Whether this observation is `UPGRADE_SETTING` itself, set to false.
    pub turns_upgrades_off: bool,
    /// Whether the inputs were joined only because they are adjacent.
    pub is_joined_by_order: bool,
    /// The names of the inputs.
    pub origins: Vec<String>,
}

impl Observation {
    pub fn of(source: Source) -> Self {
        Self { sources: [source].into(), ..Self::default() }
    }

    /// Removes the values that were not valid UTF-8, with an error for each.
    pub fn withdraw_damaged(&mut self) -> impl Iterator<Item = InputError> + use<> {
        let mut values = [self.claims.withdraw_damaged(), self.rancher.withdraw_damaged()].concat();
        let is_damaged = |Node { name, zone, pool, os_image, .. }: &Node| {
            [zone, pool, os_image].into_iter().flatten().chain([name]).any(|text| text.contains(DAMAGED))
        };
        for nodes in [&mut self.nodes, &mut self.planned_nodes] {
            let damaged = Vec::from_iter(nodes.extract_if(.., |node| is_damaged(node)));
            self.lacks_nodes |= !damaged.is_empty();
            values.extend(damaged.into_iter().map(|node| node.name));
        }
        let damaged = |value: String| InputError::new(format!("{} is not UTF-8 text, and is left out", quoted(&value)));
        values.into_iter().map(move |value| damaged(value).help("save the file as UTF-8"))
    }

    pub fn distribution(&self) -> Option<Distribution> {
        choose("", self.claims.get(Key::DISTRIBUTION)?).ok()
    }

    pub fn is_local(&self) -> bool {
        self.claims.at_least(Trust::Seen, Key::LOCAL).is_some()
    }

    pub fn id(&self) -> Option<&str> {
        self.claims.get(Key::ID)
    }

    pub fn context(&self) -> Option<&str> {
        self.claims.get(Key::CONTEXT)
    }

    /// The name that the user gave with the input.
    pub fn given_name(&self) -> Option<&str> {
        self.claims.at_least(Trust::Stated, Key::NAME)
    }

    /// The cluster's name, or else the last part of its context, where EKS puts the name.
    pub fn name(&self) -> Option<&str> {
        self.claims.get(Key::NAME).or_else(|| self.context()?.rsplit('/').next())
    }

    /// Whether the observation describes only Rancher, and no cluster.
    pub fn is_rancher_only(&self) -> bool {
        self.claims.is_empty() && self.sources.is_empty()
    }

    pub fn is_anonymous(&self) -> bool {
        !self.sources.is_empty() && self.name().is_none()
    }

    /// Does nothing for an entry in a list of clusters, which has its own name.
    pub fn set_name(&mut self, name: &str) {
        if !self.sources.is_empty() {
            self.claims.make(Trust::Stated, Key::NAME, name);
        }
    }

    /// Whether the observation is consistent with `distribution`.
    pub fn could_run(&self, distribution: Option<Distribution>) -> bool {
        let inside = |it| if it == Distribution::Harvester { Distribution::Rke2 } else { it };
        self.distribution().zip(distribution).is_none_or(|(own, other)| inside(own) == inside(other))
    }

    /// Infers the distribution from a version's suffix.
    pub fn read_suffix(&mut self, trust: Trust, version: &Version) {
        if let Some(named) = version.distribution() {
            self.claims.make(trust, Key::DISTRIBUTION, named.key());
        }
    }

    pub fn add_server_version(&mut self, version: Version) {
        self.read_suffix(Trust::Seen, &version);
        self.servers.push(version);
    }

    pub fn set_desired_version(&mut self, version: Version) {
        self.read_suffix(Trust::Recorded, &version);
        self.desired.get_or_insert(version);
    }

    pub fn mark_under_rancher(&mut self) {
        self.rancher.unknown(Key::VERSION, UNKNOWN_RANCHER);
    }

    pub fn mark_as_local(&mut self) {
        self.mark_under_rancher();
        self.claims.make(Trust::Seen, Key::LOCAL, true);
    }

    pub fn merge(&mut self, other: Self) {
        self.claims.merge(other.claims);
        self.rancher.merge(other.rancher);
        self.servers.extend(other.servers);
        self.harvester.extend(other.harvester);
        self.desired = self.desired.take().or(other.desired);
        let named: HashSet<&str> = other.nodes.iter().map(|node| &*node.name).collect();
        let rest: Vec<Node> = self.nodes.iter().filter(|node| !named.contains(&*node.name)).cloned().collect();
        self.nodes = [fill_from(other.nodes, &self.nodes), rest].concat();
        self.planned_nodes.extend(other.planned_nodes);
        self.lacks_nodes |= other.lacks_nodes;
        self.has_windows |= other.has_windows;
        for (name, mut addon) in other.addons {
            // Only an App has the chart's range, and `helm list` may come after it.
            let same = self.addons.get(&name).filter(|own| own.version == addon.version);
            addon.kubernetes = addon.kubernetes.or_else(|| same?.kubernetes.clone());
            self.addons.insert(name, addon);
        }
        other.node_flags.into_iter().for_each(|flags| self.node_flags.get_or_insert_default().merge(flags));
        self.lacks_node_flags |= other.lacks_node_flags;
        other.configured_flags.into_iter().for_each(|flags| self.configured_flags.get_or_insert_default().merge(flags));
        self.sources.extend(other.sources);
        self.is_joined_by_order |= other.is_joined_by_order;
        self.is_in_ranchers_list |= other.is_in_ranchers_list;
        self.origins.extend(other.origins);
    }
}

/// `nodes`, with missing fields copied from the node of the same name in `known`.
pub fn fill_from(nodes: Vec<Node>, known: &[Node]) -> Vec<Node> {
    let known: HashMap<&str, &Node> = known.iter().map(|node| (&*node.name, node)).collect();
    let complete = |node: Node| match known.get(&*node.name).copied().cloned() {
        None => node,
        Some(old) => Node {
            name: node.name,
            roles: if node.roles.is_empty() { old.roles } else { node.roles },
            version: node.version.or(old.version),
            os: node.os.or(old.os),
            zone: node.zone.or(old.zone),
            pool: node.pool.or(old.pool),
            ready: node.ready.or(old.ready),
            cordoned: node.cordoned.or(old.cordoned),
            os_image: node.os_image.or(old.os_image),
            kernel: node.kernel.or(old.kernel),
            runtime: node.runtime.or(old.runtime),
            promotion: node.promotion.or(old.promotion),
        },
    };
    nodes.into_iter().map(complete).collect()
}
