//! Reads an order with one step on each line, as people put it in a ticket, a mail or a spreadsheet.

use strum::EnumString;

use super::{Order, ParsedChange, ParsedStep, resolve};
use crate::catalog::Catalog;
use crate::estate::{Side, addon_name, rancher_version};
use crate::finding::Rule;
use crate::io::InputError;
use crate::plan::{Change, StepName};
use crate::rules::ClusterChange;
use crate::text::quoted;
use crate::version::{Distribution, Version, WindowsRelease};

const MAX_STEPS: usize = 100_000;

#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
enum Verb {
    Rancher,
    NewRancher,
    RetireRancher,
    Cluster,
    Migrate,
    #[strum(serialize = "addon", serialize = "add-on")]
    Addon,
    Nodes,
    Os,
    Windows,
    Detach,
    Register,
    Prepare,
}

impl Verb {
    fn example(self) -> &'static str {
        match self {
            Self::Rancher => "rancher 2.8.5",
            Self::NewRancher => "new-rancher 2.11.3",
            Self::RetireRancher => "retire-rancher",
            Self::Cluster => "shop 1.26",
            Self::Migrate => "migrate shop 1.26",
            Self::Addon => "addon shop longhorn 1.5",
            Self::Nodes => "nodes shop",
            Self::Os => "os shop rhel 9",
            Self::Windows => "windows shop 2022",
            Self::Detach => "detach shop",
            Self::Register => "register shop",
            Self::Prepare => "prepare shop pod-security-policy",
        }
    }
}

/// Splits a line or a name at spaces and punctuation.
pub fn words(text: &str) -> Vec<&str> {
    let is_gap = |it: char| it.is_whitespace() || ",;|:=→\"`".contains(it);
    text.split(is_gap).filter(|word| !["", "->", ">"].contains(word)).collect()
}

/// A list marker: `-`, `[x]`, `3.`, `3)`, `Step`.
fn is_marker(word: &str) -> bool {
    let is_number = word.trim_end_matches(['.', ')']).parse::<u32>().is_ok();
    is_number || ["-", "*", "+", "•", "[", "]", "[x]", "step"].iter().any(|marker| word.eq_ignore_ascii_case(marker))
}

/// A filler word between the cluster and the target, as in `shop: upgrade RKE2 from 1.25 to 1.26`.
pub fn is_padding(word: &str) -> bool {
    let word = word.to_lowercase();
    ["upgrade", "from", "to", "at"].contains(&&*word)
        || word.parse::<Distribution>().is_ok()
        || word.parse::<Version>().is_ok()
}

pub fn parse(text: &str, catalog: &Catalog) -> Result<Order, InputError> {
    let mut order = Order { steps: Vec::new(), start: None, title: None };
    let is_runbook = Order::is_runbook(text);
    for (line, text) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
        let text = text.split(" #").next().unwrap_or_default().trim();
        let words: Vec<&str> = words(text).into_iter().skip_while(|word| is_marker(word)).collect();
        if words.is_empty() || text.starts_with('#') || text.starts_with("```") {
            continue;
        }
        let could_be_step = words[0]
            .parse::<Verb>()
            .is_ok_and(|verb| words.len() < 3 || !matches!(verb, Verb::Rancher | Verb::Cluster))
            || words.iter().any(|word| word.parse::<Version>().is_ok());
        match step(&words, catalog) {
            _ if order.steps.len() == MAX_STEPS => {
                return Err(InputError::new(format!("more steps than the limit of {MAX_STEPS}")));
            }
            Ok((cluster, side, change)) => {
                order.steps.push(ParsedStep { line: Some(line), text: words.join(" "), cluster, side, change })
            }
            Err(_) if order.steps.is_empty() && order.title.is_none() && !could_be_step => order.title = Some(line),
            Err(_) if is_runbook => {
                return Err(InputError::new("this is a runbook").help("give the plan's JSON, or one step on each line"));
            }
            Err(error) => return Err(InputError { line: Some(line), ..error }),
        }
    }
    if order.steps.is_empty() {
        return Err(InputError::new("there is no step in it")
            .help("write one on each line, like `rancher 2.8.5` or `shop 1.26`"));
    }
    Ok(order)
}

