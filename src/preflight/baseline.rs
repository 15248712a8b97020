//! Keeps the names of what failed before each step, so that `--after` can tell what the step broke.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::{CheckResult, Preflight};
use crate::io::files;

/// Each has its rule, its cluster and its name.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Failures(BTreeSet<(String, Option<String>, String)>);

impl Failures {
    pub(super) fn has(&self, result: &CheckResult, object: &str) -> bool {
        self.0.contains(&(result.rule.clone(), result.cluster.clone(), object.into()))
    }
}

/// The file for one estate, in the user's own folder.
pub struct Baseline(PathBuf);

impl Baseline {
    pub fn of(estate: &Path) -> Option<Self> {
        let mut sum = flate2::Crc::new();
        sum.update(estate.canonicalize().ok()?.as_os_str().as_encoded_bytes());
        Some(Self(files::state_folder()?.join("preflight").join(format!("{:08x}.json", sum.sum()))))
    }

    fn by_step(&self) -> BTreeMap<String, Failures> {
        files::read(&self.0).ok().and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
    }

    pub fn before(&self, key: &str) -> Option<Failures> {
        self.by_step().remove(key)
    }

    /// A cluster that no longer runs what the estate says may have taken its step, so what was kept for it stays.
    /// Any run may come after a step that leaves the version as it is, so only what failed in each of them is kept.
    pub fn keep(&self, preflight: &Preflight) -> io::Result<()> {
        let steps = preflight.steps.iter().filter(|step| step.judged && step.is_as_stated && !preflight.after);
        let mut new: BTreeMap<String, Failures> = steps.map(|step| (step.key.clone(), Failures::default())).collect();
        for result in &preflight.results {
            let objects = result.objects.iter().map(|it| (result.rule.clone(), result.cluster.clone(), it.clone()));
            new.entry(result.step.clone()).and_modify(|failures| failures.0.extend(objects));
        }
        if new.is_empty() {
            return Ok(());
        }
        let mut all = self.by_step();
        for step in preflight.steps.iter().filter(|step| !step.shows_in_version) {
            if let Some((new, old)) = new.get_mut(&step.key).zip(all.get(&step.key)) {
                new.0.retain(|it| old.0.contains(it));
            }
        }
        all.extend(new);
        self.0.parent().map_or(Ok(()), fs::create_dir_all)?;
        files::write(&self.0, serde_json::to_string(&all)?)
    }
}
