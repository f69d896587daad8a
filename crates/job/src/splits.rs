//! Cuts a file into splits, with the arithmetic of Hadoop's `FileInputFormat`.

use std::ops::Range;

use protocol::compression::Compression;

use crate::InputFile;

/// The last split may be this much larger than the others, so that no tiny one is left over.
const SPLIT_SLOP: f64 = 1.1;

/// Bzip2 is the one codec whose blocks can be found from the middle of a file.
pub fn is_splittable(file: &InputFile) -> bool {
    matches!(Compression::in_hadoop(&file.path), None | Some(Compression::Bzip2))
}

/// How many of a file's `rest` bytes go into the next split.
pub fn next_cut(rest: u64, size: u64) -> u64 {
    if rest as f64 / size as f64 > SPLIT_SLOP { size } else { rest }
}

/// The byte ranges of a file's splits. An empty file has one.
pub fn ranges(file: &InputFile, size: u64) -> Vec<Range<u64>> {
    let is_splittable = is_splittable(file);
    let mut ranges = Vec::new();
    let mut start = 0;
    loop {
        let end = if is_splittable { start + next_cut(file.len - start, size) } else { file.len };
        ranges.push(start..end);
        if end == file.len {
            return ranges;
        }
        start = end;
    }
}