fn step(words: &[&str], catalog: &Catalog) -> Result<(Option<String>, Option<Side>, ParsedChange), InputError> {
    let words = if words.len() > 2 && words[0].eq_ignore_ascii_case("upgrade") { &words[1..] } else { words };
    let (verb, rest) = words[0].parse().map_or((Verb::Cluster, words), |verb| (verb, &words[1..]));
    let mut rest = rest.to_vec();
    // A cluster's name may look like padding. `resolve::cluster_name` tells the two apart, using the estate.
    if !matches!(verb, Verb::Cluster | Verb::Migrate | Verb::Os)
        && let Some(last) = rest.pop()
    {
        let repeats_verb = |word: &str| matches!(verb, Verb::Rancher) && word.eq_ignore_ascii_case("rancher");
        while rest.pop_if(|word| is_padding(word) || repeats_verb(word)).is_some() {}
        rest.push(last);
    }
    let cluster = |name: &[&str], change| (Some(name.join(" ")), None, change);
    let one = |name: &[&str], change| cluster(name, ParsedChange::One(change));
    let plain = |name: &[&str], change| one(name, Change::Cluster(change));
    let rancher = |side, change| (None, Some(side), ParsedChange::One(change));
    let is_release = |word: &str| word.parse::<WindowsRelease>().is_ok();
    Ok(match (verb, &rest[..]) {
        (Verb::Rancher, [version]) => rancher(Side::Old, Change::UpgradeRancher(rancher_version(version)?)),
        (Verb::NewRancher, [version]) => rancher(Side::New, Change::UpgradeRancher(rancher_version(version)?)),
        (Verb::RetireRancher, []) => rancher(Side::Old, Change::RetireRancher),
        (Verb::Cluster, [name @ .., version]) if name.len() == 1 || name.len() > 1 && version.contains('.') => {
            plain(name, ClusterChange::Upgrade(version.parse()?))
        }
        (Verb::Migrate, [name @ .., version]) if !name.is_empty() && version.contains('.') => {
            cluster(name, ParsedChange::Migrate(Some(version.parse()?)))
        }
        (Verb::Migrate, name @ [_, ..]) => cluster(name, ParsedChange::Migrate(None)),
        (Verb::Addon, [name @ .., addon, version]) if !name.is_empty() => {
            one(name, resolve::addon(catalog, known_addon(addon, catalog)?, version)?)
        }
        (Verb::Os, rest @ [_, _, ..]) => {
            let start = (1..rest.len()).find(|&start| catalog.read_system(&rest[start..].join(" ")).is_some());
            let (name, system) = rest.split_at(start.unwrap_or(rest.len() - 1));
            one(name, resolve::system(catalog, &system.join(" "))?)
        }
        (Verb::Nodes, name @ [_, ..]) => plain(name, ClusterChange::LevelNodes),
        (Verb::Windows, [name @ .., from, to]) if !name.is_empty() && is_release(from) => {
            plain(name, ClusterChange::ReplaceWindows { from: from.parse()?, to: to.parse()? })
        }
        (Verb::Windows, [name @ .., to]) if !name.is_empty() => cluster(name, ParsedChange::AllWindows(to.parse()?)),
        (Verb::Detach, name @ [_, ..]) => plain(name, ClusterChange::Detach),
        (Verb::Register, name @ [_, ..]) => plain(name, ClusterChange::Register),
        (Verb::Prepare, [subject @ .., id]) => match (subject, subject.first().and_then(|word| word.parse().ok())) {
            ([_, name], Some(Verb::Cluster)) if name.parse::<Verb>().is_ok() => one(&[name], task(id, catalog)?),
            ([], _) | ([_], Some(Verb::Rancher)) => rancher(Side::Old, task(id, catalog)?),
            ([_], Some(Verb::NewRancher)) => rancher(Side::New, task(id, catalog)?),
            (name, _) => one(name, task(id, catalog)?),
        },
        _ => {
            let error = InputError::new(format!("{} is not a step", quoted(&words.join(" "))));
            return Err(error.help(format!("write it like `{}`", verb.example())));
        }
    })
}

fn known_addon(word: &str, catalog: &Catalog) -> Result<String, InputError> {
    let (name, names) = (addon_name(word)?, catalog.addon_and_chart_names());
    if names.contains(&&*name) { Ok(name) } else { Err(InputError::unknown("add-on", word, &names)) }
}

fn task(id: &str, catalog: &Catalog) -> Result<Change, InputError> {
    let ids: Vec<&str> = catalog.gates().map(|gate| &*gate.id).chain([Rule::WindowsImage.into()]).collect();
    let rule =
        ids.iter().find(|known| known.eq_ignore_ascii_case(id)).ok_or_else(|| InputError::unknown("gate", id, &ids))?;
    Ok(Change::Task(StepName::task((*rule).into())))
}
