//! The person who follows a runbook: pastes each block where it says, and answers yes.

use std::process::Output;

use serde_json::Value;
use tempfile::TempDir;

use super::lab::{Lab, context};
use crate::document::{Block, Runbook};
use crate::server::succeeded;
use crate::support::text;

const REPOSITORIES: [&str; 6] = [
    "https://releases.rancher.com/server-charts/latest",
    "https://charts.rancher.io",
    "https://raw.githubusercontent.com/rancher/charts/release-v2.9",
    "https://charts.longhorn.io",
    "https://charts.jetstack.io",
    "https://kubecost.github.io/cost-analyzer",
];

/// What is filled in at the top. Each cluster is rebuilt, and the new Rancher is installed, on `next`.
const VARIABLES: &str = "export NEW_RANCHER_CONTEXT=next NEW_RANCHER_RELEASE=rancher NEW_RANCHER_HOSTNAME=new.example \
                         RANCHER_DOCKER_OPTIONS='-p 443:443' RANCHER_REGISTRY=registry.example:5000 SHOP_NEW_NAME=next OLD_NEW_NAME=next";

const PROBES: &str = "Check the risks";

pub struct Operator<'l> {
    lab: &'l Lab,
    pub runbook: Runbook,
    pub folder: TempDir,
}

/// The line with which a block waits for the Verify of earlier steps, after the owner that it names.
fn guard(block: &Block) -> Option<(&str, &str)> {
    let line = block.code.lines().find(|line| line.starts_with("begin ") || line.starts_with("settled "))?;
    let own = block.values.split_whitespace().find_map(|it| it.strip_prefix("CLUSTER="));
    Some((own.unwrap_or(line.split(' ').nth(1)?), line))
}

impl<'l> Operator<'l> {
    /// Fields are joined by `; `. `rancher` is empty if there is none, and the first field of a cluster is its name.
    pub fn new(lab: &'l Lab, rancher: &str, clusters: &[&str], flags: &str) -> Self {
        Self {
            lab,
            runbook: Runbook::of(&Self::estate(rancher, clusters), flags),
            folder: tempfile::tempdir().unwrap(),
        }
    }

    /// The same operator, with another file in hand.
    pub fn turn_to(&mut self, runbook: Runbook) -> &Self {
        self.runbook = runbook;
        self
    }

    pub fn estate(rancher: &str, clusters: &[&str]) -> String {
        let quoted = |cluster| Value::from(context(cluster));
        let mut estate = match rancher {
            "" => String::new(),
            _ => format!(
                "[rancher]; context = {}; release = 'rancher'; container = 'rancher'; {rancher}\n",
                quoted("local")
            ),
        };
        for (name, fields) in clusters.iter().map(|it| it.split_once("; ").unwrap()) {
            estate += &format!(
                "[[cluster]]; name = '{name}'; context = {}; new_context = {}; id = 'c-{name}'; new_id = 'c-{name}'; local = {}
                rke_config = 'my cluster.yml'; cloud_name = 'a'; region = 'b'; resource_group = 'c'; project = 'd'; {fields}\n",
                quoted(name),
                quoted("next"),
                name == "local"
            );
        }
        estate.replace("; ", "\n")
    }

    #[track_caller]
    pub fn sh(&self, code: &str) -> String {
        succeeded(code, self.lab.bash(&format!("set -e; {code}")).current_dir(&self.folder).output().unwrap())
    }

    /// A `cluster.yml` with its state, for a cluster as it runs now.
    pub fn keep_rke_files(&self, cluster: &str) {
        let version = &self.lab.machines(cluster)[0].1;
        self.sh(&format!(
            "printf 'kubernetes_version: {version}\\nnodes:\\n  - address: {cluster}-server\\n  - address: {cluster}-agent\\n' >'my cluster.yml'
            echo keys | tee 'my cluster.rkestate' >'kube_config_my cluster.yml'"
        ));
    }

    fn blocks_with_risks(&self, step: usize) -> impl Iterator<Item = &Block> {
        self.runbook.followed.iter().filter(move |it| it.under == format!("step-{step}") && it.language == "bash")
    }

