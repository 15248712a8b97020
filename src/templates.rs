//! The templates, which are built into the program.

use std::error::Error;
use std::iter::successors;
use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior, Value};

use crate::io::InputError;
use crate::text::{count, join};

/// The path and text of each file in `assets/templates/`, as `build.rs` lists them.
pub const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/templates.rs"));

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build();
    environment.set_syntax(syntax.expect("the delimiters are the default ones"));
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_loader(|path| Ok(source(path).map(String::from)));
    environment.add_filter("count", |number: usize, noun: &str| count(number, noun));
    for (name, quoting) in [("in_single", Quoting::Single), ("in_double", Quoting::Double), ("in_url", Quoting::Url)] {
        environment.add_filter(name, move |word: &str| quoting.of(word));
    }
    environment
});

/// A step's own value stands in a rendered procedure as this, a [`Quoting`], its name, and [`VALUE_END`]. No name that a
/// user gives can hold a control character.
pub const VALUE_START: char = '\u{1}';
pub const VALUE_END: char = '\u{2}';

/// Where in a command a value stands. Only a version, which needs no quotes, may stand anywhere but in a word of its own.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
pub enum Quoting {
    Word,
    Single,
    /// Or in a here-document.
    Double,
    /// An address, between double quotes.
    Url,
}

impl Quoting {
    pub fn of(self, word: &str) -> String {
        let word = if self == Self::Url { word.replace('+', "%2B") } else { word.into() };
        word.replace(&format!("{VALUE_START}{} ", Self::Word), &format!("{VALUE_START}{self} "))
    }
}

pub fn source(path: &str) -> Option<&'static str> {
    FILES.iter().find(|(own, _)| *own == path).map(|&(_, text)| text)
}

/// A template is compiled when it is first used. It can fail where an overlay names one that does not suit the step.
pub fn render(path: &str, context: Value) -> Result<String, InputError> {
    let rendered = ENVIRONMENT.get_template(path).and_then(|template| template.render(context));
    rendered.map_err(|error| {
        let causes = successors(Some(&error as &dyn Error), |&it| it.source());
        InputError::new(format!("a template failed: {}", join(causes, ": ")))
    })
}
