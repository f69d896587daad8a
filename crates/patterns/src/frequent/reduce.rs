//! The combiner and the one reducer of the sketches.
//!
//! Floors, rows and counters all add up over the splits. The candidates sort last, so the reducer
//! has the whole filter by the time that it estimates their counts, and need hold only the best.

use anyhow::{Result, ensure};
use protocol::{Groups, Input, Output, report, task};
use shuffle::Store;
use xxhash_rust::xxh3::xxh3_128;

use super::counting_filter::{CountingFilter, error_bound};
use super::flags::Flags;
use super::ranking::{Printer, Ranking};
use super::shortlist;
use super::wire::{self, EXCESS, FLOOR, ROWS};
use crate::shared::bins::{BIN, Bins};
use crate::shared::counts::total;

/// A shortlist may take only one part in this many of the reducer's memory, because the mappers of
/// the next job have less and must hold it too.
const SHORTLIST_MEMORY_DIVISOR: usize = 16;

pub fn combine(input: &mut Input, output: &mut Output) -> Result<()> {
    let mut groups = Groups::new(input);
    let mut filter = CountingFilter::new();
    while let Some(mut group) = groups.next_group()? {
        match group.key() {
            EXCESS | FLOOR | ROWS => {
                let sum = total(&mut group)?;
                output.count(group.key(), sum)?;
            }
            [BIN, ..] => {
                while group.next_value()?.is_some() {
                    output.pair(group.key(), group.value())?;
                }
            }
            _ => {
                let chunk = wire::add_chunks(&mut filter, &mut group)?;
                wire::write_chunk(&filter, chunk, output)?;
            }
        }
    }
    Ok(())
}

pub fn reduce(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    ensure!(
        task::reducers().is_none_or(|reducers| reducers <= 1),
        "the estimates need all of the filter, so the job must have one reducer"
    );
    if !flags.shortlist {
        let estimates = Estimates::read(input, flags.k, 1)?;
        estimates.report_accuracy(flags.k)?;
        return Printer::new(flags)?.print_all(estimates.ranking, output);
    }
    let length = shortlist::length_for(flags.k);
    let mut estimates = Estimates::read(input, length, SHORTLIST_MEMORY_DIVISOR)?;
    if flags.exact && estimates.are_exact_for(flags.k) {
        report::counter(report::STEERING, "proved", 1);
        estimates.ranking.best.keep_first(flags.k);
        return Ok(estimates.ranking.best.flush(output)?);
    }
    let bound = estimates.bound_on_unranked()?;
    shortlist::write(estimates.ranking, flags.k, bound, output)
}

/// What the sketches and the exact counts of all splits say together.
struct Estimates {
    /// The candidates with the highest estimates.
    ranking: Ranking,
    /// The number of distinct candidates, ranked or not. A key with an exact count is one.
    candidates: u64,
    /// No key that was a candidate in no split has a higher count than this.
    floor: u64,
    /// The number of rows that went into sketches.
    rows: u64,
}

impl Estimates {
    /// Ranks up to `length` candidates, in at most the task's memory over `memory_divisor`.
    fn read(input: &mut Input, length: u64, memory_divisor: usize) -> Result<Estimates> {
        let mut groups = Groups::new(input);
        let mut filter = CountingFilter::new();
        let store = Store::new(std::env::temp_dir(), 0);
        let mut bins = Bins::new(&store)?;
        let mut has_exact_counts = true;
        let mut estimates =
            Estimates { ranking: Ranking::new(length)?, candidates: 0, floor: 0, rows: 0 };
        while let Some(mut group) = groups.next_group()? {
            match group.key() {
                EXCESS => has_exact_counts = false,
                FLOOR => estimates.floor = total(&mut group)?,
                ROWS => estimates.rows = total(&mut group)?,
                [BIN, ..] => bins.add_up(&mut group, |key, count| {
                    let counted = if has_exact_counts { count } else { 0 };
                    let sketched =
                        if estimates.rows > 0 { filter.estimate(xxh3_128(key)) } else { 0 };
                    estimates.ranking.best.keep_within(memory_divisor);
                    estimates.ranking.offer(key, counted.saturating_add(sketched));
                    estimates.candidates += 1;
                    Ok(())
                })?,
                _ => {
                    wire::add_chunks(&mut filter, &mut group)?;
                }
            }
        }
        Ok(estimates)
    }

    /// Whether the ranking starts with the true first `k` keys, since no mapper needed a sketch.
    fn are_exact_for(&self, k: u64) -> bool {
        self.rows == 0 && self.ranking.best.len() >= k.min(self.candidates)
    }

    fn has_dropped_candidates(&self) -> bool {
        self.ranking.best.len() < self.candidates
    }

    /// A count that no key outside the ranking exceeds.
    fn bound_on_unranked(&self) -> Result<u64> {
        if self.has_dropped_candidates() {
            Ok(self.floor.max(self.ranking.lowest_count()?))
        } else {
            Ok(self.floor)
        }
    }

    /// Tells the user how far the counts may be off, and which keys may be missing.
    fn report_accuracy(&self, k: u64) -> Result<()> {
        let may_lack_keys = self.has_dropped_candidates() || self.floor > 0;
        let mut missed_up_to = self.floor;
        if self.ranking.best.len() < k && may_lack_keys {
            missed_up_to = self.bound_on_unranked()?;
            report::log(
                "warning: fewer than K keys stood out or fit in memory; \
                 raise --candidates or --memory, or use `frequent`",
            );
        }
        let error = error_bound(self.rows);
        report::log(&format!(
            "no count is too low, and 98% are too high by at most {error}; \
             no key with a count above {missed_up_to} was missed"
        ));
        if task::under_engine() {
            report::counter("Frequent", "error-bound", error as i64);
        }
        Ok(())
    }
}
