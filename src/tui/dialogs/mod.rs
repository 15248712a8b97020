//! What opens over a screen. `forms`, `pickers` and `prompts` fill the general dialogs with particular contents.

mod cost;
mod filter;
mod form;
pub mod forms;
mod picker;
pub mod pickers;
mod prompt;
pub mod prompts;
mod question;
mod reader;
mod risks;
mod timeline;

pub use self::filter::Filter;
pub use self::picker::{Item, Picker};
pub use self::question::Question;
pub use self::reader::Reader;
pub use self::risks::Risks;
pub use self::timeline::Timeline;
