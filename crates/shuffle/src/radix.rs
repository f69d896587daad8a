//! A radix sort that works within the cache.
//!
//! Two passes of a least-significant-digit radix sort order the items by the top 22 bits of the
//! range that they span. If the items are spread evenly, few of them share those bits, and only
//! such groups are sorted further. A large array is first cut into pieces as in quicksort, and a
//! small one goes to the standard library's sort.

use std::ops::Range;

const DIGIT_BITS: u32 = 11;
/// How many values a digit can have. A table of counts for them fits the first-level cache.
const DIGIT_VALUES: usize = 1 << DIGIT_BITS;
/// With fewer items, clearing and adding up the counts costs more than the passes save.
const MIN_ITEMS: usize = 1 << 10;
/// A larger array would leave the cache, and its copy would take memory that no budget counts.
const MAX_BYTES: usize = 512 << 10;
/// A pivot is the median of so many items.
const PIVOT_SAMPLE: usize = 31;

/// For each value of a digit, the number of items that have it.
type Counts = [u32; DIGIT_VALUES];

/// The sort, with the working space that it keeps from one array to the next.
pub struct Radix<T> {
    /// Holds the items between the two passes. It never needs more than `MAX_BYTES`.
    scratch: Vec<T>,
}

impl<T> Default for Radix<T> {
    fn default() -> Self {
        Radix { scratch: Vec::new() }
    }
}

impl<T: Copy + Ord> Radix<T> {
    /// Sorts `items`, taking the digits from `word`. Of two items whose words differ, the one with
    /// the lower word must be the lower item.
    pub fn sort(&mut self, items: &mut [T], word: impl Fn(&T) -> u64 + Copy) {
        if items.len() < MIN_ITEMS {
            return items.sort_unstable();
        }
        if is_nearly_sorted(items) {
            // The stable sort merges the stretches that are in order.
            return items.sort();
        }
        if size_of_val(items) > MAX_BYTES {
            return self.sort_in_halves(items, word);
        }
        let Some(scale) = Scale::spanning(items.iter().map(word)) else {
            return items.sort_unstable();
        };
        let bucket = |item: &T| scale.bucket(word(item));
        self.sort_by_bucket(items, bucket);

        let mut sorted_len = 0;
        while let Some(unsorted) = first_unsorted_bucket(items, sorted_len, bucket) {
            sorted_len = unsorted.end;
            // A bucket spans 22 bits less than the whole, so the recursion is shallow.
            self.sort(&mut items[unsorted], word);
        }
    }

    fn sort_in_halves(&mut self, items: &mut [T], word: impl Fn(&T) -> u64 + Copy) {
        let lower_count = partition(items);
        // The standard sort is quick where most items are equal, and safe against any order.
        if lower_count.min(items.len() - lower_count) < items.len() / 8 {
            return items.sort_unstable();
        }
        let (lower, upper) = items.split_at_mut(lower_count);
        self.sort(lower, word);
        self.sort(upper, word);
    }

    /// Orders the items by a number of two digits: by the low one, and then stably by the high one.
    #[inline(always)]
    fn sort_by_bucket(&mut self, items: &mut [T], bucket: impl Fn(&T) -> usize) {
        let low_digit = |item: &T| bucket(item) % DIGIT_VALUES;
        // This remainder never wraps. It only lets the compiler drop the bounds checks.
        let high_digit = |item: &T| bucket(item) / DIGIT_VALUES % DIGIT_VALUES;
        let mut low_counts = [0; DIGIT_VALUES];
        let mut high_counts = [0; DIGIT_VALUES];
        for item in &*items {
            low_counts[low_digit(item)] += 1;
            high_counts[high_digit(item)] += 1;
        }
        if self.scratch.len() < items.len() {
            self.scratch.resize(items.len(), items[0]);
        }
        counting_sort(items, &mut self.scratch, &mut low_counts, low_digit);
        counting_sort(&self.scratch[..items.len()], items, &mut high_counts, high_digit);
    }
}

