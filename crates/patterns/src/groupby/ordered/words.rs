//! The numbers of one group that fit a word, each with a count, in bounded memory.
//!
//! If they outgrow the memory, their packets go to a temporary file as they are. A rank is then
//! found by radix selection: each pass over the file counts the words in equal parts of a range, and
//! the next looks only at the part that holds the rank.

use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use record::Compact;

use super::packet::{self, DAMAGED};
use crate::shared::spool::Spool;

/// The counts of so many parts stay in the cache.
const PARTS_BITS: u32 = 12;

pub struct Words {
    /// The sum of all counts.
    total: u64,
    held: Vec<(Compact, u64)>,
    max_held: usize,
    /// The packets that came once `held` was full, and the range of their words.
    spilled: Spool,
    spilled_range: Option<[Compact; 2]>,
    scratch: Vec<u8>,
}

impl Words {
    /// A vector may take twice its length, so each of the three that this needs gets a sixth.
    pub fn new(memory: usize) -> Words {
        Words {
            total: 0,
            held: Vec::new(),
            max_held: memory / 6 / size_of::<(Compact, u64)>(),
            spilled: Spool::new(memory / 6),
            spilled_range: None,
            scratch: Vec::new(),
        }
    }

    #[inline]
    pub fn total(&self) -> u64 {
        self.total
    }

    #[inline]
    pub fn has_spilled(&self) -> bool {
        self.spilled_range.is_some()
    }

    #[inline]
    pub fn clear(&mut self) {
        self.total = 0;
        self.held.clear();
        self.spilled.clear();
        self.spilled_range = None;
    }

    pub fn add_packet(&mut self, packet: &[u8]) -> Result<()> {
        if self.held.len() > self.max_held && !self.has_spilled() {
            self.merge_equal();
            if self.held.len() > self.max_held / 2 {
                self.spilled_range = Some([self.held[0].0; 2]);
            }
        }

        let Words { total, held, spilled_range, scratch, .. } = self;
        packet::each_word(packet, scratch, |word, count| {
            *total = total.checked_add(count).context(DAMAGED)?;
            match spilled_range {
                Some([least, greatest]) => {
                    [*least, *greatest] = [word.min(*least), word.max(*greatest)]
                }
                None => held.push((word, count)),
            }
            Ok(())
        })?;
        if self.has_spilled() {
            self.spilled.push(packet)?;
        }
        Ok(())
    }

    /// Gives `visit` each word with a count. Unless some have spilled, each comes once and in order.
    pub fn each(&mut self, visit: impl FnMut(Compact, u64) -> Result<()>) -> Result<()> {
        self.merge_equal();
        self.each_unsorted(visit)
    }

    /// The word of this rank, which is from 1 to the total.
    pub fn at_rank(&mut self, mut rank: u64) -> Result<Compact> {
        let Some([least, greatest]) = self.spilled_range else {
            return Ok(select(&mut self.held, self.total, rank));
        };

        let ends =
            self.held.iter().map(|&(word, _)| word).chain([least, greatest]).map(|word| word.0);
        let mut range = ends.clone().min().unwrap_or(0)..=ends.max().unwrap_or(0);
        let mut count = self.total;
        while range.start() < range.end() && count > self.max_held as u64 {
            count = self.narrow(&mut range, &mut rank)?;
        }
        if range.start() == range.end() {
            return Ok(Compact(*range.start()));
        }

        let mut inside = Vec::new();
        self.each_unsorted(|word, count| {
            inside.extend(range.contains(&word.0).then_some((word, count)));
            Ok(())
        })?;
        Ok(select(&mut inside, count, rank))
    }

    /// Narrows a range to its part that holds this rank, and makes the rank one within that part.
    /// Returns the part's count.
    fn narrow(&mut self, range: &mut RangeInclusive<u64>, rank: &mut u64) -> Result<u64> {
        let start = *range.start();
        let shift = ((range.end() - start).ilog2() + 1).saturating_sub(PARTS_BITS);
        let mut counts = vec![0; 1 << PARTS_BITS];
        self.each_unsorted(|Compact(word), count| {
            if range.contains(&word) {
                counts[((word - start) >> shift) as usize] += count;
            }
            Ok(())
        })?;

        let mut part = 0;
        while *rank > counts[part] {
            *rank -= counts[part];
            part += 1;
        }
        let part_start = start + ((part as u64) << shift);
        *range = part_start..=part_start.saturating_add((1 << shift) - 1).min(*range.end());
        Ok(counts[part])
    }

    #[inline]
    fn each_unsorted(&mut self, mut visit: impl FnMut(Compact, u64) -> Result<()>) -> Result<()> {
        self.held.iter().try_for_each(|&(word, count)| visit(word, count))?;
        self.spilled.each(|packet| packet::each_word(packet, &mut self.scratch, &mut visit))
    }

    fn merge_equal(&mut self) {
        // The words of each packet are in order, and the stable sort merges such runs.
        self.held.sort_by_key(|&(word, _)| word);
        self.held.dedup_by(|(word, count), (kept_word, kept_count)| {
            let is_equal = word == kept_word;
            *kept_count += if is_equal { *count } else { 0 };
            is_equal
        });
    }
}

/// Quickselect with weights: the word of this rank, among words whose counts add up to `total`.
fn select(mut words: &mut [(Compact, u64)], mut total: u64, mut rank: u64) -> Compact {
    loop {
        // With equal counts this place is right at once. The margin keeps the time linear for any.
        let likely = (u128::from(rank - 1) * words.len() as u128 / u128::from(total)) as usize;
        let margin = words.len() / 32;
        let place = likely.clamp(margin, words.len() - 1 - margin);
        let (lower, &mut (word, count), higher) =
            words.select_nth_unstable_by_key(place, |&(word, _)| word);

        let below: u64 = lower.iter().map(|&(_, count)| count).sum();
        if rank <= below {
            words = lower;
            total = below;
        } else if rank <= below + count {
            return word;
        } else {
            words = higher;
            total -= below + count;
            rank -= below + count;
        }
    }
}
