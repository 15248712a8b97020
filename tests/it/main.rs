//! The tests that use ranchpath from outside, as one program so that it is linked once.

#![expect(clippy::disallowed_methods, reason = "the tests sort independently of the program")]

mod addons;
mod app;
mod bad_input;
mod builds;
mod cases;
mod catalog;
mod chart_values;
mod charts;
mod check;
mod command_line;
mod common;
mod document;
mod exports;
mod follow_ups;
mod formats;
mod freshness;
mod gates;
mod generated;
mod import;
mod large;
mod layout;
mod limits;
mod manual;
mod months;
mod one_answer;
mod overlay;
mod overwriting;
mod parsers;
mod pictures;
mod preflight;
mod probes;
mod progress;
mod properties;
mod recovery;
mod referee;
mod refereed;
mod refereed_components;
mod rehearsal;
mod reports;
mod risks;
mod routes;
mod rules;
mod runbook;
mod scan;
mod schedule;
mod screens;
mod secrets;
mod server;
mod status;
mod support;
mod supports;
mod sweep;
mod systems;
mod terminal;
mod update;
mod user;
mod writing;

/// As in the program. The sweeps spend much of their time allocating.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
