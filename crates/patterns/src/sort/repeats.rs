//! Counts the numbers that fill whole slices, so that they need be neither searched for nor sent.

use record::Compact;

const SLOT_BITS: u32 = 9;

pub struct Repeats {
    /// Where two numbers want one slot, one of them goes uncounted, which costs only time.
    slots: Box<[(Compact, u64); 1 << SLOT_BITS]>,
}

impl Repeats {
    /// `None` if no two cuts are equal.
    pub fn among(cuts: &[Compact]) -> Option<Repeats> {
        let mut runs: Vec<_> = cuts.chunk_by(Compact::eq).collect();
        runs.sort_by_key(|run| run.len());
        let commonest = runs.last().filter(|run| run.len() > 1)?[0];
        let mut slots = Box::new([(commonest, 0); 1 << SLOT_BITS]);
        runs.iter().for_each(|run| slots[slot_of(run[0])].0 = run[0]);
        Some(Repeats { slots })
    }

    /// Moves the other numbers to the front, and returns how many they are.
    #[inline(never)]
    pub fn take_from(&mut self, numbers: &mut [Compact]) -> usize {
        let mut kept = 0;
        for index in 0..numbers.len() {
            let number = numbers[index];
            let (wanted, count) = &mut self.slots[slot_of(number)];
            *count += u64::from(*wanted == number);
            numbers[kept] = number;
            kept += usize::from(*wanted != number);
        }
        kept
    }

    pub fn counts(&self) -> impl Iterator<Item = (Compact, u64)> {
        self.slots.iter().copied().filter(|&(_, count)| count > 0)
    }
}

#[inline(always)]
fn slot_of(number: Compact) -> usize {
    ((number.0 ^ number.0 >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - SLOT_BITS))
        as usize
}
