//! A second statement of the rules, to hold the planner against. It reads the catalog's TOML for itself, has its own
//! idea of a version, and calls nothing in the library.

mod addons;
mod components;
mod gates;
mod two_ranchers;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use toml::{Table, Value};

pub use self::gates::meets;
pub use self::two_ranchers::TwoRanchers;

/// The numbers in a version, its distribution's name aside.
pub type Numbers = Vec<u32>;

pub fn numbers(text: &str) -> Numbers {
    let is_number = |part: &&str| !part.is_empty();
    let (version, revision) = text.split_once("+rke2r").or_else(|| text.split_once("+k3s")).unwrap_or((text, ""));
    let parts = version.split(|c: char| !c.is_ascii_digit()).chain([revision]);
    parts.filter(is_number).map(|part| part.parse().unwrap()).collect()
}

/// Whether a version is within `first..last`, by as many numbers as both have.
fn within(span: Option<&Value>, version: &[u32]) -> bool {
    let span = span.and_then(Value::as_str).unwrap_or("..");
    let (first, last) = span.split_once("..").unwrap_or((span, span));
    let compare =
        |end| version.iter().zip(numbers(end)).map(|(own, other)| own.cmp(&other)).find(|order| order.is_ne());
    span != "none"
        && compare(first).is_none_or(|order| order.is_gt())
        && compare(last).is_none_or(|order| order.is_lt())
}

pub fn word<'a>(row: &'a Value, key: &str) -> &'a str {
    row.get(key).and_then(Value::as_str).unwrap_or_default()
}

