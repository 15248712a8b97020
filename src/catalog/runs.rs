//! Finds the rows that share a key, in a table that is sorted by it.

use std::hash::Hash;
use std::ops::Range;

use foldhash::HashMap;

pub fn run<T, K: Ord>(rows: &[T], wanted: K, key: impl Fn(&T) -> K) -> &[T] {
    &rows[rows.partition_point(|row| key(row) < wanted)..rows.partition_point(|row| key(row) <= wanted)]
}

/// The same, worked out ahead for every key.
#[derive(Debug)]
pub struct Runs<K>(HashMap<K, Range<usize>>);

impl<K: Hash + Eq> Runs<K> {
    pub fn of<T>(rows: &[T], key: impl Fn(&T) -> K) -> Self {
        let mut runs = HashMap::default();
        for (place, row) in rows.iter().enumerate() {
            runs.entry(key(row)).or_insert(place..place).end = place + 1;
        }
        Self(runs)
    }

    pub fn get<'r, T>(&self, rows: &'r [T], key: &K) -> &'r [T] {
        self.0.get(key).map_or(&[], |run| &rows[run.clone()])
    }
}
