//! `ranchpath preflight`.

#![cfg(unix)]

mod checks;
mod lab;
mod live;
mod pages;
mod stand_in;

use std::process::Output;

use serde_json::Value;

use crate::support::text;

/// It is in a pod's environment, a node's arguments and a release's values.
const SECRET: &str = "PLACEHOLDER-DO-NOT-PRINT";

const ESTATE: &str = "\
# Ours.
[rancher]
version = '2.12.3'
context = 'local'

[[cluster]]
name = 'local'
distribution = 'rke2'
version = 'v1.33.5+rke2r1'
local = true

[[cluster]]
name = 'shop' # The one that earns.
distribution = 'rke2'
version = 'v1.33.5+rke2r1'
addons = { longhorn = '1.9.1' }
";

pub struct Run {
    status: i32,
    text: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let run = Self { status: output.status.code().unwrap(), text: text(&output.stdout) + &text(&output.stderr) };
        assert!(!run.text.contains(SECRET), "{}", run.text);
        run
    }
}

impl Run {
    /// Line breaks make no difference.
    #[track_caller]
    fn ends(&self, status: i32, words: &str) -> &Self {
        let text = itertools::join(self.text.split_whitespace(), " ");
        assert!(self.status == status && text.contains(words), "{}: {}", self.status, self.text);
        self
    }

    #[track_caller]
    fn results(&self) -> Vec<Value> {
        let json = serde_json::Deserializer::from_str(&self.text).into_iter::<Value>().next();
        json.and_then(Result::ok).expect(&self.text)["results"].as_array().unwrap().clone()
    }

    #[track_caller]
    fn of_rule(&self, rule: &str) -> Value {
        self.results().into_iter().find(|it| it["rule"] == rule).expect(&self.text)
    }
}
