//! Finds the slice of a row. One that equals several cuts takes turns among the slices between them.

use std::hint::select_unpredictable;

use record::Compact;

use super::cuts::Cuts;

/// Among rows that are one number alone.
pub struct NumberSearch {
    words: Words,
    turns: Turns,
}

impl NumberSearch {
    pub fn new(cuts: &[Compact]) -> NumberSearch {
        NumberSearch { words: Words::new(cuts.iter().map(|cut| cut.0).collect()), turns: Turns(0) }
    }

    #[inline(always)]
    pub fn slices_of<const N: usize>(&mut self, numbers: [Compact; N]) -> [usize; N] {
        let mut slices = self.words.below(numbers.map(|number| number.0));
        for (slice, number) in slices.iter_mut().zip(numbers) {
            *slice += self.turns.among(self.words.equal(*slice, number.0));
        }
        slices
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

    #[inline(always)]
    pub fn slice_of(&mut self, item: &[u8]) -> usize {
        if !self.shared.is_empty() && !item.starts_with(self.shared) {
            return if item < self.shared { 0 } else { self.items.len() };
        }
        let own = prefix(&item[self.shared.len()..]);
        let [below] = self.prefixes.below([own]);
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
    /// For each, how many from there on are equal to it.
    repeats: Vec<u32>,
}

impl Words {
    fn new(mut words: Vec<u64>) -> Words {
        let mut repeats: Vec<_> =
            words.chunk_by(u64::eq).flat_map(|run| (1..=run.len() as u32).rev()).collect();
        words.resize((words.len() + 1).next_power_of_two(), u64::MAX);
        repeats.resize(words.len(), 0);
        Words { words, repeats }
    }

    /// Searches for several in step, so that no comparison waits for the one before.
    #[inline(always)]
    fn below<const N: usize>(&self, wanted: [u64; N]) -> [usize; N] {
        assert!(!self.words.is_empty());
        let (last, mut counts) = (self.words.len() - 1, [0; N]);
        let mut step = self.words.len() / 2;
        while step > 0 {
            for (count, word) in counts.iter_mut().zip(wanted) {
                *count = select_unpredictable(
                    self.words[(*count + step - 1) & last] < word,
                    *count + step,
                    *count,
                );
            }
            step /= 2;
        }
        counts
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
            let (before, after) = cuts.items.split_at(Search::new(&cuts).slice_of(&item));
            prop_assert!(before.iter().all(|cut| *cut <= item) && after.iter().all(|cut| *cut >= item));
        }
    }
}
