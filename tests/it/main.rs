//! The tests that use ranchpath from outside, as one program so that it is linked once.

mod catalog;
mod support;
