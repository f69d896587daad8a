//! The items between slices, and the search for an item's slice.

use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use protocol::Output;
use record::{Compact, Decimal, key, parse_count};

use super::{push_number_item, row_of};
use crate::range::Range;
use crate::side_file;

const HEADER: &str = "tabmill-cuts=1";
/// In all. More would spread a mapper's writes over more memory than the cache holds.
const WANTED_SLICES: u32 = 512;
/// For each bucket, so that a run of equal rows can be spread evenly.
const LEAST_SLICES: u32 = 8;

pub struct Cuts {
    pub buckets: u32,
    /// In order. Slice i holds the items from cut i - 1 to cut i.
    pub items: Vec<Vec<u8>>,
}

pub fn slices_per_bucket(buckets: u32) -> u32 {
    (WANTED_SLICES / buckets).max(LEAST_SLICES)
}

impl Cuts {
    pub fn even(Range { low, high }: &Range, buckets: u32, descending: bool) -> Cuts {
        let (slices, mut span) = (u64::from(buckets * slices_per_bucket(buckets)), -low.clone());
        span += high;
        let cut = |index: u64| {
            let (mut value, mut item) =
                ((&span * &index.into()).divided_by(&slices.into()), Vec::new());
            value += low;
            push_number_item(&mut item, &value, descending, |item| value.write(item));
            item
        };
        let mut items: Vec<_> = (1..slices).map(cut).collect();
        items.sort();
        Cuts { buckets, items }
    }

    pub fn read(path: &Path, key_types: &str) -> Result<Cuts> {
        let (mut cuts, mut scratch) = (Cuts { buckets: 0, items: Vec::new() }, Vec::new());
        side_file::each_line(path, |line| {
            if cuts.buckets == 0 {
                let header = line.strip_prefix(HEADER.as_bytes()).map(protocol::split_key);
                let count = header.and_then(|(_, count)| parse_count(count.trim_ascii()));
                ensure!(
                    header.is_none_or(|(types, _)| types.trim_ascii() == key_types.as_bytes()),
                    "these cuts are for another key; give the same --by as to `mr-partition sample`"
                );
                cuts.buckets = count
                    .and_then(|count| count.try_into().ok())
                    .context("it is not from `mr-partition cuts`")?;
            } else {
                // Under Hadoop's default flags a line gains a tab.
                cuts.items.push(key::to_text(protocol::split_key(line).0, &mut scratch).to_vec());
            }
            Ok(())
        })?;
        let is_whole = cuts.buckets > 0
            && (cuts.items.is_empty()
                || cuts.slices()
                    == (cuts.buckets as usize) * slices_per_bucket(cuts.buckets) as usize);
        ensure!(is_whole && cuts.items.is_sorted(), "the cuts in {} are damaged", path.display());
        Ok(cuts)
    }

    pub fn write(&self, key_types: &[u8], output: &mut Output) -> io::Result<()> {
        output.count(&[HEADER.as_bytes(), b" ", key_types].concat(), self.buckets.into())?;
        self.items.iter().try_for_each(|item| output.line(key::from_text(item, &mut Vec::new())))
    }

    pub fn slices(&self) -> usize {
        self.items.len() + 1
    }

    pub fn bucket_of(&self, slice: usize) -> u32 {
        slice as u32 / slices_per_bucket(self.buckets)
    }

    /// The same cuts among rows that are one number alone, if every cut is such a row.
    pub fn as_numbers(&self, descending: bool) -> Option<Vec<Compact>> {
        let convert = |item: &Vec<u8>| {
            let (row, mut same) = (row_of(item, 1)?, Vec::new());
            let (value, places) = (
                Decimal::parse(row, b'.').ok()?,
                row.iter().rev().position(|&byte| byte == b'.').unwrap_or(0) as u32,
            );
            let compact = Compact::of_text(
                value.units_at(places)?.try_into().ok()?,
                places,
                row.len(),
                descending,
            )?;
            push_number_item(&mut same, &value, descending, |item| compact.write(descending, item));
            (same == *item).then_some(compact)
        };
        self.items.iter().map(convert).collect()
    }
}

/// Finds slices. It compares the first eight bytes of items as numbers, and the rest only on a tie.
pub struct Search<'a> {
    items: &'a [Vec<u8>],
    /// How many bytes all cuts start with, and which therefore tell nothing.
    shared: usize,
    prefixes: Vec<u64>,
    turn: usize,
}

impl<'a> Search<'a> {
    pub fn new(Cuts { items, .. }: &'a Cuts) -> Search<'a> {
        let shared = items
            .first()
            .zip(items.last())
            .map_or(0, |(a, b)| a.iter().zip(b).take_while(|(a, b)| a == b).count());
        let shared = if shared < 4 { 0 } else { shared };
        Search {
            items,
            shared,
            prefixes: items.iter().map(|item| prefix(&item[shared..])).collect(),
            turn: 0,
        }
    }

    #[inline(always)]
    pub fn slice_of(&mut self, item: &[u8]) -> usize {
        if self.shared == 0 || item.starts_with(&self.items[0][..self.shared]) {
            let own = prefix(&item[self.shared..]);
            let below = self.prefixes.partition_point(|&cut| cut < own);
            if self.prefixes.get(below) != Some(&own) {
                return below;
            }
        }
        self.among(self.items, |cut| cut[..].cmp(item))
    }

    /// Searches for a batch of numbers in step, so that no comparison waits for the one before.
    #[inline]
    pub fn slices_of<const N: usize>(
        &mut self,
        cuts: &[Compact],
        numbers: &[Compact; N],
    ) -> [usize; N] {
        let (mut slices, mut size) = ([0; N], cuts.len());
        while size > 0 {
            let half = size.div_ceil(2);
            for (slice, number) in slices.iter_mut().zip(numbers) {
                let is_above = cuts[(*slice + half - 1).min(cuts.len() - 1)] < *number;
                *slice = std::hint::select_unpredictable(is_above, *slice + half, *slice);
            }
            size -= half;
        }
        for (slice, number) in slices.iter_mut().zip(numbers) {
            if cuts.get(*slice + 1) == Some(number) {
                *slice = self.among(cuts, |cut| cut.cmp(number));
            }
        }
        slices
    }

    /// A row that equals several cuts takes turns among the slices between them.
    #[inline(always)]
    fn among<T>(&mut self, cuts: &[T], compare: impl Fn(&T) -> std::cmp::Ordering) -> usize {
        let below = cuts.partition_point(|cut| compare(cut).is_lt());
        if cuts.get(below + 1).is_none_or(|cut| compare(cut).is_ne()) {
            return below;
        }
        // Not in steps of one, which rows that come in a pattern could fall in with.
        self.turn = self.turn.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
        below
            + 1
            + (self.turn >> 33) % cuts[below + 1..].partition_point(|cut| compare(cut).is_eq())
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