    fn blocks(&self, step: usize) -> impl Iterator<Item = &Block> {
        self.blocks_with_risks(step).filter(|it| !it.is_for_risk)
    }

    /// The block that runs a step's probes.
    #[track_caller]
    pub fn probes(&self, title: &str) -> &Block {
        self.blocks_with_risks(self.runbook.step(title)).find(|it| it.lead.starts_with(PROBES)).expect("probes")
    }

    /// Every probe has to get an answer. It may find only what the stand-in for Rancher lacks.
    #[track_caller]
    fn checks_risks(&self, block: &Block) -> String {
        let printed = self.paste(block).unwrap_or_else(|printed| printed);
        let is_expected = |line: &str| {
            ["FOUND extension-api-unreachable", "FOUND turtles-disabled", "STOP: deal"]
                .iter()
                .any(|it| line.starts_with(it))
        };
        let is_progress = |line: &str| line.starts_with("For step ") || line.starts_with("Finished: ");
        assert!(printed.lines().all(|line| is_expected(line) || is_progress(line)), "{}\n{printed}", block.code);
        printed
    }

    /// Those of a step whose lead starts with `lead`.
    #[track_caller]
    pub fn block(&self, title: &str, lead: &str) -> &Block {
        let found = self.blocks(self.runbook.step(title)).find(|it| it.lead.starts_with(lead));
        found.unwrap_or_else(|| panic!("{title} has no block to {lead}"))
    }

    /// The machines that a block is for, or `None` for the operator's own.
    fn machines(&self, block: &Block) -> Vec<Option<String>> {
        let step = block.under.trim_start_matches("step-");
        let entry = self.runbook.text.lines().find(|line| line.contains(&format!(", step {step}. ")));
        let own = entry.map_or_else(|| self.runbook.own_text(step.parse().unwrap()), String::from);
        let cluster = own.split('`').nth(1).unwrap_or_default();
        match block.lead.split_once("as root on ").map(|(_, place)| place) {
            None => vec![None],
            Some(place) if place.starts_with("the first new server") => vec![Some("next-first".into())],
            Some(place) if place.starts_with("one server of each cluster") => {
                super::waves::FLEET.map(|it| Some(format!("{it}-server"))).into()
            }
            Some(place) if place.starts_with("each of them") => vec![Some(format!("{cluster}-agent"))],
            Some(place) if place.starts_with("each") => {
                ["server", "agent"].map(|it| Some(format!("{cluster}-{it}"))).into()
            }
            Some(_) => vec![Some(format!("{cluster}-server"))],
        }
    }

    fn paste_on(&self, machine: Option<&str>, block: &Block) -> Output {
        let code =
            REPOSITORIES.iter().fold(block.values.clone() + &block.code, |code, it| code.replace(it, &self.lab.charts));
        let (setup, root) = (self.runbook.setup(), self.lab.path("machines").join(machine.unwrap_or_default()));
        let (code, setup) = match machine {
            None => (code, setup),
            // A node has no setup, and its files are in its own folder.
            Some(_) => {
                let inside = |code: String, path| code.replace(path, &format!("{}{path}", root.display()));
                (["/root/", "/var/lib/rancher", "/etc/"].into_iter().fold(code, inside), String::new())
            }
        };
        let script =
            format!("exec < <(yes yes)\n{setup}\n{VARIABLES}\n. \"$PROJECT/tests/stand-ins/clock.sh\"\n{code}");
        let output = self.lab.bash(&script).env("MACHINE", root).current_dir(&self.folder).output().unwrap();
        assert!(!self.folder.path().join("made").exists(), "a name was taken for a command");
        output
    }

    /// What it printed, as an error if it stopped.
    pub fn paste(&self, block: &Block) -> Result<String, String> {
        let on = |machine: Option<String>| {
            let output = self.paste_on(machine.as_deref(), block);
            let printed = text(&output.stdout) + &text(&output.stderr);
            if output.status.success() { Ok(printed) } else { Err(printed) }
        };
        self.machines(block).into_iter().map(on).collect()
    }