/// Whether a row's list has a word.
fn has(row: &Value, key: &str, wanted: &str) -> bool {
    row.get(key).and_then(Value::as_array).is_some_and(|words| words.contains(&wanted.into()))
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Cluster {
    pub name: String,
    pub distribution: String,
    pub version: String,
    /// `local`, `provisioned` or `imported`.
    pub role: &'static str,
    pub has_windows: bool,
    pub hold: Option<u32>,
    /// The successor's version, and how many of the migration's steps are done.
    pub migration: Option<(String, usize)>,
    /// The minor of a node that is behind the control plane.
    pub lag: Option<u32>,
    /// Each add-on's line.
    pub addons: BTreeMap<String, String>,
    /// More keys of the estate file, such as `cni`.
    pub facts: BTreeMap<&'static str, &'static str>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Estate {
    pub rancher: String,
    pub is_prime: bool,
    pub is_airgapped: bool,
    pub clusters: Vec<Cluster>,
}

/// A step, without what it says of itself.
#[derive(Debug, Clone, Default)]
pub struct Step {
    pub action: String,
    pub cluster: Option<String>,
    pub addon: Option<String>,
    pub to: String,
    pub is_under_new_rancher: bool,
}

impl From<&ranchpath::Step> for Step {
    fn from(step: &ranchpath::Step) -> Self {
        Self {
            action: step.action.to_string(),
            cluster: step.cluster.clone(),
            addon: step.addon.clone(),
            to: step.to.clone(),
            is_under_new_rancher: step.rancher == Some(ranchpath::Side::New),
        }
    }
}

/// The steps of a plan that change a version.
pub fn moves<'a>(steps: impl IntoIterator<Item = &'a ranchpath::Step>) -> Vec<Step> {
    steps.into_iter().filter(|step| step.rule.is_none()).map(Step::from).collect()
}

impl Cluster {
    pub fn new(name: &str, distribution: &str, version: &str, role: &'static str) -> Self {
        Self { name: name.into(), distribution: distribution.into(), version: version.into(), role, ..Self::default() }
    }

    /// The RKE2 cluster that takes over from this one.
    pub fn successor(&self, version: &str) -> Self {
        let mut facts = self.facts.clone();
        facts.remove("cni");
        Self { distribution: "rke2".into(), version: version.into(), migration: None, lag: None, facts, ..self.clone() }
    }

    pub fn minor(&self) -> u32 {
        numbers(&self.version)[1]
    }

    fn migration_steps(&self) -> [&str; 4] {
        let moving = if self.role == "local" { "move-rancher" } else { "migrate-workloads" };
        ["provision-cluster", moving, "validate", "retire-cluster"]
    }
}

impl Estate {
    pub fn new(rancher: &str, clusters: impl Into<Vec<Cluster>>) -> Self {
        Self { rancher: rancher.into(), clusters: clusters.into(), ..Self::default() }
    }

    /// As an estate file, with `plan` as its `[plan]` table.
    pub fn file(&self, plan: &str) -> String {
        let edition = if self.is_prime { "prime" } else { "community" };
        let mut file = format!("[plan]\n{plan}\n[rancher]\nversion = '{}'\nedition = '{edition}'\n", self.rancher);
        file += &format!("airgap = {}\n", self.is_airgapped);
        for Cluster { name, distribution, version, role, has_windows, hold, migration, lag, addons, facts } in
            &self.clusters
        {
            let windows = if *has_windows { "['2019']" } else { "[]" };
            let role = if *role == "local" { "local = true".into() } else { format!("managed = '{role}'") };
            file += &format!(
                "[[cluster]]\nname = '{name}'\ndistribution = '{distribution}'\nversion = '{version}'\nwindows = {windows}\n{role}\n"
            );
            file.extend(hold.map(|minor| format!("hold = '1.{minor}'\n")));
            file.extend(lag.map(|minor| format!("node = [{{ name = 'n', version = '1.{minor}' }}]\n")));
            file.extend(addons.iter().map(|(name, line)| format!("addons.{name} = '{line}'\n")));
            file.extend(facts.iter().map(|(key, value)| format!("{key} = '{value}'\n")));
            file.extend(migration.as_ref().map(|(version, done)| {
                let stage = ["provisioned", "moved", "validated"][done - 1];
                format!("successor = {{ version = '{version}', windows = {windows}, stage = '{stage}' }}\n")
            }));
        }
        file
    }
}

pub struct Referee {
    tables: Table,
    /// By distribution and minor.
    releases: HashMap<(String, u32), Vec<Value>>,
    /// By Rancher release, role and distribution.
    ranges: HashMap<[String; 3], Value>,
    /// The Rancher releases that the community and Prime may move to.
    ranchers: [Vec<String>; 2],
}

fn distribution_of(version: &str) -> &'static str {
    let markers = [("rke1", "-rancher"), ("rke2", "+rke2r"), ("k3s", "+k3s")];
    markers.into_iter().find(|(_, marker)| version.contains(marker)).map_or("", |(distribution, _)| distribution)
}

