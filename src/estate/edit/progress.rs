//! Writes what finished steps have changed, which may be in any table of the file.

use toml_edit::{Item, Table, TableLike, Value};

use super::{clusters, section, spelling, update};
use crate::estate::{Cluster, Draft, Estate, Key};

/// `after` has no cluster and no node that `before` lacks.
pub fn write(root: &mut Table, before: &Estate, after: &Estate) -> Option<()> {
    for (name, old, new) in
        [("rancher", &before.rancher, &after.rancher), ("new_rancher", &before.new_rancher, &after.new_rancher)]
    {
        match new {
            Some(new) => update(
                section(root, name, 1)?,
                Key::RANCHER,
                &old.as_ref().map(Draft::from).unwrap_or_default(),
                &new.into(),
            ),
            None => drop(root.remove(&spelling(root, name))),
        }
    }
    for (place, old) in before.clusters.iter().enumerate().rev() {
        match after.clusters.iter().find(|new| new.name == old.name) {
            Some(new) if new == old => {}
            Some(new) => cluster(clusters(root).get_mut(place)?.as_table_like_mut()?, old, new)?,
            None => remove(clusters(root), place),
        }
    }
    let [old, new] = [before, after].map(|Estate { intent, .. }| {
        Draft::default().with(Key::Route, Some(intent.route)).with(Key::Done, Some(intent.done.join("\n")))
    });
    if old != new {
        update(section(root, "plan", isize::MAX)?, &[Key::Route, Key::Done], &old, &new);
    }
    Some(())
}

fn cluster(table: &mut dyn TableLike, old: &Cluster, new: &Cluster) -> Option<()> {
    update(table, Key::CLUSTER, &old.into(), &new.into());
    let (successor, node) = (spelling(table, "successor"), spelling(table, "node"));
    match &new.successor {
        Some(new) => {
            let fields = table
                .entry(&successor)
                .or_insert(Item::Value(Value::InlineTable(Default::default())))
                .as_table_like_mut()?;
            update(fields, Key::SUCCESSOR, &old.successor.as_ref().map(Draft::from).unwrap_or_default(), &new.into());
        }
        None => drop(table.remove(&successor)),
    }
    if new.nodes.is_empty() {
        table.remove(&node);
        return Some(());
    }
    for (place, old) in old.nodes.iter().enumerate().rev() {
        let nodes = table.get_mut(&node)?;
        let Some(new) = new.nodes.iter().find(|new| new.name == old.name) else {
            remove(nodes, place);
            continue;
        };
        // A lone node may be a table of its own.
        let fields = if nodes.is_table_like() { nodes } else { nodes.get_mut(place)? };
        let [old, new] = [old, new].map(|node| Draft::default().with(Key::Version, node.version.as_ref()));
        update(fields.as_table_like_mut()?, &[Key::Version], &old, &new);
    }
    Some(())
}

pub fn remove(tables: &mut Item, place: usize) {
    match tables {
        Item::Value(Value::Array(inline)) => drop(inline.remove(place)),
        Item::ArrayOfTables(tables) => drop(tables.remove(place)),
        _ => {}
    }
}
