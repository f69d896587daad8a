//! Binary search for a batch of words among sorted words, with no branch to mispredict.
//!
//! This is the search of Super Scalar Sample Sort (Sanders and Winkel, 2004). The words form a
//! complete binary tree that is stored level by level, like a heap. So the step to a child is
//! arithmetic, and several searches can go down the tree together. For the words `a` to `g`:
//!
//! ```text
//!          1:d
//!      2:b      3:f         node n has the children 2n and 2n + 1
//!    4:a 5:c  6:e 7:g
//!    8 9 10 11 12 13 14 15  a search ends at 8 plus the number of words below its own
//! ```

use record::BATCH;

/// This many searches run in step, so that no comparison has to wait for the one before it.
const IN_STEP: usize = 8;

pub struct SearchTree {
    /// The words in order, padded to a power of two with at least one word that none is above.
    sorted: Vec<u64>,
    /// The same words as a tree whose root is node 1. Node 0 is not used.
    nodes: Vec<u64>,
    /// For each of `sorted`, how many words from there on are equal to it. The padding has 0.
    run_lengths: Vec<u32>,
}

/// The outcome of a batch of searches. Entries beyond the last search mean nothing.
pub struct Found {
    /// The words that were searched for.
    pub words: [u64; BATCH],
    /// For each of them, how many words of the tree are below it.
    pub below: [u32; BATCH],
}

impl SearchTree {
    pub fn new(mut sorted: Vec<u64>) -> SearchTree {
        let mut run_lengths = Vec::new();
        for run in sorted.chunk_by(u64::eq) {
            run_lengths.extend((1..=run.len() as u32).rev());
        }
        let size = (sorted.len() + 1).next_power_of_two();
        sorted.resize(size, u64::MAX);
        run_lengths.resize(size, 0);

        let mut nodes = vec![0; size];
        for (node, word) in nodes.iter_mut().enumerate().skip(1) {
            // The nodes of a level share the words equally, and each holds the middle of its share.
            let level = node.ilog2();
            let share = size >> level;
            let place_in_level = node - (1 << level);
            *word = sorted[place_in_level * share + share / 2 - 1];
        }
        SearchTree { sorted, nodes, run_lengths }
    }

    /// Searches for up to [`BATCH`] words.
    #[inline(always)]
    pub fn search_all(&self, wanted: impl Iterator<Item = u64>) -> Found {
        let mut words = [0; BATCH];
        let mut count = 0usize;
        for (place, word) in words.iter_mut().zip(wanted) {
            *place = word;
            count += 1;
        }
        let mut below = [0; BATCH];
        let (word_groups, _) = words.as_chunks();
        let (below_groups, _) = below.as_chunks_mut();
        for (below, words) in below_groups.iter_mut().zip(word_groups).take(count.div_ceil(IN_STEP))
        {
            *below = self.search_in_step(words);
        }
        Found { words, below }
    }

    #[inline(never)]
    fn search_in_step(&self, words: &[u64; IN_STEP]) -> [u32; IN_STEP] {
        let nodes = &self.nodes[..];
        let mut positions = [1; IN_STEP];
        for _ in 0..nodes.len().ilog2() {
            for (position, &word) in positions.iter_mut().zip(words) {
                // The mask changes no position. It only lets the compiler drop the bounds check.
                let node = *position & (nodes.len() - 1);
                let goes_right = nodes[node] < word;
                *position = 2 * node + usize::from(goes_right);
            }
        }
        positions.map(|position| (position - nodes.len()) as u32)
    }

    /// How many words of the tree equal this one, given how many are `below` it.
    #[inline(always)]
    pub fn count_equal(&self, word: u64, below: usize) -> usize {
        if self.sorted[below] == word { self.run_lengths[below] as usize } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn word() -> impl Strategy<Value = u64> {
        prop_oneof![0..20u64, Just(u64::MAX)]
    }

    proptest! {
        #[test]
        fn a_search_agrees_with_counting(
            mut sorted in vec(word(), 0..40),
            wanted in vec(word(), 0..=BATCH),
        ) {
            sorted.sort();
            let tree = SearchTree::new(sorted.clone());
            let found = tree.search_all(wanted.iter().copied());
            for (&word, below) in wanted.iter().zip(found.below) {
                let below = below as usize;
                let equal = sorted.iter().filter(|&&other| other == word).count();
                prop_assert_eq!(below, sorted.iter().filter(|&&other| other < word).count());
                prop_assert_eq!(tree.count_equal(word, below), equal);
            }
        }
    }
}
