//! Moves the ends of a slice to the starts of records.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use super::records::Ending;
use super::splits::Slice;

/// The bytes of the records that a slice of an uncompressed file stands for.
pub fn record_bounds(file: &File, slice: &Slice, ending: Ending) -> io::Result<Range<u64>> {
    let (Range { start, end }, len) = (slice.range.clone(), slice.file.len);
    let first = if start == 0 { Some(0) } else { next_record(file, start..end, len, ending)? };
    // Within one long record, there is no need to find its end.
    let Some(first) = first else { return Ok(end..end) };
    Ok(first..next_record(file, end..len, len, ending)?.unwrap_or(len).max(first))
}

/// The start of the first record that `range` owns.
fn next_record(
    file: &File,
    range: Range<u64>,
    len: u64,
    ending: Ending,
) -> io::Result<Option<u64>> {
    const STEP: usize = 8 << 10;
    // Longer than the step, to see the whole of an ending that starts in it.
    let mut buffer = vec![0; STEP + ending.max_len()];
    for position in range.clone().step_by(STEP) {
        buffer.truncate((len - position).try_into().unwrap_or(usize::MAX));
        file.read_exact_at(&mut buffer, position)?;
        if let Some(found) = ending.find(&buffer).filter(|found| found.start < STEP) {
            return Ok(
                Some(position + found.end as u64).filter(|start| start - ending.lead() < range.end)
            );
        }
    }
    Ok(None)
}
