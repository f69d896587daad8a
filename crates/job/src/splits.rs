//! Hadoop's arithmetic for cutting a file into splits.

use std::ops::Range;

use protocol::compression::Compression;

use crate::InputFile;

/// Bzip2 is the one codec whose blocks can be found from the middle of a file.
pub fn is_splittable(file: &InputFile) -> bool {
    matches!(Compression::in_hadoop(&file.path), None | Some(Compression::Bzip2))
}

/// How much of `rest` goes into one split: Hadoop lets the last one run over by a tenth.
pub fn next_cut(rest: u64, size: u64) -> u64 {
    if rest as f64 / size as f64 > 1.1 { size } else { rest }
}

/// The splits of a file. An empty file has one.
pub fn ranges(file: &InputFile, size: u64) -> Vec<Range<u64>> {
    let (mut ranges, mut start) = (Vec::new(), 0);
    while ranges.is_empty() || start < file.len {
        let end =
            if is_splittable(file) { start + next_cut(file.len - start, size) } else { file.len };
        ranges.push(std::mem::replace(&mut start, end)..end);
    }
    ranges
}
