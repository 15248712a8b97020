//! The screens. Each keeps its own state, keys and drawing. A new screen is a file here and a variant of [`Tab`].

mod calendar;
mod estate;
mod matrices;
mod plan;
mod readiness;
mod welcome;
mod workloads;

use strum::{IntoEnumIterator, VariantNames};

use super::view::{Tab, View};

/// The place of the first screen, which has no tab.
pub const WELCOME: usize = Tab::VARIANTS.len();

pub fn all() -> Vec<Box<dyn View>> {
    let view = |tab| -> Box<dyn View> {
        match tab {
            Tab::Matrices => Box::new(matrices::Matrices::new()),
            Tab::Estate => Box::<estate::Clusters>::default(),
            Tab::Plan => Box::<plan::Steps>::default(),
            Tab::Calendar => Box::<calendar::Calendar>::default(),
            Tab::Readiness => Box::<readiness::Checks>::default(),
            Tab::Workloads => Box::<workloads::Workloads>::default(),
        }
    };
    Tab::iter().map(view).chain([Box::<welcome::Welcome>::default() as _]).collect()
}
