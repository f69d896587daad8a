//! Counts the commonest lone numbers in the mapper, so that they need be neither searched nor sent.
//!
//! A number that fills whole slices shows up as a run of equal cuts. If there is such a run, the
//! numbers of the cuts are put in a small direct-mapped table, which counts the rows that hit it.

use record::Compact;

const SLOT_BITS: u32 = 9;
const SLOTS: usize = 1 << SLOT_BITS;

#[derive(Clone, Copy)]
pub struct Repeat {
    pub number: Compact,
    pub count: u64,
}

pub struct Repeats {
    /// Where two numbers hash to one slot, the commoner has it. The other is sent as usual.
    slots: Box<[Repeat; SLOTS]>,
}

impl Repeats {
    /// `None` if no two of these sorted cuts are equal.
    pub fn among(cuts: &[Compact]) -> Option<Repeats> {
        let mut runs: Vec<_> = cuts.chunk_by(Compact::eq).collect();
        runs.sort_by_key(|run| run.len());
        let longest = runs.last()?;
        if longest.len() < 2 {
            return None;
        }
        // A spare slot holds a number that hashes to another slot, so nothing ever matches it.
        let mut slots = Box::new([Repeat { number: longest[0], count: 0 }; SLOTS]);
        for run in &runs {
            slots[slot_of(run[0])].number = run[0];
        }
        Some(Repeats { slots })
    }

    /// Counts the numbers that are in the table. It moves the others to the front and returns them.
    #[inline(never)]
    pub fn count_and_remove<'n>(&mut self, numbers: &'n mut [Compact]) -> &'n [Compact] {
        let mut kept = 0;
        // The loop has no branch, because hits and misses come in no predictable order.
        for index in 0..numbers.len() {
            let number = numbers[index];
            let slot = &mut self.slots[slot_of(number)];
            let is_hit = slot.number == number;
            slot.count += u64::from(is_hit);
            numbers[kept] = number;
            kept += usize::from(!is_hit);
        }
        &numbers[..kept]
    }

    /// The numbers that have occurred at least once.
    pub fn counted(&self) -> impl Iterator<Item = &Repeat> {
        self.slots.iter().filter(|slot| slot.count > 0)
    }
}

/// Fibonacci hashing: the top bits of a product with 2^64 divided by the golden ratio.
#[inline(always)]
fn slot_of(Compact(word): Compact) -> usize {
    let mixed = (word ^ (word >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed >> (u64::BITS - SLOT_BITS)) as usize
}
