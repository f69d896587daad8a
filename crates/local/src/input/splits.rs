//! Cuts a job's files into splits, by the arithmetic of Hadoop's input formats.

use std::fs::File;
use std::io::Read;
use std::ops::{ControlFlow, Range};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use job::properties::{LOCAL_BLOCK_SIZE, MAPPERS, MIN_SPLIT_SIZE};
use job::splits::{is_splittable, next_cut, ranges};
use job::{InputFile, Properties};
use protocol::compression::Compression;
use protocol::{LineReader, starts};

use super::ending::Ending;
use super::extent::{Extent, Split};
use super::format::Format;
use super::stream::PieceSizes;
use crate::names::shown;

/// With less input than this, a task is over before another has started.
pub const MIN_SPLIT_BYTES: u64 = 1 << 20;

/// A further task of a quick mapper adds about as much work as reading this much does: its process
/// starts, its tables fill anew, and its lines are merged with those of the others.
const TASK_COST_BYTES: u64 = 4 << 20;

/// The last task of a phase keeps the other cores waiting, so one that can be short has at most this.
const SHORT_TASK_BYTES: u64 = 64 << 20;

/// A split of more bytes than this is taken to hold the start of a line.
const TINY_SPLIT_BYTES: u64 = 4 << 10;

/// Hadoop's default for files on a local disk.
const DEFAULT_BLOCK_BYTES: u64 = 32 << 20;

pub struct Splitter<'a> {
    pub format: &'a Format,
    pub properties: &'a Properties,
    /// Whether several files may share a split, although the format would keep them apart.
    pub packs_files: bool,
    /// Whether files that share splits may be cut at their [known starts](protocol::starts).
    pub takes_starts: bool,
    /// Whether the mapper is so fast that the start of a task counts, as a built-in one is.
    pub has_quick_mapper: bool,
    /// Whether a further task costs little more than its process, as when nothing is combined.
    pub prefers_short_tasks: bool,
    /// Into how many splits to cut each file, in place of the size that the job asks for.
    pub splits_per_file: Option<u64>,
}

impl Splitter<'_> {
    /// The splits, in the order of the input.
    pub fn cut(&self, files: Vec<InputFile>) -> Result<Vec<Split>> {
        let total: u64 = files.iter().map(|file| file.len).sum();
        let mut mappers = self.properties.parsed(MAPPERS)?.unwrap_or(1).max(1);
        let is_plain = |file: &InputFile| Compression::in_hadoop(&file.path).is_none();
        if self.has_quick_mapper && files.iter().all(is_plain) {
            mappers = mappers.min(worthwhile_tasks(total));
        }
        let floor = self.floor()?;
        let mut goal = self.block_bytes()?.min(total / mappers);
        if self.prefers_short_tasks && floor <= MIN_SPLIT_BYTES {
            goal /= goal.div_ceil(SHORT_TASK_BYTES).max(1);
        }
        let files: Vec<_> = files.into_iter().map(Arc::new).collect();
        match *self.format {
            Format::NLine { lines } => by_lines(&files, lines),
            Format::Combine { max_bytes } => Ok(combine(&files, max_bytes)),
            _ if self.packs_files => Ok(self.share_tasks(&files, goal, floor)),
            _ => Ok(self.by_size(&files, goal, floor)),
        }
    }

    /// The limits of the job on the pieces of a stream, which so many tasks take at once.
    pub fn piece_sizes(&self, slots: usize) -> Result<PieceSizes> {
        Ok(PieceSizes { least: self.floor()?, greatest: self.block_bytes()?, slots: slots as u64 })
    }

    fn block_bytes(&self) -> Result<u64> {
        Ok(self.properties.parsed(LOCAL_BLOCK_SIZE)?.unwrap_or(DEFAULT_BLOCK_BYTES))
    }

    fn floor(&self) -> Result<u64> {
        Ok(self.properties.parsed(MIN_SPLIT_SIZE)?.unwrap_or(1).max(1))
    }

    /// Cuts each file by itself, as `FileInputFormat` does.
    fn by_size(&self, files: &[Arc<InputFile>], goal: u64, floor: u64) -> Vec<Split> {
        let mut splits = Vec::new();
        for file in files {
            let size = self.splits_per_file.map_or(goal, |count| file.len.div_ceil(count));
            for range in ranges(file, size.max(floor)) {
                if !self.is_needlessly_empty(file, &range) {
                    splits.push(Split::of(file, range));
                }
            }
        }
        splits
    }

    /// Whether no line starts in a split that is so small only because of `splits_per_file`. A
    /// cluster would hardly ever give a mapper such a split.
    fn is_needlessly_empty(&self, file: &InputFile, range: &Range<u64>) -> bool {
        let has_plain_lines = matches!(self.format, Format::Text)
            && self.format.delimiter(self.properties).is_none()
            && Compression::in_hadoop(&file.path).is_none();
        let is_tiny = range.start > 0 && range.end - range.start <= TINY_SPLIT_BYTES;
        if self.splits_per_file.is_none() || !has_plain_lines || !is_tiny {
            return false;
        }
        // A split has each line whose ending before it lies in its range. None follows the file's
        // last byte.
        let mut bytes = vec![0; (range.end.min(file.len - 1) - range.start) as usize];
        let read =
            File::open(&file.path).and_then(|file| file.read_exact_at(&mut bytes, range.start));
        read.is_ok() && memchr::memchr2(b'\n', b'\r', &bytes).is_none()
    }

    /// A file with known starts shares no task, so that its mappers get it stored, and can seek.
    fn share_tasks(&self, files: &[Arc<InputFile>], goal: u64, floor: u64) -> Vec<Split> {
        let may_share = |file: &Arc<InputFile>| self.known_starts(file).is_empty();
        let runs = files.chunk_by(|file, next| may_share(file) && may_share(next));
        runs.flat_map(|run| self.pack_small_files(run, goal, floor)).collect()
    }

    /// Packs files into splits of about `goal` bytes. No file is cut into less than `floor`, unless
    /// that is at a known start.
    fn pack_small_files(&self, files: &[Arc<InputFile>], goal: u64, floor: u64) -> Vec<Split> {
        // A floor that keeps files whole is no reason to give them all to one task.
        let size = goal.max(floor.min(MIN_SPLIT_BYTES));
        pack(files, size, |file, start, filled| {
            let rest = file.len - start;
            let fills_split = next_cut(filled + rest, size) - filled;
            let keeps_floor = fills_split.max(next_cut(rest, floor));
            // An extent must hold the ending before its first record, and no other ending.
            let cuts = self.known_starts(file).into_iter().map(|offset| offset - 1);
            let mut lengths = cuts.filter_map(|cut| cut.checked_sub(start));
            lengths.find(|len| (fills_split..keeps_floor).contains(len)).unwrap_or(keeps_floor)
        })
    }

    fn known_starts(&self, file: &InputFile) -> Vec<u64> {
        let words = self.properties.get(starts::NAME).filter(|_| self.takes_starts);
        let of_file = |words| Some(starts::of(&file.path.metadata().ok()?, words));
        words.and_then(of_file).unwrap_or_default()
    }
}

