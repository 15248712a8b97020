//! The support matrices, as data for the command line and the app to draw. Each file here offers some.

mod addons;
mod apis;
mod charts;
mod clouds;
mod filter;
mod grid;
mod harvester;
mod lifecycles;
mod lines;
mod overlap;
mod ranges;
mod releases;
mod risks;
mod rules;
mod scheduling;
mod systems;
mod windows;

use chrono::NaiveDate;

pub use self::addons::addon_on;
pub use self::filter::Filter;
pub use self::grid::{Cell, Grid, Legend, Mark, Row};
pub use self::systems::system_on;
use crate::catalog::{Catalog, KubernetesMinor, Lifetime, Product};
use crate::date::{Date, relative};
use crate::estate::{Cluster, Estate};
use crate::finding::Finding;
use crate::io::InputError;
use crate::version::{Minor, Version};

/// What the matrices are drawn from.
#[derive(Clone, Copy)]
pub struct View<'a, 'e> {
    pub catalog: &'a Catalog,
    pub estate: &'e Estate,
    pub as_of: NaiveDate,
}

type Build = dyn for<'a> Fn(View<'a, '_>) -> Grid<'a>;
type Products = dyn Fn(&Catalog) -> Vec<Product<'_>>;

pub struct Matrix {
    pub name: String,
    pub title: String,
    pub subject: &'static str,
    /// The products whose releases it rests on.
    products: Box<Products>,
    build: Box<Build>,
}

/// A cell, by the labels of its row and column.
#[derive(Debug, Clone, Default)]
pub struct Place {
    pub matrix: String,
    pub row: String,
    pub patch: Option<String>,
    pub column: String,
}

/// Every matrix, by subject, the most asked for first.
pub fn all() -> Vec<Matrix> {
    let subjects = [
        ("Clusters under Rancher", vec![ranges::downstream(), harvester::matrices()]),
        ("Rancher's own cluster", vec![ranges::local()]),
        ("Leaving RKE1", vec![overlap::matrices(), scheduling::matrices()]),
        ("Dates and releases", vec![lifecycles::matrices(), clouds::matrices(), releases::matrices()]),
        ("Add-ons and charts", vec![addons::matrices(), charts::matrices()]),
        ("Nodes", vec![systems::matrices(), windows::matrices()]),
        ("What breaks", vec![apis::matrices(), risks::matrices(), rules::matrices()]),
    ];
    let of = |(subject, all): (_, Vec<Vec<Matrix>>)| all.into_iter().flatten().map(move |it| Matrix { subject, ..it });
    subjects.into_iter().flat_map(of).collect()
}

pub fn named(name: &str) -> Result<Matrix, InputError> {
    let mut all = all();
    match all.iter().position(|matrix| matrix.name.eq_ignore_ascii_case(&name.trim().replace(['_', ' '], "-"))) {
        Some(index) => Ok(all.swap_remove(index)),
        None => Err(InputError::unknown("matrix", name, &all.iter().map(|matrix| &*matrix.name).collect::<Vec<_>>())),
    }
}

impl Matrix {
    fn new(name: &str, title: &str, build: impl for<'a> Fn(View<'a, '_>) -> Grid<'a> + 'static) -> Self {
        let products: Box<Products> = Box::new(|_| Product::MAIN.into());
        Self { name: name.into(), title: title.into(), subject: "", products, build: Box::new(build) }
    }

    fn about(self, products: impl Fn(&Catalog) -> Vec<Product<'_>> + 'static) -> Self {
        Self { products: Box::new(products), ..self }
    }

    pub fn known_through(&self, catalog: &Catalog) -> NaiveDate {
        catalog.known_through(&(self.products)(catalog))
    }

    pub fn staleness(&self, view: View) -> Option<Finding> {
        view.catalog.staleness(&(self.products)(view.catalog), view.as_of)
    }

    pub fn grid<'a>(&self, view: View<'a, '_>) -> Grid<'a> {
        (self.build)(view)
    }
}

impl<'a, 'e> View<'a, 'e> {
    /// The Kubernetes minors whose release date has come, oldest first.
    fn kubernetes(self) -> impl DoubleEndedIterator<Item = &'a KubernetesMinor> {
        self.catalog.tables.kubernetes.iter().filter(move |row| row.released.day <= self.as_of)
    }

    /// The version of the estate's Rancher, if it is in `line`.
    fn rancher_in(self, line: Minor) -> Option<&'e Version> {
        self.estate.rancher.as_ref()?.version.as_ref().filter(|version| version.minor() == line)
    }

    /// The names of the user's clusters that `matches`.
    fn clusters(&self, matches: impl Fn(&Cluster) -> bool) -> Vec<String> {
        self.estate.clusters.iter().filter(|cluster| matches(cluster)).map(|cluster| cluster.name.clone()).collect()
    }

    fn mark(&self, lifetime: Lifetime) -> Mark {
        match lifetime.is_over(self.as_of) {
            Some(false) => Mark::Supported,
            Some(true) => Mark::Ended,
            None => Mark::Unknown,
        }
    }

    /// A cell such as `● in 8 months`.
    fn time_left(&self, lifetime: Lifetime) -> Cell<'a> {
        let text = lifetime.end().map_or("no date yet".into(), |end| relative(end.day, self.as_of));
        Cell::text(text).with_mark(self.mark(lifetime))
    }

    /// `End of life: 2024-04-30 (2 years ago).`
    fn dated(&self, what: &str, date: Option<Date>) -> String {
        match date {
            Some(date) => format!("{what}: {date} ({}).", relative(date.day, self.as_of)),
            None => format!("{what}: not known."),
        }
    }
}
