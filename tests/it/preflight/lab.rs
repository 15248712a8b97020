//! A real control plane with a sound estate in it, and a stand-in for Rancher's proxy in front of it.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::{fs, thread};

use indexmap::IndexMap;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Run;
use crate::server::Server;

#[derive(Deserialize)]
pub struct Case {
    pub finds: String,
    #[serde(default)]
    sound: Vec<Value>,
    #[serde(default)]
    pub fault: Vec<Value>,
}

pub static CASES: LazyLock<IndexMap<String, Case>> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("../../preflight/checks.yaml")).unwrap());

/// The user `reader` has the documented role, and nothing else.
const READER: &str = r#"
set -e
kubectl create -f "$PROJECT/assets/preflight-role.yaml" -f "$PROJECT/assets/import-role.yaml"
kubectl create serviceaccount reader
kubectl create clusterrolebinding reader --clusterrole ranchpath-preflight --serviceaccount default:reader
kubectl create token reader >token
kubectl config set-credentials reader --token "$(cat token)"
kubectl config set-context reader --cluster test --user reader
"#;

pub struct Lab {
    pub server: Server,
    /// Whether the proxy plants its faults.
    pub has_faults: Arc<AtomicBool>,
}

fn is_built_in(object: &Value) -> bool {
    let group = object["apiVersion"].as_str().unwrap().split('/').next().unwrap();
    !group.contains('.') || group.ends_with(".k8s.io")
}

/// What the proxy answers by itself. Every cluster behind it is the one control plane.
fn own_answer(id: &str, path: &str, has_faults: bool) -> Option<String> {
    let version = match id {
        "c-hung" => loop {
            thread::park();
        },
        _ if has_faults => "v1.20.1",
        "c-old" => "v1.24.17",
        _ => "v1.33.5+rke2r1",
    };
    let series = r#"apiserver_requested_deprecated_apis{group="batch",removed_release="1.25",resource="cronjobs",subresource="",version="v1beta1"} 1"#;
    let gibibytes: u64 = if has_faults { 73 } else { 71 };
    Some(match path {
        "/version" => json!({ "major": "1", "minor": version.split('.').nth(1), "gitVersion": version }).to_string(),
        "/metrics" if has_faults => series.into(),
        _ if path.ends_with("/proxy/metrics") => "kubelet_cgroup_version 2".into(),
        _ if path.ends_with("/proxy/stats/summary") => {
            format!(
                "{:#}",
                json!({ "node": { "fs": { "usedBytes": gibibytes << 30, "capacityBytes": 100_u64 << 30 } } })
            )
        }
        _ => return None,
    })
}

impl Lab {
    pub fn start() -> Self {
        let lab = Self { server: Server::start(), has_faults: Arc::default() };
        lab.server.sh(READER);
        let all = || CASES.values().flat_map(|case| case.sound.iter().chain(&case.fault));
        let namespaces: BTreeSet<_> = all().filter_map(|it| it["metadata"]["namespace"].as_str()).collect();
        let namespace = |name| json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": name } });
        let mut definitions = Vec::from_iter(all().filter(|it| !is_built_in(it)).map(definition));
        definitions.sort_by_key(Value::to_string);
        definitions.dedup();
        lab.plant(namespaces.into_iter().map(namespace).chain(definitions).collect());
        lab.server.sh("kubectl wait --for condition=Established crd --all");
        lab.plant(CASES.values().flat_map(|case| case.sound.clone()).collect());
        let address = lab.serve_proxy();
        for id in ["local", "c-shop", "c-old", "c-hv"] {
            lab.server.sh(&format!(
                "kubectl config set-cluster {id} --server https://{address}/k8s/clusters/{id} --certificate-authority ca.crt &&
                kubectl config set-context {id} --cluster {id} --user reader"
            ));
        }
        lab
    }

