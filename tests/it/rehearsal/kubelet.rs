//! Stands in for the kubelets: each machine is a node, pods get ready, and jobs finish.

use serde_json::{Value, json};

use super::api::{Api, name, ready, word};
use super::lab::Lab;

const NODES: &str = "/api/v1/nodes";

/// A version as a node reports it. A cloud is given only the minor.
pub fn reported(version: &str) -> String {
    let version = version.split("-rancher").next().unwrap().trim_start_matches('v');
    format!("v{version}{}", if version.matches('.').count() == 1 { ".1" } else { "" })
}

/// Gives back the images of the pods that are ready.
pub fn act(lab: &Lab, cluster: &str) -> Vec<String> {
    let (api, machines) = (lab.api(cluster), lab.machines(cluster));
    let nodes = api.list(NODES);
    for gone in nodes.iter().map(name).filter(|node| machines.iter().all(|(machine, _)| machine != node)) {
        api.delete(&format!("{NODES}/{gone}"));
    }
    for (machine, version) in &machines {
        let wanted = node(lab, machine, version);
        match nodes.iter().find(|it| name(it) == machine) {
            Some(node) => api.update(&format!("{NODES}/{machine}"), node, wanted),
            None => api.put(NODES, "Node", wanted),
        }
    }
    api.list("/api/v1/pods")
        .iter()
        .filter(|pod| pod["spec"]["nodeName"].is_string())
        .filter_map(|pod| run(lab, api, pod))
        .collect()
}

fn node(lab: &Lab, machine: &str, version: &str) -> Value {
    let (build, version) = (lab.read(&format!("machines/{machine}/windows")), reported(version));
    let (system, version) =
        if build.is_some() { ("windows", version.split('+').next().unwrap()) } else { ("linux", &*version) };
    let mut labels = json!({ "kubernetes.io/os": system, "kubernetes.io/hostname": machine });
    build.into_iter().for_each(|build| labels["node.kubernetes.io/windows-build"] = build.into());
    if machine.ends_with("-server") {
        labels["node-role.kubernetes.io/control-plane"] = "true".into();
    }
    let (room, is_ready) =
        (json!({ "cpu": "64", "memory": "256Gi", "pods": "110" }), !lab.has_fault(&format!("down-{machine}")));
    let image = lab.read(&format!("machines/{machine}/system")).unwrap_or_default();
    let info = json!({ "kubeletVersion": version, "operatingSystem": system, "osImage": image });
    json!({
        "metadata": { "name": machine, "labels": labels },
        "status": { "nodeInfo": info, "conditions": ready(is_ready), "capacity": room, "allocatable": room },
    })
}

fn run(lab: &Lab, api: &Api, pod: &Value) -> Option<String> {
    let path = format!("/api/v1/namespaces/{}/pods/{}", word(&pod["metadata"]["namespace"]), name(pod));
    let image = word(&pod["spec"]["containers"][0]["image"]);
    if pod["metadata"]["deletionTimestamp"].is_string() {
        api.delete(&path);
    } else if pod["metadata"]["ownerReferences"][0]["kind"] != "Job" {
        let is_ready = !lab.has_fault(&format!("never-ready-{}", image.rsplit(':').next()?));
        api.update(&path, pod, json!({ "status": { "phase": "Running", "conditions": ready(is_ready) } }));
        return is_ready.then(|| image.into());
    } else if pod["status"]["phase"] == "Pending" {
        api.update(
            &path,
            pod,
            json!({ "status": { "phase": if lab.has_fault("hook") { "Failed" } else { "Succeeded" } } }),
        );
    }
    None
}
