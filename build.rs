//! Prepares what is built into the program: `data/` as JSON, which loads several times as fast as TOML, and a list of
//! the templates.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::{Map, Value};

const TEMPLATES: &str = "assets/templates";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data\ncargo::rerun-if-changed={TEMPLATES}");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("catalog.rs"), catalog()?)?;
    Ok(fs::write(out.join("templates.rs"), templates()?)?)
}

fn catalog() -> Result<String, Box<dyn Error>> {
    let mut list = String::new();
    for path in files(Path::new("data"))?.iter().filter(|path| path.extension().is_some_and(|it| it == "toml")) {
        let mut file: Map<_, _> = toml::from_str(&fs::read_to_string(path)?)
            .map_err(|error| format!("{}: {}", path.display(), error.message()))?;
        file.remove("format");
        list += &format!("{:?},", Value::Object(file).to_string());
    }
    Ok(format!("&[{list}]"))
}

fn templates() -> Result<String, Box<dyn Error>> {
    let mut list = String::new();
    for path in files(Path::new(TEMPLATES))? {
        let name = path.strip_prefix(TEMPLATES)?.to_string_lossy().replace('\\', "/");
        list += &format!("({name:?}, {:?}),", fs::read_to_string(&path)?);
    }
    Ok(format!("&[{list}]"))
}

/// Every file below a folder, in the order of their paths.
#[expect(clippy::disallowed_methods, reason = "the program's own sort is not built yet")]
fn files(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        all.extend(if path.is_dir() { files(&path)? } else { vec![path] });
    }
    all.sort();
    Ok(all)
}
