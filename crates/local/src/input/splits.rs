//! Cuts a job's files into splits, by Hadoop's arithmetic.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use job::properties::{LOCAL_BLOCK_SIZE, MAPPERS, MIN_SPLIT_SIZE};
use job::splits::{is_splittable, next_cut, ranges};
use job::{Event, Events, InputFile};
use protocol::LineReader;
use protocol::compression::Compression;

use super::Format;
use super::files::files;
use super::records::Ending;
use super::sample::sample;
use crate::engine::MIN_SPLIT_BYTES;
use crate::plan::Plan;

/// Hadoop's default for files on a local disk.
const DEFAULT_BLOCK_BYTES: u64 = 32 << 20;

/// Some bytes of a stored file. They stand for each record whose preceding delimiter lies in them,
/// and for the file's first record if they start at 0.
#[derive(Clone)]
pub struct Slice {
    pub file: Arc<InputFile>,
    pub range: Range<u64>,
}

/// The input of one map task. It has at least one slice.
pub struct Split {
    pub slices: Vec<Slice>,
}

impl Slice {
    pub fn len(&self) -> u64 {
        self.range.end - self.range.start
    }
}

impl Split {
    fn of(file: &Arc<InputFile>, range: Range<u64>) -> Split {
        Split { slices: vec![Slice { file: Arc::clone(file), range }] }
    }

    pub fn len(&self) -> u64 {
        self.slices.iter().map(Slice::len).sum()
    }
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Slice { file, range } = &self.slices[0];
        write!(f, "{}, bytes {}-{}", file.path.display(), range.start, range.end)?;
        match self.slices.len() - 1 {
            0 => Ok(()),
            more => write!(f, ", and {more} more"),
        }
    }
}

/// The splits, in the order of the input.
pub fn splits(plan: &Plan, events: &dyn Events) -> Result<Vec<Split>> {
    let (files, properties) = (files(plan)?, &plan.properties);
    let (files, is_cut) = if plan.trial.is_some() { sample(files)? } else { (files, false) };
    if is_cut {
        events.send(Event::InputSampled);
    }
    let total: u64 = files.iter().map(|file| file.len).sum();
    let block = properties.parsed(LOCAL_BLOCK_SIZE)?.unwrap_or(DEFAULT_BLOCK_BYTES);
    let goal = total / properties.parsed(MAPPERS)?.unwrap_or(1).max(1);
    let least = properties.parsed(MIN_SPLIT_SIZE)?.unwrap_or(1).max(1);
    let size = goal.min(block).max(least);
    let files = files.into_iter().map(Arc::new);
    Ok(match plan.format {
        Format::NLine(lines) => {
            let cut = |file: Arc<InputFile>| {
                by_lines(&file, lines)
                    .with_context(|| format!("cannot read {}", file.path.display()))
            };
            files.map(cut).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect()
        }
        // What is left is halved, rather than leave a sliver.
        Format::Combine(size) => pack(files, size, |rest, _| match rest {
            _ if rest <= size => rest,
            _ => size.min(rest / 2),
        }),
        _ if let Some(trial) = plan.trial => files
            .flat_map(|file| by_size(&file, file.len.div_ceil(trial.splits_per_file).max(least)))
            .collect(),
        _ if plan.hints.packed_input => {
            // A floor that keeps files whole is no reason to give them all to one task.
            let size = goal.min(block).max(least.min(MIN_SPLIT_BYTES));
            pack(files, size, |rest, filled| {
                (next_cut(filled + rest, size) - filled).max(next_cut(rest, least))
            })
        }
        _ => files.flat_map(|file| by_size(&file, size)).collect(),
    })
}

fn by_size(file: &Arc<InputFile>, size: u64) -> Vec<Split> {
    ranges(file, size).into_iter().map(|range| Split::of(file, range)).collect()
}

/// Fills each split up to `size`, from as many files as that takes. `take` says how much of the
/// rest of a file goes into a split that is filled so far.
fn pack(
    files: impl Iterator<Item = Arc<InputFile>>,
    size: u64,
    take: impl Fn(u64, u64) -> u64,
) -> Vec<Split> {
    let (mut splits, mut slices, mut filled) = (Vec::new(), Vec::new(), 0);
    for file in files {
        let mut start = 0;
        loop {
            let len = if is_splittable(&file) { take(file.len - start, filled) } else { file.len };
            slices.push(Slice { file: Arc::clone(&file), range: start..start + len });
            (start, filled) = (start + len, filled + len);
            if filled >= size {
                splits.push(Split { slices: std::mem::take(&mut slices) });
                filled = 0;
            }
            if start == file.len {
                break;
            }
        }
    }
    splits.extend((!slices.is_empty()).then_some(Split { slices }));
    splits
}

/// Each split is moved back by a byte, so that it holds the ending before its first line.
fn by_lines(file: &Arc<InputFile>, lines: u64) -> Result<Vec<Split>> {
    ensure!(
        Compression::in_hadoop(&file.path).is_none(),
        "NLineInputFormat cannot read a compressed file, in Hadoop either"
    );
    let (mut ends, mut count, mut reader) =
        (vec![0], 0u64, LineReader::new(File::open(&file.path)?.take(file.len)));
    Ending::Line.each_record(&mut reader, |offset, _| {
        ends.extend((count > 0 && count.is_multiple_of(lines)).then_some(offset));
        count += 1;
        Ok(true)
    })?;
    ends.extend((count > 0).then_some(file.len));
    Ok(ends
        .windows(2)
        .map(|pair| Split::of(file, pair[0].saturating_sub(1)..pair[1] - 1))
        .collect())
}