    pub fn plant(&self, objects: Vec<Value>) {
        let with_status = Vec::from_iter(objects.iter().filter(|it| is_built_in(it) && it["status"].is_object()));
        for (items, flag) in [(objects.iter().collect(), ""), (with_status, "--subresource status")] {
            self.write("planted.json", &json!({ "apiVersion": "v1", "kind": "List", "items": items }).to_string());
            let apply =
                format!("kubectl apply --server-side --force-conflicts --validate=false {flag} -f planted.json");
            items.first().inspect(|_| drop(self.server.sh(&apply)));
        }
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.server.folder.path().join(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.server.folder.path().join(name)).unwrap()
    }

    pub fn ranchpath(&self, arguments: &str) -> Run {
        Run::from(self.server.bash(&format!("'{}' {arguments}", env!("CARGO_BIN_EXE_ranchpath"))).output().unwrap())
    }

    /// Like Rancher, it takes the user's token over TLS, strips `/k8s/clusters/ID`, and acts with that user's rights.
    fn serve_proxy(&self) -> String {
        let mut back = self.server.bash("exec kubectl --context reader proxy --port 0");
        #[expect(clippy::zombie_processes, reason = "it ends with the test's namespace")]
        let back = back.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let announcement = BufReader::new(back.stdout.unwrap()).lines().next().unwrap().unwrap();
        let (back, sign_in) =
            (announcement.rsplit(' ').next().unwrap().to_owned(), format!("Bearer {}", self.read("token").trim()));
        let chain = vec![CertificateDer::from_pem_slice(self.read("server.crt").as_bytes()).unwrap()];
        let key = PrivateKeyDer::from_pem_slice(self.read("server.key").as_bytes()).unwrap();
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, which loopback does not need")]
        let tls = rustls::ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let tls = tls.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let tls = Arc::new(tls.with_single_cert(chain, key).unwrap());
        let has_faults = Arc::clone(&self.has_faults);
        let reply = move |client: TcpStream| -> io::Result<()> {
            let mut client = rustls::StreamOwned::new(rustls::ServerConnection::new(tls).unwrap(), client);
            let head = Vec::from_iter(
                BufReader::new(&mut client).lines().map_while(Result::ok).take_while(|it| !it.is_empty()),
            );
            let target = head.first().and_then(|it| it.strip_prefix("GET /k8s/clusters/")?.split(' ').next());
            match target
                .and_then(|it| Some(it.split_at(it.find('/')?)))
                .filter(|_| head.iter().any(|it| it.ends_with(&sign_in)))
            {
                None => write!(client, "HTTP/1.0 401 Unauthorized\r\n\r\n")?,
                Some((id, path))
                    if let Some(body) =
                        own_answer(id, path.split('?').next().unwrap(), has_faults.load(Ordering::Relaxed)) =>
                {
                    write!(client, "HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n{body}")?;
                }
                Some((_, path)) => {
                    let mut server = TcpStream::connect(&back)?;
                    write!(server, "GET {path} HTTP/1.0\r\n{}\r\n\r\n", head[1..].join("\r\n"))?;
                    io::copy(&mut server, &mut client)?;
                }
            }
            client.conn.send_close_notify();
            client.flush()
        };
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        thread::spawn(move || {
            for (client, reply) in listener.incoming().flatten().zip(std::iter::repeat(reply)) {
                thread::spawn(move || reply(client));
            }
        });
        address
    }
}

/// A stand-in CRD for an object's kind, which accepts any field.
fn definition(object: &Value) -> Value {
    let (group, version) = object["apiVersion"].as_str().unwrap().split_once('/').unwrap();
    let plural = format!("{}s", object["kind"].as_str().unwrap().to_lowercase());
    let schema = json!({ "openAPIV3Schema": { "type": "object", "x-kubernetes-preserve-unknown-fields": true } });
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": { "name": format!("{plural}.{group}") },
        "spec": {
            "group": group,
            "scope": if object["metadata"]["namespace"].is_string() { "Namespaced" } else { "Cluster" },
            "names": { "plural": plural, "kind": object["kind"] },
            "versions": [{ "name": version, "served": true, "storage": true, "schema": schema }],
        },
    })
}
