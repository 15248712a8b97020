//! Derives `assets/schemas.json` and `docs/json-fields.md` from the types. Only tests build schemars.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use crate::check::diff::Diff;
use crate::date::Date;
use crate::estate::Table;
use crate::import::Import;
use crate::preflight::Preflight;
use crate::report::data::Data;
use crate::report::matrix::{MatrixJson, MatrixList};
use crate::report::next::NextSteps;
use crate::sorting::SortSlice;
use crate::*;

macro_rules! inline {
    ($($type:ty => $schema:expr,)+) => {$(
        impl JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                Schema::try_from($schema).unwrap()
            }
        }
    )+};
}

// A set of words that may grow is a plain string.
inline! {
    Version => json!({ "type": "string" }),
    Minor => json!({ "type": "string" }),
    WindowsRelease => json!({ "type": "string" }),
    Date => json!({ "type": "string" }),
    Provider => json!({ "type": "string" }),
    Action => json!({ "type": "string", "examples": <Action as strum::VariantNames>::VARIANTS }),
    RemedyKind => json!({ "type": "string", "examples": [RemedyKind::ReleaseHold, RemedyKind::Prime] }),
    DeadlineKind => json!({ "type": "string", "examples": [DeadlineKind::SupportEnds, DeadlineKind::ForcedUpgrade] }),
    Estate => json!({ "$ref": "#/$defs/estate" }),
    Goal => { let mut goal = super::table(Option::<Goal>::fields()); goal["required"] = json!(["goal"]); goal },
}

fn definitions() -> Map<String, Value> {
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let documents = [
        Plan::json_schema,
        NextSteps::json_schema,
        Diff::json_schema,
        Check::json_schema,
        Preflight::json_schema,
        Import::json_schema,
        Status::json_schema,
        Common::json_schema,
        crate::supports::Supports::json_schema,
        Scan::json_schema,
        Data::json_schema,
        MatrixJson::json_schema,
        MatrixList::json_schema,
    ];
    let mut all = Map::new();
    for (&kind, schema) in super::KINDS[1..].iter().zip(documents) {
        let mut schema = schema(&mut generator).to_value();
        schema["properties"]["format"] = json!({ "const": 1 });
        schema["properties"]["kind"] = json!({ "const": kind });
        schema["required"].as_array_mut().unwrap().push("kind".into());
        all.insert(kind.into(), schema);
    }
    all.into_iter().chain(generator.take_definitions(true)).collect()
}

/// A type as the manual names it: its words, its table, or its kind.
fn type_in_words(schema: &Value, all: &Map<String, Value>) -> String {
    let each = |parts: &Value| parts.as_array().unwrap().iter().map(|it| type_in_words(it, all)).collect::<Vec<_>>();
    match schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
        Some("estate") => "[estate](estate.md)".into(),
        Some(name) if all[name]["properties"].is_object() => format!("[{name}](#{})", name.to_lowercase()),
        Some(name) => type_in_words(&all[name], all),
        None if schema["items"].is_object() => format!("list of {}", type_in_words(&schema["items"], all)),
        None if schema.is_string() => schema.as_str().unwrap().into(),
        None => match ["const", "enum", "examples", "oneOf", "anyOf", "type"]
            .into_iter()
            .find(|&it| !schema[it].is_null())
            .unwrap()
        {
            "const" => format!("`{}`", schema["const"]).replace('"', ""),
            "enum" => format!("`{}`", each(&schema["enum"]).join("`, `")),
            "examples" => format!("a word, such as `{}`", each(&schema["examples"]).join("`, `")),
            keyword if schema[keyword].is_array() => each(&schema[keyword]).join(", "),
            keyword => type_in_words(&schema[keyword], all),
        },
    }
}

#[test]
fn the_schemas_and_the_page_of_fields_are_current() {
    let all = definitions();
    let mut page =
        "# The fields of the JSON\n\nThis page is made from the schemas. A field with `?` may be absent.\n".to_owned();
    let mut objects: Vec<_> = all.iter().filter(|(_, schema)| schema["properties"].is_object()).collect();
    objects.order_by_key(|(name, _)| super::KINDS.iter().position(|kind| kind == name).unwrap_or(usize::MAX));
    for (name, schema) in objects {
        page += &format!("\n## {name}\n\n| Field | Type | Contents |\n| --- | --- | --- |\n");
        for (field, own) in schema["properties"].as_object().unwrap() {
            let mark = if schema["required"].as_array().is_some_and(|it| it.contains(&field.as_str().into())) {
                ""
            } else {
                "?"
            };
            let contents = own["description"].as_str().unwrap_or_default().replace('\n', " ");
            page += &format!("| `{field}`{mark} | {} | {contents} |\n", type_in_words(own, &all));
        }
    }
    for (path, text) in [("assets/schemas.json", crate::report::json(&all)), ("docs/json-fields.md", page)] {
        if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
            std::fs::write(path, &text).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == text, "{path} is stale: run INSTA_UPDATE=always cargo test");
    }
}
