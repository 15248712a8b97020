//! Fuzzes the parser that `PARSER` names. `docs/contributing.md` has the command.

#![no_main]

#[path = "../tests/it/parsers/targets.rs"]
mod targets;

use std::sync::LazyLock;

static CHECK: LazyLock<fn(&str)> = LazyLock::new(|| {
    let wanted = std::env::var("PARSER").unwrap_or_default();
    let &(name, seeds, check) = targets::TARGETS.iter().find(|it| it.0 == wanted).expect("PARSER names a target");
    std::fs::create_dir_all(format!("corpus/{name}")).unwrap();
    (0..).zip(seeds).for_each(|(number, seed)| std::fs::write(format!("corpus/{name}/seed-{number}"), seed).unwrap());
    check
});

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&CHECK); }, |text: &str| CHECK(text));
