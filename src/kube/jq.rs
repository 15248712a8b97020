//! Runs a probe's filter as jq would.

use jaq_core::data::JustLut;
use jaq_core::load::{Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Vars};
use jaq_json::Val;

/// What jq has and jaq lacks.
const MISSING: &str = "def IN(values): any(values == .; .);";

pub struct Filter(jaq_core::Filter<JustLut<Val>>);

#[derive(Clone)]
pub struct Json(Val);

impl Json {
    pub fn parse(text: &str) -> Option<Self> {
        jaq_json::read::parse_single(text.as_bytes()).ok().map(Self)
    }
}

impl FromIterator<Self> for Json {
    fn from_iter<T: IntoIterator<Item = Self>>(items: T) -> Self {
        Self(items.into_iter().map(|it| it.0).collect())
    }
}

impl Filter {
    pub fn compile(code: &str) -> Option<Self> {
        let (code, arena) = (format!("{MISSING} {code}"), Arena::default());
        let loader = Loader::new(jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()));
        let modules = loader.load(&arena, File { code: code.as_str(), path: () }).ok()?;
        let functions = jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs());
        Compiler::default().with_funs(functions).compile(modules).ok().map(Self)
    }

    /// What `jq -r` would print, unless the filter fails. Its error is dropped, since that quotes the input.
    pub fn run(&self, Json(input): Json) -> Option<Vec<String>> {
        let text = |value: Val| match value {
            Val::TStr(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            other => other.to_string(),
        };
        let context = Ctx::<JustLut<Val>>::new(&self.0.lut, Vars::new([]));
        self.0.id.run((context, input)).map(|output| output.ok().map(text)).collect()
    }
}
