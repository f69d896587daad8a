//! Picks the pivots of one sorted buffer.

use std::io::{self, Write};
use std::ops::Range;

use protocol::Output;

/// A round leaves about twice the values over this many in doubt: of a billion, half a million
/// after the first round, 240 after the second, and none after the third.
const PIVOTS: usize = 4096;

/// Writes pivots of `sorted`. Within the `dense` ranges of indexes, every value is one.
pub fn write<T: Ord>(
    sorted: &[T],
    dense: &[Range<usize>],
    output: &mut Output,
    mut write_key: impl FnMut(&T, &mut Vec<u8>),
) -> io::Result<()> {
    let (Some(least), Some(greatest)) = (sorted.first(), sorted.last()) else { return Ok(()) };
    // Repeats of the two ends are counted exactly, however many, and must not widen the step.
    let inner = sorted
        .partition_point(|value| value < greatest)
        .saturating_sub(sorted.partition_point(|value| value <= least));
    let (step, mut key) = (inner.div_ceil(PIVOTS).max(1), Vec::new());
    // The values before `certain` and `possible` have been counted as such.
    let (mut pivot, mut certain, mut possible) = (least, 0, 0);
    while certain < sorted.len() {
        let end = certain + gallop(&sorted[certain..], |value| value <= pivot);
        let next_dense =
            dense.iter().filter(|range| range.end > end).map(|range| range.start.max(end)).min();
        let next =
            &sorted[(end + step - 1).min(next_dense.unwrap_or(usize::MAX)).min(sorted.len() - 1)];
        let before_next = end + gallop(&sorted[end..], |value| value < next);
        key.clear();
        write_key(pivot, &mut key);
        output.write_all(&key)?;
        writeln!(output, "\t{}\t{}", end - certain, before_next - possible)?;
        (pivot, certain, possible) = (next, end, before_next);
    }
    Ok(())
}

/// As `partition_point`, but quick where the point is near the start.
fn gallop<T>(values: &[T], holds: impl Fn(&T) -> bool) -> usize {
    let mut bound = 1;
    while values.get(bound).is_some_and(&holds) {
        bound *= 2;
    }
    values[..values.len().min(bound + 1)].partition_point(holds)
}
