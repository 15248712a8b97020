//! The ways to a cluster: a kube context of its own, or another context and Rancher's proxy.

use std::process::Command;

use serde_json::Value;

use super::{CommandError, HELM, KUBECTL, Runner};

/// The id of the cluster that Rancher runs on.
pub const LOCAL_ID: &str = "local";
const PROXY: &str = "/k8s/clusters/";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Connection {
    pub context: String,
    /// Another path on the context's own server.
    server: Option<String>,
}

impl Connection {
    pub fn direct(context: &str) -> Self {
        Self { context: context.into(), server: None }
    }

    pub fn kubectl(&self) -> Command {
        self.command(KUBECTL, ["--context", "--server"])
    }

    pub fn helm(&self) -> Command {
        self.command(HELM, ["--kube-context", "--kube-apiserver"])
    }

    fn command(&self, program: &str, [context, server]: [&str; 2]) -> Command {
        let mut command = Command::new(program);
        command.arg(format!("{context}={}", self.context)).args(self.server.iter().map(|it| format!("{server}={it}")));
        command
    }
}

/// The user's kube contexts. kubectl leaves their credentials out.
#[derive(Default)]
pub struct Kubeconfig(Value);

impl Kubeconfig {
    pub fn read(runner: Runner) -> Result<Self, CommandError> {
        let json = runner.capture(Command::new(KUBECTL).args(["config", "view", "-o", "json"]))?;
        serde_json::from_str(&json).map(Self).map_err(|_| CommandError::Other)
    }

    pub fn current(&self) -> Option<&str> {
        self.0["current-context"].as_str().filter(|it| !it.is_empty())
    }

    /// Rancher's address and the cluster's id, if Rancher issued the context.
    fn proxy(&self, context: &str) -> Option<(&str, &str)> {
        let named = |list: &str, name: &str| self.0[list].as_array()?.iter().find(|it| it["name"] == name);
        let cluster = named("clusters", named("contexts", context)?["context"]["cluster"].as_str()?)?;
        let (rancher, id) = cluster["cluster"]["server"].as_str()?.trim_end_matches('/').rsplit_once(PROXY)?;
        // An address can hold a password, which must not get into a list of arguments.
        (is_id(id) && !rancher.contains(['@', '?'])).then_some((rancher, id))
    }

    pub fn id_of(&self, context: &str) -> Option<&str> {
        self.proxy(context).map(|(_, id)| id)
    }

    /// The way to the cluster `id` with the sign-in of `context`. Only the last part of the address changes.
    pub fn through_rancher(&self, context: &str, id: &str) -> Option<Connection> {
        let (rancher, own) = self.proxy(context).filter(|_| is_id(id))?;
        Some(Connection { context: context.into(), server: (id != own).then(|| format!("{rancher}{PROXY}{id}")) })
    }
}

fn is_id(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_sign_in_goes_only_to_the_server_that_the_kubeconfig_names() {
        let server = |address: &str, id: &str| {
            let contexts = json!([{ "name": "a", "context": { "cluster": "b" } }]);
            let clusters = json!([{ "name": "b", "cluster": { "server": address } }]);
            Kubeconfig(json!({ "contexts": contexts, "clusters": clusters })).through_rancher("a", id)?.server
        };
        let own = "https://rancher.example/k8s/clusters/local/";
        assert_eq!(server(own, "c-m-1").unwrap(), "https://rancher.example/k8s/clusters/c-m-1");
        assert_eq!(["../../v3", "a@b", "a?b", ""].map(|id| server(own, id)), [const { None }; 4]);
        for address in ["https://rancher.example:6443", "https://me:secret@rancher.example/k8s/clusters/local"] {
            assert_eq!(server(address, "c-1"), None);
        }
    }
}
