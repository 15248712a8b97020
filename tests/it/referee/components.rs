//! The rules of node systems and of Rancher's charts, as the comments in `data/` state them.

use toml::Value;

use super::{Referee, has, numbers, within, word};

fn words<'r>(row: &'r Value, key: &str) -> impl Iterator<Item = &'r str> {
    row.get(key).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}

impl Referee {
    /// The row of a system's line, from a step's spelling of it, such as `sles-15-sp4`.
    pub fn system_line(&self, name: &str) -> &Value {
        let spelled =
            |row: &Value| format!("{} {}", word(row, "system"), word(row, "line")).to_lowercase().replace(' ', "-");
        self.rows("system_lines").iter().find(|row| spelled(row) == name).unwrap_or_else(|| panic!("no {name}"))
    }

    /// The ids of the limits that a cluster breaks. RKE2 is taken to come from packages.
    pub fn limits_broken(&self, line: &Value, distribution: &str, version: &str, has_cilium: bool) -> Vec<&str> {
        let system = self.rows("systems").iter().find(|it| it["name"] == line["system"]).unwrap();
        let is_in = |limit: &Value, key: &str| {
            ["name", "family"]
                .iter()
                .any(|own| has(limit, key, &format!("{} {}", word(system, own), word(line, "line"))))
        };
        let breaks = |&limit: &&Value| {
            let has_old_kernel =
                line.get("kernel").is_some() && numbers(word(line, "kernel")) < numbers(word(limit, "kernel_below"));
            let has_cgroup = limit.get("cgroup").is_some_and(|it| Some(it) == line.get("cgroup"));
            has(limit, "distributions", distribution)
                && limit["affects"].as_array().unwrap().iter().any(|span| within(Some(span), &numbers(version)))
                && (has_cilium || !limit.get("when").is_some_and(Value::is_table))
                && (has_old_kernel || has_cgroup || is_in(limit, "systems"))
                && !is_in(limit, "except")
        };
        self.rows("system_limits").iter().filter(breaks).map(|limit| word(limit, "id")).collect()
    }

    pub fn is_on_its_path(&self, from: &Value, to: &Value) -> bool {
        let system = self.rows("systems").iter().find(|it| it["name"] == from["system"]).unwrap();
        to["system"] == *system.get("successor").unwrap_or(&from["system"])
            && numbers(word(to, "line")) > numbers(word(from, "line"))
            && (from.get("to").is_none() || words(from, "to").any(|it| it == word(to, "line")))
    }

    /// The majors of a chart that a Rancher offers: those of its rows, or else the newest of that Rancher line.
    pub fn chart_majors(&self, chart: &str, rancher: &str) -> Vec<u32> {
        let (line, own) =
            (&numbers(rancher)[..2], self.rows("charts").iter().find(|it| word(it, "name") == chart).unwrap());
        let rows =
            self.rows("chart_lines").iter().filter(|it| word(it, "chart") == chart && within(it.get("rancher"), line));
        let stated = Vec::from_iter(rows.map(|it| numbers(word(it, "line"))[0]));
        let companions = self.rows("companions").iter().find(|it| numbers(word(it, "line")) == line).unwrap();
        match own.get("last") {
            _ if !stated.is_empty() => stated,
            Some(last) if numbers(last.as_str().unwrap())[..] < *line => Vec::new(),
            _ => vec![companions["charts"].as_array().unwrap().last().unwrap().as_integer().unwrap() as u32],
        }
    }

    /// Whether a major of a chart is for a Kubernetes minor, or has no known range.
    pub fn chart_fits(&self, chart: &str, major: u32, kubernetes: &str) -> bool {
        let row = self
            .rows("chart_lines")
            .iter()
            .find(|it| word(it, "chart") == chart && numbers(word(it, "line")) == [major]);
        within(row.and_then(|it| it.get("kubernetes")), &numbers(kubernetes)[..2])
    }
}