/// The number of tasks from which a further one would add more work than it takes off each other.
fn worthwhile_tasks(input_bytes: u64) -> u64 {
    (input_bytes.saturating_sub(1) / TASK_COST_BYTES).isqrt() + 1
}

/// Packs files as `CombineTextInputFormat` does. With no limit, there is one split.
fn combine(files: &[Arc<InputFile>], max_bytes: Option<u64>) -> Vec<Split> {
    let size = max_bytes.unwrap_or(u64::MAX);
    // Less than two splits' worth is halved, rather than leave a sliver.
    pack(files, size, |file, start, _| {
        let rest = file.len - start;
        if rest <= size { rest } else { size.min(rest / 2) }
    })
}

/// Fills each split up to `size`, from as many files as that takes. `take(file, start, filled)`
/// says how much of a file from `start` on goes into a split that already has `filled` bytes.
fn pack(
    files: &[Arc<InputFile>],
    size: u64,
    take: impl Fn(&InputFile, u64, u64) -> u64,
) -> Vec<Split> {
    let mut splits = Vec::new();
    let mut extents = Vec::new();
    let mut filled = 0;
    for file in files {
        let mut start = 0;
        // An empty file gets an extent too.
        loop {
            let len = if is_splittable(file) { take(file, start, filled) } else { file.len };
            extents.push(Extent::new(file, start..start + len));
            start += len;
            filled += len;
            if filled >= size {
                splits.push(Split { extents: std::mem::take(&mut extents) });
                filled = 0;
            }
            if start == file.len {
                break;
            }
        }
    }
    if !extents.is_empty() {
        splits.push(Split { extents });
    }
    splits
}

/// Cuts after every so many lines, as `NLineInputFormat` does.
fn by_lines(files: &[Arc<InputFile>], lines: u64) -> Result<Vec<Split>> {
    let mut splits = Vec::new();
    for file in files {
        let starts = starts_of_groups(file, lines)
            .with_context(|| format!("cannot read {}", shown(&file.path)))?;
        for (index, start) in starts.iter().enumerate() {
            let end = starts.get(index + 1).unwrap_or(&file.len);
            // A split starts a byte early, so that it holds the ending before its first line.
            splits.push(Split::of(file, start.saturating_sub(1)..end - 1));
        }
    }
    Ok(splits)
}

/// The offset of the first line, and of each that comes a multiple of `lines` after it.
fn starts_of_groups(file: &InputFile, lines: u64) -> Result<Vec<u64>> {
    ensure!(
        Compression::in_hadoop(&file.path).is_none(),
        "NLineInputFormat cannot read a compressed file, in Hadoop either"
    );
    let mut reader = LineReader::new(File::open(&file.path)?.take(file.len));
    let mut starts = Vec::new();
    let mut count = 0u64;
    Ending::Line.each_record(&mut reader, false, |offset, _| {
        if count.is_multiple_of(lines) {
            starts.push(offset);
        }
        count += 1;
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(starts)
}
