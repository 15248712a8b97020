//! `ranchpath import`.

mod app;
mod joining;
pub mod live;
mod readings;
mod refresh;
mod risk_facts;
mod saved;
mod sheets;

use std::fs;
use std::path::PathBuf;
use std::process::Output;

use ranchpath::Estate;
use serde_json::Value;

use crate::support::{CATALOG, Json, plan_of, ranchpath, text};

/// It stands where real files hold credentials.
const SECRET: &str = "PLACEHOLDER-DO-NOT-PRINT";
const RANCHERS_OWN: &str =
    "setting-server-version.yaml clusters-management.yaml clusters-provisioning.yaml nodes-management.yaml";

fn samples() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/samples")
}

fn sample(name: &str) -> String {
    fs::read_to_string(samples().join(name)).unwrap()
}

struct Imported {
    status: i32,
    text: String,
    messages: String,
    estate: Value,
}

/// Runs the command among the samples.
fn import(arguments: &str) -> Imported {
    import_of("", arguments)
}

fn import_of(input: impl Into<Vec<u8>>, arguments: &str) -> Imported {
    Imported::from(
        ranchpath(&format!("import {arguments}")).current_dir(samples()).write_stdin(input).output().unwrap(),
    )
}

impl Imported {
    fn from(output: Output) -> Self {
        let (text, messages) = (text(&output.stdout), text(&output.stderr));
        assert!(!text.contains(SECRET) && !messages.contains(SECRET), "{text}{messages}");
        let estate = Estate::parse(&text, &CATALOG).unwrap_or_else(|error| panic!("{error} in\n{text}"));
        Self { status: output.status.code().unwrap(), estate: serde_json::json!(estate), text, messages }
    }

    fn clusters(&self) -> &[Value] {
        self.estate["cluster"].as_array().unwrap()
    }

    #[track_caller]
    fn only(&self) -> &Value {
        assert_eq!(self.clusters().len(), 1, "{}{}", self.text, self.messages);
        &self.clusters()[0]
    }

    #[track_caller]
    fn cluster(&self, name: &str) -> &Value {
        self.clusters()
            .iter()
            .find(|it| it["name"] == name)
            .unwrap_or_else(|| panic!("no {name} in\n{}{}", self.text, self.messages))
    }

    #[track_caller]
    fn ends(&self, status: i32, words: &str) -> &Self {
        assert!(
            self.status == status && self.messages.contains(words),
            "status {}, and\n{}",
            self.status,
            self.messages
        );
        self
    }

    /// Both in a message, and in the comment above a field of that name.
    #[track_caller]
    fn doubts(&self, key: &str, words: &str) -> &Self {
        let field = format!("\n{key} = ");
        let comments = self.text.split(&field).map(|before| {
            let mut lines: Vec<&str> = before.lines().rev().map_while(|line| line.strip_prefix("#? ")).collect();
            lines.reverse();
            lines.join(" ")
        });
        assert!(
            comments.into_iter().any(|it| it.contains(words)) && self.messages.contains(words),
            "{}{}",
            self.text,
            self.messages
        );
        self
    }

    fn plan(&self, flags: &str) -> Json {
        plan_of(&self.text, &format!("- {flags}"))
    }
}

/// The values of some fields, with a space between them.
fn fields(table: &Value, keys: &str) -> String {
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string().replace('"', ""), String::from);
    keys.split(' ').map(|key| word(&table[key])).collect::<Vec<_>>().join(" ")
}

fn nodes(cluster: &Value, keys: &str) -> Vec<String> {
    cluster["node"].as_array().unwrap().iter().map(|node| fields(node, keys)).collect()
}
