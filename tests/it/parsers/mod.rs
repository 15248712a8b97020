//! Each parser, on seeded damage to texts that it reads.

mod targets;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

const SIGNS: &[&str] = &[
    "",
    "",
    "\n",
    "\r",
    "\t",
    " ",
    "  ",
    ":",
    "=",
    ",",
    ".",
    "-",
    "+",
    "#",
    "'",
    "\"",
    "{",
    "}",
    "[",
    "]",
    "&a ",
    "*a",
    "|",
    "---\n",
    "0",
    "65535",
    "99999999999999999999",
    "é",
    "İ",
    "\u{1b}",
    "\u{202e}",
    "\0",
];

/// Each cut puts a sign, or a piece of the text itself, in place of a few characters.
fn damaged(seeds: &'static [&'static str]) -> impl Strategy<Value = String> {
    let cut = (any::<Index>(), 0..6_usize, select(SIGNS), proptest::option::weighted(0.3, any::<Index>()));
    (select(seeds), proptest::collection::vec(cut, 0..4)).prop_map(|(seed, cuts)| {
        let mut text: Vec<char> = seed.chars().collect();
        for (place, length, sign, copied) in cuts {
            let start = place.index(text.len() + 1);
            let copied = copied.map(|it| seed.chars().skip(it.index(seed.len())).take(4 * length).collect());
            text.splice(start..text.len().min(start + length), copied.unwrap_or(sign.to_owned()).chars());
        }
        text.into_iter().collect()
    })
}

#[test]
fn no_damage_makes_a_parser_break_its_promise() {
    for (name, seeds, check) in targets::TARGETS {
        let cases = 8 * Config::default().cases;
        let config = Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
        let outcome = TestRunner::new(config).run(&damaged(seeds), |text| {
            check(&text);
            Ok(())
        });
        outcome.unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}