    #[track_caller]
    pub fn passes(&self, block: &Block) -> String {
        self.paste(block).unwrap_or_else(|printed| panic!("{}\n{printed}", block.code))
    }

    #[track_caller]
    pub fn stops(&self, block: &Block, cause: &str) {
        let outcome = self.paste(block);
        assert!(
            outcome.as_ref().is_err_and(|printed| printed.contains(cause)),
            "not `{cause}`: {}\n{outcome:?}",
            block.code
        );
    }

    /// The same, with no long wait, and with nothing changed.
    #[track_caller]
    pub fn stops_at_once(&self, block: &Block, cause: &str) {
        let before = self.lab.state();
        self.lab.mark("calls", false);
        self.stops(block, cause);
        assert!(!self.calls().contains("half an hour"), "it waited in vain");
        assert_eq!(self.lab.state(), before);
    }

    pub fn calls(&self) -> String {
        self.lab.read("calls").unwrap_or_default()
    }

    /// Each block of a step that is not its rollback, with `by_hand` before each.
    #[track_caller]
    pub fn follow_with(&self, step: usize, by_hand: impl Fn(&Block)) -> String {
        let blocks = self.blocks_with_risks(step).filter(|it| !it.lead.starts_with("Roll back"));
        let paste = |it: &Block| if it.lead.starts_with(PROBES) { self.checks_risks(it) } else { self.passes(it) };
        blocks.inspect(|block| by_hand(block)).map(paste).collect()
    }

    #[track_caller]
    pub fn follow(&self, title: &str) -> String {
        self.follow_with(self.runbook.step(title), |_| ())
    }

    /// Takes a step under a fault, and overlooks its errors. Its Verify has to stop, and so has the step after it.
    #[track_caller]
    pub fn fails(&self, title: &str, fault: &str, cause: &str) {
        self.lab.mark(&format!("faults/{fault}"), true);
        let before_verify = self.blocks(self.runbook.step(title)).take_while(|it| !it.lead.starts_with("Verify"));
        before_verify.for_each(|block| drop(self.paste(block)));
        self.is_caught(title, cause);
    }

    #[track_caller]
    pub fn is_caught(&self, title: &str, cause: &str) {
        self.lab.settle();
        self.stops(self.block(title, "Verify"), cause);
        let step = self.runbook.step(title);
        let (owner, _) = self.blocks(step).find_map(guard).expect("it marks itself as begun");
        let waits = |other: &str| other == owner || other.ends_with("rancher") || owner.ends_with("rancher");
        let mut later =
            self.runbook.steps().into_iter().skip_while(|&it| it != step).skip(1).flat_map(|step| self.blocks(step));
        let (next, line) =
            later.find_map(|it| Some((it, guard(it).filter(|it| waits(it.0))?.1))).expect("a later step");
        self.stops(next, "STOP");
        // An earlier check of that block may have stopped it for another cause.
        self.stops(&Block { code: line.into(), ..next.clone() }, "has not passed its Verify");
    }

    /// Ends the faults, and pastes the rollback. That has to bring back `before`, and the step then has to go through.
    #[track_caller]
    pub fn rolls_back(&self, title: &str, before: &Value) {
        self.rolls_back_by(title, before, || drop(self.passes(self.block(title, "Roll back"))));
    }

    /// The same, where the runbook says in words what to do.
    #[track_caller]
    pub fn rolls_back_by(&self, title: &str, before: &Value, roll_back: impl Fn()) {
        self.lab.sh("rm -f faults/*");
        roll_back();
        assert_eq!(self.lab.state(), *before);
        let own = self.blocks(self.runbook.step(title)).filter(|it| !it.lead.starts_with("Roll back"));
        own.for_each(|block| drop(self.passes(block)));
    }

    /// Ends the faults, where there is no way back, and mends what they left. The Verify then has to pass.
    #[track_caller]
    pub fn mends(&self, title: &str, mend: impl Fn()) {
        self.lab.sh("rm -f faults/*");
        mend();
        self.passes(self.block(title, "Verify"));
    }
}
