//! The job that finds the cuts: mappers draw a sample, and one reducer takes its quantiles.
//!
//! Splits differ in size, so each sampled item has a weight: the number of rows that it stands for.
//!
//! ```text
//! #slices types<TAB>rows   the wanted slices, the key's types and the sum of a mapper's weights
//! =item<TAB>weight         a sampled item, escaped like a text key
//! ```

use std::io::{self, Read};

use anyhow::{Context, Result};
use bstr::ByteSlice;
use protocol::{Groups, Input, Output, task};
use record::{Layout, Reader, Rows, key, parse_count};
use xxhash_rust::xxh3::xxh3_64;

use super::buckets::Buckets;
use super::cuts::Cuts;
use super::sizing::{MAX_SLICES, Sizing, slices_for};
use super::stripes::Stripes;
use crate::shared::counts::total;
use crate::shared::memory;

const TOTAL: u8 = b'#';
const ITEM: u8 = b'=';

/// The oversampling factors. With them a slice's size is off by about half, and a bucket's by 6%.
const ITEMS_PER_SLICE: usize = 4;
const ITEMS_PER_BUCKET: usize = 256;
/// However many mappers there are, each has room for this many items.
const MIN_ITEMS: usize = 512;
const MIN_MEMORY: usize = 1 << 20;
/// Longer items are shortened. So items that agree in this many bytes all go to one bucket.
const MAX_ITEM_BYTES: usize = 16 << 10;
/// An item's entry in a vector that may be half empty.
const OVERHEAD_PER_ITEM: usize = 2 * size_of::<Vec<u8>>();

/// A stratified sample of a stream of unknown length: one random row from each stretch of rows.
///
/// When the sample is full, the stretches are joined in pairs, and each pair keeps one of its two
/// items. Unlike a reservoir, this covers a sorted input evenly.
pub struct Sample {
    /// One item from each stretch so far.
    items: Vec<Vec<u8>>,
    /// The length of a stretch, which is also the weight of each item.
    stretch_rows: u64,
    /// The row to take from the next stretch, counted from 0 at the start of the input.
    next_row: u64,
    /// It is even, so that a full sample can be halved.
    max_items: usize,
    /// An estimate of the memory that `items` takes.
    bytes: usize,
    max_bytes: usize,
    random: Random,
    slices: u32,
    /// How many rows of the split each row that is read stands for, if only stripes are read.
    stripe_weight: Option<u64>,
}

fn wanted_items(slices: u32, buckets: u32) -> usize {
    (ITEMS_PER_SLICE * slices_for(slices, buckets)).max(ITEMS_PER_BUCKET * buckets as usize)
}

impl Sample {
    /// Leaves only stripes of the input, if the flags and the task allow that.
    pub fn new(buckets: u32, sizing: Sizing, input: &mut Input) -> io::Result<Sample> {
        let stripes = sizing.stride.map_or(Ok(None), Stripes::of_stdin)?;
        let stripe_weight = stripes.as_ref().map(Stripes::weight);
        if let Some(stripes) = stripes {
            input.substitute(Box::new(stripes));
        }
        let mappers = task::property("mapreduce.job.maps").and_then(|count| count.parse().ok());
        let mappers: usize = mappers.unwrap_or(1);
        let wanted_in_all = wanted_items(sizing.slices, buckets);
        // One split may be much larger than the others, so each mapper keeps more than an equal
        // share. It needs room for twice that, since a sample may end just after it was halved.
        let room = 2 * wanted_in_all / mappers.max(1).isqrt();
        Ok(Sample {
            items: Vec::new(),
            stretch_rows: 1,
            next_row: 0,
            max_items: room.max(MIN_ITEMS).next_multiple_of(2),
            bytes: 0,
            max_bytes: MIN_MEMORY,
            random: Random::for_this_task(),
            slices: sizing.slices,
            stripe_weight,
        })
    }

