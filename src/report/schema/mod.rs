//! The JSON Schemas of the estate file and of each command's JSON.

#[cfg(test)]
mod derive;

use serde_json::{Map, Value, json};

use crate::estate::{Estate, Field, Shape, Table};

pub const KINDS: [&str; 14] = [
    "estate",
    "plan",
    "next",
    "diff",
    "check",
    "preflight",
    "import",
    "status",
    "common",
    "supports",
    "scan",
    "data",
    "matrix",
    "matrices",
];

/// The definitions of the commands' JSON, which a test derives from their types.
const DEFINITIONS: &str = include_str!("../../../assets/schemas.json");

pub fn of(kind: &str, is_strict: bool) -> String {
    let mut all: Map<String, Value> = serde_json::from_str(DEFINITIONS).expect("a test wrote them");
    let mut estate = table(Estate::fields());
    estate["properties"]["format"] = json!({ "const": 1 });
    estate["description"] = "An estate in its usual spelling. The program reads others too.".into();
    all.insert("estate".into(), estate);
    let (mut used, mut wanted) = (Map::new(), vec![kind.to_owned()]);
    while let Some(name) = wanted.pop() {
        if let Some(mut definition) = all.remove(&name) {
            visit(&mut definition, is_strict, &mut wanted);
            used.insert(name, definition);
        }
    }
    super::json(&json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": format!("ranchpath {kind}, format 1"),
        "$ref": format!("#/$defs/{kind}"),
        "$defs": used,
    }))
}

/// Notes the definitions that a schema refers to, and closes its objects if it is to be strict.
fn visit(schema: &mut Value, is_strict: bool, wanted: &mut Vec<String>) {
    wanted.extend(schema["$ref"].as_str().and_then(|path| path.strip_prefix("#/$defs/")).map(String::from));
    if is_strict && schema["type"] == "object" && schema["properties"].is_object() {
        schema["additionalProperties"] = false.into();
    }
    match schema {
        Value::Object(parts) => parts.values_mut().for_each(|part| visit(part, is_strict, wanted)),
        Value::Array(parts) => parts.iter_mut().for_each(|part| visit(part, is_strict, wanted)),
        _ => {}
    }
}

fn table(fields: &[Field]) -> Value {
    let property = |field: &Field| {
        let mut schema = value(field.shape, &field.more_words);
        schema["description"] = field.doc.trim().into();
        (field.key.to_string(), schema)
    };
    let required = fields.iter().filter(|field| field.is_required).map(|field| field.key.name());
    json!({ "type": "object", "properties": Map::from_iter(fields.iter().map(property)), "required": Vec::from_iter(required) })
}

fn value(shape: Shape, more_words: &[&str]) -> Value {
    let (plain, list) = (|kind| json!({ "type": kind }), |item| json!({ "type": "array", "items": item }));
    match shape {
        Shape::Text => plain("string"),
        Shape::Number => plain("integer"),
        Shape::Flag if more_words.is_empty() => plain("boolean"),
        Shape::Flag => json!({ "anyOf": [plain("boolean"), { "enum": more_words }] }),
        Shape::TextOrNumber => json!({ "type": ["string", "integer"] }),
        Shape::Word(words) => json!({ "enum": ([words, more_words].concat()) }),
        Shape::List(&item) => json!({ "anyOf": [value(item, more_words), list(value(item, &[]))] }),
        Shape::Pairs(&item) => json!({ "type": "object", "additionalProperties": value(item, &[]) }),
        Shape::Table(fields) => table(fields()),
        Shape::Tables(fields) => list(table(fields())),
        Shape::Versioned(fields) => json!({ "anyOf": [plain("string"), table(fields())] }),
    }
}
