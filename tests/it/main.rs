//! The tests that use ranchpath from outside, as one program so that it is linked once.

mod addons;
mod app;
mod bad_input;
mod cases;
mod catalog;
mod check;
mod command_line;
mod document;
mod gates;
mod generated;
mod manual;
mod pictures;
mod progress;
mod properties;
mod real_server;
mod recovery;
mod referee;
mod routes;
mod rules;
mod runbook;
mod schedule;
mod screens;
mod support;
mod sweep;
mod terminal;
mod user;
