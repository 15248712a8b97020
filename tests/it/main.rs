//! The tests that use ranchpath from outside, as one program so that it is linked once.

mod app;
mod bad_input;
mod cases;
mod catalog;
mod command_line;
mod generated;
mod pictures;
mod referee;
mod rules;
mod screens;
mod support;
mod sweep;
mod terminal;
mod user;
