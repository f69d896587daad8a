//! A faster sort for arrays that fit the cache.

const DIGIT_BITS: u32 = 11;
const DIGITS: usize = 1 << DIGIT_BITS;
/// For fewer, the counts cost more than they save.
const LEAST_ITEMS: usize = 1 << 10;
/// More would leave the cache, and take memory that no budget has.
const MOST_BYTES: usize = 1 << 20;

/// Orders items by the top two digits in which they differ, and compares only where those tie.
pub struct Radix<T> {
    scratch: Vec<T>,
}

impl<T> Default for Radix<T> {
    fn default() -> Self {
        Radix { scratch: Vec::new() }
    }
}

impl<T: Copy + Ord> Radix<T> {
    /// An item with a lower `word` must be the lower one.
    pub fn sort(&mut self, items: &mut [T], word: impl Fn(&T) -> u64 + Copy) {
        if items.len() < LEAST_ITEMS || size_of_val(items) > MOST_BYTES || items.is_sorted() {
            return items.sort_unstable();
        }
        let (least, most) = items
            .iter()
            .map(word)
            .fold((u64::MAX, 0), |(least, most), word| (least.min(word), most.max(word)));
        let Some(top_bit) = (most - least).checked_ilog2() else { return items.sort_unstable() };
        let shift = (top_bit + 1).saturating_sub(2 * DIGIT_BITS);
        let top = |item: &T| ((word(item) - least) >> shift) as usize;
        let (low, high) = (|item: &T| top(item) % DIGITS, |item: &T| top(item) / DIGITS % DIGITS);
        let (mut lows, mut highs) = ([0; DIGITS], [0; DIGITS]);
        for item in &*items {
            lows[low(item)] += 1;
            highs[high(item)] += 1;
        }
        self.scratch.resize(self.scratch.len().max(items.len()), items[0]);
        deal(items, &mut self.scratch, &mut lows, low);
        deal(&self.scratch[..items.len()], items, &mut highs, high);

        let mut end = 0;
        while let Some(skipped) = items[end..].windows(2).position(|pair| pair[0] > pair[1]) {
            let (before, after) = items.split_at(end + skipped);
            let ties = |item: &&T| top(item) == top(&after[0]);
            let start = before.len() - before.iter().rev().take_while(ties).count();
            end = before.len() + after.iter().take_while(ties).count();
            self.sort(&mut items[start..end], word);
        }
    }
}

#[inline(always)]
fn deal<T: Copy>(
    from: &[T],
    to: &mut [T],
    counts: &mut [u32; DIGITS],
    digit: impl Fn(&T) -> usize,
) {
    let mut start = 0;
    for count in counts.iter_mut() {
        start += std::mem::replace(count, start);
    }
    for item in from {
        let place = &mut counts[digit(item)];
        to[*place as usize] = *item;
        *place += 1;
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(32))]
        #[test]
        fn it_sorts_as_comparisons_do(masks: [u64; 3], seeds in vec(any::<(u64, u8)>(), 0..5000)) {
            let spread = |(word, tail): (u64, u8)| (word & masks[usize::from(tail % 3)] >> (masks[usize::from(tail % 3)] % 64), tail);
            let mut items: Vec<_> = seeds.into_iter().map(spread).collect();
            let mut wanted = items.clone();
            wanted.sort();
            Radix::default().sort(&mut items, |item| item.0);
            prop_assert_eq!(items, wanted);
        }
    }
}
