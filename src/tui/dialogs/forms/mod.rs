//! The forms, a file each, and the choices that they share.

mod cluster;
mod goal;
mod rancher;
mod schedule;

pub use self::cluster::{cluster, copy, new_cluster};
pub use self::goal::goal;
pub use self::rancher::rancher;
pub use self::schedule::schedule;
use crate::estate::{Key, Shape, Table};
use crate::tui::session::Session;
use crate::version::{Minor, Version};

fn words(items: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

/// The words that a field is declared to take.
fn words_of<T: Table>(key: Key) -> Vec<String> {
    match T::fields().iter().find(|field| field.key == key).map(|field| field.shape) {
        Some(Shape::Word(all)) => words(all),
        Some(Shape::Flag) => words(["yes", "no"]),
        _ => Vec::new(),
    }
}

fn rancher_releases(session: &Session) -> impl Iterator<Item = &Version> {
    let releases = session.catalog.tables.rancher_releases.iter().rev();
    releases.filter(|it| it.is_out_by(session.as_of()) && !it.unconfirmed).map(|it| &it.version)
}

fn kubernetes_minors(session: &Session) -> Vec<Minor> {
    session.catalog.tables.kubernetes.iter().filter(|row| !row.planned).map(|row| row.minor).collect()
}

fn harvesters(session: &Session) -> Vec<String> {
    words(session.ranchers().old.harvesters().rev().map(|release| &release.version))
}
