//! An estate as it stands on one day, with its plan. It never changes, so any thread can work from it.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use chrono::NaiveDate;

use crate::catalog::Catalog;
use crate::estate::Estate;
use crate::io::InputError;
use crate::plan::{self, Plan, PlanError, PlanOptions};
use crate::scan::scan_along;

/// Up to here everything is made at once, so that nothing comes in late.
const FEW_CLUSTERS: usize = 10;
const FEW_BYTES: usize = 64 * 1024;

pub type Planned = Result<Arc<Plan>, PlanError>;

/// The text of an estate file, and what it says.
#[derive(Clone)]
pub struct Contents {
    pub text: Arc<str>,
    pub estate: Arc<Estate>,
    /// The day up to which the catalog knows the releases of its products.
    pub known_through: NaiveDate,
}

impl Contents {
    pub fn empty(catalog: &Catalog) -> Self {
        Self { text: Arc::default(), estate: Arc::default(), known_through: catalog.known_through(&[]) }
    }

    pub fn parse(text: &str, catalog: &Catalog) -> Result<Self, InputError> {
        Estate::require_readable(text)?;
        let estate = Estate::parse(text, catalog)?;
        Ok(Self { text: text.into(), known_through: catalog.known_through(&estate.products()), estate: estate.into() })
    }
}

pub struct Revision {
    /// Each later one has a higher number.
    pub number: u64,
    pub catalog: &'static Catalog,
    pub contents: Contents,
    pub as_of: NaiveDate,
    /// Where the estate's paths start.
    folder: PathBuf,
    draft: OnceLock<Planned>,
    whole: OnceLock<Planned>,
}

impl Revision {
    pub fn new(number: u64, catalog: &'static Catalog, contents: Contents, as_of: NaiveDate, folder: PathBuf) -> Self {
        Self { number, catalog, contents, as_of, folder, draft: OnceLock::new(), whole: OnceLock::new() }
    }

    pub fn estate(&self) -> &Estate {
        &self.contents.estate
    }

    pub fn has_manifests(&self) -> bool {
        self.estate().clusters.iter().any(|cluster| !cluster.manifests.is_empty())
    }

    /// Whether whatever follows from it can be made between a key and its frame.
    pub fn is_small(&self) -> bool {
        self.estate().clusters.len() <= FEW_CLUSTERS && self.contents.text.len() <= FEW_BYTES && !self.has_manifests()
    }

    pub fn has_steps(&self) -> bool {
        self.draft.get().is_some()
    }

    pub fn has_whole_plan(&self) -> bool {
        self.whole.get().is_some()
    }

    /// The plan with at least its steps and schedule. The first caller makes it, and the others wait for that.
    pub fn plan(&self) -> &Planned {
        self.whole.get().unwrap_or_else(|| self.draft.get_or_init(|| self.draft_of(self.estate()).map(Arc::new)))
    }

    /// The same with the other routes, the remedies and the findings in its manifests.
    pub fn whole_plan(&self) -> &Planned {
        self.whole.get_or_init(|| {
            let mut plan = plan::finish(self.catalog, Plan::clone(&*self.plan().clone()?))?;
            scan_along(self.catalog, &mut plan, &self.folder);
            Ok(plan.into())
        })
    }

    /// The steps and schedule of another estate on the same day.
    pub fn draft_of(&self, estate: &Estate) -> Result<Plan, PlanError> {
        plan::draft(self.catalog, estate, &PlanOptions::new(self.as_of))
    }
}
