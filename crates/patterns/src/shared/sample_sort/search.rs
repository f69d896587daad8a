//! Finds the slice of each row of a batch, by binary search among the cuts.
//!
//! The number of a row's slice is the number of cuts that it has passed. A row that equals several
//! cuts may go to any slice between them, and goes to one at random. That spreads a very common row
//! over several reducers.

use record::{BATCH, Compact, Spans};

use super::tree::{Found, SearchTree};
use crate::shared::prefix::prefix;

/// A start that all cuts share is skipped only if it is this long, since each item is then checked
/// for it. A shorter one leaves enough of a prefix to tell most cuts apart.
const MIN_SHARED_BYTES: usize = 4;

/// The search for lone numbers, among cuts that are all lone numbers too.
pub struct NumberSearch {
    cuts: SearchTree,
    ties: TieBreaker,
}

impl NumberSearch {
    pub fn new(cuts: &[Compact]) -> NumberSearch {
        let words = cuts.iter().map(|cut| cut.0).collect();
        NumberSearch { cuts: SearchTree::new(words), ties: TieBreaker::default() }
    }

    /// The slice of each number. Entries beyond the last number mean nothing.
    #[inline]
    pub fn slices_of(&mut self, numbers: &[Compact]) -> [u32; BATCH] {
        let mut slices = self.cuts.search_all(numbers.iter().map(|number| number.0)).below;
        for (slice, number) in slices.iter_mut().zip(numbers) {
            let equal_cuts = self.cuts.count_equal(number.0, *slice as usize);
            *slice += self.ties.cuts_to_pass(equal_cuts) as u32;
        }
        slices
    }
}

/// The search for items. It compares prefixes of eight bytes as words, and whole items only where
/// their prefixes tie.
pub struct ItemSearch<'a> {
    cuts: &'a [Vec<u8>],
    /// Bytes with which all cuts start, such as the year of a date. Prefixes begin after them.
    shared: &'a [u8],
    /// The prefix of each cut.
    prefixes: SearchTree,
    ties: TieBreaker,
}

impl<'a> ItemSearch<'a> {
    pub fn new(cuts: &'a [Vec<u8>]) -> ItemSearch<'a> {
        let shared = shared_start(cuts);
        let prefixes = cuts.iter().map(|cut| prefix_after(shared, cut)).collect();
        let prefixes = SearchTree::new(prefixes);
        ItemSearch { cuts, shared, prefixes, ties: TieBreaker::default() }
    }

    /// The slice of each item. Entries beyond the last item mean nothing.
    pub fn slices_of(&mut self, items: Spans) -> [u32; BATCH] {
        let prefix_of = |item: &[u8]| prefix_after(self.shared, item);
        let Found { words, below: mut slices } =
            self.prefixes.search_all(items.iter().map(prefix_of));
        for ((item, slice), &prefix) in items.iter().zip(&mut slices).zip(&words) {
            *slice = self.slice_of(item, prefix, *slice as usize) as u32;
        }
        slices
    }

    /// Finishes the search for an item, given that `below` cuts have a lower prefix than its own.
    #[inline(always)]
    fn slice_of(&mut self, item: &[u8], prefix: u64, below: usize) -> usize {
        if !self.shared.is_empty() && !item.starts_with(self.shared) {
            return if item < self.shared { 0 } else { self.cuts.len() };
        }
        let tied_count = self.prefixes.count_equal(prefix, below);
        if tied_count == 0 {
            return below;
        }
        let tied = &self.cuts[below..below + tied_count];
        let lower_cuts = tied.partition_point(|cut| &cut[..] < item);
        let equal_cuts = tied[lower_cuts..].partition_point(|cut| cut == item);
        below + lower_cuts + self.ties.cuts_to_pass(equal_cuts)
    }
}

/// The bytes with which all of these sorted cuts start, or none if they are too few to matter.
fn shared_start(cuts: &[Vec<u8>]) -> &[u8] {
    let [first, ..] = cuts else { return &[] };
    let last = &cuts[cuts.len() - 1];
    let len = first.iter().zip(last).take_while(|(a, b)| a == b).count();
    if len >= MIN_SHARED_BYTES { &first[..len] } else { &[] }
}

/// The prefix of what follows the `shared` start of an item.
#[inline(always)]
fn prefix_after(shared: &[u8], item: &[u8]) -> u64 {
    let rest = item.get(shared.len()..).unwrap_or_default();
    prefix(rest, rest.len())
}

/// Picks one of the slices that lie between equal cuts, with a linear congruential generator.
///
/// Taking them in rotation would be uneven if the rows came in a pattern of the same period. The
/// generator always starts alike, so a task that is run again writes the same lines.
#[derive(Default)]
struct TieBreaker {
    state: u64,
}

impl TieBreaker {
    /// How many of the cuts that equal a row the row passes. Of two or more, it passes at least one
    /// and never all.
    #[inline(always)]
    fn cuts_to_pass(&mut self, equal_cuts: usize) -> usize {
        if equal_cuts < 2 {
            return 0;
        }
        self.state = self.state.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
        let slices_between = equal_cuts as u64 - 1;
        // Read as a fraction of 1, the top half of the state picks a slice without a division.
        1 + (((self.state >> 32) * slices_between) >> 32) as usize
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use record::Keys;

    use super::*;

    /// Items with and without a shared start, whose prefixes often tie.
    const ITEM: &str = "(?:aaaaa|ÿ)?(?:[ab\0]{0,2}|a{8}[ab])";

    proptest! {
        #[test]
        fn an_item_lies_between_the_cuts_of_its_slice(item in ITEM, mut cuts in vec(ITEM, 0..11)) {
            cuts.sort();
            let items: Vec<_> = cuts.iter().map(|cut| cut.clone().into_bytes()).collect();
            let mut batch = Keys::default();
            batch.begin().extend_from_slice(item.as_bytes());
            batch.keep();
            let slice = ItemSearch::new(&items).slices_of(batch.take())[0];
            let (before, after) = cuts.split_at(slice as usize);
            prop_assert!(before.iter().all(|cut| *cut <= item));
            prop_assert!(after.iter().all(|cut| *cut >= item));
        }
    }
}
