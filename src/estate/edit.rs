//! Changes the text of an estate file, and leaves its comments, order and spelling as they are.

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike, Value};

use super::file::find;
use super::{Cluster, Draft, Estate, FORMAT, Key, Rancher, UNKNOWN};
use crate::error::InputError;
use crate::goal::Goal;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Edit {
    Rancher(Option<Rancher>),
    Goal(Goal),
    Add(Cluster),
    Replace(usize, Cluster),
    Remove(usize),
}

impl Edit {
    /// `text`, which reads as `estate`, with this change made.
    pub fn apply(&self, text: &str, estate: &Estate) -> Result<String, InputError> {
        let parse = |text: &str| text.parse::<DocumentMut>().map_err(|error| InputError::new(error.message()));
        let mut document = parse(text)?;
        if find(document.as_table(), "format").is_none() {
            document = parse(&with_format(text))?;
        }
        self.change(&mut document, estate).ok_or_else(|| InputError::new("the file no longer matches the estate"))?;
        let edited = document.to_string();
        Ok(if text.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
    }

    fn change(&self, root: &mut Table, estate: &Estate) -> Option<()> {
        match self {
            Self::Rancher(None) => drop(root.remove(&spelling(root, "rancher"))),
            Self::Rancher(Some(rancher)) => {
                let old = estate.rancher.as_ref().map(Draft::from).unwrap_or_default();
                update(section(root, "rancher", 0)?, Key::RANCHER, &old, &rancher.into());
            }
            Self::Goal(goal) => {
                let old = estate.intent.goal.as_ref().map(Draft::from).unwrap_or_default();
                update(section(root, "plan", isize::MAX)?, Key::GOAL, &old, &goal.into());
            }
            Self::Add(cluster) => {
                let mut table = Table::new();
                update(&mut table, Key::CLUSTER, &Draft::default(), &cluster.into());
                clusters(root)?.push(table);
            }
            Self::Replace(index, cluster) => {
                let old = estate.clusters.get(*index)?;
                let table = clusters(root)?.get_mut(*index)?;
                update(table, Key::CLUSTER, &old.into(), &cluster.into());
                if cluster.successor.is_none() {
                    table.remove(&spelling(table, "successor"));
                }
            }
            Self::Remove(index) => {
                let clusters = clusters(root).filter(|clusters| *index < clusters.len())?;
                clusters.remove(*index);
            }
        }
        Some(())
    }
}

/// Puts a `format` line below the comment that heads the file, which then outlives the first table.
fn with_format(text: &str) -> String {
    let heading: String = text.split_inclusive('\n').take_while(|line| line.trim_start().starts_with('#')).collect();
    let rest = &text[heading.len()..];
    let gap = if rest.starts_with('[') { "\n" } else { "" };
    match heading.trim_end() {
        "" => format!("format = {FORMAT}\n{gap}{rest}"),
        heading => format!("{heading}\nformat = {FORMAT}\n{gap}{rest}"),
    }
}

fn spelling(table: &dyn TableLike, name: &str) -> String {
    find(table, name).map_or(name, |(word, _)| word).into()
}

/// The table called `name`, which is put at `position` if it is new.
fn section<'a>(root: &'a mut Table, name: &str, position: isize) -> Option<&'a mut dyn TableLike> {
    let new = || {
        let mut table = Table::new();
        table.set_position(Some(position));
        Item::Table(table)
    };
    root.entry(&spelling(root, name)).or_insert_with(new).as_table_like_mut()
}

/// The clusters as `[[cluster]]` tables, however they were written.
fn clusters(root: &mut Table) -> Option<&mut ArrayOfTables> {
    let item = root.entry(&spelling(root, "cluster")).or_insert(Item::None);
    let tables =
        std::mem::take(item).into_array_of_tables().unwrap_or_else(|one| one.into_table().into_iter().collect());
    *item = Item::ArrayOfTables(tables);
    item.as_array_of_tables_mut()
}