impl Referee {
    /// `as_of` is the last day whose Rancher releases count.
    pub fn new<'a>(files: impl IntoIterator<Item = &'a str>, as_of: &str) -> Self {
        let mut tables = Table::new();
        for (name, value) in files.into_iter().flat_map(|text| text.parse::<Table>().unwrap()) {
            if let Value::Array(rows) = value {
                tables.entry(name).or_insert(Value::Array(Vec::new())).as_array_mut().unwrap().extend(rows);
            } else {
                tables.insert(name, value);
            }
        }
        let rows = |table: &str| tables[table].as_array().unwrap().iter();
        let (mut releases, mut ranges) = (HashMap::<_, Vec<Value>>::new(), HashMap::new());
        for (row, version) in rows("releases").map(|row| (row, word(row, "version"))) {
            releases.entry((distribution_of(version).into(), numbers(version)[1])).or_default().push(row.clone());
        }
        for (row, rancher) in
            rows("ranges").flat_map(|row| rows("rancher_releases").map(move |it| (row, word(it, "version"))))
        {
            let distributions = row.get("distributions").filter(|_| within(row.get("rancher"), &numbers(rancher)));
            for distribution in distributions.and_then(Value::as_array).into_iter().flatten() {
                ranges.insert(
                    [rancher, word(row, "role"), distribution.as_str().unwrap()].map(String::from),
                    row.clone(),
                );
            }
        }
        let ranchers = ["prime-only", "community-only"].map(|barred| {
            let out = rows("rancher_releases").filter(|row| is_out(row, as_of));
            let sound = out.filter(|row| word(row, "editions") != barred && row.get("avoid").is_none());
            sound.map(|row| word(row, "version").into()).collect()
        });
        Self { tables, releases, ranges, ranchers }
    }

    pub fn rows(&self, table: &str) -> &[Value] {
        self.tables.get(table).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// The releases of the same distribution and minor.
    fn siblings(&self, version: &str) -> &[Value] {
        self.releases.get(&(distribution_of(version).into(), numbers(version)[1])).map_or(&[], Vec::as_slice)
    }

    fn release(&self, version: &str) -> Option<&Value> {
        self.siblings(version).iter().rfind(|row| word(row, "version") == version)
    }

    /// A release is a target if Rancher lists it, or lists none of its minor.
    fn is_target(&self, rancher: &str, version: &str) -> bool {
        let is_listed = |row: &Value| row.get("rancher").is_some() && within(row.get("rancher"), &numbers(rancher));
        self.release(version).is_some_and(|row| is_listed(row) || !self.siblings(version).iter().any(is_listed))
    }

    fn ranchers(&self, is_prime: bool) -> impl Iterator<Item = &str> {
        self.ranchers[usize::from(is_prime)].iter().map(String::as_str)
    }

    pub fn is_last_of_line(&self, estate: &Estate) -> bool {
        let (line, _) = estate.rancher.rsplit_once('.').unwrap();
        let of_line = self.ranchers(estate.is_prime).filter(|other| other.rsplit_once('.').unwrap().0 == line);
        of_line.map(numbers).all(|other| other <= numbers(&estate.rancher))
    }

    /// The minors of which a distribution has any release.
    pub fn minors(&self, distribution: &str) -> BTreeSet<u32> {
        let own = self.releases.keys().filter(|(own, _)| own == distribution).map(|&(_, minor)| minor);
        let hosted = self
            .rows("cloud_minors")
            .iter()
            .filter(|row| word(row, "provider") == distribution)
            .map(|it| word(it, "minor"));
        let harvester = self
            .rows("harvester_releases")
            .iter()
            .filter(|_| distribution == "harvester")
            .map(|it| word(it, "version"));
        own.chain(hosted.chain(harvester).map(|version| numbers(version)[1])).collect()
    }

    /// A bare line is its oldest release.
    fn harvester(&self, version: &str) -> Option<&Value> {
        self.rows("harvester_releases").iter().find(|row| word(row, "version").starts_with(version))
    }

    /// Whether a cluster is known to be inside the rules under a Rancher.
    pub fn admits(&self, rancher: &str, cluster: &Cluster) -> bool {
        if cluster.distribution == "harvester" {
            let span = self.harvester(&cluster.version).and_then(|row| row.get("rancher"));
            return span.is_some() && within(span, &numbers(rancher));
        }
        let (version, distribution) = (numbers(&cluster.version), &*cluster.distribution);
        let is_hosted = ["eks", "aks", "gke"].contains(&distribution);
        let side = if cluster.role == "provisioned" || is_hosted && cluster.role == "imported" {
            "downstream"
        } else {
            "local"
        };
        let range = |side| self.ranges.get(&[rancher, side, distribution].map(String::from));
        let for_imports =
            || range("downstream").filter(|row| cluster.role == "imported" && row.get("imported_only").is_some());
        let is_in_range = range(side).or_else(for_imports).is_some_and(|row| {
            let can_be_made = cluster.role != "provisioned" || row.get("imported_only").is_none();
            can_be_made && row.get("kubernetes").is_some() && within(row.get("kubernetes"), &version)
        });
        let (rancher, release) = (numbers(rancher), self.release(&cluster.version));
        let is_listed = cluster.role != "provisioned"
            || self
                .tables
                .get("listings_through")
                .and_then(Value::as_str)
                .is_some_and(|last| rancher[..2] > numbers(last)[..])
            || release.is_none_or(|row| word(row, "rancher") == "none" || within(row.get("rancher"), &rancher));
        let takes_windows = |row: &Value| {
            (word(row, "distribution"), word(row, "windows")) == (distribution, "2019")
                && within(row.get("kubernetes"), &version)
                && within(row.get("rancher"), &rancher)
        };
        let has_images = release.is_none_or(|row| row.get("windows").and_then(Value::as_bool) == Some(true));
        is_in_range
            && is_listed
            && self.keeps_skew(cluster, cluster.minor())
            && self.addons_install(cluster)
            && (!cluster.has_windows || self.rows("windows_support").iter().any(takes_windows) && has_images)
    }

    /// Whether the cluster's nodes may stay as they are under a control plane at the minor `server`.
    fn keeps_skew(&self, cluster: &Cluster, server: u32) -> bool {
        let applies = |row: &&Value| {
            has(row, "distributions", &cluster.distribution) && within(row.get("kubernetes"), &[1, server])
        };
        let allows = |lag: u32, row: &Value| i64::from(server - lag) <= row["behind"].as_integer().unwrap();
        cluster.lag.is_none_or(|lag| self.rows("skews").iter().filter(applies).all(|row| allows(lag, row)))
    }

    /// A version without a patch counts as the oldest release of its minor whose etcd is known.
    fn keeps_etcd_stop(&self, from: &str, to: &str) -> bool {
        let oldest = || self.siblings(to).iter().find(|row| row.get("etcd").is_some());
        let etcd =
            |version| self.release(version).or_else(oldest).map(|row| numbers(word(row, "etcd"))).unwrap_or_default();
        self.rows("etcd_stops")
            .iter()
            .all(|stop| etcd(from) >= numbers(word(stop, "through")) || etcd(to) < numbers(word(stop, "before")))
    }

    /// The estate after a step, or the rule that the step breaks.
    pub fn take(&self, estate: &Estate, step: &Step) -> Result<Estate, &'static str> {
        let require = |holds: bool, rule| holds.then_some(()).ok_or(rule);
        let (mut next, to) = (estate.clone(), numbers(&step.to));
        match next.clusters.iter_mut().find(|cluster| Some(&cluster.name) == step.cluster.as_ref()) {
            None => {
                let from = numbers(&estate.rancher);
                require(self.ranchers(estate.is_prime).any(|it| it == step.to), "that Rancher can be had")?;
                require(
                    to > from && (to[1] == from[1] || to[1] == from[1] + 1 && self.is_last_of_line(estate)),
                    "Rancher's order",
                )?;
                require(estate.clusters.iter().all(|it| it.migration.is_none()), "no migration is under way")?;
                next.rancher.clone_from(&step.to);
            }
            Some(cluster) if step.action == "upgrade-addon" => self.upgrade_addon(cluster, step)?,
            Some(cluster) if step.action == "upgrade-nodes" => require(cluster.lag.take().is_some(), "some node lags")?,
            Some(cluster) if cluster.distribution == "harvester" => {
                let (from, to) =
                    self.harvester(&cluster.version).zip(self.harvester(&step.to)).ok_or("a known Harvester")?;
                require(to["from"].as_array().unwrap().contains(&from["version"]), "Harvester's order")?;
                cluster.version.clone_from(&step.to);
            }
            Some(cluster) if step.action == "upgrade-cluster" => {
                let is_hosted = ["eks", "aks", "gke"].contains(&&*cluster.distribution);
                let is_own = distribution_of(&step.to) == cluster.distribution;
                require(is_hosted || is_own && self.is_target(&estate.rancher, &step.to), "that release is a target")?;
                require(to > numbers(&cluster.version) && to[1] <= cluster.minor() + 1, "one minor at a time")?;
                require(cluster.hold.is_none_or(|hold| to[1] <= hold), "the hold")?;
                require(self.keeps_etcd_stop(&cluster.version, &step.to), "the etcd stop")?;
                require(self.keeps_skew(cluster, to[1]), "the limit on skew")?;
                require(cluster.migration.is_none(), "no migration is under way")?;
                (cluster.version, cluster.lag) = (step.to.clone(), None);
            }
            Some(cluster) => {
                let is_buildable = self.is_target(&estate.rancher, &step.to)
                    || cluster.role != "provisioned" && self.release(&step.to).is_some();
                let done = cluster.migration.as_ref().map_or(0, |(_, done)| *done);
                require(
                    cluster.distribution == "rke1" && step.action == cluster.migration_steps()[done],
                    "a migration's order",
                )?;
                let new = cluster.successor(&step.to);
                require(distribution_of(&step.to) == "rke2" && is_buildable && to[1] == cluster.minor(), "an overlap")?;
                require(self.admits(&estate.rancher, &new), "the successor is inside the rules")?;
                *cluster = if done == 3 {
                    new
                } else {
                    Cluster { migration: Some((step.to.clone(), done + 1)), ..cluster.clone() }
                };
            }
        }
        require(
            next.clusters.iter().all(|cluster| self.admits(&next.rancher, cluster)),
            "every cluster is inside the rules",
        )?;
        Ok(next)
    }

    pub fn replay(&self, estate: &Estate, steps: &[Step]) -> Result<Estate, String> {
        steps.iter().try_fold(estate.clone(), |estate, step| {
            self.take(&estate, step).map_err(|rule| format!("{step:?} breaks: {rule}"))
        })
    }

    /// Every estate that one step, or one whole migration, leads to.
    fn next_estates(&self, estate: &Estate) -> Vec<Estate> {
        let step = |action: &str, cluster: Option<&Cluster>, to: &str| Step {
            action: action.into(),
            cluster: cluster.map(|it| it.name.clone()),
            to: to.into(),
            ..Step::default()
        };
        let mut attempts: Vec<Vec<Step>> =
            self.ranchers(estate.is_prime).map(|to| vec![step("upgrade-rancher", None, to)]).collect();
        for cluster in &estate.clusters {
            let versions = self.rows("releases").iter().map(|row| word(row, "version"));
            for to in versions.filter(|it| numbers(it)[1].wrapping_sub(cluster.minor()) <= 1) {
                attempts.push(vec![step("upgrade-cluster", Some(cluster), to)]);
                attempts.push(cluster.migration_steps().map(|action| step(action, Some(cluster), to)).into());
            }
        }
        let after = |steps: &Vec<Step>| steps.iter().try_fold(estate.clone(), |it, step| self.take(&it, step)).ok();
        attempts.iter().filter_map(after).collect()
    }

    /// The least that any path to a goal costs. It tries every step from every estate that `is_allowed`.
    pub fn cheapest(
        &self,
        start: &Estate,
        is_allowed: impl Fn(&Estate) -> bool,
        is_goal: impl Fn(&Estate) -> bool,
        cost: impl Fn(&Estate, &Estate) -> usize,
    ) -> Option<usize> {
        let (mut settled, mut open) = (HashSet::new(), BTreeMap::from([(0, vec![start.clone()])]));
        while let Some((so_far, estates)) = open.pop_first() {
            for estate in estates.into_iter().filter(|it| settled.insert(it.clone())) {
                if is_goal(&estate) {
                    return Some(so_far);
                }
                for next in self.next_estates(&estate).into_iter().filter(&is_allowed) {
                    open.entry(so_far + cost(&estate, &next)).or_default().push(next);
                }
            }
        }
        None
    }
}

/// A release of which only the month is known counts from that month's end.
pub fn is_out(release: &Value, day: &str) -> bool {
    ("0"..=day).contains(&format!("{}-31", word(release, "released")).get(..10).unwrap_or_default())
}
