//! What runs out when: for an estate, and for a set of providers.

mod common;
mod period;
pub mod promotion;
mod provider;
mod standing;
mod status;

pub use self::common::{Common, Holdout, Next, common};
pub use self::period::Period;
pub use self::provider::Provider;
pub use self::standing::{Deadline, DeadlineKind, Standing, Support};
pub use self::status::{Status, status};
