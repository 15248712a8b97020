//! Writes the difference between two estates, which may be in any table of the file.

use std::collections::{HashMap, HashSet};

use toml_edit::{Array, InlineTable, Item, Table, TableLike, Value};

use super::{clusters, comments, spelling, tables, update};
use crate::estate::fields::values;
use crate::estate::{Addon, Cluster, Estate, Intent, Key, Node, Rancher, RawFields};

/// Shared clusters, nodes and finished steps must be in the same order in both estates, with new ones last.
pub fn write(root: &mut Table, before: &Estate, after: &Estate) -> Option<()> {
    rancher(root, "rancher", 0, &before.rancher, &after.rancher)?;
    rancher(root, "new_rancher", 1, &before.new_rancher, &after.new_rancher)?;
    let mut new: HashMap<&str, &Cluster> = after.clusters.iter().map(|it| (&*it.name, it)).collect();
    for (index, old) in before.clusters.iter().enumerate().rev() {
        match new.remove(&*old.name) {
            Some(new) if new == old => {}
            Some(new) => cluster(clusters(root).get_mut(index)?, Some(old), new)?,
            None => remove(clusters(root), index),
        }
    }
    after.clusters.iter().filter(|it| new.contains_key(&*it.name)).try_for_each(|cluster| add(root, cluster))?;
    if before.intent != after.intent {
        intent(root, before, &after.intent)?;
    }
    for finished in after.finished.iter().skip(before.finished.len()) {
        let mut table = Table::new();
        table.set_position(Some(isize::MAX));
        update(&mut table, None, finished);
        push(tables(root, "finished"), table)?;
    }
    Some(())
}

pub fn rancher(root: &mut Table, name: &str, order: isize, old: &Option<Rancher>, new: &Option<Rancher>) -> Option<()> {
    match new {
        Some(new) => update(section(root, name, order)?, old.as_ref(), new),
        None => drop(root.remove(&spelling(root, name))),
    }
    Some(())
}

pub fn intent(root: &mut Table, before: &Estate, new: &Intent) -> Option<()> {
    section(root, "plan", isize::MAX).map(|table| update(table, Some(&before.intent), new))
}

/// The table called `name`. If the table is new, `order` decides where in the file it goes.
pub fn section<'a>(root: &'a mut Table, name: &str, order: isize) -> Option<&'a mut dyn TableLike> {
    let mut new = Table::new();
    new.set_position(Some(order));
    root.entry(&spelling(root, name)).or_insert(Item::Table(new)).as_table_like_mut()
}

pub fn add(root: &mut Table, new: &Cluster) -> Option<()> {
    let mut table = Item::Table(Table::new());
    cluster(&mut table, None, new)?;
    push(clusters(root), table.into_table().ok()?)
}

fn cluster(item: &mut Item, old: Option<&Cluster>, new: &Cluster) -> Option<()> {
    let is_inline = item.is_value();
    let table = item.as_table_like_mut()?;
    update(table, old, new);
    releases(table, old, new)?;
    let (successor, node) = (spelling(table, "successor"), spelling(table, "node"));
    match &new.successor {
        Some(new) => {
            let fields =
                table.entry(&successor).or_insert(Item::Value(InlineTable::new().into())).as_table_like_mut()?;
            update(fields, old.and_then(|old| old.successor.as_ref()), new);
        }
        None => drop(table.remove(&successor)),
    }
    let staying: HashSet<&str> = new.nodes.iter().map(|node| &*node.name).collect();
    let gone =
        old.iter().flat_map(|old| old.nodes.iter().enumerate()).filter(|(_, node)| !staying.contains(&*node.name));
    let orphans: String = gone
        .filter_map(|(index, _)| Some(comments::on_table(table.get(&node)?.as_array_of_tables()?.get(index)?)))
        .collect();
    let name = spelling(table, Key::NAME.name());
    comments::prepend(&orphans, table, &name);
    if new.nodes.is_empty() {
        table.remove(&node);
        return Some(());
    }
    let none = if is_inline { Item::Value(Array::new().into()) } else { toml_edit::array() };
    let tables = table.entry(&node).or_insert(none);
    // A lone node may be a table of its own.
    if tables.is_table_like() {
        let lone = std::mem::take(tables);
        *tables = match lone {
            Item::Value(inline) => Item::Value(Value::from_iter([inline])),
            table => Item::ArrayOfTables(table.into_table().into_iter().collect()),
        };
    }
    nodes(tables, old.map_or(&[], |old| &old.nodes), &new.nodes)
}

/// Writes each add-on's release, namespace and range, which turns a bare version into a table.
fn releases(table: &mut dyn TableLike, old: Option<&Cluster>, new: &Cluster) -> Option<()> {
    for (name, addon) in &new.addons {
        let before = old.and_then(|old| old.addons.get(name)).cloned().unwrap_or_default();
        if (&before.release, &before.namespace, &before.kubernetes)
            == (&addon.release, &addon.namespace, &addon.kubernetes)
        {
            continue;
        }
        let entries = table.get_mut(&spelling(table, Key::ADDONS.name()))?;
        if !entries.is_table_like() {
            *entries = Item::Value(super::value(Key::ADDONS, RawFields::from(new).value(Key::ADDONS)?));
        }
        let mut entries = entries.as_table_like_mut()?.iter_mut();
        let (_, entry) = entries.find(|(word, _)| values::addon_name(word).is_ok_and(|own| own == *name))?;
        if let Some(version) = entry.as_value_mut().filter(|it| !it.is_inline_table()) {
            let decor = std::mem::take(version.decor_mut());
            *version = InlineTable::from_iter([(Key::VERSION.name(), version.clone())]).into();
            *version.decor_mut() = decor;
        }
        update(
            entry.as_table_like_mut()?,
            Some(&Addon { version: addon.version.clone(), upstream: addon.upstream.clone(), ..before }),
            addon,
        );
    }
    Some(())
}

fn nodes(tables: &mut Item, before: &[Node], after: &[Node]) -> Option<()> {
    let mut new: HashMap<&str, &Node> = after.iter().map(|node| (&*node.name, node)).collect();
    for (index, old) in before.iter().enumerate().rev() {
        match new.remove(&*old.name) {
            Some(new) => update(tables.get_mut(index)?.as_table_like_mut()?, Some(old), new),
            None => remove(tables, index),
        }
    }
    after.iter().filter(|node| new.contains_key(&*node.name)).try_for_each(|node| {
        let mut table = Table::new();
        update(&mut table, None, node);
        push(tables, table)
    })
}

fn push(tables: &mut Item, table: Table) -> Option<()> {
    let Item::Value(Value::Array(array)) = tables else {
        return tables.as_array_of_tables_mut().map(|it| it.push(table));
    };
    // The new entry goes after any comment at the end of the last entry's line.
    let line_end = array.trailing().as_str().filter(|trailing| trailing.contains('\n')).map(String::from);
    let prefix = line_end.as_ref().map_or(" ".into(), |line_end| format!("{line_end}  "));
    array.push_formatted(Value::from(table.into_inline_table()).decorated(prefix, ""));
    array.set_trailing(if line_end.is_some() { "\n" } else { "" });
    Some(())
}

pub fn remove(tables: &mut Item, index: usize) {
    match tables {
        Item::Value(Value::Array(inline)) => drop(inline.remove(index)),
        Item::ArrayOfTables(tables) => drop(tables.remove(index)),
        _ => {}
    }
}
