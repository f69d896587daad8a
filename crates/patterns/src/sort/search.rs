//! Finds the slice of a row. One that equals several cuts takes turns among the slices between them.

use std::ops::Range;

use record::{BATCH, Compact, Spans};

use super::cuts::Cuts;

/// So many searches go down the tree together, so that no comparison waits for the one before.
const IN_STEP: usize = 8;

/// Among rows that are one number alone.
pub struct NumberSearch {
    words: Words,
    turns: Turns,
}

impl NumberSearch {
    pub fn new(cuts: &[Compact]) -> NumberSearch {
        NumberSearch { words: Words::new(cuts.iter().map(|cut| cut.0).collect()), turns: Turns(0) }
    }

    pub fn slices_of(&mut self, numbers: &[Compact]) -> [u32; BATCH] {
        let (words, mut slices) = self.words.below(numbers.iter().map(|number| number.0));
        for (slice, word) in slices[..numbers.len()].iter_mut().zip(words) {
            *slice += self.turns.among(self.words.equal(*slice as usize, word)) as u32;
        }
        slices
    }

    /// The slices among which the rows with this number take turns.
    pub fn all_slices_of(&self, number: Compact) -> Range<usize> {
        let below = self.words.words.partition_point(|&word| word < number.0);
        match self.words.equal(below, number.0) {
            ..2 => below..below + 1,
            cuts => below + 1..below + cuts,
        }
    }
}

/// Compares eight bytes of items as numbers, and the rest only on a tie.
pub struct Search<'a> {
    items: &'a [Vec<u8>],
    /// What all cuts start with, and which therefore tells nothing.
    shared: &'a [u8],
    prefixes: Words,
    turns: Turns,
}

impl<'a> Search<'a> {
    pub fn new(Cuts { items, .. }: &'a Cuts) -> Search<'a> {
        let common = |(a, b): (&'a Vec<u8>, &Vec<u8>)| {
            &a[..a.iter().zip(b).take_while(|(a, b)| a == b).count()]
        };
        let shared = items
            .first()
            .zip(items.last())
            .map(common)
            .filter(|shared| shared.len() >= 4)
            .unwrap_or_default();
        let prefixes = Words::new(items.iter().map(|item| prefix(&item[shared.len()..])).collect());
        Search { items, shared, prefixes, turns: Turns(0) }
    }

    pub fn slices_of(&mut self, items: Spans) -> [u32; BATCH] {
        let own =
            items.iter().map(|item| prefix(item.get(self.shared.len()..).unwrap_or_default()));
        let (prefixes, mut slices) = self.prefixes.below(own);
        for ((item, slice), own) in items.iter().zip(&mut slices).zip(prefixes) {
            *slice = self.settle(item, own, *slice as usize) as u32;
        }
        slices
    }

    /// `below` cuts have a lower prefix than the item's `own`.
    #[inline(always)]
    fn settle(&mut self, item: &[u8], own: u64, below: usize) -> usize {
        if !self.shared.is_empty() && !item.starts_with(self.shared) {
            return if item < self.shared { 0 } else { self.items.len() };
        }
        match self.prefixes.equal(below, own) {
            0 => below,
            ties => {
                let tied = &self.items[below..below + ties];
                let less = tied.partition_point(|cut| &cut[..] < item);
                below + less + self.turns.among(tied[less..].partition_point(|cut| cut == item))
            }
        }
    }
}

/// Sorted, and filled up to a power of two.
struct Words {
    words: Vec<u64>,
    /// The same, level by level of a search.
    tree: Vec<u64>,
    /// For each, how many from there on are equal to it.
    repeats: Vec<u32>,
}

impl Words {
    fn new(mut words: Vec<u64>) -> Words {
        let mut repeats: Vec<_> =
            words.chunk_by(u64::eq).flat_map(|run| (1..=run.len() as u32).rev()).collect();
        words.resize((words.len() + 1).next_power_of_two(), u64::MAX);
        repeats.resize(words.len(), 0);
        let at_node = |node: usize| match node.checked_ilog2() {
            Some(level) => {
                words[(2 * (node - (1 << level)) + 1) * (words.len() >> (level + 1)) - 1]
            }
            None => 0,
        };
        Words { tree: (0..words.len()).map(at_node).collect(), words, repeats }
    }

    /// The `wanted` words, and how many of ours are below each.
    #[inline(always)]
    fn below(&self, wanted: impl Iterator<Item = u64>) -> ([u64; BATCH], [u32; BATCH]) {
        let (mut all, mut counts) = ([0; BATCH], [0; BATCH]);
        let len = all.iter_mut().zip(wanted).map(|(place, word)| *place = word).count();
        for (counts, wanted) in
            counts.as_chunks_mut().0.iter_mut().zip(all.as_chunks().0).take(len.div_ceil(IN_STEP))
        {
            *counts = self.below_in_step(wanted);
        }
        (all, counts)
    }

    #[inline(never)]
    fn below_in_step(&self, wanted: &[u64; IN_STEP]) -> [u32; IN_STEP] {
        // As in a heap: node n is followed by 2n if it is not below the word, and else by 2n + 1.
        let (tree, mut nodes) = (&self.tree[..], [1; IN_STEP]);
        for _ in 0..tree.len().ilog2() {
            for (node, &word) in nodes.iter_mut().zip(wanted) {
                *node = 2 * *node + usize::from(tree[*node & (tree.len() - 1)] < word);
            }
        }
        nodes.map(|node| (node - tree.len()) as u32)
    }

    #[inline(always)]
    fn equal(&self, below: usize, word: u64) -> usize {
        if self.words[below] == word { self.repeats[below] as usize } else { 0 }
    }
}

struct Turns(u64);

impl Turns {
    /// How many of so many equal cuts to go past.
    #[inline(always)]
    fn among(&mut self, cuts: usize) -> usize {
        if cuts < 2 {
            return 0;
        }
        // Not in steps of one, which rows that come in a pattern could fall in with.
        self.0 = self.0.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
        1 + (((self.0 >> 32) * (cuts as u64 - 1)) >> 32) as usize
    }
}

#[inline(always)]
fn prefix(item: &[u8]) -> u64 {
    match item.first_chunk() {
        Some(bytes) => u64::from_be_bytes(*bytes),
        None => item
            .iter()
            .zip((0..64).step_by(8).rev())
            .fold(0, |word, (&byte, shift)| word | u64::from(byte) << shift),
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn an_item_lies_between_the_cuts_of_its_slice(mut items in vec("(?:aaaaa|ÿ)?(?:[ab\0]{0,2}|a{8}[ab])", 1..12)) {
            let item = items.remove(0).into_bytes();
            items.sort();
            let cuts = Cuts { buckets: 1, items: items.into_iter().map(String::into_bytes).collect() };
            let (before, after) = cuts.items.split_at(Search::new(&cuts).slices_of(Spans { text: &item, spans: &[[0, item.len() as u32]] })[0] as usize);
            prop_assert!(before.iter().all(|cut| *cut <= item) && after.iter().all(|cut| *cut >= item));
        }
    }
}
