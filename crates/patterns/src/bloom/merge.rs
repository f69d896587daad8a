//! Merges filters of one shape, bit by bit. `or` is also the combiner and the reducer of a build.

use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};
use protocol::{Input, Output, report, task};

use crate::shared::bloom::stored::{self, Chunk};
use crate::shared::bloom::{Filter, filter};

/// A filter at its capacity is about half full. One that is fuller than this gets a warning.
const OVERFULL: f64 = 0.6;
/// A filter with a single hash is fuller by design if its error rate is high, so it gets the
/// warning only beyond this.
const OVERFULL_WITH_ONE_HASH: f64 = 0.99;

pub fn unite_files(paths: &[PathBuf], output: &mut Output) -> Result<()> {
    write_whole(&merge_files(paths, filter::unite)?, output)
}

pub fn intersect_files(paths: &[PathBuf], output: &mut Output) -> Result<()> {
    write_whole(&merge_files(paths, filter::intersect)?, output)
}

/// Unites the filters on stdin.
pub fn unite_input(input: &mut Input, output: &mut Output) -> Result<()> {
    if task::under_engine() {
        return unite_sorted_chunks(input, output);
    }
    // In a pipe the lines need not be sorted, and a filter that is cut off must be noticed.
    let filter = Filter::read(input).context("cannot read a filter from stdin")?;
    write_whole(&filter, output)
}

fn merge_files(paths: &[PathBuf], merge_bits: fn(&mut [u8], &[u8])) -> Result<Filter> {
    let (first, others) = paths.split_first().context("name a filter")?;
    let mut merged = Filter::open(first)?;
    for path in others {
        let other = Filter::open(path)?;
        let names = || format!("{} and {}", first.display(), path.display());
        merged.shape.must_match(&other.shape).with_context(names)?;
        merge_bits(&mut merged.bits, &other.bits);
    }
    Ok(merged)
}

fn write_whole(filter: &Filter, output: &mut Output) -> Result<()> {
    warn_if_overfull(filter.fill(), filter.shape.hashes);
    Ok(filter.write(output)?)
}

/// Unites the copies of each chunk, and holds only one chunk at a time.
///
/// An engine has sorted the lines, so the copies come together. It may give this task any subset
/// of the chunks, so none is missed here.
fn unite_sorted_chunks(input: &mut Input, output: &mut Output) -> Result<()> {
    let mut writer = ChunkWriter { output, set_bits: 0, all_bits: 0 };
    let mut current: Option<Chunk> = None;
    stored::each_chunk(input, |chunk| {
        if let Some(current) = &mut current {
            current.shape.must_match(&chunk.shape)?;
            if current.index == chunk.index {
                filter::unite(&mut current.bits, &chunk.bits);
                return Ok(());
            }
            writer.write(current)?;
        }
        current = Some(chunk);
        Ok(())
    })?;
    let Some(last) = current else { return Ok(()) };
    writer.write(&last)?;

    // A combiner has seen only some of the keys, so the warning is left to the reducer.
    let is_reducer = task::property("mapreduce.task.ismap").as_deref() == Some("false");
    if is_reducer {
        warn_if_overfull(writer.fill(), last.shape.hashes);
    }
    Ok(())
}

/// Writes chunks, and counts their bits.
struct ChunkWriter<'a> {
    output: &'a mut Output,
    set_bits: u64,
    all_bits: u64,
}

impl ChunkWriter<'_> {
    fn write(&mut self, chunk: &Chunk) -> io::Result<()> {
        self.set_bits += filter::set_bits(&chunk.bits);
        self.all_bits += 8 * chunk.bits.len() as u64;
        stored::write_chunk(&chunk.shape, chunk.index, &chunk.bits, self.output)
    }

    /// The share of the bits written so far that are set.
    fn fill(&self) -> f64 {
        self.set_bits as f64 / self.all_bits as f64
    }
}

fn warn_if_overfull(fill: f64, hashes: u32) {
    let limit = if hashes > 1 { OVERFULL } else { OVERFULL_WITH_ONE_HASH };
    if fill > limit {
        let percent = 100.0 * filter::error_rate(fill, hashes);
        report::log(&format!(
            "warning: the filter is so full that {percent:.1}% of other keys pass; raise --capacity"
        ));
    }
}
