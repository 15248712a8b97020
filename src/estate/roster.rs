//! What the clusters of one estate may not have in common.

use std::collections::HashSet;

use super::{Cluster, FieldError, Key};
use crate::error::InputError;
use crate::text::quoted;

pub struct Roster {
    has_rancher: bool,
    local: Option<String>,
    names: HashSet<String>,
}

impl Roster {
    pub fn new(has_rancher: bool) -> Self {
        Self { has_rancher, local: None, names: HashSet::new() }
    }

    /// Takes the cluster in, unless it clashes with those before it.
    pub fn admit(&mut self, cluster: &Cluster) -> Result<(), FieldError> {
        let refuse = |key: Key, cause: String, help: &str| Err(key.fault(InputError::new(cause).help(help)));
        if !self.names.insert(cluster.name.to_lowercase()) {
            return refuse(Key::Name, format!("two clusters are named {}", quoted(&cluster.name)), "rename one");
        }
        if !cluster.local {
            return Ok(());
        }
        if !self.has_rancher {
            let cause = "a local cluster is the one that Rancher runs on, and there is no Rancher".into();
            return refuse(Key::Local, cause, "give Rancher's version, or make the cluster not local");
        }
        match self.local.replace(cluster.name.clone()) {
            Some(first) => {
                let cause = format!("{} and {} are both local", quoted(&first), quoted(&cluster.name));
                refuse(Key::Local, cause, "only the cluster that Rancher runs on is")
            }
            None => Ok(()),
        }
    }
}