    /// Samples all of an input. `push_item` gets each sampled row as a batch of its own, and appends
    /// its item.
    pub fn draw(
        &mut self,
        mut reader: Reader<impl Read>,
        push_item: impl FnMut(&Layout, &Rows, &mut Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        self.max_bytes = memory::for_data()?.max(MIN_MEMORY);
        if self.stripe_weight.is_none() {
            return self.add_rows(reader, push_item);
        }
        // A stripe has no line numbers, and may cut a field that spans lines. So any fault is left
        // to the job that reads all rows.
        reader.skip_bad_rows_in_silence();
        self.add_rows(reader, push_item).or(Ok(()))
    }

    fn add_rows(
        &mut self,
        reader: Reader<impl Read>,
        mut push_item: impl FnMut(&Layout, &Rows, &mut Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let mut rows_before = 0;
        let mut item = Vec::new();
        reader.each_batch(|layout, rows| {
            let rows_after = rows_before + rows.count() as u64;
            while self.next_row < rows_after {
                let index = self.next_row.saturating_sub(rows_before) as usize;
                item.clear();
                push_item(layout, &rows.slice(index..index + 1), &mut item)?;
                self.add(&item);
            }
            rows_before = rows_after;
            Ok(())
        })
    }

    /// Takes the item of `next_row`, and picks the row after that.
    fn add(&mut self, item: &[u8]) {
        let item = &item[..item.len().min(MAX_ITEM_BYTES)];
        self.items.push(item.to_vec());
        self.bytes += item.len() + OVERHEAD_PER_ITEM;
        let is_full = self.items.len() == self.max_items || self.bytes > self.max_bytes;
        if is_full && self.items.len().is_multiple_of(2) {
            self.halve();
        }
        self.next_row = self.rows_covered() + self.random.below(self.stretch_rows);
    }

    fn halve(&mut self) {
        let mut kept = Vec::with_capacity(self.items.len() / 2);
        for pair in self.items.chunks_mut(2) {
            kept.push(std::mem::take(&mut pair[self.random.below(2) as usize]));
        }
        self.items = kept;
        self.stretch_rows *= 2;
        self.bytes /= 2;
    }

    fn rows_covered(&self) -> u64 {
        self.items.len() as u64 * self.stretch_rows
    }

    pub fn write(&self, key_types: &str, output: &mut Output) -> io::Result<()> {
        let weight = self.stripe_weight.unwrap_or(1);
        let heading = format!("{}{} {key_types}", char::from(TOTAL), self.slices);
        output.count(heading.as_bytes(), weight * self.rows_covered())?;
        let mut line = Vec::new();
        for item in &self.items {
            line.clear();
            line.push(ITEM);
            key::push_text(&mut line, item);
            output.count(&line, weight * self.stretch_rows)?;
        }
        Ok(())
    }
}

/// Random numbers that are the hashes of a counter.
///
/// The low half of the counter is the task's number. So tasks draw different numbers, and a task
/// that is run again draws the same.
struct Random {
    counter: u64,
}

impl Random {
    fn for_this_task() -> Random {
        Random { counter: task::partition().unwrap_or(0) as u64 }
    }

    fn below(&mut self, limit: u64) -> u64 {
        self.counter += 1 << 32;
        xxh3_64(&self.counter.to_le_bytes()) % limit
    }
}

/// What the first line of a sample says before its tab.
struct Heading {
    slices: u32,
    key_types: Vec<u8>,
}

impl Heading {
    fn parse(key: &[u8]) -> Option<Heading> {
        let (slices, key_types) = key.strip_prefix(&[TOTAL])?.split_once_str(" ")?;
        let slices = parse_count(slices).filter(|&count| count <= MAX_SLICES.into())? as u32;
        Some(Heading { slices, key_types: key_types.to_vec() })
    }
}

/// Thins the sorted samples of many mappers to the size of one. An item that stays takes over the
/// weights of those dropped before it.
pub fn thin(buckets: &Buckets, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut least_weight = 0;
    let mut weight = 0u64;
    let mut last_item = Vec::new();
    let mut groups = Groups::new(input);
    while let Some(mut group) = groups.next_group()? {
        let rows = total(&mut group)?;
        if let Some(heading) = Heading::parse(group.key()) {
            least_weight = rows / wanted_items(heading.slices, buckets.count()) as u64;
            output.count(group.key(), rows)?;
            continue;
        }
        group.key().clone_into(&mut last_item);
        weight = weight.saturating_add(rows);
        if weight >= least_weight {
            output.count(&last_item, std::mem::take(&mut weight))?;
        }
    }
    if weight > 0 {
        output.count(&last_item, weight)?;
    }
    Ok(())
}

/// The reducer. Of n slices, the i-th ends at the item with which the weights reach i/n of their
/// sum. A heavy item may end several slices, which gives equal cuts.
pub fn choose_cuts(buckets: &Buckets, input: &mut Input, output: &mut Output) -> Result<()> {
    const MIXED: &str = "the input is not from `mr-partition sample` with one --by";
    let mut cuts = Cuts { buckets: buckets.count(), items: Vec::new() };
    let mut groups = Groups::new(input);
    let Some(mut first) = groups.next_group()? else { return Ok(cuts.write(b"", output)?) };
    let all_rows = u128::from(total(&mut first)?);
    let heading =
        Heading::parse(first.key()).context("the input is not from `mr-partition sample`")?;

    let slices = slices_for(heading.slices, cuts.buckets);
    let mut rows_so_far = 0;
    let mut scratch = Vec::new();
    while let Some(mut group) = groups.next_group()? {
        rows_so_far += u128::from(total(&mut group)?);
        let item = group.key().strip_prefix(&[ITEM]).context(MIXED)?;
        while cuts.slices() < slices
            && cuts.slices() as u128 * all_rows <= rows_so_far * slices as u128
        {
            cuts.items.push(key::to_text(item, &mut scratch).to_vec());
        }
    }
    Ok(cuts.write(&heading.key_types, output)?)
}
