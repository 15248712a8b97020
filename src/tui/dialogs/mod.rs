//! What opens over a screen. `forms`, `pickers` and `prompts` fill the general dialogs with particular contents.

mod filter;
mod form;
pub mod forms;
mod picker;
pub mod pickers;
mod prompt;
pub mod prompts;
mod question;
mod reader;

pub use self::filter::Filter;
pub use self::picker::Picker;
pub use self::question::Question;
pub use self::reader::Reader;