/// Rewrites the fields that differ, and no others.
fn update(table: &mut dyn TableLike, keys: &[Key], old: &Draft, new: &Draft) {
    for &key in keys.iter().filter(|&&key| old.get(key) != new.get(key)) {
        let word = table.iter().map(|(word, _)| word).find(|word| key.is(word)).unwrap_or(key.into()).to_owned();
        match (new.get(key).map(|text| value(key, text)), table.get_mut(&word).and_then(Item::as_value_mut)) {
            (Some(mut value), Some(slot)) => {
                *value.decor_mut() = slot.decor().clone();
                *slot = value;
            }
            (Some(value), None) => drop(table.insert(&word, Item::Value(value))),
            (None, _) => drop(table.remove(&word)),
        }
    }
}

fn value(key: Key, text: &str) -> Value {
    match key {
        Key::Local => true.into(),
        Key::Within => text.parse::<i64>().map_or_else(|_| text.into(), Value::from),
        Key::Windows if text != UNKNOWN => text.split(", ").collect(),
        _ => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Catalog;

    const BY_HAND: &str = "\
# Production
[Rancher]
Version = 'v2.5.9'   # since May

# Pays the bills
[[cluster]]
version = \"1.19\"  # check this
name = 'shop'
distribution = \"RKE\"

[[cluster]]
name = \"edge\"
distribution = \"k3s\"
version = \"1.19\"
";

    fn edited(text: &str, edit: impl Fn(&Estate, &Catalog) -> Edit) -> String {
        let catalog = Catalog::embedded();
        let estate = Estate::parse(text, &catalog).unwrap();
        edit(&estate, &catalog).apply(text, &estate).unwrap()
    }

    fn cluster(spec: &str, catalog: &Catalog) -> Cluster {
        Draft::from_spec(spec).unwrap().cluster(catalog).unwrap()
    }

    fn stamped() -> String {
        BY_HAND.replace("# Production\n", "# Production\nformat = 1\n\n")
    }

    #[test]
    fn only_the_changed_field_is_rewritten() {
        for line_end in ["\n", "\r\n"] {
            let text = BY_HAND.replace('\n', line_end);
            let text = edited(&text, |_, catalog| Edit::Replace(0, cluster("shop=rke1:1.20", catalog)));
            assert_eq!(text, stamped().replace("\"1.19\"  #", "\"1.20\"  #").replace('\n', line_end));
        }
    }

    #[test]
    fn a_new_cluster_and_a_goal_go_at_the_end() {
        let text = edited(BY_HAND, |_, _| Edit::Goal(Goal::Supported { within: 30 }));
        let text = edited(&text, |_, catalog| Edit::Add(cluster("a \"b\"=rke2:1.22:windows=2019,2022", catalog)));
        let added = "\n[[cluster]]\nname = 'a \"b\"'\ndistribution = \"rke2\"\nversion = \"1.22\"\nwindows = [\"2019\", \"2022\"]\n";
        assert_eq!(text, stamped() + added + "\n[plan]\ngoal = \"supported\"\nwithin = 30\n");
    }

    #[test]
    fn the_heading_outlives_the_first_table() {
        let text = edited(BY_HAND, |_, _| Edit::Rancher(None));
        assert!(text.starts_with("# Production\nformat = 1\n\n# Pays the bills\n[[cluster]]"), "{text}");
    }

    #[test]
    fn clusters_in_any_layout_can_be_changed() {
        let catalog = Catalog::embedded();
        let fields = ["name = 'a'", "distribution = 'k3s'", "version = '1.30'"];
        for text in [format!("[cluster]\n{}", fields.join("\n")), format!("cluster = [{{ {} }}]", fields.join(", "))] {
            let text = edited(&text, |_, catalog| Edit::Add(cluster("b=eks:1.31", catalog)));
            let expected = [cluster("a=k3s:1.30", &catalog), cluster("b=eks:1.31", &catalog)];
            assert_eq!(Estate::parse(&text, &catalog).unwrap().clusters, expected);
        }
    }
}
