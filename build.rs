//! Joins the files of `data/` into JSON, which loads several times as fast, in two halves that load side by side.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use serde_json::{Map, Value};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data");
    let mut paths = fs::read_dir("data")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|it| it == "toml"));
    paths.sort();
    let mut tables = Map::new();
    for path in paths {
        let file: Map<_, _> = toml::from_str(&fs::read_to_string(&path)?)
            .map_err(|error| format!("{}: {}", path.display(), error.message()))?;
        for (name, value) in file {
            match (tables.get_mut(&name), value) {
                (Some(Value::Array(rows)), Value::Array(more)) => rows.extend(more),
                (_, value) => drop(tables.insert(name, value)),
            }
        }
    }
    let halves: (Map<_, _>, Map<_, _>) =
        tables.into_iter().partition(|(name, _)| name == "releases" || name == "ranges");
    for (name, half) in [("0.json", halves.0), ("1.json", halves.1)] {
        fs::write(Path::new(&env::var("OUT_DIR")?).join(name), Value::Object(half).to_string())?;
    }
    Ok(())
}
