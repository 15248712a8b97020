//! The screens. Each keeps its own state, keys and drawing; a new one is a file and a line in [`all`].

mod calendar;
pub mod estate;
mod matrices;
pub mod plan;
mod workloads;

use super::view::View;

pub struct Screen {
    pub name: &'static str,
    pub view: Box<dyn View>,
}

/// In the order of their digits.
pub fn all() -> Vec<Screen> {
    vec![
        Screen { name: matrices::NAME, view: Box::new(matrices::Matrices::new()) },
        Screen { name: estate::NAME, view: Box::<estate::Clusters>::default() },
        Screen { name: plan::NAME, view: Box::<plan::Steps>::default() },
        Screen { name: calendar::NAME, view: Box::<calendar::Calendar>::default() },
        Screen { name: workloads::NAME, view: Box::<workloads::Workloads>::default() },
    ]
}
