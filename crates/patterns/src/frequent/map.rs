//! The mapper that estimates: it sizes a sketch, feeds it every key, and writes it at the end.
//!
//! With `--exact` it first counts in a table, and turns to the sketch only if that gets full.

use anyhow::{Result, ensure};
use protocol::{Input, Output, task};
use record::{BATCH, Keys};

use super::flags::Flags;
use super::keys;
use super::sketch::{Limits, MAX_WEIGHT, Sketch};
use crate::shared::bins::{self, Packets};
use crate::shared::combining::Table;
use crate::shared::memory;

/// Without `--candidates`, C is this many times k, but no less than the minimum.
const DEFAULT_CANDIDATES_PER_K: u64 = 16;
const MIN_DEFAULT_CANDIDATES: u64 = 4096;
/// The heap has this many places for each of the C candidates that are promised, because a rare key
/// whose estimate is too high takes a place too.
const PLACES_PER_CANDIDATE: u64 = 2;
/// What a place takes in the heap and in the set of hashes, apart from the bytes of its key.
const BYTES_PER_PLACE: usize = 160;
const MIN_KEY_BYTES: usize = 1 << 20;

/// A table of exact counts takes at most this, which holds about 750,000 short keys. With more, the
/// sketch and a second pass over the input cost less than its cache misses.
const MAX_EXACT_BYTES: usize = 32 << 20;
/// One reducer adds up all tables, so where the mappers are many, each gets a smaller one.
const EXACT_BYTES_OF_JOB: usize = 1 << 30;
const MIN_EXACT_BYTES: usize = 1 << 20;

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let limits = limits_for(flags)?;
    let mut exact = flags.exact.then(exact_table).transpose()?;
    let mut sketch: Option<Sketch> = None;
    keys::each_batch(flags, input, |keys| {
        if let Some(table) = &mut exact
            && table.make_room(keys.spans.len())
        {
            table.look_up(keys, |_, count| *count += 1);
            return Ok(());
        }
        let sketch = sketch.get_or_insert_with(|| Sketch::new(limits));
        if let Some(table) = exact.take() {
            fold_into(sketch, table, output)?;
        }
        sketch.add(keys, |_| 1);
        Ok(sketch.write_if_full(output)?)
    })?;
    if let Some(mut table) = exact {
        bins::send_all(&mut table, output)?;
    }
    Ok(sketch.map_or(Ok(()), |sketch| sketch.write(output))?)
}

/// The table in which keys are counted exactly, until it is full.
fn exact_table() -> Result<Table<u64>> {
    let mappers = task::property("mapreduce.job.maps").and_then(|count| count.parse().ok());
    let share = EXACT_BYTES_OF_JOB / mappers.unwrap_or(1).max(1);
    let bytes = share.clamp(MIN_EXACT_BYTES, MAX_EXACT_BYTES);
    Ok(Table::growing(bytes.min(memory::for_data()? / 2)))
}

/// Moves the counts so far into the sketch. One that is too large for that is sent as it is.
fn fold_into(sketch: &mut Sketch, mut table: Table<u64>, output: &mut Output) -> Result<()> {
    let mut packets = Packets::new();
    let mut keys = Keys::default();
    let mut counts = [0; BATCH];
    table.drain(|key, count| {
        if count > u64::from(MAX_WEIGHT) {
            return packets.add(key, count, output);
        }
        counts[keys.count()] = count as u32;
        keys.begin().extend_from_slice(key);
        keys.keep();
        if keys.is_full() {
            sketch.add(keys.take(), |index| counts[index]);
            sketch.write_if_full(output)?;
        }
        Ok(())
    })?;
    sketch.add(keys.take(), |index| counts[index]);
    sketch.write_if_full(output)?;
    Ok(packets.finish(output)?)
}

pub fn limits_for(flags: &Flags) -> Result<Limits> {
    let memory = memory::for_data()?;
    let places = (memory / BYTES_PER_PLACE) as u64;
    // The smallest default is allowed however little memory there is.
    let affordable = (places / PLACES_PER_CANDIDATE).max(MIN_DEFAULT_CANDIDATES);
    let default = flags.k.saturating_mul(DEFAULT_CANDIDATES_PER_K);
    let candidates = match flags.candidates {
        Some(candidates) => u64::from(candidates),
        None => default.clamp(MIN_DEFAULT_CANDIDATES, affordable),
    };
    ensure!(
        candidates <= affordable,
        "{candidates} candidates do not fit in the task's memory; ask for fewer, or raise --memory"
    );
    Ok(Limits {
        candidates: (PLACES_PER_CANDIDATE * candidates) as usize,
        key_bytes: (memory / 2).max(MIN_KEY_BYTES),
        sends_excess: !flags.exact,
    })
}
