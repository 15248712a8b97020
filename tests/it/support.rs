//! What the other tests share.

use std::sync::LazyLock;

use ranchpath::Catalog;

pub static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::embedded);

/// The catalog with each `from` replaced by its `to`.
pub fn catalog_with(changes: &[(&str, &str)]) -> Catalog {
    let mut files = Catalog::FILES.map(|(name, text)| (name, text.to_owned()));
    for (from, to) in changes {
        let (_, text) = files.iter_mut().find(|(_, text)| text.contains(from)).expect("the text to change");
        *text = text.replacen(from, to, 1);
    }
    Catalog::from_files(files.iter().map(|(name, text)| (*name, text.as_str()))).unwrap()
}
