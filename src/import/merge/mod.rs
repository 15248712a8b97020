//! Writes the observations into an estate, which may be empty.

mod entries;
mod rancher;

use std::collections::{HashMap, HashSet};

use self::entries::Entry;
use super::claims::{Trust, Warnings};
use super::{Import, Importer, Message, changes, conclude, join};
use crate::catalog::Catalog;
use crate::estate::{Cluster, Comment, Edit, Estate, Key, Owner, Rancher, RawFields, Side, Table};
use crate::finding::Severity;
use crate::io::InputError;
use crate::io::json::FORMAT;
use crate::plan::progress::note_upgrades;
use crate::sorting::{SortIterator, SortSlice};

struct Merge<'r> {
    catalog: &'r Catalog,
    estate: Estate,
    /// The Rancher that the inputs describe.
    side: Side,
    names: HashSet<String>,
    comments: Vec<Comment>,
    messages: Vec<Message>,
    /// The index of each text in `messages`, so that one message can list several clusters.
    by_text: HashMap<String, usize>,
}

impl Importer {
    /// Updates the estate file `text`, whose parsed form is `old`.
    pub fn merge(self, text: &str, old: &Estate, catalog: &Catalog) -> Result<Import, InputError> {
        let Self { mut observations, rancher, flags, messages, .. } = self;
        let names = old.clusters.iter().map(|cluster| cluster.name.to_lowercase()).collect();
        let (estate, side, comments, by_text) = (old.clone(), Side::Old, Vec::new(), HashMap::new());
        let mut merge = Merge { catalog, estate, side, names, comments, messages, by_text };
        super::sources::apply_upgrade_setting(&mut observations);
        merge.rancher(rancher, &mut observations)?;
        let mut entries = merge.entries(join::all(observations), old)?;
        entries::apply_flags(&flags, &mut entries)?;
        entries.into_iter().for_each(|entry| merge.cluster(entry, old.rancher.is_some()));

        let Merge { mut estate, comments, mut messages, .. } = merge;
        if !old.is_empty() {
            note_upgrades(catalog, old, &mut estate);
        }
        messages.order_by_key(|message| message.severity);
        let changes = changes::between(old, &estate);
        let text = Edit::Import(Box::new(estate.clone()), comments).apply(text, old)?;
        Estate::require_readable(&text)?;
        Ok(Import { format: FORMAT, text, estate, changes, messages })
    }
}

impl Merge<'_> {
    fn add_message(&mut self, severity: Severity, cluster: Option<&str>, text: String) {
        let index = *self.by_text.entry(text).or_insert_with_key(|text| {
            self.messages.push(Message::new(severity, text.clone()));
            self.messages.len() - 1
        });
        let clusters = &mut self.messages[index].clusters;
        clusters.extend(cluster.filter(|name| clusters.last().is_none_or(|last| last != name)).map(String::from));
    }

    fn report(&mut self, owner: &Owner, warnings: Warnings, errors: Vec<InputError>) {
        let (cluster, prefix) = match owner {
            Owner::Cluster(name) => (Some(name.as_str()), ""),
            Owner::Rancher(_) => (None, "Rancher: "),
            Owner::File => (None, ""),
        };
        errors
            .into_iter()
            .for_each(|error| self.add_message(Severity::Error, cluster, format!("{prefix}{}", error.sentence())));
        let index = |key| Cluster::keys().chain(Rancher::keys()).position(|it| it == key);
        for (key, texts) in warnings.into_iter().ordered_by_key(|&(key, _)| index(key)) {
            texts.iter().for_each(|text| self.add_message(Severity::Warning, cluster, format!("{prefix}{text}")));
            self.comments.push(Comment { owner: owner.clone(), key, texts });
        }
    }

    fn cluster(&mut self, Entry { mut seen, name, index }: Entry, had_rancher: bool) {
        let (old, has_rancher) = (index.map(|index| &self.estate.clusters[index]), self.estate.rancher.is_some());
        let mut errors = Vec::new();
        let has_other_local =
            || self.estate.clusters.iter().any(|it| it.local && it.rancher == self.side && it.name != name);
        if seen.is_local() && has_other_local() {
            seen.claims.forget(Key::LOCAL);
            errors
                .push(InputError::new("it is marked as local, and so is another").help("Rancher runs on one cluster"));
        } else if has_rancher && old.is_none() && name.eq_ignore_ascii_case("local") && !has_other_local() {
            let doubt = "By its name, Rancher probably runs on it. `helm list -n cattle-system` settles it.";
            seen.claims.probable(Key::LOCAL, true, doubt);
        }
        if !has_rancher || seen.claims.get(Key::LOCAL) == Some("true") || old.is_some_and(|old| old.local) {
            seen.claims.forget(Key::MANAGED);
        } else if old.is_none() || !had_rancher {
            let doubt = "Whether Rancher provisioned it is unknown. Plans assume so, and the commands for an imported \
                         cluster differ. Give --managed provisioned or imported.";
            seen.claims.unknown(Key::MANAGED, doubt);
        }
        let is_named = seen.claims.at_least(Trust::Recorded, Key::NAME).is_some_and(|own| own == name);
        seen.claims.forget(Key::NAME);
        if is_named {
            seen.claims.make(Trust::Stated, Key::NAME, &name);
        }
        let raw = old.map_or_else(|| RawFields::default().with(Key::RANCHER, Some(self.side)), RawFields::from);
        let raw = raw
            .with(Key::NAME, Some(&name))
            .with(Key::MANAGED, old.and_then(|it| it.managed).filter(|_| !seen.is_local()));
        let (cluster, warnings) = conclude::cluster(seen, old, raw, self.catalog, &mut errors).unzip();
        self.report(&Owner::Cluster(name), warnings.unwrap_or_default(), errors);
        match (cluster, index) {
            (Some(cluster), Some(index)) => self.estate.clusters[index] = cluster,
            (cluster, _) => self.estate.clusters.extend(cluster),
        }
    }
}
