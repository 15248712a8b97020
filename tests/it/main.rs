//! The tests that use ranchpath from outside, as one program so that it is linked once.

mod bad_input;
mod cases;
mod catalog;
mod command_line;
mod generated;
mod referee;
mod rules;
mod support;
mod sweep;