/// Moves the items below a pivot to the front, and returns their number. This is Lomuto's partition,
/// in a form that has no branch to mispredict.
fn partition<T: Copy + Ord>(items: &mut [T]) -> usize {
    let step = items.len() / PIVOT_SAMPLE;
    let mut sample: [T; PIVOT_SAMPLE] = std::array::from_fn(|index| items[index * step]);
    let (_, &mut pivot, _) = sample.select_nth_unstable(PIVOT_SAMPLE / 2);
    let mut lower_count = 0;
    for index in 0..items.len() {
        let is_lower = items[index] < pivot;
        items.swap(index, lower_count);
        lower_count += usize::from(is_lower);
    }
    lower_count
}

/// Whether the items are a few long stretches that are each in order. For any others it soon returns.
fn is_nearly_sorted<T: Ord>(items: &[T]) -> bool {
    let mut descents = items.array_windows().filter(|[item, next]| item > next);
    descents.nth(items.len().isqrt() / 4).is_none()
}

/// Maps a range of words, in order, to buckets whose numbers have two digits.
#[derive(Clone, Copy)]
struct Scale {
    least: u64,
    /// How many low bits of a word's distance from `least` do not fit in two digits.
    shift: u32,
}

impl Scale {
    /// The finest scale that covers `words`, or `None` if they are all equal. There must be some.
    #[inline(always)]
    fn spanning(words: impl Iterator<Item = u64>) -> Option<Scale> {
        let mut least = u64::MAX;
        let mut greatest = 0;
        for word in words {
            least = least.min(word);
            greatest = greatest.max(word);
        }
        let bits = (greatest - least).checked_ilog2()? + 1;
        Some(Scale { least, shift: bits.saturating_sub(2 * DIGIT_BITS) })
    }

    #[inline(always)]
    fn bucket(self, word: u64) -> usize {
        ((word - self.least) >> self.shift) as usize
    }
}

/// Copies `from` to `to` in the order of a digit. Items with the same digit keep their order.
#[inline(always)]
fn counting_sort<T: Copy>(
    from: &[T],
    to: &mut [T],
    counts: &mut Counts,
    digit: impl Fn(&T) -> usize,
) {
    // Each count is replaced by the sum of those before it, which is where its items start.
    let next_places = counts;
    let mut total = 0;
    for place in next_places.iter_mut() {
        let count = *place;
        *place = total;
        total += count;
    }
    for item in from {
        let place = &mut next_places[digit(item)];
        to[*place as usize] = *item;
        *place += 1;
    }
}

/// The first bucket from `start` on whose items are out of order. The buckets must be in order.
#[inline(always)]
fn first_unsorted_bucket<T: Ord>(
    items: &[T],
    start: usize,
    bucket: impl Fn(&T) -> usize,
) -> Option<Range<usize>> {
    let descent = start + items[start..].windows(2).position(|pair| pair[0] > pair[1])?;
    let (before, after) = items.split_at(descent);
    let unsorted = bucket(&after[0]);
    let is_inside = |item: &&T| bucket(item) == unsorted;
    let inside_before = before.iter().rev().take_while(is_inside).count();
    let inside_after = after.iter().take_while(is_inside).count();
    Some(descent - inside_before..descent + inside_after)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn it_sorts_more_than_fits_the_cache() {
        for different_values in [2, 100, u64::MAX] {
            let scrambled = |index: u64| index.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 7;
            let mut items: Vec<_> = (0..300_000).map(|n| scrambled(n) % different_values).collect();
            let mut wanted = items.clone();
            wanted.sort();
            Radix::default().sort(&mut items, |&word| word);
            assert!(items == wanted, "{different_values} different values");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(32))]
        #[test]
        fn it_sorts_as_comparisons_do(
            masks: [u64; 3],
            mut items in vec(any::<(u64, u8)>(), 0..5000),
        ) {
            // Words of three different sizes crowd into few buckets, which must be sorted again.
            for (word, tie_break) in &mut items {
                let mask = masks[usize::from(*tie_break) % masks.len()];
                *word &= mask >> (mask % 64);
            }
            let mut wanted = items.clone();
            wanted.sort();
            Radix::default().sort(&mut items, |&(word, _)| word);
            prop_assert_eq!(items, wanted);
        }
    }
}
