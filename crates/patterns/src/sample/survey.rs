//! The job that measures the input, and what a mapper makes of its output.
//!
//! A row's lot picks one of some counters, which then counts all copies of that row, and others
//! too. That is a Count-Min sketch with one hash. The job writes two kinds of line:
//!
//! ```text
//! #counter<TAB>rows     no row of this counter has more copies
//! =group<TAB>rows       this group has at least so many rows
//! ```

use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use protocol::{Input, Output, split_key};
use record::{BATCH, Key, Keys, Reader, Spans, parse_count};

use super::flags::Flags;
use super::tickets::{Lot, bar_for, expected_below_bar};
use crate::shared::bins::{self, Packets};
use crate::shared::combining::{MAX_TABLE_BYTES, Table};
use crate::shared::{memory, side_file};

const COUNTER: u8 = b'#';
const GROUP: u8 = b'=';

/// A mapper leaves out the rows of a group that has fewer in its table. Only a lower bound is
/// needed, and most groups may be that small.
const MIN_LOCAL_ROWS: u64 = 8;
/// A group is listed only if its bar lets through at most one ticket in so many.
const MIN_CUT: f64 = 8.0;

#[inline(always)]
fn counter_of(Lot(lot): Lot, counters: &[u64]) -> usize {
    (((lot >> 32) * counters.len() as u64) >> 32) as usize
}

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut reader = Reader::new(input, &flags.reading, flags.per())?;
    let per = Key::bind(&mut reader, flags.per())?;
    let mut counters = vec![0; flags.counters as usize];
    let mut sizes = Table::new(MAX_TABLE_BYTES.min(memory::for_data()? / 2));
    let mut packets = Packets::new();

    let mut key_buffer = Keys::default();
    let mut scratch = Vec::new();
    reader.each_batch(|layout, rows| {
        let groups = key_buffer.of(&per, rows)?;
        while !sizes.make_room(rows.count()) {
            send_sizes(&mut sizes, &mut packets, output)?;
        }
        sizes.look_up(groups, |_, size| *size += 1);

        for row in rows.iter() {
            let counter =
                counter_of(Lot::of(layout.whole(&row, &mut scratch), flags.seed), &counters);
            counters[counter] += 1;
        }
        Ok(())
    })?;

    send_sizes(&mut sizes, &mut packets, output)?;
    for (counter, &rows) in counters.iter().enumerate().filter(|(_, rows)| **rows > 0) {
        scratch.clear();
        scratch.push(COUNTER);
        record::push_count(&mut scratch, counter as u64);
        packets.add(&scratch, rows, output)?;
    }
    Ok(packets.finish(output)?)
}

fn send_sizes(
    sizes: &mut Table<u64>,
    packets: &mut Packets,
    output: &mut Output,
) -> io::Result<()> {
    let mut key = vec![GROUP];
    sizes.drain(|group, rows| {
        if rows < MIN_LOCAL_ROWS {
            return Ok(());
        }
        key.truncate(1);
        key.extend_from_slice(group);
        packets.add(&key, rows, output)
    })
}

pub fn total(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let least_listed = MIN_CUT * expected_below_bar(flags.n);
    bins::each_total(input, |key, rows| {
        if key.starts_with(&[COUNTER]) || rows as f64 >= least_listed {
            output.count(key, rows)?;
        }
        Ok(())
    })
}

/// What tells a mapper which rows cannot be drawn.
pub struct Survey {
    counters: Vec<u64>,
    /// The highest ticket that can win in each group. A group that is absent has no such bar.
    bars: Table<f64>,
}

impl Survey {
    /// Groups for which `memory` has no room are left out. With no file, all are.
    pub fn read(path: Option<&Path>, flags: &Flags, memory: usize) -> Result<Survey> {
        const FOREIGN: &str = "it is not from `mr-sample total` with the same flags";
        let counters = vec![0; flags.counters as usize];
        let mut survey = Survey { counters, bars: Table::growing(memory) };
        let Some(path) = path else { return Ok(survey) };

        side_file::each_line(path, |line| {
            let (key, rows) = split_key(line);
            let rows = parse_count(rows).context(FOREIGN)?;
            if let [GROUP, group @ ..] = key {
                if survey.bars.make_room(1) {
                    *survey.bars.entry(group) = bar_for(flags.n, rows);
                }
                return Ok(());
            }
            let counter = key.strip_prefix(&[COUNTER]).and_then(parse_count).context(FOREIGN)?;
            *survey.counters.get_mut(counter as usize).context(FOREIGN)? = rows;
            Ok(())
        })?;
        Ok(survey)
    }

    /// The bar of each of these groups.
    #[inline]
    pub fn bars_of(&self, groups: Spans) -> [f64; BATCH] {
        let mut bars = [f64::INFINITY; BATCH];
        self.bars.find_all(groups, |index, &bar| bars[index] = bar);
        bars
    }

    #[inline]
    pub fn most_copies(&self, lot: Lot) -> u64 {
        self.counters[counter_of(lot, &self.counters)].max(1)
    }
}
