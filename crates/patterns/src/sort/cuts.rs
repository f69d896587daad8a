//! The items between slices.

use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use protocol::Output;
use record::{Compact, Decimal, key, parse_count};

use super::{push_number_item, row_of};
use crate::shared::range::Range;
use crate::shared::side_file;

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
