//! Brings the catalog up to date from its public sources, or from copies of them. Each source has a file.

mod chart_index;
mod endoflife;
mod fact;
mod fetch;
mod helm_index;
mod kdm;
mod store;

use std::collections::HashMap;

use chrono::NaiveDate;

use self::fact::Batch;
use self::fetch::Document;
pub use self::fetch::{Fetcher, Origin};
pub use self::store::{Report, Store};
use crate::catalog::{Catalog, Chart, Product};
use crate::io::InputError;
use crate::sorting::SortSlice;
use crate::version::Distribution;

/// Where to read each source. A source with no origin is skipped.
pub struct Origins {
    pub helm_index: Vec<Origin>,
    pub endoflife: Vec<Origin>,
    pub kdm: Vec<Origin>,
    pub charts: Vec<Origin>,
}

impl Origins {
    pub fn public() -> Self {
        let [helm_index, endoflife, kdm, charts] =
            [helm_index::ADDRESS, endoflife::ADDRESS, kdm::ADDRESS, Chart::RANCHERS].map(|url| vec![url.into()]);
        Self { helm_index, endoflife, kdm, charts }
    }
}

/// Why nothing was changed.
#[derive(Debug, thiserror::Error)]
pub enum UpdateError {
    /// A named file is unusable, or the merged catalog would be invalid.
    #[error(transparent)]
    Input(#[from] InputError),
    /// An address gave no usable answer.
    #[error(transparent)]
    Network(InputError),
}

type Reader = fn(&Document, &Catalog, NaiveDate) -> Result<Batch, InputError>;

/// Merges the sources into `store` in memory. The order matters: each source may need rows from the one before.
pub fn update(store: &mut Store, origins: &Origins, fetcher: &Fetcher, today: NaiveDate) -> Result<(), UpdateError> {
    let mut days = HashMap::new();
    let mut merge = |store: &mut Store, documents: Vec<Document>, read: Reader| {
        for document in documents {
            let batch = read(&document, store.catalog(), today).map_err(|error| document.refuse(error))?;
            days.insert(batch.subject.clone(), batch.day);
            store.merge(batch).map_err(|error| document.refuse(error))?;
        }
        Ok::<_, UpdateError>(())
    };
    for origin in &origins.helm_index {
        merge(store, fetcher.read(origin, &helm_index::LAYOUT, [])?, helm_index::read)?;
    }
    for origin in &origins.endoflife {
        let mut documents = fetcher.read(origin, &endoflife::LAYOUT, endoflife::PRODUCTS.map(String::from))?;
        // A mirror that was made for the other products may lack these.
        let systems = store.catalog().tables.systems.iter().filter_map(|row| row.feed.clone());
        if documents.len() > 1 {
            documents.extend(fetcher.read_if_there(origin, systems)?);
        }
        // Kubernetes goes first, since a cloud's minor is only added if the catalog has that minor.
        documents.order_by_key(|document| !endoflife::is_of_kubernetes(document));
        merge(store, documents, endoflife::read)?;
    }
    for origin in &origins.kdm {
        let documents = fetcher.read(origin, &kdm::LAYOUT, kdm::branches(store.catalog(), today))?;
        merge(store, documents, kdm::read)?;
    }
    for origin in &origins.charts {
        let documents = fetcher.read(origin, &chart_index::LAYOUT, chart_index::branches(store.catalog(), today))?;
        merge(store, documents, chart_index::read)?;
    }
    let (branches, day_of) = (kdm::branches(store.catalog(), today), |subject: &str| *days.get(subject)?);
    let is_complete = branches.iter().all(|branch| days.contains_key(branch));
    let dated = [helm_index::CHART].iter().chain(&endoflife::PRODUCTS[..endoflife::CORE_PRODUCTS]);
    let day = dated.map(|subject| day_of(subject)).min().flatten().filter(|_| is_complete);
    // A local copy of KDM has no date, so it takes the date of the other sources.
    let of_branches = branches.iter().map(|it| day_of(it).or(day)).min().flatten();
    let products = [(Product::Rancher, day_of(helm_index::CHART))]
        .into_iter()
        .chain([Distribution::Rke2, Distribution::K3s].map(|it| (Product::Distribution(it), of_branches)))
        .chain(endoflife::PRODUCTS.iter().filter_map(|name| Some((endoflife::product(name)?, day_of(name)))));
    for (product, day) in products.filter_map(|(product, day)| Some((product, day?))) {
        store.mark_known(product, day);
    }
    Ok(store.finish(day)?)
}

/// The day of a timestamp, capped at today in case the source's clock is ahead.
fn day_of(time: &str, today: NaiveDate) -> Option<NaiveDate> {
    NaiveDate::parse_and_remainder(time, "%Y-%m-%d").ok().map(|(day, _)| day.min(today))
}
