//! Stable sorting that is compiled once. The standard library compiles its whole sort again for each comparison, and
//! those copies would be 6% of the program's code. `clippy.toml` refuses its methods elsewhere.

use std::cmp::Ordering;
use std::mem::replace;
use std::vec::IntoIter;

/// In place of `sort` and its kin.
pub trait SortSlice<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    /// For a key that is slow to work out.
    fn order_by_cached_key<K: Ord>(&mut self, key: impl Fn(&T) -> K);

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> SortSlice<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let places = sorted_places(self.len(), &|a, b| compare(&self[a], &self[b]));
        rearrange(self, places);
    }

    fn order_by_cached_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        let keys = Vec::from_iter(self.iter().map(key));
        rearrange(self, sorted_places(keys.len(), &|a, b| keys[a].cmp(&keys[b])));
    }
}

/// In place of Itertools' `sorted` and its kin.
pub trait SortIterator: Iterator + Sized {
    fn ordered_by_key<K: Ord>(self, key: impl Fn(&Self::Item) -> K) -> IntoIter<Self::Item> {
        let mut items = Vec::from_iter(self);
        items.order_by_key(key);
        items.into_iter()
    }

    fn ordered(self) -> IntoIter<Self::Item>
    where
        Self::Item: Ord,
    {
        let mut items = Vec::from_iter(self);
        items.order();
        items.into_iter()
    }

    /// Each item once, in order.
    fn ordered_set(self) -> Vec<Self::Item>
    where
        Self::Item: Ord,
    {
        let mut items = Vec::from_iter(self);
        items.order();
        items.dedup();
        items
    }
}

impl<I: Iterator> SortIterator for I {}

#[expect(clippy::disallowed_methods)]
fn sorted_places(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut places = Vec::from_iter(0..length);
    places.sort_by(|&a, &b| compare(a, b));
    places
}

/// Brings the item at `sources[n]` to `n`, one cycle at a time.
fn rearrange<T>(items: &mut [T], mut sources: Vec<usize>) {
    for start in 0..sources.len() {
        let mut place = start;
        while let source = replace(&mut sources[place], place)
            && source != start
        {
            items.swap(place, source);
            place = source;
        }
    }
}

#[test]
#[expect(clippy::disallowed_methods)]
fn every_short_list_comes_out_as_from_the_standard_sort() {
    for length in 0..=5 {
        for number in 0..5_usize.pow(length) {
            let mut expected = Vec::from_iter((0..length).map(|place| (number / 5_usize.pow(place) % 5, place)));
            let (mut plain, mut cached) = (expected.clone(), expected.clone());
            expected.sort_by_key(|item| item.0);
            plain.order_by_key(|item| item.0);
            cached.order_by_cached_key(|item| item.0);
            assert_eq!([&plain, &cached], [&expected; 2]);
        }
    }
}
